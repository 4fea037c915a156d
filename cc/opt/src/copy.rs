//! Copying one function's body into another, for inlining and to renumber.

use crate::context::Context;
use kiln_ir::{Block, Function, IdVec, Level, Op, Slot, Value};

/// Copies the blocks of `from` into `into`, and returns the copies in order. They are not yet in
/// the order of `into`, and they still end as the originals do.
pub fn copy_body(from: &Function, into: &mut Function) -> Vec<Block> {
    let mut blocks = IdVec::filled(None, from.blocks.len());
    let mut values = IdVec::filled(None, from.value_count());
    let mut slots: IdVec<Slot, Option<Slot>> = IdVec::filled(None, from.slots.len());
    let mut copies = Vec::with_capacity(from.order.len());
    for &block in &from.order {
        let (data, copy) = (&from.blocks[block], into.create_block());
        let mut create = |&value: &Value| {
            into.current_line = from.line(value);
            *values[value].insert(into.create(from.ty(value), from.op(value).clone()))
        };
        into.blocks[copy] = kiln_ir::BlockData {
            params: data.params.iter().map(&mut create).collect(),
            instructions: data.instructions.iter().map(&mut create).collect(),
            terminator: data.terminator.clone(),
            line: data.line,
        };
        blocks[block] = Some(copy);
        copies.push(copy);
    }
    from.for_each_use(|_, value| {
        values[value].get_or_insert_with(|| match *from.op(value) {
            Op::Slot(slot, offset) => {
                let slot = *slots[slot].get_or_insert_with(|| into.slots.push(from.slots[slot]));
                into.slot_address(slot, offset)
            }
            ref constant => into.create(from.ty(value), constant.clone()),
        });
    });
    for &copy in &copies {
        into.map_uses_in(copy, |value| values[value].expect("every operand was copied"));
        for edge in into.blocks[copy].terminator.edges_mut() {
            edge.target = blocks[edge.target].expect("every block was copied");
        }
    }
    copies
}

/// Forgets deleted values, blocks and slots, which every table indexed by them would pay for.
pub fn renumber(function: &mut Function, context: &Context) -> bool {
    let pruned = function.remove_unreachable_blocks();
    if context.level == Level::O0 && !pruned {
        return false;
    }
    let mut fresh = Function::new(function.layout, &[], function.result);
    fresh.blocks = IdVec::default();
    fresh.order = copy_body(function, &mut fresh);
    fresh.convention = std::mem::take(&mut function.convention);
    fresh.attributes = std::mem::take(&mut function.attributes);
    *function = fresh;
    pruned
}
