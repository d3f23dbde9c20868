//! The places where a declaration names a field: in a selection, or in a struct's literal.

use std::cell::LazyCell;
use std::ptr;

use super::locals::Locals;
use super::selection::listed;
use super::usage::Usages;
use super::{FieldUsage, Selected, StaticType, TypeChecker};
use crate::golang::{Element, Expr, ExprKind, Span};
use crate::program::Symbol;
use crate::source::Citation;

pub struct FieldMention<'a> {
    pub name: &'a str,
    pub selected: Selected<'a>,
    pub span: Span,
    pub usage: FieldUsage,
}

impl FieldMention<'_> {
    /// Whether it names the field that is declared there under this name.
    pub fn is_of(&self, name: &str, at: &Citation) -> bool {
        matches!(self.selected, Selected::Field(field, unit) if self.name == name && unit.file.cite(field.line) == *at)
    }
}

impl<'a> TypeChecker<'a> {
    /// Those whose name `is_sought` takes, in source order. A literal without keys mentions each of its fields, and is
    /// looked at only if `reads_unkeyed`.
    pub fn field_mentions(
        &self,
        symbol: Symbol<'a>,
        is_sought: impl Fn(&str) -> bool,
        reads_unkeyed: bool,
    ) -> Vec<FieldMention<'a>> {
        let locals = LazyCell::new(|| Locals::new(symbol));
        let usages = LazyCell::new(|| Usages::new(self, &locals));
        let (mut found, mut callee) = (Vec::new(), ptr::null());

        symbol.decl.walk(&mut |expr| {
            match &expr.kind {
                ExprKind::Call { callee: next, .. } => callee = &**next,
                ExprKind::Select(operand, name)
                    if is_sought(name) && self.names.import(symbol.unit, operand).is_none() =>
                {
                    let selected = self.select(self.type_of(&locals, operand), name).0;
                    // What is called is a method, or a function in a field. No API object has one of those.
                    let is_call_of_unknown = ptr::eq(expr, callee) && matches!(selected, Selected::Unknown);
                    if matches!(selected, Selected::Field(..) | Selected::Unknown) && !is_call_of_unknown {
                        found.push(FieldMention { name, selected, span: expr.span, usage: usages.of(expr) });
                    }
                }
                ExprKind::Composite { elements, .. } => {
                    let may_name_one = |element: &Element| match &element.key {
                        Some(key) => key.identifier().is_some_and(&is_sought),
                        None => reads_unkeyed,
                    };
                    if elements.iter().any(may_name_one) {
                        found.extend(self.in_literal(&locals, expr, elements).filter(|found| is_sought(found.name)));
                    }
                }
                _ => {}
            }
            true
        });
        found
    }

    fn in_literal(
        &self,
        locals: &Locals<'a>,
        literal: &'a Expr,
        elements: &'a [Element],
    ) -> impl Iterator<Item = FieldMention<'a>> {
        let ty = self.underlying(self.pointee(self.type_of(locals, literal)));

        elements.iter().enumerate().filter_map(move |(position, Element { key, value })| {
            let name = match (key, &ty) {
                (Some(key), _) => key.identifier()?,
                (None, StaticType::Struct(fields, _)) => &fields.get(position)?.name,
                (None, _) => return None,
            };
            let selected = if let StaticType::Unknown = ty { Selected::Unknown } else { listed(&ty, name)?.0 };

            let span = key.as_ref().unwrap_or(value).span;
            Some(FieldMention { name, selected, span, usage: FieldUsage::given(value) })
        })
    }
}
