//! Reduces a comparison to a form that the machine tests, and computes it as a byte.

use kiln_ir::{Condition, Value};

use super::arithmetic::too_wide;
use super::bytes::{Carry, ONES, as_number, number};
use super::shifts::Shift;
use super::{Bytes, Lowering};
use crate::mir::{Byte, Kind};

/// An integer comparison, in the few forms that the machine tests.
#[derive(Clone)]
pub enum Comparison {
    Known(bool),
    /// Each pair is equal.
    Equal(Vec<[Byte; 2]>),
    /// `left < right`, or `left <= right` if `or_equal`.
    Less {
        left: Bytes,
        right: Bytes,
        signed: bool,
        or_equal: bool,
    },
}

/// Reduces a comparison, and tells whether the answer is then the opposite.
pub fn reduce(condition: Condition, mut left: Bytes, mut right: Bytes) -> (Comparison, bool) {
    use Condition::*;
    let differ = |[a, b]: &[Byte; 2]| a.as_number().zip(b.as_number()).is_some_and(|(a, b)| a != b);
    if condition.is_equality() {
        let pairs: Vec<_> =
            left.into_iter().zip(right).map(<[Byte; 2]>::from).filter(|[a, b]| a != b).collect();
        let known = pairs.is_empty() || pairs.iter().any(differ);
        return (
            if known { Comparison::Known(pairs.is_empty()) } else { Comparison::Equal(pairs) },
            condition == Ne,
        );
    }
    let mut signed = condition.is_signed();
    let mut or_equal = matches!(condition, SLe | ULe | SGt | UGt);
    let negated = matches!(condition, SGe | UGe | SGt | UGt);
    while !left.is_empty() && left.last() == right.last() {
        (_, _, signed) = (left.pop(), right.pop(), false);
    }
    if let Some(bits) = as_number(&right).filter(|_| or_equal && !right.is_empty()) {
        if bits == u64::MAX >> (64 - 8 * right.len() + usize::from(signed)) {
            return (Comparison::Known(true), negated);
        }
        (right, or_equal) = (number(bits.wrapping_add(1), right.len()), false);
    }
    while !or_equal && right.len() > 1 && right[0] == Byte::ZERO {
        (_, _) = (left.remove(0), right.remove(0));
    }
    if left.is_empty() || (right == [Byte::ZERO] && !signed) {
        return (Comparison::Known(or_equal), negated);
    }
    (Comparison::Less { left, right, signed, or_equal }, negated)
}

impl Lowering<'_> {
    fn operands(&mut self, condition: Condition, left: Value, right: Value) -> (Comparison, bool) {
        let (condition, [left, right]) = match condition.is_float() {
            true => self.float_comparison(condition, left, right),
            false => (condition, [self.bytes(left), self.bytes(right)]),
        };
        // The left operand passes through the accumulators, so it is best one that is there already.
        // Otherwise a strict `<` is best, as it needs no `sec`.
        let rank = |bytes: &Bytes, condition| {
            let strict = matches!(
                condition,
                Condition::SLt | Condition::SGe | Condition::ULt | Condition::UGe
            );
            (bytes.iter().any(|byte| byte.as_cell().is_some()), self.freshness(bytes), strict)
        };
        if rank(&right, condition.swapped()) > rank(&left, condition) {
            return reduce(condition.swapped(), right, left);
        }
        reduce(condition, left, right)
    }

    /// Where in this block a value was computed, if that was just now.
    fn freshness(&self, bytes: &[Byte]) -> Option<usize> {
        let ops = &self.out.blocks[self.current].ops;
        let computes = |&at: &usize| {
            let mut found = false;
            ops[at].for_each_write(|cell| found |= bytes.contains(&Byte::Cell(cell)));
            found && ops[at].kind != Kind::Move
        };
        (ops.len().saturating_sub(8)..ops.len()).rfind(computes)
    }

    /// A comparison as a byte that is 0 or 1.
    pub(super) fn truth(
        &mut self,
        value: Value,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> Result<Byte, String> {
        if condition.is_float() && self.size(left) > 4 {
            return Err(too_wide(condition, self.ir.ty(left)));
        }
        let (comparison, negated) = self.operands(condition, left, right);
        self.comparisons.insert(value, (comparison.clone(), negated));
        let (carry, inverted) = match comparison {
            Comparison::Known(holds) => (Carry::Known(holds), negated),
            Comparison::Equal(pairs) => {
                let difference = pairs.into_iter().fold(Byte::ZERO, |all, [a, b]| {
                    let difference = self.logic(Kind::Xor, a, b);
                    self.logic(Kind::Or, difference, all)
                });
                match negated {
                    true => self.compute(Kind::Add, &[difference, ONES]),
                    false => self.compute(Kind::Sub, &[difference, Byte::number(1)]),
                };
                (Carry::Flag, false)
            }
            Comparison::Less { left, right, signed: true, .. } if right == [Byte::ZERO] => {
                (self.shift_once(&left, Shift::Left).1, negated)
            }
            Comparison::Less { mut left, mut right, signed, or_equal } => {
                for top in [&mut left, &mut right]
                    .into_iter()
                    .filter_map(|bytes| bytes.last_mut())
                    .filter(|_| signed)
                {
                    *top = self.logic(Kind::Xor, *top, Byte::number(0x80));
                }
                (self.subtract_with(&left, &right, Carry::Known(or_equal)).1, negated)
            }
        };
        Ok(match (carry, inverted) {
            (Carry::Known(bit), _) => Byte::number((bit != inverted).into()),
            (Carry::Flag, true) => self.compute(Kind::Sbc, &[Byte::number(1), Byte::ZERO]),
            (Carry::Flag, false) => self.compute(Kind::Rol, &[Byte::ZERO]),
        })
    }
}
