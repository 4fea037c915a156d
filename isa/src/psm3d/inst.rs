//! One instruction: its word, its text, and what it reads and writes.

use std::fmt;

use super::table::OPCODES;
use super::{Cond, Extension, Flags, Format, Op, Reg, Special};

/// The last operand, `b`. An immediate is held already extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Imm(i32),
}

/// One instruction. Fields that its [`Format`] does not use hold what [`Inst::new`] gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub cond: Cond,
    pub rd: Reg,
    pub rs: Reg,
    pub b: Operand,
}

impl Inst {
    pub const fn new(op: Op) -> Inst {
        Inst { op, cond: Cond::Al, rd: Reg(0), rs: Reg(0), b: Operand::Imm(0) }
    }

    /// The instruction's word. An immediate outside [`Op::immediates`] is cut to its field.
    pub const fn encode(self) -> u32 {
        let info = self.op.info();
        let (opcode, b) = match (self.b, info.register_opcode) {
            (Operand::Reg(reg), Some(opcode)) => (opcode, reg.0 as u32),
            (Operand::Reg(_), None) => panic!("the operation has no register form"),
            (Operand::Imm(value), _) => (info.immediate_opcode, value as u32),
        };
        let (cond, rd, rs) = (self.cond as u32, self.rd.0 as u32, self.rs.0 as u32);
        let fields = match (info.format, self.b) {
            (Format::Jump, Operand::Imm(_)) => cond << 24 | b & 0xFF_FFFF,
            (Format::Jump, Operand::Reg(_)) => cond << 20 | b << 16,
            (_, Operand::Imm(_)) => rd << 20 | rs << 16 | b & 0xFFFF,
            (_, Operand::Reg(_)) => rd << 20 | rs << 16 | b << 12,
        };
        (opcode as u32) << 24 | fields
    }

    /// The instruction in `word`, or `None` if it is undefined or an unused field is not zero.
    pub fn decode(word: u32) -> Option<Inst> {
        let opcode = if word >> 28 >= 0xE { word >> 24 & 0xF0 } else { word >> 24 };
        let (op, register_form) = OPCODES[opcode as usize]?;
        let reg = |shift: u32| Reg((word >> shift & 15) as u8);
        let cond = |shift: u32| Cond::ALL.get(usize::from(reg(shift).0)).copied();
        let b = match op.info().extension {
            _ if register_form => Operand::Reg(reg(12)),
            Extension::Signed => Operand::Imm(i32::from(word as i16)),
            Extension::Unsigned => Operand::Imm(i32::from(word as u16)),
        };
        let bare = Inst::new(op);
        let inst = match op.info().format {
            Format::Compute | Format::Load | Format::Store => {
                Inst { rd: reg(20), rs: reg(16), b, ..bare }
            }
            Format::Move | Format::FromSpecial => Inst { rd: reg(20), b, ..bare },
            Format::ToSpecial => Inst { rs: reg(16), b, ..bare },
            Format::Jump if register_form => {
                Inst { cond: cond(20)?, b: Operand::Reg(reg(16)), ..bare }
            }
            Format::Jump => {
                Inst { cond: cond(24)?, b: Operand::Imm((word << 8) as i32 >> 8), ..bare }
            }
            Format::Bare => bare,
        };
        let in_range = !matches!(inst.b, Operand::Imm(value) if !op.immediates().contains(&value));
        (in_range && inst.encode() == word).then_some(inst)
    }

    /// The special register of `mfs` or `mts`.
    pub fn special(self) -> Option<Special> {
        match (self.op, self.b) {
            (Op::Mfs | Op::Mts, Operand::Imm(number)) => Special::ALL.get(number as usize).copied(),
            _ => None,
        }
    }

    /// The general registers read, a bit each.
    pub const fn reads(self) -> u16 {
        let b = match self.b {
            Operand::Reg(reg) => 1 << reg.0,
            Operand::Imm(_) => 0,
        };
        match self.op.info().format {
            Format::Compute | Format::Load | Format::ToSpecial => b | 1 << self.rs.0,
            Format::Store => b | 1 << self.rs.0 | 1 << self.rd.0,
            Format::Move | Format::Jump | Format::FromSpecial | Format::Bare => b,
        }
    }

    /// The general register written; a call writes `lr` only when it is taken.
    pub const fn writes(self) -> Option<Reg> {
        match self.op.info().format {
            Format::Compute | Format::Move | Format::Load | Format::FromSpecial => Some(self.rd),
            Format::Jump if matches!(self.op, Op::Call) => Some(Reg::LR),
            Format::Store | Format::Jump | Format::ToSpecial | Format::Bare => None,
        }
    }

    pub fn reads_flags(self) -> bool {
        self.cond != Cond::Al
            || matches!(self.op, Op::Adc | Op::Sbc)
            || (self.op == Op::Mfs && self.special() == Some(Special::Status))
    }

    pub fn sets_flags(self) -> bool {
        self.op.info().flags != Flags::None
            || (self.op == Op::Mts && self.special() == Some(Special::Status))
    }

    /// Where a `jpi` or `calli` at `address` goes.
    pub const fn target(self, address: u32) -> Option<u32> {
        match (self.op.info().format, self.b) {
            (Format::Jump, Operand::Imm(words)) => Some(address.wrapping_add_signed(words << 2)),
            _ => None,
        }
    }
}

/// Prints assembly that gives the same word back; a branch's target reads `.+8`.
impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Inst { op, cond, rd, rs, .. } = *self;
        let info = op.info();
        let name = op.mnemonic(matches!(self.b, Operand::Reg(_)));
        let b = match (self.b, self.special()) {
            (_, Some(special)) => special.name().to_owned(),
            (Operand::Reg(reg), _) => reg.name().to_owned(),
            (Operand::Imm(words), _) if info.format == Format::Jump => format!(".{:+}", words * 4),
            (Operand::Imm(value @ 32..), _) if info.extension == Extension::Unsigned => {
                format!("{value:#x}")
            }
            (Operand::Imm(value), _) => value.to_string(),
        };
        match info.format {
            Format::Compute | Format::Load | Format::Store => write!(f, "{name} {rd}, {rs}, {b}"),
            Format::Move | Format::FromSpecial => write!(f, "{name} {rd}, {b}"),
            Format::ToSpecial => write!(f, "{name} {b}, {rs}"),
            Format::Jump => write!(f, "{name} {cond}, {b}"),
            Format::Bare => f.write_str(&name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_words_print_as_their_source() {
        for (word, text) in [
            (0x2B10_000A, "movi r1, 10"),
            (0x4813_0000, "stwi r1, r3, 0"),
            (0x1A44_4000, "mulr r4, r4, r4"),
            (0xE1FF_FFFB, "jpi ne, .-20"),
            (0x2B30_FF00, "movi r3, -256"),
            (0x1B10_2000, "movr r1, r2"),
            (0x50EF_0000, "jpr al, lr"),
            (0x6303_0001, "mts epc, r3"),
        ] {
            assert_eq!(Inst::decode(word).unwrap().to_string(), text);
        }
    }

    #[test]
    fn undefined_words_do_not_decode() {
        for word in [0, 0xEF00_0000, 0x50F0_0000, 0x1000_0001, 0x2B11_0000, 0x6200_0004] {
            assert_eq!(Inst::decode(word), None, "{word:08X}");
        }
    }
}
