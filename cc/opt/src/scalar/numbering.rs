//! Value numbering: an instruction that repeats one that dominates it is replaced by that one.
//!
//! A branch on a comparison also makes that comparison, and those that follow from it, known in the
//! blocks that one of its edges dominates.

use super::cfg::edge_counts;
use crate::analysis::Arguments;
use crate::context::Context;
use crate::rewrite::{Rewriter, Verdict, stand_in_for};
use kiln_ir::analysis::{Cfg, Dominators};
use kiln_ir::{Block, Condition, Function, Op, Substitution, Terminator, Type, Value};
use rustc_hash::FxHashMap;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let pruned = function.remove_unreachable_blocks();
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let (edges, arguments) = (edge_counts(function), Arguments::new(function));
    let mut table =
        Table { dominators: &dominators, newest: FxHashMap::default(), entries: vec![] };
    let mut rewriter = Rewriter::default();
    for &block in &dominators.preorder {
        if edges[block] == 1 {
            table.learn_from_branch(function, cfg.predecessors(block)[0], block);
        } else if edges[block] > 1 {
            merge_equal_params(function, block, &arguments, &mut rewriter.substitution);
        }
        rewriter.block(function, block, |builder, value| {
            let function = &mut *builder.function;
            let repeatable = match function.op(value) {
                Op::Call(call) => context.effects_of(function, call).is_pure(),
                op => op.is_pure(),
            };
            if repeatable { table.number(function, block, value) } else { Verdict::Keep }
        });
    }
    rewriter.finish_ordered() || pruned
}

/// Two parameters are equal if every edge gives them the same value.
fn merge_equal_params(
    function: &Function,
    block: Block,
    arguments: &Arguments,
    substitution: &mut Substitution,
) {
    let params = &function.blocks[block].params;
    let mut seen = FxHashMap::default();
    for &param in params.iter().filter(|_| params.len() > 1) {
        let incoming: Vec<Value> = arguments.of(param).map(|v| substitution.get(v)).collect();
        substitution.insert(param, *seen.entry(incoming).or_insert(param));
    }
}

type Key = (Type, Op);

/// The same for two instructions that compute the same thing.
fn key(ty: Type, op: &Op) -> Key {
    let op = match *op {
        Op::Binary { op, left, right, .. } if op.is_commutative() && right < left => {
            Op::binary(op, right, left)
        }
        Op::Binary { op, left, right, .. } => Op::binary(op, left, right),
        Op::Compare { condition, left, right } if right < left => {
            Op::Compare { condition: condition.swapped(), left: right, right: left }
        }
        _ => op.clone(),
    };
    (ty, op)
}

struct Entry {
    block: Block,
    value: Value,
    /// The entry for the same key that this one hides.
    older: Option<usize>,
}

struct Table<'a> {
    dominators: &'a Dominators,
    newest: FxHashMap<Key, Option<usize>>,
    entries: Vec<Entry>,
}

impl Table<'_> {
    /// Finds the value that `key` has in `block`, or if there is none or `force` says so, gives it
    /// `value`. Blocks come in preorder, so an entry that is out of scope stays so.
    fn intern(&mut self, key: Key, block: Block, value: Value, force: bool) -> Value {
        let newest = self.newest.entry(key).or_default();
        while let Some(entry) = newest.map(|index| &self.entries[index]) {
            if self.dominators.dominates(entry.block, block) {
                if force {
                    break;
                }
                return entry.value;
            }
            *newest = entry.older;
        }
        let older = newest.replace(self.entries.len());
        self.entries.push(Entry { block, value, older });
        value
    }

    fn number(&mut self, function: &mut Function, block: Block, value: Value) -> Verdict {
        let first = self.intern(key(function.ty(value), function.op(value)), block, value, false);
        if first == value {
            return Verdict::Keep;
        }
        stand_in_for(function, first, value);
        Verdict::Replace(first)
    }

    fn learn_from_branch(&mut self, function: &mut Function, from: Block, block: Block) {
        let Terminator::Branch { condition, ref if_true, .. } = function.blocks[from].terminator
        else {
            return;
        };
        let taken = if_true.target == block;
        let Op::Compare { condition, left, right } = *function.op(condition) else { return };
        let mut learn = |condition: Condition, holds: bool| {
            let key = key(Type::Bool, &Op::Compare { condition, left, right });
            self.intern(key, block, function.constant(Type::Bool, holds.into()), true);
        };
        let Some(holds) = (if taken { Some(condition) } else { condition.negated() }) else {
            return learn(condition, false);
        };
        for &implied in [holds].iter().chain(consequences(holds)) {
            learn(implied, true);
            implied.negated().into_iter().for_each(|opposite| learn(opposite, false));
        }
    }
}

fn consequences(condition: Condition) -> &'static [Condition] {
    use Condition::*;
    match condition {
        Eq => &[SLe, SGe, ULe, UGe],
        SLt => &[SLe, Ne],
        SGt => &[SGe, Ne],
        ULt => &[ULe, Ne],
        UGt => &[UGe, Ne],
        _ => &[],
    }
}
