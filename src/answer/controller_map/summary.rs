//! The lines that open a controller's map: what it reconciles and writes, when it runs, and where its code is.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::Drawing;
use crate::answer::effect_words::{kind_words, place_words, verb_words};
use crate::model::controller::ByDefault;
use crate::model::controller::watch::Relation;
use crate::model::facts::{ApiCallFact, Facts, ObjectKind, StartKind, WatchFact, WatchSource};
use crate::wording::{and_list, folded_list, when};

const KINDS_IN_A_LINE: usize = 6;

impl Drawing<'_> {
    pub(super) fn summary(&mut self) {
        let (reconciled, watched) = watched_kinds(self.facts);
        let term = if reconciled.is_empty() { "Watches" } else { "Also watches" };
        self.rows.tell("Reconciles", and_list(reconciled));
        self.rows.tell(term, folded_list(watched, KINDS_IN_A_LINE));

        let writes = write_clauses(&self.facts.api_calls).join("; ");
        self.rows.tell("Writes", if writes.is_empty() { "no write to an API server was found" } else { &writes });
        self.rows.tell("Runs", self.when_it_runs());

        let entries = self.facts.reconcilers.iter().map(|one| one.entry.as_ref().map_or(&one.at, |entry| &entry.at));
        entries.unique_by(|at| at.path()).for_each(|at| self.rows.tell_place("Code", at));
    }

    fn when_it_runs(&self) -> String {
        let start = &self.facts.start;
        let default = match (&start.kind, &self.anatomy.by_default) {
            (StartKind::Unregistered { .. }, _) => "with its process",
            (_, ByDefault::On) => "by default",
            (_, ByDefault::Off(_)) => "only if it is asked for by name",
            (_, ByDefault::Unknown(_)) => "perhaps by default",
        };

        let flags = start.deciding_flags().iter().map(|flag| format!("--{flag} asks for it"));
        let conditions = when(start.needs.iter().map(ToString::to_string).chain(flags));
        let comma = if conditions.is_empty() { "" } else { ", but only" };
        let mode = self.facts.sync_mode.as_ref().map(|mode| format!(", for {} clusters", mode.name));
        format!("{default}{comma}{conditions}{}", mode.unwrap_or_default())
    }
}

/// Those that it reconciles, and the others whose events it handles.
fn watched_kinds(facts: &Facts) -> (Vec<String>, Vec<String>) {
    let handled = facts.watches.iter().filter(|watch| !watch.filters.is_empty());
    let (reconciled, others): (Vec<_>, Vec<_>) = handled.partition(|watch| watch.relation == Relation::Reconciles);

    let reconciled = reconciled.into_iter().flat_map(kinds_of).collect_vec();
    let others = others.into_iter().flat_map(kinds_of).filter(|kind| !reconciled.contains(kind)).collect();
    (reconciled, others)
}

fn kinds_of(watch: &WatchFact) -> Vec<String> {
    if let WatchSource::Kind(name) = &watch.source {
        return vec![name.clone()];
    }
    let feeds = watch.feeds.iter();
    feeds.map(|feed| kind_words(&ObjectKind::from(&feed.resource), None) + place_words(feed.server)).collect()
}

/// `creates and deletes Work`. Kinds that fare alike share a clause.
fn write_clauses(calls: &[ApiCallFact]) -> Vec<String> {
    let mut verbs_by_object: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for call in calls.iter().filter(|call| call.is_own_write()) {
        let kind = kind_words(&ObjectKind::from(&call.resource), None);
        let object = call.resource.subresource.as_ref().map_or(kind.clone(), |part| format!("the {part} of {kind}"));
        verbs_by_object.entry((place_words(call.server), object)).or_default().insert(call.verb);
    }

    let mut objects_by_verbs: IndexMap<_, Vec<_>> = IndexMap::new();
    for ((place, object), verbs) in verbs_by_object {
        objects_by_verbs.entry((verbs, place)).or_default().push(object);
    }

    // What it makes says the most of it.
    let ordered = objects_by_verbs.into_iter().sorted_by_key(|((verbs, _), _)| usize::MAX - verbs.len());
    let clauses = ordered.map(|((verbs, place), objects)| {
        format!("{} {}{place}", and_list(verbs.into_iter().map(verb_words)), folded_list(objects, KINDS_IN_A_LINE))
    });
    clauses.collect()
}
