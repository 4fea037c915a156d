//! How a block ends.

use crate::{Block, Value};
use std::collections::BTreeMap;

/// A transfer of control, with a value for each parameter of the target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub target: Block,
    pub arguments: Vec<Value>,
}

impl Edge {
    /// An edge without arguments.
    pub fn to(target: Block) -> Edge {
        Edge { target, arguments: Vec::new() }
    }
}

/// How many times in a million a switch goes each way. It is kept by number, so cases may come and go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CaseOdds {
    pub cases: BTreeMap<u64, u32>,
    pub default: u32,
}

impl CaseOdds {
    /// Never zero, since the run that was measured is not the only one.
    pub fn of(&self, case: Option<u64>) -> u32 {
        const LEAST: u32 = 100;
        case.map_or(self.default, |case| self.cases.get(&case).copied().unwrap_or(0)).max(LEAST)
    }
}

/// Several edges of one terminator may have the same target, even with different arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(Edge),
    /// `likelihood` is how many times in a thousand the condition holds, if that is known.
    Branch {
        condition: Value,
        if_true: Edge,
        if_false: Edge,
        likelihood: Option<u16>,
    },
    /// The cases' numbers are distinct, and zero above the value's width.
    Switch {
        value: Value,
        cases: Vec<(u64, Edge)>,
        default: Edge,
        /// Only a profile gives these, and the IR's text leaves them out.
        odds: Option<Box<CaseOdds>>,
    },
    Return(Option<Value>),
    #[default]
    Unreachable,
}

/// The one list of each terminator's edges, for shared and for mutable borrows.
macro_rules! edges {
    ($terminator:expr, $($borrow:tt)+) => {{
        let (cases, last) = match $terminator {
            Terminator::Jump(edge) => ($($borrow)+ [][..], [Some(edge), None]),
            Terminator::Branch { if_true, if_false, .. } => ($($borrow)+ [][..], [Some(if_true), Some(if_false)]),
            Terminator::Switch { cases, default, .. } => ($($borrow)+ cases[..], [Some(default), None]),
            Terminator::Return(_) | Terminator::Unreachable => ($($borrow)+ [][..], [None, None]),
        };
        cases.into_iter().map(|(_, edge)| edge).chain(last.into_iter().flatten())
    }};
}

impl Terminator {
    pub fn branch(condition: Value, if_true: Edge, if_false: Edge) -> Terminator {
        Terminator::Branch { condition, if_true, if_false, likelihood: None }
    }

    pub fn switch(value: Value, cases: Vec<(u64, Edge)>, default: Edge) -> Terminator {
        Terminator::Switch { value, cases, default, odds: None }
    }

    /// The true edge before the false one; the cases before the default.
    #[inline]
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = &Edge> {
        edges!(self, &)
    }

    #[inline]
    pub fn edges_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Edge> {
        edges!(self, &mut)
    }

    /// The target of each edge, so a block may come more than once.
    #[inline]
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.edges().map(|edge| edge.target)
    }

    /// The operand that is tested or returned.
    #[inline]
    pub fn subject(&self) -> Option<Value> {
        match *self {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                Some(value)
            }
            Terminator::Return(value) => value,
            Terminator::Jump(_) | Terminator::Unreachable => None,
        }
    }

    /// Visits the subject and every edge's arguments.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        self.subject().into_iter().for_each(&mut visit);
        self.edges().for_each(|edge| edge.arguments.iter().copied().for_each(&mut visit));
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let Terminator::Branch { condition: value, .. }
        | Terminator::Switch { value, .. }
        | Terminator::Return(Some(value)) = self
        {
            *value = map(*value);
        }
        self.edges_mut()
            .flat_map(|edge| &mut edge.arguments)
            .for_each(|argument| *argument = map(*argument));
    }
}
