//! Dividing the chosen functions, with the symbols in them and what the profile knows of them.

use kiln_image::Definition;
use rustc_hash::FxHashMap;

use super::blocks::Block;
use super::parts::Division;
use super::rewrite::{Moved, rewrite};
use super::{Heat, Home, Stretch};
use crate::resolve::Resolution;

/// Divides the functions in their objects, and moves what the profile knows along with the code.
pub fn split(resolution: &mut Resolution, heat: &mut Heat, divisions: &[Division]) {
    let mut sizes: FxHashMap<Home, u32> =
        heat.totals.iter().map(|(&home, &(size, _))| (home, size)).collect();
    let old_symbols: Vec<usize> =
        resolution.modules.iter().map(|module| module.object.symbols.len()).collect();
    let mut moves: FxHashMap<Home, (&Division, Vec<Moved>)> = FxHashMap::default();
    for division in divisions {
        let module = division.home.0;
        let moved = rewrite(&mut resolution.modules[module].object, division);
        for last in division.parts.iter().filter_map(|part| Some(moved[*part.last()?])) {
            sizes.insert((module, last.section), last.relaxed.0 + last.relaxed.1);
        }
        moves.insert(division.home, (division, moved));
    }
    for (module, loaded) in resolution.modules.iter_mut().enumerate() {
        for symbol in &mut loaded.object.symbols[..old_symbols[module]] {
            if let Definition::InSection { section, offset } = &mut symbol.definition
                && let Some((Division { blocks, .. }, moved)) = moves.get(&(module, *section))
            {
                let block = blocks.partition_point(|block| block.bytes.start <= *offset) - 1;
                *section = moved[block].section;
                *offset = moved[block].offset.saturating_add(*offset - blocks[block].bytes.start);
            }
        }
    }
    let follow = |stretch: Stretch| match moves.get(&stretch.home) {
        Some((division, moved)) => follow(stretch, division, moved),
        None => vec![stretch],
    };
    heat.samples = heat.samples.iter().copied().flat_map(follow).collect();
    let share_out = |&(whole, uses): &(Stretch, u64)| {
        let share = move |part: Stretch| {
            (part, (uses / u64::from(whole.size.max(4) / 4)).saturating_mul((part.size / 4).into()))
        };
        let is_moved = moves.contains_key(&whole.home);
        follow(whole).into_iter().map(move |part| if is_moved { share(part) } else { (part, uses) })
    };
    heat.uses = heat.uses.iter().flat_map(share_out).collect();
    heat.add_up(|home| sizes[&home]);
}

/// The new places of a stretch of a divided function, block by block.
fn follow(stretch: Stretch, Division { blocks, .. }: &Division, moved: &[Moved]) -> Vec<Stretch> {
    let end = stretch.offset.saturating_add(stretch.size);
    let first = blocks.partition_point(|block| block.relaxed.end <= stretch.offset);
    let touched = blocks.iter().zip(moved).skip(first);
    let place = |(block, moved): (&Block, &Moved)| {
        let (start, size) = moved.relaxed;
        let from = stretch.offset.saturating_sub(block.relaxed.start).min(size);
        let to = if end > block.relaxed.end { size } else { (end - block.relaxed.start).min(size) };
        Stretch { home: (stretch.home.0, moved.section), offset: start + from, size: to - from }
    };
    let places = touched.take_while(|(block, _)| block.relaxed.start < end).map(place);
    places.filter(|place| place.size > 0).collect()
}
