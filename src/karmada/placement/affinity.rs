//! Cluster affinity, which the scheduler, static weights and Search all match in the same way.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;

use super::cluster::Cluster;
use super::selector::Requirement;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::source::Citation;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    exclude: BTreeSet<String>,
    label_selector: Option<Selector>,
    field_selector: Option<Selector>,
    cluster_names: BTreeSet<String>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct Selector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

/// One part of an affinity that a cluster does not meet.
pub enum Mismatch {
    Excluded,
    Label(String),
    Field(String),
    Zone(String),
    NotNamed,
}

impl Affinity {
    pub fn matches(&self, cluster: &Cluster, code: &Mirror) -> bool {
        self.mismatches(cluster, code).next().is_none()
    }

    pub fn mismatches(&self, cluster: &Cluster, code: &Mirror) -> impl Iterator<Item = Mismatch> {
        let is_named = self.cluster_names.is_empty() || self.cluster_names.contains(cluster.name());
        let by_name = [(self.exclude.contains(cluster.name()), Mismatch::Excluded), (!is_named, Mismatch::NotNamed)];
        (by_name.into_iter().filter_map(|(fails, mismatch)| fails.then_some(mismatch)))
            .chain(self.label_selector.iter().flat_map(move |selector| selector.label_mismatches(cluster)))
            .chain(self.field_selector.iter().flat_map(move |selector| selector.field_mismatches(cluster, code)))
    }
}

impl Selector {
    fn label_mismatches(&self, cluster: &Cluster) -> Vec<Mismatch> {
        let exact = self.match_labels.iter().map(|(key, value)| Requirement::equals(key, value)).collect_vec();
        let check = |needed: &Requirement| {
            unmet("label", needed, cluster.metadata.labels.get(&needed.key).as_slice(), needed.is_valid(false))
        };
        exact.iter().chain(&self.match_expressions).filter_map(check).map(Mismatch::Label).collect()
    }

    fn field_mismatches(&self, cluster: &Cluster, code: &Mirror) -> Vec<Mismatch> {
        let has_zone_list = !code.does(Behaviour::SingleZone);
        if self.match_expressions.is_empty() && !has_zone_list {
            return vec![Mismatch::Field("an empty `fieldSelector` matches nothing in this revision".to_owned())];
        }
        let check = |needed: &Requirement| {
            let value = match needed.key.as_str() {
                "zone" if has_zone_list => return zone_mismatch(needed, cluster.zones(code), code).map(Mismatch::Zone),
                "zone" => cluster.zones(code).first(),
                "provider" => Some(&cluster.spec.provider),
                "region" => Some(&cluster.spec.region),
                _ => None,
            };
            let value = value.filter(|value| !value.is_empty());
            unmet("field", needed, value.as_slice(), needed.is_valid(true)).map(Mismatch::Field)
        };
        self.match_expressions.iter().filter_map(check).collect()
    }
}

/// Zones have a matcher of their own, which validates nothing and compares no numbers.
fn zone_mismatch(needed: &Requirement, zones: &[String], code: &Mirror) -> Option<String> {
    let needs_all = code.does(Behaviour::AllZones) && needed.operator == "In";
    unmet("field", needed, zones, !matches!(needed.operator.as_str(), "Gt" | "Lt")).or_else(|| {
        let unlisted = zones.iter().find(|zone| needs_all && !needed.values.contains(*zone))?;
        Some(format!("field `{needed}` must list all its zones in this revision, and lacks `{unlisted}`"))
    })
}

fn unmet(noun: &str, needed: &Requirement, actual: &[impl AsRef<str>], is_valid: bool) -> Option<String> {
    match actual {
        _ if !is_valid => Some(format!("{noun} `{needed}` is not valid, so it matches nothing")),
        _ if needed.holds(actual) => None,
        [] => Some(format!("{noun} `{needed}` fails: it has none")),
        _ => Some(format!("{noun} `{needed}` fails: it has `{}`", actual.iter().map(AsRef::as_ref).join(", "))),
    }
}

impl Mismatch {
    pub fn message(&self) -> &str {
        match self {
            Self::Excluded => "it is in `exclude`",
            Self::NotNamed => "it is not in `clusterNames`",
            Self::Label(message) | Self::Field(message) | Self::Zone(message) => message,
        }
    }

    pub fn cite(&self, code: &Mirror) -> Citation {
        code.cite(&[match self {
            Self::Excluded => "ExcludeClusters",
            Self::NotNamed => "ClusterNames",
            Self::Label(_) => "LabelSelector",
            Self::Field(_) => "FieldSelector",
            Self::Zone(_) => "matchZones",
        }])
    }
}
