//! Puts calls in tail position where it can, and turns a function's tail calls to itself into a loop.
//!
//! A call whose result is only added to or multiplied by something before it is returned counts as
//! a tail call too: the loop carries the running sum or product.

use super::{dead_code, simplify};
use crate::analysis::Aliases;
use crate::context::Context;
use crate::ipo::calls::direct_call;
use kiln_ir::analysis::{Cfg, use_counts};
use kiln_ir::{BinaryOp, Block, Function, IdVec, Linkage, Op, Terminator, Value};

pub fn run(function: &mut Function, context: &Context) -> bool {
    let hoisted = hoist_returns(function);
    let mut last_calls = function.order.iter().filter_map(|&block| last_call(function, block));
    if !last_calls.any(|call| calls_itself(function, context, call))
        || keeps_frame(function, context)
    {
        return hoisted;
    }
    let uses = use_counts(function);
    let mut sites: Vec<Site> =
        function.order.iter().filter_map(|&block| site(function, context, &uses, block)).collect();
    let op = sites.iter().find_map(|site| site.pending).map(|(op, _)| op);
    sites.retain(|site| site.pending.is_none_or(|(own, _)| Some(own) == op));
    if sites.is_empty() {
        return hoisted;
    }
    make_loop(function, &sites, op);
    dead_code::sweep(function);
    true
}

/// A block's call, if nothing but arithmetic follows it.
fn last_call(function: &Function, block: Block) -> Option<Value> {
    let last = function.blocks[block].instructions.iter().rfind(|&&v| !function.op(v).is_pure())?;
    matches!(function.op(*last), Op::Call(_)).then_some(*last)
}

/// A block that ends in a call and a jump to a bare return returns by itself.
fn hoist_returns(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.order.clone() {
        let Terminator::Jump(edge) = &function.blocks[block].terminator else { continue };
        let next = &function.blocks[edge.target];
        let Terminator::Return(result) = next.terminator else { continue };
        let passed = |value| {
            next.params.iter().position(|&p| p == value).map_or(value, |i| edge.arguments[i])
        };
        let result = result.map(passed);
        let is_tail = |call: Value| match result.map(|result| (result, function.op(result))) {
            Some((_, &Op::Binary { left, right, .. })) => left == call || right == call,
            Some((result, _)) => result == call,
            None => true,
        };
        if next.instructions.is_empty() && last_call(function, block).is_some_and(is_tail) {
            function.blocks[block].terminator = Terminator::Return(result);
            changed = true;
        }
    }
    changed | function.remove_unreachable_blocks()
}

fn calls_itself(function: &Function, context: &Context, value: Value) -> bool {
    direct_call(function, value).is_some_and(|(_, callee)| callee == context.symbol)
        && function.call_matches(value, function)
        && matches!(context.symbols[context.symbol].linkage, Linkage::Local | Linkage::Exported)
}

/// Whether one round's frame may still be in use during the next.
fn keeps_frame(function: &Function, context: &Context) -> bool {
    let aliases = Aliases::new(function, &Cfg::new(function), context);
    function.convention.fixed_arguments.is_some()
        || function.slots.ids().any(|slot| aliases.escapes(slot))
        || function.instructions().any(|(_, value)| matches!(function.op(value), Op::Alloca { .. }))
}

struct Site {
    block: Block,
    call: Value,
    /// What is still to be done to the call's result.
    pending: Option<(BinaryOp, Value)>,
}

fn site(
    function: &Function,
    context: &Context,
    uses: &IdVec<Value, u32>,
    block: Block,
) -> Option<Site> {
    let Terminator::Return(result) = function.blocks[block].terminator else { return None };
    let call = last_call(function, block).filter(|&call| calls_itself(function, context, call))?;
    let pending = match result.filter(|&result| result != call) {
        None => None,
        Some(result) => Some([BinaryOp::Add, BinaryOp::Mul].into_iter().find_map(|op| {
            let (left, right) = simplify::operands(function, result, op)?;
            let other = if left == call { right } else { left };
            ([left, right].contains(&call) && uses[call] == 1 && uses[result] == 1)
                .then_some((op, other))
        })?),
    };
    (uses[call] <= u32::from(result.is_some())).then_some(Site { block, call, pending })
}

fn make_loop(function: &mut Function, sites: &[Site], op: Option<BinaryOp>) {
    let (header, entry) = (function.entry(), function.create_block());
    let params = function.blocks[header].params.clone();
    let mut initial: Vec<Value> =
        params.iter().map(|&p| function.add_param(entry, function.ty(p))).collect();
    let running = op.map(|op| {
        initial.push(function.constant(function.result, (op == BinaryOp::Mul).into()));
        (op, function.add_param(header, function.result))
    });
    for site in sites {
        let Op::Call(call) = function.op(site.call) else { continue };
        let mut arguments = call.arguments.clone();
        function.current_line = function.line(site.call);
        function.blocks[site.block].instructions.retain(|&value| value != site.call);
        let mut builder = function.at(site.block);
        arguments.extend(running.map(|(op, so_far)| {
            site.pending.map_or(so_far, |(_, other)| builder.binary(op, so_far, other))
        }));
        builder.jump(header, arguments);
    }
    for block in function.order.clone() {
        if let (Terminator::Return(Some(result)), Some((op, so_far))) =
            (&function.blocks[block].terminator, running)
        {
            let result = *result;
            let total = function.at(block).binary(op, so_far, result);
            function.blocks[block].terminator = Terminator::Return(Some(total));
        }
    }
    function.at(entry).jump(header, initial);
    function.order.insert(0, entry);
}
