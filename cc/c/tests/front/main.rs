//! Tests of the front end alone. Programs that must run are under `tests/programs/language`.

mod diagnostics;
mod limits;
mod lowering;
mod preprocessor;
mod source_bytes;

use kiln_c::{Options, Outcome};
use kiln_diag::Sources;
use kiln_ir::{DataModel, Module};

fn mc6800() -> Options {
    Options::new(DataModel::MC6800)
}

fn compile(text: impl AsRef<[u8]>, options: &Options) -> Outcome<Module> {
    let outcome = kiln_c::compile("test.c", text.as_ref(), options, &mut Sources::default());
    if let Some(module) = &outcome.output {
        kiln_ir::verify(module).unwrap();
    }
    outcome
}

fn module(text: impl AsRef<[u8]>, options: &Options) -> Module {
    let outcome = compile(text, options);
    outcome.output.unwrap_or_else(|| panic!("{:#?}", outcome.diagnostics))
}

/// The message of the first diagnostic of a text that must not compile.
fn refusal(text: impl AsRef<[u8]>) -> String {
    let mut outcome = compile(text, &mc6800());
    assert!(outcome.output.is_none());
    outcome.diagnostics.remove(0).message
}

/// All the bytes of a global variable.
fn bytes(module: &Module, name: &str) -> Vec<u8> {
    let data = module.symbols[module.symbols.find(name).unwrap()].data().unwrap();
    let mut bytes = data.bytes.clone();
    bytes.resize(data.size as usize, 0);
    bytes
}
