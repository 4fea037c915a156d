//! What stops a run, and how it is reported.

use kiln_image::{Board, Image, Segment};
use kiln_sim::{Buffer, Cause, Options};

use crate::{build, raising, run, run_with};

fn cause(board: &str, source: &str) -> Cause {
    run(board, source).status.unwrap_err().cause
}

#[test]
fn a_fault_names_the_address_the_function_and_the_line() {
    let fault = run("rom6800", "lds #$7FFF\nbsr _poke\n_poke: nop\nstaa _table\n_table: .byte 0")
        .status
        .unwrap_err();
    assert_eq!(
        fault.to_string(),
        "write to ROM address 0xe009 (`table`) at 0xe006 in poke+0x1 (test.s:5)"
    );
}

#[test]
fn bad_accesses_and_opcodes_are_faults() {
    assert_eq!(cause("mc6800", ".byte $9D"), Cause::UndefinedInstruction(0x9D));
    assert_eq!(cause("mc6800", "ldx $FCFF"), Cause::UnmappedRead(0xFD00));
    assert_eq!(cause("mc6800", "jmp $FD00"), Cause::NoCode);
    assert_eq!(cause("rom6800", "staa $9000"), Cause::UnmappedWrite(0x9000));
    assert_eq!(cause("psm3d", ".word 0"), Cause::UndefinedInstruction(0));
    assert_eq!(cause("psm3d", "ldhi r0, r0, 1"), Cause::Misaligned(1));
    assert_eq!(cause("psm3d", "movi r0, 2; jpr al, r0"), Cause::NoCode);
    assert_eq!(cause("psm3d", "movi r0, -1; jpr al, r0"), Cause::NoCode);
    assert_eq!(cause("psm3d", "movhi r0, 0x400; stbi r0, r0, 0"), Cause::UnmappedWrite(0x400_0000));
}

#[test]
fn a_stack_that_reaches_the_data_is_a_fault() {
    let data = "\n.bss\nlast: .ds 100";
    for source in ["1: bsr 1b", "1: des\nbra 1b", "1: sts $80\ndec $80\nlds $80\nbra 1b"] {
        let fault =
            run("rom6800", &format!("ldx #last\nlds #$7FFF\n{source}{data}")).status.unwrap_err();
        assert!(matches!(fault.cause, Cause::StackOverflow(_)), "{fault}");
    }
    let source = format!("movi r0, last; movi sp, 0x6000; 1: subi sp, sp, 64; jpi al, 1b{data}");
    assert_eq!(run("spartan3e", &source).status.unwrap_err().object.as_deref(), Some("last"));
}

#[test]
fn a_task_may_keep_its_stack_among_the_data() {
    assert_eq!(
        run("rom6800", "lds #$7FFF\nlds #stack+19\nclrb\nwai\n.bss\nstack: .ds 20").status,
        Ok(0)
    );
    assert_eq!(
        run("psm3d", "movi sp, stack+20; subi sp, sp, 8; stwi r0, r0, -248; .bss; stack: .ds 20")
            .status,
        Ok(0)
    );
}

#[test]
fn a_run_that_cannot_end_is_stopped() {
    assert_eq!(cause("mc6800", "bra ."), Cause::Stuck);
    assert_eq!(cause("psm3d", "wait"), Cause::Stuck);
    let (outcome, _) = run_with(
        &build("mc6800", "1: nop\nbra 1b"),
        Options { max_cycles: Some(61), ..Options::default() },
        "",
    );
    assert_eq!(
        (outcome.status.unwrap_err().cause, outcome.stats.cycles),
        (Cause::CycleLimit(61), 62)
    );
}

#[test]
fn a_request_to_stop_is_heeded() {
    let options = Options { stop_request: std::sync::Arc::new(true.into()), ..Options::default() };
    let (outcome, _) = run_with(&build("mc6800", "1: nop\nbra 1b"), options, "");
    assert_eq!(outcome.status.unwrap_err().cause, Cause::Interrupted);
}

#[test]
fn what_the_board_lacks_is_refused() {
    let error = |image: &Image, options| {
        kiln_sim::run(image, &options, &mut Buffer::default()).unwrap_err().to_string()
    };
    let segments = vec![Segment { address: 0x7FFF, data: vec![1, 1] }];
    let too_long = Image::from_segments(Board::built_in("rom6800").unwrap(), 0, segments);
    assert_eq!(
        error(&too_long, Options::default()),
        "the image has bytes at 0x8000, where the board `rom6800` has no memory"
    );
    assert_eq!(
        error(&build("psm3d", "nop"), raising("nmi", 1)),
        "the board `psm3d` has no interrupt named `nmi`"
    );
}
