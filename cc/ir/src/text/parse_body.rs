//! The parser of function bodies. A value or a block gets its id when it is first mentioned, so
//! either may be used before its definition.

use super::parse::convention;
use super::scanner::{Parsed, Scanner, list};
use crate::{
    Access, Asm, BinaryOp, Block, Call, Condition, Edge, Function, Line, Op, Slot, SlotData,
    Symbols,
};
use crate::{Terminator, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// From the opening brace to the closing one.
pub(super) fn parse_body(
    scanner: &mut Scanner,
    symbols: &mut Symbols,
    function: &mut Function,
) -> Parsed<()> {
    scanner.expect("{")?;
    scanner.end_line()?;
    while scanner.keyword("slot") {
        scanner.expect(&format!("${}", function.slots.len()))?;
        function
            .slots
            .push(SlotData { size: scanner.field("size")?, align: scanner.field("align")? });
        scanner.end_line()?;
    }
    let entry = function.entry();
    function.order.clear();
    let blocks = FxHashMap::from_iter([(scanner.peek_word(), (entry, false))]);
    let mut body = Body { symbols, function, values: FxHashMap::default(), blocks };
    body.block(scanner)?;
    while !scanner.eat("}") {
        body.block(scanner)?;
    }
    match undefined(&body.values).or(undefined(&body.blocks)) {
        Some(name) => scanner.error(format!("`{name}` is used and not defined")),
        None => Ok(()),
    }
}

/// The ids of names, and whether each has been defined yet.
type Names<'t, T> = FxHashMap<&'t str, (T, bool)>;

fn undefined<'t, T>(names: &Names<'t, T>) -> Option<&'t str> {
    names.iter().filter(|(_, (_, defined))| !defined).map(|(name, _)| *name).min()
}

fn define<'t, T: Copy>(
    scanner: &mut Scanner<'t>,
    names: &mut Names<'t, T>,
    create: impl FnOnce() -> T,
) -> Parsed<T> {
    let name = scanner.word()?;
    let (id, defined) = names.entry(name).or_insert_with(|| (create(), false));
    if std::mem::replace(defined, true) {
        scanner.error(format!("`{name}` is defined twice"))
    } else {
        Ok(*id)
    }
}

struct Body<'a, 't> {
    symbols: &'a mut Symbols,
    function: &'a mut Function,
    values: Names<'t, Value>,
    blocks: Names<'t, Block>,
}

impl<'t> Body<'_, 't> {
    fn block(&mut self, scanner: &mut Scanner<'t>) -> Parsed<()> {
        let block = define(scanner, &mut self.blocks, || self.function.create_block())?;
        self.function.order.push(block);
        self.function.blocks[block].params = list(scanner, |scanner| {
            let param = self.result(scanner)?;
            scanner.expect(":")?;
            self.function.set_type(param, scanner.ty()?);
            Ok(param)
        })?;
        scanner.expect(":")?;
        scanner.end_line()?;
        loop {
            if let Some(terminator) = self.terminator(scanner)? {
                self.function.blocks[block].terminator = terminator;
                self.function.blocks[block].line = end_line(scanner)?;
                return Ok(());
            }
            let instruction = self.instruction(scanner)?;
            self.function.blocks[block].instructions.push(instruction);
        }
    }

    fn result(&mut self, scanner: &mut Scanner<'t>) -> Parsed<Value> {
        scanner.expect("%")?;
        define(scanner, &mut self.values, || self.function.create(Type::Void, Op::Param))
    }

    fn instruction(&mut self, scanner: &mut Scanner<'t>) -> Parsed<Value> {
        let value = if scanner.peek() == Some(b'%') {
            self.result(scanner).and_then(|value| scanner.expect("=").map(|()| value))?
        } else {
            self.function.create(Type::Void, Op::Param)
        };
        let word = scanner.word()?;
        let (ty, op) = match word.rsplit_once('.') {
            Some((name, ty)) => {
                self.typed_op(scanner, name, scanner.known(ty, Type::from_name)?)?
            }
            None => self.untyped_op(scanner, word)?,
        };
        *self.function.op_mut(value) = op;
        self.function.set_type(value, ty);
        self.function.set_line(value, end_line(scanner)?);
        Ok(value)
    }

    /// An op written `name.ty`, and the type of its result.
    fn typed_op(&mut self, scanner: &mut Scanner<'t>, name: &str, ty: Type) -> Parsed<(Type, Op)> {
        let pointer = self.function.pointer();
        if let Some(condition) = name.strip_prefix("cmp.") {
            let condition = scanner.known(condition, Condition::from_name)?;
            let [left, right] = self.operands(scanner, [ty, ty])?;
            return Ok((Type::Bool, Op::Compare { condition, left, right }));
        }
        let op = match name {
            "select" => {
                let [condition, if_true, if_false] =
                    self.operands(scanner, [Type::Bool, ty, ty])?;
                Op::Select { condition, if_true, if_false }
            }
            "load" => Op::Load {
                address: self.operand(scanner, Some(pointer))?,
                access: access(scanner)?,
            },
            "store" => {
                let [address, value] = self.operands(scanner, [pointer, ty])?;
                return Ok((Type::Void, Op::Store { address, value, access: access(scanner)? }));
            }
            "call" => Op::Call(Box::new(Call {
                callee: self.operand(scanner, Some(pointer))?,
                arguments: list(scanner, |scanner| self.operand(scanner, None))?,
                convention: convention(scanner)?,
            })),
            "asm_result" => {
                let asm = self.operand(scanner, None)?;
                scanner.expect(",")?;
                Op::AsmResult { asm, index: scanner.number()? }
            }
            _ if let Some(op) = UnaryOp::from_name(name) => {
                Op::Unary { op, value: self.operand(scanner, None)? }
            }
            _ => {
                let op = scanner.known(name, BinaryOp::from_name)?;
                let no_wrap = scanner.keyword("no_wrap");
                let [left, right] =
                    self.operands(scanner, [ty, if op.is_shift() { Type::I8 } else { ty }])?;
                Op::Binary { op, left, right, no_wrap }
            }
        };
        Ok((ty, op))
    }

    fn untyped_op(&mut self, scanner: &mut Scanner<'t>, name: &str) -> Parsed<(Type, Op)> {
        let pointer = self.function.pointer();
        Ok(match name {
            "offset" => {
                let [base, offset] = self.operands(scanner, [pointer, pointer])?;
                (pointer, Op::Offset { base, offset, limit: scanner.optional("limit")? })
            }
            "copy" => {
                let [to, from] = self.operands(scanner, [pointer, pointer])?;
                let (size, align) = (scanner.field("size")?, scanner.field("align")?);
                (Type::Void, Op::Copy { to, from, size, align })
            }
            "fill" => {
                let [to, byte] = self.operands(scanner, [pointer, Type::I8])?;
                let (size, align) = (scanner.field("size")?, scanner.field("align")?);
                (Type::Void, Op::Fill { to, byte, size, align })
            }
            "asm" => (Type::Void, Op::Asm(Box::new(self.asm(scanner)?))),
            "va_start" => (pointer, Op::VaStart),
            "alloca" => (pointer, Op::Alloca { size: self.operand(scanner, Some(pointer))? }),
            "stack_save" => (pointer, Op::StackSave),
            "stack_restore" => {
                (Type::Void, Op::StackRestore { saved: self.operand(scanner, Some(pointer))? })
            }
            _ => return scanner.error(format!("unexpected `{name}`")),
        })
    }

    fn asm(&mut self, scanner: &mut Scanner<'t>) -> Parsed<Asm> {
        let mut asm = Asm {
            template: scanner.string()?,
            outputs: Vec::new(),
            inputs: Vec::new(),
            clobbers: Vec::new(),
        };
        while scanner.keyword("out") {
            asm.outputs.push((scanner.string()?, scanner.ty()?));
        }
        while scanner.keyword("in") {
            asm.inputs.push((scanner.string()?, self.operand(scanner, None)?));
        }
        while scanner.keyword("clobber") {
            asm.clobbers.push(scanner.string()?);
        }
        Ok(asm)
    }

    fn terminator(&mut self, scanner: &mut Scanner<'t>) -> Parsed<Option<Terminator>> {
        let word = scanner.peek_word();
        if !matches!(word, "jump" | "branch" | "switch" | "return" | "unreachable") {
            return Ok(None);
        }
        Ok(Some(match scanner.word()? {
            "jump" => Terminator::Jump(self.edge(scanner)?),
            "branch" => Terminator::Branch {
                condition: self.operand(scanner, Some(Type::Bool))?,
                if_true: scanner.expect(",").and_then(|()| self.edge(scanner))?,
                if_false: scanner.expect(",").and_then(|()| self.edge(scanner))?,
                likelihood: scanner.optional("likelihood")?,
            },
            "switch" => {
                let value = self.operand(scanner, None)?;
                let default = scanner.expect(",").and_then(|()| self.edge(scanner))?;
                let mut cases = Vec::new();
                while scanner.eat(",") {
                    cases.push((
                        scanner.number()?,
                        scanner.expect(":").and_then(|()| self.edge(scanner))?,
                    ));
                }
                Terminator::switch(value, cases, default)
            }
            "return" if self.function.result == Type::Void => Terminator::Return(None),
            "return" => {
                Terminator::Return(Some(self.operand(scanner, Some(self.function.result))?))
            }
            _ => Terminator::Unreachable,
        }))
    }

    fn edge(&mut self, scanner: &mut Scanner<'t>) -> Parsed<Edge> {
        let target = self
            .blocks
            .entry(scanner.word()?)
            .or_insert_with(|| (self.function.create_block(), false))
            .0;
        Ok(Edge { target, arguments: list(scanner, |scanner| self.operand(scanner, None))? })
    }

    fn operands<const N: usize>(
        &mut self,
        scanner: &mut Scanner<'t>,
        types: [Type; N],
    ) -> Parsed<[Value; N]> {
        let mut values = [Value(0); N];
        for (index, ty) in types.into_iter().enumerate() {
            if index > 0 {
                scanner.expect(",")?;
            }
            values[index] = self.operand(scanner, Some(ty))?;
        }
        Ok(values)
    }

    /// Without an `expected` type, a number carries its own.
    fn operand(&mut self, scanner: &mut Scanner<'t>, expected: Option<Type>) -> Parsed<Value> {
        if scanner.eat("%") {
            let name = scanner.word()?;
            return Ok(self
                .values
                .entry(name)
                .or_insert_with(|| (self.function.create(Type::Void, Op::Param), false))
                .0);
        }
        if scanner.eat("$") {
            return Ok(self.function.slot_address(Slot(scanner.number()?), scanner.offset()?));
        }
        if scanner.peek() == Some(b'@') {
            return Ok(self
                .function
                .symbol_address(self.symbols.declare(&scanner.symbol_name()?), scanner.offset()?));
        }
        let op = if scanner.keyword("undefined") {
            Op::Undefined
        } else {
            Op::Const(scanner.number::<i128>()? as u64)
        };
        let ty = match expected {
            Some(ty) => ty,
            None => scanner.expect(":").and_then(|()| scanner.ty())?,
        };
        Ok(self.function.create(ty, op))
    }
}

fn access(scanner: &mut Scanner) -> Parsed<Access> {
    Ok(Access {
        align: scanner.optional("align")?.unwrap_or(1),
        volatile: scanner.keyword("volatile"),
    })
}

fn end_line(scanner: &mut Scanner) -> Parsed<Line> {
    let mut line = Line::default();
    if scanner.eat("!") {
        line.file = scanner.number()?;
        scanner.expect(":")?;
        line.line = scanner.number()?;
    }
    scanner.end_line()?;
    Ok(line)
}
