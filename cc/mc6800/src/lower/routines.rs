//! Operations that a library routine does: in the main line a private one, picked by the true widths
//! of the operands, and elsewhere the one with libgcc's name. docs/mc6800.md lists the conventions.

use kiln_ir::{BinaryOp, Condition, Op, UnaryOp, Value};

use super::bytes::{as_number, number, significant};
use super::shifts::Shift;
use super::{Bytes, Lowering, word};
use crate::address::{Address, Base};
use crate::code::Goal;
use crate::mir::{Byte, Call, Memory, Place, Target};

/// The library functions that have a private routine.
pub const STRING_FUNCTIONS: [&str; 7] =
    ["memcpy", "memmove", "memset", "strcpy", "memcmp", "strcmp", "strlen"];

/// The operands of a private routine, each least significant byte first. An empty one is unused.
#[derive(Default)]
pub struct Operands<'a> {
    /// Goes at the start of the scratch bytes.
    pub scratch: &'a [Byte],
    pub x: &'a [Byte],
    /// B, then A.
    pub accumulators: &'a [Byte],
}

fn scratch(offset: usize) -> Memory {
    Memory::fixed(Address::from(Base::Scratch).plus(offset as i32))
}

impl Lowering<'_> {
    /// Calls a private routine, and returns what it leaves in B and A.
    pub(super) fn routine(&mut self, name: &'static str, operands: Operands, pure: bool) -> Bytes {
        self.write_scratch(operands.scratch);
        let mut call = Call { pure, ..Call::new(Target::Routine(Base::Routine(name).into())) };
        call.inputs.acc =
            [operands.accumulators.get(1).copied(), operands.accumulators.first().copied()];
        call.inputs.x = (!operands.x.is_empty()).then(|| word(operands.x));
        let [a, b] = [self.out.new_cell(), self.out.new_cell()];
        call.outputs.acc = [Some(a), Some(b)];
        self.emit_call(call);
        vec![Byte::Cell(b), Byte::Cell(a)]
    }

    pub(super) fn write_scratch(&mut self, bytes: &[Byte]) {
        for (offset, &byte) in bytes.iter().rev().enumerate() {
            self.put(Place::Memory(scratch(offset)), byte);
        }
    }

    pub(super) fn read_scratch(&mut self, offsets: std::ops::Range<usize>) -> Bytes {
        let mut bytes: Bytes = offsets.map(|offset| self.fetch(scratch(offset))).collect();
        bytes.reverse();
        bytes
    }

    /// Calls a routine on two 32-bit operands.
    fn wide_routine(&mut self, name: &'static str, left: &[Byte], right: &[Byte]) -> Bytes {
        self.routine(
            name,
            Operands { scratch: left, x: &right[2..], accumulators: &right[..2] },
            true,
        )
    }

    /// The operands of a commutative routine, with the later result, which may still be in the scratch
    /// bytes, on the left.
    fn latest_first(&mut self, left: Value, right: Value) -> [Bytes; 2] {
        let mut operands = [self.bytes(left), self.bytes(right)];
        let age = |value: Value, bytes: &Bytes| {
            let computed = matches!(self.ir.op(value), Op::Binary { .. } | Op::Unary { .. });
            bytes[0].as_cell().filter(|_| computed)
        };
        if age(right, &operands[1]) > age(left, &operands[0]) {
            operands.reverse();
        }
        operands
    }

    fn fits_signed_word(&self, value: Value, bytes: &[Byte]) -> bool {
        match *self.ir.op(value) {
            Op::Unary { op: UnaryOp::SignExtend, value } => self.size(value) <= 2,
            _ => {
                significant(bytes) <= 1
                    || self.ir.as_signed(value).is_some_and(|n| i16::try_from(n).is_ok())
            }
        }
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value) -> Bytes {
        let (mut a, mut b) = (self.bytes(left), self.bytes(right));
        let size = a.len();
        if !self.instance.main_line {
            let operands = [a, b].map(|bytes| self.resize(bytes, size.max(2), false));
            let name = if size == 4 { "__mulsi3" } else { "__mulhi3" };
            return self.library_call(name, &operands, size.max(2))[..size].to_vec();
        }
        let signed_words = self.fits_signed_word(left, &a) && self.fits_signed_word(right, &b);
        // The narrower operand, or else the one more likely to be in them, goes in the accumulators.
        if (significant(&b), a[0].as_cell()) > (significant(&a), b[0].as_cell()) {
            std::mem::swap(&mut a, &mut b);
        }
        // Small code is better off with one routine for all widths.
        let least = if self.goal == Goal::Size { size.min(2) } else { 1 };
        let mut call = |name, x: &[Byte], accumulators: &[Byte], high: std::ops::Range<usize>| {
            let low = self.routine(name, Operands { x, accumulators, ..Operands::default() }, true);
            [low, self.read_scratch(high)].concat()
        };
        let product = match (size, significant(&a).max(least), significant(&b).max(least)) {
            (_, 1, 1) => call("__mul8", &[], &[b[0], a[0]], 0..0),
            (2, _, 1) => call("__mul16x8", &a, &b[..1], 0..0),
            (2, _, _) => call("__mul16", &a, &b, 0..0),
            (_, 2, 1) => call("__umul16x8", &a, &b[..1], 1..2),
            (_, 2, 2) => call("__umul16", &a, &b[..2], 0..2),
            _ if signed_words && left == right && least == 1 => {
                call("__ssquare16", &[], &a[..2], 0..2)
            }
            _ if signed_words => call("__smul16", &a, &b[..2], 0..2),
            _ => {
                self.wide_routine("__mul32", &a, &b);
                self.read_scratch(0..4)
            }
        };
        self.resize(product, size, false)
    }

    pub(super) fn divide(&mut self, op: BinaryOp, left: Value, right: Value) -> Bytes {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        let size = self.size(left);
        let operands = [left, right].map(|value| {
            let bytes = self.bytes(value);
            self.resize(bytes, size.max(2), signed)
        });
        let result = if self.instance.main_line {
            let known = self.divisions.get(&(signed, left, right)).cloned();
            let results = known.unwrap_or_else(|| self.divide_privately(&operands, signed));
            self.divisions.insert((signed, left, right), results.clone());
            results[usize::from(remainder)].clone()
        } else {
            let names = match signed {
                true => [["__divhi3", "__modhi3"], ["__divsi3", "__modsi3"]],
                false => [["__udivhi3", "__umodhi3"], ["__udivsi3", "__umodsi3"]],
            };
            self.library_call(names[size / 4][usize::from(remainder)], &operands, size.max(2))
        };
        self.resize(result, size, false)
    }

    /// The quotient and the remainder, each perhaps without its leading zeros.
    fn divide_privately(&mut self, [a, b]: &[Bytes; 2], signed: bool) -> [Bytes; 2] {
        let is_natural =
            |bytes: &Bytes| bytes[bytes.len() - 1].as_number().is_some_and(|top| top < 0x80);
        let signed = signed && !(is_natural(a) && is_natural(b));
        let least = if self.goal == Goal::Size { 2 } else { 1 };
        let widths =
            [a, b].map(|bytes| if signed { bytes.len() } else { significant(bytes).max(least) });
        let (name, divisor) = match widths {
            [1, 1] => {
                let both = self.routine(
                    "__udiv8",
                    Operands { accumulators: &[a[0], b[0]], ..Operands::default() },
                    true,
                );
                return [vec![both[0]], vec![both[1]]];
            }
            [2, 1] => ("__udiv16x8", &b[..1]),
            [1 | 2, 2] => (if signed { "__sdiv16" } else { "__udiv16" }, &b[..2]),
            _ => {
                self.wide_routine(if signed { "__sdiv32" } else { "__udiv32" }, a, b);
                return [self.read_scratch(0..4), self.read_scratch(4..8)];
            }
        };
        let remainder = self.routine(
            name,
            Operands { x: a, accumulators: divisor, ..Operands::default() },
            true,
        );
        [self.read_scratch(0..2), remainder[..divisor.len()].to_vec()]
    }

    pub(super) fn shift_by_routine(&mut self, bytes: &[Byte], count: Byte, shift: Shift) -> Bytes {
        let name = match shift {
            Shift::Left => "__shl32",
            Shift::Right => "__lshr32",
            Shift::SignedRight => "__ashr32",
        };
        self.routine(
            name,
            Operands { scratch: bytes, accumulators: &[count], ..Operands::default() },
            true,
        );
        self.read_scratch(0..4)
    }

    pub(super) fn float_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Bytes {
        let (private, public) = match op {
            BinaryOp::FAdd => ("__fadd", "__addsf3"),
            BinaryOp::FSub => ("__fsub", "__subsf3"),
            BinaryOp::FMul => ("__fmul", "__mulsf3"),
            _ => ("__fdiv", "__divsf3"),
        };
        let operands = if op.is_commutative() {
            self.latest_first(left, right)
        } else {
            [self.bytes(left), self.bytes(right)]
        };
        if !self.instance.main_line {
            return self.library_call(public, &operands, 4);
        }
        self.wide_routine(private, &operands[0], &operands[1]);
        self.read_scratch(0..4)
    }

    /// Reduces a comparison of floats to one of two bytes.
    pub(super) fn float_comparison(
        &mut self,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> (Condition, [Bytes; 2]) {
        use Condition::*;
        if !self.instance.main_line {
            let (name, test) = match condition {
                FEq => ("__eqsf2", Eq),
                FNe => ("__nesf2", Ne),
                FLt => ("__ltsf2", SLt),
                FLe => ("__lesf2", SLe),
                FGt => ("__gtsf2", SGt),
                _ => ("__gesf2", SGe),
            };
            let operands = [self.bytes(left), self.bytes(right)];
            return (test, [self.library_call(name, &operands, 1), number(0, 1)]);
        }
        let [a, b] = if condition == FGe { [right, left] } else { [left, right] }
            .map(|value| self.bytes(value));
        let order = self.wide_routine("__fcmp", &a, &b)[..1].to_vec();
        let (test, code) = match condition {
            FLt => (Eq, 0),
            FEq => (Eq, 1),
            FNe => (Ne, 1),
            FGt => (Eq, 2),
            _ => (ULt, 2),
        };
        (test, [order, number(code, 1)])
    }

    pub(super) fn integer_to_float(&mut self, integer: &[Byte], signed: bool) -> Bytes {
        let signed = signed || as_number(&integer[3..]) == Some(0);
        let names =
            if signed { ["__ffroms32", "__floatsisf"] } else { ["__ffromu32", "__floatunsisf"] };
        self.convert(names, integer)
    }

    pub(super) fn float_to_integer(&mut self, float: &[Byte], signed: bool) -> Bytes {
        self.convert(["__fto32", if signed { "__fixsfsi" } else { "__fixunssfsi" }], float)
    }

    fn convert(&mut self, [private, public]: [&'static str; 2], operand: &[Byte]) -> Bytes {
        if !self.instance.main_line {
            return self.library_call(public, &[operand.to_vec()], 4);
        }
        self.routine(private, Operands { scratch: operand, ..Operands::default() }, true);
        self.read_scratch(0..4)
    }

    /// Does a call to the C library's function `name` by a private routine, if there is one.
    pub(super) fn string_routine(&mut self, name: &str, arguments: &[Bytes]) -> Option<Bytes> {
        if !self.instance.main_line || arguments.iter().any(|argument| argument.len() != 2) {
            return None;
        }
        let (routine, scratch, x, accumulators): (_, &[Byte], &[Byte], &[Byte]) =
            match (name, arguments) {
                ("memcpy", [to, from, size]) => ("__copy", to, from, size),
                ("memmove", [to, from, size]) => ("__move", to, from, size),
                ("memset", [to, byte, size]) => ("__fill", size, to, &byte[..1]),
                ("strcpy", [to, from]) => ("__copy_string", to, from, &[]),
                ("memcmp", [a, b, size]) => ("__compare", a, b, size),
                ("strcmp", [a, b]) => ("__compare_strings", a, b, &[]),
                ("strlen", [string]) => ("__length", &[], string, &[]),
                _ => return None,
            };
        let only_reads = matches!(name, "memcmp" | "strcmp" | "strlen");
        let result = self.routine(routine, Operands { scratch, x, accumulators }, only_reads);
        Some(if only_reads { result } else { arguments[0].clone() })
    }
}
