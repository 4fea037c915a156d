//! Which lines get assembled: files, conditions and repeats.
//!
//! Every piece of text, be it a file, a macro's expansion or a repeat's body, goes through
//! [`Assembler::run`], which bounds both their nesting and their total size.

use std::path::{Path, PathBuf};

use kiln_diag::{Diagnostic, FileId, Span};

use crate::assembler::Assembler;
use crate::cursor::{Cursor, Origin, is_blank};
use crate::error::{Result, fail, text};
use crate::expr::{Expr, Operator};
use crate::lines::Position;
use crate::listing::Row;
use crate::macros::Macro;
use crate::syntax::keywords::{Control, Keyword};

pub const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_LISTED_LINES: usize = 4_000_000;
const MAX_NESTING: u32 = 64;
pub const MAX_EXPANSION: usize = 16 << 20;
/// What even an empty piece of text counts toward [`MAX_EXPANSION`].
const PIECE_COST: usize = 16;

/// A `.macro` or `.rept` whose body follows.
pub enum Block {
    Macro(Vec<u8>, Macro),
    Repeat(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No branch of this `.if` has been taken so far.
    Waiting,
    Finished,
}

struct Condition {
    branch: Branch,
    had_else: bool,
    span: Span,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Flow {
    #[default]
    Running,
    LeavingMacro,
    /// The source has said `END`.
    Ended,
    Stopped,
}

#[derive(Default)]
pub struct Input {
    conditions: Vec<Condition>,
    /// The conditions that belong to enclosing pieces of text.
    outer_conditions: usize,
    pub opened: Option<(Block, Span)>,
    flow: Flow,
    nesting: u32,
    expanded: usize,
    pub expansions: u32,
    /// The file being read; includes are sought beside it.
    path: PathBuf,
    pub included: Vec<PathBuf>,
}

impl Input {
    pub fn stop(&mut self) {
        self.flow = Flow::Stopped;
    }

    pub fn end(&mut self) {
        self.flow = Flow::Ended;
    }

    pub fn macro_ended(&mut self) {
        if self.flow == Flow::LeavingMacro {
            self.flow = Flow::Running;
        }
    }
}

/// The lines of a text, which end in LF, CRLF or CR.
struct Reader<'a> {
    text: &'a [u8],
    origin: Origin,
    at: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Cursor<'a>> {
        let rest = self.text.get(self.at..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let cursor = Cursor::new(&rest[..length], self.origin.advanced(self.at));
        self.at += length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(cursor)
    }
}

impl Assembler<'_> {
    pub fn run_file(&mut self, file: FileId) {
        let path = PathBuf::from(&self.sources.file(file).name);
        let bytes = self.sources.file(file).bytes.clone();
        let start = if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        // CP/M ends a text file with Ctrl-Z, and leaves anything after it.
        let end = memchr::memchr(0x1A, &bytes).unwrap_or(bytes.len());
        let position = Position { file: self.lines.file(&path.to_string_lossy()), line: 0 };
        let outer_position = std::mem::replace(&mut self.lines.own, position);
        let outer_path = std::mem::replace(&mut self.input.path, path);
        self.run(&bytes[start..end], Origin::File(Span::new(file, start, start)));
        (self.lines.own, self.input.path) = (outer_position, outer_path);
    }

    /// Checks the limits before a nested piece of text is run.
    pub fn admit(&mut self, length: usize) -> Result<()> {
        self.input.expanded += length + PIECE_COST;
        let excess = if self.input.nesting > MAX_NESTING {
            format!("includes, macros and repeats nest more than {MAX_NESTING} deep")
        } else if self.input.expanded > MAX_EXPANSION {
            format!(
                "includes, macros and repeats make more than {} MiB of text",
                MAX_EXPANSION >> 20
            )
        } else {
            return Ok(());
        };
        self.input.stop();
        fail(self.statement_span, excess)
    }

    pub fn run(&mut self, text: &[u8], origin: Origin) {
        let own_conditions = self.input.conditions.len();
        let outer_conditions = std::mem::replace(&mut self.input.outer_conditions, own_conditions);
        self.input.nesting += 1;
        let mut reader = Reader { text, origin, at: 0 };
        while self.input.flow == Flow::Running
            && let Some(mut cursor) = self.next_line(&mut reader)
        {
            let rows = self.listing.len();
            if let Err(error) = self.line(&mut cursor) {
                self.report_in_line(*error, &cursor, origin);
            }
            if self.options.listing && self.listing.len() == rows {
                self.listing[rows - 1].end = self.place();
            }
            if let Some((block, span)) = self.input.opened.take() {
                let result = self.finish_block(block, span, &mut reader);
                self.attempt(result);
            }
        }
        if self.input.flow == Flow::Ended {
            self.warn_of_statement_after_end(&mut reader);
        }
        let unclosed = self.input.conditions.drain(own_conditions..).next();
        if let Some(condition) = unclosed.filter(|_| self.input.flow == Flow::Running) {
            self.attempt::<()>(fail(condition.span, "this condition has no `.endif`"));
        }
        self.input.nesting -= 1;
        self.input.outer_conditions = outer_conditions;
    }

    fn warn_of_statement_after_end(&mut self, reader: &mut Reader) {
        let mut heads = std::iter::from_fn(|| reader.next()).map(|mut line| self.head(&mut line));
        if let Some(span) = heads.find_map(|head| head.keyword.map(|_| head.span)) {
            self.report(Diagnostic::warning(span, "this follows `END`, so it is not assembled"));
        }
    }

    fn next_line<'a>(&mut self, reader: &mut Reader<'a>) -> Option<Cursor<'a>> {
        let cursor = reader.next()?;
        let from_file = matches!(reader.origin, Origin::File(_));
        self.lines.own.line = self.lines.own.line.saturating_add(from_file.into());
        if self.options.listing {
            if self.listing.len() == MAX_LISTED_LINES {
                let message = format!("a listing may have at most {MAX_LISTED_LINES} lines");
                self.report(Diagnostic::error(cursor.here(), message));
                self.input.stop();
                return None;
            }
            let line = from_file.then_some(self.lines.own.line);
            self.listing.push(Row::new(self.place(), line, cursor.line));
        }
        Some(cursor)
    }

    fn report_in_line(&mut self, mut error: Diagnostic, cursor: &Cursor, origin: Origin) {
        if let Origin::Macro(_) = origin {
            error = error
                .with_note(None, format!("in the expansion `{}`", text(cursor.line.trim_ascii())));
        }
        self.report(error);
    }

    /// Reads a block's body, then defines or repeats it.
    fn finish_block(&mut self, block: Block, span: Span, reader: &mut Reader) -> Result<()> {
        let (start, first_line) = (reader.at, self.lines.own);
        let is_macro = matches!(block, Block::Macro(..));
        let (mut open, mut end) = (1, start);
        while open > 0 {
            end = reader.at;
            let Some(mut cursor) = self.next_line(reader) else {
                let closer = if is_macro { ".endm" } else { ".endr" };
                return fail(span, format!("this block has no `{closer}`"));
            };
            if let Some(Keyword::Control(control)) = self.head(&mut cursor).keyword {
                open += match (is_macro, control) {
                    (true, Control::Macro(_)) | (false, Control::Repeat) => 1,
                    (true, Control::EndMacro) | (false, Control::EndRepeat) => -1,
                    _ => 0,
                };
            }
        }
        let (body, last_line) = (&reader.text[start..end], self.lines.own);
        match block {
            Block::Macro(name, definition) => self.define_macro(name, definition, body),
            Block::Repeat(count) => {
                for _ in 0..count {
                    if self.input.flow != Flow::Running {
                        break;
                    }
                    (self.statement_span, self.lines.own) = (span, first_line);
                    self.admit(body.len())?;
                    self.run(body, reader.origin.advanced(start));
                }
                self.lines.own = last_line;
            }
        }
        Ok(())
    }

    pub fn is_skipping(&self) -> bool {
        self.input.conditions.last().is_some_and(|condition| condition.branch != Branch::Taken)
    }

    /// Follows the nesting of conditions through lines that are not assembled.
    pub fn skipped(&mut self, control: Control, span: Span, cursor: &mut Cursor) -> Result<()> {
        self.statement_span = span;
        match control {
            Control::If(_) | Control::IfDefined(_) => {
                self.input.conditions.push(Condition {
                    branch: Branch::Finished,
                    had_else: false,
                    span,
                });
                Ok(())
            }
            Control::ElseIf | Control::Else | Control::EndIf => self.control(control, cursor),
            _ => Ok(()),
        }
    }

    pub fn control(&mut self, control: Control, cursor: &mut Cursor) -> Result<()> {
        let span = self.statement_span;
        match control {
            Control::If(_) | Control::IfDefined(_) => {
                // Open it first, so that a bad condition does not also orphan its `.endif`.
                self.input.conditions.push(Condition {
                    branch: Branch::Waiting,
                    had_else: false,
                    span,
                });
                self.next_branch(control, cursor)?;
            }
            Control::ElseIf | Control::Else => self.next_branch(control, cursor)?,
            Control::EndIf => {
                self.condition()?;
                self.input.conditions.pop();
            }
            Control::Macro(first) => {
                let name = cursor.name()?;
                self.eat_comma(cursor);
                self.open_macro(name, first, cursor)?;
            }
            Control::ExitMacro if self.input.nesting > 1 => self.input.flow = Flow::LeavingMacro,
            Control::Repeat => {
                self.input.opened = Some((Block::Repeat(0), span));
                let count = self.count(cursor, "a repeat count", u32::MAX)?;
                self.input.opened = Some((Block::Repeat(count), span));
            }
            Control::ExitMacro | Control::EndMacro => {
                return fail(span, "this is outside any macro");
            }
            Control::EndRepeat => return fail(span, "this closes no `.rept`"),
            Control::Include => {
                let (path, bytes) = self.read_named_file(cursor)?;
                self.admit(bytes.len())?;
                let file = self.sources.add(path.to_string_lossy(), bytes);
                self.run_file(file);
            }
        }
        Ok(())
    }

    fn condition(&mut self) -> Result<&mut Condition> {
        match self.input.conditions[self.input.outer_conditions..].last_mut() {
            Some(condition) => Ok(condition),
            None => fail(self.statement_span, "no `.if` is open here"),
        }
    }

    /// Enters the branch that `control` starts, if it holds and no earlier one did.
    fn next_branch(&mut self, control: Control, cursor: &mut Cursor) -> Result<()> {
        let span = self.statement_span;
        let condition = self.condition()?;
        if std::mem::replace(&mut condition.had_else, control == Control::Else) {
            return fail(span, "this condition has had its `.else` already");
        }
        if std::mem::replace(&mut condition.branch, Branch::Finished) != Branch::Waiting {
            cursor.skip_line();
            return Ok(());
        }
        let holds = match control {
            Control::IfDefined(wanted) => self.symbols.is_defined(cursor.name()?) == wanted,
            Control::If(operator) => self.compares_with_zero(operator, cursor)?,
            Control::ElseIf => self.compares_with_zero(Operator::NotEqual, cursor)?,
            _ => true,
        };
        self.condition()?.branch = if holds { Branch::Taken } else { Branch::Waiting };
        Ok(())
    }

    fn compares_with_zero(&mut self, operator: Operator, cursor: &mut Cursor) -> Result<bool> {
        let value = Expr::Number(self.constant(cursor)?);
        Ok(self.binary(operator, value, Expr::Number(0)) == Expr::Number(1))
    }

    /// Reads the file named at the cursor, beside the current one or in an include folder.
    pub fn read_named_file(&mut self, cursor: &mut Cursor) -> Result<(PathBuf, Vec<u8>)> {
        let start = cursor.at;
        let name = match cursor.peek() {
            b'"' | b'\'' => cursor.delimited()?,
            _ => cursor.take_while(|byte| !is_blank(byte) && byte != b';'),
        };
        let (name, span) = (text(name), cursor.span_from(start));
        let beside = self.input.path.parent().unwrap_or(Path::new(""));
        let folders =
            [beside].into_iter().chain(self.options.include_dirs.iter().map(PathBuf::as_path));
        let Some(path) = folders.map(|folder| folder.join(&*name)).find(|path| path.is_file())
        else {
            self.input.stop();
            return fail(span, format!("cannot find the file `{name}`"));
        };
        self.input.included.push(path.clone());
        let bytes = kiln_image::read_file(&path, MAX_FILE_BYTES)
            .or_else(|error| fail(span, error.to_string()))?;
        Ok((path, bytes))
    }
}
