//! Runs an image on a simulated board.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use kiln_image::{Board, Image, check_outputs, write_atomically};
use kiln_isa::Arch;
use kiln_sim::{Debugger, Fault, Options, Outcome, Revision, Simulator, Streams};

const EXAMPLES: &str = "\
The exit status is the program's, or 124 at the cycle limit, or 125 after a fault.

Examples:
  kiln-sim hello.elf
  kiln-sim --board rom6800 fw.s19
  kiln-sim bench.elf --stats stats.json --profile bench.profile
  kiln-sim fw.elf --debug --pty";

/// Run a PSM3D or MC6800 image, exact to the cycle.
#[derive(Parser)]
#[command(name = "kiln-sim", version, after_help = EXAMPLES)]
struct Arguments {
    /// An ELF image, or a .bin, .s19, .hex, .mem, .coe or .mcs file
    image: PathBuf,
    /// A board's name or file; an ELF image records its own
    #[arg(long)]
    board: Option<PathBuf>,
    /// Write cycles, instructions, misses and stalls as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Write a profile, and print its top list on standard error
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The rows in each table of the top list
    #[arg(long, value_name = "ROWS", default_value_t = 12)]
    top: usize,
    /// Write the cycles of each call path, for a flame graph
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    /// Stop the program after this many cycles
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// An earlier PSM3D: 17, 18, 24 or 26
    #[arg(long, value_name = "ROW")]
    revision: Option<Revision>,
    /// Raise an interrupt at a cycle, as in irq@1000
    #[arg(long, value_name = "VECTOR@CYCLE", value_parser = interrupt)]
    interrupt: Vec<(u64, String)>,
    /// Start with rubbish in RAM on a default board too
    #[arg(long)]
    dirty_ram: bool,
    /// Take the console's input from a file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Put the console on a new pseudo-terminal, and print its path
    #[arg(long, conflicts_with = "input")]
    pty: bool,
    /// Write a line for each instruction
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "folded"])]
    trace: Option<PathBuf>,
    /// Take debugger commands from standard input
    #[arg(long, conflicts_with_all = ["profile", "folded", "stats", "trace"])]
    debug: bool,
}

fn interrupt(text: &str) -> Result<(u64, String), String> {
    let parsed = text
        .split_once('@')
        .and_then(|(vector, cycle)| Some((cycle.parse().ok()?, vector.to_owned())));
    parsed.ok_or_else(|| "expected a vector's name, `@` and a cycle count".to_owned())
}

impl Arguments {
    fn inputs(&self) -> Vec<&Path> {
        let console = self.input.as_deref().unwrap_or(Path::new("/dev/stdin"));
        [&self.image, console]
            .into_iter()
            .chain(self.board.as_deref().and_then(Board::file))
            .collect()
    }

    fn options(&self) -> io::Result<Options> {
        Ok(Options {
            max_cycles: self.max_cycles,
            revision: self.revision.unwrap_or_default(),
            dirty_ram: self.dirty_ram,
            interrupts: self.interrupt.clone(),
            profile: self.profile.is_some() || self.folded.is_some(),
            stop_request: kiln_sim::catch_control_c()?,
        })
    }
}

fn main() -> ExitCode {
    kiln::run("kiln-sim", || simulate(&kiln::parse(std::env::args_os())))
}

fn simulate(arguments: &Arguments) -> kiln::Outcome {
    let board = arguments.board.as_ref().map(Board::load).transpose()?;
    let image = Image::load(&arguments.image, board)?;
    if arguments.revision.is_some() && image.arch() != Arch::Psm3d {
        return Err("--revision applies only to PSM3D".into());
    }
    let outputs = [&arguments.stats, &arguments.profile, &arguments.folded, &arguments.trace];
    check_outputs(&outputs.into_iter().flatten().collect::<Vec<_>>(), &arguments.inputs())?;
    let (mut console, _terminal) = match &arguments.input {
        Some(path) => {
            (Streams::new(File::open(path).map_err(at(path))?, io::stdout(), false), None)
        }
        None if arguments.pty => {
            let (console, terminal, path) = Streams::pseudo_terminal()?;
            kiln::print_error(&format!("kiln-sim: the console is on {}\n", path.display()));
            (console, Some(terminal))
        }
        None if arguments.debug => (Streams::new(io::empty(), io::stdout(), false), None),
        None => Streams::for_board(&image.board),
    };
    let mut simulator = Simulator::new(&image, &arguments.options()?, &mut console)?;
    if arguments.debug {
        let status =
            Debugger::new(simulator).converse(&mut io::stdin().lock(), &mut io::stdout())?;
        return Ok(status
            .map_or(0, |status| status.unwrap_or_else(|fault| fault.exit_status()))
            .into());
    }
    let outcome = match &arguments.trace {
        Some(path) => trace(&mut simulator, path).map_err(at(path))?,
        None => simulator.run(),
    };
    let status = outcome.status.clone().unwrap_or_else(report);
    write_results(arguments, &outcome)?;
    Ok(status.into())
}

fn at(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// A trace may be larger than memory, and is of use even if it is cut short, so it is streamed.
fn trace(simulator: &mut Simulator, path: &Path) -> io::Result<Outcome> {
    let mut file = BufWriter::new(File::create(path)?);
    let outcome = kiln_sim::trace(simulator, &mut file)?;
    file.flush().map(|()| outcome)
}

fn report(fault: Fault) -> u8 {
    kiln::print_error(&format!("kiln-sim: {fault}\n"));
    fault.exit_status()
}

fn write_results(
    arguments: &Arguments,
    outcome: &Outcome,
) -> Result<(), Box<dyn std::error::Error>> {
    let write = |path: &Option<PathBuf>, contents: &[u8]| {
        path.iter().try_for_each(|path| write_atomically(path, contents, &arguments.inputs()))
    };
    write(&arguments.stats, (serde_json::to_string_pretty(&outcome.stats)? + "\n").as_bytes())?;
    if let Some(profile) = &outcome.profile {
        write(&arguments.profile, &profile.to_json())?;
        write(&arguments.folded, kiln_sim::folded_stacks(profile).as_bytes())?;
        if arguments.profile.is_some() && arguments.top > 0 {
            kiln::print_error(&kiln_sim::top_list(profile, arguments.top));
        }
    }
    Ok(())
}
