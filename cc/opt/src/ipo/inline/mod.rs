//! Inlining, callees first, with each function improved before it is judged as a callee.
//!
//! A call is inlined when it must be, when it is the only one, when the program gets no larger, or
//! when it runs often and the cycles saved pay for the bytes added.

mod estimate;
mod order;
pub mod recursion;
pub mod specialise;
mod splice;

use super::calls::{Calls, direct_call, direct_calls};
use super::profile::LineCounts;
use crate::context::Context;
use crate::runner::{Outcome, Runner};
use crate::{cost, library, passes};
use estimate::{Profile, heat};
use kiln_ir::analysis::CallGraph;
use kiln_ir::{Function, IdVec, Inlining, Level, Module, Op, Symbol, Value};
use rustc_hash::FxHashMap;

/// In the target's simplest instructions: no caller grows past this, unless it must.
const LARGEST_CALLER: u32 = 4000;
/// Each level of inlining optimizes the same code again, so a long chain of calls is cut here.
const DEEPEST: u32 = 12;
/// Guesses at heat mean little in a cycle of calls, so no call there counts as running more often than this.
const RUNS_IN_CYCLE: f64 = 2.0;
/// The instructions that a callee's entry and exit take, beyond what the call does.
const SAVED_IN_CALLEE: f64 = 4.0;
/// How many busy instructions may be added to the cache for each that a measured call saves: in a
/// run that spent little of its time on misses, and in one that spent much.
const CROWDING_PER_SAVING: [f64; 2] = [3.0, 1.25];
/// What each added instruction must save, as a share of the measured run.
const LEAST_SHARE_OF_RUN: f64 = 1e-5;
/// In bytes: an inlined callee's slots live as long as its caller, and each copy has its own.
const LARGEST_FRAME: u32 = 256;

/// Inlines the calls to `always_inline` functions.
pub fn run_always(module: &mut Module, _: &mut Runner) -> Outcome {
    let is_forced = |function: &Function| function.attributes.inlining == Inlining::Always;
    if !module.functions.values().any(is_forced) {
        return Ok(());
    }
    let graph = CallGraph::new(module);
    for &symbol in graph.groups.iter().flatten() {
        let mut caller = module.functions.remove(&symbol).expect("groups hold functions");
        let forced = direct_calls(&caller).filter_map(|(value, _, callee)| {
            let body = module
                .final_body(callee)
                .filter(|body| is_forced(body) && !graph.recursive[callee])?;
            check_possible(&caller, value, body, estimate::uses_own_stack(body))
                .ok()
                .map(|()| (value, body))
        });
        let sites: FxHashMap<Value, &Function> = forced.collect();
        splice::inline_calls(&mut caller, |call| sites.get(&call).copied());
        module.functions.insert(symbol, caller);
    }
    Ok(())
}

/// Inlines the calls that are worth it.
pub fn run(module: &mut Module, runner: &mut Runner) -> Outcome {
    let calls = Calls::new(module);
    let heat = heat(module, runner, &calls);
    heat.iter().for_each(|(symbol, &runs)| runner.facts.of_mut(symbol).runs = Some(runs));
    let counts = LineCounts::new(module, runner);
    let misses_much = runner.options.profile.as_ref().is_some_and(|profile| profile.misses_much);
    let mut judge = Judge {
        room: room_in_cache(module, runner),
        run_length: counts.as_ref().map_or(0.0, LineCounts::total),
        crowding_per_saving: CROWDING_PER_SAVING[usize::from(misses_much)],
        counts,
        heat,
        sites: calls.graph.call_sites.clone(),
        depths: IdVec::filled(0, module.symbols.count()),
        profiles: FxHashMap::default(),
        calls: &calls,
    };
    runner.facts.outgrows_cache = judge.room < 0;
    for wave in &order::waves(module, &calls.graph) {
        let chosen =
            runner.survey(module, wave, |caller, context| judge.choose(module, caller, context));
        let mut changed = Vec::new();
        for (&symbol, sites) in wave.iter().zip(chosen).filter(|(_, sites)| !sites.is_empty()) {
            let mut caller = module.functions.remove(&symbol).expect("waves hold functions");
            splice::inline_calls(&mut caller, |call| Some(&module.functions[sites.get(&call)?]));
            module.functions.insert(symbol, caller);
            sites.values().for_each(|&callee| judge.note_inlined(module, symbol, callee));
            changed.push(symbol);
        }
        runner.run_on(module, &changed, passes::AFTER_INLINING)?;
        let profiles = runner.survey(module, wave, Profile::new);
        judge.profiles.extend(wave.iter().copied().zip(profiles));
    }
    Ok(())
}

/// The bytes by which the program can grow and still fit the cache, leaving some for unrolling.
fn room_in_cache(module: &Module, runner: &Runner) -> i64 {
    let Some(cache) = runner.target.instruction_cache_bytes() else { return i64::MAX };
    let sizes =
        module.functions.values().map(|function| i64::from(cost::size(runner.target, function)));
    if runner.options.whole_program { i64::from(cache) * 3 / 4 - sizes.sum::<i64>() } else { 0 }
}

struct Judge<'a> {
    room: i64,
    calls: &'a Calls,
    /// How often each function runs.
    heat: IdVec<Symbol, f64>,
    counts: Option<LineCounts<'a>>,
    run_length: f64,
    crowding_per_saving: f64,
    sites: IdVec<Symbol, u32>,
    /// The longest chain of calls that has been inlined into each function.
    depths: IdVec<Symbol, u32>,
    /// Of the functions in earlier waves.
    profiles: FxHashMap<Symbol, Profile>,
}

impl Judge<'_> {
    /// Brings the counts up to date, and frees a callee that has lost its last call.
    fn note_inlined(&mut self, module: &mut Module, caller: Symbol, callee: Symbol) {
        self.depths[caller] = self.depths[caller].max(self.depths[callee] + 1);
        self.sites[callee] -= 1;
        if self.sites[callee] == 0 && self.calls.closed[callee] {
            module.remove(callee);
        } else {
            direct_calls(&module.functions[&callee]).for_each(|call| self.sites[call.2] += 1);
            self.room = self.room.saturating_sub(self.profiles[&callee].bytes.into());
        }
    }

    /// The calls in one function to inline, with their callees.
    fn choose(
        &self,
        module: &Module,
        caller: &Function,
        context: &Context,
    ) -> FxHashMap<Value, Symbol> {
        let mut chosen = FxHashMap::default();
        if direct_calls(caller).all(|(_, _, callee)| !module.functions.contains_key(&callee)) {
            return chosen;
        }
        let busyness = estimate::busyness(caller);
        let mut own = Profile::new(caller, context);
        for (block, value) in caller.instructions() {
            let Some((_, symbol)) = direct_call(caller, value) else { continue };
            let Some(callee) = module.final_body(symbol) else { continue };
            let runs = self.heat[context.symbol] * busyness[block];
            let site = Site { context, caller, own: &own, value, symbol, callee, runs };
            let names = || (context.symbols[symbol].name(), context.symbols[context.symbol].name());
            match self.decide(&site) {
                Ok(profile) => {
                    context.remark("inline", caller.line(value), || {
                        format!("`{}` inlined into `{}`", names().0, names().1)
                    });
                    (own.bytes, own.frame) = (own.bytes + profile.bytes, own.frame + profile.frame);
                    chosen.insert(value, symbol);
                }
                Err(reason) => context.missed("inline", caller.line(value), || {
                    format!("`{}` not inlined into `{}`: {reason}", names().0, names().1)
                }),
            }
        }
        chosen
    }

    fn decide(&self, site: &Site) -> Result<&Profile, &'static str> {
        let profile = self.profiles.get(&site.symbol).ok_or("the call is recursive")?;
        check_possible(site.caller, site.value, site.callee, profile.uses_own_stack)?;
        if site.callee.attributes.inlining == Inlining::Always {
            return Ok(profile);
        }
        site.check_allowed()?;
        let is_only = self.calls.closed[site.symbol] && self.sites[site.symbol] == 1;
        let unit = cost::unit(site.context.target);
        let most_frame =
            if self.calls.graph.recursive[site.context.symbol] { 16 } else { LARGEST_FRAME };
        if site.context.symbols[site.symbol].section.is_some() {
            Err("it has its own section")
        } else if profile.calls_itself {
            Err("it is recursive")
        } else if self.depths[site.symbol] >= DEEPEST && profile.bytes > 50 * unit.bytes {
            Err("it is inlined too deeply already")
        } else if profile.frame > 0 && profile.frame + site.own.frame > most_frame {
            Err("the frame would be too large")
        } else if site.own.bytes + profile.bytes > LARGEST_CALLER * unit.bytes
            && profile.bytes > 4 * unit.bytes
        {
            Err("the caller is too large")
        } else if profile.has_assembly
            && !is_only
            && site.callee.attributes.inlining != Inlining::Hinted
        {
            Err("it holds assembly")
        } else if (is_only && !site.callee.attributes.cold) || self.pays(site, profile) {
            Ok(profile)
        } else {
            Err("it is too large for the time saved")
        }
    }

    fn pays(&self, site: &Site, profile: &Profile) -> bool {
        let context = site.context;
        let unit = cost::unit(context.target);
        let call = cost::instruction(context.target, site.caller, site.value);
        let folded = estimate::folded(site.callee, profile, site.caller, site.value, context);
        let body = f64::from(profile.bytes.saturating_sub(folded.bytes));
        // Once every call is inlined the function goes, and each call is credited with its share.
        let freed =
            f64::from(profile.bytes + unit.bytes) / f64::from(self.sites[site.symbol].max(1));
        let growth =
            body - f64::from(call.bytes) - if self.calls.closed[site.symbol] { freed } else { 0.0 };
        if context.for_size || site.callee.attributes.cold {
            return growth <= 0.0;
        }
        let eagerness = match (context.level, site.callee.attributes.inlining) {
            (Level::O1, _) => 0.25,
            (Level::O3, _) | (_, Inlining::Hinted) => 2.0,
            _ => 1.0,
        };
        let saved = f64::from(call.cycles + folded.cycles) / f64::from(unit.cycles);
        // Past the cache, bytes cost time too, which a callee that runs for long hardly earns back.
        let in_cycle = self.calls.graph.recursive[site.symbol];
        let fits = !in_cycle && growth * f64::from(self.sites[site.symbol]) <= self.room as f64;
        let price =
            if fits { 1.0 } else { (profile.cycles / f64::from(call.cycles)).clamp(2.0, 12.0) };
        let measured = self.counts.as_ref().and_then(|c| c.of(site.caller.line(site.value)));
        if let Some(runs) = measured.filter(|_| !fits) {
            let size = body / f64::from(unit.bytes);
            let cycles = (profile.cycles - f64::from(folded.cycles)) / f64::from(unit.cycles);
            let busy = if profile.cycles > 0.0 { cycles.min(size) } else { size };
            let growth = growth / f64::from(unit.bytes);
            return self.pays_as_measured(site, runs as f64, saved + SAVED_IN_CALLEE, busy, growth);
        }
        let runs = if in_cycle { site.runs.min(RUNS_IN_CYCLE) } else { site.runs };
        let worth = saved * eagerness * runs.log2().clamp(0.0, 8.0) / price;
        growth / f64::from(unit.bytes) <= worth
    }

    /// In a crowded cache, only the `busy` part of a callee takes room, and only more than before if other
    /// callers go on using the original. Sizes and savings are in instructions.
    fn pays_as_measured(&self, site: &Site, runs: f64, saved: f64, busy: f64, growth: f64) -> bool {
        let all_runs = self.heat[site.symbol].max(1.0);
        let runs = runs.min(all_runs);
        let crowding = busy * (1.0 - runs / all_runs);
        growth <= SAVED_IN_CALLEE
            || crowding <= saved * self.crowding_per_saving
                && runs * saved >= self.run_length * LEAST_SHARE_OF_RUN * growth
    }
}

struct Site<'a> {
    context: &'a Context<'a>,
    caller: &'a Function,
    /// The caller, with what has been chosen so far.
    own: &'a Profile,
    value: Value,
    symbol: Symbol,
    callee: &'a Function,
    runs: f64,
}

impl Site<'_> {
    fn check_allowed(&self) -> Result<(), &'static str> {
        let is_library = library::is_reserved(self.context.symbols[self.symbol].name());
        let makes_calls =
            || self.callee.instructions().any(|(_, v)| matches!(self.callee.op(v), Op::Call(_)));
        if self.caller.attributes.calls_setjmp || self.caller.attributes.naked {
            Err("the caller is not optimized")
        } else if is_library && makes_calls() {
            // Its arguments do not count as escaped, which would be untrue of calls in its body.
            Err("it is a library function")
        } else {
            Ok(())
        }
    }
}

fn check_possible(
    caller: &Function,
    call: Value,
    callee: &Function,
    uses_own_stack: bool,
) -> Result<(), &'static str> {
    let attributes = &callee.attributes;
    if attributes.inlining == Inlining::Never || attributes.naked || attributes.interrupt.is_some()
    {
        Err("its attributes forbid it")
    } else if attributes.calls_setjmp || uses_own_stack {
        Err("it needs a stack frame of its own")
    } else if !caller.call_matches(call, callee) {
        Err("the call does not match its parameters")
    } else {
        Ok(())
    }
}
