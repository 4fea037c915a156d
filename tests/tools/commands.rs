//! The command lines of `kiln-ld`, `kiln-ar` and `kiln-map`.

use super::Folder;

fn with_hello(target: &str) -> Folder {
    let folder = Folder::with_programs();
    folder.run(&format!("kiln-cc --target {target} -S hello.c -o hello.s"));
    folder.run(&format!("kiln-as --target {target} hello.s -o hello.o"));
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn the_sequence_by_hand_works_on_both_targets() {
    for target in ["mc6800", "psm3d"] {
        let folder = with_hello(target);
        folder.run("kiln-ld hello.o -o hello.elf -Map hello.map");
        assert_eq!(folder.run("kiln-sim hello.elf"), "Hello, world\n");
        assert!(text(&folder, "hello.map").contains("main (hello.c)"));
    }
}

#[test]
fn a_failed_link_leaves_a_map_and_no_image() {
    let folder = with_hello("mc6800");
    folder.run("kiln-ld hello.o -o fw.s19");
    folder.fails("kiln-ld -nostdlib hello.o -o fw.s19 -Map=fw.map", "undefined symbol `_puts`");
    assert!(!folder.path("fw.s19").exists() && text(&folder, "fw.map").contains("_main"));
}

#[test]
fn padding_and_lanes_shape_the_files() {
    let folder = with_hello("psm3d");
    folder.run("kiln-ld hello.o -o whole.bin --pad-to 1K --fill 0xEE");
    folder.run("kiln-ld hello.o -o fw.bin --pad-to 1K --fill 0xEE --split-lanes 4");
    let (whole, lanes) =
        (folder.read("whole.bin"), [0, 1, 2, 3].map(|lane| folder.read(&format!("fw.{lane}.bin"))));
    assert_eq!((whole.len(), whole[1023]), (1024, 0xEE));
    assert_eq!(whole, (0..1024).map(|address| lanes[address % 4][address / 4]).collect::<Vec<_>>());
    folder.fails("kiln-ld hello.o -o whole.bin --pad-to 16", "more than the 16 to pad to");
    assert!(!folder.path("whole.bin").exists());
}

#[test]
fn an_ordering_file_may_come_from_any_editor() {
    let folder = with_hello("psm3d");
    folder.write("order", "\u{FEFF}# hot first\r\n puts \r\n\r\nmain # last");
    folder.run("kiln-ld hello.o --symbol-ordering-file order --print-symbol-order saved");
    assert!(text(&folder, "saved").starts_with("puts\nmain\n"));
}

#[test]
fn archives_are_made_changed_linked_and_unpacked() {
    let folder = with_hello("mc6800");
    folder.run("kiln-ar rcs libhello.a hello.s hello.o");
    assert_eq!(folder.run("kiln-ar rv libhello.a hello.o hello.c"), "r - hello.o\na - hello.c\n");
    folder.run("kiln-ar d libhello.a hello.s hello.c");
    assert_eq!(folder.run("kiln-ar t libhello.a"), "hello.o\n");
    folder.run("kiln-ld -L. -lhello -o hello.elf");
    assert_eq!(folder.run("kiln-sim hello.elf"), "Hello, world\n");

    let object = folder.read("hello.o");
    folder.write("hello.o", "");
    folder.run("kiln-ar x libhello.a");
    assert_eq!(folder.read("hello.o"), object);
    folder.fails("kiln-ar d libhello.a other.o", "has no member `other.o`");
}

#[test]
fn sizes_come_as_text_json_or_a_difference() {
    let folder = with_hello("mc6800");
    folder.run("kiln-ld hello.o -o old.elf");
    folder.run("kiln-ld hello.o -o new.elf -u _abs");
    let json: serde_json::Value =
        serde_json::from_str(&folder.run("kiln-map old.elf --json")).unwrap();
    assert_eq!(json["total"], json["loaded_bytes"]);
    assert!(folder.run("kiln-map old.elf --filter main").contains("_main (.text, hello.c)"));
    let difference = folder.run("kiln-map old.elf new.elf");
    assert!(difference.contains("_abs") && !difference.contains("_main"), "{difference}");
}
