//! Whether to unroll a loop, and how.
//!
//! Unrolling saves the test and the steps of all rounds but one, and whole unrolling also whatever is
//! computed from constants alone. That is weighed against the bytes that it adds.

use super::{Plan, trial};
use crate::analysis::{base_symbol, destination, source};
use crate::cost;
use crate::loops::count::Count;
use crate::loops::family::progression;
use crate::loops::linear::Linear;
use crate::loops::study::Study;
use kiln_ir::analysis::Frequencies;
use kiln_ir::{Cost, Function, Level, Loop, Op, Value};
use rustc_hash::FxHashSet;

const MOST_COPIES: u64 = 64;
/// The most that a loop may grow at `-O2`, in bytes. `-O3` allows three times as much.
const MOST_GROWTH: f64 = 280.0;
/// A loop that repays its bytes this many times over may grow twice as much.
const VERY_HOT: f64 = 30.0;
/// The share of that growth that is allowed in a program too large for the cache.
const CROWDED: f64 = 0.4;
/// The cycles that an added byte must save, with an instruction cache to fill and with only a small memory.
const PRICE_OF_A_BYTE: [f64; 2] = [3.0, 12.0];
/// The least share of a round's cycles that is worth saving.
const LEAST_GAIN: f64 = 0.12;
/// The measured rounds from which a loop is long.
const LONG_LOOP: f64 = 100.0;
/// A guess at how often a function other than `main` is called.
const CALLS: f64 = 8.0;

/// The plan, or the reason for none.
pub type Verdict = Result<Plan, &'static str>;

#[derive(Clone, Copy)]
pub struct Scales<'a> {
    pub function: &'a Function,
    pub study: &'a Study<'a>,
    pub frequencies: &'a Frequencies,
    pub id: Loop,
}

/// Cycles in an average round, and bytes.
#[derive(Clone, Copy, Default)]
struct Load {
    cycles: f64,
    bytes: f64,
}

impl Scales<'_> {
    pub fn whole(self) -> Verdict {
        let trial = trial::run(self.function, self.study.nest, self.id, MOST_COPIES);
        let counted = || {
            Some((
                self.count()?.rounds().filter(|&rounds| rounds <= MOST_COPIES)?,
                FxHashSet::default(),
            ))
        };
        let (rounds, constant) = trial
            .map(|trial| (trial.rounds, trial.constant))
            .or_else(counted)
            .ok_or("its count is not a small constant")?;
        let (all, kept) = (self.load(|_| true), self.load_without(&self.folding(Some(constant))));
        self.judge(
            all,
            all.cycles - kept.cycles,
            kept.bytes * rounds as f64 - all.bytes,
            rounds as f64,
        )?;
        Ok(Plan::Whole(rounds))
    }

    pub fn partial(self) -> Verdict {
        let Scales { function, study, frequencies, id } = self;
        let count = self.count().ok_or("its rounds cannot be counted")?;
        if study.nest.exits(function, id).len() > 1 || study.nest.has_calls(function, id) {
            return Err("it has calls or other exits");
        }
        let (all, kept) = (self.load(|_| true), self.load_without(&self.folding(None)));
        let usual_rounds =
            frequencies.block(study.nest.header(id)) / frequencies.block(study.nest.preheader(id));
        let longest =
            if study.context.level == Level::O3 || count.rounds().is_some() { 8 } else { 4 };
        // With few registers the unrolled loop's test is dearer, and only steps that become offsets make up for it.
        let allows_remainder = !study.context.is_short_of_registers() || self.has_moving_address();
        let mut verdict = Err("it makes too few rounds");
        for factor in [8, 5, 4, 3, 2]
            .into_iter()
            .filter(|&factor| factor <= longest && count.most_passes >= 2 * factor - 1)
        {
            let (plan, growth) = match count.rounds() {
                Some(rounds) if rounds.is_multiple_of(factor) => {
                    (Plan::Evenly(factor), kept.bytes * (factor - 1) as f64)
                }
                _ if !allows_remainder
                    || factor < 4
                    || !factor.is_power_of_two()
                    || count.most_passes < 4 * factor =>
                {
                    continue;
                }
                _ => (
                    Plan::WithRemainder(factor, Box::new(count.clone())),
                    kept.bytes * factor as f64 + 3.0 * (all.bytes - kept.bytes),
                ),
            };
            let saved = (all.cycles - kept.cycles) * (1.0 - 1.0 / factor as f64);
            // Unlike whole unrolling, this opens up nothing more, so its bytes count for more.
            verdict = verdict.or(self.judge(all, saved, 1.5 * growth, usual_rounds).map(|()| plan));
        }
        verdict
    }

    fn has_moving_address(self) -> bool {
        let Scales { function, study, id, .. } = self;
        let mut accesses = study
            .nest
            .instructions(function, id)
            .filter_map(|value| source(function, value).or(destination(function, value)));
        accesses.any(|(address, _)| {
            progression(function, study, id, &study.sums.of(function, address)).is_some()
        })
    }

    fn count(self) -> Option<Count> {
        Count::new(self.function, self.study, self.id)
            .filter(|count| count.tester == self.study.nest.latch(self.id))
    }

    /// `saved` is the cycles saved in each of `rounds` rounds, and `growth` the bytes added.
    fn judge(self, all: Load, saved: f64, growth: f64, rounds: f64) -> Result<(), &'static str> {
        let context = self.study.context;
        let generosity = if context.level == Level::O3 { 3.0 } else { 1.0 };
        let guess =
            context.facts.of(context.symbol).and_then(|summary| summary.runs).unwrap_or(CALLS);
        let calls = self.function.attributes.entry_count.map_or(guess, |count| count as f64);
        let entries = calls * self.frequencies.block(self.study.nest.preheader(self.id));
        let price = PRICE_OF_A_BYTE
            [usize::from(context.target.instruction_cache_bytes().is_none())]
            / generosity;
        let repaid = saved * rounds * entries / (growth * price);
        // A measured loop may run long enough to repay its misses each time, however crowded the cache.
        let is_long = self.function.attributes.entry_count.is_some() && rounds >= LONG_LOOP;
        let leeway = match (context.facts.outgrows_cache && !is_long, repaid > VERY_HOT) {
            (true, _) => CROWDED,
            (false, true) => 2.0,
            (false, false) => 1.0,
        };
        let most_growth = MOST_GROWTH * generosity * leeway;
        if growth <= 0.0 {
            Ok(())
        } else if context.for_size || growth > most_growth {
            Err("it would grow too much")
        } else if saved < LEAST_GAIN * all.cycles || repaid < 1.0 {
            Err("it would gain too little")
        } else {
            Ok(())
        }
    }

    /// The instructions that the copies would not need: the test, the steps, and the addresses that become
    /// constant offsets. To unroll wholly, pass what is known to be `constant`; all that follows from it folds too.
    fn folding(self, mut constant: Option<FxHashSet<Value>>) -> FxHashSet<Value> {
        let Scales { function, study, id, .. } = self;
        let mut folding =
            FxHashSet::from_iter(function.blocks[study.nest.latch(id)].terminator.subject());
        let params = function.blocks[study.nest.header(id)].params.iter().copied();
        for value in params.chain(study.nest.instructions(function, id)) {
            let sum = function.ty(value).is_integer().then(|| study.sums.of(function, value));
            let steady = sum
                .and_then(|sum| progression(function, study, id, &sum))
                .filter(|(_, step)| step.as_constant().is_some());
            folding.extend(steady.is_some().then_some(value));
            let Some(constant) = &mut constant else { continue };
            if self.follows_from(value, constant)
                || steady.is_some_and(|(first, _)| self.is_fixed(&first))
            {
                constant.insert(value);
            }
        }
        folding.extend(constant.into_iter().flatten());
        folding
    }

    fn is_fixed(self, sum: &Linear) -> bool {
        sum.terms.iter().all(|(term, _)| {
            self.function.op(term.atom.value).is_constant() && term.factor.is_none()
        })
    }

    fn follows_from(self, value: Value, constant: &FxHashSet<Value>) -> bool {
        let function = self.function;
        let mut folds = match *function.op(value) {
            Op::Load { address, .. } => base_symbol(function, address)
                .and_then(|symbol| self.study.context.data(symbol))
                .is_some_and(|data| data.read_only),
            ref op => op.is_pure(),
        };
        function.op(value).for_each_operand(|operand| {
            folds &= function.op(operand).is_constant() || constant.contains(&operand)
        });
        folds
    }

    fn load_without(self, folding: &FxHashSet<Value>) -> Load {
        self.load(|value| !folding.contains(&value))
    }

    /// The cost of the instructions that `counts` picks, and of the branches on them.
    fn load(self, counts: impl Fn(Value) -> bool) -> Load {
        let Scales { function, study, frequencies, id } = self;
        let target = study.context.target;
        let mut load = Load::default();
        for &block in &study.nest.loops[id].blocks {
            let share = frequencies.block(block) / frequencies.block(study.nest.header(id));
            let data = &function.blocks[block];
            let counted = data.instructions.iter().filter(|&&value| counts(value));
            let branch = data
                .terminator
                .subject()
                .is_some_and(&counts)
                .then(|| cost::terminator(target, function, &data.terminator));
            for Cost { cycles, bytes } in
                counted.map(|&value| cost::instruction(target, function, value)).chain(branch)
            {
                load.cycles += f64::from(cycles) * share;
                load.bytes += f64::from(bytes);
            }
        }
        load
    }
}
