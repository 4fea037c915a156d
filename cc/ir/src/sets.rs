//! Disjoint sets of ids.

use crate::{Id, IdVec};

pub struct Sets<I> {
    parents: IdVec<I, I>,
}

impl<I> Default for Sets<I> {
    fn default() -> Self {
        Sets { parents: IdVec::default() }
    }
}

impl<I: Id + Ord> Sets<I> {
    pub fn new(count: usize) -> Self {
        Sets { parents: (0..count).map(I::from_index).collect() }
    }

    /// The member that stands for the set.
    pub fn find(&mut self, mut member: I) -> I {
        while self.parents[member] != member {
            let grandparent = self.parents[self.parents[member]];
            self.parents[member] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Joins two sets under the lower of the members that stand for them.
    pub fn unite(&mut self, a: I, b: I) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// Joins two sets under the member that stands for `kept`.
    pub fn absorb(&mut self, kept: I, other: I) {
        let (kept, other) = (self.find(kept), self.find(other));
        self.parents[other] = kept;
    }
}
