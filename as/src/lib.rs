//! The assembler: one core, a syntax per dialect and an encoder per target.
//!
//! The source is read once. Each statement ([`syntax`]) appends to a section ([`section`]): what is
//! known goes in as bytes, a field whose value comes later becomes a fixup, and a piece whose size
//! comes later becomes a stretch. Then [`layout`] sizes the stretches, [`field`] fills the fixups
//! that it can, and [`output`] hands the rest to the linker as relocations.

mod assembler;
mod cursor;
mod data;
mod directives;
mod disassemble;
pub mod dump;
mod error;
mod expr;
mod field;
mod input;
mod layout;
mod lines;
mod listing;
mod macros;
mod markers;
mod output;
mod relax;
mod section;
mod symbols;
mod syntax;
mod target;

use std::path::PathBuf;

use kiln_diag::{Diagnostic, FileId, Sources, Span};
use kiln_image::Object;

use assembler::Assembler;
pub use input::MAX_FILE_BYTES;
pub use syntax::Syntax;

#[derive(Clone, Debug)]
pub struct Options {
    pub syntax: Syntax,
    /// Where included files are sought, after the including file's folder.
    pub include_dirs: Vec<PathBuf>,
    /// Constants that are defined before the first line.
    pub defines: Vec<(String, i64)>,
    /// Whether to record each instruction's line, in a source that has no `.loc` of its own.
    pub lines: bool,
    pub listing: bool,
}

impl Options {
    pub fn new(syntax: Syntax) -> Options {
        Options {
            syntax,
            include_dirs: Vec::new(),
            defines: Vec::new(),
            lines: false,
            listing: false,
        }
    }
}

pub struct Assembly {
    /// `None` if there was an error.
    pub object: Option<Object>,
    /// Empty unless it was asked for and there is an object. It quotes the source's own bytes.
    pub listing: Vec<u8>,
    /// The other files that were read.
    pub included: Vec<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Assembles `file`, adding the files that it includes to `sources`.
pub fn assemble(sources: &mut Sources, file: FileId, options: &Options) -> Assembly {
    let name = sources.file(file).name.clone();
    let mut assembler = Assembler::new(sources, Span::new(file, 0, 0), options);
    assembler.run_file(file);
    // Each phase would only echo the errors of the one before.
    for phase in [Assembler::close_symbols, Assembler::lay_out] {
        if assembler.errors == 0 {
            phase(&mut assembler);
        }
    }
    let object = (assembler.errors == 0).then(|| assembler.object(&name));
    let object = object.filter(|_| assembler.errors == 0);
    let mut listing = Vec::new();
    if options.listing && object.is_some() {
        assembler.write_listing(&mut listing).expect("writing to memory cannot fail");
    }
    Assembly {
        object,
        listing,
        included: assembler.input.included,
        diagnostics: assembler.diagnostics,
    }
}

/// Reads a command line's `NAME` or `NAME=NUMBER`.
pub fn parse_define(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
    match syntax::number(digits.as_bytes(), Syntax::Fuzix) {
        Some(number) => Ok((name.to_owned(), number.wrapping_mul(sign))),
        None => Err(format!("`{value}` is not a number")),
    }
}
