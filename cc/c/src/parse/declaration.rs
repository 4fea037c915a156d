//! Declarations, declarators and function definitions.

use super::specifiers::is_qualifier;
use super::{List, Parser};
use crate::ast::{
    Attribute, Declaration, Declarator, Derivation, External, Function, Item, Name, Specifiers,
    TypeName,
};
use crate::lex::{Keyword, Kind, Punct};
use crate::report::Result;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Required,
    Optional,
    Forbidden,
}

/// The parts of a declarator, as they are gathered.
struct Parts<'t> {
    name: Option<Name>,
    derivations: List<'t, Derivation<'t>>,
    attributes: List<'t, Attribute<'t>>,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn external(&mut self) -> Result<Option<External<'t>>> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.eat(Punct::Semicolon) {
            return Ok(None);
        }
        if self.eat_keyword(Keyword::Asm) {
            self.eat_keyword(Keyword::Volatile);
            let text = self.parenthesized(Self::strings)?;
            self.expect(Punct::Semicolon)?;
            return Ok(Some(External::Asm(text)));
        }
        if let Some(assertion) = self.static_assertion()? {
            return Ok(Some(External::Declaration(assertion)));
        }
        let specifiers = self.specifiers()?;
        let first = self.first_declarator()?;
        if let Some(declarator) = first.filter(|declarator| self.at_function_body(declarator)) {
            let function = self.function(specifiers, declarator)?;
            return Ok(Some(External::Function(self.alloc(function))));
        }
        self.items(specifiers, first).map(External::Declaration).map(Some)
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration<'t>> {
        if let Some(assertion) = self.static_assertion()? {
            return Ok(assertion);
        }
        let specifiers = self.specifiers()?;
        let first = self.first_declarator()?;
        if let Some(declarator) =
            first.filter(|first| is_function(first) && self.at(Punct::OpenBrace))
        {
            return Err(self.report.error(declarator.span, "nested functions are not supported"));
        }
        self.items(specifiers, first)
    }

    fn first_declarator(&mut self) -> Result<Option<Declarator<'t>>> {
        (!self.at(Punct::Semicolon)).then(|| self.declarator(Naming::Required)).transpose()
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.first() {
            Some(Derivation::OldStyle([_, ..])) if self.starts_specifiers(self.peek()) => true,
            _ => is_function(declarator) && self.at(Punct::OpenBrace),
        }
    }

    fn function(
        &mut self,
        specifiers: Specifiers<'t>,
        declarator: Declarator<'t>,
    ) -> Result<Function<'t>> {
        self.declare(declarator.name, false);
        self.scoped(|parser| {
            match declarator.derivations[0] {
                Derivation::Prototype { declared, .. } => {
                    declared.iter().for_each(|&name| parser.stream.typedefs.declare(name, false));
                }
                Derivation::OldStyle(names) => {
                    names.iter().for_each(|&name| parser.declare(Some(name), false));
                }
                _ => {}
            }
            let mut declarations = parser.list();
            while !parser.at(Punct::OpenBrace) {
                declarations.push(parser.declaration()?);
            }
            let body = parser.block()?;
            Ok(Function {
                specifiers,
                declarator,
                declarations: declarations.into_bump_slice(),
                body,
                closing_brace: parser.previous_span(),
                damaged: parser.damaged,
            })
        })
    }

    fn declare(&mut self, name: Option<Name>, is_typedef: bool) {
        if let Some(name) = name {
            self.stream.typedefs.declare(name.symbol, is_typedef);
        }
    }

    /// The rest of a declaration, after its first declarator.
    fn items(
        &mut self,
        specifiers: Specifiers<'t>,
        mut next: Option<Declarator<'t>>,
    ) -> Result<Declaration<'t>> {
        let mut items = self.list();
        while let Some(mut declarator) = next {
            self.declare(declarator.name, specifiers.keywords.contains(&Keyword::Typedef));
            let labelled = self.eat_keyword(Keyword::Asm);
            let asm_label = labelled.then(|| self.parenthesized(Self::strings)).transpose()?;
            self.trailing_attributes(&mut declarator)?;
            let initializer = self.after(Punct::Eq, Self::initializer)?.map(|it| self.alloc(it));
            items.push(Item { declarator, asm_label, bit_width: None, initializer });
            next = self.after(Punct::Comma, |parser| parser.declarator(Naming::Required))?;
        }
        self.expect(Punct::Semicolon)?;
        Ok(Declaration::Items(specifiers, items.into_bump_slice()))
    }

    fn trailing_attributes(&mut self, declarator: &mut Declarator<'t>) -> Result<()> {
        if self.at_attribute() {
            let mut attributes = self.list();
            attributes.extend(declarator.attributes);
            self.attributes(&mut attributes)?;
            declarator.attributes = attributes.into_bump_slice();
        }
        Ok(())
    }

    pub(super) fn member_declaration(&mut self) -> Result<Declaration<'t>> {
        if let Some(assertion) = self.static_assertion()? {
            return Ok(assertion);
        }
        let specifiers = self.specifiers()?;
        let items = if self.at(Punct::Semicolon) { &[] } else { self.separated(Self::member)? };
        if !self.at(Punct::CloseBrace) {
            self.expect(Punct::Semicolon)?;
        }
        Ok(Declaration::Items(specifiers, items))
    }

    fn member(&mut self) -> Result<Item<'t>> {
        let naming = if self.at(Punct::Colon) { Naming::Optional } else { Naming::Required };
        let mut declarator = self.declarator(naming)?;
        let bit_width = self.after(Punct::Colon, Self::conditional)?;
        self.trailing_attributes(&mut declarator)?;
        Ok(Item { declarator, asm_label: None, bit_width, initializer: None })
    }

    fn static_assertion(&mut self) -> Result<Option<Declaration<'t>>> {
        if !self.eat_keyword(Keyword::StaticAssert) {
            return Ok(None);
        }
        let assertion = self.parenthesized(|parser| {
            let test = *parser.conditional()?;
            Ok(Declaration::StaticAssert(test, parser.after(Punct::Comma, Self::strings)?))
        })?;
        self.expect(Punct::Semicolon)?;
        Ok(Some(assertion))
    }

    pub(super) fn type_name(&mut self) -> Result<&'t TypeName<'t>> {
        self.typed(Naming::Forbidden).map(|ty| self.alloc(ty))
    }

    fn typed(&mut self, naming: Naming) -> Result<TypeName<'t>> {
        if !(self.starts_specifiers(self.peek()) || self.at_unknown_type() || self.at_attribute()) {
            return Err(self.expected("a type"));
        }
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.declarator(naming)? })
    }

    fn declarator(&mut self, naming: Naming) -> Result<Declarator<'t>> {
        let start = self.peek().span;
        let mut parts = Parts { name: None, derivations: self.list(), attributes: self.list() };
        self.declarator_parts(naming, &mut parts)?;
        Ok(Declarator {
            name: parts.name,
            derivations: parts.derivations.into_bump_slice(),
            attributes: parts.attributes.into_bump_slice(),
            span: parts.name.map_or(start, |name| name.span),
        })
    }

    fn declarator_parts(&mut self, naming: Naming, parts: &mut Parts<'t>) -> Result<()> {
        self.nested(|parser| {
            parser.attributes(&mut parts.attributes)?;
            if !parser.eat(Punct::Star) {
                return parser.direct_declarator(naming, parts);
            }
            let qualifiers = parser.qualifiers(parts)?;
            parser.declarator_parts(naming, parts)?;
            parts.derivations.push(Derivation::Pointer(qualifiers));
            Ok(())
        })
    }

    fn qualifiers(&mut self, parts: &mut Parts<'t>) -> Result<&'t [Keyword]> {
        let mut qualifiers = self.list();
        loop {
            self.attributes(&mut parts.attributes)?;
            match self.peek().kind {
                Kind::Keyword(keyword) if is_qualifier(keyword) => qualifiers.push(keyword),
                _ => return Ok(qualifiers.into_bump_slice()),
            }
            self.advance();
        }
    }

    fn direct_declarator(&mut self, naming: Naming, parts: &mut Parts<'t>) -> Result<()> {
        if self.at(Punct::OpenParen) && (naming == Naming::Required || !self.at_parameters()) {
            self.parenthesized(|parser| parser.declarator_parts(naming, parts))?;
        } else if naming == Naming::Required {
            parts.name = Some(self.name()?);
        } else if naming == Naming::Optional {
            parts.name = self.optional_name();
        }
        loop {
            self.attributes(&mut parts.attributes)?;
            let derivation = if self.eat(Punct::OpenBracket) {
                self.array(parts)?
            } else if self.at(Punct::OpenParen) {
                self.scoped(|parser| parser.parenthesized(Self::parameters))?
            } else {
                return Ok(());
            };
            parts.derivations.push(derivation);
        }
    }

    /// Whether the `(` here opens a parameter list, and not an inner declarator.
    fn at_parameters(&mut self) -> bool {
        let start = self.stream.position;
        self.advance();
        // A fault in the attributes shows when they are parsed for good.
        while self.eat_keyword(Keyword::Attribute) {
            let mut depth = 0;
            while let Kind::Punct(_) | Kind::Name | Kind::Keyword(_) | Kind::Number | Kind::String =
                self.peek().kind
            {
                depth +=
                    i32::from(self.at(Punct::OpenParen)) - i32::from(self.at(Punct::CloseParen));
                self.advance();
                if depth <= 0 {
                    break;
                }
            }
        }
        let next = self.peek();
        self.stream.position = start;
        next.is(Punct::CloseParen) || next.is(Punct::Ellipsis) || self.starts_specifiers(next)
    }

    fn array(&mut self, parts: &mut Parts<'t>) -> Result<Derivation<'t>> {
        self.eat_keyword(Keyword::Static);
        let qualifiers = self.qualifiers(parts)?;
        self.eat_keyword(Keyword::Static);
        let star = self.peek_at(1).is(Punct::CloseBracket) && self.eat(Punct::Star);
        let length = (!self.at(Punct::CloseBracket)).then(|| self.assignment()).transpose()?;
        self.expect(Punct::CloseBracket)?;
        Ok(Derivation::Array { length, qualifiers, star })
    }

    fn parameters(&mut self) -> Result<Derivation<'t>> {
        let first = self.peek();
        if first.is(Punct::CloseParen) {
            return Ok(Derivation::OldStyle(&[]));
        }
        if first.kind == Kind::Name && !self.is_typedef(first.text) && !self.at_unknown_type() {
            return self.separated(Self::name).map(Derivation::OldStyle);
        }
        let mut parameters = self.list();
        let variadic = loop {
            if self.eat(Punct::Ellipsis) {
                break true;
            }
            let parameter = self.typed(Naming::Optional)?;
            self.declare(parameter.declarator.name, false);
            parameters.push(parameter);
            if !self.eat(Punct::Comma) {
                break false;
            }
        };
        let declared = self.arena.alloc_slice_fill_iter(self.stream.typedefs.innermost_names());
        Ok(Derivation::Prototype { parameters: parameters.into_bump_slice(), variadic, declared })
    }
}

fn is_function(declarator: &Declarator) -> bool {
    matches!(declarator.derivations, [Derivation::Prototype { .. } | Derivation::OldStyle(_), ..])
}
