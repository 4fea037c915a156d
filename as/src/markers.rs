//! The C preprocessor's line markers, by which lines and messages point into the user's `.S` file.

use kiln_diag::Span;

use crate::assembler::Assembler;
use crate::cursor::{Cursor, parse_digits};
use crate::error::{Result, fail, text};
use crate::lines::Position;

impl Assembler<'_> {
    /// Follows `# 12 "file"`; any other line that starts with `#` is a comment.
    pub fn line_marker(&mut self, cursor: &mut Cursor) -> Result<()> {
        let span = cursor.here();
        cursor.at += 1;
        if ["include", "define", "if", "ifdef", "ifndef"].iter().any(|word| cursor.eat_word(word)) {
            return needs_preprocessor(cursor.span_from(0));
        }
        cursor.eat_word("line");
        cursor.skip_blanks();
        let line = parse_digits(cursor.word(), 10).and_then(|line| u32::try_from(line).ok());
        cursor.skip_blanks();
        if let (Some(line), Ok(path)) = (line, cursor.string()) {
            let file = self.lines.file(&text(&path));
            self.lines.own = Position { file, line: line.saturating_sub(1) };
            self.sources.renumber(span, line, Some(&text(&path)));
        }
        Ok(())
    }
}

pub fn needs_preprocessor<T>(span: Span) -> Result<T> {
    fail(span, "this needs the C preprocessor: name the file `.S` and give it to kiln-cc")
}
