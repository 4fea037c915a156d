//! The orders in which a block's operations may be done.
//!
//! The search may do any operation whose predecessors are done, within a window that starts at the
//! first one not yet done. This lets it finish with one pointer before it loads the next, and store
//! a byte before it needs the accumulator again. The original order is always allowed.

use kiln_ir::Id;
use rustc_hash::FxHashMap;

use super::words::WordOp;
use crate::mir::{Aliasing, Cell, Function, Kind, Memory, Op, Place, carries_used};

pub const WINDOW: usize = 12;

/// The operations done so far: all before `base`, and those whose bits are set, counting from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Progress {
    pub base: u32,
    pub done: u16,
    /// Whether a carry has been computed and not yet read.
    pub carry_live: bool,
}

impl Progress {
    pub fn is_done(self, index: usize) -> bool {
        index
            .checked_sub(self.base as usize)
            .is_none_or(|bit| bit < 16 && self.done >> bit & 1 != 0)
    }
}

/// The operations that read one value of a cell.
#[derive(Clone, Copy)]
struct Readers {
    /// The last, or `usize::MAX` for a value that outlives the block.
    last: usize,
    /// Bit 31 - n stands for the operation n before the last.
    recent: u32,
}

impl Readers {
    const NONE: Readers = Readers { last: 0, recent: 0 };
    const LATER_BLOCK: Readers = Readers { last: usize::MAX, recent: 1 << 31 };

    fn any_left(self, progress: Progress) -> bool {
        match self.last.checked_sub(progress.base as usize) {
            None => false,
            Some(distance @ 0..32) => {
                self.recent >> (31 - distance) & !u32::from(progress.done) != 0
            }
            Some(_) => true,
        }
    }
}

pub struct Entry {
    /// Bit n: the operation n + 1 earlier must come first.
    after: u32,
    changes_carry: bool,
    pub carry_used: bool,
    /// For the first of a chain of carries, the last.
    chain_end: Option<usize>,
    /// The cells it mentions, each with the readers of the value it has afterwards.
    values: Vec<(Cell, usize)>,
    pub result_lingers: bool,
    /// What this operation and the next amount to.
    pub word: Option<WordOp>,
}

pub struct Schedule<'a> {
    pub ops: &'a [Op],
    pub entries: Vec<Entry>,
    readers: Vec<Readers>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        function: &'a Function,
        ops: &'a [Op],
        aliasing: &dyn Aliasing,
        is_live_out: impl Fn(Cell) -> bool,
    ) -> Schedule<'a> {
        let carries = carries_used(ops);
        let effects: Vec<_> = ops.iter().map(|op| Effects::of(function, op)).collect();
        let entry = |(index, op): (usize, &Op)| {
            let must_follow =
                |back: &usize| effects[index].conflict(&effects[index - 1 - back], aliasing);
            let steps = op.kind == Kind::Add && op.suits_memory(carries[index]);
            Entry {
                after: (0..index.min(WINDOW)).filter(must_follow).map(|back| 1 << back).sum(),
                changes_carry: op.kind.computes_carry() && !steps,
                carry_used: carries[index],
                chain_end: None,
                values: Vec::new(),
                result_lingers: false,
                word: ops.get(index + 1).and_then(|next| {
                    WordOp::recognize(function, [op, next], [carries[index], carries[index + 1]])
                }),
            }
        };
        let entries = ops.iter().enumerate().map(entry).collect();
        let mut schedule = Schedule { ops, entries, readers: Vec::new() };
        schedule.order_chains();
        schedule.find_readers(&effects, is_live_out);
        schedule
    }

    /// Orders each chain of carries, and holds back its start until nothing that changes the carry
    /// stands in the way of its end.
    fn order_chains(&mut self) {
        let mut blockers = vec![0u32; self.ops.len()];
        let (mut head, mut producer) = (0, 0);
        for index in 0..self.ops.len() {
            let reads_carry = self.ops[index].kind.reads_carry();
            if reads_carry && index - producer <= WINDOW {
                self.entries[index].after |= 1 << (index - producer - 1);
            }
            for back in (0..WINDOW).filter(|back| self.entries[index].after >> back & 1 != 0) {
                let earlier = index - 1 - back;
                let itself = u32::from(self.entries[earlier].changes_carry);
                blockers[index] |= (blockers[earlier] << 1 | itself) << back;
            }
            if reads_carry {
                let before_head = blockers[index].checked_shr((index - head) as u32).unwrap_or(0);
                self.entries[head].after |= before_head & ((1 << WINDOW) - 1);
                self.entries[head].chain_end = Some(index);
            }
            if self.entries[index].carry_used {
                (head, producer) = (if reads_carry { head } else { index }, index);
            }
        }
    }

    fn find_readers(&mut self, effects: &[Effects], is_live_out: impl Fn(Cell) -> bool) {
        let mut current: FxHashMap<Cell, usize> = FxHashMap::default();
        let mut overwritten = rustc_hash::FxHashSet::default();
        for (index, effects) in effects.iter().enumerate().rev() {
            let mut value_of = |cell: Cell, overwritten: bool, readers: &mut Vec<Readers>| {
                *current.entry(cell).or_insert_with(|| {
                    let outlives = !overwritten && is_live_out(cell);
                    readers.push(if outlives { Readers::LATER_BLOCK } else { Readers::NONE });
                    readers.len() - 1
                })
            };
            let entry = &mut self.entries[index];
            for &cell in effects.writes.iter().chain(&effects.reads) {
                if entry.values.iter().all(|&(seen, _)| seen != cell) {
                    let value = value_of(cell, overwritten.contains(&cell), &mut self.readers);
                    entry.values.push((cell, value));
                }
            }
            if let Place::Cell(_) = self.ops[index].result {
                entry.result_lingers = self.readers[entry.values[0].1].last == usize::MAX;
            }
            for &cell in &effects.writes {
                overwritten.insert(cell);
                self.readers.push(Readers::NONE);
                current.insert(cell, self.readers.len() - 1);
            }
            for cell in &effects.reads {
                let readers = &mut self.readers[current[cell]];
                if readers.recent == 0 {
                    readers.last = index;
                }
                if let back @ 0..32 = readers.last - index {
                    readers.recent |= 1 << (31 - back);
                }
            }
        }
    }

    pub fn is_ready(&self, index: usize, progress: Progress) -> bool {
        if progress.is_done(index) {
            return false;
        }
        let entry = &self.entries[index];
        let position = index - progress.base as usize;
        let pending = (!u32::from(progress.done)).reverse_bits().checked_shr(32 - position as u32);
        let is_head_of_long_chain =
            entry.chain_end.is_some_and(|end| end - index + position >= WINDOW);
        position < WINDOW
            && entry.after & pending.unwrap_or(0) == 0
            && (position == 0 || !is_head_of_long_chain)
            && (!progress.carry_live || !entry.changes_carry || self.ops[index].kind.reads_carry())
    }

    pub fn advance(&self, mut progress: Progress, index: usize) -> Progress {
        progress.done |= 1 << (index - progress.base as usize);
        let finished = progress.done.trailing_ones();
        progress.base += finished;
        progress.done >>= finished;
        if self.entries[index].changes_carry {
            progress.carry_live = self.entries[index].carry_used;
        }
        progress
    }

    /// Updates `dead`, a list of the cells that nothing will read, for operation `index`.
    pub fn note_dead(&self, index: usize, after: Progress, dead: &mut Vec<Cell>) {
        for &(cell, value) in &self.entries[index].values {
            dead.retain(|&other| other != cell);
            if !self.readers[value].any_left(after) {
                dead.push(cell);
            }
        }
    }
}

/// What an operation touches.
struct Effects {
    reads: Vec<Cell>,
    writes: Vec<Cell>,
    loads: Vec<Memory>,
    store: Option<Memory>,
    volatile: bool,
    moves_stack: bool,
    barrier: bool,
}

impl Effects {
    fn of(function: &Function, op: &Op) -> Effects {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        op.for_each_read(|cell| reads.push(cell));
        op.for_each_write(|cell| writes.push(cell));
        let aliases =
            reads.iter().chain(&writes).filter_map(|cell| function.cells[cell.index()].alias);
        let loads = op.args.iter().filter_map(|arg| arg.as_memory().copied());
        Effects {
            loads: loads.chain(aliases.map(Memory::fixed)).collect(),
            store: op.result.as_memory().copied(),
            volatile: op.is_volatile(),
            moves_stack: matches!(op.kind, Kind::Push | Kind::Pull | Kind::Reserve(_)),
            barrier: op.kind.is_exit() || op.as_call().is_some(),
            reads,
            writes,
        }
    }

    fn touches_shared_memory(&self, aliasing: &dyn Aliasing) -> bool {
        let may_change = |load: &Memory| {
            !load.is_private() && !load.object().is_some_and(|object| aliasing.is_constant(object))
        };
        self.store.is_some() || self.loads.iter().any(may_change)
    }

    fn conflict(&self, other: &Effects, aliasing: &dyn Aliasing) -> bool {
        let disturbs = |writer: &Effects, user: &Effects| {
            let overlaps = |store: Memory| {
                let mut accesses = user.loads.iter().chain(&user.store);
                accesses.any(|access| !store.is_beside(access) && aliasing.overlap(&store, access))
            };
            writer.writes.iter().any(|cell| user.reads.contains(cell) || user.writes.contains(cell))
                || writer.store.is_some_and(overlaps)
                // A volatile access is how a program hands memory over to a device or a handler.
                || (writer.volatile && (user.volatile || user.touches_shared_memory(aliasing)))
        };
        self.barrier
            || other.barrier
            || (self.moves_stack && other.moves_stack)
            || disturbs(self, other)
            || disturbs(other, self)
    }
}
