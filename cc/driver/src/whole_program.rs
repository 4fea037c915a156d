//! Compiles all the IR of a program, and of the library members that it needs, as one module.
//!
//! First the program is closed as the linker would close it: each undefined name brings in the archive
//! member or library member that defines it, as IR where there is any. Whatever no machine code
//! mentions then becomes local, which lets the optimizer change it freely.
//!
//! The optimizer may add calls to helpers after that. These get fresh copies of their members, which
//! is sound because helpers keep no state.

use crate::embedded_ir::{self, Unit};
use crate::library::Member;
use crate::{Failed, Library, Log, Options, compile, symbols};
use kiln_image::{Binding, Object};
use kiln_ir::{CodegenOptions, DuplicateSymbol, Function, Linkage, Module};
use kiln_ld::Input;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The optimized program, and the machine code that goes with it.
#[derive(Clone)]
pub struct Optimized {
    name: String,
    module: Module,
    pub settings: CodegenOptions,
    binaries: Vec<Input>,
}

impl Optimized {
    pub fn value_count(&self) -> usize {
        self.module.functions.values().map(Function::value_count).sum()
    }

    pub fn unmark_lines(&mut self) {
        let lines = self.module.functions.values_mut().flat_map(Function::lines_mut);
        lines.for_each(|line| *line = line.unmarked());
    }

    /// Everything that the linker is given.
    pub fn into_inputs(self, options: &Options, log: &mut Log) -> Result<Vec<Input>, Failed> {
        let object = compile::machine_code(&self.name, self.module, options, &self.settings, log)?;
        Ok(std::iter::once(Input::Object(object)).chain(self.binaries).collect())
    }
}

pub fn optimize(
    units: Vec<Unit>,
    binaries: Vec<Input>,
    library: Option<&mut Library>,
    linker: &kiln_ld::Options,
    options: &Options,
    log: &mut Log,
) -> Result<Optimized, Failed> {
    let name = match &units[..] {
        [only] => only.name.clone(),
        _ => "<whole program>".to_owned(),
    };
    let mut module = Module::new(options.front_end.model.layout);
    let mut program = Program::new(options, library);
    let mut archives = Vec::new();
    for binary in binaries {
        match binary {
            Input::Object(object) => program.add_object(object),
            archive => archives.push(archive),
        }
    }
    program.offer(&archives);
    units.into_iter().try_for_each(|unit| program.add_unit(&mut module, unit, log))?;
    let start = [linker.entry.as_deref().unwrap_or(kiln_ld::START), &program.linker_name("main")]
        .map(str::to_owned);
    start.iter().chain(&linker.required).for_each(|root| program.mention(root, true));
    program.close(&mut module, log)?;
    program.settle_weak_references(&mut module, log)?;

    let mut late = (Ok(()), Log::default());
    let mut resolve = |module: &mut Module| {
        late.0 = late.0.and_then(|()| program.close_again(module, &mut late.1))
    };
    compile::optimize(&mut module, options, Some(&mut resolve), log)?;
    log.messages.extend(late.1.messages);
    late.0?;

    let mut settings = CodegenOptions {
        whole_program: true,
        foreign_code: !program.objects.is_empty(),
        direct_page_bytes: linker
            .board
            .direct_bytes_for_c()
            .saturating_sub(program.direct_page_taken),
        ..options.for_back_end()
    };
    // The back end must not put a routine of its own in place of the user's.
    let prefix = options.back_end().prefix;
    let replaced =
        program.names.machine_defined.iter().filter_map(|name| name.strip_prefix(prefix));
    settings.disabled.extend(replaced.map(|name| format!("builtin-{name}")));
    let binaries = program.objects.into_iter().map(Input::Object).chain(archives).collect();
    Ok(Optimized { name, module, settings, binaries })
}

/// What is known of the linker's names, as assembly spells them.
#[derive(Default)]
struct Names {
    /// Those that are yet to be looked for.
    wanted: VecDeque<String>,
    /// Those that machine code or inline assembly mentions or defines.
    visible: FxHashSet<String>,
    /// Those that the user's machine code defines.
    machine_defined: FxHashSet<String>,
    /// The source that first defined each in IR.
    defined_in: FxHashMap<String, String>,
    /// The first of `Program::offered` to define each.
    offered: FxHashMap<String, usize>,
}

struct Program<'a> {
    options: &'a Options,
    library: Option<&'a mut Library>,
    names: Names,
    /// The user's machine code.
    objects: Vec<Object>,
    /// The members of the user's archives, until they are taken.
    offered: Vec<Option<Object>>,
    /// The library's members that the linker will take as machine code.
    assembled: FxHashSet<Member>,
    direct_page_taken: u32,
}

impl<'a> Program<'a> {
    fn new(options: &'a Options, library: Option<&'a mut Library>) -> Program<'a> {
        let (names, objects, offered, assembled) = Default::default();
        Program { options, library, names, objects, offered, assembled, direct_page_taken: 0 }
    }

    fn linker_name(&self, name: &str) -> String {
        format!("{}{name}", self.options.back_end().prefix)
    }

    fn offer(&mut self, archives: &[Input]) {
        for archive in archives {
            let Input::Archive { members, .. } = archive else { continue };
            for member in members {
                for symbol in member.exports() {
                    self.names.offered.entry(symbol.name.clone()).or_insert(self.offered.len());
                }
                self.offered.push(Some(member.clone()));
            }
        }
    }

    fn mention(&mut self, name: &str, needed: bool) {
        self.names.visible.insert(name.to_owned());
        self.names.wanted.extend(needed.then(|| name.to_owned()));
    }

    fn add_object(&mut self, object: Object) {
        for symbol in object.exports() {
            self.names.visible.insert(symbol.name.clone());
            self.names.machine_defined.insert(symbol.name.clone());
        }
        self.note_machine_code(&object);
        self.objects.push(object);
    }

    fn note_machine_code(&mut self, object: &Object) {
        object
            .imports()
            .for_each(|symbol| self.mention(&symbol.name, symbol.binding != Binding::Weak));
        let direct = object.sections.iter().filter(|section| section.kind.is_direct());
        self.direct_page_taken =
            direct.fold(self.direct_page_taken, |sum, section| sum.saturating_add(section.size));
    }

    fn add_unit(&mut self, module: &mut Module, unit: Unit, log: &mut Log) -> Result<(), Failed> {
        for (_, symbol) in
            symbols::exports(&unit.module).filter(|(_, symbol)| symbol.linkage == Linkage::Exported)
        {
            self.names
                .defined_in
                .entry(symbol.name().to_owned())
                .or_insert_with(|| unit.name.clone());
        }
        self.merge(module, unit.module).map_err(|DuplicateSymbol(name)| {
            let first = self.names.defined_in.get(&name).map_or("the library", String::as_str);
            log.error(format!(
                "duplicate symbol `{name}`: it is defined in {first} and in {}",
                unit.name
            ))
        })
    }

    fn merge(&mut self, module: &mut Module, incoming: Module) -> Result<(), DuplicateSymbol> {
        self.want_imports(&incoming);
        symbols::assembly_words(&incoming).iter().for_each(|word| self.mention(word, true));
        module.merge(incoming)
    }

    fn want_imports(&mut self, module: &Module) {
        let prefix = self.options.back_end().prefix;
        self.names.wanted.extend(symbols::imports(module).map(|name| format!("{prefix}{name}")));
    }

    /// Looks for every wanted name, and then hides what machine code cannot see.
    fn close(&mut self, module: &mut Module, log: &mut Log) -> Result<(), Failed> {
        while let Some(name) = self.names.wanted.pop_front() {
            if !self.names.machine_defined.contains(&name) && !self.defines(module, &name) {
                self.load(module, &name, log)?;
            }
        }
        self.internalize(module);
        Ok(())
    }

    fn close_again(&mut self, module: &mut Module, log: &mut Log) -> Result<(), Failed> {
        self.want_imports(module);
        self.close(module, log)
    }

    /// A weak reference to a library member that nothing brought in is null. Others are left to the
    /// linker, which has symbols of its own.
    fn settle_weak_references(&mut self, module: &mut Module, log: &mut Log) -> Result<(), Failed> {
        let mut null = FxHashSet::default();
        for (symbol, data) in module
            .symbols
            .iter()
            .filter(|(_, data)| data.linkage == Linkage::Weak && !data.is_defined())
        {
            let name = self.linker_name(data.name());
            let Some(library) =
                self.library.as_mut().filter(|_| !self.names.machine_defined.contains(&name))
            else {
                continue;
            };
            if library.find(&name, log)?.is_some_and(|member| !self.assembled.contains(&member)) {
                null.insert(symbol);
            }
        }
        symbols::make_null(module, &null);
        Ok(())
    }

    fn defines(&self, module: &Module, name: &str) -> bool {
        let symbol = name
            .strip_prefix(self.options.back_end().prefix)
            .and_then(|name| module.symbols.find(name));
        symbol.is_some_and(|symbol| symbols::is_export(&module.symbols[symbol]))
    }

    fn load(&mut self, module: &mut Module, name: &str, log: &mut Log) -> Result<(), Failed> {
        if let Some(object) =
            self.names.offered.get(name).and_then(|&index| self.offered[index].take())
        {
            match embedded_ir::unit_of(&object, self.options, log)? {
                Some(unit) => return self.add_unit(module, unit, log),
                None => self.add_object(object),
            }
            return Ok(());
        }
        let Some(library) = &mut self.library else { return Ok(()) };
        let Some(member) =
            library.find(name, log)?.filter(|member| !self.assembled.contains(member))
        else {
            return Ok(());
        };
        if let Some(mut incoming) = library.module(member, log)? {
            // The user's definition of a name beats the library's.
            let exports: Vec<_> = symbols::exports(&incoming).map(|(symbol, _)| symbol).collect();
            for symbol in exports {
                incoming.symbols[symbol].linkage = Linkage::Weak;
            }
            return self
                .merge(module, incoming)
                .map_err(|DuplicateSymbol(name)| log.error(format!("duplicate symbol `{name}`")));
        }
        let object = library.object(member, log)?;
        self.assembled.insert(member);
        self.note_machine_code(&object);
        Ok(())
    }

    fn internalize(&self, module: &mut Module) {
        let exports: Vec<_> = symbols::exports(module)
            .map(|(symbol, data)| (symbol, self.linker_name(data.name())))
            .collect();
        let mut replaced = Vec::new();
        for (symbol, name) in exports {
            let data = &mut module.symbols[symbol];
            // Past this point nothing can replace a weak definition.
            if data.linkage == Linkage::Weak && self.names.machine_defined.contains(&name) {
                replaced.push(symbol);
            }
            data.linkage = if data.used || self.names.visible.contains(&name) {
                Linkage::Exported
            } else {
                Linkage::Local
            };
        }
        module.detach_aliases(&replaced);
        replaced.into_iter().for_each(|symbol| module.remove(symbol));
    }
}
