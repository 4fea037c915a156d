//! A function: its blocks, values and stack slots.

use crate::types::named_enum;
use crate::{
    Block, Call, Convention, IdVec, Layout, Line, Op, Slot, Symbol, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

named_enum! {
    #[derive(Default)]
    Inlining {
        Never = "noinline",
        #[default]
        Allowed = "may_inline",
        /// Declared `inline`.
        Hinted = "inline",
        Always = "always_inline",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub inlining: Inlining,
    /// No prologue and no epilogue: the body is inline assembly.
    pub naked: bool,
    /// An interrupt handler, with the name of its vector (empty if the user installs it).
    pub interrupt: Option<String>,
    /// Calls `setjmp`. Its variables stay in their slots, and it is neither optimized nor inlined.
    pub calls_setjmp: bool,
    /// Rarely run: size matters more than speed.
    pub cold: bool,
    /// How often a profile saw it entered.
    pub entry_count: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub instructions: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's source line.
    pub line: Line,
}

#[derive(Clone, Debug)]
struct ValueData {
    ty: Type,
    op: Op,
    line: Line,
}

/// Deleted blocks and values keep their ids: a block exists if it is in `order`, and an instruction
/// if it is in such a block.
#[derive(Clone, Debug)]
pub struct Function {
    pub layout: Layout,
    pub result: Type,
    pub convention: Convention,
    pub attributes: Attributes,
    /// The blocks in the order of the output. The first is the entry: its parameters are the
    /// function's, and no edge leads to it.
    pub order: Vec<Block>,
    pub blocks: IdVec<Block, BlockData>,
    pub slots: IdVec<Slot, SlotData>,
    /// The source line that new values are given.
    pub current_line: Line,
    values: IdVec<Value, ValueData>,
    constants: FxHashMap<(Type, Op), Value>,
}

impl Function {
    /// A function with an entry block that takes `params` and is otherwise empty.
    pub fn new(layout: Layout, params: &[Type], result: Type) -> Function {
        let mut function = Function {
            layout,
            result,
            convention: Convention::default(),
            attributes: Attributes::default(),
            order: Vec::new(),
            blocks: IdVec::default(),
            slots: IdVec::default(),
            current_line: Line::default(),
            values: IdVec::default(),
            constants: FxHashMap::default(),
        };
        let entry = function.add_block();
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    #[inline]
    pub fn entry(&self) -> Block {
        self.order[0]
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[self.entry()].params
    }

    #[inline]
    pub fn pointer(&self) -> Type {
        self.layout.pointer
    }

    #[inline]
    pub fn op(&self, value: Value) -> &Op {
        &self.values[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn line(&self, value: Value) -> Line {
        self.values[value].line
    }

    /// The size of a table indexed by value.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The bits of a number.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = *self.op(value) { Some(bits) } else { None }
    }

    /// A number, read as signed.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_const(value).map(|bits| self.ty(value).signed(bits))
    }

    /// The symbol that a call names, unless it goes through a pointer.
    pub fn direct_callee(&self, call: &Call) -> Option<Symbol> {
        if let Op::Symbol(symbol, 0) = *self.op(call.callee) { Some(symbol) } else { None }
    }

    /// Whether the call instruction `value` passes and expects just what `callee` declares.
    pub fn call_matches(&self, value: Value, callee: &Function) -> bool {
        let Op::Call(call) = self.op(value) else { return false };
        let passed = call.arguments.iter().map(|&argument| self.ty(argument));
        passed.eq(callee.params().iter().map(|&param| callee.ty(param)))
            && (self.ty(value) == callee.result || self.ty(value) == Type::Void)
            && call.convention.fixed_arguments == callee.convention.fixed_arguments
    }

    /// Every instruction with its block, in output order.
    pub fn instructions(&self) -> impl Iterator<Item = (Block, Value)> {
        self.order.iter().flat_map(|&block| {
            self.blocks[block].instructions.iter().map(move |&value| (block, value))
        })
    }

    /// Visits every use of a value, by instructions and terminators, with the block it stands in.
    pub fn for_each_use(&self, mut visit: impl FnMut(Block, Value)) {
        for &block in &self.order {
            self.for_each_use_in(block, |operand| visit(block, operand));
        }
    }

    pub fn for_each_use_in(&self, block: Block, mut visit: impl FnMut(Value)) {
        for &instruction in &self.blocks[block].instructions {
            self.op(instruction).for_each_operand(&mut visit);
        }
        self.blocks[block].terminator.for_each_operand(visit);
    }

    /// A new block at the end of the order, which ends in `Unreachable`.
    pub fn add_block(&mut self) -> Block {
        let block = self.create_block();
        self.order.push(block);
        block
    }

    /// A new block that the caller must put in `order`.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData { line: self.current_line, ..BlockData::default() })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(ty, Op::Param);
        self.blocks[block].params.push(param);
        param
    }

    /// A new stack slot's address.
    pub fn add_slot(&mut self, size: u32, align: u32) -> Value {
        let slot = self.slots.push(SlotData { size, align });
        self.slot_address(slot, 0)
    }

    /// The value of a constant op, or else a new value that the caller must put in a block.
    pub fn create(&mut self, ty: Type, op: Op) -> Value {
        if !op.is_constant() {
            return self.values.push(ValueData { ty, op, line: self.current_line });
        }
        let op = match op {
            Op::Const(bits) => Op::Const(bits & ty.mask()),
            Op::Symbol(symbol, offset) => Op::Symbol(symbol, ty.signed(offset as u64)),
            Op::Slot(slot, offset) => Op::Slot(slot, ty.signed(offset as u64)),
            other => other,
        };
        let interned = self.constants.entry((ty, op));
        *interned.or_insert_with_key(|(_, op)| {
            self.values.push(ValueData { ty, op: op.clone(), line: Line::default() })
        })
    }

    /// The number with the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.create(ty, Op::Const(bits))
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.create(ty, Op::Undefined)
    }

    pub fn symbol_address(&mut self, symbol: Symbol, offset: i64) -> Value {
        self.create(self.pointer(), Op::Symbol(symbol, offset))
    }

    pub fn slot_address(&mut self, slot: Slot, offset: i64) -> Value {
        self.create(self.pointer(), Op::Slot(slot, offset))
    }

    /// An instruction's op, to change in place. It must stay an instruction: to turn one into a
    /// constant, substitute it.
    #[inline]
    pub fn op_mut(&mut self, value: Value) -> &mut Op {
        debug_assert!(!self.op(value).is_constant(), "constants are shared");
        &mut self.values[value].op
    }

    /// Changes the type of an instruction or parameter.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        debug_assert!(!self.op(value).is_constant(), "constants are shared");
        self.values[value].ty = ty;
    }

    pub fn set_line(&mut self, value: Value, line: Line) {
        self.values[value].line = line;
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        let lines = self.values.values_mut().map(|value| &mut value.line);
        lines.chain(self.blocks.values_mut().map(|block| &mut block.line))
    }

    /// Moves the function to another module, where symbols and files have other numbers.
    pub(crate) fn renumber(&mut self, symbols: &IdVec<Symbol, Symbol>, files: &[u32]) {
        for line in self.lines_mut() {
            line.file = files.get(line.file as usize).copied().unwrap_or(0);
        }
        let renumbered = std::mem::take(&mut self.constants).into_values().map(|value| {
            let data = &mut self.values[value];
            if let Op::Symbol(symbol, _) = &mut data.op {
                *symbol = symbols[*symbol];
            }
            ((data.ty, data.op.clone()), value)
        });
        self.constants = renumbered.collect();
    }
}
