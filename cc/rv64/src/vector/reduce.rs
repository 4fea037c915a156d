//! Sums, minima, maxima and bitwise totals across the rounds of a loop.

use super::arithmetic::mnemonic;
use super::lower::Lowering;
use super::{Argument, Scalar};
use kiln_ir::vector::{Lanes, Node, NodeId, Operation};
use kiln_ir::{BinaryOp, Type, Value};

impl Lowering<'_> {
    /// The factors of a product that only a sum uses, and so can multiply as it adds.
    pub(super) fn fused(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        let Lanes::Binary(Operation::Plain(BinaryOp::Mul | BinaryOp::FMul), left, right) =
            self.nodes[id].lanes
        else {
            return None;
        };
        let mut users = self.nodes.iter().filter(|node| node.lanes.operands().contains(&id));
        let is_sum = |node: &Node| {
            matches!(
                node.lanes,
                Lanes::Reduce { operation: Operation::Plain(BinaryOp::Add | BinaryOp::FAdd), .. }
            )
        };
        (users.next().is_some_and(is_sum) && users.next().is_none()).then_some((left, right))
    }

    /// Keeps a partial result in each lane, and combines the lanes after the loop.
    pub(super) fn reduce(&mut self, operation: Operation, start: Value, value: NodeId, ty: Type) {
        let (bits, name) = (ty.bits(), mnemonic(operation).0);
        let (float, class) = if ty.is_float() { ("f", 'f') } else { ("", 'x') };
        let counts_twice =
            matches!(operation, Operation::Plain(BinaryOp::Add | BinaryOp::FAdd | BinaryOp::Xor));

        let mark = self.program.body.len();
        let partial = Argument::Vector(match counts_twice {
            true => self.define("vmv.v.i", Some(bits), bits, &[Argument::Number(0)]),
            false => self.splat(start, bits),
        });
        self.program.before.extend(self.program.body.drain(mark..));

        let (mnemonic, arguments) = if let Some((left, right)) = self.fused(value) {
            let (left, (form, right)) = (self.vector(left), self.operand(right, 0..0));
            (format!("v{float}macc.v{form}"), [partial, right, left])
        } else {
            let (form, value) = self.operand(value, 0..0);
            (format!("v{name}.v{form}"), [partial, partial, value])
        };
        self.push(mnemonic, Some(bits), &arguments);

        let mark = self.program.body.len();
        let first = if counts_twice {
            let start = self.input(start);
            Argument::Vector(self.define(
                format!("v{float}mv.s.{class}"),
                Some(bits),
                bits,
                &[start],
            ))
        } else {
            partial
        };
        let total = match name {
            "add" => "vredsum.vs".to_owned(),
            "fadd" => "vfredusum.vs".to_owned(),
            _ => format!("vred{name}.vs"),
        };
        self.push(total, Some(bits), &[first, partial, first]);
        let result = Argument::Scalar(Scalar::Output(self.results));
        self.push(format!("v{float}mv.{class}.s"), Some(bits), &[result, first]);
        self.program.after.extend(self.program.body.drain(mark..));
        self.results += 1;
    }
}
