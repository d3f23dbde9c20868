//! What supplied events and logs show of a binding, and whether it still holds.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::binding::Binding;
use super::cluster::{Cluster, ObjectCondition};
use crate::supplied::InputLine;
use crate::supplied::objects::Time;
use crate::supplied::scheduling::{Attempt, SchedulerLog, SuppliedEvent};

#[derive(Clone)]
pub struct Evidence {
    pub input: InputLine,
    pub shows: Observation,
    pub stale: Option<Staleness>,
}

#[derive(Clone)]
pub enum Observation {
    /// The binding's `Scheduled` condition.
    Condition(ObjectCondition),
    /// The same when it is not true, and the last success was with another generation.
    Failure(ObjectCondition, Generations),
    /// A status without that condition.
    Status,
    AppliedPlacement,
    Policy {
        kind: String,
        key: String,
        is_named: bool,
    },
    Event {
        reason: String,
        message: String,
    },
    /// An event that counts every supplied cluster as refused.
    NoClusterFitted,
    /// The last attempt in the log under the binding's name.
    Attempt {
        rejected_clusters: usize,
    },
    /// The reason that the log gives for one cluster.
    Rejection(String),
}

/// Why evidence does not describe the binding as supplied.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Staleness {
    Behind(Generations),
    PlacementChanged,
    OtherPolicyId,
    OtherPlacement,
    OtherUid(String),
    OlderThanBinding,
    FailedSince,
    SucceededSince,
    HasTargetsNow,
    OtherResult,
    RejectsTarget(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Generations {
    /// The one with which the scheduler last succeeded.
    pub observed: i64,
    pub current: i64,
}

#[derive(Default)]
pub(super) struct SchedulingHistory {
    pub evidence: Vec<Evidence>,
    /// By cluster. Never from stale evidence.
    pub rejections: BTreeMap<String, Evidence>,
    pub has_current_event: bool,
    pub has_current_attempt: bool,
}

impl Evidence {
    pub(super) fn new(input: &InputLine, shows: Observation, stale: Option<Staleness>) -> Self {
        Self { input: input.clone(), shows, stale }
    }
}

impl SchedulingHistory {
    pub fn read(binding: &Binding, clusters: &[Cluster], events: &[SuppliedEvent], log: Option<&SchedulerLog>) -> Self {
        let mut history = Self::default();
        history.add_events(binding, clusters, events);
        if let Some(attempt) = log.and_then(|log| log.last_attempt.as_ref()) {
            history.add_attempt(binding, attempt);
        }
        history
    }

    fn add_events(&mut self, binding: &Binding, clusters: &[Cluster], events: &[SuppliedEvent]) {
        let of_scheduler = events.iter().filter(|event| event.is_success() || event.is_failure());
        let judged =
            of_scheduler.filter_map(|event| Some((event, staleness(binding, event, expected_uid(binding, event)?))));

        // The scheduler records each event twice, on the binding and on its workload.
        let distinct = judged.unique_by(|(event, stale)| (&event.message, stale.clone()));
        for (event, stale) in distinct.sorted_by_key(|(event, _)| event.time()) {
            self.has_current_event |= stale.is_none();
            if stale.is_none() && refuses_all(event, clusters) {
                let refusal = Evidence::new(&event.at, Observation::NoClusterFitted, None);
                self.rejections.extend(clusters.iter().map(|cluster| (cluster.name().to_owned(), refusal.clone())));
            }

            let shows = Observation::Event { reason: event.reason.clone(), message: event.message.clone() };
            self.evidence.push(Evidence::new(&event.at, shows, stale));
        }
    }

    fn add_attempt(&mut self, binding: &Binding, attempt: &Attempt) {
        let result = attempt.result.as_ref().map(|result| result.iter().map(|(name, count)| (name.as_str(), *count)));
        let stale =
            result.and_then(|result| other_result(binding, result)).or_else(|| rejected_target(binding, attempt));
        self.has_current_attempt = stale.is_none();

        let shows = Observation::Attempt { rejected_clusters: attempt.rejections.len() };
        self.evidence.push(Evidence::new(&attempt.at, shows, stale));

        if self.has_current_attempt {
            for rejection in &attempt.rejections {
                let evidence = Evidence::new(&rejection.at, Observation::Rejection(rejection.reason.clone()), None);
                self.rejections.insert(rejection.cluster.clone(), evidence);
            }
        }
    }
}

/// The message names no cluster, so it speaks for these only if they are the ones that it counted.
fn refuses_all(event: &SuppliedEvent, clusters: &[Cluster]) -> bool {
    event.clusters_refused() == Some(clusters.len())
        && !clusters.iter().any(|cluster| is_before(event, cluster.metadata.creation_timestamp))
}

/// The UID of the binding or of its workload, if the event is about one of them.
fn expected_uid<'b>(binding: &'b Binding, event: &SuppliedEvent) -> Option<Option<&'b String>> {
    let (involved, own, workload) = (&event.involved_object, &binding.metadata, &binding.spec.resource);
    let involved = (&involved.kind, &involved.namespace, &involved.name);

    if involved == (&binding.kind, &own.namespace, &own.name) {
        Some(own.uid.as_ref())
    } else {
        (involved == (&workload.kind, &workload.namespace, &workload.name)).then_some(workload.uid.as_ref())
    }
}

fn staleness(binding: &Binding, event: &SuppliedEvent, uid: Option<&String>) -> Option<Staleness> {
    let failure = binding.status.conditions.get("Scheduled").filter(|condition| !condition.is_true());

    if let Some((theirs, _)) = event.involved_object.uid.as_ref().zip(uid).filter(|(theirs, ours)| theirs != ours) {
        Some(Staleness::OtherUid(theirs.clone()))
    } else if is_before(event, binding.metadata.creation_timestamp) {
        Some(Staleness::OlderThanBinding)
    } else if event.is_success() && is_before(event, failure.and_then(|failure| failure.last_transition_time)) {
        Some(Staleness::FailedSince)
    } else if event.is_success() {
        other_result(binding, event.result()?.into_iter())
    } else if is_before(event, binding.status.last_scheduled_time) {
        Some(Staleness::SucceededSince)
    } else {
        (event.clusters_refused().is_some() && !binding.spec.clusters.is_empty()).then_some(Staleness::HasTargetsNow)
    }
}

/// False unless both times are known.
fn is_before(event: &SuppliedEvent, time: Option<Time>) -> bool {
    event.time().zip(time).is_some_and(|(own, other)| own < other)
}

fn other_result<'r>(binding: &'r Binding, result: impl Iterator<Item = (&'r str, u32)>) -> Option<Staleness> {
    let targets = binding.spec.clusters.iter().map(|target| (target.name.as_str(), target.replicas));
    (!result.sorted().eq(targets.sorted())).then_some(Staleness::OtherResult)
}

fn rejected_target(binding: &Binding, attempt: &Attempt) -> Option<Staleness> {
    let mut rejected = attempt.rejections.iter().map(|rejection| &rejection.cluster);
    let targets: BTreeSet<_> = binding.spec.clusters.iter().map(|target| &target.name).collect();
    let target = rejected.find(|name| targets.contains(name))?;
    Some(Staleness::RejectsTarget(target.clone()))
}
