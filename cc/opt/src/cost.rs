//! Estimates of what instructions, blocks and functions cost on the target.

use crate::lower::legalize::may_lack;
use kiln_ir::{BinaryOp, Cost, Function, Op, Target, Terminator, Type, UnaryOp, Value};

/// The cost of the simplest operation, as a yardstick that suits any machine.
pub fn unit(target: &dyn Target) -> Cost {
    target.binary_cost(BinaryOp::Add, target.word(), None)
}

fn times(cost: Cost, count: u32) -> Cost {
    Cost { cycles: cost.cycles.saturating_mul(count), bytes: cost.bytes.saturating_mul(count) }
}

/// A call costs what it takes to get there and back, without what the callee does.
pub fn instruction(target: &dyn Target, function: &Function, value: Value) -> Cost {
    let (ty, pointer) = (function.ty(value), function.pointer());
    let add = |ty: Type| target.binary_cost(BinaryOp::Add, ty.max(Type::I8), None);
    let is_call = || may_lack(function, value) && !target.supports(function, value);
    match *function.op(value) {
        Op::Binary { op, right, .. } => {
            target.binary_cost(op, ty.max(Type::I8), function.as_const(right))
        }
        Op::Compare { left, .. } if is_call() => target.call_cost(2 * function.ty(left).bytes()),
        Op::Compare { left, .. } => target.branch_cost(function.ty(left)),
        Op::Unary { op: UnaryOp::ZeroExtend, value } if function.ty(value) == Type::Bool => add(ty),
        Op::Unary { op: UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::Bitcast, .. } => {
            Cost::default()
        }
        Op::Unary { value, .. } if is_call() => target.call_cost(function.ty(value).bytes()),
        Op::Unary { .. } => unit(target),
        Op::Select { .. } => times(add(if ty.is_float() { Type::I32 } else { ty }), 2),
        Op::Offset { offset, .. } if function.as_const(offset).is_some() => Cost::default(),
        Op::Load { .. } => target.access_cost(ty),
        Op::Store { value, .. } => target.access_cost(function.ty(value)),
        Op::Copy { size, .. } | Op::Fill { size, .. } => {
            let moves =
                times(target.access_cost(pointer), 2 * size.min(1 << 16).div_ceil(pointer.bytes()));
            let call = target.call_cost(3 * pointer.bytes());
            Cost { bytes: if is_call() { call.bytes } else { moves.bytes }, ..moves }
        }
        Op::Call(ref call) => {
            target.call_cost(call.arguments.iter().map(|&value| function.ty(value).bytes()).sum())
        }
        Op::Asm(ref asm) => times(unit(target), asm.template.lines().count() as u32),
        _ => add(pointer),
    }
}

/// A branch is paid for with its comparison.
pub fn terminator(target: &dyn Target, function: &Function, terminator: &Terminator) -> Cost {
    let Terminator::Switch { cases, .. } = terminator else { return Cost::default() };
    let entries = Cost { cycles: 0, bytes: function.pointer().bytes() };
    target.table_jump_cost() + times(entries, cases.len() as u32)
}

/// The bytes of a function's code.
pub fn size(target: &dyn Target, function: &Function) -> u32 {
    let of_block = |&block: &kiln_ir::Block| {
        let data = &function.blocks[block];
        let bytes = data.instructions.iter().map(|&v| instruction(target, function, v).bytes);
        bytes.sum::<u32>() + terminator(target, function, &data.terminator).bytes
    };
    function.order.iter().map(of_block).sum()
}
