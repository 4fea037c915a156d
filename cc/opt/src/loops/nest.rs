//! A function's loops in the form that loop passes rely on.
//!
//! Each loop has a preheader, which is its only way in and ends in a jump; one latch, with one edge to
//! the header; and exit blocks that take no parameters and that only one block leads to.

use crate::context::Context;
use crate::ipo::calls::direct_call;
use crate::scalar::cfg::tidy;
use kiln_ir::analysis::{Cfg, Dominators, Loops, defining_blocks};
use kiln_ir::{Block, Edge, Function, IdVec, Loop, Op, Terminator, Value};

/// In a deeper nest, a pass's time would grow with the square of the depth.
const DEEPEST: u32 = 32;

pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    homes: IdVec<Value, Option<Block>>,
}

/// Runs a pass on the function's loops, if it has any, and tidies away the blocks that it left empty.
pub fn with_nest(function: &mut Function, pass: impl FnOnce(&mut Function, &Nest) -> bool) -> bool {
    let mut nest = Nest::new(function);
    if nest.loops.count() == 0 || nest.loops.iter().any(|(_, data)| data.depth > DEEPEST) {
        return false;
    }
    function.order.retain(|&block| nest.cfg.is_reachable(block));
    for normalize in [Nest::funnel_headers, Nest::split_exits] {
        let blocks = function.blocks.len();
        normalize(&nest, function);
        if function.blocks.len() != blocks {
            nest = Nest::new(function);
        }
    }
    nest.homes = defining_blocks(function);
    let changed = pass(function, &nest);
    tidy(function);
    changed
}

/// How many variables a pass may add to one loop.
pub fn room_for_variables(context: &Context) -> usize {
    context.target.registers().max(8) as usize / 2
}

impl Nest {
    fn new(function: &Function) -> Nest {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        Nest { loops: Loops::new(&cfg, &dominators), cfg, dominators, homes: IdVec::default() }
    }

    fn funnel_headers(&self, function: &mut Function) {
        for (id, data) in self.loops.iter() {
            let entering: Vec<Block> = self.entering(id).collect();
            if entering.len() > 1
                || !matches!(function.blocks[entering[0]].terminator, Terminator::Jump(_))
            {
                funnel(function, &entering, data.header);
            }
            let successors = data
                .latches
                .iter()
                .flat_map(|&latch| function.blocks[latch].terminator.successors());
            if successors.filter(|&target| target == data.header).count() > 1 {
                funnel(function, &data.latches, data.header);
            }
        }
    }

    fn split_exits(&self, function: &mut Function) {
        function.split_edges(|from, _, edge| {
            let leaves =
                self.loops.innermost(from).is_some_and(|id| !self.loops.contains(id, edge.target));
            leaves && (!edge.arguments.is_empty() || self.cfg.predecessors(edge.target).len() > 1)
        });
    }

    fn entering(&self, id: Loop) -> impl Iterator<Item = Block> {
        self.cfg
            .predecessors(self.header(id))
            .iter()
            .copied()
            .filter(move |&block| !self.loops.contains(id, block))
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Loop> {
        self.loops.iter().map(|(id, _)| id)
    }

    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    pub fn preheader(&self, id: Loop) -> Block {
        self.entering(id).next().expect("every loop has a preheader")
    }

    pub fn latch(&self, id: Loop) -> Block {
        self.loops[id].latches[0]
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.loops[id].blocks.iter().all(|&block| self.loops.innermost(block) == Some(id))
    }

    pub fn instructions<'a>(
        &'a self,
        function: &'a Function,
        id: Loop,
    ) -> impl Iterator<Item = Value> + 'a {
        self.loops[id]
            .blocks
            .iter()
            .flat_map(|&block| function.blocks[block].instructions.iter().copied())
    }

    /// Each block that may leave the loop, with an exit block that it leads to.
    pub fn exits(&self, function: &Function, id: Loop) -> Vec<(Block, Block)> {
        let edges = |&block: &Block| {
            function.blocks[block].terminator.successors().map(move |target| (block, target))
        };
        let mut exits: Vec<_> = self.loops[id]
            .blocks
            .iter()
            .flat_map(edges)
            .filter(|&(_, to)| !self.loops.contains(id, to))
            .collect();
        exits.sort();
        exits.dedup();
        exits
    }

    pub fn has_calls(&self, function: &Function, id: Loop) -> bool {
        self.instructions(function, id)
            .any(|value| matches!(function.op(value), Op::Call(_) | Op::Asm(_)))
    }

    /// Whether a new value would have to be saved round a call of the function to itself, for lack of registers.
    pub fn recurses(&self, function: &Function, id: Loop, context: &Context) -> bool {
        let calls_itself = |value| {
            direct_call(function, value).is_some_and(|(_, callee)| callee == context.symbol)
        };
        context.is_short_of_registers() && self.instructions(function, id).any(calls_itself)
    }

    /// Whether a block of the loop runs in every round that goes on to another.
    pub fn runs_every_round(&self, id: Loop, block: Block) -> bool {
        self.dominators.dominates(block, self.latch(id))
    }

    /// The block of a parameter or instruction that was there before the pass began.
    pub fn home(&self, value: Value) -> Option<Block> {
        self.homes.get(value).copied().flatten()
    }

    /// Whether a value is ready before the loop is entered. One made during the pass never counts.
    pub fn is_invariant(&self, function: &Function, id: Loop, value: Value) -> bool {
        let before =
            |home| home != self.header(id) && self.dominators.dominates(home, self.header(id));
        function.op(value).is_constant() || self.home(value).is_some_and(before)
    }

    /// For each loop, the values that it defines and the places beyond it that use them.
    pub fn outside_uses(&self, function: &Function) -> IdVec<Loop, Vec<(Site, Value)>> {
        let mut uses = IdVec::filled(Vec::new(), self.loops.count());
        for &block in &function.order {
            for_each_use_in(function, block, |site, value| {
                let around = self.home(value).into_iter().flat_map(|home| self.loops.around(home));
                around
                    .take_while(|&id| !self.loops.contains(id, block))
                    .for_each(|id| uses[id].push((site, value)));
            });
        }
        uses
    }
}

/// Where a value is used: by an instruction, or by the block's terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub block: Block,
    pub instruction: Option<Value>,
}

impl Site {
    pub fn end_of(block: Block) -> Site {
        Site { block, instruction: None }
    }

    pub fn replace(self, function: &mut Function, old: Value, new: Value) {
        let map = |operand| if operand == old { new } else { operand };
        match self.instruction {
            Some(user) => function.op_mut(user).map_operands(map),
            None => function.blocks[self.block].terminator.map_operands(map),
        }
    }
}

pub fn for_each_use_in(function: &Function, block: Block, mut visit: impl FnMut(Site, Value)) {
    for &user in &function.blocks[block].instructions {
        function
            .op(user)
            .for_each_operand(|value| visit(Site { block, instruction: Some(user) }, value));
    }
    function.blocks[block].terminator.for_each_operand(|value| visit(Site::end_of(block), value));
}

/// The first edge from one block to another.
pub fn edge_between(function: &Function, from: Block, to: Block) -> &Edge {
    function.blocks[from]
        .terminator
        .edges()
        .find(|edge| edge.target == to)
        .expect("the blocks are joined")
}

pub fn edge_between_mut(function: &mut Function, from: Block, to: Block) -> &mut Edge {
    function.blocks[from]
        .terminator
        .edges_mut()
        .find(|edge| edge.target == to)
        .expect("the blocks are joined")
}

/// Sends the edges from `sources` to `target` through one new block.
fn funnel(function: &mut Function, sources: &[Block], target: Block) {
    function.current_line = function.blocks[sources[0]].line;
    let between = function.add_block();
    let all_edges = sources.iter().flat_map(|&source| function.blocks[source].terminator.edges());
    let edges: Vec<Edge> = all_edges.filter(|edge| edge.target == target).cloned().collect();
    // Only the arguments that differ need a parameter, which would hide what they are.
    let mut arguments = edges[0].arguments.clone();
    let differ: Vec<usize> = (0..arguments.len())
        .filter(|&at| edges.iter().any(|edge| edge.arguments[at] != arguments[at]))
        .collect();
    for &at in &differ {
        arguments[at] = function.add_param(between, function.ty(arguments[at]));
    }
    function.at(between).jump(target, arguments);
    for &source in sources {
        for edge in
            function.blocks[source].terminator.edges_mut().filter(|edge| edge.target == target)
        {
            *edge = Edge {
                target: between,
                arguments: differ.iter().map(|&at| edge.arguments[at]).collect(),
            };
        }
    }
}
