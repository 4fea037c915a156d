//! Macro expansion: collecting arguments, substituting them, `#` and `##`.

use std::ops::Range;
use std::rc::Rc;

use kiln_diag::Span;

use super::Preprocessor;
use super::define::{Body, Builtin, Macro, Piece, Step};
use crate::lex::{Kind, Punct, Token, literal};
use crate::limits;
use crate::report::{self, Result};
use crate::symbol::Symbol;

#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    ranges: Vec<Range<usize>>,
    /// Each argument with its own macros expanded, once that has been needed.
    expanded: Vec<Option<Vec<Token>>>,
    variadic: bool,
}

impl Arguments {
    fn raw(&self, index: usize) -> &[Token] {
        &self.tokens[self.ranges[index].clone()]
    }
}

impl Preprocessor<'_, '_> {
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        // An expansion, or what follows an empty one, takes over the spacing of the macro's name.
        let (mut starts_line, mut follows_space) = (false, false);
        loop {
            let mut token = self.next_unexpanded()?;
            if !token.starts_line {
                token.starts_line = starts_line;
                token.follows_space |= follows_space;
            }
            let Some(definition) = self.macro_named(&token).filter(|_| !token.painted).cloned()
            else {
                return Ok(token);
            };
            match self.expand(definition, token) {
                Ok(true) => (starts_line, follows_space) = (token.starts_line, token.follows_space),
                Ok(false) => return Ok(token),
                Err(_) => self.report.go_on()?,
            }
        }
    }

    /// Makes `tokens`, followed by `End`, the next to be read.
    pub(super) fn read_from(&mut self, tokens: &[Token], end: Span) {
        self.pending.push(Token::new(Kind::End, Symbol::EMPTY, end));
        self.pending.extend(tokens.iter().rev());
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token], at: Span) -> Result<Vec<Token>> {
        if tokens.iter().all(|token| self.macro_named(token).is_none()) {
            return Ok(tokens.to_vec());
        }
        if self.argument_depth == limits::MACRO_NESTING {
            let message = format!("macro arguments nest more than {} deep", limits::MACRO_NESTING);
            return Err(self.report.fatal(at, message));
        }
        self.count_produced(tokens.len(), at)?;
        self.argument_depth += 1;
        self.read_from(tokens, at);
        let mut expanded = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => break,
                token => expanded.push(token),
            }
        }
        self.argument_depth -= 1;
        Ok(expanded)
    }

    /// Pushes the expansion of the macro that `name` invokes; false if it is no invocation.
    fn expand(&mut self, definition: Rc<Macro>, name: Token) -> Result<bool> {
        let mut expansion = Vec::with_capacity(32);
        match &definition.body {
            Body::Builtin(builtin) => return self.expand_builtin(*builtin, name),
            Body::Object(steps) => {
                self.substitute(steps, &mut Arguments::default(), name.span, &mut expansion)?;
            }
            Body::Function { .. } if !self.at_open_paren() => return Ok(false),
            &Body::Function { parameters, variadic, ref steps } => {
                let (mut arguments, span) = self.arguments(name, parameters, variadic)?;
                self.substitute(steps, &mut arguments, span, &mut expansion)?;
            }
        }
        if let Some(first) = expansion.first_mut() {
            first.follows_space = false;
        }
        definition.disabled.set(true);
        self.expanding.push((definition, self.pending.len()));
        self.pending.extend(expansion.iter().rev());
        Ok(true)
    }

    fn count_produced(&mut self, tokens: usize, at: Span) -> Result<()> {
        self.produced += tokens;
        let (what, limit) = if self.produced - self.produced_before > limits::MACRO_TOKENS {
            ("this macro expands", limits::MACRO_TOKENS)
        } else if self.produced > limits::ALL_MACRO_TOKENS {
            ("the macros of this file expand", limits::ALL_MACRO_TOKENS)
        } else {
            return Ok(());
        };
        Err(self.report.fatal(at, format!("{what} to over {limit} tokens")))
    }

    fn at_open_paren(&mut self) -> bool {
        match self.pending.last() {
            Some(token) => token.is(Punct::OpenParen),
            None => self.file().lexer.at_open_paren(),
        }
    }

    /// Reads the parenthesized arguments, and gives them with the span of the whole invocation.
    fn arguments(
        &mut self,
        name: Token,
        count: usize,
        variadic: bool,
    ) -> Result<(Arguments, Span)> {
        let mut arguments =
            Arguments { variadic, tokens: Vec::with_capacity(16), ..Arguments::default() };
        let (mut start, mut depth) = (0, 0);
        self.next_unexpanded()?;
        let close = loop {
            let mut token = self.next_unexpanded()?;
            let in_rest = variadic && arguments.ranges.len() + 1 == count;
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    let message = format!("the arguments of '{}' have no ')'", self.word(&name));
                    return Err(self.report.error(name.span, message));
                }
                Kind::Punct(Punct::CloseParen) if depth == 0 => break token,
                Kind::Punct(Punct::Comma) if depth == 0 && !in_rest => {
                    arguments.ranges.push(start..arguments.tokens.len());
                    start = arguments.tokens.len();
                    continue;
                }
                Kind::Punct(Punct::OpenParen) => depth += 1,
                Kind::Punct(Punct::CloseParen) => depth -= 1,
                _ => {}
            }
            token.follows_space |= std::mem::take(&mut token.starts_line);
            arguments.tokens.push(token);
        };
        let end = arguments.tokens.len();
        if count > 0 || end > 0 || !arguments.ranges.is_empty() {
            arguments.ranges.push(start..end);
        }
        if variadic && arguments.ranges.len() + 1 == count {
            arguments.ranges.push(end..end);
        }
        if arguments.ranges.len() != count {
            let (word, given) = (self.word(&name), arguments.ranges.len());
            let wanted = report::count(count - usize::from(variadic), "argument");
            let message = format!("macro '{word}' takes {wanted}, but is given {given}");
            return Err(self.report.error(name.span, message));
        }
        arguments.expanded.resize(count, None);
        Ok((arguments, name.span.to(close.span)))
    }

    fn substitute(
        &mut self,
        steps: &[Step],
        arguments: &mut Arguments,
        span: Span,
        out: &mut Vec<Token>,
    ) -> Result<()> {
        // Where the tokens of the current run of pasted steps start.
        let mut run = out.len();
        // A step that gives no token leaves its space to the next.
        let mut space = false;
        for (index, step) in steps.iter().enumerate() {
            let start = out.len();
            let pasted_next = steps.get(index + 1).is_some_and(|next| next.pasted);
            let unexpanded = step.stringized || step.pasted || pasted_next;
            self.substitute_piece(step, unexpanded, arguments, span, out)?;
            self.count_produced(out.len() - start + 1, span)?;
            if step.stringized {
                let string = self.stringize(&out[start..], span)?;
                out.truncate(start);
                out.push(string);
            }
            if !step.pasted {
                run = start;
                space |= step.token.follows_space;
            }
            if run == start {
                if let Some(first) = out.get_mut(start) {
                    first.follows_space = std::mem::take(&mut space);
                }
            } else {
                let rest = arguments.ranges.len().checked_sub(1).filter(|_| arguments.variadic);
                let is_rest = matches!(step.piece, Piece::Argument(index) if Some(index) == rest);
                if is_rest && out[start - 1].is(Punct::Comma) {
                    // GNU's `, ## __VA_ARGS__` drops the comma if nothing follows it.
                    out.pop_if(|_| arguments.ranges.last().is_some_and(Range::is_empty));
                } else if start < out.len() {
                    self.paste(out, start, span)?;
                }
            }
        }
        Ok(())
    }

    fn substitute_piece(
        &mut self,
        step: &Step,
        unexpanded: bool,
        arguments: &mut Arguments,
        span: Span,
        out: &mut Vec<Token>,
    ) -> Result<()> {
        match step.piece {
            Piece::Token => out.push(Token { span, ..step.token }),
            Piece::Argument(index) if unexpanded => out.extend(arguments.raw(index)),
            Piece::Argument(index) => out.extend(self.expanded_argument(arguments, index, span)?),
            Piece::IfVariadic(ref steps) => {
                let rest = arguments.ranges.len() - 1;
                if !self.expanded_argument(arguments, rest, span)?.is_empty() {
                    self.substitute(steps, arguments, span, out)?;
                }
            }
        }
        Ok(())
    }

    fn expanded_argument<'t>(
        &mut self,
        arguments: &'t mut Arguments,
        index: usize,
        span: Span,
    ) -> Result<&'t [Token]> {
        if arguments.expanded[index].is_none() {
            arguments.expanded[index] = Some(self.expand_all(arguments.raw(index), span)?);
        }
        Ok(arguments.expanded[index].as_deref().unwrap_or_default())
    }

    fn stringize(&mut self, tokens: &[Token], span: Span) -> Result<Token> {
        let mut text = vec![b'"'];
        for token in tokens {
            if token.follows_space && text.len() > 1 {
                text.push(b' ');
            }
            match token.spelling(self.names) {
                b"\\" => text.push(b'\\'),
                spelling => literal::escape(spelling, &mut text),
            }
            self.check_made_token(&text, span)?;
        }
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            return Err(self.report.error(span, "'#' makes a string that ends in a backslash"));
        }
        text.push(b'"');
        Ok(self.make_token(Kind::String, &text, span))
    }

    /// Joins `out[at]` to the token before it.
    fn paste(&mut self, out: &mut Vec<Token>, at: usize, span: Span) -> Result<()> {
        let (left, right) = (out[at - 1], out[at]);
        let text = [left.spelling(self.names), right.spelling(self.names)].concat();
        self.check_made_token(&text, span)?;
        self.count_produced(text.len() / 8, span)?;
        match self.tokenize(&text, span)[..] {
            [joined] => {
                out[at - 1] = Token { follows_space: left.follows_space, ..joined };
                out.remove(at);
            }
            _ if self.options.assembly => out[at].follows_space = false,
            _ => {
                let (left, right) = (self.show(&[left]), self.show(&[right]));
                let message = format!("pasting '{left}' and '{right}' does not give a token");
                return Err(self.report.error(span, message));
            }
        }
        Ok(())
    }

    fn check_made_token(&mut self, text: &[u8], span: Span) -> Result<()> {
        if text.len() > limits::MADE_TOKEN_BYTES {
            let limit = limits::MADE_TOKEN_BYTES;
            return Err(self
                .report
                .fatal(span, format!("this makes a token of over {limit} bytes")));
        }
        Ok(())
    }

    fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Result<bool> {
        let number = |value: i64| (Kind::Number, value.to_string().into_bytes());
        let string = |text: &str| (Kind::String, literal::quote(text.as_bytes()));
        let (kind, spelling) = match builtin {
            Builtin::Query => return Ok(false),
            Builtin::Pragma => return self.pragma_operator(name),
            Builtin::Line => number(self.line_of(name.span) + self.file().line_offset),
            Builtin::IncludeLevel => number(self.open.len() as i64 - 1),
            Builtin::Counter => {
                self.counter += 1;
                number(i64::from(self.counter) - 1)
            }
            Builtin::File if let Some(presumed) = self.file().presumed_name => {
                (Kind::String, self.names.bytes(presumed).to_vec())
            }
            Builtin::File => string(&self.sources.file(name.span.file).name),
            Builtin::FileName => string(
                self.sources.file(name.span.file).name.rsplit('/').next().unwrap_or_default(),
            ),
            Builtin::BaseFile => string(&self.open[0].origin.path.to_string_lossy()),
        };
        let token = self.make_token(kind, &spelling, name.span);
        self.pending.push(token);
        Ok(true)
    }

    fn pragma_operator(&mut self, name: Token) -> Result<bool> {
        // In an argument it waits for the rescan, so that it takes effect where it ends up.
        if self.argument_depth > 0 || !self.at_open_paren() {
            return Ok(false);
        }
        let (mut arguments, span) = self.arguments(name, 1, false)?;
        let &[string @ Token { kind: Kind::String, .. }] =
            self.expanded_argument(&mut arguments, 0, span)?
        else {
            return Err(self.report.error(span, "'_Pragma' takes one string literal"));
        };
        let mut text = Vec::new();
        let mut body = literal::unquote(self.names.bytes(string.text)).1;
        while let [b'\\', byte @ (b'\\' | b'"'), rest @ ..] | [byte, rest @ ..] = body {
            text.push(*byte);
            body = rest;
        }
        let line = self.tokenize(&text, span);
        self.pragma(&line, span).map(|()| true)
    }
}
