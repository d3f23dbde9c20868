//! Findings, and the rules that give them. Each rule of `karmap check` has a file, whose opening comment is its manual.

mod bad_argument;
mod branch_drift;
mod cache_mutated;
mod config;
mod container_port;
mod context;
mod crd_drift;
mod deprecated_flag;
mod dropped_event;
mod duplicate_controller_name;
mod field_not_carried;
mod finding;
mod flag_drift;
mod gate_drift;
mod ineffective_entry;
mod list_drift;
mod metric_labels;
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
mod refused_call;
mod registry;
mod rejected_value;
mod replicas_without_election;
mod review;
mod role_drift;
mod search_overreach;
mod shared_field_overwritten;
mod stale_flag_docs;
mod stale_generated_api;
mod stale_role;
mod stuck_finalizer;
mod twin_drift;
mod uncalled_option_method;
mod unchecked_optional;
mod unconfigured_webhook;
mod undeclared_variable;
mod undefined_value;
mod unhandled_tombstone;
mod unknown_controller;
mod unknown_disabled_controller;
mod unknown_flag;
mod unknown_gate;
mod unknown_plugin;
mod unknown_resource;
mod unlisted_crd;
mod unlocked_list_patch;
mod unmounted_file;
mod unread_flag;
mod unread_value;
mod unregistered_gate;
mod unregistered_metric;
mod unset_field;
mod unused_marker;
mod webhook_drift;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::facts::Facts;
use crate::model::survey::Part;
pub use config::{BadConfig, Config};
pub use context::RuleContext;
pub use context::launch::launch_findings;
pub use context::permission::{assumptions, condition, doubts};
pub use finding::{Finding, Severity};
pub use missing_permission::denials;
pub use refused_call::{RoleOutcome, refused_calls};
pub use registry::{Reporter, Rule};
pub use review::one_for_each_cause;
pub use search_overreach::search_overreach;
pub use unread_value::in_supplied as unread_supplied_values;
pub use unused_marker::unneeded_rights;

/// Every rule's findings, most severe first. `parts` are those of a survey of all components.
pub fn findings(context: RuleContext, parts: &[Part<Facts>]) -> Vec<Finding> {
    let context = RuleContext { parts, ..context };

    let found: Vec<_> = Rule::ALL.par_iter().with_max_len(1).flat_map_iter(|rule| rule.check(&context)).collect();
    found.into_iter().sorted().dedup().collect()
}

/// What is wrong in one revision. A fault is known by its rule and by names, never by a line.
#[derive(Serialize, Deserialize)]
pub struct Faults(FxHashSet<(Rule, String)>);

impl Faults {
    pub fn behind(findings: &[Finding]) -> Self {
        Self(findings.iter().flat_map(Self::of_finding).collect())
    }

    /// The findings with a further fault. One that only moved, or was partly fixed, is not new.
    pub fn introduced(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| Self::of_finding(finding).any(|fault| !self.0.contains(&fault)));
        findings
    }

    fn of_finding(finding: &Finding) -> impl Iterator<Item = (Rule, String)> {
        let named = if finding.faults.is_empty() { std::slice::from_ref(&finding.message) } else { &finding.faults };
        named.iter().map(|fault| (finding.rule, fault.clone()))
    }
}
