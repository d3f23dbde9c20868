//! Notes where code takes something that may not be there.

use super::select::Operand;
use super::{At, Frame, Machine};
use crate::golang::{Expr, ExprKind};
use crate::program::heap::{PathSegment, Place};
use crate::program::{NilUse, Shape, UnsetRead, Value};

impl<'a> Machine<'a> {
    pub(super) fn note_if_nil(
        &mut self,
        frame: &Frame<'a>,
        operand: &'a Expr,
        value: Value<'a>,
        member: Option<&'a str>,
    ) {
        let Shape::OneOf(all) = value.shape else { return };
        let is_tested = matches!(operand.kind, ExprKind::Local(slot, _) if frame.not_nil.contains(&slot));
        if !is_tested && all.iter().any(|one| one.is_nil()) {
            self.record.nil_uses.push(NilUse { at: frame.at(operand), operand, value, member });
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
