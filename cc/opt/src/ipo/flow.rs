//! Completes the counts of a function's blocks and edges, by the rule that what flows in flows out.
//!
//! That holds for each block, and for each loop as a whole. The loops come first: the difference between
//! the counts of a loop's test and its body is lost in their errors, but each entry is also an exit.

use kiln_ir::analysis::{Cfg, Dominators, Loops};
use kiln_ir::{Block, Function, Id, IdVec};
use rustc_hash::FxHashMap;

const ROUNDS: usize = 4;

/// A block or a loop: how often it ran, and the indices of its edges in and out.
#[derive(Clone, Default)]
struct Node {
    count: Option<u64>,
    sides: [Vec<usize>; 2],
}

pub struct Flow {
    /// The blocks, and then the loops.
    nodes: Vec<Node>,
    edges: Vec<Option<u64>>,
    numbers: FxHashMap<(Block, Block), usize>,
    leaves_loop: Vec<bool>,
}

impl Flow {
    pub fn new(function: &Function, cfg: &Cfg, counts: &IdVec<Block, Option<u64>>) -> Flow {
        let loops = Loops::new(cfg, &Dominators::new(cfg));
        let mut nodes: Vec<Node> =
            counts.values().map(|&count| Node { count, ..Node::default() }).collect();
        nodes.resize(counts.len() + loops.count(), Node::default());
        let (edges, numbers, leaves_loop) = Default::default();
        let mut flow = Flow { nodes, edges, numbers, leaves_loop };
        let mut order = Vec::new();
        for &from in &cfg.order {
            let headed = loops.innermost(from).filter(|&id| loops[id].header == from);
            order.extend(headed.map(|id| counts.len() + id.index()));
            order.push(from.index());
            for to in function.blocks[from].terminator.successors() {
                let only_round = |inside: Block, outside: Block| {
                    let ids = loops.around(inside).take_while(|&id| !loops.contains(id, outside));
                    ids.map(|id| counts.len() + id.index()).collect()
                };
                flow.add_edge(from, to, [only_round(to, from), only_round(from, to)]);
            }
        }
        for round in 0..2 * ROUNDS {
            for &node in order.iter().chain(order.iter().rev()) {
                flow.balance(node, node >= counts.len() || round >= ROUNDS);
            }
        }
        flow
    }

    pub fn block(&self, block: Block) -> Option<u64> {
        self.nodes[block.index()].count
    }

    pub fn edge(&self, from: Block, to: Block) -> Option<u64> {
        self.edges[*self.numbers.get(&(from, to))?]
    }

    /// `loops` holds the nodes of those that the edge enters, and of those that it leaves.
    fn add_edge(&mut self, from: Block, to: Block, loops: [Vec<usize>; 2]) {
        let edge = self.edges.len();
        if *self.numbers.entry((from, to)).or_insert(edge) != edge {
            return;
        }
        self.edges.push(None);
        self.leaves_loop.push(!loops[1].is_empty());
        for (side, (block, loops)) in [to, from].into_iter().zip(loops).enumerate() {
            let nodes = loops.into_iter().chain([block.index()]);
            nodes.for_each(|node| self.nodes[node].sides[side].push(edge));
        }
    }

    /// Fills in each count that is the only unknown on one side of a node.
    fn balance(&mut self, node: usize, may_count_exits: bool) {
        let Node { count, sides } = &mut self.nodes[node];
        for (side, is_out) in sides.iter().zip([false, true]) {
            let known =
                side.iter().filter_map(|&edge| self.edges[edge]).fold(0, u64::saturating_add);
            let unknown: Vec<usize> =
                side.iter().copied().filter(|&e| self.edges[e].is_none()).collect();
            match (*count, &unknown[..]) {
                (None, []) if !side.is_empty() => *count = Some(known),
                (Some(0), _) => unknown.iter().for_each(|&edge| self.edges[edge] = Some(0)),
                (_, &[edge]) if is_out && self.leaves_loop[edge] && !may_count_exits => {}
                (Some(total), &[edge]) => self.edges[edge] = Some(total.saturating_sub(known)),
                _ => {}
            }
        }
    }
}
