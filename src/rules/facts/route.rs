//! The install methods, as whole ways to get a control plane or an operator.

use std::sync::Arc;

use itertools::Itertools;

use crate::manifest::{Container, Node, Word, containers, pod_spec};
use crate::model::component::Component;
pub use crate::model::install::may_be_same;
use crate::model::install::{Install, Installs, Method};
use crate::source::Citation;

/// One method with all its settings. karmadactl's commands make one, because they complete each other.
pub struct Route<'i> {
    pub name: String,
    /// Only routes that install the same thing are compared.
    pub installs_operator: bool,
    /// Each once, with the first install that has it.
    pub objects: Vec<(&'i Install, &'i Node<Citation>)>,
    pub programs: Vec<Program<'i>>,
}

/// A container, and what it runs.
pub struct Program<'i> {
    pub install: &'i Install,
    pub workload: &'i Node<Citation>,
    pub pod: &'i Node<Citation>,
    pub container: Container<Citation>,
    /// The name of its binary, and the line that gives it.
    pub binary: Word<Citation>,
}

/// A long flag on a command line.
pub struct Argument<'w> {
    pub flag: &'w str,
    pub value: &'w str,
    pub at: &'w Citation,
}

impl<'i> Route<'i> {
    pub fn all(installs: &'i Installs) -> Vec<Self> {
        let named = installs.all.iter().filter_map(|install| Some((identify(&install.method)?, install))).collect_vec();
        let route = |same: &[((String, bool), &'i Install)]| {
            let manifests = same.iter().flat_map(|(_, install)| install.manifests.iter().map(|one| (*install, one)));
            let objects = manifests
                .unique_by(|(_, manifest)| Arc::as_ptr(manifest))
                .flat_map(|(install, manifest)| manifest.objects.iter().map(move |object| (install, &object.node)))
                .collect_vec();
            let programs = objects.iter().flat_map(|(install, node)| Program::all_in(install, node)).collect();
            let (name, installs_operator) = same[0].0.clone();
            Self { name, installs_operator, objects, programs }
        };
        named.chunk_by(|a, b| a.0 == b.0).map(route).collect()
    }

    pub fn objects_of(&self, is_kind: impl Fn(&str) -> bool) -> impl Iterator<Item = &'i Node<Citation>> {
        self.objects.iter().map(|(_, node)| *node).filter(move |node| node.kind().is_some_and(&is_kind))
    }

    /// What runs under the account that a binding or its role is for, if that is a workload of this route.
    pub fn holder_of(&self, object: &Node<Citation>) -> Option<&Program<'i>> {
        let gives_it = |binding: &&Node<Citation>| {
            std::ptr::eq(*binding, object)
                || (binding.text(&["roleRef", "kind"]), binding.text(&["roleRef", "name"]))
                    == (object.kind(), object.name())
        };
        let subjects = self
            .objects_of(|kind| kind.ends_with("RoleBinding"))
            .filter(gives_it)
            .flat_map(|binding| binding.items(&["subjects"]));
        let mut accounts = subjects
            .filter(|subject| subject.kind() == Some("ServiceAccount"))
            .filter_map(|subject| subject.text(&["name"]));
        accounts.find_map(|account| {
            self.programs.iter().find(|program| program.pod.text(&["serviceAccountName"]) == Some(account))
        })
    }

    /// The long-running programs, each as its first install has it.
    pub fn servers(&self) -> impl Iterator<Item = &Program<'i>> {
        let is_server = |program: &&Program| {
            matches!(program.workload.kind(), Some("Deployment" | "StatefulSet" | "DaemonSet"))
                && !program.container.is_init
                && !program.workload.at.path().name().contains("example")
        };
        self.programs.iter().filter(is_server).unique_by(|program| &program.binary.text)
    }
}

fn identify(method: &Method) -> Option<(String, bool)> {
    Some(match method {
        Method::Manifests(folder) => (folder.to_string(), folder.contains("operator")),
        Method::Helm(chart) => (format!("the {chart} chart"), chart.contains("operator")),
        Method::Operator => ("the operator".to_owned(), false),
        Method::Karmadactl(_) => ("karmadactl".to_owned(), false),
        Method::Join => return None,
    })
}

impl<'i> Program<'i> {
    fn all_in(install: &'i Install, workload: &'i Node<Citation>) -> Vec<Self> {
        let program = |container: Container<Citation>| {
            let words = container.commands.last().and_then(|words| words.first()).filter(|_| container.has_command);
            let first = words.or(container.image.as_ref())?;
            let by_path = || Some(first.text.rsplit('/').next()?.split(':').next()?.to_owned());
            let text = Component::run_by(&container).map(|(name, _)| name).or_else(by_path)?;
            let binary = Word::new(text, first.at.clone());
            Some(Self { install, workload, pod: pod_spec(workload)?, container, binary })
        };
        containers(workload).into_iter().filter_map(program).collect()
    }

    pub fn spec(&self) -> &Node<Citation> {
        self.container.spec.as_ref().unwrap_or(self.pod)
    }

    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        self.container.commands.last().into_iter().flat_map(|words| arguments(words))
    }
}

/// Names the chart value under which an install holds, if that is not a default.
pub fn setting_of(install: &Install) -> String {
    install.setting.iter().map(|setting| format!(" with `{setting}`")).collect()
}

/// Read without knowing the program, so a word after a flag is taken for its value.
pub fn arguments(words: &[Word<Citation>]) -> impl Iterator<Item = Argument<'_>> {
    words.iter().enumerate().filter_map(|(index, word)| {
        let given = word.text.strip_prefix("--")?;
        let next = words.get(index + 1).map(|next| next.text.as_str()).filter(|next| !next.starts_with('-'));
        let (flag, value) = given.split_once('=').unwrap_or((given, next.unwrap_or_default()));
        (!flag.is_empty() && !flag.contains("{{")).then_some(Argument { flag, value, at: &word.at })
    })
}

/// An object's name without the release's, which a chart puts in front.
pub fn plain_name(name: &str) -> &str {
    name.strip_prefix("karmada-").unwrap_or(name)
}
