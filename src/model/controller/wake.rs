//! Which events get through a watch's predicates and handler, found by running them on one event of each kind.

use std::collections::BTreeMap;

use super::watch::{KindType, Watch};
use crate::model::facts::{EventFilter, EventKind, Passage};
use crate::model::object::ObjectFlow;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{At, CallGraph, HandleKind, LibraryCall, Machine, Meaning, Shape, Term, Type, Value};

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
        let predicates = watch.predicates.iter().chain(shared).copied();
        let passes = delivery.passes_all(predicates, DEPTH_LIMIT);
        both(passes, || watch.handler.map_or(Some(true), |handler| delivery.is_enqueued_by(handler)))
    })
}

/// The same for the call that adds a handler to one of client-go's informers.
pub fn of_informer<'a>(machine: &mut Machine<'a>, call: &LibraryCall<'a>) -> EventFilters {
    filters(machine, call.at(), None, &EventKind::OF_INFORMER, |delivery| {
        delivery.is_handled_by(call.term.arg(0), DEPTH_LIMIT)
    })
}

/// `deliver` says whether the event surely gets through, or surely does not.
fn filters<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    kind: Option<KindType<'a>>,
    events: &[EventKind],
    deliver: impl Fn(&mut Delivery<'_, 'a>) -> Option<bool>,
) -> EventFilters {
    if !machine.follows_objects {
        return EventFilters::new();
    }

    let ty = kind.map_or(Type::Unknown, |kind| pointer_to(machine, kind));
    let filter = |machine: &mut Machine<'a>, event| {
        let [old, new] = [true, false]
            .map(|is_old| Value::unknown(ty).with_handle(Some(machine.new_handle(HandleKind::Watched { ty, is_old }))));
        let mut passes = None;
        machine.at_any_time(|machine| passes = deliver(&mut Delivery { machine, at: at.site.into(), event, old, new }));

        let record = machine.take_record();
        let reads = ObjectFlow::new(machine, &CallGraph::new(&record), &record.object_events).reads();
        let mut filter = EventFilter::new(&reads);
        filter.passage = match passes {
            Some(true) => Passage::Always,
            Some(false) if filter.compares.is_empty() => Passage::Never,
            Some(false) => Passage::OnChange,
            None => Passage::Sometimes,
        };
        filter
    };

    events.iter().map(|&event| (event, machine.isolated(|machine| filter(machine, event)))).collect()
}

fn pointer_to<'a>(machine: &Machine<'a>, kind: KindType<'a>) -> Type<'a> {
    Type::Pointer(machine.arena.alloc(match machine.names.exported(kind.package, kind.name) {
        Meaning::Symbol(symbol) => Type::Named(symbol),
        _ => Type::Library(machine.arena.alloc((kind.package, kind.name))),
    }))
}

/// `first && second()`, where either may be unknown.
fn both(first: Option<bool>, second: impl FnOnce() -> Option<bool>) -> Option<bool> {
    // An update that fails for want of a change passes when there is one, so the rest is looked at all the same.
    match (first, second()) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (first, second) => first.and(second),
    }
}

impl<'a> Delivery<'_, 'a> {
    fn passes_all(&mut self, predicates: impl Iterator<Item = Value<'a>>, depth: u32) -> Option<bool> {
        predicates.fold(Some(true), |so_far, predicate| both(so_far, || self.passes(predicate, depth)))
    }

    fn passes(&mut self, predicate: Value<'a>, depth: u32) -> Option<bool> {
        let depth = depth.checked_sub(1)?;
        let outcomes = predicate.alternatives(self.machine.arena).map(|one| self.passes_one(one, depth));
        outcomes.reduce(|a, b| a.filter(|_| a == b)).flatten()
    }

    fn passes_one(&mut self, predicate: Value<'a>, depth: u32) -> Option<bool> {
        if let Some(made) = predicate.term() {
            return self.passes_made(made, depth);
        }
        if self.machine.names.has_method(predicate.ty, self.event.method()) {
            let event = self.event_value();
            return self.machine.invoke_method(self.at.site, predicate, self.event.method(), &[event])?.decided();
        }

        let funcs = self.machine.pointee(self.embedded_funcs(predicate));
        let (package, name) = self.machine.names.type_name(funcs.ty)?;
        let compared = match name.trim_start_matches("Typed") {
            _ if !package.starts_with(CONTROLLER_RUNTIME) => return None,
            "Funcs" => {
                let Some(function) = set_field(funcs, self.event.function_field()) else { return Some(true) };
                return self.call(function, &[self.event_value()])?.decided();
            }
            _ if self.event != EventKind::Update => return Some(true),
            "GenerationChangedPredicate" => "Generation",
            "LabelChangedPredicate" => "Labels",
            "AnnotationChangedPredicate" => "Annotations",
            // Only a resync leaves it as it was.
            "ResourceVersionChangedPredicate" => return Some(true),
            _ => return None,
        };

        let [old, new] = [self.old, self.new].map(|side| self.machine.as_field_of(Value::UNKNOWN, side, compared));
        let at = predicate.site().map_or(self.at, At::from);
        Some(!self.machine.log_comparison(at, old, new))
    }

    /// A predicate that one of controller-runtime's functions made.
    fn passes_made(&mut self, made: &'a Term<'a>, depth: u32) -> Option<bool> {
        let parts = made.args?.iter().copied();
        match made.name {
            "And" => self.passes_all(parts, depth),
            "Or" => {
                let fails_all =
                    parts.fold(Some(true), |so_far, part| both(so_far, || Some(!self.passes(part, depth)?)));
                Some(!fails_all?)
            }
            // What needs a change to pass does not need the lack of one to fail.
            "Not" => Some(!self.passes(made.arg(0), depth)?).filter(|_| self.event != EventKind::Update),
            "NewPredicateFuncs" | "NewTypedPredicateFuncs" => self.call(made.arg(0), &[self.new])?.decided(),
            _ => None,
        }
    }

    /// The library's own handlers enqueue on every event, for whichever objects they find.
    fn is_enqueued_by(&mut self, handler: Value<'a>) -> Option<bool> {
        let (method, event) = (self.event.method(), self.event_value());
        let function = match self.machine.names.has_method(handler.ty, method) {
            true => self.machine.method(self.at, handler, method),
            false => {
                let funcs = self.machine.pointee(self.embedded_funcs(handler));
                if !self.machine.names.type_name(funcs.ty).is_some_and(|(_, name)| name.ends_with("Funcs")) {
                    return Some(true);
                }
                let Some(function) = set_field(funcs, self.event.function_field()) else { return Some(false) };
                function
            }
        };

        // Handlers take a context first since controller-runtime 0.15.
        let takes_context = function.function()?.func.signature.params.len() > 2;
        self.enqueues(function, &[Value::UNKNOWN, event, Value::UNKNOWN][usize::from(!takes_context)..])
    }

    fn is_handled_by(&mut self, handler: Value<'a>, depth: u32) -> Option<bool> {
        let (depth, fields) = (depth.checked_sub(1)?, self.machine.pointee(handler));
        if let Some(inner) = fields.field("Handler") {
            let passes = self.call(fields.field("FilterFunc")?, &[self.new]).and_then(Value::decided);
            return both(passes, || self.is_handled_by(inner, depth));
        }

        let (method, field, objects) = match self.event {
            EventKind::Create => ("OnAdd", "AddFunc", vec![self.new]),
            EventKind::Update => ("OnUpdate", "UpdateFunc", vec![self.old, self.new]),
            EventKind::Delete | EventKind::Generic => ("OnDelete", "DeleteFunc", vec![self.new]),
        };
        let function = match fields.shape {
            _ if self.machine.names.has_method(handler.ty, method) => self.machine.method(self.at, handler, method),
            Shape::Struct(_) if let Some(function) = set_field(fields, field) => function,
            Shape::Struct(_) => return Some(false),
            _ => return None,
        };

        // Such a handler may do its work by itself, and enqueue nothing.
        let compared = self.comparisons();
        let is_empty = function.function().is_some_and(|function| function.func.body.is_empty());
        match self.enqueues(function, &objects) {
            Some(false) => Some(!is_empty && self.comparisons() == compared),
            outcome => outcome,
        }
    }

    fn comparisons(&self) -> usize {
        self.machine.record.object_events.iter().filter(|event| event.compares_an_update()).count()
    }

    /// Runs a handler, and says whether it hands something on to a queue or a channel.
    fn enqueues(&mut self, function: Value<'a>, args: &[Value<'a>]) -> Option<bool> {
        let before = self.machine.record.library_calls.len();
        self.call(function, args)?;

        let record = &self.machine.record;
        let additions = record.library_calls[before..].iter().filter(|call| adds_to_a_queue(call.term));
        let graph = CallGraph::new(record);
        match additions.map(|call| graph.guards_of(call.context).next().is_none()).max() {
            Some(true) => Some(true),
            None if !record.sends_on_a_channel && record.unknown_calls.is_empty() => Some(false),
            _ => None,
        }
    }

    fn call(&mut self, function: Value<'a>, args: &[Value<'a>]) -> Option<Value<'a>> {
        self.machine.invoke(self.at.site, function, args)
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
