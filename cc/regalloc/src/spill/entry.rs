//! Chooses the values that a block starts with in registers.
//!
//! Edges pay for any difference between this set and what their source ends with, so the choice
//! follows the hot predecessors. A loop's header looks ahead instead: it loads what the loop will
//! use, which is how constants and spilled values are hoisted.

use super::{Resident, Spiller, reload_cost};
use crate::liveness::Distance;
use crate::machine::Class;
use crate::mir::{BlockId, LoopId, VReg};

impl<O> Spiller<'_, O> {
    pub(super) fn choose_entry(&self, id: BlockId) -> Vec<Resident> {
        let block = self.function.block(id);
        let headed = block.innermost_loop.filter(|l| self.function.loops[l.index()].header == id);
        let mut entry = vec![];
        for class in self.machine.classes() {
            let mut chosen = match headed {
                Some(headed) => self.loop_entry(id, headed, class),
                None => self.join_entry(id, class),
            };
            chosen.truncate(self.machine.members(class).len());
            entry.extend(chosen.into_iter().map(|(next_use, value)| Resident {
                value,
                next_use,
                dirty: block.params.contains(&value) || self.arrives_dirty(id, value),
            }));
        }
        entry
    }

    /// The predecessors that have been drafted: all but the sources of back edges.
    fn forward_edges(&self, id: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors[id.index()].iter().copied().filter(move |&from| from < id)
    }

    fn at_exit(&self, from: BlockId, value: VReg) -> Option<&Resident> {
        self.drafts[from.index()].exit.iter().find(|resident| resident.value == value)
    }

    fn arrives_dirty(&self, id: BlockId, value: VReg) -> bool {
        self.forward_edges(id).any(|from| self.at_exit(from, value).is_some_and(|r| r.dirty))
    }

    /// The weight of the forward edges on which `value` is not at hand.
    fn missing_weight(&self, id: BlockId, value: VReg) -> f32 {
        let missing = self.forward_edges(id).filter(|&from| {
            let source = self.function.source_of(from, value);
            // An argument with a recipe has to be made on the edge in any case.
            let made = source != value && self.function.recipe(source).is_some();
            !made && self.at_exit(from, source).is_none()
        });
        missing.map(|from| self.function.block(from).weight).sum()
    }

    fn entering_weight(&self, id: BlockId) -> f32 {
        self.forward_edges(id).map(|from| self.function.block(from).weight).sum()
    }

    /// The live ones of `values` in a class, nearest use first.
    fn by_urgency(
        &self,
        id: BlockId,
        class: Class,
        values: impl Iterator<Item = VReg>,
    ) -> Vec<(Distance, VReg)> {
        let arrives_in_slot = |value: VReg| {
            self.idle.get(value.index()) == Some(&true)
                && self.function.block(id).params.contains(&value)
        };
        let mut live: Vec<_> = values
            .filter(|&value| self.function.class(value) == class && !arrives_in_slot(value))
            .filter_map(|value| Some((self.liveness.distance_in(id, value)?, value)))
            .collect();
        live.sort_unstable();
        live.dedup();
        live
    }

    fn join_entry(&self, id: BlockId, class: Class) -> Vec<(Distance, VReg)> {
        let block = self.function.block(id);
        let held = self.forward_edges(id).flat_map(|from| &self.drafts[from.index()].exit);
        let candidates = held.map(|resident| resident.value).chain(block.params.iter().copied());
        let mut chosen = self.by_urgency(id, class, candidates);
        let entering = self.entering_weight(id);
        chosen.retain(|&(distance, value)| {
            // What the block itself uses would be loaded on every path otherwise.
            let tolerated = if (distance as usize) < block.insts.len() { 0.95 } else { 0.4 };
            let out_of_scope = self.function.recipe(value).is_some_and(|recipe| recipe.scope == id);
            !out_of_scope && self.missing_weight(id, value) <= entering * tolerated
        });
        chosen
    }

    /// The parameters, then the invariants for as long as a register gains more than it costs.
    fn loop_entry(&self, id: BlockId, headed: LoopId, class: Class) -> Vec<(Distance, VReg)> {
        let params = &self.function.block(id).params;
        let mut chosen = self.by_urgency(id, class, params.iter().copied());
        let mut invariants: Vec<_> = (self.liveness.live_in(id).iter())
            .filter(|(value, _)| self.function.class(*value) == class && !params.contains(value))
            .filter(|(value, _)| self.function.recipe(*value).is_none_or(|r| r.scope != id))
            .map(|&(value, distance)| (self.gain(id, headed, value), distance, value))
            .collect();
        invariants.sort_by(|a, b| b.0.total_cmp(&a.0));
        let profile = &self.loops[headed.index()];
        for (held, (gain, distance, value)) in invariants.into_iter().enumerate() {
            if gain <= profile.crowding(class, held) * reload_cost(self.function, value) as f32 {
                break;
            }
            chosen.push((distance, value));
        }
        chosen
    }

    /// What holding an invariant in a register all round a loop saves.
    fn gain(&self, id: BlockId, headed: LoopId, value: VReg) -> f32 {
        /// Loading ahead must clearly pay, since it may cost a saved register too.
        const CAUTION: f32 = 1.5;
        let missing = self.missing_weight(id, value);
        let kept = self.entering_weight(id) - missing;
        let reloads = self.loops[headed.index()].use_weight(value) + kept - missing * CAUTION;
        let store = if self.arrives_dirty(id, value) { kept } else { 0.0 };
        reloads * reload_cost(self.function, value) as f32 + store
    }
}
