//! Garbage collection: a piece is live if the entry point, a vector or a kept section can reach it.

use std::collections::BTreeMap;

use kiln_diag::Diagnostic;
use kiln_image::Relocation;
use rayon::prelude::*;

use crate::groups::{FINI_ARRAY, INIT_ARRAY, is_under};
use crate::linker_symbols::LinkerSymbol;
use crate::program::{PieceId, Program, Target};
use crate::{Options, PIECES_PER_TASK, error, startup};

const MAX_UNDEFINED_REPORTED: usize = 50;
const MAX_USES_LISTED: usize = 3;

pub struct Live {
    is_live: Vec<bool>,
    /// The linker's own symbols that live pieces use, by their index in the program.
    uses_linker_symbol: Vec<bool>,
    uses_undefined: bool,
}

impl Live {
    pub fn contains(&self, piece: PieceId) -> bool {
        self.is_live[piece.index()]
    }

    pub fn pieces(&self) -> impl Iterator<Item = PieceId> {
        (0..self.is_live.len() as u32).map(PieceId).filter(|&piece| self.contains(piece))
    }

    /// The same, for all cores.
    pub fn par_pieces(&self) -> impl ParallelIterator<Item = PieceId> {
        let all = (0..self.is_live.len() as u32).into_par_iter().with_min_len(PIECES_PER_TASK);
        all.map(PieceId).filter(|&piece| self.contains(piece))
    }

    pub fn uses(&self, program: &Program, wanted: LinkerSymbol) -> bool {
        program
            .linker_symbols
            .iter()
            .zip(&self.uses_linker_symbol)
            .any(|(&symbol, &used)| used && symbol == wanted)
    }

    fn mark(&mut self, program: &Program, mut work: Vec<PieceId>) {
        while let Some(piece) = work.pop() {
            if std::mem::replace(&mut self.is_live[piece.index()], true) {
                continue;
            }
            for (_, target) in program.references(piece) {
                match target {
                    Target::Piece { piece, .. } if !self.contains(piece) => work.push(piece),
                    Target::Linker(index) => {
                        work.extend(self.use_linker_symbol(program, index as usize))
                    }
                    Target::Undefined => self.uses_undefined = true,
                    _ => {}
                }
            }
        }
    }

    /// Code that takes the bounds of a named section reaches all of it.
    fn use_linker_symbol(&mut self, program: &Program, index: usize) -> Vec<PieceId> {
        let was_used = std::mem::replace(&mut self.uses_linker_symbol[index], true);
        match program.linker_symbols[index] {
            LinkerSymbol::Start(name) | LinkerSymbol::End(name)
                if !was_used && !name.starts_with('.') =>
            {
                program.pieces().filter(|&piece| program.section(piece).name == name).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub fn collect(program: &Program, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Live {
    let mut live = Live {
        is_live: vec![false; program.piece_count()],
        uses_linker_symbol: vec![false; program.linker_symbols.len()],
        uses_undefined: false,
    };
    let keeps_all = !options.collect_garbage || program.entry.is_none_or(|entry| !entry.is_named);
    let is_root = |&piece: &PieceId| {
        let section = program.section(piece);
        let is_table = [INIT_ARRAY, FINI_ARRAY].iter().any(|table| is_under(&section.name, table));
        section.keep
            || section.address.is_some()
            || is_table
            || keeps_all && !program.module(piece).is_library
    };
    let mut roots: Vec<PieceId> = program.pieces().filter(is_root).collect();
    roots.extend(program.entry_target().and_then(Target::piece));
    for name in &options.required {
        match program.global(name) {
            Some(target) => roots.extend(target.piece()),
            None => diagnostics
                .push(error(format!("undefined symbol `{name}`, which the command line requires"))),
        }
    }
    live.mark(program, roots);
    if startup::is_present(program) {
        live.mark(program, startup::needed_steps(program, &live));
    }
    if live.uses_undefined {
        report_undefined(program, &live, diagnostics);
    }
    live
}

fn report_undefined(program: &Program, live: &Live, diagnostics: &mut Vec<Diagnostic>) {
    let mut uses: BTreeMap<&str, Vec<(PieceId, &Relocation)>> = BTreeMap::new();
    for piece in live.pieces() {
        for (relocation, _) in
            program.references(piece).filter(|&(_, target)| target == Target::Undefined)
        {
            uses.entry(program.target_name(piece, relocation))
                .or_default()
                .push((piece, relocation));
        }
    }
    for (name, uses) in uses.iter().take(MAX_UNDEFINED_REPORTED) {
        let listed = uses.iter().take(MAX_USES_LISTED);
        let used_by = listed.map(|(piece, relocation)| {
            format!("used by {}", program.describe(*piece, relocation.offset))
        });
        let more = (uses.len() > MAX_USES_LISTED)
            .then(|| format!("and in {} more places", uses.len() - MAX_USES_LISTED));
        let notes = used_by.chain(more).chain(near_miss(program, name));
        diagnostics.push(notes.fold(error(format!("undefined symbol `{name}`")), |error, note| {
            error.with_note(None, note)
        }));
    }
    if uses.len() > MAX_UNDEFINED_REPORTED {
        diagnostics.push(error(format!(
            "{} more symbols are undefined",
            uses.len() - MAX_UNDEFINED_REPORTED
        )));
    }
}

/// A definition that was probably meant: one that is not exported, or differs by the underscore of C names.
fn near_miss(program: &Program, name: &str) -> Option<String> {
    let bare = name.trim_start_matches('_');
    let (module, symbol, _) = program
        .listed_symbols()
        .find(|(_, symbol, _)| symbol.name.trim_start_matches('_') == bare)?;
    let module = &program.resolution.modules[module].name;
    Some(match symbol.name == name {
        true => format!("{module} defines `{name}`, but does not export it"),
        false => format!(
            "{module} defines `{}`; C names gain a leading underscore on the MC6800 only",
            symbol.name
        ),
    })
}
