//! RVV instructions for a kernel's nodes: their operands, the accesses, and the step to the next batch.

use super::arithmetic::mnemonic;
use super::{Argument, Instruction, Program, Scalar, Vector};
use kiln_ir::vector::{Kernel, Lanes, Node, NodeId, Progression};
use kiln_ir::{Function, Type, Value};

/// The numbers that an instruction can hold.
pub const SMALL: std::ops::Range<i64> = -16..16;

/// Also gives the outputs that hold the rounds still to go and the length of a batch.
pub fn lower(function: &Function, kernel: &Kernel) -> (Program, Scalar, Scalar) {
    let reductions = kernel.nodes.iter().filter(|node| matches!(node.lanes, Lanes::Reduce { .. }));
    let mut outputs: Vec<_> = reductions.map(|node| (node.ty, None)).collect();
    let (remaining, batch) = (Scalar::Output(outputs.len()), Scalar::Output(outputs.len() + 1));
    outputs.extend([(Type::I64, Some(kernel.rounds)), (Type::I64, None)]);
    let mut lowering = Lowering {
        function,
        nodes: &kernel.nodes,
        program: Program { outputs, ..Program::default() },
        vectors: vec![None; kernel.nodes.len()],
        cursors: Vec::new(),
        results: 0,
    };
    for (id, node) in kernel.nodes.iter().enumerate() {
        if !matches!(node.lanes, Lanes::Splat(_)) && lowering.fused(id).is_none() {
            lowering.vectors[id] = lowering.node(*node);
        }
    }
    lowering.advance(remaining, batch);
    (lowering.program, remaining, batch)
}

pub struct Lowering<'a> {
    pub function: &'a Function,
    pub nodes: &'a [Node],
    pub program: Program,
    /// By node. A splat has none, and is made wherever an instruction cannot take its scalar.
    vectors: Vec<Option<Vector>>,
    /// The registers that follow each progression from batch to batch.
    cursors: Vec<(Progression, Scalar)>,
    /// How many outputs the reductions have filled.
    pub results: usize,
}

impl Lowering<'_> {
    pub(super) fn push(
        &mut self,
        mnemonic: impl Into<String>,
        width: Option<u32>,
        arguments: &[Argument],
    ) {
        let (mnemonic, arguments) = (mnemonic.into(), arguments.to_vec());
        self.program.body.push(Instruction { mnemonic, width, defines: None, arguments });
    }

    /// Appends an instruction that makes a vector of elements of `bits`.
    pub(super) fn define(
        &mut self,
        mnemonic: impl Into<String>,
        width: Option<u32>,
        bits: u32,
        operands: &[Argument],
    ) -> Vector {
        let result = self.program.vectors.len();
        self.program.vectors.push(bits);
        let arguments = [&[Argument::Vector(result)], operands].concat();
        self.program.body.push(Instruction {
            mnemonic: mnemonic.into(),
            width,
            defines: Some(result),
            arguments,
        });
        result
    }

    pub(super) fn input(&mut self, value: Value) -> Argument {
        let inputs = &mut self.program.inputs;
        let index = inputs.iter().position(|&known| known == value).unwrap_or_else(|| {
            inputs.push(value);
            inputs.len() - 1
        });
        Argument::Scalar(Scalar::Input(index))
    }

    fn cursor(&mut self, progression: Progression) -> Scalar {
        if let Some(&(_, scalar)) = self.cursors.iter().find(|(known, _)| *known == progression) {
            return scalar;
        }
        self.program.outputs.push((self.function.ty(progression.first), Some(progression.first)));
        self.cursors.push((progression, Scalar::Output(self.program.outputs.len() - 1)));
        Scalar::Output(self.program.outputs.len() - 1)
    }

    pub(super) fn as_splat(&self, id: NodeId) -> Option<Value> {
        if let Lanes::Splat(value) = self.nodes[id].lanes { Some(value) } else { None }
    }

    /// A scalar as an operand, with the letter of its form. `numbers` are those that the instruction holds.
    fn scalar(&mut self, value: Value, numbers: std::ops::Range<i64>) -> (char, Argument) {
        match self.function.as_signed(value) {
            _ if self.function.ty(value).is_float() => ('f', self.input(value)),
            Some(number) if numbers.contains(&number) => ('i', Argument::Number(number)),
            _ => ('x', self.input(value)),
        }
    }

    pub(super) fn operand(
        &mut self,
        id: NodeId,
        numbers: std::ops::Range<i64>,
    ) -> (char, Argument) {
        match self.as_splat(id) {
            Some(value) => self.scalar(value, numbers),
            None => ('v', self.vector(id)),
        }
    }

    pub(super) fn splat(&mut self, value: Value, bits: u32) -> Vector {
        let (form, scalar) = self.scalar(value, SMALL);
        let float = if form == 'f' { "f" } else { "" };
        self.define(format!("v{float}mv.v.{form}"), Some(bits), bits, &[scalar])
    }

    pub(super) fn vector(&mut self, id: NodeId) -> Argument {
        Argument::Vector(match self.as_splat(id) {
            Some(value) => self.splat(value, self.nodes[id].ty.bits()),
            None => self.made(id),
        })
    }

    fn made(&self, id: NodeId) -> Vector {
        self.vectors[id].expect("operands come first")
    }

    fn node(&mut self, Node { ty, lanes }: Node) -> Option<Vector> {
        let bits = ty.bits();
        Some(match lanes {
            Lanes::Splat(value) => self.splat(value, bits),
            Lanes::Series(progression) => self.series(progression, bits),
            Lanes::Load { from, mask } => {
                let (form, arguments) = self.access(from, ty, mask);
                self.define(format!("vl{form}"), None, bits, &arguments)
            }
            Lanes::Store { to, value, mask } => {
                let (value, (form, arguments)) = (self.vector(value), self.access(to, ty, mask));
                self.push(format!("vs{form}"), None, &[&[value], &arguments[..]].concat());
                return None;
            }
            Lanes::Binary(operation, a, b) if ty == Type::Bool => {
                let masks = [self.vector(a), self.vector(b)];
                self.define(format!("vm{}.mm", mnemonic(operation).0), None, 1, &masks)
            }
            Lanes::Binary(operation, left, right) => self.binary(operation, left, right, bits),
            Lanes::Unary(op, operand) => self.unary(op, operand, bits),
            Lanes::Compare(condition, left, right) => self.compare(condition, left, right),
            Lanes::Not(mask) => {
                self.define("vmnot.m", None, 1, &[Argument::Vector(self.made(mask))])
            }
            Lanes::Select(mask, if_true, if_false) => {
                let (if_false, (form, if_true)) =
                    (self.vector(if_false), self.operand(if_true, SMALL));
                let float = if form == 'f' { "f" } else { "" };
                let arguments = [if_false, if_true, Argument::Selector(self.made(mask))];
                self.define(format!("v{float}merge.v{form}m"), Some(bits), bits, &arguments)
            }
            Lanes::Reduce { operation, start, value } => {
                self.reduce(operation, start, value, ty);
                return None;
            }
        })
    }

    fn series(&mut self, progression: Progression, bits: u32) -> Vector {
        let mut lanes = self.define("vid.v", Some(bits), bits, &[]);
        if self.function.as_const(progression.step) != Some(1) {
            let step = self.input(progression.step);
            lanes = self.define("vmul.vx", Some(bits), bits, &[Argument::Vector(lanes), step]);
        }
        let first = Argument::Scalar(self.cursor(progression));
        self.define("vadd.vx", Some(bits), bits, &[Argument::Vector(lanes), first])
    }

    /// The end of an access's mnemonic, and its arguments after the vector.
    fn access(
        &mut self,
        addresses: Progression,
        ty: Type,
        mask: Option<NodeId>,
    ) -> (String, Vec<Argument>) {
        let is_strided = self.function.as_const(addresses.step) != Some(ty.bytes().into());
        let mut arguments = vec![Argument::Address(self.cursor(addresses))];
        arguments.extend(is_strided.then(|| self.input(addresses.step)));
        arguments.extend(mask.map(|mask| Argument::Mask(self.made(mask))));
        (format!("{}e{}.v", if is_strided { "s" } else { "" }, ty.bits()), arguments)
    }

    /// Counts a batch off, and moves every cursor past it.
    fn advance(&mut self, remaining: Scalar, batch: Scalar) {
        let [remaining, batch] = [remaining, batch].map(Argument::Scalar);
        self.push("sub", None, &[remaining, remaining, batch]);
        let mut cursors = std::mem::take(&mut self.cursors);
        cursors.sort_by_key(|(progression, _)| progression.step);
        for alike in cursors.chunk_by(|a, b| a.0.step == b.0.step) {
            let step = alike[0].0.step;
            let known = self.function.as_signed(step);
            let shift =
                known.map(i64::unsigned_abs).filter(|size| size.is_power_of_two()).map(u64::ilog2);
            let distance = if shift == Some(0) { batch } else { Argument::Scratch };
            match shift {
                _ if known == Some(0) => continue,
                Some(0) => {}
                Some(shift) => {
                    self.push("slli", None, &[distance, batch, Argument::Number(shift.into())])
                }
                None => {
                    let step = self.input(step);
                    self.push("mul", None, &[distance, batch, step]);
                }
            }
            let direction = if shift.is_some() && known < Some(0) { "sub" } else { "add" };
            for cursor in alike.iter().map(|&(_, cursor)| Argument::Scalar(cursor)) {
                self.push(direction, None, &[cursor, cursor, distance]);
            }
        }
    }
}
