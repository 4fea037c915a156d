//! The debugger's commands.

use kiln_sim::{Buffer, Debugger, Options, Simulator};

use crate::build;

const PROGRAM: &str = "lds #$FCFF
        bsr _outer
        bsr _outer
        stab $FEFF
_outer: bsr _inner
        rts
_inner: dec _count+1
        ldab _count+1
        rts
        .data
_count: .word 9
        .size _count, 2";

/// What the debugger answers to each command.
fn answers(commands: &str) -> Vec<String> {
    let (image, mut console, mut out) = (build("mc6800", PROGRAM), Buffer::default(), Vec::new());
    let simulator = Simulator::new(&image, &Options::default(), &mut console).unwrap();
    Debugger::new(simulator)
        .converse(&mut commands.replace(", ", "\n").as_bytes(), &mut out)
        .unwrap();
    String::from_utf8(out).unwrap().split("(kiln) ").skip(1).map(str::to_owned).collect()
}

fn assert_answers(commands: &str, expected: &[&str]) {
    let answers = answers(commands);
    assert_eq!(answers.len(), expected.len() + 1);
    for (answer, expected) in answers.iter().zip(expected) {
        assert!(answer.contains(expected), "`{answer}` lacks `{expected}`");
    }
}

#[test]
fn breakpoints_and_backtraces() {
    let backtrace = "#0 0x010d in inner (test.s:8)\n#1 0x010a in outer (test.s:6)\n#2 0x0105 in __start+0x5 (test.s:4)\n";
    let expected = [
        "breakpoint 1 at 0x010d",
        "breakpoint 1\n",
        "breakpoint 1\n",
        backtrace,
        "",
        "ended with status 7",
        "error",
    ];
    assert_answers("break inner, c, c, bt, delete 1, c, c", &expected);
    assert_answers("b test.s:7, c", &["in outer+0x2", "(test.s:7)"]);
}

#[test]
fn watchpoints_and_variables() {
    let expected =
        ["watchpoint 1", "count was 9 (0x9), is 8 (0x8)", "count = 8 (0x8)", "00 08", "s=0xfcfb"];
    assert_answers("watch count, c, print count, x count, registers", &expected);
}

#[test]
fn stepping_into_over_and_out() {
    assert_answers("step, next, step, stepi, finish", &[":3)", ":4)", ":6)", ":8)", ":7)"]);
    assert_answers(
        "trace 2",
        &["11 0103 8d05   bsr .+7            ; s=fcfd [fcfe]=01 [fcff]=05\n"],
    );
}

#[test]
fn mistakes_are_explained() {
    let expected = [
        "no symbol `nothing`",
        "no code comes from",
        "no memory at 0xfd00",
        "is no command",
        "nothing has",
    ];
    assert_answers("p nothing, b test.s:99, x 0xfd00, fly, d 0", &expected);
}
