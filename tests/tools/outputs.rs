//! No tool overwrites one of its own inputs, or writes one output over another.

#![cfg(unix)]

use crate::Folder;

/// A command, the options that name its outputs, and the files that it reads.
const COMMANDS: &[(&str, &[&str], &[&str])] = &[
    (
        "kiln-cc all.c code.s --board board.toml -fprofile-use=profile -include forced.h -L. -lhello \
         -Wl,--symbol-ordering-file,order",
        &["-o ", "-MD -MF ", "-Wl,-Map,", "-Wl,--print-symbol-order,"],
        &[
            "all.c",
            "all.h",
            "forced.h",
            "embedded.bin",
            "inline.bin",
            "code.s",
            "code.inc",
            "board.toml",
            "profile",
            "libhello.a",
            "order",
        ],
    ),
    ("kiln-cc hello.o -Wl,--profile,profile", &["-o ", "-MD -MF "], &["hello.o", "profile"]),
    (
        "kiln-cc -c all.c --board board.toml -fprofile-use=profile",
        &["-o ", "-S -o ", "-E -o ", "--emit-ir -o ", "-M -o ", "-MD -MF "],
        &["all.c", "all.h", "embedded.bin", "board.toml", "profile"],
    ),
    ("kiln-cc -c hello.c all.c", &["-MD -MF "], &["hello.c", "all.c", "all.h", "inline.bin"]),
    ("kiln-as --target psm3d code.s", &["-o ", "--listing "], &["code.s", "code.inc"]),
    (
        "kiln-ld hello.o -L. -lhello --board board.toml --profile profile --symbol-ordering-file order",
        &["-o ", "-Map ", "--print-symbol-order "],
        &["hello.o", "libhello.a", "board.toml", "profile", "order"],
    ),
    (
        "kiln-sim hello.elf --board board.toml --input order",
        &["--stats ", "--profile ", "--folded ", "--trace "],
        &["hello.elf", "board.toml", "order"],
    ),
    (
        "kiln-map hello.elf --board board.toml --profile profile",
        &["--html "],
        &["hello.elf", "board.toml", "profile", "hello.c"],
    ),
];

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let folder = Folder::with_products();
    let all = "#include \"all.h\"\nchar font[] = {\n#embed \"embedded.bin\"\n};\n";
    folder.write("all.c", [all, r#"asm(".incbin \"inline.bin\"");"#].concat());
    for name in ["all.h", "forced.h", "embedded.bin", "inline.bin"] {
        folder.write(name, "/**/");
    }
    std::fs::create_dir(folder.path("links")).unwrap();
    let before = folder.files();
    for path in before.keys() {
        let name = path.file_name().unwrap().display();
        std::os::unix::fs::symlink(path, folder.path(format!("links/soft-{name}"))).unwrap();
        std::fs::hard_link(path, folder.path(format!("links/hard-{name}"))).unwrap();
    }
    for (command, options, inputs) in COMMANDS {
        for (turn, option) in options.iter().enumerate() {
            let spellings = ["", "links/soft-", "links/hard-", "links/../"];
            for (input, way) in inputs.iter().zip(spellings.iter().cycle().skip(turn)) {
                let line = format!("{command} {option}{way}{input}");
                folder.fails(&line, "would overwrite the input");
                assert!(folder.files() == before, "{line} changed a file");
            }
        }
    }
    for (script, message) in [
        ("kiln-cc -c - -o hello.c < hello.c", "would overwrite the input"),
        ("kiln-sim hello.elf --stats order < order", "would overwrite the input"),
        ("kiln-ar r libhello.a libhello.a", "would overwrite the input"),
        ("kiln-ar rcs hello.o code.s", "not an archive"),
        ("kiln-cc -o hello.c all.c", "is named like a source"),
    ] {
        let (status, printed) = folder.shell(script);
        assert!(status == Some(1) && printed.contains(message), "{script}\n{printed}");
        assert!(folder.files() == before, "{script} changed a file");
    }
}

#[test]
fn two_outputs_need_two_names() {
    let folder = Folder::with_products();
    for line in [
        "kiln-cc -c hello.c -o out -MD -MF ./out",
        "kiln-cc hello.c -o out -MD -MF ./out",
        "kiln-ld hello.o -o out -Map ./out",
        "kiln-as --target psm3d code.s -o out --listing ./out",
        "kiln-sim hello.elf --stats out --profile ./out",
    ] {
        folder.fails(line, "is named as two different outputs");
        assert!(!folder.path("out").exists(), "{line}");
    }
}

#[test]
fn a_device_or_a_built_in_board_is_no_input_to_protect() {
    let folder = Folder::with_programs();
    folder.run("kiln-cc -c -x c /dev/null -o /dev/null");
    folder.write("psm3d", "an older image");
    folder.run("kiln-cc --board psm3d hello.c -o psm3d");
    assert_eq!(folder.run("kiln-sim psm3d"), "Hello, world\n");
}

#[test]
fn a_build_that_stops_before_the_linker_touches_no_file() {
    let folder = Folder::with(&[]);
    folder.write("font.bin", "glyphs");
    folder.write("bad.c", "#include \"missing.h\"\nchar font[] = {\n#embed \"font.bin\"\n};\n");
    folder.fails("kiln-cc bad.c -o font.bin", "missing.h");
    assert_eq!(folder.read("font.bin"), b"glyphs");
}
