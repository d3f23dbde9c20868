//! The rules of `karmap check`, one in each file. A file's opening comment is the user's reference for its rule.

mod bad_argument;
mod container_port;
mod context;
mod crd_drift;
mod deprecated_flag;
mod duplicate_controller_name;
mod finding;
mod flag_drift;
mod gate_drift;
mod ineffective_entry;
mod list_drift;
mod misdirected_webhook;
mod missing_account;
mod missing_index;
mod missing_permission;
mod missing_secret;
mod nil_when_disabled;
mod nothing_enabled;
mod object_drift;
mod pod_drift;
mod probe_port;
mod rejected_value;
mod replicas_without_election;
mod role_drift;
mod stale_flag_docs;
mod uncalled_option_method;
mod unconfigured_webhook;
mod undeclared_variable;
mod undefined_value;
mod unknown_controller;
mod unknown_disabled_controller;
mod unknown_flag;
mod unknown_gate;
mod unknown_plugin;
mod unknown_resource;
mod unlisted_crd;
mod unmounted_file;
mod unread_flag;
mod unread_value;
mod unregistered_gate;
mod unregistered_metric;
mod unset_field;
mod webhook_drift;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::survey::Part;
pub use context::{Facts, PartFacts};
pub use finding::{Finding, Severity};

pub struct Rule {
    pub name: &'static str,
    source: &'static str,
    check: fn(&Facts) -> Vec<Finding>,
}

macro_rules! rules {
    ($($module:ident),* $(,)?) => {
        &[$(Rule { name: $module::NAME, source: include_str!(concat!(stringify!($module), ".rs")), check: $module::check }),*]
    };
}

/// In the order of the reference.
pub const RULES: &[Rule] = rules![
    object_drift,
    role_drift,
    flag_drift,
    list_drift,
    pod_drift,
    unlisted_crd,
    crd_drift,
    unconfigured_webhook,
    misdirected_webhook,
    webhook_drift,
    unknown_resource,
    unknown_flag,
    deprecated_flag,
    unknown_gate,
    unregistered_gate,
    unknown_controller,
    unknown_plugin,
    unknown_disabled_controller,
    bad_argument,
    rejected_value,
    ineffective_entry,
    nothing_enabled,
    unread_flag,
    unset_field,
    uncalled_option_method,
    gate_drift,
    missing_permission,
    unread_value,
    undefined_value,
    unmounted_file,
    missing_account,
    missing_secret,
    probe_port,
    container_port,
    undeclared_variable,
    replicas_without_election,
    nil_when_disabled,
    unregistered_metric,
    missing_index,
    duplicate_controller_name,
    stale_flag_docs,
];

impl Rule {
    /// The paragraphs of its reference: what, why, bad and good.
    pub fn reference(&self) -> Vec<String> {
        let lines = self.source.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect_vec();
        lines.split(|line| line.is_empty()).map(|paragraph| paragraph.join(" ")).collect()
    }
}

/// Every rule's findings, most severe first. `parts` are those of a survey of all components.
pub fn findings(facts: Facts, parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let facts = Facts { parts, ..facts };
    let found: Vec<_> = RULES.par_iter().with_max_len(1).flat_map_iter(|rule| (rule.check)(&facts)).collect();
    found.into_iter().sorted().dedup().collect()
}

/// What is wrong in one revision. A fault is known by its rule and by names, never by a line.
#[derive(Serialize, Deserialize)]
pub struct Faults(FxHashSet<(String, String)>);

impl Faults {
    pub fn of(findings: &[Finding]) -> Self {
        Self(findings.iter().flat_map(Self::behind).collect())
    }

    /// The findings with a further fault. One that only moved, or was partly fixed, is not new.
    pub fn introduced(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| Self::behind(finding).any(|fault| !self.0.contains(&fault)));
        findings
    }

    fn behind(finding: &Finding) -> impl Iterator<Item = (String, String)> {
        let named = if finding.faults.is_empty() { std::slice::from_ref(&finding.message) } else { &finding.faults };
        named.iter().map(|fault| (finding.rule.to_owned(), fault.clone()))
    }
}
