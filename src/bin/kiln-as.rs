//! The assembler's command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use kiln_as::{Options, Syntax};
use kiln_diag::Sources;
use kiln_image::{check_outputs, read_file};
use kiln_isa::Arch;

fn target() -> impl TypedValueParser<Value = Arch> {
    PossibleValuesParser::new(Arch::ALL.map(Arch::name)).try_map(|name| name.parse::<Arch>())
}

/// Assemble PSM3D or MC6800 source into an ELF object.
#[derive(Parser)]
#[command(name = "kiln-as", version, after_help = EXAMPLES)]
struct Arguments {
    input: PathBuf,
    /// The processor
    #[arg(long, ignore_case = true, value_parser = target())]
    target: Arch,
    /// The MC6800 dialect [default: motorola for a .asm file, otherwise fuzix]
    #[arg(long, ignore_case = true)]
    syntax: Option<Dialect>,
    /// The object [default: the input's name with .o, in the current folder]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each line with its address, bytes and cycles; - is standard output
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a constant, 1 by default
    #[arg(short = 'D', value_name = "NAME[=NUMBER]", value_parser = kiln_as::parse_define)]
    defines: Vec<(String, i64)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Fuzix,
    Motorola,
}

const EXAMPLES: &str = "Examples:
  kiln-as --target psm3d start.s -o start.o
  kiln-as --target mc6800 monitor.asm -o monitor.o --listing monitor.lst";

fn main() -> ExitCode {
    kiln::run("kiln-as", || assemble(kiln::parse(std::env::args_os())))
}

fn assemble(arguments: Arguments) -> kiln::Outcome {
    let Arguments { input, target, syntax, output, listing, include_dirs, defines } = arguments;
    let syntax = match (target, syntax) {
        (_, None) => Syntax::of_file(target, &input),
        (Arch::Mc6800, Some(Dialect::Fuzix)) => Syntax::Fuzix,
        (Arch::Mc6800, Some(Dialect::Motorola)) => Syntax::Motorola,
        (Arch::Psm3d, Some(_)) => return Err("--syntax applies only to the MC6800".into()),
    };
    let mut sources = Sources::default();
    let file = sources.add(input.to_string_lossy(), read_file(&input, kiln_as::MAX_FILE_BYTES)?);
    let options =
        Options { syntax, include_dirs, defines, lines: true, listing: listing.is_some() };
    let assembly = kiln_as::assemble(&mut sources, file, &options);
    kiln::report(&assembly.diagnostics, &sources);
    let Some(object) = assembly.object else { return Ok(ExitCode::FAILURE) };

    let output = output
        .unwrap_or_else(|| input.with_extension("o").iter().next_back().into_iter().collect());
    let inputs = [assembly.included, vec![input]].concat();
    let outputs: Vec<_> = listing.iter().chain([&output]).collect();
    check_outputs(&outputs, &inputs)?;
    if let Some(path) = &listing {
        kiln::write(path, &assembly.listing, &inputs)?;
    }
    kiln::write(&output, &object.to_elf(), &inputs)?;
    Ok(ExitCode::SUCCESS)
}
