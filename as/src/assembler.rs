//! The state of one assembly, and the operations on it that every statement shares.

use std::rc::Rc;

use kiln_diag::{Diagnostic, Sources, Span};
use kiln_image::{RelocationKind, SectionKind};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::cursor::{Cursor, parse_digits};
use crate::error::{Result, fail, text};
use crate::expr::{Expr, Node};
use crate::input::Input;
use crate::lines::Lines;
use crate::listing::Row;
use crate::macros::Macro;
use crate::output::Note;
use crate::section::{Fixup, Place, Section, Stretch, StretchKind};
use crate::symbols::{Meaning, SymbolRef, Symbols};
use crate::syntax::keywords::Keywords;
use crate::syntax::{Label, Syntax};

/// Of errors, and of warnings.
const MAX_REPORTS: usize = 100;

pub struct Assembler<'a> {
    pub sources: &'a mut Sources,
    pub options: &'a Options,
    pub syntax: Syntax,
    pub keywords: &'static Keywords,
    pub input: Input,
    pub macros: FxHashMap<Vec<u8>, Rc<Macro>>,

    pub symbols: Symbols,
    pub nodes: Vec<Node>,
    /// For an equate that had no value when it was last asked, the undefined symbol that it met.
    pub awaited: FxHashMap<SymbolRef, SymbolRef>,
    pub sections: Vec<Section>,
    pub sections_by_name: FxHashMap<String, usize>,
    pub section_stack: Vec<usize>,
    /// The index of the section being filled.
    pub current: usize,
    pub last_absolute: Option<usize>,
    /// Bytes made by padding, filling and `.incbin`, which no amount of source bounds.
    pub filled: u32,
    pub fixups: Vec<Fixup>,
    pub notes: Vec<(Note, Span)>,
    pub lines: Lines,
    pub listing: Vec<Row>,

    pub statement_span: Span,
    statement_place: Place,
    statement_fixups: usize,
    pub last_label: Option<Place>,

    pub diagnostics: Vec<Diagnostic>,
    pub errors: usize,
}

impl<'a> Assembler<'a> {
    pub fn new(sources: &'a mut Sources, start: Span, options: &'a Options) -> Self {
        let mut assembler = Assembler {
            sources,
            options,
            syntax: options.syntax,
            keywords: Keywords::of(options.syntax),
            input: Input::default(),
            macros: FxHashMap::default(),
            symbols: Symbols::default(),
            nodes: Vec::new(),
            awaited: FxHashMap::default(),
            sections: Vec::new(),
            sections_by_name: FxHashMap::default(),
            section_stack: Vec::new(),
            current: 0,
            last_absolute: None,
            filled: 0,
            fixups: Vec::new(),
            notes: Vec::new(),
            lines: Lines::default(),
            listing: Vec::new(),
            statement_span: start,
            statement_place: Place { section: 0, offset: 0, stretches: 0 },
            statement_fixups: 0,
            last_label: None,
            diagnostics: Vec::new(),
            errors: 0,
        };
        if options.syntax == Syntax::Motorola {
            assembler.start_absolute(0);
        } else {
            assembler.switch_to(".text", SectionKind::Text);
        }
        for (name, value) in &options.defines {
            let symbol = assembler.symbols.named(name.as_bytes(), start);
            assembler.symbols[symbol].meaning = Meaning::Equate(Expr::Number(*value));
        }
        assembler
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let warnings = self.diagnostics.len() - self.errors;
        if self.errors == MAX_REPORTS {
            self.input.stop();
        } else if diagnostic.is_error() || warnings < MAX_REPORTS {
            self.errors += usize::from(diagnostic.is_error());
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports the error in `result`, if there is one, so that work can go on.
    pub fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.report(*error)).ok()
    }

    pub fn section(&mut self) -> &mut Section {
        &mut self.sections[self.current]
    }

    pub fn place(&self) -> Place {
        let section = &self.sections[self.current];
        let stretches = section.stretches.len() as u32;
        Place { section: self.current as u32, offset: section.offset(), stretches }
    }

    /// The value of `.`.
    pub fn location(&mut self) -> Expr {
        let label = Meaning::Label(self.statement_place);
        Expr::Symbol(self.symbols.unnamed(label, self.statement_span), 0)
    }

    pub fn switch_to(&mut self, name: &str, kind: SectionKind) {
        self.current = self.sections_by_name.get(name).copied().unwrap_or_else(|| {
            self.sections_by_name.insert(name.to_owned(), self.sections.len());
            self.sections.push(Section::new(name, kind, self.statement_span));
            self.sections.len() - 1
        });
    }

    pub fn start_absolute(&mut self, address: u32) {
        let name = format!(".abs.{address:04X}");
        self.current = self.sections.len();
        self.last_absolute = Some(self.current);
        self.sections.push(Section::new(&name, SectionKind::Text, self.statement_span));
        self.section().header.address = Some(address);
    }

    pub fn begin_statement(&mut self, span: Span) {
        self.statement_span = span;
        self.statement_place = self.place();
        self.statement_fixups = self.fixups.len();
    }

    pub fn begin_instruction(&mut self) {
        if self.options.lines && !self.lines.has_declarations() {
            self.sections[self.current].mark_line(self.lines.own);
        }
        if let Some(row) = self.listing.last_mut() {
            row.is_code = true;
        }
    }

    /// In a section that has no contents, checks that the statement made only zeros, and counts them.
    pub fn check_contents(&mut self) -> Result<()> {
        let section = &mut self.sections[self.current];
        if section.header.kind.has_contents() {
            return Ok(());
        }
        let fixups = &self.fixups[self.statement_fixups.min(self.fixups.len())..];
        let only_zeros = section.bytes.iter().all(|&byte| byte == 0)
            && section.stretches.is_empty()
            && fixups.iter().all(|fixup| fixup.field == RelocationKind::Needs);
        if !only_zeros && section.header.name == ".zp" {
            // Fuzix has one direct-page section, which may hold data.
            section.header.kind = SectionKind::DirectData;
            section.header.name = SectionKind::DirectData.name().to_owned();
            let zeros = std::iter::repeat_n(0, std::mem::take(&mut section.reserved) as usize);
            section.bytes.splice(..0, zeros);
            return Ok(());
        }
        section.reserved = section.offset();
        section.bytes.clear();
        section.stretches.clear();
        if only_zeros {
            return Ok(());
        }
        fail(self.statement_span, format!("section `{}` can hold only zeros", section.header.name))
    }

    pub fn stretch(&mut self, kind: StretchKind, span: Span) {
        let section = self.section();
        let (offset, rows_before) = (section.offset(), section.header.lines.len() as u32);
        section.stretches.push(Stretch { offset, rows_before, kind, span });
    }

    pub fn define_label(&mut self, label: Label) -> Result<()> {
        let place = self.place();
        self.last_label = Some(place);
        if !label.is_numbered {
            let symbol = self.symbols.named(label.name, label.span);
            return self.define(symbol, Meaning::Label(place), label.span);
        }
        let Some(number) = parse_digits(label.name, 10) else {
            return fail(
                label.span,
                format!("`{}` is neither a name nor a number", text(label.name)),
            );
        };
        self.symbols.define_numbered(number, place, label.span);
        Ok(())
    }

    /// Gives `label` the value of the expression at the cursor.
    pub fn equate(&mut self, label: Label, may_change: bool, cursor: &mut Cursor) -> Result<()> {
        if label.is_numbered {
            return fail(label.span, "a symbol's name cannot start with a digit");
        }
        let mut value = self.expression(cursor)?;
        let is_number = self.evaluate(value).is_ok_and(|value| value.base.is_none());
        if let (true, Ok(number)) = (is_number, self.try_constant(value)) {
            value = Expr::Number(number);
        }
        if let Some(row) = self.listing.last_mut() {
            row.value = Some(value);
        }
        let mut symbol = self.symbols.named(label.name, label.span);
        match self.symbols[symbol].meaning {
            Meaning::Equate(old) if old == value => return Ok(()),
            Meaning::Equate(_) if may_change => symbol = self.symbols.supersede(symbol),
            _ => {}
        }
        self.define(symbol, Meaning::Equate(value), label.span)
    }

    fn define(&mut self, symbol: SymbolRef, meaning: Meaning, span: Span) -> Result<()> {
        if !matches!(self.symbols[symbol].meaning, Meaning::Pending) {
            let message = format!("`{}` is defined twice", self.symbols.display_name(symbol));
            let error = Diagnostic::error(span, message)
                .with_note(self.symbols[symbol].span, "first defined here");
            return Err(Box::new(error));
        }
        let symbol = &mut self.symbols[symbol];
        (symbol.meaning, symbol.span) = (meaning, span);
        Ok(())
    }
}
