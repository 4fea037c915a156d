//! Board files: one TOML description that drives the compiler, linker, library, simulator and loader.
//!
//! A [`Board`] only comes from [`Board::parse`], which checks it, so its users can rely on regions that
//! lie inside the address space and apart, and on names that refer to something.

mod check;
mod device;
mod macros;

use std::collections::BTreeMap;
use std::path::Path;

use kiln_isa::Arch;
use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result, bail};
pub use device::{Accumulator, Console, Device, DeviceKind, Monitor};

const MAX_FILE_BYTES: u64 = 1 << 20;

const BUILT_IN: [(&str, &str); 7] = [
    ("psm3d", include_str!("../../boards/psm3d.toml")),
    ("spartan3e", include_str!("../../boards/spartan3e.toml")),
    ("mc6800", include_str!("../../boards/mc6800.toml")),
    ("rom6800", include_str!("../../boards/rom6800.toml")),
    ("swtpc", include_str!("../../boards/swtpc.toml")),
    ("altair680", include_str!("../../boards/altair680.toml")),
    ("basicmaster", include_str!("../../boards/basicmaster.toml")),
];

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(rename = "target", deserialize_with = "arch_by_name")]
    pub arch: Arch,
    pub clock_hz: u32,
    #[serde(default)]
    pub console: Console,
    /// Whether the console is a terminal that wants CR LF for a newline, and sends CR for one.
    #[serde(default)]
    pub crlf: bool,
    #[serde(rename = "memory")]
    pub regions: Vec<Region>,
    pub layout: Layout,
    /// The part of the MC6800's direct page that programs may use.
    #[serde(default)]
    pub direct_page: Extent,
    #[serde(default)]
    pub stack: Stack,
    #[serde(default)]
    pub vectors: BTreeMap<String, VectorSlot>,
    /// Where sections with these names, or with these names and a `.suffix`, go.
    #[serde(default)]
    pub sections: BTreeMap<String, Placement>,
    #[serde(default, rename = "device")]
    pub devices: Vec<Device>,
    pub monitor: Option<Monitor>,
    /// The text that this was parsed from, which an ELF image records.
    #[serde(skip)]
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub name: String,
    pub kind: RegionKind,
    pub start: u32,
    pub size: u32,
}

impl Region {
    /// One past the last address, which may be 2^32.
    pub fn end(&self) -> u64 {
        u64::from(self.start) + u64::from(self.size)
    }

    pub fn contains(&self, address: u32) -> bool {
        address.wrapping_sub(self.start) < self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RegionKind {
    Ram,
    Rom,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    /// The region for code and constants. If it is ROM, start-up copies initialized data from it.
    pub code: String,
    /// The region for variables, the heap and the stack.
    pub data: String,
    /// The address of a raw image's first byte; by default the start of the code region.
    pub raw_start: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extent {
    pub start: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stack {
    /// One past the stack's highest byte; by default the end of the data region.
    pub top: Option<u32>,
    /// The bytes below the top that neither variables nor the heap may take.
    #[serde(default)]
    pub size: u32,
}

/// What the linker writes to direct a vector to its handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VectorSlot {
    /// The handler's address, stored here.
    Pointer(u32),
    /// A jump to the handler, stored here.
    Jump(u32),
}

impl VectorSlot {
    pub fn address(self) -> u32 {
        let (Self::Pointer(address) | Self::Jump(address)) = self;
        address
    }

    pub fn size(self, arch: Arch) -> u32 {
        match (arch, self) {
            (Arch::Psm3d, _) => 4,
            (Arch::Mc6800, Self::Pointer(_)) => 2,
            (Arch::Mc6800, Self::Jump(_)) => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    Region(String),
    Address(u32),
}

impl Board {
    /// The board that a target uses when none is named.
    pub fn default_for(arch: Arch) -> Self {
        Self::built_in(arch.name()).expect("each target has a board of its own name")
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let (_, source) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::parse(source).expect("the built-in boards are valid"))
    }

    pub fn all_built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().filter_map(|(name, _)| Self::built_in(name))
    }

    /// A line for each built-in board.
    pub fn listing() -> String {
        Self::all_built_in()
            .map(|board| format!("{:16} {:7} {}\n", board.name, board.arch, board.description))
            .collect()
    }

    /// The file that [`Self::load`] reads, unless the board is built in.
    pub fn file(name_or_path: &Path) -> Option<&Path> {
        let is_named = |(name, _): &(&str, _)| name_or_path.as_os_str().eq_ignore_ascii_case(name);
        (!BUILT_IN.iter().any(is_named)).then_some(name_or_path)
    }

    /// The board that `--board` names: a built-in one, or a file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        if let Some(board) = path.to_str().and_then(Self::built_in) {
            return Ok(board);
        }
        if path.extension().is_none() && !path.exists() {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            bail!("unknown board `{}`: give a .toml file or one of {names}", path.display());
        }
        let bytes = crate::read_file(path, MAX_FILE_BYTES)?;
        Self::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| error.at(path.display()))
    }

    pub fn parse(source: &str) -> Result<Self> {
        let mut board: Self =
            toml::from_str(source).map_err(|error| Error::new(error.to_string().trim_end()))?;
        board.source = source.to_owned();
        check::check(&board)?;
        Ok(board)
    }

    pub fn region(&self, name: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.name == name)
    }

    pub fn region_at(&self, address: u32) -> Option<&Region> {
        self.regions.iter().find(|region| region.contains(address))
    }

    pub fn code_region(&self) -> &Region {
        self.region(&self.layout.code).expect("checked when parsed")
    }

    pub fn data_region(&self) -> &Region {
        self.region(&self.layout.data).expect("checked when parsed")
    }

    /// Whether initialized data is stored with the code and copied at start-up, not loaded in place.
    pub fn copies_data(&self) -> bool {
        self.code_region().kind == RegionKind::Rom
    }

    /// The address of a raw image's first byte.
    pub fn raw_start(&self) -> u32 {
        self.layout.raw_start.unwrap_or(self.code_region().start)
    }

    /// One past the stack's highest byte.
    pub fn stack_top(&self) -> u32 {
        self.stack.top.unwrap_or(self.data_region().end() as u32)
    }

    /// How many bytes of the direct page C variables may take. Address 0 is left out: it is the null pointer.
    pub fn direct_bytes_for_c(&self) -> u32 {
        self.direct_page.size.saturating_sub(u32::from(self.direct_page.start == 0))
    }

    /// The first device of a kind.
    pub fn device(&self, kind: DeviceKind) -> Option<&Device> {
        self.devices.iter().find(|device| device.kind == kind)
    }

    /// The entry of [`Self::sections`] for a section's name, the longest if several match.
    pub fn placement(&self, section: &str) -> Option<(&str, &Placement)> {
        let matches = |key: &str| {
            section.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.sections
            .iter()
            .rev()
            .map(|(key, place)| (key.as_str(), place))
            .find(|(key, _)| matches(key))
    }
}

fn arch_by_name<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Arch, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}
