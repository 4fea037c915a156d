//! The steps from one source file to an object.

use crate::{Failed, Language, Log, Options, Source, embedded_ir, symbols};
use kiln_as::Syntax;
use kiln_c::Dependency;
use kiln_diag::Sources;
use kiln_image::Object;
use kiln_ir::{CodegenOptions, Level, Line, Module, emit_line};
use std::path::Path;

/// How far to take a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Preprocessed,
    /// The optimized IR, as text.
    Ir,
    Assembly,
    Object,
}

/// Translates a source on its own, to the bytes of a file.
pub fn compile(
    source: &Source,
    stage: Stage,
    options: &Options,
    log: &mut Log,
) -> Result<Vec<u8>, Failed> {
    match stage {
        Stage::Preprocessed => preprocess(source, options, log),
        Stage::Object => Ok(object(source, options, log)?.to_elf()),
        Stage::Assembly if source.language.is_assembly() => preprocess(source, options, log),
        Stage::Ir if source.language.is_assembly() => {
            Err(log.error(format!("{}: assembly has no IR", source.name)))
        }
        Stage::Ir | Stage::Assembly => {
            let mut module = translate(source, options, log)?.module;
            optimize(&mut module, options, None, log)?;
            if stage == Stage::Ir {
                return Ok(kiln_ir::text::print(&module).into_bytes());
            }
            // Assembly carries no IR, so nothing will generate this code again.
            let settings = CodegenOptions { final_code: true, ..options.for_back_end() };
            Ok(generate(module, options, &settings, log)?.into_bytes())
        }
    }
}

pub(crate) fn object(source: &Source, options: &Options, log: &mut Log) -> Result<Object, Failed> {
    if source.language.is_assembly() {
        return assemble_source(source, options, log);
    }
    let Translated { module, joins_program } = translate(source, options, log)?;
    let ir = joins_program.then(|| embedded_ir::encode(&module, options));
    Ok(Object { ir, ..separate_object(&source.name, module, options, log)? })
}

/// The machine code of a module that is compiled on its own.
pub(crate) fn separate_object(
    name: &str,
    mut module: Module,
    options: &Options,
    log: &mut Log,
) -> Result<Object, Failed> {
    optimize(&mut module, options, None, log)?;
    machine_code(name, module, options, &options.for_back_end(), log)
}

pub(crate) struct Translated {
    pub module: Module,
    /// Whether a link should merge it with the rest of the program.
    pub joins_program: bool,
}

/// Runs the front end.
pub(crate) fn translate(
    source: &Source,
    options: &Options,
    log: &mut Log,
) -> Result<Translated, Failed> {
    let mut module = match source.language {
        Language::Ir => read_ir(source, options)
            .map_err(|cause| log.error(format!("{}: {cause}", source.name)))?,
        Language::Pl0 => compile_pl0(source, options, log)?,
        _ => run_front_end(kiln_c::compile, source, options, log)?,
    };
    if options.optimizer.verify {
        kiln_ir::verify(&module)
            .map_err(|fault| log.error(format!("ill-formed IR from the front end: {fault}")))?;
    }
    let mergeable = symbols::pin_assembly_names(&mut module, options.back_end().prefix);
    // It chooses among the variants of Kiln's own library.
    if options.machine.board().is_some() {
        kiln_opt::prepare_unit(&mut module, &options.for_optimizer(false));
    }
    Ok(Translated {
        module,
        joins_program: mergeable && options.lto && options.level() != Level::O0,
    })
}

fn compile_pl0(source: &Source, options: &Options, log: &mut Log) -> Result<Module, Failed> {
    let mut sources = Sources::default();
    let file = sources.add(&source.name, &source.text[..]);
    kiln_pl0::compile(&sources, file, options.front_end.model).map_err(|errors| {
        log.diagnostics(errors, sources);
        Failed
    })
}

fn read_ir(source: &Source, options: &Options) -> Result<Module, String> {
    let module = kiln_ir::text::parse(&String::from_utf8_lossy(&source.text))
        .map_err(|cause| cause.to_string())?;
    if module.layout != options.front_end.model.layout {
        return Err(format!("its layout is not that of {}", options.machine.target_name()));
    }
    kiln_ir::verify(&module).map(|()| module)
}

fn preprocess(source: &Source, options: &Options, log: &mut Log) -> Result<Vec<u8>, Failed> {
    match source.language {
        Language::C | Language::AssemblyWithPreprocessor => {
            run_front_end(kiln_c::preprocess, source, options, log)
        }
        _ => Ok(source.text.clone()),
    }
}

fn run_front_end<T>(
    phase: fn(&str, &[u8], &kiln_c::Options, &mut Sources) -> kiln_c::Outcome<T>,
    source: &Source,
    options: &Options,
    log: &mut Log,
) -> Result<T, Failed> {
    let options =
        kiln_c::Options { assembly: source.language.is_assembly(), ..options.for_front_end() };
    let mut sources = Sources::default();
    let outcome = phase(&source.name, &source.text, &options, &mut sources);
    log.diagnostics(outcome.diagnostics, sources);
    log.dependencies.extend(outcome.dependencies);
    outcome.output.ok_or(Failed)
}

/// With `resolve`, which defines the symbols that passes add, the module is the whole program.
pub(crate) fn optimize(
    module: &mut Module,
    options: &Options,
    resolve: Option<&mut dyn FnMut(&mut Module)>,
    log: &mut Log,
) -> Result<(), Failed> {
    let settings = options.for_optimizer(resolve.is_some());
    let target = (options.back_end().target)(&options.for_back_end());
    let report = kiln_opt::optimize(module, &*target, &settings, resolve.unwrap_or(&mut |_| {}));
    tell(report.map_err(|fault| log.error(fault))?, module, options, log);
    Ok(())
}

fn tell(report: kiln_opt::Report, module: &Module, options: &Options, log: &mut Log) {
    let mut text = report.log;
    for remark in report.remarks {
        let wanted = |(passes, missed): &(String, bool)| {
            *missed == remark.missed
                && passes
                    .split(['|', ','])
                    .any(|pass| ["", "all", ".*", remark.pass].contains(&pass))
        };
        if options.remarks.iter().any(wanted) {
            let switch = if remark.missed { "-Rpass-missed" } else { "-Rpass" };
            emit_line!(
                text,
                "{}remark: {} [{switch}={}]",
                place(&module.files, remark.line),
                remark.message,
                remark.pass
            );
        }
    }
    for (pass, time) in report.times {
        emit_line!(text, "{:9.1} ms  {pass}", time.as_secs_f64() * 1000.0);
    }
    log.text(text);
}

fn place(files: &[String], line: Line) -> String {
    let file = files.get(line.file as usize).filter(|_| line.line != 0);
    file.map_or_else(String::new, |file| format!("{file}:{}: ", line.line))
}

fn generate(
    module: Module,
    options: &Options,
    settings: &CodegenOptions,
    log: &mut Log,
) -> Result<String, Failed> {
    let files = module.files.clone();
    (options.back_end().generate)(module, settings).map_err(|error| {
        log.error(format!(
            "{}in `{}`: {}",
            place(&files, error.line),
            error.function,
            error.message
        ))
    })
}

/// Generates and assembles an optimized module.
pub(crate) fn machine_code(
    name: &str,
    module: Module,
    options: &Options,
    settings: &CodegenOptions,
    log: &mut Log,
) -> Result<Object, Failed> {
    let main = module.symbols.find("main").and_then(|main| module.functions.get(&main));
    let main_ignores_arguments = main.is_some_and(|main| {
        let uses = kiln_ir::analysis::use_counts(main);
        main.params().iter().all(|&param| uses[param] == 0) && !main.attributes.naked
    });
    let text = generate(module, options, settings, log)?;
    if options.print_assembly {
        log.text(text.clone());
    }
    let syntax = Syntax::native(options.board(log)?.arch);
    let assembled = assemble(
        &format!("<assembly for {name}>"),
        text.into_bytes(),
        &kiln_as::Options::new(syntax),
        log,
    )?;
    let mut object = Object { name: name.to_owned(), ..assembled };
    if main_ignores_arguments {
        kiln_ld::note_main_ignores_arguments(&mut object);
    }
    Ok(object)
}

fn assemble_source(source: &Source, options: &Options, log: &mut Log) -> Result<Object, Failed> {
    let text = preprocess(source, options, log)?;
    let syntax = Syntax::of_file(options.board(log)?.arch, Path::new(&source.name));
    let include_dirs = options.front_end.include_dirs.clone();
    let settings = kiln_as::Options { lines: true, include_dirs, ..kiln_as::Options::new(syntax) };
    assemble(&source.name, text, &settings, log)
}

fn assemble(
    name: &str,
    text: Vec<u8>,
    options: &kiln_as::Options,
    log: &mut Log,
) -> Result<Object, Failed> {
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    let assembly = kiln_as::assemble(&mut sources, file, options);
    log.diagnostics(assembly.diagnostics, sources);
    let included = assembly.included.into_iter();
    log.dependencies.extend(included.map(|path| Dependency { path, system: false }));
    assembly.object.ok_or(Failed)
}
