//! The sequences that set the flags for a branch.

use kiln_isa::mc6800::Op::{self as Mnemonic, *};

use super::machine::Machine;
use super::state::{A, B, Flags, Index};
use super::ways::{Step, Unit, Way};
use crate::address::Address;
use crate::code::{Arg, Inst};
use crate::mir::{Byte, Kind, Operand, Test, Word};

impl Machine<'_> {
    /// Sets the flags, and returns the branch that is taken when the test holds.
    pub fn test(&mut self, step: &Step, test: Test, way: Way) -> Option<Mnemonic> {
        let args = &step.op.args;
        let (first, second) = (usize::from(way.swap), usize::from(!way.swap));
        match (test, way.unit) {
            (Test::Carry, _) => Some(Bcs),
            (Test::WordsEqual, _) => self.compare_words(step, way).map(|()| Beq),
            (Test::Compare(branch @ (Beq | Bne | Bmi | Bpl)), _)
                if args[1].as_number() == Some(0) =>
            {
                self.describe(&args[0], matches!(branch, Bmi | Bpl), way.unit).map(|()| branch)
            }
            (Test::Compare(branch), Unit::Acc(acc)) => {
                self.compare(acc.into(), &args[first], &args[second]);
                Some(if way.swap { mirrored(branch) } else { branch })
            }
            (Test::Borrow(branch), Unit::Acc(acc)) => {
                self.binary(step, &Kind::Sbc, acc.into(), [&args[0], &args[1]]);
                Some(branch)
            }
            (Test::Bits, Unit::Acc(acc)) => {
                self.probe(acc.into(), [Bita, Bitb], &args[first], &args[second]);
                Some(Bne)
            }
            _ => None,
        }
    }

    /// Makes N and Z describe `operand`, or N alone if only its sign matters.
    fn describe(&mut self, operand: &Operand, sign_only: bool, unit: Unit) -> Option<()> {
        let cell = operand.as_cell();
        let high_in_x = cell.and_then(|cell| self.state.half_of_x(self.function, cell)) == Some(0);
        let described = match self.state.flags {
            Flags::Acc(acc) => self.holds(acc.into(), operand),
            Flags::Cell(described) => cell == Some(described),
            Flags::X => sign_only && high_in_x,
            Flags::XZero | Flags::Nothing => false,
        };
        match unit {
            _ if described => {}
            Unit::Acc(acc) => {
                self.load(acc.into(), operand);
                if self.state.flags != Flags::Acc(acc) {
                    self.emit([Tsta, Tstb][usize::from(acc)], Arg::None);
                }
            }
            _ if matches!(operand, Operand::Byte(Byte::Imm(_))) => return None,
            _ if sign_only && high_in_x => self.emit(Cpx, Arg::Word(Address::number(0))),
            _ => {
                let arg = self.argument(operand);
                self.emit(Tst, arg);
            }
        }
        Some(())
    }

    fn compare_words(&mut self, step: &Step, way: Way) -> Option<()> {
        let args = &step.op.args;
        let word = |at: usize| Some([args[at].as_byte()?, args[at + 1].as_byte()?]);
        let (left, right) = (word(0)?, word(2)?);
        let with_zero = right == [Byte::ZERO; 2];
        match way.unit {
            Unit::Acc(acc) if with_zero => {
                let halves = [&args[usize::from(way.swap)], &args[usize::from(!way.swap)]];
                self.binary(step, &Kind::Or, acc.into(), halves);
            }
            Unit::X => {
                let (left, right) = if way.swap { (right, left) } else { (left, right) };
                self.compare_in_x(self.function.word(left)?, self.function.word(right)?)?;
            }
            Unit::Both => {
                args[2..].iter().for_each(|operand| self.clean_operand(operand));
                self.load_accumulators([Some(args[0]), Some(args[1])]);
                let [high, low] = [(A, Cmpa, Tsta), (B, Cmpb, Tstb)].map(|(acc, compare, test)| {
                    match right[acc] {
                        Byte::ZERO => Inst::new(test, Arg::None),
                        byte => Inst::new(compare, self.argument(&byte.into())),
                    }
                });
                if low.op != Tstb || self.state.flags != Flags::Acc(B as u8) {
                    self.push(low);
                }
                self.push(Inst { unless: Some(Bne), ..high });
            }
            _ => return None,
        }
        Some(())
    }

    fn compare_in_x(&mut self, left: Word, right: Word) -> Option<()> {
        if let Word::Pair(low) = right {
            if self.function.is_on_stack(self.function.home(low)) {
                return None;
            }
            self.clean_pair(low);
        }
        self.load_x(left);
        let described = matches!(self.state.flags, Flags::X | Flags::XZero)
            && matches!(self.state.x, Index::Pair(_));
        if !described || right != Word::Constant(Address::number(0)) {
            let arg = self.word_argument(right);
            self.emit(Cpx, arg);
        }
        Some(())
    }
}

/// The branch for the same comparison with its operands exchanged.
fn mirrored(branch: Mnemonic) -> Mnemonic {
    const MIRRORS: [[Mnemonic; 2]; 4] = [[Bhi, Bcs], [Bls, Bcc], [Bgt, Blt], [Ble, Bge]];
    let mirror = |&[one, other]: &[Mnemonic; 2]| {
        (branch == one).then_some(other).or((branch == other).then_some(one))
    };
    MIRRORS.iter().find_map(mirror).unwrap_or(branch)
}
