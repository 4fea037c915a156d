//! Deep input compiles up to the limits, and past them is refused without a crash.
//! The other limits are tested through the tools.

use crate::{mc6800, module, refusal};

/// The text before, the opening, the middle and the closing of something that nests, and the rest.
const NESTINGS: &[[&str; 5]] = &[
    ["int f(int x) { return ", "(", "x", ")", "; }"],
    ["int f(int x) { return ", "", "x", "+x", "; }"],
    ["int f(int x) { return ", "", "x", "&&x", "; }"],
    ["int f(int x) { return ", "x?1:", "x", "", "; }"],
    ["int f(int x) { return ", "x+=", "x", "", "; }"],
    ["int f(int x) { return ", "f(", "x", ")", "; }"],
    ["int f(int x) { return ", "(int){", "x", "}", "; }"],
    ["int f(int x) { return ", "({", "x", ";})", "; }"],
    ["void f(int x) {", "{", "", "}", "}"],
    ["void f(int x) {", "if (x) x++; else ", ";", "", "}"],
    ["void f(int x) {", "for (;x;) ", ";", "", "}"],
    ["int f(int x) { return ", "({ static __auto_type y = sizeof ", "x", "; y; })", "; }"],
    ["int x = ", "{", "1", "}", ";"],
    ["int ", "(", "x", ")", ";"],
    ["", "typeof(", "int", ")", " x;"],
    ["", "struct {", "int x;", "} x;", ""],
    ["#if ", "(", "1", ")", "\n#endif"],
];

fn nest([before, open, middle, close, after]: [&str; 5], depth: usize) -> String {
    [before, &open.repeat(depth), middle, &close.repeat(depth), after].concat()
}

#[test]
fn nesting_has_a_limit() {
    for &nesting in NESTINGS {
        module(nest(nesting, 6_000), &mc6800());
        assert!(refusal(nest(nesting, 21_000)).contains("20000 levels"), "{nesting:?}");
    }
}
