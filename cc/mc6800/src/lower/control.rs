//! Edges, branches and jump tables.

use kiln_ir::{BinaryOp, BlockData, Condition, Op, Terminator, Value};
use kiln_isa::mc6800::Op::*;

use super::bytes::{Carry, as_number, number};
use super::comparisons::{Comparison, reduce};
use super::shifts::Shift;
use super::{Bytes, Lowering, word};
use crate::address::{Address, Base};
use crate::mir::{Byte, Edge, Kind, Location, Memory, Operand, Place, Test};

/// How deep a tree of `and` and `or` is turned into branches.
const DEEPEST_CONDITION: usize = 8;

impl Lowering<'_> {
    /// An edge that passes arguments, by way of a block of its own.
    pub(super) fn edge(&mut self, to: usize, arguments: &[Byte], frequency: f32) -> Edge {
        let (edge, current) = (self.new_block(frequency), self.current);
        self.current = edge.to;
        self.jump(to, arguments);
        self.current = current;
        edge
    }

    fn arguments(&mut self, edge: &kiln_ir::Edge) -> Bytes {
        edge.arguments.iter().flat_map(|&argument| self.bytes(argument)).collect()
    }

    fn lower_edge(&mut self, edge: &kiln_ir::Edge, frequency: f32) -> Edge {
        let arguments = self.arguments(edge);
        self.edge(self.blocks[edge.target], &arguments, frequency)
    }

    pub(super) fn branch(&mut self, test: Test, args: &[Byte], edges: [Edge; 2]) {
        self.finish_block(Kind::Branch(test), args, edges.to_vec());
    }

    pub(super) fn terminator(&mut self, block: &BlockData, frequencies: &[f32]) {
        match &block.terminator {
            Terminator::Jump(edge) => {
                let arguments = self.arguments(edge);
                self.jump(self.blocks[edge.target], &arguments);
            }
            Terminator::Branch { condition, if_true, if_false, .. } => {
                let edges = [
                    self.lower_edge(if_true, frequencies[0]),
                    self.lower_edge(if_false, frequencies[1]),
                ];
                if self.branch_on_shifted_bit(block, *condition, edges).is_none() {
                    self.branch_on(block, *condition, edges, 0);
                }
            }
            Terminator::Switch { value, cases, .. } => self.switch(*value, cases),
            Terminator::Return(value) => self.leave(*value),
            Terminator::Unreachable => self.finish_block(Kind::Stop, &[], Vec::new()),
        }
    }

    fn branch_on(
        &mut self,
        block: &BlockData,
        condition: Value,
        [yes, no]: [Edge; 2],
        depth: usize,
    ) {
        let is_near = self.uses[condition] == 1 || block.instructions.contains(&condition);
        match *self.ir.op(condition) {
            Op::Compare { .. } if is_near => {
                let (comparison, negated) = self.comparisons[&condition].clone();
                self.branch_on_comparison(comparison, if negated { [no, yes] } else { [yes, no] });
            }
            Op::Binary { op: BinaryOp::Xor, left, right, .. }
                if self.ir.as_const(right) == Some(1) && depth < DEEPEST_CONDITION =>
            {
                self.branch_on(block, left, [no, yes], depth + 1);
            }
            Op::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right, .. }
                if is_near && depth < DEEPEST_CONDITION =>
            {
                let next = self.new_block(0.7 * self.frequency());
                self.branch_on(
                    block,
                    left,
                    if op == BinaryOp::And { [next, no] } else { [yes, next] },
                    depth + 1,
                );
                self.current = next.to;
                self.branch_on(block, right, [yes, no], depth + 1);
            }
            _ => {
                let truth = self.bytes(condition)[0];
                self.branch_on_comparison(
                    reduce(Condition::Eq, vec![truth], number(0, 1)).0,
                    [no, yes],
                );
            }
        }
    }

    fn branch_on_comparison(&mut self, comparison: Comparison, [yes, no]: [Edge; 2]) {
        match comparison {
            Comparison::Known(holds) => self.jump(if holds { yes.to } else { no.to }, &[]),
            Comparison::Equal(pairs) => {
                let chunks: Vec<_> = pairs.chunks(2).collect();
                for (index, &chunk) in chunks.iter().enumerate() {
                    let next =
                        if index + 1 == chunks.len() { yes } else { self.new_block(yes.frequency) };
                    self.branch_on_equality(chunk, [next, no]);
                    self.current = next.to;
                }
            }
            Comparison::Less { left, right, signed, or_equal } => {
                let top = left.len() - 1;
                let tops = [left[top], right[top]];
                let (test, args) = match (top, signed, or_equal, tops[1].as_number()) {
                    (0, true, _, Some(0)) => (Test::Compare(Bmi), tops),
                    (0, false, _, Some(1)) => (Test::Compare(Beq), [tops[0], Byte::ZERO]),
                    (0, false, _, Some(0x80)) => (Test::Compare(Bpl), [tops[0], Byte::ZERO]),
                    (0, true, _, _) => (Test::Compare(if or_equal { Ble } else { Blt }), tops),
                    (0, false, _, _) => (Test::Compare(if or_equal { Bls } else { Bcs }), tops),
                    _ => {
                        self.subtract_with(&left[..top], &right[..top], Carry::Known(or_equal));
                        (Test::Borrow(if signed { Blt } else { Bcs }), tops)
                    }
                };
                self.branch(test, &args, [yes, no]);
            }
        }
    }

    fn branch_on_equality(&mut self, pairs: &[[Byte; 2]], [yes, no]: [Edge; 2]) {
        match *pairs {
            [[low, other_low], [high, other_high]] => {
                self.branch(Test::WordsEqual, &[high, low, other_high, other_low], [yes, no]);
            }
            _ => match self.masked(pairs[0]) {
                Some([byte, mask]) if mask == Byte::number(0x80) => {
                    self.branch(Test::Compare(Bpl), &[byte, Byte::ZERO], [yes, no]);
                }
                Some(operands) => self.branch(Test::Bits, &operands, [no, yes]),
                None => self.branch(Test::Compare(Beq), &pairs[0], [yes, no]),
            },
        }
    }

    /// The operands of a recent `and`, if `pair` is its result and zero.
    fn masked(&self, [result, other]: [Byte; 2]) -> Option<[Byte; 2]> {
        let result = Place::Cell(result.as_cell().filter(|_| other == Byte::ZERO)?);
        let op = self.out.blocks[self.current]
            .ops
            .iter()
            .rev()
            .take(32)
            .find(|op| op.result == result)?;
        (op.kind == Kind::And).then(|| Some([op.args[0].as_byte()?, op.args[1].as_byte()?]))?
    }

    /// Branches on the carry, if the condition is the bit that a shift in this block throws out.
    fn branch_on_shifted_bit(
        &mut self,
        block: &BlockData,
        condition: Value,
        [yes, no]: [Edge; 2],
    ) -> Option<()> {
        let (tested, mask, clear) = match self.comparisons.get(&condition)? {
            (Comparison::Equal(pairs), negated) if pairs.len() == 1 => {
                let [byte, mask] = self.masked(pairs[0])?;
                (byte, mask.as_number()?, !negated)
            }
            (Comparison::Less { left, right, signed, .. }, negated) => {
                match (&left[..], as_number(right)?, signed) {
                    (&[byte], 0, true) => (byte, 0x80, *negated),
                    (&[byte], 0x80, false) => (byte, 0x80, !negated),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let mut needed_here = Vec::new();
        for &value in block.instructions.iter().rev().take(8) {
            if let Some((operand, shift, 1)) =
                self.as_shift(value).filter(|_| !needed_here.contains(&value))
            {
                let bytes = self.bytes(operand);
                let falls_out = if shift == Shift::Left {
                    (bytes[bytes.len() - 1], 0x80)
                } else {
                    (bytes[0], 1)
                };
                if falls_out == (tested, mask)
                    && self.limit(tested) & mask != 0
                    && !self.is_passed_by(block, value)
                {
                    let (shifted, _) = self.shift_once(&bytes, shift);
                    self.define(value, shifted);
                    self.branch(Test::Carry, &[], if clear { [no, yes] } else { [yes, no] });
                    return Some(());
                }
            }
            self.ir.op(value).for_each_operand(|operand| needed_here.push(operand));
        }
        None
    }

    fn is_passed_by(&self, block: &BlockData, value: Value) -> bool {
        block.terminator.edges().any(|edge| edge.arguments.contains(&value))
    }

    /// The optimizer leaves only switches on every number from zero up, with the range checked.
    fn switch(&mut self, value: Value, cases: &[(u64, kiln_ir::Edge)]) {
        let share = self.frequency() / cases.len() as f32;
        let mut cases: Vec<_> = cases.iter().collect();
        cases.sort_by_key(|(case, _)| *case);
        let edges = cases.into_iter().map(|(_, edge)| self.lower_edge(edge, share)).collect();
        let index = self.bytes(value);
        self.jump_through_table(index, edges);
    }

    fn jump_through_table(&mut self, index: Bytes, edges: Vec<Edge>) {
        let table = Address::from(Base::Table(self.id, self.tables));
        let index = self.resize(index, if edges.len() <= 128 { 1 } else { 2 }, false);
        let (doubled, _) = self.shift_once(&index, Shift::Left);
        let doubled = self.resize(doubled, 2, false);
        let pointer = word(&self.add(&doubled, &[Byte::ZERO, Byte::Imm(table.high())]));
        let at = Location::Indexed { pointer, offset: table.low(), object: Some(table.base) };
        self.emit(
            Kind::Table(self.tables),
            Place::Nowhere,
            vec![Operand::Memory(Memory { at, volatile: false })],
        );
        self.out.blocks[self.current].edges = edges;
        self.tables += 1;
    }
}
