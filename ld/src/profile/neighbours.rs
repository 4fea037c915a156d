//! Choosing pieces of code to put end to end, so that they share a line of the cache.
//!
//! A piece that stands alone wastes the rest of its last line. That room is best given to the start of a
//! piece which runs at about the same time, so that one miss serves both.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::chains::link_up;
use super::reuse::Run;

/// Two runs are at about the same time if no more than this many apart.
const NEAR: usize = 12;
/// Joined pieces must move together, so only one this small is worth joining to another.
const SMALL: u64 = 64;

/// Rows of the functions with these sizes. Each function is in one, and they are in order of their first.
pub fn rows(runs: &[Run], sizes: &[u64]) -> Vec<Vec<usize>> {
    let (mut ends, mut starts) = (vec![0u32; sizes.len()], vec![0u32; sizes.len()]);
    let mut meetings: FxHashMap<(usize, usize), u32> = FxHashMap::default();
    let mut met = Vec::new();
    for (time, run) in runs.iter().enumerate() {
        starts[run.function] += u32::from(run.offset == 0);
        if u64::from(run.offset + run.size + 4) >= sizes[run.function] {
            ends[run.function] += 1;
            let around = &runs[time.saturating_sub(NEAR)..runs.len().min(time + NEAR)];
            met.extend(around.iter().filter(|other| other.offset == 0).map(|other| other.function));
            met.sort_unstable();
            met.dedup();
            met.drain(..)
                .for_each(|other| *meetings.entry((run.function, other)).or_default() += 1);
        }
    }
    let is_usual = |&((first, second), count): &((usize, usize), u32)| {
        2 * count >= ends[first].max(starts[second]) && sizes[first].min(sizes[second]) <= SMALL
    };
    let mut pairs: Vec<_> = meetings.into_iter().filter(is_usual).collect();
    pairs.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
    link_up(sizes.len(), pairs.into_iter().map(|(pair, _)| pair))
}
