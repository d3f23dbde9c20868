//! Cluster affinity, which the scheduler, static weights and Search all match in the same way.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;

use super::cluster::Cluster;
use super::selector::SelectorRequirement;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::source::Citation;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    exclude: BTreeSet<String>,
    label_selector: Option<LabelSelector>,
    field_selector: Option<LabelSelector>,
    cluster_names: BTreeSet<String>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct LabelSelector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<SelectorRequirement>,
}

/// One part of an affinity that a cluster does not meet.
#[derive(Clone)]
pub enum Mismatch {
    Excluded,
    NotNamed,
    Label(SelectorRequirement, Unmet),
    Field(SelectorRequirement, Unmet),
    Zone(SelectorRequirement, Unmet),
    /// In older revisions, that matches nothing.
    EmptyFieldSelector,
}

/// Why a cluster does not meet a requirement.
#[derive(Clone)]
pub enum Unmet {
    /// The requirement is not valid, so it matches nothing.
    Invalid,
    /// The cluster has these values for the key.
    Has(Vec<String>),
    /// The revision wants all of a cluster's zones listed, and this one is not.
    UnlistedZone(String),
}

impl Affinity {
    pub fn matches(&self, cluster: &Cluster, code: &Mirror) -> bool {
        self.mismatches(cluster, code).next().is_none()
    }

    pub fn mismatches(&self, cluster: &Cluster, code: &Mirror) -> impl Iterator<Item = Mismatch> {
        let is_named = self.cluster_names.is_empty() || self.cluster_names.contains(cluster.name());
        let excluded = self.exclude.contains(cluster.name()).then_some(Mismatch::Excluded);
        let by_name = excluded.into_iter().chain((!is_named).then_some(Mismatch::NotNamed));

        let by_label = self.label_selector.iter().flat_map(move |selector| selector.label_mismatches(cluster));
        let by_field = self.field_selector.iter().flat_map(move |selector| selector.field_mismatches(cluster, code));
        by_name.chain(by_label).chain(by_field)
    }
}

impl LabelSelector {
    fn label_mismatches(&self, cluster: &Cluster) -> Vec<Mismatch> {
        let exact = self.match_labels.iter().map(|(key, value)| SelectorRequirement::equals(key, value)).collect_vec();
        exact.iter().chain(&self.match_expressions).filter_map(|needed| label_mismatch(needed, cluster)).collect()
    }

    fn field_mismatches(&self, cluster: &Cluster, code: &Mirror) -> Vec<Mismatch> {
        if self.match_expressions.is_empty() && code.does(Behaviour::SingleZone) {
            return vec![Mismatch::EmptyFieldSelector];
        }
        self.match_expressions.iter().filter_map(|needed| field_mismatch(needed, cluster, code)).collect()
    }
}

fn label_mismatch(needed: &SelectorRequirement, cluster: &Cluster) -> Option<Mismatch> {
    let why = unmet(needed, cluster.metadata.labels.get(&needed.key).as_slice(), needed.is_valid(false))?;
    Some(Mismatch::Label(needed.clone(), why))
}

fn field_mismatch(needed: &SelectorRequirement, cluster: &Cluster, code: &Mirror) -> Option<Mismatch> {
    let value = match needed.key.as_str() {
        "zone" if !code.does(Behaviour::SingleZone) => return zone_mismatch(needed, cluster.zones(code), code),
        "zone" => cluster.zones(code).first(),
        "provider" => Some(&cluster.spec.provider),
        "region" => Some(&cluster.spec.region),
        _ => None,
    };

    let why = unmet(needed, value.filter(|value| !value.is_empty()).as_slice(), needed.is_valid(true))?;
    Some(Mismatch::Field(needed.clone(), why))
}

/// Zones have a matcher of their own, which validates nothing and compares no numbers.
fn zone_mismatch(needed: &SelectorRequirement, zones: &[String], code: &Mirror) -> Option<Mismatch> {
    let needs_all = code.does(Behaviour::AllZones) && needed.operator == "In";
    let unlisted = zones.iter().find(|zone| needs_all && !needed.values.contains(*zone));

    let is_valid = !matches!(needed.operator.as_str(), "Gt" | "Lt");
    let why = unmet(needed, zones, is_valid).or_else(|| unlisted.cloned().map(Unmet::UnlistedZone))?;
    Some(Mismatch::Zone(needed.clone(), why))
}

fn unmet(needed: &SelectorRequirement, actual: &[impl AsRef<str>], is_valid: bool) -> Option<Unmet> {
    if !is_valid {
        return Some(Unmet::Invalid);
    }
    (!needed.holds(actual)).then(|| Unmet::Has(actual.iter().map(|value| value.as_ref().to_owned()).collect()))
}

impl Mismatch {
    /// The part of the matcher that decides.
    pub fn cite(&self, code: &Mirror) -> Citation {
        code.cite(&[match self {
            Self::Excluded => "ExcludeClusters",
            Self::NotNamed => "ClusterNames",
            Self::Label(..) => "LabelSelector",
            Self::Field(..) | Self::EmptyFieldSelector => "FieldSelector",
            Self::Zone(..) => "matchZones",
        }])
    }
}
