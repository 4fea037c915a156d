//! What is known about each symbol from the module as a whole.
//!
//! These are facts about what the program does, so they outlive the passes that only change how it
//! does it. The passes in `ipo` compute them; before that, every answer is the cautious one.

use super::{Bounds, Region};
use crate::context::Context;
use crate::library::{self, Known};
use kiln_ir::{Call, Data, Function, IdVec, Linkage, Symbol};
use std::sync::LazyLock;

/// A set of objects and pointers. A pointer points only to objects of its own class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class(pub u32);

impl Class {
    /// The objects whose address is stored, returned or known outside the module, and the pointers
    /// that are loaded or come from calls.
    pub const ESCAPED: Class = Class(0);
}

/// What a call may do, apart from returning a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub reads: Vec<Region>,
    pub writes: Vec<Region>,
    /// It may touch a device, end the program or never return.
    pub observable: bool,
}

impl Effects {
    pub fn everything() -> &'static Effects {
        static EVERYTHING: LazyLock<Effects> = LazyLock::new(|| Effects {
            reads: vec![Region::Any],
            writes: vec![Region::Any],
            observable: true,
        });
        &EVERYTHING
    }

    /// What it writes, or else what it reads.
    pub fn touched(&self, write: bool) -> &[Region] {
        if write { &self.writes } else { &self.reads }
    }

    /// Whether a call whose result is unused can go.
    pub fn is_removable(&self) -> bool {
        self.writes.is_empty() && !self.observable
    }

    /// Whether the result depends on the arguments alone.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && self.reads.is_empty()
    }
}

/// `None`, and the end of a list, mean that nothing is known.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub class: Option<Class>,
    pub param_classes: Vec<Class>,
    /// The parameters whose pointer the function only uses while it runs, and keeps nowhere.
    pub borrows: Vec<bool>,
    pub effects: Option<Effects>,
    /// A guess at how often a function is entered in one run of the program.
    pub runs: Option<f64>,
    pub param_bounds: Vec<Option<Bounds>>,
    /// What a function returns, or what any load from a datum gives.
    pub bounds: Option<Bounds>,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub summaries: IdVec<Symbol, Summary>,
    /// What interrupt handlers do. Firmware guards plain data with volatile flags, so each volatile
    /// access is taken to be a point where a handler may run.
    pub handlers: Effects,
    /// The program is too large for the instruction cache, so any code that is added evicts other code.
    pub outgrows_cache: bool,
}

impl Facts {
    pub fn of(&self, symbol: Symbol) -> Option<&Summary> {
        self.summaries.get(symbol)
    }

    pub fn of_mut(&mut self, symbol: Symbol) -> &mut Summary {
        self.summaries.grow(symbol.0 as usize + 1, Summary::default());
        &mut self.summaries[symbol]
    }

    pub fn class_of(&self, region: Region) -> Option<Class> {
        match region {
            Region::Symbol(symbol) => self.of(symbol)?.class,
            Region::Argument(class) | Region::Class(class) => Some(class),
            Region::Slot(_) | Region::Any => None,
        }
    }

    pub fn class_of_param(&self, function: Symbol, index: usize) -> Option<Class> {
        self.of(function)?.param_classes.get(index).copied()
    }
}

impl<'a> Context<'a> {
    /// A datum's definition, unless another may replace it.
    pub fn data(&self, symbol: Symbol) -> Option<&'a Data> {
        let symbol = &self.symbols[symbol];
        symbol.data().filter(|_| symbol.linkage != Linkage::Weak)
    }

    /// The library function that a call runs, if it is one that the optimizer knows.
    pub fn known_callee(&self, function: &Function, call: &Call) -> Option<&'static Known> {
        let known = library::known(self.symbols[function.direct_callee(call)?].name())?;
        (self.trusts_library && known.arguments == call.arguments.len()).then_some(known)
    }

    /// Whether a call is known not to keep the pointer that is its argument of this index.
    pub fn borrows(&self, function: &Function, call: &Call, index: usize) -> bool {
        let summary = function.direct_callee(call).and_then(|callee| self.facts.of(callee));
        summary.is_some_and(|summary| summary.borrows.get(index) == Some(&true))
    }

    pub fn effects_of(&self, function: &Function, call: &Call) -> &'a Effects {
        static NONE: Effects = Effects { reads: Vec::new(), writes: Vec::new(), observable: false };
        static READS: LazyLock<Effects> =
            LazyLock::new(|| Effects { reads: vec![Region::Any], ..Effects::default() });
        let Some(callee) = function.direct_callee(call) else { return Effects::everything() };
        let name = self.symbols[callee].name();
        if library::is_arithmetic(name) || name == library::IS_CONSTANT {
            return &NONE;
        }
        match self.known_callee(function, call) {
            Some(known) if known.writes => Effects::everything(),
            Some(_) => &READS,
            None => (self.facts.of(callee).and_then(|summary| summary.effects.as_ref()))
                .unwrap_or(Effects::everything()),
        }
    }
}
