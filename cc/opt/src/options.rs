//! What the optimizer is told, and what it tells.

use kiln_ir::{Level, Line};
use std::collections::BTreeMap;
use std::time::Duration;

/// In each list of pass names, `all` stands for every pass.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// The module is all the IR of the program, and each part has been through [`crate::prepare_unit`].
    pub whole_program: bool,
    /// The names given with `-fno-NAME`. Those that are no pass's are ignored.
    pub disabled: Vec<String>,
    /// Floating-point sums may be reordered.
    pub fast_math: bool,
    pub print_before: Vec<String>,
    pub print_after: Vec<String>,
    /// Verify the IR after each pass.
    pub verify: bool,
    /// Fill in [`Report::times`].
    pub time: bool,
    /// Make only this many runs of optional passes, and list them, to bisect a miscompile.
    pub limit: Option<u64>,
    /// Fill in [`Report::remarks`].
    pub remarks: bool,
    pub profile: Option<Profile>,
    /// Leave each instruction with a [marked line](Line::marked) of its own.
    pub marks_lines: bool,
}

/// What a run of the program measured.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// For each source file, how often each of its lines ran. With [`Options::marks_lines`] these are
    /// marked lines, and nothing is known of one that is missing.
    pub lines: BTreeMap<String, BTreeMap<u32, u64>>,
    /// A large share of the time went to misses in the instruction cache.
    pub misses_much: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The IR that was asked for, and the runs made under a limit.
    pub log: String,
    pub remarks: Vec<Remark>,
    /// The time in each pass, longest first.
    pub times: Vec<(&'static str, Duration)>,
}

/// Something that a pass did, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub line: Line,
    pub pass: &'static str,
    pub missed: bool,
    pub message: String,
}

/// A pass left ill-formed IR: a fault in the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenIr {
    pub pass: &'static str,
    pub fault: String,
}

impl std::fmt::Display for BrokenIr {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ill-formed IR after the pass `{}`: {}", self.pass, self.fault)
    }
}

impl std::error::Error for BrokenIr {}
