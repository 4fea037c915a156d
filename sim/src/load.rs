//! What both machines need to know about an image before it starts.

use std::ops::Range;

use kiln_image::{Error, Image, Result};

/// The most memory that a simulated board may have.
const MOST_MEMORY: u64 = 1 << 30;

/// The stack's reserve on a board that states none.
const LEAST_RESERVE: u32 = 64;

/// Dirtying a large RAM all through would take longer than most programs run. Data lies at its
/// start and the stack at its end.
pub(crate) const DIRTY_AT_EACH_END: usize = 1 << 18;

/// Whether the image is the board's monitor ROM, and not a program that runs under it.
pub(crate) fn holds_monitor(image: &Image) -> bool {
    let in_rom =
        |entry| image.board.region_at(entry).is_none() && image.bytes_at(entry, 1).is_some();
    let addressable = image.segments.iter().all(|segment| segment.end() <= 0x1_0000);
    addressable && image.board.monitor.as_ref().is_some_and(|monitor| in_rom(monitor.putchar))
}

/// Fails if the board is too large, or the image has bytes where it has no memory.
pub(crate) fn check_fits(image: &Image) -> Result<()> {
    if image.board.regions.iter().map(|region| u64::from(region.size)).sum::<u64>() > MOST_MEMORY {
        return Err(Error::new(format!(
            "the board `{}` has over 1 GiB of memory, too much to simulate",
            image.board.name
        )));
    }
    if holds_monitor(image) {
        return Ok(());
    }
    for segment in &image.segments {
        let mut address = u64::from(segment.address);
        while address < segment.end() {
            let region = u32::try_from(address).ok().and_then(|at| image.board.region_at(at));
            address = region.map(|region| region.end()).ok_or_else(|| {
                let board = &image.board.name;
                Error::new(format!(
                    "the image has bytes at {address:#06x}, where the board `{board}` has no memory"
                ))
            })?;
        }
    }
    Ok(())
}

/// The stack's room: from the end of the highest thing below its top, up to the top.
pub(crate) fn stack_extent(image: &Image) -> Range<u32> {
    let top = image.board.stack_top();
    let region_start = image.board.region_at(top.wrapping_sub(1)).map_or(0, |region| region.start);
    let ends =
        image.sections.iter().map(|section| u64::from(section.address) + u64::from(section.size));
    let floor = ends.filter(|&end| end < u64::from(top)).fold(region_start.into(), u64::max);
    floor as u32..top
}

/// The address of the library's pointer to the end of the heap, which is the stack's floor once there
/// is a heap.
pub(crate) fn heap_pointer(image: &Image) -> Option<u32> {
    image
        .symbol(&format!("{}__kiln_heap_top", image.arch().c_prefix()))
        .map(|symbol| symbol.address)
}

/// A ROM file does not say where its variables are, but start-up has written them by the time of its
/// first call. This finds their end, unless the program has filled the stack's reserve too.
pub(crate) fn end_of_variables(image: &Image, peek: impl Fn(u32) -> Option<u8>) -> Option<u32> {
    let room = stack_extent(image);
    let limit = room.end.saturating_sub(image.board.stack.size.max(LEAST_RESERVE));
    let limit =
        limit.min(image.board.data_region().start.saturating_add(DIRTY_AT_EACH_END as u32 - 1));
    let last = (room.start..=limit)
        .rfind(|&address| peek(address) != Some(dirty_byte(address as usize)))?;
    (last < limit).then_some(last + 1)
}

/// What RAM holds at power-up: never zero, and the same on every run.
pub(crate) fn dirty_byte(address: usize) -> u8 {
    ((address as u32).wrapping_mul(0x9E37_79B9) >> 24) as u8 | 0x10
}
