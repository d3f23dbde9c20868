//! The API calls of one part of a component, in the form that is kept.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{UNKNOWN, qualified};
use crate::model::Checkout;
use crate::model::api::{Purpose, Resource, Unread, Wiring};
use crate::model::controller::run::Run;
use crate::model::install::Server;
use crate::model::survey::Gathered;
use crate::source::{Citation, Unresolved};

/// One call, as one part of a component makes it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub server: Option<Server>,
    pub resource: Resource,
    pub verb: String,
    pub need: Need,
    pub at: Citation,
    pub wiring: Option<Wiring>,
    /// Whether it is made only to fill the cache that a read is served from.
    pub fills_cache: bool,
}

/// Why a right is needed. The better place to cite sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    /// The code asks for just this.
    Direct,
    /// A library or the API server needs it for what the code asks.
    Indirect,
    /// Only if something holds that the code does not show.
    Conditional,
}

impl Call {
    /// Says so if the module's own code makes it, and it cannot be named.
    pub fn lost(&self) -> Option<Unresolved> {
        lost_row(&self.resource, &self.at).filter(|_| self.resource.unread != Some(Unread::ApiServer))
    }

    pub(super) fn server_name(&self) -> String {
        self.server.map_or(UNKNOWN.to_owned(), |server| server.to_string())
    }

    pub(super) fn resource_name(&self) -> String {
        qualified(&self.resource.group, &self.resource.path())
    }
}

pub fn calls(checkout: &Checkout, run: &mut Run) -> BTreeSet<Call> {
    checkout.note(run.unresolved());

    let calls: BTreeSet<Call> = Gathered::of(run);
    checkout.note(calls.iter().filter_map(Call::lost));
    calls
}

impl Gathered for BTreeSet<Call> {
    fn of(run: &mut Run) -> Self {
        let mut wirings = FxHashMap::default();
        let calls = run.api_calls().into_iter().map(|call| Call {
            server: call.server,
            resource: call.resource,
            verb: call.verb.to_owned(),
            need: match call.purpose {
                Purpose::Direct => Need::Direct,
                Purpose::Conditional | Purpose::IfAbsent => Need::Conditional,
                _ => Need::Indirect,
            },
            at: call.at.site.cite(),
            fills_cache: call.purpose == Purpose::Cache,
            wiring: wirings.entry(call.at.context.activation).or_insert_with(|| run.wiring_of(call.at.context)).clone(),
        });
        calls.collect()
    }
}

/// What an answer lacks because the resource of a call could not be named.
pub fn lost_row(resource: &Resource, at: &Citation) -> Option<Unresolved> {
    let what = match resource.unread.as_ref()? {
        Unread::Member { package, name } => {
            format!("the calls for `{name}` here are left out, because its package `{package}` is not in vendor/")
        }
        Unread::RawRequest => "this request is put together by hand, and is left out".to_owned(),
        Unread::ApiServer => {
            "the calls that `k8s.io/apiserver` makes to authenticate, authorize and admit requests are left out"
                .to_owned()
        }
    };
    Some(Unresolved::new(at.clone(), what))
}
