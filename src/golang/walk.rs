//! Visits the expressions of a declaration in source order, each before its parts.

use std::sync::Arc;

use itertools::Itertools;

use super::syntax::*;

/// Returns whether to go on into the parts of the expression.
type Visitor<'v, 'a> = &'v mut dyn FnMut(&'a Expr) -> bool;

impl Decl {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        match &self.kind {
            DeclKind::Func { func, .. } => func.walk(visit),
            DeclKind::Type { definition, .. } => definition.walk(visit),
            DeclKind::Value { ty, value, .. } => walk_all(ty.iter().chain(value), visit),
        }
    }

    /// The function that this is, and the function literals in it.
    pub fn funcs(&self) -> Vec<&Func> {
        let mut found = Vec::from_iter(self.func());
        self.walk(&mut |expr| {
            if let ExprKind::Func(func) = &expr.kind {
                found.push(func);
            }
            true
        });
        found
    }
}

impl Func {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        walk_signature(&self.signature, visit);
        walk_block(&self.body, visit);
    }

    /// Its statements at any depth, each before those within it. A function literal's are not among them.
    pub fn statements(&self) -> Vec<&Stmt> {
        let (mut found, mut next) = (Vec::from_iter(&self.body), 0);
        while let Some(statement) = found.get(next) {
            match statement {
                Stmt::If { then: first, otherwise: second, .. } | Stmt::For { update: first, body: second, .. } => {
                    found.extend(first.iter().chain(second));
                }
                Stmt::Switch { cases, .. } | Stmt::TypeSwitch { cases, .. } => {
                    found.extend(cases.iter().flat_map(|case| &case.body));
                }
                Stmt::Select { cases, .. } => found.extend(cases.iter().flatten()),
                Stmt::Range { body, .. } => found.extend(body),
                _ => {}
            }
            next += 1;
        }
        found
    }
}

impl Expr {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        use ExprKind::*;
        if !visit(self) {
            return;
        }
        match &self.kind {
            Local(..) | Name(_) | Nil | Bool(_) | Int(_) | Float(_) | Str(_) | LocalType(_) | TypeParameter(_)
            | Opaque => {}
            Select(inner, _)
            | Unary(_, inner)
            | SliceType(inner)
            | ArrayType { element: inner, .. }
            | ChanType(inner) => inner.walk(visit),
            Call { callee: first, args: rest, .. } | Index(first, rest) => {
                walk_all([&**first].into_iter().chain(rest), visit)
            }
            Slice { operand, low, high } => {
                walk_all([Some(&**operand), low.as_deref(), high.as_deref()].into_iter().flatten(), visit)
            }
            Assert { operand: left, ty: right } | Binary(_, left, right) | MapType(left, right) => {
                walk_all([&**left, right], visit)
            }
            Composite { ty, elements } => {
                let parts = elements.iter().flat_map(|element| element.key.iter().chain([&element.value]));
                walk_all(ty.as_deref().into_iter().chain(parts), visit);
            }
            Func(func) => func.walk(visit),
            FuncType(signature) => walk_signature(signature, visit),
            StructType(fields) | InterfaceType(fields) => walk_types(fields.iter().map(|field| &field.ty), visit),
        }
    }
}

fn walk_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>, visit: Visitor<'_, 'a>) {
    exprs.into_iter().for_each(|expr| expr.walk(visit));
}

fn walk_signature<'a>(signature: &'a Signature, visit: Visitor<'_, 'a>) {
    walk_types(signature.params.iter().chain(&signature.results).map(|param| &param.ty), visit);
}

/// The names in `a, b T` share one type, which is visited once.
fn walk_types<'a>(types: impl Iterator<Item = &'a Arc<Expr>>, visit: Visitor<'_, 'a>) {
    walk_all(types.map(|ty| &**ty).dedup_by(|a, b| a.span == b.span), visit);
}

fn existing(targets: &[AssignTarget]) -> impl Iterator<Item = &Expr> {
    targets.iter().filter_map(AssignTarget::existing)
}

fn walk_cases<'a>(subject: Option<&'a Expr>, cases: &'a [Case], visit: Visitor<'_, 'a>) {
    walk_all(subject, visit);
    for case in cases {
        walk_all(&case.tests, visit);
        walk_block(&case.body, visit);
    }
}

pub fn walk_block<'a>(block: &'a [Stmt], visit: Visitor<'_, 'a>) {
    for statement in block {
        match statement {
            Stmt::Expr(expr) | Stmt::Go(expr) | Stmt::Defer(expr) => expr.walk(visit),
            Stmt::Assign { targets, ty, values } => walk_all(existing(targets).chain(ty).chain(values), visit),
            Stmt::Update { target: left, value, .. } | Stmt::Send { channel: left, value } => {
                walk_all([left, value], visit)
            }
            Stmt::Return { values, .. } => walk_all(values, visit),
            Stmt::If { condition, then, otherwise } => {
                condition.walk(visit);
                walk_block(then, visit);
                walk_block(otherwise, visit);
            }
            Stmt::Switch { subject, cases, .. } => walk_cases(subject.as_ref(), cases, visit),
            Stmt::TypeSwitch { subject, cases, .. } => walk_cases(Some(subject), cases, visit),
            Stmt::Select { cases, .. } => cases.iter().for_each(|case| walk_block(case, visit)),
            Stmt::For { condition, update, body, .. } => {
                walk_all(condition, visit);
                walk_block(update, visit);
                walk_block(body, visit);
            }
            Stmt::Range { targets, over, body, .. } => {
                walk_all(existing(targets).chain([over]), visit);
                walk_block(body, visit);
            }
            Stmt::Break(_) | Stmt::Continue(_) | Stmt::Fallthrough | Stmt::Goto { .. } => {}
        }
    }
}
