//! The requests that code can make to an API server.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{FactKind, NamedFact};
use crate::model::api::{ApiCall, Purpose, Resource, Unread, Verb, Wiring};
use crate::model::controller::run::Run;
use crate::model::install::Server;
use crate::source::{Citation, Unresolved, module_file};

/// Stands for the name of a server that is not known.
pub const UNKNOWN_SERVER: &str = "unknown";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ApiCallFact {
    /// `None` when the client's origin is not known.
    pub server: Option<Server>,
    pub resource: Resource,
    pub verb: Verb,
    pub need: Need,
    pub at: Citation,
    pub wiring: Option<Wiring>,
    pub purpose: Purpose,
}

/// Why a right is needed. The better place to cite sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Need {
    /// The code asks for just this.
    Direct,
    /// A library or the API server needs it for what the code asks.
    Indirect,
    /// Only if something holds that the code does not show.
    Conditional,
}

impl ApiCallFact {
    /// Each once, in the order first made.
    pub(super) fn gather<'a>(run: &Run<'_, 'a>, calls: Vec<ApiCall<'a>>) -> Vec<Self> {
        let mut wirings = FxHashMap::default();
        let mut all = IndexSet::<_, FxBuildHasher>::default();
        let mut libraries = FxHashSet::default();

        for ApiCall { at, server, resource, verb, purpose, .. } in calls {
            // One place tells of a library.
            if matches!(&resource.unread, Some(Unread::Library { package }) if !libraries.insert(package.clone())) {
                continue;
            }

            let need = match purpose {
                Purpose::Direct => Need::Direct,
                Purpose::Conditional | Purpose::IfAbsent | Purpose::MetricsGuard => Need::Conditional,
                _ => Need::Indirect,
            };
            let wiring = wirings.entry(at.context.activation).or_insert_with(|| run.wiring_of(at.context)).clone();
            all.insert(Self { server, resource, verb, need, at: at.site.cite(), wiring, purpose });
        }
        Vec::from_iter(all)
    }

    pub(super) fn named(&self) -> Option<NamedFact> {
        let name = format!("{} {}", self.verb, self.resource.path());
        (!self.resource.is_any()).then(|| NamedFact { server: self.server, ..FactKind::ApiCall.named(&name, &self.at) })
    }

    /// Whether the code itself asks to change an object, as opposed to a library that records an event or takes a lease.
    pub fn is_own_write(&self) -> bool {
        let is_write =
            matches!(self.verb, Verb::Create | Verb::Update | Verb::Patch | Verb::Delete | Verb::DeleteCollection);
        is_write && matches!(self.purpose, Purpose::Direct | Purpose::IfAbsent) && self.resource.unread.is_none()
    }

    pub fn server_name(&self) -> String {
        self.server.map_or_else(|| UNKNOWN_SERVER.to_owned(), |server| server.to_string())
    }

    /// What an answer lacks because its resource could not be named.
    pub fn gap(&self) -> Option<Unresolved> {
        let what = match self.resource.unread.as_ref()? {
            Unread::Member { package, name } => {
                format!("the calls for `{name}` here are left out, because its package `{package}` is not in vendor/")
            }
            Unread::Group { package } => {
                let kind = self.resource.kind.as_ref().unwrap_or(&self.resource.name);
                // That is so wherever the kind is used, and is said once.
                let what =
                    format!("the API group of `{kind}` is not known: vendor/ and Go's module cache lack {package}");
                return Some(Unresolved::new(module_file(), what));
            }
            Unread::RawRequest => "this request is put together by hand, and is left out".to_owned(),
            Unread::Library { package } => {
                format!("the library `{package}` is given a client, and the calls that it makes are left out")
            }
            Unread::ApiServer => {
                "the calls that `k8s.io/apiserver` makes to authenticate, authorize and admit requests are left out"
                    .to_owned()
            }
        };
        Some(Unresolved::new(self.at.clone(), what))
    }

    /// [`Self::gap`], if the module's own code makes the call.
    pub fn gap_in_own_code(&self) -> Option<Unresolved> {
        self.gap().filter(|_| self.resource.unread != Some(Unread::ApiServer))
    }
}
