//! Finds what pointers may point to, and what memory each function may read and write.
//!
//! Pointers and objects are put in classes by unification (Steensgaard's method, with all of memory
//! as one class): where a pointer flows, both ends join one class. Effects then add up along the
//! call graph. A call that leaves the module may do anything, since it may even switch tasks.

use super::calls::{Calls, all_functions, direct_calls};
use crate::analysis::{Aliases, Class, Effects, Region, for_each_pointer_flow, is_volatile};
use crate::context::Context;
use crate::runner::{Outcome, Runner};
use kiln_ir::analysis::Cfg;
use kiln_ir::{Definition, Function, IdVec, Module, Op, Sets, Symbol, Terminator, Value};
use rustc_hash::FxHashMap;

/// A longer list of regions becomes "any".
const MOST_REGIONS: usize = 48;

pub fn run(module: &mut Module, runner: &mut Runner) -> Outcome {
    let calls = Calls::new(module);
    runner.facts.summaries.values_mut().for_each(|summary| summary.effects = None);
    classify(module, runner, &calls);
    for wave in &calls.waves {
        let mut closed = wave.clone();
        closed.retain(|&symbol| calls.closed[symbol]);
        for (symbol, borrows) in closed.iter().zip(runner.survey(module, &closed, borrowed_params))
        {
            runner.facts.of_mut(*symbol).borrows = borrows;
        }
    }
    let functions = all_functions(module);
    let mut own = IdVec::filled(Effects::default(), module.symbols.count());
    for (&symbol, effects) in functions.iter().zip(runner.survey(module, &functions, own_effects)) {
        own[symbol] = effects;
    }
    for group in &calls.graph.groups {
        let effects = group_effects(module, runner, group, &own);
        let effects = Effects {
            observable: effects.observable || calls.graph.recursive[group[0]],
            ..effects
        };
        for &symbol in group.iter().filter(|&&symbol| module.final_body(symbol).is_some()) {
            runner.facts.of_mut(symbol).effects = Some(effects.clone());
        }
    }
    let mut handlers = Effects::default();
    for (&symbol, function) in &module.functions {
        let data = &module.symbols[symbol];
        let assembly_calls_it =
            runner.options.whole_program && !data.is_private() && data.name() != "main";
        if function.attributes.interrupt.is_some() || assembly_calls_it {
            let effects = runner.facts.of(symbol).and_then(|summary| summary.effects.as_ref());
            add(&mut handlers, effects.unwrap_or(Effects::everything()));
        }
    }
    runner.facts.handlers = handlers;
    Ok(())
}

/// For each parameter, whether the function lets no pointer that comes from it outlive the call.
fn borrowed_params(function: &Function, context: &Context) -> Vec<bool> {
    let (mut kept, mut sources) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
    let mut flow = |from: Value, to: Option<Value>| {
        if matches!(function.op(from), Op::Param | Op::Offset { .. } | Op::Select { .. }) {
            to.map_or(&mut kept, |to| sources.entry(to).or_default()).push(from);
        }
    };
    for_each_pointer_flow(function, context, &mut flow, |call, flow| {
        let is_recursive = function.direct_callee(call) == Some(context.symbol);
        for (index, &argument) in call.arguments.iter().enumerate() {
            if is_recursive {
                flow(argument, function.params().get(index).copied());
            } else if !context.borrows(function, call, index) {
                flow(argument, None);
            }
        }
    });
    let mut borrowed = IdVec::filled(true, function.value_count());
    while let Some(value) = kept.pop() {
        borrowed[value] = false;
        kept.extend(sources.remove(&value).unwrap_or_default());
    }
    function.params().iter().map(|&param| borrowed[param]).collect()
}

fn group_effects(
    module: &Module,
    runner: &Runner,
    group: &[Symbol],
    own: &IdVec<Symbol, Effects>,
) -> Effects {
    let mut effects = Effects::default();
    let mut members = group.to_vec();
    members.sort_unstable();
    for &symbol in group {
        add(&mut effects, &own[symbol]);
        let function = &module.functions[&symbol];
        let context = Context::new(runner, &module.symbols, symbol, function);
        for (_, call, callee) in direct_calls(function) {
            let is_member =
                members.binary_search(&callee).is_ok() && module.final_body(callee).is_some();
            if !is_member && context.known_callee(function, call).is_none() {
                add(&mut effects, context.effects_of(function, call));
            }
        }
    }
    effects
}

fn add(effects: &mut Effects, more: &Effects) {
    for (regions, more) in [(&mut effects.reads, &more.reads), (&mut effects.writes, &more.writes)]
    {
        regions.extend(more);
        regions.sort_unstable();
        regions.dedup();
        if regions.len() > MOST_REGIONS || regions.last() == Some(&Region::Any) {
            *regions = vec![Region::Any];
        }
    }
    effects.observable |= more.observable;
}

/// What a function does by its own instructions and by the library calls that it makes.
pub fn own_effects(function: &Function, context: &Context) -> Effects {
    let cfg = Cfg::new(function);
    let aliases = Aliases::new(function, &cfg, context);
    let outside = |region: Region| match region {
        Region::Slot(_) => None,
        Region::Argument(class) => Some(Region::Class(class)),
        _ => Some(region).filter(|&region| !aliases.is_read_only(region)),
    };
    let mut effects = Effects::default();
    for (_, value) in function.instructions() {
        effects.reads.extend(aliases.read_by(function, value).and_then(|at| outside(at.region)));
        effects
            .writes
            .extend(aliases.written_by(function, value).and_then(|at| outside(at.region)));
        match function.op(value) {
            Op::Call(call) if let Some(known) = context.known_callee(function, call) => {
                let through =
                    |&index: &usize| outside(aliases.region(function, call.arguments[index]));
                effects.reads.extend(known.reads.iter().filter_map(through));
                effects.writes.extend(through(&0).filter(|_| known.writes));
            }
            Op::Call(call) if function.direct_callee(call).is_some() => {}
            Op::Call(_) | Op::Asm(_) => return Effects::everything().clone(),
            op => effects.observable |= is_volatile(op),
        }
    }
    // A loop may be endless.
    effects.observable |= cfg.order.iter().any(|&block| {
        let terminator = &function.blocks[block].terminator;
        *terminator == Terminator::Unreachable
            || terminator.successors().any(|next| cfg.position(next) <= cfg.position(block))
    });
    effects
}

/// The numbers that unification knows things by: the escaped class, the symbols, and then each
/// function's values and slots.
struct Nodes {
    first: IdVec<Symbol, u32>,
    count: u32,
}

impl Nodes {
    fn new(module: &Module) -> Nodes {
        let mut first = IdVec::filled(0, module.symbols.count());
        let mut count = 1 + module.symbols.count() as u32;
        for (&symbol, function) in &module.functions {
            first[symbol] = count;
            count += (function.value_count() + function.slots.len()) as u32;
        }
        Nodes { first, count }
    }

    fn symbol(symbol: Symbol) -> u32 {
        1 + symbol.0
    }

    /// `None` for what points to nothing.
    fn value(&self, owner: Symbol, function: &Function, value: Value) -> Option<u32> {
        Some(match *function.op(value) {
            _ if function.ty(value) != function.pointer() => return None,
            Op::Const(0) | Op::Undefined => return None,
            Op::Symbol(symbol, _) => Nodes::symbol(symbol),
            Op::Slot(slot, _) => self.first[owner] + function.value_count() as u32 + slot.0,
            Op::Offset { base, .. } if function.as_const(base).is_some() => Class::ESCAPED.0,
            Op::Param | Op::Select { .. } | Op::Offset { .. } => self.first[owner] + value.0,
            _ => Class::ESCAPED.0,
        })
    }
}

fn classify(module: &Module, runner: &mut Runner, calls: &Calls) {
    let nodes = Nodes::new(module);
    let mut sets = Sets::new(nodes.count as usize);
    for (symbol, data) in module.symbols.iter() {
        let mut escape = |symbol| sets.unite(Class::ESCAPED.0, Nodes::symbol(symbol));
        if !data.is_private() || data.data().is_none() {
            escape(symbol);
        }
        if data.definition != Definition::Function {
            module.for_each_reference(symbol, escape);
        }
    }
    for (&symbol, function) in &module.functions {
        let context = Context::new(runner, &module.symbols, symbol, function);
        unify(module, &context, calls, &nodes, &mut sets);
    }
    for symbol in module.symbols.ids() {
        let params = module.functions.get(&symbol).map_or(&[][..], Function::params);
        let summary = runner.facts.of_mut(symbol);
        summary.class = Some(Class(sets.find(Nodes::symbol(symbol))));
        summary.param_classes =
            params.iter().map(|param| Class(sets.find(nodes.first[symbol] + param.0))).collect();
    }
}

fn unify(module: &Module, context: &Context, calls: &Calls, nodes: &Nodes, sets: &mut Sets<u32>) {
    let function = &module.functions[&context.symbol];
    let node = |value: Value| nodes.value(context.symbol, function, value);
    let mut passed = Vec::new();
    let mut flow = |from: Value, to: Option<Value>| {
        if let Some(from) = node(from) {
            sets.unite(from, to.and_then(node).unwrap_or(Class::ESCAPED.0));
        }
    };
    if !calls.closed[context.symbol] {
        function.params().iter().for_each(|&param| flow(param, None));
    }
    for_each_pointer_flow(function, context, &mut flow, |call, flow| {
        match function.direct_callee(call).filter(|&callee| calls.closed[callee]) {
            Some(callee) => {
                let params = module.functions[&callee].params().iter();
                let params = params.map(|param| nodes.first[callee] + param.0);
                passed.extend(call.arguments.iter().map(|&argument| node(argument)).zip(params));
            }
            None => call.arguments.iter().for_each(|&argument| flow(argument, None)),
        }
    });
    for (argument, param) in passed {
        sets.unite(argument.unwrap_or(param), param);
    }
}
