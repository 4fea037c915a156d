//! Strength reduction: what a loop computes from an induction variable gets a variable of its own.
//!
//! ```text
//! for (i = 0; i < n; i++)         for (p = a; p != a + n; p++)
//!     sum += a[i] + a[i + 1];         sum += p[0] + p[1];
//! ```
//!
//! `uses` sorts the uses of a family into groups that differ only by a constant. `choose` weighs
//! three ways with each family, by `costs`: to leave it, to give some groups a variable, or to give them
//! all one and do without the family, for which every other use needs a `remedy`. `apply` makes the change.

mod apply;
mod choose;
mod costs;
mod remedy;
mod uses;

use super::family::Family;
use super::linear::Atom;
use super::nest::room_for_variables;
use super::study::{Study, with_study};
use crate::context::Context;
use crate::scalar::{dead_code, numbering, simplify};
use apply::Editor;
use kiln_ir::analysis::Frequencies;
use kiln_ir::{Function, IdVec, Loop};

/// A loop waits for the next sweep if one inside it has changed, since that one's start is new work for it.
const SWEEPS: usize = 3;
/// Each family is sought among all the uses in its loop.
const MOST_FAMILIES: usize = 16;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut changed = false;
    for _ in 0..SWEEPS {
        let mut waiting = false;
        changed |=
            with_study(function, context, |function, study| sweep(function, study, &mut waiting));
        if !waiting {
            break;
        }
        simplify::run(function, context);
        numbering::run(function, context);
        dead_code::sweep(function);
        super::hoist::run(function, context);
    }
    changed
}

fn sweep(function: &mut Function, study: &Study, waiting: &mut bool) -> bool {
    let nest = study.nest;
    let frequencies = Frequencies::new(function, &nest.cfg, &nest.loops);
    let outside = nest.outside_uses(function);
    let families: IdVec<Loop, Vec<Family>> =
        nest.ids().map(|id| families(function, study, id)).collect();
    let mut blocked = IdVec::filled(false, nest.loops.count());
    let mut plans = Vec::new();
    for id in nest.ids() {
        let before = plans.len();
        if !blocked[id] && !families[id].is_empty() && !nest.recurses(function, id, study.context) {
            let all_uses = uses::moving_uses(function, study, id, &outside[id]);
            let mut room = room_for_variables(study.context);
            for family in &families[id] {
                let uses = uses::of_family(function, family, &all_uses);
                // A variable that an outer loop steps too is better reduced there, once for both.
                let is_outer = nest.loops[id].parent.is_some_and(|outer| {
                    families[outer].iter().any(|wider| wider.contains(family.members[0].value))
                        && uses.iter().all(|used| {
                            study
                                .moving(function, outer, &study.sums.of(function, used.value))
                                .is_some()
                        })
                });
                let plan = (!is_outer)
                    .then(|| choose::plan(function, study, &frequencies, id, family, uses, room))
                    .flatten();
                room = room.saturating_sub(plan.as_ref().map_or(0, choose::Plan::new_variables));
                plans.extend(plan);
            }
        }
        if let Some(outer) = nest.loops[id]
            .parent
            .filter(|_| blocked[id] || plans[before..].iter().any(|plan| !plan.groups.is_empty()))
        {
            (blocked[outer], *waiting) = (true, true);
        }
    }
    let mut editor = Editor::new(function);
    plans.iter().for_each(|plan| editor.apply(study, plan));
    editor.finish();
    !plans.is_empty()
}

/// The families of a loop that have no member in common.
fn families(function: &Function, study: &Study, id: Loop) -> Vec<Family> {
    let mut found: Vec<Family> = Vec::new();
    for &value in function.blocks[study.nest.header(id)]
        .params
        .iter()
        .filter(|&&param| function.ty(param).is_integer())
    {
        let family =
            Family::new(function, study, id, Atom { value, signed: false }, function.ty(value));
        let is_new = |family: &Family| {
            !family
                .members
                .iter()
                .any(|member| found.iter().any(|other| other.contains(member.value)))
        };
        let steps_itself =
            |family: &Family| family.steps.iter().any(|step| step.source == Some(value));
        let family = family
            .filter(|family| steps_itself(family) && is_new(family) && found.len() < MOST_FAMILIES);
        found.extend(family);
    }
    found
}
