//! Cluster affinity, which the scheduler, static weights and Search all match in the same way.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::cluster::{Cluster, ClusterPart};
use super::selector::SelectorRequirement;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::source::Citation;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub(super) exclude: BTreeSet<String>,
    pub(super) label_selector: Option<LabelSelector>,
    pub(super) field_selector: Option<LabelSelector>,
    pub(super) cluster_names: BTreeSet<String>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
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
    /// It may or may not meet it.
    NotShown(ClusterPart),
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

    /// The part that is not shown, where only that keeps the cluster from matching.
    pub fn undecided_by(&self, cluster: &Cluster, code: &Mirror) -> Option<ClusterPart> {
        let mismatches = (!cluster.not_shown.is_empty()).then(|| self.mismatches(cluster, code))?;
        let parts: Option<Vec<_>> = mismatches.map(|mismatch| mismatch.not_shown()).collect();
        parts?.first().copied()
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
    pub fn requirements(&self) -> impl Iterator<Item = Cow<'_, SelectorRequirement>> {
        let exact = self.match_labels.iter().map(|(key, value)| Cow::Owned(SelectorRequirement::equals(key, value)));
        exact.chain(self.expressions())
    }

    /// All that a field selector has.
    pub fn expressions(&self) -> impl Iterator<Item = Cow<'_, SelectorRequirement>> {
        self.match_expressions.iter().map(Cow::Borrowed)
    }

    /// Each requirement that these labels do not meet.
    pub fn unmet_by(&self, labels: &BTreeMap<String, String>) -> Vec<Mismatch> {
        let mismatch = |needed: Cow<SelectorRequirement>| {
            let why = unmet(&needed, labels.get(&needed.key).as_slice(), needed.is_valid(false))?;
            Some(Mismatch::Label(needed.into_owned(), why))
        };
        self.requirements().filter_map(mismatch).collect()
    }

    /// The requirements that keep it from matching any labels.
    pub fn invalid(&self) -> Vec<Mismatch> {
        let mut unmet = self.unmet_by(&BTreeMap::new());
        unmet.retain(|mismatch| matches!(mismatch, Mismatch::Label(_, Unmet::Invalid)));
        unmet
    }

    fn label_mismatches(&self, cluster: &Cluster) -> Vec<Mismatch> {
        if !cluster.shows(ClusterPart::Labels) && self.requirements().next().is_some() {
            return vec![Mismatch::NotShown(ClusterPart::Labels)];
        }
        self.unmet_by(&cluster.metadata.labels)
    }

    fn field_mismatches(&self, cluster: &Cluster, code: &Mirror) -> Vec<Mismatch> {
        match self.match_expressions.is_empty() {
            true if code.does(Behaviour::SingleZone) => vec![Mismatch::EmptyFieldSelector],
            false if !cluster.shows(ClusterPart::Location) => vec![Mismatch::NotShown(ClusterPart::Location)],
            _ => self.match_expressions.iter().filter_map(|needed| field_mismatch(needed, cluster, code)).collect(),
        }
    }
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
    pub fn not_shown(&self) -> Option<ClusterPart> {
        if let Self::NotShown(part) = self { Some(*part) } else { None }
    }

    /// The part of the matcher that decides.
    pub fn cite(&self, code: &Mirror) -> Citation {
        code.cite(&[match self {
            Self::Excluded => "ExcludeClusters",
            Self::NotNamed => "ClusterNames",
            Self::Label(..) | Self::NotShown(ClusterPart::Labels) => "LabelSelector",
            Self::Field(..) | Self::EmptyFieldSelector | Self::NotShown(_) => "FieldSelector",
            Self::Zone(..) => "matchZones",
        }])
    }
}
