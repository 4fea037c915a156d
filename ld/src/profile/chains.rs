//! Stringing a function's blocks into chains, so that the lines of the cache hold only what runs.
//!
//! A jump that is taken wastes the rest of its line, and the start of the line where it lands. So, as in
//! Pettis and Hansen's method, edges are made to fall through, the most valuable first.

use std::cmp::Reverse;

use super::blocks::Block;

/// The chains, each a list of blocks. The first starts with the entry, and one holds all that never ran.
pub fn chains(blocks: &[Block]) -> Vec<Vec<usize>> {
    let edges = edges_by_gain(blocks).into_iter().filter(|&(_, to)| to != 0);
    let has_run = |chain: &Vec<usize>| chain[0] == 0 || blocks[chain[0]].count > 0;
    let (mut hot, cold): (Vec<_>, Vec<_>) =
        link_up(blocks.len(), edges).into_iter().partition(has_run);
    hot.extend((!cold.is_empty()).then(|| cold.concat()));
    hot
}

/// Strings `count` items together by each pair in turn that can still be adjacent. The chains come in
/// order of their first items.
pub fn link_up(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let (mut next, mut has_previous) = (vec![None; count], vec![false; count]);
    // For the first and the last item of a chain: the item at its other end.
    let mut other_end: Vec<usize> = (0..count).collect();
    for (from, to) in pairs {
        if next[from].is_none() && !has_previous[to] && other_end[from] != to {
            (next[from], has_previous[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let chain = |first| std::iter::successors(Some(first), |&item: &usize| next[item]).collect();
    (0..count).filter(|&item| !has_previous[item]).map(chain).collect()
}

/// The edges between blocks that ran. Each gains its count in the cache, and a cycle for each jump saved.
fn edges_by_gain(blocks: &[Block]) -> Vec<(usize, usize)> {
    let mut edges = Vec::new();
    for (from, block) in blocks.iter().enumerate().filter(|(_, block)| block.count > 0) {
        // A branch that neither successor follows needs a jump, on its rarer edge.
        let jumps = block.edges().map(|edge| edge.count).min().unwrap_or(0);
        for edge in block.edges().filter(|edge| edge.count > 0 && blocks[edge.to].count > 0) {
            let gain = edge.count.saturating_add(jumps);
            // Counts can be rough, and the compiler had its reasons.
            let bonus = if edge.to == from + 1 { gain / 4 + 1 } else { 0 };
            edges.push((Reverse(gain.saturating_add(bonus)), from, edge.to));
        }
    }
    edges.sort_unstable();
    edges.into_iter().map(|(_, from, to)| (from, to)).collect()
}
