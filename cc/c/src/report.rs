//! Collects the diagnostics of one translation unit, and decides which warnings are wanted.

use kiln_diag::{Diagnostic, FileId, Note, Severity, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits;
use crate::warning::{Level, Warning, Warnings};

/// Proof that an error has been reported. Callers pass it up and add nothing.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

pub type Result<T> = std::result::Result<T, Reported>;

pub struct Report {
    diagnostics: Vec<Diagnostic>,
    switches: Warnings,
    /// By file, the switches that `#pragma GCC diagnostic` has set from each offset on.
    pragmas: FxHashMap<FileId, Vec<(u32, Warnings)>>,
    pushed: Vec<Warnings>,
    system_files: FxHashSet<FileId>,
    errors: usize,
    /// A warning has been made an error.
    failed: bool,
    stopped: bool,
    /// The last diagnostic was dropped, so its notes are too.
    dropped: bool,
}

impl Report {
    pub fn new(switches: Warnings) -> Report {
        Report {
            diagnostics: Vec::new(),
            switches,
            pragmas: FxHashMap::default(),
            pushed: Vec::new(),
            system_files: FxHashSet::default(),
            errors: 0,
            failed: false,
            stopped: false,
            dropped: false,
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.add(Diagnostic::error(span, message));
        self.errors += 1;
        if self.errors == limits::ERRORS {
            let message = format!("stopping after {} errors", limits::ERRORS);
            self.add(Diagnostic::new(Severity::Error, message));
            self.stopped = true;
        }
        Reported(())
    }

    /// An error after which compilation cannot usefully go on.
    pub fn fatal(&mut self, span: Span, message: impl Into<String>) -> Reported {
        let reported = self.error(span, message);
        self.stopped = true;
        reported
    }

    pub fn too_deep(&mut self, span: Span) -> Reported {
        self.fatal(span, format!("this nests more than {} levels deep", limits::NESTING))
    }

    /// An error with a note that points at the declaration it conflicts with.
    pub fn conflict(&mut self, span: Span, message: impl Into<String>, earlier: Span) -> Reported {
        let reported = self.error(span, message);
        self.note(earlier, "the earlier one is here");
        reported
    }

    pub fn wants(&self, warning: Warning, span: Span) -> bool {
        self.level(warning, span) != Level::Ignore
    }

    pub fn warn(&mut self, warning: Warning, span: Span, message: impl AsRef<str>) {
        let (message, name) = (message.as_ref(), warning.name());
        match self.level(warning, span) {
            Level::Ignore => self.dropped = true,
            Level::Warn => self.add(Diagnostic::warning(span, format!("{message} [-W{name}]"))),
            Level::Error => {
                self.failed = true;
                self.add(Diagnostic::error(span, format!("{message} [-Werror={name}]")));
            }
        }
    }

    /// Adds to the last error or warning.
    pub fn note(&mut self, span: Span, message: &str) {
        if let Some(last) = self.diagnostics.last_mut().filter(|_| !self.dropped) {
            last.notes.push(Note { message: message.into(), span: Some(span) });
        }
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        self.dropped = self.stopped || self.diagnostics.last() == Some(&diagnostic);
        if !self.dropped {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Fails once a fatal error has been reported.
    pub fn go_on(&self) -> Result<()> {
        if self.stopped { Err(Reported(())) } else { Ok(()) }
    }

    /// Fails once any error has been reported.
    pub fn succeeded(&self) -> Result<()> {
        if self.errors > 0 || self.failed { Err(Reported(())) } else { Ok(()) }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn mark_system(&mut self, file: FileId) {
        self.system_files.insert(file);
    }

    pub fn diagnostic_pragma(&mut self, span: Span, action: &str, warning: &str) {
        let mut switches = self.switches_at(span).clone();
        match action {
            "push" => self.pushed.push(switches.clone()),
            "pop" => switches = self.pushed.pop().unwrap_or_else(|| self.switches.clone()),
            "ignored" => _ = switches.apply(&format!("no-{warning}")),
            "error" => _ = switches.apply(&format!("error={warning}")),
            _ => _ = switches.apply(warning) && switches.apply(&format!("no-error={warning}")),
        }
        self.pragmas.entry(span.file).or_default().push((span.start, switches));
    }

    fn switches_at(&self, span: Span) -> &Warnings {
        let changes = self.pragmas.get(&span.file).map_or(&[][..], Vec::as_slice);
        let passed = changes.partition_point(|&(from, _)| from <= span.start);
        changes[..passed].last().map_or(&self.switches, |(_, switches)| switches)
    }

    fn level(&self, warning: Warning, span: Span) -> Level {
        if self.system_files.contains(&span.file) {
            return Level::Ignore;
        }
        self.switches_at(span).level(warning)
    }

    /// Each phase runs ahead of the next, so each file's diagnostics are sorted among themselves.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let file = |diagnostic: &Diagnostic| diagnostic.span.map(|span| span.file);
        let mut slots: Vec<usize> = (0..self.diagnostics.len()).collect();
        slots.sort_by_key(|&slot| file(&self.diagnostics[slot]));
        let mut sorted = self.diagnostics;
        sorted.sort_by_key(|diagnostic| diagnostic.span.map(|span| (span.file, span.start)));
        let mut placed: Vec<_> = slots.into_iter().zip(sorted).collect();
        placed.sort_by_key(|&(slot, _)| slot);
        placed.into_iter().map(|(_, diagnostic)| diagnostic).collect()
    }
}

/// "1 argument", "2 arguments".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
