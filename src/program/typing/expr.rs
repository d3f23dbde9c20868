//! The type of each kind of expression.

use super::locals::{Locals, TypeSource};
use super::{StaticType, TypeChecker, TypeScope};
use crate::golang::{BinaryOp, DeclKind, Expr, ExprKind, Slot, UnaryOp};
use crate::program::names::is_predeclared;
use crate::program::{Meaning, Symbol};

impl<'a> TypeChecker<'a> {
    pub(super) fn type_of(&self, locals: &Locals<'a>, expr: &'a Expr) -> StaticType<'a> {
        self.result_of(locals, expr, 0)
    }

    /// A call may have several results. The second of anything else is the `ok` of `v, ok :=`.
    fn result_of(&self, locals: &Locals<'a>, expr: &'a Expr, position: usize) -> StaticType<'a> {
        self.nested(|| match &expr.kind {
            ExprKind::Call { callee, args, spreads } => self.call(locals, callee, args, *spreads, position),
            _ if position > 0 => StaticType::Outside,
            _ => self.single(locals, expr),
        })
    }

    fn single(&self, locals: &Locals<'a>, expr: &'a Expr) -> StaticType<'a> {
        let scope = &locals.scope;
        if let Some(meaning) = self.meaning(scope.unit, expr) {
            return self.of_name(meaning);
        } else if let Some(source) = locals.by_place(expr) {
            return self.given_by(locals, source);
        }

        match &expr.kind {
            ExprKind::Local(slot, _) => self.of_variable(locals, *slot),
            ExprKind::Select(operand, name) => self.select(self.type_of(locals, operand), name).1,
            ExprKind::Index(operand, indexes) => self.indexed(locals, operand, indexes),
            ExprKind::Slice { operand, .. } => self.pointee(self.type_of(locals, operand)),
            ExprKind::Assert { ty, .. } | ExprKind::Composite { ty: Some(ty), .. } => scope.written(ty),
            ExprKind::Func(func) => StaticType::Func(&func.signature, scope.clone()),
            ExprKind::Unary(op, operand) => self.unary(*op, self.type_of(locals, operand)),
            ExprKind::Binary(op, left, right) => self.binary(locals, *op, left, right),
            ExprKind::Nil | ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => {
                StaticType::Outside
            }
            _ => StaticType::Unknown,
        }
    }

    fn of_name(&self, meaning: Meaning<'a>) -> StaticType<'a> {
        match meaning {
            Meaning::Symbol(symbol) => self.of_declaration(symbol),
            Meaning::Library { .. } => StaticType::Outside,
            Meaning::Import(_) | Meaning::Undeclared(_) => StaticType::Unknown,
        }
    }

    fn of_declaration(&self, symbol: Symbol<'a>) -> StaticType<'a> {
        let scope = TypeScope::plain(symbol.unit);
        match &symbol.decl.kind {
            DeclKind::Func { func, .. } => StaticType::Func(&func.signature, scope),
            DeclKind::Type { .. } => StaticType::Named(symbol, scope.arguments),
            DeclKind::Value { ty: Some(ty), .. } => scope.written(ty),
            DeclKind::Value { value: Some(value), result, .. } => self.result_of(&Locals::new(symbol), value, *result),
            DeclKind::Value { .. } => StaticType::Unknown,
        }
    }

    fn of_variable(&self, locals: &Locals<'a>, slot: Slot) -> StaticType<'a> {
        if let Some(known) = locals.known.borrow().get(&slot) {
            return known.clone();
        }

        let ty = locals.of_variable(slot).map_or(StaticType::Unknown, |source| self.given_by(locals, source));
        // Unknown may only mean that a limit was reached on the way here.
        if !matches!(ty, StaticType::Unknown) {
            locals.known.borrow_mut().insert(slot, ty.clone());
        }
        ty
    }

    fn given_by(&self, locals: &Locals<'a>, source: TypeSource<'a>) -> StaticType<'a> {
        match source {
            TypeSource::Declared(ty) => locals.scope.written(ty),
            TypeSource::Result(value, position) => self.result_of(locals, value, position),
            TypeSource::Ranged(whole, position) | TypeSource::Enclosing(whole, position) => {
                self.part_of(self.type_of(locals, whole), position)
            }
            TypeSource::Receiver => self.of_receiver(locals).unwrap_or(StaticType::Unknown),
        }
    }

    fn of_receiver(&self, locals: &Locals<'a>) -> Option<StaticType<'a>> {
        let (receiver, unit) = (locals.symbol.decl.receiver()?, locals.symbol.unit);
        let owner = self.names.in_scope(unit, "", &receiver.type_name);
        let owner = owner.or_else(|| self.names.declared_in(&unit.package.import_path, &receiver.type_name))?;

        let named = StaticType::Named(owner, locals.scope.arguments.clone());
        Some(if receiver.is_pointer { StaticType::Pointer(named.into()) } else { named })
    }

    /// The key (0) or the element (1) of what can be indexed or ranged over.
    pub(super) fn part_of(&self, whole: StaticType<'a>, position: usize) -> StaticType<'a> {
        match (self.underlying(self.pointee(whole)), position) {
            (StaticType::List(_), 0) | (StaticType::Outside, _) => StaticType::Outside,
            (StaticType::List(element) | StaticType::Channel(element), _) => (*element).clone(),
            (StaticType::Map(parts), _) => parts[position.min(1)].clone(),
            // An iterator hands each to its one parameter, `yield`.
            (iterator @ StaticType::Func(..), _) => self.parameter(self.parameter(iterator, 0), position),
            _ => StaticType::Unknown,
        }
    }

    fn parameter(&self, function: StaticType<'a>, position: usize) -> StaticType<'a> {
        let StaticType::Func(signature, scope) = self.underlying(function) else { return StaticType::Unknown };
        signature.params.get(position).map_or(StaticType::Unknown, |param| scope.written(&param.ty))
    }

    fn indexed(&self, locals: &Locals<'a>, operand: &'a Expr, indexes: &'a [Expr]) -> StaticType<'a> {
        match self.type_of(locals, operand) {
            StaticType::Func(signature, scope) => {
                StaticType::Func(signature, TypeScope { arguments: locals.scope.all_written(indexes), ..scope })
            }
            StaticType::Outside if indexes.iter().any(|index| self.is_type(locals.scope.unit, index)) => {
                self.outside_unless_given(indexes.iter().map(|ty| locals.scope.written(ty)))
            }
            whole => self.part_of(whole, 1),
        }
    }

    fn unary(&self, op: UnaryOp, operand: StaticType<'a>) -> StaticType<'a> {
        match op {
            UnaryOp::Address => StaticType::Pointer(operand.into()),
            UnaryOp::Star => self.pointee(operand),
            UnaryOp::Receive => self.part_of(operand, 1),
            UnaryOp::Not | UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Complement => operand,
        }
    }

    fn binary(&self, locals: &Locals<'a>, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> StaticType<'a> {
        use BinaryOp::*;
        if matches!(op, And | Or | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) {
            return StaticType::Outside;
        }

        // A constant without a type takes that of the other side.
        match self.type_of(locals, left) {
            StaticType::Outside if !matches!(op, ShiftLeft | ShiftRight) => self.type_of(locals, right),
            ty => ty,
        }
    }

    fn call(
        &self,
        locals: &Locals<'a>,
        callee: &'a Expr,
        args: &'a [Expr],
        spreads: bool,
        position: usize,
    ) -> StaticType<'a> {
        let given = args.iter().map(|arg| self.type_of(locals, arg));
        match self.meaning(locals.scope.unit, callee) {
            Some(Meaning::Undeclared(name)) => return self.builtin(locals, name, args.first()),
            Some(Meaning::Library { .. }) => return self.outside_unless_given(given),
            _ if self.is_type(locals.scope.unit, callee) => return locals.scope.written(callee),
            _ => {}
        }

        match self.underlying(self.type_of(locals, callee)) {
            StaticType::Func(signature, scope) => {
                let Some(result) = signature.results.get(position) else { return StaticType::Unknown };
                self.scope_of_call(signature, scope, given, spreads).written(&result.ty)
            }
            StaticType::Outside => StaticType::Outside,
            _ => StaticType::Unknown,
        }
    }

    fn builtin(&self, locals: &Locals<'a>, name: &str, first: Option<&'a Expr>) -> StaticType<'a> {
        match (name, first) {
            ("make", Some(ty)) => locals.scope.written(ty),
            ("new", Some(ty)) if self.is_type(locals.scope.unit, ty) || is_predeclared_name(ty) => {
                StaticType::Pointer(locals.scope.written(ty).into())
            }
            ("new", Some(value)) => StaticType::Pointer(self.type_of(locals, value).into()),
            ("append" | "min" | "max", Some(value)) => self.type_of(locals, value),
            _ if is_predeclared(name) => StaticType::Outside,
            _ => StaticType::Unknown,
        }
    }
}

fn is_predeclared_name(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Name(name) if is_predeclared(name))
}
