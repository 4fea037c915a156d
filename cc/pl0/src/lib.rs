//! The front end for Wirth's PL/0: source bytes to IR, by way of tokens, a syntax tree, and a
//! table of what each name means.
//!
//! Numbers have 32 bits on every target, and wrap. Input and output go through the C library.

mod ast;
mod lex;
mod lower;
mod parse;
mod resolve;
mod runtime;

use kiln_diag::{Diagnostic, FileId, Sources};
use kiln_ir::{DataModel, Module};

const MAX_ERRORS: usize = 50;

/// Compiles a program to a module that defines `main`, or gives its errors.
pub fn compile(
    sources: &Sources,
    file: FileId,
    model: DataModel,
) -> Result<Module, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let tokens = lex::tokens(file, &sources.file(file).bytes, &mut errors);
    let program = parse::program(&tokens, &mut errors);
    let names = resolve::resolve(&program, &mut errors);
    if errors.is_empty() {
        return Ok(lower::lower(&program, &names, sources, file, model));
    }
    errors.sort_by_key(|error| error.span.map(|span| span.start));
    errors.truncate(MAX_ERRORS);
    Err(errors)
}
