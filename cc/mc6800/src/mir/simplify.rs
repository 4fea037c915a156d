//! Removes the bytes that splitting shows to be needless: parameters that only ever get one value,
//! and whatever nothing reads. Lowering counts on this, and emits freely.

use kiln_ir::Id;
use kiln_isa::mc6800::Op::Beq;

use super::{Byte, Cell, Function, Kind, Op, Operand, Place, Target, Test, carries_used};

pub fn run(function: &mut Function) {
    while replace_uniform_parameters(function) {}
    remove_dead(function);
    use_carries(function);
}

/// Lets an addition or a branch take a carry directly, rather than as a byte that is 0 or 1.
fn use_carries(function: &mut Function) {
    let uses = function.use_counts();
    for block in &mut function.blocks {
        let carries = carries_used(&block.ops);
        let mut removed = vec![false; block.ops.len()];
        // The latest operation to compute a carry, if all it does is make a byte of the one before.
        let mut bit: Option<(usize, Operand)> = None;
        for (index, op) in block.ops.iter_mut().enumerate() {
            if let Some((source, bit)) = bit.filter(|(_, bit)| op.args.contains(bit)) {
                let other = op.args.iter().copied().find(|arg| *arg != bit);
                match (&op.kind, other) {
                    (Kind::Add, Some(other)) => {
                        (op.kind, op.args) = (Kind::Adc, vec![other, Byte::ZERO.into()])
                    }
                    (Kind::Branch(Test::Compare(Beq)), Some(Operand::Byte(Byte::ZERO))) => {
                        (op.kind, op.args) = (Kind::Branch(Test::Carry), Vec::new());
                        block.edges.reverse();
                    }
                    _ => {}
                }
                removed[source] = !op.args.contains(&bit);
            }
            if op.kind.computes_carry() || op.as_call().is_some() {
                let zeros = op.args.iter().all(|arg| arg.as_number() == Some(0));
                let makes_bit =
                    matches!(op.kind, Kind::Rol | Kind::Adc) && zeros && !carries[index];
                let result = op
                    .result
                    .as_operand()
                    .filter(|bit| bit.as_cell().is_some_and(|cell| uses[cell.index()] == 1));
                bit = result.filter(|_| makes_bit).map(|bit| (index, bit));
            }
        }
        let mut removed = removed.into_iter();
        block.ops.retain(|_| removed.next() == Some(false));
    }
}

fn replace_uniform_parameters(function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut replacement: Vec<Option<Byte>> = vec![None; function.cells.len()];
    let resolve = |replacement: &[Option<Byte>], mut byte: Byte| {
        while let Some(next) = byte.as_cell().and_then(|cell| replacement[cell.index()]) {
            byte = next;
        }
        byte
    };
    for (block, predecessors) in function.blocks.iter().zip(&predecessors) {
        for (position, &parameter) in block.parameters.iter().enumerate() {
            let passed = |&from: &usize| function.blocks[from].exit().args[position].as_byte();
            let passed =
                predecessors.iter().filter_map(passed).map(|byte| resolve(&replacement, byte));
            let mut values = passed.filter(|&byte| byte != Byte::Cell(parameter));
            let only = values.next().filter(|&first| values.all(|other| other == first));
            replacement[parameter.index()] = only;
        }
    }
    if replacement.iter().all(Option::is_none) {
        return false;
    }
    for op in function.blocks.iter_mut().flat_map(|block| &mut block.ops) {
        op.for_each_byte_mut(|byte| *byte = resolve(&replacement, *byte));
    }
    for word in &mut function.words {
        *word = word.map(|cell| resolve(&replacement, Byte::Cell(cell)).as_cell().unwrap_or(cell));
    }
    retain_parameters(function, |cell| replacement[cell.index()].is_none());
    true
}

fn retain_parameters(function: &mut Function, keep: impl Fn(Cell) -> bool) {
    for index in 0..function.blocks.len() {
        if function.blocks[index].exit().kind == Kind::Jump {
            let mut args = std::mem::take(&mut function.blocks[index].exit_mut().args);
            let mut parameters =
                function.blocks[function.blocks[index].edges[0].to].parameters.iter();
            args.retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
            function.blocks[index].exit_mut().args = args;
        }
    }
    function.blocks.iter_mut().for_each(|block| block.parameters.retain(|&cell| keep(cell)));
}

#[derive(Clone, Copy)]
enum Source {
    Op { block: usize, index: usize },
    Parameter { block: usize, position: usize },
}

fn is_needed_for_itself(op: &Op) -> bool {
    match op.as_call() {
        Some(call) => call.target != Target::ReadStack,
        None => !op.kind.is_arithmetic() || op.result.as_memory().is_some() || op.is_volatile(),
    }
}

fn remove_dead(function: &mut Function) {
    let predecessors = function.predecessors();
    let mut sources = vec![None; function.cells.len()];
    let mut pending = Vec::new();
    for (block, data) in function.blocks.iter().enumerate() {
        for (position, cell) in data.parameters.iter().enumerate() {
            sources[cell.index()] = Some(Source::Parameter { block, position });
        }
        for (index, op) in data.ops.iter().enumerate() {
            op.for_each_write(|cell| sources[cell.index()] = Some(Source::Op { block, index }));
            if is_needed_for_itself(op) && op.kind != Kind::Jump {
                pending.push(Source::Op { block, index });
            }
        }
    }
    let mut read = vec![false; function.cells.len()];
    let mut needed: Vec<_> =
        function.blocks.iter().map(|block| vec![false; block.ops.len()]).collect();
    while let Some(source) = pending.pop() {
        let mut visit = |cell: Cell| {
            if !std::mem::replace(&mut read[cell.index()], true) {
                pending.extend(sources[cell.index()]);
            }
        };
        match source {
            Source::Parameter { block, position } => {
                let passed = |&from: &usize| function.blocks[from].exit().args[position].as_cell();
                predecessors[block].iter().filter_map(passed).for_each(visit);
            }
            Source::Op { block, index } if !std::mem::replace(&mut needed[block][index], true) => {
                let ops = &function.blocks[block].ops;
                ops[index].for_each_read(&mut visit);
                if ops[index].kind.reads_carry() {
                    let producer = ops[..index].iter().rposition(|op| op.kind.computes_carry());
                    pending.extend(producer.map(|index| Source::Op { block, index }));
                }
            }
            Source::Op { .. } => {}
        }
    }
    retain_parameters(function, |cell| read[cell.index()]);
    for (block, needed) in function.blocks.iter_mut().zip(needed) {
        let mut needed = needed.into_iter();
        block.ops.retain(|op| needed.next() == Some(true) || op.kind == Kind::Jump);
        for op in &mut block.ops {
            if matches!(op.result, Place::Cell(cell) if !read[cell.index()]) {
                op.result = Place::Nowhere;
            }
        }
    }
    function.words.retain(|word| word.iter().all(|cell| read[cell.index()]));
}
