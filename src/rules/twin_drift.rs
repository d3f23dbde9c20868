//! The namespaced and the cluster-scoped form of the same logic differ in a retry, a flag, a gate or a field.
//!
//! A change to one of two such functions is easily left out of the other. Two kinds are a pair if their specs have one
//! type, and two functions if each is the closest to the other in structure. A gate or a field gives only a note, since
//! many features are meant for namespaced objects alone.
//!
//! Bad: the update of a Voyage is inside `RetryOnConflict`, and the same update of a Charter is not.
//!
//! Good: both are, or one function serves both kinds.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::code::twin::{TwinFunction, Twins};
use crate::model::facts::hazards::UpdateAttempt;
use crate::model::facts::{EffectFact, EffectTarget, InputUse};
use crate::source::RepoPath;
use crate::wording::and_list;

type ByFile<'f, T> = HashMap<&'f RepoPath, Vec<&'f T>>;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let hazards = || context.parts.iter().map(|part| &part.found.hazards);
    let inputs = hazards().flat_map(|found| &found.input_places).into_group_map_by(|found| found.at.path());
    let changes = context.changes().map(|(_, change)| change).into_group_map_by(|change| change.at.path());

    // Only code that writes an object, or takes a flag or a gate, can differ in these ways.
    let updating = hazards().flat_map(|found| &found.objects.attempts).map(|found| found.at.path());
    let folders = inputs.keys().chain(changes.keys()).copied().chain(updating).map(RepoPath::folder).sorted().dedup();
    let all = Twins::in_folders(context.checkout, folders);

    let mut found = unretried(context, &all);
    for (one, other) in all.iter().flat_map(Twins::both_ways) {
        found.extend(unused_inputs(&inputs, one, other));
        found.extend(unwritten_fields(&changes, one, other));
    }
    found
}

/// The two updates may be in twins, or in two branches of one function.
fn unretried(context: &RuleContext, all: &[Twins]) -> Vec<Finding> {
    let attempts = context.parts.iter().flat_map(|part| &part.found.hazards.objects.attempts);
    // Many controllers reach the same helper.
    let (retried, mut single): (Vec<_>, Vec<_>) = attempts.unique().partition(|attempt| attempt.retried_at.is_some());
    single.retain(|attempt| retried.iter().all(|other| other.at != attempt.at));

    let by_kinds = all.iter().flat_map(Twins::both_ways).into_group_map_by(|(one, other)| (&one.kind, &other.kind));
    let are_alike = |a: &UpdateAttempt, b: &UpdateAttempt| {
        let mut pairs = by_kinds.get(&(&a.kind, &b.kind)).into_iter().flatten();
        pairs.any(|(one, other)| a.function == b.function || one.holds(&a.at) && other.holds(&b.at))
    };
    let lone = single.into_iter().filter_map(|one| Some((one, *retried.iter().find(|other| are_alike(one, other))?)));

    lone.map(|(one, other)| {
        let fault = format!("`{}` does not try its update of {:#} again after a conflict", one.function, one.kind);
        let message = format!("{fault}, as the same code for {:#} does. Put it in `RetryOnConflict`", other.kind);
        Finding::new(Severity::Warning, Rule::TwinDrift, one.at.clone(), message)
            .related_all(other.retried_at.clone().map(|at| ("the twin's retry", at)))
            .faults([fault])
    })
    .collect()
}

/// Twins may each have a flag of their own for the same thing, so `other` must have none that `one` lacks.
fn unused_inputs(inputs: &ByFile<InputUse>, one: &TwinFunction, other: &TwinFunction) -> Option<Finding> {
    let [own, others] = [one, other].map(|function| {
        let all = inputs.get(function.at.path()).into_iter().flatten().copied();
        all.filter(|found| function.holds(&found.at)).unique_by(|found| &found.input).collect_vec()
    });
    let is_among = |all: &[&InputUse], found: &InputUse| all.iter().any(|known| known.input == found.input);

    let missing =
        own.iter().filter(|found| !is_among(&others, found)).sorted_by_key(|found| &found.input).collect_vec();
    let first = missing.first().filter(|_| others.iter().all(|found| is_among(&own, found)))?;

    let names = missing.iter().map(|found| format!("`{}`", found.input)).collect_vec();
    let severity = if first.input.gate().is_some() { Severity::Note } else { Severity::Warning };
    let finding = drift(severity, one, other, "use", &names);
    Some(finding.related("used by the twin", first.at.clone()))
}

fn unwritten_fields(changes: &ByFile<EffectFact>, one: &TwinFunction, other: &TwinFunction) -> Option<Finding> {
    let fields_of = |function: &TwinFunction| -> Vec<&EffectFact> {
        let in_file = changes.get(function.at.path()).into_iter().flatten().copied();
        let all = in_file.filter(|change| function.holds(&change.at));
        all.filter(|change| change.subject.what == EffectTarget::Field && change.subject.kind == function.kind)
            .collect()
    };
    let (mut missing, others) = (fields_of(one), fields_of(other));
    missing.retain(|change| others.iter().all(|known| !known.subject.overlaps(&change.subject)));

    let first = missing.iter().min_by_key(|change| &change.at).filter(|_| !others.is_empty())?;
    let names = missing.iter().map(|change| format!("`{}`", change.subject.name)).sorted().dedup().collect_vec();
    let finding = drift(Severity::Note, one, other, "write", &names);
    Some(finding.related("written by the twin", first.at.clone()))
}

/// `other` does not do with `names` what `one` does.
fn drift(severity: Severity, one: &TwinFunction, other: &TwinFunction, verb: &str, names: &[String]) -> Finding {
    let message = format!(
        "`{}` for {:#} does not {verb} {}, as its twin for {:#} does. Do the same in both, unless that is meant",
        other.name,
        other.kind,
        and_list(names),
        one.kind
    );
    let faults = names.iter().map(|name| format!("{} {} {name}", other.kind, other.name));
    Finding::new(severity, Rule::TwinDrift, other.at.clone(), message).faults(faults)
}
