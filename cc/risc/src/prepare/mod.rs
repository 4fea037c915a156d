//! Reshapes the IR so that each of its blocks becomes exactly one block of machine code.
//!
//! Afterwards only a `Jump` passes arguments or leads to a shared block, and a `Switch` lists its
//! table in order, with the last entry as the default.

mod demote;
mod sink;

use kiln_ir::{Function, Terminator};

pub fn prepare(function: &mut Function, optimize: bool) {
    close_tables(function);
    function.remove_unreachable_blocks();
    demote::demote_long_lived(function);
    function.split_critical_edges();
    if optimize {
        copy_returns(function);
        sink::sink_steps(function);
    }
}

/// The optimizer has checked each table's index, so the default edge is never taken.
fn close_tables(function: &mut Function) {
    for &block in &function.order {
        if let Terminator::Switch { cases, default, .. } = &mut function.blocks[block].terminator {
            cases.sort_by_key(|case| case.0);
            if let Some((_, last)) = cases.pop() {
                *default = last;
            }
        }
    }
}

/// Returns in place of a jump to a bare return. Each path then fills the result register itself,
/// ends in a sibling call if it can, and takes down a frame only if it has one.
fn copy_returns(function: &mut Function) {
    for block in function.order.clone().into_iter().rev() {
        let Terminator::Jump(edge) = &function.blocks[block].terminator else { continue };
        let target = &function.blocks[edge.target];
        let (Terminator::Return(result), []) = (&target.terminator, &target.instructions[..])
        else {
            continue;
        };
        let bound = |value| target.params.iter().position(|&param| param == value);
        let result = result.map(|value| bound(value).map_or(value, |at| edge.arguments[at]));
        function.blocks[block].line = target.line;
        function.blocks[block].terminator = Terminator::Return(result);
    }
    function.remove_unreachable_blocks();
}
