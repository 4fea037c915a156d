//! Moves what both arms of a branch compute to before the branch, where it is written once.

use super::cfg::edge_counts;
use crate::context::Context;
use crate::rewrite::stand_in_for;
use kiln_ir::{Block, Function, Op, Substitution, Terminator, Value};

/// How far into each arm to look.
const REACH: usize = 12;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let edges = edge_counts(function);
    let mut substitution = Substitution::default();
    for block in function.order.clone().into_iter().rev() {
        let Terminator::Branch { if_true, if_false, .. } = &function.blocks[block].terminator
        else {
            continue;
        };
        let arms = [if_true.target, if_false.target];
        if arms.iter().any(|&arm| edges[arm] != 1 || !function.blocks[arm].params.is_empty()) {
            continue;
        }
        while let Some(indices) = find_pair(function, arms, &substitution) {
            let [kept, twin] =
                [0, 1].map(|i| function.blocks[arms[i]].instructions.remove(indices[i]));
            function.blocks[block].instructions.push(kept);
            stand_in_for(function, kept, twin);
            substitution.insert(twin, kept);
        }
    }
    substitution.apply(function);
    !substitution.is_empty()
}

/// The positions of an instruction that both arms could start with.
fn find_pair(
    function: &Function,
    arms: [Block; 2],
    substitution: &Substitution,
) -> Option<[usize; 2]> {
    let [first, second] = arms.map(|arm| movable(function, arm, substitution));
    first.iter().find_map(|(index, value, op)| {
        let twin = second
            .iter()
            .find(|(_, twin, other)| op == other && function.ty(*twin) == function.ty(*value))?;
        Some([*index, twin.0])
    })
}

/// The instructions near the top of a block that depend on nothing before them.
fn movable(
    function: &Function,
    block: Block,
    substitution: &Substitution,
) -> Vec<(usize, Value, Op)> {
    let instructions = &function.blocks[block].instructions;
    let mut found = Vec::new();
    let mut memory_changed = false;
    for (index, &value) in instructions.iter().enumerate().take(REACH) {
        let mut op = match *function.op(value) {
            Op::Binary { op, left, right, .. } => Op::binary(op, left, right),
            // A comparison is best left by its branch.
            Op::Compare { .. } => continue,
            Op::Load { access, .. } if !access.volatile && !memory_changed => {
                function.op(value).clone()
            }
            ref op if op.is_pure() => op.clone(),
            _ => {
                memory_changed = true;
                continue;
            }
        };
        let mut independent = true;
        op.map_operands(|operand| substitution.get(operand));
        op.for_each_operand(|operand| independent &= !instructions[..index].contains(&operand));
        found.extend(independent.then_some((index, value, op)));
    }
    found
}
