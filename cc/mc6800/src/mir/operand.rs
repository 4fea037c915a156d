//! What an operation of the machine IR reads and writes: cells, constants and bytes of memory.

use super::Cell;
use crate::address::{Address, Base, Imm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    Cell(Cell),
    Imm(Imm),
}

impl Byte {
    pub const ZERO: Byte = Byte::number(0);

    pub const fn number(value: u8) -> Byte {
        Byte::Imm(Imm::Number(value))
    }

    /// The high and low bytes of a constant.
    pub fn halves(address: Address) -> [Byte; 2] {
        [Byte::Imm(address.high()), Byte::Imm(address.low())]
    }

    pub fn as_number(self) -> Option<u8> {
        if let Byte::Imm(Imm::Number(value)) = self { Some(value) } else { None }
    }

    pub fn as_cell(self) -> Option<Cell> {
        if let Byte::Cell(cell) = self { Some(cell) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Fixed(Address),
    /// `offset,x` with the pointer in X, inside `object` if that is known.
    Indexed {
        pointer: [Byte; 2],
        offset: Imm,
        object: Option<Base>,
    },
}

/// An access to one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub at: Location,
    pub volatile: bool,
}

impl Memory {
    pub fn fixed(address: Address) -> Memory {
        Memory { at: Location::Fixed(address), volatile: false }
    }

    pub fn pointer(&self) -> Option<[Byte; 2]> {
        if let Location::Indexed { pointer, .. } = self.at { Some(pointer) } else { None }
    }

    pub fn object(&self) -> Option<Base> {
        match self.at {
            Location::Fixed(address) => Some(address.base).filter(|&base| base != Base::Zero),
            Location::Indexed { object, .. } => object,
        }
    }

    /// Whether no device and no handler can change the byte.
    pub fn is_private(&self) -> bool {
        matches!(self.object(), Some(Base::Scratch | Base::Incoming))
    }

    /// The same access to the following byte.
    pub fn next(&self) -> Option<Memory> {
        let at = match self.at {
            Location::Fixed(address) => Location::Fixed(address.plus(1)),
            Location::Indexed { pointer, offset, object } => {
                Location::Indexed { pointer, offset: offset.next()?, object }
            }
        };
        Some(Memory { at, ..*self })
    }

    pub fn precedes(&self, other: &Memory) -> bool {
        self.next().as_ref() == Some(other)
    }

    /// Whether both go through one pointer, to different bytes.
    pub fn is_beside(&self, other: &Memory) -> bool {
        let (Location::Indexed { offset: a, .. }, Location::Indexed { offset: b, .. }) =
            (self.at, other.at)
        else {
            return false;
        };
        let differ = match (a, b) {
            (Imm::Number(a), Imm::Number(b)) => a != b,
            (Imm::Low(a), Imm::Low(b)) => a.base == b.base && a.offset as u8 != b.offset as u8,
            _ => false,
        };
        differ && self.pointer() == other.pointer()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Byte(Byte),
    Memory(Memory),
}

impl Operand {
    pub fn as_byte(&self) -> Option<Byte> {
        if let Operand::Byte(byte) = *self { Some(byte) } else { None }
    }

    pub fn as_cell(&self) -> Option<Cell> {
        self.as_byte()?.as_cell()
    }

    pub fn as_number(&self) -> Option<u8> {
        self.as_byte()?.as_number()
    }

    pub fn as_memory(&self) -> Option<&Memory> {
        if let Operand::Memory(memory) = self { Some(memory) } else { None }
    }
}

impl From<Byte> for Operand {
    fn from(byte: Byte) -> Operand {
        Operand::Byte(byte)
    }
}

impl From<Cell> for Operand {
    fn from(cell: Cell) -> Operand {
        Operand::Byte(Byte::Cell(cell))
    }
}

/// Where a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Nowhere,
    Cell(Cell),
    Memory(Memory),
}

impl Place {
    pub fn as_operand(&self) -> Option<Operand> {
        match *self {
            Place::Nowhere => None,
            Place::Cell(cell) => Some(cell.into()),
            Place::Memory(memory) => Some(Operand::Memory(memory)),
        }
    }

    pub fn as_memory(&self) -> Option<&Memory> {
        if let Place::Memory(memory) = self { Some(memory) } else { None }
    }
}
