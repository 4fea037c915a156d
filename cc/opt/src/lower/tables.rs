//! Turns a switch that only chooses among constants into a load from a table.

use crate::runner::{Outcome, Runner};
use kiln_ir::{
    Access, BinaryOp, Block, Condition, Data, DataAddress, Definition, Edge, Function, Module, Op,
    Symbols, Terminator, Type, UnaryOp, Value,
};

const LEAST_CASES: usize = 4;
/// The table may take this many bytes for each case, which is less than the code would.
const BYTES_PER_CASE: u64 = 8;

pub fn run(module: &mut Module, runner: &mut Runner) -> Outcome {
    let max_align = runner.target.data_model().max_align;
    for function in
        module.functions.values_mut().filter(|function| !function.attributes.calls_setjmp)
    {
        let mut changed = false;
        for block in function.order.clone() {
            if let Some(table) = Table::find(function, block) {
                table.build(function, &mut module.symbols, block, max_align);
                changed = true;
            }
        }
        if changed {
            function.remove_unreachable_blocks();
        }
    }
    Ok(())
}

/// Where an edge leads, and the values that it carries there. `None` is out of the function.
type Destination = (Option<Block>, Vec<Value>);

fn destination(function: &Function, edge: &Edge) -> Destination {
    let next = &function.blocks[edge.target];
    match next.terminator {
        Terminator::Return(Some(result))
            if next.instructions.is_empty() && next.params.is_empty() =>
        {
            (None, vec![result])
        }
        _ => (Some(edge.target), edge.arguments.clone()),
    }
}

struct Table {
    subject: Value,
    default: Edge,
    /// Where every case leads, with the values of one of them.
    shared: Destination,
    /// Which of those values the table holds.
    column: usize,
    first: u64,
    entries: Vec<Value>,
    /// The narrowest type that holds every entry, and whether its sign extends it.
    element: (Type, bool),
}

impl Table {
    fn find(function: &Function, block: Block) -> Option<Table> {
        let Terminator::Switch { value: subject, ref cases, ref default, .. } =
            function.blocks[block].terminator
        else {
            return None;
        };
        let (first, last) = (cases.iter().map(|c| c.0).min()?, cases.iter().map(|c| c.0).max()?);
        let room = cases.len() as u64 * BYTES_PER_CASE;
        if cases.len() < LEAST_CASES || last - first >= room {
            return None;
        }
        let mut rows = vec![destination(function, default); (last - first) as usize + 1];
        cases.iter().for_each(|(number, edge)| {
            rows[(number - first) as usize] = destination(function, edge)
        });
        let shared = rows[0].clone();
        if rows.iter().any(|row| row.0 != shared.0) {
            return None;
        }
        let mut varying =
            (0..shared.1.len()).filter(|&i| rows.iter().any(|row| row.1[i] != shared.1[i]));
        let column = varying.next().filter(|_| varying.next().is_none())?;
        let entries: Vec<Value> = rows.iter().map(|row| row.1[column]).collect();
        let element = element(function, &entries)?;
        let size = entries.len() as u64 * u64::from(element.0.bytes());
        let table =
            Table { subject, default: default.clone(), shared, column, first, entries, element };
        (size <= room.min(function.pointer().mask() / 4)).then_some(table)
    }

    fn data(&self, function: &Function, align: u32) -> Data {
        let step = self.element.0.bytes();
        let size = step * self.entries.len() as u32;
        let mut data = Data {
            read_only: true,
            mergeable: true,
            bytes: vec![0; size as usize],
            ..Data::zeroed(size, align)
        };
        for (at, &entry) in (0..).step_by(step as usize).zip(&self.entries) {
            match *function.op(entry) {
                Op::Symbol(symbol, offset) => {
                    data.addresses.push(DataAddress { at, symbol, offset })
                }
                Op::Const(bits) => {
                    function.layout.write(&mut data.bytes[at as usize..][..step as usize], bits)
                }
                _ => {}
            }
        }
        data
    }

    fn build(self, function: &mut Function, symbols: &mut Symbols, block: Block, max_align: u32) {
        let align = self.element.0.bytes().min(max_align);
        let symbol = symbols.add_local("cases");
        symbols[symbol].definition = Definition::Data(self.data(function, align));
        function.current_line = function.blocks[block].line;
        let (inside, base) = (function.add_block(), function.symbol_address(symbol, 0));
        let last = function.constant(function.ty(self.subject), self.entries.len() as u64 - 1);
        let mut builder = function.at(block);
        let index = builder.binary_const(BinaryOp::Sub, self.subject, self.first);
        let is_inside = builder.compare(Condition::ULe, index, last);
        builder.terminate(Terminator::branch(is_inside, Edge::to(inside), self.default));

        let ((element, signed), (target, mut values)) = (self.element, self.shared);
        let (pointer, ty) = (function.pointer(), function.ty(self.entries[0]));
        let mut builder = function.at(inside);
        let index = builder.resize(pointer, index, false);
        let offset = builder.binary_const(BinaryOp::Mul, index, element.bytes().into());
        let address = builder.offset(base, offset);
        let entry = builder.load(element, address, Access::aligned(align));
        values[self.column] = builder.resize(ty, entry, signed);
        builder.terminate(match target {
            Some(target) => Terminator::Jump(Edge { target, arguments: values }),
            None => Terminator::Return(Some(values[0])),
        });
    }
}

fn element(function: &Function, entries: &[Value]) -> Option<(Type, bool)> {
    let ty = function.ty(entries[0]);
    let is_stored = |&entry: &Value| {
        matches!(function.op(entry), Op::Const(_) | Op::Symbol(..) | Op::Undefined)
    };
    if ty == Type::Bool || !entries.iter().all(is_stored) {
        return None;
    }
    let holds = |&(narrow, signed): &(Type, bool)| {
        let extension = if signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend };
        let survives = |bits: u64| {
            kiln_ir::eval::unary(extension, narrow, ty, bits & narrow.mask()) == Some(bits)
        };
        ty.is_integer()
            && narrow < ty
            && entries.iter().all(|&entry| function.as_const(entry).is_some_and(survives))
    };
    let mut narrower =
        Type::INTEGERS.into_iter().flat_map(|narrow| [(narrow, false), (narrow, true)]);
    Some(narrower.find(holds).unwrap_or((ty, false)))
}
