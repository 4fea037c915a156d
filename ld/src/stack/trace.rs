//! One routine's own use of the stack, found by following its machine code from its entry.
//!
//! Each instruction is visited with the greatest depth that any path brings to it. Where the depth cannot
//! be followed, the routine's `.stack` note stands in for it; without a note there is no bound.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::Code;
use super::step::{self, Effect, Step};

/// Control passing to another routine, with `depth` bytes in use.
#[derive(Clone, Copy)]
pub struct Edge {
    /// `None` stands for any function whose address is taken.
    pub callee: Option<u32>,
    /// The callee's number in the graph, once that is known.
    pub routine: Option<usize>,
    pub depth: i64,
    /// False if the edge or its depth is only assumed, to be on the safe side.
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Routine {
    pub own: i64,
    pub edges: SmallVec<[Edge; 3]>,
    pub ends_interrupt: bool,
    /// Why it has no bound, as the end of a sentence about it.
    pub unbounded: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct State {
    pc: u32,
    /// `None` for as much as the note allows.
    depth: Option<i64>,
    /// False after a computed jump, where the bytes may not be code at all.
    is_certain: bool,
}

/// The depth at an instruction, and how often it has had to be raised.
type Sighting = Option<(Option<i64>, u8)>;

/// What has been seen: in a table for the routine's own instructions, and in a map for any others.
struct Seen {
    start: u32,
    spacing: u32,
    inside: Vec<Sighting>,
    outside: FxHashMap<u32, Sighting>,
}

impl Seen {
    fn new(extent: &Range<u32>, spacing: u32) -> Self {
        const LONGEST_TABLE: usize = 4096;
        let inside = vec![None; (extent.len() / spacing as usize).min(LONGEST_TABLE)];
        Self { start: extent.start, spacing, inside, outside: FxHashMap::default() }
    }

    fn at(&mut self, pc: u32) -> &mut Sighting {
        let offset = pc.wrapping_sub(self.start);
        let index = (offset >> self.spacing.trailing_zeros()) as usize;
        let inside = self.inside.get_mut(index).filter(|_| offset & (self.spacing - 1) == 0);
        inside.unwrap_or_else(|| self.outside.entry(pc).or_default())
    }
}

pub struct Tracer<'a> {
    code: &'a Code<'a>,
    entry: u32,
    extent: Range<u32>,
    note: Option<i64>,
    routine: Routine,
    seen: Seen,
    /// The code from the entry on.
    bytes: &'a [u8],
    work: Vec<State>,
    computed_jump: Option<State>,
}

impl<'a> Tracer<'a> {
    pub fn trace(code: &'a Code<'a>, entry: u32) -> Routine {
        let note = code.notes.get(&entry).copied();
        let unbounded =
            (note == Some(None)).then_some("has a frame whose size is known only at run time");
        let extent = code.extent_of(entry);
        let mut tracer = Self {
            code,
            entry,
            seen: Seen::new(&extent, code.arch.code_alignment()),
            bytes: code.bytes_from(entry).unwrap_or_default(),
            extent,
            note: note.flatten().map(i64::from),
            routine: Routine { unbounded, ..Routine::default() },
            work: Vec::new(),
            computed_jump: None,
        };
        tracer.follow(State { pc: entry, depth: Some(0), is_certain: true });
        tracer.follow_computed_jumps();
        tracer.routine
    }

    fn follow(&mut self, start: State) {
        self.work.push(start);
        while let Some(state) = self.work.pop() {
            let Some(state) = self.join(state) else { continue };
            match self.step_at(state.pc) {
                Some(step) => self.execute(state, &step),
                None if state.is_certain => self.give_up("runs code that is not in the image"),
                None => {}
            }
        }
    }

    fn step_at(&self, pc: u32) -> Option<Step> {
        match self.bytes.get(pc.wrapping_sub(self.entry) as usize..) {
            Some(bytes @ [_, ..]) => step::decode(self.code.arch, bytes, pc),
            _ => self.code.step_at(pc),
        }
    }

    /// A computed jump may land on any label here whose address is taken, or in a row of jumps after one.
    fn follow_computed_jumps(&mut self) {
        let Some(jump) = self.computed_jump else { return };
        let labels = self.code.taken_labels_in(&self.extent);
        labels.iter().for_each(|&pc| self.follow(State { pc, is_certain: false, ..jump }));
        let mut pc = self.extent.start;
        while !labels.is_empty() && pc < self.extent.end {
            if self.seen.at(pc).is_none() {
                self.follow(State { pc, is_certain: false, ..jump });
            }
            pc += self.code.step_at(pc).map_or(self.code.arch.code_alignment(), |step| step.size);
        }
    }

    /// The state to go on with, unless the instruction has been seen at least this deep.
    fn join(&mut self, mut state: State) -> Option<State> {
        const MAX_RAISES: u8 = 3;
        let raises = match *self.seen.at(state.pc) {
            None => 0,
            Some((Some(old), raises)) if state.depth.is_none_or(|new| new > old) => raises + 1,
            Some(_) => return None,
        };
        if raises >= MAX_RAISES
            || state.depth.zip(self.note).is_some_and(|(depth, note)| depth > note)
        {
            state.depth = self.fall_back("pushes in a loop");
        }
        *self.seen.at(state.pc) = Some((state.depth, raises));
        self.routine.own = self.routine.own.max(self.depth(state));
        Some(state)
    }

    fn depth(&self, state: State) -> i64 {
        state.depth.or(self.note).unwrap_or(0)
    }

    fn give_up(&mut self, reason: &'static str) {
        self.routine.unbounded.get_or_insert(reason);
    }

    fn fall_back(&mut self, reason: &'static str) -> Option<i64> {
        if self.note.is_none() {
            self.give_up(reason);
        }
        None
    }

    fn execute(&mut self, state: State, step: &Step) {
        let mut next = State { pc: state.pc.wrapping_add(step.size), ..state };
        let depth = self.depth(state);
        let goes_on = match step.effect {
            Effect::Push(bytes) => {
                next.depth = state.depth.map(|depth| depth + bytes);
                true
            }
            Effect::Borrow(bytes) => {
                self.routine.own = self.routine.own.max(depth + bytes);
                true
            }
            Effect::SetStack => {
                let is_start = self.entry == self.code.image.entry;
                next.depth =
                    if is_start { Some(0) } else { self.fall_back("loads the stack pointer") };
                true
            }
            Effect::Call(callee) => {
                self.add_edge(state, callee, depth + step::call_bytes(self.code.arch));
                // A call that ends a function does not return.
                next.pc != self.extent.end || self.entry == self.code.image.entry
            }
            Effect::Jump(Some(target)) => {
                self.go_to(state.pc, State { pc: target, ..state });
                step.is_conditional
            }
            Effect::Jump(None) => {
                self.jump_by_register(state);
                step.is_conditional
            }
            Effect::Return { from_interrupt } => {
                self.routine.ends_interrupt |= from_interrupt;
                if depth != 0 && state.is_certain {
                    self.fall_back("returns with the stack unbalanced");
                }
                step.is_conditional
            }
        };
        if goes_on {
            self.go_to(state.pc, next);
        }
    }

    fn go_to(&mut self, from: u32, state: State) {
        if self.code.is_exit(from, state.pc) {
            return;
        }
        if state.pc == self.entry
            || self.extent.contains(&state.pc)
            || !self.code.is_function(state.pc)
        {
            self.work.push(state);
        } else {
            let is_certain = state.is_certain && state.depth.is_some();
            self.add_edge(State { is_certain, ..state }, Some(state.pc), self.depth(state));
        }
    }

    fn jump_by_register(&mut self, state: State) {
        let has_pulled_return_address = state.depth.is_some_and(|depth| depth < 0);
        if has_pulled_return_address {
            return;
        }
        let deepest = self.computed_jump.filter(|&other| self.depth(other) >= self.depth(state));
        self.computed_jump = deepest.or(Some(state));
        // With a frame in place it cannot be a tail call, if it has labels to go to instead.
        if state.depth.is_none_or(|depth| depth == 0)
            || self.code.taken_labels_in(&self.extent).is_empty()
        {
            self.add_edge(state, None, self.depth(state));
        }
    }

    fn add_edge(&mut self, state: State, callee: Option<u32>, depth: i64) {
        // This is a weak function that is absent, and so not called.
        if callee == Some(0) {
            return;
        }
        if state.is_certain || callee.is_none_or(|callee| self.code.step_at(callee).is_some()) {
            self.routine.edges.push(Edge {
                callee,
                routine: None,
                depth,
                is_certain: state.is_certain && callee.is_some(),
            });
        }
    }
}
