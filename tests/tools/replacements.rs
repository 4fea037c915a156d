//! A program's own version of a library function gets the calls, whatever it is written in.

use crate::Folder;

/// Assembly for a function that only returns 42.
fn answering(target: &str, name: &str) -> String {
    match target {
        "psm3d" => format!(".export {name}\n{name}: movi r0, 42\nret\n"),
        _ => format!(".export _{name}\n_{name}: clra\nldab #42\nrts\n"),
    }
}

/// A folder with `own.s`, which defines `name`, and `main.c`, which returns 0 if each call gives 42.
fn calling(target: &str, name: &str, argument_lists: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    let wrong: String =
        argument_lists.iter().map(|arguments| format!(" || {name}({arguments}) != 42")).collect();
    let head =
        "#include <stdio.h>\n#include <string.h>\nchar b[40], *volatile p = b; int n; float f;";
    folder.write("main.c", format!("{head}\nint main(void) {{ return 0{wrong}; }}"));
    folder.write("own.s", answering(target, name));
    folder
}

const PRINTS: [&str; 4] = [r#""a""#, r#""%d", n"#, r#""%5d", n"#, r#""%f", f"#];

#[test]
fn a_formatter_in_assembly_gets_every_call() {
    let cases: [(&str, &[&str]); 3] = [
        ("printf", &PRINTS),
        ("snprintf", &[r#"b, 40, "%d", n"#, r#"b, 40, "%x%ld", n, 1L"#]),
        ("sscanf", &[r#"b, "%d", &n"#, r#"b, "%x", &n"#, r#"b, "%f", &f"#]),
    ];
    for target in ["psm3d", "mc6800"] {
        for (name, calls) in cases {
            calling(target, name, calls)
                .run(&format!("kiln-cc --target {target} main.c own.s --run"));
        }
        let folder = calling(target, "printf", &PRINTS);
        folder.run(&format!("kiln-cc --target {target} -c main.c own.s"));
        folder.run("kiln-ar rcs libown.a own.o");
        folder.run("kiln-cc main.o libown.a --run");
        for options in ["-O0", "-O2 -fno-lto"] {
            folder.run(&format!("kiln-cc --target {target} {options} main.c own.s --run"));
        }
        for own in ["own.o", "libown.a"] {
            folder.run(&format!("kiln-ld main.o {own} -o linked.elf"));
            folder.run("kiln-sim linked.elf");
        }
    }
}

#[test]
fn a_string_function_in_assembly_gets_the_calls() {
    for target in ["psm3d", "mc6800"] {
        for (name, arguments) in [("strlen", "p"), ("strcmp", "p, p"), ("memcmp", "p, p, *p")] {
            let folder = calling(target, name, &[arguments]);
            for options in ["-O2", "-O2 -fno-lto -fno-builtin"] {
                folder.run(&format!("kiln-cc --target {target} {options} main.c own.s --run"));
            }
        }
    }
}

#[test]
fn an_alias_keeps_the_weak_definition_that_it_names() {
    let weak = r#"__attribute__((weak)) int f(void) { return 1; }
        __attribute__((weak)) int v = 2;
        int first_f(void) __attribute__((alias("f")));
        extern int first_v __attribute__((alias("v")));"#;
    let main = "int f(void), first_f(void); extern int first_v; int v = 20;
        int main(void) { return f() != 42 || first_f() != 1 || v != 20 || first_v != 2; }";
    for target in ["psm3d", "mc6800"] {
        let folder = Folder::with(&[]);
        folder.write("weak.c", weak);
        folder.write("main.c", main);
        folder.write("own.c", "int first_f(void); int f(void) { return first_f() + 41; }");
        folder.write("own.s", answering(target, "f"));
        for sources in ["weak.c main.c own.c", "own.c main.c weak.c", "weak.c main.c own.s"] {
            folder.run(&format!("kiln-cc --target {target} {sources} --run"));
        }
    }
}
