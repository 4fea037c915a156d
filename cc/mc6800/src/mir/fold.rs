//! Lets instructions work on memory where it lies, instead of on a copy in a cell.
//!
//! - Load, change and store become one operation, for `inc`, `asl` and their kin.
//! - A store of what has just been loaded from there goes.
//! - A load through a pointer moves into its only user, if X need not change in between.
//! - A cell loaded from a fixed address has that address as its home, if it stays unchanged.

use kiln_ir::Id;

use super::{Aliasing, Cell, Function, Kind, Location, Memory, Op, Operand, Place, Target, Test};
use crate::address::{Address, Base};

/// How many operations a load may move past.
const REACH: usize = 24;

pub fn run(function: &mut Function, aliasing: &dyn Aliasing) {
    let uses = function.use_counts();
    let stack_homes = function.stack_homes;
    for block in &mut function.blocks {
        let mut folder = Folder {
            removed: vec![false; block.ops.len()],
            ops: &mut block.ops,
            uses: &uses,
            aliasing,
        };
        (0..folder.ops.len()).for_each(|load| _ = folder.fold_update(load));
        (0..folder.ops.len()).for_each(|load| _ = folder.drop_store_back(load));
        // With homes on the stack, X would swing between the frame and the pointer.
        if !stack_homes {
            (0..folder.ops.len()).for_each(|load| _ = folder.fold_load(load));
        }
        let mut removed = folder.removed.into_iter();
        block.ops.retain(|_| removed.next() == Some(false));
    }
    assign_aliases(function, aliasing);
}

/// The cell and the source of an ordinary load.
fn as_load(op: &Op) -> Option<(Cell, Memory)> {
    match (&op.kind, op.result, op.args.first()?) {
        (Kind::Move, Place::Cell(cell), Operand::Memory(from)) if !from.volatile => {
            Some((cell, *from))
        }
        _ => None,
    }
}

/// Whether `op` may change the byte at `memory`.
fn changes(op: &Op, memory: &Memory, aliasing: &dyn Aliasing) -> bool {
    let object = memory.object();
    if object.is_some_and(|object| aliasing.is_constant(object)) {
        return false;
    }
    match op.as_call() {
        Some(call) if object == Some(Base::Incoming) => {
            matches!(call.target, Target::GrowStack | Target::ShrinkStack)
        }
        Some(call) => !call.pure || object == Some(Base::Scratch),
        // A volatile access is how a program hands memory over to a device or a handler.
        None if op.is_volatile() && !memory.is_private() => true,
        None => op
            .result
            .as_memory()
            .is_some_and(|to| !to.is_beside(memory) && aliasing.overlap(to, memory)),
    }
}

struct Folder<'a> {
    ops: &'a mut [Op],
    removed: Vec<bool>,
    uses: &'a [u32],
    aliasing: &'a dyn Aliasing,
}

impl Folder<'_> {
    /// The operation soon after `definition` that is the only reader of `cell`, and which of its
    /// operands that is.
    fn only_user(&self, definition: usize, cell: Cell) -> Option<(usize, usize)> {
        let soon = definition + 1..self.ops.len().min(definition + REACH);
        let position =
            |user: usize| self.ops[user].args.iter().position(|arg| arg.as_cell() == Some(cell));
        let mut users = soon
            .filter(|&user| !self.removed[user])
            .filter_map(|user| Some((user, position(user)?)));
        (self.uses[cell.index()] == 1).then(|| users.next())?
    }

    fn between(&self, first: usize, last: usize) -> impl Iterator<Item = &Op> {
        (first + 1..last).filter(|&index| !self.removed[index]).map(|index| &self.ops[index])
    }

    /// Drops a store that would put a byte back where it still is, as when one routine's result is the
    /// next one's operand.
    fn drop_store_back(&mut self, load: usize) -> Option<()> {
        let (cell, memory) = as_load(&self.ops[load]).filter(|_| !self.removed[load])?;
        let mut soon = load + 1..self.ops.len().min(load + REACH);
        let store = soon.find(|&next| {
            !self.removed[next] && changes(&self.ops[next], &memory, self.aliasing)
        })?;
        let op = &self.ops[store];
        self.removed[store] = op.kind == Kind::Move
            && op.result == Place::Memory(memory)
            && op.args[0].as_cell() == Some(cell);
        Some(())
    }

    fn fold_update(&mut self, load: usize) -> Option<()> {
        let (old, memory) = as_load(&self.ops[load])?;
        let (change, 0) = self.only_user(load, old)? else { return None };
        let Place::Cell(new) = self.ops[change].result else { return None };
        let (store, _) = self.only_user(change, new)?;
        let touches = |op: &Op| {
            let overlaps =
                |other: &Memory| !other.is_beside(&memory) && self.aliasing.overlap(other, &memory);
            op.as_call().is_some() || op.is_volatile() || op.memories().any(overlaps)
        };
        let applies = self.ops[change].suits_memory(false)
            && self.ops[store].kind == Kind::Move
            && self.ops[store].result == Place::Memory(memory)
            && !self.between(load, store).any(touches);
        applies.then(|| {
            self.ops[change].args[0] = Operand::Memory(memory);
            self.ops[change].result = Place::Memory(memory);
            self.removed[load] = true;
            self.removed[store] = true;
        })
    }

    fn fold_load(&mut self, load: usize) -> Option<()> {
        let (cell, memory) = as_load(&self.ops[load]).filter(|_| !self.removed[load])?;
        let pointer = memory.pointer()?;
        let (user, position) = self.only_user(load, cell)?;
        let takes_memory = match &self.ops[user].kind {
            Kind::Move | Kind::Branch(Test::WordsEqual) => false,
            Kind::Branch(_) => true,
            kind => kind.is_arithmetic(),
        };
        let needs_x =
            |op: &Op| op.memories().filter_map(Memory::pointer).any(|other| other != pointer);
        // Past a step of the pointer, its old and new values could not share a home.
        let steps_pointer = |op: &Op| {
            op.args.iter().any(|arg| arg.as_cell().is_some() && arg.as_byte() == Some(pointer[1]))
        };
        let hinders = |op: &Op| {
            op.as_call().is_some()
                || needs_x(op)
                || steps_pointer(op)
                || changes(op, &memory, self.aliasing)
        };
        let applies =
            takes_memory && !needs_x(&self.ops[user]) && !self.between(load, user).any(hinders);
        applies.then(|| {
            self.ops[user].args[position] = Operand::Memory(memory);
            self.removed[load] = true;
        })
    }
}

fn assign_aliases(function: &mut Function, aliasing: &dyn Aliasing) {
    let mut aliases: Vec<Option<Address>> = vec![None; function.cells.len()];
    for (cell, from) in function.blocks.iter().flat_map(|block| &block.ops).filter_map(as_load) {
        if let Location::Fixed(address) = from.at
            && (function.stack_homes || !function.is_on_stack(address))
            && (function.near_arguments || address.base != Base::Incoming)
        {
            aliases[cell.index()] = Some(address);
        }
    }
    let liveness = function.liveness();
    for (index, block) in function.blocks.iter().enumerate() {
        let mut live = liveness.live_out(index);
        live.retain(|cell| aliases[cell.index()].is_some());
        for op in block.ops.iter().rev() {
            op.for_each_write(|cell| _ = live.remove(&cell));
            if op.result.as_memory().is_some() || op.as_call().is_some() || op.is_volatile() {
                live.retain(|cell| {
                    let alias = &mut aliases[cell.index()];
                    alias.take_if(|address| changes(op, &Memory::fixed(*address), aliasing));
                    alias.is_some()
                });
            }
            op.for_each_read(|cell| live.extend(aliases[cell.index()].map(|_| cell)));
        }
    }
    for block in &mut function.blocks {
        block.ops.retain_mut(|op| {
            if as_load(op).is_some_and(|(cell, _)| aliases[cell.index()].is_some()) {
                op.kind = Kind::Alias;
                op.args.clear();
            }
            let source =
                op.args.first().and_then(Operand::as_cell).and_then(|cell| aliases[cell.index()]);
            op.kind != Kind::Move
                || source.is_none_or(|home| op.result != Place::Memory(Memory::fixed(home)))
        });
    }
    function.cells.iter_mut().zip(aliases).for_each(|(info, alias)| info.alias = alias);
}
