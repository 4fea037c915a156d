//! Decides what to do with one family, by what each way would cost.

use super::remedy::Remedy;
use super::uses::Use;
use crate::loops::family::Family;
use crate::loops::study::{Moving, Study};
use kiln_ir::analysis::Frequencies;
use kiln_ir::{Condition, Function, Loop, Op, Value};

/// Uses that one new variable serves.
pub struct Group {
    /// What the variable holds: the lowest of its uses, so that the others are positive offsets.
    pub moving: Moving,
    /// The family as sums of the variable's type see it.
    pub family: Family,
    pub uses: Vec<Use>,
}

pub struct Plan {
    pub id: Loop,
    pub groups: Vec<Group>,
    pub remedies: Vec<(Use, Remedy)>,
    /// The uses that keep the old variable, and add it to the sum of all their invariants.
    pub regrouped: Vec<Use>,
    drops_family: bool,
}

impl Plan {
    pub fn new_variables(&self) -> usize {
        self.groups.len() - usize::from(self.drops_family)
    }
}

/// `room` is how many more variables the loop can take.
pub fn plan(
    function: &Function,
    study: &Study,
    frequencies: &Frequencies,
    id: Loop,
    family: &Family,
    uses: Vec<Use>,
    room: usize,
) -> Option<Plan> {
    let chooser = Chooser { function, study, frequencies, id, family };
    let (mut groups, mut others, complete) = chooser.group(uses);
    groups.sort_by(|a, b| chooser.gain(b).total_cmp(&chooser.gain(a)));
    let worthwhile = groups.iter().take(room).take_while(|group| chooser.gain(group) > 0.0).count();
    let gain_of_some: f64 = groups[..worthwhile].iter().map(|group| chooser.gain(group)).sum();
    let gain_of_all: f64 =
        groups.iter().map(|group| chooser.gain(group)).sum::<f64>() + chooser.cost_of_family();

    let keepers = (0..groups.len()).filter(|_| complete && groups.len() <= room + 1);
    let ways = keepers.filter_map(|keeper| {
        let remedies: Vec<(Remedy, f64)> = others
            .iter()
            .map(|used| chooser.remedy(&groups[keeper], used))
            .collect::<Option<_>>()?;
        Some((gain_of_all - remedies.iter().map(|(_, cost)| cost).sum::<f64>(), keeper, remedies))
    });
    match ways.min_by(|a, b| b.0.total_cmp(&a.0)) {
        Some((gain, keeper, remedies)) if gain > gain_of_some => {
            groups.swap(0, keeper);
            let remedies =
                others.drain(..).zip(remedies.into_iter().map(|(remedy, _)| remedy)).collect();
            Some(Plan { id, groups, remedies, regrouped: Vec::new(), drops_family: true })
        }
        _ => {
            let left = groups
                .split_off(worthwhile)
                .into_iter()
                .take(room - worthwhile)
                .flat_map(|group| group.uses);
            let regrouped: Vec<Use> =
                left.filter(|used| chooser.is_worth_regrouping(used)).collect();
            (worthwhile > 0 || !regrouped.is_empty()).then_some(Plan {
                id,
                groups,
                remedies: Vec::new(),
                regrouped,
                drops_family: false,
            })
        }
    }
}

pub struct Chooser<'a> {
    pub function: &'a Function,
    pub study: &'a Study<'a>,
    pub frequencies: &'a Frequencies,
    pub id: Loop,
    pub family: &'a Family,
}

impl Chooser<'_> {
    /// The groups, the uses that need none, and whether those are all the uses.
    fn group(&self, uses: Vec<Use>) -> (Vec<Group>, Vec<Use>, bool) {
        const MOST_GROUPS: usize = 12;
        let (mut groups, mut others, mut complete) = (Vec::<Group>::new(), Vec::new(), true);
        for used in uses {
            let is_plain = used.is_plain() && !self.extends(&used.moving);
            if let Some(group) = groups.iter_mut().find(|group| {
                group.uses[0].is_like(&used) && group.family.members.contains(&used.moving.atom)
            }) {
                group.moving.rest.constant =
                    group.moving.rest.constant.min(used.moving.rest.constant);
                group.uses.push(used);
            } else if !used.is_address
                && used.moving.is_unscaled()
                && (is_plain || self.comparison(&used).is_some())
            {
                others.push(used);
            } else if let Some(family) =
                self.family_for(&used).filter(|_| !is_plain && groups.len() < MOST_GROUPS)
            {
                groups.push(Group { moving: used.moving.clone(), family, uses: vec![used] });
            } else {
                complete = false;
            }
        }
        (groups, others, complete)
    }

    fn family_for(&self, used: &Use) -> Option<Family> {
        let (ty, first) = (used.moving.rest.ty, self.family.members[0].value);
        let first = self.study.sums.atom(self.function, first, ty, used.moving.atom.signed);
        let family = Family::new(self.function, self.study, self.id, first, ty)?;
        let can_follow = family.members.contains(&used.moving.atom)
            && family.steps.iter().all(|step| used.moving.change(&step.amount).is_some());
        can_follow.then_some(family)
    }

    /// The condition and the invariant operand, if the use is the left side of an integer comparison or can be made so.
    pub(super) fn comparison(&self, used: &Use) -> Option<(Condition, Value)> {
        let Op::Compare { condition, left, right } = *self.function.op(used.site.instruction?)
        else {
            return None;
        };
        let (condition, other) =
            if left == used.value { (condition, right) } else { (condition.swapped(), left) };
        self.study
            .is_invariant(self.function, self.id, &self.study.sums.of(self.function, other))
            .then_some((condition, other))
    }
}
