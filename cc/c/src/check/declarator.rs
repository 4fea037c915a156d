//! Declarators: pointers, arrays and functions built on a base type.

use kiln_diag::Span;

use super::specifiers::{Specified, qualifiers};
use super::{Checker, Meaning};
use crate::Standard;
use crate::ast::{self, Declarator, Derivation, TypeName};
use crate::hir::{Attributes, Expr, ExprKind, LocalId};
use crate::limits;
use crate::report::Result;
use crate::types::{IntKind, Kind, Length, Type};

impl<'a> Checker<'a, '_> {
    /// The type that a declarator gives its name, and the attributes that apply to it.
    pub(super) fn declarator(
        &mut self,
        specified: &Specified<'a>,
        declarator: &Declarator,
    ) -> Result<(Type, Attributes<'a>)> {
        let mut attributes = specified.attributes;
        self.attributes(declarator.attributes, &mut attributes);
        if specified.implicit {
            self.warn_implicit_int(declarator.span);
        }
        let mut ty = specified.ty;
        if let Some(bits) = attributes.mode_bits {
            if !self.types.is_integer(ty) {
                return self.fail(declarator.span, "'mode' is supported only on integer types");
            }
            let signed = IntKind::of_width(&self.types.model, bits);
            let kind = if self.types.is_signed(ty) { signed } else { signed.unsigned() };
            ty = self.types.qualified(Type::of(kind), ty.qualifiers);
        }
        for derivation in declarator.derivations.iter().rev() {
            ty = self.derive(ty, derivation, declarator.span)?;
            if self.types.derivations(ty) > limits::DERIVATIONS {
                let message =
                    format!("this type is made of over {} derived types", limits::DERIVATIONS);
                return Err(self.report.fatal(declarator.span, message));
            }
        }
        Ok((ty, attributes))
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Result<Type> {
        let specified = self.type_specifiers(&name.specifiers)?;
        let (ty, attributes) = self.declarator(&specified, &name.declarator)?;
        Ok(attributes.align.map_or(ty, |align| self.types.aligned(ty, align)))
    }

    /// Checks an expression that has a type name in it, and computes that type's lengths first.
    pub(super) fn with_type(
        &mut self,
        name: &TypeName,
        build: impl FnOnce(&mut Self, Type) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let mark = self.lengths.len();
        let ty = self.type_name(name)?;
        let lengths = self.lengths.split_off(mark);
        let result = build(self, ty)?;
        if lengths.is_empty() || result.bits().is_some() && !self.types.is_pointer(result.ty) {
            return Ok(result);
        }
        let lvalue = result.is_lvalue();
        let value = if lvalue { self.address_of(result, result.span) } else { result };
        let value = lengths.into_iter().rfold(value, |value, length| self.comma(length, value));
        Ok(if lvalue { self.node(ExprKind::Deref(value), result.ty, result.span) } else { value })
    }

    fn derive(&mut self, ty: Type, derivation: &Derivation, span: Span) -> Result<Type> {
        match *derivation {
            Derivation::Pointer(keywords) => {
                let pointer = self.types.pointer_to(ty);
                Ok(self.types.qualified(pointer, qualifiers(keywords)))
            }
            Derivation::Array { length, star, .. } => {
                let length = match length {
                    Some(length) => self.array_length(length)?,
                    None if star => Length::Variable(None),
                    None => Length::Unknown,
                };
                self.array(ty, length, span)
            }
            Derivation::Prototype { parameters, variadic, .. } => {
                let mark = self.lengths.len();
                let locals = self.scoped(|checker| checker.parameters(parameters))?;
                self.lengths.truncate(mark);
                locals
                    .iter()
                    .for_each(|local| self.body.function.locals[local.index()].used = true);
                self.prototype(ty, &locals, variadic, span)
            }
            Derivation::OldStyle(_) => self.old_style(ty, span),
        }
    }

    pub(super) fn array(&mut self, element: Type, length: Length, span: Span) -> Result<Type> {
        if !self.types.has_variable_size(element) {
            self.complete_size(element, span, "an array element")?;
        }
        let ty = self.types.intern(Kind::Array(element, length));
        self.check_size(self.types.size(ty).unwrap_or(0), span)?;
        Ok(ty)
    }

    pub(super) fn check_size(&mut self, size: u64, span: Span) -> Result<()> {
        let limit = self.types.max_object_size();
        if size > limit {
            return self.fail(
                span,
                format!("this takes {size} bytes; an object may take at most {limit}"),
            );
        }
        Ok(())
    }

    pub(super) fn complete_size(&mut self, ty: Type, span: Span, what: &str) -> Result<u64> {
        let Some(size) = self.types.size(ty) else {
            let fault = match self.types.kind(ty) {
                Kind::Function(_) => "function",
                _ if self.types.has_variable_size(ty) => "variable-length",
                _ => "incomplete",
            };
            return self
                .fail(span, format!("{what} cannot have the {fault} type '{}'", self.show(ty)));
        };
        Ok(size)
    }

    fn array_length(&mut self, length: &ast::Expr) -> Result<Length> {
        let value = self.integer_value(length)?;
        match self.try_integer(value).map(u64::try_from) {
            Some(Ok(count)) => Ok(Length::Fixed(count)),
            Some(Err(_)) => self.fail(length.span, "the length of this array is negative"),
            None if self.ordinary.is_file_scope() => {
                self.fail(length.span, "an array outside a function needs a constant length")
            }
            None => {
                let count = self.convert(value, self.types.size_t());
                let local = self.hidden_local(count.ty, length.span);
                self.lengths.push(self.assign_local(local, count));
                Ok(Length::Variable(Some(local)))
            }
        }
    }

    fn result_type(&mut self, result: Type, span: Span) -> Result<Type> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(span, format!("a function cannot return '{}'", self.show(result)));
        }
        Ok(result.unqualified())
    }

    pub(super) fn old_style(&mut self, result: Type, span: Span) -> Result<Type> {
        let result = self.result_type(result, span)?;
        Ok(match self.options.standard {
            Standard::C23 => self.types.function(result, &[], false),
            _ => self.types.unprototyped(result),
        })
    }

    pub(super) fn prototype(
        &mut self,
        result: Type,
        parameters: &[LocalId],
        variadic: bool,
        span: Span,
    ) -> Result<Type> {
        let result = self.result_type(result, span)?;
        let types: Vec<Type> =
            parameters.iter().map(|&local| self.local_type(local).unqualified()).collect();
        Ok(self.types.function(result, &types, variadic))
    }

    /// Declares a prototype's parameters in the current scope.
    pub(super) fn parameters(&mut self, parameters: &[TypeName]) -> Result<Vec<LocalId>> {
        let mut locals = Vec::with_capacity(parameters.len());
        for TypeName { specifiers, declarator } in parameters {
            let specified = self.type_specifiers(specifiers)?;
            let bare = declarator.name.is_none() && declarator.derivations.is_empty();
            if !(bare && specified.ty.is_void() && parameters.len() == 1) {
                locals.push(self.parameter(&specified, declarator)?);
            }
        }
        Ok(locals)
    }

    pub(super) fn parameter(
        &mut self,
        specified: &Specified<'a>,
        declarator: &Declarator,
    ) -> Result<LocalId> {
        let (declared, attributes) = self.declarator(specified, declarator)?;
        let ty = match (self.types.kind(declared), declarator.derivations.first()) {
            (Kind::Void, _) => {
                return self.fail(declarator.span, "a parameter cannot have the type 'void'");
            }
            (Kind::Array(element, _), Some(Derivation::Array { qualifiers: keywords, .. })) => {
                let pointer = self.types.pointer_to(element);
                self.types.qualified(pointer, qualifiers(keywords))
            }
            (Kind::Array(element, _), _) => self.types.pointer_to(element),
            (Kind::Function(_), _) => self.types.pointer_to(declared),
            _ => declared,
        };
        let Some(name) = declarator.name else { return Ok(self.hidden_local(ty, declarator.span)) };
        let local = self.named_local(name, ty, &attributes);
        self.declare(name, Meaning::Local(local))?;
        Ok(local)
    }
}
