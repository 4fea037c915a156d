//! The linker's command line.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use kiln::Outcome;
use kiln_driver::{Level, Library};
use kiln_image::Board;
use kiln_ld::Input;

/// A large link is millions of small allocations. This takes its memory in large pages, which spares
/// most of the kernel's time; the other tools' runs are too short to repay them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Link objects and archives into an image.
#[derive(Parser)]
#[command(name = "kiln-ld", version, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    /// Objects and archives, in any order
    #[arg(required_unless_present_any = ["libraries", "list_boards"])]
    inputs: Vec<PathBuf>,
    /// The image. Its extension picks the format: .bin .s19 .hex .mem .coe .mcs, or else ELF
    #[arg(short, value_name = "FILE", default_value = "a.out")]
    output: PathBuf,
    /// A built-in board or a board file [default: that of the objects' target]
    #[arg(long, value_name = "NAME|FILE")]
    board: Option<PathBuf>,
    /// List the built-in boards
    #[arg(long)]
    list_boards: bool,
    /// Link neither the C library nor the start-up code
    #[arg(long)]
    nostdlib: bool,
    /// Search this folder for archives
    #[arg(short = 'L', value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Link libNAME.a
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,
    #[command(flatten)]
    linker: kiln_ld::Arguments,
}

const EXAMPLES: &str = "GNU ld's spellings -Map and -nostdlib work too.

Examples:
  kiln-ld hello.o -o hello.elf -Map hello.map
  kiln-ld --board rom6800 main.o uart.o -o fw.bin --pad-to 8K
  kiln-ld -nostdlib monitor.o -o monitor.s19";

fn main() -> ExitCode {
    let arguments: Arguments = kiln::parse(kiln_ld::with_double_dashes(std::env::args_os()));
    kiln::run("kiln-ld", || match arguments.list_boards {
        true => Ok(kiln::print(Board::listing()).map(|()| ExitCode::SUCCESS)?),
        false => arguments.link(),
    })
}

impl Arguments {
    fn link(&self) -> Outcome {
        let mut paths = self.inputs.clone();
        paths.extend(kiln_ld::find_archives(&self.libraries, &self.folders)?);
        let mut inputs = Input::read_all(&paths)?;
        kiln_driver::add_lesser_names(&mut inputs);
        let options = self.linker.options(self.board(&inputs)?)?;
        let link = || {
            let mut library = (!self.nostdlib).then(|| Library::new(&options.board, Level::O2));
            kiln_ld::link(inputs, library.as_mut().map(|library| library as _), &options)
        };
        // Looking up thousands of inputs takes a while, and the link starts on one core.
        let check = || {
            let board = self.board.as_deref().and_then(Board::file);
            let read: Vec<_> = paths.iter().map(PathBuf::as_path).chain(board).collect();
            kiln::check_link_outputs(&self.linker, &self.output, None, &read)
        };
        let (linked, checked) = rayon::join(link, check);
        let linked = std::mem::ManuallyDrop::new(linked);
        checked?;
        kiln::deliver(&linked, &self.linker, &self.output)?;
        Ok(if linked.image.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn board(&self, inputs: &[Input]) -> Result<Board, Box<dyn Error>> {
        match &self.board {
            Some(name) => Ok(Board::load(name)?),
            None => {
                Ok(Board::default_for(Input::arch_of(inputs).ok_or("the inputs hold no objects")?))
            }
        }
    }
}
