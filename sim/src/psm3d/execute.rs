//! What each ordinary PSM3D instruction does, and what it costs.
//!
//! An instruction changes nothing until its access has succeeded, so one that the [`Bus`] refuses can
//! be run again from its start.

use kiln_isa::psm3d::{
    CACHE_BYTES, Cond, LINE_BYTES, MISS_CYCLES, Op, Reg, STORE_MISS_CYCLES, status,
};

use super::decode::{Kind, Slot};
use crate::machine::Observer;
use crate::outcome::Cause;

/// Memory as an instruction sees it. An access says whether it goes through the data cache.
pub(super) trait Bus {
    /// Why an instruction cannot go on.
    type Refusal;

    fn load<const SIZE: usize>(&mut self, address: u32) -> Result<(u32, bool), Self::Refusal>;
    fn store<const SIZE: usize>(&mut self, address: u32, value: u32)
    -> Result<bool, Self::Refusal>;
    fn fault(&self, cause: Cause) -> Self::Refusal;
    /// The refusal for [`Kind::Other`].
    fn unhandled(&self) -> Self::Refusal;
}

/// The state that nearly every instruction changes, small enough to live in the host's registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Pipeline {
    pub pc: u32,
    pub cycles: u64,
    pub instructions: u64,
    /// What the last instruction wrote and did not forward.
    pub late_writes: u32,
    /// N is its sign; Z is set when its low 32 bits are zero.
    result: i64,
    carry: bool,
    overflow: bool,
}

impl Pipeline {
    #[inline(always)]
    pub fn flags(&self) -> u32 {
        let bit = |set: bool, flag: u32| if set { flag } else { 0 };
        bit(self.carry, status::C)
            | bit(self.overflow, status::V)
            | bit(self.result as u32 == 0, status::Z)
            | bit(self.result < 0, status::N)
    }

    pub fn set_flags(&mut self, flags: u32) {
        self.carry = flags & status::C != 0;
        self.overflow = flags & status::V != 0;
        self.result = i64::from(flags & status::N != 0) << 63 | i64::from(flags & status::Z == 0);
    }

    /// The cycles of `slot` if it does nothing slow itself.
    #[inline(always)]
    pub fn issue_cycles(&self, slot: &Slot) -> u32 {
        1 + u32::from(self.late_writes & slot.reads != 0)
    }

    #[inline(always)]
    fn holds(&self, cond: Cond) -> bool {
        cond == Cond::Al || cond.holds(self.flags())
    }

    #[inline(always)]
    fn logical(&mut self, result: u32) -> u32 {
        self.result = i64::from(result as i32);
        result
    }

    #[inline(always)]
    fn add(&mut self, a: u32, b: u32, carry: bool) -> u32 {
        let (sum, carry) = a.carrying_add(b, carry);
        (self.carry, self.overflow) = (carry, (((a ^ sum) & (b ^ sum)) as i32) < 0);
        self.logical(sum)
    }

    #[inline(always)]
    fn subtract(&mut self, a: u32, b: u32) -> u32 {
        (self.carry, self.overflow) = (a >= b, (a as i32).overflowing_sub(b as i32).1);
        self.logical(a.wrapping_sub(b))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    pub loads: u64,
    pub stores: u64,
    pub load_misses: u64,
    pub store_misses: u64,
    pub multiplies: u64,
    pub branch_stalls: u64,
}

const LINES: usize = (CACHE_BYTES / LINE_BYTES) as usize;
/// No line has this address.
const NO_LINE: u32 = 1;
pub(super) const MULTIPLY_STALL: u32 = Op::Mul.info().cycles - 1;

/// What the stack may not grow into.
pub(super) struct StackGuard {
    /// The end of the data.
    pub floor: u32,
    /// The highest address that data or the heap can reach.
    pub safe_above: u32,
    /// Where the library keeps the end of the heap.
    pub heap_pointer: Option<u32>,
}

/// The rest of what instructions change.
pub(super) struct Datapath {
    /// Longer than it need be, so that a byte indexes it without a check.
    pub registers: [u32; 256],
    /// The address of each line in the data cache. Its data is always that of memory.
    lines: [u32; LINES],
    pub stack: StackGuard,
    pub counters: Counters,
}

impl Datapath {
    pub fn new(stack: StackGuard) -> Self {
        Self { registers: [0; 256], lines: [NO_LINE; LINES], stack, counters: Counters::default() }
    }
}

/// One instruction on its way through.
pub(super) struct Execution<'a, B, O: ?Sized> {
    pub pipeline: &'a mut Pipeline,
    pub datapath: &'a mut Datapath,
    pub bus: &'a mut B,
    pub observer: &'a mut O,
}

impl<B: Bus, O: Observer + ?Sized> Execution<'_, B, O> {
    #[inline(always)]
    pub fn run(mut self, slot: &mut Slot) -> Result<(), B::Refusal> {
        let (pc, start) = (self.pipeline.pc, self.pipeline.cycles);
        let issue_cycles = self.pipeline.issue_cycles(slot);
        let late_writes = self.operate(slot)?;
        self.pipeline.late_writes = late_writes;
        self.pipeline.pc = self.pipeline.pc.wrapping_add(4);
        self.pipeline.cycles += u64::from(issue_cycles);
        self.pipeline.instructions += 1;
        self.observer.retired(pc, (self.pipeline.cycles - start) as u32);
        Ok(())
    }

    /// Returns what the next instruction has to wait for.
    #[inline(always)]
    fn operate(&mut self, slot: &mut Slot) -> Result<u32, B::Refusal> {
        let a = self.datapath.registers[usize::from(slot.rs)];
        let b = self.datapath.registers[usize::from(slot.rt)].wrapping_add(slot.immediate);
        let address = a.wrapping_add(b);
        let p = &mut *self.pipeline;
        let (negative, zero) = (p.result < 0, p.result as u32 == 0);
        let (carry, less) = (p.carry, negative != p.overflow);
        let result = match slot.kind {
            Kind::Add => p.add(a, b, false),
            Kind::Sub => p.subtract(a, b),
            Kind::Adc => p.add(a, b, carry),
            Kind::Sbc => p.add(a, !b, carry),
            Kind::AddToStack => self.move_stack(a, address)?.add(a, b, false),
            Kind::SubFromStack => self.move_stack(a, a.wrapping_sub(b))?.subtract(a, b),
            Kind::And => p.logical(a & b),
            Kind::Or => p.logical(a | b),
            Kind::Xor => p.logical(a ^ b),
            Kind::Shl => a.wrapping_shl(b),
            Kind::Shr => a.wrapping_shr(b),
            Kind::Sar => (a as i32).wrapping_shr(b) as u32,
            Kind::Mul => self.multiply(a, b),
            Kind::Mov => b,
            Kind::Ldw => self.load::<4>(address)?,
            Kind::Ldh => self.load::<2>(address)?,
            Kind::Ldsh => self.load::<2>(address)? as i16 as u32,
            Kind::Ldb => self.load::<1>(address)?,
            Kind::Ldsb => self.load::<1>(address)? as i8 as u32,
            Kind::Stw => return self.store::<4>(address, slot),
            Kind::Sth => return self.store::<2>(address, slot),
            Kind::Stb => return self.store::<1>(address, slot),
            Kind::BranchEq => return Ok(self.branch(slot, zero)),
            Kind::BranchNe => return Ok(self.branch(slot, !zero)),
            Kind::BranchHs => return Ok(self.branch(slot, carry)),
            Kind::BranchLo => return Ok(self.branch(slot, !carry)),
            Kind::BranchHi => return Ok(self.branch(slot, carry & !zero)),
            Kind::BranchLs => return Ok(self.branch(slot, !carry | zero)),
            Kind::BranchGe => return Ok(self.branch(slot, !less)),
            Kind::BranchLt => return Ok(self.branch(slot, less)),
            Kind::BranchGt => return Ok(self.branch(slot, !less & !zero)),
            Kind::BranchLe => return Ok(self.branch(slot, less | zero)),
            Kind::Branch => return Ok(self.branch(slot, self.pipeline.holds(slot.cond))),
            Kind::Goto => return Ok(self.jump(b, false)),
            Kind::JumpRegister if p.holds(slot.cond) => {
                self.observer.returned(b);
                return Ok(self.jump(b, true));
            }
            Kind::Call if p.holds(slot.cond) => {
                let back = p.pc.wrapping_add(4);
                self.datapath.registers[usize::from(Reg::LR.0)] = back;
                self.observer.called(p.pc, b, back);
                return Ok(self.jump(b, true) | slot.late_writes);
            }
            Kind::JumpRegister | Kind::Call | Kind::Nop => return Ok(0),
            Kind::Other => return Err(self.bus.unhandled()),
        };
        self.datapath.registers[usize::from(slot.rd)] = result;
        Ok(slot.late_writes)
    }

    /// A task's stack lies among the data or in the heap, so only a move across their end is an overflow.
    #[inline(always)]
    fn move_stack(&mut self, from: u32, to: u32) -> Result<&mut Pipeline, B::Refusal> {
        let stack = &self.datapath.stack;
        if to <= stack.safe_above && from > stack.floor {
            std::hint::cold_path();
            if let Some(pointer) = stack.heap_pointer
                && (to.max(stack.floor)..from).contains(&self.bus.load::<4>(pointer)?.0)
            {
                return Err(self.bus.fault(Cause::StackInHeap(to)));
            }
            if to <= stack.floor {
                return Err(self.bus.fault(Cause::StackOverflow(to)));
            }
        }
        self.observer.stack_reached(to);
        Ok(self.pipeline)
    }

    #[inline(always)]
    fn multiply(&mut self, a: u32, b: u32) -> u32 {
        self.datapath.counters.multiplies += 1;
        self.pipeline.cycles += u64::from(MULTIPLY_STALL);
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn load<const SIZE: usize>(&mut self, address: u32) -> Result<u32, B::Refusal> {
        let (value, cached) = self.bus.load::<SIZE>(address)?;
        self.observer.loaded(address);
        self.datapath.counters.loads += u64::from(cached);
        let (index, line) = cache_line(address);
        if cached && self.datapath.lines[index] != line {
            std::hint::cold_path();
            let evicted = std::mem::replace(&mut self.datapath.lines[index], line);
            self.observer.load_missed(
                self.pipeline.pc,
                address,
                Some(evicted).filter(|&line| line != NO_LINE),
            );
            self.datapath.counters.load_misses += 1;
            self.pipeline.cycles += u64::from(MISS_CYCLES);
        }
        Ok(value)
    }

    #[inline(always)]
    fn store<const SIZE: usize>(&mut self, address: u32, slot: &Slot) -> Result<u32, B::Refusal> {
        let value = self.datapath.registers[usize::from(slot.rd)];
        let cached = self.bus.store::<SIZE>(address, value)?;
        self.observer.stored(address, SIZE as u32, value);
        let (index, line) = cache_line(address);
        let missed = u64::from(cached && self.datapath.lines[index] != line);
        self.datapath.counters.stores += u64::from(cached);
        self.datapath.counters.store_misses += missed;
        self.pipeline.cycles += missed * u64::from(STORE_MISS_CYCLES);
        Ok(0)
    }

    #[inline(always)]
    fn branch(&mut self, slot: &mut Slot, taken: bool) -> u32 {
        let counter = slot.counter;
        if taken {
            if counter < 3 {
                slot.counter += slot.counter_step;
                self.stall_if(counter < 2);
            }
            return self.jump(slot.immediate, false);
        }
        if counter > 0 {
            slot.counter -= slot.counter_step;
            self.stall_if(counter >= 2);
        }
        0
    }

    #[inline(always)]
    fn jump(&mut self, target: u32, stalls: bool) -> u32 {
        self.stall_if(stalls);
        self.pipeline.pc = target.wrapping_sub(4);
        0
    }

    #[inline(always)]
    fn stall_if(&mut self, stalls: bool) {
        self.datapath.counters.branch_stalls += u64::from(stalls);
        self.pipeline.cycles += u64::from(stalls);
    }
}

/// The index and the address of the data cache's line for `address`.
#[inline(always)]
fn cache_line(address: u32) -> (usize, u32) {
    ((address / LINE_BYTES) as usize % LINES, address & !(LINE_BYTES - 1))
}
