//! PSM3D: an interpreter of the instruction cache.
//!
//! A line is decoded when it is filled. As in the real machine, then, the cache does not see stores,
//! and each branch's counter lives and dies with its line. This file holds the run loop and what
//! happens between ordinary instructions.

mod cache;
mod decode;
mod execute;
mod memory;

use kiln_image::Image;
use kiln_isa::psm3d::{
    Cond, INTERRUPT_CYCLES, Inst, LINE_BYTES, MISS_CYCLES, Op, Operand, Reg, STORE_MISS_CYCLES,
    Special, status,
};

use crate::devices::{Devices, Lines};
use crate::load::{heap_pointer, stack_extent};
use crate::machine::{Attention, Machine, Observer};
use crate::outcome::{Cause, PipelineStats, Stalls, Stats, Stop};
use cache::InstructionCache;
use decode::Kind;
pub use decode::Revision;
use execute::{Datapath, Execution, MULTIPLY_STALL, Pipeline, StackGuard};
use memory::{Careful, Memory};

pub(crate) struct Psm3d {
    pipeline: Pipeline,
    datapath: Datapath,
    cache: InstructionCache,
    memory: Memory,
    unmasked: bool,
    waiting: bool,
    epc: u32,
    estatus: u32,
    vectors: u32,
    fetch_misses: u64,
    system_stalls: u64,
}

impl Psm3d {
    pub fn new(image: &Image, revision: Revision, dirty: bool) -> Self {
        let mut pipeline = Pipeline::default();
        pipeline.pc = image.entry;
        pipeline.set_flags(0);
        let (room, heap_pointer) = (stack_extent(image), heap_pointer(image));
        let heap_limit =
            heap_pointer.map_or(0, |_| room.end.saturating_sub(image.board.stack.size));
        let stack =
            StackGuard { floor: room.start, safe_above: heap_limit.max(room.start), heap_pointer };
        Self {
            pipeline,
            datapath: Datapath::new(stack),
            cache: InstructionCache::new(revision),
            memory: Memory::new(image, dirty),
            unmasked: false,
            waiting: false,
            epc: 0,
            estatus: 0,
            vectors: 0,
            fetch_misses: 0,
            system_stalls: 0,
        }
    }

    /// Brings the next instruction into the cache, if it is not there.
    fn fetch<O: Observer + ?Sized>(&mut self, observer: &mut O) -> Result<(), Cause> {
        let pc = self.pipeline.pc;
        let old = self.cache.slot(pc);
        if old.address == pc {
            return Ok(());
        }
        let line = pc & !(LINE_BYTES - 1);
        let bytes = self.memory.line(line).filter(|_| pc.is_multiple_of(4)).ok_or(Cause::NoCode)?;
        observer.fetch_missed(pc, (!old.is_empty()).then_some(old.address));
        observer.stalled(pc, MISS_CYCLES.into());
        self.cache.fill(line, bytes);
        self.fetch_misses += 1;
        self.pipeline.cycles += u64::from(MISS_CYCLES);
        Ok(())
    }

    /// Runs at least one instruction, and on until the deadline or a miss of the instruction cache.
    /// Returns false if the bus refused an instruction.
    #[inline(never)]
    fn run_cached<O: Observer>(&mut self, deadline: u64, observer: &mut O) -> bool {
        let mut pipeline = self.pipeline;
        let bus = &mut self.memory.plain();
        let finished = loop {
            let slot = self.cache.slot(pipeline.pc);
            if slot.address != pipeline.pc {
                break true;
            }
            let execution =
                Execution { pipeline: &mut pipeline, datapath: &mut self.datapath, bus, observer };
            if execution.run(slot).is_err() {
                break false;
            }
            if pipeline.cycles >= deadline {
                break true;
            }
        };
        self.pipeline = pipeline;
        finished
    }

    fn next_instruction(&self) -> Option<Inst> {
        self.memory.peek::<4>(self.pipeline.pc).and_then(Inst::decode)
    }

    fn special(&self, special: Special) -> u32 {
        match special {
            Special::Status => {
                self.pipeline.flags() | if self.unmasked { status::INTERRUPTS } else { 0 }
            }
            Special::Epc => self.epc,
            Special::Estatus => self.estatus,
            Special::Vectors => self.vectors,
        }
    }

    fn set_special(&mut self, special: Special, value: u32) {
        let value = value & special.mask();
        match special {
            Special::Status => {
                self.pipeline.set_flags(value);
                self.unmasked = value & status::INTERRUPTS != 0;
            }
            Special::Epc => self.epc = value,
            Special::Estatus => self.estatus = value,
            Special::Vectors => self.vectors = value,
        }
    }

    /// Does the work of a system instruction, and returns the address of the next.
    fn execute_system(&mut self, word: u32, observer: &mut dyn Observer) -> Result<u32, Stop> {
        let inst = Inst::decode(word).ok_or(Cause::UndefinedInstruction(word))?;
        self.stall(u64::from(inst.op.info().cycles - 1));
        match (inst.op, inst.special()) {
            (Op::Mfs, Some(special)) => {
                self.datapath.registers[usize::from(inst.rd.0)] = self.special(special)
            }
            (Op::Mts, Some(special)) => {
                self.set_special(special, self.datapath.registers[usize::from(inst.rs.0)])
            }
            (Op::Di | Op::Ei, _) => self.unmasked = inst.op == Op::Ei,
            (Op::Wait, _) => self.waiting = true,
            (Op::Icinv, _) => self.cache.invalidate(),
            (Op::Reti, _) => {
                self.set_special(Special::Status, self.estatus);
                observer.returned(self.epc);
                return Ok(self.epc);
            }
            _ => unreachable!("`{inst}` is no system instruction"),
        }
        Ok(self.pipeline.pc.wrapping_add(4))
    }

    fn stall(&mut self, cycles: u64) {
        self.pipeline.cycles += cycles;
        self.system_stalls += cycles;
    }
}

impl Machine for Psm3d {
    fn run_plain<O: Observer>(&mut self, deadline: u64, observer: &mut O) -> bool {
        while self.fetch(observer).is_ok() && self.run_cached(deadline, observer) {
            if self.pipeline.cycles >= deadline {
                return true;
            }
        }
        false
    }

    fn step(&mut self, devices: &mut Devices, observer: &mut dyn Observer) -> Result<(), Stop> {
        self.fetch(observer)?;
        let (pc, start) = (self.pipeline.pc, self.pipeline.cycles);
        let slot = self.cache.slot(pc);
        let (issue_cycles, late_writes) =
            (u64::from(self.pipeline.issue_cycles(slot)), slot.late_writes);
        let next = if slot.kind == Kind::Other {
            let word = slot.immediate;
            self.execute_system(word, observer)
        } else {
            let bus = &mut Careful { memory: &mut self.memory, devices, now: start + issue_cycles };
            let execution = Execution {
                pipeline: &mut self.pipeline,
                datapath: &mut self.datapath,
                bus,
                observer,
            };
            let Err(stop) = execution.run(slot) else { return Ok(()) };
            Err(stop)
        };
        // The instruction that ends a run counts too.
        self.pipeline.cycles += issue_cycles;
        self.pipeline.instructions += 1;
        self.pipeline.late_writes = late_writes;
        observer.retired(pc, (self.pipeline.cycles - start) as u32);
        self.pipeline.pc = next?;
        Ok(())
    }

    fn attend(
        &mut self,
        devices: &mut Devices,
        observer: &mut dyn Observer,
    ) -> Result<Attention, Stop> {
        if !self.unmasked && !self.waiting {
            return Ok(Attention::Run);
        }
        let raised = devices.raised(self.pipeline.cycles);
        if raised == 0 {
            return Ok(if self.waiting { Attention::Idle(Lines::MAX) } else { Attention::Run });
        }
        self.waiting = false;
        if !self.unmasked {
            return Ok(Attention::Run);
        }
        let line = raised.trailing_zeros();
        devices.acknowledge(1 << line);
        (self.epc, self.estatus) = (self.pipeline.pc, self.special(Special::Status));
        self.unmasked = false;
        self.pipeline.pc = self.vectors + 4 * line;
        self.pipeline.late_writes = 0;
        self.stall(INTERRUPT_CYCLES.into());
        observer.called(self.epc, self.pipeline.pc, self.epc);
        observer.stalled(self.pipeline.pc, INTERRUPT_CYCLES.into());
        Ok(Attention::Interrupted)
    }

    fn accepted_lines(&self) -> Lines {
        if self.unmasked { Lines::MAX } else { 0 }
    }

    fn jumps_to_itself(&self) -> bool {
        self.next_instruction()
            .is_some_and(|inst| (inst.op, inst.cond, inst.b) == (Op::Jp, Cond::Al, Operand::Imm(0)))
    }

    fn is_at_a_call(&self) -> bool {
        self.next_instruction().is_some_and(|inst| inst.op == Op::Call)
    }

    fn set_stack_floor(&mut self, floor: u32) {
        self.datapath.stack = StackGuard { floor, safe_above: floor, heap_pointer: None };
    }

    fn idle_until(&mut self, cycle: u64) {
        self.stall(cycle - self.pipeline.cycles);
    }

    fn pc(&self) -> u32 {
        self.pipeline.pc
    }

    fn cycles(&self) -> u64 {
        self.pipeline.cycles
    }

    fn stats(&self) -> Stats {
        let Pipeline { cycles, instructions, .. } = self.pipeline;
        let counters = &self.datapath.counters;
        let mut stalls = Stalls {
            result_wait: 0,
            multiply: counters.multiplies * u64::from(MULTIPLY_STALL),
            branch: counters.branch_stalls,
            icache: self.fetch_misses * u64::from(MISS_CYCLES),
            dcache: counters.load_misses * u64::from(MISS_CYCLES),
            store: counters.store_misses * u64::from(STORE_MISS_CYCLES),
            system: self.system_stalls,
        };
        // The commonest stall is not counted as it happens: it is what the others leave over.
        let others = stalls.multiply
            + stalls.branch
            + stalls.icache
            + stalls.dcache
            + stalls.store
            + stalls.system;
        stalls.result_wait = cycles - instructions - others;
        let pipeline = PipelineStats {
            icache_misses: self.fetch_misses,
            dcache_misses: counters.load_misses,
            store_misses: counters.store_misses,
            loads: counters.loads,
            stores: counters.stores,
            stalls,
        };
        Stats { cycles, instructions, pipeline: Some(pipeline) }
    }

    fn registers(&self) -> Vec<(&'static str, u32)> {
        let general = (0..16)
            .map(|number| (Reg(number).name(), self.datapath.registers[usize::from(number)]));
        general.chain(Special::ALL.map(|special| (special.name(), self.special(special)))).collect()
    }

    fn peek(&self, address: u32) -> Option<u8> {
        self.memory.peek::<1>(address).map(|byte| byte as u8)
    }
}
