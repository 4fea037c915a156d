//! Objects and images as ELF32 files.
//!
//! What ELF can say is said its way, so that binutils reads the files: MC6800 files claim to be for
//! the 68HC11 and use its relocation numbers. The rest goes into section flags and into sections named
//! `.kiln.*`. Every number here is part of the stored format: add new ones, and never change one.

mod container;
mod dwarf;
mod executable;
mod notes;
mod relocatable;
mod relocation_types;

use object::elf;

use crate::{SectionKind, SymbolKind};

/// Whether `bytes` begin like an ELF file.
pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

const SHF_KEEP: u32 = elf::SHF_GNU_RETAIN;
const SHF_SAME_PAGE: u32 = 0x0040_0000;
const SHF_RELAXABLE: u32 = 0x0080_0000;
const SHF_DIVISIBLE: u32 = 0x0200_0000;
const SHF_DIRECT: u32 = 0x1000_0000;
const SHF_NO_INIT: u32 = 0x2000_0000;
const SHF_FIXED_ADDRESS: u32 = 0x4000_0000;

/// The section type and flags that stand for a kind.
fn section_type(kind: SectionKind) -> (u32, u32) {
    let flags = match kind {
        SectionKind::Text => elf::SHF_EXECINSTR,
        SectionKind::Rodata => 0,
        SectionKind::Data | SectionKind::Bss => elf::SHF_WRITE,
        SectionKind::NoInit => elf::SHF_WRITE | SHF_NO_INIT,
        SectionKind::DirectData | SectionKind::DirectBss => elf::SHF_WRITE | SHF_DIRECT,
        SectionKind::DirectNoInit => elf::SHF_WRITE | SHF_DIRECT | SHF_NO_INIT,
    };
    (if kind.has_contents() { elf::SHT_PROGBITS } else { elf::SHT_NOBITS }, flags | elf::SHF_ALLOC)
}

/// The inverse of [`section_type`]; `None` for a section that takes no memory.
fn section_kind(sh_type: u32, flags: u32) -> Option<SectionKind> {
    let mask = elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR | SHF_DIRECT | SHF_NO_INIT;
    SectionKind::ALL.into_iter().find(|&kind| section_type(kind) == (sh_type, flags & mask))
}

fn symbol_type(kind: SymbolKind) -> u8 {
    match kind {
        SymbolKind::Label => elf::STT_NOTYPE,
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Object => elf::STT_OBJECT,
    }
}

fn symbol_kind(st_type: u8) -> SymbolKind {
    match st_type {
        elf::STT_FUNC => SymbolKind::Function,
        elf::STT_OBJECT => SymbolKind::Object,
        _ => SymbolKind::Label,
    }
}
