//! The deepest path through the call graph.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::trace::{Edge, Routine, Tracer};
use super::{StackUse, step};
use crate::PIECES_PER_TASK;

/// The routines traced so far. The address `None` is the routine that calls every taken function.
pub struct Graph<'a> {
    code: &'a Code<'a>,
    routines: Vec<(Option<u32>, Routine)>,
    numbers: FxHashMap<Option<u32>, usize>,
    /// Handlers that no vector of the linker's leads to. They are known by the way they return.
    own_handlers: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    is_open: bool,
    is_done: bool,
    /// The deepest use from its entry on, and the edge to follow for it.
    total: i64,
    deepest: Option<(usize, i64)>,
    /// Whether it, or anything that it leads to, returns from an interrupt.
    ends_interrupt: bool,
}

impl<'a> Graph<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        // Nearly every function is reached, so all are traced at once and in the order of the image.
        let entries = code.entries().into_par_iter().with_min_len(PIECES_PER_TASK);
        let mut routines: Vec<_> = entries.map(|at| (Some(at), Tracer::trace(code, at))).collect();
        let numbers: FxHashMap<_, _> = routines.iter().map(|routine| routine.0).zip(0..).collect();
        routines.par_iter_mut().with_min_len(PIECES_PER_TASK).for_each(|(_, routine)| {
            routine
                .edges
                .iter_mut()
                .for_each(|edge| edge.routine = numbers.get(&edge.callee).copied())
        });
        let mut graph = Self { code, routines, numbers, own_handlers: Vec::new() };
        graph.find_own_handlers();
        graph
    }

    fn find_own_handlers(&mut self) {
        let roots: Vec<_> =
            self.code.possible_handlers().map(|at| (at, self.number(Some(at)))).collect();
        if !self.routines.iter().any(|(_, routine)| routine.ends_interrupt) {
            return;
        }
        let mut visits = Vec::new();
        for (address, root) in roots {
            self.walk(root, true, &mut visits, &mut None);
            self.own_handlers.extend(visits[root].ends_interrupt.then_some(address));
        }
    }

    /// Whether the floor is also the bound.
    pub fn is_certain(&self) -> bool {
        let mut edges = self.routines.iter().flat_map(|(_, routine)| &routine.edges);
        self.code.handlers.len() < 2
            && self.own_handlers.is_empty()
            && edges.all(|edge| edge.is_certain)
    }

    fn number(&mut self, address: Option<u32>) -> usize {
        *self.numbers.entry(address).or_insert_with(|| {
            let any_taken = || {
                self.code.taken_functions().map(|to| Edge {
                    callee: Some(to),
                    routine: None,
                    depth: 0,
                    is_certain: false,
                })
            };
            let routine = match address {
                Some(address) => Tracer::trace(self.code, address),
                None => Routine { edges: any_taken().collect(), ..Routine::default() },
            };
            self.routines.push((address, routine));
            self.routines.len() - 1
        })
    }

    pub fn worst_case(&mut self, only_certain: bool) -> StackUse {
        let mut stack = StackUse::default();
        let mut visits = Vec::new();
        let assumed = if only_certain { &[][..] } else { &self.own_handlers };
        let roots = [&[self.code.image.entry], &self.code.handlers[..], assumed].concat();
        for (index, root) in roots.into_iter().enumerate() {
            let root = self.number(Some(root));
            self.walk(root, only_certain, &mut visits, &mut stack.unbounded);
            let entering = if index == 0 { 0 } else { step::interrupt_bytes(self.code.arch) };
            stack.paths.push(self.path(root, entering, &visits));
        }
        let total = |path: &Vec<(String, u64)>| path.iter().map(|(_, bytes)| bytes).sum::<u64>();
        stack.paths[1..].sort_by_key(|path| std::cmp::Reverse(total(path)));
        stack.paths.truncate(if only_certain { 2 } else { usize::MAX });
        StackUse { bytes: stack.paths.iter().map(total).sum(), ..stack }
    }

    /// A depth-first walk with a stack of its own, since call chains can be very long.
    fn walk(
        &mut self,
        root: usize,
        only_certain: bool,
        visits: &mut Vec<Visit>,
        unbounded: &mut Option<String>,
    ) {
        // A second walk would take the edges that close a recursion, and leave a path with no end.
        if visits.get(root).is_some_and(|visit| visit.is_done) {
            return;
        }
        let mut open = vec![(root, 0)];
        while let Some(&(caller, position)) = open.last() {
            visits.resize(self.routines.len(), Visit::default());
            let (address, routine) = &self.routines[caller];
            if !visits[caller].is_open && !visits[caller].is_done {
                let (total, ends_interrupt) = (routine.own, routine.ends_interrupt);
                visits[caller] = Visit { is_open: true, total, ends_interrupt, ..Visit::default() };
                if let Some((address, reason)) = address.zip(routine.unbounded) {
                    unbounded
                        .get_or_insert_with(|| format!("`{}` {reason}", self.code.name(address)));
                }
            }
            let Some(&edge) = routine.edges.get(position) else {
                (visits[caller].is_open, visits[caller].is_done) = (false, true);
                open.pop();
                continue;
            };
            if edge.is_certain || !only_certain {
                let callee = edge.routine.unwrap_or_else(|| self.number(edge.callee));
                let visit = visits.get(callee).copied().unwrap_or_default();
                visits[caller].ends_interrupt |= visit.ends_interrupt;
                match visit {
                    Visit { is_done: true, total, .. }
                        if edge.depth + total > visits[caller].total =>
                    {
                        (visits[caller].total, visits[caller].deepest) =
                            (edge.depth + total, Some((callee, edge.depth)));
                    }
                    Visit { is_done: true, .. } => {}
                    Visit { is_open: true, .. } => {
                        _ = unbounded.get_or_insert_with(|| self.recursion(caller, callee))
                    }
                    _ => {
                        open.push((callee, 0));
                        continue;
                    }
                }
            }
            *open.last_mut().expect("the caller is open") = (caller, position + 1);
        }
    }

    fn recursion(&self, caller: usize, callee: usize) -> String {
        match (self.routines[caller].0, self.routines[callee].0) {
            (Some(_), Some(address)) => format!("`{}` is recursive", self.code.name(address)),
            (caller, callee) => {
                format!(
                    "`{}` may be recursive through a pointer",
                    self.code.name(caller.or(callee).unwrap_or_default())
                )
            }
        }
    }

    fn path(&self, root: usize, entering: i64, visits: &[Visit]) -> Vec<(String, u64)> {
        let routines = std::iter::successors(Some(root), |&routine| {
            visits[routine].deepest.map(|(callee, _)| callee)
        });
        let step = |routine: usize| {
            let visit = visits[routine];
            let bytes = visit.deepest.map_or(visit.total, |(_, depth)| depth)
                + if routine == root { entering } else { 0 };
            Some((self.code.name(self.routines[routine].0?), bytes.max(0) as u64))
        };
        routines.filter_map(step).collect()
    }
}
