//! The instruction sets of PSM3D and the MC6800.
//!
//! Each machine has one table, from which encoding, decoding, timing and printing all derive, so
//! the assembler, the simulator, the disassembler and the cost models cannot disagree.

pub mod mc6800;
pub mod psm3d;

use std::fmt;
use std::str::FromStr;

/// A machine that Kiln can assemble, link and simulate for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Arch {
    Psm3d,
    Mc6800,
}

impl Arch {
    pub const ALL: [Arch; 2] = [Arch::Psm3d, Arch::Mc6800];

    /// The name that `--target` and board files use.
    pub const fn name(self) -> &'static str {
        match self {
            Arch::Psm3d => "psm3d",
            Arch::Mc6800 => "mc6800",
        }
    }

    pub const fn is_big_endian(self) -> bool {
        matches!(self, Arch::Mc6800)
    }

    /// What a C name starts with in assembly.
    pub const fn c_prefix(self) -> &'static str {
        match self {
            Arch::Psm3d => "",
            Arch::Mc6800 => "_",
        }
    }

    /// The width of an address, in bytes.
    pub const fn address_bytes(self) -> u32 {
        match self {
            Arch::Psm3d => 4,
            Arch::Mc6800 => 2,
        }
    }

    /// What the address of every instruction is a multiple of.
    pub const fn code_alignment(self) -> u32 {
        match self {
            Arch::Psm3d => 4,
            Arch::Mc6800 => 1,
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Arch::ALL
            .into_iter()
            .find(|arch| arch.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("unknown target `{name}`; the targets are psm3d and mc6800"))
    }
}
