//! The words for each part of a diagnosis.

use crate::answer::explanation::{describe_mismatch, describe_mismatches, describe_not_shown};
use crate::karmada::placement::caveat::Caveat;
use crate::karmada::placement::code::FilterDoubt;
use crate::karmada::placement::evidence::{Generations, Observation, Staleness};
use crate::karmada::placement::origin::APPLIED_PLACEMENT;
use crate::karmada::placement::reason::{ClusterReason, Objection, SchedulingStep, StepOutcome};
use crate::karmada::placement::replicas::{Counting, Weighing};
use crate::wording::count;

/// What holds for every explanation.
pub const STANDING_NOTES: [&str; 2] = [
    "Cluster objects are current state, which may not be what the scheduler saw.",
    "Policy applies the filters of this revision's registry. It does not show that they ran, and eligible does not mean \
    selected.",
];

pub fn step(step: &SchedulingStep) -> &str {
    match step {
        SchedulingStep::Input => "input",
        SchedulingStep::Scheduler => "scheduler",
        SchedulingStep::Filter(name) => name,
    }
}

pub fn reason(reason: &ClusterReason) -> String {
    let exemption = if reason.outcome == StepOutcome::Exempt { "a current target passes, although " } else { "" };
    let objection = objection(&reason.objection);

    match &reason.doubt {
        Some(why) => format!("{exemption}{objection}; but the filter may not run: {}", doubt(why)),
        None => format!("{exemption}{objection}"),
    }
}

fn doubt(doubt: &FilterDoubt) -> String {
    match doubt {
        FilterDoubt::RegisteredConditionally => {
            "it is registered only under a condition, such as a feature gate".into()
        }
        FilterDoubt::Disabled(at) => format!("{at} says that it is disabled"),
    }
}

fn objection(objection: &Objection) -> String {
    match objection {
        Objection::ClusterNotSupplied => "its Cluster object was not supplied".into(),
        Objection::NotShown(part) => describe_not_shown(*part),
        Objection::PlacementNotSupplied => "no placement was supplied".into(),
        Objection::PipelineNotModelled => "karmap has no model of the code that runs the filters".into(),
        Objection::FilterNotModelled => "karmap has no model of this code".into(),
        Objection::BeingDeleted => "it is being deleted".into(),
        Objection::NotReady => "this revision considers only Ready clusters".into(),
        Objection::LacksApi { api_version, kind } => format!("`status.apiEnablements` lacks `{api_version} {kind}`"),
        Objection::BeingEvicted(reason) => format!("a graceful eviction task leaves it ({reason})"),
        Objection::InGroup(group) => {
            format!("the other bindings of the group `{group}`, and the plugin's gate, decide")
        }
        Objection::Taint(taint) => format!("the taint `{taint}` is not tolerated"),
        Objection::CannotSpread(field) => format!("it has no {field} to spread by"),
        Objection::Affinity(mismatch) => describe_mismatch(mismatch),
        Objection::Term { name, is_overflow, mismatches } => {
            format!("{} `{name}`: {}", if *is_overflow { "overflow" } else { "term" }, describe_mismatches(mismatches))
        }
        Objection::MatchesSomeTerms => "it matches only some of the terms that may apply".into(),
    }
}

pub fn observation(observation: Observation) -> String {
    match observation {
        Observation::Condition(condition) => condition.to_string(),
        Observation::Failure(condition, generations) => format!("{condition} ({})", behind(generations)),
        Observation::Status => "the binding's status".into(),
        Observation::AppliedPlacement => format!("`{APPLIED_PLACEMENT}` records the placement behind the targets"),
        Observation::Policy { kind, key, is_named } => {
            let relation = if is_named { "is named by" } else { "was supplied for, but is not named by," };
            format!("{kind} `{key}` {relation} the binding")
        }
        Observation::Event { reason, message } => format!("{reason}: {message}"),
        Observation::NoClusterFitted => "no cluster fitted".into(),
        Observation::Attempt { rejected_clusters } => format!(
            "the last attempt logged under this name rejects {}; a log carries no UID or generation",
            count(rejected_clusters, "cluster")
        ),
        Observation::Rejection(reason) => reason,
    }
}

pub fn staleness(staleness: Staleness) -> String {
    match staleness {
        Staleness::Behind(generations) => behind(generations),
        Staleness::PlacementChanged => "the placement has changed since".into(),
        Staleness::OtherPolicyId => "its permanent ID is not the one on the binding".into(),
        Staleness::OtherPlacement => "its placement is not the binding's, which is what the scheduler reads".into(),
        Staleness::OtherUid(uid) => format!("it is about another UID, `{uid}`"),
        Staleness::OlderThanBinding => "it is older than the binding".into(),
        Staleness::FailedSince => "scheduling failed after it".into(),
        Staleness::SucceededSince => "scheduling succeeded after it".into(),
        Staleness::HasTargetsNow => "the binding has targets now".into(),
        Staleness::OtherResult => "its result is not `spec.clusters`, so it is of another generation".into(),
        Staleness::RejectsTarget(cluster) => format!("it rejects `{cluster}`, which is a target now"),
    }
}

fn behind(Generations { observed, current }: Generations) -> String {
    format!("the scheduler last succeeded with generation {observed}, and this is {current}")
}

pub fn counting(counting: Counting) -> &'static str {
    match counting {
        Counting::NotModelled => {
            "karmap has no model of this revision's division, so only the observed counts are given."
        }
        Counting::Uncounted => "No replicas are assigned to this binding's targets: each gets the whole object.",
        Counting::OverflowTiers => "Overflow tiers fill by free capacity, which the objects do not settle.",
        Counting::Duplicated => "Duplicated: each selected cluster gets all the replicas.",
        Counting::StaticWeights(how) => weighing(how),
        Counting::FreeCapacity => {
            "The counts follow from free capacity and the previous assignment, which the objects do not settle."
        }
        Counting::UnknownStrategy => "`replicaScheduling` names no strategy that the scheduler has.",
    }
}

fn weighing(weighing: Weighing) -> &'static str {
    match weighing {
        Weighing::Webster => {
            "Static weights over the clusters eligible now, by Webster's method. The workload's UID breaks ties."
        }
        Weighing::RoundedDown => {
            "Static weights over the clusters eligible now, rounded down, with the rest to the heaviest. A tie gives a \
            range."
        }
        Weighing::SomeUnresolved => {
            "Static weights divide over the eligible clusters, and some clusters are unresolved."
        }
        Weighing::NoneEligible => "Static weights divide over the eligible clusters, and there is none.",
        Weighing::LeftToSpread => {
            "With an empty list of weights, spread constraints choose the clusters by score and capacity."
        }
    }
}

pub fn caveat(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::NoBinding => "No binding was supplied, so nothing here shows that any cluster was or will be chosen.",
        Caveat::PolicyNotAdmitted => {
            "The policy is taken as written. The webhook may add defaults to it, such as tolerations."
        }
        Caveat::DescribedLabels => {
            "`kubectl describe` capitalises the keys of `matchLabels`. They are read as starting in lower case; `-o yaml` \
            shows them as they are."
        }
        Caveat::BeingDeleted => "The binding is being deleted.",
        Caveat::Suspended => "Scheduling is suspended by `spec.suspension.scheduling`.",
        Caveat::OtherScheduler => "`spec.schedulerName` is not the default. That scheduler may have other filters.",
        Caveat::AwaitsReschedule => "An explicit reschedule is pending.",
        Caveat::RequiredByOthers => {
            "The workload also follows the bindings in `spec.requiredBy`, whose clusters are not shown here."
        }
        Caveat::PlacementFromElsewhere => {
            "The binding has no `spec.placement`, so the policy's is used, or else the applied one."
        }
        Caveat::NoPolicyFits => "No supplied policy can be tied to this binding, so none is used.",
        Caveat::TermsOverridden => "`clusterAffinity` is set, so the filter does not read `clusterAffinities`.",
        Caveat::TermsNotRead => "This revision does not read `clusterAffinities`.",
        Caveat::OverflowNotRead => "This revision does not read `overflowAffinities`.",
        Caveat::EvictionNotFiltered => "This revision has no filter for eviction tasks.",
        Caveat::LeavesObservedTerm => "The next scheduling would not stay on the term that the status names.",
        Caveat::TargetIsIneligible => {
            "A target is ineligible now. It stays a target until the binding is scheduled again."
        }
        Caveat::RejectedIsEligible => {
            "A rejected cluster is eligible now. It, the binding or the scheduler's plugins differed then."
        }
        Caveat::LaterTerms { by_capacity, by_spread } => later_terms(by_capacity, by_spread),
        Caveat::LaterTermsUnknown => {
            "Whether anything but the filters moves this binding to a later term is not known."
        }
    }
}

fn later_terms(by_capacity: bool, by_spread: bool) -> &'static str {
    match (by_capacity, by_spread) {
        (true, true) => "The scheduler also moves to the next term when capacity or spread constraints are not met.",
        (true, false) => "The scheduler also moves to the next term when capacity is short.",
        (false, true) => "The scheduler also moves to the next term when the spread constraints are not met.",
        (false, false) => {
            "A full cluster does not move this binding to a later term: its strategy ignores free capacity."
        }
    }
}
