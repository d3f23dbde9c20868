//! The plugins of the scheduler and of Search's proxy.

use std::collections::BTreeSet;

use bumpalo::Bump;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::layout::{PROXY_PLUGINS, SCHEDULER_COMMAND, SCHEDULER_PLUGINS, is_scheduler, is_search};
use crate::golang::{Expr, ExprKind};
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::program::{Form, InputState, Item, Machine, Meaning, Site, Symbol, Unit, Value};
use crate::source::{Citation, Unresolved};

/// The option with which a fork's `main` adds a plugin to the scheduler: `WithPlugin(name, factory)`.
const OUT_OF_TREE_OPTION: &str = "WithPlugin";

/// The plugins of one component.
#[derive(Default, Serialize, Deserialize)]
pub struct PluginListing {
    pub plugins: Vec<ListedPlugin>,
    /// Why there may be further ones.
    pub gaps: Vec<Unresolved>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ListedPlugin {
    pub name: String,
    /// The gates that must be on for it to be registered.
    pub gates: Vec<String>,
    /// Of a scheduler plugin.
    pub extension_points: Vec<ExtensionPoint>,
    /// Of a proxy plugin. The lowest is tried first.
    pub order: Option<i64>,
    pub at: Citation,
}

/// A step at which the scheduler calls its plugins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExtensionPoint {
    Filter,
    Score,
}

/// An entry of a registry, as the interpreter holds it.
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
    pub conditions: BTreeSet<InputState<'a>>,
}

/// Empty for a component that has no plugins. The gaps are noted in the checkout too.
pub fn list(checkout: &Checkout, component: &Component) -> PluginListing {
    checkout.kept(&("plugins", component.identity()), |checkout| list_afresh(checkout, component))
}

fn list_afresh(checkout: &Checkout, component: &Component) -> PluginListing {
    let arena = Bump::new();
    let mut machine = Machine::new(checkout.program, &arena);
    let plugins = if is_scheduler(component) {
        Plugin::of_scheduler(&mut machine)
    } else if is_search(component) {
        Plugin::of_proxy(&mut machine)
    } else {
        return PluginListing::default();
    };

    let gaps = plugins.iter().filter_map(Plugin::gap).chain(machine.record.skipped_code.iter().cloned()).collect_vec();
    checkout.note(gaps.iter().cloned());

    PluginListing { plugins: plugins.iter().filter_map(|plugin| plugin.listed(&mut machine)).collect(), gaps }
}

impl ExtensionPoint {
    pub const ALL: [Self; 2] = [Self::Filter, Self::Score];

    pub fn name(self) -> &'static str {
        match self {
            Self::Filter => "Filter",
            Self::Score => "Score",
        }
    }

    /// The framework calls the first of these that a plugin has.
    fn method_names(self) -> &'static [&'static str] {
        match self {
            Self::Filter => &["FilterWithContext", "Filter"],
            Self::Score => &["Score"],
        }
    }
}

impl<'a> Plugin<'a> {
    /// Those in the tree, and those that a fork's `main` adds. By name.
    pub fn of_scheduler(machine: &mut Machine<'a>) -> Vec<Self> {
        let mut plugins = Self::in_tree(machine, SCHEDULER_PLUGINS);

        let command = machine.names.program.package(SCHEDULER_COMMAND);
        for symbol in command.units().flat_map(|unit| unit.symbols_where(|text| text.contains(OUT_OF_TREE_OPTION))) {
            symbol.decl.walk(&mut |expr| {
                plugins.extend(Self::added_by(machine, symbol.unit, expr));
                true
            });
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

    /// `None` unless `expr` is a call of [`OUT_OF_TREE_OPTION`].
    fn added_by(machine: &mut Machine<'a>, unit: Unit<'a>, expr: &'a Expr) -> Option<Self> {
        let ExprKind::Call { callee, args, .. } = &expr.kind else { return None };
        let (Some(OUT_OF_TREE_OPTION), [name, factory]) = (callee.last_name(), &**args) else { return None };

        let name = match &name.kind {
            ExprKind::Str(text) => Some(&**text),
            _ => declared_value(machine, unit, name).as_str(),
        };
        let factory = declared_value(machine, unit, factory);
        Some(Self { name, ..Self::made_from(machine, factory, unit.file.site(expr.span.line)) })
    }

    /// The entries of the maps and lists that a package's exported functions return.
    fn in_tree(machine: &mut Machine<'a>, folder: &str) -> Vec<Self> {
        let declarations = machine.names.program.package(folder).units().flat_map(|unit| unit.symbols_where(|_| true));

        let was_wiring = std::mem::replace(&mut machine.is_wiring, true);
        let constructors = declarations.filter(|symbol| may_build_registry(*symbol));
        let plugins = constructors.flat_map(|constructor| Self::registered_by(machine, constructor)).collect();
        machine.is_wiring = was_wiring;
        plugins
    }

    fn registered_by(machine: &mut Machine<'a>, constructor: Symbol<'a>) -> Vec<Self> {
        let function = machine.value_of(constructor);
        let Some(results) = machine.invoke(constructor.site(), function, &[]) else { return Vec::new() };
        let registry = results.result(0);

        let mut plugins = Vec::new();
        for item in machine.items(registry) {
            let conditions = conditions_of(machine, constructor, item);
            let plugin = Self::made_from(machine, item.value, item.site);
            let name = item.key.map_or_else(|| plugin.declaration?.unit.package.name(), |key| key.as_str());
            plugins.push(Self { name, is_sure: item.is_sure, conditions, ..plugin });
        }

        // One without a name stands for the entries that an open registry may have too.
        let result = function.function().and_then(|function| function.result_types().next());
        if result.is_some_and(|ty| matches!(machine.names.underlying(ty), Form::Map(..) | Form::List(_))) {
            let gap = machine.gap_in(registry, constructor.site());
            plugins.extend(gap.map(|site| Self::made_from(machine, Value::UNKNOWN, site)));
        }
        plugins
    }

    /// `value` is a plugin or its factory.
    fn made_from(machine: &mut Machine<'a>, value: Value<'a>, site: Site<'a>) -> Self {
        let factory = value.function().map(|function| function.symbol);
        let object = match factory {
            Some(_) => machine.invoke(site, value, &[]).map_or(Value::UNKNOWN, |made| made.result(0)),
            None => value,
        };

        let declaration = machine.names.declaration(object.ty);
        Self { name: None, factory, object, declaration, site, is_sure: true, conditions: BTreeSet::new() }
    }

    fn listed(&self, machine: &mut Machine<'a>) -> Option<ListedPlugin> {
        Some(ListedPlugin {
            name: self.name?.to_owned(),
            gates: self.gates().map(str::to_owned).collect(),
            extension_points: self.extension_points().into_iter().map(|(point, _)| point).collect(),
            order: self.order(machine),
            at: self.site.cite(),
        })
    }

    fn gap(&self) -> Option<Unresolved> {
        let what = "plugins whose names are not known may be registered here";
        self.name.is_none().then(|| Unresolved::new(self.site.cite(), what))
    }

    pub fn method(&self, name: &'a str) -> Option<Symbol<'a>> {
        self.declaration?.unit.package.find(self.declaration?.name(), name)
    }

    /// The method that the scheduler's framework calls at this point.
    pub fn method_for(&self, point: ExtensionPoint) -> Option<Symbol<'a>> {
        point.method_names().iter().find_map(|name| self.method(name))
    }

    pub fn extension_points(&self) -> Vec<(ExtensionPoint, Symbol<'a>)> {
        ExtensionPoint::ALL.into_iter().filter_map(|point| Some((point, self.method_for(point)?))).collect()
    }

    pub fn order(&self, machine: &mut Machine<'a>) -> Option<i64> {
        self.method("Order")?;
        machine.invoke_method(self.site, self.object, "Order", &[])?.as_int()
    }

    pub fn gates(&self) -> impl Iterator<Item = &'a str> {
        self.conditions.iter().filter(|fact| fact.is_on).filter_map(|fact| fact.input.gate())
    }
}

/// An exported function with a result.
fn may_build_registry(symbol: Symbol) -> bool {
    let function = symbol.decl.func().filter(|_| symbol.decl.receiver().is_none());
    symbol.name().starts_with(char::is_uppercase) && function.is_some_and(|func| !func.signature.results.is_empty())
}

/// The value of an expression that names a declaration.
fn declared_value<'a>(machine: &mut Machine<'a>, unit: Unit<'a>, expr: &'a Expr) -> Value<'a> {
    match machine.names.meaning(unit, expr) {
        Some(Meaning::Symbol(symbol)) => machine.value_of(symbol),
        _ => Value::UNKNOWN,
    }
}

/// What must be so for a constructor's registry to have `item`. The record is of a call of that constructor.
fn conditions_of<'a>(machine: &mut Machine<'a>, constructor: Symbol<'a>, item: &Item<'a>) -> BTreeSet<InputState<'a>> {
    if item.is_sure {
        return BTreeSet::new();
    }

    let is_same_entry = |other: &&Item<'a>| match item.key.zip(other.key) {
        Some((key, other_key)) => key.is_same(*other_key),
        None => item.site == other.site,
    };
    let function = machine.value_of(constructor);
    let needed = machine.gates_needed(&[], |machine| {
        let Some(results) = machine.invoke(constructor.site(), function, &[]) else { return true };
        !machine.items(results.result(0)).iter().any(is_same_entry)
    });
    BTreeSet::from_iter(needed)
}
