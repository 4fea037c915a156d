//! Each file in `diagnostics/` is compiled for the MC6800 with `-Wall`. A line must get exactly the
//! diagnostics that its comments ask for: `// error: TEXT` or `// warning: TEXT`.

use kiln_diag::{Severity, Sources};

use crate::{compile, mc6800};

fn check(name: &str) {
    let path = format!("{}/tests/front/diagnostics/{name}.c", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let (mut options, mut sources) = (mc6800(), Sources::default());
    options.warnings.apply("all");
    let outcome = kiln_c::compile(&path, text.as_bytes(), &options, &mut sources);
    let mut expected: Vec<(u32, &str)> = (1..)
        .zip(text.lines())
        .flat_map(|(number, line)| line.split("// ").skip(1).map(move |it| (number, it.trim())))
        .collect();
    let mut unexpected = Vec::new();
    for diagnostic in outcome.diagnostics {
        let line = diagnostic.span.map_or(0, |span| sources.position(span).line);
        let prefix = if diagnostic.severity == Severity::Error { "error: " } else { "warning: " };
        let matches = |&(at, wanted): &(u32, &str)| {
            at == line
                && wanted.strip_prefix(prefix).is_some_and(|it| diagnostic.message.contains(it))
        };
        match expected.iter().position(matches) {
            Some(index) => _ = expected.remove(index),
            None => unexpected.push(format!("{line}: {prefix}{}", diagnostic.message)),
        }
    }
    assert!(
        expected.is_empty() && unexpected.is_empty(),
        "missing {expected:#?}, extra {unexpected:#?}"
    );
    assert_eq!(outcome.output.is_none(), text.contains("// error"));
}

macro_rules! files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

files!(declarations directives expressions recovery statements unsupported warnings);

#[test]
fn switches_choose_warnings_and_make_them_errors() {
    let run = |switches: &[&str]| {
        let mut options = mc6800();
        assert!(switches.iter().all(|switch| options.warnings.apply(switch)));
        let outcome = compile("int f(void) { int unused; return 300 * 300; }", &options);
        (outcome.diagnostics.len(), outcome.output.is_some())
    };
    assert_eq!(run(&[]), (1, true));
    assert_eq!(run(&["all"]), (2, true));
    assert_eq!(run(&["no-unused", "all"]), (1, true));
    assert_eq!(run(&["all", "error"]), (2, false));
    assert_eq!(run(&["error", "no-error=overflow"]), (1, true));
    assert_eq!(run(&["no-overflow", "error=unused-variable"]), (1, false));
    assert!(!mc6800().warnings.apply("no-such-warning"));
}

fn first_lines(text: &str) -> Vec<String> {
    let mut sources = Sources::default();
    let outcome = kiln_c::compile("test.c", text.as_bytes(), &mc6800(), &mut sources);
    let render = |diagnostic| kiln_diag::render(diagnostic, &sources, false);
    outcome.diagnostics.iter().map(|it| render(it).split(": ").next().unwrap().into()).collect()
}

#[test]
fn diagnostics_come_in_the_order_of_the_source() {
    let text = "int f(void) {\nint a = 300 * 300;\nreturn a +;\n#warning last\n}";
    assert_eq!(first_lines(text), ["test.c:2:9", "test.c:3:11", "test.c:4:1"]);
}

#[test]
fn line_directives_move_diagnostics() {
    let text =
        "int a = w;\n#line 50\nint b = x;\n#line 7 \"dir\\\\p.y\"\n\nint c = y;\n# 3\nint d = z;";
    assert_eq!(first_lines(text), ["test.c:1:9", "test.c:50:9", "dir\\p.y:8:9", "dir\\p.y:3:9"]);
}
