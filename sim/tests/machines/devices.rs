//! The devices that a board can have.

use kiln_image::board::DeviceKind;
use kiln_image::{Board, Image, Segment};
use kiln_sim::Options;

use crate::{build, run, run_with};

fn converse(board: &str, source: &str, input: &str) -> (u8, String) {
    let (outcome, output) = run_with(&build(board, source), Options::default(), input);
    (outcome.status.unwrap(), output)
}

#[test]
fn polling_an_acia_ends_with_its_input() {
    let source = "1: ldaa $8004\nlsra\nbcc 1b\nldaa $8005\ninca\nstaa $8005\nbra 1b";
    assert_eq!(converse("rom6800", source, "HAL"), (0, "IBM".to_owned()));
}

#[test]
fn an_acia_interrupts_for_each_byte_and_lets_the_program_run_between() {
    let source = "lds #$7FFF\nldaa #$95\nstaa $8004\ncli\n1: wai\nldaa #'.'\nstaa $8005\nbra 1b
        handler: ldaa $8005\nstaa $8005\nrti\n.vector irq, handler";
    assert_eq!(converse("rom6800", source, "abc"), (0, "a.b.c.".to_owned()));
}

#[test]
fn the_mc6800s_timer_wakes_wai() {
    let source = "lds #$7FFF\nldx #1000\nstx $8010\nldab #3\ncli\n1: wai\ndecb\nbne 1b\nsei\nwai
        handler: staa $8012\nrti\n.vector irq, handler";
    assert_eq!(run("rom6800", source).stats.cycles, 12 + 3000 + 4 + 5 + 10 + 2 + 4 + 2 + 9);
}

#[test]
fn psm3ds_timer_and_serial_port_have_lines_of_their_own() {
    let source =
        "movi r9, -256; movi r1, 3000; stwi r1, r9, 0x18; movi r1, 6; stwi r1, r9, 0x20; ei
        1: wait; subi r1, r0, 4; jpi ne, 1b; stwi r0, r9, 8
        tick: stwi r0, r9, 0x1C; addi r0, r0, 1; movi r2, 46; stwi r2, r9, 0; reti
        receive: ldwi r2, r9, 0; stwi r2, r9, 0; reti
        .vector timer, tick; .vector serial, receive";
    assert_eq!(converse("spartan3e", source, "ab"), (4, ".a.b..".to_owned()));
}

#[test]
fn the_board_places_psm3ds_interrupt_registers() {
    let source = "movi r9, -256; movi r1, 6; stwi r1, r9, 0x40; ldwi r2, r9, 0x40; stwi r2, r9, 8";
    let mut image = build("psm3d", source);
    let mut devices = image.board.devices.iter_mut();
    devices.find(|device| device.kind == DeviceKind::Interrupts).unwrap().address = 0xFFFF_FF40;
    assert_eq!(run_with(&image, Options::default(), "").0.status, Ok(6));
}

#[test]
fn a_host_console_tells_when_input_has_ended() {
    let source = "movi r9, -256; ldwi r1, r9, 4; ldwi r2, r9, 0; ldwi r2, r9, 4; shli r1, r1, 4; orr r1, r1, r2; stwi r1, r9, 8";
    assert_eq!(converse("psm3d", source, "x").0, 0x36);
}

#[test]
fn monitors_read_write_and_take_the_program_back() {
    let swtpc = "lds #$7FFF\njsr $E1AC\njsr $E1D1\nldab #3\njmp $E0E3";
    assert_eq!(converse("swtpc", swtpc, "s"), (3, "s".to_owned()));
    assert_eq!(
        converse("altair680", "1: jsr $FF00\njsr $FF81\nbra 1b", "alt"),
        (0, "alt".to_owned())
    );
    assert_eq!(converse("basicmaster", "jsr $28\njsr $2B\nldab #4\nrts", "b"), (4, "b".to_owned()));
}

#[test]
fn a_monitor_rom_in_the_image_runs_from_its_own_reset_vector() {
    let mut rom = vec![1; 0x200];
    // ldaa #'*'; staa $8005; clrb; lds #$A07F; wai
    rom[0x10..0x1A].copy_from_slice(&[0x86, b'*', 0xB7, 0x80, 0x05, 0x5F, 0x8E, 0xA0, 0x7F, 0x3E]);
    rom[0x1FE..].copy_from_slice(&[0xE0, 0x10]);
    let segments = vec![Segment { address: 0xE000, data: rom }];
    let image = Image::from_segments(Board::built_in("swtpc").unwrap(), 0, segments);
    let (outcome, output) = run_with(&image, Options::default(), "");
    assert_eq!((outcome.status, &*output), (Ok(0), "*"));
}

#[test]
fn ram_starts_dirty_except_on_the_default_boards() {
    assert_eq!(run("mc6800", "ldab $4000\nstab $FEFF").status, Ok(0));
    assert_ne!(run("rom6800", "lds #$7FFF\nldab $4000\nwai").status.unwrap(), 0);
    let source = "ldbi r0, r0, 0x4000; stwi r0, r1, -248";
    assert_eq!(run("psm3d", source).status, Ok(0));
    assert_ne!(run("spartan3e", source).status.unwrap(), 0);
}
