//! An image's source lines as a DWARF 4 line table, under a single compilation unit.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{EndianSlice, RunTimeEndian, leb128};
use kiln_isa::Arch;
use rustc_hash::FxHashMap;

use super::container::{Reader, damaged};
use crate::error::Result;
use crate::{Image, LineRange};

const ENCODING: gimli::Encoding =
    gimli::Encoding { format: gimli::Format::Dwarf32, version: 4, address_size: 4 };

const LINES: gimli::LineEncoding = gimli::LineEncoding {
    minimum_instruction_length: 1,
    maximum_operations_per_instruction: 1,
    default_is_stmt: true,
    line_base: -5,
    line_range: 14,
};

fn endian(arch: Arch) -> RunTimeEndian {
    if arch.is_big_endian() { RunTimeEndian::Big } else { RunTimeEndian::Little }
}

/// DWARF 4 has no way to write an empty name, or one with a zero byte.
fn line_string(text: &str) -> LineString {
    LineString::String(if text.is_empty() { "?".into() } else { text.replace('\0', "?").into() })
}

/// The names and contents of the debug sections; none if the image has no lines.
pub(super) fn write(image: &Image) -> Vec<(&'static str, Vec<u8>)> {
    let (Some(first), Some(last)) = (image.lines.first(), image.lines.last()) else {
        return Vec::new();
    };
    let mut dwarf = DwarfUnit::new(ENCODING);
    let (header, file_numbers) = line_header(image);
    dwarf.unit.line_program = header;
    let root = dwarf.unit.root();
    let root = dwarf.unit.get_mut(root);
    let extent = u64::from(last.address - first.address) + u64::from(last.size);
    root.set(gimli::DW_AT_producer, AttributeValue::String("Kiln".into()));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(first.address.into())));
    root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(extent));

    let mut sections = Sections::new(EndianVec::new(endian(image.arch())));
    dwarf.write(&mut sections).expect("addresses are constant and fit their fields");
    let written = [
        (".debug_abbrev", sections.debug_abbrev.take()),
        (".debug_info", sections.debug_info.take()),
        (".debug_line", with_rows(sections.debug_line.take(), image, &file_numbers)),
    ];
    written.into()
}

/// A line program with no rows, and the number that it gives each of the image's files.
fn line_header(image: &Image) -> (LineProgram, Vec<u64>) {
    let unit_name = line_string(&image.files[0]);
    let mut program = LineProgram::new(ENCODING, LINES, line_string("."), None, unit_name, None);
    let (directory, mut numbers) = (program.default_directory(), FxHashMap::default());
    let number = |file: &String| {
        let next = numbers.len() as u64 + 1;
        *numbers.entry(program.add_file(line_string(file), directory, None)).or_insert(next)
    };
    let file_numbers = image.files.iter().map(number).collect();
    // A program with no sequence is not written.
    program.begin_sequence(None);
    program.end_sequence(0);
    (program, file_numbers)
}

/// Puts the image's rows after the header of a line program. gimli would first list them, at some 50
/// bytes each, which takes a fifth of a large link.
fn with_rows(mut table: Vec<u8>, image: &Image, file_numbers: &[u64]) -> Vec<u8> {
    const END_SEQUENCE: [u8; 3] = [0, 1, gimli::DW_LNE_end_sequence.0];
    const OPCODE_BASE: i64 = 13;
    let word =
        |n: u32| if image.arch().is_big_endian() { n.to_be_bytes() } else { n.to_le_bytes() };
    let add = |table: &mut Vec<u8>, opcode: gimli::DwLns, operand: i64| {
        table.push(opcode.0);
        let written = match opcode {
            gimli::DW_LNS_advance_line => leb128::write::signed(table, operand),
            _ => leb128::write::unsigned(table, operand as u64),
        };
        written.expect("a vector takes any size");
    };
    table.truncate(table.len() - END_SEQUENCE.len());
    for run in image.lines.chunk_by(|a, b| a.address.checked_add(a.size) == Some(b.address)) {
        table.extend([0, 5, gimli::DW_LNE_set_address.0].into_iter().chain(word(run[0].address)));
        let (mut file, mut line, mut distance) = (1, 1, 0);
        for range in run {
            if std::mem::replace(&mut file, file_numbers[range.file as usize]) != file {
                add(&mut table, gimli::DW_LNS_set_file, file as i64);
            }
            let (base, span) = (i64::from(LINES.line_base), i64::from(LINES.line_range));
            let mut step = i64::from(range.line) - std::mem::replace(&mut line, range.line.into());
            if !(base..base + span).contains(&step) {
                add(&mut table, gimli::DW_LNS_advance_line, std::mem::take(&mut step));
            }
            // One special opcode takes both steps and makes the row.
            if OPCODE_BASE + step - base + span * distance > 255 {
                add(&mut table, gimli::DW_LNS_advance_pc, std::mem::take(&mut distance));
            }
            table.push((OPCODE_BASE + step - base + span * distance) as u8);
            distance = range.size.into();
        }
        add(&mut table, gimli::DW_LNS_advance_pc, distance);
        table.extend(END_SEQUENCE);
    }
    let length = word(table.len() as u32 - 4);
    table[..4].copy_from_slice(&length);
    table
}

/// The files and ranges of the first line table.
pub(super) fn read(file: &Reader) -> Result<(Vec<String>, Vec<LineRange>)> {
    let Some(bytes) = file.metadata(".debug_line")? else { return Ok(Default::default()) };
    let table = gimli::DebugLine::from(EndianSlice::new(bytes, endian(file.arch)));
    let program = table
        .program(gimli::DebugLineOffset(0), ENCODING.address_size, None, None)
        .map_err(damaged)?;
    let path = |entry: &gimli::FileEntry<EndianSlice<RunTimeEndian>>| match entry.path_name() {
        gimli::AttributeValue::String(path) => path.to_string_lossy().into_owned(),
        _ => String::new(),
    };
    let files: Vec<String> = program.header().file_names().iter().map(path).collect();

    let mut lines = Vec::new();
    let mut open: Option<LineRange> = None;
    let mut rows = program.rows();
    while let Some((_, row)) = rows.next_row().map_err(damaged)? {
        let address = row.address() as u32;
        let closed = open
            .take()
            .map(|range| LineRange { size: address.wrapping_sub(range.address), ..range });
        lines.extend(closed.filter(|range| range.size > 0 && (range.file as usize) < files.len()));
        if !row.end_sequence() {
            let line = row.line().map_or(0, |line| line.get() as u32);
            open = Some(LineRange {
                address,
                size: 0,
                file: (row.file_index() as u32).wrapping_sub(1),
                line,
            });
        }
    }
    lines.sort_by_key(|range| range.address);
    Ok((files, lines))
}
