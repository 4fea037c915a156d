//! The disassembler's command line.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use kiln_as::dump::{Dump, SourceLines};
use kiln_image::{Board, Image, Object, archive};

/// Show the code, sections and symbols of objects, archives and images.
#[derive(Parser)]
#[command(name = "kiln-objdump", version, after_help = EXAMPLES)]
struct Arguments {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Disassemble the code (the default)
    #[arg(short, long)]
    disassemble: bool,
    /// Disassemble, with each source line above its code
    #[arg(short = 'S', long)]
    source: bool,
    /// Disassemble, with file names and line numbers
    #[arg(short, long)]
    line_numbers: bool,
    /// List the sections
    #[arg(short = 'H', long)]
    section_headers: bool,
    /// List the symbols
    #[arg(short = 't', long)]
    syms: bool,
    /// Show the bytes of every section
    #[arg(short = 's', long)]
    full_contents: bool,
    /// The board of a ROM file, which does not name its own
    #[arg(long, value_name = "NAME|FILE.toml")]
    board: Option<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  kiln-objdump -S hello.elf
  kiln-objdump -t start.o
  kiln-objdump --board rom6800 fw.s19";

fn main() -> ExitCode {
    kiln::run("kiln-objdump", || {
        let arguments: Arguments = kiln::parse(std::env::args_os());
        for path in &arguments.files {
            // Names and source lines are the user's text, and must not steer the terminal.
            let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
            kiln::print(arguments.dump_file(path)?.replace(is_control, "\u{FFFD}"))?;
        }
        Ok(ExitCode::SUCCESS)
    })
}

impl Arguments {
    fn dump_file(&self, path: &Path) -> Result<String, Box<dyn Error>> {
        let (name, mut out) = (path.display().to_string(), String::new());
        let bytes = kiln_image::read_file(path, kiln_image::MAX_FILE_BYTES)?;
        if archive::is_archive(&bytes) {
            for member in archive::read(&bytes).map_err(|error| error.at(&name))? {
                let name = format!("{name}({})", member.name);
                let object = Object::from_elf(&member.data).map_err(|error| error.at(&name))?;
                self.dump(&name, &Dump::of_object(&object), &mut out)?;
            }
        } else if kiln_as::dump::is_object(&bytes) {
            let object = Object::from_elf(&bytes).map_err(|error| error.at(&name))?;
            self.dump(&name, &Dump::of_object(&object), &mut out)?;
        } else {
            let board = self.board.as_deref().map(Board::load).transpose()?;
            self.dump(&name, &Dump::of_image(&Image::load(path, board)?), &mut out)?;
        }
        Ok(out)
    }

    fn dump(&self, name: &str, dump: &Dump, out: &mut String) -> std::fmt::Result {
        writeln!(out, "{name}: {}", dump.arch)?;
        if self.section_headers {
            dump.sections(out)?;
        }
        if self.syms {
            dump.symbols(out)?;
        }
        if self.full_contents {
            dump.contents(out)?;
        }
        let only_tables = self.section_headers || self.syms || self.full_contents;
        match (self.source, self.line_numbers) {
            (true, _) => dump.disassembly(SourceLines::Text, out),
            (_, true) => dump.disassembly(SourceLines::Positions, out),
            _ if self.disassemble || !only_tables => dump.disassembly(SourceLines::Omit, out),
            _ => Ok(()),
        }
    }
}
