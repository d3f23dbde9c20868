//! One revision's scheduler: the filters in its registry, and the code around them.

use bumpalo::Bump;

use crate::golang::ExprKind;
use crate::model::mirror::{Mirror, Mirrors, Table, module_file};
use crate::program::{Form, Machine, Meaning, Program, Site, Symbol, Type, Value};
use crate::source::Citation;

const PLUGINS: &str = "pkg/scheduler/framework/plugins";
const MAIN: &str = "cmd/scheduler";
/// The framework calls the first of these that a plugin has.
const FILTER_METHODS: [&str; 2] = ["FilterWithContext", "Filter"];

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

/// An entry of the registry.
struct Plugin<'a> {
    name: Option<&'a str>,
    /// The plugin, or the function that makes it.
    value: Value<'a>,
    site: Site<'a>,
    is_sure: bool,
}

impl Scheduler {
    pub fn read(program: &Program, table: &Table) -> Self {
        let mirrors = Mirrors::new(program, table);
        let arena = Bump::new();
        let mut machine = Machine::new(program, &arena);
        let mut filters = Vec::new();
        let mut plugins = in_tree(&mut machine);
        if plugins.is_empty() {
            let code = Mirror::unknown(module_file(), format!("no registry of plugins could be read in {PLUGINS}"));
            filters.push(Filter { name: "registry".to_owned(), registered_at: module_file(), doubt: None, code });
        }
        plugins.extend(added_by_main(&mut machine));
        filters.extend(plugins.iter().filter_map(|plugin| filter(&mut machine, &mirrors, plugin)));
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

/// The entries of the maps that the package's exported constructors return.
fn in_tree<'a>(machine: &mut Machine<'a>) -> Vec<Plugin<'a>> {
    let package = machine.names.program.package(PLUGINS);
    let is_constructor = |symbol: &Symbol| {
        let signature = symbol.decl.func().filter(|_| symbol.decl.receiver().is_none()).map(|func| &func.signature);
        symbol.name().starts_with(char::is_uppercase) && signature.is_some_and(|found| !found.results.is_empty())
    };
    let mut plugins = Vec::new();
    for symbol in package.units().flat_map(|unit| unit.symbols_where(|_| true)).filter(is_constructor) {
        let function = machine.value_of(symbol);
        let unknowns = vec![Value::UNKNOWN; symbol.decl.func().map_or(0, |func| func.signature.params.len())];
        let Some(registry) = machine.invoke(symbol.site(), function, &unknowns) else { continue };
        for item in machine.items(registry.result(0)) {
            let plugin = |key: &Value<'a>| Plugin {
                name: key.as_str(),
                value: item.value,
                site: item.site,
                is_sure: item.is_sure,
            };
            plugins.extend(item.key.map(plugin));
        }
    }
    plugins
}

/// What a fork's `main` adds with `WithPlugin(name, factory)`.
fn added_by_main<'a>(machine: &mut Machine<'a>) -> Vec<Plugin<'a>> {
    let mut plugins = Vec::new();
    for unit in machine.names.program.package(MAIN).units() {
        for symbol in unit.symbols_where(|text| text.contains("WithPlugin")) {
            symbol.decl.walk(&mut |expr| {
                if let ExprKind::Call { callee, args, .. } = &expr.kind
                    && let (Some("WithPlugin"), [name, factory]) = (callee.last_name(), &**args)
                {
                    let [key, value] = [name, factory].map(|arg| match machine.names.meaning(unit, arg) {
                        Some(Meaning::Symbol(symbol)) => machine.value_of(symbol),
                        _ => Value::UNKNOWN,
                    });
                    let name = if let ExprKind::Str(text) = &name.kind { Some(&**text) } else { key.as_str() };
                    plugins.push(Plugin { name, value, site: unit.file.site(expr.span.line), is_sure: true });
                }
                true
            });
        }
    }
    plugins
}

/// `None` for a plugin that surely has no filter.
fn filter<'a>(machine: &mut Machine<'a>, mirrors: &Mirrors<'a>, plugin: &Plugin<'a>) -> Option<Filter> {
    let made = match plugin.value.function() {
        Some(_) => machine.invoke(plugin.site, plugin.value, &[]).map_or(Value::UNKNOWN, |made| made.result(0)),
        None => plugin.value,
    };
    let names = &machine.names;
    let declaration = names.declaration(made.ty);
    let method = declaration.and_then(|ty| {
        FILTER_METHODS.into_iter().find_map(|name| Some((name, names.in_package(ty.unit.package, ty.name(), name)?)))
    });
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
