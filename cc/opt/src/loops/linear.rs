//! Integers as sums of scaled terms: `&board[y + 1][x]` is `board + 34·y + x + 34`.
//!
//! A sum is exact modulo the size of its type.

use kiln_ir::{BinaryOp, Builder, Type, Value};

/// A value that is not taken apart, truncated or extended to the type of the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom {
    pub value: Value,
    /// Only of a narrower value that may be negative.
    pub signed: bool,
}

/// An atom, or the product of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub atom: Atom,
    pub factor: Option<Atom>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    pub ty: Type,
    /// Sorted, each with a scale other than zero.
    pub terms: Vec<(Term, i64)>,
    pub constant: i64,
    /// For an address, the term that points into its object.
    pub base: Option<Value>,
}

impl Linear {
    pub fn constant(ty: Type, constant: i64) -> Linear {
        Linear { ty, terms: Vec::new(), constant: ty.signed(constant as u64), base: None }
    }

    pub fn of_atom(ty: Type, atom: Atom) -> Linear {
        Linear::of_term(ty, Term { atom, factor: None })
    }

    pub fn of_term(ty: Type, term: Term) -> Linear {
        Linear { terms: vec![(term, 1)], ..Linear::constant(ty, 0) }
    }

    /// A value of the sum's own type, as one term.
    pub fn opaque(ty: Type, value: Value) -> Linear {
        Linear::of_atom(ty, Atom { value, signed: false })
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The atom of a sum that is one atom plus a number.
    pub fn sole_atom(&self) -> Option<Atom> {
        if let [(Term { atom, factor: None }, 1)] = self.terms[..] { Some(atom) } else { None }
    }

    /// This plus `scale` times `other`, which may be of a wider type.
    pub fn plus(&self, other: &Linear, scale: i64) -> Linear {
        let wrap = |number: i64| self.ty.signed(number as u64);
        let mut terms = self.terms.clone();
        for &(term, times) in &other.terms {
            let times = times.wrapping_mul(scale);
            match terms.binary_search_by_key(&term, |&(term, _)| term) {
                Ok(at) => terms[at].1 = wrap(terms[at].1.wrapping_add(times)),
                Err(at) => terms.insert(at, (term, wrap(times))),
            }
        }
        terms.retain(|&(_, times)| times != 0);
        Linear {
            terms,
            constant: wrap(self.constant.wrapping_add(other.constant.wrapping_mul(scale))),
            ..*self
        }
    }

    pub fn plus_constant(&self, number: i64) -> Linear {
        self.plus(&Linear::constant(self.ty, number), 1)
    }

    pub fn scaled(&self, scale: i64) -> Linear {
        Linear::constant(self.ty, 0).plus(self, scale)
    }

    /// This times an atom, unless a term is a product already.
    pub fn times(&self, factor: Atom) -> Option<Linear> {
        let constant = Linear::of_atom(self.ty, factor).scaled(self.constant);
        self.terms.iter().try_fold(constant, |sum, &(term, times)| {
            let product = Term { atom: term.atom.max(factor), factor: Some(term.atom.min(factor)) };
            term.factor.is_none().then(|| sum.plus(&Linear::of_term(self.ty, product), times))
        })
    }

    /// Appends the instructions that compute the sum. The simplifier tidies them later.
    pub fn build(&self, builder: &mut Builder) -> Value {
        let is_base = |&&(term, times): &&(Term, i64)| {
            Some(term.atom.value) == self.base && term.factor.is_none() && times == 1
        };
        let (base, mut others): (Vec<_>, Vec<_>) = self.terms.iter().partition(is_base);
        others.sort_by_key(|&&(_, times)| times < 0);
        let mut sum = None;
        for &(term, times) in others {
            let mut resized = |atom: Atom| builder.resize(self.ty, atom.value, atom.signed);
            let (mut value, factor) = (resized(term.atom), term.factor.map(resized));
            value = factor.map_or(value, |factor| builder.binary(BinaryOp::Mul, value, factor));
            let (op, times) = if times < 0 && sum.is_some() {
                (BinaryOp::Sub, times.wrapping_neg())
            } else {
                (BinaryOp::Add, times)
            };
            if times != 1 {
                value = builder.binary_const(BinaryOp::Mul, value, times as u64);
            }
            sum = Some(sum.map_or(value, |sum| builder.binary(op, sum, value)));
        }
        match (self.base.filter(|_| !base.is_empty() && self.ty == builder.function.pointer()), sum)
        {
            (Some(base), sum) => {
                let address = sum.map_or(base, |sum| builder.offset(base, sum));
                builder.offset_const(address, self.constant)
            }
            (None, _) if !base.is_empty() => Linear { base: None, ..self.clone() }.build(builder),
            (None, Some(sum)) if self.constant == 0 => sum,
            (None, Some(sum)) => builder.binary_const(BinaryOp::Add, sum, self.constant as u64),
            (None, None) => builder.function.constant(self.ty, self.constant as u64),
        }
    }
}

/// Whether the type holds every number from `low` to `high`.
pub fn fits(ty: Type, signed: bool, low: i128, high: i128) -> bool {
    let least = if signed { -i128::from(ty.sign_bit()) } else { 0 };
    least <= low && high <= least + i128::from(ty.mask())
}
