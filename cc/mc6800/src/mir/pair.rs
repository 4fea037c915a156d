//! Decides which cells have adjacent homes.
//!
//! Whatever goes into X must be two adjacent bytes. The hottest such words get their own cells
//! joined; one whose cells are spoken for is copied to a new pair. A word with a constant high byte
//! needs only its low byte stored: that is how a byte indexes an array in 8 cycles. The other words
//! of the source are joined where they can be, so that X may copy and step them.

use kiln_ir::Id;
use rustc_hash::FxHashMap;

use super::{Byte, Cell, Function, Neighbour, Op};

pub fn run(function: &mut Function) {
    let mut pointers = Vec::new();
    let mut weights: FxHashMap<[Byte; 2], f32> = FxHashMap::default();
    for block in &mut function.blocks {
        for op in &mut block.ops {
            op.for_each_pointer_mut(|pointer| {
                pointers.push(*pointer);
                *weights.entry(*pointer).or_default() += block.frequency;
            });
        }
    }
    pointers.sort_by(|a, b| weights[b].total_cmp(&weights[a]));
    pointers.into_iter().for_each(|pointer| try_join(function, pointer));
    for word in std::mem::take(&mut function.words) {
        try_join(function, word.map(Byte::Cell));
    }
    (0..function.blocks.len()).for_each(|block| copy_unjoined(function, block));
}

fn try_join(function: &mut Function, [high, low]: [Byte; 2]) {
    let is_free = |cell: &Cell| function.cells[cell.index()].neighbour == Neighbour::None;
    let alias = |cell: Cell| function.cells[cell.index()].alias;
    let Some(low) = low.as_cell().filter(is_free) else { return };
    match high {
        Byte::Imm(high) if !function.stack_homes && alias(low).is_none() => {
            function.cells[low.index()].neighbour = Neighbour::Constant(high);
        }
        Byte::Cell(high)
            if high != low && is_free(&high) && alias(high).map(|at| at.plus(1)) == alias(low) =>
        {
            function.join(high, low);
        }
        _ => {}
    }
}

fn copy_unjoined(function: &mut Function, block: usize) {
    let mut copies: FxHashMap<[Byte; 2], [Byte; 2]> = FxHashMap::default();
    let mut ops = Vec::new();
    for mut op in std::mem::take(&mut function.blocks[block].ops) {
        let line = op.line;
        op.for_each_pointer_mut(|pointer| {
            if function.word(*pointer).is_some() {
                return;
            }
            *pointer = *copies.entry(*pointer).or_insert_with(|| {
                let constant_high = pointer[0].as_cell().is_none() && !function.stack_homes;
                let mut copy = |byte| {
                    let cell = function.new_cell();
                    ops.push(Op::copy(cell, byte, line));
                    Byte::Cell(cell)
                };
                let word =
                    [if constant_high { pointer[0] } else { copy(pointer[0]) }, copy(pointer[1])];
                try_join(function, word);
                word
            });
        });
        ops.push(op);
    }
    function.blocks[block].ops = ops;
}
