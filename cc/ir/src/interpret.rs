//! The interpreter: the IR's meaning, against which passes and back ends are tested.
//!
//! Memory is one array: a guard at zero, an address for each function, the data, then a stack that
//! grows upward. Calls to external symbols go to the host.

use crate::{
    Block, DataModel, Definition, Edge, Function, IdVec, Linkage, Module, Op, Slot, Symbol,
    Terminator, Value, eval,
};
use std::ops::Range;

const GUARD_BYTES: u64 = 256;
const MEMORY_BYTES: u64 = 1 << 24;
const MAX_DEPTH: usize = 100_000;

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The host ended it with this status.
    Exit(u64),
    OutOfSteps,
    /// The program did something undefined, or that the interpreter cannot do.
    Fault(String),
}

/// Runs an external function, given its name, its arguments and the memory.
pub type Host<'h> = dyn FnMut(&str, &[u64], &mut [u8]) -> Result<u64, Stop> + 'h;

pub struct Interpreter<'m> {
    module: &'m Module,
    model: DataModel,
    addresses: IdVec<Symbol, u64>,
    pub memory: Vec<u8>,
    /// How many more instructions and terminators may run.
    pub steps: u64,
    /// Each volatile access so far: its address, its value and whether it was a store.
    pub volatile_accesses: Vec<(u64, u64, bool)>,
    stack_top: u64,
}

struct Frame<'m> {
    function: &'m Function,
    values: IdVec<Value, u64>,
    slots: IdVec<Slot, u64>,
    block: Block,
    next: usize,
    variable_arguments: u64,
    stack_base: u64,
}

fn fault<T>(message: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Fault(message.into()))
}

impl<'m> Interpreter<'m> {
    pub fn new(module: &'m Module, model: DataModel, steps: u64) -> Result<Interpreter<'m>, Stop> {
        let addresses =
            module.symbols.ids().map(|symbol| GUARD_BYTES + u64::from(symbol.0)).collect();
        let stack_top = GUARD_BYTES + module.symbols.count() as u64;
        let mut this = Interpreter {
            module,
            model,
            addresses,
            memory: Vec::new(),
            steps,
            volatile_accesses: Vec::new(),
            stack_top,
        };
        for (symbol, data) in module.symbols.iter() {
            match &data.definition {
                Definition::Data(data) => {
                    this.addresses[symbol] = this.allocate(data.size.into(), data.align)?
                }
                Definition::External if data.linkage == Linkage::Weak => this.addresses[symbol] = 0,
                _ => {}
            }
        }
        for (symbol, data) in module.symbols.iter() {
            if let Definition::Alias(target) = data.definition {
                this.addresses[symbol] = this.addresses[target];
            }
        }
        for (symbol, data) in
            module.symbols.iter().filter_map(|(symbol, data)| Some((symbol, data.data()?)))
        {
            let start = this.addresses[symbol];
            this.memory[start as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
            for address in &data.addresses {
                let bits = this.addresses[address.symbol].wrapping_add_signed(address.offset);
                this.write(start + u64::from(address.at), module.layout.pointer.bytes(), bits)?;
            }
        }
        Ok(this)
    }

    pub fn address(&self, symbol: Symbol) -> u64 {
        self.addresses[symbol]
    }

    /// Runs a function to its end. One that returns nothing gives 0.
    pub fn call(&mut self, name: &str, arguments: &[u64], host: &mut Host) -> Result<u64, Stop> {
        let Some(function) =
            self.module.symbols.find(name).and_then(|symbol| self.module.functions.get(&symbol))
        else {
            return fault(format!("there is no function {name}"));
        };
        let mut frame = self.enter(function, arguments)?;
        let mut callers = Vec::new();
        loop {
            self.steps = self.steps.checked_sub(1).ok_or(Stop::OutOfSteps)?;
            let block = &frame.function.blocks[frame.block];
            if let Some(&instruction) = block.instructions.get(frame.next) {
                frame.next += 1;
                if !matches!(frame.function.op(instruction), Op::Call(_)) {
                    frame.values[instruction] =
                        self.execute(&frame, instruction)? & frame.function.ty(instruction).mask();
                } else if callers.len() == MAX_DEPTH {
                    return fault("calls nest too deeply");
                } else if let Some(callee) = self.start_call(&mut frame, instruction, host)? {
                    callers.push((std::mem::replace(&mut frame, callee), instruction));
                }
            } else if let Terminator::Return(value) = block.terminator {
                let result = value.map_or(0, |value| self.get(&frame, value));
                self.stack_top = frame.stack_base;
                let Some((caller, call)) = callers.pop() else { return Ok(result) };
                frame = caller;
                frame.values[call] = result & frame.function.ty(call).mask();
            } else {
                let edge = self.chosen_edge(&frame, &block.terminator)?;
                let arguments: Vec<u64> =
                    edge.arguments.iter().map(|&argument| self.get(&frame, argument)).collect();
                frame.go_to(edge.target, &arguments);
            }
        }
    }

    fn enter(&mut self, function: &'m Function, arguments: &[u64]) -> Result<Frame<'m>, Stop> {
        let stack_base = self.stack_top;
        let slots = function
            .slots
            .values()
            .map(|slot| self.allocate(slot.size.into(), slot.align))
            .collect::<Result<_, _>>()?;
        let values = IdVec::filled(0, function.value_count());
        let mut frame = Frame {
            function,
            values,
            slots,
            block: function.entry(),
            next: 0,
            variable_arguments: 0,
            stack_base,
        };
        frame.go_to(function.entry(), arguments);
        Ok(frame)
    }

    /// Returns the callee's frame, unless the host ran the call.
    fn start_call(
        &mut self,
        frame: &mut Frame<'m>,
        instruction: Value,
        host: &mut Host,
    ) -> Result<Option<Frame<'m>>, Stop> {
        let Op::Call(call) = frame.function.op(instruction) else {
            unreachable!("only calls start one")
        };
        let index = self.get(frame, call.callee).wrapping_sub(GUARD_BYTES);
        if index >= self.module.symbols.count() as u64 {
            return fault("a call to what is no function");
        }
        let symbol = Symbol(index as u32);
        let arguments: Vec<u64> =
            call.arguments.iter().map(|&argument| self.get(frame, argument)).collect();
        let Some(function) = self.module.functions.get(&symbol) else {
            let result = host(self.module.symbols[symbol].name(), &arguments, &mut self.memory)?;
            frame.values[instruction] = result & frame.function.ty(instruction).mask();
            return Ok(None);
        };
        let mut callee = self.enter(function, &arguments)?;
        callee.variable_arguments = self.allocate(0, self.model.vararg_unit)?;
        for (&argument, &bits) in
            call.arguments.iter().zip(&arguments).skip(function.params().len())
        {
            let bytes =
                frame.function.ty(argument).bytes().next_multiple_of(self.model.vararg_unit);
            let address = self.allocate(bytes.into(), 1)?;
            self.write(address, bytes, bits)?;
        }
        Ok(Some(callee))
    }

    fn chosen_edge<'t>(&self, frame: &Frame, terminator: &'t Terminator) -> Result<&'t Edge, Stop> {
        match terminator {
            Terminator::Jump(edge) => Ok(edge),
            Terminator::Branch { condition, if_true, if_false, .. } => {
                Ok(if self.get(frame, *condition) != 0 { if_true } else { if_false })
            }
            Terminator::Switch { value, cases, default, .. } => {
                let value = self.get(frame, *value);
                Ok(cases
                    .iter()
                    .find(|(number, _)| *number == value)
                    .map_or(default, |(_, edge)| edge))
            }
            Terminator::Return(_) | Terminator::Unreachable => {
                fault("unreachable code was reached")
            }
        }
    }

    fn execute(&mut self, frame: &Frame, instruction: Value) -> Result<u64, Stop> {
        let function = frame.function;
        let ty = function.ty(instruction);
        let get = |value| self.get(frame, value);
        Ok(match *function.op(instruction) {
            Op::Binary { op, left, right, .. } => match eval::binary(op, ty, get(left), get(right))
            {
                None if op.is_integer_division() => {
                    return fault("a division by zero, or one that overflows");
                }
                result => result.unwrap_or(0),
            },
            Op::Unary { op, value } => {
                eval::unary(op, function.ty(value), ty, get(value)).unwrap_or(0)
            }
            Op::Compare { condition, left, right } => {
                eval::compare(condition, function.ty(left), get(left), get(right)).into()
            }
            Op::Select { condition, if_true, if_false } => {
                get(if get(condition) != 0 { if_true } else { if_false })
            }
            Op::Offset { base, offset, .. } => get(base).wrapping_add(get(offset)),
            Op::Load { address, access } => {
                let address = aligned(get(address), access.align)?;
                let bits = self.module.layout.read(&self.memory[self.range(address, ty.bytes())?]);
                self.volatile_accesses.extend(access.volatile.then_some((address, bits, false)));
                bits
            }
            Op::Store { address, value, access } => {
                let (address, bits) = (aligned(get(address), access.align)?, get(value));
                self.volatile_accesses.extend(access.volatile.then_some((address, bits, true)));
                self.write(address, function.ty(value).bytes(), bits)?;
                0
            }
            Op::Copy { to, from, size, align } => {
                let (to, from) = (
                    self.range(aligned(get(to), align)?, size)?,
                    self.range(aligned(get(from), align)?, size)?,
                );
                self.memory.copy_within(from, to.start);
                0
            }
            Op::Fill { to, byte, size, align } => {
                let (to, byte) = (self.range(aligned(get(to), align)?, size)?, get(byte));
                self.memory[to].fill(byte as u8);
                0
            }
            Op::VaStart => frame.variable_arguments,
            Op::Alloca { size } => self.allocate(get(size), self.model.max_align)?,
            Op::StackSave => self.stack_top,
            Op::StackRestore { saved } => {
                self.stack_top = get(saved);
                0
            }
            Op::Asm(ref asm) if asm.template.is_empty() && asm.outputs.is_empty() => 0,
            _ => return fault("inline assembly cannot be interpreted"),
        })
    }

    fn get(&self, frame: &Frame, value: Value) -> u64 {
        let address = |base: u64, offset| {
            base.wrapping_add_signed(offset) & self.module.layout.pointer.mask()
        };
        match *frame.function.op(value) {
            Op::Const(bits) => bits,
            Op::Symbol(symbol, offset) => address(self.addresses[symbol], offset),
            Op::Slot(slot, offset) => address(frame.slots[slot], offset),
            _ => frame.values[value],
        }
    }

    fn allocate(&mut self, bytes: u64, align: u32) -> Result<u64, Stop> {
        let address = self.stack_top.next_multiple_of(align.into());
        self.stack_top = address.saturating_add(bytes);
        if self.stack_top > MEMORY_BYTES.min(self.module.layout.pointer.mask()) {
            return fault("out of memory");
        }
        self.memory.resize(self.memory.len().max(self.stack_top as usize), 0);
        Ok(address)
    }

    fn range(&self, address: u64, bytes: u32) -> Result<Range<usize>, Stop> {
        if bytes > 0 && address < GUARD_BYTES
            || address.saturating_add(bytes.into()) > self.memory.len() as u64
        {
            return fault(format!("an access to {address:#x}, where there is no memory"));
        }
        Ok(address as usize..address as usize + bytes as usize)
    }

    fn write(&mut self, address: u64, bytes: u32, bits: u64) -> Result<(), Stop> {
        let range = self.range(address, bytes)?;
        self.module.layout.write(&mut self.memory[range], bits);
        Ok(())
    }
}

fn aligned(address: u64, align: u32) -> Result<u64, Stop> {
    if address.is_multiple_of(align.into()) {
        Ok(address)
    } else {
        fault(format!("{address:#x} is not aligned to {align}"))
    }
}

impl Frame<'_> {
    fn go_to(&mut self, block: Block, arguments: &[u64]) {
        for (&param, bits) in self.function.blocks[block].params.iter().zip(arguments) {
            self.values[param] = bits & self.function.ty(param).mask();
        }
        (self.block, self.next) = (block, 0);
    }
}
