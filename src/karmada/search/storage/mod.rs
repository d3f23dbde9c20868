//! What stands behind one storage key of Search.
//!
//! The server is started once for any arguments, and once with each of its switches on. The switch with which the
//! key is not served disables it, and the code that then no longer runs is the key's own.

mod access;
mod own_code;
mod proxy;
mod rest;
mod switch;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use access::AccessStep;
pub use own_code::{Area, Entrance, OwnCode, OwnFile};
pub use proxy::ProxyPlugin;
pub use rest::{ApiType, RestStorage, StorageAccess};
pub use switch::Switch;

use super::Boundary;
use crate::manifest::Node;
use crate::model::Checkout;
use crate::model::api::storage::Storage;
use crate::model::controller::run::Run;
use crate::model::facts::{ApiCallFact, DeclarationId, Facts};
use crate::model::install::{Installs, Method, has_placeholder};
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::model::process::startup::Startup;
use crate::program::{At, Symbol};
use crate::source::{Citation, Unresolved};
use switch::DisabledRun;

#[derive(Serialize, Deserialize)]
pub struct StorageAnatomy {
    pub registered_at: Citation,
    pub is_always_served: bool,
    pub switch: Option<Switch>,
    /// `None` if its type is not known.
    pub rest: Option<RestStorage>,
    pub code: OwnCode,
    /// In the order in which they are tried.
    pub proxy_plugins: Vec<ProxyPlugin>,
    pub access: Vec<(Citation, AccessStep)>,
    /// Its own code, and the function that registers it.
    pub declarations: Vec<DeclarationId>,
    /// Those of the whole process.
    pub api_calls: Vec<ApiCallFact>,
}

pub enum NoStorage {
    /// Search's command could not be built.
    NoCommand(Unresolved),
    /// With the keys that there are.
    UnknownKey(Vec<String>),
}

impl StorageAnatomy {
    /// Its gaps are noted in the checkout.
    pub fn read(checkout: &Checkout, search: &Component, key: &str) -> Result<Self, NoStorage> {
        checkout
            .try_command(search, Depth::Whole, LibraryFlags::Skip, |command| Self::start(checkout, command, key))
            .map_err(NoStorage::NoCommand)?
    }

    fn start(checkout: &Checkout, command: Command, key: &str) -> Result<Self, NoStorage> {
        let mut startup = Startup::run(command, |_| false);
        let all = Storage::all(&startup.command.machine, &startup.record);
        let Some(&storage) = all.iter().find(|storage| storage.key == key) else {
            return Err(NoStorage::UnknownKey(all.iter().map(|storage| storage.key.to_owned()).collect()));
        };

        let disabled = if storage.is_sure { None } else { DisabledRun::find(&startup, key) };
        Ok(startup.examine(&startup.process(), |run| Self::gather(checkout, run, storage, disabled)))
    }

    fn gather<'a>(
        checkout: &Checkout,
        run: &mut Run<'_, 'a>,
        storage: Storage<'a>,
        disabled: Option<DisabledRun<'a>>,
    ) -> Self {
        let Facts { api_calls, gaps, .. } = Facts::gather(run);
        checkout.note(gaps.into_iter().chain(api_calls.iter().filter_map(ApiCallFact::gap_in_own_code)));

        let own = match &disabled {
            Some(disabled) => disabled.no_longer_reached(run),
            None => rest::reached_from(run, storage),
        };
        let switch = disabled.map(|disabled| Switch::gather(checkout, run, storage, &disabled, &own));
        let rest = RestStorage::gather(run, storage);

        let in_search = own.iter().copied().filter(|symbol| is_search_code(run, *symbol)).collect_vec();
        let registering = registrations(run, storage).filter_map(|at| run.record.symbol(at.context));
        let declarations = in_search.iter().copied().chain(registering).unique().map(DeclarationId::of).collect();

        Self {
            registered_at: storage.site.cite(),
            is_always_served: storage.is_sure,
            code: OwnCode::gather(run, &in_search, switch.as_ref()),
            proxy_plugins: ProxyPlugin::gather(run, &own),
            access: access::gather(run, &own),
            switch,
            rest,
            declarations,
            api_calls,
        }
    }

    /// The APIServices that lead the API server to it, each with the method that installs it.
    pub fn api_services<'i>(&self, installs: &'i Installs) -> Vec<(&'i Method, &'i Citation)> {
        let group = self.rest.as_ref().and_then(|rest| rest.group.as_deref());

        let mut found = Vec::new();
        for install in &installs.all {
            let services = install.objects_of("APIService").map(|object| &object.node);
            for service in services.filter(|service| is_for_group(service, group)) {
                found.push((&install.method, &service.get(&["metadata", "name"]).unwrap_or(service).at));
            }
        }
        found
    }
}

/// Where a template takes the group from outside, the file says whose it is.
fn is_for_group(api_service: &Node<Citation>, group: Option<&str>) -> bool {
    let named = api_service.text(&["spec", "group"]);
    named == group || named.is_none_or(has_placeholder) && Boundary::of(api_service.at.path()).is_some()
}

/// The command is left out, since its functions serve every key.
fn is_search_code(run: &Run, symbol: Symbol) -> bool {
    Boundary::of(&symbol.unit.file.path).is_some() && !run.component.holds(symbol.site())
}

/// Each time that the storage is put in the map that is served.
fn registrations<'a>(run: &Run<'_, 'a>, storage: Storage<'a>) -> impl Iterator<Item = At<'a>> {
    run.record.registrations.iter().map(|(at, _)| *at).filter(move |at| at.site == storage.site)
}
