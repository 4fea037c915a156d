//! From the command line to the driver's options.

use crate::arguments::Target;
use crate::arguments::{Arguments, Code, Language};
use kiln_driver::Machine;
use kiln_driver::{Charset, Level, Options, PASSES};
use kiln_image::{Board, Profile};
use kiln_isa::Arch;
use std::error::Error;
use std::time::SystemTime;

/// Features of GCC that Kiln always has, or that would change nothing.
const ALWAYS_SO: [&str; 18] = [
    "data-sections",
    "function-sections",
    "diagnostics-color",
    "hosted",
    "inline",
    "no-asynchronous-unwind-tables",
    "no-common",
    "no-exceptions",
    "no-pic",
    "no-pie",
    "no-stack-protector",
    "no-strict-aliasing",
    "no-unwind-tables",
    "no-signed-char",
    "omit-frame-pointer",
    "permissive",
    "strict-aliasing",
    "unsigned-char",
];

/// `of_objects` is the target of the first object among the inputs.
pub fn machine(arguments: &Arguments, of_objects: Option<Arch>) -> Result<Machine, Box<dyn Error>> {
    let board = match (arguments.board.as_ref().map(Board::load).transpose()?, arguments.target) {
        (None, Some(Target::Rv64)) => return Ok(Machine::Rv64),
        (Some(_), Some(Target::Rv64)) => {
            return Err(format!("{} has no boards", Machine::RV64_NAME).into());
        }
        (None, Some(Target::WithBoards(target))) => Board::default_for(target),
        (None, None) => Board::default_for(of_objects.unwrap_or(Arch::Psm3d)),
        (Some(board), Some(Target::WithBoards(target))) if target != board.arch => {
            return Err(
                format!("the board `{}` is for {}, not {target}", board.name, board.arch).into()
            );
        }
        (Some(board), _) => board,
    };
    Ok(Machine::Board(Box::new(board)))
}

pub fn options(arguments: &Arguments, machine: Machine) -> Result<Options, String> {
    let mut options = Options::new(machine);
    options.standard_library = !arguments.linking.nostdlib;
    set_language(&mut options, &arguments.language)?;
    set_code(&mut options, &arguments.code)?;
    Ok(options)
}

fn set_language(options: &mut Options, language: &Language) -> Result<(), String> {
    options.standard_includes = !language.nostdinc;
    let front_end = &mut options.front_end;
    front_end.defines = language.macros.0.clone();
    front_end.include_dirs = language.include_dirs.clone();
    front_end.system_dirs = language.isystem.clone();
    front_end.system_dirs.extend(
        language.sysroot.iter().flat_map(|root| [root.join("include"), root.join("usr/include")]),
    );
    front_end.forced_includes = language.include.clone();
    front_end.line_markers = !language.no_line_markers;
    front_end.warnings.silent = language.silent;
    front_end.timestamp = match std::env::var("SOURCE_DATE_EPOCH") {
        Ok(seconds) => seconds
            .parse()
            .map_err(|_| format!("SOURCE_DATE_EPOCH is `{seconds}`, not a number of seconds"))?,
        Err(_) => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
    };
    // Makefiles name many of GCC's warnings. One that Kiln lacks is simply never given.
    for warning in &language.warnings {
        if warning.starts_with("p,") || warning.starts_with("a,") {
            return Err(format!("the option `-W{warning}` is not supported"));
        }
        front_end.warnings.apply(warning);
    }
    match &language.std {
        Some(name) if !front_end.set_standard(name) => {
            Err(format!("`-std={name}` names no C standard"))
        }
        _ => Ok(()),
    }
}

fn set_code(options: &mut Options, code: &Code) -> Result<(), String> {
    options.level = code.level.as_deref().map(|level| match level {
        "0" => Level::O0,
        "1" | "g" => Level::O1,
        "2" => Level::O2,
        "s" | "z" => Level::Os,
        _ => Level::O3,
    });
    code.features.iter().try_for_each(|feature| set_feature(options, feature))?;
    for setting in &code.machine {
        match (&options.machine, setting.as_str()) {
            (Machine::Rv64, "arch=rv64gc") => options.optimizer.disabled.push("vectorize".into()),
            (Machine::Rv64, "arch=rv64gcv" | "abi=lp64d" | "cmodel=medany" | "cmodel=medlow") => {}
            (machine, _) => {
                return Err(format!(
                    "`-m{setting}` is not supported for {}",
                    machine.target_name()
                ));
            }
        }
    }
    for remark in &code.remarks {
        options.remarks.push(match remark.split_once('=').unwrap_or((remark, "")) {
            ("pass", passes) => (passes.to_owned(), false),
            ("pass-missed", passes) => (passes.to_owned(), true),
            _ => {
                return Err(format!(
                    "unknown option `-R{remark}`; there are -Rpass= and -Rpass-missed="
                ));
            }
        });
    }
    if let Some(name) = code
        .print_ir
        .iter()
        .find(|&name| name != "all" && PASSES.iter().all(|pass| pass.name != name))
    {
        return Err(format!("there is no pass `{name}`; --list-passes shows them"));
    }
    options.print_assembly = code.print_assembly;
    let optimizer = &mut options.optimizer;
    (optimizer.print_before, optimizer.print_after) =
        (code.print_ir.clone(), code.print_ir.clone());
    (optimizer.verify, optimizer.time, optimizer.limit) =
        (code.verify, code.time_passes, code.pass_limit);
    Ok(())
}

fn set_feature(options: &mut Options, feature: &str) -> Result<(), String> {
    let charset = |name| {
        Charset::named(name).map(Some).ok_or_else(|| format!("`{name}` is no known character set"))
    };
    match feature.split_once('=').unwrap_or((feature, "")) {
        ("lto", _) => options.lto = true,
        ("no-lto", "") => options.lto = false,
        ("wrapv" | "no-strict-overflow", "") => options.front_end.wrapv = true,
        ("fast-math", "") => options.optimizer.fast_math = true,
        ("gnu89-inline", "") => options.front_end.gnu89_inline = true,
        ("profile-use", file) => {
            options.use_profile(Profile::load(file.as_ref()).map_err(|cause| cause.to_string())?)
        }
        ("input-charset", name) => options.front_end.input_charset = charset(name)?,
        ("exec-charset", name) => options.front_end.exec_charset = charset(name)?,
        (name, "") if name == "freestanding" || name.starts_with("no-builtin") => {
            options.optimizer.disabled.push("builtin".into())
        }
        (name, _) if ALWAYS_SO.contains(&name) => {}
        (name, "")
            if let Some(switch) =
                Options::switches().find(|&switch| name.strip_prefix("no-") == Some(switch)) =>
        {
            options.optimizer.disabled.push(switch.into());
        }
        _ => return Err(format!("the option `-f{feature}` is not supported")),
    }
    Ok(())
}
