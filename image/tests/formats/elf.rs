//! The files in `samples` were written by format version 1. Every later release must read them.

use kiln_image::archive::{self, Member};
use kiln_image::*;
use kiln_isa::Arch;

use super::assert_fails;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/formats/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// An object that uses every kind of section, symbol, note and relocation of its target.
fn object(arch: Arch) -> Object {
    use RelocationKind::*;
    let mut object = Object::new(arch, "sample.c");
    for kind in SectionKind::ALL {
        let data = if kind.has_contents() { (0..240).collect() } else { Vec::new() };
        object.add_section(Section {
            size: 240,
            data,
            align: 16,
            ..Section::new(kind.name(), kind)
        });
    }
    let inside = |section, offset| Definition::InSection { section: SectionId(section), offset };
    let label = object.add_symbol(Symbol::new(".L1", Binding::Local, inside(0, 4)));
    let main = object.add_symbol(Symbol {
        kind: SymbolKind::Function,
        size: 8,
        ..Symbol::new("main", Binding::Global, inside(0, 0))
    });
    object.add_symbol(Symbol {
        kind: SymbolKind::Object,
        size: 2,
        ..Symbol::new("größe", Binding::Weak, inside(3, 6))
    });
    object.add_symbol(Symbol::new("PORT", Binding::Global, Definition::Absolute(0x8004)));
    let import = object.add_symbol(Symbol::new("import", Binding::Global, Definition::Undefined));

    let own = match arch {
        Arch::Mc6800 => &[Direct8, Branch8, Jump16][..],
        Arch::Psm3d => &[
            Branch24,
            Signed16,
            Unsigned16,
            High16,
            HighAdjusted16,
            Low16,
            GpOffset16,
            GpHigh16,
            GpLow16,
            CallSequence,
            AddressSequence,
            AccessSequence,
            Align,
        ],
    };
    let kinds = [Needs, Abs8, Abs16, Abs32, Low8, High8].iter().chain(own);
    let relocation = |(index, &kind): (u32, _)| match kind {
        Align => Relocation { offset: 12 * index, kind, symbol: label, addend: 16 },
        _ => Relocation { offset: 12 * index, kind, symbol: import, addend: -3 },
    };
    let text = &mut object.sections[0];
    text.relocations = (0..).zip(kinds).map(relocation).collect();
    text.lines =
        vec![LineRow { offset: 0, file: 1, line: 300 }, LineRow { offset: 4, file: 0, line: 2 }];
    (text.relaxable, text.keep) = (true, true);
    (object.sections[1].same_page, object.sections[1].address) = (true, Some(0x2000));
    object.files = vec!["a.h".into(), "sample.c".into()];
    object.stack_notes = vec![
        StackNote { function: main, bytes: Some(12) },
        StackNote { function: label, bytes: None },
    ];
    object.vectors = vec![Vector { name: "irq".into(), handler: label }];
    (object.entry, object.ir) = (Some(main), Some(b"opaque".into()));
    object
}

fn image() -> Image {
    let section = |kind: SectionKind, address, load_address| ImageSection {
        name: kind.name().into(),
        kind,
        address,
        load_address,
        size: 4,
    };
    let symbol = |name: &str, address, kind, is_global, section| ImageSymbol {
        name: name.into(),
        address,
        size: 4,
        kind,
        is_global,
        section,
    };
    Image {
        board: Board::parse(include_str!("samples/board-1.toml")).unwrap(),
        entry: 0xE000,
        segments: vec![Segment { address: 0xE000, data: vec![1, 1, 0x20, 0xFE, 5, 6, 7, 8] }],
        sections: vec![
            section(SectionKind::Data, 0x100, 0xE004),
            section(SectionKind::Bss, 0x104, 0x104),
            section(SectionKind::Text, 0xE000, 0xE000),
        ],
        symbols: vec![
            symbol("_count", 0x100, SymbolKind::Object, false, Some(0)),
            symbol("__stack_top", 0x8000, SymbolKind::Label, true, None),
            symbol("_main", 0xE000, SymbolKind::Function, true, Some(2)),
        ],
        files: vec!["src/main.c".into()],
        lines: vec![
            LineRange { address: 0xE000, size: 1, file: 0, line: 7 },
            LineRange { address: 0xE002, size: 2, file: 0, line: 3 },
        ],
        map: b"{}".into(),
    }
}

fn members() -> Vec<Member> {
    vec![
        Member { name: "odd.txt".into(), data: b"odd".into() },
        Member { name: "a name of more than sixteen bytes.o".into(), data: sample("mc6800-1.o") },
    ]
}

#[test]
fn what_is_written_reads_back() {
    for arch in Arch::ALL {
        assert_eq!(Object::from_elf(&object(arch).to_elf()).unwrap(), object(arch));
    }
    assert_eq!(Image::from_elf(&image().to_elf()).unwrap(), image());
    assert_eq!(archive::read(&archive::write(&members()).unwrap()).unwrap(), members());
}

#[test]
fn files_of_the_first_version_still_read() {
    for arch in Arch::ALL {
        assert_eq!(Object::from_elf(&sample(&format!("{arch}-1.o"))).unwrap(), object(arch));
    }
    assert_eq!(Image::from_elf(&sample("image-1.elf")).unwrap(), image());
    assert_eq!(archive::read(&sample("archive-1.a")).unwrap(), members());
}

#[test]
fn a_profile_of_the_first_version_still_reads() {
    let profile = Profile::parse(&sample("profile-1.json")).unwrap();
    let add = profile.functions.iter().find(|function| function.name == "add").unwrap();
    let total = profile.data.iter().find(|datum| datum.name == "total").unwrap();
    assert_eq!((profile.target.as_str(), add.calls, total.stores), ("psm3d", 100, 100));
    assert!(
        profile.lines.iter().any(|line| (&line.file[..], line.line, line.count) == ("p.c", 2, 100))
    );
    assert!(!add.blocks.is_empty() && !profile.samples.is_empty());
}

#[test]
fn an_archive_gives_a_name_back_or_refuses_it() {
    let names = ["é.o", "部品.o", "главный файл.o", "a/b.o", "#1", "exactly 16 bytes"];
    let members = names.map(|name| Member { name: name.into(), data: vec![1] });
    assert_eq!(archive::read(&archive::write(&members).unwrap()).unwrap(), members);
    for name in ["", "two\nlines.o", "__.SYMDEF"] {
        assert_fails(archive::write(&[Member { name: name.into(), data: vec![1] }]), "cannot hold");
    }
}

#[test]
fn more_sections_than_a_header_can_count() {
    let mut object = Object::new(Arch::Psm3d, "many.s");
    for _ in 0..66_000 {
        object.add_section(Section::new(".bss", SectionKind::Bss));
    }
    object.add_symbol(Symbol::new(
        "last",
        Binding::Global,
        Definition::InSection { section: SectionId(65_999), offset: 0 },
    ));
    assert!(Object::from_elf(&object.to_elf()).unwrap() == object);
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    assert_fails(Object::from_elf(b"int main;"), "not an ELF file");
    assert_fails(Object::from_elf(&sample("image-1.elf")), "a linked image, not an object");
    assert_fails(Image::from_elf(&sample("psm3d-1.o")), "link it first");
    let mut newer = sample("psm3d-1.o");
    let notes = newer.windows(10).position(|bytes| bytes == b"\x01\x08sample.c").unwrap();
    newer[notes] = 99;
    assert_fails(Object::from_elf(&newer), "format version 99");
}

#[test]
fn the_index_of_an_archive_leads_to_each_definition() {
    let bytes = archive::write(&members()).unwrap();
    let index = |bytes: &[u8]| -> Vec<(Vec<u8>, Vec<u8>)> {
        let file = ::object::read::archive::ArchiveFile::parse(bytes).unwrap();
        let symbols = file.symbols().unwrap().unwrap().map(|symbol| symbol.unwrap());
        let member = |offset| file.member(offset).unwrap().name().to_vec();
        symbols.map(|symbol| (symbol.name().to_vec(), member(symbol.offset()))).collect()
    };
    assert!(!index(&bytes).is_empty());
    assert_eq!(index(&bytes), index(&sample("archive-1.a")));
}
