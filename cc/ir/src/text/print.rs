//! The printer.

use crate::emit::quoted;
use crate::{
    Access, Aggregate, Asm, Block, Convention, Data, Definition, Edge, Function, IdVec, Inlining,
    Line, Linkage,
};
use crate::{Module, Op, Passing, Symbol, Symbols, Terminator, Type, Value};
use std::fmt::{Display, Formatter, Result, from_fn};

/// The whole module, in the form that [`super::parse`] reads.
pub fn print(module: &Module) -> String {
    from_fn(|f| write_module(f, module)).to_string()
}

/// One function, without source lines.
pub fn print_function(symbols: &Symbols, symbol: Symbol, function: &Function) -> String {
    from_fn(|f| Printer::new(symbols, function, false).function(f, symbol)).to_string()
}

fn write_module(f: &mut Formatter, module: &Module) -> Result {
    writeln!(
        f,
        "layout {} {}",
        module.layout.pointer,
        if module.layout.big_endian { "big" } else { "little" }
    )?;
    module.files.iter().try_for_each(|file| writeln!(f, "file {}", quoted(file.as_bytes())))?;
    module
        .assembly
        .iter()
        .try_for_each(|text| writeln!(f, "assembly {}", quoted(text.as_bytes())))?;
    let symbols = &module.symbols;
    let referenced = module.referenced();
    for (symbol, data) in symbols.iter() {
        let head = head(symbols, symbol);
        match &data.definition {
            Definition::External if referenced[symbol] && data.linkage == Linkage::Weak => {
                writeln!(f, "extern {head}")?
            }
            Definition::External => {}
            Definition::Alias(target) => writeln!(f, "alias {head} = {}", name(symbols, *target))?,
            Definition::Data(data) => writeln!(f, "data {head} {}", contents(symbols, data))?,
            Definition::Function => {
                Printer::new(symbols, &module.functions[&symbol], true).function(f, symbol)?
            }
        }
    }
    Ok(())
}

fn name(symbols: &Symbols, symbol: Symbol) -> impl Display {
    let name = symbols[symbol].name();
    let plain = !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    from_fn(
        move |f| {
            if plain { write!(f, "@{name}") } else { write!(f, "@{}", quoted(name.as_bytes())) }
        },
    )
}

fn head(symbols: &Symbols, symbol: Symbol) -> impl Display {
    let data = &symbols[symbol];
    from_fn(move |f| {
        write!(f, "{} {}{}", data.linkage, name(symbols, symbol), flag(data.used, "used"))?;
        data.section
            .iter()
            .try_for_each(|section| write!(f, " section {}", quoted(section.as_bytes())))
    })
}

fn flag(set: bool, word: &'static str) -> impl Display {
    from_fn(move |f| if set { write!(f, " {word}") } else { Ok(()) })
}

fn commas<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(i, item)| write!(f, "{}{item}", if i > 0 { ", " } else { "" }))
    })
}

fn contents(symbols: &Symbols, data: &Data) -> impl Display {
    from_fn(move |f| {
        write!(f, "size {} align {}", data.size, data.align)?;
        write!(f, "{}{}", flag(data.read_only, "read_only"), flag(data.mergeable, "mergeable"))?;
        if !data.bytes.is_empty() {
            write!(f, " = {}", quoted(&data.bytes))?;
        }
        data.addresses
            .iter()
            .try_for_each(|a| write!(f, " [{}: {}{:+}]", a.at, name(symbols, a.symbol), a.offset))
    })
}

fn convention(convention: &Convention) -> impl Display {
    let shape = |word: &str, aggregate: &Aggregate| {
        let scalars: String =
            aggregate.scalars.iter().map(|(at, ty)| format!(" {at}:{ty}")).collect();
        format!("{word}({} {}{scalars})", aggregate.size, aggregate.align)
    };
    from_fn(move |f| {
        if convention.passing.iter().any(|passing| *passing != Passing::Plain) {
            let words = convention.passing.iter().map(|passing| match passing {
                Passing::Plain => "plain".into(),
                Passing::Signed => "signed".into(),
                Passing::Aggregate(aggregate) => shape("aggregate", aggregate),
                Passing::Result(aggregate) => shape("result", aggregate),
            });
            write!(f, " passing({})", commas(words))?;
        }
        write!(f, "{}", flag(convention.signed_result, "signed_result"))?;
        convention.fixed_arguments.iter().try_for_each(|count| write!(f, " variadic {count}"))
    })
}

fn access(access: Access) -> impl Display {
    from_fn(move |f| write!(f, "align {}{}", access.align, flag(access.volatile, "volatile")))
}

struct Printer<'a> {
    symbols: &'a Symbols,
    function: &'a Function,
    with_lines: bool,
    values: IdVec<Value, Option<u32>>,
    blocks: IdVec<Block, Option<u32>>,
}

impl<'a> Printer<'a> {
    fn new(symbols: &'a Symbols, function: &'a Function, with_lines: bool) -> Printer<'a> {
        let mut values = IdVec::filled(None, function.value_count());
        let mut blocks = IdVec::filled(None, function.blocks.len());
        let mut numbers = 0..;
        for (number, &block) in (0..).zip(&function.order) {
            blocks[block] = Some(number);
            let data = &function.blocks[block];
            for &value in data.params.iter().chain(&data.instructions) {
                if function.ty(value) != Type::Void || matches!(function.op(value), Op::Asm(_)) {
                    values[value] = numbers.next();
                }
            }
        }
        Printer { symbols, function, with_lines, values, blocks }
    }

    fn function(&self, f: &mut Formatter, symbol: Symbol) -> Result {
        let Function { result, attributes, .. } = self.function;
        write!(
            f,
            "function {} -> {result}{}",
            head(self.symbols, symbol),
            convention(&self.function.convention)
        )?;
        if attributes.inlining != Inlining::Allowed {
            write!(f, " {}", attributes.inlining)?;
        }
        write!(
            f,
            "{}{}",
            flag(attributes.naked, "naked"),
            flag(attributes.calls_setjmp, "calls_setjmp")
        )?;
        write!(f, "{}", flag(attributes.cold, "cold"))?;
        attributes
            .interrupt
            .iter()
            .try_for_each(|vector| write!(f, " interrupt {}", quoted(vector.as_bytes())))?;
        attributes.entry_count.iter().try_for_each(|count| write!(f, " entered {count}"))?;
        writeln!(f, " {{")?;
        for (slot, data) in self.function.slots.iter() {
            writeln!(f, "    slot {slot} size {} align {}", data.size, data.align)?;
        }
        self.function.order.iter().try_for_each(|&block| self.block(f, block))?;
        writeln!(f, "}}")
    }

    fn block(&self, f: &mut Formatter, block: Block) -> Result {
        let data = &self.function.blocks[block];
        let params = data
            .params
            .iter()
            .map(|&param| format!("{}: {}", self.operand(param), self.function.ty(param)));
        match data.params[..] {
            [] => writeln!(f, "{}:", self.label(block))?,
            _ => writeln!(f, "{}({}):", self.label(block), commas(params))?,
        }
        for &value in &data.instructions {
            f.write_str("    ")?;
            self.values[value].iter().try_for_each(|number| write!(f, "%{number} = "))?;
            self.instruction(f, value)?;
            self.end_line(f, self.function.line(value))?;
        }
        f.write_str("    ")?;
        self.terminator(f, &data.terminator)?;
        self.end_line(f, data.line)
    }

    fn end_line(&self, f: &mut Formatter, line: Line) -> Result {
        if self.with_lines && line.line != 0 {
            writeln!(f, " !{}:{}", line.file, line.line)
        } else {
            writeln!(f)
        }
    }

    fn instruction(&self, f: &mut Formatter, instruction: Value) -> Result {
        let ty = self.function.ty(instruction);
        let (v, typed) = (|value| self.operand(value), |value| self.typed_operand(value));
        match *self.function.op(instruction) {
            Op::Binary { op, left, right, no_wrap } => {
                write!(f, "{op}.{ty}{} {}, {}", flag(no_wrap, "no_wrap"), v(left), v(right))
            }
            Op::Unary { op, value } => write!(f, "{op}.{ty} {}", typed(value)),
            Op::Compare { condition, left, right } => {
                write!(f, "cmp.{condition}.{} {}, {}", self.function.ty(left), v(left), v(right))
            }
            Op::Select { condition, if_true, if_false } => {
                write!(f, "select.{ty} {}, {}, {}", v(condition), v(if_true), v(if_false))
            }
            Op::Offset { base, offset, limit } => {
                write!(f, "offset {}, {}", v(base), v(offset))?;
                limit.iter().try_for_each(|limit| write!(f, " limit {limit}"))
            }
            Op::Load { address, access: a } => write!(f, "load.{ty} {} {}", v(address), access(a)),
            Op::Store { address, value, access: a } => {
                write!(
                    f,
                    "store.{} {}, {} {}",
                    self.function.ty(value),
                    v(address),
                    v(value),
                    access(a)
                )
            }
            Op::Copy { to, from, size, align } => {
                write!(f, "copy {}, {} size {size} align {align}", v(to), v(from))
            }
            Op::Fill { to, byte, size, align } => {
                write!(f, "fill {}, {} size {size} align {align}", v(to), v(byte))
            }
            Op::Call(ref call) => {
                let arguments = commas(call.arguments.iter().copied().map(typed));
                write!(
                    f,
                    "call.{ty} {}({arguments}){}",
                    v(call.callee),
                    convention(&call.convention)
                )
            }
            Op::Asm(ref asm) => self.asm(f, asm),
            Op::AsmResult { asm, index } => write!(f, "asm_result.{ty} {}, {index}", v(asm)),
            Op::VaStart => write!(f, "va_start"),
            Op::Alloca { size } => write!(f, "alloca {}", v(size)),
            Op::StackSave => write!(f, "stack_save"),
            Op::StackRestore { saved } => write!(f, "stack_restore {}", v(saved)),
            Op::Const(_) | Op::Symbol(..) | Op::Slot(..) | Op::Undefined | Op::Param => {
                write!(f, "<misplaced>")
            }
        }
    }

    fn asm(&self, f: &mut Formatter, asm: &Asm) -> Result {
        write!(f, "asm {}", quoted(asm.template.as_bytes()))?;
        asm.outputs.iter().try_for_each(|(constraint, ty)| {
            write!(f, " out {} {ty}", quoted(constraint.as_bytes()))
        })?;
        for (constraint, value) in &asm.inputs {
            write!(f, " in {} {}", quoted(constraint.as_bytes()), self.typed_operand(*value))?;
        }
        asm.clobbers
            .iter()
            .try_for_each(|clobber| write!(f, " clobber {}", quoted(clobber.as_bytes())))
    }

    fn terminator(&self, f: &mut Formatter, terminator: &Terminator) -> Result {
        match terminator {
            Terminator::Jump(edge) => write!(f, "jump {}", self.edge(edge)),
            Terminator::Branch { condition, if_true, if_false, likelihood } => {
                write!(
                    f,
                    "branch {}, {}, {}",
                    self.operand(*condition),
                    self.edge(if_true),
                    self.edge(if_false)
                )?;
                likelihood.iter().try_for_each(|likelihood| write!(f, " likelihood {likelihood}"))
            }
            Terminator::Switch { value, cases, default, .. } => {
                write!(f, "switch {}, {}", self.typed_operand(*value), self.edge(default))?;
                cases
                    .iter()
                    .try_for_each(|(number, edge)| write!(f, ", {number}: {}", self.edge(edge)))
            }
            Terminator::Return(Some(value)) => write!(f, "return {}", self.operand(*value)),
            Terminator::Return(None) => write!(f, "return"),
            Terminator::Unreachable => write!(f, "unreachable"),
        }
    }

    fn label(&self, block: Block) -> impl Display {
        from_fn(move |f| match self.blocks[block] {
            Some(number) => write!(f, "b{number}"),
            None => write!(f, "<deleted {block}>"),
        })
    }

    fn edge(&self, edge: &Edge) -> impl Display {
        let arguments = commas(edge.arguments.iter().map(|&argument| self.typed_operand(argument)));
        from_fn(move |f| match edge.arguments[..] {
            [] => self.label(edge.target).fmt(f),
            _ => write!(f, "{}({arguments})", self.label(edge.target)),
        })
    }

    fn operand(&self, value: Value) -> impl Display {
        let ty = self.function.ty(value);
        let plus = |offset: i64| {
            from_fn(move |f| if offset == 0 { Ok(()) } else { write!(f, "{offset:+}") })
        };
        from_fn(move |f| match (self.function.op(value), self.values[value]) {
            (Op::Const(bits), _) if ty.is_float() => write!(f, "{bits:#x}"),
            (Op::Const(bits), _) if ty == Type::Bool => write!(f, "{bits}"),
            (Op::Const(bits), _) => write!(f, "{}", ty.signed(*bits)),
            (Op::Symbol(symbol, offset), _) => {
                write!(f, "{}{}", name(self.symbols, *symbol), plus(*offset))
            }
            (Op::Slot(slot, offset), _) => write!(f, "{slot}{}", plus(*offset)),
            (Op::Undefined, _) => write!(f, "undefined"),
            (_, Some(number)) => write!(f, "%{number}"),
            // Only a faulty pass leaves such a use, and its print is what finds the fault.
            (_, None) => write!(f, "<deleted {value}>"),
        })
    }

    fn typed_operand(&self, value: Value) -> impl Display {
        from_fn(move |f| match self.function.op(value) {
            Op::Const(_) | Op::Undefined => {
                write!(f, "{}:{}", self.operand(value), self.function.ty(value))
            }
            _ => self.operand(value).fmt(f),
        })
    }
}
