//! The linker, through its public interface, with inputs from the assembler.

mod errors;
mod order;
mod placement;
mod rearrangement;
mod relaxation;
mod reports;
mod resolution;
mod stack;

use kiln_as::Syntax;
use kiln_diag::Sources;
use kiln_image::{Board, Image, Object};
use kiln_isa::Arch;
use kiln_ld::{Input, Linked, Options};
use kiln_sim::Outcome;

/// A start-up that calls `main` and exits with its result, for the tests that need a library.
const MC6800_START: &str = "
    .section .start.0, \"ax\"
    .export __start
__start: lds #__stack_top-1
    jsr main
    .export __exit
__exit: stab $FEFF
    .size __exit, 3";

const PSM3D_START: &str = "
    .section .start.0, \"ax\"
    .export __start
__start: la sp, __stack_top
    la gp, __gp
    call main
    .export _exit
_exit: movi r1, -256
    stwi r0, r1, 8
    .size _exit, 8";

#[track_caller]
fn assemble(syntax: Syntax, name: &str, source: &str) -> Object {
    let mut sources = Sources::default();
    let file = sources.add(name, source.as_bytes());
    let assembly = kiln_as::assemble(
        &mut sources,
        file,
        &kiln_as::Options { lines: true, ..kiln_as::Options::new(syntax) },
    );
    assembly.object.unwrap_or_else(|| panic!("{:?}", assembly.diagnostics))
}

struct Job {
    options: Options,
    inputs: Vec<Input>,
    library: Option<Vec<Object>>,
}

impl Job {
    /// A link with no library. `board` is a name, or the text of a board file.
    fn bare(board: &str) -> Self {
        let board = Board::built_in(board).unwrap_or_else(|| Board::parse(board).unwrap());
        Self {
            options: Options { describe: true, ..Options::new(board) },
            inputs: Vec::new(),
            library: None,
        }
    }

    fn started(board: &str) -> Self {
        let job = Self::bare(board);
        let start = if job.options.board.arch == Arch::Psm3d { PSM3D_START } else { MC6800_START };
        Self { library: Some(vec![job.object("start.s", start)]), ..job }
    }

    #[track_caller]
    fn object(&self, name: &str, source: &str) -> Object {
        assemble(Syntax::native(self.options.board.arch), name, source)
    }

    /// Adds an object, named `a.s`, `b.s` and so on.
    #[track_caller]
    fn with(mut self, source: &str) -> Self {
        let name = format!("{}.s", char::from(b'a' + self.inputs.len() as u8));
        self.inputs.push(Input::Object(self.object(&name, source)));
        self
    }

    fn set(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn link(&self) -> Linked {
        let mut library = self.library.clone();
        kiln_ld::link(
            self.inputs.clone(),
            library.as_mut().map(|library| library as _),
            &self.options,
        )
    }

    #[track_caller]
    fn image(&self) -> Image {
        let linked = self.link();
        assert_eq!(messages(&linked), "");
        linked.image.unwrap()
    }

    /// Checks that the link fails, with messages that hold each of `expected`.
    #[track_caller]
    fn fails(&self, expected: &[&str]) -> Linked {
        let linked = self.link();
        assert!(linked.image.is_none());
        assert_contains(&messages(&linked), expected);
        linked
    }
}

fn messages(linked: &Linked) -> String {
    linked
        .diagnostics
        .iter()
        .map(|diagnostic| kiln_diag::render(diagnostic, &Sources::default(), false))
        .collect()
}

#[track_caller]
fn assert_contains(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// The assembly of an exported function in a section of its own.
fn function(name: &str, body: &str) -> String {
    format!(
        ".section .text.{name}\n.export {name}\n.type {name}, function\n{name}:\n{body}\n.size {name}, .-{name}\n"
    )
}

/// The assembly of an exported variable in a section of its own.
fn variable(section: &str, name: &str, body: &str) -> String {
    format!(".section {section}.{name}\n.export {name}\n{name}:\n{body}\n.size {name}, .-{name}\n")
}

#[track_caller]
fn address(image: &Image, name: &str) -> u32 {
    image.symbol(name).unwrap_or_else(|| panic!("no symbol `{name}`")).address
}

#[track_caller]
fn size(image: &Image, name: &str) -> u32 {
    image.symbol(name).unwrap().size
}

fn run(image: &Image) -> Outcome {
    let options =
        kiln_sim::Options { max_cycles: Some(10_000_000), profile: true, ..Default::default() };
    kiln_sim::run(image, &options, &mut kiln_sim::Buffer::default()).unwrap()
}

#[track_caller]
fn status(image: &Image) -> u8 {
    run(image).status.unwrap()
}

/// `KILN_ROUNDS` replaces the number of cases, for a long hunt.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("KILN_ROUNDS").map_or(cases, |rounds| rounds.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
