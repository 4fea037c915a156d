use crate::{EVERY_FORM, module};
use kiln_ir::text::{parse, print};
use kiln_ir::verify;

#[test]
fn every_form_prints_as_it_was_read() {
    let module = parse(EVERY_FORM).unwrap();
    assert_eq!(verify(&module), Ok(()));
    assert_eq!(print(&module), EVERY_FORM);
}

#[test]
fn an_error_names_its_line() {
    let error =
        parse("layout i16 big\n\nfunction local @f -> i8 {\nb0:\n  return %x\n}").unwrap_err();
    assert_eq!(error.to_string(), "line 6: `x` is used and not defined");
}

#[test]
fn the_verifier_finds_each_kind_of_fault() {
    for (body, fault) in [
        ("%a = add.i8 %p, 1\nreturn 0", "ill-typed"),
        ("%a = add.i16 %b, 1\n%b = add.i16 %p, 1\nreturn %a", "not defined"),
        ("branch 1, b1, b2\nb1:\n%a = add.i16 %p, 1\njump b2\nb2:\nreturn %a", "not defined"),
        ("jump b1(1:i8)\nb1(%q: i16):\nreturn %q", "terminator"),
        ("switch %p, b1, 1: b1, 1: b1\nb1:\nreturn 0", "terminator"),
        ("branch 1, b1, b1 likelihood 1001\nb1:\nreturn 0", "terminator"),
        ("jump b0(%p)", "may not lead"),
        ("return $0", "not defined"),
        ("return 0 !3:1", "not listed"),
        ("call.void @g(1:i8) passing (aggregate(4 1))\nreturn 0", "ill-typed"),
        ("return 0\n}\nalias local @a = @a\nfunction local @g -> i8 {\nb0:\nreturn 0", "circle"),
    ] {
        let found =
            verify(&module(&format!("function local @f -> i16 {{\nb0(%p: i16):\n{body}\n}}")))
                .unwrap_err();
        assert!(found.contains(fault), "{body}: {found}");
    }
}
