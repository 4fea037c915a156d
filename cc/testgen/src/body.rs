//! One random function: its statements and its arithmetic.

use kiln_ir::*;

use crate::{Choices, MEMORY_BYTES, Machine};

pub(crate) struct Body<'a> {
    pub machine: Machine,
    pub module: &'a Module,
    pub symbol: Symbol,
    pub choices: &'a mut Choices,
    pub function: Function,
    pub block: Block,
    /// The values whose definitions dominate the current block.
    pub visible: Vec<Value>,
    /// The addresses of initialized memory.
    pub regions: Vec<Value>,
    /// A node of the ring.
    pub ring: Value,
    pub first_node: Value,
}

impl Body<'_> {
    pub fn at(&mut self) -> Builder<'_> {
        self.function.at(self.block)
    }

    pub fn write(&mut self, is_main: bool) {
        self.add_region();
        self.statements(0, if is_main { 60 } else { 16 });
        if is_main {
            for offset in (0..2 * MEMORY_BYTES).step_by(8) {
                let region = self.regions[(offset / MEMORY_BYTES) as usize];
                let address = self.at().offset_const(region, (offset % MEMORY_BYTES).into());
                let value = self.at().load(Type::I64, address, Access::aligned(1));
                self.visible.push(value);
            }
        }
        self.leave(is_main);
    }

    pub fn leave(&mut self, with_everything: bool) {
        let ty = self.function.result;
        let count = if with_everything { self.visible.len() } else { self.choices.below(5) };
        let result = if count == 0 { self.value(ty) } else { self.digest(ty, count) };
        self.at().terminate(Terminator::Return(Some(result)));
    }

    /// Mixes the last `count` visible values.
    fn digest(&mut self, ty: Type, count: usize) -> Value {
        let mut sum = self.function.constant(ty, 0);
        let latest = self.visible[self.visible.len().saturating_sub(count)..].to_vec();
        for value in latest {
            let signed = self.choices.below(2) == 0;
            let mut builder = self.at();
            let (value, doubled) =
                (builder.resize(ty, value, signed), builder.binary_const(BinaryOp::Shl, sum, 1));
            let tripled = builder.binary(BinaryOp::Add, sum, doubled);
            sum = builder.binary(BinaryOp::Add, tripled, value);
        }
        sum
    }

    pub fn value(&mut self, ty: Type) -> Value {
        if self.visible.is_empty() || self.choices.below(5) == 4 {
            return self.function.constant(ty, self.choices.bits());
        }
        let reach = self.visible.len().min(self.choices.among(&[1, 4, 30]));
        let value = self.visible[self.visible.len() - 1 - self.choices.below(reach)];
        let signed = self.choices.below(2) == 0;
        self.at().resize(ty, value, signed)
    }

    pub fn any_value(&mut self) -> Value {
        let ty = self.choices.ty(self.module.layout);
        self.value(ty)
    }

    pub fn right_operand(&mut self, ty: Type) -> Value {
        if self.choices.below(2) == 0 {
            self.value(ty)
        } else {
            self.function.constant(ty, self.choices.bits())
        }
    }

    pub fn condition(&mut self) -> Value {
        let left = self.any_value();
        let right = self.right_operand(self.function.ty(left));
        let condition = self.choices.among_those(Condition::ALL, |it| !it.is_float());
        let truth = self.at().compare(condition, left, right);
        match self.choices.below(8) {
            6 => self.at().binary_const(BinaryOp::Xor, truth, 1),
            7 => {
                let other = self.condition();
                self.at().binary(BinaryOp::And, truth, other)
            }
            _ => truth,
        }
    }

    pub fn statements(&mut self, depth: u32, most: usize) {
        for _ in 0..self.choices.below(most) {
            match self.choices.below(if depth < 2 { 17 } else { 13 }) {
                9 | 10 => self.store(),
                11 => self.move_bytes(),
                13 => self.choose(depth + 1),
                14 => self.repeat(depth + 1),
                15 => self.switch(depth + 1),
                16 if self.module.symbols[self.symbol].name() != "main" => self.recurse(),
                kind => {
                    let value = self.expression(kind);
                    self.visible.push(value);
                }
            }
        }
    }

    fn expression(&mut self, kind: usize) -> Value {
        let ty = self.choices.ty(self.module.layout);
        match kind {
            4 if self.choices.below(3) == 2 => self.shift_and_test(ty),
            5 => {
                let truth = self.condition();
                self.at().unary(UnaryOp::ZeroExtend, ty, truth)
            }
            6 => {
                let (condition, a, b) = (self.condition(), self.value(ty), self.value(ty));
                self.at().select(condition, a, b)
            }
            7 | 8 => {
                let (address, align) = self.address(ty.bytes());
                self.at().load(ty, address, Access::aligned(align))
            }
            12 if !self.module.functions.is_empty() => self.call(),
            _ => self.binary(ty),
        }
    }

    fn binary(&mut self, ty: Type) -> Value {
        let (op, left) =
            (self.choices.among_those(BinaryOp::ALL, |it| !it.is_float()), self.value(ty));
        let right = match op {
            _ if op.is_integer_division() && ty == Type::I64 => return left,
            _ if (op.is_integer_division() || op == BinaryOp::Mul)
                && ty > self.machine.widest_product =>
            {
                return left;
            }
            _ if op.is_shift() && (ty == Type::I64 || self.choices.below(2) == 0) => {
                self.function.constant(Type::I8, self.choices.below(ty.bits() as usize) as u64)
            }
            _ if op.is_shift() => {
                let count = self.value(Type::I8);
                self.at().binary_const(BinaryOp::And, count, (ty.bits() - 1).into())
            }
            // Neither zero nor -1.
            _ if op.is_integer_division() => {
                let divisor = self.right_operand(ty);
                let even = self.at().binary_const(BinaryOp::And, divisor, !1);
                self.at().binary_const(BinaryOp::Or, even, 2)
            }
            _ => self.right_operand(ty),
        };
        self.at().binary(op, left, right)
    }

    /// Tests the bit that a shift drops, as a CRC does.
    fn shift_and_test(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        let (op, bit) = self.choices.among(&[
            (BinaryOp::Shl, ty.sign_bit()),
            (BinaryOp::Shr, 1),
            (BinaryOp::Sar, 1),
        ]);
        let (zero, bits) = (self.function.constant(ty, 0), self.choices.bits());
        let condition = self.choices.among(&[Condition::Eq, Condition::Ne, Condition::SLt]);
        let mut builder = self.at();
        let (masked, shifted) =
            (builder.binary_const(BinaryOp::And, value, bit), builder.binary_const(op, value, 1));
        let truth = builder.compare(
            condition,
            if condition == Condition::SLt { value } else { masked },
            zero,
        );
        let [a, b] =
            [bits, bits >> 1].map(|bits| builder.binary_const(BinaryOp::Xor, shifted, bits));
        builder.select(truth, a, b)
    }
}
