//! The type arguments that a call of a generic function leaves out.

use super::{StaticType, TypeChecker, TypeScope};
use crate::golang::{DeclKind, Expr, ExprKind, Param, Signature, UnaryOp};
use crate::program::{Meaning, Unit};

/// What is known so far of the type arguments of one call.
struct Inference<'c, 'a> {
    checker: &'c TypeChecker<'a>,
    unit: Unit<'a>,
    arguments: Vec<StaticType<'a>>,
}

impl<'a> TypeChecker<'a> {
    /// `given` are the types of the call's arguments. They are not worked out unless the function is generic.
    pub(super) fn scope_of_call(
        &self,
        signature: &'a Signature,
        scope: TypeScope<'a>,
        given: impl Iterator<Item = StaticType<'a>>,
        spreads: bool,
    ) -> TypeScope<'a> {
        if scope.arguments.len() >= signature.type_parameters.len() {
            return scope;
        }

        let mut inference = Inference { checker: self, unit: scope.unit, arguments: scope.arguments.to_vec() };
        inference.arguments.resize(signature.type_parameters.len(), StaticType::Unknown);

        for (position, (param, actual)) in signature.params.iter().zip(given).enumerate() {
            let is_packed = signature.is_variadic && !spreads && position + 1 == signature.params.len();
            inference.unify(&param.ty, if is_packed { StaticType::List(actual.into()) } else { actual });
        }
        for (position, core) in signature.type_parameters.iter().enumerate() {
            core.iter().for_each(|core| inference.unify_constraint(core, inference.arguments[position].clone()));
        }

        TypeScope { arguments: inference.arguments.into(), ..scope }
    }
}

impl<'a> Inference<'_, 'a> {
    /// Matches a type that may have type parameters in it against one that has none.
    fn unify(&mut self, declared: &'a Expr, actual: StaticType<'a>) {
        let checker = self.checker;
        match &declared.kind {
            ExprKind::TypeParameter(position) => {
                if let Some(open @ StaticType::Unknown) = self.arguments.get_mut(*position) {
                    *open = actual;
                }
            }
            ExprKind::Unary(UnaryOp::Star, target) => self.unify(target, checker.pointee(actual)),
            ExprKind::SliceType(element) | ExprKind::ChanType(element) | ExprKind::ArrayType { element, .. } => {
                self.unify(element, checker.part_of(actual, 1));
            }
            ExprKind::MapType(key, value) => {
                self.unify(key, checker.part_of(actual.clone(), 0));
                self.unify(value, checker.part_of(actual, 1));
            }
            ExprKind::FuncType(declared) => {
                let StaticType::Func(actual, scope) = checker.underlying(actual) else { return };
                self.unify_lists(&declared.params, &actual.params, &scope);
                self.unify_lists(&declared.results, &actual.results, &scope);
            }
            ExprKind::Index(generic, declared) => {
                let StaticType::Named(symbol, actual) = checker.resolved(actual) else { return };
                if generic.last_name() == Some(symbol.name()) {
                    declared.iter().zip(&*actual).for_each(|(declared, actual)| self.unify(declared, actual.clone()));
                }
            }
            _ => {}
        }
    }

    fn unify_lists(&mut self, declared: &'a [Param], actual: &'a [Param], scope: &TypeScope<'a>) {
        declared.iter().zip(actual).for_each(|(declared, actual)| self.unify(&declared.ty, scope.written(&actual.ty)));
    }

    /// A constraint is spelt out, or has a name, as in `P PointerTo[T]`.
    fn unify_constraint(&mut self, core: &'a Expr, actual: StaticType<'a>) {
        let ExprKind::Index(generic, declared) = &core.kind else { return self.unify(core, actual) };
        let Some(Meaning::Symbol(constraint)) = self.checker.meaning(self.unit, generic) else { return };
        let DeclKind::Type { core: Some(inner), .. } = &constraint.decl.kind else { return };

        let mut of_constraint = Self { arguments: vec![StaticType::Unknown; declared.len()], ..*self };
        of_constraint.unify(inner, actual);
        declared.iter().zip(of_constraint.arguments).for_each(|(declared, actual)| self.unify(declared, actual));
    }
}
