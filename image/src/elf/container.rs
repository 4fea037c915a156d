//! The ELF container that objects and images share: headers, sections and the symbol table.

use std::borrow::Cow;

use kiln_isa::Arch;
use object::Endianness;
use object::elf::{self, FileHeader32, SectionHeader32};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use object::write::elf as write;

use crate::error::{Error, Result, bail};

/// No number is assigned to PSM3D; this one reads "PS".
const EM_PSM3D: u16 = 0x5350;

fn machine(arch: Arch) -> u16 {
    match arch {
        Arch::Psm3d => EM_PSM3D,
        Arch::Mc6800 => elf::EM_68HC11,
    }
}

fn endianness(arch: Arch) -> Endianness {
    if arch.is_big_endian() { Endianness::Big } else { Endianness::Little }
}

#[derive(Default)]
pub(super) struct RawSection<'a> {
    pub name: &'a str,
    pub sh_type: u32,
    pub flags: u32,
    pub address: u32,
    /// Where a program header loads it, in an image.
    pub load_address: Option<u32>,
    pub size: u32,
    pub align: u32,
    pub data: &'a [u8],
    pub relocations: Vec<write::Rel>,
}

impl<'a> RawSection<'a> {
    /// A section that takes no memory on the target.
    pub fn metadata(name: &'a str, data: &'a [u8]) -> Self {
        Self {
            name,
            sh_type: elf::SHT_PROGBITS,
            size: data.len() as u32,
            align: 1,
            data,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Undefined,
    Absolute,
    /// Counted from the first section after ELF's null one.
    Section(u32),
}

pub(super) struct RawSymbol<'a> {
    pub name: Cow<'a, str>,
    pub binding: u8,
    pub st_type: u8,
    pub home: Home,
    pub value: u32,
    pub size: u32,
}

pub(super) struct Contents<'a> {
    pub arch: Arch,
    pub file_type: u16,
    pub entry: u32,
    pub sections: Vec<RawSection<'a>>,
    /// The local ones first.
    pub symbols: Vec<RawSymbol<'a>>,
}

/// What the writer reserved for one section and for its relocations.
struct Reserved {
    name: object::write::StringId,
    offset: usize,
    relocations: Option<(object::write::StringId, usize)>,
}

impl Contents<'_> {
    pub fn write(&self) -> Vec<u8> {
        let relocation_name = |section: &RawSection| match section.relocations.is_empty() {
            true => String::new(),
            false => format!(".rela{}", section.name),
        };
        let relocation_names: Vec<String> = self.sections.iter().map(relocation_name).collect();
        let mut bytes = Vec::new();
        let mut writer = write::Writer::new(endianness(self.arch), false, &mut bytes);

        writer.reserve_file_header();
        writer.reserve_program_headers(
            self.sections.iter().filter_map(|section| section.load_address).count() as u32,
        );
        let reserved = self.reserve_sections(&mut writer, &relocation_names);
        let symbol_names = self.reserve_tables(&mut writer);

        self.write_headers(&mut writer, &reserved);
        for section in &self.sections {
            writer.write(section.data);
            if !section.relocations.is_empty() {
                writer.write_align_relocation();
                section
                    .relocations
                    .iter()
                    .for_each(|relocation| writer.write_relocation(true, relocation));
            }
        }
        self.write_tables(&mut writer, &symbol_names);
        self.write_section_headers(&mut writer, &reserved);
        bytes
    }

    fn reserve_sections<'a>(
        &'a self,
        writer: &mut write::Writer<'a>,
        relocation_names: &'a [String],
    ) -> Vec<Reserved> {
        writer.reserve_null_section_index();
        let reserve = |(section, relocation_name): (&'a RawSection, &'a String)| {
            writer.reserve_section_index();
            let name = writer.add_section_name(c_string(section.name));
            let offset = writer.reserve(section.data.len(), 1);
            let relocations = (!section.relocations.is_empty()).then(|| {
                writer.reserve_section_index();
                let name = writer.add_section_name(c_string(relocation_name));
                (name, writer.reserve_relocations(section.relocations.len(), true))
            });
            Reserved { name, offset, relocations }
        };
        self.sections.iter().zip(relocation_names).map(reserve).collect()
    }

    fn reserve_tables<'a>(
        &'a self,
        writer: &mut write::Writer<'a>,
    ) -> Vec<object::write::StringId> {
        writer.reserve_null_symbol_index();
        let mut names = Vec::with_capacity(self.symbols.len());
        for symbol in &self.symbols {
            writer.reserve_symbol_index(symbol.section());
            names.push(writer.add_string(c_string(&symbol.name)));
        }
        writer.reserve_symtab_section_index();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        writer.reserve_symtab();
        writer.reserve_symtab_shndx();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();
        names
    }

    fn write_headers(&self, writer: &mut write::Writer, reserved: &[Reserved]) {
        let header = write::FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: self.file_type,
            e_machine: machine(self.arch),
            e_entry: self.entry.into(),
            e_flags: 0,
        };
        writer.write_file_header(&header).expect("a vector takes any size");
        writer.write_align_program_headers();
        for (section, reserved) in self.sections.iter().zip(reserved) {
            let Some(load_address) = section.load_address else { continue };
            let flag = |section_flag, segment_flag| {
                if section.flags & section_flag != 0 { segment_flag } else { 0 }
            };
            writer.write_program_header(&write::ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: elf::PF_R
                    | flag(elf::SHF_WRITE, elf::PF_W)
                    | flag(elf::SHF_EXECINSTR, elf::PF_X),
                p_offset: reserved.offset as u64,
                p_vaddr: section.address.into(),
                p_paddr: load_address.into(),
                p_filesz: section.data.len() as u64,
                p_memsz: section.size.into(),
                p_align: 1,
            });
        }
    }

    fn write_tables(&self, writer: &mut write::Writer, names: &[object::write::StringId]) {
        writer.write_null_symbol();
        for (symbol, &name) in self.symbols.iter().zip(names) {
            writer.write_symbol(&write::Sym {
                name: Some(name),
                section: symbol.section(),
                st_info: symbol.binding << 4 | symbol.st_type,
                st_other: 0,
                st_shndx: if symbol.home == Home::Absolute { elf::SHN_ABS } else { elf::SHN_UNDEF },
                st_value: symbol.value.into(),
                st_size: symbol.size.into(),
            });
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();
    }

    /// The sections keep their own numbers, from 1; all tables of relocations come after them.
    fn write_section_headers(&self, writer: &mut write::Writer, reserved: &[Reserved]) {
        writer.write_null_section_header();
        for (section, reserved) in self.sections.iter().zip(reserved) {
            writer.write_section_header(&write::SectionHeader {
                name: Some(reserved.name),
                sh_type: section.sh_type,
                sh_flags: section.flags.into(),
                sh_addr: section.address.into(),
                sh_offset: reserved.offset as u64,
                sh_size: section.size.into(),
                sh_link: 0,
                sh_info: 0,
                sh_addralign: section.align.into(),
                sh_entsize: 0,
            });
        }
        let symtab = writer.symtab_index();
        for (index, (section, reserved)) in (1..).zip(self.sections.iter().zip(reserved)) {
            let Some((name, offset)) = reserved.relocations else { continue };
            let count = section.relocations.len();
            writer.write_relocation_section_header(
                name,
                write::SectionIndex(index),
                symtab,
                offset,
                count,
                true,
            );
        }
        let locals = self.symbols.iter().filter(|symbol| symbol.binding == elf::STB_LOCAL).count();
        writer.write_symtab_section_header(1 + locals as u32);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

impl RawSymbol<'_> {
    fn section(&self) -> Option<write::SectionIndex> {
        match self.home {
            Home::Section(index) => Some(write::SectionIndex(index + 1)),
            Home::Undefined | Home::Absolute => None,
        }
    }
}

/// A string table ends a name at its first zero byte.
fn c_string(name: &str) -> &[u8] {
    name.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default()
}

impl From<object::read::Error> for Error {
    fn from(cause: object::read::Error) -> Self {
        damaged(cause)
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is damaged ({cause})"))
}

/// An ELF file for one of Kiln's targets, parsed as far as its section table.
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub arch: Arch,
    pub endian: Endianness,
    pub header: &'a FileHeader32<Endianness>,
    pub sections: SectionTable<'a, FileHeader32<Endianness>>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        const FOREIGN: &str = "an ELF file for another machine, not for PSM3D or the MC6800";
        if !super::is_elf(bytes) {
            bail!("not an ELF file");
        }
        if bytes.get(4) == Some(&elf::ELFCLASS64) {
            bail!("{FOREIGN}");
        }
        let header = FileHeader32::<Endianness>::parse(bytes)?;
        let endian = header.endian()?;
        let is_ours =
            |&arch: &Arch| (machine(arch), endianness(arch)) == (header.e_machine(endian), endian);
        let Some(arch) = Arch::ALL.into_iter().find(is_ours) else { bail!("{FOREIGN}") };
        Ok(Self { bytes, arch, endian, header, sections: header.sections(endian, bytes)? })
    }

    pub fn name(&self, section: &SectionHeader32<Endianness>) -> Result<String> {
        Ok(String::from_utf8_lossy(self.sections.section_name(self.endian, section)?).into_owned())
    }

    /// The bytes of the section with this name that takes no memory on the target.
    pub fn metadata(&self, name: &str) -> Result<Option<&'a [u8]>> {
        let is_wanted = |section: &&SectionHeader32<Endianness>| {
            section.sh_type(self.endian) == elf::SHT_PROGBITS
                && section.sh_flags(self.endian) & elf::SHF_ALLOC == 0
                && self.sections.section_name(self.endian, section) == Ok(name.as_bytes())
        };
        Ok(self
            .sections
            .iter()
            .find(is_wanted)
            .map(|section| section.data(self.endian, self.bytes))
            .transpose()?)
    }

    /// Every symbol but the null one.
    pub fn symbols(&self) -> Result<Vec<RawSymbol<'a>>> {
        let table = self.sections.symbols(self.endian, self.bytes, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate().skip(1) {
            let home = match table.symbol_section(self.endian, symbol, index)? {
                Some(section) => Home::Section(section.0 as u32 - 1),
                None if symbol.is_undefined(self.endian) => Home::Undefined,
                None => Home::Absolute,
            };
            symbols.push(RawSymbol {
                name: String::from_utf8_lossy(table.symbol_name(self.endian, symbol)?),
                binding: symbol.st_bind(),
                st_type: symbol.st_type(),
                home,
                value: symbol.st_value(self.endian),
                size: symbol.st_size(self.endian),
            });
        }
        Ok(symbols)
    }
}
