//! The entry point and the board's vectors.
//!
//! Each vector in use becomes a small section at a fixed address in its handler's own object, with a
//! relocation. From there on it is like any other section: it keeps its handler alive, and an overlap
//! or a jump out of reach is found in the usual way.

use std::collections::BTreeMap;

use kiln_diag::Diagnostic;
use kiln_image::board::{RegionKind, VectorSlot};
use kiln_image::{
    Binding, Board, Definition, Relocation, RelocationKind, Section, SectionId, SectionKind,
    Symbol, SymbolId,
};
use kiln_isa::{Arch, mc6800, psm3d};

use crate::resolve::{Resolution, SymbolRef};
use crate::{Options, START, error};

/// The name of a vector's section, before the vector's own name.
pub const SECTION_PREFIX: &str = ".vector.";
pub const RESET: &str = "reset";
/// The library's handler for the vectors in ROM that the program leaves unused.
pub const UNEXPECTED: &str = "__kiln_unexpected";

/// Where the program starts.
#[derive(Clone, Copy)]
pub struct Entry {
    pub symbol: SymbolRef,
    /// False if nothing named it and it is merely the first code. Then no section is known to be unused.
    pub is_named: bool,
}

pub fn install(
    resolution: &mut Resolution,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Entry> {
    let board = &options.board;
    let mut handlers = requested_handlers(resolution, board, diagnostics);
    let named = named_entry(resolution, options, diagnostics).or(handlers.get(RESET).copied());
    let entry = match named {
        Some(symbol) => Some(Entry { symbol, is_named: true }),
        None => label_first_code(resolution).map(|symbol| Entry { symbol, is_named: false }),
    };
    for (name, &slot) in &board.vectors {
        let default = match name.as_str() {
            RESET => entry.map(|entry| entry.symbol),
            _ if is_in_rom(board, slot) => resolution.globals.get(UNEXPECTED).copied(),
            _ => None,
        };
        if let Some(handler) = default.filter(|_| !is_written_by_hand(resolution, slot)) {
            handlers.entry(name).or_insert(handler);
        }
    }
    if handlers.len() == 1
        && handlers
            .get(RESET)
            .is_some_and(|&entry| can_replace_reset_jump(resolution, board, entry))
    {
        return entry;
    }
    for (name, handler) in handlers {
        let section = vector_section(name, board.vectors[name], board.arch, handler.symbol);
        resolution.modules[handler.module].object.add_section(section);
    }
    entry
}

fn requested_handlers<'b>(
    resolution: &Resolution,
    board: &'b Board,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeMap<&'b str, SymbolRef> {
    let describe = |handler| {
        format!("`{}` ({})", resolution.symbol(handler).name, resolution.source_of(handler))
    };
    let mut handlers = BTreeMap::new();
    for (index, module) in resolution.modules.iter().enumerate() {
        for vector in &module.object.vectors {
            let handler = SymbolRef { module: index, symbol: vector.handler };
            let Some((name, _)) = board.vectors.get_key_value(&vector.name) else {
                let known: Vec<&str> = board.vectors.keys().map(String::as_str).collect();
                let known = if known.is_empty() {
                    "it has no vectors".into()
                } else {
                    format!("it has {}", known.join(", "))
                };
                let message = format!(
                    "{} handles `{}`, but board `{}` has no such vector",
                    describe(handler),
                    vector.name,
                    board.name
                );
                diagnostics.push(error(message).with_note(None, known));
                continue;
            };
            let handler = resolution.definition(handler).unwrap_or(handler);
            if let Some(other) =
                handlers.insert(name.as_str(), handler).filter(|&other| other != handler)
            {
                let message = format!(
                    "vector `{name}` has two handlers: {} and {}",
                    describe(other),
                    describe(handler)
                );
                diagnostics.push(error(message));
            }
        }
    }
    handlers
}

fn named_entry(
    resolution: &Resolution,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<SymbolRef> {
    let global = |name: &str| resolution.globals.get(name).copied();
    if let Some(name) = &options.entry {
        diagnostics.extend(
            global(name)
                .is_none()
                .then(|| error(format!("the entry symbol `{name}` is undefined"))),
        );
        return global(name);
    }
    let mut modules = resolution.modules.iter().enumerate();
    let after_end = modules
        .find_map(|(module, loaded)| Some(SymbolRef { module, symbol: loaded.object.entry? }));
    after_end
        .and_then(|symbol| resolution.definition(symbol))
        .or_else(|| global(START))
        .or_else(|| global("_start"))
}

fn label_first_code(resolution: &mut Resolution) -> Option<SymbolRef> {
    resolution.modules.iter_mut().enumerate().find_map(|(module, loaded)| {
        let is_code = |section: &Section| section.kind == SectionKind::Text && section.size > 0;
        let section = SectionId(loaded.object.sections.iter().position(is_code)? as u32);
        let label = Symbol::new("", Binding::Local, Definition::InSection { section, offset: 0 });
        Some(SymbolRef { module, symbol: loaded.object.add_symbol(label) })
    })
}

fn is_in_rom(board: &Board, slot: VectorSlot) -> bool {
    board.region_at(slot.address()).is_some_and(|region| region.kind == RegionKind::Rom)
}

fn is_written_by_hand(resolution: &Resolution, slot: VectorSlot) -> bool {
    let mut sections = resolution.modules.iter().flat_map(|module| &module.object.sections);
    sections.any(|section| {
        section.address.is_some_and(|start| slot.address().wrapping_sub(start) < section.size)
    })
}

/// Whether the entry point will itself be where the reset jump would go, as the first code placed.
fn can_replace_reset_jump(resolution: &Resolution, board: &Board, entry: SymbolRef) -> bool {
    let Definition::InSection { section, offset: 0 } = resolution.symbol(entry).definition else {
        return false;
    };
    let section = resolution.modules[entry.module].object.section(section);
    let start = board.code_region().start;
    let is_first = section.kind == SectionKind::Text
        && section.address.is_none()
        && start.is_multiple_of(section.align);
    let mut sections = resolution.modules.iter().flat_map(|module| &module.object.sections);
    let nothing_in_the_way =
        board.sections.is_empty() && sections.all(|section| section.address.is_none());
    board.vectors[RESET] == VectorSlot::Jump(start) && is_first && nothing_in_the_way
}

fn vector_section(name: &str, slot: VectorSlot, arch: Arch, symbol: SymbolId) -> Section {
    let jump = mc6800::Op::Jmp.form(mc6800::Mode::Extended).expect("jmp has an extended form").code;
    let (kind, data, offset, relocation) = match (arch, slot) {
        (Arch::Mc6800, VectorSlot::Pointer(_)) => {
            (SectionKind::Rodata, vec![0; 2], 0, RelocationKind::Abs16)
        }
        (Arch::Mc6800, VectorSlot::Jump(_)) => {
            (SectionKind::Text, vec![jump, 0, 0], 1, RelocationKind::Jump16)
        }
        (Arch::Psm3d, VectorSlot::Pointer(_)) => {
            (SectionKind::Rodata, vec![0; 4], 0, RelocationKind::Abs32)
        }
        (Arch::Psm3d, VectorSlot::Jump(_)) => {
            let jump = psm3d::Inst::new(psm3d::Op::Jp).encode().to_le_bytes();
            (SectionKind::Text, jump.into(), 0, RelocationKind::Branch24)
        }
    };
    Section {
        size: data.len() as u32,
        data,
        address: Some(slot.address()),
        relocations: vec![Relocation { offset, kind: relocation, symbol, addend: 0 }],
        ..Section::new(format!("{SECTION_PREFIX}{name}"), kind)
    }
}
