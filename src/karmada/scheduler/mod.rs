//! The scheduler's pipeline, from the events that wake it to what it writes back.

mod algorithm;
mod plugin;
mod results;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use algorithm::{Algorithm, Stage, StageKind};
pub use plugin::{PluginAnatomy, PluginCall};
pub use results::{BindingWrite, StatusCondition};

use super::plugin::{ExtensionPoint, Plugin};
use crate::golang::{ExprKind, Stmt};
use crate::model::Checkout;
use crate::model::controller::run::Run;
use crate::model::facts::{EventFact, Facts, Requirement, Requirements, WatchFact};
use crate::model::process::component::Component;
use crate::model::survey::Survey;
use crate::program::{Call, Form, Function, Resolver, Symbol, Type};
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, Deserialize)]
pub struct Pipeline {
    pub watches: Vec<WatchFact>,
    pub plugin_methods: Vec<PluginMethod>,
    pub algorithm: Option<Algorithm>,
    /// The loops that take the plugins from a map, and so leave their order undefined.
    pub unordered_loops: Vec<Citation>,
    pub writes: Vec<BindingWrite>,
    pub conditions: Vec<StatusCondition>,
    pub events: Vec<EventFact>,
}

/// What one plugin does at one extension point.
#[derive(Serialize, Deserialize)]
pub struct PluginMethod {
    pub plugin: Option<String>,
    pub point: ExtensionPoint,
    pub at: Citation,
    /// What must be so for the plugin to be registered.
    pub conditions: Requirements,
}

impl Pipeline {
    /// Its gaps are noted in the checkout.
    pub fn read(checkout: &Checkout, scheduler: &Component) -> Self {
        let mut parts = Survey::new(vec![scheduler]).run(checkout, |run| Self::gather(checkout, run));
        parts.pop().map(|part| part.found).unwrap_or_default()
    }

    fn gather(checkout: &Checkout, run: &mut Run) -> Self {
        let plugins = run.machine.isolated(Plugin::of_scheduler);
        let Facts { watches, api_calls, events, gaps, .. } = Facts::gather(run);
        checkout.note(gaps);

        let algorithm = Algorithm::find(run, &plugins);
        if algorithm.as_ref().is_none_or(|algorithm| !algorithm.is_whole) {
            let what = format!("the function of {} that filters and then scores was not found", run.component.name);
            checkout.note([Unresolved::new(run.controller.site.cite(), what)]);
        }

        let builder = framework_builder(run, &plugins);
        Self {
            watches,
            plugin_methods: plugins.iter().flat_map(plugin_methods).collect(),
            algorithm,
            unordered_loops: builder.map(|builder| loops_over_maps(&run.machine.names, builder)).unwrap_or_default(),
            writes: BindingWrite::among(run, api_calls),
            conditions: StatusCondition::gather(run),
            events,
        }
    }
}

fn plugin_methods(plugin: &Plugin) -> Vec<PluginMethod> {
    let methods = plugin.extension_points().into_iter().map(|(point, method)| PluginMethod {
        plugin: plugin.name.map(str::to_owned),
        point,
        at: method.site().cite(),
        conditions: Requirement::all(plugin.conditions.iter().copied()),
    });
    methods.collect()
}

/// The function that calls the plugins' factories.
fn framework_builder<'a>(run: &Run<'_, 'a>, plugins: &[Plugin<'a>]) -> Option<&'a Function<'a>> {
    let factories = plugins.iter().filter_map(|plugin| plugin.factory).collect_vec();
    run.record.function(first_call_of(run, &factories)?.context)
}

/// The outermost loops of a function that range over a parameter which is a map.
fn loops_over_maps<'a>(names: &Resolver<'a>, function: &Function<'a>) -> Vec<Citation> {
    let (unit, params) = (function.symbol.unit, function.func.signature.params.iter());
    let maps = params.filter(|param| matches!(names.underlying(Type::Written(&param.ty, unit)), Form::Map(..)));
    let maps = maps.filter_map(|param| param.slot).collect_vec();

    let mut loops = Vec::new();
    for statement in &function.func.body {
        if let Stmt::Range { over, .. } = statement
            && matches!(over.kind, ExprKind::Local(slot, _) if maps.contains(&slot))
        {
            loops.push(unit.file.cite(over.span.line));
        }
    }
    loops
}

fn first_call_of<'r, 'a>(run: &Run<'r, 'a>, functions: &[Symbol<'a>]) -> Option<&'r Call<'a>> {
    run.record.calls.iter().find(|call| callee(call).is_some_and(|callee| functions.contains(&callee)))
}

fn callee<'a>(call: &Call<'a>) -> Option<Symbol<'a>> {
    Some(call.callee.function()?.symbol)
}
