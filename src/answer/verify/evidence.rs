//! What the user supplied, and which component it is about.

use itertools::Itertools;

use super::Word;
use crate::answer::Error;
use crate::karmada::PROFILE;
use crate::manifest::{self, Container, Doubt};
use crate::model::process::component::Component;
use crate::supplied::binary::{self, BuildInfo};
use crate::supplied::log::{self, Ending};
use crate::supplied::run::{Exit, Run, runs};
use crate::supplied::workload::{self, Workload};
use crate::supplied::{Input, InputLine};
use crate::wording::shell_line;

#[derive(Default)]
pub struct Request {
    pub component: Option<String>,
    /// Controllers to look for.
    pub names: Vec<String>,
    /// They follow those of the manifest.
    pub arguments: Vec<String>,
    pub manifest: Option<Input>,
    pub log: Option<Input>,
    pub binary: Option<Input>,
}

pub struct Evidence<'r> {
    pub component: Option<String>,
    pub deployed: Option<Deployed>,
    pub log: Option<Logged>,
    pub binary: Option<(&'r str, BuildInfo)>,
    pub has_arguments: bool,
    typed: &'r [String],
}

/// A container that runs a component.
pub struct Deployed {
    pub workload: Workload,
    pub container: Container<InputLine>,
    pub component: String,
    pub arguments: Vec<manifest::Word<InputLine>>,
}

/// The latest start in a log.
pub struct Logged {
    pub run: Run,
    pub earlier_runs: usize,
    /// Those of the latest start of each other pod, with that pod.
    pub other_exits: Vec<(String, Exit)>,
    pub cut_off_at: Option<InputLine>,
}

impl<'r> Evidence<'r> {
    pub fn read(request: &'r Request) -> Result<Self, Error> {
        let binary =
            request.binary.as_ref().map(|input| binary::read(input).map(|info| (input.name(), info))).transpose()?;
        let log = request.log.as_ref().map(Logged::read).transpose()?.flatten();
        let logged = log.as_ref().and_then(|log| Some(log.run.version.as_ref()?.component.clone()));
        let built =
            binary.as_ref().and_then(|(_, info)| Some(PROFILE.binary_built_from(info.main_package.as_deref()?)));
        let named = request
            .component
            .as_deref()
            .map(|name| PROFILE.full_name(name))
            .into_iter()
            .chain(logged)
            .chain(built)
            .unique()
            .collect_vec();
        if let [first, second, ..] = &named[..] {
            return Err(Error::MixedEvidence { first: first.clone(), second: second.clone() });
        }
        let named = named.into_iter().next();
        let deployed = request.manifest.as_ref().map(|input| Deployed::find(input, named.as_deref())).transpose()?;
        Ok(Self {
            component: named.or_else(|| Some(deployed.as_ref()?.component.clone())),
            has_arguments: deployed.is_some() || !request.arguments.is_empty(),
            deployed,
            log,
            binary,
            typed: &request.arguments,
        })
    }

    pub fn words(&self) -> Vec<Word<'_>> {
        let deployed = self.deployed.iter().flat_map(|deployed| &deployed.arguments);
        let deployed =
            deployed.map(|word| Word { argument: Word::argument(&word.text, word), input: Some(&word.at), at: None });
        deployed.chain(self.typed.iter().map(|text| Word { argument: text.into(), input: None, at: None })).collect()
    }

    /// Commands that only read.
    pub fn missing(&self, component: &Component) -> Vec<String> {
        let workload = self.deployed.as_ref().map(|deployed| &deployed.workload);
        let namespace = workload.and_then(|workload| workload.namespace.as_deref()).unwrap_or("karmada-system");
        let deployment = workload
            .filter(|workload| workload.object.as_ref().and_then(|object| object.text(&["kind"])) == Some("Deployment"))
            .and_then(|workload| workload.name.as_deref());
        let (namespace, object) =
            (format!("--namespace={namespace}"), format!("deployment/{}", deployment.unwrap_or(&component.name)));
        let manifest = (!self.has_arguments)
            .then(|| shell_line(["kubectl", "get", &namespace, &object, "--output=yaml"]) + " > deployment.yaml");
        let log = self.log.is_none().then(|| shell_line(["kubectl", "logs", &namespace, &object]) + " > startup.log");
        manifest.into_iter().chain(log).collect()
    }
}

impl Logged {
    fn read(input: &Input) -> Result<Option<Self>, Error> {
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

impl Deployed {
    /// The container of `wanted`, or else of the controller-manager, or else the only one of Karmada's.
    fn find(input: &Input, wanted: Option<&str>) -> Result<Self, Error> {
        let workloads = workload::read(input)?.workloads;
        let containers = workloads
            .iter()
            .enumerate()
            .flat_map(|(index, workload)| workload.containers.iter().map(move |container| (index, container)));
        let containers = containers.filter(|(_, container)| !container.is_init).collect_vec();
        let running = containers
            .iter()
            .filter_map(|&(index, container)| Some((index, container, PROFILE.component_run_by(container)?)))
            .collect_vec();
        let names = running.iter().map(|(.., (name, _))| name.as_str()).unique().collect_vec();
        let main = PROFILE.main_name();
        let chosen = match (wanted, &names[..]) {
            (Some(name), _) | (None, &[name]) => name,
            (None, [_, ..]) if !names.contains(&main.as_str()) => {
                return Err(Error::SeveralComponents { file: input.name().to_owned(), names: names.join(", ") });
            }
            (None, _) => &main,
        };
        let Some((index, container, (component, arguments))) = running.iter().find(|(.., (name, _))| name == chosen)
        else {
            if let Some(Doubt { what, at }) = containers.iter().find_map(|(_, container)| container.doubts.last()) {
                let problem = format!("no command that runs {chosen} was found; at {at}, {what}");
                return Err(Error::Choice {
                    problem,
                    help: "give its arguments after `--` in place of --manifest".to_owned(),
                });
            }
            let found = containers.iter().map(|(_, container)| format!("`{}`", container.name)).unique().join(", ");
            return Err(Error::NoContainer {
                file: input.name().to_owned(),
                wanted: wanted.unwrap_or("a Karmada component").to_owned(),
                found,
            });
        };
        let mut container = (*container).clone();
        let arguments = last_run(&mut container, component).unwrap_or_else(|| arguments.to_vec());
        Ok(Self { workload: workloads[*index].clone(), container, component: component.clone(), arguments })
    }
}

/// The arguments of the last of several commands of a script that run `component` in different ways.
fn last_run(container: &mut Container<InputLine>, component: &str) -> Option<Vec<manifest::Word<InputLine>>> {
    let is_run = |words: &&Vec<manifest::Word<_>>| words[0].text.rsplit('/').next() == Some(component);
    let ways = container.commands.iter().rev().filter(is_run);
    let mut ways = ways.unique_by(|words| words[1..].iter().map(|word| &word.text).collect_vec());
    let (last, other) = (ways.next()?, ways.next()?);

    let what =
        format!("the script may also run {component} with other arguments, at {}; they were not checked", other[0].at);
    container.doubts.push(Doubt { what, at: last[0].at.clone() });
    Some(last[1..].to_vec())
}
