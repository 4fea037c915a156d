//! Carrying a profile over to a program that was compiled again with its help.
//!
//! The two images have different code, but their line tables name the same *origins*: the compiler has
//! given each of its instructions a line of its own. So each sampled stretch of the old run can be walked
//! again in the new code, and the new counts are made from those walks.

mod code;
mod walk;

use std::ops::Range;

use kiln_image::profile::{Block, Cost, Function, Run};
use kiln_image::{Image, ImageSymbol, Profile};
use rustc_hash::FxHashMap;

use code::{Code, Word};
use walk::Walk;

/// Straight code is followed in pieces of this many instructions, which bounds each search.
const LONGEST_BLOCK: usize = 64;

/// What `profile`, which was measured on `old`, would have been on `new`.
pub fn translate(profile: &Profile, old: &Image, new: &Image) -> Profile {
    let mut origins = FxHashMap::default();
    let (old_code, new_code) = (Code::new(old, &mut origins), Code::new(new, &mut origins));
    let mut copies = vec![Vec::new(); origins.len()];
    (0..).zip(&new_code.words).for_each(|(at, word)| copies[word.origin as usize].push(at));
    let starts = profile.addresses_in(old).into_iter().map(|address| old_code.index_of(address?));
    let starts: Vec<Option<usize>> = starts.collect();

    let follow = |window: &Vec<Run>| {
        let mut walk = Walk::new(&new_code, &copies);
        for &Run(function, offset, size) in window {
            let words = old_code.stretch(starts[function as usize], offset, size);
            let blocks = words.split_inclusive(|word| word.exit.is_some());
            for block in blocks.flat_map(|block| block.chunks(LONGEST_BLOCK)) {
                walk.follow(block, &old_code.functions[block[0].function].name);
            }
        }
        walk.runs
    };
    let windows: Vec<_> = profile.samples.iter().map(follow).collect();

    // By origin: how often each copy ran, if all did equally.
    let mut shares = vec![0; origins.len()];
    for (function, &start) in profile.functions.iter().zip(&starts) {
        for block in &function.blocks {
            for word in old_code.stretch(start, block.offset, block.size) {
                let origin = word.origin as usize;
                let share = block.count.div_ceil(copies[origin].len().max(1) as u64);
                shares[origin] = share.saturating_add(shares[origin]);
            }
        }
    }
    profile_of(&new_code, &windows, &shares, profile)
}

/// A profile with these runs as its samples, and the data of `old`.
/// The walk can miss a copy, so none counts for less than half of its share.
fn profile_of(
    code: &Code,
    windows: &[Vec<Range<usize>>],
    shares: &[u64],
    old: &Profile,
) -> Profile {
    let mut counts = vec![0; code.words.len()];
    let sampled = || windows.iter().flatten().flat_map(Range::clone);
    let weight = old.total.instructions.div_ceil(sampled().count().max(1) as u64);
    sampled().for_each(|at| counts[at] = weight.saturating_add(counts[at]));
    let named = |symbol: &&ImageSymbol| Function {
        name: symbol.name.clone(),
        size: symbol.size,
        ..Function::default()
    };
    let mut functions: Vec<Function> = code.functions.iter().map(named).collect();
    let offset = |word: &Word| word.address - code.functions[word.function].address;
    for (word, count) in code.words.iter().zip(counts) {
        let (function, offset) = (&mut functions[word.function], offset(word));
        let count = count.max(shares[word.origin as usize].div_ceil(2));
        let cost = Cost { instructions: count, ..Cost::default() };
        let block = Block { offset, size: 4, count, cost, ..Block::default() };
        function.blocks.extend((count > 0).then_some(block));
    }
    let run = |run: &Range<usize>| {
        let first = &code.words[run.start];
        Run(first.function as u32, offset(first), 4 * run.len() as u32)
    };
    Profile {
        kiln_profile: Profile::VERSION,
        target: old.target.clone(),
        samples: windows.iter().map(|window| window.iter().map(run).collect()).collect(),
        data: old.data.clone(),
        functions,
        ..Profile::default()
    }
}
