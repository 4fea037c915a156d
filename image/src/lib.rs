//! The files that the tools hand to each other: objects, archives, linked images, ROM formats and
//! board descriptions. This crate knows no tool.

pub mod archive;
pub mod board;
mod elf;
mod error;
mod image;
mod input;
mod object;
mod output;
pub mod profile;
mod relocation;
pub mod rom;
mod verify;

pub use board::{Board, Region};
pub use elf::is_elf;
pub use error::{Error, Result};
pub use image::{Image, ImageSection, ImageSymbol, LineRange, Segment};
pub use input::{MAX_FILE_BYTES, read_file, read_standard_input};
pub use object::{
    Binding, Definition, LineRow, Object, Section, SectionId, SectionKind, StackNote, Symbol,
    SymbolId, SymbolKind, Vector,
};
pub use output::{check_outputs, remove_output, write_atomically, write_together};
pub use profile::Profile;
pub use relocation::{Relocation, RelocationKind};
