//! All that the passes on induction variables know of a function.

use super::linear::{Atom, Linear, Term};
use super::nest::{Nest, with_nest};
use super::sums::Sums;
use crate::analysis::Ranges;
use crate::context::Context;
use kiln_ir::{Function, Loop};

pub struct Study<'a> {
    pub nest: &'a Nest,
    pub sums: Sums<'a>,
    pub context: &'a Context<'a>,
}

pub fn with_study(
    function: &mut Function,
    context: &Context,
    pass: impl FnOnce(&mut Function, &Study) -> bool,
) -> bool {
    with_nest(function, |function, nest| {
        let sums = Sums::new(function, nest, Ranges::new(function, context));
        pass(function, &Study { nest, sums, context })
    })
}

/// A sum in which one atom changes as a loop runs: `scale · factor · atom + rest`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moving {
    pub atom: Atom,
    pub scale: i64,
    pub factor: Option<Atom>,
    pub rest: Linear,
}

impl Moving {
    /// Whether it changes just as the atom does.
    pub fn is_unscaled(&self) -> bool {
        self.scale == 1 && self.factor.is_none()
    }

    /// How much it changes when the atom changes by `step`.
    pub fn change(&self, step: &Linear) -> Option<Linear> {
        Some(
            self.factor.map_or(Some(step.clone()), |factor| step.times(factor))?.scaled(self.scale),
        )
    }

    /// Its value when the atom has this one.
    pub fn at(&self, value: &Linear) -> Option<Linear> {
        let is_base = self.rest.base == Some(self.atom.value);
        let base = if is_base {
            value.base.or(value.sole_atom().map(|atom| atom.value))
        } else {
            self.rest.base
        };
        Some(Linear { base, ..self.rest.plus(&self.change(value)?, 1) })
    }
}

impl Study<'_> {
    pub fn is_invariant(&self, function: &Function, id: Loop, sum: &Linear) -> bool {
        sum.terms.iter().all(|(term, _)| self.is_invariant_term(function, id, term))
    }

    fn is_invariant_term(&self, function: &Function, id: Loop, term: &Term) -> bool {
        std::iter::once(term.atom)
            .chain(term.factor)
            .all(|atom| self.nest.is_invariant(function, id, atom.value))
    }

    /// The sum's one changing part, if it has exactly one.
    pub fn moving(&self, function: &Function, id: Loop, sum: &Linear) -> Option<Moving> {
        let (fixed, changing): (Vec<_>, Vec<_>) =
            sum.terms.iter().partition(|(term, _)| self.is_invariant_term(function, id, term));
        let [(term, scale)] = changing[..] else { return None };
        let is_fixed = |atom: Atom| self.nest.is_invariant(function, id, atom.value);
        let (atom, factor) = match term.factor {
            Some(factor) if is_fixed(term.atom) => (factor, Some(term.atom)),
            Some(factor) if !is_fixed(factor) => return None,
            factor => (term.atom, factor),
        };
        Some(Moving { atom, scale, factor, rest: Linear { terms: fixed, ..*sum } })
    }
}
