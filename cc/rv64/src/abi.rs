//! The LP64D calling convention: the registers' roles, and where each part of an argument goes.

use kiln_ir::{Aggregate, Type};
use kiln_regalloc::{Class, Machine, Reg, RegSet};
use kiln_risc::FrameRules;
use smallvec::{SmallVec, smallvec};

pub const WORD: u32 = 8;
pub const STACK_ALIGNMENT: u32 = 16;

pub const ZERO: Reg = Reg(0);
pub const RA: Reg = Reg(1);
pub const SP: Reg = Reg(2);
pub const FP: Reg = Reg(8);
/// `t1`, which the `tail` pseudo-instruction uses too.
pub const CALL_TARGET: Reg = Reg(6);
/// `t6`, which holds nothing from one operation to the next.
pub const SCRATCH: Reg = Reg(31);
const FIRST_FLOAT: u8 = 32;

#[rustfmt::skip]
const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
    "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

const fn regs<const N: usize>(numbers: [u8; N], first: u8) -> [Reg; N] {
    let (mut regs, mut at) = ([ZERO; N], 0);
    while at < N {
        regs[at] = Reg(first + numbers[at]);
        at += 1;
    }
    regs
}

/// In the order of allocation: arguments, temporaries, `ra`, then saved registers.
#[rustfmt::skip]
pub const INTEGERS: [Reg; 27] =
    regs([10, 11, 12, 13, 14, 15, 16, 17, 5, 6, 7, 28, 29, 30, 1, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27], 0);
#[rustfmt::skip]
pub const FLOATS: [Reg; 32] = regs(
    [10, 11, 12, 13, 14, 15, 16, 17, 0, 1, 2, 3, 4, 5, 6, 7, 28, 29, 30, 31, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
    FIRST_FLOAT,
);
const ARGUMENT_REGISTERS: usize = 8;
/// Each class ends with this many registers that a call preserves.
const SAVED_REGISTERS: usize = 12;

pub fn name(reg: Reg) -> &'static str {
    NAMES[reg.index()]
}

pub fn register_named(name: &str) -> Option<Reg> {
    let numbered = |prefix, first| {
        Some(first + name.strip_prefix(prefix)?.parse::<u8>().ok().filter(|&n| n < 32)?)
    };
    let listed = NAMES.iter().position(|&listed| listed == name).map(|at| at as u8);
    listed
        .or_else(|| numbered('x', 0))
        .or_else(|| numbered('f', FIRST_FLOAT))
        .map(Reg)
        .or((name == "fp").then_some(FP))
}

pub fn is_float(reg: Reg) -> bool {
    reg.0 >= FIRST_FLOAT
}

pub fn class(ty: Type) -> Class {
    Class(ty.is_float().into())
}

fn saved() -> RegSet {
    [&INTEGERS[..], &FLOATS]
        .into_iter()
        .flat_map(|class| class.iter().rev().take(SAVED_REGISTERS).copied())
        .collect()
}

pub fn call_clobbers() -> RegSet {
    INTEGERS.into_iter().chain(FLOATS).collect::<RegSet>() - saved()
}

pub fn machine(moves_stack: bool) -> Machine {
    let integers = INTEGERS.into_iter().filter(|&reg| !(moves_stack && reg == FP));
    Machine::new(vec![integers.collect(), FLOATS.into()], saved().with(RA))
}

pub fn frame_rules(shrink_wrap: bool) -> FrameRules {
    FrameRules {
        word: WORD,
        alignment: STACK_ALIGNMENT,
        reach: 2047,
        arguments: &INTEGERS[..ARGUMENT_REGISTERS],
        frame_pointer: FP,
        preserved: saved().with(RA),
        always_saved: RegSet::EMPTY,
        most_entrances: if shrink_wrap { 3 } else { 0 },
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Reg(Reg),
    /// At this offset among the stack arguments.
    Stack(i32),
}

/// Some bytes of an argument, and where they travel.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u32,
    pub bytes: u32,
    pub place: Place,
}

impl Part {
    /// The type of the register that carries it.
    pub fn carrier(self) -> Type {
        match self.place {
            Place::Reg(reg) if is_float(reg) && self.bytes == 4 => Type::F32,
            Place::Reg(reg) if is_float(reg) => Type::F64,
            _ => Type::I64,
        }
    }
}

pub type Parts = SmallVec<[Part; 2]>;

/// Hands out the places of one call's arguments, or of its result, in order.
#[derive(Default)]
pub struct Placer {
    /// The words taken from the row of integer registers and the stack beyond them.
    pub words: u32,
    floats: usize,
}

/// The offset among the stack arguments of a word of the row; negative for one in a register.
pub fn stack_offset(word: u32) -> i32 {
    (word as i32 - ARGUMENT_REGISTERS as i32) * WORD as i32
}

impl Placer {
    /// An argument that is not `named` matches a `...`, and never goes in a float register.
    pub fn scalar(&mut self, ty: Type, named: bool) -> Part {
        let in_float = ty.is_float() && named && self.floats < ARGUMENT_REGISTERS;
        let place = if in_float { Place::Reg(FLOATS[self.floats]) } else { self.next_word() };
        self.floats += usize::from(in_float);
        Part { offset: 0, bytes: ty.bytes(), place }
    }

    /// The parts of a struct or union, unless it is so large that its address goes in its place.
    pub fn aggregate(&mut self, aggregate: &Aggregate, named: bool) -> Option<Parts> {
        let floats = aggregate.scalars.iter().filter(|(_, ty)| ty.is_float()).count();
        let has_integer_room =
            floats == aggregate.scalars.len() || (self.words as usize) < ARGUMENT_REGISTERS;
        if named && floats > 0 && self.floats + floats <= ARGUMENT_REGISTERS && has_integer_room {
            return Some(self.fields(aggregate));
        }
        let is_pair = aggregate.size == 2 * WORD && aggregate.align > WORD;
        if is_pair && (!named || self.words as usize >= ARGUMENT_REGISTERS) {
            self.words = self.words.next_multiple_of(2);
        }
        let mut part = |offset| Part {
            offset,
            bytes: WORD.min(aggregate.size - offset),
            place: self.next_word(),
        };
        match aggregate.size.div_ceil(WORD) {
            0 => Some(smallvec![]),
            1 => Some(smallvec![part(0)]),
            2 => Some(smallvec![part(0), part(WORD)]),
            _ => None,
        }
    }

    /// A register for each scalar, in order of offset. A packed bit-field may be shorter than its type.
    fn fields(&mut self, aggregate: &Aggregate) -> Parts {
        let mut scalars = aggregate.scalars.clone();
        scalars.sort_by_key(|&(offset, _)| offset);
        let ends = scalars.iter().skip(1).map(|&(offset, _)| offset).chain([aggregate.size]);
        let part = |(&(offset, ty), end): (&(u32, Type), u32)| Part {
            offset,
            bytes: ty.bytes().min(end.saturating_sub(offset)),
            ..self.scalar(ty, true)
        };
        scalars.iter().zip(ends).map(part).collect()
    }

    fn next_word(&mut self) -> Place {
        self.words += 1;
        match stack_offset(self.words - 1) {
            ..0 => Place::Reg(INTEGERS[self.words as usize - 1]),
            offset => Place::Stack(offset),
        }
    }
}
