//! The C front end: source bytes to IR. It knows a target only by its data model.
//!
//! | Phase | Module | Makes |
//! |---|---|---|
//! | Preprocess | `lex`, `pp` | One list of tokens |
//! | Parse | `parse` | The `ast` of one external declaration at a time |
//! | Check | `check`, `types` | The `hir`: typed, with names resolved, conversions explicit and constants folded |
//! | Lower | `lower` | A [`Module`] of what the unit exports and all that this refers to |
//!
//! Each phase reports what is wrong and goes on; a module results only if nothing was.

mod ast;
mod check;
mod data;
mod hir;
mod lex;
mod limits;
mod lower;
mod options;
mod parse;
mod pp;
mod report;
mod symbol;
mod types;
mod warning;

use bumpalo::Bump;
use kiln_diag::{Diagnostic, Sources};
use kiln_ir::Module;

pub use limits::FILE_BYTES;
pub use options::{Charset, Define, Options, Standard};
pub use pp::Dependency;
use pp::{Preprocessed, Preprocessor};
use report::{Report, Result};
use symbol::Interner;
pub use warning::Warnings;

pub struct Outcome<T> {
    /// `None` if any of the diagnostics is an error.
    pub output: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files on disk that were included or embedded, in order of first use.
    pub dependencies: Vec<Dependency>,
}

/// Preprocesses `text`, the contents of the file called `name`.
pub fn preprocess(
    name: &str,
    text: &[u8],
    options: &Options,
    sources: &mut Sources,
) -> Outcome<Vec<u8>> {
    run(name, text, options, sources, |unit| {
        let text = pp::print::print(&unit.tokens, unit.names, unit.sources, options.line_markers);
        Ok(text)
    })
}

/// Compiles `text`, the contents of the file called `name`.
pub fn compile(
    name: &str,
    text: &[u8],
    options: &Options,
    sources: &mut Sources,
) -> Outcome<Module> {
    run(name, text, options, sources, |Unit { arena, tokens, names, sources, report }| {
        let mut stream = parse::Stream::new(tokens, names, options, report);
        let mut checker = check::Checker::new(arena, options, names, report);
        let mut syntax = Bump::new();
        while !stream.is_finished() {
            if let Some(external) = stream.external(&syntax, checker.names, checker.report) {
                checker.external(&external);
            }
            checker.report.go_on()?;
            syntax.reset();
        }
        let program = checker.finish(&stream.pragmas.weak);
        drop(stream);
        report.succeeded()?;
        Ok(lower::lower(&program, options, sources, report))
    })
}

/// A translation unit after preprocessing.
struct Unit<'a, 'r> {
    arena: &'a Bump,
    tokens: Vec<lex::Token>,
    names: &'r mut Interner<'a>,
    sources: &'r Sources,
    report: &'r mut Report,
}

/// Preprocesses and then calls `finish`, on a stack that is deep enough for the nesting limits.
fn run<T>(
    name: &str,
    text: &[u8],
    options: &Options,
    sources: &mut Sources,
    finish: impl FnOnce(Unit) -> Result<T>,
) -> Outcome<T> {
    let work = || {
        let arena = Bump::new();
        let mut names = Interner::new(&arena);
        let mut report = Report::new(options.warnings.clone());
        let mut read = Vec::new();
        let preprocessed =
            Preprocessor::new(&arena, options, sources, &mut names, &mut report).run(name, text);
        let output = preprocessed.and_then(|Preprocessed { tokens, dependencies }| {
            read = dependencies;
            finish(Unit { arena: &arena, tokens, names: &mut names, sources, report: &mut report })
        });
        let output = report.succeeded().and(output).ok();
        Outcome { output, diagnostics: report.into_diagnostics(), dependencies: read }
    };
    stacker::grow(limits::STACK_BYTES, work)
}
