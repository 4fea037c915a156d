//! Makes a growing bound jump ahead, so that iteration ends.
//!
//! A counter most likely stops at a number that it is compared with. Values that are copies of one
//! another, up to a resize or a constant step, form a family that shares those limits.

use super::Ranges;
use crate::analysis::Bounds;
use kiln_ir::{BinaryOp, Function, Op, Sets, Value};
use rustc_hash::FxHashMap;

const MOST_LIMITS: usize = 8;

#[derive(Default)]
pub struct Widener {
    families: Sets<Value>,
    /// What each family is compared with, masked by or set to.
    limits: FxHashMap<Value, Vec<Value>>,
    growths: FxHashMap<Value, u32>,
}

impl Widener {
    pub fn new(function: &Function) -> Widener {
        let mut families = Sets::new(function.value_count());
        let mut assigned = Vec::new();
        let mut relate = |a: Value, b: Value| {
            if function.op(b).is_constant() {
                assigned.extend(function.as_const(b).filter(|&number| number > 1).map(|_| (a, b)));
            } else {
                families.unite(a, b);
            }
        };
        let mut compared = Vec::new();
        for &block in &function.order {
            for &value in &function.blocks[block].instructions {
                match *function.op(value) {
                    Op::Unary { value: source, .. } => relate(value, source),
                    Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, .. } => {
                        relate(value, left)
                    }
                    Op::Binary {
                        op: BinaryOp::And | BinaryOp::URem | BinaryOp::SRem,
                        right,
                        ..
                    } => {
                        compared.push((value, right));
                    }
                    Op::Compare { condition, left, right } if !condition.is_float() => {
                        compared.extend([(left, right), (right, left)]);
                    }
                    _ => {}
                }
            }
            for edge in function.blocks[block].terminator.edges() {
                let params = &function.blocks[edge.target].params;
                params
                    .iter()
                    .zip(&edge.arguments)
                    .for_each(|(&param, &value)| relate(param, value));
            }
        }
        let mut limits: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for (value, limit) in
            compared.into_iter().chain(assigned).filter(|pair| !function.op(pair.0).is_constant())
        {
            let list = limits.entry(families.find(value)).or_default();
            if list.len() < MOST_LIMITS && !list.contains(&limit) {
                list.push(limit);
            }
        }
        Widener { families, limits, growths: FxHashMap::default() }
    }

    /// Bounds for a loop's parameter, which has grown from `old` to `new`.
    pub fn widen(
        &mut self,
        function: &Function,
        ranges: &Ranges,
        param: Value,
        old: &Bounds,
        new: &Bounds,
    ) -> Bounds {
        let limits = self.limits(function, ranges, param);
        let growths = self.growths.entry(param).or_default();
        *growths += 1;
        old.widened(new, *growths, &limits)
    }

    /// The numbers at which a value is likely to stop growing.
    pub fn limits(&mut self, function: &Function, ranges: &Ranges, value: Value) -> Vec<i128> {
        let limits = self.limits.get(&self.families.find(value)).into_iter().flatten();
        let bounds = limits.map(|&limit| ranges.of(function, limit));
        bounds
            .flat_map(|bounds| [bounds.smin.into(), bounds.smax.into(), bounds.umax.into()])
            .collect()
    }
}
