//! Functions that a profile has had taken apart still compute the same, on paths that it never saw too.

use kiln_ld::Guide;
use proptest::prelude::*;

use super::*;

const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

/// A block's length, the kind of its exit, a condition, and two choices of where to go.
type Plan = (usize, u8, usize, usize, usize);

/// Each block stirs `r0` and spends one of `r8`'s steps, so any jump is safe and the result tells the path.
fn block(index: usize, count: usize, &(length, exit, condition, first, second): &Plan) -> String {
    let (condition, first, second) = (CONDITIONS[condition], first % count, second % count);
    let branch = format!("subr r1, r0, r7\njpi {condition}, .L{first}");
    let exit = match exit {
        0 => String::new(),
        1 => format!("jpi al, .L{first}"),
        2 => format!("{branch}\njpi al, .L{second}"),
        3 => format!("call helper\n{branch}"),
        4 => format!("ldw r1, seed\naddr r0, r0, r1\n{branch}"),
        5 => "shri r1, r0, 30\nshli r1, r1, 2\nla r2, table\nldwr r1, r2, r1\njpr al, r1".into(),
        _ => branch,
    };
    format!(
        ".L{index}: subi r8, r8, 1\njpi eq, .Ldone\nmuli r0, r0, 3\n\
         .rept {length}\naddi r0, r0, {index}\n.endr\nmuli r0, r0, 30011\n{exit}\n"
    )
}

fn program(plans: &[Plan], seed: u32) -> String {
    let count = plans.len();
    let blocks: String =
        plans.iter().enumerate().map(|(at, plan)| block(at, count, plan)).collect();
    let body = format!(
        "movr r9, lr\nmovi r8, 3000\nldw r0, seed\nldw r7, seed\n{blocks}jpi al, .L0\n\
         .Ldone: shri r0, r0, 24\njpr al, r9"
    );
    let targets = [1, 2, 3, 4].map(|share| format!(".word .L{}\n", count * share / 5)).concat();
    function("main", &body)
        + ".stack main, 0\n"
        + &function("helper", "xori r0, r0, 77\nret")
        + &variable(".rodata", "table", &format!(".align 4\n{targets}"))
        + &variable(".data", "seed", &format!(".align 4\n.word {seed}"))
}

fn guided(source: &str, measured: &Image) -> Image {
    let guide = Guide { profile: run(measured).profile.unwrap(), was_recompiled: false };
    Job::started("psm3d").with(source).set(|options| options.profile = Some(guide)).image()
}

fn has_parts(image: &Image) -> bool {
    image.symbols.iter().any(|symbol| symbol.name.starts_with("main+0x"))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_flow_of_control_survives(
        plans in prop::collection::vec((0..12usize, 0..8u8, 0..14usize, 0..999usize, 0..999usize), 130..200),
        seeds in any::<[u32; 2]>(),
    ) {
        let [measured, other] = seeds.map(|seed| program(&plans, seed));
        let plain = |source: &str| Job::started("psm3d").with(source).image();
        let tuned = guided(&other, &plain(&measured));
        prop_assert!(has_parts(&tuned));
        prop_assert_eq!(status(&tuned), status(&plain(&other)));
        prop_assert_eq!(status(&guided(&measured, &tuned)), status(&plain(&measured)));
    }
}

#[test]
fn a_function_whose_distances_are_taken_stays_whole() {
    let source = program(&[(8, 6, 2, 70, 0); 150], 1);
    let is_divided =
        |source: &str| has_parts(&guided(source, &Job::started("psm3d").with(source).image()));
    assert!(is_divided(&source));
    assert!(!is_divided(&(source + ".word .Ldone - .L149 - 0\n")));
}

#[test]
fn code_that_never_runs_leaves_the_lines_of_code_that_does() {
    let step = |index| format!("subi r0, r0, 0\njpi eq, {index}f\nnop\nnop\nnop\n{index}:\n");
    let steps: String = (2..400).map(step).collect();
    let body = format!("movi r0, 0\nmovi r8, 20\n1: {steps}subi r8, r8, 1\njpi ne, 1b\nret");
    let source = function("main", &body) + ".stack main, 0\n";
    let plain = Job::started("psm3d").with(&source).image();
    let misses = |image: &Image| run(image).stats.pipeline.unwrap().icache_misses;
    // Two words of each step run, which is 200 lines in all.
    assert!(misses(&plain) > 8000 && misses(&guided(&source, &plain)) < 210);
}
