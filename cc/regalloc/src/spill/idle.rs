//! Finds the variables that are better off in memory all through a loop.
//!
//! An interpreter carries counters and flags round its loop that few of its cases touch. As parameters
//! they start each round in registers, so every case with a call stores them and loads them again. A
//! *variable* here is a set of parameters that jumps hand on to one another.

use super::{Draft, Event};
use crate::mir::{Function, VReg};
use crate::union_find::UnionFind;

/// By value: whether it is a parameter whose variable the drafts store more often than the code uses it.
/// `None` if there is no such variable.
pub(super) fn idle_params<O>(function: &Function<O>, drafts: &[Draft]) -> Option<Vec<bool>> {
    if function.loops.is_empty() {
        return None;
    }
    let mut is_param = vec![false; function.values.len()];
    let params = function.blocks.iter().flat_map(|block| &block.params);
    params.for_each(|param| is_param[param.index()] = true);
    let mut variables = UnionFind::new(function.values.len());
    for (param, arg) in function.block_ids().flat_map(|id| function.bindings(id)) {
        if is_param[arg.index()] {
            variables.join(param.index(), arg.index());
        }
    }
    // By variable: what keeping it in memory would save. Each store also has a load to match.
    let mut gains = vec![0.0; function.values.len()];
    for (id, draft) in function.block_ids().zip(drafts) {
        let block = function.block(id);
        let mut add = |value: VReg, times: f32| {
            gains[variables.root(value.index())] += times * block.weight;
        };
        for event in &draft.events {
            if let Event::Store(value) = event {
                add(*value, 2.0);
            }
        }
        block.insts.iter().flat_map(|inst| &inst.uses).for_each(|&value| add(value, -1.0));
        let assigned = function.bindings(id).filter(|(_, arg)| !is_param[arg.index()]);
        assigned.for_each(|(param, _)| add(param, -1.0));
    }
    let least = function.blocks[0].weight;
    let is_idle = |value: usize| is_param[value] && gains[variables.root(value)] > least;
    let idle: Vec<bool> = (0..function.values.len()).map(is_idle).collect();
    idle.contains(&true).then_some(idle)
}
