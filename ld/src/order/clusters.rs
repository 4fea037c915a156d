//! Function order for a direct-mapped cache, with no profile.
//!
//! Code that is contiguous and no larger than the cache cannot evict itself. So, taking the heaviest
//! call edges first, this joins the caller's cluster and the callee's while the two fit the cache
//! (Pettis and Hansen's method).
//!
//! Only calls made inside a loop can miss more than once, wherever up the call chain that loop is. Loops
//! close to `main` count first, as the likeliest to be the program's real work, and among the calls under
//! them the most deeply nested.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kiln_isa::psm3d::CACHE_BYTES;

use super::call_graph::{Call, CallGraph};

/// The nesting past which loops add nothing.
const MAX_DEPTH: u32 = 4;
/// Weights settle in a few passes, since callers mostly come before their callees.
const MOST_PASSES: usize = 8;
/// The guess for a function that is reached only through a pointer.
const THROUGH_POINTER: Weight =
    Weight { is_in_loop: true, calls_before_loop: Reverse(4), depth: 1 };

/// How often a call is guessed to run; the greater, the more often.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    is_in_loop: bool,
    calls_before_loop: Reverse<u32>,
    depth: u32,
}

impl Weight {
    fn after(self, call: &Call) -> Self {
        let depth = (self.depth + call.depth).min(MAX_DEPTH);
        let calls_before_loop = Reverse(self.calls_before_loop.0 + u32::from(depth == 0));
        Self { is_in_loop: depth > 0, calls_before_loop, depth }
    }
}

pub fn order(graph: &CallGraph) -> Vec<usize> {
    let count = graph.chains.len();
    // A cluster is a list through `next`, known by its first chain; `parent` leads to that chain.
    let mut next = vec![None; count];
    let mut parent: Vec<usize> = (0..count).collect();
    let mut last = parent.clone();
    let mut sizes: Vec<u64> = graph.chains.iter().map(|chain| chain.size).collect();
    for (caller, callee) in edges_by_weight(graph) {
        let (a, b) = (find(&mut parent, caller), find(&mut parent, callee));
        let (first, second) = (a.min(b), a.max(b));
        if first != second && sizes[first] + sizes[second] <= CACHE_BYTES.into() {
            next[last[first]] = Some(second);
            (parent[second], last[first]) = (first, last[second]);
            sizes[first] += sizes[second];
        }
    }
    let heads = (0..count).filter(|&chain| parent[chain] == chain);
    heads.flat_map(|head| std::iter::successors(Some(head), |&chain| next[chain])).collect()
}

fn find(parent: &mut [usize], mut chain: usize) -> usize {
    while parent[chain] != chain {
        parent[chain] = parent[parent[chain]];
        chain = parent[chain];
    }
    chain
}

fn edges_by_weight(graph: &CallGraph) -> impl Iterator<Item = (usize, usize)> {
    let calls = &graph.calls;
    let mut weights = vec![Some(THROUGH_POINTER); graph.chains.len()];
    calls.iter().for_each(|call| weights[call.to.chain] = None);
    if let Some(entry) = weights.first_mut() {
        *entry = Some(Weight { is_in_loop: false, calls_before_loop: Reverse(0), depth: 0 });
    }
    let weight_of =
        |call: &Call, weights: &[Option<Weight>]| Some(weights[call.from.chain]?.after(call));
    for _ in 0..MOST_PASSES {
        let mut has_changed = false;
        for call in calls {
            let weight = weight_of(call, &weights);
            if weight > weights[call.to.chain] {
                (weights[call.to.chain], has_changed) = (weight, true);
            }
        }
        if !has_changed {
            break;
        }
    }
    // There are few different weights.
    let mut by_weight: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for call in calls {
        let edges = by_weight.entry(Reverse(weight_of(call, &weights))).or_default();
        edges.push((call.from.chain, call.to.chain));
    }
    by_weight.into_values().flatten()
}
