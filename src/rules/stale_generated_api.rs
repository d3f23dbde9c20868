//! A Go type of the API disagrees with its generated CRD or deep copy: on a field, or on its type, default or validation.
//!
//! The API server goes by the CRD, and drops the fields that it lacks. A deep copy that misses a pointer, slice or map
//! shares it with the informer's cache.
//!
//! Bad: a field or a `+kubebuilder` marker is added to a struct, and nothing else.
//!
//! Good: the generators are run in the same change.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::profile::Generators;
use crate::model::schema::{FieldAlteration, StaleField, StaleOutput};
use crate::wording::and_list;

/// One finding for each Go field, however many kinds hold it.
pub fn check(context: &RuleContext) -> Vec<Finding> {
    let stale = StaleField::all(context.checkout);
    let by_field = stale.iter().into_group_map_by(|stale| (stale.at.path().folder(), &stale.name));
    by_field.into_values().map(|stale| finding(&context.checkout.profile().generators, &stale)).collect()
}

fn finding(generators: &Generators, stale: &[&StaleField]) -> Finding {
    let StaleField { name, at, .. } = stale[0];
    let faults = stale.iter().map(|one| fault(&one.output)).unique().collect_vec();

    let clauses = faults.iter().map(|shared| {
        let alike = stale.iter().filter(|one| fault(&one.output) == *shared);
        format!("{} {shared}", and_list(alike.map(|one| output_name(&one.output))))
    });
    let scripts = stale.iter().map(|one| match one.output {
        StaleOutput::Crd { .. } => format!("`{}`", generators.crds.script),
        StaleOutput::DeepCopy => format!("`{}`", generators.code),
    });

    let message = format!(
        "`{name}` disagrees with what was generated: in {}. Run {}",
        clauses.format("; in "),
        and_list(scripts)
    );
    Finding::new(Severity::Warning, Rule::StaleGeneratedApi, at.clone(), message)
        .related_all(stale.iter().map(|one| (output_name(&one.output), one.output_at.clone())))
        .faults(faults.iter().map(|fault| format!("{name} {fault}")))
}

fn output_name(output: &StaleOutput) -> String {
    match output {
        StaleOutput::Crd { kind, .. } => format!("{kind}'s CRD"),
        StaleOutput::DeepCopy => "the deep copy".to_owned(),
    }
}

fn fault(output: &StaleOutput) -> String {
    match output {
        StaleOutput::Crd { alterations, .. } => and_list(alterations.iter().map(in_crd)),
        StaleOutput::DeepCopy => "it stays shared with the original".to_owned(),
    }
}

/// What the CRD says, which is the old side of the alteration.
fn in_crd(alteration: &FieldAlteration) -> String {
    match alteration {
        FieldAlteration::Added { .. } => "it is missing".to_owned(),
        FieldAlteration::Removed { .. } => "it is a field, which the Go types lack".to_owned(),
        FieldAlteration::Type { old, .. } => format!("its type is {old}"),
        FieldAlteration::GoType { old, .. } => format!("its type is `{old}`"),
        FieldAlteration::Default { old: Some(old), .. } => format!("its default is `{old}`"),
        FieldAlteration::Default { old: None, .. } => "it has no default".to_owned(),
        FieldAlteration::Presence { is_required: true, .. } => "it is optional".to_owned(),
        FieldAlteration::Presence { is_required: false, .. } => "it is required".to_owned(),
        FieldAlteration::Allowed { old: Some(old), .. } => format!("it takes only `{}`", old.iter().format("`, `")),
        FieldAlteration::Allowed { old: None, .. } => "it takes any value".to_owned(),
        FieldAlteration::Limits { old, new } if old.is_empty() => format!("it lacks `{}`", new.iter().format("`, `")),
        FieldAlteration::Limits { old, .. } => format!("it has `{}`", old.iter().format("`, `")),
    }
}
