//! How much of each of the board's memories a layout uses.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Link;
use crate::groups::Setup;
use crate::place::{direct_page, region_index, stack_reserve};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegionUse {
    pub name: String,
    pub start: u32,
    pub size: u32,
    /// Padding and the stack's reserve count as used. It is more than `size` after an overflow.
    pub used: u64,
}

pub(crate) fn regions(link: &Link) -> Vec<RegionUse> {
    let (board, layout) = (link.program.board, link.layout);
    // What was placed in a space counts there in full, even past its end.
    let (mut placed, mut elsewhere) = (vec![0; layout.spaces.len()], Vec::new());
    let code = region_index(board, board.code_region());
    placed[code] += layout.range_table.end - layout.range_table.start;
    for (group, extent) in link.plan.groups.iter().zip(&layout.extents) {
        match layout.space_index(group.place) {
            Some(space) => {
                placed[space] += extent.size() - layout.spaces[space].obstructed(&extent.range)
            }
            None => elsewhere.push(extent.range.clone()),
        }
        placed[code] += if group.setup == Setup::Copied { extent.size() } else { 0 };
    }
    elsewhere.extend(link.plan.has_startup.then(|| stack_reserve(board)));
    let in_direct_page = placed[board.regions.len()];
    let shared =
        |a: &Range<u64>, b: &Range<u64>| a.end.min(b.end).saturating_sub(a.start.max(b.start));
    let region_use = |(region, placed): (&kiln_image::Region, u64)| {
        let range = region.start.into()..region.end();
        let direct = if range.contains(&direct_page(board).start) { in_direct_page } else { 0 };
        let used =
            placed + direct + elsewhere.iter().map(|other| shared(other, &range)).sum::<u64>();
        RegionUse { name: region.name.clone(), start: region.start, size: region.size, used }
    };
    board.regions.iter().zip(placed).map(region_use).collect()
}

/// The table of GNU ld's `--print-memory-usage`.
pub fn memory_usage(regions: &[RegionUse]) -> String {
    let amount = |size: u64| match [(30, "GB"), (20, "MB"), (10, "KB")]
        .iter()
        .find(|(bits, _)| size > 0 && size.is_multiple_of(1 << bits))
    {
        Some((bits, unit)) => format!("{} {unit}", size >> bits),
        None => format!("{size} B"),
    };
    let row = |region: &RegionUse| {
        let percent = 100.0 * region.used as f64 / f64::from(region.size);
        format!(
            "{:>16}: {:>13} {:>12} {percent:>9.2}%\n",
            region.name,
            amount(region.used),
            amount(region.size.into())
        )
    };
    format!(
        "Memory region         Used Size  Region Size  %age Used\n{}",
        regions.iter().map(row).collect::<String>()
    )
}
