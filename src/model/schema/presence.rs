//! Code that sees to it that an optional field is set.

use itertools::Itertools;

use super::uses::VALIDATION;
use crate::golang::{BinaryOp, Expr, ExprKind, Stmt, walk_block};
use crate::model::Checkout;
use crate::model::facts::Declared;
use crate::program::{FieldMention, FieldUsage, Meaning, Resolver, Symbol, TypeChecker};

impl Checkout<'_> {
    /// Whether the package that declares a field gives it a default, or a validation in one of the packages `readers`
    /// refuses an object without it.
    pub fn ensures<'r>(&self, field: &'r Declared, readers: impl Iterator<Item = &'r str>) -> bool {
        let checker = TypeChecker::new(Resolver::new(self.program));
        let signs = [" == nil", " = cmp.Or("].map(|sign| format!(".{}{sign}", field.name()));
        let folders =
            readers.chain([field.id.folder.as_str()]).unique().filter(|folder| !folder.starts_with("vendor/"));
        let units = folders.flat_map(|folder| self.program.package(folder).units());
        let mut functions =
            units.flat_map(|unit| unit.symbols_where(|text| signs.iter().any(|sign| text.contains(sign))));

        functions.any(|function| {
            let mentions = checker.field_mentions(function, |name| name == field.name(), false);
            mentions.iter().filter(|mention| mention.is_of(field.name(), &field.at)).any(|mention| {
                mention.usage == FieldUsage::Defaulted && function.folder() == field.id.folder
                    || is_demanded(&checker.names, function, mention)
            })
        })
    }
}

/// As in `if spec.Target == nil { return field.Required(path, "") }`.
fn is_demanded<'a>(names: &Resolver<'a>, function: Symbol<'a>, mention: &FieldMention) -> bool {
    let mut statements = function.decl.funcs().into_iter().flat_map(|func| func.statements());
    statements.any(|statement| {
        matches!(statement, Stmt::If { condition, then, .. }
            if holds_if_nil(condition, mention) && makes_validation_error(names, function, then))
    })
}

fn holds_if_nil(condition: &Expr, mention: &FieldMention) -> bool {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::Equal, left, right) => {
            left.span == mention.span && matches!(right.kind, ExprKind::Nil)
        }
        ExprKind::Binary(BinaryOp::Or, left, right) => holds_if_nil(left, mention) || holds_if_nil(right, mention),
        _ => false,
    }
}

fn makes_validation_error<'a>(names: &Resolver<'a>, function: Symbol<'a>, block: &'a [Stmt]) -> bool {
    let mut is_found = false;
    walk_block(block, &mut |expr| {
        is_found |= matches!(names.meaning(function.unit, expr), Some(Meaning::Library { package: VALIDATION, .. }));
        !is_found
    });
    is_found
}
