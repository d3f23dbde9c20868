//! The scheduler's pipeline, and what one plugin does in it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Error;
use super::map::{Maps, Role, Rows};
use crate::golang::{ExprKind, Stmt};
use crate::karmada::plugin::Plugin;
use crate::model::Checkout;
use crate::model::api::Purpose;
use crate::model::api::Verb;
use crate::model::controller::event::Event;
use crate::model::controller::run::Run;
use crate::model::facts::{Facts, WatchSource};
use crate::model::process::component::Component;
use crate::model::survey::Survey;
use crate::program::{ActivationId, Call, Form, Guard, Machine, Resolver, Site, StepKind, Symbol, Text, Type};
use crate::source::Unresolved;
use crate::wording::{did_you_mean, excerpt, some_of, when};

/// The scheduler's own code.
const FOLDER: &str = "pkg/scheduler";
const CONDITION: (&str, &str) = ("k8s.io/apimachinery/pkg/apis/meta/v1", "Condition");

pub fn answer(checkout: &Checkout, plugin: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let component = checkout.component("scheduler")?;
    let rows = match plugin {
        Some(name) => plugin_rows(checkout, name)?,
        None => Survey::new(vec![component])
            .run(checkout, |run| pipeline(checkout, run, is_full))
            .pop()
            .map(|part| part.found)
            .unwrap_or_default(),
    };
    let kind = if plugin.is_some() { "scheduler plugin" } else { "scheduler" };
    Ok(Maps::new(kind, vec![rows.into_map(&component.name, plugin.unwrap_or("pipeline"))], &[]))
}

fn plugin_rows(checkout: &Checkout, name: &str) -> Result<Rows, Error> {
    let (arena, mut rows) = (bumpalo::Bump::new(), Rows::default());
    let mut machine = Machine::new(checkout.program, &arena);
    let plugins = Plugin::of_scheduler(&mut machine);
    let Some(plugin) = plugins.iter().find(|plugin| plugin.name == Some(name)) else {
        let help = did_you_mean(name, plugins.iter().filter_map(|plugin| plugin.name))
            + "`karmap plugins` lists those of this revision";
        return Err(Error::UnknownName {
            kind: "plugin",
            name: name.to_owned(),
            place: "this revision's scheduler".to_owned(),
            help,
        });
    };
    rows.add(Role::Registration, plugin.site, format!("registered as `{name}`{}", when(&plugin.conditions)));
    plugin.factory.into_iter().for_each(|factory| {
        rows.add(Role::Initializer, factory.site(), format!("made by `{}`", factory.qualified_name()))
    });
    machine.take_record();
    for (point, method) in plugin.extension_points() {
        rows.add(role_of(point.name()), method.site(), format!("`{}`", method.local_name()));
        let callee = machine.method(plugin.site.into(), plugin.object, method.name());
        machine.run_later(plugin.site, callee);
    }
    let record = machine.take_record();
    checkout.note(record.unresolved.iter().map(|(_, found)| found.clone()));
    let is_own = |site: Site| Some(site.folder()) == plugin.declaration.map(Symbol::folder);
    // A filter or a score ends its results with the framework's verdict.
    let methods = plugin.extension_points().into_iter();
    let verdicts = methods
        .filter_map(|(_, method)| result_types(&machine.names, method).pop())
        .filter(Option::is_some)
        .collect_vec();
    for call in record.calls.iter().filter(|call| is_own(call.site)) {
        let Some(function) = call.callee.function().filter(|function| !is_own(function.site())) else { continue };
        if !result_types(&machine.names, function.symbol).first().is_some_and(|made| verdicts.contains(made)) {
            rows.add(Role::Shared, function.site(), format!("`{}`", function.symbol.qualified_name()));
            continue;
        }
        // A result is made of a code and reasons, or of an error.
        let reasons = call.args.iter().flat_map(|arg| machine.items(*arg).iter().map(|item| item.value).chain([*arg]));
        let texts = reasons
            .flat_map(|reason| reason.alternatives(&arena))
            .filter_map(|reason| reason.as_text().or_else(|| reason.failure()?.arg(0).as_text()));
        texts.for_each(|text| {
            rows.add(Role::Reason, call.site, format!("`{}`", text.text.replace(Text::GAP, "…").replace('`', "'")))
        });
    }
    let own = record
        .activations
        .iter()
        .map(|function| function.symbol)
        .filter(|symbol| is_own(symbol.site()))
        .unique()
        .collect_vec();
    rows.add_unit_tests(checkout, &own.into_iter().map(crate::program::Subject::of).collect_vec(), Role::UnitTest);
    Ok(rows)
}

/// The declaration of each result's type, where the module has one.
fn result_types<'a>(names: &Resolver<'a>, function: Symbol<'a>) -> Vec<Option<Symbol<'a>>> {
    let results = function.decl.func().into_iter().flat_map(|func| &func.signature.results);
    results.map(|result| names.declaration(Type::Written(&result.ty, function.unit))).collect()
}

fn role_of(extension_point: &str) -> Role {
    if extension_point == "Filter" { Role::Filter } else { Role::Score }
}

/// The stages are found from the plugins outwards. The algorithm is the function whose calls lead to filtering and
/// then to scoring; what it calls after those selects and assigns, and its callers are the triggers.
struct Pipeline<'p, 'r, 'a> {
    run: &'p mut Run<'r, 'a>,
    rows: Rows,
    /// The functions of each stage.
    stages: BTreeMap<Role, Vec<Symbol<'a>>>,
    is_full: bool,
}

fn pipeline(checkout: &Checkout, run: &mut Run, is_full: bool) -> Rows {
    checkout.note(run.unresolved());
    let plugins = run.machine.apart(Plugin::of_scheduler);
    let mut pipeline = Pipeline { run, rows: Rows::default(), stages: BTreeMap::new(), is_full };
    pipeline.watches();
    let ways = ["Filter", "Score"].map(|point| pipeline.extension_point(&plugins, point));
    if pipeline.algorithm(&ways).is_none() {
        let component: &Component = pipeline.run.component;
        let what = format!("the function of {} that filters and then scores was not found", component.name);
        checkout.note([Unresolved::new(pipeline.run.controller.site.cite(), what)]);
    }
    pipeline.order(&plugins);
    pipeline.results();
    let Pipeline { mut rows, stages, .. } = pipeline;
    for (role, functions) in stages {
        rows.add_unit_tests(checkout, &functions.into_iter().map(crate::program::Subject::of).collect_vec(), role);
    }
    rows
}

impl<'r, 'a> Pipeline<'_, 'r, 'a> {
    fn function(&mut self, role: Role, function: Symbol<'a>, label: String) {
        self.rows.add(role, function.site(), label);
        self.stages.entry(role).or_default().push(function);
    }

    fn watches(&mut self) {
        for watch in Facts::gather(self.run).watches {
            let WatchSource::Informer { handlers, .. } = &watch.source else { continue };
            for handler in handlers {
                let Some(symbol) = self
                    .run
                    .machine
                    .names
                    .program
                    .package(&handler.id.folder)
                    .find(&handler.id.receiver, &*self.run.machine.arena.alloc_str(handler.name()))
                else {
                    continue;
                };
                self.function(Role::Watch, symbol, format!("`{}` on {}", handler.name(), watch.kinds().join(", ")));
            }
        }
    }

    /// Gives the calls that lead to the plugins, outermost first.
    fn extension_point(&mut self, plugins: &[Plugin<'a>], point: &str) -> Vec<&'r Call<'a>> {
        let methods =
            plugins.iter().flat_map(|plugin| plugin.extension_points().into_iter().map(move |found| (plugin, found)));
        let methods = methods
            .filter(|(_, (own, _))| own.name() == point)
            .map(|(plugin, (_, method))| (plugin, method))
            .collect_vec();
        for (plugin, method) in &methods {
            self.rows.add(
                role_of(point),
                method.site(),
                format!("plugin `{}`{}", plugin.name.unwrap_or_default(), when(&plugin.conditions)),
            );
        }
        let calls_one = |call: &&Call<'a>| {
            call.callee.function().is_some_and(|function| methods.iter().any(|(_, method)| *method == function.symbol))
        };
        let call = self.run.record.calls.iter().find(calls_one);
        call.map(|call| self.run.graph.first_way_to(call.context).collect_vec().into_iter().rev().collect())
            .unwrap_or_default()
    }

    fn algorithm(&mut self, [to_filter, to_score]: &[Vec<&'r Call<'a>>; 2]) -> Option<()> {
        let record = self.run.record;
        let callee = |call: &Call<'a>| Some(call.callee.function()?.symbol);
        let shared = to_filter.iter().zip(to_score).take_while(|(a, b)| a.site == b.site).count();
        let (filters, scores) = (to_filter.get(shared)?, to_score.get(shared)?);
        let algorithm = record.symbol(filters.context)?;
        self.triggers(algorithm);
        self.function(Role::Algorithm, algorithm, format!("`{}` runs the stages below", algorithm.local_name()));
        for (role, way) in [(Role::Filter, to_filter), (Role::Score, to_score)] {
            for function in way[shared..].iter().filter_map(|call| callee(call)) {
                self.function(role, function, format!("`{}`", function.local_name()));
            }
        }
        let is_stage = |call: &&Call<'a>| {
            let is_later = call.context.activation == scores.context.activation && call.site.line > scores.site.line;
            is_later
                && call.callee.function().is_some_and(|function| {
                    function.site().file.path.is_under(FOLDER) && function.func.signature.results.len() > 1
                })
        };
        let later = record.calls.iter().filter(is_stage).unique_by(|call| call.site).collect_vec();
        for (index, call) in later.iter().enumerate() {
            self.stage(if index + 1 == later.len() { Role::Assignment } else { Role::Selection }, call.target?);
        }
        Some(())
    }

    /// One row for each file that the stage reaches, and one for each strategy that it looks up by name.
    fn stage(&mut self, role: Role, activation: ActivationId) {
        let (record, under) = (self.run.record, self.run.graph.activations_under(activation));
        let functions = under.iter().sorted().map(|&activation| record.activations[activation].symbol).unique();
        let own =
            functions.filter(|function| self.is_full || function.unit.file.path.is_under(&format!("{FOLDER}/core")));
        let by_file = own.into_group_map_by(|function| function.unit.file.path.clone());
        for functions in by_file
            .into_values()
            .sorted_by_key(|functions| record.activations.iter().position(|function| function.symbol == functions[0]))
        {
            self.rows.add(
                role,
                functions[0].site(),
                some_of(functions.iter().map(|function| format!("`{}`", function.name())), 4),
            );
            self.stages.entry(role).or_default().extend(functions);
        }
        for call in
            record.calls.iter().filter(|call| call.context.activation.is_some_and(|caller| under.contains(&caller)))
        {
            for step in call.callee.trail.steps(None).into_iter().filter(|step| step.site.file.path.is_under(FOLDER)) {
                if let (StepKind::Entry { key: Some(key) }, Some(function)) = (step.kind, call.callee.function()) {
                    self.rows.add(role, function.site(), format!("strategy `{key}`"));
                }
            }
        }
    }

    /// A function that reaches the algorithm from three or more branches decides whether to schedule.
    fn triggers(&mut self, algorithm: Symbol<'a>) {
        let record = self.run.record;
        let entries = record
            .calls
            .iter()
            .filter(|call| call.callee.function().is_some_and(|function| function.symbol == algorithm));
        let leading = self.run.graph.activations_leading_to(entries.map(|call| call.context));
        let calls = record.calls.iter().filter(|call| call.target.is_some_and(|target| leading.contains(&target)));
        let taken = calls.filter_map(|call| {
            Some((record.symbol(call.context)?, Guard::chain(call.context.guards).next().filter(|guard| guard.holds)?))
        });
        let by_function = taken.unique_by(|(_, guard)| guard.site).into_group_map();
        for (function, guards) in by_function
            .into_iter()
            .filter(|(_, guards)| guards.len() > 2)
            .sorted_by_key(|(function, _)| function.site().cite())
        {
            self.function(Role::Trigger, function, format!("`{}` schedules on the first of these", function.name()));
            guards
                .iter()
                .for_each(|guard| self.rows.add(Role::Trigger, guard.site, format!("if {}", excerpt(guard.source))));
        }
    }

    fn order(&mut self, plugins: &[Plugin<'a>]) {
        let (record, names) = (self.run.record, &self.run.machine.names);
        let makes_one = |call: &&Call<'a>| {
            call.callee
                .function()
                .is_some_and(|function| plugins.iter().any(|plugin| plugin.factory == Some(function.symbol)))
        };
        let Some(builder) = record.calls.iter().find(makes_one).and_then(|call| record.function(call.context)) else {
            return;
        };
        let is_map = |slot| {
            builder.func.signature.params.iter().any(|param| {
                param.slot == Some(slot)
                    && matches!(names.underlying(Type::Written(&param.ty, builder.symbol.unit)), Form::Map(..))
            })
        };
        for statement in &builder.func.body {
            if let Stmt::Range { over, .. } = statement
                && matches!(over.kind, ExprKind::Local(slot, _) if is_map(slot))
            {
                let label = "the order of the filters is undefined: this ranges over a map. A cluster that fails two may show either reason";
                self.rows.add(Role::Filter, builder.symbol.unit.file.site(over.span.line), label);
            }
        }
    }

    /// What it writes back.
    fn results(&mut self) {
        let record = self.run.record;
        for call in self
            .run
            .api_calls()
            .into_iter()
            .filter(|call| call.purpose == Purpose::Direct && matches!(call.verb, Verb::Patch | Verb::Update))
        {
            let role = if call.resource.subresource.is_some() { Role::Status } else { Role::Patch };
            self.rows.add(role, call.at.site, format!("{} `{}`", call.verb, call.resource.path()));
            self.stages.entry(role).or_default().extend(record.symbol(call.at.context));
        }
        for made in record.constructions.iter().filter(|made| {
            made.value.field("Reason").is_some() && self.run.machine.names.type_name(made.value.ty) == Some(CONDITION)
        }) {
            let reasons =
                made.value.field("Reason").into_iter().flat_map(|reason| reason.alternatives(self.run.machine.arena));
            for reason in reasons.filter_map(|reason| reason.as_str()) {
                let at = self
                    .run
                    .graph
                    .last_places(crate::program::At { context: made.context, site: made.site }, |symbol| {
                        symbol.unit.file.path.is_under(FOLDER)
                    });
                let condition = made.value.field("Type").and_then(|name| name.as_str()).unwrap_or("a condition");
                for at in at {
                    self.rows.add(Role::Status, at.site, format!("condition `{condition}`, reason `{reason}`"));
                    self.stages.entry(Role::Status).or_default().extend(record.symbol(at.context));
                }
            }
        }
        for event in Event::all(self.run.machine.arena, record) {
            self.rows.add(
                Role::Event,
                event.at.site,
                format!("emits `{}`", event.reason.map_or("an unknown reason", |reason| reason.text)),
            );
            self.stages.entry(Role::Event).or_default().extend(record.symbol(event.at.context));
        }
    }
}
