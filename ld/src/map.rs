//! The map: an account of the layout for people to read.

use std::fmt::{self, Write};

use kiln_image::profile::parse_part_name;
use kiln_image::{Binding, RelocationKind, SectionKind, Symbol, SymbolKind};
use kiln_isa::Arch;
use kiln_isa::psm3d::{CACHE_BYTES, LINE_BYTES};

use crate::groups::is_under;
use crate::program::{PieceId, Target};
use crate::relax::Form;
use crate::relocate::Site;
use crate::{Link, RegionUse, StackUse, emit, startup};

/// The listed symbols of each piece, in order, with their offsets.
fn symbols_by_piece<'a>(link: &Link<'a>) -> Vec<Vec<(u32, &'a Symbol)>> {
    let mut symbols = vec![Vec::new(); link.program.piece_count()];
    for (_, symbol, place) in link.program.listed_symbols() {
        if let Target::Piece { piece, offset } = place {
            symbols[piece.index()].push((offset, symbol));
        }
    }
    symbols
        .iter_mut()
        .for_each(|symbols| symbols.sort_by_key(|(offset, symbol)| (*offset, &symbol.name)));
    symbols
}

pub(crate) fn function_order(link: &Link) -> Vec<String> {
    let symbols = symbols_by_piece(link);
    let pieces = emit::runs(link)
        .into_iter()
        .filter(|run| run.section.kind == SectionKind::Text)
        .flat_map(|run| run.pieces);
    let name = |piece: PieceId| {
        let rank = |symbol: &Symbol| {
            (symbol.kind != SymbolKind::Function, symbol.binding == Binding::Local)
        };
        symbols[piece.index()]
            .iter()
            .min_by_key(|(_, symbol)| rank(symbol))
            .map(|(_, symbol)| symbol.name.clone())
    };
    let is_movable = |piece: &PieceId| {
        let section = link.program.section(*piece);
        section.address.is_none() && !is_under(&section.name, startup::SECTION)
    };
    pieces
        .filter(is_movable)
        .filter_map(name)
        .filter(|name| parse_part_name(name).is_none())
        .collect()
}

pub(crate) fn text(link: &Link, regions: &[RegionUse], stack: Option<&StackUse>) -> String {
    let digits = 2 * link.program.arch().address_bytes() as usize;
    let mut map = MapWriter { link, symbols: symbols_by_piece(link), digits, text: String::new() };
    map.write(regions, stack).expect("a string takes any size");
    map.text
}

struct MapWriter<'a> {
    link: &'a Link<'a>,
    symbols: Vec<Vec<(u32, &'a Symbol)>>,
    /// The width of an address.
    digits: usize,
    text: String,
}

impl<'a> MapWriter<'a> {
    fn write(&mut self, regions: &[RegionUse], stack: Option<&StackUse>) -> fmt::Result {
        let board = self.link.program.board;
        writeln!(self.text, "Board {} ({})", board.name, board.arch)?;
        self.regions(regions)?;
        stack.iter().try_for_each(|stack| write!(self.text, "{stack}"))?;
        self.sections()?;
        self.members()?;
        self.removed()?;
        self.shortened()
    }

    fn heading(&mut self, title: &str, columns: &str) -> fmt::Result {
        writeln!(self.text, "\n{title}\n{}\n{columns}", "-".repeat(title.len()))
    }

    fn hex(&self, address: impl Into<u64>) -> String {
        format!("{:>8}", format!("{:01$X}", address.into(), self.digits))
    }

    fn piece_name(&self, piece: PieceId, at: u32) -> &'a str {
        let symbols = &self.symbols[piece.index()];
        let before = symbols[..symbols.partition_point(|&(offset, _)| offset <= at)].last();
        before.map_or(&self.link.program.section(piece).name, |(_, symbol)| &symbol.name)
    }

    fn regions(&mut self, regions: &[RegionUse]) -> fmt::Result {
        self.heading("Regions", "   Start       Size       Used       Free  Name")?;
        for RegionUse { name, start, size, used } in regions {
            let free = i128::from(*size) - i128::from(*used);
            writeln!(self.text, "{} {size:>10} {used:>10} {free:>10}  {name}", self.hex(*start))?;
        }
        let (board, layout) = (self.link.program.board, self.link.layout);
        if self.link.plan.has_startup {
            let heap = layout.heap(board);
            writeln!(
                self.text,
                "The heap has {} bytes from {:#X}.",
                heap.end - heap.start,
                heap.start
            )?;
            writeln!(
                self.text,
                "The stack has {} bytes reserved below {:#X}.",
                board.stack.size,
                board.stack_top()
            )?;
        }
        if layout.gp_is_set {
            writeln!(self.text, "gp is {:#X}.", layout.gp)?;
        }
        Ok(())
    }

    fn sections(&mut self) -> fmt::Result {
        let cache = if self.link.program.arch() == Arch::Psm3d { "    Lines" } else { "" };
        self.heading("Sections and symbols", &format!(" Address       Size{cache}  Name (owner)"))?;
        for run in emit::runs(self.link) {
            let section = &run.section;
            write!(
                self.text,
                "{} {:>10}{}  {}",
                self.hex(section.address),
                section.size,
                " ".repeat(cache.len()),
                section.name
            )?;
            if section.load_address != section.address {
                write!(self.text, ", copied from {:#X}", section.load_address)?;
            }
            writeln!(self.text)?;
            run.pieces.into_iter().try_for_each(|piece| self.piece(piece))?;
        }
        Ok(())
    }

    fn piece(&mut self, piece: PieceId) -> fmt::Result {
        let (program, layout) = (self.link.program, self.link.layout);
        let (section, symbols) = (program.section(piece), &self.symbols[piece.index()]);
        let is_named = symbols.first().is_some_and(|&(offset, _)| offset == 0);
        let unnamed = (!is_named && section.size > 0).then_some((0, 0, section.name.as_str(), ""));
        let named = symbols.iter().map(|&(offset, symbol)| {
            (
                offset,
                symbol.size,
                symbol.name.as_str(),
                if symbol.binding == Binding::Local { ", local" } else { "" },
            )
        });
        for (offset, size, name, scope) in unnamed.into_iter().chain(named) {
            // A label reaches to the next one.
            let next = symbols
                .get(symbols.partition_point(|&(other, _)| other <= offset))
                .map_or(section.size, |next| next.0);
            let size = layout.size_in(
                piece,
                offset,
                if size > 0 { size } else { next.saturating_sub(offset) },
            );
            let address = layout.address_in(piece, offset);
            let lines = if program.arch() == Arch::Psm3d {
                format!(" {:>8}", cache_lines(address, size))
            } else {
                String::new()
            };
            let row = format!(
                "{} {size:>10}{lines}    {name} ({}{scope})",
                self.hex(address),
                program.owner(piece)
            );
            writeln!(self.text, "{row}")?;
        }
        Ok(())
    }

    fn members(&mut self) -> fmt::Result {
        let modules = &self.link.program.resolution.modules;
        self.heading("Library members", "Member: the symbol that brought it in")?;
        for (module, reason) in
            modules.iter().filter_map(|module| Some((module, module.reason.as_ref()?)))
        {
            let wanted_by = reason.wanted_by.map_or("the linker", |index| &modules[index].name);
            writeln!(self.text, "{}: {}, for {wanted_by}", module.name, reason.symbol)?;
        }
        Ok(())
    }

    fn removed(&mut self) -> fmt::Result {
        let program = self.link.program;
        self.heading("Removed", "    Size  Name (owner)")?;
        for piece in program
            .pieces()
            .filter(|&piece| !self.link.live.contains(piece) && program.section(piece).size > 0)
        {
            let (size, name) = (program.section(piece).size, self.piece_name(piece, 0));
            writeln!(self.text, "{size:>8}  {name} ({})", program.owner(piece))?;
        }
        Ok(())
    }

    fn shortened(&mut self) -> fmt::Result {
        let Link { program, layout, live, .. } = *self.link;
        let sites_of = |piece: PieceId| {
            (0..program.section(piece).relocations.len())
                .map(move |index| (piece, Site::new(program, layout, piece, index)))
        };
        let mut sites: Vec<_> =
            live.pieces().flat_map(sites_of).filter(|(_, site)| site.form != Form::Long).collect();
        sites.sort_by_key(|(_, site)| site.address);
        self.heading("Shortened", " Address  Saved  What")?;
        for (piece, site) in sites {
            let (saved, what, lead) = match (site.relocation.kind, site.form) {
                (RelocationKind::Jump16, Form::Gone) => (3, "jump to", 0),
                (RelocationKind::Jump16, _) => (1, "call or jump to", 1),
                (RelocationKind::CallSequence, _) => (8, "call to", 0),
                (RelocationKind::AddressSequence, _) => (4, "address of", 0),
                (RelocationKind::AccessSequence, _) => (4, "access to", 0),
                _ => (4, "jump to", 0),
            };
            let symbol = program.module(piece).object.symbol(site.relocation.symbol);
            let target = match program.target(piece, site.relocation) {
                Target::Piece { piece, offset } if symbol.is_unlisted() => {
                    self.piece_name(piece, offset)
                }
                _ => &symbol.name,
            };
            let (address, user) = (
                self.hex((site.address - lead) as u64),
                self.piece_name(piece, site.relocation.offset),
            );
            writeln!(self.text, "{address} {saved:>6}  {what} {target} in {user}")?;
        }
        Ok(())
    }
}

/// The first and last line of the cache that a range maps to.
fn cache_lines(address: u32, size: u32) -> String {
    let line = |address: u32| address % CACHE_BYTES / LINE_BYTES;
    match size {
        0 => String::new(),
        _ if u64::from(address % LINE_BYTES) + u64::from(size)
            > u64::from(CACHE_BYTES - LINE_BYTES) =>
        {
            "all".into()
        }
        _ => format!("{}-{}", line(address), line(address.wrapping_add(size - 1))),
    }
}
