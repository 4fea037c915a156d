//! Writes the assembly text.

use kiln_ir::emit::{Directives, Emitter, location};
use kiln_ir::{Line, Symbol, emit_line};
use kiln_isa::Arch;
use kiln_isa::mc6800::Op;

use super::storage::Storage;
use super::{Arg, Code, Exit, Goal, Inst};
use crate::address::{Address, Area, Base, Imm};
use crate::mir::{Fragment, Target};
use crate::program::{InstanceId, Program, Scope};

pub struct Printer<'a> {
    program: &'a Program,
    emitter: Emitter<'a>,
    goal: Goal,
    out: String,
    line: Line,
    uses_powers: bool,
    skips: u32,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, goal: Goal) -> Printer<'a> {
        let emitter = Emitter {
            module: &program.module,
            directives: Directives::KILN,
            prefix: Arch::Mc6800.c_prefix(),
            is_reserved: |_| false,
        };
        let mut out = String::new();
        emitter.preamble(&mut out);
        Printer { program, emitter, goal, out, line: Line::default(), uses_powers: false, skips: 0 }
    }

    pub fn finish(mut self) -> String {
        if self.uses_powers {
            emit_line!(self.out, "\n\t.section .rodata.powers\n\t.samepage\n.Lpowers:");
            emit_line!(self.out, "\t.ds 8\n\t.byte 1,2,4,8,16,32,64,128\n\t.ds 8");
        }
        self.out
    }

    fn address(&mut self, address: Address) -> String {
        self.uses_powers |= address.base == Base::Powers;
        let base = match address.base {
            Base::Zero => return format!("${:X}", address.offset),
            Base::Symbol(symbol) => self.emitter.name(symbol),
            Base::Routine(name) => name.to_owned(),
            Base::Scratch => "__h".to_owned(),
            Base::Powers => ".Lpowers".to_owned(),
            Base::Table(id, table) => format!(".Ltable{}_{table}", id.0),
            Base::Area(Area::DirectFrames) if self.program.scope == Scope::Part => {
                "__locals".to_owned()
            }
            Base::Area(area) => area_name(area).to_owned(),
            Base::Shared(index) => format!("shared.{index}"),
            other => unreachable!("{other:?} has been placed"),
        };
        if address.offset == 0 { base } else { format!("{base}{:+}", address.offset) }
    }

    fn imm(&mut self, imm: Imm) -> String {
        match imm {
            Imm::Number(number) => number.to_string(),
            Imm::Low(address) => format!("<{}", self.address(address)),
            Imm::High(address) => format!(">{}", self.address(address)),
        }
    }

    fn inst(&mut self, inst: &Inst, code: &Code) {
        location(&mut self.out, &mut self.line, inst.line);
        if let Some(skip) = inst.unless {
            self.skips += 1;
            emit_line!(self.out, "\t{skip} .Lskip{}", self.skips);
            self.inst(&Inst { unless: None, ..*inst }, code);
            return emit_line!(self.out, ".Lskip{}:", self.skips);
        }
        let operand = match inst.arg {
            Arg::None => return emit_line!(self.out, "\t{}", inst.op),
            Arg::Call(call) => return self.assembly(&code.calls[call as usize].target),
            Arg::Byte(imm) => format!("#{}", self.imm(imm)),
            Arg::Word(address) => format!("#{}", self.address(address)),
            Arg::Memory(address) => self.address(address),
            Arg::Direct(address) => format!("@{}", self.address(address)),
            Arg::Indexed(offset) => format!("{},x", self.imm(offset)),
            Arg::Relative(distance) => format!(".{distance:+}"),
            Arg::Frame(..) => unreachable!("the frame has been laid out"),
        };
        let relaxable = matches!(inst.arg, Arg::Memory(address) if address.base != Base::Zero);
        let mnemonic = match inst.op {
            Op::Jsr if relaxable => "jbsr",
            Op::Jmp if relaxable && self.goal == Goal::Size => "jbra",
            op => op.name(),
        };
        emit_line!(self.out, "\t{mnemonic} {operand}");
    }

    fn assembly(&mut self, target: &Target) {
        let Target::Assembly(fragments) = target else {
            unreachable!("other calls have been expanded")
        };
        let mut text = String::new();
        for fragment in fragments {
            match fragment {
                Fragment::Text(piece) => text += piece,
                Fragment::Address(address) => text += &self.address(*address),
            }
        }
        emit_line!(self.out, "\t{text}");
    }

    pub fn gates(&mut self) {
        for (&function, &(gate, line)) in &self.program.gates {
            self.emitter.begin(&mut self.out, gate, ".text", 1);
            let insts = vec![Inst {
                line,
                ..Inst::new(Op::Jmp, Arg::Memory(Base::Symbol(function).into()))
            }];
            self.body(&self.emitter.name(gate), "", &Code::straight(insts, 0.0));
        }
    }

    /// Writes a subroutine that outlining made.
    pub fn shared(&mut self, index: usize, code: &Code) {
        let name = self.address(Base::Shared(index as u32).into());
        emit_line!(self.out, "\n\t.section .text.{name}\n\t.type {name}, function\n{name}:");
        self.body(&name, "", code);
    }

    fn body(&mut self, name: &str, label_prefix: &str, code: &Code) {
        self.line = Line::default();
        self.blocks(label_prefix, code);
        emit_line!(self.out, "\t.size {name}, .-{name}");
        let stack = code.stack_bytes.map_or("dynamic".to_owned(), |bytes| bytes.to_string());
        emit_line!(self.out, "\t.stack {name}, {stack}");
    }

    pub fn function(&mut self, id: InstanceId, code: &Code) {
        let label = self.program.instances[id].label;
        let name = self.emitter.name(label);
        self.emitter.begin(&mut self.out, label, ".text", 1);
        self.body(&name, &format!(".L{}_", id.0), code);
        if let Some(vector) =
            self.program.body(id).attributes.interrupt.as_ref().filter(|name| !name.is_empty())
        {
            emit_line!(self.out, "\t.vector {vector}, {name}");
        }
        for block in &code.blocks {
            if let Exit::Table(table, targets) = &block.exit {
                emit_line!(
                    self.out,
                    "\t.section .rodata.table{0}_{table}\n.Ltable{0}_{table}:",
                    id.0
                );
                targets
                    .iter()
                    .for_each(|target| emit_line!(self.out, "\t.short .L{}_{target}", id.0));
            }
        }
    }

    fn blocks(&mut self, prefix: &str, code: &Code) {
        let predecessors = code.predecessors();
        for (index, block) in code.blocks.iter().enumerate() {
            let is_table = |&from: &usize| matches!(code.blocks[from].exit, Exit::Table(..));
            if predecessors[index].iter().any(|from| from + 1 != index || is_table(from)) {
                emit_line!(self.out, "{prefix}{index}:");
            }
            block.insts.iter().for_each(|inst| self.inst(inst, code));
            let (next, frequency) = match block.exit {
                Exit::Jump(target) => (target, block.frequency),
                Exit::Branch(mut branch, [mut taken, mut other]) => {
                    let frequency = |target: usize| code.blocks[target].frequency;
                    if taken == index + 1
                        || (other != index + 1 && frequency(taken) < frequency(other))
                    {
                        branch = branch.opposite_branch().expect("it is conditional");
                        (taken, other) = (other, taken);
                    }
                    emit_line!(self.out, "\tj{} {prefix}{taken}", &branch.name()[1..]);
                    (other, frequency(other).min(block.frequency))
                }
                Exit::Table(..) => {
                    emit_line!(self.out, "\tjmp 0,x");
                    continue;
                }
                Exit::Stop => continue,
            };
            if next != index + 1 {
                // `jmp` is a cycle faster than `bra`, and a byte longer.
                let hurry = self.goal == Goal::Speed && frequency > 4.0;
                emit_line!(self.out, "\t{} {prefix}{next}", if hurry { "jmp" } else { "jbra" });
            }
        }
    }

    /// Writes the variables, the constants and the areas of the static frames.
    pub fn data(&mut self, storage: &Storage) {
        for (symbol, definition) in self.program.module.symbols.iter() {
            if definition.data().is_some() && self.program.objects.page_leader(symbol).is_none() {
                self.datum(symbol, storage);
            }
        }
        for group in &self.program.objects.groups {
            group.iter().for_each(|&symbol| self.datum(symbol, storage));
            if !group.is_empty() {
                emit_line!(self.out, "\t.samepage");
            }
        }
        let scope = self.program.scope;
        let is_own =
            |&((area, _), _): &((Area, &str), u32)| area == Area::Frames || scope == Scope::Whole;
        let frames = [(Area::DirectFrames, ".zpnoinit"), (Area::Frames, ".noinit")];
        for ((area, kind), bytes) in frames
            .into_iter()
            .zip(storage.frame_bytes)
            .filter(|&(_, bytes)| bytes > 0)
            .filter(is_own)
        {
            self.begin_area(area, kind, bytes as usize);
            emit_line!(self.out, "\t.ds {bytes}");
        }
        let pointers = [(Area::DirectPointers, ".zpdata"), (Area::Pointers, ".data")];
        for ((area, kind), prefixes) in
            pointers.into_iter().zip(&storage.pointers).filter(|it| !it.1.is_empty())
        {
            self.begin_area(area, kind, 2 * prefixes.len());
            for &prefix in prefixes {
                let prefix = self.imm(prefix);
                emit_line!(self.out, "\t.byte {prefix}\n\t.byte 0");
            }
        }
    }

    fn begin_area(&mut self, area: Area, kind: &str, bytes: usize) {
        let name = area_name(area);
        emit_line!(
            self.out,
            "\n\t.section {kind}.{name}\n\t.type {name}, object\n\t.size {name}, {bytes}\n{name}:"
        );
    }

    fn datum(&mut self, symbol: Symbol, storage: &Storage) {
        let Some(data) = self.program.module.symbols[symbol].data() else { return };
        self.emitter.data(&mut self.out, symbol, data, storage.section_kind(symbol, data));
    }
}

/// C names start with `_`, so these clash with none.
fn area_name(area: Area) -> &'static str {
    match area {
        Area::DirectFrames => "locals",
        Area::Frames => "locals.far",
        Area::DirectPointers => "indices",
        Area::Pointers => "indices.far",
    }
}
