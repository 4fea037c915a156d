//! Two neighbouring byte operations done at once, mostly by X: a copy, or a small step.

use kiln_isa::mc6800::Op::*;

use super::machine::Machine;
use super::state::{A, B, Flags, Held, Index};
use super::ways::{Finish, Unit, Way};
use crate::address::Address;
use crate::code::{Arg, Inst};
use crate::mir::{Cell, Function, Kind, Location, Memory, Op, Operand, Word};

/// The largest constant that is ever worth adding with `inx` or `dex`.
const LONGEST_STEP: i16 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WordOperand {
    Word(Word),
    /// This byte and the next.
    Memory(Memory),
}

/// `to = from + step`.
#[derive(Clone, Copy, Debug)]
pub struct WordOp {
    to: WordOperand,
    from: WordOperand,
    step: i16,
    /// Whether the halves cannot be done apart, as the first would change the second's pointer.
    pub inseparable: bool,
}

impl WordOp {
    /// Recognizes two operations, given whether the carry of each is used.
    pub fn recognize(function: &Function, ops: [&Op; 2], carries: [bool; 2]) -> Option<WordOp> {
        let [first, second] = ops;
        let halves = |high: &Op, low: &Op| {
            let to = operand(function, high.result.as_operand()?, low.result.as_operand()?)?;
            Some((to, operand(function, high.args[0], low.args[0])?))
        };
        let ((to, from), step) = match (&first.kind, &second.kind) {
            (Kind::Move, Kind::Move) if first.is_volatile() => (halves(first, second)?, 0),
            (Kind::Move, Kind::Move) => {
                (halves(first, second).or_else(|| halves(second, first))?, 0)
            }
            (Kind::Add, Kind::Adc) if !carries[1] => {
                let step = [second.args[1].as_number()?, first.args[1].as_number()?];
                (halves(second, first)?, i16::from_be_bytes(step))
            }
            _ => return None,
        };
        let mut inseparable = false;
        if function.is_word_load(first, second) {
            first.for_each_write(|written| {
                second.for_each_read(|read| inseparable |= read == written)
            });
        }
        (-LONGEST_STEP..=LONGEST_STEP).contains(&step).then_some(WordOp {
            to,
            from,
            step,
            inseparable,
        })
    }

    pub fn ways(&self, out: &mut Vec<Way>) {
        out.push(Way::using(Unit::X));
        if matches!(self.to, WordOperand::Word(_)) {
            out.push(Way { finish: Finish::Store, ..Way::using(Unit::X) });
            if self.step == 0 && matches!(self.from, WordOperand::Word(_)) {
                out.push(Way { finish: Finish::StoreOnly, ..Way::using(Unit::X) });
            }
        }
        if self.inseparable {
            out.push(Way::using(Unit::Both));
        }
        if self.step == 1 && self.to == self.from {
            out.push(Way::using(Unit::Memory));
        }
    }
}

fn operand(function: &Function, high: Operand, low: Operand) -> Option<WordOperand> {
    match (high, low) {
        (Operand::Byte(high), Operand::Byte(low)) => {
            function.word([high, low]).map(WordOperand::Word)
        }
        (Operand::Memory(high), Operand::Memory(low)) => {
            high.precedes(&low).then_some(WordOperand::Memory(high))
        }
        _ => None,
    }
}

impl Machine<'_> {
    /// Emits one way of doing `op`, after which the cells in `dead` are not needed.
    pub fn perform_word(&mut self, op: &WordOp, dead: &[Cell], way: Way) -> Option<()> {
        match way.unit {
            Unit::X => self.through_x(op, dead, way.finish)?,
            Unit::Both => self.load_both(op)?,
            _ => self.increment_in_memory(op)?,
        }
        dead.iter().for_each(|&cell| self.state.retire(self.function, cell));
        Some(())
    }

    /// Where `stx` must store to, if it can.
    fn store_address(&self, to: WordOperand) -> Option<Address> {
        let address = match to {
            WordOperand::Word(Word::Pair(low)) => self.function.home(low).plus(-1),
            WordOperand::Memory(Memory { at: Location::Fixed(address), .. }) => address,
            _ => return None,
        };
        (!self.function.is_on_stack(address)).then_some(address)
    }

    fn through_x(&mut self, op: &WordOp, dead: &[Cell], finish: Finish) -> Option<()> {
        let destination = self.store_address(op.to)?;
        let target = if let WordOperand::Word(Word::Pair(low)) = op.to { Some(low) } else { None };
        if target.is_some_and(|low| self.state.x == Index::Pair(low)) && !self.reads_x(op.from) {
            self.state.set_x(Index::Nothing);
        }
        match op.from {
            WordOperand::Word(word) => self.load_x(word),
            WordOperand::Memory(memory) => {
                let arg = self.address(&memory);
                self.consume_x(target, dead);
                self.emit_on_x(Ldx, arg);
            }
        }
        if op.step != 0 || (target.is_some() && finish != Finish::StoreOnly) {
            self.consume_x(target, dead);
        }
        for _ in 0..op.step.abs() {
            self.emit(if op.step > 0 { Inx } else { Dex }, Arg::None);
            self.state.flags = Flags::XZero;
        }
        if let Some(low) = target {
            self.overwrite_pair(low);
        }
        match target {
            Some(low) if finish != Finish::StoreOnly => self.hold_in_x(low),
            _ => self.emit_on_x(Stx, Arg::Memory(destination)),
        }
        if finish == Finish::Store {
            self.flush_x();
        }
        Some(())
    }

    /// Whether `operand` is, or is addressed by, the pair in X.
    fn reads_x(&self, operand: WordOperand) -> bool {
        let word = match operand {
            WordOperand::Word(word) => Some(word),
            WordOperand::Memory(memory) => memory.pointer().map(|bytes| self.pointer(bytes)),
        };
        matches!(word, Some(Word::Pair(low)) if self.state.x == Index::Pair(low))
    }

    /// Gives up the value in X, saving it unless it is dead or the pair `target` replaces it.
    fn consume_x(&mut self, target: Option<Cell>, dead: &[Cell]) {
        if let Index::Pair(low) = self.state.x {
            let halves = [self.function.high_of(low), Some(low)];
            let needed = |half: usize| {
                self.state.x_live[half] && halves[half].is_some_and(|cell| !dead.contains(&cell))
            };
            if target != Some(low) && (needed(0) || needed(1)) {
                self.flush_x();
            }
        }
        self.state.set_x(Index::Nothing);
    }

    fn overwrite_pair(&mut self, low: Cell) {
        for cell in self.function.high_of(low).into_iter().chain([low]) {
            self.state.overwrite(self.function, cell);
        }
    }

    fn load_both(&mut self, op: &WordOp) -> Option<()> {
        let (WordOperand::Word(Word::Pair(low)), WordOperand::Memory(from)) = (op.to, op.from)
        else {
            return None;
        };
        let high = self.function.high_of(low)?;
        self.flush(A);
        self.flush(B);
        let Arg::Indexed(offset) = self.address(&from) else { return None };
        self.emit(Ldaa, Arg::Indexed(offset));
        self.emit_on(B, [Ldaa, Ldab], Arg::Indexed(offset.next()?));
        self.overwrite_pair(low);
        self.state.acc = [Held::Cell(high), Held::Cell(low)];
        self.state.dirty = [true; 2];
        Some(())
    }

    fn increment_in_memory(&mut self, op: &WordOp) -> Option<()> {
        let (high, low) = match op.to {
            WordOperand::Word(Word::Pair(low)) => {
                let high = self.function.high_of(low)?;
                self.clean_pair(low);
                let args = (self.argument(&high.into()), self.argument(&low.into()));
                self.overwrite_pair(low);
                args
            }
            WordOperand::Memory(high) => (self.address(&high), self.address(&high.next()?)),
            WordOperand::Word(Word::Constant(_)) => return None,
        };
        self.emit(Inc, low);
        self.push(Inst { unless: Some(Bne), ..Inst::new(Inc, high) });
        Some(())
    }
}
