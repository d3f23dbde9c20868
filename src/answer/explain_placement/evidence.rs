//! What supplied events and logs show of this binding, and whether it still holds.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::karmada::placement::binding::Binding;
use crate::karmada::placement::cluster::Cluster;
use crate::supplied::InputLine;
use crate::supplied::log::Log;
use crate::supplied::scheduling::{Attempt, Event, attempts};
use crate::wording::count;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Evidence {
    pub input: InputLine,
    pub says: String,
    pub stale: bool,
    /// Why it does not describe the binding as supplied.
    pub stale_because: Option<String>,
}

impl Evidence {
    pub fn new(input: &InputLine, says: impl Into<String>, stale_because: Option<String>) -> Self {
        Self { input: input.clone(), says: says.into(), stale: stale_because.is_some(), stale_because }
    }
}

#[derive(Default)]
pub struct Observations {
    pub evidence: Vec<Evidence>,
    /// By cluster. Never from stale evidence.
    pub rejections: BTreeMap<String, Evidence>,
    pub has_current_event: bool,
    pub has_current_attempt: bool,
}

pub fn collect(binding: &Binding, clusters: &[Cluster], events: Option<&[Event]>, log: Option<&Log>) -> Observations {
    let mut found = Observations::default();
    found.add_events(binding, clusters, events.unwrap_or_default());
    if let Some(attempt) = log.and_then(|log| attempts(log, &binding.key()).pop()) {
        found.add_attempt(binding, attempt);
    }
    found
}

impl Observations {
    fn add_events(&mut self, binding: &Binding, clusters: &[Cluster], events: &[Event]) {
        let about = events.iter().filter(|event| event.is_success() || event.is_failure());
        let about = about.filter_map(|event| Some((event, expected_uid(binding, event)?)));
        let judged = about.map(|(event, uid)| (event, why_stale(binding, event, uid)));
        // The scheduler records each event twice, on the binding and on its workload.
        let judged = judged.unique_by(|(event, stale)| (&event.message, stale.clone()));
        for (event, stale) in judged.sorted_by_key(|(event, _)| event.time()) {
            let evidence = Evidence::new(&event.at, format!("{}: {}", event.reason, event.message), stale);
            self.has_current_event |= !evidence.stale;
            // The message names no cluster, so it speaks for these only if they are the ones that it counted.
            let existed = |cluster: &Cluster| {
                cluster.metadata.creation_timestamp.zip(event.time()).is_none_or(|(made, seen)| made <= seen)
            };
            if !evidence.stale && event.clusters_refused() == Some(clusters.len()) && clusters.iter().all(existed) {
                let said = Evidence::new(&event.at, "no cluster fitted", None);
                self.rejections.extend(clusters.iter().map(|cluster| (cluster.name().to_owned(), said.clone())));
            }
            self.evidence.push(evidence);
        }
    }

    fn add_attempt(&mut self, binding: &Binding, attempt: Attempt) {
        let is_target = |name: &str| binding.spec.clusters.iter().any(|target| target.name == name);
        let result = attempt.result.as_ref().map(|result| result.iter().map(|(name, count)| (name.as_str(), *count)));
        let stale = result.and_then(|result| other_result(binding, result)).or_else(|| {
            let target = attempt.rejections.iter().find(|rejection| is_target(&rejection.cluster))?;
            Some(format!("it rejects `{}`, which is a target now", target.cluster))
        });
        let says = format!(
            "the last attempt logged under this name rejects {}; a log carries no UID or generation",
            count(attempt.rejections.len(), "cluster")
        );
        self.has_current_attempt = stale.is_none();
        self.evidence.push(Evidence::new(&attempt.at, says, stale));
        if self.has_current_attempt {
            let rejections = attempt.rejections.into_iter();
            self.rejections
                .extend(rejections.map(|found| (found.cluster, Evidence::new(&found.at, found.reason, None))));
        }
    }
}

/// The UID of the binding or of its workload, if the event is about one of them.
fn expected_uid<'b>(binding: &'b Binding, event: &Event) -> Option<Option<&'b String>> {
    let (subject, own, workload) = (&event.involved_object, &binding.metadata, &binding.spec.resource);
    let is = |kind: &String, namespace: &Option<String>, name: &String| {
        (kind, namespace, name) == (&subject.kind, &subject.namespace, &subject.name)
    };
    (is(&binding.kind, &own.namespace, &own.name).then_some(own.uid.as_ref())).or(is(
        &workload.kind,
        &workload.namespace,
        &workload.name,
    )
    .then_some(workload.uid.as_ref()))
}

fn why_stale(binding: &Binding, event: &Event, uid: Option<&String>) -> Option<String> {
    let is_before = |time| event.time().zip(time).is_some_and(|(own, other)| own < other);
    let failure = binding.status.conditions.get("Scheduled").filter(|condition| !condition.is_true());
    if let Some((theirs, _)) = event.involved_object.uid.as_ref().zip(uid).filter(|(theirs, ours)| theirs != ours) {
        Some(format!("it is about another UID, `{theirs}`"))
    } else if is_before(binding.metadata.creation_timestamp) {
        Some("it is older than the binding".to_owned())
    } else if event.is_success() && is_before(failure.and_then(|failure| failure.last_transition_time)) {
        Some("scheduling failed after it".to_owned())
    } else if event.is_success() {
        other_result(binding, event.result()?.into_iter())
    } else if is_before(binding.status.last_scheduled_time) {
        Some("scheduling succeeded after it".to_owned())
    } else {
        (event.clusters_refused().is_some() && !binding.spec.clusters.is_empty())
            .then(|| "the binding has targets now".to_owned())
    }
}

fn other_result<'r>(binding: &'r Binding, result: impl Iterator<Item = (&'r str, u32)>) -> Option<String> {
    let targets = binding.spec.clusters.iter().map(|target| (target.name.as_str(), target.replicas));
    (!result.sorted().eq(targets.sorted()))
        .then(|| "its result is not `spec.clusters`, so it is of another generation".to_owned())
}
