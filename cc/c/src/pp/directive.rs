//! Directives: the dispatch, conditionals, `#line` and `#pragma`.

use kiln_diag::Span;

use super::{Preprocessor, parenthesized};
use crate::lex::literal::{self, Units};
use crate::lex::{Kind, Token};
use crate::report::Result;
use crate::warning::Warning;

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub span: Span,
    taken: bool,
    after_else: bool,
}

impl Preprocessor<'_, '_> {
    /// Carries out the directive that `hash` starts, and always consumes its line.
    pub(super) fn directive(&mut self, hash: Token) -> Result<()> {
        if self.file().lexer.at_line_end() {
            return Ok(());
        }
        let name = self.lex();
        let span = hash.span.to(name.span);
        match self.word(&name) {
            "define" => self.define(span),
            "include" => self.include(span, false),
            "include_next" => self.include(span, true),
            "embed" => self.embed(span),
            "if" | "ifdef" | "ifndef" => {
                let taken = self.test(name)?;
                self.conditionals.push(Conditional { span, taken, after_else: false });
                if taken { Ok(()) } else { self.skip_group() }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if self.continue_conditional(name)? { Ok(()) } else { self.skip_group() }
            }
            _ => {
                let line = self.rest_of_line();
                self.simple_directive(hash, name, &line)
            }
        }
    }

    fn simple_directive(&mut self, hash: Token, name: Token, line: &[Token]) -> Result<()> {
        let span = hash.span.to(name.span);
        match self.word(&name) {
            "undef" => {
                let name = self.macro_name(line, span)?;
                *self.macros.slot(name.text) = None;
                self.expect_line_end(&line[1..]);
            }
            "error" => return Err(self.report.error(span, format!("#error {}", self.show(line)))),
            "warning" => {
                self.report.warn(Warning::Cpp, span, format!("#warning {}", self.show(line)));
            }
            "line" => {
                let line = self.expand_all(line, span)?;
                return self.set_line(&line, span);
            }
            "pragma" => return self.pragma(line, span),
            "ident" | "sccs" => {}
            // In assembly, a line may start with `#` for other reasons.
            _ if self.options.assembly => {
                self.pending.extend(line.iter().rev());
                self.pending.extend([name, hash]);
            }
            _ if name.kind == Kind::Number => {
                return self.set_line(&[&[name], line].concat(), span);
            }
            _ => {
                let message = format!("unknown directive '#{}'", self.show(&[name]));
                return Err(self.report.error(span, message));
            }
        }
        Ok(())
    }

    pub(super) fn expect_line_end(&mut self, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let message = "the rest of this directive is ignored";
            self.report.warn(Warning::ExtraTokens, extra.span, message);
        }
    }

    /// Reads the condition of an `#if` or one of its kin. A faulty one counts as false.
    fn test(&mut self, directive: Token) -> Result<bool> {
        let line = self.rest_of_line();
        let word = self.word(&directive);
        let result = if word.ends_with("def") {
            self.macro_name(&line, directive.span).map(|name| {
                self.expect_line_end(&line[1..]);
                self.macro_named(&name).is_some() != word.ends_with("ndef")
            })
        } else {
            self.condition(&line, directive.span)
        };
        result.or_else(|_| self.report.go_on().map(|()| false))
    }

    /// Handles `#elif`, `#else` or `#endif`, and says whether the lines after it count.
    fn continue_conditional(&mut self, directive: Token) -> Result<bool> {
        let word = self.word(&directive);
        let outer = self.file().outer_conditionals;
        let inside = self.conditionals.len() > outer;
        let Some(mut conditional) = self.conditionals.pop_if(|_| inside) else {
            self.file().lexer.skip_rest_of_line();
            return Err(self.report.error(directive.span, format!("'#{word}' without '#if'")));
        };
        let holds = if matches!(word, "else" | "endif") {
            let rest = self.rest_of_line();
            self.expect_line_end(&rest);
            true
        } else {
            !conditional.taken && self.test(directive)?
        };
        if word == "endif" {
            return Ok(true);
        }
        if conditional.after_else {
            self.report.error(directive.span, format!("'#{word}' after '#else'"));
        }
        let active = holds && !conditional.taken;
        conditional.taken |= active;
        conditional.after_else |= word == "else";
        self.conditionals.push(conditional);
        Ok(active)
    }

    fn skip_group(&mut self) -> Result<()> {
        let mut depth = 0;
        while self.file().lexer.skip_to_directive() {
            if self.file().lexer.at_line_end() {
                continue;
            }
            let name = self.lex();
            match self.word(&name) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif"
                    if depth == 0 && self.continue_conditional(name)? =>
                {
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn line_of(&self, span: Span) -> i64 {
        self.sources.position(span).line.into()
    }

    fn set_line(&mut self, line: &[Token], directive: Span) -> Result<()> {
        let number = line.first().and_then(|token| self.show(&[*token]).parse::<u32>().ok());
        let Some(number) = number else {
            return Err(self.report.error(directive, "expected a line number"));
        };
        self.file().line_offset = i64::from(number) - self.line_of(directive) - 1;
        let mut path = None;
        match line.get(1) {
            None => {}
            Some(name) if name.kind == Kind::String => {
                self.file().presumed_name = Some(name.text);
                let (body, mut units) =
                    (literal::unquote(self.names.bytes(name.text)).1, Vec::new());
                // A generator may not have escaped the backslashes in a path.
                let bytes = match literal::decode(body, Units::Bytes(None), &mut units) {
                    Ok(None) => units.into_iter().map(|unit| unit as u8).collect(),
                    _ => body.to_vec(),
                };
                path = Some(String::from_utf8_lossy(&bytes).into_owned());
            }
            Some(other) => return Err(self.report.error(other.span, "expected a file name")),
        }
        self.sources.renumber(directive, number, path.as_deref());
        Ok(())
    }

    pub(super) fn pragma(&mut self, line: &[Token], span: Span) -> Result<()> {
        let words: Vec<&str> = line.iter().take(2).map(|token| self.word(token)).collect();
        match words[..] {
            ["once", ..] => self.include_only_once(),
            [action @ ("push_macro" | "pop_macro"), ..] => {
                let Some((&[Token { kind: Kind::String, text, .. }], _)) =
                    parenthesized(&line[1..])
                else {
                    return Err(self.report.error(span, format!("expected {action}(\"NAME\")")));
                };
                let name = self.names.intern(literal::unquote(self.names.bytes(text)).1);
                let saved = self.pushed_macros.entry(name).or_default();
                if action == "push_macro" {
                    saved.push(self.macros.get(name).cloned());
                } else if let Some(definition) = saved.pop() {
                    *self.macros.slot(name) = definition;
                }
            }
            ["GCC", "system_header"] => self.report.mark_system(span.file),
            ["GCC", "error"] => return Err(self.report.error(span, self.show(&line[2..]))),
            ["GCC", "warning"] => self.report.warn(Warning::Cpp, span, self.show(&line[2..])),
            _ => {
                let line = match words[..] {
                    ["pack", ..] => &self.expand_all(line, span)?,
                    _ => line,
                };
                let token = self.make_token(Kind::Pragma, &self.spell(line), span);
                self.pending.push(token);
            }
        }
        Ok(())
    }
}
