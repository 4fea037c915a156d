//! The worst-case depth of the stack, from the linked machine code.
//!
//! `trace` gives each routine's own use and its calls; `graph` finds the deepest path through them, twice.
//! The *bound* assumes that a call through a pointer reaches any function whose address is taken, and that
//! every vector interrupts at the deepest point, on top of the others but not of itself. Recursion leaves
//! no bound. The *floor* follows only direct calls, once round any recursion, with one handler on top. A
//! floor that exceeds the free memory is an error, and such a bound is a warning.

mod code;
mod graph;
mod step;
mod trace;

use std::fmt;

use kiln_diag::Diagnostic;
use kiln_image::Image;
use serde::{Deserialize, Serialize};

use crate::{Link, bytes, error, warning};
use code::Code;
use graph::Graph;

/// A call path longer than this is shown by its two ends.
const LONGEST_PATH_SHOWN: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackUse {
    /// The bound, or if there is none, the floor.
    pub bytes: u64,
    /// Why there is no bound.
    pub unbounded: Option<String>,
    /// The deepest path from reset, then that of each handler counted, with each function's bytes.
    pub paths: Vec<Vec<(String, u64)>>,
}

impl StackUse {
    pub fn bound(&self) -> Option<u64> {
        self.unbounded.is_none().then_some(self.bytes)
    }

    fn path_lines(&self) -> impl Iterator<Item = String> {
        self.paths.iter().enumerate().map(|(index, path)| {
            let mut steps: Vec<String> =
                path.iter().map(|(name, bytes)| format!("{name} ({bytes})")).collect();
            if steps.len() > LONGEST_PATH_SHOWN {
                steps.splice(
                    LONGEST_PATH_SHOWN / 2..steps.len() - LONGEST_PATH_SHOWN / 2,
                    ["...".into()],
                );
            }
            format!(
                "{}: {}",
                if index == 0 { "from reset" } else { "interrupt" },
                steps.join(" > ")
            )
        })
    }
}

impl fmt::Display for StackUse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.unbounded {
            None => writeln!(f, "The stack takes at most {}.", bytes(self.bytes))?,
            Some(reason) => writeln!(
                f,
                "The stack has no bound: {reason}. Direct calls take {}.",
                bytes(self.bytes)
            )?,
        }
        self.path_lines().try_for_each(|line| writeln!(f, "  {line}"))
    }
}

pub(crate) fn analyze(link: &Link, image: &Image, diagnostics: &mut Vec<Diagnostic>) -> StackUse {
    let code = Code::new(link, image);
    let mut graph = Graph::new(&code);
    let floor = graph.worst_case(true);
    let bound = if graph.is_certain() { floor.clone() } else { graph.worst_case(false) };

    let board = link.program.board;
    let shares_memory = board.data_region().contains(board.stack_top() - 1);
    let bottom = if shares_memory {
        link.layout.heap(board).start
    } else {
        crate::place::stack_reserve(board).start
    };
    let room = u64::from(board.stack_top()).saturating_sub(bottom).max(board.stack.size.into());
    let too_deep = |stack: &StackUse, verb: &str, report: fn(String) -> Diagnostic| {
        let (needed, excess) = (bytes(stack.bytes), stack.bytes - room);
        let message = report(format!(
            "the stack {verb} {needed}, which is {excess} more than the {room} free below its top"
        ));
        stack.path_lines().fold(message, |message, line| message.with_note(None, line))
    };
    if room > 0 && floor.bytes > room {
        diagnostics.push(too_deep(&floor, "needs", error));
    } else if room > 0 && bound.bound().is_some_and(|bound| bound > room) {
        diagnostics.push(too_deep(&bound, "may need", warning));
    }
    if bound.unbounded.is_some() { StackUse { unbounded: bound.unbounded, ..floor } } else { bound }
}
