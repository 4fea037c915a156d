//! The debugger's commands, and the names in them.

use std::path::Path;

use kiln_image::{Image, ImageSymbol};

use crate::place::source_name;
use crate::simulator::Simulator;

pub(super) const HELP: &str = "\
break PLACE            b   stop at a function, FILE:LINE or address
watch PLACE [BYTES]    w   stop when a variable or memory changes
delete NUMBER          d   remove a breakpoint or watchpoint
continue               c   run until something stops the program
step                   s   run to another source line
next                   n   the same, over calls
stepi [COUNT]          si  run instructions
finish                     run until the function returns
trace [COUNT]          t   run instructions, printing each
registers              r   show the registers and the cycle count
print NAME             p   show a global variable
memory PLACE [BYTES]   x   show memory; a PLACE may also be $REGISTER
disassemble [PLACE]    di  show instructions
backtrace              bt  show the calls in progress
quit                   q
";

/// The most bytes that one command shows or watches.
const LARGEST_EXTENT: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub address: u32,
    pub size: u32,
}

pub(super) enum Command {
    Break(Vec<u32>),
    Watch(String, Extent),
    Delete(u32),
    Continue,
    Step,
    Next,
    StepInstructions(u32),
    Finish,
    Trace(u32),
    Registers,
    Print(String, Extent),
    Memory(Extent),
    Disassemble(u32),
    Backtrace,
    Help,
    Quit,
}

impl Command {
    pub fn parse(words: &[&str], simulator: &Simulator) -> Result<Self, String> {
        let extent = |place: &str, size: &[&str], usual: u32| {
            let (address, own_size) = locate(place, simulator)?;
            let size = size.first().map_or(Ok(own_size.unwrap_or(usual)), |size| number(size))?;
            Ok::<_, String>(Extent { address, size: size.clamp(1, LARGEST_EXTENT) })
        };
        Ok(match *words {
            ["break" | "b", place] => match place.rsplit_once(':') {
                Some((file, line)) => {
                    Self::Break(line_starts(simulator.image(), file, number(line)?)?)
                }
                None => Self::Break(vec![locate(place, simulator)?.0]),
            },
            ["watch" | "w", place, ref size @ ..] => {
                Self::Watch(place.to_owned(), extent(place, size, 1)?)
            }
            ["delete" | "d", which] => Self::Delete(number(which)?),
            ["continue" | "c"] => Self::Continue,
            ["step" | "s"] => Self::Step,
            ["next" | "n"] => Self::Next,
            ["stepi" | "si"] => Self::StepInstructions(1),
            ["stepi" | "si", count] => Self::StepInstructions(number(count)?),
            ["finish"] => Self::Finish,
            ["trace" | "t"] => Self::Trace(20),
            ["trace" | "t", count] => Self::Trace(number(count)?),
            ["registers" | "r"] => Self::Registers,
            ["print" | "p", name] => Self::Print(name.to_owned(), extent(name, &[], 1)?),
            ["memory" | "x", place, ref size @ ..] => Self::Memory(extent(place, size, 16)?),
            ["disassemble" | "di"] => Self::Disassemble(simulator.pc()),
            ["disassemble" | "di", place] => Self::Disassemble(locate(place, simulator)?.0),
            ["backtrace" | "bt"] => Self::Backtrace,
            ["help" | "h" | "?"] => Self::Help,
            ["quit" | "q"] => Self::Quit,
            _ => return Err(format!("`{}` is no command; `help` lists them", words.join(" "))),
        })
    }
}

fn number(text: &str) -> Result<u32, String> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix('$'));
    hexadecimal
        .map_or(text.parse(), |digits| u32::from_str_radix(digits, 16))
        .map_err(|_| format!("`{text}` is no number"))
}

/// The address of a register's target, a symbol or a number, and the size of a symbol that has one.
fn locate(place: &str, simulator: &Simulator) -> Result<(u32, Option<u32>), String> {
    let mut registers = simulator.registers().into_iter().chain([("pc", simulator.pc())]);
    if let Some((_, value)) = registers.find(|(name, _)| place.strip_prefix('$') == Some(name)) {
        return Ok((value, None));
    }
    match symbol(simulator.image(), place) {
        Some(symbol) => Ok((symbol.address, Some(symbol.size).filter(|&size| size > 0))),
        None => {
            Ok((number(place).map_err(|_| format!("the image has no symbol `{place}`"))?, None))
        }
    }
}

fn symbol<'a>(image: &'a Image, name: &str) -> Option<&'a ImageSymbol> {
    let named_in_c =
        image.symbols.iter().filter(|symbol| source_name(image.arch(), &symbol.name) == name);
    named_in_c.min_by_key(|symbol| !symbol.is_global).or(image.symbol(name))
}

/// The first address, in each function, of `line` or else of the next line that has code.
fn line_starts(image: &Image, file: &str, line: u32) -> Result<Vec<u32>, String> {
    let in_file = image
        .lines
        .iter()
        .filter(|range| Path::new(&image.files[range.file as usize]).ends_with(file));
    let nearest = in_file.clone().map(|range| range.line).filter(|&other| other >= line).min();
    let nearest = nearest.ok_or_else(|| format!("no code comes from {file}:{line}"))?;
    let mut starts: Vec<_> =
        in_file.filter(|range| range.line == nearest).map(|range| range.address).collect();
    starts.dedup_by_key(|address| image.symbol_at(*address).map(|function| function.address));
    Ok(starts)
}
