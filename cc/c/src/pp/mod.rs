//! The preprocessor: files to one list of tokens.
//!
//! Tokens come from `pending`, a stack of macro expansions that have yet to be rescanned, and from
//! the innermost open file when that is empty. Directives are therefore only ever carried out with
//! nothing pending. A macro is disabled until the last token of its expansion has been dealt
//! with, and its name, if read in that time, is painted and stays as it is for good.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod predefined;
pub mod print;

use std::path::PathBuf;
use std::rc::Rc;

use bumpalo::Bump;
use kiln_diag::{Sources, Span};
use rustc_hash::FxHashMap;

use crate::lex::{CommentFault, Kind, Lexer, Punct, SHIFT_JIS_HINT, Token};
use crate::report::{Report, Result};
use crate::symbol::{Interner, Symbol, SymbolMap};
use crate::warning::Warning;
use crate::{Options, limits};
use define::Macro;
use directive::Conditional;
use include::Files;

pub struct Preprocessor<'a, 'r> {
    arena: &'a Bump,
    options: &'r Options,
    sources: &'r mut Sources,
    names: &'r mut Interner<'a>,
    report: &'r mut Report,
    files: Files<'a>,
    /// The chain of includes, innermost last.
    open: Vec<OpenFile<'a>>,
    conditionals: Vec<Conditional>,
    macros: SymbolMap<Rc<Macro>>,
    pushed_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Token>,
    /// The disabled macros, each with the height of `pending` under its expansion.
    expanding: Vec<(Rc<Macro>, usize)>,
    argument_depth: usize,
    /// How many tokens macros have produced, and how many they had when a file was last read from.
    produced: usize,
    produced_before: usize,
    counter: u32,
}

struct OpenFile<'a> {
    lexer: Lexer<'a>,
    origin: include::Origin,
    /// How many conditionals were open when the file was entered.
    outer_conditionals: usize,
    /// What `#line` has made of `__FILE__` and `__LINE__`, in this reading of the file.
    presumed_name: Option<Symbol>,
    line_offset: i64,
}

/// The result of preprocessing. The tokens finish with `End`.
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub dependencies: Vec<Dependency>,
}

/// A file on disk that was read on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    /// It was found in a system folder, so `-MMD` leaves it out.
    pub system: bool,
}

impl<'a, 'r> Preprocessor<'a, 'r> {
    pub fn new(
        arena: &'a Bump,
        options: &'r Options,
        sources: &'r mut Sources,
        names: &'r mut Interner<'a>,
        report: &'r mut Report,
    ) -> Self {
        Preprocessor {
            arena,
            options,
            sources,
            names,
            report,
            files: Files::default(),
            open: Vec::new(),
            conditionals: Vec::new(),
            macros: SymbolMap::new(),
            pushed_macros: FxHashMap::default(),
            pending: Vec::new(),
            expanding: Vec::new(),
            argument_depth: 0,
            produced: 0,
            produced_before: 0,
            counter: 0,
        }
    }

    pub fn run(mut self, name: &str, text: &[u8]) -> Result<Preprocessed> {
        self.define_builtins();
        self.open_main(name, text)?;
        self.open_synthetic("<command line>", &predefined::command_line(self.options));
        self.open_synthetic("<built-in>", &predefined::definitions(self.options));
        // Room that is never touched costs nothing, and growing would copy all the tokens.
        let (mut tokens, mut bytes) =
            (Vec::with_capacity(text.len().clamp(1 << 15, limits::TOKENS)), 0);
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::End && self.close_file() {
                continue;
            }
            bytes += self.names.bytes(token.text).len();
            if tokens.len() == limits::TOKENS || bytes > limits::TEXT_BYTES {
                let (count, size) = (limits::TOKENS, limits::TEXT_BYTES >> 20);
                let message =
                    format!("preprocessed, this file has over {count} tokens or {size} MiB");
                return Err(self.report.fatal(token.span, message));
            }
            tokens.push(token);
            if token.kind == Kind::End {
                return Ok(Preprocessed { tokens, dependencies: self.files.dependencies });
            }
        }
    }

    /// Leaves an included file; false at the end of the main one.
    fn close_file(&mut self) -> bool {
        let outer = self.file().outer_conditionals;
        for conditional in self.conditionals.drain(outer..) {
            self.report.error(conditional.span, "this conditional has no '#endif'");
        }
        self.open.pop();
        !self.open.is_empty()
    }

    fn file(&mut self) -> &mut OpenFile<'a> {
        self.open.last_mut().expect("the main file stays open to the end")
    }

    /// The next token with directives carried out, but unexpanded.
    fn next_unexpanded(&mut self) -> Result<Token> {
        loop {
            self.enable_finished_macros();
            if let Some(mut token) = self.pending.pop() {
                token.painted |= self.macro_named(&token).is_some_and(|m| m.disabled.get());
                return Ok(token);
            }
            self.produced_before = self.produced;
            let token = self.lex();
            if !(token.starts_line && token.is(Punct::Hash)) {
                return Ok(token);
            }
            if self.directive(token).is_err() {
                self.report.go_on()?;
            }
        }
    }

    fn enable_finished_macros(&mut self) {
        while let Some((done, _)) = self.expanding.pop_if(|(_, base)| *base >= self.pending.len()) {
            done.disabled.set(false);
        }
    }

    fn macro_named(&self, token: &Token) -> Option<&Rc<Macro>> {
        if token.kind == Kind::Name { self.macros.get(token.text) } else { None }
    }

    fn lex(&mut self) -> Token {
        let lexer = &mut self.open.last_mut().expect("a file is open").lexer;
        let token = lexer.next(self.names);
        match lexer.fault.take() {
            None => {}
            Some(CommentFault::Unterminated(span)) => {
                self.report.error(span, "this comment has no end");
            }
            Some(CommentFault::Continued(span)) => self.report.warn(
                Warning::Comment,
                span,
                format!(
                    "this comment ends in a backslash and takes in the next line{SHIFT_JIS_HINT}"
                ),
            ),
        }
        token
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = Vec::with_capacity(32);
        while !self.file().lexer.at_line_end() {
            line.push(self.lex());
        }
        line
    }

    /// Splits text that the preprocessor has made into tokens that all lie at `span`.
    fn tokenize(&mut self, text: &[u8], span: Span) -> Vec<Token> {
        let mut lexer = Lexer::over(text, span.file);
        std::iter::repeat_with(|| Token { span, starts_line: false, ..lexer.next(self.names) })
            .take_while(|token| token.kind != Kind::End)
            .collect()
    }

    fn make_token(&mut self, kind: Kind, spelling: &[u8], span: Span) -> Token {
        Token::new(kind, self.names.intern(spelling), span)
    }

    /// The spelling of a name; empty for any other token.
    fn word(&self, token: &Token) -> &'a str {
        if token.kind == Kind::Name { self.names.name(token.text) } else { "" }
    }

    /// The tokens as text, with one space wherever there was any.
    fn spell(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for token in tokens {
            if token.follows_space && !text.is_empty() {
                text.push(b' ');
            }
            text.extend(token.spelling(self.names));
        }
        text
    }

    fn show(&self, tokens: &[Token]) -> String {
        String::from_utf8_lossy(&self.spell(tokens)).into_owned()
    }
}

/// Splits `( inside ) rest`, where `inside` may hold more parentheses.
fn parenthesized(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    tokens.first().filter(|token| token.is(Punct::OpenParen))?;
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is(Punct::OpenParen)) - i32::from(token.is(Punct::CloseParen));
        depth == 0
    })?;
    Some((&tokens[1..close], &tokens[close + 1..]))
}
