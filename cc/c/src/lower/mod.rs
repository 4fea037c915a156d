//! Lowering: the checked program to IR.
//!
//! Every variable gets a stack slot, which the optimizer promotes. A struct or union is handled
//! by its address. Only what the unit exports is lowered, and whatever that refers to, so the
//! unused functions of headers cost nothing here.

mod bit_field;
mod call;
mod expression;
mod function;
mod initializer;
mod memory;
mod statement;
mod uninitialized;

use kiln_diag::{FileId, Sources, Span};
use kiln_ir::{self as ir, DataAddress, Line, Module, Symbol};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::data::Data;
use crate::hir::{Definition, Global, GlobalId, Linkage, Program};
use crate::report::Report;
use crate::types::Qualifiers;

struct Unit<'u> {
    program: &'u Program<'u>,
    options: &'u Options,
    sources: &'u Sources,
    report: &'u mut Report,
    module: Module,
    symbols: Vec<Option<Symbol>>,
    /// Whether each global has been put on `queue`.
    reached: Vec<bool>,
    queue: Vec<GlobalId>,
    files: FxHashMap<FileId, u32>,
}

pub fn lower(
    program: &Program,
    options: &Options,
    sources: &Sources,
    report: &mut Report,
) -> Module {
    let count = program.globals.len();
    let mut unit = Unit {
        program,
        options,
        sources,
        report,
        module: Module::new(options.model.layout),
        symbols: vec![None; count],
        reached: vec![false; count],
        queue: Vec::new(),
        files: FxHashMap::default(),
    };
    unit.module.assembly = program.assembly.clone();
    // Symbols are numbered in the order of the source, which the output then keeps.
    for &id in &program.defined {
        unit.name(id);
        if program.globals[id.index()].is_root() {
            unit.symbol(id);
        }
    }
    let mut done = 0;
    while let Some(&id) = unit.queue.get(done) {
        unit.define(id);
        done += 1;
    }
    unit.module
}

impl Unit<'_> {
    fn name(&mut self, id: GlobalId) -> Symbol {
        let (global, symbols) = (&self.program.globals[id.index()], &mut self.module.symbols);
        *self.symbols[id.index()].get_or_insert_with(|| match global.linkage {
            Linkage::Internal | Linkage::Literal => {
                symbols.add_local(global.name.trim_end_matches('.'))
            }
            _ => symbols.declare_global(global.name),
        })
    }

    /// The symbol of a global that the output refers to.
    fn symbol(&mut self, id: GlobalId) -> Symbol {
        let symbol = self.name(id);
        if !std::mem::replace(&mut self.reached[id.index()], true) {
            self.queue.push(id);
        }
        symbol
    }

    fn define(&mut self, id: GlobalId) {
        let (global, symbol) = (&self.program.globals[id.index()], self.name(id));
        let attributes = global.attributes;
        if attributes.weak && global.linkage == Linkage::External {
            self.module.symbols[symbol].linkage = ir::Linkage::Weak;
        }
        let Some(definition) = &global.definition else { return };
        if self.module.symbols[symbol].is_defined() {
            self.report.error(global.span, format!("'{}' is defined twice", global.name));
            return;
        }
        match definition {
            Definition::Alias(target) => {
                self.module.symbols[symbol].definition = ir::Definition::Alias(self.symbol(*target))
            }
            Definition::Data(data) => self.define_data(symbol, global, data),
            Definition::Function(body) => {
                let function = function::lower(self, global, body);
                self.module.define_function(symbol, function);
                self.register(symbol, ".init_array", attributes.constructor);
                self.register(symbol, ".fini_array", attributes.destructor);
            }
        }
        let entry = &mut self.module.symbols[symbol];
        entry.section = attributes.section.map(str::to_owned);
        entry.used = attributes.used || attributes.interrupt.is_some();
        if global.linkage == Linkage::InlineOnly {
            entry.linkage = ir::Linkage::InlineOnly;
        }
    }

    fn define_data(&mut self, symbol: Symbol, global: &Global, contents: &Data) {
        let types = &self.program.types;
        let size = types.size(global.ty).unwrap_or(0).max(contents.bytes.len() as u64);
        let mut data = self.data(
            contents,
            size,
            types.align(global.ty).max(global.attributes.align.unwrap_or(1)),
        );
        data.mergeable = global.linkage == Linkage::Literal;
        data.read_only = data.mergeable
            || types.qualifiers(global.ty).contains(Qualifiers::CONST)
                && !types.has_part(global.ty, Qualifiers::VOLATILE);
        self.module.define_data(symbol, data);
    }

    fn data(&mut self, contents: &Data, size: u64, align: u32) -> ir::Data {
        let address = |(&at, &(target, offset))| DataAddress {
            at: at as u32,
            symbol: self.symbol(target),
            offset,
        };
        let addresses = contents.addresses.iter().map(address).collect();
        ir::Data {
            bytes: contents.bytes.clone(),
            addresses,
            ..ir::Data::zeroed(size as u32, align)
        }
    }

    /// Read-only data for a function to copy from.
    fn constant_data(&mut self, contents: &Data, size: u64, align: u32) -> Symbol {
        let data =
            ir::Data { read_only: true, mergeable: true, ..self.data(contents, size, align) };
        let symbol = self.module.symbols.add_local("initializer");
        self.module.define_data(symbol, data);
        symbol
    }

    /// Lists a constructor or a destructor in the section that start-up or `exit` runs through.
    fn register(&mut self, function: Symbol, section: &str, priority: Option<u16>) {
        let Some(priority) = priority else { return };
        let model = self.options.model;
        let size = model.layout.pointer.bytes();
        let addresses = vec![DataAddress { at: 0, symbol: function, offset: 0 }];
        let entry = self.module.symbols.add_local(&section[1..]);
        self.module.define_data(
            entry,
            ir::Data {
                read_only: true,
                addresses,
                ..ir::Data::zeroed(size, size.min(model.max_align))
            },
        );
        let section =
            if priority == u16::MAX { section.into() } else { format!("{section}.{priority:05}") };
        self.module.symbols[entry].section = Some(section);
        self.module.symbols[entry].used = true;
    }

    fn line(&mut self, span: Span) -> Line {
        let (source, line) = self.sources.presumed(span);
        let file = *self.files.entry(source).or_insert_with(|| {
            self.module.files.push(self.sources.file(source).name.clone());
            self.module.files.len() as u32 - 1
        });
        Line { file, line }
    }
}
