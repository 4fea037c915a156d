//! Random branches, switches and loops.

use kiln_ir::*;

use crate::body::Body;

impl Body<'_> {
    pub fn block_with_params(&mut self, most: usize) -> Block {
        let block = self.function.add_block();
        for _ in 0..self.choices.below(most) {
            self.function.add_param(block, self.choices.ty(self.module.layout));
        }
        block
    }

    pub fn edge(&mut self, target: Block) -> Edge {
        let params = self.function.blocks[target].params.clone();
        Edge {
            target,
            arguments: params
                .into_iter()
                .map(|param| self.value(self.function.ty(param)))
                .collect(),
        }
    }

    pub fn enter(&mut self, block: Block) {
        self.block = block;
        self.visible.extend(&self.function.blocks[block].params);
    }

    /// An edge to `join`: direct, through a new block, or not arriving because that block returns.
    pub fn arm(&mut self, depth: u32, join: Block) -> Edge {
        if self.choices.below(3) == 0 {
            return self.edge(join);
        }
        let (before, scope, first) = (self.block, self.visible.len(), self.function.add_block());
        let ring = self.ring;
        self.block = first;
        self.statements(depth, 5);
        if self.function.result != Type::I64 && self.choices.below(5) == 4 {
            self.leave(false);
        } else {
            let edge = self.edge(join);
            self.at().terminate(Terminator::Jump(edge));
        }
        self.visible.truncate(scope);
        (self.block, self.ring) = (before, ring);
        Edge::to(first)
    }

    pub fn choose(&mut self, depth: u32) {
        let join = self.block_with_params(4);
        let (if_true, if_false, condition) =
            (self.arm(depth, join), self.arm(depth, join), self.condition());
        self.at().terminate(Terminator::branch(condition, if_true, if_false));
        self.enter(join);
    }

    pub fn switch(&mut self, depth: u32) {
        let (join, subject) = (self.block_with_params(3), self.any_value());
        let (base, spread) = (self.choices.bits(), self.choices.among(&[7, 15, 63]));
        let low = self.at().binary_const(BinaryOp::And, subject, spread);
        let value = self.at().binary_const(BinaryOp::Add, low, base);
        let arms: Vec<_> = (0..=self.choices.below(5)).map(|_| self.arm(depth, join)).collect();
        let mut cases = std::collections::BTreeMap::new();
        for _ in 0..self.choices.below(14) {
            let number = base.wrapping_add(self.choices.below(spread as usize) as u64)
                & self.function.ty(value).mask();
            cases.insert(number, arms[self.choices.below(arms.len())].clone());
        }
        let (cases, default) = (cases.into_iter().collect(), self.arm(depth, join));
        self.at().terminate(Terminator::switch(value, cases, default));
        self.enter(join);
    }

    /// A loop of three rounds, which also steps a pointer.
    pub fn repeat(&mut self, depth: u32) {
        let header = self.block_with_params(8);
        let (mut edge, start) = (self.edge(header), self.choices.among(&self.regions));
        self.visible.extend(&self.function.blocks[header].params);
        let counter = self.function.add_param(header, self.choices.ty(self.module.layout));
        let pointer = self.function.add_param(header, self.function.pointer());
        let node = self.function.add_param(header, self.function.pointer());
        edge.arguments.extend([
            self.function.constant(self.function.ty(counter), 3),
            start,
            self.ring,
        ]);
        self.at().terminate(Terminator::Jump(edge));
        self.block = header;
        let (left, next) = (
            self.at().binary_const(BinaryOp::Add, counter, u64::MAX),
            self.function.at(self.block).offset_const(pointer, self.choices.among(&[2, 4])),
        );
        self.ring = node;
        self.statements(depth, 7);
        self.ring = self.function.at(self.block).load(
            self.module.layout.pointer,
            node,
            Access::aligned(self.machine.model.max_align),
        );
        let loaded = self.at().load(Type::I16, pointer, Access::aligned(1));
        self.visible.push(loaded);
        let (mut again, exit) = (self.edge(header), self.function.add_block());
        again.arguments.truncate(again.arguments.len() - 3);
        for (argument, param) in
            again.arguments.iter_mut().zip(self.function.blocks[header].params.clone())
        {
            if self.choices.below(2) == 1 {
                let amount = self.right_operand(self.function.ty(param));
                *argument = self.at().binary(BinaryOp::Add, param, amount);
            }
        }
        again.arguments.extend([left, next, self.ring]);
        let zero = self.function.constant(self.function.ty(counter), 0);
        let condition = self.choices.among(&[Condition::Ne, Condition::SGt, Condition::UGt]);
        let more = self.at().compare(condition, left, zero);
        self.at().terminate(Terminator::branch(more, again, Edge::to(exit)));
        self.block = exit;
    }
}
