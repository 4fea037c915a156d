//! Statements.

use kiln_ir::{self as ir, BinaryOp, Condition, Edge, Op, Terminator, Value};

use super::function::Lowering;
use crate::hir::{Asm, AsmInput, Case, Expr, LabelId, LocalId, Loop, Stmt, StmtKind};

/// A case range of more values than this is tested for, not listed.
const LISTED_RANGE: i128 = 64;

impl Lowering<'_, '_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.function.current_line = self.unit.line(statement.span);
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Expr(expression) => _ = self.evaluate(expression),
            StmtKind::If(test, then, otherwise) => self.if_statement(test, then, otherwise),
            StmtKind::Loop(repetition) => self.repetition(repetition),
            StmtKind::Switch(value, cases, default) => self.switch(value, cases, default),
            StmtKind::Label(label) => {
                let block = self.label(label);
                self.fall_into(block);
            }
            StmtKind::Goto(label, scope) => {
                if let Some(saved) =
                    self.source.stack_to_restore(scope, self.source.labels[label.index()])
                {
                    self.restore_stack(saved);
                }
                let target = Edge::to(self.label(label));
                self.leave(Terminator::Jump(target));
            }
            StmtKind::ComputedGoto(address) => {
                let arguments = vec![self.value(address)];
                let target = *self.dispatch.get_or_insert_with(|| self.function.create_block());
                self.leave(Terminator::Jump(Edge { target, arguments }));
            }
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.asm(asm),
        }
    }

    pub fn restore_stack(&mut self, saved: LocalId) {
        let saved = self.read_local(saved);
        self.at().append(ir::Type::Void, Op::StackRestore { saved });
    }

    fn if_statement(&mut self, test: Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let (if_true, join) = (self.function.create_block(), self.function.create_block());
        let if_false = if otherwise.is_empty() { join } else { self.function.create_block() };
        self.branch(test, if_true, if_false, None);
        self.start(if_true);
        self.statements(then);
        if !otherwise.is_empty() {
            self.at().jump(join, Vec::new());
            self.start(if_false);
            self.statements(otherwise);
        }
        self.fall_into(join);
    }

    fn repetition(&mut self, repetition: &Loop) {
        let (head, exit) = (self.function.create_block(), self.label(repetition.exit));
        self.fall_into(head);
        if let Some(test) = repetition.test.filter(|_| repetition.tests_first) {
            let body = self.function.create_block();
            self.function.current_line = self.unit.line(test.span);
            self.branch(test, body, exit, None);
            self.start(body);
        }
        self.statements(repetition.body);
        self.place_if_used(repetition.next);
        if let Some(step) = repetition.step {
            self.function.current_line = self.unit.line(step.span);
            self.evaluate(step);
        }
        match repetition.test.filter(|_| !repetition.tests_first) {
            Some(test) => {
                self.function.current_line = self.unit.line(test.span);
                self.branch(test, head, exit, None);
            }
            None => self.at().jump(head, Vec::new()),
        }
        self.start(exit);
    }

    fn switch(&mut self, subject: Expr, cases: &[Case], default: LabelId) {
        let value = self.value(subject);
        if let Some(number) =
            subject.bits().and_then(|bits| Some(self.types.integer(subject.ty)?.wrap(bits.into())))
        {
            let taken = cases.iter().find(|case| (case.first..=case.last).contains(&number));
            let target = Edge::to(self.label(taken.map_or(default, |case| case.label)));
            return self.leave(Terminator::Jump(target));
        }
        let mask = self.function.ty(value).mask();
        let mut listed = Vec::with_capacity(cases.len());
        for case in cases {
            let target = self.label(case.label);
            if case.last - case.first < LISTED_RANGE {
                listed.extend(
                    (case.first..=case.last).map(|number| (number as u64 & mask, Edge::to(target))),
                );
            } else {
                let (inside, next) = (self.in_range(value, case), self.function.create_block());
                self.at().branch(inside, target, next);
                self.start(next);
            }
        }
        let default = Edge::to(self.label(default));
        self.leave(Terminator::switch(value, listed, default));
    }

    fn in_range(&mut self, value: Value, case: &Case) -> Value {
        let distance = self.at().binary_const(BinaryOp::Sub, value, case.first as u64);
        let extent =
            self.function.constant(self.function.ty(value), (case.last - case.first) as u64);
        self.at().compare(Condition::ULe, distance, extent)
    }

    /// A computed `goto` is a switch over the numbers that stand for the labels' addresses.
    pub fn finish_dispatch(&mut self) {
        let Some(dispatch) = self.dispatch else { return };
        self.start(dispatch);
        let value = self.function.add_param(dispatch, self.pointer());
        let mut labels = self.source.addressed_labels.clone();
        labels.sort_by_key(|label| label.index());
        labels.dedup();
        labels.retain(|&label| self.has_label(label));
        let cases = labels
            .into_iter()
            .map(|label| (label.address(), Edge::to(self.label(label))))
            .collect();
        // No other address can arrive, so a jump table needs no test of its bounds.
        let dead_end = Edge::to(self.function.add_block());
        self.at().terminate(Terminator::switch(value, cases, dead_end));
    }

    fn return_statement(&mut self, value: Option<Expr>) {
        let result = match (value, self.result_address) {
            (Some(value), Some(address)) => {
                self.evaluate_into(address, value);
                None
            }
            (Some(value), None) => Some(self.value(value)),
            (None, _) => self.default_result(),
        };
        self.leave(Terminator::Return(result));
    }

    fn asm(&mut self, asm: &Asm) {
        let places: Vec<_> =
            asm.outputs.iter().map(|(_, target)| self.place(target, true)).collect();
        let outputs: Vec<_> = asm
            .outputs
            .iter()
            .map(|&(constraint, target)| (constraint.to_owned(), self.held(target.ty)))
            .collect();
        let input = |&(constraint, input): &(&str, AsmInput)| match input {
            AsmInput::Value(value) => (constraint.to_owned(), self.value(value)),
            AsmInput::Output(index) => (constraint.to_owned(), self.load(places[index])),
        };
        let inputs = asm.inputs.iter().map(input).collect();
        let clobbers = asm.clobbers.iter().map(|&clobber| clobber.to_owned()).collect();
        let op = ir::Asm {
            template: asm.template.to_owned(),
            outputs: outputs.clone(),
            inputs,
            clobbers,
        };
        let asm = self.at().append(ir::Type::Void, Op::Asm(Box::new(op)));
        let result = |(index, (_, ty))| self.at().append(ty, Op::AsmResult { asm, index });
        let results: Vec<Value> = (0..).zip(outputs).map(result).collect();
        for (place, result) in places.into_iter().zip(results) {
            self.store(place, result);
        }
    }
}
