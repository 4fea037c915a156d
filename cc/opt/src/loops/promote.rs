//! Keeps a variable that a loop reads and writes in memory in a value instead.
//!
//! The variable is loaded in the preheader. Its stores are put off to the exits only where nobody can
//! tell: the loop is sure to write it, or it is a local, and nothing in the loop signals to a device or
//! a handler. Otherwise the stores stay and only the loads go.

use super::hoist::{Body, MOST_WRITES};
use super::nest::{Nest, room_for_variables, with_nest};
use crate::analysis::{Aliases, Anchor, Location, is_volatile};
use crate::context::Context;
use crate::scalar::ssa;
use kiln_ir::{Access, Block, Function, Loop, Op, Type, Value};
use rustc_hash::FxHashSet;

struct Variable {
    address: Value,
    ty: Type,
    access: Access,
    accesses: Vec<Value>,
    stores_at_exits: bool,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    with_nest(function, |function, nest| {
        let aliases = Aliases::new(function, &nest.cfg, context);
        let mut taken = FxHashSet::default();
        let mut chosen = Vec::new();
        // Outer loops first, so that a variable stays in its value through the whole nest.
        for id in nest.ids().rev() {
            let variables = find_variables(function, nest, id, &aliases, context).into_iter();
            let fresh = variables
                .filter(|variable| variable.accesses.iter().all(|access| !taken.contains(access)));
            let fresh: Vec<Variable> = fresh.take(room_for_variables(context)).collect();
            taken.extend(fresh.iter().flat_map(|variable| variable.accesses.iter().copied()));
            chosen.extend(fresh.into_iter().map(|variable| (id, variable)));
        }
        chosen.iter().for_each(|(id, variable)| promote(function, nest, *id, variable));
        !chosen.is_empty() && ssa::promote(function)
    })
}

/// The address and type of a plain load or store.
fn plain_access(function: &Function, instruction: Value) -> Option<(Value, Type, Access)> {
    match *function.op(instruction) {
        Op::Load { address, access } if !access.volatile => {
            Some((address, function.ty(instruction), access))
        }
        Op::Store { address, value, access } if !access.volatile => {
            Some((address, function.ty(value), access))
        }
        _ => None,
    }
}

/// The address's own invariant base, and the distance from it.
fn invariant_place(
    function: &Function,
    nest: &Nest,
    id: Loop,
    address: Value,
) -> Option<(Value, i64)> {
    match *function.op(address) {
        _ if nest.is_invariant(function, id, address) => Some((address, 0)),
        Op::Offset { base, offset, .. } if nest.is_invariant(function, id, base) => {
            Some((base, function.as_signed(offset)?))
        }
        _ => None,
    }
}

/// The variables that can be promoted, the most used first.
fn find_variables(
    function: &Function,
    nest: &Nest,
    id: Loop,
    aliases: &Aliases,
    context: &Context,
) -> Vec<Variable> {
    let body = Body::new(function, nest, id);
    let touching: Vec<Value> =
        nest.instructions(function, id).filter(|&value| !function.op(value).is_pure()).collect();
    if context.for_size || touching.len() > 2 * MOST_WRITES {
        return Vec::new();
    }
    let signals = |&value: &Value| match function.op(value) {
        Op::Call(call) => context.effects_of(function, call).observable,
        op => is_volatile(op) || matches!(op, Op::Asm(_)),
    };
    let is_quiet = !touching.iter().any(signals) && !nest.exits(function, id).is_empty();
    let mut seen = FxHashSet::default();
    let mut variables = Vec::new();
    for (address, ty, access) in
        body.writes.iter().filter_map(|&write| plain_access(function, write))
    {
        let location = aliases.location(function, address, ty.bytes());
        if invariant_place(function, nest, id, address).is_none() || !seen.insert(location.exact) {
            continue;
        }
        let Some((accesses, is_also_read)) =
            sole_accesses(function, &touching, &location, ty, aliases)
        else {
            continue;
        };
        let is_store = |value: &&Value| matches!(function.op(**value), Op::Store { .. });
        let surely_stored = accesses.iter().filter(is_store).any(|&store| body.is_certain(store));
        let surely_accessed = accesses.iter().any(|&access| body.is_certain(access));
        let is_safe = aliases.is_safe_to_load(function, &location);
        let is_local = is_safe && matches!(location.exact.anchor, Anchor::Slot(_));
        let stores_at_exits = is_quiet && !is_also_read && (surely_stored || is_local);
        let pays = match context.is_short_of_registers() {
            true => stores_at_exits && matches!(location.exact.anchor, Anchor::Value(_)),
            false => stores_at_exits || accesses.iter().any(|access| !is_store(&access)),
        };
        if pays && (surely_accessed || is_safe) {
            // The store that vouches for a stricter alignment may never run.
            let align = accesses
                .iter()
                .filter_map(|&value| plain_access(function, value))
                .fold(access.align, |least, (.., a)| least.min(a.align));
            variables.push(Variable {
                address,
                ty,
                access: Access::aligned(align),
                accesses,
                stores_at_exits,
            });
        }
    }
    variables.sort_by_key(|variable| std::cmp::Reverse(variable.accesses.len()));
    variables
}

/// The loads and stores of exactly this location and whether something else may read it, unless something else may write it.
fn sole_accesses(
    function: &Function,
    touching: &[Value],
    location: &Location,
    ty: Type,
    aliases: &Aliases,
) -> Option<(Vec<Value>, bool)> {
    let (mut accesses, mut is_also_read) = (Vec::new(), false);
    for &value in touching {
        let is_exact = |(address, of, _)| {
            of == ty && aliases.location(function, address, ty.bytes()).exact == location.exact
        };
        if plain_access(function, value).is_some_and(is_exact) {
            accesses.push(value);
        } else if aliases.may_write(function, value, location) {
            return None;
        } else {
            is_also_read |= aliases.may_read(function, value, location);
        }
    }
    Some((accesses, is_also_read))
}

/// Points the accesses at a new slot, for the SSA pass to remove.
fn promote(function: &mut Function, nest: &Nest, id: Loop, variable: &Variable) {
    let &Variable { ty, access, .. } = variable;
    let (base, distance) =
        invariant_place(function, nest, id, variable.address).expect("it was checked");
    let slot = function.add_slot(ty.bytes(), access.align);
    function.current_line = function.line(variable.accesses[0]);
    let before = &mut function.at(nest.preheader(id));
    let address = before.offset_const(base, distance);
    let initial = before.load(ty, address, access);
    before.store(slot, initial, access);

    for &instruction in &variable.accesses {
        match function.op_mut(instruction) {
            Op::Store { value, .. } if !variable.stores_at_exits => {
                let copy = Op::Store { address: slot, value: *value, access };
                let copy = function.create(Type::Void, copy);
                let block = nest.home(instruction).expect("it is in the loop");
                let instructions = &mut function.blocks[block].instructions;
                let position = instructions.iter().position(|&other| other == instruction);
                instructions.insert(position.expect("it is in its block"), copy);
            }
            Op::Load { address, .. } | Op::Store { address, .. } => *address = slot,
            _ => unreachable!("an access is a load or a store"),
        }
    }
    let exits: Vec<Block> = nest.exits(function, id).into_iter().map(|(_, exit)| exit).collect();
    for exit in exits.into_iter().filter(|_| variable.stores_at_exits) {
        let rest = std::mem::take(&mut function.blocks[exit].instructions);
        let after = &mut function.at(exit);
        let last = after.load(ty, slot, access);
        let address = after.offset_const(base, distance);
        after.store(address, last, access);
        function.blocks[exit].instructions.extend(rest);
    }
}
