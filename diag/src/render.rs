//! Diagnostics as text: the source line with a caret, in colour if asked.

use crate::{Diagnostic, Severity, Sources, Span};
use annotate_snippets::{Level, Renderer, Snippet};
use std::ops::Range;

/// Renders one diagnostic, ending in a newline.
///
/// The first line is `file:line:column: error: message`, the form that editors and `make` modes read.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Remark => Level::Info,
        Severity::Warning => Level::Warning,
        Severity::Error => Level::Error,
    };
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let notes = diagnostic.notes.iter().map(|note| (Level::Note, &note.message, note.span));
    std::iter::once((level, &diagnostic.message, diagnostic.span))
        .chain(notes)
        .map(|(level, message, span)| {
            render_part(&renderer, level, &printable(message.as_bytes()), span, sources)
        })
        .collect()
}

fn render_part(
    renderer: &Renderer,
    level: Level,
    message: &str,
    span: Option<Span>,
    sources: &Sources,
) -> String {
    let Some(span) = span else {
        return format!("{}\n", renderer.render(level.title(message)));
    };
    let file = sources.file(span.file);
    let position = file.position(span.start);
    let start = position.column as usize - 1;
    let (line, marked) = excerpt(
        file.line(position.line),
        start..start + span.end.saturating_sub(span.start) as usize,
    );
    let (presumed, number) = sources.presumed(span);
    let snippet = Snippet::source(&line).line_start(number as usize).annotation(level.span(marked));
    let body = renderer.render(level.title(message).snippet(snippet));
    let name = printable(sources.file(presumed).name.as_bytes());
    format!("{name}:{number}:{}: {body}\n", position.column)
}

/// The part of a line round `marked` as text, and where the marked bytes are in that text.
fn excerpt(line: &[u8], marked: Range<usize>) -> (String, Range<usize>) {
    const CONTEXT: usize = 100;
    let start = marked.start.min(line.len());
    let end = marked.end.min(line.len()).min(start + CONTEXT);
    let mut text = printable(&line[start.saturating_sub(CONTEXT)..start]);
    let from = text.len();
    text += &printable(&line[start..end]);
    let to = text.len();
    text += &printable(&line[end..line.len().min(end + CONTEXT)]);
    // A caret just past the last character needs something to stand under.
    text.push(' ');
    (text, from..to)
}

/// Text that cannot steer the terminal.
fn printable(bytes: &[u8]) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        '\n' => c,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    String::from_utf8_lossy(bytes).chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_stands_under_the_span_whatever_the_encoding() {
        let mut sources = Sources::default();
        let file = sources.add("a.c", &b"\n/*\xE9\x1B*/ bad;\r\n"[..]);
        let text =
            render(&Diagnostic::error(Span::new(file, 8, 11), "unknown name"), &sources, false);
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[0], "a.c:2:8: error: unknown name");
        assert_eq!(lines[2].trim_end(), "2 | /*\u{FFFD}\u{FFFD}*/ bad;");
        assert_eq!(lines[3], "  |        ^^^");
    }
}
