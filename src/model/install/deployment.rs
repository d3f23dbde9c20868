//! The containers that run a component.

use std::sync::Arc;

use itertools::Itertools;

use super::{Install, Installs, Method, is_sample};
use crate::manifest::{Assumed, Container, Manifest, Node, Word, containers, pod_spec};
use crate::model::process::component::Component;
use crate::program::Program;
use crate::source::{Citation, RepoPath, Unresolved};

#[derive(Clone)]
pub struct Deployment<'i> {
    pub install: &'i Install,
    /// The line that names the binary.
    pub at: Citation,
    /// What follows the binary. [`Word::is_known`] tells those that are filled in at install time.
    pub arguments: Vec<Word<Citation>>,
    pub container: Container<Citation>,
    /// The Deployment, StatefulSet or the like.
    pub workload: &'i Node<Citation>,
    manifest: &'i Manifest,
}

impl Installs {
    /// One for each method, and one more for each chart setting that changes the arguments.
    pub fn deployments_of(&self, component: &Component) -> Vec<Deployment<'_>> {
        // A chart's installs share the manifests that their settings do not change.
        let manifests = self.all.iter().flat_map(|install| install.manifests.iter().map(move |one| (install, one)));
        let distinct = manifests.unique_by(|(_, manifest)| Arc::as_ptr(manifest));
        let all = distinct.flat_map(|(install, manifest)| install.deployments_in(manifest, component));
        all.unique_by(|found| (found.at.clone(), found.arguments.iter().map(|word| word.text.clone()).collect_vec()))
            .collect()
    }
}

impl Install {
    pub(super) fn note_other_uses(&mut self, program: &Program, components: &[Component]) {
        let of_component = |component: &Component| {
            let mut found = self.deployments_of(component);
            found.retain(|one| {
                component.other_subcommand_in(program, one.arguments.iter().map(|word| &*word.text)).is_some()
            });
            found.into_iter().map(|one| one.container.at)
        };
        self.other_uses = components.iter().flat_map(of_component).collect();
    }

    pub fn is_other_use(&self, container: &Container<Citation>) -> bool {
        self.other_uses.contains(&container.at)
    }

    pub fn deployments_of(&self, component: &Component) -> Vec<Deployment<'_>> {
        self.manifests.iter().flat_map(|manifest| self.deployments_in(manifest, component)).collect()
    }

    fn deployments_in<'i>(
        &'i self,
        manifest: &'i Manifest,
        component: &Component,
    ) -> impl Iterator<Item = Deployment<'i>> {
        let workloads = manifest.objects.iter().map(|object| &object.node).filter(|node| may_run(node, component));
        workloads.flat_map(move |workload| {
            containers(workload)
                .into_iter()
                .filter(|container| !container.is_init || component.profile.found.is_none())
                .filter(|container| !self.is_other_use(container))
                .filter_map(move |container| {
                    let (at, arguments) = invocation(&container, component)?;
                    Some(Deployment { install: self, at, arguments, container, workload, manifest })
                })
        })
    }
}

/// Rules a workload out before its containers are copied and its scripts are split into words.
fn may_run(workload: &Node<Citation>, component: &Component) -> bool {
    // Only where a profile names the binaries do their images use the same names.
    let binary = if component.profile.found.is_some() { "" } else { &component.name };
    let containers = pod_spec(workload).into_iter().flat_map(|pod| pod.items(&["containers"]));
    let mut words = containers
        .flat_map(|one| one.items(&["command"]).iter().chain(one.items(&["args"])).chain(one.get(&["image"])));
    words.any(|word| word.as_str().is_some_and(|text| text.contains(binary)))
}

fn has_part_from(node: &Node<Citation>, is_meant: &dyn Fn(&RepoPath) -> bool) -> bool {
    let mut parts = node.fields(&[]).map(|(_, field)| &field.value).chain(node.items(&[]));
    is_meant(node.at.path()) || parts.any(|part| has_part_from(part, is_meant))
}

/// Where the component is named, and its arguments.
fn invocation(container: &Container<Citation>, component: &Component) -> Option<(Citation, Vec<Word<Citation>>)> {
    let (_, arguments) = component.profile.component_run_by(container).filter(|(name, _)| *name == component.name)?;
    let mut commands = container.commands.iter().filter_map(|words| words.split_first());
    let program = commands.find(|(_, rest)| std::ptr::eq(*rest, arguments)).map(|(program, _)| program);
    let naming = program.or(container.image.as_ref())?;
    Some((naming.at.clone(), arguments.to_vec()))
}

impl<'i> Deployment<'i> {
    pub fn pod(&self) -> &'i Node<Citation> {
        pod_spec(self.workload).unwrap_or(self.workload)
    }

    /// Whether a kustomization has a part of its workload from such a file, as from a patch.
    pub fn is_patched_in(&self, is_meant: &dyn Fn(&RepoPath) -> bool) -> bool {
        matches!(self.install.method, Method::Kustomize { .. }) && has_part_from(self.workload, is_meant)
    }

    /// Whether the method only writes it out for users to apply.
    pub fn is_sample(&self) -> bool {
        is_sample(self.workload.at.path().name())
    }

    /// The chart values that it takes to get this deployment, as `--set` takes them.
    pub fn settings(&self) -> Vec<&'i str> {
        let options = self.install.options.iter().filter(|(_, at)| at.path() == self.workload.at.path());
        self.install.setting.iter().chain(options.map(|(option, _)| option)).map(String::as_str).unique().collect()
    }

    /// The method, with whatever tells this deployment from its others.
    pub fn label(&self) -> String {
        let remarks = self.settings().into_iter().chain(self.is_sample().then_some("sample")).join(", ");
        if remarks.is_empty() {
            self.install.method.to_string()
        } else {
            format!("{} ({remarks})", self.install.method)
        }
    }

    /// What is not known of the text or code that it was made from.
    pub fn unresolved(&self) -> impl Iterator<Item = Unresolved> {
        self.manifest.gaps()
    }

    /// The branches of its template that were taken without knowing their conditions.
    pub fn assumed_branches(&self) -> impl Iterator<Item = Unresolved> {
        let branches =
            self.manifest.assumptions.iter().filter(|one| !matches!(one.assumed, Assumed::OpaqueTemplate(_)));
        branches.cloned().map(Unresolved::from)
    }
}
