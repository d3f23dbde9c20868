//! Uses of API objects that may panic or lose something. Most need another writer to do harm.

use serde::{Deserialize, Serialize};

use crate::model::api::ApiCall;
use crate::model::object::{
    BlindDereference, CacheWrite, ObjectFlow, Overwrite, StaleStatus, UncarriedFields, UnlockedPatch, UpdateAttempt,
};
use crate::program::LibraryCall;
use crate::source::Citation;

#[derive(Default, Serialize, Deserialize)]
pub struct ObjectHazards {
    pub overwrites: Vec<Overwrite>,
    pub stale_statuses: Vec<StaleStatus>,
    pub uncarried: Vec<UncarriedFields>,
    pub unlocked_patches: Vec<UnlockedPatch>,
    pub attempts: Vec<UpdateAttempt>,
    pub to_caches: Vec<CacheWrite>,
    pub dereferences: Vec<BlindDereference>,
}

impl ObjectHazards {
    pub fn gather<'a>(flow: &mut ObjectFlow<'_, 'a>, calls: &[ApiCall<'a>], library_calls: &[LibraryCall<'a>]) -> Self {
        let mut all =
            Self { to_caches: flow.cache_writes(), dereferences: flow.blind_dereferences(), ..Self::default() };
        for update in flow.updates(calls) {
            all.overwrites.extend(flow.overwrites(&update));
            all.uncarried.extend(flow.uncarried_fields(&update, calls));
            all.unlocked_patches.extend(flow.unlocked_patches(&update));

            let retry = flow.retry_around(&update, library_calls);
            all.attempts.extend(flow.attempt(&update, retry));
            all.stale_statuses.extend(retry.and_then(|retry| flow.stale_status(&update, retry, calls)));
        }
        all
    }

    /// The places that are at fault or not by what other parts do.
    pub fn places_needing_others(&self) -> impl Iterator<Item = &Citation> {
        let replaced = self.overwrites.iter().map(|one| &one.at).chain(self.stale_statuses.iter().map(|one| &one.at));
        replaced
            .chain(self.unlocked_patches.iter().map(|one| &one.at))
            .chain(self.dereferences.iter().map(|one| &one.at))
    }
}
