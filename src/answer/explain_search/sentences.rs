//! The words for what is found at each checkpoint.

use itertools::Itertools;

use crate::answer::explanation::{describe_mismatches, describe_not_shown};
use crate::karmada::placement::cluster::ObjectCondition;
use crate::karmada::search::objects::GROUP;
use crate::karmada::search::visibility::{SoughtObject, State, VisibilityCause};
use crate::wording::some_of;

const LIST_LIMIT: usize = 5;

/// For the worst state on one way to the object.
pub fn verdict(state: State) -> &'static str {
    match state {
        State::Failing => "a boundary fails, so the object should not show",
        State::Missing => "no boundary is known to fail, but evidence is missing",
        State::Confirmed | State::Outside => "every boundary inside Search is confirmed",
    }
}

pub fn cause(found: &VisibilityCause, object: &SoughtObject) -> String {
    let kind = format!("`{} {}`", object.api_version, object.kind);

    match found {
        VisibilityCause::NotModelled => "karmap has no model of this revision's code".into(),
        VisibilityCause::DecidedElsewhere => {
            "the control plane must know the kind, the object must exist, and Search must be able to list it there"
                .into()
        }
        VisibilityCause::Several(causes) => causes.iter().map(|one| cause(one, object)).join("; "),

        VisibilityCause::ApiServiceNotSupplied => "the APIService was not supplied".into(),
        VisibilityCause::ApiServiceOfOtherGroup => format!("no supplied APIService is for `{GROUP}`"),
        VisibilityCause::Availability(Some(condition)) => condition.to_string(),
        VisibilityCause::Availability(None) => "the APIService has no Available condition".into(),

        VisibilityCause::FlagsUnread => "this revision's flags could not be read".into(),
        VisibilityCause::FlagAbsent(flag) => {
            format!("this revision has no `--{flag}`, and karmap does not know whether another flag does its work")
        }
        VisibilityCause::ManifestNotSupplied => "the manifest was not supplied".into(),
        VisibilityCause::NoContainer(binary) => format!("no supplied container runs {binary}"),
        VisibilityCause::ContainersDiffer(flag) => format!("the supplied containers differ on `--{flag}`"),
        VisibilityCause::FlagSet(argument, false) => format!("`{argument}` leaves it on"),
        VisibilityCause::FlagSet(argument, true) => format!("`{argument}` turns it off"),
        VisibilityCause::FlagValueUnknown(argument) => format!("the value in `{argument}` is not known"),
        VisibilityCause::FlagValueInvalid(argument) => {
            format!("`{argument}` is not a boolean, so Search would not start")
        }
        VisibilityCause::FlagMayBeSet(flag) => format!("a variable among the arguments may hold `--{flag}`"),
        VisibilityCause::FlagUnset(flag, Some(false)) => format!("`--{flag}` is not set"),
        VisibilityCause::FlagUnset(flag, Some(true)) => format!("`--{flag}` is not set, and its default is true"),
        VisibilityCause::FlagUnset(flag, None) => format!("`--{flag}` is not set, and its default is not known"),

        VisibilityCause::KindNotSelected => format!("no supplied registry selects {kind}"),
        VisibilityCause::ClusterNotTargeted(registries) => {
            let each = registries.iter().map(|(name, why)| format!("`{name}` ({})", describe_mismatches(why)));
            format!("no registry with {kind} targets the cluster: {}", some_of(each, LIST_LIMIT))
        }
        VisibilityCause::Selected { registries, covers_namespace } => {
            let remark = if *covers_namespace { "" } else { "; the cache ignores a selector's namespace" };
            format!("the kind and the cluster are selected by {}{remark}", list(registries))
        }

        VisibilityCause::ClusterNotSupplied => "the Cluster object was not supplied".into(),
        VisibilityCause::NotShown(part) => describe_not_shown(*part),
        VisibilityCause::ClusterBeingDeleted(ready) => format!("the cluster is being deleted; {}", readiness(ready)),
        VisibilityCause::ReadinessIgnored(ready) => {
            format!("{}; this revision tries to reach it all the same", readiness(ready))
        }
        VisibilityCause::Readiness(ready) => readiness(ready),
        VisibilityCause::ApiListed => "`status.apiEnablements` lists the kind".into(),
        VisibilityCause::ApiNotListed => "`status.apiEnablements` lacks the kind".into(),
        VisibilityCause::ApiListIncomplete => {
            "`status.apiEnablements` lacks the kind but is not marked complete, so Search tries to watch it".into()
        }

        VisibilityCause::NoOpenSearch => {
            "no registry of this cluster sets OpenSearch, and the cache needs no backend".into()
        }
        VisibilityCause::OpenSearch(registry) => format!(
            "`{registry}` also sends objects to OpenSearch. Reads never come from there, but the cluster is not cached \
            unless its client can be made"
        ),

        VisibilityCause::NoProxy => "no proxy was found in this revision".into(),
        VisibilityCause::NotSelectedForProxy => "no registry selects both the kind and the cluster".into(),
        VisibilityCause::NamespaceIgnored => "this revision's proxy ignores a selector's namespace".into(),
        VisibilityCause::KeptFor(registries) => format!("the proxy keeps it for {}", list(registries)),
        VisibilityCause::NamespaceNotGiven(kept) => {
            format!("the proxy keeps only the namespaces {}; give --namespace", list(kept))
        }
        VisibilityCause::LastRegistryWins => {
            "the registries differ on the namespace, and in this revision whichever comes last wins".into()
        }
        VisibilityCause::NamespaceMayLeak(kept) => format!(
            "it is selected only in {}, but a registry that shares another cluster may add the namespace",
            list(kept)
        ),
        VisibilityCause::NamespaceNotKept(kept) => format!("the proxy keeps only the namespaces {}", list(kept)),
    }
}

fn readiness(ready: &Option<ObjectCondition>) -> String {
    ready.as_ref().map_or("the cluster has no Ready condition".to_owned(), ToString::to_string)
}

fn list(names: &[String]) -> String {
    some_of(names.iter().map(|name| format!("`{name}`")), LIST_LIMIT)
}
