//! Joining modules as a linker would join their objects.

use crate::{Definition, IdVec, Linkage, Module, Symbol, SymbolData};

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
        for theirs in other.symbols.ids() {
            let incoming = &other.symbols[theirs];
            let Some(ours) = self.symbols.find(incoming.name()) else { continue };
            let present = &self.symbols[ours];
            if [present, incoming].iter().all(|s| s.is_defined() && s.linkage != Linkage::Local) {
                if rank(present) >= rank(incoming) {
                    other.detach_aliases(theirs);
                } else {
                    self.detach_aliases(ours);
                }
            }
        }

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

    /// Readies a definition to be replaced. Its aliases name its contents and not its name, so they
    /// get a local copy.
    pub fn detach_aliases(&mut self, symbol: Symbol) {
        let is_alias = |&id: &Symbol| self.symbols[id].definition == Definition::Alias(symbol);
        let aliases: Vec<Symbol> = self.symbols.ids().filter(is_alias).collect();
        if aliases.is_empty() {
            return;
        }
        let original = self.symbols[symbol].clone();
        let copy = self.symbols.add_local(original.name());
        (self.symbols[copy].definition, self.symbols[copy].section) =
            (original.definition, original.section);
        if let Some(mut function) = self.functions.get(&symbol).cloned() {
            // The vector stays with the name.
            function.attributes.interrupt.iter_mut().for_each(String::clear);
            self.functions.insert(copy, function);
        }
        aliases
            .into_iter()
            .for_each(|alias| self.symbols[alias].definition = Definition::Alias(copy));
    }

    /// The number by which a `Line` refers to this file.
    fn file_number(&mut self, file: String) -> u32 {
        self.files.iter().position(|known| *known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        }) as u32
    }
}
