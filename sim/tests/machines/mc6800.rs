//! The MC6800's results, flags and cycles.

use kiln_isa::mc6800::flags::{C, H, I, N, V, Z};
use kiln_sim::Options;

use crate::{build, raising, run, run_with};

fn flags_after(source: &str) -> u8 {
    run("mc6800", &format!("clra\ntap\n{source}\ntpa\nstaa $FEFF")).status.unwrap() & 0x3F
}

#[test]
fn cycles_run_up_to_the_store_that_exits() {
    let outcome = run("mc6800", "ldab #3\n1: decb\nbne 1b\nstab $FEFF");
    assert_eq!(
        (outcome.status, outcome.stats.instructions, outcome.stats.cycles),
        (Ok(0), 8, 2 + 3 * 6 + 5)
    );
}

#[test]
fn flags_follow_the_data_sheet() {
    let cases = [
        ("ldaa #$7F\nadda #1", H | N | V),
        ("ldaa #$80\nsuba #1", V),
        ("ldaa #$80\nnega", N | V | C),
        ("ldaa #1\nlsra", Z | V | C),
        ("sec\nsev\nclr $80", Z),
        ("sec\nsev\nstaa $80", Z | C),
        ("ldx #$FFFF\ninx", N | Z),
        ("ldx #$1200\ncpx #$1201", 0),
        ("ldx #$8000\ncpx #$0100", V),
        ("ldaa #$99\nadda #1\ndaa", Z | C),
        ("ldaa #$FF\ntap", H | I | N | Z | V | C),
    ];
    for (source, flags) in cases {
        assert_eq!(flags_after(source), flags, "{source}");
    }
}

#[test]
fn the_default_board_prints_numbers_and_cycles() {
    let image =
        build("mc6800", "ldx #-1234\nstx $FEFC\nldaa #'!'\nstaa $FEFE\nstaa $FEFB\nstaa $FEFF");
    assert_eq!(run_with(&image, Options::default(), "").1, "-1234\n!CPU cycles = 21\n");
}

#[test]
fn code_may_change_itself() {
    assert_eq!(run("mc6800", "inc next+1\nnext: ldaa #4\nstaa $FEFF").status, Ok(5));
}

const INTERRUPTED: &str = "lds #$7FFF
    clrb
    cli
    incb
    incb
    sei
    incb
    clrb
    wai
handler: sei
    wai
    .vector irq, handler
    .vector nmi, handler";

#[test]
fn an_irq_waits_for_the_instruction_after_cli_and_is_masked_by_sei() {
    let image = build("rom6800", INTERRUPTED);
    let statuses =
        [0, 9, 10, 11, 12].map(|cycle| run_with(&image, raising("irq", cycle), "").0.status);
    assert_eq!(statuses, [1, 1, 2, 2, 0].map(Ok));
}

#[test]
fn an_nmi_is_not_masked() {
    let (outcome, _) = run_with(&build("rom6800", INTERRUPTED), raising("nmi", 15), "");
    assert_eq!((outcome.status, outcome.stats.cycles), (Ok(3), 15 + 12 + 2 + 9));
}

#[test]
fn swi_and_rti_keep_the_registers() {
    let source = "lds #$7FFF\nldab #5\nsec\nswi\nadcb #0\nwai\nhandler: clrb\ntsx\nasl 1,x\nrti\n.vector swi, handler";
    assert_eq!(run("rom6800", source).status, Ok(11));
}
