//! The plugins of the scheduler and of Search's proxy.

use std::collections::BTreeSet;

use crate::golang::ExprKind;
use crate::program::{Fact, Form, Machine, Meaning, Site, Symbol, Value};

/// The package that lists the scheduler's plugins, and the one that lists the proxy's.
pub const SCHEDULER_PLUGINS: &str = "pkg/scheduler/framework/plugins";
pub const PROXY_PLUGINS: &str = "pkg/search/proxy/framework/plugins";
const SCHEDULER_MAIN: &str = "cmd/scheduler";

/// An entry of a registry.
#[derive(Clone)]
pub struct Plugin<'a> {
    /// Its key, or in a list the name of its package. `None` when that is not known; it may then stand for several.
    pub name: Option<&'a str>,
    /// What makes it. Early releases list the plugins themselves.
    pub factory: Option<Symbol<'a>>,
    pub object: Value<'a>,
    pub declaration: Option<Symbol<'a>>,
    pub site: Site<'a>,
    /// False when only some paths register it.
    pub is_sure: bool,
    /// What must be so for it to be registered.
    pub conditions: BTreeSet<Fact<'a>>,
}

impl<'a> Plugin<'a> {
    /// Those in the tree, and those that a fork's `main` adds with `WithPlugin(name, factory)`.
    pub fn of_scheduler(machine: &mut Machine<'a>) -> Vec<Self> {
        let mut plugins = Self::in_tree(machine, SCHEDULER_PLUGINS);
        for unit in machine.names.program.package(SCHEDULER_MAIN).units() {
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
                        plugins.push(Self { name, ..Self::made_from(machine, value, unit.file.site(expr.span.line)) });
                    }
                    true
                });
            }
        }
        plugins.sort_by_key(|plugin| plugin.name);
        plugins
    }

    /// In the order in which they are tried.
    pub fn of_proxy(machine: &mut Machine<'a>) -> Vec<Self> {
        let mut plugins = Self::in_tree(machine, PROXY_PLUGINS);
        plugins.sort_by_cached_key(|plugin| plugin.order(machine));
        plugins
    }

    /// The entries of the maps and lists that a package's exported constructors return.
    fn in_tree(machine: &mut Machine<'a>, folder: &str) -> Vec<Self> {
        let is_constructor = |symbol: &Symbol| {
            let signature = symbol.decl.func().filter(|_| symbol.decl.receiver().is_none()).map(|func| &func.signature);
            symbol.name().starts_with(char::is_uppercase) && signature.is_some_and(|found| !found.results.is_empty())
        };
        let package = machine.names.program.package(folder);
        let mut plugins = Vec::new();
        let was_wiring = std::mem::replace(&mut machine.is_wiring, true);
        for symbol in package.units().flat_map(|unit| unit.symbols_where(|_| true)).filter(is_constructor) {
            let function = machine.value_of(symbol);
            let Some(registry) = machine.invoke(symbol.site(), function, &[]) else { continue };
            let conditions = machine.record.conditions();
            for item in machine.items(registry.result(0)) {
                let entry = machine.record.registrations.iter().find(|(at, _)| at.site == item.site);
                let conditions = entry.map(|(at, _)| conditions.at(at.context)).unwrap_or_default();
                let plugin = Self::made_from(machine, item.value, item.site);
                let name = item.key.map_or_else(|| plugin.declaration?.unit.package.name(), |key| key.as_str());
                plugins.push(Self { name, is_sure: item.is_sure, conditions, ..plugin });
            }

            let result = function.function().and_then(|function| function.result_types().next());
            if result.is_some_and(|ty| matches!(machine.names.underlying(ty), Form::Map(..) | Form::List(_))) {
                let gap = machine.gap_in(registry.result(0), symbol.site());
                plugins.extend(gap.map(|site| Self::made_from(machine, Value::UNKNOWN, site)));
            }
        }
        machine.is_wiring = was_wiring;
        plugins
    }

    fn made_from(machine: &mut Machine<'a>, value: Value<'a>, site: Site<'a>) -> Self {
        let factory = value.function().map(|function| function.symbol);
        let object = if factory.is_some() {
            machine.invoke(site, value, &[]).map_or(Value::UNKNOWN, |made| made.result(0))
        } else {
            value
        };
        let declaration = machine.names.declaration(object.ty);
        Self { name: None, factory, object, declaration, site, is_sure: true, conditions: BTreeSet::new() }
    }

    pub fn method(&self, name: &'a str) -> Option<Symbol<'a>> {
        self.declaration?.unit.package.find(self.declaration?.name(), name)
    }

    /// `Filter` and `Score`, each with the method that the framework calls for it.
    pub fn extension_points(&self) -> Vec<(&'static str, Symbol<'a>)> {
        let points: [(_, &[_]); 2] = [("Filter", &["FilterWithContext", "Filter"]), ("Score", &["Score"])];
        points
            .into_iter()
            .filter_map(|(point, names)| Some((point, names.iter().find_map(|name| self.method(name))?)))
            .collect()
    }

    pub fn order(&self, machine: &mut Machine<'a>) -> Option<i64> {
        self.method("Order")?;
        machine.invoke_method(self.site, self.object, "Order", &[])?.as_int()
    }

    pub fn gates(&self) -> impl Iterator<Item = &'a str> {
        self.conditions.iter().filter(|fact| fact.is_on).filter_map(|fact| fact.input.gate())
    }
}
