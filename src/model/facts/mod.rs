//! What one controller, or the rest of one process, does: the value that every listing, map, rule and comparison reads.
//!
//! Facts are owned and serialisable, so they outlive the interpreter's run and can be cached. They hold names, places and
//! enums, and no sentences. What is dear and seldom asked for is in [`details`], and what a binary offers as a whole is
//! in [`listings`].

mod api_call;
mod declaration;
pub mod details;
mod effect;
mod event;
pub mod hazards;
mod index;
mod input;
pub mod listings;
mod metric;
mod reconciler;
mod start;
mod storage;
mod wake;
mod watch;
mod webhook;

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use api_call::{ApiCallFact, Need, UNKNOWN_SERVER};
pub use declaration::{DeclarationId, Declared};
pub use effect::{ANY_NAME, EffectFact, EffectSubject, EffectTarget, ObjectKind, key_fits};
pub use event::EventFact;
pub use index::{IndexAction, IndexFact};
pub use input::{InputName, InputUse, Requirement, Requirements};
pub use metric::{MetricFact, MetricRegistration};
pub use reconciler::{Leadership, ReconcilerFact};
pub use start::{StartFact, StartKind};
pub use storage::StorageFact;
pub use wake::{EventFilter, EventKind, Passage};
pub use watch::{WatchFact, WatchSource};
pub use webhook::WebhookFact;

use super::controller::run::Run;
use super::install::Server;
use super::profile::SyncMode;
use crate::source::{Citation, Unresolved};
use hazards::Hazards;

#[derive(Serialize, Deserialize)]
pub struct Facts {
    pub start: StartFact,
    /// `None` if it serves all clusters alike.
    pub sync_mode: Option<SyncMode>,
    pub reconcilers: Vec<ReconcilerFact>,
    pub watches: Vec<WatchFact>,
    pub api_calls: Vec<ApiCallFact>,
    /// Empty unless the survey follows objects, as are the filters of the watches.
    pub effects: Vec<EffectFact>,
    /// The first use of each flag and gate.
    pub inputs: Vec<InputUse>,
    pub indexes: Vec<IndexFact>,
    /// Those that it writes.
    pub metrics: Vec<MetricFact>,
    pub metric_registrations: Vec<MetricRegistration>,
    pub events: Vec<EventFact>,
    pub storage: Vec<StorageFact>,
    pub webhooks: Vec<WebhookFact>,
    pub hazards: Hazards,
    /// Code that was not followed, which may hide a fact of any kind.
    pub gaps: Vec<Unresolved>,
    /// What may hide a fact of only one kind.
    blind_spots: Vec<(FactKind, Unresolved)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum FactKind {
    ApiCall,
    Effect,
    EventReason,
    Index,
    Metric,
    MetricRegistration,
    Storage,
    Webhook,
}

/// A fact that others can see by its name. A change is measured in these.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedFact {
    pub kind: FactKind,
    pub name: String,
    /// Of an API call, where that is known.
    pub server: Option<Server>,
    pub at: Citation,
}

impl Facts {
    pub fn gather(run: &mut Run) -> Self {
        let calls = run.api_calls();
        let (effects, object_hazards, lost_object) = EffectFact::gather(run, &calls);
        let (webhooks, unknown_path) = WebhookFact::gather(run);
        let blind_spots = [
            (FactKind::Effect, lost_object),
            (FactKind::MetricRegistration, metric::unknown_registration(run)),
            (FactKind::Index, index::unknown_registration(run)),
            (FactKind::Webhook, unknown_path),
            (FactKind::Storage, storage::unknown_storage(run)),
        ];

        Self {
            start: StartFact::gather(run),
            sync_mode: run.sync_mode(),
            reconcilers: ReconcilerFact::gather(run),
            watches: WatchFact::gather(run, &calls),
            api_calls: ApiCallFact::gather(run, calls),
            effects,
            inputs: InputUse::gather(run),
            indexes: IndexFact::gather(run),
            metrics: MetricFact::gather(run),
            metric_registrations: MetricRegistration::gather(run),
            events: EventFact::gather(run),
            storage: StorageFact::gather(run),
            webhooks,
            hazards: Hazards::gather(run, object_hazards),
            gaps: run.unresolved().collect(),
            blind_spots: blind_spots.into_iter().filter_map(|(kind, gap)| Some((kind, gap?))).collect(),
        }
    }

    pub fn sorted_api_calls(&self) -> Vec<&ApiCallFact> {
        self.api_calls.iter().sorted().collect()
    }

    /// The facts of the kinds in [`FactKind::NAMED`], but for metrics, which count only where they are registered. A name may come more than once.
    pub fn named(&self) -> impl Iterator<Item = NamedFact> {
        let calls = self.api_calls.iter().filter_map(ApiCallFact::named);
        let events = self.events.iter().filter_map(EventFact::named);
        let storage = self.storage.iter().map(StorageFact::named);

        calls.chain(events).chain(storage).chain(self.webhooks.iter().map(WebhookFact::named))
    }

    /// Why there may be further facts of this kind, even where all code was followed.
    pub fn blind_spot(&self, kind: FactKind) -> Option<&Unresolved> {
        self.blind_spots.iter().find_map(|(hidden, why)| (*hidden == kind).then_some(why))
    }
}

impl FactKind {
    /// Those that a change is measured in.
    pub const NAMED: &[Self] = &[Self::ApiCall, Self::Metric, Self::EventReason, Self::Storage, Self::Webhook];

    /// Whether users or clients may rely on it, so that its removal is an incompatible change.
    pub fn is_public(self) -> bool {
        self != Self::ApiCall
    }

    fn named(self, name: &str, at: &Citation) -> NamedFact {
        NamedFact { kind: self, name: name.to_owned(), server: None, at: at.clone() }
    }
}

/// As JSON spells it.
impl fmt::Display for FactKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ApiCall => "api-call",
            Self::Effect => "effect",
            Self::EventReason => "event-reason",
            Self::Index => "index",
            Self::Metric => "metric",
            Self::MetricRegistration => "metric-registration",
            Self::Storage => "storage",
            Self::Webhook => "webhook",
        })
    }
}
