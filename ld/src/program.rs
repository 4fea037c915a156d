//! The resolved objects as one program: a flat list of pieces, and what each symbol stands for.

use kiln_image::{Binding, Board, Definition, Relocation, Section, SectionId, Symbol, SymbolId};
use kiln_isa::Arch;
use rayon::prelude::*;

use crate::linker_symbols::LinkerSymbol;
use crate::resolve::{Module, Resolution, SymbolRef};
use crate::vectors::Entry;
use crate::{MODULES_PER_TASK, startup};

/// An input section's number in the whole program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PieceId(pub u32);

impl PieceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The offset is that in the object, before relaxation.
    Piece {
        piece: PieceId,
        offset: u32,
    },
    Absolute(u32),
    /// An index into [`Program::linker_symbols`].
    Linker(u32),
    Undefined,
}

impl Target {
    pub fn piece(self) -> Option<PieceId> {
        match self {
            Self::Piece { piece, .. } => Some(piece),
            _ => None,
        }
    }
}

pub struct Program<'a> {
    pub board: &'a Board,
    pub resolution: &'a Resolution,
    pub entry: Option<Entry>,
    pub linker_symbols: Vec<LinkerSymbol<'a>>,
    /// Each piece's module and section.
    pieces: Vec<(usize, &'a Section)>,
    /// By module.
    first_pieces: Vec<u32>,
    /// By module and symbol.
    targets: Vec<Vec<Target>>,
}

/// How assembly spells a C name.
pub fn c_name(arch: Arch, name: &str) -> String {
    match arch {
        Arch::Psm3d => name.to_owned(),
        Arch::Mc6800 => format!("_{name}"),
    }
}

/// Whether a relocation is that of a call, a jump or a branch.
pub fn is_transfer(relocation: &Relocation) -> bool {
    use kiln_image::RelocationKind::*;
    matches!(relocation.kind, Jump16 | Branch8 | Branch24 | CallSequence)
}

impl<'a> Program<'a> {
    pub fn new(resolution: &'a Resolution, board: &'a Board, entry: Option<Entry>) -> Self {
        let (linker_symbols, pieces, first_pieces, targets) = Default::default();
        let mut program =
            Self { board, resolution, entry, linker_symbols, pieces, first_pieces, targets };
        for (index, module) in resolution.modules.iter().enumerate() {
            program.first_pieces.push(program.pieces.len() as u32);
            program.pieces.extend(module.object.sections.iter().map(|section| (index, section)));
        }
        let shortcut = startup::finish_shortcut(resolution, board.arch);
        let bind = |at: SymbolRef| match (resolution.definition(at), shortcut) {
            (Some(definition), Some((from, to))) if definition == from => program.place_of(to),
            (Some(definition), _) => program.place_of(definition),
            (None, _) => Target::Undefined,
        };
        let bind_all = |(module, loaded): (usize, &Module)| {
            let ids = (0..loaded.object.symbols.len() as u32).map(SymbolId);
            ids.map(|symbol| bind(SymbolRef { module, symbol })).collect()
        };
        let modules = resolution.modules.par_iter().enumerate().with_min_len(MODULES_PER_TASK);
        let mut targets: Vec<Vec<Target>> = modules.map(bind_all).collect();
        for (targets, loaded) in targets.iter_mut().zip(&resolution.modules) {
            for (target, symbol) in targets.iter_mut().zip(&loaded.object.symbols) {
                if *target == Target::Undefined {
                    *target = program.provide(symbol);
                }
            }
        }
        Self { targets, ..program }
    }

    /// What stands for a symbol that no module defines.
    fn provide(&mut self, symbol: &'a Symbol) -> Target {
        match LinkerSymbol::named(&symbol.name, self) {
            Some(provided) => {
                self.linker_symbols.push(provided);
                Target::Linker(self.linker_symbols.len() as u32 - 1)
            }
            None if symbol.binding == Binding::Weak => Target::Absolute(0),
            None => Target::Undefined,
        }
    }

    /// Where a module itself defines one of its symbols.
    pub fn place_of(&self, at: SymbolRef) -> Target {
        match self.resolution.symbol(at).definition {
            Definition::InSection { section, offset } => {
                Target::Piece { piece: self.piece(at.module, section), offset }
            }
            Definition::Absolute(value) => Target::Absolute(value),
            Definition::Undefined => Target::Undefined,
        }
    }

    pub fn arch(&self) -> Arch {
        self.board.arch
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    pub fn pieces(&self) -> impl Iterator<Item = PieceId> + use<> {
        (0..self.pieces.len() as u32).map(PieceId)
    }

    pub fn piece(&self, module: usize, section: SectionId) -> PieceId {
        PieceId(self.first_pieces[module] + section.0)
    }

    pub fn section(&self, piece: PieceId) -> &'a Section {
        self.pieces[piece.index()].1
    }

    pub fn module_index(&self, piece: PieceId) -> usize {
        self.pieces[piece.index()].0
    }

    pub fn module(&self, piece: PieceId) -> &'a Module {
        &self.resolution.modules[self.module_index(piece)]
    }

    /// The file that a piece comes from. An object made of a whole program tells that only by its lines.
    pub fn owner(&self, piece: PieceId) -> &'a str {
        let module = self.module(piece);
        let (files, lines) = (&module.object.files, &self.section(piece).lines);
        let has_own_lines = || lines.iter().any(|row| files[row.file as usize] == module.name);
        // A function's first lines may be those of one that it inlines; its return is its own.
        let last_line = lines.last().filter(|_| module.reason.is_none() && !has_own_lines());
        last_line.map_or(&module.name, |row| &files[row.file as usize])
    }

    pub fn target(&self, piece: PieceId, relocation: &Relocation) -> Target {
        self.targets[self.module_index(piece)][relocation.symbol.index()]
    }

    /// A piece's relocations, each with its target.
    pub fn references(&self, piece: PieceId) -> impl Iterator<Item = (&'a Relocation, Target)> {
        let (module, section) = self.pieces[piece.index()];
        let targets = &self.targets[module];
        section
            .relocations
            .iter()
            .map(|relocation| (relocation, targets[relocation.symbol.index()]))
    }

    pub fn global(&self, name: &str) -> Option<Target> {
        self.resolution.globals.get(name).map(|&definition| self.place_of(definition))
    }

    pub fn entry_target(&self) -> Option<Target> {
        self.entry.map(|entry| self.place_of(entry.symbol))
    }

    /// The symbols that belong in an image or a map, each with its module and its own place.
    pub fn listed_symbols(&self) -> impl Iterator<Item = (usize, &'a Symbol, Target)> {
        self.resolution.modules.iter().enumerate().flat_map(move |(module, loaded)| {
            (0..).zip(&loaded.object.symbols).filter_map(move |(id, symbol)| {
                let place = self.place_of(SymbolRef { module, symbol: SymbolId(id) });
                let has_won = symbol.is_defined() && self.targets[module][id as usize] == place;
                (has_won && !symbol.is_unlisted()).then_some((module, symbol, place))
            })
        })
    }

    /// For messages: the symbol at or before an offset in a piece, or failing that its section.
    pub fn name_at(&self, piece: PieceId, at: u32) -> &'a str {
        let module = self.module_index(piece);
        let offset_of = |symbol: &Symbol| match symbol.definition {
            Definition::InSection { section, offset }
                if self.piece(module, section) == piece && offset <= at =>
            {
                Some(offset)
            }
            _ => None,
        };
        let listed =
            self.module(piece).object.symbols.iter().rev().filter(|symbol| !symbol.is_unlisted());
        let nearest = listed
            .filter_map(|symbol| Some((offset_of(symbol)?, symbol)))
            .max_by_key(|(offset, _)| *offset);
        nearest.map_or(&self.section(piece).name, |(_, symbol)| &symbol.name)
    }

    /// For messages: "`name` (file:line)".
    pub fn describe(&self, piece: PieceId, offset: u32) -> String {
        format!(
            "`{}` ({})",
            self.name_at(piece, offset),
            self.module(piece).source_at(self.section(piece), offset)
        )
    }

    /// For messages: the name that a relocation refers to.
    pub fn target_name(&self, piece: PieceId, relocation: &Relocation) -> &'a str {
        let symbol = self.module(piece).object.symbol(relocation.symbol);
        match self.target(piece, relocation) {
            Target::Piece { piece, offset } if symbol.is_unlisted() => self.name_at(piece, offset),
            _ => &symbol.name,
        }
    }
}
