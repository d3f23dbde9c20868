//! Notes how flags and gates travel, and where they take effect.

use super::{At, Frame, Machine};
use crate::golang::{Expr, ExprKind};
use crate::program::{Copied, Form, Shape, Step, StepKind, Trail, Transfer, Use, UseKind, Value};

impl<'a> Machine<'a> {
    /// `value`, which `source` gave, as copied into a field, an entry or a parameter.
    pub(super) fn transfer(
        &mut self,
        frame: &Frame<'a>,
        at: At<'a>,
        source: &'a Expr,
        value: Value<'a>,
        kind: StepKind<'a>,
    ) -> Value<'a> {
        // A model's own copies are of no interest.
        if frame.caller.is_some() && !matches!(kind, StepKind::Entry { key: Some(_) }) {
            return value;
        }

        let carried = self.carried(value);
        let is_wiring = match value.shape {
            Shape::Func(_) | Shape::OneOf(_) => true,
            Shape::Struct(_) | Shape::Pointer(_) | Shape::Foreign(_) => match kind {
                StepKind::Argument { .. } => false,
                StepKind::Entry { key: Some(_) } => true,
                // Running code copies data without end, and two values with different trails never join to one of them.
                _ => self.is_wiring || !self.is_running(),
            },
            _ => false,
        };
        // The fields of a nested literal have each been noted on their own lines.
        let is_nested_literal = matches!(&source.kind, ExprKind::Composite { elements, .. } if !elements.is_empty());
        if !carried.has_inputs() && !is_wiring || is_nested_literal && carried.has_inputs() {
            return value;
        }
        let copied = match value.shape {
            _ if value.alternatives(self.arena).any(|one| one.function().is_some()) => Copied::Function,
            Shape::Struct(_) | Shape::Pointer(_) => Copied::Holder,
            _ if value.trail.has_inputs() => Copied::Setting,
            _ => Copied::Holder,
        };
        let step = &*self.arena.alloc(Step { site: at.site, kind, source: frame.source(source), copied });
        match kind {
            StepKind::Entry { key: Some(key) } if is_wiring && !carried.has_inputs() => {
                self.record.registrations.push((at, key))
            }
            _ if !carried.has_inputs() => {}
            StepKind::Field { owner, name }
                if !matches!(self.names.underlying(self.names.pointee(owner)), Form::Struct(..)) =>
            {
                self.note_use(at, UseKind::LibraryField(name), carried);
            }
            _ => self.record.transfers.push(Transfer { context: at.context, step, trail: carried }),
        }
        Value { trail: value.trail.then(self.arena, step), ..value }
    }

    /// The trail of the flags and gates that a copy of this value takes along.
    pub fn carried(&self, value: Value<'a>) -> Trail<'a> {
        self.carried_within(value, 6)
    }

    fn carried_within(&self, value: Value<'a>, depth: u32) -> Trail<'a> {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.spend(1)) else { return Trail::NONE };
        let of = |parts: &mut dyn Iterator<Item = Value<'a>>| {
            parts.fold(Trail::NONE, |all, part| all.and(self.arena, self.carried_within(part, depth)))
        };
        let inside = match value.shape {
            Shape::Struct(fields) => of(&mut fields.iter().map(|(_, field)| *field)),
            Shape::Items(items) => of(&mut items.iter().map(|item| item.value)),
            // A pointer to one setting is that setting; any other struct is an object with a life of its own.
            Shape::Pointer(place) => match self.heap.read(place) {
                target if !matches!(target.shape, Shape::Struct(_)) => of(&mut [target].into_iter()),
                target @ Value { shape: Shape::Struct([("Duration", _)]), .. } => of(&mut [target].into_iter()),
                _ => Trail::NONE,
            },
            _ => Trail::NONE,
        };
        if inside.has_inputs() { inside.and(self.arena, value.trail) } else { value.trail.if_from_input() }
    }

    pub(super) fn note_comparison(&self, left: Value<'a>, right: Value<'a>) {
        for (given, known) in [(left, right), (right, left)] {
            if let (Shape::Str(text), true) = (known.shape, self.is_wiring && !known.trail.has_inputs()) {
                let flags = given.trail.inputs().iter().filter_map(|input| input.flag());
                self.compared.borrow_mut().extend(flags.map(|flag| (text.text, flag)));
            }
        }
    }

    pub(super) fn note_condition(&mut self, frame: &Frame<'a>, condition: &'a Expr, trail: Trail<'a>) {
        if trail.has_inputs() {
            self.note_use(frame.at(condition), UseKind::Condition(frame.source(condition)), trail);
        }
    }

    pub fn note_use(&mut self, at: At<'a>, kind: UseKind<'a>, trail: Trail<'a>) {
        if trail.has_inputs() {
            self.record.uses.push(Use { context: at.context, site: at.site, kind, trail });
        }
    }
}
