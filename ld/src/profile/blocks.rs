//! A compiled function's basic blocks, read back from its code, with how often each edge ran.
//!
//! A profile counts instructions, not edges. But as much flows into a block as it ran, so a branch is
//! known once it is the only unknown way into one of its two successors. The few that stay unknown
//! are shared out in proportion to their successors' counts.

use std::ops::Range;

use kiln_isa::psm3d::{Cond, Inst, Op};

use crate::branches::Branch;
use crate::relax::Shape;

pub struct Block {
    /// Its bytes in the object, and after relaxation.
    pub bytes: Range<u32>,
    pub relaxed: Range<u32>,
    pub count: u64,
    /// Where its last instruction goes, if that is a jump within the function.
    pub jump: Option<Edge>,
    /// `None` if control never runs on into the next block.
    pub fall: Option<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    pub count: u64,
}

impl Block {
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.fall.into_iter().chain(self.jump)
    }
}

/// What a function is made of, by offsets in the object.
pub struct Body<'a> {
    pub code: &'a [Inst],
    pub branches: &'a [Branch],
    /// Where calls and jump tables come in.
    pub entries: &'a [u32],
    pub shape: &'a Shape,
    /// How often each word ran, after relaxation.
    pub counts: &'a [u64],
}

impl Body<'_> {
    pub fn blocks(&self) -> Vec<Block> {
        let starts = self.starts();
        let number = |offset: u32| starts.partition_point(|&start| start < offset);
        let block = |index: usize| {
            let bytes = starts[index]..starts[index + 1];
            let relaxed = self.shape.map(bytes.start)..self.shape.map(bytes.end);
            let last = self.code[bytes.end as usize / 4 - 1];
            let branch = self.branches.binary_search_by_key(&(bytes.end - 4), |branch| branch.from);
            let jump = branch.ok().filter(|_| last.op == Op::Jp);
            let runs_on = (last.op, last.cond) != (Op::Jp, Cond::Al) && index + 2 < starts.len();
            let counts = self.counts.iter().take(relaxed.end as usize / 4);
            let count = counts.skip(relaxed.start as usize / 4).max().copied().unwrap_or(0);
            Block {
                jump: jump.map(|branch| Edge { to: number(self.branches[branch].to), count }),
                fall: runs_on.then_some(Edge { to: index + 1, count }),
                bytes,
                relaxed,
                count,
            }
        };
        let mut blocks: Vec<Block> = (0..starts.len() - 1).map(block).collect();
        let mut is_entry = vec![false; starts.len()];
        self.entries.iter().for_each(|&entry| is_entry[number(entry)] = true);
        bypass_lone_jumps(&mut blocks, &is_entry);
        count_edges(&mut blocks, &is_entry);
        blocks
    }

    /// The offsets at which blocks start, and last the end.
    fn starts(&self) -> Vec<u32> {
        let after_jumps = (4..).step_by(4).zip(self.code).filter(|(_, inst)| inst.op == Op::Jp);
        let mut starts: Vec<u32> = after_jumps.map(|(offset, _)| offset).collect();
        starts.extend(self.branches.iter().map(|branch| branch.to));
        starts.extend(self.entries.iter().chain(&[0, 4 * self.code.len() as u32]));
        starts.sort_unstable();
        starts.dedup();
        starts
    }
}

/// A branch with a jump behind it is one choice between two blocks, either of which may come to follow it.
fn bypass_lone_jumps(blocks: &mut [Block], is_entry: &[bool]) {
    let mut is_target = is_entry.to_vec();
    blocks.iter().filter_map(|block| block.jump).for_each(|jump| is_target[jump.to] = true);
    for index in 1..blocks.len() {
        let [before, lone] = &mut blocks[index - 1..=index] else { continue };
        if let (Some(fall), Some(jump), None) = (&mut before.fall, lone.jump, lone.fall)
            && lone.bytes.len() == 4
            && !is_target[index]
        {
            fall.to = jump.to;
            (lone.count, lone.jump) = (0, Some(Edge { count: 0, ..jump }));
        }
    }
}

/// On entry each edge has its block's count, which is right unless the block ends in a branch.
fn count_edges(blocks: &mut [Block], is_entry: &[bool]) {
    let counts: Vec<u64> = blocks.iter().map(|block| block.count).collect();
    // By block: the branches into it that are unknown, and what of its count is left for them.
    let mut unknown = vec![Vec::new(); blocks.len()];
    let mut left = counts.clone();
    for (index, block) in blocks.iter_mut().enumerate() {
        if let (Some(jump), Some(fall)) = (&mut block.jump, &mut block.fall) {
            let share = counts[jump.to] as f64 / (counts[jump.to] as f64 + counts[fall.to] as f64);
            jump.count = ((block.count as f64 * share) as u64).min(block.count);
            fall.count = block.count - jump.count;
            block.edges().for_each(|edge| unknown[edge.to].push(index));
        } else if let Some(edge) = block.jump.as_mut().or(block.fall.as_mut()) {
            // A conditional return, or a call that did not come back, takes some away.
            edge.count = edge.count.min(counts[edge.to]);
            left[edge.to] = left[edge.to].saturating_sub(edge.count);
        }
    }
    let mut work: Vec<usize> = (0..blocks.len()).collect();
    while let Some(to) = work.pop() {
        let ([from], false) = (&unknown[to][..], is_entry[to]) else { continue };
        let (from, block) = (*from, &mut blocks[*from]);
        let known = left[to].min(block.count);
        for edge in block.jump.iter_mut().chain(&mut block.fall) {
            edge.count = if edge.to == to { known } else { block.count - known };
            left[edge.to] = left[edge.to].saturating_sub(edge.count);
            unknown[edge.to].retain(|&other| other != from);
            work.push(edge.to);
        }
    }
}
