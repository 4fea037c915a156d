//! The IR that an optimized object carries: a line with the compiler's fingerprint, the level and the
//! disabled passes, and then the module's text as the front end made it.
//!
//! IR from another version is ignored, and the object's machine code is used instead.

use crate::{FINGERPRINT, Failed, Log, Options};
use kiln_image::Object;
use kiln_ir::{Level, Module};

const LEVELS: [Level; 4] = [Level::O1, Level::O2, Level::O3, Level::Os];

/// A translation unit on its way into a whole-program build.
#[derive(Clone)]
pub struct Unit {
    pub name: String,
    pub module: Module,
    pub level: Level,
    pub disabled: Vec<String>,
}

pub fn encode(module: &Module, options: &Options) -> Vec<u8> {
    let disabled = options.optimizer.disabled.join(" ");
    format!("{FINGERPRINT} {:?} {disabled}\n{}", options.level(), kiln_ir::text::print(module))
        .into_bytes()
}

/// The object's IR, if it has any that this build may use.
pub fn unit_of(object: &Object, options: &Options, log: &mut Log) -> Result<Option<Unit>, Failed> {
    let ir = object.ir.as_ref().filter(|ir| {
        options.lto
            && options.machine.board().is_some_and(|board| board.arch == object.arch)
            && is_current(ir)
    });
    ir.map(|ir| decode(&object.name, ir)).transpose().map_err(|cause| log.error(cause))
}

pub fn is_current(bytes: &[u8]) -> bool {
    bytes.starts_with(FINGERPRINT.as_bytes())
}

/// Reads IR that [`is_current`], and checks it, since the file may have been damaged.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Unit, String> {
    let damaged =
        |cause: &dyn std::fmt::Display| format!("{name}: the object's IR is damaged ({cause})");
    let text = str::from_utf8(bytes).map_err(|cause| damaged(&cause))?;
    let (header, text) = text.split_once('\n').unwrap_or((text, ""));
    let mut words = header.split_whitespace().skip(1);
    let level =
        words.next().and_then(|word| LEVELS.into_iter().find(|level| format!("{level:?}") == word));
    let level = level.ok_or_else(|| damaged(&"it names no level"))?;
    let module = kiln_ir::text::parse(text).map_err(|cause| damaged(&cause))?;
    kiln_ir::verify(&module).map_err(|cause| damaged(&cause))?;
    Ok(Unit { name: name.to_owned(), module, level, disabled: words.map(str::to_owned).collect() })
}
