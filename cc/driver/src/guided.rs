//! A whole-program build that a profile guides.
//!
//! A profile counts machine code, and its lines say too little: a macro puts a whole tree of branches on
//! one. So the program is first built as it was when it was measured, but with each IR instruction marked
//! by a line of its own. That image tells how often each instruction ran. The guided build keeps the marks,
//! so that the linker can follow the measured run through the new code, and then drops them.

use crate::embedded_ir::Unit;
use crate::link::link_optimized;
use crate::{Failed, Library, Log, Options, whole_program};
use kiln_image::profile::{Cost, whole_name};
use kiln_image::{Image, Profile};
use kiln_ir::Line;
use kiln_isa::Arch;
use kiln_ld::{Guide, Input, Linked};
use rustc_hash::{FxHashMap, FxHashSet};

/// With more misses than this, they take over a quarter of the time.
const INSTRUCTIONS_PER_MISS: u64 = 64;

/// Hands the compiler's profile on to the linker, unless that has been given another.
pub fn linker_options(options: &Options, linker: &kiln_ld::Options) -> kiln_ld::Options {
    let is_shared =
        |profile: &&Profile| linker.profile.as_ref().is_none_or(|own| own.profile == **profile);
    let shared = options.profile.as_ref().filter(is_shared);
    let guide = shared.map(|profile| Guide { profile: profile.clone(), was_recompiled: true });
    kiln_ld::Options { profile: guide.or_else(|| linker.profile.clone()), ..linker.clone() }
}

pub struct Job<'a> {
    pub units: Vec<Unit>,
    pub binaries: Vec<Input>,
    pub library: Option<&'a mut Library>,
    pub options: &'a Options,
    pub linker: &'a kiln_ld::Options,
}

impl Job<'_> {
    pub fn link(mut self, profile: &Profile, log: &mut Log) -> Result<Linked, Failed> {
        let plain = &kiln_ld::Options { profile: None, describe: false, ..self.linker.clone() };
        let mut options = self.options.clone();
        let measured = self.rebuild_measured(plain).filter(|image| is_fresh(profile, image, log));
        if let Some(image) = &measured {
            options.optimizer.marks_lines = true;
            options.optimizer.profile = Some(counts_by_mark(profile, image));
        }
        let Job { units, binaries, mut library, linker, .. } = self;
        let mut program =
            whole_program::optimize(units, binaries, library.as_deref_mut(), plain, &options, log)?;

        // A second profile, of the guided build itself, is better than any translation.
        let has_second = linker.profile.as_ref().is_some_and(|guide| !guide.was_recompiled);
        let mut linker = linker.clone();
        if let Some(old) = measured.filter(|image| image.arch() == Arch::Psm3d && !has_second) {
            let quiet = &mut Log::default();
            let draft =
                link_optimized(program.clone(), library.as_deref_mut(), &options, plain, quiet);
            linker.profile = draft.ok().and_then(|draft| draft.image).map(|new| Guide {
                profile: kiln_ld::translate(profile, &old, &new),
                was_recompiled: false,
            });
        }
        program.unmark_lines();
        link_optimized(program, library, &options, &linker, log)
    }

    /// The image that was measured, with marked lines. It is the guided build that reports errors.
    fn rebuild_measured(&mut self, linker: &kiln_ld::Options) -> Option<Image> {
        let mut options = self.options.clone();
        (options.optimizer.profile, options.optimizer.marks_lines) = (None, true);
        let (units, binaries, log) =
            (self.units.clone(), self.binaries.clone(), &mut Log::default());
        let library = self.library.as_deref_mut();
        let program =
            whole_program::optimize(units, binaries, library, linker, &options, log).ok()?;
        link_optimized(program, self.library.as_deref_mut(), &options, linker, log).ok()?.image
    }
}

/// Whether most of the run was in functions that `image` has unchanged. It reports the others.
fn is_fresh(profile: &Profile, image: &Image, log: &mut Log) -> bool {
    let functions = profile.functions.iter().zip(profile.addresses_in(image));
    let stale = || functions.clone().filter(|(_, address)| address.is_none()).map(|found| found.0);
    let advice = "only their counts by line are used";
    log.diagnostics(Vec::from_iter(kiln_ld::report_stale(stale(), advice)), Default::default());
    let instructions: f64 = stale().map(|function| function.cost.instructions as f64).sum();
    instructions * 2.0 < profile.total.instructions as f64
}

/// How often each marked line of an image ran. In a function that has changed since the profile was made,
/// each has the count of its source line.
fn counts_by_mark(profile: &Profile, image: &Image) -> kiln_opt::Profile {
    let rows_in = |start: u32, size: u32| {
        let first =
            image.lines.partition_point(|row| row.address.saturating_add(row.size) <= start);
        image.lines[first..].iter().take_while(move |row| row.address < start.saturating_add(size))
    };
    let mut counts: FxHashMap<(u32, u32), u64> =
        image.lines.iter().map(|row| ((row.file, row.line), 0)).collect();
    let mut changed = Vec::new();
    for (function, address) in profile.functions.iter().zip(profile.addresses_in(image)) {
        let Some(address) = address else {
            changed.extend(image.symbol(whole_name(&function.name)));
            continue;
        };
        for block in &function.blocks {
            let rows = rows_in(address.saturating_add(block.offset), block.size);
            for mark in rows.map(|row| (row.file, row.line)).collect::<FxHashSet<_>>() {
                counts.entry(mark).and_modify(|count| *count = count.saturating_add(block.count));
            }
        }
    }
    let by_line: FxHashMap<(&str, u32), u64> =
        profile.lines.iter().map(|line| ((&*line.file, line.line), line.count)).collect();
    for row in changed.iter().flat_map(|symbol| rows_in(symbol.address, symbol.size)) {
        let line = (&*image.files[row.file as usize], Line::unmarked_number(row.line));
        counts.insert((row.file, row.line), by_line.get(&line).copied().unwrap_or(0));
    }
    let Cost { instructions, icache_misses, .. } = profile.total;
    let misses_much = icache_misses > instructions / INSTRUCTIONS_PER_MISS;
    let mut marked = kiln_opt::Profile { misses_much, ..Default::default() };
    for ((file, line), count) in counts {
        marked.lines.entry(image.files[file as usize].clone()).or_default().insert(line, count);
    }
    marked
}
