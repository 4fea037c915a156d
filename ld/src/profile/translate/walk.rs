//! Following an old run through new code.
//!
//! For each old block, the walk takes the shortest way to new code of the same origin, through calls and
//! returns, which finds the right copy of what was inlined or unrolled. After a jump through a register, or
//! when it has lost its way, it starts afresh at the likeliest copy.

use std::ops::Range;

use kiln_isa::psm3d::{Cond, Op, Operand, Reg};

use super::code::{Code, Origin, Word};

/// How many blocks a search may look at: for an old block, and for the rest of one that is partly found.
const REACH: [usize; 2] = [16, 4];
/// Code may have been folded away, so the walk is only lost after this many old blocks without a match.
const PATIENCE: u32 = 6;
/// How many of the calls in progress a fresh start looks at.
const NEAR_CALLERS: usize = 4;

/// A block that a search has come to.
struct Step {
    block: Range<usize>,
    /// The step before it.
    from: usize,
    /// How many of the walk's return addresses are left, and those that the search has added.
    depth: usize,
    pushed: Vec<usize>,
}

pub struct Walk<'a> {
    code: &'a Code<'a>,
    /// By origin: its instructions.
    copies: &'a [Vec<usize>],
    /// The exit that the walk has reached.
    last: Option<usize>,
    /// The instructions that the calls in progress return to.
    stack: Vec<usize>,
    /// The origins just walked that no old block has asked for yet.
    unclaimed: Vec<Origin>,
    pub runs: Vec<Range<usize>>,
    failures: u32,
}

impl<'a> Walk<'a> {
    pub fn new(code: &'a Code, copies: &'a [Vec<usize>]) -> Self {
        let (stack, unclaimed, runs) = Default::default();
        Self { code, copies, last: None, stack, unclaimed, runs, failures: 0 }
    }

    /// Walks what corresponds to a block of the old function `name`.
    pub fn follow(&mut self, old: &[Word], name: &str) {
        let mut wanted: Vec<Origin> = old.iter().map(|word| word.origin).collect();
        let mut has_matched = self.claim(&mut wanted);
        while !wanted.is_empty() && self.advance(&wanted, REACH[usize::from(has_matched)]) {
            has_matched = self.claim(&mut wanted);
        }
        self.failures = if has_matched { 0 } else { self.failures + 1 };
        let exit = self.last.and_then(|last| self.code.words[last].exit);
        let is_blind = exit.is_none_or(|exit| matches!(exit.b, Operand::Reg(_)));
        if !has_matched && (is_blind || self.failures >= PATIENCE) && self.restart(&wanted, name) {
            self.claim(&mut wanted);
            self.failures = 0;
        }
    }

    /// Takes what has been walked out of `wanted`; true if there was any.
    fn claim(&mut self, wanted: &mut Vec<Origin>) -> bool {
        let found: Vec<Origin> =
            self.unclaimed.extract_if(.., |origin| wanted.contains(origin)).collect();
        wanted.retain(|origin| !found.contains(origin));
        !found.is_empty()
    }

    /// Walks to the nearest block that has one of `wanted`.
    fn advance(&mut self, wanted: &[Origin], reach: usize) -> bool {
        let Some(last) = self.last else { return false };
        let here =
            Step { block: last..last + 1, from: 0, depth: self.stack.len(), pushed: Vec::new() };
        let (mut steps, mut from) = (vec![here], 0);
        while from < steps.len() && steps.len() <= reach {
            let next = self.steps_after(&steps[from], from);
            let distance = |step: &Step| {
                self.code.words[step.block.clone()]
                    .iter()
                    .position(|word| wanted.contains(&word.origin))
            };
            // One side of a branch may run on into the other.
            let found = next.iter().filter_map(|step| Some((distance(step)?, step)));
            if let Some((_, step)) = found.min_by_key(|&(distance, _)| distance) {
                let earlier = |step: &&Step| (step.from > 0).then(|| &steps[step.from]);
                let path = std::iter::successors(Some(step), earlier);
                self.walk(path.map(|step| step.block.clone()).collect());
                self.stack.truncate(step.depth);
                self.stack.extend(&step.pushed);
                return true;
            }
            steps.extend(next);
            from += 1;
        }
        false
    }

    fn steps_after(&self, step: &Step, from: usize) -> Vec<Step> {
        let (next, last) =
            (self.code.after(step.block.end - 1), &self.code.words[step.block.end - 1]);
        let Some(exit) = last.exit else { return Vec::new() };
        let (mut depth, mut pushed) = (step.depth, step.pushed.clone());
        let target = match (exit.op, exit.b) {
            (Op::Jp, Operand::Reg(Reg::LR)) => pushed.pop().or_else(|| {
                depth = depth.checked_sub(1)?;
                Some(self.stack[depth])
            }),
            _ => last.target().and_then(|address| self.code.index_of(address)),
        };
        pushed.extend(next.filter(|_| exit.op == Op::Call));
        let runs_on = (exit.cond != Cond::Al).then(|| (next, step.depth, step.pushed.clone()));
        let to_step = |(start, depth, pushed): (Option<usize>, usize, Vec<usize>)| {
            Some(Step { block: self.code.block_from(start?), from, depth, pushed })
        };
        runs_on.into_iter().chain([(target, depth, pushed)]).filter_map(to_step).collect()
    }

    /// Goes straight to a copy of one of `wanted`. After a call that is best in the callee, taken to be
    /// `name` if the call is through a pointer, and otherwise in the function that the walk is in, or
    /// in one of its callers.
    fn restart(&mut self, wanted: &[Origin], name: &str) -> bool {
        let code = self.code;
        let is_call = |&last: &usize| code.words[last].exit.is_some_and(|exit| exit.op == Op::Call);
        let call = self.last.filter(is_call);
        let active = || self.last.iter().chain(self.stack.iter().rev()).take(NEAR_CALLERS);
        let depth_of = |at: usize| {
            active().position(|&other| code.words[other].function == code.words[at].function)
        };
        let rank = |&at: &usize| {
            let symbol = code.functions[code.words[at].function];
            let is_callee = call.is_some_and(|call| match code.words[call].target() {
                Some(address) => address == symbol.address,
                None => symbol.name == name,
            });
            (!is_callee, depth_of(at).unwrap_or(usize::MAX), symbol.name != name, symbol.size)
        };
        let copies = wanted.iter().flat_map(|&origin| &self.copies[origin as usize]);
        let Some(at) = copies.copied().min_by_key(rank) else { return false };
        match (call, depth_of(at)) {
            (Some(call), None) => self.stack.extend(code.after(call)),
            (_, depth) => self.stack.truncate(self.stack.len() - depth.unwrap_or(0)),
        }
        self.walk(vec![code.block_from(code.block_start(at))]);
        true
    }

    /// Takes a path, which is given from its end.
    fn walk(&mut self, path: Vec<Range<usize>>) {
        self.last = Some(path[0].end - 1);
        self.unclaimed = self.code.words[path[0].clone()].iter().map(|word| word.origin).collect();
        self.runs.extend(path.into_iter().rev());
    }
}
