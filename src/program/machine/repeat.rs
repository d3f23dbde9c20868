//! Loops.

use std::ops::Range;
use std::ptr;

use log::debug;
use rustc_hash::FxHashSet;

use super::control::Jump;
use super::frame::Round;
use super::{Frame, Machine};
use crate::golang::{AssignTarget, Expr, ExprKind, Func, Slot, Stmt};
use crate::program::heap::Place;
use crate::program::{Form, Item, Selection, Shape, Site, Value};

/// A loop that is still going after this many rounds is taken to be of unknown length.
pub const ROUND_LIMIT: usize = 256;
/// How many rounds of such a loop may each bring up further functions.
const WORK_LIST_LIMIT: usize = 8;

#[derive(Clone, Copy)]
pub struct ForLoop<'a> {
    pub label: Option<&'a str>,
    pub declared: &'a Range<Slot>,
    pub condition: Option<&'a Expr>,
    pub update: &'a [Stmt],
    pub body: &'a [Stmt],
}

#[derive(Clone, Copy)]
pub struct RangeLoop<'a> {
    pub label: Option<&'a str>,
    pub targets: &'a [AssignTarget],
    pub over: &'a Expr,
    pub body: &'a [Stmt],
}

impl<'a> Machine<'a> {
    pub(super) fn for_loop(&mut self, frame: &mut Frame<'a>, repeated: ForLoop<'a>) {
        self.jump_target(frame, Jump::Break, repeated.label, |this, frame| {
            if this.run_known_rounds(frame, repeated) {
                return;
            }
            this.run_unknown_rounds(frame, repeated);
        });
    }

    /// One round stands for them all, unless it leaves functions in a variable for the next, as a work list does.
    fn run_unknown_rounds(&mut self, frame: &mut Frame<'a>, repeated: ForLoop<'a>) {
        let at = frame.at_line(repeated.condition.map_or(frame.symbol.decl.line, |condition| condition.span.line));
        debug!("{}: the number of rounds of a loop is not known, so what it changes is uncertain", at.site);

        let variables = frame.slots.clone();
        let mut seen = FxHashSet::default();
        for _ in 0..WORK_LIST_LIMIT {
            let mark = self.heap.mark();
            self.some_rounds(frame, |this, frame| this.round_if_it_holds(frame, repeated));

            let known = seen.len();
            for cell in self.heap.written_since(mark).filter(|cell| variables.contains(cell)) {
                self.collect_functions(self.heap.read(Place::whole(cell)), &mut seen);
            }
            if seen.len() == known || self.is_dead {
                return;
            }
        }

        self.note_unresolved(at, format!("this loop was followed for only {WORK_LIST_LIMIT} rounds"));
    }

    /// The functions that `value` is, or has in its fields, or that its items are or have.
    fn collect_functions(&self, value: Value<'a>, found: &mut FxHashSet<*const Func>) {
        let targets = |value: Value<'a>| value.alternatives(self.arena).map(|one| self.pointee(one));
        for target in targets(value) {
            let items = self.items(target).iter().flat_map(|item| targets(item.value));
            for holder in items.chain([target]) {
                let fields = holder.fields().iter().flat_map(|(_, field)| field.alternatives(self.arena));
                found.extend(fields.chain([holder]).filter_map(|one| Some(ptr::from_ref(one.function()?.func))));
            }
        }
    }

    fn round_if_it_holds(&mut self, frame: &mut Frame<'a>, repeated: ForLoop<'a>) {
        let Some(condition) = repeated.condition else { return self.for_round(frame, repeated) };
        let test = self.eval(frame, condition);
        self.branch(frame, condition, test, &mut |this, frame, holds| {
            if holds {
                this.for_round(frame, repeated)
            }
        });
    }

    /// Runs the rounds that surely come, and says whether the loop ended with them.
    fn run_known_rounds(&mut self, frame: &mut Frame<'a>, repeated: ForLoop<'a>) -> bool {
        let forks = self.forks;
        for _ in 0..if self.is_running() { 0 } else { ROUND_LIMIT } {
            let goes_on = match repeated.condition {
                Some(condition) => self.eval(frame, condition).decided(),
                // Only a `break` ends it, and that is sure only while every branch is.
                None => (self.forks == forks).then_some(true),
            };
            match goes_on {
                _ if self.is_dead => return true,
                Some(true) => self.for_round(frame, repeated),
                Some(false) => return true,
                None => break,
            }
        }
        false
    }

    fn for_round(&mut self, frame: &mut Frame<'a>, repeated: ForLoop<'a>) {
        self.jump_target(frame, Jump::Continue, repeated.label, |this, frame| this.block(frame, repeated.body));

        if !self.is_running() {
            for slot in repeated.declared.clone() {
                let cell = &mut frame.slots[slot as usize];
                *cell = self.heap.allocate(self.heap.read(Place::whole(*cell)));
            }
        }
        self.block(frame, repeated.update);
    }

    /// Stands for any number of rounds, none included.
    fn some_rounds(&mut self, frame: &mut Frame<'a>, round: impl Fn(&mut Self, &mut Frame<'a>)) {
        self.optionally(frame, |this, frame| this.in_running_mode(|this| round(this, frame)));
    }

    pub(super) fn optionally(&mut self, frame: &mut Frame<'a>, mut run: impl FnMut(&mut Self, &mut Frame<'a>)) {
        self.fork(frame, 2, &mut |this, frame, arm| {
            if arm == 0 {
                run(this, frame)
            }
        });
    }

    pub(super) fn range_loop(&mut self, frame: &mut Frame<'a>, range: RangeLoop<'a>) {
        let collection = self.eval(frame, range.over);
        if self.was_given_no_functions(frame, range.over, collection) {
            return;
        }

        let is_function = collection.alternatives(self.arena).any(|one| one.function().is_some());
        self.jump_target(frame, Jump::Break, range.label, |this, frame| match is_function {
            true => this.range_over_function(frame, range, collection),
            false => this.range_over_items(frame, range, collection),
        });
    }

    /// Whether `list` is an unset field of a local struct, and would hold functions. To running code an empty list may
    /// have been filled from outside, but functions are not decoded from anywhere.
    fn was_given_no_functions(&self, frame: &Frame<'a>, expr: &'a Expr, list: Value<'a>) -> bool {
        let (Shape::Zero, ExprKind::Select(owner, _)) = (list.shape, &expr.kind) else { return false };
        let ExprKind::Local(slot, _) = owner.kind else { return false };
        let owner = self.heap.read(Place::whole(frame.slots[slot as usize]));
        // During the wiring, nothing runs yet that could fill it behind a pointer.
        let owner = if self.is_wiring { self.pointee(owner) } else { owner };
        // An empty `...T` goes by the type of its elements.
        let is_of_functions = self.names.holds_functions(list.ty) || self.names.spells_a_function(list.ty);
        matches!(owner.shape, Shape::Struct(_)) && is_of_functions
    }

    pub(super) fn round(&mut self, frame: &mut Frame<'a>, range: RangeLoop<'a>, key: Value<'a>, element: Value<'a>) {
        for (target, value) in range.targets.iter().zip([key, element]) {
            self.store(frame, target, value, None);
        }
        self.jump_target(frame, Jump::Continue, range.label, |this, frame| this.block(frame, range.body));
    }

    fn range_over_items(&mut self, frame: &mut Frame<'a>, range: RangeLoop<'a>, collection: Value<'a>) {
        let content = self.steps_of(collection, frame.at(range.over).site).unwrap_or_else(|| self.content(collection));
        let (list, content) = (content.as_items().unwrap_or_default(), self.condensed(content));
        self.note_condition(frame, range.over, content.trail);
        let collection = self.with_handle_if_empty(collection, range.over);
        let (key_type, element_type) = self.names.element_types(collection.ty);

        let items = content.as_items().unwrap_or_default();
        let mut positions_are_known = content.is_certain;
        for (index, &item) in items.iter().enumerate() {
            positions_are_known &= !item.is_open;
            let position = Value::new(if positions_are_known { Shape::Int(index as i64) } else { Shape::Unknown });
            let key = item.key.map_or(position, |key| key.certain_if(content.is_certain)).declared_as(key_type);
            let element = self.taken(item).part_of(self.arena, content).declared_as(element_type);
            let (key, element) = self.taken_from_object(collection, key, element);
            let has_own_position = positions_are_known && item.is_sure;
            let visit = |this: &mut Self, frame: &mut Frame<'a>| {
                let (outer, outer_rounds) = (frame.optional_items.len(), frame.rounds.len());
                if let ([AssignTarget::New(index), ..], None, false) = (range.targets, item.key, has_own_position) {
                    frame.rounds.push(Round { index: *index, list, element });
                }
                if !item.is_sure {
                    this.guard(frame, range.over, Value::UNKNOWN, true);
                    if let [_, AssignTarget::New(slot)] = range.targets {
                        frame.optional_items.push(*slot);
                    }
                }
                this.last_taken = frame.caller.map(|_| item.site);
                this.round(frame, range, key, element);
                frame.optional_items.truncate(outer);
                frame.rounds.truncate(outer_rounds);
            };

            match item.is_sure && content.is_certain {
                _ if self.is_dead => return,
                true => visit(self, frame),
                false if item.is_open || !content.is_certain => self.some_rounds(frame, visit),
                false => self.optionally(frame, visit),
            }
            positions_are_known &= item.is_sure;
        }

        // Known items are uncertain values here, so they already take every way that a further one could.
        if content.as_items().is_none() || items.is_empty() && !content.is_certain {
            debug!("{}: the items of `{}` are not known", frame.at(range.over).site, frame.source(range.over));
            let element = content.with_handle(None).any_element(self.arena).declared_as(element_type);
            // A channel gives one value, and so may a library's iterator.
            let gives_one = match self.names.underlying(collection.ty) {
                Form::Channel(_) => true,
                form => matches!(form, Form::Library { package: "iter", name: "Seq" }),
            };
            let key = if gives_one { element } else { Value::unknown(key_type) };
            let (key, element) = self.taken_from_object(collection, key, element);
            self.some_rounds(frame, |this, frame| this.round(frame, range, key, element));
        }
    }

    /// `list[index]`, if `index` is the variable of a loop over `list`.
    pub(super) fn element_of_round(&self, frame: &Frame<'a>, list: Value<'a>, index: &Expr) -> Option<Value<'a>> {
        let ExprKind::Local(slot, _) = index.kind else { return None };
        let is_of_index = |round: &&Round<'a>| round.index == slot && !frame.symbol.decl.reassigned[slot as usize];
        let round = frame.rounds.iter().find(is_of_index)?;
        ptr::eq(self.content(list).as_items()?, round.list).then_some(round.element)
    }

    fn taken_from_object(&self, collection: Value<'a>, key: Value<'a>, element: Value<'a>) -> (Value<'a>, Value<'a>) {
        let is_list = || matches!(self.names.underlying(collection.ty), Form::List(_));
        let has_keys = self.handle_of(collection).is_some() && !is_list();
        let key = if has_keys { key.selected_from(self.arena, collection, Selection::AnyKey) } else { key };
        (key, element.selected_from(self.arena, collection, Selection::AnyElement))
    }

    /// What a loop over a known number or string goes through, as a list.
    fn steps_of(&self, over: Value<'a>, site: Site<'a>) -> Option<Value<'a>> {
        let (arena, int) = (self.arena, |number: usize| Value::new(Shape::Int(number as i64)));
        let steps: Vec<_> = match over.shape {
            _ if !over.is_certain || self.is_running() => return None,
            Shape::Int(count) if count <= ROUND_LIMIT as i64 => {
                vec![Item::element(Value::UNKNOWN, site); count.max(0) as usize]
            }
            // Text that was converted to bytes or runes has other positions.
            Shape::Str(text) if text.is_complete && text.text.len() <= ROUND_LIMIT && text.text.is_ascii() => {
                text.text.bytes().map(|byte| Item::element(int(byte.into()), site)).collect()
            }
            _ => return None,
        };
        Some(Value::from_items(arena, steps.into_iter().map(|step| &*arena.alloc(step))).derived_from(arena, &[over]))
    }
}
