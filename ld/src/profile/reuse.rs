//! A model of a run that tells what any placement of its code would miss in a direct-mapped cache.
//!
//! A line of code misses exactly if some line that shares its place in the cache ran since its own last
//! use. So for each line the model keeps a sample of 64 such *intervals* between uses, and for each other
//! line a mask of the intervals in which that one ran. The line's misses are then the weighted bits in the
//! union of its rivals' masks. Unlike a sum of pairwise conflicts, this knows that a line can be lost only
//! once, so that code which must miss anyway is best piled up in one place.

use std::cmp::Reverse;
use std::ops::Range;

use kiln_isa::psm3d::LINE_BYTES;
use rustc_hash::FxHashMap;

/// Only this many of the most used lines are modelled, which bounds the matrix of masks.
const MOST_LINES: usize = 4096;
/// Intervals are sampled by length, in lines, so that the many short ones do not hide the long.
const CLASS_LIMITS: [usize; CLASSES] = [16, 64, 256, usize::MAX];
const CLASSES: usize = 4;
const SAMPLES_PER_CLASS: u64 = 16;

/// Straight-line code that ran: a function's number, and a range of its bytes.
#[derive(Clone, Copy)]
pub struct Run {
    pub function: usize,
    pub offset: u32,
    pub size: u32,
}

impl Run {
    /// The lines that it touches if its function starts at `start`.
    pub fn lines(self, start: u64) -> Range<u64> {
        let first = start + u64::from(self.offset);
        first / u64::from(LINE_BYTES)..(first + u64::from(self.size)).div_ceil(LINE_BYTES.into())
    }
}

pub struct Reuse {
    /// Each line's function and its number within it, in that order.
    pub lines: Vec<(usize, usize)>,
    /// By line and class: how many sixteenths of an interval each sampled one stands for.
    weights: Vec<[u32; CLASSES]>,
    /// What it costs to miss after every interval of every line.
    pub worst_cost: u64,
    /// By line, and then by the line that interrupts it.
    masks: Vec<u64>,
}

impl Reuse {
    pub fn new(runs: &[Run]) -> Self {
        let touches =
            || runs.iter().flat_map(|run| run.lines(0).map(|line| (run.function, line as usize)));
        let lines = most_used(touches());
        let numbers: FxHashMap<(usize, usize), u16> = lines.iter().copied().zip(0..).collect();
        let mut trace: Vec<u16> =
            touches().filter_map(|line| numbers.get(&line).copied()).collect();
        trace.dedup();

        let mut totals = vec![[0u64; CLASSES]; lines.len()];
        for_each_interval(&trace, &lines, |line, class, _| totals[line][class] += 1);
        let mut seen = vec![[0u64; CLASSES]; lines.len()];
        let mut masks = vec![0; lines.len() * lines.len()];
        for_each_interval(&trace, &lines, |line, class, between| {
            let slot = |count: u64| count * SAMPLES_PER_CLASS / totals[line][class];
            let count = seen[line][class];
            seen[line][class] += 1;
            if slot(count + 1) > slot(count) {
                let bit = 1 << (class as u64 * SAMPLES_PER_CLASS + slot(count));
                between
                    .iter()
                    .for_each(|&other| masks[line * lines.len() + usize::from(other)] |= bit);
            }
        });
        let weights = totals
            .iter()
            .map(|totals| totals.map(|total| total.max(SAMPLES_PER_CLASS) as u32))
            .collect();
        let worst_cost = totals.iter().flatten().sum::<u64>() * SAMPLES_PER_CLASS;
        Self { lines, weights, worst_cost, masks }
    }

    /// The sampled intervals of `line` in which `other` ran.
    pub fn mask(&self, line: usize, other: usize) -> u64 {
        self.masks[line * self.lines.len() + other]
    }

    /// What it costs to miss after each of a line's intervals in `mask`.
    pub fn cost(&self, line: usize, mask: u64) -> u64 {
        if mask == 0 {
            return 0;
        }
        let misses =
            |class: usize| ((mask >> (class as u64 * SAMPLES_PER_CLASS)) as u16).count_ones();
        (0..CLASSES)
            .map(|class| u64::from(misses(class)) * u64::from(self.weights[line][class]))
            .sum()
    }
}

fn most_used(touches: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
    let mut uses: FxHashMap<(usize, usize), u32> = FxHashMap::default();
    touches.for_each(|line| *uses.entry(line).or_default() += 1);
    let mut by_use: Vec<_> = uses.into_iter().collect();
    by_use.sort_unstable_by_key(|&(line, uses)| (Reverse(uses), line));
    let mut lines: Vec<_> = by_use.into_iter().take(MOST_LINES).map(|(line, _)| line).collect();
    lines.sort_unstable();
    lines
}

/// Gives a line, the class of an interval and the lines that ran in it, for each interval in which another
/// function ran. No placement changes the others.
fn for_each_interval(
    trace: &[u16],
    lines: &[(usize, usize)],
    mut visit: impl FnMut(usize, usize, &[u16]),
) {
    // The lines seen, the latest last, and how many of those at the end are the current function's.
    let mut recent: Vec<u16> = Vec::new();
    let mut own = 0;
    for &line in trace {
        let function = |line: u16| lines[usize::from(line)].0;
        if recent.last().is_some_and(|&last| function(last) != function(line)) {
            own = 0;
        }
        let distance = recent.iter().rev().position(|&other| other == line);
        if let Some(distance) = distance {
            let position = recent.len() - 1 - distance;
            if distance >= own {
                visit(
                    line.into(),
                    CLASS_LIMITS.partition_point(|&limit| limit <= distance),
                    &recent[position + 1..],
                );
            }
            recent.remove(position);
        }
        own += usize::from(distance.is_none_or(|distance| distance >= own));
        recent.push(line);
    }
}
