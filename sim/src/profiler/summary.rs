//! From counts by address to a [`Profile`] by name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use kiln_image::Profile;
use kiln_image::profile::{Block, Cost, Datum, Edge, Function, Line, Run, whole_name};
use kiln_isa::{Arch, mc6800};
use rustc_hash::FxHashMap;

use super::calls::path;
use super::owners::Owners;
use super::{Profiler, Site};

impl Profiler<'_> {
    pub fn finish(mut self) -> Profile {
        self.settle();
        self.sampler.jumped(self.next_pc, self.next_pc);
        let mut calls = FxHashMap::default();
        for (&(node, callee), &(_, count)) in &self.tree.edges {
            *calls.entry((self.tree.nodes[node as usize].function, callee)).or_default() += count;
        }
        let (owners, functions): (Vec<u32>, Vec<Function>) =
            self.functions(&calls).into_iter().unzip();
        let mut total = Cost::default();
        functions.iter().for_each(|function| total += function.cost);
        Profile {
            kiln_profile: Profile::VERSION,
            target: self.image.arch().name().to_owned(),
            total,
            stack_bytes: self.image.board.stack_top() - self.unused_stack.end,
            functions,
            lines: self.lines(),
            calls: edges(&calls, &self.code),
            data: self.data(),
            code_conflicts: edges(&self.code_conflicts, &self.code),
            data_conflicts: edges(&self.data_conflicts, &self.data),
            stacks: self.stacks(),
            samples: self.samples(&owners),
        }
    }

    /// The sites that cost anything, with their addresses.
    fn used_sites(&self) -> impl Iterator<Item = (u32, &Site)> {
        let used = self.sites.iter().enumerate().filter(|(_, site)| site.cost.cycles > 0);
        used.map(|(index, site)| {
            (self.code.start.wrapping_add((index as u32) << self.site_shift), site)
        })
    }

    fn instruction_size(&self, address: u32) -> u32 {
        if self.image.arch() == Arch::Psm3d {
            return 4;
        }
        let opcode =
            self.image.bytes_at(address, 1).and_then(|code| mc6800::OPCODES[usize::from(code[0])]);
        opcode.map_or(1, |opcode| opcode.mode.size().into())
    }

    /// The functions that ran, each with its owner's index.
    fn functions(&self, calls: &FxHashMap<(u32, u32), u64>) -> Vec<(u32, Function)> {
        let mut functions = BTreeMap::<u32, Function>::new();
        for (address, site) in self.used_sites() {
            let owner = self.code.get(site.function);
            let new =
                || Function { name: owner.name.clone(), size: owner.size, ..Function::default() };
            let function = functions.entry(site.function).or_insert_with(new);
            function.cost += site.cost;
            add_to_blocks(
                &mut function.blocks,
                address.wrapping_sub(owner.address),
                self.instruction_size(address),
                site.cost,
            );
        }
        for (&(_, callee), count) in calls {
            functions.entry(callee).and_modify(|function| function.calls += count);
        }
        let mut functions: Vec<_> = functions.into_iter().collect();
        functions.sort_by_key(|(_, function)| Reverse(function.cost.cycles));
        functions
    }

    fn lines(&self) -> Vec<Line> {
        let mut copies = BTreeMap::<((&str, u32), &str), (u64, Cost)>::new();
        for (address, site) in self.used_sites() {
            if let Some(place) = self.image.line_at(address) {
                let function = whole_name(&self.code.get(site.function).name);
                let (count, cost) = copies.entry((place, function)).or_default();
                *count = site.cost.instructions.max(*count);
                *cost += site.cost;
            }
        }
        // Each function into which a line was inlined adds its share.
        let mut lines = BTreeMap::<(&str, u32), (u64, Cost)>::new();
        for ((place, _), (count, cost)) in copies {
            let total = lines.entry(place).or_default();
            total.0 += count;
            total.1 += cost;
        }
        lines
            .into_iter()
            .map(|((file, line), (count, cost))| Line { file: file.to_owned(), line, count, cost })
            .collect()
    }

    fn data(&self) -> Vec<Datum> {
        let used = self
            .data
            .list
            .iter()
            .zip(&self.accesses)
            .filter(|(_, used)| used.loads + used.stores > 0);
        let mut data: Vec<_> = used
            .map(|(owner, used)| Datum {
                name: owner.name.clone(),
                size: owner.size,
                loads: used.loads,
                stores: used.stores,
                misses: used.misses,
            })
            .collect();
        data.sort_by_key(|datum| Reverse(datum.loads + datum.stores));
        data
    }

    fn stacks(&self) -> Vec<(String, u64)> {
        let nodes = &self.tree.nodes;
        let folded = |node: usize| {
            let mut names: Vec<_> = path(nodes, node as u32)
                .map(|node| &*self.code.get(nodes[node as usize].function).name)
                .collect();
            names.reverse();
            (names.join(";"), nodes[node].cycles)
        };
        let mut stacks: Vec<_> =
            (0..nodes.len()).filter(|&node| nodes[node].cycles > 0).map(folded).collect();
        stacks.sort();
        stacks
    }

    /// The sampled runs, cut where code falls from one function into the next.
    fn samples(&self, owners: &[u32]) -> Vec<Vec<Run>> {
        if self.image.arch() != Arch::Psm3d {
            return Vec::new();
        }
        let indices: FxHashMap<u32, u32> = owners.iter().copied().zip(0..).collect();
        let cut = |run: &Range<u32>| {
            let (mut address, end, indices) = (run.start, run.end, &indices);
            std::iter::from_fn(move || {
                let owner = self.code.at(address);
                let offset = address.checked_sub(self.code.get(owner).address)?;
                let size =
                    end.saturating_sub(address).min(self.code.get(owner).size.checked_sub(offset)?);
                address += size;
                (size > 0).then_some(Run(*indices.get(&owner)?, offset, size))
            })
        };
        self.sampler.windows.iter().map(|window| window.iter().flat_map(cut).collect()).collect()
    }
}

fn add_to_blocks(blocks: &mut Vec<Block>, offset: u32, size: u32, cost: Cost) {
    let count = cost.instructions;
    if blocks.last().is_none_or(|block| block.offset + block.size != offset || block.count != count)
    {
        blocks.push(Block { offset, count, ..Block::default() });
    }
    let block = blocks.last_mut().expect("one was there or has been added");
    block.size += size;
    block.cost += cost;
    block.instruction_cycles.push(cost.cycles);
}

fn edges(counts: &FxHashMap<(u32, u32), u64>, owners: &Owners) -> Vec<Edge> {
    let mut counts: Vec<_> = counts.iter().filter(|&(_, &count)| count > 0).collect();
    counts.sort_by_key(|&(pair, count)| (Reverse(count), pair));
    let name = |owner| owners.get(owner).name.clone();
    counts
        .into_iter()
        .map(|(&(from, to), &count)| Edge { from: name(from), to: name(to), count })
        .collect()
}
