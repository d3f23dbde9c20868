//! One revision's scheduler: the filters in its registry, and the code around them.

use bumpalo::Bump;

use crate::karmada::layout::SCHEDULER_PLUGINS;
use crate::karmada::mirror::{Mirror, Mirrors, Table};
use crate::karmada::plugin::{ExtensionPoint, Plugin};
use crate::model::Checkout;
use crate::program::{Form, Machine, Resolver, Symbol, Type};
use crate::source::{Citation, module_file};
use crate::supplied::InputLine;
use crate::supplied::scheduling::SchedulerLog;

pub struct SchedulerCode {
    /// By name.
    pub filters: Vec<Filter>,
    /// Offers each cluster to the filters.
    pub pipeline: Mirror,
    /// Tries the terms of `clusterAffinities`, for a ResourceBinding and for a ClusterResourceBinding.
    pub term_loops: [Mirror; 2],
    pub division: Mirror,
}

pub struct Filter {
    pub name: String,
    pub registered_at: Citation,
    pub doubt: Option<FilterDoubt>,
    pub code: Mirror,
}

/// Why a filter may not run.
#[derive(Clone)]
pub enum FilterDoubt {
    RegisteredConditionally,
    /// This line of the scheduler's log says so.
    Disabled(InputLine),
}

impl SchedulerCode {
    pub fn read(checkout: &Checkout, table: &Table) -> Self {
        let mirrors = Mirrors::new(checkout.program, table);
        let arena = Bump::new();
        let mut machine = Machine::new(checkout.program, &arena);
        let plugins = Plugin::of_scheduler(&mut machine);

        let mut filters = Vec::from_iter(plugins.is_empty().then(Filter::unread_registry));
        filters.extend(plugins.iter().filter_map(|plugin| Filter::of_plugin(&machine.names, &mirrors, plugin)));
        filters.sort_by(|a, b| a.name.cmp(&b.name));

        let term_loops = [
            "Scheduler.scheduleResourceBindingWithClusterAffinities",
            "Scheduler.scheduleClusterResourceBindingWithClusterAffinities",
        ];
        Self {
            filters,
            pipeline: mirrors.first_of(&["genericScheduler.findClustersThatFit"]),
            term_loops: term_loops.map(|entry| mirrors.first_of(&[entry])),
            division: mirrors.first_of(&["genericScheduler.assignReplicas"]),
        }
    }

    /// Doubts the filters that the scheduler's log calls disabled.
    pub fn heed(&mut self, log: &SchedulerLog) {
        for filter in &mut self.filters {
            if let Some(at) = log.disabled_plugins.get(&filter.name) {
                filter.doubt = Some(FilterDoubt::Disabled(at.clone()));
            }
        }
    }

    pub fn term_loop(&self, binding_kind: &str) -> &Mirror {
        &self.term_loops[usize::from(binding_kind != "ResourceBinding")]
    }
}

impl Filter {
    /// Stands for all the filters of a registry that could not be read.
    fn unread_registry() -> Self {
        let what = format!("no registry of plugins could be read in {SCHEDULER_PLUGINS}");
        let code = Mirror::unknown(module_file(), what);
        Self { name: "registry".to_owned(), registered_at: module_file(), doubt: None, code }
    }

    /// `None` for a plugin that surely has no filter.
    fn of_plugin<'a>(names: &Resolver<'a>, mirrors: &Mirrors<'a>, plugin: &Plugin<'a>) -> Option<Self> {
        let (name, registered_at) = (plugin.name.unwrap_or("unnamed").to_owned(), plugin.site.cite());
        let code = match plugin.method_for(ExtensionPoint::Filter) {
            Some(method) => mirrors.of(method.name(), method),
            None if plugin.declaration.is_some_and(|declaration| embeds_nothing(names, declaration)) => return None,
            None => {
                let what = format!("whether the plugin `{name}` has a filter could not be read");
                Mirror::unknown(registered_at.clone(), what)
            }
        };

        Some(Self {
            name,
            registered_at,
            doubt: (!plugin.is_sure).then_some(FilterDoubt::RegisteredConditionally),
            code,
        })
    }
}

/// An embedded field could bring a filter with it.
fn embeds_nothing<'a>(names: &Resolver<'a>, declaration: Symbol<'a>) -> bool {
    let Form::Struct(fields, _) = names.underlying(Type::Named(declaration)) else { return false };
    fields.iter().all(|field| !field.is_embedded)
}
