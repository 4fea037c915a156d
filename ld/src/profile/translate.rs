//! Carrying a profile over to a program that was compiled again with its help.
//!
//! The two images have different code, but their line tables name the same *origins*: the compiler has
//! given each of its instructions a line of its own. So each sampled stretch of the old run is walked again
//! in the new code. For each old block, the walk takes the shortest way to new code of the same origin,
//! through calls and returns, which finds the right copy of what was inlined or unrolled. After a jump
//! through a register, or when it has lost its way, it starts afresh at the likeliest copy.

use std::ops::Range;

use kiln_image::profile::{Block, Cost, Function, Run};
use kiln_image::{Image, ImageSymbol, Profile, SectionKind};
use kiln_isa::psm3d::{Cond, Inst, Op, Operand, Reg};
use rustc_hash::FxHashMap;

/// How many blocks a search may look at: for an old block, and for the rest of one that is partly found.
const REACH: [usize; 2] = [16, 4];
/// Code may have been folded away, so the walk is only lost after this many old blocks without a match.
const PATIENCE: u32 = 6;
/// How many of the calls in progress a fresh start looks at.
const NEAR_CALLERS: usize = 4;

/// A number for a line of a file, or for an offset in a function that has no lines.
type Origin = u32;

/// What `profile`, which was measured on `old`, would have been on `new`: its samples, and counts made
/// from those.
pub fn translate(profile: &Profile, old: &Image, new: &Image) -> Profile {
    let mut origins = FxHashMap::default();
    let (before, after) = (Code::new(old, &mut origins), Code::new(new, &mut origins));
    let mut copies = vec![Vec::new(); origins.len()];
    (0..).zip(&after.words).for_each(|(at, word)| copies[word.origin as usize].push(at));
    let (stack, unclaimed, runs) = Default::default();
    let mut walk = Walk { code: &after, copies, last: None, stack, unclaimed, runs, failures: 0 };

    let starts = profile.addresses_in(old).into_iter().map(|address| before.index_of(address?));
    let starts: Vec<Option<usize>> = starts.collect();
    let mut windows = Vec::new();
    for window in &profile.samples {
        (walk.last, walk.stack) = (None, Vec::new());
        for &Run(function, offset, size) in window {
            let words = before.stretch(starts[function as usize], offset, size);
            for block in words.split_inclusive(|word| word.exit.is_some()) {
                walk.follow(block, &before.functions[block[0].function].name);
            }
        }
        windows.push(std::mem::take(&mut walk.runs));
    }
    // By origin: how often each copy ran, if all did equally.
    let mut shares = vec![0; origins.len()];
    for (function, start) in profile.functions.iter().zip(starts) {
        for block in &function.blocks {
            for word in before.stretch(start, block.offset, block.size) {
                let (origin, count) = (word.origin as usize, block.count);
                let share = count.div_ceil(walk.copies[origin].len().max(1) as u64);
                shares[origin] = share.saturating_add(shares[origin]);
            }
        }
    }
    after.profile(&windows, &shares, profile)
}

/// One instruction.
struct Word {
    address: u32,
    function: usize,
    origin: Origin,
    /// The instruction, if it is a jump, a call or a return.
    exit: Option<Inst>,
}

impl Word {
    /// Where a direct jump or call goes.
    fn target(&self) -> Option<u32> {
        self.exit?.target(self.address)
    }
}

/// An image's functions, one after another. Instructions are known by their index.
struct Code<'a> {
    functions: Vec<&'a ImageSymbol>,
    words: Vec<Word>,
}

impl<'a> Code<'a> {
    fn new(image: &'a Image, origins: &mut FxHashMap<(&'a str, u32), Origin>) -> Self {
        let is_code = |symbol: &&ImageSymbol| {
            symbol.section.is_some_and(|at| image.sections[at as usize].kind == SectionKind::Text)
        };
        let mut code = Self { functions: Vec::new(), words: Vec::new() };
        for symbol in image.symbols.iter().filter(is_code) {
            let is_alias = code.words.last().is_some_and(|last| symbol.address <= last.address);
            let bytes = image.bytes_at(symbol.address, symbol.size).filter(|_| !is_alias);
            let Some(bytes) = bytes.filter(|bytes| bytes.len() >= 4) else { continue };
            for (offset, &bytes) in (0..).step_by(4).zip(bytes.as_chunks().0) {
                let (address, next) = (symbol.address + offset, origins.len() as Origin);
                let origin = image.line_at(address).unwrap_or((&symbol.name, offset));
                let inst = Inst::decode(u32::from_le_bytes(bytes));
                code.words.push(Word {
                    address,
                    function: code.functions.len(),
                    origin: *origins.entry(origin).or_insert(next),
                    exit: inst.filter(|inst| matches!(inst.op, Op::Jp | Op::Call)),
                });
            }
            code.functions.push(symbol);
        }
        code
    }

    fn index_of(&self, address: u32) -> Option<usize> {
        self.words.binary_search_by_key(&address, |word| word.address).ok()
    }

    /// Some bytes of the function that starts at an instruction, if it is known.
    fn stretch(&self, start: Option<usize>, offset: u32, size: u32) -> &[Word] {
        let words = start.and_then(|start| self.words.get(start + offset as usize / 4..));
        words.map_or(&[], |words| &words[..words.len().min(size as usize / 4)])
    }

    fn after(&self, at: usize) -> Option<usize> {
        Some(at + 1).filter(|&next| next < self.words.len())
    }

    /// From an instruction to the next exit.
    fn block_from(&self, start: usize) -> Range<usize> {
        let function = self.words[start].function;
        let rest = self.words[start..].iter().take_while(|word| word.function == function);
        start
            ..start
                + rest
                    .clone()
                    .position(|word| word.exit.is_some())
                    .map_or(rest.count(), |at| at + 1)
    }

    /// The start of the straight code that leads to an instruction.
    fn block_start(&self, at: usize) -> usize {
        let function = self.words[at].function;
        let before = self.words[..at].iter().rev();
        at - before.take_while(|word| word.function == function && word.exit.is_none()).count()
    }

    /// A profile with these runs as its samples, and the data of `old`.
    /// The walk can miss a copy, so none counts for less than a part of its share.
    fn profile(&self, windows: &[Vec<Range<usize>>], shares: &[u64], old: &Profile) -> Profile {
        let mut counts = vec![0; self.words.len()];
        let sampled = || windows.iter().flatten().flat_map(Range::clone);
        let weight = old.total.instructions.div_ceil(sampled().count().max(1) as u64);
        sampled().for_each(|at| counts[at] = weight.saturating_add(counts[at]));
        let named = |symbol: &&ImageSymbol| Function {
            name: symbol.name.clone(),
            size: symbol.size,
            ..Function::default()
        };
        let mut functions: Vec<Function> = self.functions.iter().map(named).collect();
        let offset = |word: &Word| word.address - self.functions[word.function].address;
        for (word, count) in self.words.iter().zip(counts) {
            let (function, offset) = (&mut functions[word.function], offset(word));
            let count = count.max(shares[word.origin as usize].div_ceil(2));
            let cost = Cost { instructions: count, ..Cost::default() };
            let block = Block { offset, size: 4, count, cost, ..Block::default() };
            function.blocks.extend((count > 0).then_some(block));
        }
        let run = |run: &Range<usize>| {
            let first = &self.words[run.start];
            Run(first.function as u32, offset(first), 4 * run.len() as u32)
        };
        Profile {
            kiln_profile: Profile::VERSION,
            target: old.target.clone(),
            samples: windows.iter().map(|window| window.iter().map(run).collect()).collect(),
            data: old.data.clone(),
            functions,
            ..Profile::default()
        }
    }
}

/// A block that a search has come to.
struct Step {
    block: Range<usize>,
    /// The step before it.
    from: usize,
    /// How many of the walk's return addresses are left, and those that the search has added.
    depth: usize,
    pushed: Vec<usize>,
}

struct Walk<'a> {
    code: &'a Code<'a>,
    /// By origin: its instructions.
    copies: Vec<Vec<usize>>,
    /// The exit that the walk has reached.
    last: Option<usize>,
    /// The instructions that the calls in progress return to.
    stack: Vec<usize>,
    /// The origins just walked that no old block has asked for yet.
    unclaimed: Vec<Origin>,
    runs: Vec<Range<usize>>,
    failures: u32,
}

impl Walk<'_> {
    /// Walks what corresponds to a block of the old function `name`.
    fn follow(&mut self, old: &[Word], name: &str) {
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
    /// `name` if the call is through a pointer, and
    /// otherwise in the function that the walk is in, or in one of its callers.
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
