//! A short, seeded run of every fuzzing target, and every input that the long search has found.
//! `checks/fuzz.py` does that search.

mod mutate;
mod seeds;
mod targets;
mod tools;

use std::panic::catch_unwind;
use std::path::Path;

use mutate::{Random, mutate};
use targets::TARGETS;

fn check(name: &str, mutants: usize) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let is_accepted = |input: &[u8]| {
        catch_unwind(|| (target.run)(input)).unwrap_or_else(|_| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}"));
            std::fs::write(&path, input).unwrap();
            panic!("the input is in {}", path.display())
        })
    };
    let findings = format!("tests/fuzz/findings/{name}");
    if Path::new(&findings).exists() {
        seeds::files(&[&findings], &["in"]).iter().for_each(|input| _ = is_accepted(input));
    }
    let (seeds, random) = ((target.seeds)(), &mut Random(1));
    let accepted = (0..mutants).filter(|_| {
        let seed = seeds[random.below(seeds.len())].clone();
        is_accepted(&(0..=random.below(3)).fold(seed, |input, _| mutate(&input, random)))
    });
    let accepted = accepted.count();
    assert!(0 < accepted && accepted < mutants, "{accepted} accepted: one side is not reached");
}

macro_rules! targets {
    ($($name:ident $mutants:literal)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $mutants);
        }
    )*};
}

targets!(c 1000 preprocessor 500 assembly 1000 ir 300 elf 400 archive 300 rom 300 board 400 profile 200 frames 300);
