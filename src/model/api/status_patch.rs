//! `CreateOrPatch` sends a second patch, to the status subresource, if its function changed the status.

use super::Purpose;
use crate::model::controller::run::Run;
use crate::model::controller::watch::KindType;
use crate::program::{Type, Value};

/// `None` for a kind that has no status.
pub fn purpose<'a>(run: &Run<'_, 'a>, object: Value<'a>, mutate: Value<'a>) -> Option<Purpose> {
    let names = &run.machine.names;
    let kind = KindType::of(run.machine, object).filter(|kind| kind.name != "Unstructured");
    let declared = kind.and_then(|kind| names.declared_in(kind.package, kind.name));
    if mutate.is_nil() || declared.is_some_and(|symbol| names.field(Type::Named(symbol), "Status").is_none()) {
        return None;
    }

    let activations = &run.record.activations;
    let is_mutate = |id: &usize| mutate.function().is_some_and(|own| std::ptr::eq(own.func, activations[*id].func));
    let mut reached = (0..activations.len()).filter(is_mutate).flat_map(|id| run.graph.activations_under(id));

    // A status can also change without being named, as by a copy of the whole object.
    let names_status = reached.any(|id| crate::model::api::mentions(activations[id], &["Status"]));
    Some(if names_status { Purpose::Direct } else { Purpose::Conditional })
}
