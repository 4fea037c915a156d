//! The verifier. A function is well formed when:
//!
//! - each block is in the order once, and every edge leads to one of them, never to the entry;
//! - each parameter and instruction stands in one block, and constants in none;
//! - in reachable code, a definition dominates its uses;
//! - operands have the types that their op asks for, and an edge's arguments those of its parameters;
//! - slots, symbols and source files that it mentions exist;
//! - alignments are powers of two, likelihoods are at most 1000, and a convention describes the arguments that it comes with.

use crate::analysis::{Cfg, Dominators};
use crate::{
    Block, Convention, Data, Definition, Function, IdVec, Module, Op, Passing, Symbol, Terminator,
    Type, UnaryOp, Value,
};
use rustc_hash::FxHashSet;

/// Checks every definition, and describes the first fault.
pub fn verify(module: &Module) -> Result<(), String> {
    module.symbols.iter().try_for_each(|(symbol, data)| {
        match (&data.definition, module.functions.get(&symbol)) {
            (Definition::Function, Some(function)) => {
                verify_function(function).and_then(|()| verify_lines(function, module.files.len()))
            }
            (Definition::Function, None) | (_, Some(_)) => {
                Err("the symbol and its body disagree".into())
            }
            (Definition::Data(data), _) => verify_data(data, module.layout.pointer),
            (Definition::Alias(_), _) => verify_alias(module, symbol),
            (Definition::External, _) => Ok(()),
        }
        .map_err(|fault| format!("in @{}: {fault}", data.name()))
    })
}

fn verify_lines(function: &Function, files: usize) -> Result<(), String> {
    let instructions = function.instructions().map(|(_, value)| function.line(value));
    let mut lines =
        instructions.chain(function.order.iter().map(|&block| function.blocks[block].line));
    require(lines.all(|line| line.line == 0 || (line.file as usize) < files), || {
        "a line is in a file that is not listed".into()
    })
}

fn verify_alias(module: &Module, alias: Symbol) -> Result<(), String> {
    let target = |&symbol: &Symbol| match module.symbols[symbol].definition {
        Definition::Alias(target) => Some(target),
        _ => None,
    };
    let mut seen = FxHashSet::default();
    require(std::iter::successors(Some(alias), target).all(|symbol| seen.insert(symbol)), || {
        "the aliases form a circle".into()
    })
}

fn verify_data(data: &Data, pointer: Type) -> Result<(), String> {
    let mut end = 0;
    for address in &data.addresses {
        require(u64::from(address.at) >= end, || "addresses overlap or are out of order".into())?;
        end = u64::from(address.at) + u64::from(pointer.bytes());
    }
    require(end.max(data.bytes.len() as u64) <= data.size.into(), || {
        "the contents pass the size".into()
    })?;
    require(u64::from(data.size) <= pointer.mask(), || "it is larger than memory".into())?;
    require(data.align.is_power_of_two(), || "the alignment is no power of two".into())
}

pub fn verify_function(function: &Function) -> Result<(), String> {
    let places = places(function)?;
    require(function.slots.iter().all(|(_, slot)| slot.align.is_power_of_two()), || {
        "a slot's alignment is no power of two".into()
    })?;
    require(
        function.result != Type::Bool && passes(function, &function.convention, function.params()),
        || "the signature is ill-typed".into(),
    )?;
    for &block in &function.order {
        for &value in &function.blocks[block].instructions {
            require(is_well_typed(function, value), || {
                format!("{value} in {block} is ill-typed: {:?}", function.op(value))
            })?;
        }
        require(ends_well(function, block), || format!("the terminator of {block} is ill-typed"))?;
    }
    verify_uses(function, &places)
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// Each value's block and position in it. Parameters come at 0.
type Places = IdVec<Value, Option<(Block, usize)>>;

fn places(function: &Function) -> Result<Places, String> {
    let mut listed = IdVec::filled(false, function.blocks.len());
    for &block in &function.order {
        require(!std::mem::replace(&mut listed[block], true), || {
            format!("{block} is in the order twice")
        })?;
    }
    let mut places = IdVec::filled(None, function.value_count());
    for &block in &function.order {
        let data = &function.blocks[block];
        for target in data.terminator.successors() {
            require(listed[target] && target != function.entry(), || {
                format!("{block} may not lead to {target}")
            })?;
        }
        for (position, &value) in
            data.params.iter().map(|param| (0, param)).chain((1..).zip(&data.instructions))
        {
            let op = function.op(value);
            require(!op.is_constant() && (*op == Op::Param) == (position == 0), || {
                format!("{value} is misplaced in {block}")
            })?;
            require(places[value].replace((block, position)).is_none(), || {
                format!("{value} is defined twice")
            })?;
        }
    }
    Ok(places)
}

fn verify_uses(function: &Function, places: &Places) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut fault = None;
    for &block in &cfg.order {
        let mut check = |position: usize, value: Value| {
            let available = match (function.op(value), places[value]) {
                (Op::Slot(slot, _), _) => function.slots.get(*slot).is_some(),
                (op, None) => op.is_constant(),
                (_, Some((home, defined))) if home == block => defined < position,
                (_, Some((home, _))) => dominators.dominates(home, block),
            };
            if !available {
                fault.get_or_insert_with(|| {
                    format!("{value} is used in {block} where it is not defined")
                });
            }
        };
        for (position, &value) in (1..).zip(&function.blocks[block].instructions) {
            function.op(value).for_each_operand(|operand| check(position, operand));
        }
        function.blocks[block].terminator.for_each_operand(|operand| check(usize::MAX, operand));
    }
    fault.map_or(Ok(()), Err)
}

fn is_scalar(ty: Type) -> bool {
    ty.is_integer() || ty.is_float()
}

fn passes(function: &Function, convention: &Convention, arguments: &[Value]) -> bool {
    let fits = |(passing, &argument): (&Passing, &Value)| match passing {
        Passing::Plain | Passing::Signed => true,
        Passing::Aggregate(shape) | Passing::Result(shape) => {
            let is_inside = |&(at, ty): &(u32, Type)| is_scalar(ty) && at < shape.size;
            function.ty(argument) == function.pointer()
                && u64::from(shape.size) <= function.pointer().mask()
                && shape.align.is_power_of_two()
                && shape.scalars.len() <= 2
                && shape.scalars.iter().all(is_inside)
        }
    };
    arguments.iter().all(|&argument| is_scalar(function.ty(argument)))
        && convention.passing.iter().zip(arguments).all(fits)
}

fn is_well_typed(function: &Function, instruction: Value) -> bool {
    let ty = function.ty(instruction);
    let of = |value: Value| function.ty(value);
    let pointer = function.pointer();
    match *function.op(instruction) {
        Op::Binary { op, left, right, .. } => {
            let takes = if op.is_float() {
                ty.is_float()
            } else {
                ty.is_integer() || (op.is_bitwise() && ty == Type::Bool)
            };
            takes && of(left) == ty && of(right) == if op.is_shift() { Type::I8 } else { ty }
        }
        Op::Unary { op, value } => converts(op, of(value), ty),
        Op::Compare { condition, left, right } => {
            let takes =
                if condition.is_float() { of(left).is_float() } else { of(left).is_integer() };
            takes && ty == Type::Bool && of(left) == of(right)
        }
        Op::Select { condition, if_true, if_false } => {
            of(condition) == Type::Bool && of(if_true) == ty && of(if_false) == ty
        }
        Op::Offset { base, offset, .. } => [ty, of(base), of(offset)] == [pointer; 3],
        Op::Load { address, access } => {
            is_scalar(ty) && of(address) == pointer && access.align.is_power_of_two()
        }
        Op::Store { address, value, access } => {
            ty == Type::Void
                && is_scalar(of(value))
                && of(address) == pointer
                && access.align.is_power_of_two()
        }
        Op::Copy { size, .. } | Op::Fill { size, .. } if u64::from(size) > pointer.mask() => false,
        Op::Copy { to, from, align, .. } => {
            [ty, of(to), of(from)] == [Type::Void, pointer, pointer] && align.is_power_of_two()
        }
        Op::Fill { to, byte, align, .. } => {
            [ty, of(to), of(byte)] == [Type::Void, pointer, Type::I8] && align.is_power_of_two()
        }
        Op::Call(ref call) => {
            ty != Type::Bool
                && of(call.callee) == pointer
                && passes(function, &call.convention, &call.arguments)
        }
        Op::Asm(ref asm) => {
            ty == Type::Void && asm.inputs.iter().all(|&(_, input)| is_scalar(of(input)))
        }
        Op::AsmResult { asm, index } => {
            matches!(function.op(asm), Op::Asm(asm) if asm.outputs.get(index as usize).is_some_and(|output| output.1 == ty))
        }
        Op::VaStart | Op::StackSave => ty == pointer,
        Op::Alloca { size } => ty == pointer && of(size) == pointer,
        Op::StackRestore { saved } => ty == Type::Void && of(saved) == pointer,
        Op::Const(_) | Op::Symbol(..) | Op::Slot(..) | Op::Undefined | Op::Param => false,
    }
}

fn converts(op: UnaryOp, from: Type, to: Type) -> bool {
    match op {
        UnaryOp::Truncate => from.is_integer() && to.is_integer() && to < from,
        UnaryOp::ZeroExtend => {
            (from.is_integer() || from == Type::Bool) && to.is_integer() && to > from
        }
        UnaryOp::SignExtend => from.is_integer() && to.is_integer() && to > from,
        UnaryOp::Bitcast => is_scalar(from) && from != to && from.bits() == to.bits(),
        UnaryOp::SignedToFloat | UnaryOp::UnsignedToFloat => from.is_integer() && to.is_float(),
        UnaryOp::FloatToSigned | UnaryOp::FloatToUnsigned => from.is_float() && to.is_integer(),
        UnaryOp::FloatResize => from.is_float() && to.is_float() && from != to,
        UnaryOp::FloatNegate => from.is_float() && from == to,
    }
}

fn ends_well(function: &Function, block: Block) -> bool {
    let terminator = &function.blocks[block].terminator;
    let of = |value: &Value| function.ty(*value);
    let subject_fits = match terminator {
        Terminator::Branch { condition, likelihood, .. } => {
            of(condition) == Type::Bool && likelihood.is_none_or(|thousandths| thousandths <= 1000)
        }
        Terminator::Switch { value, cases, .. } => {
            let mut seen = FxHashSet::default();
            of(value).is_integer()
                && cases
                    .iter()
                    .all(|&(number, _)| number <= of(value).mask() && seen.insert(number))
        }
        Terminator::Return(value) => value.as_ref().map_or(Type::Void, of) == function.result,
        Terminator::Jump(_) | Terminator::Unreachable => true,
    };
    subject_fits
        && terminator.edges().all(|edge| {
            edge.arguments.iter().map(of).eq(function.blocks[edge.target].params.iter().map(of))
        })
}
