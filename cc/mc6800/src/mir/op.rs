//! The operations of the machine IR.

use kiln_ir::Line;
use kiln_isa::mc6800::Op as Mnemonic;

use super::{Byte, Call, Cell, Location, Memory, Operand, Place};

/// What a branch tests. A mnemonic names the branch that is taken when the test holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Two bytes. `bmi` and `bpl` come only with a second operand of zero.
    Compare(Mnemonic),
    /// The top bytes of a wide subtraction, with the borrow from below.
    Borrow(Mnemonic),
    /// Two bytes have a set bit in common.
    Bits,
    Carry,
    /// Four operands, none in memory: two words, each with its high byte first, are equal.
    WordsEqual,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Move,
    Add,
    Adc,
    Sub,
    Sbc,
    And,
    Or,
    Xor,
    Asl,
    Rol,
    Lsr,
    Asr,
    Ror,
    SetCarry,
    /// Defines a cell as what its alias holds now. No code.
    Alias,
    Push,
    Pull,
    /// Takes this many bytes of stack, or gives them back.
    Reserve(i16),
    Call(Box<Call>),
    Jump,
    Branch(Test),
    /// Jumps through the word whose first byte is the operand; edges are in the table's order.
    Table(u32),
    /// Control goes no further: it has returned, or cannot get here.
    Stop,
}

impl Kind {
    pub fn reads_carry(&self) -> bool {
        use Kind::*;
        matches!(self, Adc | Sbc | Rol | Ror | Branch(Test::Borrow(_) | Test::Carry))
    }

    pub fn computes_carry(&self) -> bool {
        use Kind::*;
        matches!(self, Add | Adc | Sub | Sbc | Asl | Rol | Lsr | Asr | Ror | SetCarry)
    }

    pub fn is_shift(&self) -> bool {
        matches!(self, Kind::Asl | Kind::Rol | Kind::Lsr | Kind::Asr | Kind::Ror)
    }

    pub fn commutes(&self) -> bool {
        matches!(self, Kind::Add | Kind::Adc | Kind::And | Kind::Or | Kind::Xor)
    }

    /// Whether this computes a byte from its operands and does nothing else.
    pub fn is_arithmetic(&self) -> bool {
        self.computes_carry() || matches!(self, Kind::Move | Kind::And | Kind::Or | Kind::Xor)
    }

    pub fn is_exit(&self) -> bool {
        matches!(self, Kind::Jump | Kind::Branch(_) | Kind::Table(_) | Kind::Stop)
    }
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: Kind,
    pub result: Place,
    pub args: Vec<Operand>,
    pub line: Line,
}

impl Op {
    pub fn copy(to: Cell, from: Byte, line: Line) -> Op {
        Op { kind: Kind::Move, result: Place::Cell(to), args: vec![from.into()], line }
    }

    /// The cells of a move from one to another, destination first.
    pub fn as_copy(&self) -> Option<(Cell, Cell)> {
        match (&self.kind, self.result) {
            (Kind::Move, Place::Cell(to)) => Some((to, self.args[0].as_cell()?)),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// Whether a read-modify-write instruction could do this, were its result and first operand
    /// the same byte of memory.
    pub fn suits_memory(&self, carry_used: bool) -> bool {
        match (&self.kind, self.args.get(1).and_then(Operand::as_number)) {
            (Kind::Add, Some(1 | 0xFF)) | (Kind::Adc | Kind::Sbc, Some(0)) => !carry_used,
            (Kind::Xor, Some(0xFF)) => true,
            (kind, _) => kind.is_shift(),
        }
    }

    pub fn memories(&self) -> impl Iterator<Item = &Memory> {
        self.args.iter().filter_map(Operand::as_memory).chain(self.result.as_memory())
    }

    pub fn is_volatile(&self) -> bool {
        self.memories().any(|memory| memory.volatile)
    }

    pub fn for_each_read(&self, mut visit: impl FnMut(Cell)) {
        let mut byte = |byte: &Byte| byte.as_cell().into_iter().for_each(&mut visit);
        self.args.iter().filter_map(Operand::as_byte).for_each(|arg| byte(&arg));
        self.memories().filter_map(Memory::pointer).flatten().for_each(|half| byte(&half));
        if let Some(call) = self.as_call() {
            call.inputs.iter().chain(&call.stack.pushes).chain(&call.own_arguments).for_each(byte);
            call.reads.iter().copied().for_each(visit);
        }
    }

    pub fn for_each_write(&self, mut visit: impl FnMut(Cell)) {
        if let Place::Cell(cell) = self.result {
            visit(cell);
        }
        if let Some(call) = self.as_call() {
            call.outputs
                .iter()
                .chain(&call.writes)
                .chain(&call.stack.pulls)
                .copied()
                .for_each(visit);
        }
    }

    /// Visits each word that must be loaded into X.
    pub fn for_each_pointer_mut(&mut self, mut visit: impl FnMut(&mut [Byte; 2])) {
        let read = self.args.iter_mut().filter_map(|arg| match arg {
            Operand::Memory(memory) => Some(memory),
            Operand::Byte(_) => None,
        });
        let written =
            if let Place::Memory(memory) = &mut self.result { Some(memory) } else { None };
        for memory in read.chain(written) {
            if let Location::Indexed { pointer, .. } = &mut memory.at {
                visit(pointer);
            }
        }
        if let Kind::Call(call) = &mut self.kind {
            call.inputs.x.iter_mut().for_each(visit);
        }
    }

    /// Visits each byte that is read, except those that a call reads from their homes.
    pub fn for_each_byte_mut(&mut self, mut visit: impl FnMut(&mut Byte)) {
        self.for_each_pointer_mut(|pointer| pointer.iter_mut().for_each(&mut visit));
        for arg in &mut self.args {
            if let Operand::Byte(byte) = arg {
                visit(byte);
            }
        }
        if let Kind::Call(call) = &mut self.kind {
            let registers = call.inputs.acc.iter_mut().flatten();
            registers.chain(&mut call.stack.pushes).chain(&mut call.own_arguments).for_each(visit);
        }
    }

    pub fn rename(&mut self, new_name: impl Fn(Cell) -> Cell) {
        self.for_each_byte_mut(|byte| {
            if let Byte::Cell(cell) = byte {
                *cell = new_name(*cell);
            }
        });
        if let Place::Cell(cell) = &mut self.result {
            *cell = new_name(*cell);
        }
        if let Kind::Call(call) = &mut self.kind {
            let homes = call.reads.iter_mut().chain(&mut call.writes);
            for cell in homes.chain(call.outputs.iter_mut()).chain(&mut call.stack.pulls) {
                *cell = new_name(*cell);
            }
        }
    }
}
