//! The conventions of a project: where it keeps things, and what it calls them.
//!
//! They say where to look. What is found there is always read from the revision itself.

mod discovery;
mod kubebuilder;

use serde::{Deserialize, Serialize};

use super::controller::run::Run;
use super::install::{Certificate, Install, Server};
use super::process::component::Component;
use crate::program::Program;
use crate::source::{Citation, Files, RepoPath};
pub use discovery::{FoundCommand, FoundLayout, builds_manager, is_module};

/// Folders are relative to the root of the checkout.
pub struct Profile {
    /// Whether these files are the root of such a project.
    pub is_checkout: fn(&dyn Files) -> bool,

    /// Set for a project whose commands and API types were searched for, since no profile says where they are.
    pub found: Option<&'static FoundLayout>,

    /// The folders that hold a folder for each binary.
    pub command_folders: &'static [&'static str],
    /// The folder of the component that is meant when none is named.
    pub main_command: &'static str,
    /// What the names of its binaries and objects start with. Without it, a name is *short*.
    pub name_prefix: &'static str,
    /// Whether the binary of this name is a component, as opposed to a client or an example.
    pub is_component: fn(&str) -> bool,
    pub is_example: fn(&str) -> bool,
    /// Where further example programs are.
    pub example_folder: &'static str,
    pub servers: fn(&Component) -> Servers,
    /// Where its pods run, unless the user chooses otherwise.
    pub default_namespace: &'static str,
    pub operator: Option<Operator>,

    /// What the names of its own API groups end with.
    pub api_group_suffix: &'static str,
    /// A part of the path of every package of API types.
    pub api_path_segment: &'static str,

    pub docs_folder: &'static str,
    /// Holds the generated reference of each component's flags, as `NAME.md`.
    pub flag_docs_folder: &'static str,
    pub generators: Generators,
    /// The top folder of the tests that need a cluster, and of their helpers.
    pub test_folder: &'static str,
    pub e2e_folder: &'static str,
    /// The folders whose Go code is in no binary that users run.
    pub development_folders: &'static [&'static str],
    /// The folders of its automation, and the names of files anywhere, that nothing is built or installed from.
    pub housekeeping_folders: &'static [&'static str],
    pub housekeeping_files: &'static [&'static str],

    pub runtime: RuntimeConventions,
    pub installs: InstallProfile,
    pub sync_modes: Option<SyncModes>,
}

/// The API servers that a component is set up to talk to.
#[derive(Clone, Copy, PartialEq)]
pub struct Servers {
    /// That of the cluster which runs its pods.
    pub home: Server,
    /// The one that it is given a kubeconfig for.
    pub remote: Option<Server>,
    /// The one that `--kubeconfig` names. If that is not the remote one, that has a flag of its own.
    pub by_default: Server,
}

/// A component that installs the others.
pub struct Operator {
    /// Its short name, which is also that of the folder of its own end-to-end suite.
    pub name: &'static str,
    /// Its generated CRDs, which charts keep copies of.
    pub crd_folder: &'static str,
}

/// The scripts that regenerate files.
pub struct Generators {
    pub flag_docs: &'static str,
    /// The folders of the API types that the scripts below read.
    pub api_folders: &'static [&'static str],
    /// Writes deep copies and clients.
    pub code: &'static str,
    pub crds: Generator,
    pub openapi: Generator,
    /// The OpenAPI documents, in JSON and in Go.
    pub openapi_files: &'static [&'static str],
}

pub struct Generator {
    pub script: &'static str,
    /// The name of the folders that it writes to, without a leading underscore.
    pub output_folder_name: &'static str,
}

/// The flags and ports through which a component and its pod meet. They are known by name: a value often reaches its
/// server only within a library, or not at all when the arguments are refused.
pub struct RuntimeConventions {
    pub is_kubeconfig_flag: fn(&str) -> bool,
    pub is_health_address_flag: fn(&str) -> bool,
    pub is_metrics_address_flag: fn(&str) -> bool,
    pub secure_port_flag: &'static str,
    pub leader_election_flag: &'static str,
    /// The names of container ports, the usual one first.
    pub metrics_port_names: &'static [&'static str],
    pub secure_port_names: &'static [&'static str],
}

pub struct InstallProfile {
    /// Every folder that an install method is read from.
    pub folders: &'static [&'static str],
    /// The names of the folders, at the root or beside a command, that are searched for kustomizations and charts.
    pub searched_folder_names: &'static [&'static str],
    pub manifest_folders: &'static [ManifestFolder],
    /// A chart itself, or a folder of charts.
    pub chart_folder: &'static str,
    /// The folder, within a chart, of the generated CRDs that every method installs.
    pub crd_folder_name: &'static str,
    /// Reads the methods that are written in Go.
    pub read_installers: fn(&Program) -> Vec<Install>,
    /// The certificate in a component's kubeconfig. It is given the install that deploys the component, and then those
    /// that work on the same server.
    pub certificate_for: for<'i> fn(&Component, &[&'i Install]) -> Option<&'i Certificate>,
}

/// A folder of plain YAML.
pub struct ManifestFolder {
    pub folder: &'static str,
    /// The folder of the shell scripts that apply it, and issue its certificates.
    pub scripts: Option<&'static str>,
}

/// For a project that manages clusters in several ways, with controllers that serve only one of them.
pub struct SyncModes {
    /// The field of a cluster's object that holds its mode.
    pub field: &'static str,
    /// `None` for a controller that serves all clusters alike.
    pub served_by: fn(&mut Run) -> Option<SyncMode>,
}

/// The mode of the clusters that a controller serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SyncMode {
    pub name: String,
    pub at: Citation,
    pub reason: SyncModeReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SyncModeReason {
    /// The component registers its one cluster with this mode.
    Registers,
    /// A predicate lets only clusters of this mode through.
    Filters,
}

impl Profile {
    pub fn short_name<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(self.name_prefix).unwrap_or(name)
    }

    pub fn full_name(&self, name: &str) -> String {
        format!("{}{}", self.name_prefix, self.short_name(name))
    }

    /// The binary that is built from the `main` package with this folder or import path.
    pub fn binary_built_from(&self, package: &str) -> String {
        match self.found.and_then(|layout| layout.command_at(package)) {
            Some(command) => command.name.clone(),
            None => self.full_name(package.rsplit('/').next().unwrap_or(package)),
        }
    }

    pub fn main_name(&self) -> String {
        self.binary_built_from(self.main_command)
    }

    /// Whether the binary of this name is the operator.
    pub fn is_operator(&self, name: &str) -> bool {
        self.operator.as_ref().is_some_and(|operator| operator.name == self.short_name(name))
    }

    pub fn is_own_api_group(&self, group: &str) -> bool {
        group.ends_with(self.api_group_suffix)
    }

    pub fn is_api_package(&self, folder: &str) -> bool {
        folder.contains(self.api_path_segment) || self.found.is_some() && self.generators.api_folders.contains(&folder)
    }

    /// Whether the generators read this file for the types of the API.
    pub fn is_api_file(&self, path: &RepoPath) -> bool {
        path.name().ends_with(".go") && self.generators.api_folders.iter().any(|folder| path.is_under(folder))
    }

    /// Whether this file is prose, an end-to-end test or housekeeping, and so has no bearing on any answer's facts.
    pub fn is_inert(&self, path: &RepoPath) -> bool {
        path.is_under(self.docs_folder) && !path.is_under(self.flag_docs_folder)
            || path.is_under(self.test_folder)
            || self.housekeeping_folders.iter().any(|folder| path.is_under(folder))
            || self.housekeeping_files.contains(&path.name())
    }

    /// Whether a change to this file can alter an install method.
    pub fn is_install_file(&self, path: &RepoPath) -> bool {
        let is_searched = |name| self.installs.searched_folder_names.contains(&name);
        self.installs.folders.iter().any(|folder| path.is_under(folder))
            || !path.name().ends_with(".go") && path.folder().split('/').any(is_searched)
    }

    pub fn sync_mode_field(&self) -> Option<&'static str> {
        self.sync_modes.as_ref().map(|modes| modes.field)
    }
}

impl Run<'_, '_> {
    /// `None` for a controller that serves all clusters alike.
    pub fn sync_mode(&mut self) -> Option<SyncMode> {
        (self.component.profile.sync_modes.as_ref()?.served_by)(self)
    }
}
