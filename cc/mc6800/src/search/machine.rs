//! The moves that every sequence is made of: load, store, evict, address.
//!
//! Each does only what the state makes necessary, keeps the state true, and leaves the carry alone
//! while it is live. Any of them may change X, so a sequence addresses its memory operand last.

use kiln_isa::mc6800::Op::{self, *};

use super::state::{A, B, Flags, Held, Index, State};
use crate::address::{Address, Imm};
use crate::code::{Arg, Cost, Inst};
use crate::mir::{Byte, Cell, Function, Location, Memory, Operand, Word};

pub struct Machine<'a> {
    pub function: &'a Function,
    pub state: State,
    pub cost: Cost,
    pub carry_live: bool,
    /// The instructions, when they are wanted and not just their cost.
    pub code: Option<&'a mut Vec<Inst>>,
}

impl<'a> Machine<'a> {
    pub fn new(function: &'a Function, state: State) -> Machine<'a> {
        Machine { function, state, cost: Cost::default(), carry_live: false, code: None }
    }

    pub fn emit(&mut self, op: Op, arg: Arg) {
        self.push(Inst::new(op, arg));
    }

    pub fn push(&mut self, inst: Inst) {
        self.cost += inst.estimate();
        if !matches!(inst.op, Psha | Pshb | Pula | Pulb | Tsx | Ins | Des) {
            self.state.flags = Flags::Nothing;
        }
        if let Some(code) = &mut self.code {
            code.push(inst);
        }
    }

    /// Emits whichever of `ops` works on `acc`, and notes that the flags describe `acc`.
    pub fn emit_on(&mut self, acc: usize, ops: [Op; 2], arg: Arg) {
        self.emit(ops[acc], arg);
        self.state.flags = Flags::Acc(acc as u8);
    }

    pub fn emit_on_x(&mut self, op: Op, arg: Arg) {
        self.emit(op, arg);
        self.state.flags = Flags::X;
    }

    /// Brings the home of whatever `acc` holds up to date.
    pub fn flush(&mut self, acc: usize) {
        let (Held::Cell(cell), true) = (self.state.acc[acc], self.state.dirty[acc]) else { return };
        let home = self.fixed(self.function.home(cell));
        self.emit_on(acc, [Staa, Stab], home);
        for acc in [A, B] {
            self.state.dirty[acc] &= self.state.acc[acc] != Held::Cell(cell);
        }
    }

    pub fn flush_x(&mut self) {
        if let (Index::Pair(low), true) = (self.state.x, self.state.x_dirty) {
            self.emit_on_x(Stx, Arg::Memory(self.function.home(low).plus(-1)));
            self.state.x_dirty = false;
        }
    }

    /// Brings a cell's home up to date.
    pub fn clean(&mut self, cell: Cell) {
        for acc in [A, B] {
            if self.state.acc[acc] == Held::Cell(cell) {
                self.flush(acc);
            }
        }
        self.release_from_x(cell);
    }

    /// Stores X if it is the only holder of `cell`.
    pub fn release_from_x(&mut self, cell: Cell) {
        if self.state.x_dirty && self.state.half_of_x(self.function, cell).is_some() {
            self.flush_x();
        }
    }

    /// Makes sure that overwriting `acc` loses nothing.
    pub fn evict(&mut self, acc: usize) {
        if self.state.acc[A] != self.state.acc[B] {
            self.flush(acc);
        }
    }

    /// Copies the other accumulator into `acc`.
    pub fn transfer(&mut self, acc: usize) {
        self.emit_on(acc, [Tba, Tab], Arg::None);
        self.state.acc[acc] = self.state.acc[1 - acc];
        self.state.dirty[acc] = self.state.dirty[1 - acc];
    }

    pub fn holds(&self, acc: usize, operand: &Operand) -> bool {
        let name = name_of(operand);
        name != Held::Nothing && self.state.acc[acc] == name
    }

    pub fn load(&mut self, acc: usize, operand: &Operand) {
        if self.holds(acc, operand) {
            return;
        }
        self.evict(acc);
        if self.holds(1 - acc, operand) {
            return self.transfer(acc);
        }
        match (operand.as_number(), self.state.acc[acc]) {
            (Some(0), _) if !self.carry_live => self.emit_on(acc, [Clra, Clrb], Arg::None),
            (Some(new), Held::Number(old)) if new == old.wrapping_add(1) => {
                self.emit_on(acc, [Inca, Incb], Arg::None);
            }
            (Some(new), Held::Number(old)) if new == old.wrapping_sub(1) => {
                self.emit_on(acc, [Deca, Decb], Arg::None);
            }
            _ => {
                let arg = self.argument(operand);
                self.emit_on(acc, [Ldaa, Ldab], arg);
            }
        }
        (self.state.acc[acc], self.state.dirty[acc]) = (name_of(operand), false);
    }

    pub fn load_x(&mut self, word: Word) {
        let name = match word {
            Word::Pair(low) => Index::Pair(low),
            Word::Constant(address) => address.as_number().map_or(Index::Nothing, Index::Number),
        };
        if name != Index::Nothing && name == self.state.x {
            return;
        }
        self.flush_x();
        let arg = self.word_argument(word);
        self.emit_on_x(Ldx, arg);
        self.state.set_x(name);
        if let Word::Pair(low) = word {
            self.state.x_live = [self.function.high_of(low).is_some(), true];
        }
    }

    /// Prepares a word as the operand of `ldx` or `cpx`.
    pub fn word_argument(&mut self, word: Word) -> Arg {
        match word {
            Word::Constant(address) => Arg::Word(address),
            Word::Pair(low) => {
                self.clean_pair(low);
                self.fixed(self.function.home(low).plus(-1))
            }
        }
    }

    pub fn clean_pair(&mut self, low: Cell) {
        self.function.high_of(low).into_iter().for_each(|high| self.clean(high));
        self.clean(low);
    }

    fn load_frame(&mut self) -> u16 {
        if let Index::Frame(depth) = self.state.x {
            return depth;
        }
        self.flush_x();
        self.emit(Tsx, Arg::None);
        self.state.set_x(Index::Frame(self.state.depth));
        if matches!(self.state.flags, Flags::X | Flags::XZero) {
            self.state.flags = Flags::Nothing;
        }
        self.state.depth
    }

    /// Prepares the operand of the next instruction.
    pub fn argument(&mut self, operand: &Operand) -> Arg {
        match operand {
            Operand::Byte(Byte::Imm(imm)) => Arg::Byte(*imm),
            Operand::Byte(Byte::Cell(cell)) => {
                self.clean(*cell);
                self.fixed(self.function.home(*cell))
            }
            Operand::Memory(memory) => self.address(memory),
        }
    }

    pub fn address(&mut self, memory: &Memory) -> Arg {
        match memory.at {
            Location::Fixed(address) => self.fixed(address),
            Location::Indexed { pointer, offset, .. } => {
                self.load_x(self.pointer(pointer));
                Arg::Indexed(offset)
            }
        }
    }

    pub fn pointer(&self, bytes: [Byte; 2]) -> Word {
        self.function.word(bytes).expect("pairing made each pointer a word")
    }

    pub fn fixed(&mut self, address: Address) -> Arg {
        if self.function.is_on_stack(address) {
            Arg::Frame(address, self.load_frame())
        } else {
            Arg::Memory(address)
        }
    }

    /// Loads either accumulator or both.
    pub fn load_accumulators(&mut self, wanted: [Option<Operand>; 2]) {
        let b_wants_a = wanted[B].is_some_and(|operand| self.holds(A, &operand));
        for acc in if b_wants_a { [B, A] } else { [A, B] } {
            if let Some(operand) = &wanted[acc] {
                self.load(acc, operand);
            }
        }
    }

    /// Emits the code for an edge that leads to `target`. Dead cells have been dropped.
    pub fn become_state(&mut self, target: &State) {
        let stays_dirty = |held| [A, B].iter().any(|&a| target.acc[a] == held && target.dirty[a]);
        for acc in [A, B] {
            if !stays_dirty(self.state.acc[acc]) {
                self.flush(acc);
            }
        }
        if self.state.x != target.x || !target.x_dirty {
            self.flush_x();
        }
        self.load_accumulators(target.acc.map(|held| match held {
            Held::Nothing => None,
            Held::Number(number) => Some(Byte::number(number).into()),
            Held::Cell(cell) => Some(cell.into()),
        }));
        match target.x {
            Index::Nothing => {}
            Index::Number(number) => self.load_x(Word::Constant(Address::number(number))),
            Index::Pair(low) => self.load_x(Word::Pair(low)),
            Index::Frame(_) => _ = self.load_frame(),
        }
    }
}

fn name_of(operand: &Operand) -> Held {
    match *operand {
        Operand::Byte(Byte::Cell(cell)) => Held::Cell(cell),
        Operand::Byte(Byte::Imm(Imm::Number(number))) => Held::Number(number),
        _ => Held::Nothing,
    }
}
