//! What the condition behind a guard says, read from its syntax.

use crate::golang::{AssignTarget, BinaryOp, Decl, Expr, ExprKind, Stmt, UnaryOp};
use crate::program::{ExprInDecl, Guard};

pub struct GuardTest<'a> {
    pub expr: &'a Expr,
    /// The declaration in which it stands.
    pub decl: &'a Decl,
    holds: bool,
}

impl<'a> GuardTest<'a> {
    pub fn of(guard: &Guard<'a>) -> Option<Self> {
        let ExprInDecl { expr, decl } = guard.syntax?;
        Some(Self { expr, decl, holds: guard.holds })
    }

    /// The expressions that cannot be nil on the way that execution took.
    pub fn not_nil(&self) -> Vec<&'a Expr> {
        not_nil(self.expr, self.holds)
    }

    /// Whether it reads a field of exactly this name.
    pub fn reads_field(&self, field: &str) -> bool {
        self.has_part(|part| matches!(&part.kind, ExprKind::Select(_, name) if &**name == field))
    }

    /// Whether a variable is one of the booleans that it joins, as `ok` is in `ok && x > 0`.
    pub fn tests_a_variable(&self) -> bool {
        tests_a_variable(self.expr)
    }

    /// Where the variables in it are given their values.
    pub fn lines_of_assignments(&self) -> Vec<u32> {
        let is_tested = |target: &AssignTarget| match target {
            AssignTarget::New(slot) | AssignTarget::Existing(Expr { kind: ExprKind::Local(slot, _), .. }) => {
                self.has_part(|part| matches!(part.kind, ExprKind::Local(other, _) if other == *slot))
            }
            _ => false,
        };

        let statements = self.decl.funcs().into_iter().flat_map(|func| func.statements());
        let values = statements.filter_map(|statement| match statement {
            Stmt::Assign { targets, values, .. } if targets.iter().any(is_tested) => values.first(),
            _ => None,
        });
        values.map(|value| value.span.line).collect()
    }

    fn has_part(&self, is_wanted: impl Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.expr.walk(&mut |part| {
            is_found |= is_wanted(part);
            !is_found
        });
        is_found
    }
}

fn not_nil(condition: &Expr, holds: bool) -> Vec<&Expr> {
    match (&condition.kind, holds) {
        (ExprKind::Unary(UnaryOp::Not, inner), _) => not_nil(inner, !holds),
        (ExprKind::Binary(BinaryOp::And, left, right), true) | (ExprKind::Binary(BinaryOp::Or, left, right), false) => {
            [not_nil(left, holds), not_nil(right, holds)].concat()
        }
        (ExprKind::Binary(BinaryOp::NotEqual, left, right), true)
        | (ExprKind::Binary(BinaryOp::Equal, left, right), false) => match (&left.kind, &right.kind) {
            (_, ExprKind::Nil) => vec![left],
            (ExprKind::Nil, _) => vec![right],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn tests_a_variable(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Local(..) => true,
        ExprKind::Unary(UnaryOp::Not, inner) => tests_a_variable(inner),
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
            tests_a_variable(left) || tests_a_variable(right)
        }
        _ => false,
    }
}
