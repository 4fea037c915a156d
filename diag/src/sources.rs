//! The files of one job, and places in them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// The bytes `start..end` of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    /// From this span to the end of `last`, or this span alone if `last` lies elsewhere.
    pub fn to(self, last: Span) -> Span {
        if last.file == self.file && last.end >= self.end {
            Span { end: last.end, ..self }
        } else {
            self
        }
    }
}

/// A line and a byte column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub bytes: Arc<[u8]>,
    line_starts: OnceLock<Vec<u32>>,
    /// In order of line.
    renumberings: Vec<Renumbering>,
}

/// The lines after `after` claim to be those of `file` from `first` on.
#[derive(Debug)]
struct Renumbering {
    after: u32,
    file: FileId,
    first: u32,
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: offset - starts[line - 1] + 1 }
    }

    /// The bytes of a line, without its ending.
    pub fn line(&self, line: u32) -> &[u8] {
        let start =
            self.line_starts().get(line as usize - 1).map_or(self.bytes.len(), |&s| s as usize);
        let rest = &self.bytes[start..];
        &rest[..rest.iter().position(|&b| b == b'\n' || b == b'\r').unwrap_or(rest.len())]
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends_line = |at: usize| match self.bytes[at] {
                b'\n' => true,
                b'\r' => self.bytes.get(at + 1) != Some(&b'\n'),
                _ => false,
            };
            let later = (0..self.bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    /// The files that line directives name, of which nothing else is known.
    named: HashMap<String, FileId>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> FileId {
        self.files.push(SourceFile {
            name: name.into(),
            bytes: bytes.into(),
            line_starts: OnceLock::new(),
            renumberings: Vec::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }

    /// Follows a directive such as `#line`: the line after it is line `first` of the file `name`.
    pub fn renumber(&mut self, directive: Span, first: u32, name: Option<&str>) {
        let file = match name {
            None => self.presumed(directive).0,
            Some(name) => self.named.get(name).copied().unwrap_or_else(|| {
                let file = self.add(name, []);
                self.named.insert(name.to_owned(), file);
                file
            }),
        };
        let after = self.position(directive).line;
        let renumberings = &mut self.files[directive.file.0 as usize].renumberings;
        // A file that is read again says it all again.
        renumberings.truncate(renumberings.partition_point(|earlier| earlier.after < after));
        renumberings.push(Renumbering { after, file, first });
    }

    /// The file and line that the user knows a span by, once line directives are followed.
    pub fn presumed(&self, span: Span) -> (FileId, u32) {
        let (line, all) = (self.position(span).line, &self.file(span.file).renumberings);
        match all[..all.partition_point(|renumbering| renumbering.after < line)].last() {
            None => (span.file, line),
            Some(last) => (last.file, last.first.saturating_add(line - last.after - 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once() {
        let mut sources = Sources::default();
        let id = sources.add("a", &b"a\r\nb\rc\nde"[..]);
        let file = sources.file(id);
        assert_eq!(file.position(8), Position { line: 4, column: 2 });
        assert_eq!([file.line(1), file.line(2), file.line(4)], [&b"a"[..], b"b", b"de"]);
    }
}
