//! Working within the limits that `ulimit` sets.

use rustix::process::{Resource, getrlimit};

/// A thread that compiles reserves a deep stack and two heaps, and its work needs room too.
const ADDRESSES_PER_THREAD: u64 = 1 << 30;

pub fn respect() {
    // A file that grows too large is then an error like a full disk, and does not kill the tool.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());

    let Some(addresses) = getrlimit(Resource::As).current else { return };
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let wanted = asked.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let threads = (addresses / ADDRESSES_PER_THREAD).clamp(1, wanted as u64);
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
}
