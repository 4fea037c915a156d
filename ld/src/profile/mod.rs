//! Layout from a profile, on PSM3D.
//!
//! `measured` matches the profile with a draft layout. If the hot code is larger than the cache, `split`
//! cuts its functions into parts that can move apart. What ran then goes first, the busiest for its size
//! in front. That alone is best if it fits the cache; otherwise `conflicts` gives each piece a cache
//! offset, and placement fills the gaps with cold code. Replaying the samples decides between the two.

mod blocks;
mod chains;
mod conflicts;
mod measured;
mod neighbours;
mod parts;
mod reuse;
mod split;
mod translate;

use std::cmp::Reverse;

use kiln_image::{Profile, SectionId};
use kiln_isa::psm3d::CACHE_BYTES;
use rustc_hash::FxHashMap;

use crate::groups::{Group, Unit};
use crate::program::{PieceId, Program};
pub use measured::report_stale;
use reuse::Run;
pub use split::split;
pub use translate::translate;

#[derive(Clone, Debug)]
pub struct Guide {
    pub profile: Profile,
    /// Whether the compiler has used this profile too. Functions are then expected to differ from those
    /// measured, with the code that ran moved to their fronts.
    pub was_recompiled: bool,
}

/// A module and one of its sections. Unlike a piece's number, this holds when sections are added.
type Home = (usize, SectionId);

/// Some of a section's bytes, counted after relaxation.
#[derive(Clone, Copy)]
struct Stretch {
    home: Home,
    offset: u32,
    size: u32,
}

/// What a profile says about the program's sections.
#[derive(Default)]
pub struct Heat {
    /// The sampled code, in the order in which it ran.
    samples: Vec<Stretch>,
    /// Code and data, with the instructions run or the accesses made there.
    uses: Vec<(Stretch, u64)>,
    /// Whether the offsets in those are exact, and not a guess about recompiled code.
    is_exact: bool,
    /// Whether the hot code is larger than the cache.
    is_crowded: bool,
    /// The size after relaxation of each section that was used, and all its uses.
    totals: FxHashMap<Home, (u32, u64)>,
}

fn home(program: &Program, piece: PieceId) -> Home {
    let module = program.module_index(piece);
    (module, SectionId(piece.0 - program.piece(module, SectionId(0)).0))
}

impl Heat {
    /// Adds up `uses` by section, given the sections' sizes.
    fn add_up(&mut self, size_of: impl Fn(Home) -> u32) {
        self.totals.clear();
        for &(Stretch { home, .. }, count) in &self.uses {
            let (_, total) = self.totals.entry(home).or_insert_with(|| (size_of(home), 0));
            *total = total.saturating_add(count);
        }
    }

    fn size_and_uses(&self, program: &Program, unit: &Unit) -> (u64, u64) {
        let totals = unit.pieces.iter().filter_map(|&piece| self.totals.get(&home(program, piece)));
        totals.fold((0, 0), |(size, uses), total| {
            (size + u64::from(total.0), total.1.saturating_add(uses))
        })
    }

    /// Uses for each KiB; zero only if there were none.
    pub fn density(&self, program: &Program, unit: &Unit) -> u64 {
        let (size, uses) = self.size_and_uses(program, unit);
        uses.saturating_mul(1024).div_ceil(size.max(1))
    }

    /// The samples as runs in these units, and the units' sizes.
    fn runs_in(&self, program: &Program, units: &[Unit]) -> (Vec<Run>, Vec<u64>) {
        let mut places: FxHashMap<Home, (usize, u32)> = FxHashMap::default();
        let mut sizes = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            let mut end = 0u32;
            for home in unit.pieces.iter().map(|&piece| home(program, piece)) {
                places.insert(home, (index, end));
                end = end.saturating_add(self.totals.get(&home).map_or(0, |total| total.0));
            }
            sizes.push(end.into());
        }
        let run = |&Stretch { home, offset, size }: &Stretch| {
            let &(function, start) = places.get(&home)?;
            Some(Run { function, offset: start.checked_add(offset)?, size })
        };
        (self.samples.iter().filter_map(run).collect(), sizes)
    }

    /// Makes one unit of those that should share lines.
    fn join_neighbours(&self, program: &Program, units: &mut Vec<Unit>) {
        let is_plain = |unit: &Unit| {
            let sections = unit.pieces.iter().map(|&piece| program.section(piece));
            unit.name.is_none() && sections.into_iter().all(|s| s.align <= 4 && !s.same_page)
        };
        let plain: Vec<Unit> = units.extract_if(.., |unit| is_plain(unit)).collect();
        let (runs, sizes) = self.runs_in(program, &plain);
        for row in neighbours::rows(&runs, &sizes) {
            let pieces = row.iter().flat_map(|&unit| &plain[unit].pieces).copied().collect();
            units.push(Unit { pieces, name: None, cache_offset: None });
        }
    }

    /// Reorders all but the first unit, which holds the entry point.
    pub fn order_functions(&self, program: &Program, group: &mut Group, may_leave_gaps: bool) {
        let mut units = group.units.split_off(group.units.len().min(1));
        if may_leave_gaps && self.is_crowded {
            self.join_neighbours(program, &mut units);
        }
        units.sort_by_cached_key(|unit| Reverse(self.density(program, unit)));
        if may_leave_gaps {
            self.choose_offsets(program, &mut units);
        }
        group.units.append(&mut units);
    }

    fn choose_offsets(&self, program: &Program, units: &mut [Unit]) {
        let (runs, sizes) = self.runs_in(program, units);
        let packed: Vec<u64> =
            sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        let offsets = conflicts::cache_offsets(&runs, units.len());
        // Any addresses will do that are far apart and have those offsets.
        let apart = |(index, offset): (usize, &Option<u32>)| {
            ((index as u64) << 32)
                + offset.map_or(packed[index] % u64::from(CACHE_BYTES), u64::from)
        };
        let spread: Vec<u64> = offsets.iter().enumerate().map(apart).collect();
        if conflicts::misses(&runs, &spread) < conflicts::misses(&runs, &packed) {
            units.iter_mut().zip(offsets).for_each(|(unit, offset)| unit.cache_offset = offset);
        }
    }
}
