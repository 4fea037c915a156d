//! The inliner's estimates: how large a function is, how often it runs, and what would fold.

use crate::context::Context;
use crate::cost;
use crate::ipo::calls::{Calls, all_functions, direct_call, direct_calls};
use crate::runner::Runner;
use crate::scalar::cfg::edge_for;
use kiln_ir::analysis::{Cfg, Dominators, Frequencies, Loops};
use kiln_ir::{Block, Cost, Function, IdVec, Module, Op, Symbol, Value, eval};

/// How often a function with unknown callers is taken to run, and how deep a recursion to go.
const UNKNOWN_RUNS: f64 = 16.0;
/// A block with a smaller share than this of its loop's rounds is rare by more than chance.
const RARE: f64 = 0.005;
/// What would fold in a callee of more instructions than this is not worked out.
const LARGEST_FOLDED: usize = 400;

pub struct Profile {
    pub bytes: u32,
    /// Of one call, without its callees. Zero for a large function.
    pub cycles: f64,
    /// The bytes of its slots.
    pub frame: u32,
    pub has_assembly: bool,
    pub calls_itself: bool,
    pub uses_own_stack: bool,
    /// Its blocks in reverse postorder, with their frequencies. Empty for a large function.
    blocks: Vec<(Block, f64)>,
}

impl Profile {
    pub fn new(function: &Function, context: &Context) -> Profile {
        let mut blocks = Vec::new();
        if function.instructions().count() <= LARGEST_FOLDED {
            let frequencies = frequencies(function);
            blocks.extend(Cfg::new(function).order.iter().map(|&b| (b, frequencies.block(b))));
        }
        let cycles = |&(block, frequency): &(Block, f64)| {
            let instructions = function.blocks[block].instructions.iter();
            let costs =
                instructions.map(|&value| cost::instruction(context.target, function, value));
            frequency * f64::from(costs.map(|cost| cost.cycles).sum::<u32>())
        };
        Profile {
            cycles: blocks.iter().map(cycles).sum(),
            bytes: cost::size(context.target, function),
            frame: function
                .slots
                .values()
                .fold(0u32, |sum, slot| sum.saturating_add(slot.size))
                .min(1 << 16),
            has_assembly: function
                .instructions()
                .any(|(_, value)| matches!(function.op(value), Op::Asm(_))),
            calls_itself: direct_calls(function).any(|(.., callee)| callee == context.symbol),
            uses_own_stack: uses_own_stack(function),
            blocks,
        }
    }
}

pub fn uses_own_stack(function: &Function) -> bool {
    let mut ops = function.instructions().map(|(_, value)| function.op(value));
    ops.any(|op| matches!(op, Op::VaStart | Op::Alloca { .. } | Op::StackSave))
}

pub fn frequencies(function: &Function) -> Frequencies {
    let cfg = Cfg::new(function);
    Frequencies::new(function, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)))
}

/// How often each block runs. Without a profile, guesses multiply down to nothing along a chain of
/// branches, so a block that is not known to be rare counts as at least half of its loop's rounds.
pub fn busyness(function: &Function) -> IdVec<Block, f64> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let frequencies = Frequencies::new(function, &cfg, &loops);
    let mut busyness = IdVec::filled(1.0, function.blocks.len());
    for &block in &cfg.order {
        let head =
            |skip| loops.around(block).nth(skip).map_or(function.entry(), |id| loops[id].header);
        let head = head(loops.is_header(block).into());
        let share = frequencies.block(block) / frequencies.block(head).max(f64::MIN_POSITIVE);
        let is_guess = function.attributes.entry_count.is_none() && share > RARE;
        let least = if loops.is_header(block) { 4.0 } else { 0.5 };
        busyness[block] = busyness[head] * if is_guess { share.max(least) } else { share };
    }
    busyness
}

/// How often each function runs in one run of the program: by a profile, or else by a guess.
pub fn heat(module: &Module, runner: &Runner, calls: &Calls) -> IdVec<Symbol, f64> {
    let functions = all_functions(module);
    let sites = runner.survey(module, &functions, |function, _| {
        let busyness = busyness(function);
        let site = |(block, value)| Some((direct_call(function, value)?.1, busyness[block]));
        function.instructions().filter_map(site).collect::<Vec<_>>()
    });
    let mut heat = IdVec::filled(0.0, module.symbols.count());
    for group in calls.graph.groups.iter().rev() {
        let outside = |&symbol: &Symbol| match module.symbols[symbol].name() {
            _ if calls.closed[symbol] => heat[symbol],
            "main" => 1.0,
            _ => heat[symbol] + UNKNOWN_RUNS,
        };
        let entries: f64 = group.iter().map(outside).sum();
        let guess = if calls.graph.recursive[group[0]] { entries * UNKNOWN_RUNS } else { entries };
        let runs = |symbol: &Symbol| {
            module.functions[symbol]
                .attributes
                .entry_count
                .map_or(guess.min(1e9), |count| count as f64)
        };
        for symbol in group {
            let index = functions.binary_search(symbol).expect("groups hold functions");
            sites[index].iter().for_each(|&(callee, often)| heat[callee] += runs(symbol) * often);
        }
        group.iter().for_each(|symbol| heat[*symbol] = runs(symbol));
    }
    heat
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Number(u64),
    Address,
    /// An address in the caller's frame, whose slot may become values once the call is gone.
    Slot,
}

fn known_constant(op: &Op) -> Known {
    match *op {
        Op::Const(bits) => Known::Number(bits),
        Op::Symbol(..) => Known::Address,
        Op::Slot(..) => Known::Slot,
        _ => Known::Nothing,
    }
}

/// What a call's constant arguments would save, in bytes and in cycles for each call.
pub fn folded(
    callee: &Function,
    profile: &Profile,
    caller: &Function,
    call: Value,
    context: &Context,
) -> Cost {
    let Op::Call(call) = caller.op(call) else { return Cost::default() };
    if profile.blocks.is_empty() || !call.arguments.iter().any(|&a| caller.op(a).is_constant()) {
        return Cost::default();
    }
    let mut known: IdVec<Value, Known> =
        (0..callee.value_count() as u32).map(|v| known_constant(callee.op(Value(v)))).collect();
    for (&param, &argument) in callee.params().iter().zip(&call.arguments) {
        known[param] = known_constant(caller.op(argument));
    }
    let mut reached = IdVec::filled(false, callee.blocks.len());
    reached[callee.entry()] = true;
    let (mut bytes, mut cycles) = (0, 0.0);
    for &(block, frequency) in &profile.blocks {
        let data = &callee.blocks[block];
        for &value in &data.instructions {
            let cost = cost::instruction(context.target, callee, value);
            known[value] = evaluate(callee, value, &known);
            let saved = match known[value] {
                Known::Nothing if reached[block] => cheapened(callee, value, cost, &known, context),
                _ => cost,
            };
            bytes += saved.bytes;
            cycles +=
                if reached[block] { f64::from(saved.cycles) * frequency.min(8.0) } else { 0.0 };
        }
        match data.terminator.subject().map(|subject| known[subject]) {
            _ if !reached[block] => {}
            Some(Known::Number(bits)) => {
                edge_for(&data.terminator, bits)
                    .into_iter()
                    .for_each(|edge| reached[edge.target] = true);
            }
            _ => data.terminator.successors().for_each(|next| reached[next] = true),
        }
    }
    Cost { bytes, cycles: cycles as u32 }
}

fn evaluate(function: &Function, value: Value, known: &IdVec<Value, Known>) -> Known {
    let number =
        |value: Value| if let Known::Number(bits) = known[value] { Some(bits) } else { None };
    let ty = function.ty(value);
    let bits = || match *function.op(value) {
        Op::Binary { op, left, right, .. } => eval::binary(op, ty, number(left)?, number(right)?),
        Op::Unary { op, value } => eval::unary(op, function.ty(value), ty, number(value)?),
        Op::Compare { condition, left, right } => {
            Some(eval::compare(condition, function.ty(left), number(left)?, number(right)?).into())
        }
        _ => None,
    };
    match *function.op(value) {
        Op::Offset { base, offset, .. } if number(offset).is_some() && number(base).is_none() => {
            known[base]
        }
        _ => bits().map_or(Known::Nothing, Known::Number),
    }
}

/// What is saved on an instruction that stays, because an operand has become known.
fn cheapened(
    function: &Function,
    value: Value,
    cost: Cost,
    known: &IdVec<Value, Known>,
    context: &Context,
) -> Cost {
    let newly =
        |value: Value| if function.op(value).is_constant() { Known::Nothing } else { known[value] };
    match *function.op(value) {
        Op::Load { address, .. } | Op::Store { address, .. } => match newly(address) {
            Known::Nothing => Cost::default(),
            Known::Slot => cost,
            _ if context.is_short_of_registers() => Cost { cycles: cost.cycles / 2, bytes: 0 },
            _ => Cost::default(),
        },
        Op::Binary { op, right, .. }
            if matches!(newly(right), Known::Number(_)) && !op.is_float() =>
        {
            let simple = context.target.binary_cost(
                kiln_ir::BinaryOp::Add,
                function.ty(right).max(context.target.word()),
                None,
            );
            Cost { cycles: cost.cycles.saturating_sub(simple.cycles) / 2, bytes: 0 }
        }
        Op::Call(ref call) if newly(call.callee) == Known::Address => Cost { bytes: 0, ..cost },
        _ => Cost::default(),
    }
}
