//! The registers' roles, and the library routines that have conventions of their own.

use kiln_ir::Function;
use kiln_regalloc::{Class, Machine, Reg, RegSet};
use kiln_risc::FrameRules;

use crate::settings::Settings;

pub const WORD: u32 = 4;
pub const GENERAL: Class = Class(0);

pub const ARGUMENTS: [Reg; 6] = [Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5)];
/// Holds the target of a call through a pointer: it is neither an argument nor restored on exit.
pub const CALL_TARGET: Reg = Reg(6);
pub const FP: Reg = Reg(12);
pub const GP: Reg = Reg(13);
pub const SP: Reg = Reg(14);
pub const LR: Reg = Reg(15);
/// Stands for the flags in a set of registers.
pub const FLAGS: Reg = Reg(16);

/// The registers that any function may change without saving them.
pub const SCRATCH: RegSet = RegSet::of(&[Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5), Reg(6)]);
pub const CALL_CLOBBERS: RegSet = SCRATCH.with(LR);
pub const HELPER_CLOBBERS: RegSet = RegSet::of(&[Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), LR]);

/// A function that calls has saved `lr` anyway, so it comes before the other saved registers.
fn allocation_order() -> impl Iterator<Item = Reg> {
    (0..7).chain([LR.0]).chain(7..13).map(Reg)
}

/// The registers that `function` must give back unchanged.
pub fn preserved(function: &Function) -> RegSet {
    let all: RegSet = allocation_order().collect();
    if function.attributes.interrupt.is_some() { all } else { all - SCRATCH }
}

/// `fp` is set aside if the stack pointer moves, and `lr` to reach into a `far` frame.
pub fn machine(function: &Function, moves_stack: bool, far: bool) -> Machine {
    let order = allocation_order().filter(|&reg| !(moves_stack && reg == FP || far && reg == LR));
    let machine = Machine::new(vec![order.collect()], preserved(function));
    if function.attributes.entry_count > Some(0) {
        machine.with_measured_weights()
    } else {
        machine
    }
}

pub fn frame_rules(function: &Function, far: bool, settings: &Settings) -> FrameRules {
    FrameRules {
        word: WORD,
        alignment: WORD,
        reach: i16::MAX as u32,
        arguments: &ARGUMENTS,
        frame_pointer: FP,
        preserved: preserved(function),
        always_saved: if far { LR.into() } else { RegSet::EMPTY },
        most_entrances: match (settings.shrink_wrap, settings.small) {
            (false, _) => 0,
            (true, true) => 1,
            (true, false) => 3,
        },
    }
}

/// A routine that takes `r0` and `r1`, answers in both, and changes only `HELPER_CLOBBERS`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Helper {
    /// The quotient and the remainder.
    UnsignedDivide,
    SignedDivide,
    /// The low and the high word of the unsigned product.
    WideMultiply,
}

impl Helper {
    pub fn name(self) -> &'static str {
        match self {
            Helper::UnsignedDivide => "__kiln_udivmod",
            Helper::SignedDivide => "__kiln_divmod",
            Helper::WideMultiply => "__kiln_umul",
        }
    }
}
