//! Calls into libraries, and the callbacks that they are handed.

use itertools::Itertools;
use log::debug;

use super::call::Prepared;
use super::{At, Machine};
use crate::program::heap::CellId;
use crate::program::library::admission::BuiltWebhook;
use crate::program::library::{self, CallEffect, CallableMethods, manager};
use crate::program::{LibraryCall, Selection, Shape, Symbol, Term, Trail, UseKind, Value};

/// Where a function was handed over, that function, and the arguments that are known.
type Callback<'a> = (At<'a>, Value<'a>, &'a [Value<'a>]);

impl<'a> Machine<'a> {
    pub(super) fn call_library(&mut self, callee: &'a Term<'a>, prepared: &Prepared<'a>) -> Value<'a> {
        let Prepared { at, ref args, spreads, is_in_model, .. } = *prepared;
        // A library's variable that is handed a flag set may come from a package that never mentions flags.
        if let Some(receiver) =
            callee.receiver.filter(|_| self.names.reads_flag_libraries() && args.iter().any(library::is_flag_set))
            && let resolved @ Value { shape: Shape::Pointer(_), .. } = self.resolve_library_value(receiver)
            && self.names.has_method(resolved.ty, callee.name)
        {
            let method = self.method(at, resolved, callee.name);
            return self.apply(at, method, args);
        }

        self.spend(callee.chain().count());
        let is_open = spreads && args.last().is_some_and(|list| self.content(*list).exact_elements().is_none());
        let args = Some(self.spread(args, spreads));
        let term = &*self.arena.alloc(match callee.args {
            None => Term { args, site: at.site, ..*callee },
            // The result of one call is itself being called.
            Some(_) => {
                Term { name: "", receiver: Some(Value::new(Shape::Foreign(callee))), args, site: at.site, ..*callee }
            }
        });
        self.record.library_calls.push(LibraryCall { context: at.context, term });
        self.record.open_spreads.extend(is_open.then_some(term));

        let trail =
            term.operands().map(|operand| self.carried(operand)).fold(Trail::NONE, |all, one| all.and(self.arena, one));
        if !is_in_model {
            self.note_use(at, UseKind::Argument(term), trail);
        }

        let result = library::evaluate(self, at, term).unwrap_or_else(|| self.call_unmodelled(at, term, trail));
        if self.follows_objects { library::objects::follow(self, at, term, result) } else { result }
    }

    /// `trail` is that of the flags and gates among its operands.
    fn call_unmodelled(&mut self, at: At<'a>, term: &'a Term<'a>, trail: Trail<'a>) -> Value<'a> {
        let effect = library::effect(term);
        if effect != CallEffect::Prints {
            debug!("{}: the library call `{}` is not modelled, so its result is unknown", at.site, term.label());
        }
        if effect == CallEffect::Any {
            library::expose_gates(self, term);
            for operand in term.operands() {
                if !library::keeps(&self.names, term, &operand) {
                    self.expose(operand, at.site);
                }
            }
        }
        if effect != CallEffect::Prints {
            self.allow_for_callbacks(at, term);
        }

        let result = Value::new(Shape::Foreign(term)).typed(library::generated::own_result(&self.names, term));
        // Were every result to carry its arguments' flags, a manager would carry them all to every controller.
        if effect == CallEffect::Computes { Value { trail, ..result } } else { result }
    }

    fn spread(&self, args: &[Value<'a>], spreads: bool) -> &'a [Value<'a>] {
        let Some((last, fixed)) = args.split_last().filter(|_| spreads) else {
            return self.arena.alloc_slice_copy(args);
        };
        let list = self.content(*last);
        let items = list.as_items().unwrap_or_default();
        let known = items.iter().map(|item| item.value.part_of(self.arena, list).certain_if(item.is_sure));
        let further =
            || Value::UNKNOWN.derived_from(self.arena, &[list]).selected_from(self.arena, *last, Selection::AnyElement);
        let unknown = (list.as_items().is_none() || !list.is_certain).then(|| further().certain_if(false));
        self.arena.alloc_slice_copy(&fixed.iter().copied().chain(known).chain(unknown).collect_vec())
    }

    /// Running code may as well run them now. Startup leaves that for later, when they can see all that it built.
    fn allow_for_callbacks(&mut self, at: At<'a>, term: &'a Term<'a>) {
        let waits = || manager::waits_for_manager(term) || manager::makes_part_of_watch(term);
        if self.is_running() && !(self.is_wiring && waits()) {
            return self.run_callbacks_of(at, term);
        }
        for &arg in term.args.filter(|_| library::may_call_back(term)).unwrap_or_default() {
            match arg.shape {
                // There is no later for the body of a loop.
                Shape::Yield(_) => self.at_any_time(|this| _ = this.apply(at, arg, &[])),
                Shape::Func(_) => self.preview(at, arg, &[]),
                _ => {}
            }
        }
    }

    /// Runs the callbacks and goroutines that the recorded startup code left behind.
    pub fn run_callbacks(&mut self, accepts: impl Fn(&'a Term<'a>) -> bool) {
        let mut pending: Vec<_> =
            self.record.goroutines.drain(..).map(|call| (call.at(), call.callee, call.args)).collect();

        for call in self.record.library_calls.clone().into_iter().filter(|call| accepts(call.term)) {
            pending.extend(self.calls_back(call.at(), call.term));
        }
        // `Start` builds the workers that the other callbacks use.
        pending
            .sort_by_key(|(_, callee, _)| callee.function().is_none_or(|function| function.symbol.name() != "Start"));

        let (before, shared_below) = (self.record.clone(), self.heap.size());
        self.missed.clear();
        self.run_each(&pending);

        // Callbacks run in any order, so one may look an object up before another has stored it.
        if self.missed.iter().any(|&map| map < shared_below && self.holds_objects(map)) {
            self.take_record();
            self.record = before;
            self.run_each(&pending);
        }
    }

    fn run_each(&mut self, calls: &[Callback<'a>]) {
        self.at_any_time(|this| {
            for &(at, callee, args) in calls {
                this.at_any_time(|this| _ = this.apply(at, callee, args));
            }
        });
    }

    fn holds_objects(&self, map: CellId) -> bool {
        let mut values =
            self.items(Value::new(Shape::Map(map))).iter().flat_map(|item| item.value.alternatives(self.arena));
        values.any(|value| matches!(value.shape, Shape::Pointer(_) | Shape::Func(_)))
    }

    /// Runs what one library call was handed.
    pub fn run_callbacks_of(&mut self, at: At<'a>, term: &'a Term<'a>) {
        for (at, callback, args) in self.calls_back(at, term) {
            self.at_any_time(|this| _ = this.apply(at, callback, args));
        }
    }

    fn calls_back(&mut self, at: At<'a>, term: &'a Term<'a>) -> Vec<Callback<'a>> {
        // A scheduler's `Do(job, args...)` calls the job with those arguments.
        let args = term.args.filter(|_| term.name == "Do").and_then(|args| args.get(1..)).unwrap_or_default();
        let mut all = self.callbacks_of(at, term).into_iter().map(|callback| (at, callback, args)).collect_vec();

        for webhook in BuiltWebhook::completed_by(&self.names, term) {
            let methods = webhook.step.methods().iter();
            all.extend(methods.map(|name| self.admission(At { site: webhook.term.site, ..at }, &webhook, name)));
        }
        all
    }

    /// A handler's methods take a context, and then the object or both its versions.
    fn admission(&mut self, at: At<'a>, webhook: &BuiltWebhook<'a>, method: &'a str) -> Callback<'a> {
        let [first, second] = [(); 2].map(|()| self.with_new_handle(Value::unknown(webhook.object.ty)));
        match webhook.handler {
            Some(handler) => (at, self.method(at, handler, method), self.arena.alloc([Value::UNKNOWN, first, second])),
            None => (at, self.method(at, first, method), self.arena.alloc([second])),
        }
    }

    /// The functions and methods that a library can reach through the arguments of this call.
    pub fn callbacks_of(&mut self, at: At<'a>, term: &'a Term<'a>) -> Vec<Value<'a>> {
        if !library::may_call_back(term) {
            return Vec::new();
        }

        let depth = if library::only_rearranges(term) { 0 } else { 4 };
        let mut found = Vec::new();
        for arg in term.args.unwrap_or_default() {
            self.collect_callbacks(at, *arg, CallableMethods::of(term), depth, &mut found);
        }
        found
    }

    /// The methods that a library may call on an object of the module.
    fn called_methods(&self, object: Value<'a>, declaration: Symbol<'a>, callable: CallableMethods) -> Vec<&'a str> {
        let served =
            if callable == CallableMethods::Exported { self.names.method_names(declaration) } else { Vec::new() };
        let served = served.into_iter().filter(|name| name.starts_with(char::is_uppercase));
        let further = served.filter(|name| !callable.methods().contains(name)).unique();

        let names = callable.methods().iter().copied().chain(further);
        names.filter(|name| self.names.has_method(object.ty, name)).collect()
    }

    fn collect_callbacks(
        &mut self,
        at: At<'a>,
        value: Value<'a>,
        callable: CallableMethods,
        depth: u32,
        found: &mut Vec<Value<'a>>,
    ) {
        if !self.spend(1) {
            return;
        }

        for one in value.alternatives(self.arena) {
            let target = self.pointee(one);
            let parts: Vec<_> = match (target.shape, self.names.declaration(one.ty)) {
                (Shape::Func(_) | Shape::Yield(_), _) => {
                    found.push(target);
                    continue;
                }
                (Shape::Struct(_) | Shape::Zero, Some(declaration)) if !one.is_nil() => {
                    let called = self.called_methods(one, declaration, callable);
                    found.extend(called.into_iter().map(|name| self.method(at, one, name)));
                    continue;
                }
                // Its hooks are run as the command's startup.
                (Shape::Struct(_), None)
                    if self.names.type_name(one.ty).is_some_and(|(package, _)| package == library::COBRA) =>
                {
                    continue;
                }
                (Shape::Struct(fields), None) => fields.iter().map(|(_, field)| *field).collect(),
                (Shape::Items(_) | Shape::Map(_), _) => self.items(target).iter().map(|item| item.value).collect(),
                _ => continue,
            };

            for part in parts.into_iter().filter(|_| depth > 0) {
                self.collect_callbacks(at, part.part_of(self.arena, target), callable, depth - 1, found);
            }
        }
    }

    /// What is stored in a library's object is handed to that library as surely as an argument is.
    pub(super) fn store_in_library(&mut self, at: At<'a>, holder: Value<'a>, key: Value<'a>, value: Value<'a>) {
        if let (Some(owner), Shape::Func(_) | Shape::Map(_) | Shape::Pointer(_)) = (holder.term(), value.shape) {
            let args = Some(&self.arena.alloc([key, value])[..]);
            let term = &*self.arena.alloc(Term {
                package: owner.package,
                name: Term::STORE,
                receiver: Some(holder),
                args,
                site: at.site,
            });
            self.record.library_calls.push(LibraryCall { context: at.context, term });
            if self.is_running() {
                self.run_callbacks_of(at, term);
            }
        }
    }
}
