//! Calls, entry and return, under the fixed convention or a private function's own.

use kiln_ir::{Op, Value};

use super::{Bytes, Lowering, word};
use crate::address::{Address, Base};
use crate::mir::{Byte, Call, Cell, Kind, Memory, Place, Registers, Target};
use crate::program::{Callee, InstanceId, Signature, Spot};

/// Where the fixed convention puts a first argument or a result of this size, unless on the stack.
fn fixed_spot(size: usize) -> Spot {
    match size {
        1 => Spot::B,
        2 => Spot::Both,
        _ => Spot::Memory,
    }
}

/// Puts a value, least significant byte first, in the registers that `spot` names.
pub fn assign<T: Copy>(registers: &mut Registers<T>, spot: Spot, value: &[T]) {
    match spot {
        Spot::A => registers.acc[0] = Some(value[0]),
        Spot::B => registers.acc[1] = Some(value[0]),
        Spot::Both => registers.acc = [Some(value[1]), Some(value[0])],
        Spot::X => registers.x = Some([value[1], value[0]]),
        Spot::Memory => {}
    }
}

fn as_bytes(cells: Vec<Cell>) -> Bytes {
    cells.into_iter().map(Byte::Cell).collect()
}

fn incoming(offset: usize) -> Address {
    Address::from(Base::Incoming).plus(offset as i32)
}

impl Lowering<'_> {
    /// New cells for a value, least significant first, joined into words if `joined`.
    pub(super) fn new_cells(&mut self, size: usize, joined: bool) -> Vec<Cell> {
        let cells: Vec<Cell> = (0..size).map(|_| self.out.new_cell()).collect();
        cells.chunks_exact(2).filter(|_| joined).for_each(|pair| self.out.join(pair[1], pair[0]));
        cells
    }

    /// Where this function's parameters arrive.
    fn parameter_spots(&self) -> Vec<Spot> {
        if let Some(signature) = &self.instance.signature {
            return signature.parameters.clone();
        }
        let spot = |(position, &value)| {
            if position == 0 { fixed_spot(self.size(value)) } else { Spot::Memory }
        };
        self.ir.params().iter().enumerate().map(spot).collect()
    }

    pub(super) fn enter(&mut self) {
        let mut entry = Call::new(Target::Entry);
        let mut stacked = Vec::new();
        for (&parameter, spot) in self.ir.params().iter().zip(self.parameter_spots()) {
            if spot == Spot::Memory && self.instance.signature.is_none() {
                stacked.push(parameter);
                continue;
            }
            let cells =
                self.new_cells(self.size(parameter), matches!(spot, Spot::X | Spot::Memory));
            assign(&mut entry.outputs, spot, &cells);
            entry.writes.extend(cells.iter().rev().filter(|_| spot == Spot::Memory));
            self.define(parameter, as_bytes(cells));
        }
        self.emit_call(entry);
        if self.needs_entry_stack() {
            self.entry_stack = self.read_stack();
        }
        let mut offset = 0;
        for parameter in stacked {
            let offsets = offset..offset + self.size(parameter);
            offset = offsets.end;
            let mut bytes: Bytes =
                offsets.map(|offset| self.fetch(Memory::fixed(incoming(offset)))).collect();
            bytes.reverse();
            self.define(parameter, bytes);
        }
    }

    fn needs_entry_stack(&self) -> bool {
        let starts_arguments = |(_, value)| *self.ir.op(value) == Op::VaStart;
        (self.instance.stack_slots && !self.ir.slots.is_empty())
            || self.dynamic_frame
            || self.ir.instructions().any(starts_arguments)
    }

    pub(super) fn first_variable_argument(&mut self) -> Bytes {
        let spots = self.ir.params().iter().zip(self.parameter_spots());
        let named = spots
            .filter(|&(_, spot)| spot == Spot::Memory)
            .map(|(&value, _)| self.size(value))
            .sum();
        self.address_bytes(incoming(named))
    }

    pub(super) fn leave(&mut self, value: Option<Value>) {
        let mut call = Call::new(Target::Return);
        let bytes = value.map(|value| self.bytes(value)).unwrap_or_default();
        self.restore_stack(&self.entry_stack.clone());
        let signature = self.instance.signature.as_ref();
        match signature.map_or(fixed_spot(bytes.len()), |signature| signature.result) {
            _ if bytes.is_empty() => {}
            Spot::Memory if signature.is_some() => self.write_scratch(&bytes),
            Spot::Memory => {
                for (offset, &byte) in bytes.iter().rev().enumerate().rev() {
                    self.put(Place::Memory(Memory::fixed(incoming(offset))), byte);
                }
            }
            spot => assign(&mut call.inputs, spot, &bytes),
        }
        self.emit_call(call);
        self.finish_block(Kind::Stop, &[], Vec::new());
    }

    pub(super) fn call(&mut self, value: Value, call: &kiln_ir::Call) -> Bytes {
        let program = self.program;
        let arguments: Vec<Bytes> =
            call.arguments.iter().map(|&argument| self.bytes(argument)).collect();
        let callee = program.callee(self.id, call);
        let routine = |symbol| Target::Routine(Base::Symbol(symbol).into());
        let mut lowered =
            Call { reenters: program.reenters(self.id, &callee), ..Call::new(Target::Indirect) };
        let mut result_size = self.size(value);
        let result = match callee {
            Callee::Instance(id) => {
                lowered.target = routine(program.instances[id].label);
                result_size = program.body(id).result.bytes() as usize;
                let signature = program.instances[id].signature.as_ref();
                signature
                    .map(|signature| self.private_call(lowered.clone(), id, signature, &arguments))
            }
            Callee::External(symbol) => {
                let gate = program.gates.get(&symbol).filter(|_| self.instance.main_line);
                lowered.target = routine(gate.map_or(symbol, |&(gate, _)| gate));
                let symbol = &program.module.symbols[symbol];
                (!symbol.is_defined() && !program.replaced.contains(&symbol.name()))
                    .then(|| self.string_routine(symbol.name(), &arguments))
                    .flatten()
            }
            Callee::Pointer => {
                match self
                    .constant_address(call.callee)
                    .filter(|address| matches!(address.base, Base::Zero | Base::Symbol(_)))
                {
                    Some(address) => lowered.target = Target::Routine(address),
                    None => lowered.inputs.x = Some(word(&self.bytes(call.callee))),
                }
                None
            }
        };
        let first_in_register = call.convention.fixed_arguments != Some(0);
        let result = result.unwrap_or_else(|| {
            self.fixed_call(lowered, &arguments, first_in_register, result_size)
        });
        self.resize(result, self.size(value), false)
    }

    pub(super) fn library_call(
        &mut self,
        name: &str,
        arguments: &[Bytes],
        result_size: usize,
    ) -> Bytes {
        let target = Target::Routine(Base::Symbol(self.program.library(name)).into());
        self.fixed_call(
            Call { pure: result_size > 0, ..Call::new(target) },
            arguments,
            true,
            result_size,
        )
    }

    fn fixed_call(
        &mut self,
        mut call: Call,
        mut arguments: &[Bytes],
        first_in_register: bool,
        result_size: usize,
    ) -> Bytes {
        if let [first, rest @ ..] = arguments
            && first_in_register
            && first.len() <= 2
        {
            assign(&mut call.inputs, fixed_spot(first.len()), first);
            arguments = rest;
        }
        call.stack.pushes = arguments.iter().rev().flatten().copied().collect();
        let result = self.new_cells(result_size, false);
        assign(&mut call.outputs, fixed_spot(result_size), &result);
        if result_size > 2 {
            call.stack.padding = result_size.saturating_sub(call.stack.pushes.len());
            call.stack.pulls = result.iter().rev().copied().collect();
        }
        self.emit_call(call);
        as_bytes(result)
    }

    fn private_call(
        &mut self,
        mut call: Call,
        callee: InstanceId,
        signature: &Signature,
        arguments: &[Bytes],
    ) -> Bytes {
        let mut position = 0;
        for (argument, &spot) in arguments.iter().zip(&signature.parameters) {
            assign(&mut call.inputs, spot, argument);
            for (index, &byte) in argument.iter().rev().enumerate().filter(|_| spot == Spot::Memory)
            {
                if callee == self.id {
                    call.own_arguments.push(byte);
                } else {
                    let within_word = index as u32 % 2;
                    let word = Address::from(Base::Parameter(callee, position - within_word));
                    self.put(Place::Memory(Memory::fixed(word.plus(within_word as i32))), byte);
                }
                position += 1;
            }
        }
        let size = self.program.body(callee).result.bytes() as usize;
        let result = self.new_cells(size, signature.result == Spot::X);
        assign(&mut call.outputs, signature.result, &result);
        // A register that the callee hands back untouched still gets a new name.
        let returned = [
            call.outputs.acc[0].is_some(),
            call.outputs.acc[1].is_some(),
            call.outputs.x.is_some(),
        ];
        let preserved = if call.reenters { [false; 3] } else { self.preserved[callee] };
        call.preserves = [0, 1, 2].map(|register| preserved[register] && !returned[register]);
        self.emit_call(call);
        if signature.result == Spot::Memory { self.read_scratch(0..size) } else { as_bytes(result) }
    }
}
