//! What S-records and Intel HEX share: lines of hexadecimal bytes with a checksum.

use std::fmt::Write;

use crate::Segment;
use crate::error::{Result, bail};

const BYTES_PER_RECORD: usize = 16;

/// The addresses and bytes of the data records. None crosses a 64 KiB boundary.
pub(super) fn chunks(segments: &[Segment]) -> impl Iterator<Item = (u32, &[u8])> {
    segments.iter().flat_map(|segment| {
        let mut offset = 0;
        std::iter::from_fn(move || {
            let rest = Some(&segment.data[offset..]).filter(|rest| !rest.is_empty())?;
            let address = segment.address + offset as u32;
            let size = rest.len().min(BYTES_PER_RECORD).min(0x1_0000 - (address as usize & 0xFFFF));
            offset += size;
            Some((address, &rest[..size]))
        })
    })
}

pub(super) fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

pub(super) fn push_hex<'a>(text: &mut String, bytes: impl IntoIterator<Item = &'a u8>) {
    bytes.into_iter().for_each(|byte| write!(text, "{byte:02X}").expect("a string takes any size"));
}

/// Appends a line: `prefix`, `bytes`, and the byte that brings their sum to `total`.
pub(super) fn push_record(text: &mut String, prefix: &str, bytes: &[u8], total: u8) {
    text.push_str(prefix);
    push_hex(text, bytes.iter().chain([&total.wrapping_sub(sum(bytes))]));
    text.push('\n');
}

/// The bytes of a record without its checksum, given that all of them sum to `total`.
pub(super) fn parse_record(digits: &str, total: u8) -> Result<Vec<u8>> {
    let nibbles: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    let Some(nibbles) = nibbles.filter(|nibbles| nibbles.len().is_multiple_of(2)) else {
        bail!("the record is not pairs of hexadecimal digits");
    };
    let mut bytes: Vec<u8> = nibbles.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect();
    if sum(&bytes) != total {
        bail!("wrong checksum");
    }
    bytes.pop();
    Ok(bytes)
}

pub(super) fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// Gives each line that is not blank to `read`, until it returns true for the closing record. Anything
/// may follow that but more records, as in two files joined, whose bytes would be lost.
pub(super) fn read_lines(text: &str, mut read: impl FnMut(&str) -> Result<bool>) -> Result<()> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    while let Some((number, line)) = lines.next() {
        if read(line).map_err(|error| error.at(format_args!("line {number}")))? {
            if let Some((later, _)) = lines.find(|(_, line)| read(line) == Ok(false)) {
                bail!("line {later}: this record follows the closing one on line {number}");
            }
            return Ok(());
        }
    }
    bail!("the closing record is missing, so the file may be cut short")
}
