//! The known forms of the mirrored declarations, and what each does.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::supplied::{SuppliedError, SuppliedFile, objects};

/// What sets one form of a declaration apart, as far as karmap's rules go.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    FiltersApi,
    FiltersTaints,
    FiltersAffinity,
    FiltersSpread,
    FiltersEviction,
    FiltersAffinityGroup,
    FiltersAntiAffinityGroup,
    /// A cluster in `spec.clusters` passes.
    ExemptsTargets,
    /// A cluster in `spec.clusters` passes while its list of APIs is not known to be complete.
    ExemptsTargetsIfPartial,
    IgnoresNoExecute,
    /// Reads `spec.zone`, not `spec.zones`.
    SingleZone,
    /// A zone's `In` needs every zone of the cluster to be listed.
    AllZones,
    ReadsTerms,
    ReadsOverflow,
    /// An explicit reschedule goes back to the first term.
    RestartsTerms,
    SkipsDeleting,
    NeedsReady,
    /// An API counts only if the cluster lists it.
    NeedsListedApi,
    /// A workload of several components gets no replica counts.
    SkipsComponents,
    /// Without `replicaScheduling`, targets get no replica counts.
    NeedsStrategy,
    /// Without this, shares are rounded down and the heaviest clusters get the rest.
    DividesByWebster,
    /// A selector's namespace limits what is kept.
    AppliesNamespace,
    /// The namespaces of several registries add up.
    MergesNamespaces,
    /// A skipped namespace is a regular expression, and not a name.
    SkipsByPattern,
    SkipsTokenSecrets,
    /// The API server's own `extension-apiserver-authentication` is not propagated.
    SkipsAuthenticationConfig,
    /// An object that a controller has claimed is left to that.
    HonoursControllerClaims,
    /// An object stays with the policy that has claimed it.
    KeepsClaims,
    /// Without this, the first policy by name wins.
    RanksByPriority,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MirrorEntry {
    /// Needed unless the declaration is always reached by its name.
    folder: Option<String>,
    /// A method counts wherever this name is mentioned, and not wherever a method of its own name is called.
    via: Option<String>,
    forms: BTreeMap<String, Vec<Behaviour>>,
}

/// By `Name`, or `Type.Name` for a method. A plugin's filter is listed under the method's name alone.
#[derive(Default)]
pub struct Table(BTreeMap<String, MirrorEntry>);

impl Table {
    pub fn built_in() -> Self {
        let input = SuppliedFile::from_reader("known.yaml", include_bytes!("known.yaml").as_slice());
        input.and_then(|input| Self::default().with(&input)).expect("the built-in table is valid")
    }

    /// Adds the entries and forms of another table.
    pub fn with(mut self, input: &SuppliedFile) -> Result<Self, SuppliedError> {
        for node in objects::documents(input)? {
            for (name, added) in objects::typed::<BTreeMap<String, MirrorEntry>>(&node)? {
                let entry = self.0.entry(name).or_default();
                entry.folder = added.folder.or(entry.folder.take());
                entry.via = added.via.or(entry.via.take());
                entry.forms.extend(added.forms);
            }
        }
        Ok(self)
    }

    pub(super) fn lists(&self, entry: &str) -> bool {
        self.0.contains_key(entry)
    }

    pub(super) fn folder(&self, entry: &str) -> Option<&str> {
        self.0.get(entry)?.folder.as_deref()
    }

    pub(super) fn behaviours(&self, entry: &str, fingerprint: &str) -> Option<&[Behaviour]> {
        self.0.get(entry)?.forms.get(fingerprint).map(Vec::as_slice)
    }

    /// The entries that a body uses without naming their declarations.
    pub(super) fn used_by(&self, methods: &[&str], is_mentioned: impl Fn(&str) -> bool) -> Vec<&str> {
        let is_used = |name: &str, entry: &MirrorEntry| match &entry.via {
            Some(via) => is_mentioned(via),
            None => name.split_once('.').is_some_and(|(_, method)| methods.contains(&method)),
        };
        self.0.iter().filter(|(name, entry)| is_used(name, entry)).map(|(name, _)| name.as_str()).collect()
    }
}
