//! The syntax tree of one external declaration: what was written, with no meaning attached.
//!
//! Nodes live in an arena that is emptied once the declaration has been checked.

use kiln_diag::Span;

use crate::lex::{Keyword, Token};
use crate::symbol::Symbol;

#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Expr<'t> {
    pub kind: ExprKind<'t>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'t> {
    Name(Symbol),
    Number(Symbol),
    Char(Symbol),
    /// Adjacent string literals.
    String(&'t [Token]),
    Paren(&'t Expr<'t>),
    Unary(UnaryOp, &'t Expr<'t>),
    /// `++` or `--`, as the addition or subtraction that it makes.
    Step {
        op: BinaryOp,
        postfix: bool,
        operand: &'t Expr<'t>,
    },
    Binary(BinaryOp, &'t Expr<'t>, &'t Expr<'t>),
    Assign(Option<BinaryOp>, &'t Expr<'t>, &'t Expr<'t>),
    Comma(&'t Expr<'t>, &'t Expr<'t>),
    /// GNU C lets the middle operand be left out.
    Conditional(&'t Expr<'t>, Option<&'t Expr<'t>>, &'t Expr<'t>),
    Cast(&'t TypeName<'t>, &'t Expr<'t>),
    Call(&'t Expr<'t>, &'t [Expr<'t>]),
    Index(&'t Expr<'t>, &'t Expr<'t>),
    Member {
        base: &'t Expr<'t>,
        arrow: bool,
        member: &'t Name,
    },
    Sizeof(TypeOrExpr<'t>),
    Alignof(TypeOrExpr<'t>),
    CompoundLiteral(&'t TypeName<'t>, &'t Initializer<'t>),
    Generic(&'t Expr<'t>, &'t [Association<'t>]),
    Statements(&'t [Stmt<'t>]),
    LabelAddress(Name),
    VaArg(&'t Expr<'t>, &'t TypeName<'t>),
    Offsetof(&'t TypeName<'t>, &'t [Designator<'t>]),
    TypesCompatible(&'t TypeName<'t>, &'t TypeName<'t>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOp {
    Plus,
    Negate,
    Complement,
    Not,
    Deref,
    AddressOf,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
    }

    /// Whether the result is 0 or 1, whatever the operands' type.
    pub fn gives_truth(self) -> bool {
        self.is_comparison() || self.is_logical()
    }

    /// The result for integers of up to 64 bits, before it is cut to their width; `None` for a
    /// division by zero. A shift count must be between 0 and 64.
    pub fn apply(self, left: i128, right: i128) -> Option<i128> {
        Some(match self {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::Div => left.checked_div(right)?,
            BinaryOp::Rem => left.checked_rem(right)?,
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::Shl => left << right,
            BinaryOp::Shr => left >> right,
            BinaryOp::LogicalAnd => (left != 0 && right != 0).into(),
            BinaryOp::LogicalOr => (left != 0 || right != 0).into(),
            BinaryOp::Eq => (left == right).into(),
            BinaryOp::Ne => (left != right).into(),
            BinaryOp::Lt => (left < right).into(),
            BinaryOp::Le => (left <= right).into(),
            BinaryOp::Gt => (left > right).into(),
            BinaryOp::Ge => (left >= right).into(),
        })
    }
}

#[derive(Clone, Copy)]
pub enum TypeOrExpr<'t> {
    Type(&'t TypeName<'t>),
    Expr(&'t Expr<'t>),
}

/// One choice of a `_Generic` selection; `default` has no type.
#[derive(Clone, Copy)]
pub struct Association<'t> {
    pub ty: Option<&'t TypeName<'t>>,
    pub value: Expr<'t>,
}

#[derive(Clone, Copy)]
pub enum Initializer<'t> {
    Expr(Expr<'t>),
    List(&'t [Designated<'t>], Span),
}

impl Initializer<'_> {
    pub fn span(&self) -> Span {
        match *self {
            Initializer::Expr(Expr { span, .. }) | Initializer::List(_, span) => span,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Designated<'t> {
    pub designators: &'t [Designator<'t>],
    pub value: Initializer<'t>,
}

#[derive(Clone, Copy)]
pub enum Designator<'t> {
    Member(Name),
    /// `[first]` or `[first ... last]`.
    Index(&'t Expr<'t>, Option<&'t Expr<'t>>),
}

#[derive(Clone, Copy)]
pub struct Attribute<'t> {
    pub name: Name,
    pub arguments: &'t [Expr<'t>],
}

#[derive(Clone, Copy)]
pub struct Specifiers<'t> {
    /// Storage classes, qualifiers, function specifiers and the words of basic types.
    pub keywords: &'t [Keyword],
    pub named_type: Option<NamedType<'t>>,
    pub alignments: &'t [TypeOrExpr<'t>],
    pub attributes: &'t [Attribute<'t>],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum NamedType<'t> {
    Typedef(Name),
    Record(&'t Record<'t>),
    Enum(&'t Enum<'t>),
    Typeof { operand: TypeOrExpr<'t>, unqualified: bool },
}

#[derive(Clone, Copy)]
pub struct Record<'t> {
    pub union: bool,
    pub tag: Option<Name>,
    pub members: Option<&'t [Declaration<'t>]>,
    pub attributes: &'t [Attribute<'t>],
    /// The alignment limit that `#pragma pack` has set.
    pub pack: Option<u32>,
    /// It is the whole of `struct tag;`, which hides a tag of an outer scope.
    pub alone: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Enum<'t> {
    pub tag: Option<Name>,
    pub fixed_type: Option<Specifiers<'t>>,
    pub enumerators: Option<&'t [(Name, Option<Expr<'t>>)]>,
    pub attributes: &'t [Attribute<'t>],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Declarator<'t> {
    pub name: Option<Name>,
    /// From the name outwards: `*a[3]` has the array first and the pointer second.
    pub derivations: &'t [Derivation<'t>],
    pub attributes: &'t [Attribute<'t>],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Derivation<'t> {
    Pointer(&'t [Keyword]),
    Array {
        length: Option<&'t Expr<'t>>,
        qualifiers: &'t [Keyword],
        star: bool,
    },
    Prototype {
        parameters: &'t [TypeName<'t>],
        variadic: bool,
        /// The parameters and enumerators that the list declares. A body sees them too.
        declared: &'t [Symbol],
    },
    /// A function with only its parameters' names, or nothing, in the parentheses.
    OldStyle(&'t [Name]),
}

/// A type in a cast or the like, or a parameter.
#[derive(Clone, Copy)]
pub struct TypeName<'t> {
    pub specifiers: Specifiers<'t>,
    pub declarator: Declarator<'t>,
}

#[derive(Clone, Copy)]
pub enum Declaration<'t> {
    Items(Specifiers<'t>, &'t [Item<'t>]),
    StaticAssert(Expr<'t>, Option<&'t [Token]>),
}

/// One declarator of a declaration, with what may follow it.
#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub declarator: Declarator<'t>,
    pub asm_label: Option<&'t [Token]>,
    pub bit_width: Option<&'t Expr<'t>>,
    pub initializer: Option<&'t Initializer<'t>>,
}

pub enum External<'t> {
    Declaration(Declaration<'t>),
    Function(&'t Function<'t>),
    Asm(&'t [Token]),
}

pub struct Function<'t> {
    pub specifiers: Specifiers<'t>,
    pub declarator: Declarator<'t>,
    /// The parameter declarations of an old-style definition.
    pub declarations: &'t [Declaration<'t>],
    pub body: &'t [Stmt<'t>],
    pub closing_brace: Span,
    /// Syntax errors have cost the body some statements.
    pub damaged: bool,
}

#[derive(Clone, Copy)]
pub struct Stmt<'t> {
    pub kind: StmtKind<'t>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StmtKind<'t> {
    Empty,
    Expr(&'t Expr<'t>),
    Declaration(&'t Declaration<'t>),
    Block(&'t [Stmt<'t>]),
    If(&'t Expr<'t>, &'t Stmt<'t>, Option<&'t Stmt<'t>>),
    While(&'t Expr<'t>, &'t Stmt<'t>),
    DoWhile(&'t Stmt<'t>, &'t Expr<'t>),
    For {
        start: &'t Stmt<'t>,
        test: Option<&'t Expr<'t>>,
        step: Option<&'t Expr<'t>>,
        body: &'t Stmt<'t>,
    },
    Switch(&'t Expr<'t>, &'t Stmt<'t>),
    /// A label is a statement of its own, so that a long run of cases does not nest.
    Label {
        name: Name,
        maybe_unused: bool,
    },
    Case(&'t Expr<'t>, Option<&'t Expr<'t>>),
    Default,
    LocalLabels(&'t [Name]),
    Goto(Name),
    ComputedGoto(&'t Expr<'t>),
    Break,
    Continue,
    Return(Option<&'t Expr<'t>>),
    Asm(&'t Asm<'t>),
}

#[derive(Clone, Copy)]
pub struct Asm<'t> {
    pub template: &'t [Token],
    /// It has a colon, so `%` in the template is special.
    pub extended: bool,
    pub outputs: &'t [AsmOperand<'t>],
    pub inputs: &'t [AsmOperand<'t>],
    pub clobbers: &'t [&'t [Token]],
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'t> {
    pub name: Option<Name>,
    pub constraint: &'t [Token],
    pub value: Expr<'t>,
}
