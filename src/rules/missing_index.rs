//! A controller lists by a field index that may not be registered when it runs: the index is added only under a flag
//! or gate, by another controller, or in another component.
//!
//! Every such `List` fails with "Index with name … does not exist".
//!
//! Bad: `IndexField` inside `if gate.Enabled(StormWatch)`, and a query outside it.
//!
//! Good: each controller registers what it queries, under no further condition.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::index::IndexUse;
use crate::model::controller::run::Run;
use crate::model::survey::Part;
use crate::source::{Citation, Unresolved};
use crate::wording::when;

#[derive(Serialize, Deserialize)]
pub struct Index {
    field: String,
    constant: Option<String>,
    is_registration: bool,
    conditions: BTreeSet<String>,
    /// In the controller's own code.
    at: Citation,
}

pub fn gather<'a>(run: &Run<'_, 'a>) -> Vec<Index> {
    let index = |found: IndexUse<'a>| {
        let conditions = &run.conditions.at(found.at.context) | &run.requirements();
        Some(Index {
            field: found.field?.to_owned(),
            constant: found.constant.map(str::to_owned),
            is_registration: found.registers.is_some(),
            conditions: conditions.iter().map(ToString::to_string).collect(),
            at: run.own_places_leading_to(found.at).first().unwrap_or(&found.at).site.cite(),
        })
    };
    IndexUse::all(run.machine, run.record).into_iter().filter_map(index).collect()
}

pub fn gap(run: &Run) -> Option<Unresolved> {
    let mut calls = run.record.library_calls.iter().map(|call| call.term);
    let site = calls.find(|term| term.name == "IndexField" && term.arg(2).as_str().is_none())?.site;
    Some(Unresolved::new(site.cite(), "which index is registered here is not known"))
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Indexes, |parts| in_component(context, parts))
}

fn in_component(context: &Context, parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let is_index = |field: &str| {
        context
            .parts
            .iter()
            .flat_map(|part| &part.found.indexes)
            .any(|index| index.is_registration && index.field == field)
    };
    let mut found = Vec::new();
    let all = || parts.iter().flat_map(|part| part.found.indexes.iter().map(move |index| (part, index)));
    // A field that is neither indexed anywhere nor named by a constant is one that the API server selects by.
    let queries =
        all().filter(|(_, query)| !query.is_registration && (query.constant.is_some() || is_index(&query.field)));
    for (part, query) in queries {
        let registrations =
            all().filter(|(_, index)| index.is_registration && index.field == query.field).collect_vec();
        let is_sure = registrations.iter().any(|(owner, index)| {
            (!owner.is_registered || owner.controller == part.controller)
                && index.conditions.is_subset(&query.conditions)
        });
        if is_sure {
            continue;
        }
        let only = match registrations.first() {
            None => "is never registered".to_owned(),
            Some((owner, index)) => {
                let other = owner.controller.iter().filter(|_| owner.controller != part.controller);
                let by = other.map(|name| format!(" by `{name}`")).join("");
                format!("is registered only{by}{}", when(index.conditions.difference(&query.conditions)))
            }
        };
        let user = part.controller.iter().map(|name| format!("`{name}` in ")).join("") + &part.component;
        let fault = format!("{user} lists by the index `{}`", query.constant.as_ref().unwrap_or(&query.field));
        let message = format!("{fault}, which {only}. Register it wherever it is queried");
        let places = registrations.iter().map(|(_, index)| ("registered here", index.at.clone()));
        found.push(
            Finding::new(Severity::Warning, Rule::MissingIndex, query.at.clone(), message)
                .related_all(places)
                .faults([fault]),
        );
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}
