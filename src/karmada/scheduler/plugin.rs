//! What one plugin of the scheduler does.

use bumpalo::Bump;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::karmada::plugin::{ExtensionPoint, Plugin};
use crate::model::Checkout;
use crate::model::facts::{DeclarationId, Declared, Requirement, Requirements};
use crate::program::{Call, Machine, Record, Resolver, Site, Symbol, Text, Type};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct PluginAnatomy {
    pub registered_at: Citation,
    /// What must be so for it to be registered.
    pub conditions: Requirements,
    pub factory: Option<Declared>,
    pub methods: Vec<(ExtensionPoint, Declared)>,
    /// Those that leave its package.
    pub calls: Vec<PluginCall>,
    /// The functions of its package that its methods reach.
    pub own_functions: Vec<DeclarationId>,
}

#[derive(Serialize, Deserialize)]
pub enum PluginCall {
    /// Makes the framework's verdict, with these texts. An ellipsis stands for a part that is not known.
    Verdict {
        at: Citation,
        reasons: Vec<String>,
    },
    Shared {
        callee: Declared,
        at: Citation,
    },
}

impl PluginAnatomy {
    /// Fails with the names of the plugins that there are. Its gaps are noted in the checkout.
    pub fn read(checkout: &Checkout, name: &str) -> Result<Self, Vec<String>> {
        let arena = Bump::new();
        let mut machine = Machine::new(checkout.program, &arena);
        let plugins = Plugin::of_scheduler(&mut machine);
        let Some(plugin) = plugins.iter().find(|plugin| plugin.name == Some(name)) else {
            return Err(plugins.iter().filter_map(|plugin| plugin.name).map(str::to_owned).collect());
        };

        let record = run_methods(&mut machine, plugin);
        checkout.note(record.unresolved.iter().map(|(_, gap)| gap.clone()));

        let reached = record.activations.iter().map(|function| function.symbol).unique();
        Ok(Self {
            registered_at: plugin.site.cite(),
            conditions: Requirement::all(plugin.conditions.iter().copied()),
            factory: plugin.factory.map(Declared::from),
            methods: plugin.extension_points().into_iter().map(|(point, method)| (point, method.into())).collect(),
            calls: outward_calls(&machine, &record, plugin),
            own_functions: reached.filter(|symbol| is_own(plugin, symbol.site())).map(DeclarationId::of).collect(),
        })
    }
}

/// Runs the methods for its extension points, with unknown arguments.
fn run_methods<'a>(machine: &mut Machine<'a>, plugin: &Plugin<'a>) -> Record<'a> {
    machine.take_record();
    for (_, method) in plugin.extension_points() {
        let callee = machine.method(plugin.site.into(), plugin.object, method.name());
        machine.run_later(plugin.site, callee);
    }
    machine.take_record()
}

fn is_own(plugin: &Plugin, site: Site) -> bool {
    Some(site.folder()) == plugin.declaration.map(Symbol::folder)
}

fn outward_calls<'a>(machine: &Machine<'a>, record: &Record<'a>, plugin: &Plugin<'a>) -> Vec<PluginCall> {
    // A filter or a score ends its results with the framework's verdict.
    let methods = plugin.extension_points().into_iter();
    let verdict_types = methods.filter_map(|(_, method)| result_types(&machine.names, method).pop()?).collect_vec();

    let mut found = Vec::new();
    for call in record.calls.iter().filter(|call| is_own(plugin, call.site)) {
        let Some(callee) = call.callee.function().filter(|callee| !is_own(plugin, callee.site())) else { continue };

        found.push(match result_types(&machine.names, callee.symbol).first() {
            Some(Some(made)) if verdict_types.contains(made) => {
                PluginCall::Verdict { at: call.site.cite(), reasons: reasons(machine, call) }
            }
            _ => PluginCall::Shared { callee: callee.symbol.into(), at: callee.site().cite() },
        });
    }
    found
}

/// A verdict is made of a code and reasons, or of an error.
fn reasons<'a>(machine: &Machine<'a>, call: &Call<'a>) -> Vec<String> {
    let given = call.args.iter().flat_map(|arg| machine.items(*arg).iter().map(|item| item.value).chain([*arg]));
    given
        .flat_map(|reason| reason.alternatives(machine.arena))
        .filter_map(|reason| reason.as_text().or_else(|| reason.failure()?.arg(0).as_text()))
        .map(|text| text.text.replace(Text::GAP, "…"))
        .collect()
}

/// The declaration of each result's type, where the module has one.
fn result_types<'a>(names: &Resolver<'a>, function: Symbol<'a>) -> Vec<Option<Symbol<'a>>> {
    let results = function.decl.func().into_iter().flat_map(|func| &func.signature.results);
    results.map(|result| names.declaration(Type::Written(&result.ty, function.unit))).collect()
}
