//! The order of the code, and its offsets in the cache.
//!
//! What ran goes first, the busiest for its size in front. That alone is best if it fits the cache;
//! otherwise each unit gets a cache offset, and placement fills the gaps with cold code. Replaying the
//! samples decides between the two.

use std::cmp::Reverse;

use kiln_isa::psm3d::CACHE_BYTES;
use rustc_hash::FxHashMap;

use super::reuse::Run;
use super::{Heat, Home, Stretch, conflicts, home, neighbours};
use crate::groups::{Group, Unit};
use crate::program::Program;

impl Heat {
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
