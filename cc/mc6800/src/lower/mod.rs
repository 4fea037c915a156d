//! Splits the IR's values into bytes and its instructions into byte operations.
//!
//! Every instruction is lowered where it stands, even if its users look through it (an address, a
//! comparison, an extension); what nothing reads is removed afterwards.

mod addresses;
mod arithmetic;
mod assembly;
mod bytes;
mod calls;
mod comparisons;
mod control;
mod memory;
mod routines;
mod shifts;

use kiln_ir::analysis::{defining_blocks, use_counts};
use kiln_ir::{CodegenError, IdVec, Line, Op, Value};
use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::code::Goal;
use crate::mir::{self, Byte, Call, Cell, Edge, Kind, Operand, Place, Target};
use crate::program::{Instance, InstanceId, Program, Runs, object_of};
use crate::shape::passed_values;
pub use routines::STRING_FUNCTIONS;

/// The bytes of a value, least significant first.
type Bytes = Vec<Byte>;

/// The high and low bytes of a 16-bit value.
fn word(bytes: &[Byte]) -> [Byte; 2] {
    [bytes[1], bytes[0]]
}

struct Lowering<'a> {
    program: &'a Program,
    /// For the functions compiled so far, whether each leaves A, B and X alone.
    preserved: &'a IdVec<InstanceId, [bool; 3]>,
    id: InstanceId,
    instance: &'a Instance,
    ir: &'a kiln_ir::Function,
    goal: Goal,
    uses: IdVec<Value, u32>,
    passed: IdVec<Value, bool>,
    objects: IdVec<Value, Option<Value>>,
    values: IdVec<Value, Bytes>,
    blocks: IdVec<kiln_ir::Block, usize>,
    out: mir::Function,
    current: usize,
    line: Line,
    /// S as it was on entry, after the frame was made.
    entry_stack: Bytes,
    /// Whether `alloca` moves the homes away from the rest of the frame.
    dynamic_frame: bool,
    slot_starts: Vec<i64>,
    tables: u32,
    /// The bits that may be set in each computed cell.
    limits: FxHashMap<Cell, u8>,
    /// For an address that is an object plus variables: the object, and the low byte of their sum.
    indices: FxHashMap<Value, (Address, Byte)>,
    /// How many loads and stores each value is the address of.
    accesses: IdVec<Value, u32>,
    defining_blocks: IdVec<Value, Option<kiln_ir::Block>>,
    /// The block of the IR that is being lowered.
    source: kiln_ir::Block,
    /// Each comparison as the machine would test it, and whether the answer is the opposite.
    comparisons: FxHashMap<Value, (comparisons::Comparison, bool)>,
    /// Results that the current block of the IR has already computed.
    sums: FxHashMap<[Byte; 2], Byte>,
    divisions: FxHashMap<(bool, Value, Value), [Bytes; 2]>,
}

pub fn lower(
    program: &Program,
    id: InstanceId,
    preserved: &IdVec<InstanceId, [bool; 3]>,
    goal: Goal,
) -> Result<mir::Function, CodegenError> {
    let (ir, instance) = (program.body(id), &program.instances[id]);
    let frequencies = Runs::new(ir);
    let cfg = &frequencies.cfg;
    let slot_starts = addresses::slot_starts(ir);
    let mut lowering = Lowering {
        program,
        preserved,
        id,
        instance,
        ir,
        goal,
        uses: use_counts(ir),
        passed: passed_values(ir),
        objects: object_of(ir, &cfg.order),
        values: IdVec::filled(Vec::new(), ir.value_count()),
        blocks: IdVec::filled(0, ir.blocks.len()),
        out: mir::Function {
            stack_homes: instance.stack_homes,
            near_arguments: slot_starts[ir.slots.len()] < addresses::NEAR_BYTES,
            calls_setjmp: ir.attributes.calls_setjmp,
            ..Default::default()
        },
        current: 0,
        line: Line::default(),
        entry_stack: Vec::new(),
        dynamic_frame: ir
            .instructions()
            .any(|(_, value)| matches!(ir.op(value), Op::Alloca { .. })),
        slot_starts,
        tables: 0,
        limits: FxHashMap::default(),
        indices: FxHashMap::default(),
        accesses: addresses::access_counts(ir),
        defining_blocks: defining_blocks(ir),
        source: ir.entry(),
        comparisons: FxHashMap::default(),
        sums: FxHashMap::default(),
        divisions: FxHashMap::default(),
    };
    let runs = |frequency: f32| (instance.frequency * frequency).max(1e-4);
    cfg.order.iter().for_each(|&block| lowering.declare(block, runs(frequencies.block(block))));
    lowering.enter();
    for &block in &cfg.order {
        let edges: Vec<f32> = frequencies.edges(ir, block).into_iter().map(runs).collect();
        lowering.block(block, &edges).map_err(|message| CodegenError {
            function: program.module.symbols[instance.symbol].name().to_owned(),
            line: lowering.line,
            message,
        })?;
    }
    Ok(lowering.out)
}

impl Lowering<'_> {
    fn declare(&mut self, block: kiln_ir::Block, frequency: f32) {
        self.blocks[block] = self.new_block(frequency).to;
        if block != self.ir.entry() {
            for &parameter in &self.ir.blocks[block].params {
                let bytes = self.add_parameters(self.blocks[block], self.size(parameter));
                self.define(parameter, bytes);
            }
        }
    }

    fn block(&mut self, block: kiln_ir::Block, edge_frequencies: &[f32]) -> Result<(), String> {
        self.current = self.blocks[block];
        self.source = block;
        self.sums.clear();
        self.divisions.clear();
        let data = &self.ir.blocks[block];
        for (position, &value) in data.instructions.iter().enumerate() {
            self.line = self.ir.line(value);
            match self.ir.op(value) {
                Op::Asm(asm) => self.assembly(asm, value, &data.instructions[position + 1..])?,
                Op::AsmResult { .. } => {}
                op => {
                    let bytes = self.instruction(value, op)?;
                    self.define(value, bytes);
                }
            }
        }
        self.line = data.line;
        self.terminator(data, edge_frequencies);
        Ok(())
    }

    fn instruction(&mut self, value: Value, op: &Op) -> Result<Bytes, String> {
        match *op {
            Op::Binary { op, left, right, .. } => return self.binary(value, op, left, right),
            Op::Unary { op, value: operand } => return self.unary(op, operand, self.ir.ty(value)),
            Op::Compare { condition, left, right } => {
                return Ok(vec![self.truth(value, condition, left, right)?]);
            }
            Op::Offset { base, offset, .. } => return Ok(self.offset(value, base, offset)),
            Op::Load { address, access } => {
                return Ok(self.load(address, 0, self.size(value), access.volatile));
            }
            Op::Call(ref call) => return Ok(self.call(value, call)),
            Op::VaStart => return Ok(self.first_variable_argument()),
            Op::Alloca { size } => return Ok(self.alloca(size)),
            Op::StackSave => return Ok(self.read_stack()),
            Op::Store { address, value, access } => {
                let bytes = self.bytes(value);
                self.store(address, 0, &bytes, access.volatile);
            }
            Op::Copy { to, from, size, .. } => self.copy(to, from, size),
            Op::Fill { to, byte, size, .. } => self.fill(to, byte, size),
            Op::StackRestore { saved } => {
                let saved = self.bytes(saved);
                self.restore_stack(&saved);
            }
            _ => unreachable!("constants, parameters and selects are not instructions here"),
        }
        Ok(Vec::new())
    }

    fn size(&self, value: Value) -> usize {
        self.ir.ty(value).bytes() as usize
    }

    fn define(&mut self, value: Value, bytes: Bytes) {
        let words =
            bytes.chunks_exact(2).filter_map(|pair| Some([pair[1].as_cell()?, pair[0].as_cell()?]));
        self.out.words.extend(words);
        self.values[value] = bytes;
    }

    fn bytes(&mut self, value: Value) -> Bytes {
        match *self.ir.op(value) {
            Op::Const(bits) => bytes::number(bits, self.size(value)),
            Op::Undefined => bytes::number(0, self.size(value)),
            _ => match self.constant_address(value) {
                Some(address) => self.address_bytes(address),
                None => self.values[value].clone(),
            },
        }
    }

    fn frequency(&self) -> f32 {
        self.out.blocks[self.current].frequency
    }

    /// Whether the code being emitted is worth more bytes to make it faster.
    fn is_hot(&self) -> bool {
        self.goal == Goal::Speed && self.frequency() >= 4.0
    }

    /// A new block, and the edge that will be the only way into it.
    fn new_block(&mut self, frequency: f32) -> Edge {
        self.out.blocks.push(mir::Block { frequency, ..Default::default() });
        Edge { to: self.out.blocks.len() - 1, frequency }
    }

    fn add_parameters(&mut self, block: usize, count: usize) -> Bytes {
        let cells: Vec<Cell> = (0..count).map(|_| self.out.new_cell()).collect();
        self.out.words.extend(cells.chunks_exact(2).map(|pair| [pair[1], pair[0]]));
        self.out.blocks[block].parameters.extend(&cells);
        cells.into_iter().map(Byte::Cell).collect()
    }

    fn emit(&mut self, kind: Kind, result: Place, args: Vec<Operand>) {
        self.out.blocks[self.current].ops.push(mir::Op { kind, result, args, line: self.line });
    }

    fn compute(&mut self, kind: Kind, args: &[Byte]) -> Byte {
        let cell = self.out.new_cell();
        self.limits.insert(cell, self.limit_of_result(&kind, args));
        self.emit(kind, Place::Cell(cell), args.iter().map(|&arg| arg.into()).collect());
        Byte::Cell(cell)
    }

    fn emit_call(&mut self, call: Call) {
        self.emit(Kind::Call(Box::new(call)), Place::Nowhere, Vec::new());
    }

    fn finish_block(&mut self, kind: Kind, args: &[Byte], edges: Vec<Edge>) {
        self.emit(kind, Place::Nowhere, args.iter().map(|&arg| arg.into()).collect());
        self.out.blocks[self.current].edges = edges;
    }

    fn jump(&mut self, to: usize, args: &[Byte]) {
        self.finish_block(Kind::Jump, args, vec![Edge { to, frequency: self.frequency() }]);
    }

    fn read_stack(&mut self) -> Bytes {
        let [high, low] = self.out.new_pair();
        self.emit_call(Call {
            writes: vec![high, low],
            pure: true,
            ..Call::new(Target::ReadStack)
        });
        vec![Byte::Cell(low), Byte::Cell(high)]
    }
}
