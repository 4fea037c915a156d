//! The PSM3D instruction set.
//!
//! ```text
//!            31     24 23  20 19  16 15  12 11        0
//! register  |   op    |  rd  |  rs  |  rt  |     0     |
//! immediate |   op    |  rd  |  rs  |       imm16      |
//! branch    | E/F|cond|  signed offset, in words       |
//! ```
//!
//! Unused fields are zero, so [`Inst::decode`] and [`Inst::encode`] are inverses.
//!
//! # Interrupts
//!
//! Between two instructions, if [`status::INTERRUPTS`] is set and a line `n` (1 to 7, the lowest
//! wins) is raised, the machine copies the next instruction's address to [`Special::Epc`] and the
//! status to [`Special::Estatus`], masks interrupts and continues at [`Special::Vectors`] + 4 `n`.
//! `reti` undoes that. Slot 0 of the table is left for the reset jump.

mod inst;
mod registers;
mod table;

pub use inst::{Inst, Operand};
pub use registers::{Cond, Reg, Special, status};
pub use table::{Extension, Flags, Format, Info, Op};

/// Extra cycles of an instruction-cache miss, or of a load that misses the data cache.
pub const MISS_CYCLES: u32 = 27;
/// Extra cycles of a store that misses the data cache.
pub const STORE_MISS_CYCLES: u32 = 1;
/// The cycles of entering an interrupt, before the first instruction of its vector.
pub const INTERRUPT_CYCLES: u32 = 2;
/// The size of each of the two direct-mapped caches.
pub const CACHE_BYTES: u32 = 4096;
pub const LINE_BYTES: u32 = 16;
/// The size and alignment of the vector table.
pub const VECTOR_TABLE_BYTES: u32 = 32;
/// The offsets, in words, that `jpi` and `calli` reach.
pub const BRANCH_REACH: std::ops::Range<i32> = -(1 << 23)..1 << 23;
