//! Calls, and what a calling convention needs to know of C's types.

use kiln_diag::Span;
use kiln_ir::{self as ir, Aggregate, Call, Convention, Op, Passing, Terminator, Value};

use super::function::Lowering;
use crate::hir::{Definition, Expr, ExprKind, Global, Node};
use crate::types::{Kind, Length, Signature, Type, Types};

impl Lowering<'_, '_> {
    /// An aggregate result goes to `destination`, or else to a new temporary.
    pub fn call(
        &mut self,
        callee: Expr,
        arguments: &[Expr],
        span: Span,
        destination: Option<Value>,
    ) -> Option<Value> {
        let global = match callee.kind {
            ExprKind::AddressOf(&Node { kind: ExprKind::Global(id), .. }) => {
                Some(&self.unit.program.globals[id.index()])
            }
            _ => None,
        };
        let written = self
            .types
            .pointee(callee.ty)
            .and_then(|ty| self.types.signature(ty))
            .expect("it is a function");
        let later =
            global.filter(|_| !written.prototyped).and_then(|global| self.true_parameters(global));
        let signature = match &later {
            Some((parameters, variadic)) => {
                Signature { parameters, variadic: *variadic, prototyped: true, ..written }
            }
            None => written,
        };
        let is_aggregate = self.types.is_record(signature.result);
        let destination =
            is_aggregate.then(|| destination.unwrap_or_else(|| self.temporary(signature.result)));
        let (mut values, passed) = self.arguments(arguments, signature);
        values.splice(..0, destination);
        if global.is_some_and(|global| global.definition.is_none()) {
            self.refuse_long_double(passed.iter().chain([&signature.result]), span);
        }
        let convention = convention(self.types, signature, &passed);
        let call = Call { callee: self.value(callee), arguments: values, convention };
        let ty = self.types.scalar(signature.result);
        self.function.current_line = self.unit.line(span);
        let result = self.at().append(ty.unwrap_or(ir::Type::Void), Op::Call(Box::new(call)));
        if global.is_some_and(|global| global.attributes.noreturn) {
            self.leave(Terminator::Unreachable);
        }
        ty.map(|_| result).or(destination)
    }

    /// `long double` always has 64 bits here, and code from elsewhere may expect more.
    fn refuse_long_double<'t>(
        &mut self,
        mut exchanged: impl Iterator<Item = &'t Type>,
        span: Span,
    ) {
        let types = self.types;
        if types.model.long_double_bytes != 8
            && exchanged.any(|&ty| types.has_long_double(types.pointee(ty).unwrap_or(ty)))
        {
            let message = "on this target, 'long double' is not supported in calls to functions of other files";
            self.unit.report.error(span, message);
        }
    }

    /// What a function turns out to take by the end of the unit, and whether it takes more.
    fn true_parameters(&self, global: &Global) -> Option<(Vec<Type>, bool)> {
        let signature = self.types.signature(global.ty)?;
        match &global.definition {
            Some(Definition::Function(function)) => Some((
                function.parameters.iter().map(|&(_, passed)| passed).collect(),
                signature.variadic,
            )),
            _ => None,
        }
    }

    /// The values to pass, and their types. A call without a prototype may disagree with the
    /// function, as `f(0)` does with a `long` parameter; it is made to agree.
    fn arguments(&mut self, arguments: &[Expr], signature: Signature) -> (Vec<Value>, Vec<Type>) {
        let mut passed = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let (given, wanted) = (argument.ty, signature.parameters.get(index));
            passed.push(match wanted {
                _ if self.types.is_record(given) => (self.copy_of(argument), given),
                Some(&wanted) if self.types.convertible(given, wanted) => {
                    let value = self.value(argument);
                    (self.convert(value, given, wanted), wanted)
                }
                _ => (self.value(argument), given),
            });
        }
        for &missing in signature.parameters.iter().skip(arguments.len()) {
            passed.extend(
                self.types.scalar(missing).map(|ty| (self.function.undefined(ty), missing)),
            );
        }
        if signature.prototyped && !signature.variadic {
            passed.truncate(signature.parameters.len());
        }
        passed.into_iter().unzip()
    }
}

pub fn convention(types: &Types, signature: Signature, passed: &[Type]) -> Convention {
    let result = types
        .is_record(signature.result)
        .then(|| Passing::Result(aggregate(types, signature.result)));
    let fixed = signature.parameters.len() + usize::from(result.is_some());
    let arguments = passed.iter().map(|&ty| match types.kind(ty) {
        Kind::Record(_) => Passing::Aggregate(aggregate(types, ty)),
        _ if is_narrow_signed(types, ty) => Passing::Signed,
        _ => Passing::Plain,
    });
    let mut passing: Vec<Passing> = result.into_iter().chain(arguments).collect();
    while passing.pop_if(|last| *last == Passing::Plain).is_some() {}
    Convention {
        passing,
        signed_result: is_narrow_signed(types, signature.result),
        fixed_arguments: signature.variadic.then_some(fixed as u32),
    }
}

fn is_narrow_signed(types: &Types, ty: Type) -> bool {
    types.integer(ty).is_some_and(|integer| {
        integer.is_signed() && integer.bits < types.model.layout.pointer.bits()
    })
}

fn aggregate(types: &Types, ty: Type) -> Aggregate {
    let mut scalars = Vec::new();
    if few_scalars(types, ty, 0, &mut scalars).is_none() {
        scalars.clear();
    }
    Aggregate {
        size: types.size(ty).unwrap_or(0) as u32,
        align: types.align(ty.natural()),
        scalars,
    }
}

/// Lists the scalars of a struct, and gives up at a union or a third scalar. A bit-field counts as
/// the smallest integer that holds it.
fn few_scalars(types: &Types, ty: Type, offset: u64, out: &mut Vec<(u32, ir::Type)>) -> Option<()> {
    let add = |out: &mut Vec<_>, offset: u64, ty| {
        out.push((offset as u32, ty));
        (out.len() <= 2).then_some(())
    };
    let size = types.size(ty).filter(|&size| size <= 32)?;
    match (types.kind(ty), types.layout(ty)) {
        _ if size == 0 => Some(()),
        (Kind::Array(element, Length::Fixed(length)), _) => (0..length).try_for_each(|index| {
            few_scalars(types, element, offset + index * (size / length), out)
        }),
        (_, Some(layout)) if !layout.union => {
            layout.members.iter().chain(layout.padding).try_for_each(|member| {
                let Some(field) = member.bits else {
                    return few_scalars(types, member.ty, offset + member.offset, out);
                };
                let (start, bytes) =
                    (member.offset + field.start / 8, field.width.div_ceil(8).next_power_of_two());
                add(out, offset + start, ir::Type::integer(bytes)?)
            })
        }
        _ => add(out, offset, types.scalar(ty)?),
    }
}
