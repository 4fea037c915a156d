//! The order of the units within each group.
//!
//! The entry point comes first, since a raw image starts there. Then come the symbols of an ordering
//! file, and then the rest: functions by the call graph, and PSM3D data by size, so that the smallest
//! items meet where `.data` ends and `.bss` begins, round `gp`. With a profile, the busiest
//! functions and data take those places.

mod call_graph;
mod clusters;

mod loops;

mod reach;

use kiln_diag::Diagnostic;
use kiln_image::{RelocationKind, SectionKind};
use kiln_isa::Arch;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gc::Live;
use crate::groups::{Group, Plan, Setup, Unit};
use crate::profile::Heat;
use crate::program::{PieceId, Program, Target, c_name};
use crate::warning;
use call_graph::CallGraph;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FunctionOrder {
    /// Callers next to their callees
    #[default]
    CallGraph,
    /// As the objects have them
    Source,
}

/// The position in the ordering file of each piece that it names.
type Ranks = FxHashMap<PieceId, usize>;

pub fn arrange<'a>(
    program: &Program<'a>,
    live: &Live,
    order: FunctionOrder,
    ranks: &Ranks,
    heat: Option<&Heat>,
) -> Plan<'a> {
    let mut plan = Plan::new(program, live);
    let must_be_near_gp = must_be_near_gp(program, live);
    let entry = program.entry_target().and_then(Target::piece);
    // Hand-written sections with no entry point may well run into one another.
    let may_reorder = program.entry.is_some_and(|entry| entry.is_named);
    let rank = |unit: &Unit| match entry.is_some_and(|entry| unit.pieces.contains(&entry)) {
        true => Some(0),
        false => unit.pieces.iter().filter_map(|piece| ranks.get(piece)).min().map(|rank| rank + 1),
    };

    for group in plan.groups.iter_mut().filter(|group| group.is_standard()) {
        if let Some(first) = group.units.iter().position(|unit| rank(unit) == Some(0)) {
            group.units[..=first].rotate_right(1);
        }
        if may_reorder && group.kind == SectionKind::Text {
            if order == FunctionOrder::CallGraph {
                order_functions(program, group);
            }
            heat.into_iter()
                .for_each(|heat| heat.order_functions(program, group, ranks.is_empty()));
        } else if may_reorder && program.arch() == Arch::Psm3d {
            order_data(program, group, &must_be_near_gp, heat);
        }
        group.units.sort_by_key(|unit| rank(unit).unwrap_or(usize::MAX));
        group.pinned = group.units.iter().map_while(rank).count();
    }
    let spread: Vec<Group> = plan.groups.iter_mut().filter_map(take_spread_code).collect();
    plan.groups.extend(spread);
    if program.arch() == Arch::Mc6800 {
        pool_loaded_groups(&mut plan, program.board.copies_data());
    }
    plan
}

pub fn ranks(program: &Program, names: &[String], diagnostics: &mut Vec<Diagnostic>) -> Ranks {
    let mut ranks = FxHashMap::default();
    if names.is_empty() {
        return ranks;
    }
    let mut pieces: FxHashMap<&str, Vec<PieceId>> = FxHashMap::default();
    for (_, symbol, place) in program.listed_symbols() {
        pieces.entry(&symbol.name).or_default().extend(place.piece());
    }
    for (rank, name) in names.iter().enumerate() {
        match pieces
            .get(name.as_str())
            .or_else(|| pieces.get(c_name(program.arch(), name).as_str()))
        {
            Some(found) => found.iter().for_each(|&piece| _ = ranks.entry(piece).or_insert(rank)),
            None => diagnostics.push(warning(format!(
                "the ordering file names `{name}`, which is not in the program"
            ))),
        }
    }
    ranks
}

fn order_functions(program: &Program, group: &mut Group) {
    let graph = CallGraph::new(program, &group.units);
    let chains = match program.arch() {
        Arch::Psm3d => clusters::order(&graph),
        Arch::Mc6800 => reach::order(&graph),
    };
    let mut units: Vec<Option<Unit>> = group.units.drain(..).map(Some).collect();
    let order = chains.iter().flat_map(|&chain| &graph.chains[chain].units);
    group.units =
        order.map(|&unit| units[unit].take().expect("each unit is in one chain")).collect();
}

/// The pieces that an instruction with no long form addresses from `gp`.
fn must_be_near_gp(program: &Program, live: &Live) -> FxHashSet<PieceId> {
    let references = live.par_pieces().flat_map_iter(|piece| program.references(piece));
    references
        .filter(|(from, _)| from.kind == RelocationKind::GpOffset16)
        .filter_map(|(_, to)| to.piece())
        .collect()
}

fn order_data(
    program: &Program,
    group: &mut Group,
    must_be_near_gp: &FxHashSet<PieceId>,
    heat: Option<&Heat>,
) {
    let direction = if group.kind.has_contents() { -1 } else { 1 };
    group.units.sort_by_cached_key(|unit| {
        let sections = || unit.pieces.iter().map(|&piece| program.section(piece));
        let size: i64 = sections().map(|section| i64::from(section.size)).sum();
        let is_far = !unit.pieces.iter().any(|piece| must_be_near_gp.contains(piece));
        // Within each power of two, items of one alignment stay together, which saves padding.
        let (magnitude, align) =
            (size.max(1).ilog2(), sections().map(|section| section.align).max().unwrap_or(1));
        let density =
            heat.map_or(0, |heat| heat.density(program, unit).min(i64::MAX as u64) as i64);
        [i64::from(is_far), -density, magnitude.into(), align.into()].map(|key| key * direction)
    });
}

/// Code with cache offsets becomes a group of its own, leaving only start-up behind.
fn take_spread_code<'a>(group: &mut Group<'a>) -> Option<Group<'a>> {
    let is_spread = group.units.iter().any(|unit| unit.cache_offset.is_some());
    is_spread.then(|| Group {
        units: group.units.split_off(1),
        pinned: 0,
        comes_last: true,
        ..*group
    })
}

/// Joins the code with the constants and data loaded after it, so that any can fill the others' gaps.
fn pool_loaded_groups(plan: &mut Plan, code_is_in_rom: bool) {
    let suits = |kind: SectionKind| kind.has_contents() && !(code_is_in_rom && kind.is_writable());
    let is_pooled =
        |group: &Group| group.is_standard() && group.setup == Setup::Loaded && suits(group.kind);
    plan.groups.dedup_by(|next, pool| {
        let joins = pool.kind == SectionKind::Text
            && pool.place == next.place
            && is_pooled(pool)
            && is_pooled(next);
        if joins {
            pool.units.append(&mut next.units);
        }
        joins
    });
}
