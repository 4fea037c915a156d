//! Turns a profile's counts into entry counts and branch likelihoods.
//!
//! A line that lies in one block only tells how often that block ran, and a marked line always does.
//! `flow` works out the other blocks and the edges. Counts come from optimized code and are rough, and they only ever steer choices.

use super::flow::Flow;
use crate::passes::PROFILE;
use crate::runner::{Outcome, Runner};
use kiln_ir::analysis::Cfg;
use kiln_ir::{Block, CaseOdds, Edge, Function, IdVec, Line, Module, Op, Terminator};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A profile's counts, by the module's own numbers for its files.
pub struct LineCounts<'a> {
    files: Vec<Option<&'a BTreeMap<u32, u64>>>,
    are_marked: bool,
}

impl<'a> LineCounts<'a> {
    pub fn new(module: &Module, runner: &Runner<'a>) -> Option<Self> {
        let profile = runner.options.profile.as_ref().filter(|_| runner.is_enabled(PROFILE))?;
        let files = module.files.iter().map(|file| profile.lines.get(file)).collect();
        Some(Self { files, are_marked: runner.options.marks_lines })
    }

    pub fn of(&self, line: Line) -> Option<u64> {
        let lines = (*self.files.get(line.file as usize)?).filter(|_| line.line != 0)?;
        // In a file that ran, a plain line without a count did not.
        lines.get(&line.line).copied().or((!self.are_marked).then_some(0))
    }

    /// The length of the run, in lines.
    pub fn total(&self) -> f64 {
        self.files.iter().flatten().flat_map(|lines| lines.values()).map(|&n| n as f64).sum()
    }
}

pub fn run(module: &mut Module, runner: &mut Runner) -> Outcome {
    if runner.options.marks_lines {
        mark_lines(module);
    }
    if let Some(counts) = LineCounts::new(module, runner) {
        module.functions.values_mut().for_each(|function| annotate(function, &counts));
    }
    Ok(())
}

fn mark_lines(module: &mut Module) {
    let mut seen: FxHashMap<Line, u32> = FxHashMap::default();
    for line in module.functions.values_mut().flat_map(Function::lines_mut) {
        let earlier = seen.entry(*line).or_default();
        *line = line.marked(*earlier);
        *earlier += 1;
    }
}

fn lines_of(function: &Function, block: Block) -> impl Iterator<Item = Line> {
    let data = &function.blocks[block];
    let branch = data.terminator.subject().map(|_| data.line);
    data.instructions.iter().map(|&value| function.line(value)).chain(branch)
}

fn annotate(function: &mut Function, counts: &LineCounts) {
    let count = |line: Line| counts.of(line);
    let cfg = Cfg::new(function);
    let mut owners: FxHashMap<Line, Option<Block>> = FxHashMap::default();
    for &block in &cfg.order {
        for line in lines_of(function, block) {
            let owner = owners.entry(line).or_insert(Some(block));
            *owner = owner.filter(|&owner| owner == block);
        }
    }
    let Some(busiest) = owners.keys().filter_map(|&line| count(line)).max() else { return };
    let mut blocks = IdVec::filled(None, function.blocks.len());
    for &block in &cfg.order {
        let own = lines_of(function, block).filter(|line| owners[line].is_some());
        let mut own: Vec<u64> = own.filter_map(count).collect();
        own.sort_unstable();
        blocks[block] = if counts.are_marked {
            // Some instructions have been moved to other blocks, or lent their mark to a spill.
            own.get(own.len() / 2).copied()
        } else {
            // Arithmetic may have been folded away or moved, but an effect that ran has left its count.
            let mut ops = function.blocks[block].instructions.iter().map(|&v| function.op(v));
            let most = lines_of(function, block).filter_map(count).max();
            let counted = own.pop().or(most.filter(|&most| most == 0));
            counted.filter(|&count| count > 0 || ops.any(Op::has_effect))
        };
    }
    let flow = Flow::new(function, &cfg, &blocks);
    let first_line =
        lines_of(function, function.entry()).filter_map(&count).find(|&count| count > 0);
    let entries = flow.block(function.entry()).or(first_line).unwrap_or(1);
    function.attributes.entry_count = Some(entries.max(1).min(busiest));
    for &block in &cfg.order {
        // An edge that is still unknown is taken to have all that its target had.
        let count_to = |to: Block| Some(flow.edge(block, to).or(flow.block(to))? as f64);
        set_odds(&mut function.blocks[block].terminator, count_to);
    }
}

fn set_odds(terminator: &mut Terminator, count_to: impl Fn(Block) -> Option<f64>) {
    let mut ways: FxHashMap<Block, f64> = FxHashMap::default();
    terminator.successors().for_each(|target| *ways.entry(target).or_default() += 1.0);
    let total: f64 = terminator.successors().filter_map(|to| Some(count_to(to)? / ways[&to])).sum();
    let share = |edge: &Edge| Some(count_to(edge.target)? / ways[&edge.target] / total);
    match terminator {
        _ if total == 0.0 => {}
        Terminator::Branch { if_true, if_false, likelihood, .. } => {
            let measured = share(if_false).and(share(if_true));
            *likelihood = measured.map(|share| (1000.0 * share).round() as u16).or(*likelihood);
        }
        Terminator::Switch { cases, default, odds, .. } => {
            let millionths = |edge| (1e6 * share(edge).unwrap_or(0.0)) as u32;
            let cases = cases.iter().map(|(number, edge)| (*number, millionths(edge))).collect();
            *odds = Some(Box::new(CaseOdds { cases, default: millionths(default) }));
        }
        _ => {}
    }
}
