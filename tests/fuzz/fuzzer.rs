//! The coverage-guided search, which `checks/fuzz.py` builds and runs in a folder of its own.
//!
//! `KILN_FUZZ` names the target. A panic does not end the search: the shortest input for each place
//! that panics is kept under `findings/`.

#![no_main]

mod mutate;
mod seeds;
mod targets;
mod tools;

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, panic};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::{TARGETS, Target};

/// An input that takes this long is not searched from, or its kin would soon take all the time.
const SLOW: Duration = Duration::from_millis(100);

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("KILN_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("KILN_FUZZ names a target")
});
/// The place and the message of the last panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn start() {
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{index}"), seed).unwrap();
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = (place.replace(['/', ':'], "-"), panic.to_string());
    }));
}

fn run(bytes: &[u8]) -> Corpus {
    let start = Instant::now();
    if let Ok(accepted) = panic::catch_unwind(|| (TARGET.run)(bytes)) {
        // Or the search would spend its time on the syntax errors of TOML and JSON.
        let is_ours = accepted || !["board", "profile"].contains(&TARGET.name);
        return if is_ours && start.elapsed() < SLOW { Corpus::Keep } else { Corpus::Reject };
    }
    let (place, message) = PANIC.lock().unwrap().clone();
    let path = format!("findings/panic-{}", place.trim_start_matches('-'));
    if fs::read(&path).ok().is_none_or(|known| known.len() > bytes.len()) {
        fs::write(&path, bytes).and(fs::write(path + ".txt", message)).unwrap();
    }
    Corpus::Reject
}

fuzz_target!(init: start(), |bytes: &[u8]| -> Corpus { run(bytes) });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return fuzzer_mutate(data, size, max_size);
    }
    let mutant = mutate::mutate(&data[..size], &mut mutate::Random(seed.into()));
    let size = mutant.len().min(max_size);
    data[..size].copy_from_slice(&mutant[..size]);
    size
});
