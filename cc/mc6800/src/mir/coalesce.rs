//! Leaves SSA form, giving one cell to the values that are copied into each other.
//!
//! Two cells merge, the most often copied first, if neither is assigned while the other is live.
//! The neighbours of merged cells merge with them. A result also merges with its operand where an
//! instruction such as `rol` could then change it in memory. What remains of the block parameters
//! becomes moves.

use kiln_ir::{Id, Line, Sets};
use rustc_hash::FxHashMap;

use super::{Byte, Cell, Function, Kind, Neighbour, Op, Place};
use crate::liveness::CellSet;

pub fn run(function: &mut Function) {
    let mut classes = Sets::new(function.cells.len());
    // After a second return from `setjmp`, values that looked dead are needed again.
    if !function.calls_setjmp {
        let affinities = affinities(function);
        let mut merger = Merger { conflicts: conflicts(function, &affinities), classes, function };
        affinities.iter().for_each(|&(_, a, b)| merger.try_merge(a, b));
        classes = merger.classes;
    }
    let names: Vec<Cell> =
        (0..function.cells.len() as u32).map(|cell| classes.find(Cell(cell))).collect();
    let name = |cell: Cell| names[cell.index()];
    for info in &mut function.cells {
        if let Neighbour::High(other) | Neighbour::Low(other) = &mut info.neighbour {
            *other = name(*other);
        }
    }
    let parameters: Vec<_> =
        function.blocks.iter_mut().map(|block| std::mem::take(&mut block.parameters)).collect();
    for index in 0..function.blocks.len() {
        let mut ops = std::mem::take(&mut function.blocks[index].ops);
        ops.iter_mut().for_each(|op| op.rename(name));
        ops.retain(|op| op.as_copy().is_none_or(|(to, from)| to != from));
        if let Some(mut jump) = ops.pop_if(|op| op.kind == Kind::Jump) {
            let targets =
                parameters[function.blocks[index].edges[0].to].iter().map(|&cell| name(cell));
            let moves = targets.zip(jump.args.drain(..).filter_map(|arg| arg.as_byte())).collect();
            sequence_moves(function, moves, jump.line, &mut ops);
            ops.push(jump);
        }
        function.blocks[index].ops = ops;
    }
}

/// Appends moves with the effect of doing all of `moves`, each a destination and a source, at once.
pub fn sequence_moves(
    function: &mut Function,
    mut moves: Vec<(Cell, Byte)>,
    line: Line,
    ops: &mut Vec<Op>,
) {
    moves.retain(|&(to, from)| from != Byte::Cell(to));
    while let Some(&(first, _)) = moves.first() {
        let read: CellSet = moves.iter().filter_map(|(_, from)| from.as_cell()).collect();
        let ready = moves.extract_if(.., |(to, _)| !read.contains(to));
        let before = ops.len();
        ops.extend(ready.map(|(to, from)| Op::copy(to, from, line)));
        if ops.len() > before {
            continue;
        }
        // Only cycles are left. A pair is set aside whole, so that X can carry it.
        let aside = match function.cells[first.index()].neighbour {
            Neighbour::High(high) if read.contains(&high) => {
                [high, first].into_iter().zip(function.new_pair()).collect()
            }
            Neighbour::Low(low) if read.contains(&low) => {
                [first, low].into_iter().zip(function.new_pair()).collect()
            }
            _ => vec![(first, function.new_cell())],
        };
        for (cell, copy) in aside {
            ops.push(Op::copy(copy, Byte::Cell(cell), line));
            for (_, from) in moves.iter_mut().filter(|(_, from)| *from == Byte::Cell(cell)) {
                *from = Byte::Cell(copy);
            }
        }
    }
}

/// The cells that would gain from being one, with the gain, greatest first.
fn affinities(function: &Function) -> Vec<(f32, Cell, Cell)> {
    let mut affinities = Vec::new();
    for block in &function.blocks {
        for op in &block.ops {
            if op.kind == Kind::Jump {
                let passed = function.blocks[block.edges[0].to].parameters.iter().zip(&op.args);
                affinities.extend(
                    passed.filter_map(|(&to, from)| Some((block.frequency, to, from.as_cell()?))),
                );
            } else if let (Place::Cell(to), Some(from)) =
                (op.result, op.args.first().and_then(|arg| arg.as_cell()))
            {
                if op.kind == Kind::Move {
                    affinities.push((block.frequency, to, from));
                } else if op.suits_memory(false) {
                    // It must not stand in the way of removing a real copy.
                    affinities.push((-1.0 / block.frequency, to, from));
                }
            }
        }
    }
    affinities.sort_by(|a, b| b.0.total_cmp(&a.0));
    affinities
}

/// For each cell, those that it may not merge with, among the ones that it might.
fn conflicts(function: &Function, affinities: &[(f32, Cell, Cell)]) -> Vec<CellSet> {
    let mut families = Sets::new(function.cells.len());
    affinities.iter().for_each(|&(_, a, b)| families.absorb(a, b));
    let cells = || (0..function.cells.len() as u32).map(Cell);
    cells().for_each(|low| {
        function.high_of(low).into_iter().for_each(|high| families.absorb(high, low))
    });
    let family: Vec<Cell> = cells().map(|cell| families.find(cell)).collect();

    let mut conflicts = vec![CellSet::default(); function.cells.len()];
    let liveness = function.liveness();
    for (index, block) in function.blocks.iter().enumerate() {
        let mut live: FxHashMap<Cell, CellSet> = FxHashMap::default();
        let enliven = |live: &mut FxHashMap<Cell, CellSet>, cell: Cell| {
            live.entry(family[cell.index()]).or_default().insert(cell);
        };
        let mut define =
            |live: &mut FxHashMap<Cell, CellSet>, cells: &[Cell], copied: Option<Cell>| {
                cells.iter().for_each(|&cell| enliven(live, cell));
                for &cell in cells {
                    let relatives = live.entry(family[cell.index()]).or_default();
                    relatives.remove(&cell);
                    for &other in relatives.iter().filter(|&&other| Some(other) != copied) {
                        conflicts[cell.index()].insert(other);
                        conflicts[other.index()].insert(cell);
                    }
                }
            };
        liveness.live_out(index).into_iter().for_each(|cell| enliven(&mut live, cell));
        let mut ops = block.ops.iter().rev().peekable();
        while let Some(op) = ops.next() {
            let mut written = Vec::new();
            let first_half = ops.next_if(|first| function.is_word_load(first, op));
            first_half
                .into_iter()
                .chain([op])
                .for_each(|op| op.for_each_write(|cell| written.push(cell)));
            define(&mut live, &written, op.as_copy().map(|(_, from)| from));
            op.for_each_read(|cell| enliven(&mut live, cell));
        }
        define(&mut live, &block.parameters, None);
    }
    conflicts
}

struct Merger<'a> {
    function: &'a mut Function,
    classes: Sets<Cell>,
    /// By the class's representative; the members are not kept up to date.
    conflicts: Vec<CellSet>,
}

impl Merger<'_> {
    fn try_merge(&mut self, a: Cell, b: Cell) {
        let (a, b) = (self.classes.find(a), self.classes.find(b));
        if a == b || !self.compatible(a, b) {
            return;
        }
        let neighbours = [a, b].map(|cell| self.function.cells[cell.index()].neighbour);
        match neighbours {
            [Neighbour::High(c), Neighbour::High(d)] | [Neighbour::Low(c), Neighbour::Low(d)] => {
                let (c, d) = (self.classes.find(c), self.classes.find(d));
                if !self.compatible(c, d) {
                    return;
                }
                self.merge(c, d);
            }
            [Neighbour::None, _] | [_, Neighbour::None] => {}
            [one, other] if one == other => {}
            _ => return,
        }
        self.merge(a, b);
    }

    fn compatible(&mut self, a: Cell, b: Cell) -> bool {
        let (few, many) = self.by_conflicts(a, b);
        [a, b].iter().all(|cell| self.function.cells[cell.index()].alias.is_none())
            && self.conflicts[few.index()].iter().all(|&other| self.classes.find(other) != many)
    }

    fn by_conflicts(&self, a: Cell, b: Cell) -> (Cell, Cell) {
        if self.conflicts[a.index()].len() < self.conflicts[b.index()].len() {
            (a, b)
        } else {
            (b, a)
        }
    }

    fn merge(&mut self, a: Cell, b: Cell) {
        let (gone, kept) = self.by_conflicts(a, b);
        self.classes.absorb(kept, gone);
        let conflicts = std::mem::take(&mut self.conflicts[gone.index()]);
        self.conflicts[kept.index()].extend(conflicts);
        let cells = &mut self.function.cells;
        if cells[kept.index()].neighbour == Neighbour::None {
            cells[kept.index()].neighbour = cells[gone.index()].neighbour;
        }
    }
}
