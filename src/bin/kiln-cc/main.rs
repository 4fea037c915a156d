//! `kiln-cc`: the compiler and driver.

mod allocator;
mod arguments;
mod inputs;
mod make_rule;
mod settings;

use arguments::Arguments;
use kiln::Outcome;
use kiln_driver::{Input, Level, Log, Options, PASSES, Stage};
use kiln_image::{Board, Image};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

fn main() -> ExitCode {
    let arguments: Arguments = kiln::parse(std::env::args_os().flat_map(arguments::respell));
    kiln::run("kiln-cc", || match listing(&arguments)? {
        Some(text) => Ok(kiln::print(text).map(|()| ExitCode::SUCCESS)?),
        None => build(&arguments),
    })
}

/// The answer to an option that only asks.
fn listing(arguments: &Arguments) -> kiln_image::Result<Option<String>> {
    Ok(if arguments.list_boards {
        Some(Board::listing())
    } else if arguments.code.list_passes {
        Some(PASSES.iter().map(|pass| format!("{:14} {}\n", pass.name, pass.summary)).collect())
    } else if arguments.verbose && arguments.inputs.is_empty() {
        Some(format!("kiln-cc {}\n", env!("CARGO_PKG_VERSION")))
    } else {
        arguments.print_board.as_ref().map(Board::load).transpose()?.map(|board| board.source)
    })
}

fn build(arguments: &Arguments) -> Outcome {
    let paths = inputs::paths(arguments)?;
    let inputs =
        paths.iter().map(|path| inputs::read(path, arguments.language.language.as_deref()));
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    let machine = settings::machine(arguments, inputs.iter().find_map(Input::arch))?;
    let options = settings::options(arguments, machine)?;
    prepare_for_size(&inputs, &options);
    let stages = [
        (
            arguments.preprocess || arguments.dependencies.is_all_that_is_wanted(),
            Stage::Preprocessed,
        ),
        (arguments.emit_ir, Stage::Ir),
        (arguments.assembly, Stage::Assembly),
        (arguments.object, Stage::Object),
    ];
    if arguments.verbose {
        let target = options.machine.target_name();
        let board = options
            .machine
            .board()
            .map(|board| format!(", board {}", board.name))
            .unwrap_or_default();
        kiln::print_error(&format!(
            "kiln-cc {}: target {target}{board}\n",
            env!("CARGO_PKG_VERSION")
        ));
    }
    match stages.into_iter().find(|(asked, _)| *asked) {
        Some((_, stage)) => compile_each(arguments, &paths, inputs, stage, &options),
        None => link(arguments, &paths, inputs, &options),
    }
}

fn prepare_for_size(inputs: &[Input], options: &Options) {
    const SMALL_BYTES: usize = 256 << 10;
    let size =
        |input: &Input| if let Input::Source(source) = input { source.text.len() } else { 0 };
    if inputs.iter().map(size).sum::<usize>() >= SMALL_BYTES {
        allocator::expect_large_job();
    } else if matches!(inputs, [Input::Source(_)]) && options.level == Some(Level::O0) {
        // Starting the other threads, and their waiting for work, would cost more than they could save.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    }
}

fn compile_each(
    arguments: &Arguments,
    paths: &[PathBuf],
    inputs: Vec<Input>,
    stage: Stage,
    options: &Options,
) -> Outcome {
    let sources: Vec<_> = (paths.iter().zip(inputs))
        .filter_map(
            |(path, input)| {
                if let Input::Source(source) = input { Some((path, source)) } else { None }
            },
        )
        .collect();
    match sources.len() {
        0 => return Err("no input is a source file".into()),
        2.. if arguments.output.is_some() => {
            return Err("with -E, -S or -c, -o names the output of only one source".into());
        }
        _ => {}
    }
    let mut log = Log::default();
    let results = log.map_parallel(sources, |(path, source), log| {
        Ok((path, kiln_driver::compile(&source, stage, options, log)?, log.dependencies.clone()))
    });
    kiln::print_error(&log.render(kiln::colour()));
    let Ok(results) = results else { return Ok(ExitCode::FAILURE) };
    let (request, read) = (&arguments.dependencies, inputs::all(arguments, paths, &log));
    let mut files = Vec::new();
    for (path, bytes, dependencies) in results {
        let output = arguments.output.clone().unwrap_or_else(|| default_output(path, stage));
        let target = match stage {
            Stage::Preprocessed => default_output(path, Stage::Object),
            _ => output.clone(),
        };
        let only_rule = request.is_all_that_is_wanted();
        let rule = request.path(if only_rule { &output } else { &target });
        let rule = rule.map(|file| (file, request.rule(&target, &[path], &dependencies).into()));
        let own: Vec<_> = (!only_rule).then_some((output, bytes)).into_iter().chain(rule).collect();
        let names: Vec<_> = own.iter().map(|(file, _)| file).filter(|&file| file != "-").collect();
        kiln_image::check_outputs(&names, &read)?;
        files.extend(own);
    }
    files.iter().try_for_each(|(file, bytes)| kiln::write(file, bytes, &read))?;
    Ok(ExitCode::SUCCESS)
}

fn default_output(source: &Path, stage: Stage) -> PathBuf {
    let here = Path::new(source.file_name().unwrap_or_default());
    match stage {
        Stage::Preprocessed => "-".into(),
        Stage::Ir => here.with_extension("ir"),
        Stage::Assembly => here.with_extension("s"),
        Stage::Object => here.with_extension("o"),
    }
}

fn link(
    arguments: &Arguments,
    paths: &[PathBuf],
    inputs: Vec<Input>,
    options: &Options,
) -> Outcome {
    let words = kiln_ld::with_double_dashes(arguments.linking.linker.iter().cloned());
    let linker: kiln_ld::Arguments =
        kiln::parse(std::iter::once("kiln-cc -Wl,".into()).chain(words));
    let mut log = Log::default();
    let result = kiln_driver::link(
        inputs,
        options,
        &linker.options(options.machine.require_board()?.clone())?,
        &mut log,
    );
    kiln::print_error(&log.render(kiln::colour()));
    // A build that stops before the linker may not know all its inputs, so it touches no file.
    let Ok(linked) = result else { return Ok(ExitCode::FAILURE) };
    let target = arguments.output.as_deref().unwrap_or(Path::new("a.out"));
    let output =
        if arguments.run && arguments.output.is_none() { NOWHERE.as_ref() } else { target };
    let (rule, read) = (arguments.dependencies.path(target), inputs::all(arguments, paths, &log));
    kiln::check_link_outputs(&linker, output, rule.as_deref(), &read)?;
    kiln::deliver(&linked, &linker, output)?;
    let Some(image) = &linked.image else { return Ok(ExitCode::FAILURE) };
    if let Some(file) = rule {
        let board = arguments.board.as_deref().and_then(Board::file);
        let sources: Vec<_> = paths.iter().map(PathBuf::as_path).chain(board).collect();
        let rule = arguments.dependencies.rule(target, &sources, &log.dependencies);
        kiln::write(&file, rule.as_bytes(), &read)?;
    }
    if arguments.run { simulate(image) } else { Ok(ExitCode::SUCCESS) }
}

fn simulate(image: &Image) -> Outcome {
    let (mut console, _terminal) = kiln_sim::Streams::for_board(&image.board);
    let outcome = kiln_sim::run(image, &kiln_sim::Options::default(), &mut console)?;
    Ok(ExitCode::from(outcome.status.unwrap_or_else(|fault| {
        kiln::print_error(&format!("kiln-cc: fault: {fault}\n"));
        fault.exit_status()
    })))
}
