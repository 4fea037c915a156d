//! The bound on the stack's depth.

use super::*;

fn bound(board: &str, source: &str) -> Result<u64, String> {
    let stack = Job::started(board).with(source).link().stack.unwrap();
    stack.unbounded.map_or(Ok(stack.bytes), Err)
}

#[track_caller]
fn check_exact(board: &str, source: &str, expected: u32) {
    assert_eq!(bound(board, source), Ok(expected.into()));
    assert_eq!(
        run(&Job::started(board).with(source).image()).profile.unwrap().stack_bytes,
        expected
    );
}

#[test]
fn the_deepest_path_counts() {
    let source = function("main", "psha\njsr shallow\npula\njsr deep\nrts")
        + &function("shallow", "rts")
        + &function("deep", "des\ndes\nbsr 1f\nins\nins\njmp shallow\n1: pshb\npulb\nrts");
    check_exact("mc6800", &source, 9);
    assert_contains(
        &Job::started("mc6800").with(&source).link().map,
        &["at most 9 bytes", "main (2) > deep (4)"],
    );
}

#[test]
fn a_call_through_a_pointer_reaches_every_function_whose_address_is_taken() {
    let framed = |name, bytes| {
        function(name, &format!("subi sp, sp, {bytes}\nstwi r0, sp, 0\naddi sp, sp, {bytes}\nret"))
    };
    let main = function(
        "main",
        "subi sp, sp, 4\nstwi lr, sp, 0\nldw r1, table\ncallr al, r1\nldwi lr, sp, 0\naddi sp, sp, 4\nret",
    );
    let source = main
        + &framed("f", 40)
        + &framed("g", 8)
        + &framed("unused", 400)
        + &variable(".rodata", "table", ".align 4\n.word f, g");
    check_exact("psm3d", &source, 44);
}

#[test]
fn a_plain_call_does_not_take_the_address() {
    let source = function("main", "ldx #leaf\njsr apply\nrts") + &function("apply", "jsr 0,x\nrts");
    check_exact("mc6800", &(source + &function("leaf", "rts")), 6);
}

#[test]
fn the_arms_of_a_switch_count() {
    let main = function("main", "psha\nldx table\njmp 0,x\narm: jsr leaf\npula\nrts");
    check_exact(
        "mc6800",
        &(main + &function("leaf", "rts") + &variable(".rodata", "table", ".word arm")),
        5,
    );
}

#[test]
fn a_note_stands_in_where_the_code_cannot_be_followed() {
    let main = function("main", "sts $80\ntsx\ndex\ndex\ntxs\nlds $80\nrts");
    assert_eq!(bound("mc6800", &main), Err("`main` loads the stack pointer".into()));
    assert_eq!(bound("mc6800", &(main + ".stack main, 2")), Ok(4));
}

#[test]
fn handlers_come_on_top() {
    let source =
        function("main", "rts") + &function("tick", "psha\npula\nrti") + ".vector irq, tick";
    assert_eq!(bound("rom6800", &source), Ok(2 + 7 + 1));
}

#[test]
fn a_handler_of_two_vectors_may_interrupt_itself() {
    let source = function("main", "rts") + &function("tick", "psha\npula\nrti");
    let vectors = ".vector irq, tick\n.vector nmi, tick";
    assert_eq!(bound("rom6800", &(source + vectors)), Ok(2 + 2 * (7 + 1)));
}

#[test]
fn a_handler_that_the_program_installs_counts() {
    let source = function("main", "ldx #tick\nstx $A000\nrts")
        + &function("tick", "psha\njmp leave")
        + &function("leave", "rti");
    assert_eq!(bound("mc6800", &source), Ok(2 + 7 + 1));
    let source = function("main", "ldw r1, table\nret")
        + &function("tick", "subi sp, sp, 40\naddi sp, sp, 40\nreti")
        + &variable(".rodata", "table", ".align 4\n.word tick");
    assert_eq!(bound("psm3d", &source), Ok(40));
}

#[test]
fn a_table_of_vectors_written_by_hand_counts() {
    let source = function("main", "rts") + &function("tick", "psha\npula\nrti");
    let table = ".org $FFF8\n.word tick, $FFFF, tick";
    assert_eq!(bound("rom6800", &(source + table)), Ok(2 + 2 * (7 + 1)));
}

#[test]
fn a_recursive_handler_that_the_main_line_calls_has_no_bound() {
    let source = function("main", "jsr tick\nrts")
        + &function("tick", "beq 1f\njsr tick\n1: rts")
        + ".vector irq, tick";
    assert_eq!(bound("rom6800", &source), Err("`tick` is recursive".into()));
}

#[test]
fn recursion_and_growing_frames_have_no_bound() {
    assert_eq!(
        bound("mc6800", &function("main", "beq 1f\njsr main\n1: rts")),
        Err("`main` is recursive".into())
    );
    assert_eq!(
        bound("mc6800", &function("main", "1: psha\nbne 1b\nbra .")),
        Err("`main` pushes in a loop".into())
    );
    assert!(bound("mc6800", &(function("main", "rts") + ".stack main, dynamic")).is_err());
}

#[test]
fn a_stack_that_cannot_fit_is_an_error() {
    let source =
        |bytes| function("main", &format!("subi sp, sp, {bytes}\naddi sp, sp, {bytes}\nret"));
    assert!(Job::started("spartan3e").with(&source(24_000)).link().image.is_some());
    Job::started("spartan3e")
        .with(&source(25_000))
        .fails(&["the stack needs 25000 bytes", "main (25000)"]);
}
