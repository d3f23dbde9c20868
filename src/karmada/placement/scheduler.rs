//! One revision's scheduler: the filters in its registry, and the code around them.

use bumpalo::Bump;

use crate::karmada::layout::SCHEDULER_PLUGINS;
use crate::karmada::mirror::{Mirror, Mirrors, Table};
use crate::karmada::plugin::{ExtensionPoint, Plugin};
use crate::program::{Form, Machine, Program, Type};
use crate::source::{Citation, module_file};

pub struct Scheduler {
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
    /// Why it may not run, if there is a reason.
    pub doubt: Option<String>,
    pub code: Mirror,
}

impl Scheduler {
    pub fn read(program: &Program, table: &Table) -> Self {
        let mirrors = Mirrors::new(program, table);
        let arena = Bump::new();
        let mut machine = Machine::new(program, &arena);
        let mut filters = Vec::new();
        let plugins = Plugin::of_scheduler(&mut machine);
        if plugins.is_empty() {
            let code =
                Mirror::unknown(module_file(), format!("no registry of plugins could be read in {SCHEDULER_PLUGINS}"));
            filters.push(Filter { name: "registry".to_owned(), registered_at: module_file(), doubt: None, code });
        }
        filters.extend(plugins.iter().filter_map(|plugin| filter(&machine, &mirrors, plugin)));
        filters.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            filters,
            pipeline: mirrors.first_of(&["genericScheduler.findClustersThatFit"]),
            term_loops: [
                "Scheduler.scheduleResourceBindingWithClusterAffinities",
                "Scheduler.scheduleClusterResourceBindingWithClusterAffinities",
            ]
            .map(|entry| mirrors.first_of(&[entry])),
            division: mirrors.first_of(&["genericScheduler.assignReplicas"]),
        }
    }

    pub fn term_loop(&self, binding_kind: &str) -> &Mirror {
        &self.term_loops[usize::from(binding_kind != "ResourceBinding")]
    }
}

/// `None` for a plugin that surely has no filter.
fn filter<'a>(machine: &Machine<'a>, mirrors: &Mirrors<'a>, plugin: &Plugin<'a>) -> Option<Filter> {
    let (names, declaration) = (&machine.names, plugin.declaration);
    let method = plugin.method_for(ExtensionPoint::Filter).map(|method| (method.name(), method));
    // An embedded field could bring a filter with it.
    let is_plain = |ty| matches!(names.underlying(Type::Named(ty)), Form::Struct(fields, _) if fields.iter().all(|field| !field.is_embedded));
    let name = plugin.name.unwrap_or("unnamed").to_owned();
    let code = match method {
        Some((entry, method)) => mirrors.of(entry, method),
        None if declaration.is_some_and(is_plain) => return None,
        None => {
            Mirror::unknown(plugin.site.cite(), format!("whether the plugin `{name}` has a filter could not be read"))
        }
    };
    let doubt = (!plugin.is_sure).then(|| "it is registered only under a condition, such as a feature gate".to_owned());
    Some(Filter { name, registered_at: plugin.site.cite(), doubt, code })
}
