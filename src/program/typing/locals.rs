//! Where the variables of one declaration, and its literals without a type, get their types from.

use std::cell::RefCell;
use std::ptr;

use rustc_hash::FxHashMap;

use super::{StaticType, TypeScope};
use crate::golang::{AssignTarget, Case, Element, Expr, ExprKind, Slot, Stmt, walk_block};
use crate::program::Symbol;

#[derive(Clone, Copy)]
pub(super) enum TypeSource<'a> {
    Declared(&'a Expr),
    /// One of the results of an expression, by its position.
    Result(&'a Expr, usize),
    /// The key (0) or the element (1) of what is ranged over.
    Ranged(&'a Expr, usize),
    /// The key (0) or the element (1) of the literal that it stands in.
    Enclosing(&'a Expr, usize),
    Receiver,
}

pub(super) struct Locals<'a> {
    pub symbol: Symbol<'a>,
    pub scope: TypeScope<'a>,
    variables: FxHashMap<Slot, TypeSource<'a>>,
    /// For what gets its type from where it stands: a literal, or the variable of a type switch within one case.
    by_place: FxHashMap<*const Expr, TypeSource<'a>>,
    pub known: RefCell<FxHashMap<Slot, StaticType<'a>>>,
}

impl<'a> Locals<'a> {
    pub fn new(symbol: Symbol<'a>) -> Self {
        let (variables, by_place, known) = Default::default();
        let mut locals = Self { symbol, scope: scope_within(symbol), variables, by_place, known };

        let receiver = symbol.decl.receiver().and_then(|receiver| receiver.slot);
        locals.variables.extend(receiver.map(|slot| (slot, TypeSource::Receiver)));
        for func in symbol.decl.funcs() {
            let params = func.signature.params.iter().chain(&func.signature.results);
            locals.variables.extend(params.filter_map(|param| Some((param.slot?, TypeSource::Declared(&param.ty)))));
            func.statements().into_iter().for_each(|statement| locals.add_statement(statement));
        }

        symbol.decl.walk(&mut |expr| {
            if let ExprKind::Composite { elements, .. } = &expr.kind {
                locals.add_elements(expr, elements);
            }
            true
        });
        locals
    }

    pub fn of_variable(&self, slot: Slot) -> Option<TypeSource<'a>> {
        self.variables.get(&slot).copied()
    }

    pub fn by_place(&self, expr: &Expr) -> Option<TypeSource<'a>> {
        self.by_place.get(&ptr::from_ref(expr)).copied()
    }

    fn add_statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign { targets, ty: Some(ty), .. } => self.declare(targets, |_| Some(TypeSource::Declared(ty))),
            Stmt::Assign { targets, values, .. } => self.declare(targets, |position| match &**values {
                [only] => Some(TypeSource::Result(only, position)),
                _ => Some(TypeSource::Result(values.get(position)?, 0)),
            }),
            Stmt::Range { targets, over, .. } => {
                self.declare(targets, |position| Some(TypeSource::Ranged(over, position)));
            }
            Stmt::TypeSwitch { subject, alias: Some(alias), cases, .. } => {
                self.variables.insert(*alias, TypeSource::Result(subject, 0));
                cases.iter().for_each(|case| self.narrow(*alias, case));
            }
            _ => {}
        }
    }

    fn declare(&mut self, targets: &[AssignTarget], source: impl Fn(usize) -> Option<TypeSource<'a>>) {
        for (position, target) in targets.iter().enumerate() {
            if let (AssignTarget::New(slot), Some(source)) = (target, source(position)) {
                self.variables.insert(*slot, source);
            }
        }
    }

    /// In a case with just one type, the variable has that type.
    fn narrow(&mut self, alias: Slot, case: &'a Case) {
        let [ty] = &*case.tests else { return };
        walk_block(&case.body, &mut |expr| {
            if matches!(expr.kind, ExprKind::Local(slot, _) if slot == alias) && !matches!(ty.kind, ExprKind::Nil) {
                self.by_place.insert(expr, TypeSource::Declared(ty));
            }
            true
        });
    }

    fn add_elements(&mut self, literal: &'a Expr, elements: &'a [Element]) {
        for Element { key, value } in elements {
            for (position, part) in [key.as_ref(), Some(value)].into_iter().enumerate() {
                if let Some(elided @ Expr { kind: ExprKind::Composite { ty: None, .. }, .. }) = part {
                    self.by_place.insert(elided, TypeSource::Enclosing(literal, position));
                }
            }
        }
    }
}

/// Within a generic function, a type parameter has the structure that its constraint gives it.
fn scope_within(symbol: Symbol<'_>) -> TypeScope<'_> {
    let plain = TypeScope::plain(symbol.unit);
    let cores = symbol.decl.func().into_iter().flat_map(|func| &func.signature.type_parameters);
    let arguments = cores.map(|core| core.as_ref().map_or(StaticType::Unknown, |core| plain.written(core)));

    TypeScope { unit: symbol.unit, arguments: arguments.collect() }
}
