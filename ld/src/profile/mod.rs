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

    /// Reorders all but the first unit, which holds the entry point.
    pub fn order_functions(&self, program: &Program, group: &mut Group, may_leave_gaps: bool) {
        let Some((_, units)) = group.units.split_first_mut() else { return };
        units.sort_by_cached_key(|unit| Reverse(self.density(program, unit)));
        if !may_leave_gaps {
            return;
        }
        let numbers: FxHashMap<Home, usize> =
            units.iter().map(|unit| home(program, unit.pieces[0])).zip(0..).collect();
        let run = |&Stretch { home, offset, size }: &Stretch| {
            Some(Run { function: *numbers.get(&home)?, offset, size })
        };
        let runs: Vec<Run> = self.samples.iter().filter_map(run).collect();

        let sizes = units.iter().map(|unit| self.size_and_uses(program, unit).0);
        let packed: Vec<u64> =
            sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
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
