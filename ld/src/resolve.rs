//! Symbol resolution: which objects take part, and which of them defines each global name.
//!
//! All plain objects are loaded first. Then each name that is still undefined is sought in the archives,
//! in their order, and then in the library, until no loaded object wants more. A weak reference seeks
//! nothing. A name that stays undefined is an error only if live code uses it, which `gc` decides.

use kiln_diag::Diagnostic;
use kiln_image::{Binding, Definition, Object, Symbol, SymbolId};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Input, Library, MODULES_PER_TASK, Options, START, error};

pub struct Module {
    pub object: Object,
    /// How messages and the map name it.
    pub name: String,
    pub is_library: bool,
    /// Why a member came in; `None` for a plain object.
    pub reason: Option<Reason>,
}

pub struct Reason {
    pub symbol: String,
    /// The module that wanted it; `None` if the link itself did.
    pub wanted_by: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolRef {
    pub module: usize,
    pub symbol: SymbolId,
}

#[derive(Default)]
pub struct Resolution {
    pub modules: Vec<Module>,
    pub globals: FxHashMap<String, SymbolRef>,
}

impl Resolution {
    pub fn symbol(&self, at: SymbolRef) -> &Symbol {
        self.modules[at.module].object.symbol(at.symbol)
    }

    /// The definition that a module's symbol stands for.
    pub fn definition(&self, at: SymbolRef) -> Option<SymbolRef> {
        let symbol = self.symbol(at);
        match symbol.binding {
            Binding::Local if symbol.is_defined() => Some(at),
            _ => self.globals.get(&symbol.name).copied(),
        }
    }

    /// The greater of two definitions wins. Only two of the greatest strength clash.
    fn strength(&self, at: SymbolRef) -> (bool, bool) {
        (!self.modules[at.module].is_library, self.symbol(at).binding == Binding::Global)
    }

    /// Where a symbol is defined, with the line if it is known.
    pub fn source_of(&self, at: SymbolRef) -> String {
        let module = &self.modules[at.module];
        match self.symbol(at).definition {
            Definition::InSection { section, offset } => {
                module.source_at(module.object.section(section), offset)
            }
            Definition::Absolute(_) | Definition::Undefined => module.name.clone(),
        }
    }
}

impl Module {
    pub fn source_at(&self, section: &kiln_image::Section, offset: u32) -> String {
        match section.line_at(offset) {
            Some(row) => format!("{}:{}", self.object.files[row.file as usize], row.line),
            None => self.name.clone(),
        }
    }
}

/// Resolves the inputs. Gives nothing if they are for another target or the library fails.
pub fn resolve(
    inputs: Vec<Input>,
    library: Option<&mut dyn Library>,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Resolution> {
    let board = &options.board;
    if let Some(stranger) =
        inputs.iter().flat_map(Input::objects).find(|object| object.arch != board.arch)
    {
        let (name, arch) = (&stranger.name, stranger.arch);
        diagnostics.push(error(format!(
            "{name} is for {arch}, but board `{}` is for {}",
            board.name, board.arch
        )));
        return None;
    }
    let mut resolver = Resolver::new(inputs, library);
    let mut roots = options.required.clone();
    match &options.entry {
        Some(entry) => roots.push(entry.clone()),
        None if resolver.names_an_entry() => {}
        None => roots.push(START.into()),
    }
    let outcome = resolver.complete(&roots);
    diagnostics.append(&mut resolver.duplicates);
    outcome.map(|()| resolver.resolution).map_err(|failure| diagnostics.push(failure)).ok()
}

struct Resolver<'l> {
    resolution: Resolution,
    /// The archives' members that are not loaded yet, each with its archive's name.
    members: Vec<Option<(String, Object)>>,
    first_member_defining: FxHashMap<String, usize>,
    library: Option<&'l mut dyn Library>,
    library_members: FxHashSet<String>,
    duplicates: Vec<Diagnostic>,
}

impl<'l> Resolver<'l> {
    fn new(inputs: Vec<Input>, library: Option<&'l mut dyn Library>) -> Self {
        let (resolution, members, first_member_defining, library_members, duplicates) =
            Default::default();
        let mut resolver = Self {
            resolution,
            members,
            first_member_defining,
            library,
            library_members,
            duplicates,
        };
        let sections = inputs.iter().flat_map(Input::objects).map(|object| object.sections.len());
        resolver.resolution.globals.reserve(sections.sum());
        for input in inputs {
            match input {
                Input::Object(object) => {
                    resolver.load(Module {
                        name: object.name.clone(),
                        object,
                        is_library: false,
                        reason: None,
                    });
                }
                Input::Archive { name, members } => {
                    members.into_iter().for_each(|member| resolver.offer(&name, member))
                }
            }
        }
        resolver
    }

    fn offer(&mut self, archive: &str, member: Object) {
        for export in member.exports() {
            self.first_member_defining.entry(export.name.clone()).or_insert(self.members.len());
        }
        self.members.push(Some((archive.to_owned(), member)));
    }

    /// Whether an object says where to start, so that start-up code would go unused.
    fn names_an_entry(&self) -> bool {
        let mut objects = self.resolution.modules.iter().map(|module| &module.object);
        objects.any(|object| {
            object.entry.is_some() || object.vectors.iter().any(|vector| vector.name == "reset")
        })
    }

    fn complete(&mut self, roots: &[String]) -> Result<(), Diagnostic> {
        roots.iter().try_for_each(|root| self.seek(root, None))?;
        let mut done = 0;
        while done < self.resolution.modules.len() {
            let Resolution { modules, globals } = &self.resolution;
            let is_wanted = |import: &&Symbol| {
                import.binding != Binding::Weak && !globals.contains_key(&import.name)
            };
            let wanted_by = |index: usize| {
                let imports = modules[index].object.imports().filter(is_wanted);
                imports.map(move |import| (index, import.name.clone()))
            };
            let new = std::mem::replace(&mut done, modules.len())..modules.len();
            let wanted: Vec<_> = new
                .into_par_iter()
                .with_min_len(MODULES_PER_TASK)
                .flat_map_iter(wanted_by)
                .collect();
            wanted.iter().try_for_each(|(index, name)| self.seek(name, Some(*index)))?;
        }
        Ok(())
    }

    fn seek(&mut self, symbol: &str, wanted_by: Option<usize>) -> Result<(), Diagnostic> {
        if self.resolution.globals.contains_key(symbol) {
            return Ok(());
        }
        let reason = Some(Reason { symbol: symbol.to_owned(), wanted_by });
        if let Some((archive, object)) =
            self.first_member_defining.get(symbol).and_then(|&at| self.members[at].take())
        {
            self.load(Module {
                name: format!("{archive}({})", object.name),
                object,
                is_library: false,
                reason,
            });
        } else if let Some(library) = &mut self.library
            && let Some(object) = library.member_defining(symbol)?
            && self.library_members.insert(object.name.clone())
        {
            self.load(Module { name: object.name.clone(), object, is_library: true, reason });
        }
        Ok(())
    }

    fn load(&mut self, module: Module) {
        let resolution = &mut self.resolution;
        let (index, count) = (resolution.modules.len(), module.object.symbols.len());
        resolution.modules.push(module);
        for new in (0..count as u32).map(|id| SymbolRef { module: index, symbol: SymbolId(id) }) {
            let symbol = resolution.symbol(new);
            if symbol.binding == Binding::Local || !symbol.is_defined() {
                continue;
            }
            match resolution.globals.get(&symbol.name) {
                Some(&old)
                    if resolution.strength(old).min(resolution.strength(new)) == (true, true) =>
                {
                    let clash = error(format!("duplicate symbol `{}`", symbol.name))
                        .with_note(None, format!("defined in {}", resolution.source_of(old)))
                        .with_note(None, format!("and again in {}", resolution.source_of(new)));
                    self.duplicates.push(clash);
                }
                Some(&old) if resolution.strength(old) >= resolution.strength(new) => {}
                _ => {
                    let name = symbol.name.clone();
                    resolution.globals.insert(name, new);
                }
            }
        }
    }
}
