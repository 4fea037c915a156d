//! What the runner does round the passes, and what it lets in from outside.

use crate::machines::{Machine, WORDS};
use kiln_ir::{Level, Linkage, Module, Terminator, Type, text};
use kiln_opt::{Options, Profile, Report};

const CALLER: &str = r#"layout i32 little
file "a.c"
function local @twice -> i32 {
b0(%0: i32):
    %1 = add.i32 %0, %0 !0:1
    return %1
}
function export @main -> i32 {
b0(%0: i32):
    %1 = cmp.eq.i32 %0, 0 !0:3
    branch %1, b1, b2
b1:
    store.i32 @flag, 1 align 4 volatile !0:4
    jump b2
b2:
    %2 = call.i32 @twice(%0) !0:5
    return %2
}
"#;

fn optimized(options: Options) -> (Module, Report) {
    let mut module = text::parse(CALLER).unwrap();
    let report = kiln_opt::optimize(&mut module, &WORDS, &options, |_| {}).unwrap();
    (module, report)
}

#[test]
fn a_pass_can_be_switched_off() {
    assert_eq!(optimized(Options::default()).0.functions.len(), 1);
    let disabled = vec!["inline".into()];
    assert_eq!(optimized(Options { disabled, ..Options::default() }).0.functions.len(), 2);
    assert_eq!(optimized(Options { level: Level::O0, ..Options::default() }).0.functions.len(), 2);
}

#[test]
fn a_limit_stops_the_optional_passes() {
    let (module, report) = optimized(Options { limit: Some(3), ..Options::default() });
    assert_eq!((module.functions.len(), report.log.lines().count()), (2, 3));
}

#[test]
fn the_log_and_the_remarks_say_what_happened() {
    let print_after = vec!["inline".into()];
    let (_, report) = optimized(Options { print_after, remarks: true, ..Options::default() });
    assert!(report.log.starts_with("; after inline\n") && !report.log.contains("call"));
    let remarks: Vec<_> =
        report.remarks.iter().map(|r| (r.line.line, r.missed, &*r.message)).collect();
    assert_eq!(remarks, [(5, false, "`twice` inlined into `main`")]);
}

#[test]
fn a_profile_gives_counts_and_likelihoods() {
    let lines = [("a.c".into(), [(1, 1000), (3, 1000), (4, 10), (5, 1000)].into())].into();
    let (module, _) = optimized(Options {
        profile: Some(Profile { lines, misses_much: false }),
        ..Options::default()
    });
    let main = &module.functions[&module.symbols.find("main").unwrap()];
    assert_eq!(main.attributes.entry_count, Some(1000));
    let Terminator::Branch { likelihood, if_true, .. } = &main.blocks[main.entry()].terminator
    else {
        panic!("the branch is gone");
    };
    assert_eq!((*likelihood, Some(&if_true.target)), (Some(10), main.order.last()));
}

/// `__divdi3` here multiplies, so resolving it calls for a second helper.
#[test]
fn helpers_are_resolved_until_none_is_missing() {
    let function = |name: &str, op: &str| {
        let body = format!("b0(%0: i64, %1: i64):\n%2 = {op}.i64 %0, %1\nreturn %2");
        text::parse(&format!("layout i32 little\nfunction export @{name} -> i64 {{\n{body}\n}}\n"))
            .unwrap()
    };
    let resolve = |module: &mut Module| {
        for (name, op) in [("__muldi3", "sub"), ("__divdi3", "mul")] {
            let missing =
                module.symbols.find(name).filter(|&symbol| !module.symbols[symbol].is_defined());
            if let Some(symbol) = missing {
                module.merge(function(name, op)).unwrap();
                module.symbols[symbol].linkage = Linkage::Local;
            }
        }
    };
    let (mut module, machine) = (function("main", "sdiv"), Machine::lacking_above(Type::I32));
    let options = Options { verify: true, whole_program: true, ..Options::default() };
    kiln_opt::optimize(&mut module, &machine, &options, resolve).unwrap();
    assert_eq!(machine.call(&module, "main", &[9, 2]), Ok((7, vec![])));
}
