//! The install methods, as whole ways to get a control plane or an operator.

use std::sync::Arc;

use itertools::Itertools;

use super::RuleContext;
use crate::manifest::{Container, Node, Word, containers, pod_spec};
use crate::model::Profile;
pub use crate::model::install::may_be_same;
use crate::model::install::{Install, Installs, Method, is_sample, unread_entry};
use crate::model::process::argument::{CommandLine, CommandWord, has_placeholder};
use crate::rules::Rule;
use crate::source::{Citation, Unresolved};

/// One method with all its settings. karmadactl's commands make one, because they complete each other.
pub struct Route<'i> {
    pub name: String,
    /// Only routes that install the same thing are compared.
    pub product: Option<Product>,
    pub installs: Vec<&'i Install>,
    /// Each once, with the first install that has it.
    pub objects: Vec<(&'i Install, &'i Node<Citation>)>,
    pub programs: Vec<InstalledProgram<'i>>,
}

/// What a route is there for, by the components that it runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Product {
    ControlPlane,
    Operator,
    /// In a project whose components are installed one by one: the first that it runs, by its position.
    Component(usize),
}

/// A container, and what it runs.
pub struct InstalledProgram<'i> {
    pub install: &'i Install,
    pub workload: &'i Node<Citation>,
    pub pod: &'i Node<Citation>,
    pub container: Container<Citation>,
    /// The name of its binary, and the line that gives it.
    pub binary: Word<Citation>,
}

/// A long flag on a command line.
pub struct LongFlag<'w> {
    pub flag: &'w str,
    pub value: &'w str,
    pub at: &'w Citation,
}

impl RuleContext<'_> {
    /// Whether `rule` may call something absent from `set`. Where `unread` leaves the set open, one row says so.
    pub fn may_call_absent(&self, rule: Rule, set: &str, unread: Option<&Citation>) -> bool {
        let Some(at) = unread else { return true };

        let what = format!("`{rule}` does not say what is missing from {set}, because this part is not known");
        self.checkout.note([Unresolved::new(at.clone(), what)]);
        false
    }
}

impl<'i> Route<'i> {
    pub fn all(profile: &Profile, installs: &'i Installs) -> Vec<Self> {
        let named = installs.all.iter().filter_map(|install| Some((name_of(&install.method)?, install))).collect_vec();
        named
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| Self::new(profile, &same[0].0, same.iter().map(|one| one.1).collect()))
            .collect()
    }

    fn new(profile: &Profile, name: &str, installs: Vec<&'i Install>) -> Self {
        // A chart's installs share the manifests that their settings do not change.
        let objects = installs
            .iter()
            .flat_map(|&install| install.manifests.iter().map(move |manifest| (install, manifest)))
            .unique_by(|(_, manifest)| Arc::as_ptr(manifest))
            .flat_map(|(install, manifest)| manifest.objects.iter().map(move |object| (install, &object.node)))
            .collect_vec();

        let programs =
            objects.iter().flat_map(|(install, node)| InstalledProgram::all_in(profile, install, node)).collect_vec();
        Self { name: name.to_owned(), product: Product::running(profile, &programs), installs, objects, programs }
    }

    /// A place that may create further objects.
    pub fn unread(&self) -> Option<&'i Citation> {
        self.installs.iter().find_map(|install| install.unread())
    }

    /// A template in `object`, from `start` on, that may print further entries.
    pub fn unread_within(&self, object: &Node<Citation>, start: &Citation) -> Option<&'i Citation> {
        self.installs.iter().find_map(|install| install.unread_within(object, start))
    }

    pub fn objects_of(&self, is_kind: impl Fn(&str) -> bool) -> impl Iterator<Item = &'i Node<Citation>> {
        self.objects.iter().map(|(_, node)| *node).filter(move |node| node.kind().is_some_and(&is_kind))
    }

    /// What runs under the account that a binding or its role is for, if that is a workload of this route.
    pub fn holder_of(&self, object: &Node<Citation>) -> Option<&InstalledProgram<'i>> {
        let mut accounts = self
            .objects_of(|kind| kind.ends_with("RoleBinding"))
            .filter(|binding| std::ptr::eq(*binding, object) || binds(binding, object))
            .flat_map(|binding| binding.items(&["subjects"]))
            .filter(|subject| subject.kind() == Some("ServiceAccount"))
            .filter_map(|subject| subject.text(&["name"]));

        accounts.find_map(|account| {
            self.programs.iter().find(|program| program.pod.text(&["serviceAccountName"]) == Some(account))
        })
    }

    /// Whether it is meant to install this component. Karmada's methods are each meant for all.
    pub fn is_for(&self, component: &str) -> bool {
        !matches!(self.product, Some(Product::Component(_))) || self.servers().any(|own| own.binary.text == component)
    }

    /// The long-running programs, each as its first install has it.
    pub fn servers(&self) -> impl Iterator<Item = &InstalledProgram<'i>> {
        self.programs.iter().filter(|program| program.is_server()).unique_by(|program| &program.binary.text)
    }
}

fn binds(binding: &Node<Citation>, role: &Node<Citation>) -> bool {
    (binding.text(&["roleRef", "kind"]), binding.text(&["roleRef", "name"])) == (role.kind(), role.name())
}

fn name_of(method: &Method) -> Option<String> {
    Some(match method {
        Method::Manifests(folder) => folder.to_string(),
        Method::Helm(chart) => format!("the {chart} chart"),
        Method::Operator => "the operator".to_owned(),
        Method::Command { client, .. } => client.to_string(),
        Method::Kustomize { is_extra: false, .. } => method.to_string(),
        // Further overlays differ from the usual one on purpose.
        Method::Kustomize { .. } | Method::Markers | Method::Join => return None,
    })
}

impl Product {
    fn running(profile: &Profile, programs: &[InstalledProgram]) -> Option<Self> {
        let components = programs.iter().filter_map(|program| profile.component_run_by(&program.container));
        let mut names = components.map(|(name, _)| name).peekable();

        let first = names.peek()?;
        if let Some(layout) = profile.found {
            return layout.components().position(|command| command.name == *first).map(Self::Component);
        }
        Some(if names.all(|name| profile.is_operator(&name)) { Self::Operator } else { Self::ControlPlane })
    }
}

impl<'i> InstalledProgram<'i> {
    fn all_in(profile: &Profile, install: &'i Install, workload: &'i Node<Citation>) -> Vec<Self> {
        containers(workload)
            .into_iter()
            .filter_map(|container| Self::new(profile, install, workload, container))
            .collect()
    }

    fn new(
        profile: &Profile,
        install: &'i Install,
        workload: &'i Node<Citation>,
        container: Container<Citation>,
    ) -> Option<Self> {
        let command = container.commands.last().and_then(|words| words.first()).filter(|_| container.has_command);
        let naming = command.or(container.image.as_ref())?;
        let name = match profile.component_run_by(&container) {
            Some((component, [subcommand, ..])) if install.is_other_use(&container) => {
                format!("{component} {}", subcommand.text)
            }
            Some((component, _)) => component,
            None => naming.text.rsplit('/').next()?.split(':').next()?.to_owned(),
        };

        let binary = Word::new(name, naming.at.clone());
        Some(Self { install, workload, pod: pod_spec(workload)?, container, binary })
    }

    fn is_server(&self) -> bool {
        matches!(self.workload.kind(), Some("Deployment" | "StatefulSet" | "DaemonSet"))
            && !self.container.is_init
            && !is_sample(self.workload.at.path().name())
    }

    pub fn spec(&self) -> &Node<Citation> {
        self.container.spec.as_ref().unwrap_or(self.pod)
    }

    /// A place that may give the container or its pod further entries under one of `keys`.
    pub fn unread(&self, keys: &[&str]) -> Option<&Citation> {
        let mut entries = keys.iter().cartesian_product([self.spec(), self.pod]);
        let entry = entries.find_map(|(key, owner)| unread_entry(owner, key));
        entry.or_else(|| self.install.unread_within(self.workload, &self.container.at))
    }

    /// A place that may give it further flags.
    pub fn unread_arguments(&self) -> Option<&Citation> {
        // A list that is a text is a placeholder for all of it.
        let mut lists = ["command", "args"].into_iter().filter_map(|key| self.spec().get(&[key]));
        let list = lists.find(|list| list.as_str().is_some()).map(|list| &list.at);

        self.unknown_word().or(list).or_else(|| self.unread(&[]))
    }

    /// The first argument with a placeholder where the name of a flag could stand.
    fn unknown_word(&self) -> Option<&Citation> {
        let words = self.container.commands.last()?;
        let line = CommandLine::without_table(words);

        let mut arguments = words.iter().enumerate().skip(usize::from(self.container.has_command));
        let (_, word) = arguments.find(|&(index, word)| {
            // The placeholder that ends an open list is no value, whatever comes before it.
            let is_value = line.is_separate_value(index) && index + 1 < words.len();
            has_placeholder(CommandWord::from(word).name()) && !is_value
        })?;
        Some(&word.at)
    }

    pub fn arguments(&self) -> impl Iterator<Item = LongFlag<'_>> {
        self.container.commands.last().into_iter().flat_map(|words| long_flags(words))
    }
}

/// Names the chart value under which an install holds, if that is not a default.
pub fn setting_of(install: &Install) -> String {
    install.setting.iter().map(|setting| format!(" with `{setting}`")).collect()
}

/// The long flags whose names are known.
pub fn long_flags(words: &[Word<Citation>]) -> impl Iterator<Item = LongFlag<'_>> {
    let mentions = CommandLine::without_table(words).mentions.into_iter();
    mentions
        .filter(|mention| mention.is_long() && !mention.flag.is_empty() && !mention.flag.contains("{{"))
        .map(|mention| LongFlag { flag: mention.flag, value: mention.value, at: &words[mention.index].at })
}
