//! What the user supplied, and which component it is about.

use itertools::Itertools;

use crate::answer::Error;
use crate::manifest::{self, Container, ScriptDoubt};
use crate::model::Profile;
use crate::model::process::component::Component;
use crate::model::process::contract::ComponentContainer;
use crate::supplied::binary::{self, BuildInfo};
use crate::supplied::log::{self, Ending};
use crate::supplied::run::{Exit, LoggedRun, runs};
use crate::supplied::workload::{self, Workload};
use crate::supplied::{InputLine, SuppliedFile};
use crate::wording::shell_line;

#[derive(Default)]
pub struct VerifyRequest {
    pub component: Option<String>,
    /// Controllers to look for.
    pub names: Vec<String>,
    /// They follow those of the manifest.
    pub arguments: Vec<String>,
    pub manifest: Option<SuppliedFile>,
    pub log: Option<SuppliedFile>,
    pub binary: Option<SuppliedFile>,
}

pub struct BuildEvidence<'r> {
    pub component: Option<String>,
    pub container: Option<SuppliedContainer>,
    pub log: Option<Logged>,
    pub binary: Option<(&'r str, BuildInfo)>,
    has_arguments: bool,
}

/// A container that runs a component.
pub struct SuppliedContainer {
    workload: Workload,
    pub container: Container<InputLine>,
    component: String,
    arguments: Vec<manifest::Word<InputLine>>,
}

/// The latest start in a log.
pub struct Logged {
    pub run: LoggedRun,
    pub earlier_runs: usize,
    /// Those of the latest start of each other pod, with that pod.
    pub other_exits: Vec<(String, Exit)>,
    pub cut_off_at: Option<InputLine>,
}

impl<'r> BuildEvidence<'r> {
    pub fn read(profile: &Profile, request: &'r VerifyRequest) -> Result<Self, Error> {
        let binary =
            request.binary.as_ref().map(|input| binary::read(input).map(|info| (input.name(), info))).transpose()?;
        let log = request.log.as_ref().map(Logged::read).transpose()?.flatten();

        let asked = request.component.as_deref().map(|name| profile.full_name(name));
        let logged = log.as_ref().and_then(|log| Some(log.run.version.as_ref()?.component.clone()));
        let built =
            binary.as_ref().and_then(|(_, info)| Some(profile.binary_built_from(info.main_package.as_deref()?)));
        let mut names = [asked, logged, built].into_iter().flatten().unique();
        let named = match (names.next(), names.next()) {
            (Some(first), Some(second)) => return Err(Error::MixedEvidence { first, second }),
            (named, _) => named,
        };

        let manifest = request.manifest.as_ref();
        let container = manifest.map(|input| SuppliedContainer::find(profile, input, named.as_deref())).transpose()?;
        Ok(Self {
            component: named.or_else(|| Some(container.as_ref()?.component.clone())),
            has_arguments: container.is_some() || !request.arguments.is_empty(),
            container,
            log,
            binary,
        })
    }

    /// They only read.
    pub fn commands_for_missing(&self, component: &Component) -> Vec<String> {
        let workload = self.container.as_ref().map(|container| &container.workload);
        let namespace = workload.and_then(|workload| workload.namespace.as_deref());
        let deployment = workload
            .filter(|workload| workload.object.as_ref().and_then(|object| object.text(&["kind"])) == Some("Deployment"))
            .and_then(|workload| workload.name.as_deref());

        let namespace = format!("--namespace={}", namespace.unwrap_or(component.profile.default_namespace));
        let object = format!("deployment/{}", deployment.unwrap_or(&component.name));

        let mut commands = Vec::new();
        if !self.has_arguments {
            commands.push(shell_line(["kubectl", "get", &namespace, &object, "--output=yaml"]) + " > deployment.yaml");
        }
        if self.log.is_none() {
            commands.push(shell_line(["kubectl", "logs", &namespace, &object]) + " > startup.log");
        }
        commands
    }
}

impl Logged {
    fn read(input: &SuppliedFile) -> Result<Option<Self>, Error> {
        let log = log::read(input)?;
        let mut all = runs(&log);
        let cut_off_at = if let Ending::CutOff(at) = log.ending { Some(at) } else { None };
        // Of several replicas, the one that took the lease says the most.
        let leader = all.iter().rposition(|run| run.pod.is_some() && !run.reconcilers.is_empty());
        let examined = leader.unwrap_or(all.len().saturating_sub(1));

        let latest =
            all.iter().enumerate().rev().unique_by(|(_, run)| &run.pod).filter(|(index, _)| *index != examined);
        let other_exits = latest.filter_map(|(_, run)| run.pod.clone().zip(run.exit.clone())).collect();
        let run = (examined < all.len()).then(|| all.remove(examined));
        Ok(run.map(|run| Self { run, earlier_runs: all.len(), other_exits, cut_off_at }))
    }
}

impl SuppliedContainer {
    fn find(profile: &Profile, input: &SuppliedFile, wanted: Option<&str>) -> Result<Self, Error> {
        let workloads = workload::read(input)?.workloads;
        let containers = workloads
            .iter()
            .flat_map(|workload| workload.containers.iter().map(move |container| (workload, container)))
            .filter(|(_, container)| !container.is_init)
            .collect_vec();
        let running = containers
            .iter()
            .filter_map(|&(workload, container)| Some((workload, container, profile.component_run_by(container)?)))
            .collect_vec();

        let names = running.iter().map(|(.., (name, _))| name.as_str()).unique().collect_vec();
        let component = chosen_component(profile, input, wanted, &names)?;
        let Some(&(workload, container, (_, arguments))) = running.iter().find(|(.., (name, _))| *name == component)
        else {
            let all = containers.iter().map(|(_, container)| *container).collect_vec();
            return Err(not_found(input, wanted, &component, &all));
        };

        let mut container = container.clone();
        let arguments = last_run(&mut container, &component).unwrap_or_else(|| arguments.to_vec());
        Ok(Self { workload: workload.clone(), container, component, arguments })
    }

    pub fn borrowed(&self) -> ComponentContainer<'_, InputLine> {
        let Self { workload, container, arguments, .. } = self;
        ComponentContainer { container, arguments, workload: workload.object.as_ref() }
    }
}

/// `wanted`, or else the only component that the file runs, or else the main one.
fn chosen_component(
    profile: &Profile,
    input: &SuppliedFile,
    wanted: Option<&str>,
    running: &[&str],
) -> Result<String, Error> {
    let main = profile.main_name();
    match (wanted, running) {
        (Some(name), _) | (None, &[name]) => Ok(name.to_owned()),
        (None, [_, ..]) if !running.contains(&main.as_str()) => {
            Err(Error::SeveralComponents { file: input.name().to_owned(), names: running.join(", ") })
        }
        (None, _) => Ok(main),
    }
}

fn not_found(
    input: &SuppliedFile,
    wanted: Option<&str>,
    component: &str,
    containers: &[&Container<InputLine>],
) -> Error {
    match containers.iter().find_map(|container| container.doubts.last()) {
        Some(ScriptDoubt { what, at }) => Error::Choice {
            problem: format!("no command that runs {component} was found; at {at}, {what}"),
            help: "give its arguments after `--` in place of --manifest".to_owned(),
        },
        None => Error::NoContainer {
            file: input.name().to_owned(),
            wanted: wanted.unwrap_or("a Karmada component").to_owned(),
            found: containers.iter().map(|container| format!("`{}`", container.name)).unique().join(", "),
        },
    }
}

/// The arguments of the last of several commands of a script that run `component` in different ways.
fn last_run(container: &mut Container<InputLine>, component: &str) -> Option<Vec<manifest::Word<InputLine>>> {
    let ways = container.commands.iter().rev().filter(|words| words[0].text.rsplit('/').next() == Some(component));
    let mut ways = ways.unique_by(|words| words[1..].iter().map(|word| &word.text).collect_vec());
    let (last, other) = (ways.next()?, ways.next()?);

    let what =
        format!("the script may also run {component} with other arguments, at {}; they were not checked", other[0].at);
    container.doubts.push(ScriptDoubt { what, at: last[0].at.clone() });
    Some(last[1..].to_vec())
}
