//! How a run ends, and what it cost.

use std::{fmt, io};

use kiln_image::{Image, Profile};
use serde::Serialize;

use crate::place::Place;

#[derive(Clone, Debug)]
pub struct Outcome {
    /// The program's exit status, or why it did not get to one.
    pub status: Result<u8, Fault>,
    pub stats: Stats,
    /// Present if [`Options::profile`](crate::Options::profile) asked for it.
    pub profile: Option<Profile>,
}

/// Counts from reset up to and including the instruction that ended the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats {
    pub cycles: u64,
    pub instructions: u64,
    /// On PSM3D.
    #[serde(flatten)]
    pub pipeline: Option<PipelineStats>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PipelineStats {
    pub icache_misses: u64,
    /// Loads that filled a line.
    pub dcache_misses: u64,
    pub store_misses: u64,
    /// Accesses to memory, without those to devices.
    pub loads: u64,
    pub stores: u64,
    pub stalls: Stalls,
}

/// Cycles beyond one for each instruction, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stalls {
    pub result_wait: u64,
    pub multiply: u64,
    pub branch: u64,
    pub icache: u64,
    pub dcache: u64,
    pub store: u64,
    /// Interrupt entry, `reti`, `icinv`, and time spent in `wait`.
    pub system: u64,
}

/// A run that the simulator ended, because the program could not or might not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// The instruction at fault.
    pub place: Place,
    /// The symbol that holds the address in `cause`, if it has one.
    pub object: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    UndefinedInstruction(u32),
    /// The program counter is misaligned, or where there is no memory.
    NoCode,
    UnmappedRead(u32),
    UnmappedWrite(u32),
    Misaligned(u32),
    WriteToRom(u32),
    StackOverflow(u32),
    StackInHeap(u32),
    NoVector(&'static str),
    /// The program waits or spins, and no interrupt can come.
    Stuck,
    CycleLimit(u64),
    /// [`Options::stop_request`](crate::Options::stop_request) was set.
    Interrupted,
    Console(io::ErrorKind),
}

/// Why a machine cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Exit(u8),
    Fault(Cause),
}

impl Stop {
    /// The program only waits for input, and there will be no more.
    pub const INPUT_ENDED: Stop = Stop::Exit(0);

    pub fn into_status(self, image: &Image, pc: u32) -> Result<u8, Fault> {
        let cause = match self {
            Stop::Exit(status) => return Ok(status),
            Stop::Fault(cause) => cause,
        };
        let address = match cause {
            Cause::Misaligned(address) | Cause::WriteToRom(address) => Some(address),
            Cause::StackOverflow(address) => Some(address.saturating_sub(1)),
            _ => None,
        };
        let object = address.and_then(|address| Place::new(image, address).symbol);
        Err(Fault { cause, place: Place::new(image, pc), object: object.map(|(name, _)| name) })
    }
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Stop::Fault(cause)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Cause::Console(error.kind()).into()
    }
}

impl Fault {
    /// The exit status of a tool that reports this, after those of `timeout` and the shell.
    pub fn exit_status(&self) -> u8 {
        match self.cause {
            Cause::CycleLimit(_) => 124,
            Cause::Interrupted => 130,
            _ => 125,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cause::UndefinedInstruction(code) => write!(f, "undefined opcode {code:#04x}"),
            Cause::NoCode => write!(f, "jump to a misaligned or unmapped address"),
            Cause::UnmappedRead(address) => write!(f, "read of unmapped address {address:#06x}"),
            Cause::UnmappedWrite(address) => write!(f, "write to unmapped address {address:#06x}"),
            Cause::Misaligned(address) => write!(f, "misaligned access to {address:#06x}"),
            Cause::WriteToRom(address) => write!(f, "write to ROM address {address:#06x}"),
            Cause::StackOverflow(address) => write!(f, "stack overflow down to {address:#06x}"),
            Cause::StackInHeap(address) => {
                write!(f, "stack overflow into the heap, down to {address:#06x}")
            }
            Cause::NoVector(name) => write!(f, "the board has no `{name}` vector"),
            Cause::Stuck => write!(f, "endless loop or wait that no interrupt can end"),
            Cause::CycleLimit(limit) => write!(f, "limit of {limit} cycles reached"),
            Cause::Interrupted => write!(f, "interrupted"),
            Cause::Console(kind) => write!(f, "cannot write to the console ({kind})"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        if let Some(object) = &self.object {
            write!(f, " (`{object}`)")?;
        }
        write!(f, " at {}", self.place)
    }
}

impl std::error::Error for Fault {}
