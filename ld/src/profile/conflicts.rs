//! Choosing where in the instruction cache each hot function starts.
//!
//! Each function in turn is lifted out and put back at the offset where, by the model in `reuse`, it misses
//! least and makes the others miss least. That repeats until none moves.
//!
//! The model alone would stack all the code that seldom ran in one place, where it is cheapest. Another
//! input may run much of that code together, so sharing a place always costs a little.

use std::ops::Range;

use kiln_isa::psm3d::{CACHE_BYTES, LINE_BYTES};

use super::reuse::{Reuse, Run};

const SETS: usize = (CACHE_BYTES / LINE_BYTES) as usize;
const MOST_PASSES: usize = 6;
/// Lines that are spread evenly pay about the worst cost over this for sharing their places.
const CROWDING_DIVISOR: u64 = 50;

/// The misses of the runs if each function starts at the given address.
pub fn misses(runs: &[Run], starts: &[u64]) -> u64 {
    let mut cache = [u64::MAX; SETS];
    let lines = runs.iter().flat_map(|run| run.lines(starts[run.function]));
    lines.filter(|&line| std::mem::replace(&mut cache[line as usize % SETS], line) != line).count()
        as u64
}

/// For each of `count` functions, the offset in the cache to start at; `None` if the model has none of its
/// lines. Those with low numbers choose first.
pub fn cache_offsets(runs: &[Run], count: usize) -> Vec<Option<u32>> {
    let phases = phases(runs, count);
    let shifted = |&run: &Run| Run { offset: run.offset + phases[run.function], ..run };
    let reuse = Reuse::new(&runs.iter().map(shifted).collect::<Vec<_>>());
    let next_range = |end: &mut usize, lines: &[(usize, usize)]| {
        Some(std::mem::replace(end, *end + lines.len())..*end)
    };
    let functions: Vec<Range<usize>> =
        reuse.lines.chunk_by(|a, b| a.0 == b.0).scan(0, next_range).collect();
    let mut cache =
        Cache { reuse: &reuse, sets: vec![Vec::new(); SETS], lost: vec![0; reuse.lines.len()] };
    let mut starts: Vec<Option<usize>> = vec![None; count];
    for _ in 0..MOST_PASSES {
        let mut has_moved = false;
        for lines in &functions {
            let start = &mut starts[reuse.lines[lines.start].0];
            start.iter().for_each(|&start| cache.remove(lines, start));
            let costs = cache.costs(lines);
            let best = (0..SETS).min_by_key(|&set| (costs[set], Some(set) != *start)).unwrap_or(0);
            has_moved |= start.replace(best) != Some(best);
            cache.insert(lines, best);
        }
        if !has_moved {
            break;
        }
    }
    let offset = |(start, phase): (Option<usize>, u32)| Some(start? as u32 * LINE_BYTES + phase);
    starts.into_iter().zip(phases).map(offset).collect()
}

/// For each function, the offset within a line to start at, so that its runs touch the fewest lines.
fn phases(runs: &[Run], count: usize) -> Vec<u32> {
    const PHASES: [u32; 4] = [0, 4, 8, 12];
    let mut touched = vec![[0; PHASES.len()]; count];
    let joins = |a: &Run, b: &Run| a.function == b.function && a.offset + a.size == b.offset;
    for straight in runs.chunk_by(joins) {
        let run = Run { size: straight.iter().map(|run| run.size).sum(), ..straight[0] };
        for (lines, phase) in touched[run.function].iter_mut().zip(PHASES) {
            *lines += run.lines(phase.into()).count();
        }
    }
    let best = |lines: &[usize; 4]| lines.iter().zip(PHASES).min().map_or(0, |(_, phase)| phase);
    touched.iter().map(best).collect()
}

struct Cache<'a> {
    reuse: &'a Reuse,
    /// The lines of code at each place.
    sets: Vec<Vec<usize>>,
    /// For each line, the intervals that its present rivals spoil.
    lost: Vec<u64>,
}

impl Cache<'_> {
    fn set_of(&self, line: usize, start: usize) -> usize {
        (start + self.reuse.lines[line].1) % SETS
    }

    fn spoiled_by(&self, line: usize, rivals: impl Iterator<Item = usize>) -> u64 {
        rivals.fold(0, |lost, rival| lost | self.reuse.mask(line, rival))
    }

    fn insert(&mut self, lines: &Range<usize>, start: usize) {
        for line in lines.clone() {
            let set = self.set_of(line, start);
            self.sets[set]
                .iter()
                .for_each(|&rival| self.lost[rival] |= self.reuse.mask(rival, line));
            self.lost[line] = self.spoiled_by(line, self.sets[set].iter().copied());
            self.sets[set].push(line);
        }
    }

    fn remove(&mut self, lines: &Range<usize>, start: usize) {
        for line in lines.clone() {
            let set = self.set_of(line, start);
            self.sets[set].retain(|&other| other != line);
            for &rival in self.sets[set].iter().filter(|&&rival| self.reuse.mask(rival, line) != 0)
            {
                self.lost[rival] = self.spoiled_by(rival, self.sets[set].iter().copied());
            }
        }
    }

    /// The misses that a function's lines would add, by the place at which it starts.
    fn costs(&self, lines: &Range<usize>) -> [u64; SETS] {
        let reuse = self.reuse;
        // A function larger than the cache is its own rival.
        let congruent = |line: usize| {
            lines
                .clone()
                .filter(move |&other| reuse.lines[other].1 % SETS == reuse.lines[line].1 % SETS)
        };
        let lost_anyway: Vec<u64> =
            lines.clone().map(|line| self.spoiled_by(line, congruent(line))).collect();
        let pairs = (reuse.lines.len() as u64).pow(2);
        let crowding = (reuse.worst_cost * SETS as u64).div_ceil(pairs * CROWDING_DIVISOR);
        let mut costs = [0; SETS];
        for (set, rivals) in self.sets.iter().enumerate() {
            for (line, &lost_anyway) in lines.clone().zip(&lost_anyway) {
                let own =
                    reuse.cost(line, self.spoiled_by(line, rivals.iter().copied()) & !lost_anyway);
                let harm = rivals
                    .iter()
                    .map(|&rival| reuse.cost(rival, reuse.mask(rival, line) & !self.lost[rival]));
                costs[(set + SETS - reuse.lines[line].1 % SETS) % SETS] +=
                    own + harm.sum::<u64>() + crowding * rivals.len() as u64;
            }
        }
        costs
    }
}
