//! Rewriting a function as parts, each a section that placement can move on its own.
//!
//! A block keeps its instructions but for its exits: a jump to the block that now follows goes, a branch
//! over it is turned round, and a block that has lost the one it ran into gains a jump. Each stretch that
//! stayed together is named after the function and its offset there, such as `execute+0x1a4`.

use std::ops::Range;

use kiln_image::profile::part_name;
use kiln_image::{
    Binding, Definition, LineRow, Object, Relocation, RelocationKind, Section, SectionId, Symbol,
    SymbolId, SymbolKind,
};
use kiln_isa::psm3d::{Inst, Op};

use super::parts::Division;

/// Where a block has gone.
#[derive(Clone, Copy)]
pub struct Moved {
    pub section: SectionId,
    pub offset: u32,
    /// Its offset and size after relaxation.
    pub relaxed: (u32, u32),
}

pub fn rewrite(object: &mut Object, division: &Division) -> Vec<Moved> {
    let home = division.home.1;
    let mut whole = object.section(home).clone();
    // What the function needs is tied to its entry, since a jump that was marked may go.
    let needs = whole.relocations.extract_if(.., |r| r.kind == RelocationKind::Needs);
    let mut needs: Vec<_> = needs.map(|need| Relocation { offset: 0, ..need }).collect();
    let first_label = object.symbols.len() as u32;
    let label = Symbol::new("", Binding::Local, Definition::Undefined);
    object.symbols.extend(division.blocks.iter().map(|_| label.clone()));
    let mut rewriter = Rewriter { object, division, whole, first_label };
    let mut moved =
        vec![Moved { section: home, offset: 0, relaxed: (0, 0) }; division.blocks.len()];
    for (index, blocks) in division.parts.iter().enumerate() {
        let id = if index == 0 { home } else { SectionId(rewriter.object.sections.len() as u32) };
        let mut part = rewriter.make_part(blocks, id, &mut moved);
        part.relocations.splice(..0, needs.drain(..));
        rewriter.name_stretches(blocks, part.size, &moved);
        match index {
            0 => {
                rewriter.object.sections[home.index()] =
                    Section { align: rewriter.whole.align, ..part }
            }
            _ => _ = rewriter.object.add_section(part),
        }
    }
    moved
}

struct Rewriter<'a> {
    object: &'a mut Object,
    division: &'a Division,
    whole: Section,
    /// The symbol of block 0; the other blocks' follow it.
    first_label: u32,
}

impl Rewriter<'_> {
    fn label(&self, block: usize) -> SymbolId {
        SymbolId(self.first_label + block as u32)
    }

    fn make_part(&self, blocks: &[usize], section: SectionId, moved: &mut [Moved]) -> Section {
        let Section { name, kind, relaxable, keep, .. } = &self.whole;
        let mut part =
            Section { relaxable: *relaxable, keep: *keep, ..Section::new(name.clone(), *kind) };
        let mut relaxed = 0;
        for (position, &index) in blocks.iter().enumerate() {
            let (block, offset) = (&self.division.blocks[index], part.data.len() as u32);
            let body_end = block.bytes.end - if block.jump.is_some() { 4 } else { 0 };
            self.copy(block.bytes.start..body_end, &mut part);
            self.add_exits(index, blocks.get(position + 1).copied(), &mut part);
            let deleted = (block.bytes.len() - block.relaxed.len()) as u32;
            let size = (part.data.len() as u32 - offset).saturating_sub(deleted);
            moved[index] = Moved { section, offset, relaxed: (relaxed, size) };
            relaxed += size;
        }
        Section { size: part.data.len() as u32, ..part }
    }

    /// Appends some of the function's bytes, with their relocations and lines.
    fn copy(&self, bytes: Range<u32>, part: &mut Section) {
        let (whole, start) = (&self.whole, part.data.len() as u32);
        let shifted = |offset: u32| offset - bytes.start + start;
        part.data.extend(&whole.data[bytes.start as usize..bytes.end as usize]);
        let relocations = within(&whole.relocations, &bytes, |relocation| relocation.offset);
        let first = part.relocations.len();
        part.relocations
            .extend(relocations.iter().map(|r| Relocation { offset: shifted(r.offset), ..*r }));
        // These are the function's calls to itself.
        for branch in within(&self.division.branches, &bytes, |branch| branch.from) {
            if !branch.has_relocation {
                self.aim(part, shifted(branch.from), 0);
            }
        }
        part.relocations[first..].sort_by_key(|relocation| relocation.offset);
        let first_row =
            whole.line_at(bytes.start).map(|&row| LineRow { offset: bytes.start, ..row });
        let later_rows = within(&whole.lines, &(bytes.start + 1..bytes.end), |row| row.offset);
        let rows = first_row.iter().chain(later_rows);
        part.lines.extend(rows.map(|row| LineRow { offset: shifted(row.offset), ..*row }));
    }

    /// Appends the jumps that a block needs when `next` follows it.
    fn add_exits(&self, index: usize, next: Option<usize>, part: &mut Section) {
        let block = &self.division.blocks[index];
        let mut last = block.fall.or(block.jump);
        if let Some(row) = self.whole.line_at(block.bytes.end - 4) {
            part.lines.push(LineRow { offset: part.data.len() as u32, ..*row });
        }
        if let (Some(jump), Some(fall)) = (block.jump, block.fall) {
            let word = self.whole.data[block.bytes.end as usize - 4..].first_chunk();
            let branch = word.and_then(|&word| Inst::decode(u32::from_le_bytes(word)));
            let cond = branch.expect("the function was decoded").cond;
            let turns = next == Some(jump.to) || next != Some(fall.to) && fall.count > jump.count;
            let (cond, taken, other) = match cond.opposite().filter(|_| turns) {
                Some(opposite) => (opposite, fall, jump),
                None => (cond, jump, fall),
            };
            self.add_jump(part, Inst { cond, ..Inst::new(Op::Jp) }, taken.to);
            last = Some(other);
        }
        if let Some(edge) = last.filter(|edge| next != Some(edge.to)) {
            self.add_jump(part, Inst::new(Op::Jp), edge.to);
        }
    }

    fn add_jump(&self, part: &mut Section, jump: Inst, to: usize) {
        let offset = part.data.len() as u32;
        part.data.extend(jump.encode().to_le_bytes());
        self.aim(part, offset, to);
    }

    /// Makes the jump or call at an offset go to a block.
    fn aim(&self, part: &mut Section, offset: u32, block: usize) {
        part.data[offset as usize..][..3].fill(0);
        let (kind, symbol) = (RelocationKind::Branch24, self.label(block));
        part.relocations.push(Relocation { offset, kind, symbol, addend: 0 });
    }

    /// Defines a part's labels, and a symbol for each stretch of it that was together in the function.
    fn name_stretches(&mut self, blocks: &[usize], part_size: u32, moved: &[Moved]) {
        let place = |block: usize| Definition::InSection {
            section: moved[block].section,
            offset: moved[block].offset,
        };
        for &block in blocks {
            let label = self.label(block);
            self.object.symbols[label.index()].definition = place(block);
        }
        let mut end = part_size;
        for first in blocks.chunk_by(|a, b| a + 1 == *b).rev().map(|stretch| stretch[0]) {
            let size = std::mem::replace(&mut end, moved[first].offset) - moved[first].offset;
            let function = &mut self.object.symbols[self.division.function.index()];
            if first == 0 {
                function.size = size;
            } else if size > 0 {
                let name = part_name(&function.name, self.division.blocks[first].relaxed.start);
                let symbol = Symbol::new(name, Binding::Local, place(first));
                self.object.add_symbol(Symbol { kind: SymbolKind::Function, size, ..symbol });
            }
        }
    }
}

/// The items of a sorted list whose offsets lie in a range.
fn within<'a, T>(items: &'a [T], range: &Range<u32>, offset: impl Fn(&T) -> u32) -> &'a [T] {
    let rest = &items[items.partition_point(|item| offset(item) < range.start)..];
    &rest[..rest.partition_point(|item| offset(item) < range.end)]
}
