//! Finds the [`Linear`] sum that each integer of a function is.
//!
//! An extension is seen through only where the ranges show that the narrow arithmetic under it does
//! not wrap.

use super::linear::{Atom, Linear, Term, fits};
use super::nest::Nest;
use crate::analysis::Ranges;
use kiln_ir::{BinaryOp, Block, Function, IdVec, Op, Type, UnaryOp, Value};

const MOST_TERMS: usize = 5;
/// How far to look under an extension.
const EXTENSION_DEPTH: u32 = 4;

pub struct Sums<'a> {
    nest: &'a Nest,
    pub ranges: Ranges<'a>,
    /// `None` for a value that is not taken apart.
    known: IdVec<Value, Option<Linear>>,
}

impl<'a> Sums<'a> {
    pub fn new(function: &mut Function, nest: &'a Nest, ranges: Ranges<'a>) -> Sums<'a> {
        let mut sums = Sums { nest, ranges, known: IdVec::filled(None, function.value_count()) };
        for value in sums.known.ids() {
            let (base, constant) = match *function.op(value) {
                Op::Symbol(symbol, offset) => (function.symbol_address(symbol, 0), offset),
                Op::Slot(slot, offset) => (function.slot_address(slot, 0), offset),
                _ => continue,
            };
            sums.known[value] = Some(Linear {
                constant,
                base: Some(base),
                ..Linear::opaque(function.pointer(), base)
            });
        }
        for &block in &nest.cfg.order {
            for &value in function.blocks[block]
                .instructions
                .iter()
                .filter(|&&value| function.ty(value).is_integer())
            {
                sums.known[value] =
                    sums.take_apart(function, value).filter(|sum| sum.terms.len() <= MOST_TERMS);
            }
        }
        sums
    }

    pub fn is_taken_apart(&self, value: Value) -> bool {
        self.known.get(value).is_some_and(Option::is_some)
    }

    pub fn of(&self, function: &Function, value: Value) -> Linear {
        match (self.known.get(value), function.as_signed(value)) {
            (Some(Some(sum)), _) => sum.clone(),
            (_, Some(number)) => Linear::constant(function.ty(value), number),
            _ => Linear::opaque(function.ty(value), value),
        }
    }

    /// The sum for a value after it is truncated or extended to `ty`.
    pub fn resized(&self, function: &Function, value: Value, ty: Type, signed: bool) -> Linear {
        self.resized_within(function, value, ty, signed, EXTENSION_DEPTH)
    }

    /// The atom for a value that is truncated or extended to `ty`.
    pub fn atom(&self, function: &Function, value: Value, ty: Type, signed: bool) -> Atom {
        Atom {
            value,
            signed: signed
                && function.ty(value) < ty
                && !self.ranges.of(function, value).is_non_negative(),
        }
    }

    fn take_apart(&self, function: &Function, value: Value) -> Option<Linear> {
        let ty = function.ty(value);
        match *function.op(value) {
            Op::Offset { base, offset, .. } => {
                let start = self.of(function, base);
                let start = if start.base.is_some() {
                    start
                } else {
                    Linear { base: Some(base), ..Linear::opaque(ty, base) }
                };
                Some(start.plus(&self.of(function, offset), 1))
            }
            Op::Unary {
                op: op @ (UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::SignExtend),
                value,
            } => function
                .ty(value)
                .is_integer()
                .then(|| self.resized(function, value, ty, op == UnaryOp::SignExtend)),
            Op::Binary { op, left, right, .. } => {
                let count = function.as_const(right).filter(|&count| count < ty.bits().into());
                combine(op, self.of(function, left), self.of(function, right), count)
            }
            _ => None,
        }
    }

    fn resized_within(
        &self,
        function: &Function,
        value: Value,
        ty: Type,
        signed: bool,
        depth: u32,
    ) -> Linear {
        let from = function.ty(value);
        if from == ty {
            return self.of(function, value);
        }
        if from > ty {
            // Atoms that were extended and no longer are must not differ from the same ones met elsewhere.
            let cut =
                |atom: Atom| Atom { signed: atom.signed && function.ty(atom.value) < ty, ..atom };
            let wide = self.of(function, value);
            return wide.terms.iter().fold(
                Linear::constant(ty, wide.constant),
                |sum, &(term, times)| {
                    let term = Term { atom: cut(term.atom), factor: term.factor.map(cut) };
                    sum.plus(&Linear::of_term(ty, term), times)
                },
            );
        }
        let inner = |value, signed| self.resized_within(function, value, ty, signed, depth - 1);
        let seen_through = match *function.op(value) {
            Op::Const(bits) => {
                Some(Linear::constant(ty, if signed { from.signed(bits) } else { bits as i64 }))
            }
            _ if depth == 0 => None,
            Op::Unary { op: UnaryOp::ZeroExtend, value } if function.ty(value).is_integer() => {
                Some(inner(value, false))
            }
            Op::Unary { op: UnaryOp::SignExtend, value } if signed => Some(inner(value, true)),
            Op::Unary { op: UnaryOp::Truncate, value: wide } => {
                let (low, high) = self.interval(function, wide, value, signed);
                fits(from, signed, low, high).then(|| inner(wide, signed))
            }
            Op::Binary { op, left, right, .. } => {
                [signed, !signed].into_iter().find_map(|reading| {
                    // A result that is not negative extends the same either way.
                    let interchangeable =
                        reading == signed || self.ranges.of(function, value).is_non_negative();
                    let right_sum = function.as_signed(right).map_or_else(
                        || inner(right, reading),
                        |number| Linear::constant(ty, number),
                    );
                    let exact = interchangeable && self.is_exact(function, value, reading);
                    exact
                        .then(|| {
                            combine(op, inner(left, reading), right_sum, function.as_const(right))
                        })
                        .flatten()
                })
            }
            _ => None,
        };
        seen_through.unwrap_or_else(|| Linear::of_atom(ty, self.atom(function, value, ty, signed)))
    }

    /// The least and greatest value of an operand where `user` reads it.
    pub fn interval(
        &self,
        function: &Function,
        operand: Value,
        user: Value,
        signed: bool,
    ) -> (i128, i128) {
        let at_user = self.nest.home(user).map(|block| self.ranges.at(function, operand, block));
        at_user.unwrap_or_else(|| self.ranges.of(function, operand)).interval(signed)
    }

    /// The least and greatest value of a sum in a block.
    pub fn interval_of_sum(
        &self,
        function: &Function,
        sum: &Linear,
        block: Block,
        signed: bool,
    ) -> (i128, i128) {
        let size = i128::from(sum.ty.mask()) + 1;
        let least = if signed { -size / 2 } else { 0 };
        let read_as = |reading: bool| {
            let constant = i128::from(sum.constant);
            let (low, high) = sum.terms.iter().try_fold(
                (constant, constant),
                |(low, high), &(Term { atom, factor }, times)| {
                    let reading =
                        if function.ty(atom.value) < sum.ty { atom.signed } else { reading };
                    let bounds =
                        factor.is_none().then(|| self.ranges.at(function, atom.value, block))?;
                    let [a, b] = <[i128; 2]>::from(bounds.interval(reading))
                        .map(|end| end * i128::from(times));
                    Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
                },
            )?;
            // The whole interval may lie any number of wraps away.
            let start = low.checked_sub(least)?.rem_euclid(size) + least;
            Some((start, start.checked_add(high.checked_sub(low)?)?))
                .filter(|&(_, end)| end < least + size)
        };
        [true, false]
            .into_iter()
            .filter_map(read_as)
            .min_by_key(|(low, high)| high - low)
            .unwrap_or((least, least + size - 1))
    }

    /// Whether an operation never wraps, with a number on its right read as signed.
    fn is_exact(&self, function: &Function, value: Value, signed: bool) -> bool {
        let Op::Binary { op, left, right, no_wrap } = *function.op(value) else { return false };
        let ty = function.ty(value);
        let (low, high) = self.interval(function, left, value, signed);
        let (least, most) = function.as_signed(right).map_or_else(
            || self.interval(function, right, value, signed),
            |n| (n.into(), n.into()),
        );
        let ends = match op {
            BinaryOp::Shl if !(0..ty.bits().into()).contains(&least) || least != most => {
                return false;
            }
            _ if no_wrap && signed => return true,
            BinaryOp::Add => [low + least, high + most],
            BinaryOp::Sub => [low - most, high - least],
            BinaryOp::Shl => [low << least, high << least],
            BinaryOp::Mul if least == most || (low >= 0 && least >= 0) => {
                [low * least, high * most]
            }
            _ => return false,
        };
        fits(ty, signed, ends[0].min(ends[1]), ends[0].max(ends[1]))
    }
}

/// `count` is the right operand, if it is a number by which a shift is defined.
fn combine(op: BinaryOp, left: Linear, right: Linear, count: Option<u64>) -> Option<Linear> {
    let as_factor = |sum: &Linear| sum.sole_atom().filter(|_| sum.constant == 0);
    let sum = match op {
        BinaryOp::Add => left.plus(&right, 1),
        BinaryOp::Sub => left.plus(&right, -1),
        BinaryOp::Shl => left.scaled(1 << count?),
        BinaryOp::Mul if let Some(scale) = right.as_constant() => left.scaled(scale),
        BinaryOp::Mul if let Some(factor) = as_factor(&right) => left.times(factor)?,
        BinaryOp::Mul => right.times(as_factor(&left)?)?,
        _ => return None,
    };
    Some(Linear { base: None, ..sum })
}
