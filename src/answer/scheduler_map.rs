//! The scheduler's pipeline, and what one plugin does in it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Error;
use super::map::{MapBuilder, MapKind, Maps, Role};
use crate::karmada::SCHEDULER;
use crate::karmada::plugin::ExtensionPoint;
use crate::karmada::scheduler::{
    Algorithm, BindingWrite, Pipeline, PluginAnatomy, PluginCall, Stage, StageKind, StatusCondition,
};
use crate::model::Checkout;
use crate::model::facts::{DeclarationId, Declared, WatchFact, WatchSource};
use crate::wording::{and_list, did_you_mean, excerpt, folded_list};

pub fn answer(checkout: &Checkout, plugin: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let scheduler = checkout.component(SCHEDULER)?;
    let Some(name) = plugin else {
        let rows = pipeline_rows(checkout, Pipeline::read(checkout, scheduler), is_full);
        return Ok(Maps::new(MapKind::Scheduler, vec![rows.into_map(scheduler, "pipeline")], &[]));
    };

    let plugin = PluginAnatomy::read(checkout, name).map_err(|known| unknown_plugin(name, &known))?;
    let rows = plugin_rows(checkout, name, plugin);
    Ok(Maps::new(MapKind::SchedulerPlugin, vec![rows.into_map(scheduler, name)], &[]))
}

fn unknown_plugin(name: &str, known: &[String]) -> Error {
    let help = did_you_mean(name, known.iter().map(String::as_str)) + "`karmap plugins` lists those of this revision";
    Error::UnknownName { kind: "plugin", name: name.to_owned(), place: "this revision's scheduler".to_owned(), help }
}

fn plugin_rows(checkout: &Checkout, name: &str, plugin: PluginAnatomy) -> MapBuilder {
    let mut rows = MapBuilder::default();
    rows.cite_when(Role::Registration, plugin.registered_at, format!("registered as `{name}`"), plugin.conditions);
    if let Some(factory) = plugin.factory {
        rows.cite(Role::Initializer, factory.at.clone(), format!("made by `{}`", factory.qualified_name()));
    }
    for (point, method) in plugin.methods {
        rows.tell_place(point.name(), &method.at);
        rows.cite(role_of(point), method.at.clone(), format!("`{}`", method.local_name()));
    }

    for call in plugin.calls {
        match call {
            PluginCall::Shared { callee, at } => rows.cite(Role::Shared, at, format!("`{}`", callee.qualified_name())),
            PluginCall::Verdict { at, reasons } => {
                for reason in reasons {
                    rows.cite(Role::Reason, at.clone(), format!("`{}`", reason.replace('`', "'")));
                }
            }
        }
    }

    rows.tell_rows("Can say", Role::Reason, 3);
    rows.add_unit_tests(checkout, &plugin.own_functions, Role::UnitTest);
    rows
}

fn role_of(point: ExtensionPoint) -> Role {
    match point {
        ExtensionPoint::Filter => Role::Filter,
        ExtensionPoint::Score => Role::Score,
    }
}

fn pipeline_rows(checkout: &Checkout, pipeline: Pipeline, is_full: bool) -> MapBuilder {
    let mut map = PipelineMap { rows: MapBuilder::default(), functions: BTreeMap::new(), is_full };
    pipeline.watches.iter().for_each(|watch| map.add_handlers(watch));

    let handled = pipeline.watches.iter().filter(|watch| !handlers_of(watch).is_empty());
    map.rows.tell("Watches", and_list(handled.flat_map(WatchFact::kinds)));
    for point in [ExtensionPoint::Filter, ExtensionPoint::Score] {
        let methods = pipeline.plugin_methods.iter().filter(|method| method.point == point);
        map.rows.tell(point.name(), and_list(methods.filter_map(|method| method.plugin.as_ref())));
    }
    map.rows.tell("Writes", and_list(pipeline.writes.iter().map(|write| write.call.resource.path())));
    pipeline.algorithm.iter().for_each(|algorithm| map.rows.tell_place("Code", &algorithm.function.at));

    for method in pipeline.plugin_methods {
        let label = format!("plugin `{}`", method.plugin.unwrap_or_default());
        map.rows.cite_when(role_of(method.point), method.at, label, method.conditions);
    }
    if let Some(algorithm) = pipeline.algorithm {
        map.add_algorithm(algorithm);
    }
    for at in pipeline.unordered_loops {
        let label = "the order of the filters is undefined: this ranges over a map. A cluster that fails two may show \
            either reason";
        map.rows.cite(Role::Filter, at, label);
    }

    pipeline.writes.into_iter().for_each(|write| map.add_write(write));
    pipeline.conditions.into_iter().for_each(|condition| map.add_condition(condition));
    for event in pipeline.events {
        let reason = event.reason.as_deref().unwrap_or("an unknown reason");
        map.rows.cite(Role::Event, event.at, format!("emits `{reason}`"));
        map.count_under(Role::Event, event.function);
    }

    for (role, functions) in map.functions {
        map.rows.add_unit_tests(checkout, &functions, role);
    }
    map.rows
}

fn handlers_of(watch: &WatchFact) -> &[Declared] {
    if let WatchSource::Informer { handlers, .. } = &watch.source { handlers } else { &[] }
}

struct PipelineMap {
    rows: MapBuilder,
    /// The functions under each heading, whose tests are listed there too.
    functions: BTreeMap<Role, Vec<DeclarationId>>,
    is_full: bool,
}

impl PipelineMap {
    fn count_under(&mut self, role: Role, functions: impl IntoIterator<Item = DeclarationId>) {
        self.functions.entry(role).or_default().extend(functions);
    }

    fn add_function(&mut self, role: Role, function: &Declared, label: String) {
        self.rows.cite(role, function.at.clone(), label);
        self.count_under(role, [function.id.clone()]);
    }

    fn add_handlers(&mut self, watch: &WatchFact) {
        for handler in handlers_of(watch) {
            self.add_function(Role::Watch, handler, format!("`{}` on {}", handler.name(), watch.kinds().join(", ")));
        }
    }

    fn add_algorithm(&mut self, algorithm: Algorithm) {
        for trigger in algorithm.triggers {
            let label = format!("`{}` schedules on the first of these", trigger.function.name());
            self.add_function(Role::Trigger, &trigger.function, label);
            for branch in trigger.branches {
                self.rows.cite(Role::Trigger, branch.at, format!("if {}", excerpt(&branch.condition)));
            }
        }

        let label = format!("`{}` runs the stages below", algorithm.function.local_name());
        self.add_function(Role::Algorithm, &algorithm.function, label);

        for (role, way) in [(Role::Filter, algorithm.to_filter), (Role::Score, algorithm.to_score)] {
            way.iter().for_each(|function| self.add_function(role, function, format!("`{}`", function.local_name())));
        }
        algorithm.stages.into_iter().for_each(|stage| self.add_stage(stage));
    }

    /// One row for each file that the stage reaches, and one for each strategy that it looks up by name.
    fn add_stage(&mut self, stage: Stage) {
        let role = match stage.kind {
            StageKind::Selection => Role::Selection,
            StageKind::Assignment => Role::Assignment,
        };

        for file in stage.files {
            if self.is_full || file.is_core {
                let names = folded_list(file.functions.iter().map(|function| format!("`{}`", function.name())), 4);
                self.rows.cite(role, file.functions[0].at.clone(), names);
                self.count_under(role, file.functions.into_iter().map(|function| function.id));
            }
        }
        for (key, at) in stage.strategies {
            self.rows.cite(role, at, format!("strategy `{key}`"));
        }
    }

    fn add_write(&mut self, BindingWrite { call, function }: BindingWrite) {
        let role = if call.resource.subresource.is_some() { Role::Status } else { Role::Patch };
        self.rows.cite(role, call.at, format!("{} `{}`", call.verb, call.resource.path()));
        self.count_under(role, function);
    }

    fn add_condition(&mut self, StatusCondition { condition_type, reason, at, function }: StatusCondition) {
        let name = condition_type.as_deref().unwrap_or("a condition");
        self.rows.cite(Role::Status, at, format!("condition `{name}`, reason `{reason}`"));
        self.count_under(Role::Status, function);
    }
}
