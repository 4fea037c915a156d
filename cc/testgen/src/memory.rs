//! Random addresses, stores, copies and fills.

use kiln_ir::*;

use crate::MEMORY_BYTES;
use crate::body::Body;

impl Body<'_> {
    /// A slot, one too far into the frame for an immediate, or memory from `alloca`.
    pub fn add_region(&mut self) {
        let to = match self.choices.below(8) {
            0 | 1 => self.function.add_slot(MEMORY_BYTES, self.choices.among(&[4, 32])),
            2 => {
                let slot = self.function.add_slot(self.machine.far_bytes + MEMORY_BYTES, 4);
                self.function.at(self.block).offset_const(slot, self.machine.far_bytes.into())
            }
            3 => {
                let size = self.function.constant(self.function.pointer(), MEMORY_BYTES.into());
                self.function.at(self.block).append(self.module.layout.pointer, Op::Alloca { size })
            }
            _ => return,
        };
        let from = self.regions[0];
        self.at().append(Type::Void, Op::Copy { to, from, size: MEMORY_BYTES, align: 1 });
        self.regions.push(to);
    }

    /// An address with room for `bytes` after it, and its alignment.
    pub fn address(&mut self, bytes: u32) -> (Value, u32) {
        if bytes <= 8 && self.choices.below(6) == 5 {
            return (
                self.function.at(self.block).offset_const(self.ring, 8),
                self.machine.model.max_align,
            );
        }
        let region = self.choices.among(&self.regions);
        self.address_in(region, bytes)
    }

    fn address_in(&mut self, mut address: Value, bytes: u32) -> (Value, u32) {
        let align = self.choices.among(&[4, 4, 4, 2, 1]);
        if self.choices.below(2) == 0 {
            let index = self.any_value();
            let index = self.at().binary_const(BinaryOp::And, index, (32 - align).into());
            let signed = self.choices.below(2) == 0;
            let index =
                self.function.at(self.block).resize(self.module.layout.pointer, index, signed);
            address = self.at().offset(address, index);
        }
        let offset =
            self.choices.below(2) * self.choices.below(((32 - bytes) / align) as usize + 1);
        (
            self.at().offset_const(address, offset as i64 * i64::from(align)),
            align.min(self.machine.model.max_align),
        )
    }

    pub fn store(&mut self) {
        let value = self.any_value();
        let (address, align) = self.address(self.function.ty(value).bytes());
        let access = Access { align, volatile: self.choices.below(8) == 7 };
        let ty = self.function.ty(value);
        let value = match self.choices.below(8) {
            update @ 3..8 => {
                use BinaryOp::*;
                let old = self.at().load(ty, address, access);
                let (op, bits) =
                    [(Add, 1), (Add, u64::MAX), (Shl, 1), (Shr, 1), (Xor, u64::MAX)][update - 3];
                self.at().binary_const(op, old, bits)
            }
            _ => value,
        };
        self.at().store(address, value, access);
    }

    pub fn move_bytes(&mut self) {
        let size = self.choices.below(12) as u32;
        if self.choices.below(2) == 0 {
            let [to, from] = [1, 0].map(|region| self.address_in(self.regions[region], size).0);
            self.at().append(Type::Void, Op::Copy { to, from, size, align: 1 });
            return;
        }
        let ((to, align), byte) = (self.address(size), self.value(Type::I8));
        self.at().append(Type::Void, Op::Fill { to, byte, size, align });
    }
}
