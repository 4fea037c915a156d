//! Expressions and their evaluation.
//!
//! Nearly every operand is a number or a symbol plus a number, and needs no tree. The rest are
//! nodes in an arena. One evaluator serves while the source is read, when it may answer
//! [`Problem::NotYet`], and after layout, when every place is final.

use kiln_diag::Span;
use kiln_image::{Binding, RelocationKind};

use crate::assembler::Assembler;
use crate::error::{Result, fail};
use crate::section::Place;
use crate::symbols::{Meaning, SymbolRef};

pub const MAX_DEPTH: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expr {
    Number(i64),
    Symbol(SymbolRef, i64),
    Node(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    /// The subtraction in a `.size`, whose result the linker keeps up to date.
    Extent,
    Multiply,
    /// Motorola's product, which drops what passes 16 bits.
    Multiply16,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Both,
    Either,
}

#[derive(Clone, Copy)]
pub enum Node {
    Binary(Operator, Expr, Expr),
    /// Some bits of a value, named by the relocation that extracts them.
    Part(RelocationKind, Expr),
}

/// What an object file can express: a part of a symbol plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub base: Option<SymbolRef>,
    pub addend: i64,
    pub part: Option<RelocationKind>,
}

#[derive(Clone, Copy, Debug)]
pub enum Problem {
    NotYet,
    /// Not yet, and not before this symbol is defined.
    Awaits(SymbolRef),
    NotConstant,
    DivisionByZero,
    TooDeep,
}

type Evaluated<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn at<T>(self, span: Span) -> Result<T> {
        let message = match self {
            Problem::NotYet | Problem::Awaits(_) => {
                "this value must be known here, but depends on what comes later"
            }
            Problem::NotConstant => "this value depends on an address that only the linker knows",
            Problem::DivisionByZero => "division by zero",
            Problem::TooDeep => "this expression is circular, or nested more than 200 deep",
        };
        fail(span, message)
    }
}

impl Operator {
    fn apply(self, a: i64, b: i64) -> Evaluated<i64> {
        let shift = u32::try_from(b).unwrap_or(u32::MAX);
        Ok(match self {
            Operator::Divide | Operator::Remainder if b == 0 => {
                return Err(Problem::DivisionByZero);
            }
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract | Operator::Extent => a.wrapping_sub(b),
            Operator::Multiply => a.wrapping_mul(b),
            Operator::Multiply16 => a.wrapping_mul(b) % 0x1_0000,
            Operator::Divide => a.wrapping_div(b),
            Operator::Remainder => a.wrapping_rem(b),
            Operator::ShiftLeft => a.unbounded_shl(shift),
            Operator::ShiftRight => a.unbounded_shr(shift),
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::Equal => (a == b).into(),
            Operator::NotEqual => (a != b).into(),
            Operator::Less => (a < b).into(),
            Operator::LessEqual => (a <= b).into(),
            Operator::Greater => (a > b).into(),
            Operator::GreaterEqual => (a >= b).into(),
            Operator::Both => (a != 0 && b != 0).into(),
            Operator::Either => (a != 0 || b != 0).into(),
        })
    }
}

/// The bits of `value` that `part` names, unless they depend on `gp`.
fn extract(part: RelocationKind, value: i64) -> Option<i64> {
    match part {
        RelocationKind::Low8 => Some(value & 0xFF),
        RelocationKind::High8 => Some(value >> 8 & 0xFF),
        RelocationKind::Low16 => Some(value & 0xFFFF),
        RelocationKind::High16 => Some(value >> 16 & 0xFFFF),
        RelocationKind::HighAdjusted16 => Some(value.wrapping_add(0x8000) >> 16 & 0xFFFF),
        _ => None,
    }
}

impl Value {
    pub fn number(addend: i64) -> Value {
        Value { base: None, addend, part: None }
    }

    fn plus(self, more: i64) -> Value {
        Value { addend: self.addend.wrapping_add(more), ..self }
    }
}

impl Assembler<'_> {
    fn node(&mut self, node: Node) -> Expr {
        self.nodes.push(node);
        Expr::Node(self.nodes.len() as u32 - 1)
    }

    pub fn binary(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        match (operator, left, right) {
            (_, Expr::Number(a), Expr::Number(b)) if let Ok(value) = operator.apply(a, b) => {
                Expr::Number(value)
            }
            (Operator::Add, Expr::Symbol(symbol, a), Expr::Number(b))
            | (Operator::Add, Expr::Number(a), Expr::Symbol(symbol, b)) => {
                Expr::Symbol(symbol, a.wrapping_add(b))
            }
            (Operator::Subtract, Expr::Symbol(symbol, a), Expr::Number(b)) => {
                Expr::Symbol(symbol, a.wrapping_sub(b))
            }
            _ => self.node(Node::Binary(operator, left, right)),
        }
    }

    pub fn part(&mut self, part: RelocationKind, of: Expr) -> Expr {
        self.node(Node::Part(part, of))
    }

    pub fn node_of(&self, expr: Expr) -> Option<Node> {
        let Expr::Node(index) = expr else { return None };
        Some(self.nodes[index as usize])
    }

    pub fn evaluate(&mut self, expr: Expr) -> Evaluated<Value> {
        self.evaluate_within(expr, MAX_DEPTH)
    }

    /// The number that `expr` stands for, if the assembler can tell by now.
    pub fn try_constant(&mut self, expr: Expr) -> Evaluated<i64> {
        let value = self.evaluate(expr)?;
        self.number_of(value).ok_or(Problem::NotConstant)
    }

    fn evaluate_within(&mut self, expr: Expr, depth: u32) -> Evaluated<Value> {
        let depth = depth.checked_sub(1).ok_or(Problem::TooDeep)?;
        match expr {
            Expr::Number(number) => Ok(Value::number(number)),
            Expr::Symbol(symbol, addend) => {
                let value = self.evaluate_symbol(symbol, depth)?;
                if addend == 0 {
                    return Ok(value);
                }
                self.combine(Operator::Add, value, Value::number(addend))
            }
            Expr::Node(index) => match self.nodes[index as usize] {
                Node::Binary(operator, left, right) => {
                    let left = self.evaluate_within(left, depth)?;
                    let right = self.evaluate_within(right, depth)?;
                    self.combine(operator, left, right)
                }
                Node::Part(part, of) => {
                    let whole = self.evaluate_within(of, depth)?;
                    let whole = self.number_of(whole).map_or(whole, Value::number);
                    let value = Value { part: Some(part), ..whole };
                    whole.part.map_or(Ok(value), |_| Err(Problem::NotConstant))
                }
            },
        }
    }

    fn evaluate_symbol(&mut self, symbol: SymbolRef, depth: u32) -> Evaluated<Value> {
        match self.symbols[symbol].meaning {
            Meaning::Pending => Err(Problem::Awaits(symbol)),
            Meaning::Equate(expr) if self.symbols[symbol].binding != Binding::Weak => {
                // Or each link of a chain of equates would walk all those before it.
                if let Some(&awaited) = self.awaited.get(&symbol)
                    && matches!(self.symbols[awaited].meaning, Meaning::Pending)
                {
                    return Err(Problem::Awaits(awaited));
                }
                let value = self.evaluate_within(expr, depth).inspect_err(|&problem| {
                    if let Problem::Awaits(awaited) = problem {
                        self.awaited.insert(symbol, awaited);
                    }
                })?;
                // Keep the answer, or equates that each use the last one twice take exponential time.
                let whole = value
                    .base
                    .map_or(Expr::Number(value.addend), |base| Expr::Symbol(base, value.addend));
                if value.part.is_none() {
                    self.symbols[symbol].meaning = Meaning::Equate(whole);
                } else if let Some(number) = self.number_of(value) {
                    self.symbols[symbol].meaning = Meaning::Equate(Expr::Number(number));
                }
                Ok(value)
            }
            _ => Ok(Value { base: Some(symbol), addend: 0, part: None }),
        }
    }

    fn combine(&mut self, operator: Operator, left: Value, right: Value) -> Evaluated<Value> {
        let subtracts = matches!(operator, Operator::Subtract | Operator::Extent);
        match (self.number_of(left), self.number_of(right)) {
            (Some(a), Some(b)) => operator.apply(a, b).map(Value::number),
            (None, Some(b)) if left.part.is_none() && (subtracts || operator == Operator::Add) => {
                Ok(left.plus(operator.apply(0, b)?))
            }
            (Some(a), None) if right.part.is_none() && operator == Operator::Add => {
                Ok(right.plus(a))
            }
            _ if subtracts => self.distance(operator, left, right).map(Value::number),
            _ => Err(Problem::NotConstant),
        }
    }

    /// The difference of two labels, which the linker must then leave as it is.
    fn distance(&mut self, operator: Operator, end: Value, start: Value) -> Evaluated<i64> {
        let (Some(to), Some(from)) = (self.place_of(end), self.place_of(start)) else {
            return Err(Problem::NotConstant);
        };
        if to.section != from.section {
            return Err(Problem::NotConstant);
        }
        let section = &mut self.sections[to.section as usize];
        let settled = to.stretches == from.stretches;
        section.measured |= operator != Operator::Extent;
        section.pinned |= operator != Operator::Extent
            && (!settled || section.may_shrink_between(from.offset, to.offset));
        let distance = i64::from(to.offset) - i64::from(from.offset);
        let distance = end.addend.wrapping_sub(start.addend).wrapping_add(distance);
        if settled { Ok(distance) } else { Err(Problem::NotYet) }
    }

    /// The label that `value` counts from, if it is a whole address.
    pub fn place_of(&self, value: Value) -> Option<Place> {
        match self.symbols[value.base?].meaning {
            Meaning::Label(place) if value.part.is_none() => Some(place),
            _ => None,
        }
    }

    /// The address of a settled place in a section that has a fixed address.
    pub fn address_of(&self, place: Place) -> Option<i64> {
        let start = self.sections[place.section as usize].header.address?;
        (place.stretches == 0).then(|| i64::from(start) + i64::from(place.offset))
    }

    pub fn is_weak(&self, value: Value) -> bool {
        value.base.is_some_and(|base| self.symbols[base].binding == Binding::Weak)
    }

    pub fn number_of(&self, value: Value) -> Option<i64> {
        let base = match value.base {
            None => 0,
            Some(_) if self.is_weak(value) => return None,
            Some(_) => self.address_of(self.place_of(Value { part: None, ..value })?)?,
        };
        let whole = base.wrapping_add(value.addend);
        value.part.map_or(Some(whole), |part| extract(part, whole))
    }
}
