//! The symbol table.
//!
//! A name maps to its latest symbol. Redefining a name makes a new symbol, so an expression keeps
//! the meaning that it had where it was written, however late it is evaluated.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use hashbrown::HashTable;
use kiln_diag::Span;
use kiln_image::{Binding, SymbolKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::expr::Expr;
use crate::section::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRef(u32);

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Not defined so far.
    Pending,
    /// Still not defined at the end of the source.
    Import,
    Label(Place),
    Equate(Expr),
}

pub struct Symbol {
    /// In [`Symbols::names`]. Empty for `.`, numbered labels and superseded definitions.
    name: Range<u32>,
    pub meaning: Meaning,
    pub binding: Binding,
    pub kind: SymbolKind,
    /// The definition, or else the first mention.
    pub span: Span,
}

/// The two ends of the chain of labels that share a number.
#[derive(Clone, Copy, Default)]
struct Numbered {
    previous: Option<SymbolRef>,
    next: Option<SymbolRef>,
}

#[derive(Default)]
pub struct Symbols {
    symbols: Vec<Symbol>,
    /// All names end to end, which spares each of a compiler's many labels an allocation.
    names: Vec<u8>,
    /// Each entry keeps its hash, so that growing the table need not read the names.
    by_name: HashTable<(u64, SymbolRef)>,
    by_number: FxHashMap<i64, Numbered>,
}

impl SymbolRef {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Symbols {
    pub fn all(&self) -> impl ExactSizeIterator<Item = SymbolRef> + use<> {
        (0..self.symbols.len() as u32).map(SymbolRef)
    }

    pub fn name(&self, symbol: SymbolRef) -> &[u8] {
        let Range { start, end } = self[symbol].name;
        &self.names[start as usize..end as usize]
    }

    pub fn display_name(&self, symbol: SymbolRef) -> String {
        crate::error::text(self.name(symbol)).into_owned()
    }

    /// Whether listings and maps show the symbol even though it is local.
    pub fn is_listed(&self, symbol: SymbolRef) -> bool {
        !matches!(self.name(symbol), [] | [b'.', b'L', ..])
    }

    fn find(&self, name: &[u8]) -> Option<SymbolRef> {
        let hash = FxBuildHasher.hash_one(name);
        let entry = self.by_name.find(hash, |entry| entry.0 == hash && self.name(entry.1) == name);
        entry.map(|entry| entry.1)
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.find(name).is_some_and(|symbol| !matches!(self[symbol].meaning, Meaning::Pending))
    }

    /// The symbol called `name`, which is created on its first mention.
    pub fn named(&mut self, name: &[u8], span: Span) -> SymbolRef {
        self.find(name).unwrap_or_else(|| {
            let symbol = self.unnamed(Meaning::Pending, span);
            let (start, hash) = (self.names.len() as u32, FxBuildHasher.hash_one(name));
            self.names.extend_from_slice(name);
            self[symbol].name = start..self.names.len() as u32;
            self.by_name.insert_unique(hash, (hash, symbol), |entry| entry.0);
            symbol
        })
    }

    pub fn unnamed(&mut self, meaning: Meaning, span: Span) -> SymbolRef {
        let (binding, kind) = (Binding::Local, SymbolKind::Label);
        self.symbols.push(Symbol { name: 0..0, meaning, binding, kind, span });
        SymbolRef(self.symbols.len() as u32 - 1)
    }

    /// Moves the name and binding of `old` to a new, undefined symbol.
    pub fn supersede(&mut self, old: SymbolRef) -> SymbolRef {
        let new = self.unnamed(Meaning::Pending, self[old].span);
        self[new].binding = std::mem::replace(&mut self[old].binding, Binding::Local);
        self[new].name = std::mem::take(&mut self[old].name);
        let hash = FxBuildHasher.hash_one(self.name(new));
        if let Some(entry) = self.by_name.find_mut(hash, |entry| entry.1 == old) {
            entry.1 = new;
        }
        new
    }

    pub fn previous_numbered(&self, number: i64) -> Option<SymbolRef> {
        self.by_number.get(&number)?.previous
    }

    pub fn next_numbered(&mut self, number: i64, span: Span) -> SymbolRef {
        let known = self.by_number.get(&number).and_then(|chain| chain.next);
        let symbol = known.unwrap_or_else(|| self.unnamed(Meaning::Pending, span));
        self.by_number.entry(number).or_default().next = Some(symbol);
        symbol
    }

    pub fn define_numbered(&mut self, number: i64, place: Place, span: Span) {
        let symbol = self.next_numbered(number, span);
        self[symbol].meaning = Meaning::Label(place);
        self.by_number.insert(number, Numbered { previous: Some(symbol), next: None });
    }
}

impl Index<SymbolRef> for Symbols {
    type Output = Symbol;

    fn index(&self, symbol: SymbolRef) -> &Symbol {
        &self.symbols[symbol.index()]
    }
}

impl IndexMut<SymbolRef> for Symbols {
    fn index_mut(&mut self, symbol: SymbolRef) -> &mut Symbol {
        &mut self.symbols[symbol.index()]
    }
}
