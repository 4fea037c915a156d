//! PSM3D's results and timing, on each revision.

use kiln_image::{Board, Image, Segment};
use kiln_sim::{Options, PipelineStats, Revision, Stalls};

use crate::{build, raising, run, run_with};

const EXIT: &str = "movi r9, -256; stwi r0, r9, 8";

fn worked_example() -> Image {
    let words: [u32; 11] = [
        0x2B10000A, 0x2B200000, 0x2B301000, 0x48130000, 0x40430000, 0x1A444000, 0x10224000,
        0x21110001, 0xE1FFFFFB, 0x2B30FF00, 0x48230008,
    ];
    let data = words.into_iter().flat_map(u32::to_le_bytes).collect();
    Image::from_segments(Board::built_in("psm3d").unwrap(), 0, vec![Segment { address: 0, data }])
}

fn pipeline(source: &str) -> PipelineStats {
    run("psm3d", &format!("{source}\n{EXIT}")).stats.pipeline.unwrap()
}

#[test]
fn the_worked_example_takes_215_cycles() {
    let (outcome, _) = run_with(&worked_example(), Options::default(), "");
    assert_eq!(
        (outcome.status, outcome.stats.instructions, outcome.stats.cycles),
        (Ok(129), 65, 215)
    );
    let stalls = Stalls {
        result_wait: 20,
        multiply: 20,
        branch: 1,
        icache: 81,
        dcache: 27,
        store: 1,
        system: 0,
    };
    assert_eq!(outcome.stats.pipeline.unwrap().stalls, stalls);
}

#[test]
fn earlier_revisions_stall_more() {
    // Without prediction nine jumps stall, not one. Then each of ten waits for the flags. Then two
    // stores wait for their addresses.
    let expected = [
        (Revision::Row26, 215),
        (Revision::Row24, 223),
        (Revision::Row18, 233),
        (Revision::Row17, 235),
    ];
    for (revision, cycles) in expected {
        let (outcome, _) =
            run_with(&worked_example(), Options { revision, ..Options::default() }, "");
        assert_eq!(outcome.stats.cycles, cycles, "{revision:?}");
    }
}

#[test]
fn the_predictor_learns_a_forward_branch() {
    let source = format!(
        "movi r1, 10; 1: subi r2, r1, 0; jpi ne, 2f; nop; 2: subi r1, r1, 1; jpi ne, 1b; {EXIT}"
    );
    let image = build("psm3d", &source);
    for (revision, stalls) in [(Revision::Final, 2), (Revision::Row26, 11)] {
        let (outcome, _) = run_with(&image, Options { revision, ..Options::default() }, "");
        assert_eq!(outcome.stats.pipeline.unwrap().stalls.branch, stalls);
    }
}

#[test]
fn only_taken_calls_and_register_jumps_stall() {
    let source =
        "subi r0, r0, 0; calli ne, 1f; jpr ne, r0; calli eq, 1f; jpi al, 2f; 1: jpr al, lr; 2:";
    assert_eq!(pipeline(source).stalls.branch, 2);
}

#[test]
fn a_late_result_stalls_its_reader_once() {
    assert_eq!(pipeline("shli r1, r1, 1; addr r2, r1, r1").stalls.result_wait, 1);
    assert_eq!(pipeline("shli r1, r1, 1; stwi r1, r0, 0x100").stalls.result_wait, 1);
    assert_eq!(pipeline("shli r1, r1, 1; nop; addr r2, r1, r1").stalls.result_wait, 0);
    assert_eq!(pipeline("shli r1, r1, 1; movi r1, 1").stalls.result_wait, 0);
}

#[test]
fn the_data_cache_is_direct_mapped_and_stores_do_not_fill_it() {
    let counts = pipeline(
        "stwi r0, r0, 0x1000; stwi r0, r0, 0x1000; ldwi r1, r0, 0x1000; ldbi r1, r0, 0x100F; stwi r0, r0, 0x1004
         ldwi r1, r0, 0x2000; ldwi r1, r0, 0x1000; ldwi r1, r0, -240",
    );
    assert_eq!(
        (counts.store_misses, counts.dcache_misses, counts.loads, counts.stores),
        (2, 3, 4, 3)
    );
}

#[test]
fn the_instruction_cache_does_not_see_stores() {
    let patch = "calli al, patched; movi r1, patched; movi r2, 7; stbi r2, r1, 0";
    let status = |between| {
        run(
            "psm3d",
            &format!("{patch}; {between}; calli al, patched; {EXIT}; patched: movi r0, 1; ret"),
        )
        .status
    };
    assert_eq!((status("nop"), status("icinv")), (Ok(1), Ok(7)));
}

#[test]
fn the_cycle_counter_includes_the_load_that_reads_it() {
    assert_eq!(run("psm3d", &format!("nop; ldwi r0, r1, -240; {EXIT}")).status, Ok(29));
}

#[test]
fn every_condition_matches_the_hosts_comparison() {
    let values = [0, 1, -1, i32::MAX, i32::MIN];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        let (x, y, (difference, overflow)) = (a as u32, b as u32, a.overflowing_sub(b));
        let conditions = [
            ("eq", "ne", a == b),
            ("hs", "lo", x >= y),
            ("mi", "pl", difference < 0),
            ("vs", "vc", overflow),
            ("hi", "ls", x > y),
            ("ge", "lt", a >= b),
            ("gt", "le", a > b),
        ];
        for (condition, opposite, holds) in conditions {
            let source = format!(
                "li r1, {a}; li r2, {b}; subr r3, r1, r2; movi r0, 1; jpi {condition}, 1f; movi r0, 0
                 1: jpi {opposite}, 2f; addi r0, r0, 2; 2: {EXIT}"
            );
            assert_eq!(
                run("psm3d", &source).status,
                Ok(if holds { 3 } else { 0 }),
                "{a} {condition} {b}"
            );
        }
    }
}

#[test]
fn an_interrupt_at_any_cycle_keeps_the_flags() {
    let source = format!(
        "ei; movi r1, -1; addi r1, r1, 1; adci r0, r0, 0; subi r1, r1, 1; sbci r0, r0, -10; di; addr r0, r0, r5; {EXIT}
         handler: addi r5, r5, 100; reti
         .vector timer, handler"
    );
    let image = build("psm3d", &source);
    let status = |cycle| run_with(&image, raising("timer", cycle), "").0.status.unwrap();
    let mut statuses: Vec<_> = (0..200).map(status).collect();
    statuses.dedup();
    assert_eq!(statuses, [110, 10]);
}
