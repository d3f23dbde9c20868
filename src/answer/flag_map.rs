//! Where does a flag's value go?

use itertools::Itertools;

use super::graph::{GraphNode, NodeKind};
use super::map::{Map, MapBuilder, MapKind, Maps, Reach, Role};
use super::{Error, flags};
use crate::model::Checkout;
use crate::model::facts::details::{CopyTarget, FlagDefinition, FlagFlow, FlowOf, FlowStep, StepAction};
use crate::model::process::command::LibraryFlags;
use crate::model::process::component::Component;
use crate::model::process::docs::FlagDocs;
use crate::model::survey::{Part, Survey, by_component};
use crate::wording::{and_list, excerpt};

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let name = name.trim_start_matches('-').split('=').next().unwrap_or_default();
    let components = checkout.chosen(component)?;
    let detail = FlowOf { flag: name, has_idle_copies: is_full };

    // A library's flags take longer to read, and are seldom what is asked for.
    for libraries in [LibraryFlags::Skip, LibraryFlags::Read] {
        let survey = Survey { libraries, ..Survey::new(components.clone()) };
        let (parts, _) = rayon::join(|| survey.details(checkout, &detail), || checkout.installs());

        if !parts.is_empty() {
            let maps = by_component(&parts).map(|parts| map(checkout, parts, name)).try_collect()?;
            return Ok(Maps::new(MapKind::Flag, maps, &[]));
        }
    }

    let known = checkout.flags(&components).into_iter().flat_map(|listing| listing.entries).collect_vec();
    Err(Error::unknown_name("flag", name, component, known.iter().map(|flag| flag.name.as_str()).sorted()))
}

/// `parts` are those of one component, with its process first.
fn map(checkout: &Checkout, parts: &[Part<FlagFlow>], asked: &str) -> Result<Map, Error> {
    let (component, process) = (checkout.component(&parts[0].component)?, &parts[0].found);
    let flag = process.definition.as_ref().map(|definition| &definition.flag);
    let name = flag.map_or(asked, |flag| &flag.name);

    let mut rows = MapBuilder::default();
    process.definition.iter().for_each(|definition| add_definition(&mut rows, definition));
    for part in parts {
        part.found.steps.iter().for_each(|step| add_step(&mut rows, step, part.controller.as_deref()));
        rows.leading_out.extend(paths_to_kinds(part));
        checkout.note(part.found.gaps.iter().cloned());
    }

    if !rows.has(Role::Use) {
        rows.note(match flag.is_some_and(|flag| flag.is_from_library) {
            true => "A library reads it, in code that is not followed.",
            false => "No code was found that uses its value.",
        });
    }
    rows.tell_rows("Its value is", Role::Use, 3);
    add_mentions(&mut rows, checkout, component, name);
    let users = parts.iter().flat_map(|part| &part.found.users).unique().cloned().collect_vec();
    rows.add_unit_tests(checkout, &users, Role::UnitTest);

    rows.reach = Reach::new(parts, |flow| flow.takes_effect);
    if process.takes_effect && rows.reach.take_if(|reach| reach.reaches.is_empty()).is_some() {
        rows.note(
            "It takes effect as the process sets itself up. What is made there, such as a shared client, may pass that \
             on to any controller.",
        );
    }
    Ok(rows.into_map(component, name))
}

fn add_definition(rows: &mut MapBuilder, FlagDefinition { flag, added_at, default_constant, fields }: &FlagDefinition) {
    let type_name = flag.type_name.as_deref().unwrap_or("unknown type");
    let default = flags::shown_default(flag.default.as_deref());
    let deprecation = flag.deprecation.as_ref().map(|advice| format!(", deprecated: {advice}")).unwrap_or_default();
    let label = format!("--{} is bound here: {type_name}, default {default}{deprecation}", flag.name);
    rows.cite(Role::Flag, flag.at.clone(), label);
    rows.tell("Default", format!("{default} ({type_name}){deprecation}"));

    if let Some(at) = added_at {
        rows.cite(Role::Flag, at.clone(), "added to the command");
    }
    if let Some(constant) = default_constant {
        rows.cite(Role::Flag, constant.at.clone(), format!("its default, `{}`", constant.name()));
    }
    for field in fields {
        rows.cite(Role::Option, field.at.clone(), format!("field `{}`", field.name));
    }
}

fn add_step(rows: &mut MapBuilder, step: &FlowStep, controller: Option<&str>) {
    let of_use = if step.is_validation { Role::Validation } else { Role::Use };
    let (role, label) = match &step.action {
        StepAction::SetsWorkers => (
            Role::Use,
            format!("sets the workers of `{}`, by the kind that it reconciles", controller.unwrap_or_default()),
        ),
        StepAction::DeclaresField(field) => (Role::Option, format!("field `{field}`")),
        StepAction::Copies(source, target) => {
            (Role::Propagation, format!("{} {}", excerpt(source), destination(target)))
        }
        StepAction::Guards(requirement) => (Role::Guard, format!("goes on when {requirement}")),
        StepAction::Tests(source) => (of_use, format!("tested in {}", excerpt(source))),
        StepAction::Logs => (Role::Logged, "logged".to_owned()),
        StepAction::Passes(function) => (of_use, format!("given to `{function}`")),
        StepAction::SetsLibraryField(field) => (of_use, format!("sets a library's `{field}`")),
    };
    rows.cite_when(role, step.at.clone(), label, step.conditions.clone());
}

fn destination(target: &CopyTarget) -> String {
    match target {
        CopyTarget::Field(field) => format!("into `{field}`"),
        CopyTarget::Entry(Some(key)) => format!("into the entry `{key}`"),
        CopyTarget::Entry(None) => "into a map".to_owned(),
        CopyTarget::Argument(callee) => format!("to `{callee}`"),
    }
}

/// From the option through a controller that it reaches to the kinds which that reconciles.
fn paths_to_kinds(part: &Part<FlagFlow>) -> Vec<Vec<GraphNode>> {
    let Some(name) = part.controller.as_ref().filter(|_| part.found.takes_effect) else { return Vec::new() };
    let controller = NodeKind::Controller.node(name);
    let start = Vec::from_iter(part.found.option.iter().map(GraphNode::from).chain([controller.clone()]));

    let ends = part.found.reconciled.iter();
    let ends = ends.map(|(kind, at)| vec![controller.clone().at(at.clone()), NodeKind::Resource.node(kind)]);
    ends.map(|end| [start.clone(), end].concat()).chain([start.clone()]).collect()
}

/// In manifests and in the generated docs.
fn add_mentions(rows: &mut MapBuilder, checkout: &Checkout, component: &Component, name: &str) {
    let passes = |flag: &str, value: &str| {
        (flag == name.replace('_', "-"))
            .then(|| format!("passes {}", excerpt(if value.is_empty() { "it" } else { value })))
    };
    match and_list(rows.add_arguments(checkout.installs(), component, passes)) {
        methods if methods.is_empty() => rows.note("No install method passes it."),
        methods => rows.tell("Passed by", methods),
    }
    checkout.note(checkout.installs().unreadable());

    match FlagDocs::read(checkout.snapshot(), component).map(|docs| docs.line_of(name)) {
        Some(Some(at)) => rows.cite(Role::Docs, at, format!("--{name}")),
        Some(None) => rows.note("The generated docs do not list it."),
        None => {}
    }
}
