//! `kiln-cc` as a driver: stages, separate compilation, the whole program, the cache and its refusals.

use crate::Folder;
use kiln_image::{Image, Object};

const TARGETS: [&str; 2] = ["psm3d", "mc6800"];
const MAIN: &str = "int twice(int); volatile int v = 21; int main(void) { return twice(v); }\n";
const TWICE: &str = "int twice(int n) { return 2 * n; }\n";

fn with_sources() -> Folder {
    let folder = Folder::with(&[]);
    folder.write("main.c", MAIN);
    folder.write("twice.c", TWICE);
    folder
}

fn has_symbol(folder: &Folder, image: &str, name: &str) -> bool {
    let image = Image::from_elf(&folder.read(image)).unwrap();
    image.symbols.iter().any(|symbol| symbol.name.trim_start_matches('_') == name)
}

#[test]
fn the_steps_can_be_taken_by_hand() {
    let folder = Folder::with(&["examples"]);
    for (target, bits) in TARGETS.into_iter().zip([32, 16]) {
        folder.run(&format!("kiln-cc --target {target} -S hello.c -o hello.s"));
        folder.run(&format!("kiln-as --target {target} hello.s -o hello.o"));
        folder.run("kiln-ld hello.o -o hello.elf -Map hello.map");
        let greeting = format!("Hello from Kiln: int has {bits} bits here.\n");
        assert_eq!(folder.run("kiln-sim hello.elf"), greeting);
        assert_eq!(folder.run(&format!("kiln-cc --target {target} --run hello.c")), greeting);
    }
}

#[test]
fn a_makefile_gets_the_image_of_one_command() {
    let folder = with_sources();
    for options in ["--target psm3d", "--target mc6800 -Os"] {
        folder.run(&format!("kiln-cc {options} main.c twice.c -o whole.bin"));
        folder.run(&format!("kiln-cc {options} -c main.c twice.c"));
        folder.run("kiln-cc main.o twice.o -o parts.bin");
        assert!(folder.read("whole.bin") == folder.read("parts.bin"), "{options}");
        folder.run("kiln-ar rcs libtwice.a twice.o");
        folder.run("kiln-cc main.o -L. -ltwice -lm -o archived.bin");
        assert!(folder.read("whole.bin") == folder.read("archived.bin"), "{options}");
    }
}

#[test]
fn machine_code_is_used_without_lto_and_in_place_of_foreign_ir() {
    let folder = with_sources();
    folder.run("kiln-cc -c main.c twice.c");
    folder.exits(42, "kiln-cc main.o twice.o -o a.elf --run");
    assert!(!has_symbol(&folder, "a.elf", "twice"));
    folder.exits(42, "kiln-cc -fno-lto main.o twice.o -o a.elf --run");
    assert!(has_symbol(&folder, "a.elf", "twice"));

    let mut object = Object::from_elf(&folder.read("twice.o")).unwrap();
    let mut ir = object.ir.replace(b"0123456789abcdef another version's IR".to_vec()).unwrap();
    folder.write("twice.o", object.to_elf());
    folder.exits(42, "kiln-cc main.o twice.o --run");

    ir.truncate(ir.len() - 10);
    folder.write("twice.o", Object { ir: Some(ir), ..object }.to_elf());
    folder.fails("kiln-cc main.o twice.o", "twice.c: the object's IR is damaged");
}

#[test]
fn names_bind_as_the_linker_would_bind_them() {
    let folder = with_sources();
    folder.write("weak.c", "__attribute__((weak)) int twice(int n) { return n; }\n");
    folder.write("hook.c", "#include <stdio.h>\nstatic int n; void __kiln_putchar(char c) { n++; } int main(void) { puts(\"abc\"); return n; }\n");
    for target in TARGETS {
        for level in ["-O0", "-O2"] {
            folder.run(&format!("kiln-cc --target {target} {level} -c twice.c"));
            folder.exits(42, "kiln-cc main.c weak.c twice.o --run");
            folder.exits(21, &format!("kiln-cc --target {target} {level} main.c weak.c --run"));
            assert_eq!(
                folder.exits(4, &format!("kiln-cc --target {target} {level} hook.c --run")),
                ""
            );
        }
    }
    folder.write("again.c", TWICE);
    folder.fails(
        "kiln-cc main.c twice.c again.c",
        "`twice`: it is defined in twice.c and in again.c",
    );
    folder.fails("kiln-cc main.c", "twice");
}

#[test]
fn an_asm_label_is_the_name_in_assembly() {
    let folder = Folder::with(&[]);
    folder.write("value.s", ".data\n.export _other\n_other: .byte 42\n");
    folder.write("main.c", r#"extern char value asm("_other"); int main(void) { return value; }"#);
    for target in TARGETS {
        folder.exits(42, &format!("kiln-cc --target {target} main.c value.s --run"));
    }
    folder.write("bare.c", r#"extern char value asm("other");"#);
    folder.fails("kiln-cc --target mc6800 -c bare.c", "define '_other' in assembly");
}

#[test]
fn dependency_files_list_what_was_read() {
    let folder = Folder::with(&[]);
    folder.write("a $b.h", "#include <stdio.h>\n");
    folder.write("main.c", "#include \"a $b.h\"\n");
    folder.run("kiln-cc -c -MMD -MP main.c");
    assert_eq!(folder.read("main.d"), b"main.o: main.c \\\n  a\\ $$b.h\n\na\\ $$b.h:\n");
    assert_eq!(folder.run("kiln-cc -MM main.c"), "main.o: main.c \\\n  a\\ $$b.h\n");
    folder.write("font.bin", "four");
    folder.write("font.c", r#"asm(".incbin \"font.bin\""); int main(void) {}"#);
    folder.run("kiln-cc -MM font.c -o rule");
    assert_eq!(folder.read("rule"), b"font.o: font.c\n");
    folder.run("kiln-cc -MMD font.c --run");
    assert_eq!(folder.read("a.d"), b"a.out: font.c \\\n  font.bin\n");
}

#[test]
fn macros_act_in_order() {
    let folder = Folder::with(&[]);
    folder.write("m.c", "A B __MC6800__\n");
    assert_eq!(
        folder.run("kiln-cc --board rom6800 -E -P -DA=1 -UA -UB -D B=2 m.c").trim(),
        "A 2 1"
    );
}

#[test]
fn bad_options_are_named() {
    let folder = with_sources();
    for (line, message) in [
        ("-fsigned-char main.c", "`-fsigned-char` is not supported"),
        ("-Wp,-DA main.c", "`-Wp,-DA` is not supported"),
        ("-std=c++17 main.c", "names no C standard"),
        ("--target psm3d --board rom6800 main.c", "is for mc6800"),
        ("--print-ir=nothing main.c", "no pass `nothing`"),
        ("-c main.c twice.c -o one.o", "only one source"),
        ("missing.c", "cannot read `missing.c`"),
        ("-O2", "no input files"),
        ("--frobnicate", "--frobnicate"),
    ] {
        folder.fails(&format!("kiln-cc {line}"), message);
    }
}

#[test]
fn the_ir_is_shown_round_a_pass_and_reads_back() {
    let folder = with_sources();
    let shown =
        String::from_utf8(folder.attempt("kiln-cc -c --print-ir=ssa twice.c").stderr).unwrap();
    let (before, after) = shown.split_once("; after ssa").unwrap();
    assert!(before.contains("store") && !after.contains("store"), "{shown}");
    folder.run("kiln-cc --emit-ir twice.c");
    folder.exits(42, "kiln-cc main.c twice.ir --run");
}
