//! Where does a flag's value go?

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::graph::Kind;
use super::map::{Map, Maps, Reach, Role, Rows};
use super::map_graph::option_on;
use super::{Error, flags};
use crate::model::Checkout;
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::controller::watch::Relation;
use crate::model::process::command::LibraryFlags;
use crate::model::process::docs::FlagDocs;
use crate::model::process::flag::Flag;
use crate::model::process::manager::Scope;
use crate::model::survey::{Part, Survey, by_component};
use crate::program::library::is_logging;
use crate::program::{At, Copied, Input, Step, StepKind, Subject, Use, UseKind};
use crate::wording::{excerpt, when};

/// What one part of a component does with the flag.
#[derive(Default)]
struct Flow {
    rows: Rows,
    /// As the component spells it.
    name: String,
    is_reached: bool,
    /// The functions in which the value takes effect.
    subjects: Vec<Subject>,
}

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let name = name.trim_start_matches('-').split('=').next().unwrap_or_default();
    let known = Mutex::new(BTreeSet::new());
    // A library's flags take longer to read, and are seldom what is asked for.
    for libraries in [LibraryFlags::Skip, LibraryFlags::Read] {
        let has_it = |command: &mut crate::model::process::command::Command| {
            known
                .lock()
                .into_iter()
                .for_each(|mut known| known.extend(command.flags.iter().map(|flag| flag.name.to_owned())));
            command.flag(name).is_some()
        };
        let survey = Survey { libraries, includes: &has_it, ..Survey::of(checkout.chosen(component)?) };
        let (parts, _) =
            rayon::join(|| survey.run(checkout, |run| flow(checkout, run, name, is_full)), || checkout.installs());
        if !parts.is_empty() {
            let maps = by_component(&parts).map(|parts| map(checkout, parts)).try_collect()?;
            return Ok(Maps::new("flag", maps, &[]));
        }
    }
    let known = known.into_inner().unwrap_or_default();
    Err(Error::unknown_name("flag", name, component, known.iter().map(String::as_str)))
}

fn map(checkout: &Checkout, parts: &[Part<Flow>]) -> Result<Map, Error> {
    let (component, name) = (checkout.component(&parts[0].component)?, &parts[0].found.name);
    let mut rows = Rows::merged(parts.iter().map(|part| &part.found.rows));
    if !rows.has(Role::Use) {
        let is_from_library = rows.places(Role::Flag).any(|at| at.path().is_under("vendor"));
        rows.notes.push(
            if is_from_library {
                "A library reads it, in code that is not followed."
            } else {
                "No code was found that uses its value."
            }
            .to_owned(),
        );
    }
    let passes = |flag: &str, value: &str| {
        (flag == name.replace('_', "-"))
            .then(|| format!("passes {}", excerpt(if value.is_empty() { "it" } else { value })))
    };
    if !rows.add_arguments(checkout.installs(), component, passes) {
        rows.notes.push("No install method passes it.".to_owned());
    }
    checkout.note(checkout.installs().unreadable());
    match FlagDocs::read(checkout.snapshot(), component).map(|docs| docs.line_of(name)) {
        Some(Some(at)) => rows.cite(Role::Docs, at, format!("--{name}")),
        Some(None) => rows.notes.push("The generated docs do not list it.".to_owned()),
        None => {}
    }
    let subjects = parts.iter().flat_map(|part| &part.found.subjects).cloned().collect_vec();
    rows.add_unit_tests(checkout, &subjects, Role::UnitTest);
    rows.reach = Reach::of(parts, |flow| flow.is_reached);
    if parts[0].found.is_reached && rows.reach.take_if(|reach| reach.reaches.is_empty()).is_some() {
        rows.notes.push("It takes effect as the process sets itself up. What is made there, such as a shared client, may pass that on to any controller.".to_owned());
    }
    Ok(rows.into_map(&component.name, name))
}

fn flow(checkout: &Checkout, run: &mut Run, name: &str, is_full: bool) -> Flow {
    let spelled = |flag: &&Flag| flag.name == name || flag.name == name.replace('_', "-");
    let Some(&flag) = run.flags.iter().find(spelled) else { return Flow::default() };
    let (mut flow, input) = (Flow { name: flag.name.to_owned(), ..Flow::default() }, Input::Flag(flag.name));
    if matches!(run.controller.start, Start::Process) {
        flow.definition(run, &flag);
    }
    for setting in run.settings().into_iter().filter(|setting| setting.trail.inputs().contains(&input)) {
        flow.is_reached = true;
        let reconciled = run.reconcilers.iter().flat_map(|reconciler| &reconciler.watches);
        for watch in reconciled.filter(|watch| setting.scope == Scope::Workers && watch.reconciles(setting.name)) {
            flow.rows.add(
                Role::Use,
                watch.at.site,
                format!("sets the workers of `{}`, by the kind that it reconciles", run.controller.name),
            );
        }
    }
    let uses = run.record.uses_of(input).collect_vec();
    // A struct of options goes to many functions that never look at this one.
    let on_the_way = run.graph.activations_leading_to(uses.iter().map(|found| found.context));
    let followed: FxHashSet<_> =
        uses.iter().flat_map(|found| found.trail.steps(Some(input))).map(ptr::from_ref).collect();
    for transfer in run.record.transfers.iter().filter(|transfer| transfer.trail.inputs().contains(&input)) {
        let (step, at) = (transfer.step, At { context: transfer.context, site: transfer.step.site });
        let leads_to_a_use = |callee: &str| {
            let mut calls = run.record.calls.iter().filter(|call| call.context.activation == at.context.activation);
            calls.any(|call| {
                call.target.is_some_and(|target| {
                    on_the_way.contains(&target) && run.record.activations[target].symbol.name() == callee
                })
            })
        };
        match step.kind {
            StepKind::Argument { callee }
                if !is_full
                    && step.copied != Copied::Setting
                    && !followed.contains(&ptr::from_ref(step))
                    && !leads_to_a_use(callee) => {}
            _ => flow.copy(run, step, at),
        }
    }
    let option = uses.iter().find_map(|found| option_on(run, found.trail, input));
    for found in uses {
        flow.effect(run, found);
    }
    flow.is_reached |=
        matches!(&run.controller.start, Start::Unregistered(found) if found.deciding_flags.contains(&flag.name));
    if flow.is_reached {
        checkout.note(run.unresolved());
    }
    if flow.is_reached && !matches!(run.controller.start, Start::Process) {
        let controller = Kind::Controller.node(run.controller.name);
        let watches = run.reconcilers.iter().flat_map(|reconciler| &reconciler.watches);
        let kinds = watches.filter(|watch| watch.relation == Relation::Reconciles).filter_map(|watch| {
            Some(vec![controller.clone().at(watch.at.site.cite()), Kind::Resource.node(watch.kind?.name)])
        });
        let start = Vec::from_iter(option.into_iter().chain([controller.clone()]));
        flow.rows.leading_out = kinds.map(|rest| [start.clone(), rest].concat()).chain([start.clone()]).collect();
    }
    flow
}

impl Flow {
    fn definition<'a>(&mut self, run: &mut Run<'_, 'a>, flag: &Flag<'a>) {
        let row = flags::Row::of(run.machine, &run.component.name, flag);
        let deprecation = row.deprecation.as_ref().map(|advice| format!(", deprecated: {advice}")).unwrap_or_default();
        let type_name = row.type_name.as_deref().unwrap_or("unknown type");
        self.rows.add(
            Role::Flag,
            flag.site(),
            format!("--{} is bound here: {type_name}, default {}{deprecation}", flag.name, row.shown_default()),
        );
        let attaching = flag.entry.definition.callers.iter().rfind(|site| run.component.holds(**site));
        if let Some(site) = attaching.filter(|_| !run.component.holds(flag.site())) {
            self.rows.add(Role::Flag, *site, "added to the command");
        }
        let default = flag.entry.definition.default.and_then(|default| default.as_text()?.constant);
        default.into_iter().for_each(|constant| {
            self.rows.add(Role::Flag, constant.site(), format!("its default, `{}`", constant.name()))
        });
        for (owner, name, site) in flag.fields(run.machine) {
            let owner = run.machine.names.type_name(owner).map_or("", |(_, name)| name);
            self.rows.add(Role::Option, site, format!("field `{owner}.{name}`"));
        }
    }

    fn copy<'a>(&mut self, run: &Run<'_, 'a>, step: &Step<'a>, at: At<'a>) {
        let target = match step.kind {
            StepKind::Field { owner, name } => {
                let declared =
                    run.machine.names.field(owner, name).filter(|_| matches!(run.controller.start, Start::Process));
                let owner = run.machine.names.type_name(owner).map(|(_, name)| format!("{name}.")).unwrap_or_default();
                declared
                    .into_iter()
                    .for_each(|(site, _)| self.rows.add(Role::Option, site, format!("field `{owner}{name}`")));
                format!("into `{owner}{name}`")
            }
            StepKind::Entry { key } => key.map_or("into a map".to_owned(), |key| format!("into the entry `{key}`")),
            StepKind::Argument { callee } => format!("to `{callee}`"),
        };
        let conditions = self.guards(run, at);
        self.rows.add(Role::Propagation, step.site, format!("{} {target}{conditions}", excerpt(step.source)));
        if step.copied == Copied::Setting && !run.component.holds(step.site) {
            self.subjects.extend(run.record.symbol(at.context).map(Subject::of));
        }
    }

    fn effect<'a>(&mut self, run: &Run<'_, 'a>, found: &Use<'a>) {
        let is_validation = run.is_validating(found.context);
        let label = match found.kind {
            UseKind::Condition(source) => format!("tested in {}", excerpt(source)),
            // The test above it says more than the error that quotes the value.
            UseKind::Argument(_) if is_validation => return,
            UseKind::Argument(term) if is_logging(term.package) => {
                return self.rows.add(Role::Logged, found.site, "logged");
            }
            UseKind::Argument(term) => format!("given to `{}`", term.label()),
            UseKind::LibraryField(name) => format!("sets a library's `{name}`"),
            UseKind::GateRead => return,
        };
        let conditions = self.guards(run, found.at());
        self.rows.add(if is_validation { Role::Validation } else { Role::Use }, found.site, label + &conditions);
        self.subjects.extend(run.record.symbol(found.context).map(Subject::of));
        self.is_reached |= !is_validation;
    }

    /// Cites the tests of other flags and gates on which `at` depends, and puts them into words.
    fn guards<'a>(&mut self, run: &Run<'_, 'a>, at: At<'a>) -> String {
        let mut facts = run.conditions.at(at.context);
        facts.retain(|fact| fact.input != Input::Flag(&self.name));
        for guard in run.graph.guards_of(at.context) {
            for fact in guard.facts.iter().filter(|fact| facts.contains(fact)) {
                self.rows.add(Role::Guard, guard.site, format!("goes on when {fact}"));
            }
        }
        when(facts)
    }
}
