//! The static weight of each cluster, without putting every rule to every cluster.

use std::borrow::Cow;
use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::affinity::Affinity;
use super::cluster::Cluster;
use super::policy::Weight;
use super::selector::SelectorRequirement;
use crate::karmada::mirror::Mirror;

/// Something that a cluster has, and that a rule may ask for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ClusterMark {
    Name(String),
    Label(String, String),
    Field(String, String),
}

/// That of the heaviest rule which each cluster matches, or else 0.
pub fn weights(rules: &[Weight], clusters: &[&Cluster], code: &Mirror) -> Vec<u64> {
    let mut demand: FxHashMap<ClusterMark, usize> = FxHashMap::default();
    for mark in rules.iter().flat_map(|rule| needs(&rule.target_cluster)).flatten() {
        *demand.entry(mark).or_default() += 1;
    }

    // A rule is filed under the rarest of its needs, and under `None` if it has none.
    let mut filed: FxHashMap<Option<ClusterMark>, Vec<&Weight>> = FxHashMap::default();
    for rule in rules.iter().filter(|rule| rule.weight > 0).sorted_by_key(|rule| Reverse(rule.weight)) {
        let needs = needs(&rule.target_cluster).into_iter();
        let rarest = needs.min_by_key(|marks| marks.iter().map(|mark| demand[mark]).max());
        let keys = rarest.map_or(vec![None], |marks| marks.into_iter().map(Some).collect());
        keys.into_iter().for_each(|key| filed.entry(key).or_default().push(rule));
    }

    let weight = |cluster: &&Cluster| {
        let candidates = marks(cluster, code).map(Some).chain([None]).filter_map(|key| filed.get(&key));
        let matching =
            candidates.filter_map(|rules| rules.iter().find(|rule| rule.target_cluster.matches(cluster, code)));
        matching.map(|rule| rule.weight.unsigned_abs()).max().unwrap_or(0)
    };
    clusters.iter().map(weight).collect()
}

/// A cluster that matches has one mark of each list.
fn needs(affinity: &Affinity) -> Vec<Vec<ClusterMark>> {
    let by_name = (!affinity.cluster_names.is_empty())
        .then(|| affinity.cluster_names.iter().cloned().map(ClusterMark::Name).collect());
    let by_label =
        affinity.label_selector.iter().flat_map(|selector| listed(selector.requirements(), ClusterMark::Label));
    let by_field =
        affinity.field_selector.iter().flat_map(|selector| listed(selector.expressions(), ClusterMark::Field));
    by_name.into_iter().chain(by_label).chain(by_field).collect()
}

fn listed<'r>(
    requirements: impl Iterator<Item = Cow<'r, SelectorRequirement>>,
    mark: fn(String, String) -> ClusterMark,
) -> impl Iterator<Item = Vec<ClusterMark>> {
    let lists = requirements.filter(|needed| needed.operator == "In");
    lists.map(move |needed| needed.values.iter().map(|value| mark(needed.key.clone(), value.clone())).collect())
}

fn marks(cluster: &Cluster, code: &Mirror) -> impl Iterator<Item = ClusterMark> {
    let labels = cluster.metadata.labels.iter().map(|(key, value)| ClusterMark::Label(key.clone(), value.clone()));
    let zones = cluster.zones(code).iter().map(|zone| ("zone", zone));
    let fields = zones.chain([("provider", &cluster.spec.provider), ("region", &cluster.spec.region)]);

    let fields = fields.map(|(key, value)| ClusterMark::Field(key.to_owned(), value.clone()));
    labels.chain(fields).chain([ClusterMark::Name(cluster.name().to_owned())])
}
