//! What a family, a group's variable and each use cost on the target.

use super::choose::{Chooser, Group};
use super::uses::Use;
use crate::analysis::{destination, source};
use crate::loops::family::Family;
use crate::loops::study::Moving;
use kiln_ir::{BinaryOp, Block, Cost, Op, Type, Value};

impl Chooser<'_> {
    /// Whether it takes an instruction to widen the variable.
    pub(super) fn extends(&self, moving: &Moving) -> bool {
        let own = self.function.ty(moving.atom.value);
        own < moving.rest.ty && (moving.atom.signed || own < self.study.context.target.word())
    }

    pub(super) fn price(&self, cost: Cost, block: Block) -> f64 {
        match self.study.context.for_size {
            true => cost.bytes.into(),
            false => f64::from(cost.cycles) * self.frequencies.block(block),
        }
    }

    pub(super) fn addition(&self, ty: Type, block: Block) -> f64 {
        self.price(self.study.context.target.binary_cost(BinaryOp::Add, ty, None), block)
    }

    /// What it costs to step a family.
    fn cost_of_steps(&self, family: &Family, ty: Type) -> f64 {
        let moves = family
            .steps
            .iter()
            .filter(|step| step.source.is_some() && step.amount.as_constant() != Some(0));
        moves.map(|step| self.addition(ty, step.from)).sum::<f64>()
    }

    /// With few registers a variable is loaded and stored for each step, unless it is the loop's only pointer.
    fn step_weight(&self, group: Option<&Group>) -> f64 {
        let Chooser { function, study, id, .. } = *self;
        let is_only_pointer = |group: &Group| {
            let addresses = study
                .nest
                .instructions(function, id)
                .filter_map(|value| source(function, value).or(destination(function, value)));
            let through_pointers =
                addresses.filter(|&(address, _)| !function.op(address).is_constant()).count();
            let own = group.uses.iter().filter(|used| used.is_address).count();
            own > 0 && own >= through_pointers && !study.nest.has_calls(function, id)
        };
        match group.is_some_and(is_only_pointer) {
            _ if !study.context.is_short_of_registers() => 1.0,
            true => 0.8,
            false => 1.5,
        }
    }

    pub(super) fn cost_of_family(&self) -> f64 {
        self.cost_of_steps(self.family, self.narrowed(self.family.members[0].value))
            * self.step_weight(None)
    }

    /// The type that a value will have once it is narrowed.
    pub(super) fn narrowed(&self, value: Value) -> Type {
        let (bounds, word) =
            (self.study.sums.ranges.of(self.function, value), self.study.context.target.word());
        let own = self.function.ty(value);
        Type::INTEGERS
            .into_iter()
            .find(|&ty| ty >= word && bounds.fits_unsigned(ty.bits()))
            .map_or(own, |ty| ty.min(own))
    }

    /// What a variable for the group would save.
    pub(super) fn gain(&self, group: &Group) -> f64 {
        let ty = group.moving.rest.ty;
        // The uses of one member share one computation, or nearly.
        let costs = group.family.members.iter().map(|member| {
            let uses = group.uses.iter().filter(|used| used.moving.atom == *member);
            uses.map(|used| self.cost_of_use(used, group)).fold(0.0, f64::max)
        });
        let starts = group.family.steps.iter().filter(|step| step.source.is_none());
        let starts = starts.map(|step| {
            let terms = group.moving.at(&step.amount).map_or(0, |start| start.terms.len());
            self.addition(ty, step.from) * terms.max(1) as f64
        });
        costs.sum::<f64>()
            - self.cost_of_steps(&group.family, ty) * self.step_weight(Some(group))
            - starts.sum::<f64>()
    }

    pub(super) fn is_worth_regrouping(&self, used: &Use) -> bool {
        let is_inside = self.study.nest.loops.contains(self.id, used.site.block);
        is_inside
            && used.moving.scale > 0
            && used.moving.rest.terms.len() > 1
            && !self.study.context.for_size
            && !self.is_byte_indexed(used)
    }

    /// Whether the use is a byte index into an array that can be kept inside a page, so that the index
    /// is only stored over the address's low byte.
    fn is_byte_indexed(&self, used: &Use) -> bool {
        let Moving { atom, scale, ref rest, .. } = used.moving;
        let most = self.study.sums.ranges.at(self.function, atom.value, used.site.block).umax;
        let size = match rest.base.map(|base| self.function.op(base)) {
            Some(&Op::Symbol(symbol, _)) => self.study.context.data(symbol).map(|data| data.size),
            Some(&Op::Slot(slot, _)) => Some(self.function.slots[slot].size),
            _ => None,
        };
        let is_small = |size| {
            size <= 256
                || (rest.terms.len() == 1 && most.saturating_mul(scale.unsigned_abs()) <= 256)
        };
        self.study.context.target.word() == Type::I8 && size.is_some_and(is_small)
    }

    fn cost_of_use(&self, used: &Use, group: &Group) -> f64 {
        let (target, block) = (self.study.context.target, used.site.block);
        let Moving { scale, factor, ref rest, .. } = used.moving;
        let ty = rest.ty;
        let magnitude = scale.unsigned_abs();
        let multiply = self.price(target.binary_cost(BinaryOp::Mul, ty, None), block);
        let shift = self
            .price(target.binary_cost(BinaryOp::Shl, ty, Some(magnitude.ilog2().into())), block);
        let scaling = match factor {
            Some(_) => multiply,
            None if magnitude == 1 => 0.0,
            None => multiply
                .min(shift + self.addition(ty, block) * f64::from(magnitude.count_ones() - 1)),
        };
        let is_one_offset =
            group.uses.iter().all(|other| other.moving.rest.constant == rest.constant);
        let additions = if !used.is_address {
            f64::from(u8::from(!rest.terms.is_empty() || scale < 0))
        } else if target.has_indexed_addressing() {
            if is_one_offset { 0.1 } else { 1.0 }
        } else if self.is_byte_indexed(used) {
            0.5 + 0.4 * rest.terms.len() as f64
        } else {
            // The sum must also be moved to the register that addresses memory.
            2.5
        };
        scaling
            + self.addition(ty, block)
                * (additions + f64::from(u8::from(self.extends(&used.moving))))
    }
}
