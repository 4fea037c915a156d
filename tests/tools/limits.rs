//! Each limit in `docs/limits.md` is refused with a message that states it, within 4 GiB of addresses.

#![cfg(target_os = "linux")]

use kiln_image::{Object, Section, SectionKind};
use kiln_isa::Arch;

use crate::Folder;

fn capped(folder: &Folder, line: &str) -> (Option<i32>, String) {
    folder.shell(&format!("ulimit -v {}; {line}", 4 << 20))
}

#[track_caller]
fn refuses(folder: &Folder, line: &str, limit: &str) {
    let (status, printed) = capped(folder, line);
    assert!(status == Some(1) && printed.contains(limit), "{line}: no `{limit}`\n{printed:.2000}");
}

/// Each case is the text of the file `name`, and what the message must hold.
#[track_caller]
fn refuses_each(command: &str, name: &str, cases: &[(String, &str)]) {
    let folder = Folder::with(&[]);
    for (text, limit) in cases {
        folder.write(name, text);
        refuses(&folder, &format!("{command} {name}"), limit);
    }
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[test]
fn the_preprocessor() {
    let doubling = lines(40, |n| format!("#define m{} m{n} m{n}", n + 1));
    let twice = "#if __INCLUDE_LEVEL__ < 20\n#include \"a.c\"\n#include \"a.c\"\n#endif";
    let wide = format!("#define a {}\n", "1 ".repeat(10_000));
    let dropped = "#define none(x)\n#define drop(x) none(x)\n";
    let cases = [
        ("#include \"a.c\"".into(), "200 deep"),
        (twice.into(), "100000 files"),
        (format!("#define f(x) x\n{}", nest("f(", "1", ")", 1100)), "1000"),
        (format!("#define m0\n{doubling}m40"), "8000000"),
        (format!("{wide}{dropped}{}", "drop(a)\n".repeat(6000)), "100000000"),
        (format!("#define j(x) x##x\n#define d(x) j(x)\n{}", nest("d(", "a", ")", 40)), "1048576"),
        (format!("{wide}{}", "a\n".repeat(1001)), "10000000 tokens"),
        (format!("#define m0 \"{}\"\n{doubling}m20", "x".repeat(1000)), "64 MiB"),
        ("#embed \"/dev/zero\"".into(), "5000000 bytes"),
    ];
    refuses_each("kiln-cc -c", "a.c", &cases);
}

#[test]
fn c() {
    let types = lines(40, |n| format!("typedef void t{}(t{n} *, t{n} *);", n + 1));
    let cases = [
        (format!("int a = {};", nest("(", "1", ")", 20_001)), "20000 levels"),
        (format!("int {}p;", "*".repeat(4001)), "4000"),
        (format!("typedef int t0; {types}"), "4000"),
        (lines(2000, |n| format!("char a{n}[60000] = {{[59999] = 1}};")), "64 MiB"),
        ("char a[] = {[0 ... 4000001] = 1};".into(), "4000000"),
        ("char a[0x80000000];".into(), "2147483647"),
        ("_Alignas(1 << 25) char a;".into(), "16777216"),
        ("void g(char *); void f(void) { char a[0x40000001]; g(a); }".into(), "1073741824"),
        (lines(60, |n| format!("int a{n} = b{n};")), "50 errors"),
    ];
    refuses_each("kiln-cc -c", "a.c", &cases);
    refuses_each("kiln-cc --target mc6800 -c", "a.c", &[("char a[65536];".into(), "65535")]);
    refuses_each("kiln-cc -c", "a.pl0", &[(format!("!{}.", nest("(", "1", ")", 501)), "500")]);
}

#[test]
fn assembly() {
    let parameters: Vec<String> = (0..65).map(|n| format!("p{n}")).collect();
    let cases = [
        (".include \"a.s\"".into(), "64 deep"),
        (".rept 4000000000\n.endr".into(), "16 MiB"),
        (format!(".macro m {}\n.endm", parameters.join(",")), "64 parameters"),
        ("\n".repeat(4_000_001), "4000000 lines"),
        (format!(".byte {}", nest("(", "1", ")", 201)), "200 deep"),
        (lines(300, |n| format!("s{n} = s{} + 1", n + 1)), "200 deep"),
        (".ds 0x10000001".into(), "256 MiB"),
    ];
    refuses_each("kiln-as --target psm3d --listing a.lst", "a.s", &cases);
    refuses_each(
        "kiln-as --target mc6800",
        "a.s",
        &[(".ds 40000\n.ds 40000".into(), "end of memory")],
    );
}

#[test]
fn the_size_of_a_file() {
    let folder = Folder::with_products();
    for (line, limit) in [
        ("kiln-cc -x c huge", "256 MiB"),
        ("kiln-cc - < /dev/zero", "256 MiB"),
        ("kiln-cc -include huge hello.c", "256 MiB"),
        ("kiln-cc -x assembler huge", "64 MiB"),
        ("kiln-as --target psm3d huge", "64 MiB"),
        ("kiln-cc --board huge hello.c", "1 MiB"),
        ("kiln-ld huge", "1024 MiB"),
        ("kiln-ld hello.o --profile huge", "1024 MiB"),
        ("kiln-ld hello.o --symbol-ordering-file huge", "64 MiB"),
        ("kiln-sim huge", "1024 MiB"),
        ("kiln-objdump huge", "1024 MiB"),
        ("kiln-ar t huge", "1024 MiB"),
    ] {
        std::fs::File::create(folder.path("huge")).unwrap().set_len(5 << 30).unwrap();
        refuses(&folder, line, limit);
    }
}

#[test]
fn objects_images_and_boards() {
    let folder = Folder::with_products();
    let mut object = Object::new(Arch::Psm3d, "a.s");
    object.add_section(Section { align: 1 << 25, ..Section::new(".bss", SectionKind::Bss) });
    folder.write("aligned.o", object.to_elf());
    refuses(&folder, "kiln-ld aligned.o", "alignment");
    refuses(&folder, "kiln-ld hello.o -o a.bin --pad-to 257M", "256 MiB");
    let board = String::from_utf8(folder.read("board.toml")).unwrap();
    folder.write("board.toml", board.replace("0x0400_0000", "0x4000_0010"));
    refuses(&folder, "kiln-sim hello.elf --board board.toml", "1 GiB");
}

#[test]
fn long_lists_of_errors_are_cut_short() {
    let folder = Folder::with(&[]);
    folder.write("bad.s", "nonsense\n".repeat(200));
    folder
        .write("open.s", format!(".export main\nmain:\n{}", lines(200, |n| format!("call f{n}"))));
    for (line, message, count) in [
        ("kiln-as --target psm3d bad.s", ": error:", 100),
        ("kiln-cc open.s", "undefined symbol `", 50),
    ] {
        let (status, printed) = capped(&folder, line);
        assert_eq!((status, printed.matches(message).count()), (Some(1), count), "{line}");
    }
}

#[test]
fn a_first_build_on_many_cores_fits() {
    let line = "KILN_CACHE=cache RAYON_NUM_THREADS=64 kiln-cc hello.c --run";
    assert_eq!(capped(&Folder::with_programs(), line), (Some(0), "Hello, world\n".into()));
}
