use std::fs;

use kiln_c::{Define, Dependency, Options};
use kiln_diag::Sources;

use crate::mc6800;

fn text_with(source: &str, options: &Options) -> String {
    let outcome = kiln_c::preprocess("test.c", source.as_bytes(), options, &mut Sources::default());
    assert_eq!(outcome.diagnostics, []);
    String::from_utf8(outcome.output.unwrap()).unwrap()
}

fn words(source: &str) -> String {
    let text = text_with(source, &Options { line_markers: false, ..mc6800() });
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    assert_eq!(words("#define a a b\n#define b a\na b"), "a a a b");
    assert_eq!(words("#define f(x) x f\nf(1)(2) f(f)(3)"), "1 f(2) f f(3)");
    assert_eq!(words("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)"), "2*9*g");
    assert_eq!(words("#define id(x) x\n#define n id(n\nn) id(id(1))"), "n 1");
}

#[test]
fn arguments_are_expanded_first_unless_quoted_or_pasted() {
    let macros = "#define N 4\n#define q(x) #x\n#define s(x) q(x)\n#define j(a, b) a ## b\n";
    assert_eq!(
        words(&format!("{macros}q(N) s(N) j(N, 1) j(, N) j(,) j(<, <=)")),
        r#""N" "4" N1 4 <<="#
    );
    assert_eq!(words(&format!("{macros}q( a  \"\\n\"\n'\"' )")), r#""a \"\\n\" '\"'""#);
}

#[test]
fn variable_arguments() {
    assert_eq!(words("#define p(f, ...) g(f, ## __VA_ARGS__)\np(1) p(1, 2, 3)"), "g(1) g(1, 2, 3)");
    assert_eq!(words("#define p(a, b) (x a+ a##b)\np(,y)"), "(x + y)");
    assert_eq!(words("#define p(rest...) [rest]\np() p((a, b), c)"), "[] [(a, b), c]");
    let optional =
        "#define E\n#define o(a, ...) a ## __VA_OPT__(x) #__VA_OPT__(y)\no(1, E) o(1, 2)";
    assert_eq!(words(optional), r#"1 "" 1x "y""#);
}

#[test]
fn conditions_use_64_bits_and_skip_what_is_dead() {
    for condition in [
        "-1 > 0u && -1 < 0 && 1 << 40 == 0x10000000000",
        "(1 ? -1 : 0u) > 0 && (0 && 1 / 0 || 2 + 3 * 4 == 14)",
        "defined __STDC__ && !defined(NOTHING) && NOTHING == 0 && '\\377' == 255",
        "__has_builtin(__builtin_clzl) && __has_attribute(packed) && !__has_include(<no/such.h>)",
        "__INT_MAX__ == 32767 && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__",
    ] {
        assert_eq!(
            words(&format!("#if {condition}\nyes\n#elif 1 / 0\n#else\ndon't\n#endif")),
            "yes"
        );
    }
    assert_eq!(
        words("#if 0\n#if 1\n#junk\n#else\n#endif\n/*\n#else */\n#elifndef X\nyes\n#endif"),
        "yes"
    );
}

#[test]
fn built_in_macros_and_pragmas() {
    assert_eq!(
        words("__LINE__\n#line 50 \"x.y\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__"),
        "1 50 \"x.y\" 0 1"
    );
    assert_eq!(
        words(
            "#define A 1\n_Pragma(\"push_macro(\\\"A\\\")\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA"
        ),
        "A 1"
    );
    let options = Options { timestamp: 951_827_696, line_markers: false, ..mc6800() };
    assert_eq!(text_with("__DATE__ __TIME__", &options), "\"Feb 29 2000\" \"12:34:56\"\n");
}

#[test]
fn output_keeps_lines_and_keeps_tokens_apart() {
    let text = text_with("#define M -\n#define E\n-M a\n\n  b E+E+\n#pragma pack(1)\n", &mc6800());
    assert_eq!(text, "# 3 \"test.c\"\n- - a\n\n b + +\n#pragma pack(1)\n");
}

#[test]
fn assembly_keeps_its_own_uses_of_hash_and_quote() {
    let defines =
        vec![Define::Set("N=3".into()), Define::Set("X".into()), Define::Unset("X".into())];
    let options = Options { assembly: true, line_markers: false, defines, ..mc6800() };
    let source = "#define LOAD(v) ldaa #1+v\nat: LOAD(N)\n\tldab #$FF ; don't\n# X\n";
    assert_eq!(text_with(source, &options), "at: ldaa #1+3\n ldab #$FF ; don't\n# X\n");
}

#[test]
fn includes_are_searched_in_order_and_listed() {
    let folder = tempfile::tempdir().unwrap();
    let (user, system) = (folder.path().join("user"), folder.path().join("system"));
    for (folder, name, text) in [
        (&user, "a.h", "#pragma once\nuser\n#include_next <a.h>"),
        (&user, "b.h", "wrong"),
        (&system, "a.h", "system\n#include \"b.h\""),
        (&system, "b.h", "beside"),
    ] {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let options = Options {
        include_dirs: vec![user.clone()],
        system_dirs: vec![system.clone(), "<kiln>/include".into()],
        embedded_files: |path| path.ends_with("include/c.h").then_some(b"embedded"),
        line_markers: false,
        ..mc6800()
    };
    let source = b"#define C <c.h>\n#include <a.h>\n#include \"../user/a.h\"\n#include C\n";
    let outcome = kiln_c::preprocess("test.c", source, &options, &mut Sources::default());
    assert_eq!(outcome.output.unwrap(), b"user\nsystem\nbeside\nembedded\n");
    let listed = |path, system| Dependency { path, system };
    let expected = [
        listed(user.join("a.h"), false),
        listed(system.join("a.h"), true),
        listed(system.join("b.h"), true),
    ];
    assert_eq!(outcome.dependencies[..3], expected);
}

#[test]
fn line_directives_reach_the_markers_and_the_line_table() {
    let source = "int a;\n#line 50 \"x.y\"\nint f(void) { return a; }\n";
    let text = text_with(source, &mc6800());
    assert_eq!(text, "# 1 \"test.c\"\nint a;\n# 50 \"x.y\"\nint f(void) { return a; }\n");
    let ir = kiln_ir::text::print(&crate::module(text, &mc6800()));
    assert!(ir.contains("file \"x.y\"") && ir.contains(":50\n"), "{ir}");
}
