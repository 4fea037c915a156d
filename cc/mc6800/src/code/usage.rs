//! Which homes a function's finished code touches, how often, and which are needed at the same time.
//!
//! Most cells never leave a register, so this is worked out after the search rather than before.

use std::collections::BTreeMap;

use kiln_ir::Id;
use kiln_isa::mc6800::Op::*;
use rustc_hash::FxHashMap;

use super::{Arg, Code, Cost, Goal, Inst};
use crate::address::{Address, Base, Imm};
use crate::liveness::{CellSet, Liveness, Summary};
use crate::mir::{Call, Cell, Function, Neighbour, Target};

/// What the direct page saves on one access.
const DIRECT_SAVING: Cost = Cost { cycles: 1.0, bytes: 1.0 };

/// Bytes that are placed as one: a cell, a pair or a slot.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub size: u32,
    /// The constant byte that must come before it.
    pub prefix: Option<Imm>,
    /// What placing it in the direct page would save.
    pub weight: f32,
    pub conflicts: Vec<usize>,
    /// The calls that it is live across, as indices into [`Code::calls`].
    pub crosses: Vec<u32>,
    /// Whether it is live throughout, and so conflicts with everything.
    pub permanent: bool,
    /// Whether callers store into it.
    pub parameter: bool,
}

#[derive(Default)]
pub struct Usage {
    pub units: Vec<Unit>,
    /// The unit of each cell or slot that has one, and its offset there.
    pub places: FxHashMap<Base, (usize, u32)>,
    /// The cells of the parameters that are passed in the frame.
    pub parameters: Vec<Cell>,
    /// What the direct page would save on each thing outside the frame.
    pub outside: BTreeMap<Base, f32>,
}

/// The cells that an instruction reads and those that it writes.
fn accesses(function: &Function, calls: &[Call], inst: &Inst) -> [Vec<Cell>; 2] {
    let cells = match inst.arg {
        Arg::Call(call) => {
            return [calls[call as usize].reads.clone(), calls[call as usize].writes.clone()];
        }
        Arg::Memory(Address { base: Base::Cell(cell), offset })
        | Arg::Frame(Address { base: Base::Cell(cell), offset }, _) => {
            function.high_of(cell).filter(|_| offset < 0).into_iter().chain([cell]).collect()
        }
        _ => Vec::new(),
    };
    match inst.op {
        Staa | Stab | Stx | Clr => [Vec::new(), cells],
        Inc | Dec | Com | Asl | Rol | Lsr | Asr | Ror => [cells.clone(), cells],
        _ => [cells, Vec::new()],
    }
}

fn liveness(function: &Function, code: &Code) -> Liveness {
    let summarize = |block: &super::Block| {
        let mut summary = Summary::new(block.exit.targets().to_vec());
        for [reads, writes] in block.insts.iter().map(|inst| accesses(function, &code.calls, inst))
        {
            reads.into_iter().for_each(|cell| summary.read(cell));
            writes.into_iter().for_each(|cell| summary.write(cell));
        }
        summary
    };
    Liveness::solve(code.blocks.iter().map(summarize).collect())
}

impl Usage {
    pub fn new(function: &Function, code: &Code, slot_sizes: &[u32], goal: Goal) -> Usage {
        let mut usage = Usage::default();
        usage.find_words(function, code);
        for block in &code.blocks {
            let saving = goal.prices(block.frequency).of(DIRECT_SAVING);
            for inst in &block.insts {
                for cell in accesses(function, &code.calls, inst).concat() {
                    usage.unit(Base::Cell(cell), 1);
                }
                let weight = if inst.has_direct_form() && matches!(inst.arg, Arg::Memory(_)) {
                    saving
                } else {
                    0.0
                };
                inst.arg
                    .address()
                    .into_iter()
                    .for_each(|address| usage.weigh(address.base, weight, slot_sizes));
            }
        }
        for call in &code.calls {
            call.clone()
                .addresses_mut()
                .for_each(|address| usage.weigh(address.base, 0.0, slot_sizes));
        }
        for prefix in
            usage.units.iter().filter_map(|unit| unit.prefix?.address()).collect::<Vec<_>>()
        {
            usage.weigh(prefix.base, 0.0, slot_sizes);
        }
        for &cell in &usage.parameters {
            usage.units[usage.places[&Base::Cell(cell)].0].parameter = true;
        }
        usage.find_conflicts(function, code);
        usage
    }

    fn unit(&mut self, base: Base, size: u32) -> &mut Unit {
        let (index, _) = *self.places.entry(base).or_insert_with(|| {
            self.units.push(Unit { size, ..Unit::default() });
            (self.units.len() - 1, 0)
        });
        &mut self.units[index]
    }

    /// Makes the units of the pairs that are used as words. The halves of the others may lie apart.
    fn find_words(&mut self, function: &Function, code: &Code) {
        let mut words = Vec::new();
        for call in &code.calls {
            words.extend(call.writes.iter().filter(|&&cell| {
                function.high_of(cell).is_some_and(|high| call.writes.contains(&high))
            }));
            if call.target == Target::Entry {
                self.parameters.clone_from(&call.writes);
            }
        }
        words.extend(code.insts().filter_map(|inst| match inst.arg.address()? {
            Address { base: Base::Cell(low), offset: -1 } => Some(low),
            _ => None,
        }));
        for low in words {
            match function.cells[low.index()].neighbour {
                Neighbour::High(high) => {
                    self.unit(Base::Cell(high), 2);
                    self.places.insert(Base::Cell(low), (self.places[&Base::Cell(high)].0, 1));
                }
                Neighbour::Constant(prefix) => self.unit(Base::Cell(low), 1).prefix = Some(prefix),
                _ => unreachable!("only the low byte of a pair is addressed as a word"),
            }
        }
    }

    fn weigh(&mut self, base: Base, weight: f32, slot_sizes: &[u32]) {
        match base {
            Base::Cell(_) => self.unit(base, 1).weight += weight,
            Base::Slot(_, slot) | Base::StackSlot(slot) => {
                let unit = self.unit(base, slot_sizes[slot as usize].max(1));
                (unit.weight, unit.permanent) = (unit.weight + weight, true);
            }
            _ => *self.outside.entry(base).or_default() += weight,
        }
    }

    fn find_conflicts(&mut self, function: &Function, code: &Code) {
        let liveness = liveness(function, code);
        let mut conflicts = vec![rustc_hash::FxHashSet::default(); self.units.len()];
        let unit_of = |cell: &Cell| self.places[&Base::Cell(*cell)].0;
        for (index, block) in code.blocks.iter().enumerate() {
            let mut live: CellSet = liveness.live_out(index);
            for inst in block.insts.iter().rev() {
                let [reads, writes] = accesses(function, &code.calls, inst);
                live.extend(&writes);
                for written in writes.iter().map(unit_of) {
                    for other in live.iter().map(unit_of).filter(|&other| other != written) {
                        conflicts[written].insert(other);
                        conflicts[other].insert(written);
                    }
                }
                writes.iter().for_each(|cell| _ = live.remove(cell));
                if let Arg::Call(call) = inst.arg {
                    live.iter().for_each(|cell| self.units[unit_of(cell)].crosses.push(call));
                }
                live.extend(reads);
            }
        }
        for (unit, conflicts) in self.units.iter_mut().zip(conflicts) {
            unit.conflicts = conflicts.into_iter().collect();
            // Any call may be the one that returns twice, and find what it left.
            unit.permanent |= function.calls_setjmp && !unit.crosses.is_empty();
        }
    }
}
