//! Parsing a tool's command line. Its manual page and shell completions come from the same description.

use std::ffi::OsString;
use std::io;
use std::process::exit;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, Command, Parser, ValueEnum};
use clap_complete::Shell;

const GENERATE: &str = "generate";

/// Parses a command line. Like any other bad input, a bad one gives exit status 1.
pub fn parse<Arguments: Parser>(words: impl IntoIterator<Item = OsString>) -> Arguments {
    let mut command = Arguments::command().arg(generate_option());
    let parsed = command.try_get_matches_from_mut(words).and_then(|matches| {
        if let Some(kind) = matches.get_one::<String>(GENERATE) {
            crate::print(generate(kind, command)?)?;
            exit(0);
        }
        Arguments::from_arg_matches(&matches)
    });
    parsed.unwrap_or_else(|error| {
        let failure = error.print().err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe);
        if let Some(cause) = &failure {
            crate::print_error(&format!("error: cannot print: {}\n", cause.kind()));
        }
        exit((error.use_stderr() || failure.is_some()).into())
    })
}

fn generate_option() -> Arg {
    let shells = Shell::value_variants().iter().filter_map(Shell::to_possible_value);
    Arg::new(GENERATE)
        .long(GENERATE)
        .value_name("WHAT")
        .value_parser(PossibleValuesParser::new(
            [PossibleValue::new("man")].into_iter().chain(shells),
        ))
        .exclusive(true)
        .help_heading(None)
        .help("Print the manual page, or completions for a shell")
}

fn generate(kind: &str, mut command: Command) -> io::Result<Vec<u8>> {
    let (name, mut text) = (command.get_name().to_owned(), Vec::new());
    match kind.parse::<Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, name, &mut text),
        Err(_) => clap_mangen::Man::new(command).render(&mut text)?,
    }
    Ok(text)
}
