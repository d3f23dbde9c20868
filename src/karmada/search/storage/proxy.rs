//! The plugins of Search's proxy that serve one storage key.

use serde::{Deserialize, Serialize};

use crate::karmada::plugin::Plugin;
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::program::{Machine, Referent, Symbol};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct ProxyPlugin {
    pub name: Option<String>,
    pub registered_at: Citation,
    pub order: Option<i64>,
    /// The declarations that its `Order` refers to.
    pub order_sources: Vec<Citation>,
    pub declaration: Option<Declared>,
    /// The method that says which requests it takes.
    pub accepts_at: Option<Citation>,
}

impl ProxyPlugin {
    /// Those whose factories are among the key's `own` code.
    pub(super) fn gather<'a>(run: &mut Run<'_, 'a>, own: &[Symbol<'a>]) -> Vec<Self> {
        let plugins = run.machine.isolated(Plugin::of_proxy).into_iter();
        let serving = plugins.filter(|plugin| plugin.factory.is_some_and(|factory| own.contains(&factory)));
        serving.map(|plugin| Self::new(run.machine, &plugin)).collect()
    }

    fn new<'a>(machine: &mut Machine<'a>, plugin: &Plugin<'a>) -> Self {
        let references = plugin.method("Order").map(|method| machine.names.references(method, |_| true));
        let order_sources = references.into_iter().flatten().filter_map(|(_, referent)| match referent {
            Referent::Symbol(constant) => Some(constant.site().cite()),
            _ => None,
        });

        Self {
            name: plugin.name.map(str::to_owned),
            registered_at: plugin.site.cite(),
            order: plugin.order(machine),
            order_sources: order_sources.collect(),
            declaration: plugin.declaration.map(Declared::from),
            accepts_at: plugin.method("SupportRequest").map(|method| method.site().cite()),
        }
    }
}
