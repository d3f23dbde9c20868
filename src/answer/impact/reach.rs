//! The components and controllers whose code leads to a change.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{Change, How, is_inert};
use super::surface::Difference;
use super::tests::Spec;
use crate::model::Checkout;
use crate::model::controller::Start;
use crate::model::controller::event::Event;
use crate::model::controller::run::Run;
use crate::model::install::Method;
use crate::model::process::component::Component;
use crate::model::process::manager::Scope;
use crate::model::survey::{Gathered, Part, by_component};
use crate::model::testing::{Clue, MentionGraph, Suites};
use crate::program::{ActivationId, Input, Subject, Symbol};
use crate::source::{Citation, RepoPath, Unresolved};

#[derive(Serialize, JsonSchema)]
pub struct Affected {
    pub component: String,
    pub name: String,
    /// Whether the changed code is in its own packages, and not in shared ones.
    pub is_own: bool,
    /// From where the controller is entered to the change.
    pub via: Vec<Link>,
}

#[derive(Serialize, JsonSchema)]
pub struct AffectedComponent {
    pub name: String,
    pub why: String,
    /// For code outside any controller.
    pub via: Vec<Link>,
    #[serde(skip)]
    pub is_by_deployment: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub name: String,
    pub at: Citation,
}

/// The functions whose behaviour the change can alter, each with the changed type or value that it uses.
pub struct Targets(pub FxHashMap<Subject, Option<Link>>);

impl Targets {
    pub fn of(graph: &MentionGraph, change: &Change) -> Self {
        let present =
            change.declarations.par_iter().filter(|found| found.how != How::Removed && found.subject.name != "_");
        let each = present.flat_map_iter(|found| match found.is_function {
            true => vec![(found.subject.clone(), None)],
            false => graph
                .functions_using(&found.subject)
                .into_iter()
                .map(|user| (user, Some(Link { name: found.subject.to_string(), at: found.at.clone() })))
                .collect(),
        });
        // A function that changed itself needs no further reason.
        Self(each.collect::<Vec<_>>().into_iter().sorted_by_key(|(_, used)| used.is_none()).collect())
    }

    pub fn folders(&self) -> FxHashSet<&str> {
        self.0.keys().map(|function| function.folder.as_str()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// How one part of a component leads to the change.
#[derive(Default)]
pub struct Reached {
    via: Vec<Link>,
    is_own: bool,
    inputs: Inputs,
    pub specs: Vec<Spec>,
    pub unresolved: Vec<Unresolved>,
}

/// The first use of each flag and gate, by kind and name.
#[derive(Default, Serialize, Deserialize)]
pub struct Inputs(FxHashMap<(String, String), Link>);

impl Gathered for Inputs {
    fn of(run: &mut Run) -> Self {
        let workers = run.settings().into_iter().filter(|setting| setting.scope == Scope::Workers);
        let workers = workers.map(|setting| (setting.trail, run.controller.site));
        let uses = run.record.uses.iter().map(|found| (found.trail, found.site)).chain(workers);
        let each = uses.flat_map(|(trail, site)| trail.inputs().iter().map(move |input| (input, site)));
        let key = |input: &Input| match input {
            Input::Flag(name) => ("flag".to_owned(), name.to_string()),
            Input::Gate(name) => ("gate".to_owned(), name.to_string()),
        };
        let first = each.unique_by(|(input, _)| *input);
        Self(first.map(|(input, site)| (key(input), Link { name: input.to_string(), at: site.cite() })).collect())
    }
}

impl Reached {
    pub fn with_inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    pub fn of<'a>(checkout: &Checkout, run: &mut Run<'_, 'a>, targets: &Targets) -> Self {
        let changed: FxHashMap<Symbol, _> =
            run.reached().filter_map(|symbol| Some((symbol, targets.0.get(&Subject::of(symbol))?))).collect();
        let activations = run.record.activations.iter().positions(|function| changed.contains_key(&function.symbol));
        let symbol = |activation: ActivationId| run.record.activations[activation].symbol;
        let rank = |way: &Vec<ActivationId>| {
            way.last().map(|&last| (changed[&symbol(last)].is_some(), !run.owns(symbol(last).site()), way.len()))
        };
        let Some(way) = run.graph.shortest_ways(activations).into_iter().min_by_key(rank) else {
            return Self::default();
        };
        let functions = way.into_iter().map(symbol).dedup().collect_vec();
        let used = functions.last().and_then(|last| changed[last].clone());
        let is_controller = !matches!(run.controller.start, Start::Process);
        let is_own = is_controller
            && changed.iter().any(|(symbol, used)| {
                run.owns(symbol.site()) && used.as_ref().is_none_or(|used| run.owns_path(used.at.path()))
            });
        let specs = if is_own { specs(checkout, run, |symbol| changed.contains_key(&symbol)) } else { Vec::new() };
        Self {
            via: chain(run, &functions, used),
            is_own,
            inputs: Inputs::default(),
            specs,
            unresolved: run.unresolved().collect(),
        }
    }
}

/// A chain is easier to read from the last entry point in it than from the initializer that set that up.
fn chain<'a>(run: &Run<'_, 'a>, functions: &[Symbol<'a>], used: Option<Link>) -> Vec<Link> {
    let is_entry = |function: &Symbol<'a>| run.reconcilers.iter().any(|found| found.entry == Some(*function));
    let from_entry = &functions[functions.iter().rposition(is_entry).unwrap_or(0)..];

    let links = from_entry.iter().map(|function| Link { name: function.local_name(), at: function.site().cite() });
    links.chain(used).collect()
}

/// The specs that use an event of a changed function, and those named after the controller.
fn specs<'a>(checkout: &Checkout, run: &Run<'_, 'a>, is_changed: impl Fn(Symbol<'a>) -> bool) -> Vec<Spec> {
    let events = Event::all(run.machine.arena, run.record)
        .into_iter()
        .filter(|event| run.record.symbol(event.at.context).is_some_and(&is_changed));
    let clues = events
        .filter_map(|event| event.reason?.constant)
        .unique()
        .map(Subject::of)
        .map(Clue::Declaration)
        .collect_vec();
    let suites = Suites::read(checkout);
    let found =
        [suites.specs_using(run.component, &clues), suites.specs_in_files_named(run.component, &run.names_for_specs())];
    found.iter().flatten().map(Spec::of).collect()
}

/// A new default changes whatever uses the flag or gate, and the controller whose default it is.
pub fn add_defaults(parts: &mut [Part<Reached>], surface: &[Difference]) {
    for change in surface.iter().filter(|change| change.change == "default-changed" || change.kind == "controller") {
        for part in parts.iter_mut().filter(|part| part.component == change.component && part.found.via.is_empty()) {
            let is_it = change.kind == "controller" && part.controller.as_ref() == Some(&change.name);
            let registration =
                change.at.clone().filter(|_| is_it).map(|at| Link { name: "its registration".to_owned(), at });
            part.found.via.extend(
                registration.or_else(|| part.found.inputs.0.get(&(change.kind.clone(), change.name.clone())).cloned()),
            );
        }
    }
}

/// Those whose own code changed come first.
pub fn controllers(parts: &[Part<Reached>]) -> Vec<Affected> {
    let affected = parts.iter().filter(|part| !part.found.via.is_empty()).filter_map(|part| {
        let Reached { via, is_own, .. } = &part.found;
        Some(Affected {
            component: part.component.clone(),
            name: part.controller.clone()?,
            is_own: *is_own,
            via: via.clone(),
        })
    });
    affected.sorted_by_key(|found| !found.is_own).collect()
}

/// The binaries, clients included, that link a changed package.
pub fn linking(checkout: &Checkout, change: &Change) -> Vec<String> {
    let (program, folders) = (checkout.program, change.folders());
    // A library may be linked through another one, and those are not looked into.
    let links = |binary: &Component| has_library(&folders) || !binary.linked(program).is_disjoint(&folders);
    checkout
        .profile()
        .binaries(checkout.snapshot())
        .into_par_iter()
        .filter(|binary| !folders.is_empty() && links(binary))
        .map(|binary| binary.name)
        .collect()
}

/// The only components whose surface and findings can differ, for a change to nothing but servers' Go code.
pub fn confined_to(base: &Checkout, head: &Checkout, change: &Change, linked: &[String]) -> Option<Vec<String>> {
    // Clients and the operator install the others.
    let installs = |binary: &Component| !head.components.contains(binary) || binary.folder.starts_with("operator/");
    let binaries = head.profile().binaries(head.snapshot());
    let linked = binaries.iter().filter(|binary| linked.contains(&binary.name)).collect_vec();
    let is_confined = base.components == head.components
        && change.others.iter().all(|(path, _)| is_inert(path))
        && !change.paths.iter().any(is_install)
        && !linked.iter().copied().any(installs);
    // Some rules compare controllers across binaries.
    let has_controllers = |component: &Component| component.may_have_controllers(head.program);
    let has_twins = linked.iter().copied().any(has_controllers);
    let compared = head.components.iter().filter(|found| linked.contains(found) || has_twins && has_controllers(found));
    is_confined.then(|| compared.map(|component| component.name.clone()).collect())
}

fn has_library(folders: &BTreeSet<String>) -> bool {
    folders.iter().any(|folder| folder.is_empty() || folder.starts_with("vendor/"))
}

fn is_install(path: &RepoPath) -> bool {
    ["artifacts", "charts", "hack", "operator", "pkg/karmadactl"].iter().any(|folder| path.is_under(folder))
}

pub fn components(
    checkout: &Checkout,
    change: &Change,
    linked: &[String],
    parts: &[Part<Reached>],
) -> Vec<AffectedComponent> {
    let mut found = Vec::new();
    for parts in by_component(parts).filter(|parts| parts.iter().any(|part| !part.found.via.is_empty())) {
        let has_controllers = parts.iter().any(|part| part.controller.is_some() && !part.found.via.is_empty());
        let via = if has_controllers { Vec::new() } else { parts[0].found.via.clone() };
        found.push(AffectedComponent {
            name: parts[0].component.clone(),
            why: if has_controllers { "through its controllers" } else { "runs it" }.to_owned(),
            via,
            is_by_deployment: false,
        });
    }
    // What runs before `main`, a library, and a client's code are known only by what links them.
    let runs_before_main = |folders: &BTreeSet<String>| {
        change.declarations.iter().any(|found| {
            (found.subject.name == "init" || found.how == How::Removed && !found.subject.receiver.is_empty())
                && !found.is_in_test()
                && folders.contains(&found.subject.folder)
        })
    };
    let has_library = has_library(&change.folders());
    for name in linked {
        let why = match checkout.component(name) {
            Err(_) if name.ends_with("-example") => continue,
            _ if has_library => "go.mod or a library changed, and libraries are not followed",
            Ok(component) => match component.linked(checkout.program) {
                folders if runs_before_main(&folders) => "links it",
                folders if !folders.is_disjoint(&change.unfollowed_folders) => {
                    "links a file whose change is not followed"
                }
                _ => continue,
            },
            Err(_) => "links it; a client's code is not followed",
        };
        found.push(AffectedComponent {
            name: name.clone(),
            why: why.to_owned(),
            via: Vec::new(),
            is_by_deployment: false,
        });
    }

    if change.paths.iter().any(is_install) {
        found.extend(checkout.components.iter().filter_map(|component| by_deployment(checkout, change, component)));
    }
    found.into_iter().unique_by(|component| component.name.clone()).collect()
}

fn by_deployment(checkout: &Checkout, change: &Change, component: &Component) -> Option<AffectedComponent> {
    let deployments = checkout.installs().deployments_of(component);

    // A Go file may hold the manifests of several components; the surface then says which changed.
    let mut by_file = deployments.iter().filter(|found| {
        change.touches(found.at.path()) && (change.is_planned || !found.at.path().name().ends_with(".go"))
    });
    let mut by_values =
        deployments.iter().filter(|found| change.is_planned && touches_values_of(change, &found.install.method));

    let method = &by_file.next().or_else(|| by_values.next())?.install.method;
    Some(AffectedComponent {
        name: component.name.clone(),
        why: format!("its deployment by {method}"),
        via: Vec::new(),
        is_by_deployment: true,
    })
}

fn touches_values_of(change: &Change, method: &Method) -> bool {
    let Method::Helm(chart) = method else { return false };
    change.paths.iter().any(|path| path.name() == "values.yaml" && path.folder().rsplit('/').next() == Some(chart))
}

/// The further components in whose surface something changed.
pub fn by_surface(surface: &[Difference], known: &[AffectedComponent]) -> Vec<AffectedComponent> {
    let further = surface
        .iter()
        .filter(|change| known.iter().all(|known| known.name != change.component))
        .unique_by(|change| &change.component);
    further
        .map(|change| AffectedComponent {
            name: change.component.clone(),
            why: format!("a change to one {}", change.kind.replace('-', " ")),
            via: Vec::new(),
            is_by_deployment: false,
        })
        .collect()
}
