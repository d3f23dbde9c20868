//! The words for each step before a binding.

use itertools::Itertools;

use crate::answer::explanation::describe_mismatches;
use crate::karmada::placement::policy::Policy;
use crate::karmada::propagation::selection::{PolicyFit, SelectorMiss, Specificity};
use crate::karmada::propagation::step::{DetectorCause, Lead};
use crate::wording::some_of;

pub fn policy_name(policy: &Policy) -> String {
    format!("{} `{}`", policy.kind, policy.key())
}

pub fn cause(cause: &DetectorCause) -> String {
    match cause {
        DetectorCause::NotModelled => "karmap has no model of this code".into(),
        DetectorCause::FlagNotKnown(flag) => format!("what `--{flag}` covers is not known"),
        DetectorCause::Listed { flag, entry, is_default: false } => {
            format!("`--{flag}` has `{entry}`, so it is never propagated")
        }
        DetectorCause::Listed { flag, entry, is_default: true } => {
            format!("`--{flag}` has `{entry}` by default, so it is not propagated unless that flag is set")
        }

        DetectorCause::ApiAlwaysSkipped => "objects of this API are never propagated".into(),
        DetectorCause::ApiWatched => "the API is not skipped".into(),

        DetectorCause::NamespaceNotKnown => "its namespace is not given, and some are reserved or skipped".into(),
        DetectorCause::Reserved(name) => format!("`{name}` is reserved, so nothing in it is ever propagated"),
        DetectorCause::NamespaceWatched(name) => format!("`{name}` is neither reserved nor skipped"),

        DetectorCause::TokenSecret => "this revision never propagates a service account's token".into(),
        DetectorCause::MayBeTokenSecret => {
            "this revision never propagates a service account's token, which it may be".into()
        }
        DetectorCause::AuthenticationConfig => {
            "this ConfigMap is each API server's own, and is never propagated".into()
        }
        DetectorCause::ClaimedByController(owner) => {
            format!("its label leaves it to `{owner}`, so no policy is looked for")
        }

        DetectorCause::NoPolicyMatches => "no supplied policy selects it".into(),
        DetectorCause::ChoiceOpen => {
            "which policy it gets depends on a name, namespace or label that is not given".into()
        }
        DetectorCause::Chosen { policy, lead: None } => format!("{} selects it", policy_name(policy)),
        DetectorCause::Chosen { policy, lead: Some(why) } => {
            format!("{} comes first, {}", policy_name(policy), lead(*why))
        }
        DetectorCause::Outranked { policy, lead: why } => {
            format!("{} takes it instead, {}", policy_name(policy), lead(*why))
        }
        DetectorCause::GoesElsewhere(policy) => {
            format!("the policy does not select it, and {} does", policy_name(policy))
        }
        DetectorCause::Claimed { kind, name, .. } => {
            format!("{} `{name}` has claimed it, and keeps it for as long as it selects it", kind.name())
        }
        DetectorCause::MayBePreempted { name, by } => {
            format!("`{name}` has claimed it; {} may preempt that, if preemption's gate is on", policy_name(by))
        }

        DetectorCause::WaitsForOverrides(names) => {
            let names = some_of(names.iter().map(|name| format!("`{name}`")), 5);
            format!("no binding is made until the override policies {names} exist")
        }
    }
}

fn lead(lead: Lead) -> String {
    match lead {
        Lead::Namespaced => "as a PropagationPolicy does before any ClusterPropagationPolicy".into(),
        Lead::Priority(priority) => format!("by its `priority` of {priority}"),
        Lead::Selector(specificity) => format!("since it selects by {}", selector(specificity)),
        Lead::Name => "since its name sorts first".into(),
    }
}

fn selector(specificity: Specificity) -> &'static str {
    match specificity {
        Specificity::Kind => "kind",
        Specificity::Labels => "labels",
        Specificity::Name => "name",
    }
}

pub fn fit(fit: &PolicyFit) -> String {
    match (fit.sure, fit.possible) {
        (Some(sure), _) => format!("selects it by {}, with priority {}", selector(sure), fit.policy.spec.priority),
        (None, Some(possible)) => {
            format!("may select it by {}, with priority {}", selector(possible), fit.policy.spec.priority)
        }
        (None, None) => fit.misses.iter().map(miss).unique().take(3).join("; "),
    }
}

fn miss(miss: &SelectorMiss) -> String {
    match miss {
        SelectorMiss::BeingDeleted => "it is being deleted".into(),
        SelectorMiss::PolicyNamespace(name) => format!("a PropagationPolicy reaches only its own namespace, `{name}`"),
        SelectorMiss::NoSelectorOfKind => "no selector has this kind".into(),
        SelectorMiss::ApiVersion(version) => format!("its selector has the `apiVersion` `{version}`"),
        SelectorMiss::Namespace(name) => format!("its selector has the namespace `{name}`"),
        SelectorMiss::Name(name) => format!("its selector has the name `{name}`"),
        SelectorMiss::Labels(unmet) => describe_mismatches(unmet),
    }
}
