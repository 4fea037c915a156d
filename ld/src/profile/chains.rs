//! Stringing a function's blocks into chains, so that the lines of the cache hold only what runs.
//!
//! A jump that is taken wastes the rest of its line, and the start of the line where it lands. So, as in
//! Pettis and Hansen's method, edges are made to fall through, the most valuable first.

use std::cmp::Reverse;

use super::blocks::Block;

/// The chains, each a list of blocks. The first starts with the entry, and one holds all that never ran.
pub fn chains(blocks: &[Block]) -> Vec<Vec<usize>> {
    let (mut next, mut has_previous) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    // For the first and the last block of a chain: the block at its other end.
    let mut other_end: Vec<usize> = (0..blocks.len()).collect();
    for (from, to) in edges_by_gain(blocks) {
        if next[from].is_none() && !has_previous[to] && other_end[from] != to && to != 0 {
            (next[from], has_previous[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let firsts = (0..blocks.len()).filter(|&block| !has_previous[block]);
    let (hot, cold): (Vec<_>, Vec<_>) =
        firsts.partition(|&first| first == 0 || blocks[first].count > 0);
    let chain = |first| std::iter::successors(Some(first), |&block: &usize| next[block]).collect();
    hot.into_iter().map(chain).chain((!cold.is_empty()).then_some(cold)).collect()
}

/// The edges between blocks that ran. Each gains its count in the cache, and a cycle for each jump saved.
fn edges_by_gain(blocks: &[Block]) -> Vec<(usize, usize)> {
    let mut edges = Vec::new();
    for (from, block) in blocks.iter().enumerate().filter(|(_, block)| block.count > 0) {
        // A branch that neither successor follows needs a jump, on its rarer edge.
        let jumps = block.edges().map(|edge| edge.count).min().unwrap_or(0);
        for edge in block.edges().filter(|edge| edge.count > 0 && blocks[edge.to].count > 0) {
            let gain = edge.count.saturating_add(jumps);
            edges.push((Reverse((gain, edge.to == from + 1)), from, edge.to));
        }
    }
    edges.sort_unstable();
    edges.into_iter().map(|(_, from, to)| (from, to)).collect()
}
