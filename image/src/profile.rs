//! Profiles: what the simulator measured, for the linker, the compiler and the reports.
//!
//! The file is JSON. Everything is keyed by a symbol's name as the assembler spells it, and code by
//! its offset in a function, so a profile still applies after edits elsewhere. A user of it should
//! skip names that are gone, and distrust the offsets in a function whose size has changed.

use std::collections::HashMap;
use std::ops::AddAssign;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Image;
use crate::error::{Error, Result, bail};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// [`Self::VERSION`].
    pub kiln_profile: u32,
    pub target: String,
    pub total: Cost,
    /// The most bytes that the stack held.
    pub stack_bytes: u32,
    /// Those that ran, the costliest first.
    pub functions: Vec<Function>,
    /// In order of file and line. Empty unless the program was built with `-g`.
    pub lines: Vec<Line>,
    /// Calls, tail calls and interrupts, the most frequent first.
    pub calls: Vec<Edge>,
    /// Those that were read or written, the busiest first.
    pub data: Vec<Datum>,
    /// How often a miss in `from` evicted a line of `to`, the most frequent first.
    pub code_conflicts: Vec<Edge>,
    pub data_conflicts: Vec<Edge>,
    /// Call paths, outermost first and apart by `;`, with the cycles spent at their ends.
    pub stacks: Vec<(String, u64)>,
    /// On PSM3D, evenly spaced stretches of the run. Replaying them against a cache gives the misses
    /// of any other order of the functions.
    pub samples: Vec<Vec<Run>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub cycles: u64,
    pub instructions: u64,
    pub icache_misses: u64,
    pub dcache_misses: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cycles += other.cycles;
        self.instructions += other.instructions;
        self.icache_misses += other.icache_misses;
        self.dcache_misses += other.dcache_misses;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub size: u32,
    pub calls: u64,
    /// Without its callees.
    pub cost: Cost,
    /// In order of offset.
    pub blocks: Vec<Block>,
}

/// Consecutive instructions that ran equally often.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    pub offset: u32,
    pub size: u32,
    pub count: u64,
    pub cost: Cost,
    /// The cycles spent on each of its instructions.
    pub instruction_cycles: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    /// How often its most frequent instruction ran, added up over the functions that hold it.
    pub count: u64,
    pub cost: Cost,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub count: u64,
}

/// A variable or a constant, or one of `(stack)` and `(unnamed)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Datum {
    pub name: String,
    pub size: u32,
    pub loads: u64,
    pub stores: u64,
    pub misses: u64,
}

/// Code that ran with no jump: an index into [`Profile::functions`], an offset and a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run(pub u32, pub u32, pub u32);

/// The name that the linker gives to what was at an offset in a function, once it has moved it.
pub fn part_name(function: &str, offset: u32) -> String {
    format!("{function}+{offset:#x}")
}

/// The inverse of [`part_name`].
pub fn parse_part_name(name: &str) -> Option<(&str, u32)> {
    let (function, offset) = name.rsplit_once("+0x")?;
    Some((function, u32::from_str_radix(offset, 16).ok()?))
}

/// The function that a name stands for, or for a part of.
pub fn whole_name(name: &str) -> &str {
    parse_part_name(name).map_or(name, |(function, _)| function)
}

impl Profile {
    pub const VERSION: u32 = 1;

    pub fn load(path: &Path) -> Result<Self> {
        let bytes = crate::read_file(path, crate::MAX_FILE_BYTES)?;
        Self::parse(&bytes).map_err(|error| error.at(path.display()))
    }

    /// Reads a profile whose samples all lie inside its functions.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let profile: Self = serde_json::from_slice(bytes).map_err(|cause| {
            Error::new(format!("not a profile from `kiln-sim --profile`: {cause}"))
        })?;
        if profile.kiln_profile != Self::VERSION {
            bail!(
                "the profile has version {}, not {}: record it again",
                profile.kiln_profile,
                Self::VERSION
            );
        }
        for &Run(function, offset, size) in profile.samples.iter().flatten() {
            let room = profile
                .functions
                .get(function as usize)
                .and_then(|function| function.size.checked_sub(offset));
            if room.is_none_or(|room| room < size) {
                bail!("the profile has a sample outside its functions");
            }
        }
        Ok(profile)
    }

    /// Where each function is in an image of the same program, unless it is gone or has another size.
    pub fn addresses_in(&self, image: &Image) -> Vec<Option<u32>> {
        let symbols: HashMap<&str, _> = image.symbols.iter().map(|s| (&*s.name, s)).collect();
        let address = |function: &Function| {
            let symbol = symbols.get(&*function.name)?;
            (symbol.size == 0 || symbol.size == function.size).then_some(symbol.address)
        };
        self.functions.iter().map(address).collect()
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a profile is plain data")
    }
}
