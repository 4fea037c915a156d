//! Moves what every round of a loop would compute alike to its preheader.
//!
//! A hoisted value has to be kept somewhere for the whole loop. So an instruction moves only if it
//! costs more than fetching its result would and runs more often than the preheader, or if one that
//! does needs it.

use super::nest::{Nest, with_nest};
use crate::analysis::{Aliases, Anchor, is_volatile};
use crate::context::Context;
use kiln_ir::analysis::Frequencies;
use kiln_ir::{Block, Function, Loop, Op, Type, UnaryOp, Value};
use rustc_hash::FxHashSet;

/// Each load is checked against each write, so a loop with more writes than this keeps its loads.
pub(super) const MOST_WRITES: usize = 200;

pub fn run(function: &mut Function, context: &Context) -> bool {
    with_nest(function, |function, nest| {
        let aliases = Aliases::new(function, &nest.cfg, context);
        let frequencies = Frequencies::new(function, &nest.cfg, &nest.loops);
        let mut changed = false;
        for id in nest.ids() {
            if nest.recurses(function, id, context) {
                continue;
            }
            let body = Body::new(function, nest, id);
            let compared: FxHashSet<Value> = nest
                .instructions(function, id)
                .flat_map(|value| match *function.op(value) {
                    Op::Compare { left, right, .. } => vec![left, right],
                    _ => Vec::new(),
                })
                .collect();
            let invariant = body.invariants(function, &aliases, context);
            let worthwhile = |&(block, value): &(Block, Value)| {
                frequencies.block(block) > frequencies.block(nest.preheader(id))
                    && !is_free(function, value, compared.contains(&value), &aliases, context)
            };
            let mut moving = FxHashSet::default();
            for &(block, value) in invariant.iter().rev() {
                if moving.contains(&value) || worthwhile(&(block, value)) {
                    moving.insert(value);
                    function.op(value).for_each_operand(|operand| _ = moving.insert(operand));
                }
            }
            let moved: Vec<Value> = invariant
                .iter()
                .map(|&(_, value)| value)
                .filter(|value| moving.contains(value))
                .collect();
            moving = moved.iter().copied().collect();
            for &block in &nest.loops[id].blocks {
                function.blocks[block].instructions.retain(|value| !moving.contains(value));
            }
            changed |= !moved.is_empty();
            function.blocks[nest.preheader(id)].instructions.extend(moved);
        }
        changed
    })
}

/// What decides whether an access may move out of one loop.
pub(super) struct Body<'a> {
    nest: &'a Nest,
    id: Loop,
    /// The instructions that may write memory. A volatile load is one: a handler may run there.
    pub writes: Vec<Value>,
    /// The instructions that are sure to run once the loop is entered, before anything that could end the program.
    certain: FxHashSet<Value>,
}

impl<'a> Body<'a> {
    pub fn new(function: &Function, nest: &'a Nest, id: Loop) -> Body<'a> {
        let writes =
            nest.instructions(function, id).filter(|&v| function.op(v).has_effect()).collect();
        let mut certain = FxHashSet::default();
        // In reverse postorder, whatever can come before a block in the first round has been seen by then.
        'blocks: for &block in &nest.loops[id].blocks {
            for &value in &function.blocks[block].instructions {
                if nest.runs_every_round(id, block) {
                    certain.insert(value);
                }
                if matches!(function.op(value), Op::Call(_) | Op::Asm(_)) {
                    break 'blocks;
                }
            }
            if function.blocks[block]
                .terminator
                .successors()
                .any(|target| !nest.loops.contains(id, target))
            {
                break;
            }
        }
        Body { nest, id, writes, certain }
    }

    pub fn is_certain(&self, instruction: Value) -> bool {
        self.certain.contains(&instruction)
    }

    /// The instructions that could move, each after its operands.
    fn invariants(
        &self,
        function: &Function,
        aliases: &Aliases,
        context: &Context,
    ) -> Vec<(Block, Value)> {
        let blocks = &self.nest.loops[self.id].blocks;
        let defined = |&block: &Block| {
            function.blocks[block].params.iter().chain(&function.blocks[block].instructions)
        };
        let mut varying: FxHashSet<Value> = blocks.iter().flat_map(defined).copied().collect();
        let mut invariant = Vec::new();
        for &block in blocks {
            for &value in &function.blocks[block].instructions {
                let mut ready = true;
                function.op(value).for_each_operand(|operand| ready &= !varying.contains(&operand));
                if ready && self.may_move(function, value, aliases, context) {
                    varying.remove(&value);
                    invariant.push((block, value));
                }
            }
        }
        invariant
    }

    fn may_move(
        &self,
        function: &Function,
        value: Value,
        aliases: &Aliases,
        context: &Context,
    ) -> bool {
        match *function.op(value) {
            Op::Binary { op, right, .. } if op.is_integer_division() => {
                self.is_certain(value)
                    || function
                        .as_signed(right)
                        .is_some_and(|divisor| divisor != 0 && divisor != -1)
            }
            ref op @ Op::Load { .. } if !is_volatile(op) => {
                aliases.read_by(function, value).is_some_and(|location| {
                    let unwritten = || {
                        self.writes.len() <= MOST_WRITES
                            && !self
                                .writes
                                .iter()
                                .any(|&write| aliases.may_write(function, write, &location))
                    };
                    (self.is_certain(value) || aliases.is_safe_to_load(function, &location))
                        && unwritten()
                })
            }
            Op::Call(ref call) => {
                self.is_certain(value) && context.effects_of(function, call).is_pure()
            }
            ref op => op.is_pure(),
        }
    }
}

/// Whether the instruction costs no more where it is than a value kept from before the loop.
fn is_free(
    function: &Function,
    value: Value,
    is_compared: bool,
    aliases: &Aliases,
    context: &Context,
) -> bool {
    let in_bytes = context.target.word() == Type::I8;
    match *function.op(value) {
        _ if function.ty(value) == Type::Bool => {
            !matches!(function.op(value), Op::Compare { condition, .. } if condition.is_float())
        }
        Op::Unary { op: UnaryOp::Truncate | UnaryOp::Bitcast, .. } => true,
        Op::Unary { op: UnaryOp::ZeroExtend, .. } => in_bytes,
        Op::Offset { offset, .. } if !is_compared => function
            .as_signed(offset)
            .is_some_and(|bytes| context.target.address_offsets().contains(&bytes)),
        Op::Load { .. } => {
            let fixed = aliases
                .read_by(function, value)
                .is_some_and(|location| !matches!(location.exact.anchor, Anchor::Value(_)));
            fixed && context.is_short_of_registers()
        }
        _ => false,
    }
}
