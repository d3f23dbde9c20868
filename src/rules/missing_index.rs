//! A controller lists by a field index that may not be registered when it runs: the index is added only under a flag
//! or gate, by another controller, or in another component.
//!
//! Every such `List` fails with "Index with name … does not exist".
//!
//! Bad: `IndexField` inside `if gate.Enabled(StormWatch)`, and a query outside it.
//!
//! Good: each controller registers what it queries, under no further condition.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::{FactKind, Facts, IndexAction, IndexFact};
use crate::model::survey::Part;
use crate::wording::when;

/// An index, and the part that registers or queries it.
type Owned<'f> = (&'f Part<Facts>, &'f IndexFact);

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(Some(FactKind::Index), |parts| in_component(context, parts))
}

fn in_component(context: &RuleContext, parts: &[Part<Facts>]) -> Vec<Finding> {
    let mut found = Vec::new();
    for (part, query) in indexes(parts).filter(|(_, index)| index.action == IndexAction::Queries) {
        let Some(field) = &query.field else { continue };

        // A field that is neither indexed anywhere nor named by a constant is one that the API server selects by.
        let is_index = query.constant.is_some() || !registrations(context.parts, field).is_empty();
        let registered = registrations(parts, field);

        if is_index && !registered.iter().any(|registration| serves(*registration, (part, query))) {
            found.push(finding((part, query), query.constant.as_ref().unwrap_or(field), &registered));
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}

fn indexes(parts: &[Part<Facts>]) -> impl Iterator<Item = Owned<'_>> {
    parts.iter().flat_map(|part| part.found.indexes.iter().map(move |index| (part, index)))
}

fn registrations<'f>(parts: &'f [Part<Facts>], field: &str) -> Vec<Owned<'f>> {
    let of_field = indexes(parts).filter(|(_, index)| index.field.as_deref() == Some(field));
    of_field.filter(|(_, index)| index.action != IndexAction::Queries).collect()
}

/// Whether the registration is made whenever the query is. Another controller of the registry may be turned off.
fn serves((owner, registration): Owned, (user, query): Owned) -> bool {
    (!owner.is_registered || owner.controller == user.controller)
        && registration.conditions.is_subset(&query.conditions)
}

fn finding((part, query): Owned, name: &str, registered: &[Owned]) -> Finding {
    let only = match registered.first() {
        None => "is never registered".to_owned(),
        Some((owner, index)) => {
            let other = owner.controller.iter().filter(|_| owner.controller != part.controller);
            let by = other.map(|name| format!(" by `{name}`")).join("");
            format!("is registered only{by}{}", when(index.conditions.difference(&query.conditions)))
        }
    };

    let user = part.controller.iter().map(|name| format!("`{name}` in ")).join("") + &part.component;
    let fault = format!("{user} lists by the index `{name}`");
    let message = format!("{fault}, which {only}. Register it wherever it is queried");

    Finding::new(Severity::Warning, Rule::MissingIndex, query.own_place().clone(), message)
        .related_all(registered.iter().map(|(_, index)| ("registered here", index.own_place().clone())))
        .faults([fault])
}
