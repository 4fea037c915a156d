//! The pragmas that concern the compiler. They are taken out of the tokens before parsing, since
//! they may stand anywhere.

use kiln_diag::Span;

use crate::ast::Name;
use crate::lex::{Kind, Token};
use crate::report::Report;
use crate::symbol::Interner;
use crate::warning::Warning;

#[derive(Default)]
pub struct Pragmas {
    /// From each of these token positions on, members are aligned to at most so many bytes.
    packing: Vec<(usize, Option<u32>)>,
    saved_packing: Vec<Option<u32>>,
    /// `#pragma weak name`, with the target of `#pragma weak name = target`.
    pub weak: Vec<(Name, Option<Name>)>,
}

impl Pragmas {
    pub fn extract(tokens: &mut Vec<Token>, names: &mut Interner, report: &mut Report) -> Self {
        let mut pragmas = Pragmas::default();
        let mut position = 0;
        tokens.retain(|token| {
            if token.kind == Kind::Pragma {
                pragmas.apply(token, position, names, report);
                return false;
            }
            position += 1;
            true
        });
        pragmas
    }

    pub fn packing_at(&self, position: usize) -> Option<u32> {
        let passed = self.packing.partition_point(|&(from, _)| from <= position);
        self.packing[..passed].last().and_then(|&(_, limit)| limit)
    }

    fn apply(&mut self, token: &Token, position: usize, names: &mut Interner, report: &mut Report) {
        let span = token.span;
        let text = String::from_utf8_lossy(names.bytes(token.text));
        let words: Vec<&str> =
            text.split([' ', '(', ')', ',', '=']).filter(|word| !word.is_empty()).collect();
        let mut name = |word: &str| Name { symbol: names.intern(word.as_bytes()), span };
        match words[..] {
            ["pack", ref arguments @ ..] => self.pack(arguments, position, span, report),
            ["weak", weak] => self.weak.push((name(weak), None)),
            ["weak", weak, target] => self.weak.push((name(weak), Some(name(target)))),
            ["GCC" | "clang", "diagnostic", action, ..] => {
                let switch = text.split('"').nth(1).and_then(|quoted| quoted.strip_prefix("-W"));
                report.diagnostic_pragma(span, action, switch.unwrap_or_default());
            }
            // To ignore these would change a layout or a symbol's name.
            [name @ ("scalar_storage_order" | "ms_struct" | "redefine_extname"), ..] => {
                report.error(span, format!("'#pragma {name}' is not supported"));
            }
            [] | ["STDC" | "GCC" | "message" | "region" | "endregion", ..] => {}
            [first, ..] => {
                report.warn(Warning::UnknownPragmas, span, format!("'#pragma {first}' is ignored"));
            }
        }
    }

    fn pack(&mut self, arguments: &[&str], position: usize, span: Span, report: &mut Report) {
        let current = self.packing_at(position);
        if arguments.first() == Some(&"push") {
            self.saved_packing.push(current);
        }
        let limit = match *arguments {
            [] | ["0"] => None,
            ["push"] => current,
            ["pop"] => self.saved_packing.pop().flatten(),
            ["push", bytes] | ["push", _, bytes] | [bytes]
                if ["1", "2", "4", "8", "16"].contains(&bytes) =>
            {
                bytes.parse().ok()
            }
            _ => {
                report.error(
                    span,
                    "expected pack(N), pack(push, N) or pack(pop), with N a power of two up to 16",
                );
                current
            }
        };
        self.packing.push((position, limit));
    }
}
