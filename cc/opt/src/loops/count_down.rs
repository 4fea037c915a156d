//! Gives a counted loop the cheapest test.
//!
//! A counter that serves only the test is replaced by one that counts down to zero, in the narrowest
//! type that holds the count. Any other that is wider than a word is tested for equality. Either hides
//! the counter's range, so this runs after the passes that use ranges.

use super::count::Count;
use super::family::progression;
use super::linear::Linear;
use super::nest::{edge_between, edge_between_mut, for_each_use_in};
use super::study::{Study, with_study};
use crate::context::Context;
use kiln_ir::{BinaryOp, Condition, Function, Loop, Op, Type, Value};

pub fn run(function: &mut Function, context: &Context) -> bool {
    with_study(function, context, |function, study| {
        let outside = study.nest.outside_uses(function);
        let mut changed = false;
        for (id, count) in study.counted_loops(function) {
            let Some(counter) = study
                .moving(function, id, &study.sums.of(function, count.tested))
                .map(|moving| moving.atom.value)
            else {
                continue;
            };
            let used_after =
                outside[id].iter().any(|&(_, value)| depends_on(function, study, value, counter));
            let holds = |ty: &Type| *ty >= context.target.word() && count.most_passes <= ty.mask();
            let ty =
                Type::INTEGERS.into_iter().find(holds).expect("the widest type holds any count");
            let is_equality = match function.op(count.compare) {
                Op::Compare { condition, .. } => condition.is_equality(),
                _ => false,
            };
            let stepped = stepped_value(function, study, id, counter)
                .filter(|_| count.tester == study.nest.latch(id));
            let tests_old_value = count.tested == counter && stepped.is_some();
            let is_best = is_equality
                && count.stop.as_constant() == Some(0)
                && function.ty(counter) <= ty
                && !tests_old_value;
            if !is_best && !used_after && only_counts(function, study, id, &count, counter) {
                if ty <= context.target.word()
                    || !test_another(function, study, id, &count, counter)
                {
                    add_down_counter(function, study, id, &count, ty);
                }
            } else if let Some(stepped) = stepped.filter(|_| tests_old_value) {
                test_stepped(function, study, id, &count, stepped);
            } else if !is_equality
                && count.stop.ty > context.target.word()
                && count.stop.as_constant() != Some(-1)
            {
                let stop = count.stop.build(&mut function.at(study.nest.preheader(id)));
                count.retest(function, Condition::Ne, count.tested, stop);
            } else {
                continue;
            }
            changed = true;
        }
        changed
    })
}

fn depends_on(function: &Function, study: &Study, value: Value, counter: Value) -> bool {
    let mentions = |sum: Linear| {
        sum.terms.iter().any(|(term, _)| {
            term.atom.value == counter || term.factor.is_some_and(|f| f.value == counter)
        })
    };
    function.ty(value).is_integer() && mentions(study.sums.of(function, value))
}

/// Whether nothing in the loop uses the counter but its own step and the test.
fn only_counts(
    function: &Function,
    study: &Study,
    id: Loop,
    count: &Count,
    counter: Value,
) -> bool {
    let mut uses = 0;
    for &block in &study.nest.loops[id].blocks {
        for_each_use_in(function, block, |site, value| {
            let passes_it_on =
                site.instruction.is_some_and(|user| depends_on(function, study, user, counter));
            uses += usize::from(
                value == count.compare
                    || (!passes_it_on && depends_on(function, study, value, counter)),
            );
        });
    }
    // The comparison, the branch on it, and the argument on the back edge.
    uses == 3
}

/// What a parameter of the header is given for the next round.
fn stepped_value(function: &Function, study: &Study, id: Loop, param: Value) -> Option<Value> {
    let position =
        function.blocks[study.nest.header(id)].params.iter().position(|&other| other == param)?;
    Some(edge_between(function, study.nest.latch(id), study.nest.header(id)).arguments[position])
}

/// Tests the counter after its step and not before, as `while (n--)` does, so that one value need not be kept beside the other.
fn test_stepped(function: &mut Function, study: &Study, id: Loop, count: &Count, stepped: Value) {
    let step = study.sums.of(function, stepped).plus(&study.sums.of(function, count.tested), -1);
    let stop = count.stop.plus(&step, 1);
    let ends_negative = stop.as_constant() == Some(-1)
        && step.as_constant() == Some(-1)
        && count.most_passes < stop.ty.sign_bit();
    let (stays, stop) = if ends_negative {
        (Condition::SGe, Linear::constant(stop.ty, 0))
    } else {
        (Condition::Ne, stop)
    };
    let stop = stop.build(&mut function.at(study.nest.preheader(id)));
    count.retest(function, stays, stepped, stop);
}

/// Ends the loop on a pointer that it steps anyway, which is cheaper than a counter of several words.
fn test_another(
    function: &mut Function,
    study: &Study,
    id: Loop,
    count: &Count,
    counter: Value,
) -> bool {
    let ty = function.pointer();
    let mut params = function.blocks[study.nest.header(id)].params.iter().filter(|&&param| {
        param != counter && function.ty(param) == ty && study.nest.home(param).is_some()
    });
    let found = params.find_map(|&param| {
        let (first, step) = progression(function, study, id, &Linear::opaque(ty, param))?;
        let step =
            step.as_constant().filter(|&step| step != 0 && count.visits_each_once(ty, step))?;
        Some((stepped_value(function, study, id, param)?, first, step))
    });
    let Some((stepped, first, step)) = found.filter(|_| count.tester == study.nest.latch(id))
    else {
        return false;
    };
    let before = &mut function.at(study.nest.preheader(id));
    let stop = first.plus(&count.passes_as(ty, before).plus_constant(1), step).build(before);
    count.retest(function, Condition::Ne, stepped, stop);
    true
}

fn add_down_counter(function: &mut Function, study: &Study, id: Loop, count: &Count, ty: Type) {
    let (preheader, header) = (study.nest.preheader(id), study.nest.header(id));
    function.current_line = function.line(count.compare);
    let before = &mut function.at(preheader);
    let rounds = count.passes_as(ty, before).plus_constant(1).build(before);
    let counter = function.add_param(header, ty);
    let remaining = function.at(count.tester).binary_const(BinaryOp::Add, counter, u64::MAX);
    edge_between_mut(function, preheader, header).arguments.push(rounds);
    edge_between_mut(function, study.nest.latch(id), header).arguments.push(remaining);
    let zero = function.constant(ty, 0);
    count.retest(function, Condition::Ne, remaining, zero);
}
