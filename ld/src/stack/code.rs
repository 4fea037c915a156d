//! The linked program as the tracer sees it: code by address, and what is known of its functions.

use std::cell::LazyCell;
use std::ops::Range;

use kiln_image::{Image, Relocation, RelocationKind, SectionKind, SymbolKind, rom};
use kiln_isa::Arch;
use rustc_hash::{FxHashMap, FxHashSet};

use super::step;
use crate::program::{PieceId, Program, Target, c_name, is_transfer};
use crate::relocate::short_jump_opcode;
use crate::resolve::SymbolRef;
use crate::{Link, vectors};

pub struct Code<'a> {
    pub arch: Arch,
    pub image: &'a Image,
    /// The addresses of the functions, and of all other live code sections, with their ends.
    functions: FxHashMap<u32, u32>,
    pub notes: FxHashMap<u32, Option<u32>>,
    /// The addresses in code that something other than a jump refers to, in order.
    taken: Vec<u32>,
    /// One for each vector, since a routine that serves two can interrupt itself.
    pub handlers: Vec<u32>,
    /// Where the vectors lead that the linker did not fill. The bytes may be something else.
    other_vectors: Vec<u32>,
    exit: Range<u32>,
}

impl<'a> Code<'a> {
    pub fn new(link: &Link, image: &'a Image) -> Self {
        let Link { program, layout, live, .. } = *link;
        let is_code = |piece| program.section(piece).kind == SectionKind::Text;
        let ranges = live.pieces().filter(|&piece| is_code(piece)).map(|piece| layout.range(piece));
        let mut functions: FxHashMap<u32, u32> = ranges
            .filter(|range| !range.is_empty())
            .map(|range| (range.start as u32, range.end as u32))
            .collect();
        let sized = image
            .symbols
            .iter()
            .filter(|symbol| symbol.kind == SymbolKind::Function && symbol.size > 0);
        functions.extend(
            sized.map(|symbol| (symbol.address, symbol.address.saturating_add(symbol.size))),
        );
        // Start-up is one routine, though it has many sections.
        let start_up = live
            .pieces()
            .filter(|&piece| program.section(piece).name.starts_with(crate::startup::SECTION));
        start_up.map(|piece| layout.range(piece)).filter(|range| !range.is_empty()).for_each(
            |range| {
                functions.remove(&(range.start as u32));
            },
        );

        let (mut taken, mut handlers) = (Vec::new(), Vec::new());
        let mut filled = vec![vectors::RESET];
        for piece in live.pieces() {
            let vector = program.section(piece).name.strip_prefix(vectors::SECTION_PREFIX);
            filled.extend(vector);
            for (relocation, target) in
                program.references(piece).filter(|(_, to)| to.piece().is_some_and(is_code))
            {
                let address = layout.value(target).wrapping_add_signed(relocation.addend);
                match vector.is_some() {
                    true => handlers.extend((address != image.entry).then_some(address)),
                    false => {
                        taken.extend(takes_address(program, piece, relocation).then_some(address))
                    }
                }
            }
        }
        // The library's handler ends the program, so it counts once however many vectors it fills.
        let unexpected = image.symbol(vectors::UNEXPECTED).map(|symbol| symbol.address);
        handlers.sort_unstable();
        handlers.dedup_by(|a, b| a == b && Some(*a) == unexpected);
        taken.sort_unstable();
        taken.dedup();
        let exit = image.symbol(&c_name(program.arch(), "_exit"));
        let exit = exit.map_or(0..0, |exit| exit.address..exit.address.saturating_add(exit.size));
        Self {
            arch: program.arch(),
            image,
            functions,
            notes: notes(link),
            taken,
            handlers,
            other_vectors: other_vectors(image, &filled),
            exit,
        }
    }

    /// The addresses of the functions, in order.
    pub fn entries(&self) -> Vec<u32> {
        let mut entries: Vec<u32> = self.functions.keys().copied().collect();
        entries.sort_unstable();
        entries
    }

    pub fn step_at(&self, address: u32) -> Option<step::Step> {
        step::decode(self.arch, self.bytes_from(address)?, address)
    }

    /// The rest of the section that holds an address.
    pub fn bytes_from(&self, address: u32) -> Option<&'a [u8]> {
        let sections = &self.image.sections;
        let section =
            sections[..sections.partition_point(|section| section.address <= address)].last()?;
        let offset = address - section.address;
        let rest = section.size.checked_sub(offset).filter(|_| section.kind.has_contents())?;
        self.image.bytes_at(section.load_address + offset, rest)
    }

    pub fn is_function(&self, address: u32) -> bool {
        self.functions.contains_key(&address)
    }

    /// Whether going from one address to another ends the program: for the monitor, or off the end of `_exit`.
    pub fn is_exit(&self, from: u32, to: u32) -> bool {
        let is_past_exit = self.exit.contains(&from) && to == self.exit.end;
        is_past_exit
            || self.image.board.monitor.as_ref().is_some_and(|monitor| monitor.exit == Some(to))
    }

    pub fn extent_of(&self, entry: u32) -> Range<u32> {
        let holder = || {
            self.image
                .symbol_at(entry)
                .map(|symbol| symbol.address..symbol.address.saturating_add(symbol.size))
        };
        self.functions.get(&entry).map(|&end| entry..end).or_else(holder).unwrap_or(entry..entry)
    }

    pub fn taken_labels_in(&self, extent: &Range<u32>) -> &[u32] {
        let after_start =
            &self.taken[self.taken.partition_point(|&address| address <= extent.start)..];
        &after_start[..after_start.partition_point(|&address| address < extent.end)]
    }

    /// What a pointer to a function may hold: all taken addresses but the labels inside compiled functions.
    pub fn taken_functions(&self) -> impl Iterator<Item = u32> {
        let labels = LazyCell::new(|| {
            let extents = self.notes.keys().map(|&function| self.extent_of(function));
            extents.flat_map(|extent| self.taken_labels_in(&extent)).collect::<FxHashSet<_>>()
        });
        self.taken.iter().filter(move |at| self.is_function(**at) || !labels.contains(at)).copied()
    }

    /// What the program may have made a handler by itself, in a table of vectors or at run time.
    pub fn possible_handlers(&self) -> impl Iterator<Item = u32> {
        let is_listed = |at: &u32| self.handlers.contains(at) || self.other_vectors.contains(at);
        let taken = self.taken_functions().filter(move |address| !is_listed(address));
        self.other_vectors.iter().copied().chain(taken)
    }

    pub fn name(&self, address: u32) -> String {
        let at_address = self.image.symbols
            [self.image.symbols.partition_point(|symbol| symbol.address < address)..]
            .iter();
        let functions = at_address
            .take_while(|symbol| symbol.address == address)
            .filter(|symbol| symbol.kind == SymbolKind::Function);
        let symbol =
            functions.max_by_key(|symbol| symbol.size).or_else(|| self.image.symbol_at(address));
        symbol.map_or_else(|| format!("{address:#X}"), |symbol| symbol.name.clone())
    }
}

fn other_vectors(image: &Image, filled: &[&str]) -> Vec<u32> {
    let others = image.board.vectors.iter().filter(|(name, _)| !filled.contains(&name.as_str()));
    others
        .filter_map(|(_, &slot)| rom::vector_target(slot, image.arch(), &image.segments))
        .collect()
}

fn takes_address(program: &Program, piece: PieceId, relocation: &Relocation) -> bool {
    let section = program.section(piece);
    // A plain `jsr` or `jmp` has the same relocation as a pointer.
    let is_plain_jump = (program.arch(), section.kind, relocation.kind)
        == (Arch::Mc6800, SectionKind::Text, RelocationKind::Abs16)
        && short_jump_opcode(section, relocation).is_some();
    relocation.kind.size() > 0 && !is_transfer(relocation) && !is_plain_jump
}

/// The `.stack` notes of the live functions, by address.
fn notes(link: &Link) -> FxHashMap<u32, Option<u32>> {
    let mut notes = FxHashMap::default();
    for (module, loaded) in link.program.resolution.modules.iter().enumerate() {
        for note in &loaded.object.stack_notes {
            let place = link.program.place_of(SymbolRef { module, symbol: note.function });
            if matches!(place, Target::Piece { piece, .. } if link.live.contains(piece) && !link.layout.range(piece).is_empty())
            {
                notes.insert(link.layout.value(place), note.bytes);
            }
        }
    }
    notes
}
