//! Making the object, once layout is done.

use kiln_diag::Span;
use kiln_image::{
    Binding, Definition, LineRow, Object, Relocation, RelocationKind, SectionId, StackNote, Symbol,
    SymbolId, Vector,
};

use crate::assembler::Assembler;
use crate::error::{Result, fail};
use crate::expr::{Expr, Problem, Value};
use crate::field::{self, Unresolved};
use crate::section::Place;
use crate::symbols::{Meaning, SymbolRef};

/// A directive about a symbol that may be defined later.
pub enum Note {
    Size(SymbolRef, Expr),
    Stack(Expr, Option<u32>),
    Vector(String, Expr),
    Entry(Expr),
}

struct Writer<'a, 'b> {
    assembler: &'a mut Assembler<'b>,
    object: Object,
    /// Where each section and symbol of the assembly is in the object, if it is there.
    sections: Vec<Option<SectionId>>,
    symbols: Vec<Option<SymbolId>>,
}

impl Assembler<'_> {
    pub fn object(&mut self, name: &str) -> Object {
        let mut unresolved = Vec::new();
        for fixup in std::mem::take(&mut self.fixups) {
            let result = self.resolve(fixup);
            unresolved.extend(self.attempt(result).flatten());
        }
        let object = Object::new(self.syntax.arch(), name);
        let symbols = vec![None; self.symbols.all().len()];
        let mut writer = Writer { assembler: self, object, sections: Vec::new(), symbols };
        writer.add_sections(&unresolved);
        writer.add_listed_symbols();
        writer.add_relocations(unresolved);
        if writer.object.sections.iter().any(|section| !section.lines.is_empty()) {
            writer.object.files = writer.assembler.lines.files.clone();
        }
        for (note, span) in std::mem::take(&mut writer.assembler.notes) {
            let result = writer.add_note(note, span);
            writer.assembler.attempt(result);
        }
        writer.object
    }
}

impl Writer<'_, '_> {
    /// Adds the sections that have bytes, or that give something a place.
    fn add_sections(&mut self, unresolved: &[Unresolved]) {
        let Assembler { sections, symbols, .. } = &mut *self.assembler;
        let mut is_used = vec![false; sections.len()];
        let labels = symbols.all().filter_map(|symbol| match symbols[symbol].meaning {
            Meaning::Label(place) => Some(place),
            _ => None,
        });
        for place in labels.chain(unresolved.iter().map(|field| field.place)) {
            is_used[place.section as usize] = true;
        }
        for (section, is_used) in sections.iter_mut().zip(is_used) {
            let is_absolute = section.header.address.is_some();
            let id = (section.offset() > 0 || (is_used && !is_absolute)).then(|| {
                let align = section.header.align.max(section.natural_align.unwrap_or(1));
                let lines =
                    effective_rows(std::mem::take(&mut section.header.lines), section.offset());
                self.object.add_section(kiln_image::Section {
                    lines,
                    size: section.offset(),
                    data: section.bytes.clone(),
                    align: if is_absolute { 1 } else { align },
                    relaxable: section.is_relaxable(),
                    divisible: !(section.pinned || section.measured || is_absolute),
                    ..section.header.clone()
                })
            });
            self.sections.push(id);
        }
    }

    /// Adds the symbols that belong in the object even if no relocation names them.
    fn add_listed_symbols(&mut self) {
        for reference in self.assembler.symbols.all() {
            let symbol = &self.assembler.symbols[reference];
            let is_local = symbol.binding == Binding::Local;
            let (is_named, span) = (self.assembler.symbols.is_listed(reference), symbol.span);
            let is_listed = match symbol.meaning {
                Meaning::Import | Meaning::Pending => false,
                _ if !is_local => true,
                Meaning::Label(_) => is_named,
                Meaning::Equate(value) => match self.assembler.evaluate(value) {
                    Ok(value) => is_named && self.assembler.place_of(value).is_some(),
                    Err(problem) => self.assembler.attempt(problem.at(span)).unwrap_or(false),
                },
            };
            if is_listed {
                self.symbol(reference);
            }
        }
    }

    fn symbol(&mut self, reference: SymbolRef) -> SymbolId {
        if let Some(id) = self.symbols[reference.index()] {
            return id;
        }
        let result = self.definition(reference);
        let definition = self.assembler.attempt(result).unwrap_or(Definition::Undefined);
        let symbol = &self.assembler.symbols[reference];
        let binding = match (symbol.binding, definition) {
            (Binding::Local, Definition::Undefined) => Binding::Global,
            (binding, _) => binding,
        };
        let id = self.object.add_symbol(Symbol {
            kind: symbol.kind,
            ..Symbol::new(self.assembler.symbols.display_name(reference), binding, definition)
        });
        self.symbols[reference.index()] = Some(id);
        id
    }

    fn definition(&mut self, reference: SymbolRef) -> Result<Definition> {
        let span = self.assembler.symbols[reference].span;
        match self.assembler.symbols[reference].meaning {
            Meaning::Pending | Meaning::Import => Ok(Definition::Undefined),
            Meaning::Label(place) => Ok(self.at(place, 0)),
            Meaning::Equate(value) => {
                let value = self.assembler.evaluate(value).or_else(|problem| problem.at(span))?;
                self.definition_of(value, span)
            }
        }
    }

    fn definition_of(&self, value: Value, span: Span) -> Result<Definition> {
        field::check(RelocationKind::Abs32, value.addend, span)?;
        match (self.assembler.place_of(value), self.assembler.number_of(value)) {
            (Some(place), _) => Ok(self.at(place, value.addend)),
            (None, Some(number)) => Ok(Definition::Absolute(number as u32)),
            (None, None) => {
                fail(span, "this symbol must stand for a number or a place in this file")
            }
        }
    }

    fn at(&self, place: Place, addend: i64) -> Definition {
        let offset = place.offset.wrapping_add(addend as u32);
        let address = self.assembler.sections[place.section as usize].header.address;
        match self.sections[place.section as usize] {
            Some(section) if address.is_none() || offset <= self.object.section(section).size => {
                Definition::InSection { section, offset }
            }
            _ => Definition::Absolute(address.unwrap_or(0).wrapping_add(offset)),
        }
    }

    fn unnamed(&mut self, definition: Definition) -> SymbolId {
        self.object.add_symbol(Symbol::new("", Binding::Local, definition))
    }

    fn add_relocations(&mut self, unresolved: Vec<Unresolved>) {
        for Unresolved { place, kind, value } in unresolved {
            let Some(section) = self.sections[place.section as usize] else { continue };
            let (symbol, addend) = match value.base {
                Some(base) => (self.symbol(base), value.addend as i32),
                None => (self.unnamed(Definition::Absolute(value.addend as u32)), 0),
            };
            let relocation = Relocation { offset: place.offset, kind, symbol, addend };
            self.object.sections[section.index()].relocations.push(relocation);
        }
        for section in &mut self.object.sections {
            section.relocations.sort_by_key(|relocation| relocation.offset);
        }
    }

    /// A symbol whose value is `expr`.
    fn symbol_for(&mut self, expr: Expr, span: Span) -> Result<SymbolId> {
        match self.assembler.evaluate(expr).or_else(|problem| problem.at(span))? {
            Value { base: Some(base), addend: 0, part: None } => Ok(self.symbol(base)),
            value => Ok(self.unnamed(self.definition_of(value, span)?)),
        }
    }

    fn add_note(&mut self, note: Note, span: Span) -> Result<()> {
        match note {
            Note::Size(symbol, size) => {
                let size = self
                    .assembler
                    .try_constant(size)
                    .or_else(|problem: Problem| problem.at(span))?;
                let Ok(size) = u32::try_from(size) else {
                    return fail(span, format!("{size} is not a size"));
                };
                let id = self.symbol(symbol);
                self.object.symbols[id.index()].size = size;
            }
            Note::Stack(function, bytes) => {
                let function = self.symbol_for(function, span)?;
                self.object.stack_notes.push(StackNote { function, bytes });
            }
            Note::Vector(name, handler) => {
                let handler = self.symbol_for(handler, span)?;
                self.object.vectors.push(Vector { name, handler });
            }
            Note::Entry(start) => self.object.entry = Some(self.symbol_for(start, span)?),
        }
        Ok(())
    }
}

/// The rows that cover some bytes and differ from the row before.
fn effective_rows(mut rows: Vec<LineRow>, size: u32) -> Vec<LineRow> {
    rows.dedup_by(|later, earlier| {
        let replaces = later.offset == earlier.offset;
        if replaces {
            *earlier = *later;
        }
        replaces || (later.file, later.line) == (earlier.file, earlier.line)
    });
    rows.pop_if(|last| last.offset == size);
    rows
}
