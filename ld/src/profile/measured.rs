//! Matching a profile with the program, by name. What no longer matches is reported and skipped.

use kiln_diag::Diagnostic;
use kiln_image::SectionKind;
use kiln_image::profile::{Function, Run, parse_part_name, whole_name};
use kiln_isa::Arch;
use kiln_isa::psm3d::LINE_BYTES;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Guide, Heat, Stretch, home};
use crate::program::Target;
use crate::{Link, error, warning};

const STALE_NAMES_LISTED: usize = 5;

/// Where each name is in the draft. Statics can share a name.
struct Names<'a>(FxHashMap<&'a str, Vec<Stretch>>);

impl<'a> Names<'a> {
    fn new(draft: &Link<'a>) -> Self {
        let mut names: FxHashMap<&str, Vec<Stretch>> = FxHashMap::default();
        for (_, symbol, place) in draft.program.listed_symbols() {
            let Target::Piece { piece, offset } = place else { continue };
            let shape = &draft.layout.shapes[piece.index()];
            let size = draft.layout.size_in(piece, offset, symbol.size);
            let stretch =
                Stretch { home: home(draft.program, piece), offset: shape.map(offset), size };
            names
                .entry(&symbol.name)
                .or_default()
                .extend(draft.live.contains(piece).then_some(stretch));
        }
        Self(names)
    }

    fn closest_in_size(&self, name: &str, size: u32) -> Option<Stretch> {
        self.0.get(name)?.iter().min_by_key(|found| found.size.abs_diff(size)).copied()
    }
}

/// A function of the profile, found in the program.
struct Match {
    place: Stretch,
    /// If its code has changed: for each of its blocks, how many bytes ran before it.
    ran_before: Option<Vec<u32>>,
}

impl Match {
    /// `was_split` holds the functions of which the profile has parts.
    fn new(function: &Function, names: &Names, was_split: &FxHashSet<&str>) -> Option<Self> {
        let (whole, offset) = parse_part_name(&function.name).unwrap_or((&function.name, 0));
        let is_part = was_split.contains(whole);
        let found = names.closest_in_size(whole, if is_part { u32::MAX } else { function.size })?;
        // Another layout may relax a few sites differently, and a label has no size to compare.
        let slack = (found.size / 32).max(LINE_BYTES / 2);
        let is_same = match is_part {
            true => offset.saturating_add(function.size) <= found.size.saturating_add(slack),
            false => found.size == 0 || found.size.abs_diff(function.size) <= slack,
        };
        let sizes = function.blocks.iter().map(|block| block.size);
        let ran_before = || {
            sizes
                .scan(0u32, |total, size| {
                    Some(std::mem::replace(total, total.saturating_add(size)))
                })
                .collect()
        };
        Some(Self {
            place: Stretch { offset: found.offset.saturating_add(offset), ..found },
            ran_before: (!is_same).then(ran_before),
        })
    }

    /// Where some bytes of the measured function are now. In changed code that is a guess.
    fn locate(&self, function: &Function, offset: u32, size: u32) -> Option<Stretch> {
        let offset = match &self.ran_before {
            None => offset,
            Some(ran_before) => {
                let block = function
                    .blocks
                    .partition_point(|block| block.offset <= offset)
                    .checked_sub(1)?;
                ran_before[block]
                    .saturating_add(offset.saturating_sub(function.blocks[block].offset))
            }
        };
        Some(Stretch {
            home: self.place.home,
            offset: self.place.offset.saturating_add(offset),
            size,
        })
    }
}

impl Heat {
    /// Gives nothing on the MC6800, where no order is faster than another.
    pub(crate) fn new(
        draft: &Link,
        guide: &Guide,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let (profile, arch) = (&guide.profile, draft.program.arch());
        if profile.target != arch.name() {
            diagnostics.push(error(format!(
                "the profile is for {}, but the program is for {arch}",
                profile.target
            )));
            return None;
        }
        if arch != Arch::Psm3d {
            return None;
        }
        let names = Names::new(draft);
        let was_split = profile
            .functions
            .iter()
            .filter_map(|function| Some(parse_part_name(&function.name)?.0))
            .collect();
        let matches: Vec<_> = profile
            .functions
            .iter()
            .map(|function| Match::new(function, &names, &was_split))
            .collect();
        let stale = profile.functions.iter().zip(&matches).filter(|(_, found)| {
            !guide.was_recompiled && found.as_ref().is_none_or(|found| found.ran_before.is_some())
        });
        diagnostics.extend(report_stale(stale.map(|stale| stale.0), "their samples are skipped"));

        let size_of = |(module, section)| {
            draft.layout.shapes[draft.program.piece(module, section).index()].size
        };
        let sample = |&Run(number, offset, size): &Run| {
            let found = matches[number as usize]
                .as_ref()
                .filter(|found| guide.was_recompiled || found.ran_before.is_none())?;
            let stretch = found.locate(&profile.functions[number as usize], offset, size)?;
            Some(Stretch {
                size: size.min(size_of(stretch.home).checked_sub(stretch.offset)?),
                ..stretch
            })
        };
        let mut heat = Self { is_exact: !guide.was_recompiled, ..Self::default() };
        heat.samples = profile.samples.iter().flatten().filter_map(sample).collect();
        for (function, found) in profile.functions.iter().zip(&matches) {
            let located = |block: &kiln_image::profile::Block| {
                Some((
                    found.as_ref()?.locate(function, block.offset, block.size)?,
                    block.cost.instructions,
                ))
            };
            heat.uses.extend(function.blocks.iter().filter_map(located));
        }
        let accesses = |datum: &kiln_image::profile::Datum| {
            Some((
                names.closest_in_size(&datum.name, datum.size)?,
                datum.loads.saturating_add(datum.stores),
            ))
        };
        heat.uses.extend(profile.data.iter().filter_map(accesses));
        heat.add_up(size_of);
        heat.count_mentions(draft);
        heat.add_up(size_of);
        heat.is_crowded = !heat.hot_code_fits(draft);
        Some(heat)
    }

    /// Counts each instruction that names a datum as a use of it, since that is shorter near `gp`. It is
    /// also all that is known of a jump table, which has no name.
    fn count_mentions(&mut self, draft: &Link) {
        let program = draft.program;
        for ((module, section), counts) in self.counts_by_word(draft) {
            let user = program.piece(module, section);
            for (relocation, target) in program.references(user) {
                let word = draft.layout.shapes[user.index()].map(relocation.offset) as usize / 4;
                let datum =
                    target.piece().filter(|&to| program.section(to).kind != SectionKind::Text);
                if let (Some(datum), Some(&count @ 1..)) = (datum, counts.get(word)) {
                    self.uses
                        .push((Stretch { home: home(program, datum), offset: 0, size: 0 }, count));
                }
            }
        }
    }
}

/// A warning that names the first few of `stale`, and says what follows for them.
pub fn report_stale<'a>(
    stale: impl Iterator<Item = &'a Function>,
    consequence: &str,
) -> Option<Diagnostic> {
    let mut seen = FxHashSet::default();
    let names = stale.map(|function| whole_name(&function.name));
    let names = names.filter(|&name| !name.starts_with('(') && seen.insert(name));
    let mut names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    let more = names.drain(names.len().min(STALE_NAMES_LISTED)..).count();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!names.is_empty()).then(|| {
        warning(format!("the profile is stale for {}{more}; {consequence}", names.join(", ")))
    })
}
