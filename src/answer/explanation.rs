//! What both explanations share, and how they end: what evidence is missing, and what was consulted.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::document::{Cell, Document};
use crate::karmada::mirror::Mirror;
use crate::karmada::placement::affinity::{Mismatch, Unmet};
use crate::karmada::placement::cluster::{Cluster, ClusterFields, ClusterPart};
use crate::model::process::component::Component;
use crate::model::{Checkout, Profile};
use crate::source::Citation;
use crate::supplied::objects::{PrintedForm, Schema};
use crate::supplied::workload::{self, Workloads};
use crate::supplied::{SuppliedError, SuppliedFile};
use crate::wording::some_of;

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "ExplanationBasis")]
pub struct Basis {
    pub missing: Vec<Missing>,
    /// The names of the supplied files.
    pub inputs: Vec<String>,
    /// The declarations that the rules were checked against.
    pub sources: BTreeSet<ConsultedPlace>,
}

#[derive(Serialize, JsonSchema)]
pub struct Missing {
    pub what: String,
    /// It only reads.
    pub command: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(rename = "EligibilityPlace")]
pub struct ConsultedPlace {
    pub at: Citation,
}

impl Basis {
    pub fn new<'i>(inputs: impl IntoIterator<Item = Option<&'i SuppliedFile>>) -> Self {
        Self {
            inputs: inputs.into_iter().flatten().map(|input| input.name().to_owned()).unique().collect(),
            ..Self::default()
        }
    }

    pub fn lacks(&mut self, what: impl Into<String>, command: impl Into<String>) {
        self.missing.push(Missing { what: what.into(), command: command.into() });
    }

    /// Lists what a table leaves out, if any of the clusters came as a row of one.
    pub fn lacks_beyond_table(&mut self, clusters: &[Cluster]) {
        if let Some(row) = clusters.iter().find(|cluster| cluster.form == PrintedForm::Table) {
            let parts = row.not_shown.iter().map(|part| part_name(*part)).join(", ");
            let what = format!(
                "What the table leaves out: each cluster's {parts}, and whether it is being deleted (--clusters):"
            );
            self.lacks(what, ClusterFields::COMMAND);
        }
    }

    /// Lists the code as consulted, and whatever has changed in it as unresolved.
    pub fn consult(&mut self, checkout: &Checkout, code: &Mirror) {
        checkout.note(code.changes.iter().cloned());
        self.sources.extend(code.declarations.iter().map(|(_, at)| ConsultedPlace { at: at.clone() }));
    }

    pub fn describe(&self, document: &mut Document) {
        if !self.missing.is_empty() {
            document.heading("Missing evidence");
        }
        for missing in &self.missing {
            document.text(&missing.what);
            document.code("sh", [&missing.command]);
        }

        document.heading("Sources consulted");
        document.text(format!("Supplied: {}.", self.inputs.join(", ")));
        let files = self.sources.iter().map(|source| source.at.path().at(0)).dedup();
        document.table(&[], files.map(|file| [Cell::At(file)]));
    }
}

/// The workloads in a file that run `component`.
pub fn workloads_running(input: &SuppliedFile, component: &Component) -> Result<Workloads, SuppliedError> {
    let runs_it =
        |container: &_| component.profile.component_run_by(container).is_some_and(|(name, _)| name == component.name);
    workload::read(input, runs_it, |_| false)
}

/// `text` if it is a Kubernetes name, and so safe in a command; else the placeholder.
pub fn safe_name<'t>(text: &'t str, placeholder: &'t str) -> &'t str {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c));
    if is_name { text } else { placeholder }
}

/// A command that prints the logs of the component with this short name.
pub fn logs_command(profile: &Profile, component: &str) -> String {
    let (namespace, name) = (profile.default_namespace, profile.full_name(component));
    format!("kubectl logs -n {namespace} -l app={name} --prefix --tail=-1")
}

/// A command that prints the Deployment of the component with this short name.
pub fn deployment_command(profile: &Profile, component: &str) -> String {
    format!("kubectl get deployment {} -n {} -o yaml", profile.full_name(component), profile.default_namespace)
}

fn part_name(part: ClusterPart) -> &'static str {
    match part {
        ClusterPart::Labels => "labels",
        ClusterPart::Location => "location",
        ClusterPart::Taints => "taints",
        ClusterPart::Apis => "APIs",
    }
}

pub fn describe_not_shown(part: ClusterPart) -> String {
    format!("the table does not show its {}", part_name(part))
}

pub fn describe_mismatches(mismatches: &[Mismatch]) -> String {
    mismatches.iter().map(describe_mismatch).join("; ")
}

pub fn describe_mismatch(mismatch: &Mismatch) -> String {
    let (noun, requirement, unmet) = match mismatch {
        Mismatch::Excluded => return "it is in `exclude`".to_owned(),
        Mismatch::NotNamed => return "it is not in `clusterNames`".to_owned(),
        Mismatch::EmptyFieldSelector => return "an empty `fieldSelector` matches nothing in this revision".to_owned(),
        Mismatch::NotShown(part) => return describe_not_shown(*part),
        Mismatch::Label(requirement, unmet) => ("label", requirement, unmet),
        Mismatch::Field(requirement, unmet) | Mismatch::Zone(requirement, unmet) => ("field", requirement, unmet),
    };

    let verdict = match unmet {
        Unmet::Invalid => "is not valid, so it matches nothing".to_owned(),
        Unmet::Has(values) if values.is_empty() => "fails: it has none".to_owned(),
        Unmet::Has(values) => format!("fails: it has `{}`", values.join(", ")),
        Unmet::UnlistedZone(zone) => format!("must list all its zones in this revision, and lacks `{zone}`"),
    };
    format!("{noun} `{requirement}` {verdict}")
}

/// The only one of `found`; else an error that asks for `option`.
pub fn only<T>(mut found: Vec<T>, noun: &str, option: &'static str, name: impl Fn(&T) -> String) -> Result<T, Error> {
    match found.len() {
        1 => Ok(found.remove(0)),
        _ => Err(choose(format!("it is not clear which {noun} is meant"), option, found.iter().map(name))),
    }
}

pub fn choose(problem: String, option: &'static str, names: impl Iterator<Item = String>) -> Error {
    let known = some_of(names.map(|name| name.escape_debug().to_string()), 10);
    let help = if known.is_empty() { format!("give {option}") } else { format!("give {option} with one of: {known}") };
    Error::Choice { problem, help }
}

/// A state as JSON spells it, with spaces.
pub fn spelled(state: impl Serialize) -> Cell {
    Cell::text(serde_json::json!(state).as_str().unwrap_or_default().replace('-', " "))
}
