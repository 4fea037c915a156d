//! Random calls, of earlier functions and of the function itself.

use kiln_ir::*;

use crate::body::Body;

impl Body<'_> {
    pub fn call(&mut self) -> Value {
        let callees: Vec<_> = self.module.functions.keys().copied().collect();
        let symbol = self.choices.among(&callees);
        let target = &self.module.functions[&symbol];
        let arguments = target.params().iter().map(|&param| self.value(target.ty(param))).collect();
        let mut callee = self.function.symbol_address(symbol, 0);
        if self.choices.below(4) == 0 {
            let condition = self.condition();
            callee = self.at().select(condition, callee, callee);
        }
        let call = Call { callee, arguments, convention: target.convention.clone() };
        self.at().append(target.result, Op::Call(Box::new(call)))
    }

    /// Calls the function itself, while a counter in memory allows.
    pub fn recurse(&mut self) {
        let (deeper, join) = (self.function.add_block(), self.block_with_params(3));
        let counter = self.function.at(self.block).offset_const(self.first_node, 4);
        let calls = self.at().load(Type::I8, counter, Access::aligned(1));
        let limit = self.function.constant(Type::I8, 9);
        let (allowed, skip) = (self.at().compare(Condition::ULt, calls, limit), self.edge(join));
        self.at().terminate(Terminator::branch(allowed, Edge::to(deeper), skip));
        let scope = self.visible.len();
        self.block = deeper;
        let more = self.at().binary_const(BinaryOp::Add, calls, 1);
        self.at().store(counter, more, Access::aligned(1));
        for _ in 0..=self.choices.below(2) {
            let params = self.function.params().to_vec();
            let arguments = params.iter().map(|&param| self.like(param, &params)).collect();
            let callee = self.function.symbol_address(self.symbol, 0);
            let call = Call { callee, arguments, convention: self.function.convention.clone() };
            let ty = self.function.result;
            let result = self.at().append(ty, Op::Call(Box::new(call)));
            self.visible.push(result);
        }
        let edge = self.edge(join);
        self.at().terminate(Terminator::Jump(edge));
        self.visible.truncate(scope);
        self.enter(join);
    }

    /// A value of the type of `model`: often one of `others`, so that values change places.
    fn like(&mut self, model: Value, others: &[Value]) -> Value {
        let (ty, other) = (self.function.ty(model), self.choices.among(others));
        if self.function.ty(other) == ty { other } else { self.value(ty) }
    }
}
