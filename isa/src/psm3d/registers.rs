//! The registers, the flags and the conditions that test them.

use std::fmt;

use super::VECTOR_TABLE_BYTES;

/// The bits of [`Special::Status`] and [`Special::Estatus`]; the others read as zero.
pub mod status {
    pub const C: u32 = 1;
    pub const V: u32 = 2;
    pub const Z: u32 = 4;
    pub const N: u32 = 8;
    /// Set while interrupts may be taken; clear after reset.
    pub const INTERRUPTS: u32 = 16;
    pub const ALL: u32 = 31;
}

/// A general register, 0 to 15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    pub const FP: Reg = Reg(12);
    pub const GP: Reg = Reg(13);
    pub const SP: Reg = Reg(14);
    pub const LR: Reg = Reg(15);

    pub const fn name(self) -> &'static str {
        [
            "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "fp", "gp",
            "sp", "lr",
        ][self.0 as usize]
    }

    /// Reads `r0` to `r15` or an alias, in either case.
    pub fn from_name(name: &[u8]) -> Option<Reg> {
        match *name {
            [b'r' | b'R', digit @ b'0'..=b'9'] => Some(Reg(digit - b'0')),
            [b'r' | b'R', b'1', digit @ b'0'..=b'5'] => Some(Reg(digit - b'0' + 10)),
            [_, _] => (12..16).map(Reg).find(|r| name.eq_ignore_ascii_case(r.name().as_bytes())),
            _ => None,
        }
    }
}

/// The condition of a jump or call, in the order of its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    Al,
}

impl Cond {
    pub const ALL: [Cond; 15] = {
        use Cond::*;
        [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Al]
    };

    pub const fn name(self) -> &'static str {
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"]
            [self as usize]
    }

    pub fn from_name(name: &[u8]) -> Option<Cond> {
        let &[first, second] = name else { return None };
        let lower = [first.to_ascii_lowercase(), second.to_ascii_lowercase()];
        Cond::ALL.into_iter().find(|cond| cond.name().as_bytes() == lower)
    }

    /// The condition that holds exactly when this one does not; `al` has none.
    pub fn opposite(self) -> Option<Cond> {
        Cond::ALL.get(self as usize ^ 1).copied()
    }

    /// Whether the condition holds under the flags in a [`status`] word.
    pub const fn holds(self, flags: u32) -> bool {
        let (n, z) = (flags & status::N != 0, flags & status::Z != 0);
        let (c, v) = (flags & status::C != 0, flags & status::V != 0);
        let even = match self {
            Cond::Eq | Cond::Ne => z,
            Cond::Hs | Cond::Lo => c,
            Cond::Mi | Cond::Pl => n,
            Cond::Vs | Cond::Vc => v,
            Cond::Hi | Cond::Ls => c && !z,
            Cond::Ge | Cond::Lt => n == v,
            Cond::Gt | Cond::Le => !z && n == v,
            Cond::Al => true,
        };
        even == (self as u8 & 1 == 0)
    }
}

/// A register that only `mfs` and `mts` reach. All are zero after reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The flags and the interrupt mask.
    Status,
    /// Where `reti` continues. Its two low bits read as zero.
    Epc,
    /// The status that `reti` restores.
    Estatus,
    /// The address of the vector table. Its five low bits read as zero.
    Vectors,
}

impl Special {
    pub const ALL: [Special; 4] =
        [Special::Status, Special::Epc, Special::Estatus, Special::Vectors];

    pub const fn name(self) -> &'static str {
        ["status", "epc", "estatus", "vectors"][self as usize]
    }

    pub fn from_name(name: &[u8]) -> Option<Special> {
        Special::ALL.into_iter().find(|s| name.eq_ignore_ascii_case(s.name().as_bytes()))
    }

    /// The bits that the register keeps of a value written to it.
    pub const fn mask(self) -> u32 {
        match self {
            Special::Status | Special::Estatus => status::ALL,
            Special::Epc => !3,
            Special::Vectors => !(VECTOR_TABLE_BYTES - 1),
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Cond {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposite_conditions_never_agree() {
        for (cond, flags) in Cond::ALL.into_iter().flat_map(|c| (0..16).map(move |f| (c, f))) {
            assert_ne!(cond.holds(flags), cond.opposite().is_some_and(|o| o.holds(flags)));
        }
    }
}
