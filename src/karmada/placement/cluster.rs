//! A member cluster, as its Cluster object describes it.

use std::fmt;

use serde::Deserialize;

use crate::karmada::mirror::{Behaviour, Mirror};
use crate::supplied::objects::{Schema, SuppliedObject, TableRow, Time};

pub type Cluster = SuppliedObject<ClusterFields>;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ClusterFields {
    pub spec: ClusterSpec,
    pub status: ClusterStatus,
    /// Empty unless it is a row of a table.
    #[serde(skip)]
    pub not_shown: Vec<ClusterPart>,
}

/// What a table may leave out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClusterPart {
    Labels,
    /// Its provider, region and zones.
    Location,
    Taints,
    Apis,
}

impl Schema for ClusterFields {
    const KINDS: &[&str] = &["Cluster"];
    const GROUPS: &[&str] = &["cluster.karmada.io"];
    const COMMAND: &str = "kubectl get clusters.cluster.karmada.io -o yaml";
    const COLUMNS: &[&str] = &["NAME", "MODE", "READY"];

    fn from_row(row: &TableRow) -> Result<Self, String> {
        // Before it had a printer of its own, a cluster without the condition had a blank.
        let status = row.get("READY").unwrap_or_default();
        if !matches!(status, "True" | "False" | "Unknown" | "") {
            return Err(format!("READY is {status:?}, and not True, False or Unknown"));
        }
        let ready = ObjectCondition { r#type: "Ready".into(), status: status.into(), ..Default::default() };
        let conditions = ObjectConditions(Vec::from_iter((!status.is_empty()).then_some(ready)));

        let [provider, region, zones] = ["PROVIDER", "REGION", "ZONES"].map(|column| row.get(column));
        let mut not_shown = Vec::from_iter(row.get("LABELS").is_none().then_some(ClusterPart::Labels));
        not_shown.extend(provider.and(region).and(zones).is_none().then_some(ClusterPart::Location));
        not_shown.extend([ClusterPart::Taints, ClusterPart::Apis]);

        let spec = ClusterSpec {
            provider: provider.unwrap_or_default().to_owned(),
            region: region.unwrap_or_default().to_owned(),
            zones: zones.unwrap_or_default().split_terminator(',').map(str::to_owned).collect(),
            ..Default::default()
        };
        Ok(Self { spec, status: ClusterStatus { conditions, ..Default::default() }, not_shown })
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ClusterSpec {
    pub provider: String,
    pub region: String,
    zone: String,
    zones: Vec<String>,
    pub taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    api_enablements: Vec<ApiGroup>,
    pub conditions: ObjectConditions,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct ApiGroup {
    group_version: String,
    resources: Vec<ApiResource>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ApiResource {
    pub name: String,
    pub kind: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(transparent)]
pub struct ObjectConditions(Vec<ObjectCondition>);

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectCondition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    pub last_transition_time: Option<Time>,
}

impl ClusterFields {
    pub fn shows(&self, part: ClusterPart) -> bool {
        !self.not_shown.contains(&part)
    }

    /// The zones as the mirrored code reads them.
    pub fn zones(&self, code: &Mirror) -> &[String] {
        match &self.spec.zone {
            _ if !code.does(Behaviour::SingleZone) => &self.spec.zones,
            zone if zone.is_empty() => &[],
            zone => std::slice::from_ref(zone),
        }
    }

    /// Each listed resource with its `apiVersion`.
    pub fn apis(&self) -> impl Iterator<Item = (&str, &ApiResource)> {
        let groups = self.status.api_enablements.iter();
        groups.flat_map(|group| group.resources.iter().map(|resource| (group.group_version.as_str(), resource)))
    }

    pub fn lists_api(&self, api_version: &str, kind: &str) -> bool {
        self.apis().any(|(version, resource)| version == api_version && resource.kind == kind)
    }

    pub fn lists_every_api(&self) -> bool {
        self.status.conditions.get("CompleteAPIEnablements").is_some_and(ObjectCondition::is_true)
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.get("Ready").is_some_and(ObjectCondition::is_true)
    }
}

impl ObjectConditions {
    pub fn get(&self, name: &str) -> Option<&ObjectCondition> {
        self.0.iter().find(|condition| condition.r#type == name)
    }
}

impl ObjectCondition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

impl fmt::Display for ObjectCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.r#type, self.status)?;
        [&self.reason, &self.message].iter().filter(|text| !text.is_empty()).try_for_each(|text| write!(f, ": {text}"))
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}:{}", self.key, if self.value.is_empty() { "" } else { "=" }, self.value, self.effect)
    }
}
