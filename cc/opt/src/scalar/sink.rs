//! Moves a computation down to the block that needs it, so that other paths do not pay for it.
//!
//! It may leave a loop but never enters one. A load moves only from the end of its block into a block that follows
//! directly, where nothing can have changed the memory.

use super::cfg::edge_counts;
use crate::context::Context;
use kiln_ir::analysis::{Cfg, Dominators, Loops};
use kiln_ir::{Block, Function, IdVec, Op, Value};

/// How far above its uses a place for an instruction is looked for.
const MOST_STEPS: usize = 8;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let edges = edge_counts(function);
    // The nearest block that dominates the uses seen so far. Uses come before definitions here.
    let mut needed: IdVec<Value, Option<Block>> = IdVec::filled(None, function.value_count());
    let note =
        |needed: &mut IdVec<Value, Option<Block>>, function: &Function, value: Value, block| {
            if !function.op(value).is_constant() {
                needed[value] =
                    Some(needed[value].map_or(block, |other| dominators.common(other, block)));
            }
        };
    let mut arrivals = IdVec::filled(Vec::new(), function.blocks.len());
    for &block in cfg.order.iter().rev() {
        function.blocks[block]
            .terminator
            .for_each_operand(|v| note(&mut needed, function, v, block));
        let mut memory_changes = false;
        let mut staying = Vec::new();
        for &value in function.blocks[block].instructions.iter().rev() {
            let op = function.op(value);
            let suits = |&to: &Block| match op {
                _ if loops.innermost(to) != loops.innermost(block) => {
                    op.is_pure() && loops.innermost(to).is_none_or(|id| loops.contains(id, block))
                }
                Op::Load { access, .. } => {
                    !access.volatile
                        && !memory_changes
                        && edges[to] == 1
                        && dominators.parent(to) == Some(block)
                }
                _ => op.is_pure() && edges[to] == 1,
            };
            let upward = std::iter::successors(needed[value], |&to| dominators.parent(to));
            let place = upward.take_while(|&to| to != block).take(MOST_STEPS).find(suits);
            match place {
                Some(to) => arrivals[to].push(value),
                None => staying.push(value),
            }
            memory_changes |= op.has_effect();
            op.for_each_operand(|operand| {
                note(&mut needed, function, operand, place.unwrap_or(block))
            });
        }
        staying.reverse();
        function.blocks[block].instructions = staying;
    }
    for (block, values) in arrivals.iter() {
        function.blocks[block].instructions.splice(..0, values.iter().rev().copied());
    }
    arrivals.values().any(|values| !values.is_empty())
}
