//! The sweep that most passes are made of: look at each instruction once, and maybe replace it.

use kiln_ir::{Block, Builder, Function, IdVec, Op, Substitution, Type, UnaryOp, Value};

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Keep,
    /// It stays, and the visitor has changed it in place.
    Changed,
    Replace(Value),
    /// It goes, and nothing uses it.
    Delete,
}

impl From<Option<Value>> for Verdict {
    fn from(replacement: Option<Value>) -> Verdict {
        replacement.map_or(Verdict::Keep, Verdict::Replace)
    }
}

/// A sweep in progress. Visiting definitions before their uses lets the visitor see every operand
/// as it has become.
#[derive(Default)]
pub struct Rewriter {
    pub substitution: Substitution,
    changed: bool,
}

impl Rewriter {
    /// Visits a block's instructions. What the visitor builds goes before the one it is visiting.
    pub fn block(
        &mut self,
        function: &mut Function,
        block: Block,
        mut visit: impl FnMut(&mut Builder, Value) -> Verdict,
    ) {
        let room = Vec::with_capacity(function.blocks[block].instructions.len());
        for value in std::mem::replace(&mut function.blocks[block].instructions, room) {
            function.op_mut(value).map_operands(|operand| self.substitution.get(operand));
            function.current_line = function.line(value);
            let verdict = visit(&mut function.at(block), value);
            self.changed |= verdict != Verdict::Keep;
            match verdict {
                Verdict::Keep | Verdict::Changed => function.blocks[block].instructions.push(value),
                Verdict::Replace(new) => self.substitution.insert(value, new),
                Verdict::Delete => {}
            }
        }
        function.current_line = function.blocks[block].line;
        function.blocks[block].terminator.map_operands(|operand| self.substitution.get(operand));
    }

    /// Gives a block's parameter another type, and returns the conversion that stands for the old
    /// one. The caller puts that at the start of the block, and calls [`fit_arguments`].
    pub fn retype_param(
        &mut self,
        function: &mut Function,
        block: Block,
        index: usize,
        ty: Type,
        op: UnaryOp,
    ) -> Value {
        let old = function.blocks[block].params[index];
        function.current_line = function.line(old);
        let value = function.create(ty, Op::Param);
        function.blocks[block].params[index] = value;
        let converted = function.create(function.ty(old), Op::Unary { op, value });
        self.substitution.insert(old, converted);
        converted
    }

    /// Ends a sweep that has visited each block after its dominators, and says whether it changed
    /// anything.
    pub fn finish_ordered(self) -> bool {
        self.changed || !self.substitution.is_empty()
    }

    /// Ends a sweep in any order, and says whether it changed anything.
    pub fn finish(self, function: &mut Function) -> bool {
        self.substitution.apply(function);
        self.finish_ordered()
    }
}

/// Sweeps the blocks in the function's own order.
pub fn rewrite(
    function: &mut Function,
    mut visit: impl FnMut(&mut Builder, Value) -> Verdict,
) -> bool {
    let mut rewriter = Rewriter::default();
    for index in 0..function.order.len() {
        rewriter.block(function, function.order[index], &mut visit);
    }
    rewriter.finish(function)
}

/// Replaces each constant for which `map` gives another.
pub fn map_constants(function: &mut Function, map: impl Fn(&Op) -> Option<Op>) {
    let mapped: IdVec<Value, Value> = (0..function.value_count() as u32)
        .map(Value)
        .map(|value| {
            map(function.op(value)).map_or(value, |op| function.create(function.ty(value), op))
        })
        .collect();
    function.map_uses(|value| mapped[value]);
}

/// Readies `kept` to replace an equal instruction: it may promise not to wrap only if both do.
pub fn stand_in_for(function: &mut Function, kept: Value, twin: Value) {
    if let Op::Binary { no_wrap: false, .. } = function.op(twin)
        && let Op::Binary { no_wrap, .. } = function.op_mut(kept)
    {
        *no_wrap = false;
    }
}

/// Truncates or zero-extends the arguments that a block passes to the types of their parameters.
pub fn fit_arguments(function: &mut Function, block: Block) {
    let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
    for edge in terminator.edges_mut() {
        for (index, argument) in edge.arguments.iter_mut().enumerate() {
            let ty = function.ty(function.blocks[edge.target].params[index]);
            *argument = fit(&mut function.at(block), ty, *argument);
        }
    }
    function.blocks[block].terminator = terminator;
}

/// Truncates or zero-extends a value. An undefined one stays undefined.
pub fn fit(builder: &mut Builder, ty: Type, value: Value) -> Value {
    match builder.function.op(value) {
        Op::Undefined => builder.function.undefined(ty),
        _ => builder.resize(ty, value, false),
    }
}

/// The address `bytes` past `base`, with no chain of constant offsets.
pub fn offset_by(builder: &mut Builder, base: Value, bytes: i64) -> Value {
    if let Op::Offset { base, offset, .. } = *builder.function.op(base)
        && let Some(first) = builder.function.as_signed(offset)
    {
        return builder.offset_const(base, first.wrapping_add(bytes));
    }
    builder.offset_const(base, bytes)
}

/// The alignment of an address `offset` bytes past one that is a multiple of `align`.
pub fn align_at(align: u32, offset: u32) -> u32 {
    1 << (align | offset).trailing_zeros()
}
