//! A profile as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kiln_image::Profile;
use kiln_image::profile::{Cost, Edge, parse_part_name, part_name, whole_name};
use kiln_isa::Arch;

/// The costliest functions, blocks and lines, and the worst conflicts in the caches: `rows` of each.
pub fn top_list(profile: &Profile, rows: usize) -> String {
    let Cost { cycles, instructions, .. } = profile.total;
    let mut text = format!(
        "{cycles} cycles, {instructions} instructions, {} bytes of stack\n",
        profile.stack_bytes
    );
    // The linker may have taken a function apart.
    let mut wholes = BTreeMap::<&str, (Cost, u64)>::new();
    for function in &profile.functions {
        let (cost, calls) = wholes.entry(whole_name(&function.name)).or_default();
        *cost += function.cost;
        *calls += if parse_part_name(&function.name).is_none() { function.calls } else { 0 };
    }
    let functions = wholes.into_iter().map(|(name, (cost, calls))| (cost, calls, name.to_owned()));
    let blocks = profile.functions.iter().flat_map(|function| {
        let (whole, start) = parse_part_name(&function.name).unwrap_or((&function.name, 0));
        function.blocks.iter().map(move |block| {
            let place = part_name(whole, start.saturating_add(block.offset));
            (block.cost, block.count, format!("{place} ({} bytes)", block.size))
        })
    });
    let lines = profile
        .lines
        .iter()
        .map(|line| (line.cost, line.count, format!("{}:{}", line.file, line.line)));
    text += &cost_table(profile, ["calls", "function"], functions.collect(), rows);
    text += &cost_table(profile, ["runs", "block"], blocks.collect(), rows);
    text += &cost_table(profile, ["runs", "line"], lines.collect(), rows);
    text += &conflict_table("code", &profile.code_conflicts, rows);
    text + &conflict_table("data", &profile.data_conflicts, rows)
}

fn cost_table(
    profile: &Profile,
    headings: [&str; 2],
    mut entries: Vec<(Cost, u64, String)>,
    rows: usize,
) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let has_caches = profile.target == Arch::Psm3d.name();
    let row = |[cycles, share, fetches, loads, count, name]: [&str; 6]| {
        let misses = if has_caches { format!(" {fetches:>9} {loads:>9}") } else { String::new() };
        format!("{cycles:>12} {share:>6}{misses} {count:>10}  {name}\n")
    };
    entries.sort_by_key(|(cost, ..)| Reverse(cost.cycles));
    let mut table =
        format!("\n{}", row(["cycles", "%", "i-misses", "d-misses", headings[0], headings[1]]));
    for (cost, count, name) in entries.into_iter().take(rows) {
        let share = format!("{:.1}", 100.0 * cost.cycles as f64 / profile.total.cycles as f64);
        let [cycles, fetches, loads, count] =
            [cost.cycles, cost.icache_misses, cost.dcache_misses, count].map(|n| n.to_string());
        table += &row([&cycles, &share, &fetches, &loads, &count, &name]);
    }
    table
}

fn conflict_table(cache: &str, conflicts: &[Edge], rows: usize) -> String {
    if conflicts.is_empty() {
        return String::new();
    }
    let entries = conflicts
        .iter()
        .take(rows)
        .map(|edge| format!("{:>12}  {} evicts {}\n", edge.count, edge.from, edge.to));
    format!("\n{:>12}  {cache} conflict\n{}", "evictions", entries.collect::<String>())
}

/// The call paths in the format that flame-graph tools read.
pub fn folded_stacks(profile: &Profile) -> String {
    profile.stacks.iter().map(|(path, cycles)| format!("{path} {cycles}\n")).collect()
}
