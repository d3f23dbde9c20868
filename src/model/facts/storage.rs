//! The storage of an aggregated API that a process serves.

use serde::{Deserialize, Serialize};

use super::{FactKind, NamedFact};
use crate::model::api::storage::Storage;
use crate::model::controller::run::Run;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct StorageFact {
    pub group: Option<String>,
    pub key: String,
    pub at: Citation,
}

impl StorageFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let all = Storage::all(run.machine, run.record).into_iter();
        all.map(|storage| Self {
            group: storage.group.map(str::to_owned),
            key: storage.key.to_owned(),
            at: storage.site.cite(),
        })
        .collect()
    }

    pub(super) fn named(&self) -> NamedFact {
        FactKind::Storage.named(&self.key, &self.at)
    }
}

pub(super) fn unknown_storage(run: &Run) -> Option<Unresolved> {
    Storage::gaps(run.machine, run.record).into_iter().next()
}
