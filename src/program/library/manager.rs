//! The calls by which controller-runtime's manager is made, and is handed what it runs.

use std::ptr;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use super::CONTROLLER_RUNTIME;
use crate::program::{Term, Value};

pub fn makes_manager(term: &Term) -> bool {
    let inner = term.package.strip_prefix(CONTROLLER_RUNTIME);
    term.args.is_some() && matches!((inner, term.name), (Some(""), "NewManager") | (Some("/pkg/manager"), "New"))
}

pub fn is_manager(value: Value) -> bool {
    value.term().is_some_and(makes_manager)
}

/// The reconciler or runnable that a library call takes, if it is such a call.
pub fn handed_object<'a>(term: &'a Term<'a>) -> Option<Value<'a>> {
    match term.name {
        "Complete" | "Build" if starts_builder(term.root()) => Some(term.arg(0)),
        "Add" if term.receiver.is_some_and(is_manager) => Some(term.arg(0)),
        _ if makes_controller(term) => term.args?.last()?.field("Reconciler"),
        _ => None,
    }
}

/// Whether the methods of what this call returns set up watches.
pub fn sets_up_watches(term: &Term) -> bool {
    starts_builder(term) || makes_controller(term)
}

fn starts_builder(term: &Term) -> bool {
    term.package.starts_with(CONTROLLER_RUNTIME) && term.name.ends_with("ControllerManagedBy")
}

/// Its first argument is the name, and its last one the options.
pub fn makes_controller(term: &Term) -> bool {
    term.package.strip_prefix(CONTROLLER_RUNTIME) == Some("/pkg/controller")
        && matches!(term.name, "New" | "NewTyped" | "NewUnmanaged" | "NewTypedUnmanaged")
}

/// Whether a call makes a source, a handler or a predicate. Of an object that it is given, only the methods for events
/// are called.
pub fn makes_part_of_watch(term: &Term) -> bool {
    match term.package.strip_prefix(CONTROLLER_RUNTIME) {
        Some("/pkg/source" | "/pkg/handler" | "/pkg/predicate") => term.receiver.is_none(),
        Some("/pkg/builder") => term.name == "WithPredicates",
        _ => false,
    }
}

/// The calls that made the sources, handlers and predicates which `steps` are given, at any depth.
pub fn parts_of_watches<'a>(arena: &'a Bump, steps: impl Iterator<Item = &'a Term<'a>>) -> FxHashSet<*const Term<'a>> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(steps));
    while let Some(term) = pending.pop() {
        let given =
            term.args.unwrap_or_default().iter().flat_map(|arg| arg.alternatives(arena)).filter_map(Value::term);
        pending.extend(given.filter(|part| makes_part_of_watch(part) && found.insert(ptr::from_ref(*part))));
    }
    found
}

/// Whether what this call is given runs only once the manager starts it.
pub fn waits_for_manager<'a>(term: &'a Term<'a>) -> bool {
    sets_up_watches(term.root()) || handed_object(term).is_some()
}
