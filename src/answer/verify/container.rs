//! The container, among those that a user supplied, that runs the component.

use itertools::Itertools;

use crate::answer::Error;
use crate::manifest::yaml::Failure;
use crate::manifest::{self, Container, ScriptDoubt};
use crate::model::Profile;
use crate::model::process::contract::ComponentContainer;
use crate::supplied::workload::{Workload, Workloads};
use crate::supplied::{InputLine, SuppliedFile};

/// A container that runs a component.
pub struct SuppliedContainer {
    pub workload: Workload,
    pub container: Container<InputLine>,
    pub component: String,
    arguments: Vec<manifest::Word<InputLine>>,
}

/// Whether a container runs a component, or is a piece of one that does not say what it runs.
pub fn may_run_component(profile: &Profile, container: &Container<InputLine>) -> bool {
    profile.component_run_by(container).is_some() || has_only_arguments(container)
}

fn has_only_arguments(container: &Container<InputLine>) -> bool {
    container.image.is_none() && !container.has_command && !container.commands.is_empty()
}

impl SuppliedContainer {
    pub fn find(
        profile: &Profile,
        input: &SuppliedFile,
        found: &Workloads,
        wanted: Option<&str>,
    ) -> Result<Self, Error> {
        let containers = (found.workloads.iter())
            .flat_map(|workload| workload.containers.iter().map(move |container| (workload, container)))
            .filter(|(_, container)| !container.is_init)
            .collect_vec();
        let mut running = containers
            .iter()
            .filter_map(|&(workload, container)| Some((workload, container, profile.component_run_by(container)?)))
            .collect_vec();

        if let ([], &[(workload, container)]) = (&running[..], &containers[..])
            && has_only_arguments(container)
        {
            // It has only arguments, so nothing but its name says whose they are.
            let own = Some(container.name.as_str()).filter(|name| name.starts_with(profile.name_prefix));
            let name = wanted.or(own).map_or_else(|| profile.main_name(), str::to_owned);
            running.extend(container.commands.first().map(|words| (workload, container, (name, &words[..]))));
        }

        let names = running.iter().map(|(.., (name, _))| name.as_str()).unique().collect_vec();
        let component = chosen_component(profile, input, wanted, &names)?;
        let Some(&(workload, container, (_, arguments))) = running.iter().find(|(.., (name, _))| *name == component)
        else {
            let all = containers.iter().map(|(_, container)| *container).chain(&found.other_containers).collect_vec();
            return Err(not_found(input, wanted, &component, &all));
        };

        let mut container = container.clone();
        if let Some(Failure { at, problem }) = &found.failure {
            container
                .doubts
                .push(ScriptDoubt { what: format!("a document was not read, since {problem}"), at: at.clone() });
        }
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
            wanted: wanted.unwrap_or("one of this checkout's components").to_owned(),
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
