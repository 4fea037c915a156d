//! What the allocator knows of a machine: its registers, their classes and their cost.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A physical register. Numbers are below 128 and unique across classes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Reg(pub u8);

impl Reg {
    pub(crate) const LIMIT: usize = 128;

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A kind of register, such as integer or floating point: an index into the machine's classes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Class(pub u8);

impl Class {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct RegSet(u128);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(regs: &[Reg]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < regs.len() {
            bits |= 1 << regs[at].0;
            at += 1;
        }
        Self(bits)
    }

    pub const fn with(self, reg: Reg) -> Self {
        Self(self.0 | 1 << reg.0)
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg.0;
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0 &= !(1 << reg.0);
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The members in ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))?;
            self.remove(lowest);
            Some(lowest)
        })
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> Self {
        Self(1 << reg.0)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        regs.into_iter().fold(Self::EMPTY, |set, reg| set | reg.into())
    }
}

impl BitOr for RegSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The registers that the allocator may hand out.
#[derive(Clone, Debug)]
pub struct Machine {
    orders: Vec<Vec<Reg>>,
    members: Vec<RegSet>,
    costly: RegSet,
    /// A call that runs less often than this, for one entry, is not worth a costly register.
    pub(crate) rare_call: f32,
}

impl Machine {
    /// `orders` lists each class's registers, the cheapest first. A function must save the
    /// `costly` ones before it writes them.
    pub fn new(orders: Vec<Vec<Reg>>, costly: RegSet) -> Self {
        let members = orders.iter().map(|order| order.iter().copied().collect()).collect();
        Self { orders, members, costly, rare_call: 0.0 }
    }

    /// For a function whose blocks' weights are measured, and so can be trusted to tell rare calls.
    pub fn with_measured_weights(self) -> Self {
        Self { rare_call: 0.4, ..self }
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = Class> + use<> {
        (0..self.orders.len() as u8).map(Class)
    }

    pub(crate) fn members(&self, class: Class) -> RegSet {
        self.members[class.index()]
    }

    pub(crate) fn costly(&self) -> RegSet {
        self.costly
    }

    /// The registers of `class` that are in `among`, the cheapest first.
    pub(crate) fn ranked(&self, class: Class, among: RegSet) -> impl Iterator<Item = Reg> {
        self.orders[class.index()].iter().copied().filter(move |&reg| among.contains(reg))
    }
}
