//! Which function or datum each address belongs to, in one look-up.

use std::ops::Range;

use kiln_image::{Image, ImageSection, SectionKind};

use crate::load::stack_extent;

/// A table covers no more addresses than this; the rest are [`UNNAMED`].
const LARGEST_TABLE: u32 = 1 << 22;

pub(super) const UNNAMED: u32 = 0;
const STACK: u32 = 1;
/// How far below its top the stack is taken to reach, in the room that it shares with the heap.
const STACK_SHARE: u32 = 8;

pub(super) struct Owner {
    pub name: String,
    pub address: u32,
    pub size: u32,
}

pub(super) struct Owners {
    pub list: Vec<Owner>,
    pub start: u32,
    /// An index into `list` for each address from `start` on.
    pub table: Vec<u32>,
    stack: Range<u32>,
}

impl Owners {
    pub fn of_code(image: &Image) -> Self {
        Self::new(image, |section| section.kind == SectionKind::Text, 0..0)
    }

    pub fn of_data(image: &Image) -> Self {
        let room = stack_extent(image);
        Self::new(
            image,
            |section| section.kind != SectionKind::Text,
            room.end - room.len() as u32 / STACK_SHARE..room.end,
        )
    }

    fn new(image: &Image, wanted: fn(&ImageSection) -> bool, stack: Range<u32>) -> Self {
        let sections = image.sections.iter().filter(|section| wanted(section));
        let extents: Vec<_> = sections.map(|section| (section.address, section.size)).collect();
        let start = extents.iter().map(|&(address, _)| address).min().unwrap_or(0);
        let span = extents
            .iter()
            .map(|&(address, size)| (address - start).saturating_add(size))
            .max()
            .unwrap_or(0);
        let span = span.min(LARGEST_TABLE);
        let list = vec![
            Owner { name: "(unnamed)".to_owned(), address: start, size: span },
            Owner { name: "(stack)".to_owned(), address: stack.start, size: stack.len() as u32 },
        ];
        let mut owners = Self { list, start, table: vec![UNNAMED; span as usize], stack };
        owners.add_symbols(image, wanted);
        owners
    }

    /// A symbol with a size owns its bytes. A label outside any such owns those up to the next symbol.
    fn add_symbols(&mut self, image: &Image, wanted: fn(&ImageSection) -> bool) {
        let mut sized_end = 0;
        for (index, symbol) in image.symbols.iter().enumerate() {
            let Some(section) = symbol.section.map(|section| &image.sections[section as usize])
            else {
                continue;
            };
            let Some(offset) = symbol.address.checked_sub(section.address) else { continue };
            let room = section.size.saturating_sub(offset);
            let next = image.symbols[index + 1..].iter().find(|next| next.section.is_some());
            let size = match symbol.size {
                0 => next.map_or(room, |next| next.address - symbol.address).min(room),
                size => size.min(room),
            };
            if !wanted(section) || size == 0 || symbol.address < sized_end {
                continue;
            }
            sized_end = symbol.address.saturating_add(size);
            let addresses = self
                .table
                .iter_mut()
                .skip((symbol.address - self.start) as usize)
                .take(size as usize);
            addresses.for_each(|owner| *owner = self.list.len() as u32);
            self.list.push(Owner { name: symbol.name.clone(), address: symbol.address, size });
        }
    }

    #[inline]
    pub fn at(&self, address: u32) -> u32 {
        match self.table.get(address.wrapping_sub(self.start) as usize) {
            Some(&owner) => owner,
            None if self.stack.contains(&address) => STACK,
            None => UNNAMED,
        }
    }

    pub fn get(&self, owner: u32) -> &Owner {
        &self.list[owner as usize]
    }
}
