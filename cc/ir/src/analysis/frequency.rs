//! How often each block runs for one entry to its function.
//!
//! A branch's own likelihood is used where it has one, and a guess from its shape elsewhere. Then,
//! as in Wu and Larus's method, each loop from the inside out finds the chance of going round again.

use super::{Cfg, Loops};
use crate::{Block, Condition, Function, IdVec, Loop, Op, Terminator};

/// For all of a loop's exits together.
const LEAVES_LOOP: f64 = 0.1;
const NEVER_RETURNS: f64 = 0.001;
const IS_EQUAL: f64 = 0.35;
/// Keeps an endless loop's frequency finite.
const MOST_ROUNDS: f64 = 1000.0;

pub struct Frequencies {
    blocks: IdVec<Block, f64>,
    /// For a block that ends in a branch, the chance of its true edge.
    taken: IdVec<Block, f64>,
}

impl Frequencies {
    pub fn new(function: &Function, cfg: &Cfg, loops: &Loops) -> Frequencies {
        let count = function.blocks.len();
        let mut result =
            Frequencies { blocks: IdVec::filled(0.0, count), taken: IdVec::filled(0.5, count) };
        let mut exits: IdVec<Loop, f64> = IdVec::filled(0.0, loops.count());
        for &block in &cfg.order {
            let Some(id) = loops.innermost(block) else { continue };
            exits[id] += f64::from(
                function.blocks[block]
                    .terminator
                    .successors()
                    .any(|target| !loops.contains(id, target)),
            );
        }
        for &block in &cfg.order {
            let leaving = loops.innermost(block).map_or(0.0, |id| LEAVES_LOOP / exits[id].max(1.0));
            result.taken[block] = chance_of_true(function, loops, block, leaving);
        }
        let mut rounds = IdVec::filled(1.0, count);
        for (_, data) in loops.iter() {
            let again = result.spread(function, cfg, &data.blocks, &rounds);
            rounds[data.header] = 1.0 / (1.0 - again).max(1.0 / MOST_ROUNDS);
        }
        result.spread(function, cfg, &cfg.order, &rounds);
        result
    }

    pub fn block(&self, block: Block) -> f64 {
        self.blocks[block]
    }

    /// Each edge out of `block`, in the terminator's order, with its frequency.
    pub fn edges(&self, function: &Function, block: Block) -> impl Iterator<Item = (Block, f64)> {
        edge_shares(&function.blocks[block].terminator, self.blocks[block], self.taken[block])
    }

    /// Sends one entry through `region` from its first block, and returns how much comes back there.
    fn spread(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        region: &[Block],
        rounds: &IdVec<Block, f64>,
    ) -> f64 {
        region.iter().for_each(|&block| self.blocks[block] = 0.0);
        self.blocks[region[0]] = 1.0;
        let mut again = 0.0;
        for &block in region {
            self.blocks[block] = (self.blocks[block] * rounds[block]).min(1e30);
            for (target, share) in edge_shares(
                &function.blocks[block].terminator,
                self.blocks[block],
                self.taken[block],
            ) {
                if target == region[0] {
                    again += share;
                } else if cfg.position(target) > cfg.position(block) {
                    self.blocks[target] += share;
                }
            }
        }
        again
    }
}

fn edge_shares(
    terminator: &Terminator,
    total: f64,
    taken: f64,
) -> impl Iterator<Item = (Block, f64)> {
    let odds_of = move |index: usize| match terminator {
        Terminator::Switch { cases, odds: Some(odds), .. } => {
            f64::from(odds.of(cases.get(index).map(|case| case.0)))
        }
        _ => 1.0,
    };
    let all_odds: f64 = match terminator {
        Terminator::Switch { cases, .. } => (0..=cases.len()).map(odds_of).sum(),
        _ => 1.0,
    };
    terminator.successors().enumerate().map(move |(index, target)| {
        let chance = match terminator {
            Terminator::Branch { .. } if index == 0 => taken,
            Terminator::Branch { .. } => 1.0 - taken,
            _ => odds_of(index) / all_odds,
        };
        (target, total * chance)
    })
}

fn chance_of_true(function: &Function, loops: &Loops, block: Block, leaving: f64) -> f64 {
    let Terminator::Branch { condition, if_true, if_false, likelihood } =
        &function.blocks[block].terminator
    else {
        return 1.0;
    };
    if let Some(likelihood) = likelihood {
        return (f64::from(*likelihood) / 1000.0).clamp(0.0005, 0.9995);
    }
    let unlikely_if = |test: &dyn Fn(Block) -> bool, chance: f64| match (
        test(if_true.target),
        test(if_false.target),
    ) {
        (true, false) => Some(chance),
        (false, true) => Some(1.0 - chance),
        _ => None,
    };
    let never_returns =
        |target: Block| function.blocks[target].terminator == Terminator::Unreachable;
    let leaves_loop =
        |target: Block| loops.innermost(block).is_some_and(|id| !loops.contains(id, target));
    let by_comparison = match function.op(*condition) {
        Op::Compare { condition: Condition::Eq, .. } => IS_EQUAL,
        Op::Compare { condition: Condition::Ne, .. } => 1.0 - IS_EQUAL,
        _ => 0.5,
    };
    unlikely_if(&never_returns, NEVER_RETURNS)
        .or_else(|| unlikely_if(&leaves_loop, leaving))
        .unwrap_or(by_comparison)
}
