//! Keeps the register allocator's work in proportion to a function's size.
//!
//! The allocator lists the live values of every block, which is quadratic if thousands of values live
//! across thousands of blocks. Nearly all of those would be spilled anyway, so the longest-lived go to
//! stack slots here: each is stored in its own block, and loaded in the others that use it.

use std::cmp::Reverse;

use kiln_ir::analysis::{Cfg, Dominators, Loops};
use kiln_ir::{Access, Block, Function, IdVec, Slot, SlotData, Value};
use rustc_hash::FxHashMap;

/// How many values may be live in the average block.
const LIVE_PER_BLOCK: u64 = 128;
/// So many pairs of a block and a live value are no trouble, however few the blocks.
const FEW_PAIRS: u64 = 1 << 20;

pub fn demote_long_lived(function: &mut Function) {
    let blocks = function.order.len() as u64;
    let budget = (LIVE_PER_BLOCK * blocks).max(FEW_PAIRS);
    if blocks * function.value_count() as u64 <= budget {
        return;
    }
    let homes = homes(function);
    let mut lives = lives(function, &homes);
    let mut pairs: u64 = lives.iter().map(|&(_, length)| u64::from(length)).sum();
    lives.sort_unstable_by_key(|&(value, length)| (Reverse(length), value));
    let mut slots = FxHashMap::default();
    for (value, length) in lives {
        let ty = function.ty(value);
        if pairs > budget && (ty.is_integer() || ty.is_float()) {
            pairs -= u64::from(length);
            slots.insert(
                value,
                function.slots.push(SlotData { size: ty.bytes(), align: ty.bytes() }),
            );
        }
    }
    if !slots.is_empty() {
        function
            .order
            .clone()
            .into_iter()
            .for_each(|block| rewrite(function, block, &homes, &slots));
    }
}

fn definitions(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    function.blocks[block].params.iter().chain(&function.blocks[block].instructions).copied()
}

/// The block that defines each value; none for a constant.
fn homes(function: &Function) -> IdVec<Value, Option<Block>> {
    let mut homes = IdVec::filled(None, function.value_count());
    for &block in &function.order {
        definitions(function, block).for_each(|value| homes[value] = Some(block));
    }
    homes
}

/// The values that outlive their block, each with about how many blocks it lives through.
fn lives(function: &Function, homes: &IdVec<Value, Option<Block>>) -> Vec<(Value, u32)> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut lengths = IdVec::filled(0, function.value_count());
    function.for_each_use(|user, value| {
        let Some(home) = homes[value].filter(|&home| home != user) else { return };
        // A value from outside a loop lives all round it.
        let entered = loops.around(user).take_while(|&id| !loops.contains(id, home)).last();
        let round = entered.map_or(0, |id| loops[id].blocks.len() as u32);
        let distance = cfg.position(user).saturating_sub(cfg.position(home));
        lengths[value] = distance.max(round).max(lengths[value]);
    });
    lengths.iter().map(|(value, &length)| (value, length)).filter(|life| life.1 > 0).collect()
}

fn rewrite(
    function: &mut Function,
    block: Block,
    homes: &IdVec<Value, Option<Block>>,
    slots: &FxHashMap<Value, Slot>,
) {
    let stored: Vec<Value> =
        definitions(function, block).filter(|v| slots.contains_key(v)).collect();
    let mut used = Vec::new();
    function.for_each_use_in(block, |value| {
        used.extend((slots.contains_key(&value) && homes[value] != Some(block)).then_some(value));
    });
    let body = std::mem::take(&mut function.blocks[block].instructions);
    function.current_line = function.blocks[block].line;
    let access = |function: &Function, value| Access::aligned(function.ty(value).bytes());
    let mut loads = FxHashMap::default();
    for value in used {
        let (ty, access) = (function.ty(value), access(function, value));
        let address = function.slot_address(slots[&value], 0);
        loads.entry(value).or_insert_with(|| function.at(block).load(ty, address, access));
    }
    function.blocks[block].instructions.extend(body);
    function.map_uses_in(block, |value| loads.get(&value).copied().unwrap_or(value));
    for value in stored {
        let (address, access) = (function.slot_address(slots[&value], 0), access(function, value));
        function.at(block).store(address, value, access);
    }
}
