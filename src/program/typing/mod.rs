//! The static types of expressions, as Go's type checker gives them, worked out only where a question asks.
//!
//! The interpreter follows values and leaves libraries unread. This follows declarations, and reads generated and
//! vendored ones too: `lister.Get(name)` has a type whether or not anything runs it.

mod expr;
mod infer;
mod locals;
mod mention;
mod selection;
mod usage;

use std::cell::Cell;
use std::rc::Rc;

pub use mention::FieldMention;
pub use selection::Selected;
pub use usage::FieldUsage;

use super::{Form, Meaning, Resolver, Symbol, Type, Unit, library};
use crate::golang::{DeclKind, Expr, ExprKind, MemberDecl, Signature, UnaryOp};

/// Ends a walk through declarations that are defined by each other.
const DEPTH_LIMIT: u32 = 64;
/// Ends the work on one expression whose parts each need the same others again.
const STEP_LIMIT: u32 = 20_000;

#[derive(Clone)]
enum StaticType<'a> {
    Unknown,
    /// It has no member that the tree declares: a number, a string, or a type of a library that is not there.
    Outside,
    /// As it stands in the source. Resolving it may load a package, so that waits until someone asks.
    Written(&'a Expr, TypeScope<'a>),
    Named(Symbol<'a>, Rc<[Self]>),
    Pointer(Rc<Self>),
    /// A slice or an array.
    List(Rc<Self>),
    Map(Rc<[Self; 2]>),
    Channel(Rc<Self>),
    Func(&'a Signature, TypeScope<'a>),
    Struct(&'a [MemberDecl], TypeScope<'a>),
    Interface(&'a [MemberDecl], TypeScope<'a>),
}

/// What the names and the type parameters in a piece of source stand for.
#[derive(Clone)]
struct TypeScope<'a> {
    unit: Unit<'a>,
    arguments: Rc<[StaticType<'a>]>,
}

impl<'a> TypeScope<'a> {
    fn plain(unit: Unit<'a>) -> Self {
        Self { unit, arguments: Rc::default() }
    }

    fn written(&self, ty: &'a Expr) -> StaticType<'a> {
        StaticType::Written(ty, self.clone())
    }

    fn all_written(&self, types: &'a [Expr]) -> Rc<[StaticType<'a>]> {
        types.iter().map(|ty| self.written(ty)).collect()
    }
}

/// Belongs to one thread.
pub struct TypeChecker<'a> {
    pub names: Resolver<'a>,
    depth: Cell<u32>,
    steps: Cell<u32>,
}

impl<'a> TypeChecker<'a> {
    pub fn new(names: Resolver<'a>) -> Self {
        Self { names, depth: Cell::new(0), steps: Cell::new(0) }
    }

    /// Takes one step deeper, unless a limit is reached.
    fn nested(&self, work: impl FnOnce() -> StaticType<'a>) -> StaticType<'a> {
        let depth = self.depth.get();
        self.steps.set(if depth == 0 { 0 } else { self.steps.get() + 1 });
        if depth == DEPTH_LIMIT || self.steps.get() > STEP_LIMIT {
            return StaticType::Unknown;
        }

        self.depth.set(depth + 1);
        let found = work();
        self.depth.set(depth);
        found
    }

    /// What `name` or `package.name` refers to, wherever that is declared. `None` for any other expression.
    fn meaning(&self, unit: Unit<'a>, expr: &'a Expr) -> Option<Meaning<'a>> {
        let meaning = self.names.meaning(unit, expr)?;
        let Meaning::Library { package, name } = meaning else { return Some(meaning) };

        // The standard library is in no checkout. Its generic parts have models, with the real signatures.
        let declared = self.names.declared_in(package, name).or_else(|| library::in_go(package, name));
        Some(declared.map_or(meaning, Meaning::Symbol))
    }

    /// With its outermost layer resolved, and through any alias.
    fn resolved(&self, ty: StaticType<'a>) -> StaticType<'a> {
        match ty {
            StaticType::Written(expr, scope) => self.nested(|| self.resolved(self.spelt_by(expr, &scope))),
            StaticType::Named(symbol, arguments) => match &symbol.decl.kind {
                DeclKind::Type { definition, is_alias: true, .. } => {
                    self.resolved(TypeScope { unit: symbol.unit, arguments }.written(definition))
                }
                _ => StaticType::Named(symbol, arguments),
            },
            ty => ty,
        }
    }

    fn spelt_by(&self, ty: &'a Expr, scope: &TypeScope<'a>) -> StaticType<'a> {
        match &ty.kind {
            ExprKind::TypeParameter(position) => scope.arguments.get(*position).cloned().unwrap_or(StaticType::Unknown),
            ExprKind::LocalType(definition) => scope.written(definition),
            ExprKind::Name(_) | ExprKind::Select(..) => self.instance(ty, scope.unit, Rc::default()),
            ExprKind::Index(generic, arguments) => self.instance(generic, scope.unit, scope.all_written(arguments)),
            _ => self.structure(ty, scope),
        }
    }

    fn instance(&self, name: &'a Expr, unit: Unit<'a>, arguments: Rc<[StaticType<'a>]>) -> StaticType<'a> {
        match self.meaning(unit, name) {
            Some(Meaning::Symbol(symbol)) => StaticType::Named(symbol, arguments),
            Some(Meaning::Library { .. }) => self.outside_unless_given(arguments.iter().cloned()),
            Some(Meaning::Undeclared(name)) if super::names::is_predeclared(name) => StaticType::Outside,
            _ => StaticType::Unknown,
        }
    }

    /// A type that is spelt out, and has no name.
    fn structure(&self, ty: &'a Expr, scope: &TypeScope<'a>) -> StaticType<'a> {
        let part = |part| if let Type::Written(inner, _) = part { scope.written(inner) } else { StaticType::Unknown };
        match self.names.form(Type::Written(ty, scope.unit)) {
            Form::Pointer(target) => StaticType::Pointer(part(target).into()),
            Form::List(element) | Form::Array(element, _) => StaticType::List(part(element).into()),
            Form::Map(key, value) => StaticType::Map([key, value].map(part).into()),
            Form::Channel(element) => StaticType::Channel(part(element).into()),
            Form::Func(signature, _) => StaticType::Func(signature, scope.clone()),
            Form::Struct(members, _) => StaticType::Struct(members, scope.clone()),
            Form::Interface(members, _) => StaticType::Interface(members, scope.clone()),
            _ => StaticType::Unknown,
        }
    }

    fn underlying(&self, ty: StaticType<'a>) -> StaticType<'a> {
        match self.resolved(ty) {
            StaticType::Named(symbol, arguments) => {
                let DeclKind::Type { definition, .. } = &symbol.decl.kind else { return StaticType::Unknown };
                self.nested(|| self.underlying(TypeScope { unit: symbol.unit, arguments }.written(definition)))
            }
            ty => ty,
        }
    }

    /// `T` for both `T` and `*T`.
    fn pointee(&self, ty: StaticType<'a>) -> StaticType<'a> {
        match self.underlying(ty.clone()) {
            StaticType::Pointer(target) => self.resolved((*target).clone()),
            _ => self.resolved(ty),
        }
    }

    /// What a library that is not in the tree gives. It cannot import the tree's types, so it can only hand back
    /// those that it is given.
    fn outside_unless_given(&self, given: impl IntoIterator<Item = StaticType<'a>>) -> StaticType<'a> {
        let is_outside = given.into_iter().all(|ty| matches!(self.innermost(ty), StaticType::Outside));
        if is_outside { StaticType::Outside } else { StaticType::Unknown }
    }

    fn innermost(&self, ty: StaticType<'a>) -> StaticType<'a> {
        self.nested(|| match self.underlying(ty) {
            StaticType::Pointer(inner) | StaticType::List(inner) => self.innermost((*inner).clone()),
            StaticType::Map(parts) => self.outside_unless_given(parts.iter().cloned()),
            ty => ty,
        })
    }

    fn is_type(&self, unit: Unit<'a>, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Star, inner) | ExprKind::Index(inner, _) => self.is_type(unit, inner),
            _ => match self.meaning(unit, expr) {
                Some(Meaning::Symbol(symbol)) => matches!(symbol.decl.kind, DeclKind::Type { .. }),
                _ => expr.spells_a_type(),
            },
        }
    }
}
