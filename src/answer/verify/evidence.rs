//! What the user supplied, and which component it is about.

use itertools::Itertools;

use super::container::{SuppliedContainer, may_run_component};
use crate::answer::Error;
use crate::karmada::operator;
use crate::manifest::Node;
use crate::model::Checkout;
use crate::model::Profile;
use crate::model::install::has_placeholder;
use crate::model::process::component::Component;
use crate::supplied::binary::{self, BuildInfo};
use crate::supplied::log::{self, Ending, LogDigest};
use crate::supplied::run::{Exit, LoggedRun, LoggedRuns};
use crate::supplied::values::{self, HelmValues};
use crate::supplied::{Given, InputLine, SuppliedError, SuppliedFile, workload};
use crate::wording::shell_line;

pub struct VerifyRequest<'r> {
    pub component: Option<String>,
    /// Controllers to look for.
    pub names: Vec<String>,
    /// They follow those of the manifest.
    pub arguments: Vec<String>,
    pub manifest: Option<SuppliedFile>,
    pub values: Option<SuppliedFile>,
    /// It is read as a stream.
    pub log: Option<&'r Given>,
    pub binary: Option<SuppliedFile>,
}

pub struct BuildEvidence<'r> {
    pub component: Option<String>,
    pub configuration: Option<Configuration>,
    pub log: Option<Logged>,
    pub binary: Option<(&'r str, BuildInfo)>,
    pub profile: &'static Profile,
    has_arguments: bool,
}

/// Where the user keeps the arguments.
pub enum Configuration {
    Container(Box<SuppliedContainer>),
    Values(HelmValues),
    /// The resource that the operator installs from.
    Operator(Node<InputLine>),
}

/// The latest start in a log.
pub struct Logged {
    pub run: LoggedRun,
    pub earlier_runs: usize,
    /// Those of the latest start of each other pod, with that pod.
    pub other_exits: Vec<(String, Exit)>,
    pub cut_off_at: Option<InputLine>,
    pub digest: LogDigest,
    /// The program that it says it is of, in its version line or its usage text.
    binary_name: Option<String>,
}

impl<'r> BuildEvidence<'r> {
    pub fn read(profile: &'static Profile, request: &'r VerifyRequest) -> Result<Self, Error> {
        let binary =
            request.binary.as_ref().map(|input| binary::read(input).map(|info| (input.name(), info))).transpose()?;
        let log = request.log.map(Logged::read).transpose()?;

        let asked = request.component.as_deref().map(|name| profile.binary_built_from(name));
        let logged = log.as_ref().and_then(|log| Some(profile.binary_built_from(log.binary_name.as_ref()?)));
        let built =
            binary.as_ref().and_then(|(_, info)| Some(profile.binary_built_from(info.main_package.as_deref()?)));
        let mut names = [asked, logged, built].into_iter().flatten().unique();
        let named = match (names.next(), names.next()) {
            (Some(first), Some(second)) => return Err(Error::MixedEvidence { first, second }),
            (named, _) => named,
        };

        let configuration = Configuration::read(profile, request, named.as_deref())?;
        let container = configuration.as_ref().and_then(Configuration::container);
        Ok(Self {
            component: named.or_else(|| Some(container?.component.clone())),
            has_arguments: configuration.is_some() || !request.arguments.is_empty(),
            configuration,
            log,
            binary,
            profile,
        })
    }

    /// They only read.
    pub fn commands_for_missing(&self, checkout: &Checkout, component: &Component) -> Vec<String> {
        let workload = self.configuration.as_ref().and_then(Configuration::container).map(|found| &found.workload);
        let namespace = workload.and_then(|workload| workload.namespace.as_deref());
        let deployment = workload
            .filter(|workload| workload.object.as_ref().and_then(|object| object.text(&["kind"])) == Some("Deployment"))
            .and_then(|workload| workload.name.as_deref());

        // Only a profile of a project's own says what its Deployments are called.
        let installed = component
            .profile
            .found
            .and_then(|_| checkout.installs().deployments_of(component).first().map(|found| found.workload));
        let written = |key| installed?.text(&["metadata", key]).filter(|text| !has_placeholder(text));
        let (namespace, deployment) = (namespace.or(written("namespace")), deployment.or(written("name")));

        let namespace = format!("--namespace={}", namespace.unwrap_or(component.profile.default_namespace));
        let object = format!("deployment/{}", deployment.unwrap_or(&component.name));

        let mut commands = Vec::new();
        if !self.has_arguments {
            commands.push(shell_line(["kubectl", "get", &namespace, &object, "--output=yaml"]) + " > deployment.yaml");
        }
        if self.log.is_none() && workload.is_some_and(|workload| workload.is_unit) {
            commands.push(shell_line(["journalctl", "--boot", "--identifier", &component.name]) + " > startup.log");
        } else if self.log.is_none() {
            commands.push(shell_line(["kubectl", "logs", &namespace, &object]) + " > startup.log");
        }
        commands
    }
}

impl Configuration {
    fn read(profile: &Profile, request: &VerifyRequest, wanted: Option<&str>) -> Result<Option<Self>, Error> {
        let input = match (&request.manifest, &request.values) {
            (None, None) => return Ok(None),
            (None, Some(values)) => return Ok(Some(Self::Values(values::read(values)?))),
            (Some(manifest), None) => manifest,
            (Some(_), Some(_)) => {
                let help = "a manifest shows what runs, and values what Helm would install".to_owned();
                return Err(Error::Choice { problem: "give either a manifest or values".to_owned(), help });
            }
        };

        let mut found =
            workload::read(input, |container| may_run_component(profile, container), operator::is_resource)?;
        // The operator's own Deployment often comes with its resource.
        let containers = found.workloads.iter().flat_map(|workload| &workload.containers);
        let mut running = containers.filter_map(|container| profile.component_run_by(container)).map(|(name, _)| name);
        let has_container = running.any(|name| wanted.map_or(!profile.is_operator(&name), |wanted| name == wanted));

        match &found.objects[..] {
            [_] if !has_container => Ok(found.objects.pop().map(Self::Operator)),
            [first, second, ..] if !has_container => Err(Error::Choice {
                problem: format!("there are several Karmada resources, at {} and {}", first.at, second.at),
                help: "verify one at a time".to_owned(),
            }),
            _ => Ok(Some(Self::Container(SuppliedContainer::find(profile, input, &found, wanted)?.into()))),
        }
    }

    fn container(&self) -> Option<&SuppliedContainer> {
        if let Self::Container(container) = self { Some(container) } else { None }
    }

    /// The tag that it gives the component's image, and where.
    pub fn image_tag(&self, profile: &Profile, component: &str) -> Option<(&str, &InputLine)> {
        let tag = match self {
            Self::Container(found) => {
                let image = found.container.image.as_ref()?;
                return Some((image.text.split('@').next()?.rsplit(':').next()?, &image.at));
            }
            Self::Operator(resource) => operator::settings(resource, component)?.1.get(&["imageTag"])?,
            Self::Values(values) => {
                let mut all = values.tree.fields(&[]);
                let (_, own) = all.find(|(key, _)| operator::is_key_of(key, profile.short_name(component)))?;
                own.value.get(&["image", "tag"])?
            }
        };
        Some((tag.as_str()?, &tag.at))
    }
}

impl Logged {
    fn read(given: &Given) -> Result<Self, SuppliedError> {
        let (name, log) = given.open("log")?;
        let (mut runs, mut digest) = (LoggedRuns::default(), LogDigest::default());
        let ending = log::stream(&name, log, |entry| {
            runs.add(&entry);
            digest.add(entry);
        })?;

        let run = match runs.most_telling() {
            Some(run) => run.clone(),
            None if digest.is_log() || runs.usage_of.is_some() => LoggedRun::silent(InputLine::first_of(&name)),
            None => return Err(SuppliedError::NoLogLines(name)),
        };
        let others = runs.latest().filter(|other| other.at != run.at).sorted_by_key(|other| other.at.line);

        Ok(Self {
            binary_name: run.version.as_ref().map(|version| version.component.clone()).or(runs.usage_of.clone()),
            earlier_runs: runs.count.saturating_sub(1),
            other_exits: others.filter_map(|other| other.pod.clone().zip(other.exit.clone())).collect(),
            cut_off_at: if let Ending::CutOff(at) = ending { Some(at) } else { None },
            run,
            digest,
        })
    }
}
