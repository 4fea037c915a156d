//! Dependency files for `make`.

use crate::arguments::Dependencies;
use kiln_driver::Dependency;
use std::path::{Path, PathBuf};

impl Dependencies {
    pub fn is_all_that_is_wanted(&self) -> bool {
        self.only_all || self.only_user
    }

    /// Where the rule for `output` goes, if one was asked for.
    pub fn path(&self, output: &Path) -> Option<PathBuf> {
        let usual = match self.is_all_that_is_wanted() {
            true => output.to_owned(),
            false => (self.all || self.user).then(|| output.with_extension("d"))?,
        };
        Some(self.file.clone().unwrap_or(usual))
    }

    /// The rule that makes `output` from `sources`.
    pub fn rule(&self, output: &Path, sources: &[&Path], read: &[Dependency]) -> String {
        let mut seen = std::collections::HashSet::new();
        let headers = read.iter().filter(|header| {
            (self.all || self.only_all || !header.system) && seen.insert(&header.path)
        });
        let headers: Vec<String> = headers.map(|header| escape(&header.path)).collect();
        let targets = if self.targets.is_empty() { escape(output) } else { self.targets.join(" ") };
        let prerequisites: Vec<String> =
            sources.iter().map(|source| escape(source)).chain(headers.iter().cloned()).collect();
        let mut rule = format!("{targets}: {}\n", prerequisites.join(" \\\n  "));
        rule.extend(headers.iter().filter(|_| self.phony).map(|header| format!("\n{header}:\n")));
        rule
    }
}

fn escape(path: &Path) -> String {
    path.to_string_lossy()
        .replace('$', "$$")
        .replace('#', "\\#")
        .replace(' ', "\\ ")
        .replace(':', "\\:")
}
