//! What a container's manifest says about the things that its process relies on: files, variables, ports and replicas.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::argument::CommandLine;
use super::launch::{LaunchFacts, Listener};
use crate::manifest::{Container, Node, ScriptDoubt, Unexpanded, Word, mount_of, pod_spec, volume_of};
use crate::model::install::Deployment;
use crate::model::profile::RuntimeConventions;
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;

// A line in the checkout, or in a file that the user supplied.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ContractPlace")]
pub enum ManifestLine {
    At(Citation),
    Input(InputLine),
}

/// The places that a manifest's nodes can have.
pub trait ManifestPlace: Clone + PartialEq {
    fn manifest_line(&self) -> ManifestLine;
}

impl ManifestPlace for Citation {
    fn manifest_line(&self) -> ManifestLine {
        ManifestLine::At(self.clone())
    }
}

impl ManifestPlace for InputLine {
    fn manifest_line(&self) -> ManifestLine {
        ManifestLine::Input(self.clone())
    }
}

impl ManifestPlace for ManifestLine {
    fn manifest_line(&self) -> ManifestLine {
        self.clone()
    }
}

/// A container that runs a component, as it is written in the checkout or in a user's file.
pub struct ComponentContainer<'c, P> {
    pub container: &'c Container<P>,
    pub arguments: &'c [Word<P>],
    /// `None` for the text of `kubectl describe`.
    pub workload: Option<&'c Node<P>>,
}

impl<'c> From<&'c Deployment<'_>> for ComponentContainer<'c, Citation> {
    fn from(Deployment { container, arguments, workload, .. }: &'c Deployment) -> Self {
        Self { container, arguments, workload: Some(workload) }
    }
}

#[derive(Serialize)]
pub struct ContractFacts {
    /// The line of each of the container's arguments. They are the first of the launch's.
    pub argument_lines: Vec<ManifestLine>,
    pub kubeconfigs: Vec<Kubeconfig>,
    pub unexpanded: Vec<UnexpandedVariable>,
    pub replicas: Option<Replicas>,
    pub probes: Vec<Probe>,
    /// The container ports that stand for the process's listeners.
    pub metrics_port: Option<DeclaredPort>,
    pub secure_port: Option<DeclaredPort>,
    pub unresolved: Vec<Unresolved>,
}

#[derive(Serialize)]
pub struct Kubeconfig {
    /// Of the argument.
    pub index: usize,
    /// With its dashes.
    pub flag: String,
    pub path: String,
    /// `None` for a relative path, and where the mounts are not known.
    pub source: Option<FileSource>,
}

#[derive(PartialEq, Serialize)]
pub enum FileSource {
    Secret(String),
    Volume(String),
    NoVolume,
}

/// A reference to a variable that reaches the process as text.
#[derive(Serialize)]
pub struct UnexpandedVariable {
    pub name: String,
    pub cause: UnexpandedCause,
    pub argument: String,
    pub at: ManifestLine,
}

#[derive(Serialize)]
pub enum UnexpandedCause {
    Undeclared,
    /// It is used in the value of a variable that `env` declares before it.
    DeclaredLater,
    /// It is written for a shell, and none reads it.
    NoShell,
    /// systemd expands `$NAME` only as a word of its own.
    WithinWord,
}

#[derive(Serialize)]
pub struct Replicas {
    /// `None` when it is not known.
    pub count: Option<i64>,
    pub at: ManifestLine,
}

#[derive(Serialize)]
pub struct Probe {
    pub kind: ProbeKind,
    /// As a number, if the container has a port of that name. `None` for a probe that runs a command.
    pub port: Option<String>,
    pub path: String,
    pub at: ManifestLine,
}

#[derive(Clone, Copy, Serialize)]
pub enum ProbeKind {
    Liveness,
    Readiness,
    Startup,
}

impl ProbeKind {
    pub const ALL: [Self; 3] = [Self::Liveness, Self::Readiness, Self::Startup];

    /// Its field in a container.
    pub fn key(self) -> &'static str {
        match self {
            Self::Liveness => "livenessProbe",
            Self::Readiness => "readinessProbe",
            Self::Startup => "startupProbe",
        }
    }

    pub fn name(self) -> &'static str {
        self.key().trim_end_matches("Probe")
    }
}

#[derive(Serialize)]
pub struct DeclaredPort {
    /// The name that such a port usually has.
    pub usual_name: &'static str,
    pub number: String,
    pub at: ManifestLine,
}

impl<P: ManifestPlace> ComponentContainer<'_, P> {
    /// The specifications of the container and of its pod, if it was read from YAML or JSON.
    pub fn specs(&self) -> Option<(&Node<P>, &Node<P>)> {
        self.container.spec.as_ref().zip(self.workload.and_then(pod_spec))
    }

    /// `launch` is with this container's arguments.
    pub fn contract(&self, conventions: &RuntimeConventions, launch: &LaunchFacts) -> ContractFacts {
        let replicas = self.workload.and_then(|workload| workload.get(&["spec", "replicas"]));
        ContractFacts {
            argument_lines: self.arguments.iter().map(|word| word.at.manifest_line()).collect(),
            kubeconfigs: self.kubeconfigs(conventions),
            unexpanded: self.unexpanded(),
            replicas: replicas.map(|node| Replicas { count: node.as_integer(), at: node.at.manifest_line() }),
            probes: ProbeKind::ALL.into_iter().filter_map(|kind| self.probe(kind)).collect(),
            metrics_port: self.declared_port(launch.listeners.metrics.as_ref(), conventions.metrics_port_names),
            secure_port: self.declared_port(launch.listeners.secure.as_ref(), conventions.secure_port_names),
            unresolved: self.container.doubts.iter().map(|doubt| unresolved(doubt, &launch.at)).collect(),
        }
    }

    /// Read without the command's flags, since this one is often a library's, and `vendor/` may lack that library.
    fn kubeconfigs(&self, conventions: &RuntimeConventions) -> Vec<Kubeconfig> {
        CommandLine::without_table(self.arguments)
            .mentions
            .into_iter()
            .filter(|mention| (conventions.is_kubeconfig_flag)(mention.flag) && mention.value_index.is_some())
            .unique_by(|mention| mention.value)
            .map(|mention| Kubeconfig {
                index: mention.index,
                flag: mention.written.to_owned(),
                path: mention.value.to_owned(),
                source: self.source_of(mention.value),
            })
            .collect()
    }

    /// The volume behind the innermost mount that holds `path`.
    fn source_of(&self, path: &str) -> Option<FileSource> {
        let (spec, pod) = self.specs().filter(|_| path.starts_with('/'))?;
        let volume = mount_of(path, spec).and_then(|(mount, _)| volume_of(mount, pod));

        let named = volume.and_then(|volume| Some((volume.text(&["name"])?, volume.text(&["secret", "secretName"]))));
        Some(match named {
            Some((_, Some(secret))) => FileSource::Secret(secret.to_owned()),
            Some((name, None)) => FileSource::Volume(name.to_owned()),
            None => FileSource::NoVolume,
        })
    }

    fn unexpanded(&self) -> Vec<UnexpandedVariable> {
        let in_arguments = self.container.unexpanded.iter().filter(|(word, _)| self.arguments.contains(word));
        let variables = in_arguments.map(|(word, reference)| {
            let (name, cause) = match reference {
                Unexpanded::Undeclared(name) if self.declares(name) => (name, UnexpandedCause::DeclaredLater),
                Unexpanded::Undeclared(name) => (name, UnexpandedCause::Undeclared),
                Unexpanded::ForShell(name) => (name, UnexpandedCause::NoShell),
                Unexpanded::WithinWord(name) => (name, UnexpandedCause::WithinWord),
            };
            UnexpandedVariable { name: name.clone(), cause, argument: word.text.clone(), at: word.at.manifest_line() }
        });
        variables.collect()
    }

    fn declares(&self, variable: &str) -> bool {
        self.container.env.iter().any(|declared| declared.text == variable)
    }

    fn probe(&self, kind: ProbeKind) -> Option<Probe> {
        let (spec, _) = self.specs()?;
        let probe = spec.get(&[kind.key()])?;

        let action = ["httpGet", "tcpSocket", "grpc"].into_iter().find_map(|key| probe.get(&[key]));
        let Some((action, written)) = action.and_then(|action| Some((action, action.get(&["port"])?))) else {
            return Some(Probe { kind, port: None, path: String::new(), at: probe.at.manifest_line() });
        };

        let name_or_number = written.as_str().unwrap_or_default();
        let port = named_port(spec, &[name_or_number]).and_then(Node::as_str).unwrap_or(name_or_number);
        let path = action.text(&["path"]).unwrap_or_default().to_owned();
        Some(Probe { kind, port: Some(port.to_owned()), path, at: written.at.manifest_line() })
    }

    /// The container port with the listener's number, or else the one with one of `names`.
    fn declared_port(&self, listener: Option<&Listener>, names: &'static [&'static str]) -> Option<DeclaredPort> {
        let (listener, (spec, _)) = listener.zip(self.specs())?;
        let mut numbers = spec.items(&["ports"]).iter().filter_map(|port| port.get(&["containerPort"]));
        let declared = numbers.find(|number| number.as_str() == listener.port()).or_else(|| named_port(spec, names))?;

        let number = declared.as_str().unwrap_or_default().to_owned();
        Some(DeclaredPort { usual_name: names.first()?, number, at: declared.at.manifest_line() })
    }
}

/// The number of the container port that has one of these names.
fn named_port<'n, P>(spec: &'n Node<P>, names: &[&str]) -> Option<&'n Node<P>> {
    let mut ports = spec.items(&["ports"]).iter();
    ports.find(|port| port.text(&["name"]).is_some_and(|name| names.contains(&name)))?.get(&["containerPort"])
}

/// A supplied file cannot be cited, so a doubt about one stands at the command.
fn unresolved(ScriptDoubt { what, at }: &ScriptDoubt<impl ManifestPlace>, command: &Citation) -> Unresolved {
    match at.manifest_line() {
        ManifestLine::At(at) => Unresolved::new(at, what),
        ManifestLine::Input(line) => Unresolved::new(command.clone(), format!("{line}: {what}")),
    }
}
