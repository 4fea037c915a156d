//! Loads, stores and block operations.

use kiln_ir::Value;

use super::bytes::number;
use super::{Bytes, Lowering, word};
use crate::mir::{Byte, Call, Kind, Memory, Operand, Place, Target};

impl Lowering<'_> {
    pub(super) fn fetch(&mut self, memory: Memory) -> Byte {
        let cell = self.out.new_cell();
        self.emit(Kind::Move, Place::Cell(cell), vec![Operand::Memory(memory)]);
        Byte::Cell(cell)
    }

    pub(super) fn put(&mut self, place: Place, byte: Byte) {
        self.emit(Kind::Move, place, vec![byte.into()]);
    }

    /// Each byte of an access, in rising order of address.
    fn byte_accesses(
        &mut self,
        address: Value,
        extra: usize,
        size: usize,
        volatile: bool,
    ) -> Vec<Memory> {
        let first = Memory { at: self.locate(address, extra, size), volatile };
        std::iter::successors(Some(first), Memory::next).take(size).collect()
    }

    pub(super) fn load(
        &mut self,
        address: Value,
        extra: usize,
        size: usize,
        volatile: bool,
    ) -> Bytes {
        let accesses = self.byte_accesses(address, extra, size, volatile);
        let mut bytes: Bytes = accesses.into_iter().map(|memory| self.fetch(memory)).collect();
        bytes.reverse();
        bytes
    }

    pub(super) fn store(&mut self, address: Value, extra: usize, bytes: &[Byte], volatile: bool) {
        let accesses = self.byte_accesses(address, extra, bytes.len(), volatile);
        let mut stores: Vec<_> = accesses.into_iter().zip(bytes.iter().rev()).collect();
        // A wide result is finished from its low end. Devices expect the high byte first.
        if !volatile && bytes.len() > 2 {
            stores.reverse();
        }
        stores.into_iter().for_each(|(memory, &byte)| self.put(Place::Memory(memory), byte));
    }

    /// The offsets and sizes of the pieces of a block operation, if it is best done in line. A piece
    /// costs `bytes_per_word` of code.
    fn pieces(&self, size: u32, bytes_per_word: u32) -> Option<Vec<(usize, usize)>> {
        let budget = if self.is_hot() { 100 } else { 16 };
        let size =
            (size.div_ceil(2).saturating_mul(bytes_per_word) <= budget).then_some(size as usize)?;
        Some((0..size).step_by(2).map(|offset| (offset, 2.min(size - offset))).collect())
    }

    pub(super) fn copy(&mut self, to: Value, from: Value, size: u32) {
        let is_fixed = |value| self.static_address(value).is_some();
        let bytes_per_word = if is_fixed(to) && is_fixed(from) { 5 } else { 12 };
        let Some(pieces) = self.pieces(size, bytes_per_word) else {
            let arguments = [self.bytes(to), self.bytes(from), number(size.into(), 2)];
            return self.block_routine("memcpy", &arguments);
        };
        for (offset, size) in pieces {
            let bytes = self.load(from, offset, size, false);
            if let [Byte::Cell(low), Byte::Cell(high)] = bytes[..] {
                self.out.words.push([high, low]);
            }
            self.store(to, offset, &bytes, false);
        }
    }

    pub(super) fn fill(&mut self, to: Value, byte: Value, size: u32) {
        let byte = self.bytes(byte)[0];
        let Some(pieces) = self.pieces(size, 4) else {
            let arguments = [self.bytes(to), vec![byte, Byte::ZERO], number(size.into(), 2)];
            return self.block_routine("memset", &arguments);
        };
        pieces
            .into_iter()
            .for_each(|(offset, size)| self.store(to, offset, &vec![byte; size], false));
    }

    fn block_routine(&mut self, name: &str, arguments: &[Bytes]) {
        if self.string_routine(name, arguments).is_none() {
            self.library_call(name, arguments, 0);
        }
    }

    pub(super) fn alloca(&mut self, size: Value) -> Bytes {
        let (stack, size) = (self.read_stack(), self.bytes(size));
        let lowered = self.subtract(&stack, &size);
        self.move_stack(Target::GrowStack, &lowered);
        self.add(&lowered, &number(1, 2))
    }

    pub(super) fn restore_stack(&mut self, saved: &[Byte]) {
        if self.dynamic_frame {
            self.move_stack(Target::ShrinkStack, saved);
        }
    }

    fn move_stack(&mut self, target: Target, to: &[Byte]) {
        let mut call = Call::new(target);
        call.inputs.acc = word(to).map(Some);
        self.emit_call(call);
    }
}
