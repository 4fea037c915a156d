//! Relaxation: choosing the shortest form of each instruction that has several, and closing the gaps.
//!
//! Every site starts in its shortest form. The program is placed, each site that does not fit takes its
//! next longer form, and that repeats until none changes. Forms only grow, so this ends, and the last
//! round has checked every site against the final addresses.

use std::ops::Range;

use kiln_image::{Relocation, RelocationKind, Section, SectionKind};
use kiln_isa::{mc6800, psm3d};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::PIECES_PER_TASK;
use crate::gc::Live;
use crate::groups::Plan;
use crate::place::{self, Layout};
use crate::program::{PieceId, Program, Target, is_transfer};
use crate::relocate::{self, Site};

/// After this many rounds the sites that are left take their long form, which bounds the time that a
/// chain of sites, each pushing the next out of reach, can take.
const MAX_ROUNDS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A jump to the very next address, deleted.
    Gone,
    Short,
    /// As assembled.
    Long,
}

/// A piece as relaxation leaves it.
#[derive(Clone, Default)]
pub struct Shape {
    pub size: u32,
    /// By relocation; empty if all are long.
    forms: SmallVec<[Form; 16]>,
    /// The deleted bytes in order, each range with the number deleted before it.
    cuts: Vec<(Range<u32>, u32)>,
}

impl Shape {
    pub fn form(&self, relocation: usize) -> Form {
        self.forms.get(relocation).copied().unwrap_or(Form::Long)
    }

    /// Where an offset in the object ends up.
    pub fn map(&self, offset: u32) -> u32 {
        self.map_after(self.cuts.partition_point(|(cut, _)| cut.start < offset), offset)
    }

    /// As [`Self::map`], for offsets that are in order.
    pub fn map_sorted(&self, offsets: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let mut passed = 0;
        offsets.map(move |offset| {
            passed += self.cuts[passed..].iter().take_while(|(cut, _)| cut.start < offset).count();
            self.map_after(passed, offset)
        })
    }

    fn map_after(&self, cuts: usize, offset: u32) -> u32 {
        match self.cuts[..cuts].last() {
            Some((cut, before)) => offset - before - (cut.end.min(offset) - cut.start),
            None => offset,
        }
    }

    /// Copies what is left of a section's bytes.
    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        let (mut start, mut written) = (0, 0);
        let ends = self
            .cuts
            .iter()
            .map(|(cut, _)| cut.clone())
            .chain(std::iter::once(from.len() as u32..0));
        for cut in ends {
            let kept = &from[start as usize..cut.start as usize];
            to[written..][..kept.len()].copy_from_slice(kept);
            (start, written) = (cut.end, written + kept.len());
        }
    }

    fn cut_out(&mut self, section: &Section) {
        self.cuts.clear();
        let mut deleted = 0;
        for (index, relocation) in section.relocations.iter().enumerate() {
            let at = relocation.offset;
            let cut = match (relocation.kind, self.form(index)) {
                (RelocationKind::Align, _) => {
                    let (align, start) = (relocation.addend as u32, section.address.unwrap_or(0));
                    let padding = start.wrapping_add(at - deleted).wrapping_neg() % align;
                    at + padding.min(align - 4)..at + align - 4
                }
                (_, Form::Long) => continue,
                (RelocationKind::Jump16, Form::Gone) => at - 1..at + 2,
                (RelocationKind::Jump16, Form::Short) => at + 1..at + 2,
                (RelocationKind::CallSequence, _) => at..at + 8,
                _ => at..at + 4,
            };
            if !cut.is_empty() {
                let size = cut.len() as u32;
                self.cuts.push((cut, deleted));
                deleted += size;
            }
        }
        self.size = section.size - deleted;
    }
}

pub fn relax(program: &Program, live: &Live, plan: &Plan, enabled: bool) -> Layout {
    let mut shapes = shortest_shapes(program, live, enabled);
    for round in 1.. {
        let layout = place::place(program, live, plan, shapes);
        let misfits_in = |piece: PieceId| {
            let (layout, forms) = (&layout, &layout.shapes[piece.index()].forms);
            let fits = move |index| {
                round < MAX_ROUNDS && relocate::fits(&Site::new(program, layout, piece, index))
            };
            (0..forms.len())
                .filter(move |&index| forms[index] != Form::Long && !fits(index))
                .map(move |index| (piece, index))
        };
        let misfits: Vec<_> = live.par_pieces().flat_map_iter(misfits_in).collect();
        if misfits.is_empty() {
            return layout;
        }
        shapes = layout.shapes;
        for sites in misfits.chunk_by(|a, b| a.0 == b.0) {
            let (section, shape) = (program.section(sites[0].0), &mut shapes[sites[0].0.index()]);
            for &(_, index) in sites {
                let has_short_form = section.relocations[index].kind == RelocationKind::Jump16;
                let form = &mut shape.forms[index];
                *form =
                    if *form == Form::Gone && has_short_form { Form::Short } else { Form::Long };
            }
            shape.cut_out(section);
        }
    }
    unreachable!("all sites are long after the last rounds")
}

/// A section's size if its PSM3D sequences all shrink, as they nearly always do.
pub fn likely_size(section: &Section) -> u32 {
    let savings =
        section.relocations.iter().map(|relocation| relocation.kind.size().saturating_sub(4));
    section.size - if section.relaxable { savings.sum() } else { 0 }
}

/// What the references to a piece allow.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// One is a symbol plus a distance, which deleting bytes would falsify.
    counts_bytes: bool,
    /// One takes its address, which must stay different from the next function's.
    takes_address: bool,
}

fn shortest_shapes(program: &Program, live: &Live, enabled: bool) -> Vec<Shape> {
    use RelocationKind::*;
    let mut uses = vec![Uses::default(); program.piece_count()];
    for (relocation, target) in live.pieces().flat_map(|piece| program.references(piece)) {
        let Some(piece) = target.piece() else { continue };
        let uses = &mut uses[piece.index()];
        uses.counts_bytes |= relocation.addend != 0 && relocation.kind != Align;
        uses.takes_address |= relocation.kind.size() > 0 && !is_transfer(relocation);
    }
    let shortest_shape = |piece: PieceId| {
        let (section, uses, mut shape) =
            (program.section(piece), uses[piece.index()], Shape::default());
        if !live.contains(piece) {
            return shape;
        }
        if enabled && section.relaxable && section.address.is_none() && !uses.counts_bytes {
            let is_all_of_it = section.relocations.len() == 1 && section.size <= 4;
            let shortest = |relocation: &Relocation| match relocation.kind {
                _ if is_tail_jump(program, piece, relocation)
                    && !(is_all_of_it && uses.takes_address) =>
                {
                    Form::Gone
                }
                Jump16 if relocate::short_jump_opcode(section, relocation).is_some() => Form::Short,
                CallSequence | AddressSequence | AccessSequence => Form::Short,
                _ => Form::Long,
            };
            shape.forms = section.relocations.iter().map(shortest).collect();
        }
        shape.cut_out(section);
        shape
    };
    let pieces = (0..program.piece_count() as u32).into_par_iter().with_min_len(PIECES_PER_TASK);
    pieces.map(PieceId).map(shortest_shape).collect()
}

/// Whether a relocation is that of an unconditional jump that ends its piece and goes to another's start.
pub fn is_tail_jump(program: &Program, piece: PieceId, relocation: &Relocation) -> bool {
    let section = program.section(piece);
    if relocation.offset.checked_add(relocation.kind.size()) != Some(section.size)
        || !section.relaxable
    {
        return false;
    }
    let is_jump = match relocation.kind {
        RelocationKind::Jump16 => {
            relocate::short_jump_opcode(section, relocation).is_some_and(|op| op == mc6800::Op::Bra)
        }
        RelocationKind::Branch24 => {
            section.data.ends_with(&psm3d::Inst::new(psm3d::Op::Jp).encode().to_le_bytes())
        }
        _ => false,
    };
    let Target::Piece { piece: next, offset: 0 } = program.target(piece, relocation) else {
        return false;
    };
    is_jump && next != piece && program.section(next).kind == SectionKind::Text
}
