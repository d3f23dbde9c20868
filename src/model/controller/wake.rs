//! Which events get through a watch's predicates and handler, found by running them on one event of each kind.

use std::collections::BTreeMap;

use super::watch::{KindType, Watch};
use crate::model::facts::Passage::{Always, Never, OnChange, Sometimes};
use crate::model::facts::{EventFilter, EventKind, Passage};
use crate::model::object::ObjectFlow;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{At, CallGraph, HandleKind, LibraryCall, Machine, Meaning, ObjectEvent, Shape, Term, Type, Value};

/// How deep predicates and handlers may wrap each other.
const DEPTH_LIMIT: u32 = 8;

pub type EventFilters = BTreeMap<EventKind, EventFilter>;

/// One event on its way through a watch.
struct Delivery<'d, 'a> {
    machine: &'d mut Machine<'a>,
    at: At<'a>,
    event: EventKind,
    old: Value<'a>,
    new: Value<'a>,
}

/// The filters of a watch of controller-runtime's. `shared` are the predicates of all its controller's watches.
pub fn of_watch<'a>(machine: &mut Machine<'a>, watch: &Watch<'a>, shared: &[Value<'a>]) -> EventFilters {
    let events = if watch.is_channel { &[EventKind::Generic][..] } else { &EventKind::OF_INFORMER };
    filters(machine, watch.at, watch.kind, events, |delivery| {
        let by_predicates = delivery.passes_all(watch.predicates.iter().chain(shared), DEPTH_LIMIT);
        by_predicates.min(watch.handler.map_or(Always, |handler| delivery.is_enqueued_by(handler)))
    })
}

/// The same for the call that adds a handler to one of client-go's informers.
pub fn of_informer<'a>(machine: &mut Machine<'a>, call: &LibraryCall<'a>) -> EventFilters {
    filters(machine, call.at(), None, &EventKind::OF_INFORMER, |delivery| {
        delivery.is_handled_by(call.term.arg(0), DEPTH_LIMIT)
    })
}

fn filters<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    kind: Option<KindType<'a>>,
    events: &[EventKind],
    deliver: impl Fn(&mut Delivery<'_, 'a>) -> Passage,
) -> EventFilters {
    if !machine.follows_objects {
        return EventFilters::new();
    }

    let ty = kind.map_or(Type::Unknown, |kind| pointer_to(machine, kind));
    let filter = |machine: &mut Machine<'a>, event, is_unchanged: bool| {
        let [old, new] = [is_unchanged, false]
            .map(|is_old| Value::unknown(ty).with_handle(Some(machine.new_handle(HandleKind::Watched { ty, is_old }))));
        let mut passage = Sometimes;
        machine
            .at_any_time(|machine| passage = deliver(&mut Delivery { machine, at: at.site.into(), event, old, new }));

        let record = machine.take_record();
        let reads = ObjectFlow::new(machine, &CallGraph::new(&record), &record.object_events).reads();
        EventFilter {
            may_enqueue: record.sends_on_a_channel
                || !record.unknown_calls.is_empty()
                || record.library_calls.iter().any(|call| adds_to_a_queue(call.term)),
            first_function: record.activations.first().map(|function| function.site().cite()),
            ..EventFilter::new(passage, &reads)
        }
    };

    let whole_filter = |&event: &EventKind| {
        let mut found = machine.isolated(|machine| filter(machine, event, true));
        // An update that changes nothing stops at the first comparison. Two unrelated objects get further.
        if !found.compares.is_empty() {
            found.after_a_change =
                machine.isolated(|machine| filter(machine, event, false)).tests.into_keys().collect();
        }
        (event, found)
    };
    events.iter().map(whole_filter).collect()
}

fn pointer_to<'a>(machine: &Machine<'a>, kind: KindType<'a>) -> Type<'a> {
    Type::Pointer(machine.arena.alloc(match machine.names.exported(kind.package, kind.name) {
        Meaning::Symbol(symbol) => Type::Named(symbol),
        _ => Type::Library(machine.arena.alloc((kind.package, kind.name))),
    }))
}

impl<'a> Delivery<'_, 'a> {
    fn passes_all<'p>(&mut self, predicates: impl Iterator<Item = &'p Value<'a>>, depth: u32) -> Passage
    where
        'a: 'p,
    {
        predicates.map(|predicate| self.passes(*predicate, depth)).min().unwrap_or(Always)
    }

    fn passes(&mut self, predicate: Value<'a>, depth: u32) -> Passage {
        let Some(depth) = depth.checked_sub(1) else { return Sometimes };
        let outcomes = predicate.alternatives(self.machine.arena).map(|one| self.passes_one(one, depth));
        outcomes.reduce(|a, b| if a == b { a } else { Sometimes }).unwrap_or(Sometimes)
    }

    fn passes_one(&mut self, predicate: Value<'a>, depth: u32) -> Passage {
        if let Some(made) = predicate.term() {
            return self.passes_made(made, depth);
        }
        if let Some(function) = self.function_for_event(predicate) {
            return function.map_or(Always, |function| self.verdict_of(function, self.event_value()));
        }

        let library = self.machine.names.type_name(self.embedded_funcs(predicate).ty);
        let library = library.filter(|(package, _)| package.starts_with(CONTROLLER_RUNTIME));
        let compared = match library.map(|(_, name)| name.trim_start_matches("Typed")) {
            Some("GenerationChangedPredicate") => "Generation",
            Some("LabelChangedPredicate") => "Labels",
            Some("AnnotationChangedPredicate") => "Annotations",
            // Only a resync leaves it as it was.
            Some("ResourceVersionChangedPredicate") => return Always,
            _ => return Sometimes,
        };
        if self.event != EventKind::Update {
            return Always;
        }

        let [old, new] = [self.old, self.new].map(|side| self.machine.as_field_of(Value::UNKNOWN, side, compared));
        self.machine.log_comparison(predicate.site().map_or(self.at, At::from), old, new);
        OnChange
    }

    /// A predicate that one of controller-runtime's functions made.
    fn passes_made(&mut self, made: &'a Term<'a>, depth: u32) -> Passage {
        let parts = made.args.unwrap_or_default().iter();
        match made.name {
            "And" => self.passes_all(parts, depth),
            "Or" => parts.map(|part| self.passes(*part, depth)).max().unwrap_or(Never),
            "Not" => match self.passes(made.arg(0), depth) {
                Always => Never,
                Never => Always,
                OnChange | Sometimes => Sometimes,
            },
            "NewPredicateFuncs" | "NewTypedPredicateFuncs" => self.verdict_of(made.arg(0), self.new),
            _ => Sometimes,
        }
    }

    /// The library's own handlers enqueue on every event, for whichever objects they find.
    fn is_enqueued_by(&mut self, handler: Value<'a>) -> Passage {
        let Some(function) = self.function_for_event(handler) else { return Always };
        let Some(function) = function else { return Never };

        // Handlers take a context first since controller-runtime 0.15.
        let takes_context = function.function().is_some_and(|function| function.func.signature.params.len() > 2);
        self.enqueues(function, &[Value::UNKNOWN, self.event_value(), Value::UNKNOWN][usize::from(!takes_context)..])
    }

    /// The method of a predicate or a handler, or the field of its `Funcs`, which may be unset. `None` if it has neither.
    fn function_for_event(&mut self, object: Value<'a>) -> Option<Option<Value<'a>>> {
        if self.machine.names.has_method(object.ty, self.event.method()) {
            return Some(Some(self.machine.method(self.at, object, self.event.method())));
        }

        let funcs = self.machine.pointee(self.embedded_funcs(object));
        let is_funcs = matches!(self.machine.names.type_name(funcs.ty), Some((_, "Funcs" | "TypedFuncs")));
        (is_funcs && matches!(funcs.shape, Shape::Struct(_))).then(|| set_field(funcs, self.event.function_field()))
    }

    fn is_handled_by(&mut self, handler: Value<'a>, depth: u32) -> Passage {
        let fields = self.machine.pointee(handler);
        if let (Some(filter), Some(inner), 1..) = (fields.field("FilterFunc"), fields.field("Handler"), depth) {
            return self.verdict_of(filter, self.new).min(self.is_handled_by(inner, depth - 1));
        }

        let (method, field, objects) = match self.event {
            EventKind::Create => ("OnAdd", "AddFunc", vec![self.new]),
            EventKind::Update => ("OnUpdate", "UpdateFunc", vec![self.old, self.new]),
            EventKind::Delete | EventKind::Generic => ("OnDelete", "DeleteFunc", vec![self.new]),
        };
        let function = match fields.shape {
            _ if self.machine.names.has_method(handler.ty, method) => self.machine.method(self.at, handler, method),
            Shape::Struct(_) if let Some(function) = set_field(fields, field) => function,
            Shape::Struct(_) => return Never,
            _ => return Sometimes,
        };

        // Such a handler may do its work by itself, and enqueue nothing.
        match self.enqueues(function, &objects) {
            Never if function.function().is_some_and(|function| !function.func.body.is_empty()) => Always,
            passage => passage,
        }
    }

    /// Runs a predicate's function.
    fn verdict_of(&mut self, function: Value<'a>, argument: Value<'a>) -> Passage {
        let (result, refusal) = self.call(function, &[argument]);
        match result.and_then(Value::decided) {
            Some(true) => Always,
            Some(false) => refusal,
            None => Sometimes,
        }
    }

    /// Runs a handler, and says whether it hands something on to a queue or a channel.
    fn enqueues(&mut self, function: Value<'a>, args: &[Value<'a>]) -> Passage {
        let before = self.machine.record.library_calls.len();
        let (_, refusal) = self.call(function, args);

        let record = &self.machine.record;
        let additions = record.library_calls[before..].iter().filter(|call| adds_to_a_queue(call.term));
        let graph = CallGraph::new(record);
        match additions.map(|call| graph.guards_of(call.context).next().is_none()).max() {
            Some(true) => Always,
            None if !record.sends_on_a_channel && record.unknown_calls.is_empty() => refusal,
            _ => Sometimes,
        }
    }

    /// Also gives what it means if the function turns the event down: an update that changes nothing may lack only a change.
    fn call(&mut self, function: Value<'a>, args: &[Value<'a>]) -> (Option<Value<'a>>, Passage) {
        let before = self.machine.record.object_events.len();
        self.machine.forget_runs();
        let result = self.machine.invoke(self.at.site, function, args);

        let has_compared = self.machine.record.object_events[before..].iter().any(ObjectEvent::compares_an_update);
        (result, if has_compared { OnChange } else { Never })
    }

    /// The library's struct that gives `value` the methods which it lacks itself.
    fn embedded_funcs(&self, value: Value<'a>) -> Value<'a> {
        let holder = self.machine.holder_of(value, self.event.method());
        let embedded = self.machine.names.embedded_with(holder.ty, self.event.method());
        embedded.map_or(holder, |ty| Value::new(Shape::Struct(&[])).typed(ty))
    }

    fn event_value(&self) -> Value<'a> {
        let fields = match self.event {
            EventKind::Update => vec![("ObjectOld", self.old), ("ObjectNew", self.new)],
            _ => vec![("Object", self.new)],
        };
        Value::new(Shape::Struct(self.machine.arena.alloc_slice_copy(&fields)))
    }
}

fn set_field<'a>(holder: Value<'a>, name: &str) -> Option<Value<'a>> {
    holder.field(name).filter(|function| !function.is_nil())
}

fn adds_to_a_queue(term: &Term) -> bool {
    let is_queue = term.package.ends_with("/workqueue") || term.package.ends_with("/priorityqueue");
    is_queue && term.name.starts_with("Add") || term.package == "sync" && matches!(term.name, "Broadcast" | "Signal")
}
