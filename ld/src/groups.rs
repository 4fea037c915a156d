//! Sorting the live pieces into groups: runs of memory that start-up treats alike.

use std::collections::BTreeMap;

use kiln_image::board::{Placement, RegionKind};
use kiln_image::{Board, SectionKind};
use kiln_isa::Arch;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::gc::Live;
use crate::program::{PieceId, Program};
use crate::startup;

pub const INIT_ARRAY: &str = ".init_array";
pub const FINI_ARRAY: &str = ".fini_array";

/// Whether a section is called `stem`, or `stem` and a `.suffix`.
pub fn is_under(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Pieces that lie one after another, with nothing but alignment between.
pub struct Unit<'a> {
    pub pieces: SmallVec<[PieceId; 4]>,
    /// The name under which the program can ask for its bounds.
    pub name: Option<&'a str>,
    /// The offset in the cache at which a profile wants it to start.
    pub cache_offset: Option<u32>,
}

impl Unit<'_> {
    pub fn of(piece: PieceId) -> Self {
        Self { pieces: smallvec![piece], name: None, cache_offset: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Fixed(u32),
    DirectPage,
    /// An index into the board's regions.
    Region(usize),
}

/// How a group comes by its first contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    /// The image holds its bytes at their own address.
    Loaded,
    /// The image holds them with the code, and an entry in start-up's table of ranges copies them.
    Copied,
    /// A step of start-up made for this group clears it.
    Cleared,
    /// An entry in the table of ranges clears it.
    ClearedAsRange,
    Untouched,
}

impl Setup {
    pub fn is_in_image(self) -> bool {
        matches!(self, Self::Loaded | Self::Copied)
    }
}

pub struct Group<'a> {
    pub name: &'a str,
    pub kind: SectionKind,
    pub place: Place,
    pub setup: Setup,
    pub units: Vec<Unit<'a>>,
    /// How many of the first units must stay first and in order.
    pub pinned: usize,
    /// Placed after all others, so that its gaps push no data out of an instruction's reach.
    pub comes_last: bool,
}

impl Group<'_> {
    pub fn pieces(&self) -> impl Iterator<Item = PieceId> {
        self.units.iter().flat_map(|unit| unit.pieces.iter().copied())
    }

    /// The size of its pieces, without padding or relaxation.
    pub fn content_size(&self, program: &Program) -> u64 {
        self.pieces().map(|piece| u64::from(program.section(piece).size)).sum()
    }

    /// Whether it has its kind's usual name, and so is not one that an `ORG` or the board placed.
    pub fn is_standard(&self) -> bool {
        self.name == self.kind.name() && !matches!(self.place, Place::Fixed(_))
    }
}

/// The groups, in the order in which they take memory.
pub struct Plan<'a> {
    pub groups: Vec<Group<'a>>,
    pub has_startup: bool,
    /// Whether address 0 stays empty, so that no variable's address is a null pointer.
    pub avoids_null: bool,
}

impl<'a> Plan<'a> {
    pub fn new(program: &Program<'a>, live: &Live) -> Self {
        let mut members: BTreeMap<Key, Vec<PieceId>> = BTreeMap::new();
        let pieces: Vec<PieceId> = live.pieces().collect();
        let section = |piece: &PieceId| program.section(*piece);
        let is_ordinary = |piece: &PieceId| {
            section(piece).address.is_none()
                && program.board.placement(&section(piece).name).is_none()
        };
        let is_alike = |a: &PieceId, b: &PieceId| {
            section(a).kind == section(b).kind && is_ordinary(a) && is_ordinary(b)
        };
        for alike in pieces.chunk_by(is_alike) {
            members.entry(key(program, alike[0])).or_default().extend(alike);
        }
        let group = |(key, pieces): (Key<'a>, Vec<PieceId>)| Group {
            name: key.name,
            kind: key.kind,
            place: key.place,
            setup: Setup::Untouched,
            pinned: 0,
            comes_last: false,
            units: units(program, pieces, key.name != key.kind.name()),
        };
        let groups: Vec<Group> = members.into_iter().map(group).collect();
        let in_direct_page = groups.iter().filter(|group| group.place == Place::DirectPage);
        let direct_size: u64 = in_direct_page.map(|group| group.content_size(program)).sum();
        let has_startup = startup::is_present(program);
        let avoids_null = has_startup && direct_size <= program.board.direct_bytes_for_c().into();

        let mut plan = Self { groups, has_startup, avoids_null };
        for index in 0..plan.groups.len() {
            plan.groups[index].setup = plan.setup(program, &plan.groups[index]);
        }
        plan
    }

    /// The groups that have an entry in start-up's table of ranges, with their indices.
    pub fn ranges(&self) -> impl Iterator<Item = (usize, &Group<'a>)> {
        let is_range = |group: &Group| {
            self.has_startup && matches!(group.setup, Setup::Copied | Setup::ClearedAsRange)
        };
        self.groups.iter().enumerate().filter(move |(_, group)| is_range(group))
    }

    /// Frees the later half of the units that have a cache offset. False if none had one.
    pub fn drop_colder_cache_offsets(&mut self) -> bool {
        let units = self.groups.iter_mut().flat_map(|group| &mut group.units);
        let mut offsets: Vec<_> =
            units.map(|unit| &mut unit.cache_offset).filter(|offset| offset.is_some()).collect();
        let count = offsets.len();
        offsets.drain(count / 2..).for_each(|offset| *offset = None);
        count > 0
    }

    fn setup(&self, program: &Program, group: &Group) -> Setup {
        let board = program.board;
        let start = match group.place {
            Place::Fixed(address) => address,
            Place::DirectPage => board.direct_page.start,
            Place::Region(region) => board.regions[region].start,
        };
        let is_ram = board.region_at(start).is_some_and(|region| region.kind == RegionKind::Ram);
        let loads_in_place = !is_ram || !board.copies_data() && start >= board.raw_start();
        let is_absolute = group.pieces().any(|piece| program.section(piece).address.is_some());
        let size = group.content_size(program);
        let has_own_step = group.is_standard() && board.placement(group.name).is_none();
        match group.kind {
            SectionKind::NoInit | SectionKind::DirectNoInit => Setup::Untouched,
            SectionKind::Bss | SectionKind::DirectBss
                if !self.has_startup || !is_ram || size == 0 =>
            {
                Setup::Untouched
            }
            SectionKind::Bss | SectionKind::DirectBss if !has_own_step => Setup::ClearedAsRange,
            SectionKind::Bss | SectionKind::DirectBss
                if loads_in_place && size <= clearing_code_size(board) =>
            {
                Setup::Loaded
            }
            // The direct page's own step counts down to 1.
            SectionKind::DirectBss if !self.avoids_null => Setup::ClearedAsRange,
            SectionKind::Bss | SectionKind::DirectBss => Setup::Cleared,
            _ if loads_in_place
                || size == 0
                || is_absolute && !(self.has_startup && board.copies_data()) =>
            {
                Setup::Loaded
            }
            _ => Setup::Copied,
        }
    }
}

/// Up to this many zeros are cheaper to load than the code that would clear them.
fn clearing_code_size(board: &Board) -> u64 {
    match board.arch {
        Arch::Psm3d => 24,
        Arch::Mc6800 => 10,
    }
}

/// What the pieces of a group share. Groups take memory in the order of their keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    place: Place,
    kind: SectionKind,
    is_custom: bool,
    name: &'a str,
    /// A section with an address of its own shares its group with none.
    alone: Option<PieceId>,
}

fn key<'a>(program: &Program<'a>, piece: PieceId) -> Key<'a> {
    let (board, section) = (program.board, program.section(piece));
    let region = |name: &str| {
        Place::Region(
            board
                .regions
                .iter()
                .position(|region| region.name == name)
                .expect("the board was checked"),
        )
    };
    let key = |place, name| Key {
        place,
        kind: section.kind,
        is_custom: name != section.kind.name(),
        name,
        alone: None,
    };
    if let Some(address) = section.address {
        return Key { alone: Some(piece), ..key(Place::Fixed(address), &section.name) };
    }
    match board.placement(&section.name) {
        Some((name, Placement::Address(address))) => key(Place::Fixed(*address), name),
        Some((name, Placement::Region(region_name))) => key(region(region_name), name),
        None if section.kind.is_direct() => key(Place::DirectPage, section.kind.name()),
        None if section.kind.is_writable() => key(region(&board.layout.data), section.kind.name()),
        None => key(region(&board.layout.code), section.kind.name()),
    }
}

/// The name of the row that a section is part of, if its pieces must stay together.
fn row_name(name: &str) -> Option<&str> {
    let table =
        [startup::SECTION, INIT_ARRAY, FINI_ARRAY].into_iter().find(|stem| is_under(name, stem));
    table.or_else(|| (!name.starts_with('.')).then_some(name))
}

/// Makes a unit of each piece or row. A group that the board placed keeps its pieces in one.
fn units<'a>(program: &Program<'a>, pieces: Vec<PieceId>, is_custom: bool) -> Vec<Unit<'a>> {
    if is_custom {
        return vec![Unit { pieces: pieces.into(), name: None, cache_offset: None }];
    }
    let mut units = Vec::with_capacity(pieces.len());
    let mut rows = FxHashMap::default();
    for piece in pieces {
        let name = row_name(&program.section(piece).name);
        let index = name.map_or(units.len(), |name| *rows.entry(name).or_insert(units.len()));
        match units.get_mut(index) {
            None => units.push(Unit { name, ..Unit::of(piece) }),
            Some(row) => row.pieces.push(piece),
        }
    }
    // A number after the name is a priority; sections without one come last.
    let priority =
        |piece: &PieceId| program.section(*piece).name.rsplit('.').next()?.parse::<u32>().ok();
    rows.into_values()
        .for_each(|row| units[row].pieces.sort_by_key(|piece| priority(piece).unwrap_or(u32::MAX)));
    units
}
