//! The choices that are worth trying for an operation in a given state.
//!
//! The search performs each for its cost alone, and the winners again to get their instructions.

use super::state::{A, B, Held, State};
use crate::mir::{Cell, Kind, Op, Operand, Place, Test};

/// Where the work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Acc(u8),
    /// A and B together, on a word.
    Both,
    X,
    Memory,
}

/// What becomes of a result that belongs in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Hold,
    Store,
    /// For a move: store it, and let the register go on standing for the source.
    StoreOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way {
    pub unit: Unit,
    /// Exchange the operands.
    pub swap: bool,
    /// Move what the accumulator holds to the other one, rather than to memory.
    pub spare: bool,
    pub finish: Finish,
    /// Before an exit: which of A, B and X to store first, as bits 0 to 2.
    pub flush: u8,
}

impl Way {
    pub const fn using(unit: Unit) -> Way {
        Way { unit, swap: false, spare: false, finish: Finish::Hold, flush: 0 }
    }
}

/// An operation in its surroundings.
pub struct Step<'a> {
    pub op: &'a Op,
    pub index: usize,
    pub carry_used: bool,
    /// The cells that it mentions and that are dead after it.
    pub dead: &'a [Cell],
    /// Whether the result is read only much later, so that it may be best stored at once.
    pub result_lingers: bool,
}

impl Step<'_> {
    /// Whether the value that `cell` has now is needed afterwards.
    pub fn keeps(&self, cell: Cell) -> bool {
        let mut overwritten = false;
        self.op.for_each_write(|written| overwritten |= written == cell);
        !overwritten && !self.dead.contains(&cell)
    }
}

/// Lists the ways to do `step` from `state`. At least one of them works.
pub fn ways(step: &Step, state: &State, out: &mut Vec<Way>) {
    let op = step.op;
    match &op.kind {
        Kind::Alias
        | Kind::SetCarry
        | Kind::Reserve(_)
        | Kind::Call(_)
        | Kind::Jump
        | Kind::Stop => {
            return out.push(Way::using(Unit::Memory));
        }
        Kind::Table(_) | Kind::Branch(Test::Carry) => out.push(Way::using(Unit::X)),
        _ => accumulator_ways(step, state, out),
    }
    if op.kind == Kind::Branch(Test::WordsEqual) {
        let in_x = Way::using(Unit::X);
        out.extend([in_x, Way { swap: true, ..in_x }, Way::using(Unit::Both)]);
    } else if works_in_memory(step) {
        out.push(Way::using(Unit::Memory));
    }
    if op.kind.is_exit() {
        let dirty = [state.dirty[A], state.dirty[B], state.x_dirty];
        let dirty: u8 = (0..3).map(|bit| u8::from(dirty[bit]) << bit).sum();
        let plain = out.len();
        for flush in (1..8).filter(|flush| flush & !dirty == 0) {
            (0..plain).for_each(|index| out.push(Way { flush, ..out[index] }));
        }
    }
}

fn accumulator_ways(step: &Step, state: &State, out: &mut Vec<Way>) {
    let op = step.op;
    let symmetric = (op.kind.commutes() && !op.suits_memory(step.carry_used))
        || matches!(op.kind, Kind::Branch(Test::Compare(_) | Test::Bits | Test::WordsEqual));
    // A constant is worth having on the left only if an accumulator has it already.
    let worth_swapping = |second: &Operand| {
        second.as_number().is_none_or(|number| state.acc.contains(&Held::Number(number)))
    };
    let swaps: &[bool] =
        if symmetric && worth_swapping(&op.args[1]) { &[false, true] } else { &[false] };
    let finishes: &[Finish] = match (&op.kind, op.result) {
        (Kind::Move, Place::Cell(_)) if op.args[0].as_byte().is_some() => {
            &[Finish::Hold, Finish::Store, Finish::StoreOnly]
        }
        (_, Place::Cell(_)) if step.result_lingers => &[Finish::Hold, Finish::Store],
        _ => &[Finish::Hold],
    };
    for acc in [B, A] {
        let can_spare = state.dirty[acc] && !matches!(state.acc[1 - acc], Held::Cell(_));
        for spare in [false, true].into_iter().filter(|&spare| can_spare || !spare) {
            for &swap in swaps {
                let unit = Unit::Acc(acc as u8);
                out.extend(finishes.iter().map(|&finish| Way {
                    unit,
                    swap,
                    spare,
                    finish,
                    flush: 0,
                }));
            }
        }
    }
}

fn works_in_memory(step: &Step) -> bool {
    let op = step.op;
    match op.kind {
        // `clr` reads before it writes.
        Kind::Move => op.args[0].as_number() == Some(0) && !op.is_volatile(),
        Kind::Branch(Test::Compare(_)) => op.args[1].as_number() == Some(0),
        _ => op.suits_memory(step.carry_used) && op.result.as_operand() == Some(op.args[0]),
    }
}
