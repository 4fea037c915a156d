//! Chooses the values that are in registers at each point, never more than there are registers.
//!
//! Within a block this is Belady's rule: when a register is needed, evict the value whose next use
//! is furthest away. `entry` picks each block's starting set, and `stores` then places the stores.
//!
//! A value keeps its name when it is reloaded, since it is still the same value. A live value that
//! is not in a register is in its slot, or has a recipe. Pinned operands and jump arguments are
//! never reloaded here: the moves that put them in place fetch them from wherever they are.

mod entry;
mod idle;
mod loops;
mod stores;

use smallvec::SmallVec;

use crate::liveness::{Distance, LOOP_EXIT, Liveness};
use crate::machine::{Class, Machine};
use crate::mir::{BlockId, Constraint, Function, Inst, Pins, Predecessors, VReg, VRegs};

#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// The block's instruction at `index`, and those of its uses that are in registers.
    Inst {
        index: usize,
        resident: VRegs,
    },
    Reload(VReg),
    Store(VReg),
}

#[derive(Clone, Default, Debug)]
pub(crate) struct SpilledBlock {
    /// The values in registers once the parameters are bound.
    pub entry: Vec<VReg>,
    pub events: Vec<Event>,
    /// The values in registers that a successor takes from there.
    pub exit: Vec<VReg>,
    /// The live parameters that arrive in their slots.
    pub memory_params: Vec<VReg>,
}

pub(crate) type Spilled = Vec<SpilledBlock>;

/// A value in a register.
#[derive(Clone, Copy)]
struct Resident {
    value: VReg,
    /// Counted from the start of the block.
    next_use: Distance,
    /// It must be stored before it is evicted.
    dirty: bool,
}

/// One block after Belady's rule, before the edges are reconciled.
#[derive(Default)]
struct Draft {
    entry: Vec<Resident>,
    events: Vec<Event>,
    exit: Vec<Resident>,
}

const DEAD: Distance = Distance::MAX;

struct Spiller<'a, O> {
    function: &'a Function<O>,
    machine: &'a Machine,
    predecessors: &'a Predecessors,
    liveness: &'a Liveness,
    loops: Vec<loops::LoopProfile>,
    /// By value, or empty: the parameters that are to arrive in their slots.
    idle: Vec<bool>,
    drafts: Vec<Draft>,
    /// `DEAD` for every value between blocks.
    next_use: Vec<Distance>,
    residents: Vec<Resident>,
    events: Vec<Event>,
}

pub(crate) fn spill<O>(
    function: &Function<O>,
    machine: &Machine,
    predecessors: &Predecessors,
    liveness: &Liveness,
) -> Spilled {
    let mut spiller = Spiller {
        function,
        machine,
        predecessors,
        liveness,
        loops: loops::profile(function, machine, liveness),
        idle: vec![],
        drafts: Vec::with_capacity(function.blocks.len()),
        next_use: vec![DEAD; function.values.len()],
        residents: vec![],
        events: vec![],
    };
    function.block_ids().for_each(|id| spiller.draft_block(id));
    if let Some(idle) = idle::idle_params(function, &spiller.drafts) {
        (spiller.idle, spiller.drafts) = (idle, vec![]);
        function.block_ids().for_each(|id| spiller.draft_block(id));
    }
    stores::finish(function, predecessors, liveness, spiller.drafts)
}

impl<O> Spiller<'_, O> {
    fn draft_block(&mut self, id: BlockId) {
        let entry = self.choose_entry(id);
        self.residents.clone_from(&entry);
        let mut later_uses = self.later_uses(id);
        for (index, inst) in self.function.block(id).insts.iter().enumerate() {
            let after = later_uses.split_off(later_uses.len() - inst.uses.len() - inst.defs.len());
            let (after_uses, after_defs) = after.split_at(inst.uses.len());
            let resident = self.make_room(id, index as Distance, inst, after_uses);
            self.events.push(Event::Inst { index, resident });
            let live_defs = inst.defs.iter().zip(after_defs).filter(|(_, next)| **next != DEAD);
            self.residents.extend(live_defs.map(|(&value, &next_use)| Resident {
                value,
                next_use,
                dirty: true,
            }));
        }
        let (events, exit) =
            (std::mem::take(&mut self.events), std::mem::take(&mut self.residents));
        self.drafts.push(Draft { entry, events, exit });
    }

    /// For each instruction from the last to the first: where each use, then each definition, is
    /// next used after it.
    fn later_uses(&mut self, id: BlockId) -> Vec<Distance> {
        let insts = &self.function.block(id).insts;
        for &(value, distance) in self.liveness.live_out(id) {
            self.next_use[value.index()] =
                distance.saturating_add(insts.len() as Distance).min(DEAD - 1);
        }
        let mut later = vec![];
        for (at, inst) in insts.iter().enumerate().rev() {
            later.extend(inst.uses.iter().chain(&inst.defs).map(|v| self.next_use[v.index()]));
            inst.defs.iter().for_each(|value| self.next_use[value.index()] = DEAD);
            inst.uses.iter().for_each(|value| self.next_use[value.index()] = at as Distance);
        }
        for (value, _) in self.liveness.live_in(id) {
            self.next_use[value.index()] = DEAD;
        }
        later
    }

    /// Reloads the uses of `inst` and frees registers for its definitions. Returns the uses that
    /// it finds in registers.
    fn make_room(
        &mut self,
        id: BlockId,
        now: Distance,
        inst: &Inst<O>,
        after: &[Distance],
    ) -> VRegs {
        if inst.pins().is_none() {
            self.reload(now, &inst.uses);
        }
        let resident = inst.uses.iter().copied().filter(|&value| self.holds(value)).collect();
        if matches!(inst.constraint, Constraint::Disjoint) {
            self.reserve(now, &inst.defs, &inst.uses);
        }
        for (value, &next_use) in inst.uses.iter().zip(after) {
            if let Some(resident) = self.residents.iter_mut().find(|r| r.value == *value) {
                resident.next_use = next_use;
            }
        }
        self.residents.retain(|resident| resident.next_use != DEAD);
        match inst.pins() {
            Some(pins) => self.clear_for_pins(id, now, pins),
            None => self.reserve(now, &inst.defs, &[]),
        }
        resident
    }

    fn holds(&self, value: VReg) -> bool {
        self.residents.iter().any(|resident| resident.value == value)
    }

    fn reload(&mut self, now: Distance, uses: &[VReg]) {
        for &value in uses {
            if !self.holds(value) {
                self.reserve(now, &[value], uses);
                self.events.push(Event::Reload(value));
                self.residents.push(Resident { value, next_use: now, dirty: false });
            }
        }
    }

    /// Frees one register for each of `incoming`, leaving `protected` where they are.
    fn reserve(&mut self, now: Distance, incoming: &[VReg], protected: &[VReg]) {
        for &value in incoming {
            let class = self.function.class(value);
            let wanted = incoming.iter().filter(|&&v| self.function.class(v) == class).count();
            let room = self.machine.members(class).len() - wanted;
            self.evict_down_to(now, class, room, |resident| !protected.contains(&resident.value));
        }
    }

    fn clear_for_pins(&mut self, id: BlockId, now: Distance, pins: &Pins) {
        let function = self.function;
        let in_loop = function.block(id).innermost_loop.is_some();
        // Saving a register costs more than making a value again, unless a loop repeats that.
        // It also costs more than a store and a load round a call that seldom runs.
        let is_rare =
            function.block(id).weight < self.machine.rare_call * function.blocks[0].weight;
        let cheaper_remade = |resident: &Resident| {
            is_rare
                || function.recipe(resident.value).is_some()
                    && (!in_loop || resident.next_use >= LOOP_EXIT)
        };
        for class in self.machine.classes() {
            let preserved = self.machine.members(class) - pins.destroyed();
            if pins.calls {
                self.evict_down_to(
                    now,
                    class,
                    (preserved - self.machine.costly()).len(),
                    cheaper_remade,
                );
            }
            self.evict_down_to(now, class, preserved.len(), |_| true);
        }
    }

    /// Evicts `evictable` values until `room` of the class are left, or no evictable ones.
    fn evict_down_to(
        &mut self,
        now: Distance,
        class: Class,
        room: usize,
        evictable: impl Fn(&Resident) -> bool,
    ) {
        while self.residents.len() > room {
            let of_class: SmallVec<[usize; 32]> = (0..self.residents.len())
                .filter(|&at| self.function.class(self.residents[at].value) == class)
                .collect();
            if of_class.len() <= room {
                return;
            }
            let candidates = of_class.into_iter().filter(|&at| evictable(&self.residents[at]));
            let Some(victim) = candidates.max_by_key(|&at| self.idleness(now, &self.residents[at]))
            else {
                return;
            };
            let victim = self.residents.remove(victim);
            if victim.dirty {
                self.events.push(Event::Store(victim.value));
            }
        }
    }

    /// The time that an eviction frees the register for, per unit of its cost.
    fn idleness(&self, now: Distance, resident: &Resident) -> u64 {
        let cost = reload_cost(self.function, resident.value) + u32::from(resident.dirty);
        (u64::from(resident.next_use - now) << 8) / u64::from(cost)
    }
}

fn reload_cost<O>(function: &Function<O>, value: VReg) -> u32 {
    const LOAD: u32 = 2;
    function.recipe(value).map_or(LOAD, |recipe| u32::from(recipe.cost.max(1)))
}
