//! The analyses against their definitions, on random graphs.

use crate::seeded;
use kiln_ir::analysis::{Cfg, Dominators, Frequencies, Liveness, Loops, strongly_connected};
use kiln_ir::{Block, DataModel, Function, IdVec, Terminator, Type};
use proptest::prelude::*;

/// Block `i` branches to the blocks `targets[i]`, and the last one returns the parameter.
fn graph(targets: &[(u32, u32)]) -> Function {
    let mut function = Function::new(DataModel::MC6800.layout, &[Type::I16], Type::I16);
    let count = targets.len() as u32;
    let condition = function.undefined(Type::Bool);
    for (block, &(a, b)) in (0..).zip(targets) {
        function.add_block();
        function.at(Block(block)).branch(condition, Block(1 + a % count), Block(1 + b % count));
    }
    function.blocks[Block(count)].terminator = Terminator::Return(Some(function.params()[0]));
    function
}

fn reaches(function: &Function, from: Block, to: Block, avoiding: Option<Block>) -> bool {
    let (mut seen, mut pending) = (Vec::new(), vec![from]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoiding && !seen.contains(&block) {
            seen.push(block);
            pending.extend(function.blocks[block].terminator.successors());
        }
    }
    seen.contains(&to)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_analysis_meets_its_definition(targets in prop::collection::vec((0..12u32, 0..12u32), 1..12)) {
        let function = &graph(&targets);
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let liveness = Liveness::new(function, &cfg);
        let successors: IdVec<Block, _> = function.blocks.values().map(|b| b.terminator.successors().collect()).collect();
        let components = strongly_connected(&successors);
        let component = |block| components.iter().position(|members| members.contains(&block));
        for &a in &cfg.order {
            for &b in &cfg.order {
                prop_assert_eq!(dominators.dominates(a, b), !reaches(function, Block(0), b, Some(a)));
                prop_assert_eq!(a != b && dominators.dominates(a, b), dominators.parent(b).is_some_and(|parent| dominators.dominates(a, parent)));
                prop_assert_eq!(component(a) == component(b), reaches(function, a, b, None) && reaches(function, b, a, None));
                prop_assert!(!reaches(function, a, b, None) || component(b) <= component(a));
            }
            for (id, data) in loops.iter() {
                let inside = a == data.header || data.latches.iter().any(|&latch| reaches(function, a, latch, Some(data.header)));
                prop_assert_eq!((loops.contains(id, a), data.blocks.contains(&a)), (inside, inside));
            }
            let needed = a != Block(0) && reaches(function, a, Block(targets.len() as u32), None);
            prop_assert_eq!(!liveness.live_in(a).is_empty(), needed);
        }
    }
}

#[test]
fn nested_loops_multiply_their_frequencies() {
    let function = &graph(&[(0, 0), (1, 1), (1, 2), (0, 3)]);
    let cfg = Cfg::new(function);
    let frequencies = Frequencies::new(function, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
    let rounded: Vec<f64> =
        function.order.iter().map(|&block| frequencies.block(block).round()).collect();
    assert_eq!(rounded, [1.0, 10.0, 100.0, 10.0, 1.0]);
}
