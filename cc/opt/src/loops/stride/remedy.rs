//! How the uses that no new variable serves can do without the old one.

use super::choose::{Chooser, Group};
use super::uses::Use;
use crate::loops::count::Count;
use crate::loops::linear::{Linear, fits};
use crate::loops::study::Moving;
use kiln_ir::Condition;

/// Each way reads the first group's variable.
pub enum Remedy {
    /// The loop's test, which ends when the new variable has made as many steps.
    Recount(Count),
    /// `moving cond limit` becomes a test of the difference between their images.
    Compare { condition: Condition, tested: Moving, limit: Linear },
    /// The old value is worked out from the new one.
    Recover,
}

impl Chooser<'_> {
    /// A way for a use to read `keeper` in place of the old variable, and what that adds to its cost.
    pub(super) fn remedy(&self, keeper: &Group, used: &Use) -> Option<(Remedy, f64)> {
        let (target, block) = (self.study.context.target, used.site.block);
        let ty = keeper.moving.rest.ty;
        let word = target.word().min(ty);
        let branch = |ty| self.price(target.branch_cost(ty), block);
        let old_test = branch(self.narrowed(used.value));
        let start = self.addition(ty, self.study.nest.preheader(self.id));
        if let Some(count) = self.recount(keeper, used) {
            let mut terms = keeper.moving.rest.terms.iter();
            let stop_is_constant = count.rounds().is_some()
                && terms.all(|(term, _)| self.function.op(term.atom.value).is_constant());
            let start = if stop_is_constant { 0.0 } else { start };
            return Some((Remedy::Recount(count), branch(word) - old_test + start));
        }
        if let Some(remedy @ Remedy::Compare { condition, .. }) = self.compare(keeper, used) {
            let compared = if condition.is_equality() { word } else { ty };
            return Some((remedy, branch(compared) - old_test + start));
        }
        let additions = if keeper.moving.rest.as_constant() == Some(0) { 0.0 } else { 1.5 };
        let cost = self.addition(ty, block) * additions;
        self.can_recover(keeper, used).then_some((Remedy::Recover, cost))
    }

    /// Whether the new variable holds all of the old one that the use reads.
    fn can_recover(&self, keeper: &Group, used: &Use) -> bool {
        let (ty, Moving { atom, rest, .. }) = (keeper.moving.rest.ty, &used.moving);
        let extended = self.study.sums.atom(self.function, atom.value, ty, atom.signed);
        keeper.moving.is_unscaled()
            && rest.ty <= ty
            && (rest.ty <= self.function.ty(atom.value)
                || keeper.family.members.contains(&extended))
    }

    fn recount(&self, keeper: &Group, used: &Use) -> Option<Count> {
        let Chooser { function, study, id, .. } = *self;
        let count = Count::new(function, study, id)
            .filter(|count| used.site.instruction == Some(count.compare))?;
        let stride = keeper
            .moving
            .change(keeper.family.progression()?.1)?
            .as_constant()
            .filter(|&stride| stride != 0)?;

        // If every round goes through the pointer, it cannot come back to where it was before the loop ends.
        let is_followed = keeper.uses.iter().any(|used| {
            used.is_address
                && study.nest.loops.contains(id, used.site.block)
                && study.nest.runs_every_round(id, used.site.block)
        });
        let runs_to_the_end =
            || study.nest.exits(function, id).len() == 1 && !study.nest.has_calls(function, id);
        (count.visits_each_once(keeper.moving.rest.ty, stride)
            || (is_followed && runs_to_the_end()))
        .then_some(count)
    }

    fn compare(&self, keeper: &Group, used: &Use) -> Option<Remedy> {
        let Chooser { function, study, id, .. } = *self;
        let ((condition, limit), user) = self.comparison(used).zip(used.site.instruction)?;
        let (ty, scale, was_signed) =
            (keeper.moving.rest.ty, keeper.moving.scale, condition.is_signed());
        [true, false].into_iter().filter(|_| keeper.moving.factor.is_none() && scale > 0).find_map(
            |signed| {
                let (left, right) = (
                    study.sums.interval(function, used.value, user, signed),
                    study.sums.interval(function, limit, user, signed),
                );
                // The sign of the difference tells only `<` from `>=`, so for the others the limit moves up by one.
                let (condition, raise) = match condition.unsigned() {
                    Condition::ULe => (Condition::SLt, 1),
                    Condition::UGt => (Condition::SGe, 1),
                    Condition::ULt => (Condition::SLt, 0),
                    Condition::UGe => (Condition::SGe, 0),
                    equality => (equality, 0),
                };
                let right = (right.0 + raise, right.1 + raise);
                let (low, high) = (
                    (left.0 - right.1).saturating_mul(scale.into()),
                    (left.1 - right.0).saturating_mul(scale.into()),
                );
                let is_exact = match condition.is_equality() {
                    true => low.unsigned_abs().max(high.unsigned_abs()) <= ty.mask().into(),
                    false => was_signed == signed && fits(ty, true, low, high),
                };
                let tested = study.moving(
                    function,
                    id,
                    &study.sums.resized(function, used.value, ty, signed),
                )?;
                let limit =
                    study.sums.resized(function, limit, ty, signed).plus_constant(raise as i64);
                let follows = tested.is_unscaled()
                    && keeper.family.members.contains(&tested.atom)
                    && study.is_invariant(function, id, &limit);
                (is_exact && follows).then_some(Remedy::Compare { condition, tested, limit })
            },
        )
    }
}
