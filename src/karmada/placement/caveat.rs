//! What qualifies the diagnosis of a binding.

use super::binding::Binding;
use super::code::SchedulerCode;
use super::diagnosis::{ClusterStanding, Observed};
use super::division::Strategy;
use super::eligibility::{ClusterVerdict, Eligibility, TermState};
use super::policy::Placement;
use crate::karmada::mirror::{Behaviour, Mirror};

/// In the order in which they are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    NoBinding,
    /// The policy is as it was written, and not as an API server keeps it.
    PolicyNotAdmitted,
    /// `kubectl describe` does not keep the case of a label selector's keys.
    DescribedLabels,
    BeingDeleted,
    Suspended,
    OtherScheduler,
    AwaitsReschedule,
    RequiredByOthers,
    PlacementFromElsewhere,
    NoPolicyFits,
    /// `clusterAffinity` keeps the filter from reading `clusterAffinities`.
    TermsOverridden,
    TermsNotRead,
    OverflowNotRead,
    EvictionNotFiltered,
    LeavesObservedTerm,
    TargetIsIneligible,
    RejectedIsEligible,
    /// What, apart from the filters, can take the scheduler past the term that applies.
    LaterTerms {
        by_capacity: bool,
        by_spread: bool,
    },
    LaterTermsUnknown,
}

/// Those that follow from the binding alone.
pub(super) fn of_binding(binding: &Binding) -> impl Iterator<Item = Caveat> {
    let spec = &binding.spec;
    let has_default_scheduler = matches!(spec.scheduler_name.as_deref(), None | Some("" | "default-scheduler"));

    holding([
        (binding.metadata.deletion_timestamp.is_some(), Caveat::BeingDeleted),
        (spec.suspension.scheduling, Caveat::Suspended),
        (!has_default_scheduler, Caveat::OtherScheduler),
        (binding.awaits_reschedule(), Caveat::AwaitsReschedule),
        (!spec.required_by.is_empty(), Caveat::RequiredByOthers),
    ])
}

/// The fields that are set, and that this revision's scheduler does not read.
pub(super) fn of_unread_fields(
    scheduler: &SchedulerCode,
    binding: &Binding,
    placement: Option<&Placement>,
) -> impl Iterator<Item = Caveat> {
    let terms = placement.map_or(&[][..], |placement| &placement.cluster_affinities);
    let has_single_affinity = placement.is_some_and(|placement| placement.cluster_affinity.is_some());
    let has_overflow = terms.iter().any(|term| !term.overflow_affinities.is_empty());
    let has_evictions = !binding.spec.graceful_eviction_tasks.0.is_empty();

    holding([
        (!terms.is_empty() && has_single_affinity, Caveat::TermsOverridden),
        (!terms.is_empty() && no_filter_does(scheduler, Behaviour::ReadsTerms), Caveat::TermsNotRead),
        (has_overflow && no_filter_does(scheduler, Behaviour::ReadsOverflow), Caveat::OverflowNotRead),
        (has_evictions && no_filter_does(scheduler, Behaviour::FiltersEviction), Caveat::EvictionNotFiltered),
    ])
}

/// Where the next scheduling would differ from the last.
pub(super) fn of_drift(
    binding: &Binding,
    eligibility: &Eligibility,
    standings: &[ClusterStanding],
) -> impl Iterator<Item = Caveat> {
    let observed_term = binding.status.scheduler_observing_affinity_name.as_ref();
    let leaves_term = eligibility.terms.iter().any(|(term, state)| {
        Some(&term.affinity_name) == observed_term && !matches!(state, TermState::Applies | TermState::MayApply)
    });

    let has = |wanted| standings.iter().any(|standing| (standing.observed, standing.verdict) == wanted);
    holding([
        (leaves_term, Caveat::LeavesObservedTerm),
        (has((Observed::Selected, ClusterVerdict::Ineligible)), Caveat::TargetIsIneligible),
        (has((Observed::Rejected, ClusterVerdict::Eligible)), Caveat::RejectedIsEligible),
    ])
}

/// `None` unless there are terms after the one that applies.
pub(super) fn of_later_terms(
    division: &Mirror,
    binding: &Binding,
    placement: &Placement,
    eligibility: &Eligibility,
) -> Option<Caveat> {
    eligibility.terms.iter().find(|(_, state)| *state == TermState::NotReached)?;

    let (overflows, by_spread) = (eligibility.overflows(division), placement.applies_spread_constraints());
    let by_capacity = match Strategy::asked_for(binding, placement, division) {
        _ if !division.is_known() => return Some(Caveat::LaterTermsUnknown),
        Strategy::Unknown => return Some(Caveat::LaterTermsUnknown),
        Strategy::Aggregated | Strategy::DynamicWeight => true,
        Strategy::StaticWeight => overflows || by_spread,
        Strategy::Duplicated => overflows,
        Strategy::Uncounted => false,
    };
    Some(Caveat::LaterTerms { by_capacity, by_spread })
}

fn no_filter_does(scheduler: &SchedulerCode, behaviour: Behaviour) -> bool {
    scheduler.filters.iter().all(|filter| filter.code.is_known() && !filter.code.does(behaviour))
}

fn holding<const N: usize>(caveats: [(bool, Caveat); N]) -> impl Iterator<Item = Caveat> {
    caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat))
}
