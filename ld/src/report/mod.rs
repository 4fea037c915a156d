//! What `kiln-map` tells about a finished image: its sizes, the difference from another, and a page.

mod annotated;
mod cache;
mod html;
mod page;
mod sizes;
mod treemap;

use kiln_image::{Image, ImageSymbol, SectionKind};
use serde::{Deserialize, Serialize};

use crate::{Link, RegionUse, StackUse};
pub use page::page;
pub use sizes::{Grouping, Query, Sorting, Table};

/// What only the linker knows, which it leaves in the image as JSON. A field may be added, with a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Summary {
    regions: Vec<RegionUse>,
    stack: Option<StackUse>,
    files: Vec<String>,
    /// From each of these addresses on, memory belongs to that one of the files.
    owners: Vec<(u32, usize)>,
}

impl Summary {
    pub(crate) fn of_owners(link: &Link) -> Self {
        let mut summary = Self::default();
        let mut numbers = rustc_hash::FxHashMap::default();
        for piece in link.live.pieces().filter(|&piece| !link.layout.range(piece).is_empty()) {
            let number = *numbers.entry(link.program.owner(piece)).or_insert_with_key(|file| {
                summary.files.push(file.to_string());
                summary.files.len() - 1
            });
            summary.owners.push((link.layout.range(piece).start as u32, number));
        }
        summary.owners.sort_unstable();
        summary.owners.dedup_by_key(|&mut (_, file)| file);
        summary
    }

    pub(crate) fn encode(self, regions: &[RegionUse], stack: Option<&StackUse>) -> Vec<u8> {
        let summary = Self { regions: regions.to_vec(), stack: stack.cloned(), ..self };
        serde_json::to_vec(&summary).expect("a summary is plain data")
    }

    fn owner(&self, address: u32) -> &str {
        let run = self.owners[..self.owners.partition_point(|&(start, _)| start <= address)].last();
        run.and_then(|&(_, file)| self.files.get(file)).map_or("", String::as_str)
    }
}

/// A function or a datum, or the bytes of a section that have no name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    pub name: String,
    pub address: u32,
    pub size: u32,
    pub section: String,
    pub file: String,
    #[serde(skip)]
    kind: SectionKind,
}

/// An image's memory, with every byte of its sections in exactly one item.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub board: String,
    pub target: String,
    /// The bytes to load or burn.
    pub loaded_bytes: usize,
    pub regions: Vec<RegionUse>,
    pub stack: Option<StackUse>,
    #[serde(skip)]
    pub items: Vec<Item>,
}

const UNNAMED: &str = "(unnamed)";

impl Report {
    /// A ROM file has no summary and no symbols, so its report has only sections.
    pub fn new(image: &Image) -> Self {
        let summary: Summary = serde_json::from_slice(&image.map).unwrap_or_default();
        let mut symbols_of = vec![Vec::new(); image.sections.len()];
        for symbol in &image.symbols {
            symbol
                .section
                .into_iter()
                .for_each(|section| symbols_of[section as usize].push(symbol));
        }
        let mut items = Vec::new();
        for (section, symbols) in image.sections.iter().zip(&mut symbols_of) {
            for (name, address, size) in divide(section.address, section.size, symbols) {
                let (name, file) = (name.to_owned(), summary.owner(address).to_owned());
                items.push(Item {
                    name,
                    address,
                    size,
                    section: section.name.clone(),
                    file,
                    kind: section.kind,
                });
            }
        }
        let (board, target) = (image.board.name.clone(), image.arch().to_string());
        Self {
            board,
            target,
            loaded_bytes: image.loaded_size(),
            regions: summary.regions,
            stack: summary.stack,
            items,
        }
    }
}

/// Shares a section out among its symbols. A label with no size reaches to the next symbol.
fn divide<'a>(start: u32, size: u32, symbols: &mut [&'a ImageSymbol]) -> Vec<(&'a str, u32, u32)> {
    symbols.sort_by_key(|symbol| {
        (
            symbol.address,
            std::cmp::Reverse((symbol.size, symbol.kind != kiln_image::SymbolKind::Label)),
        )
    });
    let mut parts = Vec::new();
    let mut done = 0;
    for (index, symbol) in symbols.iter().enumerate() {
        let offset = symbol.address.wrapping_sub(start);
        if offset < done || offset >= size {
            continue;
        }
        let next = symbols[index..].iter().find(|next| next.address > symbol.address);
        let reach = if symbol.size > 0 {
            symbol.size
        } else {
            next.map_or(size, |next| next.address - symbol.address)
        };
        parts.push((UNNAMED, start.wrapping_add(done), offset - done));
        done = offset.saturating_add(reach).min(size);
        parts.push((symbol.name.as_str(), symbol.address, done - offset));
    }
    parts.push((UNNAMED, start.wrapping_add(done), size - done));
    parts.retain(|&(_, _, size)| size > 0);
    parts
}
