//! What a job has to tell the user, and which files it has read.

use kiln_c::Dependency;
use kiln_diag::{Diagnostic, Severity, Sources};

/// A job has failed, and its log says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

#[derive(Debug)]
pub(crate) enum Message {
    Diagnostics(Vec<Diagnostic>, Sources),
    /// Something that was asked for: IR, remarks or times.
    Text(String),
}

#[derive(Debug, Default)]
pub struct Log {
    pub(crate) messages: Vec<Message>,
    /// The files that sources have included or embedded.
    pub dependencies: Vec<Dependency>,
}

impl Log {
    pub fn diagnostics(&mut self, diagnostics: Vec<Diagnostic>, sources: Sources) {
        if !diagnostics.is_empty() {
            self.messages.push(Message::Diagnostics(diagnostics, sources));
        }
    }

    pub fn text(&mut self, text: String) {
        if !text.is_empty() {
            self.messages.push(Message::Text(text));
        }
    }

    pub fn error(&mut self, message: impl ToString) -> Failed {
        self.diagnostics(
            vec![Diagnostic::new(Severity::Error, message.to_string())],
            Sources::default(),
        );
        Failed
    }

    pub(crate) fn append(&mut self, other: Log) {
        self.messages.extend(other.messages);
        self.dependencies.extend(other.dependencies);
    }

    pub fn render(&self, colour: bool) -> String {
        let mut out = String::new();
        for message in &self.messages {
            match message {
                Message::Diagnostics(all, sources) => {
                    out.extend(all.iter().map(|one| kiln_diag::render(one, sources, colour)))
                }
                Message::Text(text) => out += text,
            }
        }
        out
    }

    /// Runs a job on each item in parallel. The messages come in the items' order, and all jobs run even if one fails.
    pub fn map_parallel<T: Send, R: Send>(
        &mut self,
        items: Vec<T>,
        job: impl Fn(T, &mut Log) -> Result<R, Failed> + Sync,
    ) -> Result<Vec<R>, Failed> {
        use rayon::prelude::*;
        let run = |item| {
            let mut log = Log::default();
            (job(item, &mut log), log)
        };
        // One job is not worth starting the threads for.
        let done: Vec<_> = if items.len() > 1 {
            items.into_par_iter().map(run).collect()
        } else {
            items.into_iter().map(run).collect()
        };
        let (results, logs): (Vec<_>, Vec<_>) = done.into_iter().unzip();
        logs.into_iter().for_each(|log| self.append(log));
        results.into_iter().collect()
    }
}
