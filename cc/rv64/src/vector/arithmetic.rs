//! Arithmetic, comparisons and conversions on vectors.

use super::lower::{Lowering, SMALL};
use super::{Argument, Vector};
use kiln_ir::vector::{NodeId, Operation};
use kiln_ir::{BinaryOp, Condition, UnaryOp};

/// A rounding mode.
const TOWARD_ZERO: i64 = 1;

/// The mnemonic, and whether there is a form with a small number on the right.
pub fn mnemonic(operation: Operation) -> (&'static str, bool) {
    match operation {
        Operation::Minimum { signed } => (if signed { "min" } else { "minu" }, false),
        Operation::Maximum { signed } => (if signed { "max" } else { "maxu" }, false),
        Operation::Plain(op) => match op {
            BinaryOp::Add => ("add", true),
            BinaryOp::Sub => ("sub", false),
            BinaryOp::Mul => ("mul", false),
            BinaryOp::SDiv => ("div", false),
            BinaryOp::UDiv => ("divu", false),
            BinaryOp::SRem => ("rem", false),
            BinaryOp::URem => ("remu", false),
            BinaryOp::And => ("and", true),
            BinaryOp::Or => ("or", true),
            BinaryOp::Xor => ("xor", true),
            BinaryOp::Shl => ("sll", true),
            BinaryOp::Shr => ("srl", true),
            BinaryOp::Sar => ("sra", true),
            BinaryOp::FAdd => ("fadd", false),
            BinaryOp::FSub => ("fsub", false),
            BinaryOp::FMul => ("fmul", false),
            BinaryOp::FDiv => ("fdiv", false),
        },
    }
}

impl Lowering<'_> {
    pub(super) fn binary(
        &mut self,
        operation: Operation,
        left: NodeId,
        right: NodeId,
        bits: u32,
    ) -> Vector {
        let (name, has_number_form) = mnemonic(operation);
        let op = if let Operation::Plain(op) = operation { Some(op) } else { None };
        // Only the right operand can be a scalar.
        let reversed = match op {
            Some(BinaryOp::Sub) => Some("rsub"),
            Some(BinaryOp::FSub) => Some("frsub"),
            Some(BinaryOp::FDiv) => Some("frdiv"),
            _ => op.is_none_or(BinaryOp::is_commutative).then_some(name),
        };
        let (name, left, right) = match reversed.filter(|_| self.as_splat(left).is_some()) {
            Some(reversed) => (reversed, right, left),
            None => (name, left, right),
        };
        let numbers = match op {
            Some(op) if op.is_shift() => 0..32,
            _ if has_number_form || name == "rsub" => SMALL,
            _ => 0..0,
        };
        let (left, (form, right)) = (self.vector(left), self.operand(right, numbers));
        self.define(format!("v{name}.v{form}"), Some(bits), bits, &[left, right])
    }

    pub(super) fn compare(&mut self, condition: Condition, left: NodeId, right: NodeId) -> Vector {
        use Condition::*;
        let bits = self.nodes[left].ty.bits();
        // With a scalar, every order but an integer's "at least" exists; between vectors, only the lesser ones.
        let takes_scalar =
            |condition, id| self.as_splat(id).is_some() && !matches!(condition, SGe | UGe);
        let (swaps, with_scalar) =
            match (takes_scalar(condition, right), takes_scalar(condition.swapped(), left)) {
                (true, _) => (false, true),
                (_, true) => (true, true),
                _ => (matches!(condition, SGt | SGe | UGt | UGe | FGt | FGe), false),
            };
        let (condition, left, right) =
            if swaps { (condition.swapped(), right, left) } else { (condition, left, right) };
        let name = match condition {
            Eq | Ne => format!("s{condition}"),
            ULt | ULe | UGt | UGe => format!("s{}u", &condition.to_string()[1..]),
            _ => condition.to_string(),
        };
        let left = self.vector(left);
        let numbers = if matches!(condition, SLt | ULt) { 0..0 } else { SMALL };
        let (form, right) =
            if with_scalar { self.operand(right, numbers) } else { ('v', self.vector(right)) };
        self.define(format!("vm{name}.v{form}"), Some(bits), 1, &[left, right])
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: NodeId, bits: u32) -> Vector {
        let (from, mut source) = (self.nodes[operand].ty.bits(), self.vector(operand));
        let conversion = match op {
            UnaryOp::Truncate => {
                for half in [32, 16].into_iter().filter(|&half| bits < half && half < from) {
                    source =
                        Argument::Vector(self.define("vncvt.x.x.w", Some(half), half, &[source]));
                }
                return self.define("vncvt.x.x.w", Some(bits), bits, &[source]);
            }
            UnaryOp::ZeroExtend | UnaryOp::SignExtend => {
                return self.define(
                    format!("v{op}.vf{}", bits / from),
                    Some(bits),
                    bits,
                    &[source],
                );
            }
            UnaryOp::Bitcast => return self.define("vmv.v.v", Some(bits), bits, &[source]),
            UnaryOp::FloatNegate => return self.define("vfneg.v", Some(bits), bits, &[source]),
            UnaryOp::SignedToFloat => "f.x",
            UnaryOp::UnsignedToFloat => "f.xu",
            UnaryOp::FloatToSigned => "x.f",
            UnaryOp::FloatToUnsigned => "xu.f",
            UnaryOp::FloatResize => "f.f",
        };
        let mnemonic = match (from, bits) {
            (32, 32) | (64, 64) => format!("vfcvt.{conversion}.v"),
            (32, 64) => format!("vfwcvt.{conversion}.v"),
            _ => format!("vfncvt.{conversion}.w"),
        };
        // QEMU 7.2 aborts on the conversions that name their rounding, so the mode is set round them.
        let truncates = matches!(op, UnaryOp::FloatToSigned | UnaryOp::FloatToUnsigned);
        if truncates {
            self.push("fsrmi", None, &[Argument::Scratch, Argument::Number(TOWARD_ZERO)]);
        }
        let result = self.define(mnemonic, Some(from.min(bits)), bits, &[source]);
        if truncates {
            self.push("fsrm", None, &[Argument::Scratch]);
        }
        result
    }
}
