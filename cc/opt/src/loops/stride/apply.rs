//! Carries out the plans for a function.
//!
//! It only adds parameters and instructions and points uses at them. The old variables stay right, and
//! go as dead code if nothing reads them any more.

use super::choose::{Group, Plan};
use super::remedy::Remedy;
use super::uses::Use;
use crate::loops::count::Count;
use crate::loops::linear::Linear;
use crate::loops::nest::Site;
use crate::loops::study::{Moving, Study};
use kiln_ir::{BinaryOp, Block, Builder, Condition, Function, Op, Value};
use rustc_hash::FxHashMap;

pub struct Editor<'f> {
    function: &'f mut Function,
    /// Instructions are built here, and put in their places all at once.
    scratch: Block,
    before: FxHashMap<Site, Vec<Value>>,
}

/// A group's new variable: the parameter that stands beside each member of the family.
struct Variable<'g> {
    group: &'g Group,
    params: FxHashMap<Value, Value>,
    /// The value that the last of the steps passes, which in a family of one is the back edge's.
    stepped: Value,
}

impl Variable<'_> {
    /// The variable as it stands beside `member`, plus an amount.
    fn plus(&self, member: Value, amount: &Linear) -> Linear {
        let param = self.params[&member];
        Linear {
            base: self.group.moving.rest.base.map(|_| param),
            ..Linear::opaque(amount.ty, param).plus(amount, 1)
        }
    }
}

impl<'f> Editor<'f> {
    pub fn new(function: &'f mut Function) -> Editor<'f> {
        Editor { scratch: function.create_block(), function, before: FxHashMap::default() }
    }

    pub fn apply(&mut self, study: &Study, plan: &Plan) {
        let preheader = study.nest.preheader(plan.id);
        let variables: Vec<Variable> =
            plan.groups.iter().map(|group| self.add_variable(study, preheader, group)).collect();
        for used in &plan.regrouped {
            self.regroup(preheader, used);
        }
        for (used, remedy) in &plan.remedies {
            match remedy {
                Remedy::Recount(count) => self.recount(study, plan, &variables[0], count),
                Remedy::Compare { condition, tested, limit } => {
                    self.compare(preheader, &variables[0], used, *condition, tested, limit)
                }
                Remedy::Recover => self.recover(preheader, &variables[0], used),
            }
        }
    }

    pub fn finish(mut self) {
        for &block in &self.function.order {
            let old = std::mem::take(&mut self.function.blocks[block].instructions);
            for instruction in old.into_iter().map(Some).chain([None]) {
                let added = self.before.remove(&Site { block, instruction }).into_iter().flatten();
                self.function.blocks[block].instructions.extend(added.chain(instruction));
            }
        }
    }

    fn build_before(&mut self, site: Site, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        self.function.current_line = site
            .instruction
            .map_or(self.function.blocks[site.block].line, |user| self.function.line(user));
        let value = build(&mut self.function.at(self.scratch));
        self.before
            .entry(site)
            .or_default()
            .append(&mut self.function.blocks[self.scratch].instructions);
        value
    }

    /// The same sum with its terms added up in the preheader.
    fn hoisted(&mut self, preheader: Block, sum: &Linear) -> Linear {
        if sum.terms.is_empty() {
            return sum.clone();
        }
        Linear::opaque(
            sum.ty,
            self.build_before(Site::end_of(preheader), |builder| sum.build(builder)),
        )
    }

    /// The last place in a block that is still before the comparison that it branches on.
    fn late_in(&self, block: Block) -> Site {
        let data = &self.function.blocks[block];
        Site {
            block,
            instruction: data
                .terminator
                .subject()
                .filter(|subject| data.instructions.last() == Some(subject)),
        }
    }

    fn add_variable<'g>(
        &mut self,
        study: &Study,
        preheader: Block,
        group: &'g Group,
    ) -> Variable<'g> {
        let ty = group.moving.rest.ty;
        let mut add_param = |member| {
            self.function.add_param(study.nest.home(member).expect("a member is a parameter"), ty)
        };
        let params: FxHashMap<Value, Value> = group
            .family
            .members
            .iter()
            .map(|member| (member.value, add_param(member.value)))
            .collect();
        let mut variable =
            Variable { group, stepped: params[&group.family.members[0].value], params };
        for step in &group.family.steps {
            let passed = match step.source {
                Some(source) => variable.plus(
                    source,
                    &self.hoisted(
                        preheader,
                        &group.moving.change(&step.amount).expect("it was checked"),
                    ),
                ),
                None => {
                    self.hoisted(preheader, &group.moving.at(&step.amount).expect("it was checked"))
                }
            };
            variable.stepped =
                self.build_before(self.late_in(step.from), |builder| passed.build(builder));
            let edge = self.function.blocks[step.from].terminator.edges_mut().nth(step.edge);
            edge.expect("a step is an edge").arguments.push(variable.stepped);
        }
        for used in &group.uses {
            let distance = Linear::constant(
                ty,
                used.moving.rest.constant.wrapping_sub(group.moving.rest.constant),
            );
            self.replace(used, &variable.plus(used.moving.atom.value, &distance));
        }
        variable
    }

    fn replace(&mut self, used: &Use, sum: &Linear) {
        let value = self.build_before(used.site, |builder| sum.build(builder));
        used.site.replace(self.function, used.value, value);
    }

    fn regroup(&mut self, preheader: Block, used: &Use) {
        let Moving { atom, ref rest, .. } = used.moving;
        let origin = self.hoisted(preheader, rest);
        let origin = Linear {
            base: origin.sole_atom().map(|sum| sum.value).filter(|_| rest.base.is_some()),
            ..origin
        };
        // A moving base keeps its place in front, since it says which object the address is in.
        let rest = if rest.base == Some(atom.value) {
            Linear { base: rest.base, ..origin }
        } else {
            origin
        };
        let sum = Moving { rest, ..used.moving }.at(&Linear::of_atom(used.moving.rest.ty, atom));
        self.replace(used, &sum.expect("an atom takes a factor"));
    }

    fn recount(&mut self, study: &Study, plan: &Plan, keeper: &Variable, count: &Count) {
        let Group { moving, family, .. } = keeper.group;
        let (first, step) = family.progression().expect("it was checked");
        let (first, stride) = moving.at(first).zip(moving.change(step)).expect("it was checked");
        // At the latch, the value that has been stepped is the one at hand.
        let at_latch = count.tester == study.nest.latch(plan.id);
        let stop = self.build_before(Site::end_of(study.nest.preheader(plan.id)), |builder| {
            first
                .plus(
                    &count.passes_as(first.ty, builder).plus_constant(at_latch.into()),
                    stride.constant,
                )
                .build(builder)
        });
        let left = if at_latch { keeper.stepped } else { keeper.params[&family.members[0].value] };
        let condition = if count.stays_if { Condition::Ne } else { Condition::Eq };
        let compare = self.build_before(Site::end_of(count.tester), |builder| {
            builder.compare(condition, left, stop)
        });
        Site::end_of(count.tester).replace(self.function, count.compare, compare);
    }

    fn compare(
        &mut self,
        preheader: Block,
        keeper: &Variable,
        used: &Use,
        condition: Condition,
        tested: &Moving,
        limit: &Linear,
    ) {
        let moving = &keeper.group.moving;
        // The tested amount stays on the left, where it is most often the very step.
        let amount =
            self.hoisted(preheader, &Linear { base: None, ..tested.rest.scaled(moving.scale) });
        let limit = moving.at(limit).expect("it has no factor");
        let right = self.build_before(Site::end_of(preheader), |builder| limit.build(builder));
        let left = self.build_before(used.site, |builder| {
            keeper.plus(tested.atom.value, &amount).build(builder)
        });
        let op = if condition.is_equality() {
            Op::Compare { condition, left, right }
        } else {
            // The two may lie on either side of a wrap, which their difference does not mind.
            let left =
                self.build_before(used.site, |builder| builder.binary(BinaryOp::Sub, left, right));
            Op::Compare { condition, left, right: self.function.constant(limit.ty, 0) }
        };
        *self.function.op_mut(used.site.instruction.expect("it is a comparison")) = op;
    }

    fn recover(&mut self, preheader: Block, keeper: &Variable, used: &Use) {
        let origin = self.build_before(Site::end_of(preheader), |builder| {
            keeper.group.moving.rest.build(builder)
        });
        let old = self.build_before(used.site, |builder| {
            let distance =
                builder.binary(BinaryOp::Sub, keeper.params[&used.moving.atom.value], origin);
            builder.resize(used.moving.rest.ty, distance, false)
        });
        self.replace(used, &Linear::opaque(used.moving.rest.ty, old).plus(&used.moving.rest, 1));
    }
}
