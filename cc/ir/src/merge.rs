//! Joining modules as a linker would join their objects.

use crate::{Definition, IdVec, Linkage, Module, Symbol, SymbolData};
use rustc_hash::{FxHashMap, FxHashSet};

/// The name of a symbol that both modules export.
#[derive(Debug, PartialEq, Eq)]
pub struct DuplicateSymbol(pub String);

/// Of two definitions of one name, the one that ranks higher is kept, and of equals the first.
fn rank(symbol: &SymbolData) -> u8 {
    match symbol.linkage {
        _ if !symbol.is_defined() => 0,
        Linkage::InlineOnly => 1,
        Linkage::Weak => 2,
        Linkage::Exported | Linkage::Local => 3,
    }
}

impl Module {
    /// Adds `other` to this module, renaming local symbols where names collide.
    pub fn merge(&mut self, mut other: Module) -> Result<(), DuplicateSymbol> {
        let (mut replaced, mut refused) = (Vec::new(), Vec::new());
        for (theirs, incoming) in other.symbols.iter() {
            let Some(ours) = self.symbols.find(incoming.name()) else { continue };
            let present = &self.symbols[ours];
            if [present, incoming].iter().all(|s| s.is_defined() && s.linkage != Linkage::Local) {
                if rank(present) >= rank(incoming) {
                    refused.push(theirs);
                } else {
                    replaced.push(ours);
                }
            }
        }
        self.detach_aliases(&replaced);
        other.detach_aliases(&refused);

        let Module { symbols, mut functions, files, assembly, .. } = other;
        self.assembly.extend(assembly);
        let files: Vec<u32> = files.into_iter().map(|file| self.file_number(file)).collect();

        let known = self.symbols.count();
        let renumbered: IdVec<Symbol, Symbol> = (symbols.iter())
            .map(|(_, symbol)| match symbol.linkage {
                Linkage::Local => self.symbols.add_local(symbol.name()),
                _ => self.symbols.declare_global(symbol.name()),
            })
            .collect();

        for (old, mut incoming) in renumbered.ids().zip(symbols.into_table()) {
            let new = renumbered[old];
            let present = &mut self.symbols[new];
            present.used |= incoming.used;
            match (rank(present), rank(&incoming)) {
                (3, 3) => return Err(DuplicateSymbol(incoming.name().to_owned())),
                // A reference is weak only if all of them are.
                (0, 0) if new.0 as usize >= known || incoming.linkage != Linkage::Weak => {
                    present.linkage = incoming.linkage
                }
                (kept, offered) if kept >= offered => {}
                _ => {
                    match &mut incoming.definition {
                        Definition::Alias(target) => *target = renumbered[*target],
                        Definition::Data(data) => {
                            data.addresses.iter_mut().for_each(|a| a.symbol = renumbered[a.symbol])
                        }
                        Definition::External | Definition::Function => {}
                    }
                    (present.linkage, present.definition, present.section) =
                        (incoming.linkage, incoming.definition, incoming.section);
                    self.functions.remove(&new);
                    if let Some(mut function) = functions.remove(&old) {
                        function.renumber(&renumbered, &files);
                        self.functions.insert(new, function);
                    }
                }
            }
        }
        Ok(())
    }

    /// Readies definitions to be replaced. An alias names the contents and not the name, so it gets a
    /// local copy.
    pub fn detach_aliases(&mut self, replaced: &[Symbol]) {
        if replaced.is_empty() {
            return;
        }
        let target = |(_, symbol): (_, &SymbolData)| match symbol.definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let targets: FxHashSet<Symbol> = self.symbols.iter().filter_map(target).collect();
        let aliased = replaced.iter().filter(|symbol| targets.contains(symbol));
        let copies: FxHashMap<_, _> = aliased.map(|&old| (old, self.local_copy(old))).collect();
        for symbol in self.symbols.ids() {
            if let Definition::Alias(target) = &mut self.symbols[symbol].definition {
                *target = copies.get(target).copied().unwrap_or(*target);
            }
        }
    }

    fn local_copy(&mut self, symbol: Symbol) -> Symbol {
        let original = self.symbols[symbol].clone();
        let copy = self.symbols.add_local(original.name());
        (self.symbols[copy].definition, self.symbols[copy].section) =
            (original.definition, original.section);
        if let Some(mut function) = self.functions.get(&symbol).cloned() {
            // The vector stays with the name.
            function.attributes.interrupt.iter_mut().for_each(String::clear);
            self.functions.insert(copy, function);
        }
        copy
    }

    /// The number by which a `Line` refers to this file.
    fn file_number(&mut self, file: String) -> u32 {
        self.files.iter().position(|known| *known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        }) as u32
    }
}
