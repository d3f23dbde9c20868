//! Finds the kustomizations and charts of a project whose profile does not say where they are.

use std::iter::successors;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Install, Method, is_sample, plain, variable};
use crate::manifest::{bases_of, kustomization_in, kustomize};
use crate::model::Profile;
use crate::model::process::component::Component;
use crate::source::{RepoPath, Snapshot};

/// What kubebuilder calls the kustomization that installs everything.
const USUAL_OVERLAY: &str = "default";
const CRD_FOLDER: &str = "/crd";
/// How many folders may lie between a searched one and a kustomization or a chart.
const DEPTH_LIMIT: usize = 3;

#[derive(Default)]
pub struct FoundMethods {
    kustomizations: Vec<RepoPath>,
    pub charts: Vec<RepoPath>,
}

impl FoundMethods {
    /// In the profile's folders at the root, beside each component, and beside each folder above one.
    pub fn search(profile: &Profile, snapshot: &Snapshot) -> Self {
        let commands = profile.found.iter().flat_map(|layout| layout.components());
        let homes = commands.flat_map(|command| successors(Some(command.folder.as_str()), |folder| above(folder)));

        let mut found = Self::default();
        for entry in homes.sorted().dedup().flat_map(|home| snapshot.entries(home)) {
            if entry.is_folder && profile.installs.searched_folder_names.contains(&entry.path.name()) {
                found.visit(snapshot, entry.path, DEPTH_LIMIT);
            }
        }
        found
    }

    fn visit(&mut self, snapshot: &Snapshot, folder: RepoPath, depth: usize) {
        let (inner, files): (Vec<_>, Vec<_>) =
            snapshot.entries(folder.as_str()).into_iter().partition(|it| it.is_folder);
        if files.iter().any(|file| file.path.name() == "Chart.yaml") {
            return self.charts.push(folder);
        }

        self.kustomizations.extend(kustomization_in(snapshot, folder.as_str()));
        for entry in inner.into_iter().filter(|entry| depth > 0 && !is_sample(entry.path.name())) {
            self.visit(snapshot, entry.path, depth - 1);
        }
    }

    /// The folders of generated CRDs, which have a kustomization of their own.
    pub fn crd_folders(&self) -> impl Iterator<Item = &str> {
        self.kustomizations.iter().map(RepoPath::folder).filter(|folder| folder.ends_with(CRD_FOLDER))
    }

    /// One for each kustomization that runs a component and that users apply: the usual one, or one that is no base.
    pub fn kustomized(&self, snapshot: &Snapshot, components: &[Component]) -> Vec<Install> {
        let bases = self.kustomizations.iter().flat_map(|file| bases_of(snapshot, file)).collect_vec();
        let applied = self.kustomizations.par_iter().filter(|file| is_usual(file.folder()) || !bases.contains(file));

        let installs = applied.filter_map(|file| {
            let mut manifest = kustomize(snapshot, file);
            variable::fill_in(&mut manifest);

            // What is missing from the usual one may be just the workload.
            let may_hide_workload = is_usual(file.folder()) && !manifest.unresolved.is_empty();
            let method = Method::Kustomize { is_extra: !is_usual(file.folder()), folder: file.folder().to_owned() };
            Some(Install::new(method, [manifest], Vec::new()))
                .filter(|one| may_hide_workload || one.runs_any(components))
        });
        installs.collect()
    }

    /// For a project with neither: the folders at the root whose plain YAML runs a component.
    pub fn plain(&self, profile: &Profile, snapshot: &Snapshot, components: &[Component]) -> Vec<Install> {
        let has_others = !self.kustomizations.is_empty() || !self.charts.is_empty();
        let folders = profile.installs.searched_folder_names.iter().filter(|_| !has_others);
        folders.map(|folder| plain::in_folder(snapshot, folder)).filter(|one| one.runs_any(components)).collect()
    }
}

impl Install {
    pub(super) fn runs_any(&self, components: &[Component]) -> bool {
        components.iter().any(|component| !self.deployments_of(component).is_empty())
    }
}

fn is_usual(folder: &str) -> bool {
    folder.rsplit('/').next() == Some(USUAL_OVERLAY)
}

/// The root is the empty folder, and has none above it.
pub fn above(folder: &str) -> Option<&str> {
    (!folder.is_empty()).then(|| folder.rsplit_once('/').map_or("", |(outer, _)| outer))
}
