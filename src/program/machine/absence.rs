//! Notes where code takes something that may not be there.

use super::select::Operand;
use super::{At, Frame, Machine};
use crate::golang::{Expr, ExprKind};
use crate::program::heap::{PathSegment, Place};
use crate::program::{NilUse, ObjectAction, Selection, Shape, Type, UnsetRead, Value};

impl<'a> Machine<'a> {
    /// `expr` selects from `operand`, or dereferences it.
    pub(super) fn note_if_nil(&mut self, frame: &Frame<'a>, expr: &'a Expr, operand: &'a Expr, value: Value<'a>) {
        if let Some(handle) = value.handle
            && matches!(handle.selection(), Some((_, Selection::Field(..))))
            && (matches!(value.ty, Type::Unknown) || value.ty.is_spelt_as_reference())
            && !matches!(value.shape, Shape::Pointer(_))
        {
            self.log(frame.at(expr), ObjectAction::Follow(handle, expr));
        }

        let Shape::OneOf(all) = value.shape else { return };
        // A condition that keeps an item out of a collection does not leave it nil there.
        let is_tested = matches!(operand.kind, ExprKind::Local(slot, _)
            if frame.not_nil.contains(&slot) || frame.optional_items.contains(&slot));
        if !is_tested && all.iter().any(|one| one.is_nil()) {
            self.record.nil_uses.push(NilUse { at: frame.at(operand), operand, value, member: expr.selected_name() });
        }
    }

    pub(super) fn note_if_unset(&mut self, at: At<'a>, selected: Operand<'a>, field: &'a str) {
        if selected.value.is_nil()
            && field.starts_with(char::is_uppercase)
            && let Some(Place { cell, path: [path @ .., PathSegment::Field(_)] }) = selected.place
        {
            self.record.unset_reads.push(UnsetRead { at, owner: Place { cell, path }, field });
        }
    }
}
