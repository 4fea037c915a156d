//! Interned spellings. Every name, number and literal is stored once and compared as an integer.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(u32);

impl Symbol {
    /// The spelling of tokens whose kind says it all.
    pub const EMPTY: Symbol = Symbol(0);
}

pub struct Interner<'a> {
    arena: &'a Bump,
    symbols: FxHashMap<&'a [u8], Symbol>,
    spellings: Vec<&'a [u8]>,
}

impl<'a> Interner<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        const USUAL_NAMES: usize = 1700;
        let symbols = FxHashMap::with_capacity_and_hasher(USUAL_NAMES, Default::default());
        let mut interner =
            Interner { arena, symbols, spellings: Vec::with_capacity(4 * USUAL_NAMES) };
        interner.intern(b"");
        interner
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        if let Some(&symbol) = self.symbols.get(spelling) {
            return symbol;
        }
        let symbol = Symbol(self.spellings.len() as u32);
        let stored = &*self.arena.alloc_slice_copy(spelling);
        self.spellings.push(stored);
        self.symbols.insert(stored, symbol);
        symbol
    }

    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        self.symbols.get(spelling.as_bytes()).copied()
    }

    pub fn bytes(&self, symbol: Symbol) -> &'a [u8] {
        self.spellings[symbol.0 as usize]
    }

    /// The spelling of an identifier, which the lexer has made sure is UTF-8.
    pub fn name(&self, symbol: Symbol) -> &'a str {
        std::str::from_utf8(self.bytes(symbol)).unwrap_or("?")
    }
}

/// A dense table with a default value for every symbol.
pub struct SymbolMap<T>(Vec<Option<T>>);

impl<T> SymbolMap<T> {
    pub fn new() -> Self {
        SymbolMap(Vec::new())
    }

    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        self.0.get(symbol.0 as usize)?.as_ref()
    }

    pub fn slot(&mut self, symbol: Symbol) -> &mut Option<T> {
        let index = symbol.0 as usize;
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        &mut self.0[index]
    }
}

/// One name space with C's block scoping. Look-up takes constant time at any depth: the table
/// holds the innermost meaning of each name, and a log restores what a block has hidden.
pub struct Scopes<T> {
    visible: SymbolMap<(T, usize)>,
    hidden: Vec<(Symbol, Option<(T, usize)>)>,
    marks: Vec<usize>,
}

impl<T: Copy> Scopes<T> {
    pub fn new() -> Self {
        Scopes { visible: SymbolMap::new(), hidden: Vec::new(), marks: Vec::new() }
    }

    pub fn enter(&mut self) {
        self.marks.push(self.hidden.len());
    }

    pub fn leave(&mut self) {
        let mark = self.marks.pop().expect("a scope is open");
        for (symbol, previous) in self.hidden.drain(mark..).rev() {
            *self.visible.slot(symbol) = previous;
        }
    }

    /// What the innermost scope declares, to declare it again in another.
    pub fn innermost(&self) -> Vec<(Symbol, T)> {
        self.innermost_names().filter_map(|symbol| Some((symbol, self.get(symbol)?))).collect()
    }

    pub fn innermost_names(&self) -> impl ExactSizeIterator<Item = Symbol> {
        self.hidden[self.marks.last().copied().unwrap_or(0)..].iter().map(|&(symbol, _)| symbol)
    }

    pub fn is_file_scope(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn declare(&mut self, symbol: Symbol, meaning: T) {
        let previous = self.visible.slot(symbol).replace((meaning, self.marks.len()));
        if !self.marks.is_empty() {
            self.hidden.push((symbol, previous));
        }
    }

    pub fn get(&self, symbol: Symbol) -> Option<T> {
        self.visible.get(symbol).map(|&(meaning, _)| meaning)
    }

    /// The meaning that `symbol` has been given in the innermost scope.
    pub fn get_here(&self, symbol: Symbol) -> Option<T> {
        let &(meaning, depth) = self.visible.get(symbol)?;
        (depth == self.marks.len()).then_some(meaning)
    }
}
