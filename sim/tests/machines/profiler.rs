//! The profiler's counts.

use kiln_image::Profile;
use kiln_image::profile::{Edge, Run};
use kiln_sim::Options;

use crate::{build, run_with};

fn profile(board: &str, source: &str) -> Profile {
    let image = build(board, source);
    let (outcome, _) = run_with(&image, Options { profile: true, ..Options::default() }, "");
    assert_eq!(outcome.stats, run_with(&image, Options::default(), "").0.stats);
    let profile = outcome.profile.unwrap();
    assert_eq!(
        (profile.total.cycles, profile.total.instructions),
        (outcome.stats.cycles, outcome.stats.instructions)
    );
    assert_eq!(profile.stacks.iter().map(|(_, cycles)| cycles).sum::<u64>(), outcome.stats.cycles);
    assert_eq!(Profile::parse(&profile.to_json()).unwrap(), profile);
    profile
}

fn edges(edges: &[Edge]) -> Vec<(&str, &str, u64)> {
    edges.iter().map(|edge| (&*edge.from, &*edge.to, edge.count)).collect()
}

#[test]
fn recursion_and_tail_calls_are_followed() {
    let profile = profile(
        "mc6800",
        "lds #$FCFF\nldab #3\nbsr down\nstab $FEFF
         down: decb\nbeq 1f\nbsr down\n1: jmp leaf
         leaf: inc counter\nrts
         .bss\ncounter: .ds 1",
    );
    assert_eq!(
        kiln_sim::folded_stacks(&profile),
        "__start 18\n__start;down 43\n__start;down;leaf 33\n"
    );
    assert_eq!(
        edges(&profile.calls),
        [("down", "leaf", 3), ("down", "down", 2), ("__start", "down", 1)]
    );
    let blocks: Vec<_> =
        profile.functions[0].blocks.iter().map(|block| (block.offset, block.count)).collect();
    assert_eq!(blocks, [(0, 3), (3, 2), (5, 3)]);
    let counter = profile.data.iter().find(|datum| datum.name == "counter").unwrap();
    assert_eq!((counter.loads, counter.stores, profile.stack_bytes), (3, 3, 6));
    assert!(
        profile.lines.iter().any(|line| (line.line, line.count, line.cost.cycles) == (8, 2, 16))
    );
}

const CONFLICTING: &str =
    "li r1, 100000; 1: calli al, near; calli al, far; subi r1, r1, 1; jpi ne, 1b; stwi r1, r1, -248
    .align 16; near: ldwi r2, r0, first; ret; .ds 4088; far: ldwi r2, r0, second; ret
    .data; .align 16; first: .ds 4096; second: .ds 16";

#[test]
fn conflicts_name_both_sides() {
    let profile = profile("psm3d", CONFLICTING);
    assert_eq!(edges(&profile.code_conflicts), [("far", "near", 100_000), ("near", "far", 99_999)]);
    assert_eq!(
        edges(&profile.data_conflicts),
        [("second", "first", 100_000), ("first", "second", 99_999)]
    );
    assert!(kiln_sim::top_list(&profile, 1).contains("100000  far evicts near\n"));
}

#[test]
fn samples_of_a_long_run_are_few_and_whole() {
    let profile = profile("psm3d", CONFLICTING);
    assert!((48..=96).contains(&profile.samples.len()));
    let far = profile.functions.iter().position(|function| function.name == "far").unwrap() as u32;
    let visits = profile.samples[1].iter().filter(|&&run| run == Run(far, 0, 8)).count();
    assert!(
        visits.abs_diff(profile.samples[1].len() / 5) <= 1,
        "each turn of the loop has five runs"
    );
}

#[test]
fn a_damaged_profile_is_refused() {
    let mut profile = profile("psm3d", "stwi r0, r0, -248");
    assert!(Profile::parse(&profile.to_json()[..40]).is_err());
    profile.samples = vec![vec![Run(0, 0, 8)]];
    assert!(Profile::parse(&profile.to_json()).is_err());
}
