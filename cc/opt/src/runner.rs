//! Runs passes, and around each one does the skipping, printing, timing and verifying.
//!
//! Consecutive function passes run on one function after another, in parallel. They cannot see one
//! another's functions, so the result does not depend on the number of threads.

use crate::analysis::Facts;
use crate::context::Context;
use crate::options::{BrokenIr, Options, Remark, Report};
use crate::passes::{Action, Pass};
use kiln_ir::{Function, Level, Line, Module, Symbol, Symbols, Target, emit_line, text};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// With less work than this many values, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 4000;

pub type Outcome = Result<(), BrokenIr>;

pub struct Runner<'a> {
    pub target: &'a dyn Target,
    pub options: &'a Options,
    /// As last computed. A module pass that outdates them computes them again or clears them.
    pub facts: Facts,
    /// Legalization may yet add calls to library helpers.
    pub helpers_pending: bool,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    log: String,
    remarks: Vec<Remark>,
    times: BTreeMap<&'static str, Duration>,
    runs: u64,
}

fn names(list: &[String], pass: &Pass) -> bool {
    list.iter().any(|name| name == pass.name || name == "all")
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a dyn Target, options: &'a Options) -> Runner<'a> {
        let (facts, record) = Default::default();
        Runner { target, options, facts, helpers_pending: true, record }
    }

    pub fn finish(self) -> Report {
        let Record { log, mut remarks, times, .. } = std::mem::take(&mut *self.record());
        remarks.sort();
        remarks.dedup();
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        Report { log, remarks, times }
    }

    pub fn remark(
        &self,
        pass: &'static str,
        line: Line,
        missed: bool,
        message: impl FnOnce() -> String,
    ) {
        if self.options.remarks {
            self.record().remarks.push(Remark {
                line: line.unmarked(),
                pass,
                missed,
                message: message(),
            });
        }
    }

    pub fn is_enabled(&self, pass: &Pass) -> bool {
        pass.required || (self.options.level != Level::O0 && !names(&self.options.disabled, pass))
    }

    /// Runs a list of passes on the whole module.
    pub fn run(&mut self, module: &mut Module, passes: &[&Pass]) -> Outcome {
        let on_functions = |pass: &Pass| matches!(pass.action, Action::Function(_));
        for group in passes.chunk_by(|a, b| on_functions(a) && on_functions(b)) {
            match group[0].action {
                Action::Function(_) => {
                    let all: Vec<Symbol> = module.functions.keys().copied().collect();
                    self.run_on(module, &all, group)?;
                }
                Action::Module(action) => self.run_module_pass(module, group[0], action)?,
            }
        }
        Ok(())
    }

    /// Runs a list of function passes on some functions.
    pub fn run_on(&self, module: &mut Module, chosen: &[Symbol], passes: &[&Pass]) -> Outcome {
        self.run_each(module, chosen, |symbols, symbol, function| {
            self.run_on_function(symbols, symbol, function, passes)
        })
    }

    /// Looks at each of some functions, in parallel, and gives the answers in order.
    pub fn survey<T: Send>(
        &self,
        module: &Module,
        chosen: &[Symbol],
        look: impl Fn(&Function, &Context) -> T + Sync,
    ) -> Vec<T> {
        let look = |symbol: &Symbol| {
            let function = &module.functions[symbol];
            look(function, &Context::new(self, &module.symbols, *symbol, function))
        };
        let size: usize = chosen.iter().map(|symbol| module.functions[symbol].value_count()).sum();
        if size < PARALLEL_FROM {
            chosen.iter().map(look).collect()
        } else {
            chosen.par_iter().map(look).collect()
        }
    }

    /// Does something to each of some functions, in parallel unless the log must be in order.
    pub fn run_each(
        &self,
        module: &mut Module,
        chosen: &[Symbol],
        work: impl Fn(&Symbols, Symbol, &mut Function) -> Outcome + Sync,
    ) -> Outcome {
        let take = |symbol: &Symbol| module.functions.remove_entry(symbol);
        let mut bodies: Vec<(Symbol, Function)> = chosen.iter().filter_map(take).collect();
        let options = self.options;
        let logs = options.limit.is_some()
            || !(options.print_before.is_empty() && options.print_after.is_empty());
        let size: usize = bodies.iter().map(|(_, function)| function.value_count()).sum();
        let run =
            |(symbol, function): &mut (Symbol, Function)| work(&module.symbols, *symbol, function);
        let outcomes: Vec<Outcome> = if logs || size < PARALLEL_FROM {
            bodies.iter_mut().map(run).collect()
        } else {
            bodies.par_iter_mut().map(run).collect()
        };
        module.functions.extend(bodies);
        outcomes.into_iter().collect()
    }

    pub fn run_on_function(
        &self,
        symbols: &Symbols,
        symbol: Symbol,
        function: &mut Function,
        passes: &[&Pass],
    ) -> Outcome {
        let context = Context::new(self, symbols, symbol, function);
        let name = symbols[symbol].name();
        let hands_off = function.attributes.calls_setjmp || function.attributes.naked;
        // The passes that have found nothing to do since the function last changed.
        let mut idle = Vec::new();
        for &pass in passes {
            let Action::Function(action) = pass.action else { unreachable!("a module pass") };
            if (hands_off && !pass.required) || idle.contains(&pass.name) || !self.admit(pass, name)
            {
                continue;
            }
            self.print("before", pass, || text::print_function(symbols, symbol, function));
            if self.timed(pass, || action(function, &context)) {
                idle.clear();
            } else {
                idle.push(pass.name);
            }
            self.print("after", pass, || text::print_function(symbols, symbol, function));
            if self.options.verify {
                kiln_ir::verify_function(function).map_err(|fault| BrokenIr {
                    pass: pass.name,
                    fault: format!("in @{name}: {fault}"),
                })?;
            }
        }
        Ok(())
    }

    fn run_module_pass(
        &mut self,
        module: &mut Module,
        pass: &Pass,
        action: fn(&mut Module, &mut Runner) -> Outcome,
    ) -> Outcome {
        if !self.admit(pass, "the module") {
            return Ok(());
        }
        self.print("before", pass, || text::print(module));
        let (start, inner_before) = (Instant::now(), self.total_time());
        action(module, self)?;
        // The function passes that this one ran have been timed under their own names.
        self.add_time(pass, start.elapsed().saturating_sub(self.total_time() - inner_before));
        self.print("after", pass, || text::print(module));
        if self.options.verify {
            kiln_ir::verify(module).map_err(|fault| BrokenIr { pass: pass.name, fault })?;
        }
        Ok(())
    }

    /// Whether to make this run of the pass, which counts against the limit.
    fn admit(&self, pass: &Pass, subject: &str) -> bool {
        let Some(limit) = self.options.limit.filter(|_| !pass.required && self.is_enabled(pass))
        else {
            return self.is_enabled(pass);
        };
        let record = &mut *self.record();
        record.runs += 1;
        if record.runs <= limit {
            emit_line!(record.log, "; run {}: {} on {subject}", record.runs, pass.name);
        }
        record.runs <= limit
    }

    fn print(&self, when: &str, pass: &Pass, text: impl FnOnce() -> String) {
        let Options { print_before, print_after, .. } = self.options;
        if names(if when == "before" { print_before } else { print_after }, pass) {
            emit_line!(self.record().log, "; {when} {}\n{}", pass.name, text());
        }
    }

    fn timed(&self, pass: &Pass, work: impl FnOnce() -> bool) -> bool {
        if !self.options.time {
            return work();
        }
        let start = Instant::now();
        let changed = work();
        self.add_time(pass, start.elapsed());
        changed
    }

    fn add_time(&self, pass: &Pass, time: Duration) {
        if self.options.time {
            *self.record().times.entry(pass.name).or_default() += time;
        }
    }

    fn total_time(&self) -> Duration {
        self.record().times.values().sum()
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().expect("no pass runs while the record is locked")
    }
}
