//! `kiln-as`, `kiln-objdump` and `kiln-flash`.

use crate::Folder;

const PROGRAM: &str = " ORG $100\nGO LDA A #VALUE THE ANSWER\n BRA GO\n END GO\n";

fn folder_with(name: &str, source: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write(name, source);
    folder
}

#[test]
fn an_absolute_program_goes_from_source_to_s_records_and_back() {
    let folder = folder_with("GO.ASM", PROGRAM);
    let listing = folder.run("kiln-as --target mc6800 GO.ASM -DVALUE=0x2A --listing -");
    assert!(listing.contains("0100 86 2A         2  GO LDA A"), "{listing}");
    folder.run("kiln-ld -nostdlib GO.o -o go.s19");
    assert!(String::from_utf8(folder.read("go.s19")).unwrap().contains("S1070100862A20FC2B"));
    folder.run("kiln-ld -nostdlib GO.o -o go.elf");
    let dump = folder.run("kiln-objdump -S go.elf");
    assert!(dump.contains("GO.ASM:3: BRA GO\n  0102:  20 FC        bra $0100 <GO>"), "{dump}");
}

#[test]
fn an_error_leaves_no_output() {
    let folder = folder_with("go.s", PROGRAM);
    let line = "kiln-as --target mc6800 --syntax motorola go.s --listing go.lst";
    folder.fails(line, "go.s:2:11: error: `VALUE` is not defined");
    assert!(!folder.path("go.o").exists() && !folder.path("go.lst").exists());
}

#[test]
fn the_loader_says_why_it_cannot_start() {
    let folder = folder_with("a.bin", "code");
    for (options, reason) in [
        ("--board psm3d", "the image is for the board `psm3d`"),
        ("--board swtpc --persist", "has no flash"),
        ("--board spartan3e", "cannot open `./absent`"),
    ] {
        folder.fails(&format!("kiln-flash a.bin --port ./absent {options}"), reason);
    }
}
