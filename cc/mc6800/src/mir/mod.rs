//! The machine IR: operations on single bytes, with the carry explicit.
//!
//! A value of the IR becomes one [`Cell`] per byte, so that a byte that is constant, unused or only
//! moved costs nothing. A cell has a home in memory; registers appear only in the search.
//!
//! A function starts in SSA form and leaves it in [`coalesce`]. Throughout:
//! - the last operation of a block, and no other, is an exit;
//! - only a `Jump` passes arguments;
//! - an operation that reads the carry takes it from the nearest earlier one of its block that
//!   computes a carry.

mod call;
mod coalesce;
mod expand;
mod flow;
mod fold;
mod op;
mod operand;
mod pair;
mod simplify;

pub use call::*;
pub use op::*;
pub use operand::*;

use kiln_ir::Id;

use crate::address::{Address, Base, Imm};
use crate::liveness::{Liveness, Summary};

kiln_ir::define_id!(pub Cell, "c");

/// What lies next to a cell's home, so that X can load both at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Neighbour {
    #[default]
    None,
    /// This is the low byte of a word, and that the high.
    High(Cell),
    /// This is the high byte of a word, and that the low.
    Low(Cell),
    /// This is the low byte of a word whose high byte is loaded with the program.
    Constant(Imm),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CellInfo {
    /// Memory that holds the value for as long as it is needed, and so serves as its home.
    pub alias: Option<Address>,
    pub neighbour: Neighbour,
}

/// Two bytes that X can load with one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// This cell and the neighbour before it.
    Pair(Cell),
    Constant(Address),
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: usize,
    pub frequency: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Cell>,
    pub ops: Vec<Op>,
    /// For a branch: where it goes if the test holds, then if it fails.
    pub edges: Vec<Edge>,
    /// Expected executions in a run of the program.
    pub frequency: f32,
}

impl Block {
    pub fn exit(&self) -> &Op {
        self.ops.last().expect("a block ends with an exit")
    }

    pub fn exit_mut(&mut self) -> &mut Op {
        self.ops.last_mut().expect("a block ends with an exit")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The first is the entry, which no edge leads to.
    pub blocks: Vec<Block>,
    pub cells: Vec<CellInfo>,
    /// The high and low bytes of each word of the source, which are best kept together.
    pub words: Vec<[Cell; 2]>,
    /// Whether homes are on the stack rather than at fixed addresses.
    pub stack_homes: bool,
    /// Whether the arguments on the stack are within easy reach, and so may serve as homes.
    pub near_arguments: bool,
    /// Whether a call returns twice, which makes the flow graph incomplete.
    pub calls_setjmp: bool,
}

impl Function {
    /// Takes the function from lowering to the form that the search reads.
    pub fn prepare(&mut self, memory: &dyn Aliasing) {
        flow::remove_unreachable(self);
        simplify::run(self);
        flow::tidy(self);
        fold::run(self, memory);
        pair::run(self);
        coalesce::run(self);
        flow::hoist_edge_moves(self);
        flow::tidy(self);
        expand::run(self);
    }

    pub fn new_cell(&mut self) -> Cell {
        self.cells.push(CellInfo::default());
        Cell(self.cells.len() as u32 - 1)
    }

    /// Makes the homes of two cells adjacent.
    pub fn join(&mut self, high: Cell, low: Cell) {
        self.cells[high.index()].neighbour = Neighbour::Low(low);
        self.cells[low.index()].neighbour = Neighbour::High(high);
    }

    pub fn new_pair(&mut self) -> [Cell; 2] {
        let [high, low] = [self.new_cell(), self.new_cell()];
        self.join(high, low);
        [high, low]
    }

    pub fn home(&self, cell: Cell) -> Address {
        self.cells[cell.index()].alias.unwrap_or(Base::Cell(cell).into())
    }

    /// The cell that is the high byte of the pair that ends with `low`.
    pub fn high_of(&self, low: Cell) -> Option<Cell> {
        match self.cells[low.index()].neighbour {
            Neighbour::High(high) => Some(high),
            _ => None,
        }
    }

    pub fn word(&self, [high, low]: [Byte; 2]) -> Option<Word> {
        let (wanted, low) = match (high, low) {
            (Byte::Imm(high), Byte::Imm(low)) => {
                return Address::from_halves(high, low).map(Word::Constant);
            }
            (Byte::Cell(_), Byte::Imm(_)) => return None,
            (Byte::Imm(high), Byte::Cell(low)) => (Neighbour::Constant(high), low),
            (Byte::Cell(high), Byte::Cell(low)) => (Neighbour::High(high), low),
        };
        (self.cells[low.index()].neighbour == wanted).then_some(Word::Pair(low))
    }

    /// Whether reaching `address` takes a `tsx`.
    pub fn is_on_stack(&self, address: Address) -> bool {
        match address.base {
            Base::StackSlot(_) | Base::Incoming => true,
            Base::Cell(_) => self.stack_homes,
            _ => false,
        }
    }

    /// Whether `first` and `second` fetch the halves of a word into a pair through one pointer.
    /// They count as one operation, so the pair may be the pointer itself.
    pub fn is_word_load(&self, first: &Op, second: &Op) -> bool {
        let fetch = |op: &Op| match (&op.kind, op.result, op.args.first()) {
            (Kind::Move, Place::Cell(cell), Some(&Operand::Memory(from))) => Some((cell, from)),
            _ => None,
        };
        fetch(first).zip(fetch(second)).is_some_and(|((high, from), (low, next))| {
            self.high_of(low) == Some(high) && from.precedes(&next) && from.pointer().is_some()
        })
    }

    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.edges.iter().for_each(|edge| predecessors[edge.to].push(index));
        }
        predecessors
    }

    pub fn liveness(&self) -> Liveness {
        let summarize = |block: &Block| {
            let mut summary = Summary::new(block.edges.iter().map(|edge| edge.to).collect());
            block.parameters.iter().for_each(|&cell| summary.write(cell));
            for op in &block.ops {
                op.for_each_read(|cell| summary.read(cell));
                op.for_each_write(|cell| summary.write(cell));
            }
            summary
        };
        Liveness::solve(self.blocks.iter().map(summarize).collect())
    }

    /// How many times each cell is read.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.cells.len()];
        for op in self.blocks.iter().flat_map(|block| &block.ops) {
            op.for_each_read(|cell| counts[cell.index()] += 1);
        }
        counts
    }
}

/// For each operation, whether a later one reads the carry that it computes.
pub fn carries_used(ops: &[Op]) -> Vec<bool> {
    let mut used = vec![false; ops.len()];
    let mut wanted = false;
    for (index, op) in ops.iter().enumerate().rev() {
        if op.kind.computes_carry() {
            used[index] = std::mem::take(&mut wanted);
        }
        wanted |= op.kind.reads_carry();
    }
    used
}

/// What the whole program shows about memory.
pub trait Aliasing: Sync {
    /// Whether nothing ever writes to the object.
    fn is_constant(&self, object: Base) -> bool;

    /// Whether a pointer of unknown origin may point into the object.
    fn is_exposed(&self, object: Base) -> bool;

    /// Whether two accesses may touch one byte, given that one of them writes.
    fn overlap(&self, a: &Memory, b: &Memory) -> bool {
        if let (Location::Fixed(a), Location::Fixed(b)) = (a.at, b.at) {
            return a == b;
        }
        match (a.object(), b.object()) {
            (Some(a), Some(b)) => a == b,
            (Some(known), None) | (None, Some(known)) => {
                self.is_exposed(known) && !self.is_constant(known)
            }
            (None, None) => true,
        }
    }
}
