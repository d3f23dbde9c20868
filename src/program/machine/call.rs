//! Calls of functions whose source is read.

use std::iter::successors;
use std::ptr;

use itertools::Itertools;
use log::{debug, trace};

use super::control::Junction;
use super::frame::ModelCall;
use super::{At, Follow, Frame, Invocation, Machine};
use crate::golang::{Expr, ExprKind, Param, Signature};
use crate::program::heap::Place;
use crate::program::{Call, ExprInDecl, Form, Function, Meaning, Shape, StepKind, Term, Type, Unit, Value};

const DEPTH_LIMIT: usize = 100;

/// A call whose callee and arguments have been evaluated.
#[derive(Clone)]
pub struct Prepared<'a> {
    pub at: At<'a>,
    pub callee: Value<'a>,
    pub args: Vec<Value<'a>>,
    /// The last argument is a slice followed by `...`.
    pub spreads: bool,
    /// A library's model makes it, and the source does not.
    pub is_in_model: bool,
    /// The text of the callee, and of the whole call.
    callee_source: &'a str,
    source: &'a str,
    syntax: Option<ExprInDecl<'a>>,
}

impl<'a> Machine<'a> {
    pub(super) fn call_expr(
        &mut self,
        frame: &mut Frame<'a>,
        call: &'a Expr,
        callee: &'a Expr,
        args: &'a [Expr],
        spreads: bool,
    ) -> Value<'a> {
        if let ([operand], true) = (args, self.is_type(frame, callee)) {
            let value = self.eval(frame, operand);
            return self.convert(value, frame.written(callee), frame.at(call).site);
        }
        if let Some(Meaning::Undeclared(name)) = self.names.meaning(frame.unit(), callee)
            && let Some(result) = self.builtin(frame, call, name, args, spreads)
        {
            return result;
        }

        let prepared = self.prepare_call(frame, call, callee, args, spreads);
        self.run_prepared(&prepared)
    }

    /// Prepares the call after `go` or `defer`. One of a built-in function is simply run.
    pub(super) fn prepare(&mut self, frame: &mut Frame<'a>, call: &'a Expr) -> Option<Prepared<'a>> {
        let ExprKind::Call { callee, args, spreads } = &call.kind else { return None };
        if matches!(self.names.meaning(frame.unit(), callee), Some(Meaning::Undeclared(_))) {
            self.at_any_time(|this| _ = this.eval(frame, call));
            return None;
        }
        Some(self.prepare_call(frame, call, callee, args, *spreads))
    }

    fn prepare_call(
        &mut self,
        frame: &mut Frame<'a>,
        call: &'a Expr,
        callee_expr: &'a Expr,
        exprs: &'a [Expr],
        spreads: bool,
    ) -> Prepared<'a> {
        let callee = self.operand(frame, callee_expr, true).value;
        let mut args = self.eval_all(frame, exprs);

        let is_library = callee.term().is_some() || callee.function().is_some_and(Function::is_model);
        if !is_library && args.len() == exprs.len() {
            let kind = StepKind::Argument { callee: callee_expr.last_name().unwrap_or("a function") };
            for (arg, expr) in args.iter_mut().zip(exprs) {
                *arg = self.transfer(frame, frame.at(expr), expr, *arg, kind);
            }
        }

        let (callee_source, source) = (frame.source(callee_expr), frame.source(call));
        Prepared {
            at: frame.at(call),
            callee,
            args,
            spreads,
            is_in_model: frame.caller.is_some(),
            callee_source,
            source,
            syntax: frame.syntax(call),
        }
    }

    /// The values of a list of expressions, or all the results of a single call.
    pub(super) fn eval_all(&mut self, frame: &mut Frame<'a>, exprs: &'a [Expr]) -> Vec<Value<'a>> {
        let values: Vec<_> = exprs.iter().map(|expr| self.eval(frame, expr)).collect();
        match values[..] {
            [only @ Value { shape: Shape::Tuple(results), .. }] => {
                (0..results.len()).map(|index| only.result(index)).collect()
            }
            _ => values,
        }
    }

    pub fn apply(&mut self, at: At<'a>, callee: Value<'a>, args: &[Value<'a>]) -> Value<'a> {
        self.apply_as("a function value", at, callee, args)
    }

    /// For a call that the source does not spell out, and for which `source` stands.
    pub(super) fn apply_as(&mut self, source: &'a str, at: At<'a>, callee: Value<'a>, args: &[Value<'a>]) -> Value<'a> {
        self.run_prepared(&Prepared {
            at,
            callee,
            args: args.to_vec(),
            // Without any, the arguments are not known, and that goes for those of a `...T` too.
            spreads: args.is_empty(),
            is_in_model: false,
            callee_source: source,
            source,
            syntax: None,
        })
    }

    pub(super) fn run_prepared(&mut self, call: &Prepared<'a>) -> Value<'a> {
        if self.is_dead {
            return Value::UNKNOWN;
        }
        if !matches!(call.callee.shape, Shape::OneOf(_)) {
            return self.call_one(call, call.callee);
        }

        let (mut junction, mut result) = (Junction::new(&self.heap, None), None::<Value>);
        for callee in call.callee.alternatives(self.arena).filter(|callee| !callee.is_nil()) {
            let found = self.call_one(call, callee);
            if !self.is_dead {
                result = Some(result.map_or(found, |earlier| earlier.join(self.arena, found)));
            }
            self.end_arm(&mut junction, None);
        }
        self.close_fork(junction);
        result.unwrap_or(Value::UNKNOWN)
    }

    fn call_one(&mut self, prepared: &Prepared<'a>, callee: Value<'a>) -> Value<'a> {
        let Prepared { at, args, spreads, .. } = prepared;
        match callee.shape {
            _ if let Some(name) = unbound_method(callee)
                && let [receiver, rest @ ..] = &args[..] =>
            {
                let method = self.method(*at, *receiver, name);
                self.run_prepared(&Prepared { callee: method, args: rest.to_vec(), ..*prepared })
            }
            Shape::Func(function) => {
                let args = if *spreads {
                    self.arena.alloc_slice_copy(args)
                } else {
                    self.pack(&function.func.signature, args, *at)
                };
                let call = Call { context: at.context, site: at.site, callee, args, target: None };
                match function.is_model() {
                    true => self.run_model(call, function, prepared),
                    false => self.call_function(Invocation { call, function }),
                }
            }
            Shape::Yield(id) => self.yield_to(id, *at, args),
            Shape::Foreign(term) => {
                // What a library's call returned is being called, and may be any function.
                if term.args.is_some() && self.is_wiring {
                    self.record.unknown_calls.push(self.recorded(prepared, callee));
                }
                self.call_library(term, prepared)
            }
            // A value of a library's function type, such as a `context.CancelFunc`, is the library's own.
            Shape::Unknown
                if let Some((package, name)) =
                    self.names.type_name(callee.ty).filter(|_| self.names.declaration(callee.ty).is_none()) =>
            {
                self.call_library(
                    self.arena.alloc(Term { package, name, receiver: None, args: None, site: at.site }),
                    prepared,
                )
            }
            shape => {
                // Nothing was ever put in a nil function, so there is nothing to miss.
                if !matches!(shape, Shape::Zero) {
                    self.call_unknown(prepared, callee);
                }
                match self.names.underlying(callee.ty) {
                    Form::Func(signature, unit) => self.unknown_results(signature, unit),
                    _ => Value::UNKNOWN,
                }
            }
        }
    }

    fn recorded(&self, Prepared { at, args, .. }: &Prepared<'a>, callee: Value<'a>) -> Call<'a> {
        Call { context: at.context, site: at.site, callee, args: self.arena.alloc_slice_copy(args), target: None }
    }

    fn call_unknown(&mut self, prepared: &Prepared<'a>, callee: Value<'a>) {
        let source = prepared.callee_source.lines().next().unwrap_or_default();
        self.note_unresolved(prepared.at, format!("the target of the call of `{source}` is not known"));
        self.record.unknown_calls.push(self.recorded(prepared, callee));
        self.hand_over(prepared.at, &prepared.args);
    }

    /// Allows for all that a function which is not run may do with its operands.
    fn hand_over(&mut self, at: At<'a>, operands: &[Value<'a>]) {
        for &operand in operands {
            self.expose(operand, at.site);
            if matches!(operand.shape, Shape::Func(_) | Shape::Yield(_)) {
                self.at_any_time(|this| _ = this.apply(at, operand, &[]));
            }
        }
    }

    /// Gathers the arguments of a `...T` parameter into a slice.
    fn pack(&self, signature: &Signature, args: &[Value<'a>], at: At<'a>) -> &'a [Value<'a>] {
        let fixed = signature.params.len().saturating_sub(1);
        match args.split_at_checked(fixed).filter(|_| signature.is_variadic) {
            Some((fixed, rest)) => {
                let packed =
                    if rest.is_empty() { Value::NIL } else { Value::list(self.arena, rest.iter().copied(), at.site) };
                self.arena.alloc_slice_copy(&[fixed, &[packed]].concat())
            }
            None => self.arena.alloc_slice_copy(args),
        }
    }

    pub(super) fn unknown_results(&self, signature: &'a Signature, unit: Unit<'a>) -> Value<'a> {
        let results: Vec<_> =
            signature.results.iter().map(|result| Value::unknown(Type::Written(&result.ty, unit))).collect();
        Value::tuple(self.arena, &results)
    }

    fn call_function(&mut self, invocation: Invocation<'a>) -> Value<'a> {
        let Invocation { call, function } = invocation;
        let at = call.at();
        let is_left_out = !self.take_step(at) || self.is_beyond_preview(&invocation);
        let mut follow = if is_left_out { Follow::Skip } else { (self.call_policy)(self, &invocation) };
        if follow == Follow::Enter && self.stack.len() >= DEPTH_LIMIT {
            self.note_skipped_code(at, format!("calls nest more than {DEPTH_LIMIT} deep"));
            follow = Follow::Skip;
        }

        match follow {
            Follow::Enter if self.is_running() => return self.enter_shared(call, function),
            // Recursion may depend on anything, so it is no longer run exactly.
            Follow::Enter if self.stack.iter().filter(|(_, outer)| ptr::eq(outer.func, function.func)).count() > 1 => {
                return self.in_running_mode(|this| this.enter_shared(call, function));
            }
            Follow::Enter => return self.enter(call, function, call.args),
            Follow::Hold if self.previewed_from.is_some() => {}
            Follow::Skip => {
                debug!("{}: skips `{}`, so its results are unknown", at.site, function.label());
                self.record.calls.push(call);
                if self.is_wiring {
                    invocation.operands().for_each(|operand| self.expose(operand, at.site));
                }
            }
            Follow::Hold => {
                trace!("{}: keeps the call of `{}` for later", at.site, function.label());
                self.when_first_held.get_or_insert_with(|| self.heap.changes(self.start));
                self.record.held.push(call);
            }
        }
        self.unknown_results(&function.func.signature, function.symbol.unit)
    }

    /// Runs the function's body as a new activation.
    pub(super) fn enter(&mut self, call: Call<'a>, function: &'a Function<'a>, args: &[Value<'a>]) -> Value<'a> {
        let mode = if self.is_running() { "running code" } else { "startup" };
        trace!("{}: enters `{}` at {}, as {mode}", call.site, function.label(), function.site());

        let activation = self.record.activations.len();
        self.record.activations.push(function);
        self.record.calls.push(Call { target: Some(activation), ..call });

        let mut frame = self.new_frame(function, args);
        frame.activation = Some(activation);
        self.stack.push((call.site, function));
        let result = self.run_body(frame, function);
        self.stack.pop();
        result
    }

    /// Runs a library's model as a part of its caller.
    fn run_model(&mut self, call: Call<'a>, function: &'a Function<'a>, prepared: &Prepared<'a>) -> Value<'a> {
        if self.models_running >= DEPTH_LIMIT {
            self.note_skipped_code(call.at(), format!("calls nest more than {DEPTH_LIMIT} deep"));
            return Value::UNKNOWN;
        }

        let mut frame = self.new_frame(function, call.args);
        (frame.activation, frame.guards) = (call.context.activation, call.context.guards);
        frame.caller =
            Some(ModelCall { site: call.site, source: prepared.source, syntax: prepared.syntax, guards: frame.guards });
        (self.models_running, self.last_taken) = (self.models_running + 1, None);
        let result = self.run_body(frame, function);
        self.models_running -= 1;
        result
    }

    fn new_frame(&mut self, function: &'a Function<'a>, args: &[Value<'a>]) -> Frame<'a> {
        let signature = &function.func.signature;
        let mut frame = Frame::new(self.arena, function.symbol, self.heap.mark());
        (frame.signature, frame.type_arguments) = (Some(signature), self.type_arguments(function, args));
        frame.slots[..function.captured.len()].copy_from_slice(function.captured);

        if let Some((slot, receiver)) =
            function.symbol.decl.receiver().and_then(|declared| declared.slot).zip(function.receiver)
        {
            let is_copied = function.symbol.decl.receiver().is_some_and(|declared| !declared.is_pointer);
            let receiver = if is_copied { self.bound(receiver) } else { self.with_new_handle(receiver) };
            frame.slots[slot as usize] = self.heap.allocate(receiver);
        }
        for (index, param) in signature.params.iter().enumerate() {
            self.bind_param(&mut frame, param, args.get(index).copied().unwrap_or(Value::UNKNOWN));
        }
        signature.results.iter().for_each(|result| self.bind_param(&mut frame, result, Value::NIL));
        frame
    }

    fn run_body(&mut self, mut frame: Frame<'a>, function: &'a Function<'a>) -> Value<'a> {
        self.block(&mut frame, &function.func.body);
        let result = self.finish(&mut frame);
        if frame.deferred.is_empty() { result } else { self.run_deferred(&frame, function, result) }
    }

    /// Gives the results as the deferred calls leave them.
    fn run_deferred(&mut self, frame: &Frame<'a>, function: &'a Function<'a>, returned: Value<'a>) -> Value<'a> {
        let declared = function.func.signature.results.iter();
        let named: Vec<_> = declared.map(|result| Some(Place::whole(frame.slots[result.slot? as usize]))).collect();
        let has_panicked = std::mem::take(&mut self.is_dead);
        for (index, place) in named.iter().enumerate() {
            place.iter().for_each(|place| self.heap.update(*place, &mut |_| returned.result(index)));
        }

        for deferred in frame.deferred.iter().rev() {
            self.at_any_time(|this| _ = this.run_prepared(deferred));
        }
        self.is_dead = has_panicked && !frame.deferred.iter().any(|deferred| may_recover(deferred.callee));

        let result = |(index, place): (usize, &Option<Place<'a>>)| {
            place.map_or(returned.result(index), |place| self.heap.read(place))
        };
        Value::tuple(self.arena, &Vec::from_iter(named.iter().enumerate().map(result)))
    }

    fn bind_param(&mut self, frame: &mut Frame<'a>, param: &'a Param, value: Value<'a>) {
        if let Some(slot) = param.slot {
            let declared = frame.written(&param.ty);
            let value = value.declared_as(declared);
            let value = if declared.is_spelt_as_reference() { self.with_new_handle(value) } else { self.bound(value) };
            frame.slots[slot as usize] = self.heap.allocate(value);
        }
    }

    /// The function that a literal wraps, as `func(ctx) { log(); return start(ctx) }` does; otherwise `function` itself.
    pub fn without_wrappers(&self, function: &'a Function<'a>) -> &'a Function<'a> {
        let layers = successors(Some(function), |wrapper| self.wrapped_by(wrapper));
        layers.take(DEPTH_LIMIT).last().unwrap_or(function)
    }

    /// The only function with as many parameters that `wrapper` calls through a variable around it.
    fn wrapped_by(&self, wrapper: &'a Function<'a>) -> Option<&'a Function<'a>> {
        if !wrapper.is_literal() {
            return None;
        }

        let mut called = Vec::new();
        wrapper.func.walk(&mut |expr| {
            if let ExprKind::Call { callee, args, .. } = &expr.kind
                && let ExprKind::Local(slot, _) = callee.kind
                && args.len() == wrapper.func.signature.params.len()
            {
                called.extend(self.heap.read(Place::whole(wrapper.captured[slot as usize])).function());
            }
            true
        });
        called.into_iter().exactly_one().ok()
    }

    /// Runs code that may run at some time, or not at all.
    pub fn at_any_time(&mut self, run: impl FnOnce(&mut Self)) {
        let was_dead = self.is_dead;
        self.in_running_mode(run);
        self.is_dead = was_dead;
    }
}

/// The name in `T.Method`.
fn unbound_method(callee: Value<'_>) -> Option<&str> {
    match callee.shape {
        Shape::Func(function) if function.lacks_receiver() => Some(function.symbol.name()),
        Shape::Foreign(term) if term.package == Term::METHOD_EXPRESSION && term.args.is_none() => Some(term.name),
        _ => None,
    }
}

fn may_recover(deferred: Value) -> bool {
    let mut calls_recover = false;
    if let Some(function) = deferred.function() {
        function.func.walk(&mut |expr| {
            calls_recover |= matches!(&expr.kind, ExprKind::Name(name) if &**name == "recover");
            !calls_recover
        });
    }
    calls_recover
}
