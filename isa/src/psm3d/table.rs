//! The table of operations: their opcodes, operands and timing.

use super::{BRANCH_REACH, Special};

/// The operands that an operation takes, in assembly order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `rd, rs, b`, writing `rd`.
    Compute,
    /// `rd, b`.
    Move,
    /// `rd, rs, b`: `rd = memory[rs + b]`.
    Load,
    /// `rd, rs, b`: `memory[rs + b] = rd`.
    Store,
    /// `cond, b`, where `b` is a register or an offset in words from the instruction.
    Jump,
    /// `rd, special`, where `b` is the number of a [`Special`].
    FromSpecial,
    /// `special, rs`, where `b` is the number of a [`Special`].
    ToSpecial,
    Bare,
}

/// How the 16-bit immediate is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Signed,
    Unsigned,
}

/// The flags that an operation sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    None,
    Nz,
    Nzcv,
}

/// One row of the instruction table.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// The mnemonic, less the `r` or `i` of an operation that has both forms.
    pub name: &'static str,
    pub register_opcode: Option<u8>,
    /// The opcode of the immediate form, or of the only form.
    pub immediate_opcode: u8,
    pub format: Format,
    pub extension: Extension,
    pub flags: Flags,
    /// Whether the next instruction can read the result without waiting a cycle.
    pub forwarded: bool,
    /// Cycles with no wait, miss or conditional jump's penalty.
    pub cycles: u32,
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $op:ident $name:literal $register:expr, $immediate:literal
       $format:ident $extension:ident $flags:ident $forwarded:literal $cycles:literal;)*) => {
        /// An operation, in either its register or its immediate form.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $op,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op,)*];
        }

        const TABLE: &[Info] = &[$(Info {
            name: $name,
            register_opcode: $register,
            immediate_opcode: $immediate,
            format: Format::$format,
            extension: Extension::$extension,
            flags: Flags::$flags,
            forwarded: $forwarded,
            cycles: $cycles,
        },)*];
    };
}

instructions! {
    Add   "add"   Some(0x10), 0x20 Compute     Signed   Nzcv true  1;
    Sub   "sub"   Some(0x11), 0x21 Compute     Signed   Nzcv true  1;
    Adc   "adc"   Some(0x12), 0x22 Compute     Signed   Nzcv true  1;
    Sbc   "sbc"   Some(0x13), 0x23 Compute     Signed   Nzcv true  1;
    And   "and"   Some(0x14), 0x24 Compute     Unsigned Nz   true  1;
    Or    "or"    Some(0x15), 0x25 Compute     Unsigned Nz   true  1;
    Xor   "xor"   Some(0x16), 0x26 Compute     Unsigned Nz   true  1;
    Shl   "shl"   Some(0x17), 0x27 Compute     Unsigned None false 1;
    Shr   "shr"   Some(0x18), 0x28 Compute     Unsigned None false 1;
    Sar   "sar"   Some(0x19), 0x29 Compute     Unsigned None false 1;
    Mul   "mul"   Some(0x1A), 0x2A Compute     Signed   None false 3;
    Mov   "mov"   Some(0x1B), 0x2B Move        Signed   None true  1;
    Movhi "movhi" None,       0x2C Move        Unsigned None true  1;
    Ldw   "ldw"   Some(0x30), 0x40 Load        Signed   None false 1;
    Ldh   "ldh"   Some(0x31), 0x41 Load        Signed   None false 1;
    Ldsh  "ldsh"  Some(0x32), 0x42 Load        Signed   None false 1;
    Ldb   "ldb"   Some(0x33), 0x43 Load        Signed   None false 1;
    Ldsb  "ldsb"  Some(0x34), 0x44 Load        Signed   None false 1;
    Stw   "stw"   Some(0x38), 0x48 Store       Signed   None true  1;
    Sth   "sth"   Some(0x39), 0x49 Store       Signed   None true  1;
    Stb   "stb"   Some(0x3A), 0x4A Store       Signed   None true  1;
    Jp    "jp"    Some(0x50), 0xE0 Jump        Signed   None true  1;
    Call  "call"  Some(0x51), 0xF0 Jump        Signed   None true  1;
    Nop   "nop"   None,       0x01 Bare        Unsigned None true  1;
    /// Masks interrupts.
    Di    "di"    None,       0x60 Bare        Unsigned None true  1;
    /// Unmasks interrupts; one may be taken before the next instruction.
    Ei    "ei"    None,       0x61 Bare        Unsigned None true  1;
    /// Moves from a special register.
    Mfs   "mfs"   None,       0x62 FromSpecial Unsigned None true  1;
    /// Moves to a special register; a move to `status` sets the flags and the mask.
    Mts   "mts"   None,       0x63 ToSpecial   Unsigned None true  1;
    /// Returns from an interrupt: `pc = epc`, `status = estatus`.
    Reti  "reti"  None,       0x64 Bare        Unsigned Nzcv true  2;
    /// Idles until an interrupt line is raised, whether or not interrupts are masked.
    Wait  "wait"  None,       0x65 Bare        Unsigned None true  1;
    /// Empties the instruction cache, a line a cycle. The data cache is never stale.
    Icinv "icinv" None,       0x66 Bare        Unsigned None true  257;
}

impl Op {
    pub const fn info(self) -> &'static Info {
        &TABLE[self as usize]
    }

    /// The whole mnemonic of the register or the immediate form.
    pub fn mnemonic(self, register_form: bool) -> String {
        let suffix = match self.info().register_opcode {
            None => "",
            Some(_) if register_form => "r",
            Some(_) => "i",
        };
        format!("{}{suffix}", self.info().name)
    }

    /// The values that the immediate form can hold.
    pub const fn immediates(self) -> std::ops::Range<i32> {
        match (self.info().format, self.info().extension) {
            (Format::Jump, _) => BRANCH_REACH,
            (Format::Bare, _) => 0..1,
            (Format::FromSpecial | Format::ToSpecial, _) => 0..Special::ALL.len() as i32,
            (_, Extension::Signed) => -0x8000..0x8000,
            (_, Extension::Unsigned) => 0..0x1_0000,
        }
    }

    /// How many bytes a load or store moves.
    pub const fn access_bytes(self) -> Option<u32> {
        match self {
            Op::Ldw | Op::Stw => Some(4),
            Op::Ldh | Op::Ldsh | Op::Sth => Some(2),
            Op::Ldb | Op::Ldsb | Op::Stb => Some(1),
            _ => None,
        }
    }
}

/// The operation of each opcode, and whether it is the register form.
pub(super) const OPCODES: [Option<(Op, bool)>; 256] = {
    let mut opcodes = [None; 256];
    let mut row = 0;
    while row < TABLE.len() {
        opcodes[TABLE[row].immediate_opcode as usize] = Some((Op::ALL[row], false));
        if let Some(opcode) = TABLE[row].register_opcode {
            opcodes[opcode as usize] = Some((Op::ALL[row], true));
        }
        row += 1;
    }
    opcodes
};
