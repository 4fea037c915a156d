//! The MC6800's address space, and the two ways to reach it.
//!
//! Beside each byte lie its traps: the kinds of access that need more than the byte array.
//! [`Plain`] refuses those, and so calls nothing; [`Careful`] takes them to a device or reports the
//! fault. Where there is no memory the array holds zero, an undefined opcode, so fetching needs no check.

use std::ops::Range;

use kiln_image::Image;
use kiln_image::board::RegionKind;

use super::execute::Bus;
use crate::devices::Devices;
use crate::load::{dirty_byte, heap_pointer, stack_extent};
use crate::machine::Observer;
use crate::outcome::{Cause, Stop};

const READ_TRAP: u8 = 1;
const WRITE_TRAP: u8 = 2;
const STACK_TRAP: u8 = 4;
/// Beside `WRITE_TRAP`: the byte is RAM, and part of the pointer to the end of the heap.
const HEAP_TRAP: u8 = 8;

/// The padding lets a word be read at any address; it traps.
const PADDED_SIZE: usize = 0x1_0002;

/// A load of S that drops into the data by more than this is taken for a task switch.
const LARGEST_FRAME: u16 = 512;

pub(super) struct Memory {
    bytes: [u8; PADDED_SIZE],
    traps: [u8; PADDED_SIZE],
    /// The lowest address that the stack may reach, and the middle of its room.
    stack_floor: u16,
    stack_middle: u16,
    /// The room that the stack and the heap share.
    shared_room: Range<u32>,
    heap_pointer: Option<u16>,
}

impl Memory {
    /// The board's memory, before the image is loaded.
    pub fn new(image: &Image, dirty: bool) -> Box<Self> {
        let mut memory = Box::new(Self {
            bytes: [0; PADDED_SIZE],
            traps: [READ_TRAP | WRITE_TRAP; PADDED_SIZE],
            stack_floor: 0,
            stack_middle: 0,
            shared_room: stack_extent(image),
            heap_pointer: None,
        });
        for region in &image.board.regions {
            let range = region.start as usize..region.end() as usize;
            memory.map(range.clone(), region.kind);
            match region.kind {
                RegionKind::Rom => memory.bytes[range].fill(0xFF),
                RegionKind::Ram if dirty => range.for_each(|at| memory.bytes[at] = dirty_byte(at)),
                RegionKind::Ram => {}
            }
        }
        memory.guard_stack(stack_extent(image));
        let pointer = heap_pointer(image).and_then(|address| u16::try_from(address).ok());
        if let Some(pointer) = pointer.filter(|&at| !memory.word_traps(at, WRITE_TRAP)) {
            memory.heap_pointer = Some(pointer);
            memory.traps[pointer.into()..][..2].fill(WRITE_TRAP | HEAP_TRAP);
        }
        memory
    }

    pub fn guard_stack(&mut self, room: Range<u32>) {
        self.traps[usize::from(self.stack_floor)] &= !STACK_TRAP;
        self.stack_floor = room.start as u16;
        self.stack_middle = room.start.midpoint(room.end) as u16;
        self.traps[usize::from(self.stack_floor)] |= STACK_TRAP;
    }

    fn follow_heap(&mut self) {
        let Range { start, end } = self.shared_room;
        let heap_end = self.heap_pointer.map_or(0, |at| self.word(at.into()).into());
        self.guard_stack(if (start..end).contains(&heap_end) { heap_end } else { start }..end);
    }

    fn overflow(&self, address: u16) -> Stop {
        let has_heap =
            self.heap_pointer.is_some() && self.shared_room.start < self.stack_floor.into();
        (if has_heap { Cause::StackInHeap } else { Cause::StackOverflow })(address.into()).into()
    }

    pub fn map(&mut self, range: Range<usize>, kind: RegionKind) {
        self.traps[range].fill(if kind == RegionKind::Rom { WRITE_TRAP } else { 0 });
    }

    pub fn unmap(&mut self, range: Range<usize>) {
        self.bytes[range.clone()].fill(0);
        self.traps[range].fill(READ_TRAP | WRITE_TRAP);
    }

    pub fn load(&mut self, address: u16, data: &[u8]) {
        self.bytes[usize::from(address)..][..data.len()].copy_from_slice(data);
    }

    /// The byte at `address`, if there is memory.
    pub fn peek(&self, address: u16) -> Option<u8> {
        (!self.traps(address, READ_TRAP)).then_some(self.byte(address))
    }

    #[inline(always)]
    pub fn byte(&self, address: u16) -> u8 {
        self.bytes[usize::from(address)]
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u16 {
        u16::from_be_bytes([self.bytes[index], self.bytes[index + 1]])
    }

    #[inline(always)]
    fn traps(&self, address: u16, trap: u8) -> bool {
        self.traps[usize::from(address)] & trap != 0
    }

    #[inline(always)]
    fn word_traps(&self, address: u16, trap: u8) -> bool {
        let at = usize::from(address);
        u16::from_ne_bytes([self.traps[at], self.traps[at + 1]]) & u16::from_ne_bytes([trap; 2])
            != 0
    }

    /// Whether loading S makes a frame that reaches into the data. Tasks keep their stacks among
    /// the data too, so only a short drop from a stack that is already deep counts.
    #[inline(always)]
    fn frame_overflows(&self, from: u16, to: u16) -> bool {
        to < self.stack_floor
            && (self.stack_floor..self.stack_middle).contains(&from)
            && from - to <= LARGEST_FRAME
    }
}

/// The bus for instructions that touch only memory.
pub(super) struct Plain<'a, O> {
    pub memory: &'a mut Memory,
    pub observer: &'a mut O,
}

#[inline(always)]
fn refuse_if(trapped: bool) -> Result<(), ()> {
    if trapped {
        std::hint::cold_path();
        return Err(());
    }
    Ok(())
}

impl<O: Observer> Bus for Plain<'_, O> {
    type Refusal = ();

    fn operand(&self, pc: u16) -> u8 {
        self.memory.bytes[usize::from(pc) + 1]
    }

    fn operand_word(&self, pc: u16) -> u16 {
        self.memory.word(usize::from(pc) + 1)
    }

    #[inline(always)]
    fn read(&mut self, address: u16) -> Result<u8, ()> {
        refuse_if(self.memory.traps(address, READ_TRAP))?;
        self.observer.loaded(address.into());
        Ok(self.memory.byte(address))
    }

    #[inline(always)]
    fn read_word(&mut self, address: u16) -> Result<u16, ()> {
        refuse_if(self.memory.word_traps(address, READ_TRAP))?;
        self.observer.loaded(address.into());
        Ok(self.memory.word(address.into()))
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) -> Result<(), ()> {
        refuse_if(self.memory.traps(address, WRITE_TRAP))?;
        self.observer.stored(address.into(), 1, value.into());
        self.memory.bytes[usize::from(address)] = value;
        Ok(())
    }

    #[inline(always)]
    fn write_word(&mut self, address: u16, value: u16) -> Result<(), ()> {
        refuse_if(self.memory.word_traps(address, WRITE_TRAP))?;
        self.observer.stored(address.into(), 2, value.into());
        self.memory.load(address, &value.to_be_bytes());
        Ok(())
    }

    #[inline(always)]
    fn grow_stack(&mut self, address: u16) -> Result<(), ()> {
        refuse_if(self.memory.traps(address, STACK_TRAP))?;
        self.observer.stack_reached(address.into());
        Ok(())
    }

    #[inline(always)]
    fn move_stack(&mut self, from: u16, to: u16) -> Result<(), ()> {
        refuse_if(self.memory.frame_overflows(from, to))?;
        self.observer.stack_reached(u32::from(to) + 1);
        Ok(())
    }

    fn called(&mut self, from: u16, to: u16, s: u16) {
        self.observer.called(from.into(), to.into(), s.into());
    }

    fn returned(&mut self, s: u16) {
        self.observer.returned(s.into());
    }

    fn unhandled(&self) {}
}

/// The bus for any instruction.
pub(super) struct Careful<'a, 'c> {
    pub memory: &'a mut Memory,
    pub devices: &'a mut Devices<'c>,
    pub observer: &'a mut dyn Observer,
    /// The cycle count at the end of the instruction, which is when devices see its accesses.
    pub now: u64,
}

impl Bus for Careful<'_, '_> {
    type Refusal = Stop;

    fn operand(&self, pc: u16) -> u8 {
        self.memory.byte(pc.wrapping_add(1))
    }

    fn operand_word(&self, pc: u16) -> u16 {
        u16::from_be_bytes([self.operand(pc), self.operand(pc.wrapping_add(1))])
    }

    fn read(&mut self, address: u16) -> Result<u8, Stop> {
        self.observer.loaded(address.into());
        match self.memory.peek(address) {
            Some(byte) => Ok(byte),
            None => Ok(self.devices.read(address.into(), self.now)? as u8),
        }
    }

    fn read_word(&mut self, address: u16) -> Result<u16, Stop> {
        Ok(u16::from_be_bytes([self.read(address)?, self.read(address.wrapping_add(1))?]))
    }

    fn write(&mut self, address: u16, value: u8) -> Result<(), Stop> {
        self.observer.stored(address.into(), 1, value.into());
        if self.memory.traps(address, READ_TRAP) {
            return self.devices.write(address.into(), value.into(), self.now);
        }
        let moves_heap = self.memory.traps(address, HEAP_TRAP);
        if self.memory.traps(address, WRITE_TRAP) && !moves_heap {
            return Err(Cause::WriteToRom(address.into()).into());
        }
        self.memory.load(address, &[value]);
        if moves_heap {
            self.memory.follow_heap();
        }
        Ok(())
    }

    fn write_word(&mut self, address: u16, value: u16) -> Result<(), Stop> {
        let [high, low] = value.to_be_bytes();
        self.write(address, high)?;
        self.write(address.wrapping_add(1), low)
    }

    fn grow_stack(&mut self, address: u16) -> Result<(), Stop> {
        if self.memory.traps(address, STACK_TRAP) {
            return Err(self.memory.overflow(address));
        }
        self.observer.stack_reached(address.into());
        Ok(())
    }

    fn move_stack(&mut self, from: u16, to: u16) -> Result<(), Stop> {
        if self.memory.frame_overflows(from, to) {
            return Err(self.memory.overflow(to));
        }
        self.observer.stack_reached(u32::from(to) + 1);
        Ok(())
    }

    fn called(&mut self, from: u16, to: u16, s: u16) {
        self.observer.called(from.into(), to.into(), s.into());
    }

    fn returned(&mut self, s: u16) {
        self.observer.returned(s.into());
    }

    fn unhandled(&self) -> Stop {
        unreachable!("the machine deals with these opcodes before it calls `execute`")
    }
}
