//! The command line, as clap sees it once GCC's single-dash long options have been respelled.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use kiln_driver::Define;
use kiln_driver::Machine;
use kiln_isa::Arch;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
GCC's spellings work too: -std=, -isystem, -include, -nostdinc, -nostdlib, -Wl,A,B, -M, -MM, -MD, -MMD, -MF, -MT, -MP.

Examples:
  kiln-cc --target mc6800 --run hello.c
  kiln-cc --board rom6800 -Os main.c uart.s -o firmware.s19 -Wl,-Map,firmware.map
  kiln-cc --target psm3d -c -MMD main.c
  kiln-cc -S -o - --print-ir=inline main.c";

#[derive(Clone, Copy)]
pub enum Target {
    WithBoards(Arch),
    Rv64,
}

fn target() -> impl TypedValueParser<Value = Target> {
    let names = Arch::ALL.map(Arch::name).into_iter().chain([Machine::RV64_NAME]);
    PossibleValuesParser::new(names)
        .map(|name| name.parse().map_or(Target::Rv64, Target::WithBoards))
}

/// Compile C and assembly, and link them into firmware for PSM3D or the MC6800.
#[derive(Parser)]
#[command(name = "kiln-cc", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// Sources (.c .s .S .asm .pl0 .ir), objects and archives; `-` is standard input
    pub inputs: Vec<PathBuf>,
    /// The output; `-` is standard output. An image's extension picks its format
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The processor [default: that of the board or the objects, or else psm3d]
    #[arg(long, ignore_case = true, value_parser = target())]
    pub target: Option<Target>,
    /// A built-in board or a board file
    #[arg(long, value_name = "NAME|FILE")]
    pub board: Option<PathBuf>,
    /// List the built-in boards
    #[arg(long)]
    pub list_boards: bool,
    /// Print a board's file, as a starting point for another
    #[arg(long, value_name = "NAME")]
    pub print_board: Option<PathBuf>,
    /// Build, then run in the simulator and exit with the program's status
    #[arg(long, conflicts_with_all = ["preprocess", "assembly", "object", "emit_ir"])]
    pub run: bool,
    /// Say what is done
    #[arg(short)]
    pub verbose: bool,

    /// Only preprocess
    #[arg(short = 'E', help_heading = "Stages")]
    pub preprocess: bool,
    /// Stop at the optimized IR
    #[arg(long, help_heading = "Stages")]
    pub emit_ir: bool,
    /// Stop at assembly
    #[arg(short = 'S', help_heading = "Stages")]
    pub assembly: bool,
    /// Stop at objects
    #[arg(short = 'c', help_heading = "Stages")]
    pub object: bool,

    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub code: Code,
    #[command(flatten)]
    pub dependencies: Dependencies,
    #[command(flatten)]
    pub linking: Linking,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Language")]
pub struct Language {
    /// Read every source as this language
    #[arg(short = 'x', value_parser = ["c", "pl0", "assembler", "assembler-with-cpp"])]
    pub language: Option<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Search this folder after those of -I, and give no warnings for its headers
    #[arg(long, value_name = "DIR")]
    pub isystem: Vec<PathBuf>,
    /// Search `include` and `usr/include` in this folder as with -isystem
    #[arg(long, value_name = "DIR")]
    pub sysroot: Option<PathBuf>,
    /// Include this file first
    #[arg(long, value_name = "FILE")]
    pub include: Vec<String>,
    /// Do not search the library's headers
    #[arg(long)]
    pub nostdinc: bool,
    #[command(flatten)]
    pub macros: Macros,
    /// With -E, leave out the line markers
    #[arg(short = 'P')]
    pub no_line_markers: bool,
    /// c89 to c23, or gnu89 to gnu23 [default: gnu17]
    #[arg(long)]
    pub std: Option<String>,
    /// -Wall, -Wextra, -Werror, -WNAME, -Wno-NAME
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Give no warnings
    #[arg(short = 'w')]
    pub silent: bool,
}

/// `-D` and `-U`, which act in the order in which they are given.
pub struct Macros(pub Vec<Define>);

impl clap::Args for Macros {
    fn augment_args(command: Command) -> Command {
        let option =
            |name: &'static str, letter| Arg::new(name).short(letter).action(ArgAction::Append);
        command
            .arg(option("define", 'D').value_name("NAME[=VALUE]").help("Define a macro"))
            .arg(option("undefine", 'U').value_name("NAME").help("Undefine a macro"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Macros::augment_args(command)
    }
}

impl clap::FromArgMatches for Macros {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Macros, clap::Error> {
        let placed = |name, make: fn(String) -> Define| {
            let values = matches.get_many::<String>(name).into_iter().flatten().cloned().map(make);
            matches.indices_of(name).into_iter().flatten().zip(values)
        };
        let in_order: BTreeMap<_, _> =
            placed("define", Define::Set).chain(placed("undefine", Define::Unset)).collect();
        Ok(Macros(in_order.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Macros::from_arg_matches(matches).map(|macros| *self = macros)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Code")]
pub struct Code {
    /// Optimization level [default: 2]
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z", "g", "fast"], hide_possible_values = true, value_name = "0|1|2|3|s")]
    pub level: Option<String>,
    /// -fno-lto, -fno-inline, -fno-PASS, -fprofile-use=FILE, -fwrapv, -fgnu89-inline, -finput-charset=NAME
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// For rv64gcv: -march=rv64gc turns vectors off; -mabi=lp64d is the only ABI
    #[arg(short = 'm', value_name = "SETTING")]
    pub machine: Vec<String>,
    /// -Rpass=PASS says what a pass did, and -Rpass-missed=PASS what it could not do
    #[arg(short = 'R', value_name = "REMARK")]
    pub remarks: Vec<String>,
    /// List the optimizer's passes
    #[arg(long)]
    pub list_passes: bool,
    /// Print the IR before and after these passes [default: all]
    #[arg(long, value_name = "PASS", num_args = 0..=1, require_equals = true, default_missing_value = "all", value_delimiter = ',')]
    pub print_ir: Vec<String>,
    /// Print the assembly of what is compiled, which in a link is the whole program
    #[arg(long)]
    pub print_assembly: bool,
    /// Check the IR after every pass, and the generated code
    #[arg(long)]
    pub verify: bool,
    /// Print the time that each pass takes
    #[arg(long)]
    pub time_passes: bool,
    /// Make only the first N runs of optional passes, and list them, to bisect a fault
    #[arg(long, value_name = "N")]
    pub pass_limit: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Dependency files")]
pub struct Dependencies {
    /// Also write a rule for make that lists the files read
    #[arg(long = "MD")]
    pub all: bool,
    /// The same, without the headers of -isystem
    #[arg(long = "MMD")]
    pub user: bool,
    /// Print the rule, and compile nothing
    #[arg(long = "M")]
    pub only_all: bool,
    /// The same, without the headers of -isystem
    #[arg(long = "MM")]
    pub only_user: bool,
    /// Where to write it [default: the output, ending in .d]
    #[arg(long = "MF", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The rule's target [default: the output]
    #[arg(long = "MT", value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Add an empty rule for each header, so that make survives its removal
    #[arg(long = "MP")]
    pub phony: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Linking")]
pub struct Linking {
    /// Search this folder for archives
    #[arg(short = 'L', value_name = "DIR")]
    pub library_dirs: Vec<PathBuf>,
    /// Link libNAME.a
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Link neither the C library nor the start-up code
    #[arg(long)]
    pub nostdlib: bool,
    /// Pass an option to the linker
    #[arg(long = "Xlinker", value_name = "OPTION", allow_hyphen_values = true)]
    pub linker: Vec<OsString>,
}

const SINGLE_DASH: [&str; 10] =
    ["-std=", "-nostdlib", "-isystem", "-include", "-nostdinc", "-MD", "-MMD", "-MF", "-MT", "-MP"];

/// Line tables are always written, and the others ask for nothing that Kiln could do otherwise.
const WITHOUT_EFFECT: [&str; 10] = [
    "-g",
    "-g0",
    "-g1",
    "-g2",
    "-g3",
    "-ggdb",
    "-pipe",
    "-static",
    "-pedantic",
    "-pedantic-errors",
];

/// Respells one of GCC's options as clap takes it.
pub fn respell(word: OsString) -> Vec<OsString> {
    let to_linker = |option: &str| format!("--Xlinker={option}").into();
    match word.to_str() {
        Some("-O") => vec!["-O1".into()],
        Some("-ansi") => vec!["--std=c89".into()],
        Some(option @ ("-Xlinker" | "-M" | "-MM")) => vec![format!("-{option}").into()],
        Some(option) if WITHOUT_EFFECT.contains(&option) => Vec::new(),
        Some(option) if let Some(list) = option.strip_prefix("-Wl,") => {
            list.split(',').map(to_linker).collect()
        }
        Some(option)
            if let Some(name) = SINGLE_DASH.iter().find(|&name| option.starts_with(name)) =>
        {
            match &option[name.len()..] {
                "" => vec![format!("-{option}").into()],
                value => vec![format!("-{}={value}", name.trim_end_matches('=')).into()],
            }
        }
        _ => vec![word],
    }
}
