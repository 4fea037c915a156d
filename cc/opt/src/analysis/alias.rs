//! Which accesses may touch the same bytes.
//!
//! An address is followed back through `Offset`s, selects and block parameters to its region: a
//! slot, a symbol, or a class of pointers that came from outside. Types play no part. Two accesses
//! are apart if their regions are, or if they start from one pointer and their bytes are.

use super::{Arguments, Class, Effects};
use crate::context::Context;
use kiln_ir::analysis::Cfg;
use kiln_ir::{Definition, Function, IdVec, Op, Slot, Symbol, Value};

/// The memory that a pointer may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    Slot(Slot),
    Symbol(Symbol),
    /// What a parameter of this class points to, which is none of this function's slots.
    Argument(Class),
    /// The symbols of this class, and the slots whose address escapes.
    Class(Class),
    /// Any symbol, and the slots whose address escapes.
    Any,
}

/// Where offsets are measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Slot(Slot),
    Symbol(Symbol),
    Value(Value),
}

/// The bytes `start..end` from an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub anchor: Anchor,
    pub start: i64,
    pub end: i64,
}

impl Extent {
    /// The `size` bytes at an address, measured from the last pointer that is not a constant
    /// distance from another.
    pub fn exact(function: &Function, mut address: Value, size: u32) -> Extent {
        let mut distance = 0i64;
        let (anchor, offset) = loop {
            match *function.op(address) {
                Op::Slot(slot, offset) => break (Anchor::Slot(slot), offset),
                Op::Symbol(symbol, offset) => break (Anchor::Symbol(symbol), offset),
                Op::Offset { base, offset, .. } if let Some(bytes) = function.as_signed(offset) => {
                    (address, distance) = (base, distance.wrapping_add(bytes));
                }
                _ => break (Anchor::Value(address), 0),
            }
        };
        let start = function.pointer().signed(distance.wrapping_add(offset) as u64);
        Extent { anchor, start, end: start.saturating_add(size.into()) }
    }

    /// The array in a struct that an address stays inside, if it is known to.
    fn enclosing_array(function: &Function, mut address: Value) -> Option<Extent> {
        // Further than this from its array, an address is the end of a long chain of steps.
        for _ in 0..4 {
            match *function.op(address) {
                Op::Offset { base, limit: Some(limit), .. } => {
                    return Some(Extent::exact(function, base, limit));
                }
                Op::Offset { base, .. } => address = base,
                _ => break,
            }
        }
        None
    }

    pub fn contains(&self, other: &Extent) -> bool {
        self.anchor == other.anchor && self.start <= other.start && other.end <= self.end
    }

    fn is_apart_from(&self, other: &Extent) -> bool {
        self.anchor == other.anchor && (self.end <= other.start || other.end <= self.start)
    }
}

/// The bytes that one access touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub region: Region,
    pub exact: Extent,
    /// The array round it, or else `exact` again.
    pub within: Extent,
}

/// Every query is about one moment: a value that two addresses share is the same number in both.
/// That holds across a loop's rounds when one of the two is invariant.
pub struct Aliases<'a> {
    context: &'a Context<'a>,
    /// The regions of the parameters and selects. `None` is a pointer to nothing: null or undefined.
    merged: IdVec<Value, Option<Region>>,
    exposure: IdVec<Slot, Exposure>,
}

/// Who can reach a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    Private,
    /// The calls that are passed its address, while they run.
    Lent,
    Escaped,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, cfg: &Cfg, context: &'a Context<'a>) -> Aliases<'a> {
        let merged = IdVec::filled(None, function.value_count());
        let exposure = IdVec::filled(Exposure::Private, function.slots.len());
        let mut aliases = Aliases { context, merged, exposure };
        aliases.follow_pointers(function, cfg);
        if !function.slots.is_empty() {
            aliases.find_escapes(function);
        }
        aliases
    }

    /// The region of an address. One made since the analysis is followed back to an older one.
    pub fn region(&self, function: &Function, address: Value) -> Region {
        self.origin(function, address).unwrap_or(Region::Any)
    }

    pub fn location(&self, function: &Function, address: Value, size: u32) -> Location {
        let exact = Extent::exact(function, address, size);
        let within = Extent::enclosing_array(function, address).unwrap_or(exact);
        Location { region: self.region(function, address), exact, within }
    }

    /// What a load or `Copy` reads.
    pub fn read_by(&self, function: &Function, instruction: Value) -> Option<Location> {
        let (address, size) = super::source(function, instruction)?;
        Some(self.location(function, address, size))
    }

    /// What a store, `Copy` or `Fill` writes.
    pub fn written_by(&self, function: &Function, instruction: Value) -> Option<Location> {
        let (address, size) = super::destination(function, instruction)?;
        Some(self.location(function, address, size))
    }

    /// Whether anything but this function's own accesses can reach the slot.
    pub fn escapes(&self, slot: Slot) -> bool {
        self.exposure(slot) != Exposure::Private
    }

    fn is_lent(&self, region: Region) -> bool {
        matches!(region, Region::Slot(slot) if self.exposure(slot) == Exposure::Lent)
    }

    fn exposure(&self, slot: Slot) -> Exposure {
        self.exposure.get(slot).copied().unwrap_or(Exposure::Escaped)
    }

    pub fn may_alias(&self, a: &Location, b: &Location) -> bool {
        self.regions_meet(a.region, b.region)
            && !a.exact.is_apart_from(&b.exact)
            && !a.within.is_apart_from(&b.within)
    }

    /// Whether the instruction, of any kind, may change the location.
    pub fn may_write(&self, function: &Function, instruction: Value, location: &Location) -> bool {
        if self.is_read_only(location.region) {
            return false;
        }
        let written = self.written_by(function, instruction);
        written.is_some_and(|written| self.may_alias(&written, location))
            || self.reaches(function, instruction, location.region, true)
    }

    /// Whether the instruction, of any kind, may read the location.
    pub fn may_read(&self, function: &Function, instruction: Value, location: &Location) -> bool {
        self.read_by(function, instruction).is_some_and(|read| self.may_alias(&read, location))
            || self.reaches(function, instruction, location.region, false)
    }

    /// Whether the location can be loaded anywhere without a fault or an effect on a device.
    pub fn is_safe_to_load(&self, function: &Function, location: &Location) -> bool {
        let size = match location.exact.anchor {
            Anchor::Slot(slot) => function.slots[slot].size,
            Anchor::Symbol(symbol) => self.context.data(symbol).map_or(0, |data| data.size),
            Anchor::Value(_) => 0,
        };
        location.exact.start >= 0 && location.exact.end <= size.into()
    }

    pub fn is_read_only(&self, region: Region) -> bool {
        let Region::Symbol(symbol) = region else { return false };
        self.context.data(symbol).is_some_and(|data| data.read_only)
    }

    /// Whether a call, assembly or an interrupt may write, or else read, the region.
    fn reaches(
        &self,
        function: &Function,
        instruction: Value,
        region: Region,
        write: bool,
    ) -> bool {
        let meets = |other: Region| self.regions_meet(region, other);
        let touches = |effects: &Effects| effects.touched(write).iter().copied().any(meets);
        let handlers = &self.context.facts.handlers;
        match function.op(instruction) {
            Op::Call(call) if let Some(known) = self.context.known_callee(function, call) => {
                let through = |&index: &usize| meets(self.region(function, call.arguments[index]));
                if write { known.writes && through(&0) } else { known.reads.iter().any(through) }
            }
            Op::Call(call) if self.is_lent(region) => {
                let effects = self.context.effects_of(function, call);
                let is_passed = |&argument: &Value| self.origin(function, argument) == Some(region);
                let through_pointers = |touched: &Region| !matches!(touched, Region::Symbol(_));
                call.arguments.iter().any(is_passed)
                    && effects.touched(write).iter().any(through_pointers)
            }
            Op::Call(call) => {
                let effects = self.context.effects_of(function, call);
                touches(effects) || (effects.observable && touches(handlers))
            }
            Op::Asm(_) | Op::StackRestore { .. } => meets(Region::Any),
            op => super::is_volatile(op) && touches(handlers),
        }
    }

    pub fn regions_meet(&self, a: Region, b: Region) -> bool {
        let facts = self.context.facts;
        match (a.min(b), a.max(b)) {
            (Region::Slot(a), Region::Slot(b)) => a == b,
            (Region::Slot(_), Region::Symbol(_) | Region::Argument(_)) => false,
            (Region::Slot(slot), _) => self.exposure(slot) == Exposure::Escaped,
            (Region::Symbol(a), Region::Symbol(b)) => a == b || self.may_be_one(a, b),
            (a, b) => facts.class_of(a).zip(facts.class_of(b)).is_none_or(|(a, b)| a == b),
        }
    }

    /// Whether two symbols may name one object.
    fn may_be_one(&self, a: Symbol, b: Symbol) -> bool {
        [a, b].iter().any(|&s| matches!(self.context.symbols[s].definition, Definition::Alias(_)))
    }

    fn origin(&self, function: &Function, mut value: Value) -> Option<Region> {
        loop {
            if let Some(&Some(region)) = self.merged.get(value) {
                return Some(region);
            }
            return match *function.op(value) {
                Op::Offset { base, .. } if function.as_const(base).is_none() => {
                    value = base;
                    continue;
                }
                Op::Slot(slot, _) => Some(Region::Slot(slot)),
                Op::Symbol(symbol, _) => Some(Region::Symbol(symbol)),
                Op::Const(0) | Op::Undefined => None,
                Op::Param | Op::Select { .. } if self.merged.get(value).is_some() => None,
                Op::Const(_) | Op::Load { .. } | Op::Call(_) | Op::Alloca { .. } | Op::VaStart => {
                    Some(Region::Class(Class::ESCAPED))
                }
                _ => Some(Region::Any),
            };
        }
    }

    fn join(&self, a: Region, b: Region) -> Region {
        let class = |region| self.context.facts.class_of(region);
        match (class(a), class(b)) {
            _ if a == b => a,
            (Some(a), Some(b)) if a == b => Region::Class(a),
            _ => Region::Any,
        }
    }

    fn follow_pointers(&mut self, function: &Function, cfg: &Cfg) {
        for (index, &param) in function.params().iter().enumerate() {
            let class = self.context.facts.class_of_param(self.context.symbol, index);
            self.merged[param] = Some(class.map_or(Region::Any, Region::Argument));
        }
        let blocks = cfg.order.iter().map(|&block| &function.blocks[block]);
        let derived: Vec<Value> = blocks
            .flat_map(|data| data.params.iter().chain(&data.instructions).copied())
            .skip(function.params().len())
            .filter(|&value| function.ty(value) == function.pointer())
            .filter(|&v| {
                matches!(function.op(v), Op::Param | Op::Select { .. } | Op::Offset { .. })
            })
            .collect();
        let arguments = Arguments::new(function);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &value in &derived {
                let old = self.merged[value].take();
                let origin = |source: Value| self.origin(function, source);
                let join = |a, b| self.join(a, b);
                let new = match *function.op(value) {
                    Op::Param => arguments.of(value).filter_map(origin).chain(old).reduce(join),
                    Op::Select { if_true, if_false, .. } => {
                        [if_true, if_false].into_iter().filter_map(origin).chain(old).reduce(join)
                    }
                    _ => origin(value),
                };
                self.merged[value] = new;
                changed |= new != old;
            }
        }
    }

    /// A slot escapes when its address goes anywhere that `origin` cannot follow it back from.
    fn find_escapes(&mut self, function: &Function) {
        let mut exposure = std::mem::take(&mut self.exposure);
        let mut lent = Vec::new();
        let mut flow = |from: Value, to: Option<Value>| {
            if let Some(Region::Slot(slot)) = self.origin(function, from)
                && to.and_then(|to| self.origin(function, to)) != Some(Region::Slot(slot))
            {
                exposure[slot] = Exposure::Escaped;
            }
        };
        super::for_each_pointer_flow(function, self.context, &mut flow, |call, flow| {
            for (index, &argument) in call.arguments.iter().enumerate() {
                if self.context.borrows(function, call, index) {
                    lent.push(argument);
                } else {
                    flow(argument, None);
                }
            }
        });
        for argument in lent {
            if let Some(Region::Slot(slot)) = self.origin(function, argument) {
                exposure[slot] = exposure[slot].max(Exposure::Lent);
            }
        }
        self.exposure = exposure;
    }
}
