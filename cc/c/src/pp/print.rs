//! Preprocessed tokens as text that reads back as the same tokens, on the same lines.

use kiln_diag::{FileId, Sources};

use crate::lex::{Kind, Lexer, Token, literal};
use crate::symbol::Interner;

/// A gap of more lines than this is bridged by a line marker.
const MAX_BLANK_LINES: u32 = 8;

struct Printer<'p> {
    sources: &'p Sources,
    line_markers: bool,
    text: Vec<u8>,
    /// The source line that the last line of `text` stands for.
    place: Option<(FileId, u32)>,
}

pub fn print(tokens: &[Token], names: &mut Interner, sources: &Sources, markers: bool) -> Vec<u8> {
    let mut printer = Printer { sources, line_markers: markers, text: Vec::new(), place: None };
    let mut previous: Option<&Token> = None;
    for token in tokens.iter().take_while(|token| token.kind != Kind::End) {
        let pragma = token.kind == Kind::Pragma;
        let on_this_line =
            previous.filter(|last| !(token.starts_line || pragma || last.kind == Kind::Pragma));
        if on_this_line.is_none() {
            printer.start_line(token);
        }
        if pragma {
            printer.text.extend(b"#pragma ");
        } else if token.follows_space || on_this_line.is_some_and(|last| merges(last, token, names))
        {
            printer.text.push(b' ');
        }
        printer.text.extend(token.spelling(names));
        previous = Some(token);
    }
    printer.text.extend(previous.map(|_| b'\n'));
    printer.text
}

impl Printer<'_> {
    fn start_line(&mut self, token: &Token) {
        let (file, line) = self.sources.presumed(token.span);
        let previous = self.place.replace((file, line));
        let gap = previous
            .filter(|&(last_file, last)| last_file == file && last < line)
            .map(|(_, last)| line - last)
            .filter(|&gap| gap <= MAX_BLANK_LINES && self.line_markers);
        let newlines = gap.unwrap_or(previous.is_some().into());
        self.text.extend(std::iter::repeat_n(b'\n', newlines as usize));
        if gap.is_none() && self.line_markers {
            self.text.extend(format!("# {line} ").bytes());
            self.text.extend(literal::quote(self.sources.file(file).name.as_bytes()));
            self.text.push(b'\n');
        }
    }
}

/// Whether two tokens that a macro has brought together would read as something else.
fn merges(left: &Token, right: &Token, names: &mut Interner) -> bool {
    let text = [left.spelling(names), right.spelling(names)].concat();
    Lexer::over(&text, left.span.file).next(names).spelling(names) != left.spelling(names)
}
