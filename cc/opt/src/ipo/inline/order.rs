//! The order in which the inliner takes the functions: in waves, callees first.
//!
//! In a large program most functions form one cycle, by way of an error handler or a collector. Such a
//! cycle is cut at its smallest function, which is the likeliest to be worth inlining into the others.

use kiln_ir::analysis::CallGraph;
use kiln_ir::{IdVec, Module, Symbol};
use rustc_hash::FxHashMap;

pub fn waves(module: &Module, graph: &CallGraph) -> Vec<Vec<Symbol>> {
    let mut next_wave: IdVec<Symbol, usize> = IdVec::filled(0, graph.callees.len());
    let mut waves = Vec::new();
    for group in &graph.groups {
        for symbol in callees_first(module, graph, group) {
            let wave = graph.callees[symbol].iter().map(|&callee| next_wave[callee]).max();
            let wave = wave.unwrap_or(0);
            next_wave[symbol] = wave + 1;
            waves.resize(waves.len().max(wave + 1), Vec::new());
            waves[wave].push(symbol);
        }
    }
    waves
}

/// Orders functions that all reach one another, so that few come before a callee of theirs.
fn callees_first(module: &Module, graph: &CallGraph, group: &[Symbol]) -> Vec<Symbol> {
    let mut by_size = group.to_vec();
    if group.len() == 1 {
        return by_size;
    }
    by_size.sort_by_cached_key(|symbol| module.functions[symbol].instructions().count());
    let ranks: FxHashMap<Symbol, usize> = by_size.iter().copied().zip(0..).collect();
    let (mut callers, mut waiting_for) = (vec![Vec::new(); group.len()], vec![0; group.len()]);
    for (caller, &symbol) in by_size.iter().enumerate() {
        let callees = graph.callees[symbol].iter().filter_map(|callee| ranks.get(callee));
        for &callee in callees.filter(|&&callee| callee != caller) {
            callers[callee].push(caller);
            waiting_for[caller] += 1;
        }
    }
    let (mut order, mut is_done) = (Vec::new(), vec![false; group.len()]);
    for smallest in 0..group.len() {
        let mut ready = vec![smallest];
        while let Some(next) = ready.pop() {
            if !std::mem::replace(&mut is_done[next], true) {
                order.push(by_size[next]);
                for &caller in &callers[next] {
                    waiting_for[caller] -= 1;
                    ready.extend((waiting_for[caller] == 0).then_some(caller));
                }
            }
        }
    }
    order
}
