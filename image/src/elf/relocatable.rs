//! Relocatable objects. ELF wants local symbols first, so a round trip renumbers the symbols.

use object::elf::{self, SectionHeader32};
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, write};

use super::container::{Contents, Home, RawSection, RawSymbol, Reader, damaged};
use super::notes::{self, NoteReader, NoteWriter};
use super::{
    SHF_DIVISIBLE, SHF_FIXED_ADDRESS, SHF_KEEP, SHF_RELAXABLE, SHF_SAME_PAGE, relocation_types,
};
use crate::error::{Result, bail};
use crate::{
    Binding, Definition, LineRow, Object, Relocation, Section, SectionId, StackNote, Symbol,
    SymbolId, Vector,
};

const IR_SECTION: &str = ".kiln.ir";

impl Object {
    pub fn to_elf(&self) -> Vec<u8> {
        let mut order: Vec<usize> = (0..self.symbols.len()).collect();
        order.sort_by_key(|&index| self.symbols[index].binding != Binding::Local);
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &index)| numbers[index] = number);

        let notes = self.write_notes(&numbers);
        let mut sections: Vec<_> =
            self.sections.iter().map(|section| self.raw_section(section, &numbers)).collect();
        sections.push(RawSection::metadata(notes::SECTION, &notes));
        sections.extend(self.ir.as_deref().map(|ir| RawSection::metadata(IR_SECTION, ir)));
        let symbols = order.iter().map(|&index| raw_symbol(&self.symbols[index])).collect();
        Contents { arch: self.arch, file_type: elf::ET_REL, entry: 0, sections, symbols }.write()
    }

    fn raw_section<'a>(&self, section: &'a Section, numbers: &[u32]) -> RawSection<'a> {
        let (sh_type, kind_flags) = super::section_type(section.kind);
        let properties = [
            (section.keep, SHF_KEEP),
            (section.same_page, SHF_SAME_PAGE),
            (section.relaxable, SHF_RELAXABLE),
            (section.divisible, SHF_DIVISIBLE),
            (section.address.is_some(), SHF_FIXED_ADDRESS),
        ];
        let entries = |relocation: &Relocation| {
            let Relocation { offset, kind, symbol, addend } = *relocation;
            let (r_offset, r_sym, r_addend) =
                (offset.into(), numbers[symbol.index()] + 1, addend.into());
            relocation_types::encode(self.arch, kind).map(move |r_type| write::elf::Rel {
                r_offset,
                r_sym,
                r_type,
                r_addend,
            })
        };
        RawSection {
            name: &section.name,
            sh_type,
            flags: properties
                .iter()
                .filter(|(is_set, _)| *is_set)
                .fold(kind_flags, |flags, (_, flag)| flags | flag),
            address: section.address.unwrap_or(0),
            load_address: None,
            size: section.size,
            align: section.align,
            data: &section.data,
            relocations: section.relocations.iter().flat_map(entries).collect(),
        }
    }

    fn write_notes(&self, numbers: &[u32]) -> Vec<u8> {
        let mut notes = NoteWriter::new();
        notes.string(&self.name);
        notes.list(&self.files, |notes, file| notes.string(file));
        for section in &self.sections {
            notes.list(&section.lines, |notes, row| {
                [row.offset, row.file, row.line].into_iter().for_each(|n| notes.number(n))
            });
        }
        notes.list(&self.stack_notes, |notes, note| {
            notes.number(numbers[note.function.index()]);
            notes.optional(note.bytes);
        });
        notes.list(&self.vectors, |notes, vector| {
            notes.string(&vector.name);
            notes.number(numbers[vector.handler.index()]);
        });
        notes.optional(self.entry.map(|entry| numbers[entry.index()]));
        notes.0
    }

    /// Reads an object and checks it, so that its users can index it without checks of their own.
    pub fn from_elf(bytes: &[u8]) -> Result<Self> {
        let file = Reader::new(bytes)?;
        if file.header.e_type(file.endian) != elf::ET_REL {
            bail!("a linked image, not an object file");
        }
        let Some(mut notes) = NoteReader::of(&file)? else {
            bail!("an object file from another toolchain")
        };
        let mut object = Self::new(file.arch, notes.string()?);
        let takes_memory =
            |header: &&SectionHeader32<_>| header.sh_flags(file.endian) & elf::SHF_ALLOC != 0;
        object.sections.reserve(file.sections.iter().filter(takes_memory).count());
        for header in file.sections.iter().skip(1) {
            let Some(section) = read_section(&file, header)? else { break };
            object.sections.push(section);
        }
        object.symbols = file.symbols()?.into_iter().map(read_symbol).collect();
        for header in file.sections.iter() {
            object.read_relocations(&file, header)?;
        }
        object.read_notes(&mut notes)?;
        object.ir = file.metadata(IR_SECTION)?.map(<[u8]>::to_vec);
        object.verify().map_err(damaged)?;
        Ok(object)
    }

    fn read_relocations(
        &mut self,
        file: &Reader,
        header: &SectionHeader32<Endianness>,
    ) -> Result<()> {
        let Some((entries, _)) = header.rela(file.endian, file.bytes)? else { return Ok(()) };
        let index = (header.sh_info(file.endian) as usize).wrapping_sub(1);
        let section =
            self.sections.get_mut(index).ok_or_else(|| damaged("relocations of no section"))?;
        section.relocations.reserve(entries.len());
        let mut marker = None;
        for entry in entries {
            let number = entry.r_type(file.endian);
            if relocation_types::is_marker(file.arch, number) {
                marker = Some(number);
                continue;
            }
            let kind = relocation_types::decode(file.arch, marker.take(), number);
            section.relocations.push(Relocation {
                offset: entry.r_offset.get(file.endian),
                kind: kind.ok_or_else(|| damaged(format!("unknown relocation type {number}")))?,
                symbol: SymbolId(entry.r_sym(file.endian).wrapping_sub(1)),
                addend: entry.r_addend.get(file.endian),
            });
        }
        Ok(())
    }

    fn read_notes(&mut self, notes: &mut NoteReader) -> Result<()> {
        self.files = notes.list(NoteReader::string)?;
        for section in &mut self.sections {
            section.lines = notes.list(|n| {
                Ok(LineRow { offset: n.number()?, file: n.number()?, line: n.number()? })
            })?;
        }
        self.stack_notes = notes
            .list(|n| Ok(StackNote { function: SymbolId(n.number()?), bytes: n.optional()? }))?;
        self.vectors =
            notes.list(|n| Ok(Vector { name: n.string()?, handler: SymbolId(n.number()?) }))?;
        self.entry = notes.optional()?.map(SymbolId);
        Ok(())
    }
}

fn read_section(file: &Reader, header: &SectionHeader32<Endianness>) -> Result<Option<Section>> {
    let flags = header.sh_flags(file.endian);
    let Some(kind) = super::section_kind(header.sh_type(file.endian), flags) else {
        return Ok(None);
    };
    Ok(Some(Section {
        size: header.sh_size(file.endian),
        data: header.data(file.endian, file.bytes)?.to_vec(),
        align: header.sh_addralign(file.endian),
        address: (flags & SHF_FIXED_ADDRESS != 0).then(|| header.sh_addr(file.endian)),
        keep: flags & SHF_KEEP != 0,
        same_page: flags & SHF_SAME_PAGE != 0,
        relaxable: flags & SHF_RELAXABLE != 0,
        divisible: flags & SHF_DIVISIBLE != 0,
        ..Section::new(file.name(header)?, kind)
    }))
}

fn raw_symbol(symbol: &Symbol) -> RawSymbol<'_> {
    let (home, value) = match symbol.definition {
        Definition::Undefined => (Home::Undefined, 0),
        Definition::Absolute(value) => (Home::Absolute, value),
        Definition::InSection { section, offset } => (Home::Section(section.0), offset),
    };
    let binding = match symbol.binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let st_type = super::symbol_type(symbol.kind);
    RawSymbol {
        name: symbol.name.as_str().into(),
        binding,
        st_type,
        home,
        value,
        size: symbol.size,
    }
}

fn read_symbol(raw: RawSymbol) -> Symbol {
    let definition = match raw.home {
        Home::Undefined => Definition::Undefined,
        Home::Absolute => Definition::Absolute(raw.value),
        Home::Section(section) => {
            Definition::InSection { section: SectionId(section), offset: raw.value }
        }
    };
    let binding = match raw.binding {
        elf::STB_LOCAL => Binding::Local,
        elf::STB_WEAK => Binding::Weak,
        _ => Binding::Global,
    };
    Symbol {
        name: raw.name.into_owned(),
        binding,
        kind: super::symbol_kind(raw.st_type),
        definition,
        size: raw.size,
    }
}
