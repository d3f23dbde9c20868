//! Statements that do not branch.

use log::debug;

use super::control::Jump;
use super::repeat::{ForLoop, RangeLoop};
use super::select::Operand;
use super::{Frame, Machine};
use crate::golang::{AssignTarget, Expr, ExprKind, Stmt, UnaryOp};
use crate::program::{Call, ListAssignment, Shape, StepKind, Type, Value};

impl<'a> Machine<'a> {
    pub(super) fn block(&mut self, frame: &mut Frame<'a>, block: &'a [Stmt]) {
        for statement in block {
            if self.is_dead || !self.take_step(frame.at_line(frame.symbol.decl.line)) {
                return;
            }
            self.statement(frame, statement);
        }
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(expr) => _ = self.eval(frame, expr),
            Stmt::Go(call) => self.go(frame, call),
            Stmt::Defer(call) => {
                let prepared = self.prepare(frame, call);
                frame.deferred.extend(prepared);
            }
            Stmt::Assign { targets, ty, values } => self.assignment(frame, targets, ty.as_ref(), values),
            Stmt::Update { target, op, value } => {
                let (old, change) = (self.eval(frame, target), self.eval(frame, value));
                let new = self.binary(*op, old, change, frame.at(target).site);
                self.assign(frame, target, new, value);
            }
            Stmt::Send { channel, value } => {
                _ = (self.eval(frame, channel), self.eval(frame, value));
                self.record.sends_on_a_channel = true;
            }
            Stmt::Return { values, .. } => self.return_statement(frame, values),
            Stmt::If { condition, then, otherwise } => {
                let test = self.eval(frame, condition);
                self.branch(frame, condition, test, &mut |this, frame, holds| {
                    this.block(frame, if holds { then } else { otherwise })
                });
            }
            Stmt::Switch { label, subject, cases } => self.switch(frame, label.as_deref(), subject.as_ref(), cases),
            Stmt::TypeSwitch { label, subject, alias, cases } => {
                self.type_switch(frame, label.as_deref(), subject, *alias, cases)
            }
            Stmt::Select { label, cases } => self.jump_target(frame, Jump::Break, label.as_deref(), |this, frame| {
                this.fork(frame, cases.len(), &mut |this, frame, arm| this.block(frame, &cases[arm]));
            }),
            Stmt::For { label, declared, condition, update, body } => self.for_loop(
                frame,
                ForLoop { label: label.as_deref(), declared, condition: condition.as_ref(), update, body },
            ),
            Stmt::Range { label, targets, over, body } => {
                self.range_loop(frame, RangeLoop { label: label.as_deref(), targets, over, body })
            }
            Stmt::Break(label) => self.jump(frame, Jump::Break, label.as_deref()),
            Stmt::Continue(label) => self.jump(frame, Jump::Continue, label.as_deref()),
            Stmt::Fallthrough => {}
            Stmt::Goto { line } => self.note_skipped_code(frame.at_line(*line), "`goto` is not followed"),
        }
    }

    fn go(&mut self, frame: &mut Frame<'a>, call: &'a Expr) {
        let Some(prepared) = self.prepare(frame, call) else { return };
        if self.is_running() {
            return self.at_any_time(|this| _ = this.run_prepared(&prepared));
        }
        if self.is_wiring && self.is_awaited(frame, prepared.callee) {
            self.run_prepared(&prepared);
            return;
        }

        let (at, args) = (prepared.at, self.arena.alloc_slice_copy(&prepared.args));
        self.preview(at, prepared.callee, args);
        self.record.goroutines.push(Call {
            context: at.context,
            site: at.site,
            callee: prepared.callee,
            args,
            target: None,
        });
    }

    /// Whether a goroutine ends by sending its result, or this function has just added to a `sync.WaitGroup`. The
    /// wiring goes on from the end of such a goroutine.
    fn is_awaited(&self, frame: &Frame<'a>, goroutine: Value<'a>) -> bool {
        let own = self.record.library_calls.iter().rev().filter(|call| call.context.activation == frame.activation);
        goroutine.function().is_some_and(|function| matches!(function.func.body.last(), Some(Stmt::Send { .. })))
            || own.take(4).any(|call| (call.term.package, call.term.name) == ("sync", "Add"))
    }

    fn assignment(
        &mut self,
        frame: &mut Frame<'a>,
        targets: &'a [AssignTarget],
        ty: Option<&'a Expr>,
        exprs: &'a [Expr],
    ) {
        let values = match (exprs, targets.len()) {
            ([], count) => vec![Value::NIL; count],
            ([Expr { kind: ExprKind::Index(base, indices), .. }], 2) => {
                let (element, is_there) = self.index_expr(frame, base, indices, false);
                self.log_read(frame.at(base), element.value);
                vec![element.value, is_there]
            }
            ([Expr { kind: ExprKind::Assert { operand, ty }, .. }], 2) => {
                let value = self.eval(frame, operand);
                self.try_assertion(value, frame.written(ty)).into()
            }
            ([only], count @ 2..) => {
                let value = self.eval(frame, only);
                let is_call = matches!(only.kind, ExprKind::Call { .. });
                (0..count)
                    .map(|index| if is_call || index == 0 { value.result(index) } else { Value::UNKNOWN })
                    .collect()
            }
            _ => self.eval_all(frame, exprs),
        };

        let ty = ty.map_or(Type::Unknown, |ty| frame.written(ty));
        for (index, (target, value)) in targets.iter().zip(values).enumerate() {
            self.store(frame, target, value.declared_as(ty), exprs.get(index).or(exprs.first()));
        }
    }

    pub(super) fn store(
        &mut self,
        frame: &mut Frame<'a>,
        target: &'a AssignTarget,
        value: Value<'a>,
        source: Option<&'a Expr>,
    ) {
        match target {
            AssignTarget::New(slot) => frame.slots[*slot as usize] = self.heap.allocate(self.bound(value)),
            AssignTarget::Existing(target) => self.assign(frame, target, value, source.unwrap_or(target)),
            AssignTarget::Discard => {}
        }
    }

    pub(super) fn assign(&mut self, frame: &mut Frame<'a>, target: &'a Expr, value: Value<'a>, source: &'a Expr) {
        let at = frame.at(target);
        match &target.kind {
            ExprKind::Select(base, name) if self.names.import(frame.unit(), base).is_none() => {
                let base = self.operand(frame, base, false);
                let value = self.transfer(frame, at, source, value, StepKind::Field { owner: base.value.ty, name });
                if let Shape::Items(_) = value.shape {
                    self.record.list_assignments.push(ListAssignment { at, field: name, list: value });
                }

                let owners: Vec<_> = base
                    .value
                    .alternatives(self.arena)
                    .filter(|one| !one.is_nil() || !matches!(base.value.shape, Shape::OneOf(_)))
                    .collect();
                for &owner in &owners {
                    self.store_in_library(at, owner, Value::text(self.arena, name, at.site), value);
                    let field = self.select(at, Operand { value: owner, ..base }, name, false);
                    self.log_store(at, field.value.handle.filter(|_| self.handle_of(owner).is_some()), value);

                    let value = if owners.len() > 1 { field.value.join(self.arena, value) } else { value };
                    match field.place {
                        Some(place) => self.write(place, value),
                        None => self.lose_track_of(frame, target),
                    }
                }
            }
            ExprKind::Index(base, indices) if indices.len() == 1 => {
                let (whole, key) = (self.operand(frame, base, false), self.eval(frame, &indices[0]));
                let value = self.transfer(frame, at, source, value, StepKind::Entry { key: key.as_str() });
                let site = self.site_of_item(frame, at.site);
                self.log_store(at, self.entry_handle(whole.value, key), value);

                match (self.index(whole, key).0.place, whole.place, whole.value.shape) {
                    (Some(element), ..) => self.write(element, value),
                    (None, variable, Shape::Items(_)) => {
                        let added = Value::list(self.arena, [value], site);
                        let changed = self.append(whole.value, added).in_any_order(self.arena);
                        let changed = self.overwrite(whole.value, changed);
                        variable.into_iter().for_each(|list| self.write(list, changed));
                    }
                    (None, _, Shape::Str(_)) => self.lose_track_of(frame, target),
                    // An empty literal of a library's type turns out to be a map.
                    (None, Some(variable), Shape::Struct([])) => {
                        let map = self.new_map([]).typed(whole.value.ty);
                        self.insert(map, key, value, site);
                        self.write(variable, map);
                    }
                    (None, _, Shape::Foreign(_)) => self.store_in_library(at, whole.value, key, value),
                    _ => self.insert(whole.value, key, value, site),
                }
            }
            ExprKind::Unary(UnaryOp::Star, pointer) => {
                let pointer = self.eval(frame, pointer);
                self.log_store(at, self.handle_of(pointer), value);

                let targets: Vec<_> = pointer.alternatives(self.arena).filter(|one| !one.is_nil()).collect();
                for &one in &targets {
                    let variable = self.dereference(one);
                    let value = if targets.len() > 1 { variable.value.join(self.arena, value) } else { value };
                    match (variable.place, value.shape) {
                        // The pointer may have been converted, as in `(*int32)(level)`. The variable keeps its type.
                        (Some(place), Shape::Int(_))
                            if !self.names.is_predeclared(self.names.pointee(one.ty), "any") =>
                        {
                            self.write(place, value.typed(self.heap.read(place).ty))
                        }
                        _ => self.assign_variable(variable, value),
                    }
                }
            }
            _ => {
                let variable = self.operand(frame, target, false);
                self.assign_variable(variable, self.bound(value));
            }
        }
    }

    fn assign_variable(&mut self, variable: Operand<'a>, value: Value<'a>) {
        // An interface variable must not pass the type of its last value on to the next.
        let declared = match variable.value.shape {
            Shape::Zero | Shape::Unknown | Shape::Items(_) | Shape::Foreign(_) => variable.value.ty,
            _ => Type::Unknown,
        };
        variable.place.into_iter().for_each(|place| self.write(place, value.declared_as(declared)));
    }

    /// After a write to a part of a slice that is not known, such as `list[i].field`, no part of it is certain.
    fn lose_track_of(&mut self, frame: &mut Frame<'a>, target: &'a Expr) {
        match &target.kind {
            _ if !self.is_tracking() => {}
            ExprKind::Select(base, _) => self.lose_track_of(frame, base),
            ExprKind::Index(base, _) if !matches!(base.kind, ExprKind::Call { .. }) => {
                let Operand { value: list, place } = self.operand(frame, base, false);
                if matches!(list.shape, Shape::Items(_) | Shape::Str(_)) && list.is_certain {
                    debug!(
                        "{}: makes a slice uncertain, since it is not known which element is written",
                        frame.at(target).site
                    );
                    self.overwrite(list, list.certain_if(false));
                    place.into_iter().for_each(|place| self.write(place, list.certain_if(false)));
                }
            }
            _ => {}
        }
    }
}
