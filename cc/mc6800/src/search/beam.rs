//! Beam search through one block, from one state.
//!
//! A node is a set of finished operations and a machine state. Each round extends every node by one
//! operation in each of its ways, merges equal nodes, and keeps the most promising few. With a width
//! of one this is a greedy code generator.

use kiln_isa::mc6800::Op as Mnemonic;
use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::schedule::{Progress, Schedule, WINDOW};
use super::state::State;
use super::ways::{Step, Way, ways};
use crate::code::{Inst, Prices};
use crate::mir::{Cell, Function, Kind, Location, Op};

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Nodes kept after each operation.
    pub width: usize,
    /// Operations tried as the next one.
    pub reach: usize,
    /// States tried at the start of a block, in each round of proposals.
    pub entries: usize,
}

#[derive(Clone, Copy)]
pub struct Choice {
    index: u32,
    way: Way,
    /// Whether the next operation is done with it.
    word: bool,
}

/// One way through the block.
pub struct Path {
    pub exit: State,
    pub cost: f32,
    choices: Vec<Choice>,
}

#[derive(Clone, Copy)]
struct Node {
    state: State,
    progress: Progress,
    cost: f32,
    /// What the finished operations would cost at best. Nodes that have done different operations
    /// are compared by their excess over it.
    floor: f32,
    parent: Option<u32>,
    choice: Option<Choice>,
}

#[derive(Default)]
struct Round {
    nodes: Vec<Node>,
    positions: FxHashMap<(State, Progress), usize>,
}

impl Round {
    fn offer(&mut self, node: Node) {
        let position =
            *self.positions.entry((node.state, node.progress)).or_insert(self.nodes.len());
        match self.nodes.get_mut(position) {
            None => self.nodes.push(node),
            Some(rival) if node.cost < rival.cost => *rival = node,
            Some(_) => {}
        }
    }
}

pub struct BlockSearch<'a> {
    pub function: &'a Function,
    pub schedule: Schedule<'a>,
    pub prices: Prices,
    pub effort: Effort,
}

impl BlockSearch<'_> {
    /// The cheapest path found to each of several exit states, the most promising first.
    pub fn run(&self, entry: State) -> Vec<Path> {
        let progress = Progress::default();
        let start =
            Node { state: entry, progress, cost: 0.0, floor: 0.0, parent: None, choice: None };
        let mut rounds: [Round; 3] = Default::default();
        let mut history: Vec<Node> = Vec::new();
        let mut scratch = Scratch::default();
        rounds[0].offer(start);
        for _ in 0..self.schedule.ops.len() {
            let [current, next, after_next] = &mut rounds;
            self.prune(&mut current.nodes, self.effort.width);
            for node in current.nodes.drain(..) {
                let parent = Node { parent: Some(history.len() as u32), ..node };
                self.extend(&parent, [&mut *next, &mut *after_next], &mut scratch);
                history.push(node);
            }
            current.positions.clear();
            rounds.rotate_left(1);
        }
        let [Round { nodes: mut finished, .. }, ..] = rounds;
        self.prune(&mut finished, 2 * self.effort.width);
        let path = |node: &Node| {
            let lineage =
                std::iter::successors(Some(node), |node| Some(&history[node.parent? as usize]));
            let mut choices: Vec<_> = lineage.filter_map(|node| node.choice).collect();
            choices.reverse();
            Path { exit: node.state, cost: node.cost, choices }
        };
        finished.iter().map(path).collect()
    }

    /// What a state's outlook is worth in this block.
    pub fn outlook(&self, state: &State) -> f32 {
        state.outlook() * self.prices.of_typical_cycle()
    }

    fn prune(&self, nodes: &mut Vec<Node>, width: usize) {
        let unit = self.prices.of_typical_cycle();
        // Straying from the original order must pay for itself, or it would crowd the beam.
        let disorder = |node: &Node| 0.3 * node.progress.done.count_ones() as f32;
        let rank =
            |node: &Node| node.cost - node.floor + unit * (node.state.outlook() + disorder(node));
        let mut ranked: Vec<_> =
            nodes.iter().enumerate().map(|(at, node)| (rank(node), at)).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        *nodes = ranked.iter().take(width).map(|&(_, at)| nodes[at]).collect();
    }

    fn extend(&self, node: &Node, [single, double]: [&mut Round; 2], scratch: &mut Scratch) {
        let schedule = &self.schedule;
        let base = node.progress.base as usize;
        let window = base..schedule.ops.len().min(base + WINDOW);
        let ready = window.filter(|&index| schedule.is_ready(index, node.progress));
        for index in ready.take(self.effort.reach) {
            let word = schedule.entries[index].word;
            if !word.is_some_and(|word| word.inseparable) {
                self.try_ways(node, index, false, single, scratch);
            }
            if word.is_some()
                && schedule.is_ready(index + 1, schedule.advance(node.progress, index))
            {
                self.try_ways(node, index, true, double, scratch);
            }
        }
    }

    fn try_ways(
        &self,
        node: &Node,
        index: usize,
        word: bool,
        round: &mut Round,
        scratch: &mut Scratch,
    ) {
        let Scratch { dead, options } = scratch;
        let progress = self.advance(node.progress, index, word, dead);
        let step = self.step(index, dead);
        options.clear();
        match self.schedule.entries[index].word.filter(|_| word) {
            Some(word) => word.ways(options),
            None => ways(&step, &node.state, options),
        }
        let ops = &self.schedule.ops[index..=index + usize::from(word)];
        let floor =
            node.floor + self.prices.of_typical_cycle() * ops.iter().map(least_cycles).sum::<f32>();
        for &way in options.iter() {
            let choice = Choice { index: index as u32, way, word };
            let mut machine = Machine::new(self.function, node.state);
            if self.perform(&mut machine, node.progress, &step, choice).is_some() {
                let cost = node.cost + self.prices.of(machine.cost);
                let (state, choice) = (machine.state, Some(choice));
                round.offer(Node { state, progress, cost, floor, parent: node.parent, choice });
            }
        }
    }

    fn advance(
        &self,
        mut progress: Progress,
        index: usize,
        word: bool,
        dead: &mut Vec<Cell>,
    ) -> Progress {
        let indices = index..=index + usize::from(word);
        indices.clone().for_each(|index| progress = self.schedule.advance(progress, index));
        dead.clear();
        indices.for_each(|index| self.schedule.note_dead(index, progress, dead));
        progress
    }

    fn step<'s>(&'s self, index: usize, dead: &'s [Cell]) -> Step<'s> {
        let entry = &self.schedule.entries[index];
        let (carry_used, result_lingers) = (entry.carry_used, entry.result_lingers);
        Step { op: &self.schedule.ops[index], index, carry_used, dead, result_lingers }
    }

    fn perform(
        &self,
        machine: &mut Machine,
        before: Progress,
        step: &Step,
        choice: Choice,
    ) -> Option<Mnemonic> {
        machine.carry_live = before.carry_live;
        match self.schedule.entries[step.index].word.filter(|_| choice.word) {
            Some(word) => {
                machine.perform_word(&word, step.dead, choice.way).map(|()| Mnemonic::Bra)
            }
            None => machine.perform(step, choice.way),
        }
    }

    /// Appends the instructions of a path, and returns the branch that its exit takes.
    pub fn replay(&self, mut state: State, path: &Path, code: &mut Vec<Inst>) -> Mnemonic {
        let (mut progress, mut dead, mut branch) = (Progress::default(), Vec::new(), Mnemonic::Bra);
        for &choice in &path.choices {
            let (index, start) = (choice.index as usize, code.len());
            let after = self.advance(progress, index, choice.word, &mut dead);
            let step = self.step(index, &dead);
            let mut machine = Machine { code: Some(code), ..Machine::new(self.function, state) };
            branch =
                self.perform(&mut machine, progress, &step, choice).expect("it applied before");
            (state, progress) = (machine.state, after);
            code[start..].iter_mut().for_each(|inst| inst.annotate(step.op));
        }
        branch
    }
}

#[derive(Default)]
struct Scratch {
    dead: Vec<Cell>,
    options: Vec<Way>,
}

/// The cycles of the instruction at the heart of an operation.
fn least_cycles(op: &Op) -> f32 {
    let access = |at: &Location| if matches!(at, Location::Fixed(_)) { 3.0 } else { 5.0 };
    let memory: f32 = op.memories().map(|memory| access(&memory.at)).sum();
    let stores = f32::from(u8::from(op.result.as_memory().is_some()));
    match op.kind {
        Kind::Alias => 0.0,
        Kind::Push | Kind::Pull => 4.0,
        Kind::Reserve(bytes) => 4.0 * f32::from(bytes.abs()),
        _ => (memory + stores).max(2.5),
    }
}
