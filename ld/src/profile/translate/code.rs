//! An image's instructions, each with its origin and its function.

use std::ops::Range;

use kiln_image::{Image, ImageSymbol, SectionKind};
use kiln_isa::psm3d::{Inst, Op};
use rustc_hash::FxHashMap;

/// A number for a line of a file, or for an offset in a function that has no lines.
pub type Origin = u32;

/// One instruction.
pub struct Word {
    pub address: u32,
    pub function: usize,
    pub origin: Origin,
    /// The instruction, if it is a jump, a call or a return.
    pub exit: Option<Inst>,
}

impl Word {
    /// Where a direct jump or call goes.
    pub fn target(&self) -> Option<u32> {
        self.exit?.target(self.address)
    }
}

/// An image's functions, one after another. Instructions are known by their index.
pub struct Code<'a> {
    pub functions: Vec<&'a ImageSymbol>,
    pub words: Vec<Word>,
}

impl<'a> Code<'a> {
    pub fn new(image: &'a Image, origins: &mut FxHashMap<(&'a str, u32), Origin>) -> Self {
        let is_code = |symbol: &&ImageSymbol| {
            symbol.section.is_some_and(|at| image.sections[at as usize].kind == SectionKind::Text)
        };
        let mut code = Self { functions: Vec::new(), words: Vec::new() };
        for symbol in image.symbols.iter().filter(is_code) {
            let is_alias = code.words.last().is_some_and(|last| symbol.address <= last.address);
            let bytes = image.bytes_at(symbol.address, symbol.size).filter(|_| !is_alias);
            let Some(bytes) = bytes.filter(|bytes| bytes.len() >= 4) else { continue };
            for (offset, &bytes) in (0..).step_by(4).zip(bytes.as_chunks().0) {
                let (address, next) = (symbol.address + offset, origins.len() as Origin);
                let origin = image.line_at(address).unwrap_or((&symbol.name, offset));
                let inst = Inst::decode(u32::from_le_bytes(bytes));
                code.words.push(Word {
                    address,
                    function: code.functions.len(),
                    origin: *origins.entry(origin).or_insert(next),
                    exit: inst.filter(|inst| matches!(inst.op, Op::Jp | Op::Call)),
                });
            }
            code.functions.push(symbol);
        }
        code
    }

    pub fn index_of(&self, address: u32) -> Option<usize> {
        self.words.binary_search_by_key(&address, |word| word.address).ok()
    }

    /// Some bytes of the function that starts at an instruction, if it is known.
    pub fn stretch(&self, start: Option<usize>, offset: u32, size: u32) -> &[Word] {
        let words = start.and_then(|start| self.words.get(start + offset as usize / 4..));
        words.map_or(&[], |words| &words[..words.len().min(size as usize / 4)])
    }

    pub fn after(&self, at: usize) -> Option<usize> {
        Some(at + 1).filter(|&next| next < self.words.len())
    }

    /// From an instruction to the next exit.
    pub fn block_from(&self, start: usize) -> Range<usize> {
        let function = self.words[start].function;
        let rest = self.words[start..].iter().take_while(|word| word.function == function);
        let length = rest.take_while(|word| word.exit.is_none()).count();
        let has_exit = self.words.get(start + length).is_some_and(|word| word.function == function);
        start..start + length + usize::from(has_exit)
    }

    /// The start of the straight code that leads to an instruction.
    pub fn block_start(&self, at: usize) -> usize {
        let function = self.words[at].function;
        let before = self.words[..at].iter().rev();
        at - before.take_while(|word| word.function == function && word.exit.is_none()).count()
    }
}
