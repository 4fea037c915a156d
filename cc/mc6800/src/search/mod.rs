//! Selects instructions, registers and their order together, by search over machine states.
//!
//! Within a block, [`beam`] finds cheap paths from an entry state to several exit states. Across
//! blocks, the exit states of each block are proposed as entry states of its successors, a few times
//! over so that they travel round loops. Then [`pbqp`] picks an entry and an exit for every block,
//! counting the code that each edge needs to turn one into the other. That is how a value comes to
//! stay in a register round a loop: the edge is free if it does.

mod beam;
mod branches;
mod machine;
mod pbqp;
mod schedule;
mod sequences;
mod state;
mod ways;
mod words;

use kiln_isa::mc6800::Op as Mnemonic;

use self::beam::{BlockSearch, Effort, Path};
use self::machine::Machine;
use self::schedule::Schedule;
use self::state::{A, B, Held, State};
use crate::code::{self, Arg, Code, Cost, Exit, Goal, Inst};
use crate::liveness::Liveness;
use crate::mir::{Aliasing, Edge, Function, Kind};

/// The jump back from code that sits on an edge.
const DETOUR: Cost = Cost { cycles: 3.0, bytes: 2.5 };

/// One entry state of a block, and where it can lead.
struct Candidate {
    entry: State,
    /// About what it costs to get here, beside the best other entry.
    arrival: f32,
    paths: Vec<Path>,
}

struct Search<'a> {
    function: &'a Function,
    goal: Goal,
    liveness: Liveness,
    /// For each block, the blocks that lead to it and how often.
    arrivals: Vec<Vec<(usize, f32)>>,
    blocks: Vec<BlockSearch<'a>>,
    candidates: Vec<Vec<Candidate>>,
}

/// Generates the code of a function whose blocks are in reverse postorder.
pub fn select(function: &Function, aliasing: &dyn Aliasing, goal: Goal) -> Code {
    let liveness = function.liveness();
    let size: usize = function.blocks.iter().map(|block| block.ops.len()).sum();
    let mut arrivals = vec![Vec::new(); function.blocks.len()];
    let mut blocks = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        block.edges.iter().for_each(|edge| arrivals[edge.to].push((index, edge.frequency)));
        let is_live_out = |cell| liveness.is_live_out(index, cell);
        blocks.push(BlockSearch {
            function,
            schedule: Schedule::new(function, &block.ops, aliasing, is_live_out),
            prices: goal.prices(block.frequency),
            effort: effort(goal, block.frequency, size),
        });
    }
    let candidates = blocks.iter().map(|_| Vec::new()).collect();
    let mut search = Search { function, goal, liveness, arrivals, blocks, candidates };
    for _ in 0..if goal == Goal::Quick { 1 } else { 3 } {
        (0..function.blocks.len()).for_each(|block| search.explore(block));
    }
    let chosen = search.choose();
    search.assemble(&chosen)
}

fn effort(goal: Goal, frequency: f32, function_size: usize) -> Effort {
    const HUGE_FUNCTION: usize = 4000;
    match goal {
        Goal::Quick => Effort { width: 1, reach: 1, entries: 1 },
        _ if function_size > HUGE_FUNCTION => Effort { width: 4, reach: 2, entries: 1 },
        Goal::Speed if frequency >= 16.0 => Effort { width: 16, reach: 4, entries: 8 },
        Goal::Speed => Effort { width: 8, reach: 3, entries: 3 },
        Goal::Size => Effort { width: 16, reach: 4, entries: 4 },
    }
}

impl Search<'_> {
    /// Searches the block from the most promising entry states that it has not yet tried.
    fn explore(&mut self, block: usize) {
        let mut proposals = self.proposals(block);
        proposals.sort_by(|a, b| a.1.total_cmp(&b.1));
        let first_visit = self.candidates[block].is_empty();
        let quota = self.candidates[block].len() + self.blocks[block].effort.entries;
        for (entry, arrival) in proposals {
            if self.candidates[block].len() < quota {
                self.try_entry(block, entry, arrival);
            }
        }
        if first_visit && (self.arrivals[block].len() != 1 || self.candidates[block].is_empty()) {
            self.try_entry(
                block,
                State::default(),
                2.0 * self.blocks[block].prices.of_typical_cycle(),
            );
        }
    }

    fn try_entry(&mut self, block: usize, entry: State, arrival: f32) {
        if self.candidates[block].iter().any(|candidate| candidate.entry == entry) {
            return;
        }
        let mut paths = self.blocks[block].run(entry);
        for path in &mut paths {
            path.exit =
                path.exit.restricted(self.function, |cell| self.liveness.is_live_out(block, cell));
        }
        self.candidates[block].push(Candidate { entry, arrival, paths });
    }

    /// The exit states found so far for `block`, the most promising first, each with what it costs
    /// beyond that one.
    fn exits(&self, block: usize) -> Vec<(State, f32)> {
        let mut exits = Vec::new();
        for candidate in &self.candidates[block] {
            let rank = |path: &Path| {
                candidate.arrival + path.cost + self.blocks[block].outlook(&path.exit)
            };
            exits.extend(candidate.paths.iter().map(|path| (path.exit, rank(path))));
        }
        exits.sort_by(|a, b| a.1.total_cmp(&b.1));
        let best = exits.first().map_or(0.0, |exit| exit.1);
        let mut seen = rustc_hash::FxHashSet::default();
        exits
            .into_iter()
            .filter(|exit| seen.insert(exit.0))
            .map(|(exit, cost)| (exit, cost - best))
            .collect()
    }

    fn proposals(&self, block: usize) -> Vec<(State, f32)> {
        let search = &self.blocks[block];
        let unit = search.prices.of_typical_cycle();
        let total: f32 = self.arrivals[block].iter().map(|&(_, frequency)| frequency).sum();
        let mut proposals = Vec::new();
        let mut favourites = Vec::new();
        for &(from, frequency) in self.arrivals[block].iter().take(16) {
            let scale = unit / self.blocks[from].prices.of_typical_cycle();
            // A state that suits a rare edge makes the common ones pay.
            let rarity = 4.0 * unit * (1.0 - frequency / total.max(f32::MIN_POSITIVE));
            let exits = self.exits(from).into_iter().take(8 * search.effort.entries);
            let start = proposals.len();
            proposals.extend(
                exits.map(|(exit, cost)| (self.on_entry(block, exit), cost * scale + rarity)),
            );
            favourites.extend(proposals.get(start).copied());
        }
        if let [(first, cost), rest @ ..] = &favourites[..] {
            proposals.push((rest.iter().fold(*first, |all, (state, _)| all.meet(state)), *cost));
        }
        proposals
    }

    /// The part of a state that is of use on entry to `block`.
    fn on_entry(&self, block: usize, state: State) -> State {
        let mut state =
            state.restricted(self.function, |cell| self.liveness.is_live_in(block, cell));
        for acc in [A, B] {
            let Held::Number(number) = state.acc[acc] else { continue };
            let mut ops = self.function.blocks[block].ops.iter().take(schedule::WINDOW);
            if !ops.any(|op| op.args.first().and_then(|arg| arg.as_number()) == Some(number)) {
                state.clear_acc(acc);
            }
        }
        state
    }

    /// Runs the code that takes `exit` to the state `entry` of the block `to`.
    fn cross(&self, exit: State, to: usize, entry: &State, code: Option<&mut Vec<Inst>>) -> Cost {
        let state = exit.restricted(self.function, |cell| self.liveness.is_live_in(to, cell));
        let mut machine = Machine::new(self.function, state);
        let mut insts = Vec::new();
        machine.code = code.is_some().then_some(&mut insts);
        machine.become_state(entry);
        let cost = machine.cost;
        code.into_iter().for_each(|code| code.append(&mut insts));
        cost
    }

    fn edge_cost(&self, from: usize, exit: State, edge: &Edge, entry: &State) -> f32 {
        let mut cost = self.cross(exit, edge.to, entry, None);
        let critical =
            self.function.blocks[from].edges.len() > 1 && self.arrivals[edge.to].len() > 1;
        if critical && cost.bytes > 0.0 {
            cost += DETOUR;
        }
        self.goal.prices(edge.frequency).of(cost)
    }

    /// Picks an entry state and a path for each block.
    fn choose(&self) -> Vec<(State, &Path)> {
        let mut problem = pbqp::Problem::default();
        let exits: Vec<_> = (0..self.blocks.len()).map(|block| self.exit_options(block)).collect();
        for (block, exits) in exits.iter().enumerate() {
            let entry = problem.add_node(vec![0.0; self.candidates[block].len()]);
            let exit = problem.add_node(vec![0.0; exits.len()]);
            problem.add_edge(entry, exit, |entry, exit| {
                self.path(block, entry, &exits[exit]).map_or(f32::INFINITY, |path| path.cost)
            });
        }
        for (from, block) in self.function.blocks.iter().enumerate() {
            for edge in &block.edges {
                problem.add_edge(2 * from + 1, 2 * edge.to, |exit, entry| {
                    self.edge_cost(
                        from,
                        exits[from][exit],
                        edge,
                        &self.candidates[edge.to][entry].entry,
                    )
                });
            }
        }
        let choices = problem.solve();
        let chosen = |block: usize| {
            let (entry, exit) = (choices[2 * block], choices[2 * block + 1]);
            let candidate = &self.candidates[block][entry];
            (
                candidate.entry,
                self.path(block, entry, &exits[block][exit]).unwrap_or(&candidate.paths[0]),
            )
        };
        (0..self.blocks.len()).map(chosen).collect()
    }

    /// The exit states worth choosing among: the best of each entry, those that a successor can
    /// start from as they are, and the best of all.
    fn exit_options(&self, block: usize) -> Vec<State> {
        let suits_successor = |exit: State| {
            self.function.blocks[block].edges.iter().take(2).any(|edge| {
                let entry = self.on_entry(edge.to, exit);
                self.candidates[edge.to].iter().any(|candidate| candidate.entry == entry)
            })
        };
        let best_of_entry = |exit| self.candidates[block].iter().any(|it| it.paths[0].exit == exit);
        let quota = 2 * self.blocks[block].effort.entries;
        let exits = self.exits(block).into_iter().map(|(exit, _)| exit).enumerate();
        exits
            .filter(|&(rank, exit)| rank < quota || best_of_entry(exit) || suits_successor(exit))
            .map(|(_, exit)| exit)
            .collect()
    }

    fn path(&self, block: usize, entry: usize, exit: &State) -> Option<&Path> {
        let paths = self.candidates[block][entry].paths.iter().filter(|path| path.exit == *exit);
        paths.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// Replays the chosen paths. Every edge gets a block, which is empty if the states agree.
    fn assemble(&self, chosen: &[(State, &Path)]) -> Code {
        let mut code = Code::default();
        let mut on_edges = Vec::new();
        for (index, block) in self.function.blocks.iter().enumerate() {
            let (entry, path) = chosen[index];
            let mut insts = Vec::new();
            let branch = self.blocks[index].replay(entry, path, &mut insts);
            for inst in &mut insts {
                if let Arg::Call(call) = &mut inst.arg {
                    code.calls.extend(block.ops[*call as usize].as_call().cloned());
                    *call = code.calls.len() as u32 - 1;
                }
            }
            let cross = |edge: &Edge| {
                let mut insts = Vec::new();
                self.cross(path.exit, edge.to, &chosen[edge.to].0, Some(&mut insts));
                insts.iter_mut().for_each(|inst| inst.line = block.exit().line);
                on_edges.push(code::Block {
                    insts,
                    exit: Exit::Jump(edge.to),
                    frequency: edge.frequency,
                });
                chosen.len() + on_edges.len() - 1
            };
            let exit = exit(&block.exit().kind, branch, block.edges.iter().map(cross).collect());
            code.blocks.push(code::Block { insts, exit, frequency: block.frequency });
        }
        code.blocks.append(&mut on_edges);
        code
    }
}

fn exit(kind: &Kind, branch: Mnemonic, targets: Vec<usize>) -> Exit {
    match *kind {
        Kind::Jump => Exit::Jump(targets[0]),
        Kind::Branch(_) => Exit::Branch(branch, [targets[0], targets[1]]),
        Kind::Table(table) => Exit::Table(table, targets),
        _ => Exit::Stop,
    }
}
