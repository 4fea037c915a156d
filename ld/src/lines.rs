//! The image's table of source lines.

use kiln_image::LineRange;
use rustc_hash::FxHashMap;

use crate::Link;

/// The files, and the ranges in order of address.
pub fn table(link: &Link) -> (Vec<String>, Vec<LineRange>) {
    let Link { program, layout, live, .. } = *link;
    // Each piece's rows get their place first, so that the objects can be read in order.
    let rows_of = |piece| (layout.range(piece).start, piece, program.section(piece).lines.len());
    let mut by_address: Vec<_> = live.pieces().map(rows_of).filter(|rows| rows.2 > 0).collect();
    by_address.sort_unstable();
    let (mut places, mut count) = (vec![0; program.piece_count()], 0);
    for (_, piece, rows) in by_address {
        places[piece.index()] = count;
        count += rows;
    }
    let mut ranges = vec![LineRange { address: 0, size: 0, file: 0, line: 0 }; count];
    let mut files = Vec::new();
    let mut numbers: FxHashMap<&str, u32> = FxHashMap::default();
    for piece in live.pieces() {
        let (rows, object) = (&program.section(piece).lines, &program.module(piece).object);
        let ranges = &mut ranges[places[piece.index()]..][..rows.len()];
        let (start, shape) = (layout.range(piece).start as u32, &layout.shapes[piece.index()]);
        let mut offsets = shape.map_sorted(rows.iter().map(|row| row.offset)).peekable();
        let mut ranges = ranges.iter_mut();
        for rows in rows.chunk_by(|a, b| a.file == b.file) {
            let path = &object.files[rows[0].file as usize];
            let file = *numbers.entry(path).or_insert_with(|| {
                files.push(path.clone());
                files.len() as u32 - 1
            });
            for (row, range) in rows.iter().zip(&mut ranges) {
                let offset = offsets.next().unwrap_or(shape.size);
                let end = offsets.peek().map_or(shape.size, |&next| next.min(shape.size));
                let (address, size) = (start.wrapping_add(offset), end.saturating_sub(offset));
                *range = LineRange { address, size, file, line: row.line };
            }
        }
    }
    ranges.retain(|range| range.size > 0);
    (files, ranges)
}
