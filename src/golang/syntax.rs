//! Go declarations in a compact, owned form. Types are expressions, as they are to Go's own parser.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub type Name = Box<str>;
pub type List<T> = Box<[T]>;

/// A local variable, numbered within its top-level declaration. Scopes and shadowing are already resolved.
pub type Slot = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// For a selection or a call, the line of the selected name, which is where a reader of a chain looks.
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decl {
    pub name: Name,
    pub line: u32,
    pub kind: DeclKind,
    /// For each slot, whether the variable can change after its declaration.
    pub reassigned: List<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum DeclKind {
    Func {
        receiver: Option<Receiver>,
        func: Func,
    },
    Type {
        definition: Expr,
        is_alias: bool,
        /// For a constraint such as `interface{ *T; Object }`, the `*T`.
        core: Option<Expr>,
    },
    /// `result` picks one of the results of `value`, for `var a, b = f()`.
    Value {
        ty: Option<Expr>,
        value: Option<Expr>,
        result: usize,
        is_const: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Receiver {
    pub slot: Option<Slot>,
    pub type_name: Name,
    pub is_pointer: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Func {
    pub signature: Signature,
    pub body: Block,
    pub span: Span,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    /// For each type parameter, the receiver's included, what its constraint says of its structure: `~[]E` gives `[]E`.
    pub type_parameters: List<Option<Expr>>,
    pub params: List<Param>,
    pub results: List<Param>,
    /// The last parameter is `...T`, and its type here is `[]T`.
    pub is_variadic: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Param {
    pub slot: Option<Slot>,
    pub name: Name,
    pub ty: Arc<Expr>,
}

/// A member of a struct or an interface. An embedded one has the name of its type.
#[derive(Debug, Serialize, Deserialize)]
pub struct MemberDecl {
    pub name: Name,
    pub ty: Arc<Expr>,
    pub is_embedded: bool,
    /// A field's tag, without its quotes.
    pub tag: Option<Name>,
    pub line: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ExprKind {
    /// Keeps its name because the key of a struct literal can look like a variable.
    Local(Slot, Name),
    /// A name that no enclosing block declares: package-level, imported or predeclared.
    Name(Name),
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Name),
    Select(Box<Expr>, Name),
    Call {
        callee: Box<Expr>,
        args: List<Expr>,
        spreads: bool,
    },
    /// Indexing or generic instantiation; only what the operand is tells them apart.
    Index(Box<Expr>, List<Expr>),
    Slice {
        operand: Box<Expr>,
        low: Option<Box<Expr>>,
        high: Option<Box<Expr>>,
    },
    Assert {
        operand: Box<Expr>,
        ty: Box<Expr>,
    },
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Composite {
        ty: Option<Box<Expr>>,
        elements: List<Element>,
    },
    Func(Box<Func>),
    SliceType(Box<Expr>),
    /// `[...]T` has no length.
    ArrayType {
        element: Box<Expr>,
        length: Option<Box<Expr>>,
    },
    MapType(Box<Expr>, Box<Expr>),
    ChanType(Box<Expr>),
    FuncType(Box<Signature>),
    StructType(List<MemberDecl>),
    InterfaceType(List<MemberDecl>),
    /// A use of a type that is declared inside a function.
    LocalType(Arc<Expr>),
    /// By its position among those of the declaration.
    TypeParameter(usize),
    /// A literal too large to hold, or text that did not parse.
    Opaque,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Element {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    Plus,
    Negate,
    Complement,
    Address,
    /// A dereference or a pointer type.
    Star,
    Receive,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BinaryOp {
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    BitClear,
}

pub type Block = List<Stmt>;

/// The statement that opens an `if`, `for` or `switch` stands before it, as a statement of its own.
#[derive(Debug, Serialize, Deserialize)]
pub enum Stmt {
    Expr(Expr),
    Go(Expr),
    Defer(Expr),
    /// `var`, `const`, `:=` and `=`. Without values, the targets get the zero value of `ty`.
    Assign {
        targets: List<AssignTarget>,
        ty: Option<Expr>,
        values: List<Expr>,
    },
    /// `x += y`, `x++` and the like.
    Update {
        target: Expr,
        op: BinaryOp,
        value: Expr,
    },
    Send {
        channel: Expr,
        value: Expr,
    },
    Return {
        values: List<Expr>,
    },
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Switch {
        label: Option<Name>,
        subject: Option<Expr>,
        cases: List<Case>,
    },
    TypeSwitch {
        label: Option<Name>,
        subject: Expr,
        alias: Option<Slot>,
        cases: List<Case>,
    },
    /// Each case's communication is the first statement of its block.
    Select {
        label: Option<Name>,
        cases: List<Block>,
    },
    For {
        label: Option<Name>,
        /// The variables of the opening statement, of which each round has its own.
        declared: Range<Slot>,
        condition: Option<Expr>,
        update: Block,
        body: Block,
    },
    Range {
        label: Option<Name>,
        targets: List<AssignTarget>,
        over: Expr,
        body: Block,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Fallthrough,
    Goto {
        line: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum AssignTarget {
    New(Slot),
    Existing(Expr),
    Discard,
}

/// The default case has no tests.
#[derive(Debug, Serialize, Deserialize)]
pub struct Case {
    pub tests: List<Expr>,
    pub body: Block,
}

impl Decl {
    pub fn func(&self) -> Option<&Func> {
        match &self.kind {
            DeclKind::Func { func, .. } => Some(func),
            _ => None,
        }
    }

    pub fn receiver(&self) -> Option<&Receiver> {
        match &self.kind {
            DeclKind::Func { receiver, .. } => receiver.as_ref(),
            _ => None,
        }
    }
}

impl AssignTarget {
    pub fn existing(&self) -> Option<&Expr> {
        if let Self::Existing(expr) = self { Some(expr) } else { None }
    }
}

impl Expr {
    /// Whether its syntax alone shows it to be a type.
    pub fn spells_a_type(&self) -> bool {
        use ExprKind::*;
        matches!(
            self.kind,
            SliceType(_)
                | ArrayType { .. }
                | MapType(..)
                | ChanType(_)
                | FuncType(_)
                | StructType(_)
                | InterfaceType(_)
                | LocalType(_)
                | TypeParameter(_)
                | Opaque
        )
    }

    /// The identifier that this expression is, whatever it refers to.
    pub fn identifier(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) | ExprKind::Local(_, name) => Some(name),
            _ => None,
        }
    }

    /// The `x` of `a.x`.
    pub fn selected_name(&self) -> Option<&str> {
        if let ExprKind::Select(_, name) = &self.kind { Some(name) } else { None }
    }

    /// The last name in `x`, `a.x`, `*a.x` or `a.x[T]`.
    pub fn last_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Select(_, name) => Some(name),
            ExprKind::Unary(UnaryOp::Star, inner) | ExprKind::Index(inner, _) => inner.last_name(),
            _ => self.identifier(),
        }
    }
}
