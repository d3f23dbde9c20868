//! The text that a constant expression stands for. The interpreter reads neither libraries nor generated code, and
//! that is where API groups are named.

use crate::golang::{DeclKind, Expr, ExprKind};
use crate::program::{Resolver, Symbol, Unit};

/// How many names and fields are followed.
const STEP_LIMIT: usize = 16;

#[derive(Clone, Copy)]
pub struct Written<'r, 'a> {
    pub names: &'r Resolver<'a>,
    pub unit: Unit<'a>,
    pub expr: &'a Expr,
}

impl<'a> Written<'_, 'a> {
    pub fn text(self) -> Option<String> {
        if let ExprKind::Str(text) = &self.literal(STEP_LIMIT)?.expr.kind { Some(text.to_string()) } else { None }
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.literal(STEP_LIMIT)?.element(name)
    }

    fn element(self, name: &str) -> Option<Self> {
        let ExprKind::Composite { elements, .. } = &self.expr.kind else { return None };
        let element = elements.iter().find(|element| element.key.as_ref().and_then(Expr::identifier) == Some(name))?;
        Some(Self { expr: &element.value, ..self })
    }

    fn literal(self, steps: usize) -> Option<Self> {
        let steps = steps.checked_sub(1)?;
        let next = match &self.expr.kind {
            ExprKind::Name(name) => self.value_of(self.names.declared_in(&self.unit.package.import_path, name)?)?,
            ExprKind::Select(owner, name) => match self.names.import(self.unit, owner) {
                Some(package) => self.value_of(self.names.declared_in(package, name)?)?,
                None => Self { expr: owner, ..self }.literal(steps)?.element(name)?,
            },
            _ => return Some(self),
        };
        next.literal(steps)
    }

    fn value_of(self, symbol: Symbol<'a>) -> Option<Self> {
        let DeclKind::Value { value: Some(expr), .. } = &symbol.decl.kind else { return None };
        Some(Self { unit: symbol.unit, expr, ..self })
    }
}
