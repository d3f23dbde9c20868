//! Branches, jumps and returns. Where a condition is not decided, every way is run and the states are merged.

use bumpalo::Bump;
use itertools::Itertools;
use log::debug;

use super::{Frame, Machine};
use crate::golang::{BinaryOp, Expr, ExprKind, Slot};
use crate::program::heap::{Changes, Heap, Mark, Place, Refine};
use crate::program::{Guard, InputState, Shape, Trail, Value};

type Guards<'a> = Option<&'a Guard<'a>>;

/// A point that several paths may reach.
#[derive(Clone)]
pub struct Junction<'a> {
    mark: Mark,
    guards: Guards<'a>,
    arrivals: Vec<(Changes<'a>, Guards<'a>)>,
}

impl<'a> Junction<'a> {
    pub fn new(heap: &Heap<'a>, guards: Guards<'a>) -> Self {
        Self { mark: heap.mark(), guards, arrivals: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
}

#[derive(Clone)]
pub struct JumpTarget<'a> {
    jump: Jump,
    label: Option<&'a str>,
    junction: Junction<'a>,
}

#[derive(Clone)]
pub struct ReturnPath<'a> {
    changes: Changes<'a>,
    results: Vec<Value<'a>>,
    guards: Guards<'a>,
    /// It returns an error that is not nil.
    is_failure: bool,
    /// It returns an error that is not known to be nil.
    may_fail: bool,
}

impl Frame<'_> {
    /// How many paths have left by a `break` or `continue` that has yet to land.
    fn jumps(&self) -> usize {
        self.jump_targets.iter().map(|target| target.junction.arrivals.len()).sum()
    }
}

pub type Arm<'r, 'a, Choice> = &'r mut dyn FnMut(&mut Machine<'a>, &mut Frame<'a>, Choice);

impl<'a> Machine<'a> {
    /// Runs `arm` for each outcome that `test` can have.
    pub(super) fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        condition: &'a Expr,
        test: Value<'a>,
        arm: Arm<'_, 'a, bool>,
    ) {
        self.note_condition(frame, condition, test.trail);
        if let Some(holds) = test.decided() {
            return arm(self, frame, holds);
        }

        debug!("{}: runs both ways, since `{}` is not decided", frame.at(condition).site, frame.source(condition));
        let (outer, mut has_failed) = (frame.guards, false);
        self.fork(frame, 2, &mut |this, frame, index| {
            let (holds, known) = (index == 0, frame.not_nil.len());
            match tested_for_nil(condition) {
                // Every error is checked like this, and nothing worth reporting depends on it.
                Some(slot) if !test.trail.has_inputs() => frame.not_nil.extend(holds.then_some(slot)),
                _ => this.guard(frame, condition, test, holds),
            }
            let (exits, jumps) = (frame.exits.len(), frame.jumps());
            arm(this, frame, holds);
            frame.not_nil.truncate(known);
            has_failed |=
                this.is_dead && frame.jumps() == jumps && frame.exits[exits..].iter().all(|exit| exit.may_fail);
        });

        if let Some(passed) = Guard::within(frame.guards, outer).exactly_one().ok().filter(|_| has_failed) {
            frame.guards = Some(self.arena.alloc(Guard { is_precondition: true, ..*passed }));
        }
    }

    pub(super) fn guard(&self, frame: &mut Frame<'a>, condition: &'a Expr, test: Value<'a>, holds: bool) {
        if test.decided().is_none() {
            frame.guards = Some(self.arena.alloc(Guard {
                site: frame.at(condition).site,
                source: frame.source(condition),
                syntax: frame.syntax(condition),
                holds,
                trail: test.trail,
                implied: test.implies(holds),
                is_precondition: false,
                outer: frame.guards,
            }));
        }
    }

    /// Runs each of `count` arms from the same state.
    pub(super) fn fork(&mut self, frame: &mut Frame<'a>, count: usize, arm: Arm<'_, 'a, usize>) {
        if self.is_dead {
            return;
        }
        self.forks += 1;
        let mut junction = Junction::new(&self.heap, frame.guards);
        for index in 0..count {
            frame.guards = junction.guards;
            arm(self, frame, index);
            self.end_arm(&mut junction, frame.guards);
        }

        let leftover = (self.is_wiring && junction.arrivals.len() > 1).then(|| guard_after(&junction)).flatten();
        frame.guards = self.close_fork(junction);
        frame.guards = leftover.map(|guard| &*self.arena.alloc(guard)).or(frame.guards);
    }

    pub(super) fn end_arm(&mut self, junction: &mut Junction<'a>, guards: Guards<'a>) {
        if !std::mem::take(&mut self.is_dead) {
            junction.arrivals.push((self.heap.changes(junction.mark).forked_at(junction.mark), guards));
        }
        self.heap.undo(junction.mark);
    }

    /// Goes on from all the paths that arrived, and gives the guards that still apply.
    pub(super) fn close_fork(&mut self, junction: Junction<'a>) -> Guards<'a> {
        self.is_dead = junction.arrivals.is_empty();
        let arena = self.arena;
        let guards = || junction.arrivals.iter().map(|(_, guards)| *guards);
        let as_test = |joined, values: &[Value<'a>]| {
            chosen_boolean(arena, joined, &guards().zip(values.iter().copied()).collect_vec(), junction.guards)
        };
        let refine = (!self.is_running()).then_some(&as_test as Refine);
        self.heap.merge(junction.mark, junction.arrivals.iter().map(|(changes, _)| changes), refine);
        if let [(_, only)] = junction.arrivals[..] { only } else { junction.guards }
    }

    /// Runs `body`, at whose end a `break` or `continue` lands.
    pub(super) fn jump_target(
        &mut self,
        frame: &mut Frame<'a>,
        jump: Jump,
        label: Option<&'a str>,
        body: impl FnOnce(&mut Self, &mut Frame<'a>),
    ) {
        frame.jump_targets.push(JumpTarget { jump, label, junction: Junction::new(&self.heap, frame.guards) });
        body(self, frame);
        if let Some(JumpTarget { mut junction, .. }) =
            frame.jump_targets.pop().filter(|target| !target.junction.arrivals.is_empty())
        {
            if !self.is_dead {
                junction.arrivals.push((self.heap.changes(junction.mark), frame.guards));
            }
            frame.guards = self.close_fork(junction);
        }
    }

    pub(super) fn jump(&mut self, frame: &mut Frame<'a>, jump: Jump, label: Option<&str>) {
        let mut targets = frame.jump_targets.iter_mut().rev();
        if let Some(target) = targets.find(|target| target.jump == jump && (label.is_none() || label == target.label)) {
            target.junction.arrivals.push((self.heap.changes(target.junction.mark), frame.guards));
            self.is_dead = true;
        }
    }

    pub(super) fn return_statement(&mut self, frame: &mut Frame<'a>, exprs: &'a [Expr]) {
        let declared = frame.signature.map_or(&[][..], |signature| &signature.results);
        let values = self.eval_all(frame, exprs);
        if self.is_dead {
            return;
        }

        let named = |slot: Option<Slot>| {
            slot.map_or(Value::UNKNOWN, |slot| self.read(Place::whole(frame.slots[slot as usize])))
        };
        let result = |index: usize| match values[..] {
            [] => named(declared[index].slot),
            [only] => only.result(index),
            _ => values.get(index).copied().unwrap_or(Value::UNKNOWN),
        };
        let results = declared
            .iter()
            .enumerate()
            .map(|(index, param)| result(index).declared_as(frame.written(&param.ty)))
            .collect_vec();

        let error = declared.last().filter(|last| last.ty.identifier() == Some("error"));
        let passes_on_an_error = |slot: &Slot| {
            exprs.last().map_or(error.is_some_and(|error| error.slot == Some(*slot)), |last| mentions(last, *slot))
        };
        let is_sure_error =
            results.last().is_some_and(|last| matches!(last.shape, Shape::Failure(_)) && last.is_certain);
        let is_failure = error.is_some() && (is_sure_error || frame.not_nil.iter().any(passes_on_an_error));
        let may_fail = error.is_some() && results.last().is_some_and(|last| !last.is_nil());

        let changes = self.heap.changes(frame.start);
        frame.exits.push(ReturnPath { changes, results, guards: frame.guards, is_failure, may_fail });
        self.is_dead = true;
    }

    /// Merges the ways out of a function. Failures count only when there is no other way, because the caller of
    /// a function that failed does not use what it built.
    pub(super) fn finish(&mut self, frame: &mut Frame<'a>) -> Value<'a> {
        if !self.is_dead {
            self.return_statement(frame, &[]);
        }
        if frame.exits.is_empty() {
            return Value::UNKNOWN;
        }
        self.is_dead = false;

        let (failures, successes): (Vec<_>, Vec<_>) = frame.exits.iter().partition(|exit| exit.is_failure);
        let exits = if successes.is_empty() { &failures } else { &successes };
        self.heap.merge(frame.start, exits.iter().map(|exit| &exit.changes), None);

        let mut results = (0..exits[0].results.len()).map(|index| self.merge_result(frame, exits, index)).collect_vec();
        if let Some(error) = results.last_mut().filter(|_| !failures.is_empty()) {
            let sure = failures
                .iter()
                .rev()
                .filter_map(|exit| exit.results.last())
                .find(|error| matches!(error.shape, Shape::Failure(_)));
            *error = sure.filter(|_| successes.is_empty()).copied().unwrap_or(Value::unknown(error.ty));
        }
        Value::tuple(self.arena, &results)
    }

    fn merge_result(&self, frame: &Frame<'a>, exits: &[&ReturnPath<'a>], index: usize) -> Value<'a> {
        let results = || exits.iter().map(|exit| (exit.guards, exit.results[index]));
        let joined =
            results().map(|(_, result)| result).tree_reduce(|a, b| a.join(self.arena, b)).unwrap_or(Value::UNKNOWN);
        if exits.len() == 1 || joined.as_bool().is_some() {
            return joined;
        }
        chosen_boolean(self.arena, joined, &results().collect_vec(), frame.caller.and_then(|caller| caller.guards))
    }
}

/// Several arms of a fork go on, but some paths may have left one of them. This is the condition that decided that.
fn guard_after<'a>(junction: &Junction<'a>) -> Option<Guard<'a>> {
    let mut nested =
        junction.arrivals.iter().flat_map(|(_, guards)| Guard::within(*guards, junction.guards).tuple_windows());
    let (inner, _) = nested.find(|(inner, _)| !inner.is_precondition)?;
    Some(Guard { implied: &[], outer: junction.guards, ..*inner })
}

/// A boolean that was chosen by a flag or gate is a test of it. `paths` began under the guards `outer`, and
/// `joined` stands for their values.
fn chosen_boolean<'a>(
    arena: &'a Bump,
    joined: Value<'a>,
    paths: &[(Guards<'a>, Value<'a>)],
    outer: Guards<'a>,
) -> Value<'a> {
    if !paths.iter().any(|(_, value)| matches!(value.shape, Shape::Bool(_) | Shape::Test(_))) {
        return joined;
    }

    let [when_true, when_false] = [true, false].map(|outcome| implied_by(outcome, paths, outer));
    let deciding =
        paths.iter().flat_map(|(guards, _)| Guard::within(*guards, outer)).filter(|guard| guard.trail.has_inputs());
    let trail = deciding.fold(joined.trail, |trail: Trail, guard| trail.and(arena, guard.trail));
    Value { trail, ty: joined.ty, ..Value::test(arena, &when_true, &when_false) }
}

/// What holds on every one of `paths` that may give `outcome`.
fn implied_by<'a>(outcome: bool, paths: &[(Guards<'a>, Value<'a>)], outer: Guards<'a>) -> Vec<InputState<'a>> {
    let possible = paths.iter().filter(|(_, value)| value.decided() != Some(!outcome));
    let on_each = possible.map(|(guards, value)| {
        let of_path = Guard::within(*guards, outer).flat_map(|guard| guard.implied);
        of_path.chain(value.implies(outcome)).copied().collect_vec()
    });
    on_each.reduce(|a, b| a.into_iter().filter(|state| b.contains(state)).collect()).unwrap_or_default()
}

/// The variable of a condition `x != nil`, or of one that starts `x != nil &&`.
fn tested_for_nil(condition: &Expr) -> Option<Slot> {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::And, first, _) => tested_for_nil(first),
        ExprKind::Binary(BinaryOp::NotEqual, left, right) => match (&left.kind, &right.kind) {
            (ExprKind::Local(slot, _), ExprKind::Nil) => Some(*slot),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `expr` is the variable, or wraps it as `errors.Wrap(err, "…")` does.
fn mentions(expr: &Expr, slot: Slot) -> bool {
    match &expr.kind {
        ExprKind::Local(found, _) => *found == slot,
        ExprKind::Call { callee, args, .. } => {
            callee.last_name().is_some_and(|name| name.starts_with("Wrap"))
                && args.iter().any(|arg| mentions(arg, slot))
        }
        _ => false,
    }
}
