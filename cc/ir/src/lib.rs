//! Kiln's intermediate representation: SSA with block parameters and exact integer widths.
//!
//! ```text
//! function export @sum -> i16 {
//! b0(%0: i16, %1: i16):
//!     jump b1(%0, 0:i16)
//! b1(%2: i16, %3: i16):
//!     %4 = load.i8 %2 align 1
//!     %5 = zext.i16 %4
//!     %6 = add.i16 %3, %5
//!     %7 = offset %2, 1
//!     %8 = cmp.ne.i16 %7, %1
//!     branch %8, b1(%7, %6), b2
//! b2:
//!     return %6
//! }
//! ```
//!
//! A [`Module`] holds [`Symbol`]s, which name functions and data. A [`Function`] holds [`Block`]s, each
//! with parameters, instructions and one [`Terminator`]. Everything that can be an operand is a
//! [`Value`], defined by an [`Op`]: a constant, a block parameter or an instruction. Constants and the
//! addresses of symbols and stack slots stand in no block and are interned, so equal ones are the same
//! value. Pointers are integers of the target's width.
//!
//! There are no use lists. A pass notes its replacements in a [`Substitution`] and applies them in one
//! sweep, and computes the [`analysis`] it needs from the function as it stands.

pub mod analysis;
mod builder;
mod edit;
pub mod emit;
pub mod eval;
mod function;
mod id;
pub mod interpret;
mod line;
mod merge;
mod module;
mod op;
mod sets;
mod target;
mod terminator;
pub mod text;
mod types;
pub mod vector;
mod verify;

pub use builder::Builder;
pub use edit::Substitution;
pub use function::{Attributes, BlockData, Function, Inlining, SlotData};
pub use id::{Block, Id, IdVec, Loop, Slot, Symbol, Value};
pub use line::Line;
pub use merge::DuplicateSymbol;
pub use module::{Data, DataAddress, Definition, Linkage, Module, SymbolData, Symbols};
pub use op::{Access, Aggregate, Asm, BinaryOp, Call, Condition, Convention, Op, Passing, UnaryOp};
pub use sets::Sets;
pub use target::{CodegenError, CodegenOptions, Cost, Level, Target};
pub use terminator::{CaseOdds, Edge, Terminator};
pub use types::{DataModel, Layout, Type};
pub use verify::{verify, verify_function};
