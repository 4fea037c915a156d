//! The instruction sequence that does an operation in one of its [`Way`]s.

use kiln_isa::mc6800::Op::{self as Mnemonic, *};

use super::machine::Machine;
use super::state::{A, B, Flags, Held, Index};
use super::ways::{Finish, Step, Unit, Way};
use crate::code::{Arg, Inst};
use crate::mir::{Call, Cell, Kind, Op, Operand, Place, Word};

impl Machine<'_> {
    /// Emits one way of doing `step`. Returns `None` if it does not apply, and otherwise the branch
    /// that is taken when the test holds, which only a branch has a use for.
    pub fn perform(&mut self, step: &Step, way: Way) -> Option<Mnemonic> {
        let op = step.op;
        [A, B].into_iter().filter(|acc| way.flush >> acc & 1 != 0).for_each(|acc| self.flush(acc));
        if way.flush & 4 != 0 {
            self.flush_x();
        }
        if let (Unit::Acc(acc), true) = (way.unit, way.spare) {
            self.transfer(usize::from(1 - acc));
        }
        self.prepare_result(&op.result);
        let mut branch = Bra;
        match (&op.kind, way.unit) {
            (Kind::Jump | Kind::Stop, _) => {}
            (&Kind::Branch(test), _) => branch = self.test(step, test, way)?,
            (Kind::Table(_), _) => self.load_table_entry(&op.args[0]),
            (Kind::Call(call), _) => self.call(step, call),
            (&Kind::Reserve(bytes), _) => self.reserve(bytes),
            (Kind::SetCarry, _) => self.emit(Sec, Arg::None),
            (Kind::Alias, _) => op.for_each_write(|cell| self.state.overwrite(self.function, cell)),
            (_, Unit::Acc(acc)) => self.in_accumulator(step, acc.into(), way),
            _ => self.in_memory(op)?,
        }
        step.dead.iter().for_each(|&cell| self.state.retire(self.function, cell));
        Some(branch)
    }

    /// Stores what the operation would destroy but the writing of its result needs.
    fn prepare_result(&mut self, result: &Place) {
        match result {
            Place::Cell(cell) => self.release_from_x(*cell),
            Place::Memory(memory) => {
                if let Some(Word::Pair(low)) = memory.pointer().map(|bytes| self.pointer(bytes))
                    && self.state.x != Index::Pair(low)
                {
                    self.clean_pair(low);
                }
            }
            Place::Nowhere => {}
        }
    }

    fn in_accumulator(&mut self, step: &Step, acc: usize, way: Way) {
        let op = step.op;
        match op.kind {
            Kind::Push => {
                self.load(acc, &op.args[0]);
                self.emit([Psha, Pshb][acc], Arg::None);
                self.state.depth += 1;
                return;
            }
            Kind::Pull => {
                self.evict(acc);
                self.emit([Pula, Pulb][acc], Arg::None);
                self.state.depth -= 1;
                if self.state.flags == Flags::Acc(acc as u8) {
                    self.state.flags = Flags::Nothing;
                }
                self.state.clear_acc(acc);
            }
            Kind::Move => {
                self.load(acc, &op.args[0]);
                if way.finish != Finish::StoreOnly && matches!(op.result, Place::Cell(_)) {
                    self.consume(step, acc);
                }
            }
            Kind::Sub if op.result == Place::Nowhere => self.compare(acc, &op.args[0], &op.args[1]),
            ref kind if kind.is_shift() => {
                self.load(acc, &op.args[0]);
                self.consume(step, acc);
                self.emit_on(acc, shift(kind).0, Arg::None);
            }
            ref kind => {
                let (first, second) = (usize::from(way.swap), usize::from(!way.swap));
                self.binary(step, kind, acc, [&op.args[first], &op.args[second]]);
            }
        }
        self.finish(&op.result, acc, way.finish);
    }

    /// Gives up the value in `acc`, saving it if it is needed later.
    fn consume(&mut self, step: &Step, acc: usize) {
        if matches!(self.state.acc[acc], Held::Cell(cell) if step.keeps(cell)) {
            self.evict(acc);
        }
        self.state.clear_acc(acc);
    }

    /// Computes `left kind right` in `acc`, which is left without a name.
    pub fn binary(&mut self, step: &Step, kind: &Kind, acc: usize, [left, right]: [&Operand; 2]) {
        let unary = match (kind, left.as_number(), right.as_number()) {
            (Kind::Add, _, Some(1)) if !step.carry_used => Some((left, [Inca, Incb])),
            (Kind::Add, _, Some(0xFF)) if !step.carry_used => Some((left, [Deca, Decb])),
            (Kind::Xor, _, Some(0xFF)) if !self.carry_live => Some((left, [Coma, Comb])),
            (Kind::Sub, Some(0), _) => Some((right, [Nega, Negb])),
            _ => None,
        };
        if let Some((operand, ops)) = unary {
            self.load(acc, operand);
            self.consume(step, acc);
            return self.emit_on(acc, ops, Arg::None);
        }
        let from_b = acc == A && self.holds(B, right) && matches!(kind, Kind::Add | Kind::Sub);
        if !from_b {
            self.clean_operand(right);
        }
        self.load(acc, left);
        self.consume(step, acc);
        if from_b {
            return self.emit_on(A, [if *kind == Kind::Add { Aba } else { Sba }; 2], Arg::None);
        }
        let ops = match kind {
            Kind::Add => [Adda, Addb],
            Kind::Adc => [Adca, Adcb],
            Kind::Sub => [Suba, Subb],
            Kind::Sbc => [Sbca, Sbcb],
            Kind::And => [Anda, Andb],
            Kind::Or => [Oraa, Orab],
            _ => [Eora, Eorb],
        };
        let arg = self.argument(right);
        self.emit_on(acc, ops, arg);
    }

    /// Stores the cells that reading `operand` from memory will need.
    pub fn clean_operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Byte(byte) => byte.as_cell().into_iter().for_each(|cell| self.clean(cell)),
            Operand::Memory(memory) => self.prepare_result(&Place::Memory(*memory)),
        }
    }

    /// Subtracts for the flags alone.
    pub fn compare(&mut self, acc: usize, left: &Operand, right: &Operand) {
        if acc == A && self.holds(B, right) {
            self.load(A, left);
            return self.emit(Cba, Arg::None);
        }
        self.probe(acc, [Cmpa, Cmpb], left, right);
    }

    /// Emits an instruction that reads `left` in `acc` and `right` in memory, and changes neither.
    pub fn probe(&mut self, acc: usize, ops: [Mnemonic; 2], left: &Operand, right: &Operand) {
        self.clean_operand(right);
        self.load(acc, left);
        let arg = self.argument(right);
        self.emit(ops[acc], arg);
    }

    fn finish(&mut self, result: &Place, acc: usize, finish: Finish) {
        match *result {
            Place::Nowhere => {}
            Place::Memory(memory) => {
                let arg = self.address(&memory);
                self.emit_on(acc, [Staa, Stab], arg);
            }
            Place::Cell(cell) if finish == Finish::StoreOnly => {
                self.state.overwrite(self.function, cell);
                let arg = self.fixed(self.function.home(cell));
                self.emit_on(acc, [Staa, Stab], arg);
            }
            Place::Cell(cell) => {
                self.state.overwrite(self.function, cell);
                (self.state.acc[acc], self.state.dirty[acc]) = (Held::Cell(cell), true);
                if finish == Finish::Store {
                    self.flush(acc);
                }
            }
        }
    }

    fn in_memory(&mut self, op: &Op) -> Option<()> {
        let (mnemonic, unless) = match (&op.kind, op.args.get(1).and_then(Operand::as_number)) {
            (Kind::Move | Kind::Xor, _) if self.carry_live => return None,
            (Kind::Move, _) => (Clr, None),
            (Kind::Xor, _) => (Com, None),
            (Kind::Add, Some(1)) => (Inc, None),
            (Kind::Add, _) => (Dec, None),
            (Kind::Adc, _) => (Inc, Some(Bcc)),
            (Kind::Sbc, _) => (Dec, Some(Bcc)),
            (kind, _) => (shift(kind).1, None),
        };
        if let (Kind::Move, Place::Cell(cell)) = (&op.kind, op.result) {
            self.state.overwrite(self.function, cell);
        }
        let arg = self.argument(&op.result.as_operand()?);
        self.push(Inst { unless, ..Inst::new(mnemonic, arg) });
        if let Place::Cell(cell) = op.result {
            self.state.overwrite(self.function, cell);
            if unless.is_none() {
                self.state.flags = Flags::Cell(cell);
            }
        }
        Some(())
    }

    fn reserve(&mut self, bytes: i16) {
        (0..bytes.abs()).for_each(|_| self.emit(if bytes > 0 { Des } else { Ins }, Arg::None));
        self.state.depth = self.state.depth.wrapping_add_signed(bytes);
    }

    fn load_table_entry(&mut self, entry: &Operand) {
        let arg = self.argument(entry);
        self.flush_x();
        self.emit(Ldx, arg);
        self.state.set_x(Index::Nothing);
    }

    fn call(&mut self, step: &Step, call: &Call) {
        if call.preserves[2] {
            step.op.for_each_write(|cell| self.release_from_x(cell));
        }
        let needed = |cell, register: usize| {
            (step.keeps(cell) && !call.preserves[register]) || call.reads.contains(&cell)
        };
        let flush_needed = |machine: &mut Self| {
            for acc in [A, B] {
                if matches!(machine.state.acc[acc], Held::Cell(cell) if needed(cell, acc)) {
                    machine.flush(acc);
                }
            }
        };
        flush_needed(self);
        if let Index::Pair(low) = self.state.x {
            let halves = [self.function.high_of(low), Some(low)];
            if (0..2).any(|half| {
                self.state.x_live[half] && halves[half].is_some_and(|cell| needed(cell, 2))
            }) {
                self.flush_x();
            }
        }
        self.load_accumulators(call.inputs.acc.map(|byte| byte.map(Operand::Byte)));
        // A value may have moved to an accumulator that does not survive.
        flush_needed(self);
        if let Some(bytes) = call.inputs.x {
            self.load_x(self.pointer(bytes));
        }
        self.emit(Jsr, Arg::Call(step.index as u32));
        [A, B]
            .into_iter()
            .filter(|&acc| !call.preserves[acc])
            .for_each(|acc| self.state.clear_acc(acc));
        if !call.preserves[2] {
            self.state.set_x(Index::Nothing);
        }
        step.op.for_each_write(|cell| self.state.overwrite(self.function, cell));
        for (acc, cell) in call.outputs.acc.into_iter().enumerate() {
            if let Some(cell) = cell {
                (self.state.acc[acc], self.state.dirty[acc]) = (Held::Cell(cell), true);
            }
        }
        if let Some([_, low]) = call.outputs.x {
            self.hold_in_x(low);
        }
    }

    /// Notes that X is the only holder of the pair that ends with `low`.
    pub fn hold_in_x(&mut self, low: Cell) {
        self.state.x = Index::Pair(low);
        self.state.x_dirty = true;
        self.state.x_live = [true; 2];
    }
}

/// A shift's forms for the accumulators and for memory.
fn shift(kind: &Kind) -> ([Mnemonic; 2], Mnemonic) {
    match kind {
        Kind::Asl => ([Asla, Aslb], Asl),
        Kind::Rol => ([Rola, Rolb], Rol),
        Kind::Lsr => ([Lsra, Lsrb], Lsr),
        Kind::Asr => ([Asra, Asrb], Asr),
        _ => ([Rora, Rorb], Ror),
    }
}
