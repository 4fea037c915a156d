//! A section while it is being assembled.
//!
//! Everything of a known size goes straight into `bytes`. What cannot be sized until the source has
//! been read (a long branch, say) is a *stretch*, which takes no room there yet. A [`Place`]
//! therefore counts both the fixed bytes and the stretches before it, and two places with the same
//! count of stretches are a known distance apart. Layout turns every stretch into bytes.

use kiln_diag::Span;
use kiln_image::{LineRow, RelocationKind, SectionKind};
use kiln_isa::mc6800::Op;

use crate::expr::Expr;
use crate::lines::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub section: u32,
    pub offset: u32,
    pub stretches: u32,
}

#[derive(Clone, Copy)]
pub enum StretchKind {
    /// An MC6800 branch that becomes a jump if it does not reach.
    Branch(Op, Expr),
    /// An MC6800 instruction that is direct or extended, by where its operand turns out to be.
    Address(Op, Expr),
    /// Padding to a multiple of this many bytes.
    Align(u32),
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub offset: u32,
    /// How many rows the line table had.
    pub rows_before: u32,
    pub kind: StretchKind,
    pub span: Span,
}

/// A field whose value was not a plain number when it was read.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub place: Place,
    pub field: RelocationKind,
    pub value: Expr,
    pub span: Span,
}

pub struct Section {
    /// The name, attributes and line table, as the object will have them.
    pub header: kiln_image::Section,
    pub bytes: Vec<u8>,
    /// Zeros that precede `bytes`; a section with no contents keeps nothing else.
    pub reserved: u32,
    pub stretches: Vec<Stretch>,
    /// The offsets, in order, of the sequences that the linker may shorten.
    pub shortenable: Vec<u32>,
    /// Whether something relies on a distance that shortening would change.
    pub pinned: bool,
    /// Whether something relies on any distance at all.
    pub measured: bool,
    /// The widest PSM3D datum, which aligns a section that has no `.align`.
    pub natural_align: Option<u32>,
    pub span: Span,
}

impl Section {
    pub fn new(name: &str, kind: SectionKind, span: Span) -> Self {
        Section {
            header: kiln_image::Section::new(name, kind),
            bytes: Vec::new(),
            reserved: 0,
            stretches: Vec::new(),
            shortenable: Vec::new(),
            pinned: false,
            measured: false,
            natural_align: Some(1),
            span,
        }
    }

    pub fn offset(&self) -> u32 {
        self.reserved + self.bytes.len() as u32
    }

    pub fn mark_line(&mut self, Position { file, line }: Position) {
        self.header.lines.push(LineRow { offset: self.offset(), file, line });
    }

    /// Whether the linker may delete bytes from this section.
    pub fn is_relaxable(&self) -> bool {
        !self.shortenable.is_empty() && !self.pinned && self.header.address.is_none()
    }

    /// Whether a shortenable sequence starts between two offsets.
    pub fn may_shrink_between(&self, a: u32, b: u32) -> bool {
        let before = |offset| self.shortenable.partition_point(|&start| start < offset);
        before(a) != before(b)
    }

    /// The padding that takes `offset` to a multiple of `alignment`.
    pub fn padding(&self, offset: u32, alignment: u32) -> u32 {
        self.header.address.unwrap_or(0).wrapping_add(offset).wrapping_neg() & (alignment - 1)
    }
}
