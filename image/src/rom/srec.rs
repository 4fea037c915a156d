//! Motorola S-records. An image within 64 KiB uses S1 and the closing S9 that MIKBUG waits for.

use super::records::{big_endian, chunks, parse_record, push_record, read_lines};
use crate::Segment;
use crate::error::{Result, bail};

/// The sum of a record's bytes, checksum included.
const TOTAL: u8 = 0xFF;

pub(super) fn write(segments: &[Segment], entry: u32) -> String {
    let last = segments.last().map_or(0, Segment::end).saturating_sub(1).max(entry.into());
    let (data_type, end_type, width) = match last {
        0..=0xFFFF => ("S1", "S9", 2),
        0x1_0000..=0xFF_FFFF => ("S2", "S8", 3),
        _ => ("S3", "S7", 4),
    };
    let mut text = String::new();
    let mut push = |prefix, width: usize, address: u32, data: &[u8]| {
        let count = (width + data.len() + 1) as u8;
        push_record(
            &mut text,
            prefix,
            &[&[count], &address.to_be_bytes()[4 - width..], data].concat(),
            TOTAL,
        );
    };
    push("S0", 2, 0, &[]);
    chunks(segments).for_each(|(address, data)| push(data_type, width, address, data));
    push(end_type, width, entry, &[]);
    text
}

/// The data, and the start address unless it is zero, which is how most tools say "none".
pub(super) fn read(text: &str) -> Result<(Vec<Segment>, Option<u32>)> {
    let (mut segments, mut entry) = (Vec::new(), None);
    read_lines(text, |line| {
        // MIKBUG's own tapes end in a bare S9.
        if line.eq_ignore_ascii_case("S9") {
            return Ok(true);
        }
        let [b'S' | b's', record_type @ b'0'..=b'9', ..] = *line.as_bytes() else {
            bail!("not an S-record")
        };
        let width = match record_type {
            b'2' | b'6' | b'8' => 3,
            b'3' | b'7' => 4,
            _ => 2,
        };
        let bytes = parse_record(&line[2..], TOTAL)?;
        if bytes.len() <= width || usize::from(bytes[0]) != bytes.len() {
            bail!("the record's length is not the one it states");
        }
        let address = big_endian(&bytes[1..=width]);
        match record_type {
            b'1'..=b'3' => segments.push(Segment { address, data: bytes[width + 1..].to_vec() }),
            b'7'..=b'9' => entry = entry.or(Some(address)),
            _ => {}
        }
        Ok(record_type >= b'7')
    })?;
    Ok((segments, entry.filter(|&address| address != 0)))
}
