//! Type parameters: what each stands for in one call.

use super::{Frame, Machine};
use crate::golang::{DeclKind, Expr, ExprKind, UnaryOp};
use crate::program::{Form, Function, Type, Unit, Value};

impl<'a> Frame<'a> {
    /// The type that `ty` spells here.
    pub fn written(&self, ty: &'a Expr) -> Type<'a> {
        let substituted = if self.type_arguments.is_empty() { None } else { self.substituted(ty) };
        substituted.unwrap_or(Type::Written(ty, self.unit()))
    }

    /// `None` unless it has a type parameter in it.
    fn substituted(&self, ty: &'a Expr) -> Option<Type<'a>> {
        let arena = self.arena;
        Some(match &ty.kind {
            ExprKind::TypeParameter(position) => self.type_arguments.get(*position).copied().unwrap_or(Type::Unknown),
            ExprKind::Unary(UnaryOp::Star, target) => match self.substituted(target)? {
                Type::Unknown => Type::Unknown,
                target => Type::Pointer(arena.alloc(target)),
            },
            ExprKind::SliceType(element) => Type::List(arena.alloc(self.substituted(element)?)),
            ExprKind::MapType(key, value) => {
                self.substituted(key).or_else(|| self.substituted(value))?;
                Type::Map(arena.alloc([self.written(key), self.written(value)]))
            }
            ExprKind::Index(generic, arguments) => {
                arguments.iter().find_map(|argument| self.substituted(argument))?;
                Type::Instance(arena.alloc((self.written(generic), self.all_written(arguments))))
            }
            _ => return None,
        })
    }

    pub(super) fn all_written(&self, types: &'a [Expr]) -> &'a [Type<'a>] {
        self.arena.alloc_slice_fill_iter(types.iter().map(|ty| self.written(ty)))
    }
}

impl<'a> Machine<'a> {
    /// Those that were spelt out or belong to the receiver, and then those that Go would infer.
    pub(super) fn type_arguments(&self, function: &Function<'a>, args: &[Value<'a>]) -> &'a [Type<'a>] {
        let (signature, unit) = (&function.func.signature, function.symbol.unit);
        if signature.type_parameters.is_empty() {
            return function.type_arguments;
        }

        let mut types =
            function.receiver.map_or(function.type_arguments.to_vec(), |receiver| arguments_of(receiver.ty));
        types.resize(signature.type_parameters.len(), Type::Unknown);
        for (param, arg) in signature.params.iter().zip(args) {
            // A packed `...T` has no type of its own.
            let packed = self.items(*arg).iter().map(|item| item.value.ty).find(|ty| ty.precision() > 0);
            let actual = match (arg.ty, packed) {
                (Type::Unknown, Some(element)) => Type::List(self.arena.alloc(element)),
                (ty, _) => ty,
            };
            self.infer(&param.ty, actual, &mut types);
        }
        for (position, core) in signature.type_parameters.iter().enumerate() {
            core.iter().for_each(|core| self.infer_from_constraint(core, unit, types[position], &mut types));
        }
        self.arena.alloc_slice_copy(&types)
    }

    /// Matches a parameter's type against that of its argument.
    fn infer(&self, declared: &'a Expr, actual: Type<'a>, types: &mut [Type<'a>]) {
        match (&declared.kind, actual.precision()) {
            (_, 0) => {}
            (ExprKind::TypeParameter(position), _) => {
                if let Some(open @ Type::Unknown) = types.get_mut(*position) {
                    *open = actual;
                }
            }
            (ExprKind::Unary(UnaryOp::Star, target), _) => self.infer(target, self.names.pointee(actual), types),
            (ExprKind::SliceType(element), _) => self.infer(element, self.names.element_types(actual).1, types),
            (ExprKind::MapType(key, value), _) => {
                let (actual_key, actual_value) = self.names.element_types(actual);
                self.infer(key, actual_key, types);
                self.infer(value, actual_value, types);
            }
            (ExprKind::Index(_, arguments), _) => {
                arguments
                    .iter()
                    .zip(arguments_of(actual))
                    .for_each(|(declared, actual)| self.infer(declared, actual, types));
            }
            _ => {}
        }
    }

    /// A constraint is spelt out, or has a name, as in `P PointerTo[T]`.
    fn infer_from_constraint(&self, core: &'a Expr, unit: Unit<'a>, actual: Type<'a>, types: &mut [Type<'a>]) {
        let ExprKind::Index(_, arguments) = &core.kind else { return self.infer(core, actual, types) };
        if let Form::Named(constraint) = self.names.form(Type::Written(core, unit))
            && let DeclKind::Type { core: Some(inner), .. } = &constraint.decl.kind
        {
            let mut of_constraint = vec![Type::Unknown; arguments.len()];
            self.infer(inner, actual, &mut of_constraint);
            arguments.iter().zip(of_constraint).for_each(|(declared, actual)| self.infer(declared, actual, types));
        }
    }
}

/// The `A` and `B` of `T[A, B]` or `*T[A, B]`.
fn arguments_of(ty: Type<'_>) -> Vec<Type<'_>> {
    match ty {
        Type::Pointer(target) => arguments_of(*target),
        Type::Instance((_, arguments)) => arguments.to_vec(),
        Type::Written(Expr { kind: ExprKind::Unary(UnaryOp::Star, target), .. }, unit) => {
            arguments_of(Type::Written(target, unit))
        }
        Type::Written(Expr { kind: ExprKind::Index(_, arguments), .. }, unit) => {
            arguments.iter().map(|argument| Type::Written(argument, unit)).collect()
        }
        _ => Vec::new(),
    }
}
