//! The ways to install a project, each read to the Kubernetes objects that it creates.
//!
//! Wherever text is only known at install time, it holds a `{{placeholder}}`.

mod authorization;
mod built_in;
mod certificate;
mod chart;
mod crd;
mod deployment;
mod grant;
mod identity;
mod image;
mod marker;
mod placeholder;
mod plain;
mod rule;
mod search;
mod supplied_role;
mod unread;
mod variable;
mod webhook;

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

pub use authorization::{Access, Extent, GrantDoubt, Limit, Objects, Permit, Shortfall};
pub use certificate::Certificate;
pub use chart::{ChartValues, with_values as chart_with_values};
pub use crd::{Conversion, Crd, CrdCopy, CrdFolder, crd_files, generated_crd_files};
pub use deployment::Deployment;
pub use grant::{Grant, Namesake, are_apart, namespace_of};
pub use identity::{Identity, Server, Who};
pub use image::ImageUser;
pub use marker::{MarkedRights, RbacMarker};
pub use placeholder::{has_placeholder, may_be_same};
pub use rule::Rule;
use search::FoundMethods;
pub use supplied_role::{RoleAnswer, SuppliedRoles};
pub use unread::unread_entry;
pub use webhook::{AdmissionRule, WebhookEntry};

use super::Profile;
use crate::manifest::{Manifest, Object};
use crate::program::Program;
use crate::source::{Citation, Unresolved};

pub struct Installs {
    pub all: Vec<Install>,
}

/// What one method creates. A chart gives one for its defaults, and one for each other choice that it offers.
pub struct Install {
    pub method: Method,
    /// The chart value that differs from its default, as `--set` takes it.
    pub setting: Option<String>,
    /// The optional parts that were turned on, as `--set` takes them, and where a template asks for each.
    pub options: Vec<(String, Citation)>,
    pub manifests: Vec<Arc<Manifest>>,
    /// The client certificates that it issues.
    pub certificates: Vec<Certificate>,
    /// Only in the install of a chart's defaults.
    pub values: Option<ChartValues>,
    /// The places of the containers that run a component's binary for something else, by another subcommand.
    other_uses: Vec<Citation>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String")]
pub enum Method {
    /// The plain YAML under this folder.
    Manifests(&'static str),
    /// The `+kubebuilder:rbac` markers, in place of the role that is generated from them. They install nothing.
    Markers,
    /// The kustomization in this folder. The usual one sorts before the extra ones.
    Kustomize { is_extra: bool, folder: String },
    /// The chart of this name.
    Helm(String),
    /// What the operator creates, as opposed to the operator itself.
    Operator,
    /// A subcommand of the project's command-line client.
    Command { client: &'static str, subcommand: String },
    /// What is created in a member cluster as it joins, by a command or by its agent.
    Join,
}

impl Installs {
    pub fn read(profile: &'static Profile, program: &Program) -> Self {
        let (conventions, snapshot) = (&profile.installs, program.snapshot());
        let found = FoundMethods::search(profile, snapshot);
        let components = if profile.found.is_some() { profile.components(snapshot) } else { Vec::new() };

        let of_yaml = || {
            let named = plain::read(snapshot, conventions.manifest_folders);
            [named, found.kustomized(snapshot, &components), found.plain(profile, snapshot, &components)]
        };
        let ((plain, charts), installers) = rayon::join(
            || rayon::join(of_yaml, || chart::read(profile, snapshot, &found)),
            || (conventions.read_installers)(program),
        );

        let mut all: Vec<_> = plain.into_iter().chain([charts, installers]).flatten().collect();
        all.sort_by(|a, b| a.method.cmp(&b.method));
        all.iter_mut().for_each(|install| install.note_other_uses(program, &components));
        Self { all }
    }

    /// The files, templates and functions that could not be read, and whose objects are missing.
    pub fn unreadable(&self) -> impl Iterator<Item = Unresolved> {
        self.all.iter().flat_map(|install| &install.manifests).flat_map(|manifest| manifest.unresolved.clone())
    }
}

impl Install {
    pub fn new(method: Method, manifests: impl IntoIterator<Item = Manifest>, certificates: Vec<Certificate>) -> Self {
        let manifests = manifests.into_iter().map(Arc::new).collect();
        Self {
            method,
            setting: None,
            options: Vec::new(),
            manifests,
            certificates,
            values: None,
            other_uses: Vec::new(),
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.manifests.iter().flat_map(|manifest| &manifest.objects)
    }

    pub fn objects_of(&self, kind: &str) -> impl Iterator<Item = &Object> {
        self.objects().filter(move |object| object.node.kind() == Some(kind))
    }
}

impl Method {
    /// Whether it is written in Go. Such code is only run in part, so it may create more than is found.
    pub fn is_code(&self) -> bool {
        matches!(self, Self::Operator | Self::Command { .. } | Self::Join)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifests(folder) => f.write_str(folder),
            Self::Markers => f.write_str("markers"),
            Self::Kustomize { folder, .. } => write!(f, "kustomize {folder}"),
            Self::Helm(_) => f.write_str("helm"),
            Self::Operator => f.write_str("operator"),
            Self::Command { client, subcommand } => write!(f, "{client} {subcommand}"),
            Self::Join => f.write_str("join"),
        }
    }
}

impl Serialize for Method {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Stands for text whose objects are missing.
pub fn unread_manifest(at: Citation, what: &str) -> Manifest {
    Manifest { unresolved: vec![Unresolved::new(at, what)], ..Manifest::default() }
}

/// Whether a file or folder is there for users to copy, and is applied by no method.
pub fn is_sample(name: &str) -> bool {
    name.contains("example") || name.contains("sample")
}
