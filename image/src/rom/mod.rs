//! The formats that get burned, downloaded or synthesized: bytes and addresses, with no names.
//!
//! S-records and Intel HEX carry addresses and may have gaps. The others are *flat*: one run of bytes
//! from the board's `raw_start`, with the gaps filled.

mod intel_hex;
mod records;
mod srec;
mod words;

use std::path::Path;

use kiln_isa::Arch;

use crate::board::{RegionKind, VectorSlot};
use crate::error::{Result, bail};
use crate::{Board, Image, Segment};

/// The largest flat image: more than any board's memory, and far less than a gap across the address space.
const MAX_FLAT_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Binary,
    SRecord,
    IntelHex,
    /// Hexadecimal words for `$readmemh` and `data2mem`.
    Mem,
    /// Xilinx's coefficient file.
    Coe,
    /// The contiguous Intel HEX that Xilinx's flash programmer takes.
    Mcs,
}

impl Format {
    /// The format that a file's extension picks, in any letter case; `None` means ELF.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "bin" => Some(Self::Binary),
            "s19" | "s28" | "s37" | "srec" | "mot" => Some(Self::SRecord),
            "hex" | "ihex" => Some(Self::IntelHex),
            "mem" => Some(Self::Mem),
            "coe" => Some(Self::Coe),
            "mcs" => Some(Self::Mcs),
            _ => None,
        }
    }

    /// Whether the file can say where the program starts.
    pub fn has_entry(self) -> bool {
        matches!(self, Self::SRecord | Self::IntelHex)
    }
}

/// How to shape the bytes for a chip. Any of these makes S-records and Intel HEX flat too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The address of the first byte, in place of the board's.
    pub start: Option<u32>,
    /// The byte in gaps and padding: by default 0xFF, as erased, for ROM, and 0 for RAM.
    pub fill: Option<u8>,
    /// The size in bytes, of all lanes together, to pad to.
    pub pad_to: Option<u32>,
    pub lane: Option<Lane>,
}

/// Every `count`th byte from byte `index`: the share of one chip on a wide bus, addressed from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub index: u32,
    pub count: u32,
}

pub fn write(image: &Image, format: Format, options: Options) -> Result<Vec<u8>> {
    let flat;
    let segments = if format.has_entry() && options == Options::default() {
        &image.segments[..]
    } else {
        flat = [flatten(image, options)?];
        &flat
    };
    let entry = if options.lane.is_some() { 0 } else { image.entry };
    let word = if options.lane.is_some() { 1 } else { word_bytes(image.arch()) };
    Ok(match format {
        Format::Binary => segments[0].data.clone(),
        Format::SRecord => srec::write(segments, entry).into(),
        // Some EPROM programmers refuse a start record, so it is left out unless it says something.
        Format::IntelHex => {
            let needed =
                options.lane.is_none() && entry != boot_address(&image.board, segments, None);
            intel_hex::write(segments, needed.then_some(entry), false).into()
        }
        Format::Mcs => intel_hex::write(segments, None, true).into(),
        Format::Mem => words::write_mem(&segments[0].data, word).into(),
        Format::Coe => words::write_coe(&segments[0].data, word).into(),
    })
}

pub fn read(bytes: &[u8], format: Format, board: Board) -> Result<Image> {
    let (start, word) = (board.raw_start(), word_bytes(board.arch));
    let (segments, entry) = match format {
        Format::Binary => (vec![Segment { address: start, data: bytes.to_vec() }], None),
        Format::SRecord => srec::read(&text(bytes))?,
        Format::IntelHex | Format::Mcs => intel_hex::read(&text(bytes))?,
        Format::Mem => (words::read_mem(&text(bytes), start, word)?, None),
        Format::Coe => (words::read_coe(&text(bytes), start, word)?, None),
    };
    let segments = Segment::join(segments)?;
    if segments.is_empty() {
        bail!("the image is empty");
    }
    let entry = boot_address(&board, &segments, entry);
    Ok(Image::from_segments(board, entry, segments))
}

/// Where a board starts these bytes: through its reset vector if they hold one, else at the address that
/// their file states, else at the start of its code region.
pub fn boot_address(board: &Board, segments: &[Segment], stated: Option<u32>) -> u32 {
    let is_filled = |slot: &&VectorSlot| {
        Segment::bytes_at(segments, slot.address(), slot.size(board.arch)).is_some()
    };
    let reset = board.vectors.get("reset").filter(is_filled);
    let through_reset = reset.and_then(|&slot| vector_target(slot, board.arch, segments));
    through_reset.or(stated).unwrap_or(board.code_region().start)
}

/// Where the processor goes through a vector, unless that is a pointer that the bytes do not hold.
pub fn vector_target(slot: VectorSlot, arch: Arch, segments: &[Segment]) -> Option<u32> {
    match slot {
        VectorSlot::Jump(address) => Some(address),
        VectorSlot::Pointer(address) => {
            Some(value_of(Segment::bytes_at(segments, address, slot.size(arch))?, arch))
        }
    }
}

fn value_of(bytes: &[u8], arch: Arch) -> u32 {
    let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
    if arch.is_big_endian() {
        bytes.iter().fold(0, append)
    } else {
        bytes.iter().rev().fold(0, append)
    }
}

/// The width of the data bus, which is that of a value in `.mem` and `.coe` files.
fn word_bytes(arch: Arch) -> usize {
    match arch {
        Arch::Psm3d => 4,
        Arch::Mc6800 => 1,
    }
}

/// A text file without the byte-order mark, closing Ctrl-Z and tape leader that it may have gained.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .replace(['\u{FEFF}', '\u{1A}', '\0'], "")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

fn flatten(image: &Image, options: Options) -> Result<Segment> {
    let start = options.start.unwrap_or(image.board.raw_start());
    if let Some(first) = image.segments.first().filter(|first| first.address < start) {
        bail!(
            "the image has bytes at {:#X}, before the start of the file at {start:#X}; see --raw-start",
            first.address
        );
    }
    let used = image.segments.last().map_or(0, |last| last.end() - u64::from(start));
    let size = options.pad_to.map_or(used, u64::from);
    if used > size {
        bail!(
            "the image takes {used} bytes from {start:#X}, which is {} more than the {size} to pad to",
            used - size
        );
    }
    if size > MAX_FLAT_BYTES {
        bail!("a flat image holds at most {} MiB, not {size} bytes", MAX_FLAT_BYTES >> 20);
    }
    if u64::from(start) + size > 1 << (8 * image.arch().address_bytes()) {
        bail!("{size} bytes from {start:#X} are too many for one flat image");
    }
    let erased = if image.board.code_region().kind == RegionKind::Rom { 0xFF } else { 0 };
    let fill = options.fill.unwrap_or(erased);
    let mut data = vec![fill; size as usize];
    for segment in &image.segments {
        data[(segment.address - start) as usize..][..segment.data.len()]
            .copy_from_slice(&segment.data);
    }
    let Some(Lane { index, count }) = options.lane else {
        return Ok(Segment { address: start, data });
    };
    let data = data
        .chunks(count as usize)
        .map(|word| word.get(index as usize).copied().unwrap_or(fill))
        .collect();
    Ok(Segment { address: 0, data })
}

impl Image {
    /// Reads an image in the format that its extension picks. A ROM file needs `board`; for an ELF file it
    /// replaces the recorded one.
    pub fn load(path: &Path, board: Option<Board>) -> Result<Self> {
        let bytes = crate::read_file(path, crate::MAX_FILE_BYTES)?;
        Self::parse(&bytes, Format::of_path(path), board).map_err(|error| error.at(path.display()))
    }

    fn parse(bytes: &[u8], format: Option<Format>, board: Option<Board>) -> Result<Self> {
        match (format, board) {
            (Some(format), Some(board)) => read(bytes, format, board),
            (Some(_), None) => bail!("this format does not record its board: give --board"),
            (None, None) => Self::from_elf(bytes),
            (None, Some(board)) => {
                let image = Self::from_elf(bytes)?;
                if image.arch() != board.arch {
                    bail!(
                        "the image is for {}, but board `{}` is for {}",
                        image.arch(),
                        board.name,
                        board.arch
                    );
                }
                Ok(Self { board, ..image })
            }
        }
    }
}
