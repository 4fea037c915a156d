//! Choosing the functions to take apart, and their parts.
//!
//! An interpreter's main function is many times the cache, and evicts itself wherever it goes; in any
//! function, code that never runs shares lines with code that does. PSM3D's branches reach anywhere and
//! every condition has an opposite, so the linker can put the blocks in any order that the counts suggest.

use std::cmp::Reverse;

use kiln_image::{SectionKind, SymbolId};
use kiln_isa::psm3d::{CACHE_BYTES, Cond, Inst, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Block, Body};
use super::chains::chains;
use super::{Heat, Home, home};
use crate::Link;
use crate::branches::{Branch, inner_branches, instructions};
use crate::program::{PieceId, Target, is_transfer};
use crate::resolve::SymbolRef;

/// The share of the instructions run, in thousandths, that must fit the cache for nothing to be cut.
const HOT_SHARE: u128 = 990;

/// A function, and the parts to make of it.
pub struct Division {
    pub(super) home: Home,
    pub(super) function: SymbolId,
    pub(super) blocks: Vec<Block>,
    pub(super) branches: Vec<Branch>,
    /// Each is a list of blocks.
    pub(super) parts: Vec<Vec<usize>>,
}

/// How the program refers to its pieces.
#[derive(Default)]
struct References {
    /// The offsets at which other pieces come in.
    entries: FxHashMap<PieceId, Vec<u32>>,
    /// The pieces in which a reference may count bytes.
    counted: FxHashSet<PieceId>,
}

impl References {
    fn new(draft: &Link) -> Self {
        let mut references = Self::default();
        for user in draft.live.pieces() {
            for (relocation, target) in draft.program.references(user) {
                let Target::Piece { piece, offset } = target else { continue };
                let is_inner = piece == user && offset > 0;
                // Code that takes its own address may count from there. An alignment has an addend too.
                if relocation.addend != 0 || is_inner && !is_transfer(relocation) {
                    references.counted.insert(piece);
                }
                if offset > 0 {
                    let is_branch = is_inner && relocation.kind.size() == 4;
                    references
                        .entries
                        .entry(piece)
                        .or_default()
                        .extend((!is_branch).then_some(offset));
                }
            }
        }
        references
    }
}

impl Heat {
    pub(crate) fn choose_divisions(&self, draft: &Link) -> Vec<Division> {
        if !self.is_exact || !self.is_crowded {
            return Vec::new();
        }
        let (program, references) = (draft.program, References::new(draft));
        let mut counts = self.counts_by_word(draft);
        let mut divisions = Vec::new();
        for (module, loaded) in program.resolution.modules.iter().enumerate() {
            for function in loaded.object.stack_notes.iter().map(|note| note.function) {
                let Target::Piece { piece, offset: 0 } =
                    program.place_of(SymbolRef { module, symbol: function })
                else {
                    continue;
                };
                let (section, home) = (program.section(piece), home(program, piece));
                let is_free = section.divisible
                    && section.name.starts_with(".text.")
                    && loaded.object.symbol(function).size == section.size
                    && !references.counted.contains(&piece);
                let Some(counts) = counts.remove(&home).filter(|_| is_free) else { continue };
                let entries = references.entries.get(&piece).map_or(&[][..], Vec::as_slice);
                divisions.extend(divide(draft, piece, function, entries, &counts));
            }
        }
        divisions
    }

    /// For each section of code that ran, how often each of its words did.
    pub(super) fn counts_by_word(&self, draft: &Link) -> FxHashMap<Home, Vec<u64>> {
        let mut counts: FxHashMap<Home, Vec<u64>> = FxHashMap::default();
        for (stretch, instructions) in self.uses.iter().filter(|used| is_code(draft, used.0.home)) {
            let size = self.totals[&stretch.home].0 as usize / 4;
            let words = counts.entry(stretch.home).or_insert_with(|| vec![0; size]);
            let (first, length) = (stretch.offset as usize / 4, stretch.size as usize / 4);
            for word in words.iter_mut().skip(first).take(length) {
                *word = (instructions / length as u64).max(*word);
            }
        }
        counts
    }

    pub(super) fn hot_code_fits(&self, draft: &Link) -> bool {
        let code = self.totals.iter().filter(|(home, _)| is_code(draft, **home));
        let mut code: Vec<(u32, u64)> = code.map(|(_, total)| *total).collect();
        code.sort_unstable_by_key(|&(size, uses)| {
            (Reverse(uses / u64::from(size.max(1))), size, uses)
        });
        let mut room = Some(CACHE_BYTES);
        let fitting = code.iter().take_while(|(size, _)| {
            room = room.and_then(|room| room.checked_sub(*size));
            room.is_some()
        });
        let uses = |&(_, uses): &(u32, u64)| u128::from(uses);
        fitting.map(uses).sum::<u128>() * 1000 >= code.iter().map(uses).sum::<u128>() * HOT_SHARE
    }
}

fn is_code(draft: &Link, (module, section): Home) -> bool {
    draft.program.section(draft.program.piece(module, section)).kind == SectionKind::Text
}

/// Gives nothing for a function that is best as it is, or is not plain code.
fn divide(
    draft: &Link,
    piece: PieceId,
    function: SymbolId,
    entries: &[u32],
    counts: &[u64],
) -> Option<Division> {
    let (program, size) = (draft.program, draft.program.section(piece).size);
    // A word that is no instruction is data, and a call to a label may be a way to read the address.
    let code = instructions(program, piece).collect::<Option<Vec<_>>>()?;
    let branches = inner_branches(program, piece);
    let calls_label =
        |branch: &Branch| code[branch.from as usize / 4].op != Op::Jp && branch.to > 0;
    let mut labels = entries.iter().copied().chain(branches.iter().map(|branch| branch.to));
    let stays_inside =
        |last: &Inst| last.op == Op::Call || (last.op, last.cond) == (Op::Jp, Cond::Al);
    if !code.last().is_some_and(stays_inside)
        || size % 4 != 0
        || branches.iter().any(calls_label)
        || labels.any(|label| label % 4 != 0 || label >= size)
    {
        return None;
    }
    let (entries, shape) = (&[entries, &[0]].concat(), &draft.layout.shapes[piece.index()]);
    let blocks = Body { code: &code, branches: &branches, entries, shape, counts }.blocks();
    let parts = chains(&blocks);
    let is_unchanged = parts.len() == 1 && parts[0].is_sorted();
    let home = home(program, piece);
    (!is_unchanged).then_some(Division { home, function, blocks, branches, parts })
}
