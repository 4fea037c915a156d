//! From sources, objects and archives to an image.

use crate::compile::{self, Translated};
use crate::embedded_ir::{self, Unit};
use crate::whole_program::{self, Optimized};
use crate::{Failed, Library, Log, Options, Source, guided};
use kiln_ir::Level;
use kiln_isa::Arch;
use kiln_ld::Linked;

pub enum Input {
    Source(Source),
    Binary(kiln_ld::Input),
}

impl Input {
    /// The target of an object or an archive.
    pub fn arch(&self) -> Option<Arch> {
        match self {
            Input::Source(_) => None,
            Input::Binary(binary) => binary.objects().first().map(|object| object.arch),
        }
    }
}

/// An input, ready to be joined with the others.
enum Piece {
    Ir(Box<Unit>),
    Binary(kiln_ld::Input),
}

/// Builds a program. The linker's own errors are in the result, beside the map that helps to fix them.
pub fn link(
    inputs: Vec<Input>,
    options: &Options,
    linker: &kiln_ld::Options,
    log: &mut Log,
) -> Result<Linked, Failed> {
    let (mut units, mut binaries) = (Vec::new(), Vec::new());
    for piece in log.map_parallel(inputs, |input, log| prepare(input, options, log))? {
        match piece {
            Piece::Ir(unit) => units.push(*unit),
            Piece::Binary(binary) => binaries.push(binary),
        }
    }
    crate::add_lesser_names(&mut binaries);
    let options = &settings_for(&units, options);
    let linker = &guided::linker_options(options, linker);
    let mut library =
        options.standard_library.then(|| Library::new(&linker.board, options.level()));
    if units.is_empty() {
        Ok(run_linker(binaries, library.as_mut(), linker))
    } else if let Some(profile) = &options.profile {
        guided::Job { units, binaries, library: library.as_mut(), options, linker }
            .link(profile, log)
    } else {
        let program =
            whole_program::optimize(units, binaries, library.as_mut(), linker, options, log)?;
        link_optimized(program, library.as_mut(), options, linker, log)
    }
}

/// The back end first bets that a small program's data will lie low enough to be addressed by an
/// immediate. If it does not, the linker refuses the code, which is then generated again.
pub(crate) fn link_optimized(
    program: Optimized,
    mut library: Option<&mut Library>,
    options: &Options,
    linker: &kiln_ld::Options,
    log: &mut Log,
) -> Result<Linked, Failed> {
    const SMALL_PROGRAM: usize = 8000;
    let is_low = options.back_end().low_data_end.is_some_and(|end| {
        linker.board.code_region().start.max(linker.board.data_region().start) < end
    });
    if is_low && program.value_count() < SMALL_PROGRAM {
        let mut bet = program.clone();
        bet.settings.low_data = true;
        let mut trial = Log::default();
        let linked = bet
            .into_inputs(options, &mut trial)
            .map(|inputs| run_linker(inputs, library.as_deref_mut(), linker));
        if let Some(linked) = linked.ok().filter(|linked| linked.image.is_some()) {
            log.append(trial);
            return Ok(linked);
        }
    }
    Ok(run_linker(program.into_inputs(options, log)?, library, linker))
}

fn run_linker(
    inputs: Vec<kiln_ld::Input>,
    library: Option<&mut Library>,
    linker: &kiln_ld::Options,
) -> Linked {
    kiln_ld::link(inputs, library.map(|library| library as _), linker)
}

fn prepare(input: Input, options: &Options, log: &mut Log) -> Result<Piece, Failed> {
    let machine_code = |object| Piece::Binary(kiln_ld::Input::Object(object));
    match input {
        Input::Binary(kiln_ld::Input::Object(object)) => {
            let unit = embedded_ir::unit_of(&object, options, log)?;
            Ok(unit.map_or_else(|| machine_code(object), |unit| Piece::Ir(Box::new(unit))))
        }
        Input::Binary(archive) => Ok(Piece::Binary(archive)),
        Input::Source(source) if source.language.is_assembly() => {
            compile::object(&source, options, log).map(machine_code)
        }
        Input::Source(source) => {
            let Translated { module, joins_program } = compile::translate(&source, options, log)?;
            if !joins_program {
                return compile::separate_object(&source.name, module, options, log)
                    .map(machine_code);
            }
            // By way of the text, so that the image is the very one that a Makefile would build.
            let unit = embedded_ir::decode(&source.name, &embedded_ir::encode(&module, options));
            unit.map(|unit| Piece::Ir(Box::new(unit))).map_err(|cause| log.error(cause))
        }
    }
}

/// A Makefile often links without the options that it compiled with, so the units' own are the default.
fn settings_for(units: &[Unit], options: &Options) -> Options {
    let fastest = [Level::O3, Level::O2, Level::O1, Level::Os]
        .into_iter()
        .find(|&level| units.iter().any(|unit| unit.level == level));
    let mut options = Options { level: options.level.or(fastest), ..options.clone() };
    let disabled = &mut options.optimizer.disabled;
    disabled.extend(units.iter().flat_map(|unit| unit.disabled.iter().cloned()));
    disabled.sort();
    disabled.dedup();
    options
}
