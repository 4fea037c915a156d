//! Making the image from a layout: its sections, their relocated bytes and its symbols.

use kiln_diag::Diagnostic;
use kiln_image::{
    Binding, Image, ImageSection, ImageSymbol, SectionKind, Segment, SymbolKind, rom,
};
use rayon::prelude::*;

use crate::groups::{Group, Setup};
use crate::linker_symbols::{ALWAYS_LISTED, LinkerSymbol};
use crate::place::Extent;
use crate::program::{PieceId, Target};
use crate::relocate::{Misfit, Site};
use crate::{Link, error, vectors};

const MAX_MISFITS_REPORTED: usize = 50;

/// A section of the image, and the pieces in it.
pub struct Run {
    pub section: ImageSection,
    pub pieces: Vec<PieceId>,
}

/// Gives no image if an error is already known, since addresses may then be far out of range.
pub fn emit(link: &Link, diagnostics: &mut Vec<Diagnostic>) -> Option<Image> {
    if diagnostics.iter().any(Diagnostic::is_error) {
        return None;
    }
    let runs = runs(link);
    let segments = || {
        let mut misfits = Vec::new();
        let loaded = runs.iter().filter(|run| run.section.kind.has_contents());
        let segment = |run: &Run| Segment {
            address: run.section.load_address,
            data: contents(link, run, &mut misfits),
        };
        (loaded.map(segment).collect(), misfits)
    };
    let ((segments, mut misfits), symbols) = rayon::join(segments, || symbols(link, &runs));
    let segments =
        Segment::join(segments).map_err(|cause| diagnostics.push(error(cause.to_string()))).ok()?;
    diagnostics.append(&mut misfits);
    if segments.is_empty() {
        diagnostics.push(error("the program has no code and no data"));
    }

    let board = link.program.board.clone();
    let stated = link.program.entry_target().map(|entry| link.layout.value(entry));
    let entry = match link.program.entry {
        Some(entry) if entry.is_named => stated?,
        _ => rom::boot_address(&board, &segments, stated),
    };
    let sections = runs.into_iter().map(|run| run.section).collect();
    let (files, lines, map) = Default::default();
    Some(Image { board, entry, segments, sections, symbols, files, lines, map })
}

/// The image's sections, in order of address.
pub fn runs(link: &Link) -> Vec<Run> {
    let groups = link.plan.groups.iter().zip(&link.layout.extents);
    let mut runs: Vec<Run> =
        groups.flat_map(|(group, extent)| runs_of(link, group, extent)).collect();
    let table = &link.layout.range_table;
    if !table.is_empty() {
        let (address, size) = (table.start as u32, (table.end - table.start) as u32);
        let section = ImageSection {
            name: ".ranges".into(),
            kind: SectionKind::Rodata,
            address,
            load_address: address,
            size,
        };
        runs.push(Run { section, pieces: Vec::new() });
    }
    runs.retain(|run| run.section.size > 0);
    runs.sort_by_key(|run| run.section.address);
    runs
}

/// A group is one section, unless it mixes kinds or was placed round something fixed.
fn runs_of(link: &Link, group: &Group, extent: &Extent) -> Vec<Run> {
    let range = |piece: &PieceId| link.layout.range(*piece);
    let kind = |piece: &PieceId| link.program.section(*piece).kind;
    let space = link.layout.space_index(group.place).map(|index| &link.layout.spaces[index]);
    let is_parted = |a: &PieceId, b: &PieceId| {
        let obstacle = space.and_then(|space| space.obstacle_from(range(a).end));
        kind(a) != kind(b) || obstacle.is_some_and(|obstacle| obstacle.start < range(b).start)
    };
    let mut pieces: Vec<PieceId> = group.pieces().collect();
    pieces.sort_by_cached_key(|piece| (range(piece).start, range(piece).end));
    let run = |pieces: &[PieceId]| {
        let (start, end) = match group.setup {
            Setup::Loaded | Setup::Untouched => {
                (range(&pieces[0]).start, range(&pieces[pieces.len() - 1]).end)
            }
            _ => (extent.range.start, extent.range.end),
        };
        let name = match group.name {
            _ if group.is_standard() => kind(&pieces[0]).name(),
            name if name.starts_with(vectors::SECTION_PREFIX) => ".vectors",
            name => name,
        };
        let kind = match (kind(&pieces[0]), group.setup) {
            (SectionKind::Bss, Setup::Loaded) => SectionKind::Data,
            (SectionKind::DirectBss, Setup::Loaded) => SectionKind::DirectData,
            (kind, _) => kind,
        };
        let load_address = (extent.load_address + (start - extent.range.start)) as u32;
        let section = ImageSection {
            name: name.into(),
            kind,
            address: start as u32,
            load_address,
            size: (end - start) as u32,
        };
        Run { section, pieces: pieces.to_vec() }
    };
    pieces.chunk_by(|a, b| !is_parted(a, b)).map(run).collect()
}

fn contents(link: &Link, run: &Run, misfits: &mut Vec<Diagnostic>) -> Vec<u8> {
    if run.pieces.is_empty() {
        return range_table(link);
    }
    let mut data = vec![0; run.section.size as usize];
    let offset_of = |address: i64| (address as u32 - run.section.address) as usize;
    // Reading the objects in order is faster than writing the image in order.
    let mut pieces = run.pieces.clone();
    pieces.sort_unstable();
    for piece in pieces {
        let section = link.program.section(piece);
        let start = offset_of(link.layout.range(piece).start as i64);
        link.layout.shapes[piece.index()].copy(&section.data, &mut data[start..]);
        for site in (0..section.relocations.len())
            .map(|index| Site::new(link.program, link.layout, piece, index))
        {
            match site.patch() {
                Ok(patch) if patch.bytes().is_empty() => {}
                Ok(patch) => data[offset_of(site.address) - patch.lead..][..patch.bytes().len()]
                    .copy_from_slice(patch.bytes()),
                Err(misfit) if misfits.len() < MAX_MISFITS_REPORTED => {
                    misfits.push(explain(link, piece, &site, misfit))
                }
                Err(_) => {}
            }
        }
    }
    data
}

fn explain(link: &Link, piece: PieceId, site: &Site, misfit: Misfit) -> Diagnostic {
    let (program, relocation) = (link.program, site.relocation);
    let problem = match misfit {
        Misfit::Range { what, value, range } => {
            let (low, high) = range.into_inner();
            format!(
                "{value} does not fit {what} ({low} to {high}); it is out by {}",
                (low - value).max(value - high)
            )
        }
        Misfit::Misaligned => "the distance is not a multiple of 4".to_owned(),
        Misfit::NoShortForm => unreachable!("relaxation gave such a site its long form"),
    };
    let (user, used) =
        (program.describe(piece, relocation.offset), program.target_name(piece, relocation));
    let misfit = error(format!("{user} refers to `{used}`, but {problem}"));
    match program.target(piece, relocation) {
        Target::Piece { piece, offset } => misfit.with_note(
            None,
            format!(
                "{} is at {:#X}",
                program.describe(piece, offset),
                link.layout.address_in(piece, offset)
            ),
        ),
        _ => misfit,
    }
}

fn range_table(link: &Link) -> Vec<u8> {
    let arch = link.program.arch();
    let width = arch.address_bytes() as usize;
    let fields = link.plan.ranges().flat_map(|(index, group)| {
        let extent = &link.layout.extents[index];
        [
            extent.range.start,
            extent.range.end,
            if group.setup == Setup::Copied { extent.load_address } else { 0 },
        ]
    });
    let encode = |field: u64| match arch.is_big_endian() {
        true => field.to_be_bytes()[8 - width..].to_vec(),
        false => field.to_le_bytes()[..width].to_vec(),
    };
    fields.flat_map(encode).collect()
}

fn symbols(link: &Link, runs: &[Run]) -> Vec<ImageSymbol> {
    let (program, layout) = (link.program, link.layout);
    let mut section_of = vec![None; program.piece_count()];
    for (index, run) in (0..).zip(runs) {
        run.pieces.iter().for_each(|piece| section_of[piece.index()] = Some(index));
    }
    let mut symbols = Vec::new();
    for (_, symbol, place) in program.listed_symbols() {
        let is_global = symbol.binding != Binding::Local;
        let (size, section) = match place {
            Target::Piece { piece, offset } if link.live.contains(piece) => {
                (layout.size_in(piece, offset, symbol.size), section_of[piece.index()])
            }
            Target::Absolute(_) if is_global => (0, None),
            _ => continue,
        };
        let name = symbol.name.clone();
        symbols.push(ImageSymbol {
            name,
            address: layout.value(place),
            size,
            kind: symbol.kind,
            is_global,
            section,
        });
    }
    let provided = ALWAYS_LISTED.into_iter().filter(|_| link.plan.has_startup);
    for (name, symbol) in provided.chain(layout.gp_is_set.then_some(("__gp", LinkerSymbol::Gp))) {
        if program.global(name).is_none() {
            let address = layout.linker_value(program, link.plan, symbol);
            symbols.push(ImageSymbol {
                name: name.into(),
                address,
                size: 0,
                kind: SymbolKind::Label,
                is_global: true,
                section: None,
            });
        }
    }
    // The order is the same whether or not an object has been through a file, which renumbers symbols.
    symbols.par_sort_unstable_by(|a, b| {
        (a.address, a.is_global, a.size, &a.name).cmp(&(b.address, b.is_global, b.size, &b.name))
    });
    symbols
}
