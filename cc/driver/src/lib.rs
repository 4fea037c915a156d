//! The driver: takes sources through the front end, the optimizer, a back end and the assembler, and
//! hands objects to the linker.
//!
//! It is the one crate that knows all the others. It reads files and keeps the library's cache, but
//! leaves outputs and printing to the mains.

mod back_end;
mod compile;
mod embedded_ir;
mod guided;
mod library;
mod link;
mod log;
mod options;
mod replacements;
mod source;
mod symbols;
mod whole_program;

pub use compile::{Stage, compile};
pub use kiln_c::{Charset, Define, Dependency};
pub use kiln_ir::Level;
pub use kiln_opt::PASSES;
pub use library::Library;
pub use link::{Input, link};
pub use log::{Failed, Log};
pub use options::{Machine, Options};
pub use replacements::add_lesser_names;
pub use source::{Language, Source};

/// Differs between any two versions of the compiler or its library.
const FINGERPRINT: &str = env!("KILN_FINGERPRINT");
