//! Writes to API objects that may lose something. Most need another writer to do harm.

use serde::{Deserialize, Serialize};

use crate::model::api::ApiCall;
use crate::model::object::{CacheWrite, ObjectFlow, Overwrite, UncarriedFields, UnlockedPatch};

#[derive(Default, Serialize, Deserialize)]
pub struct WriteHazards {
    pub overwrites: Vec<Overwrite>,
    pub uncarried: Vec<UncarriedFields>,
    pub unlocked_patches: Vec<UnlockedPatch>,
    pub to_caches: Vec<CacheWrite>,
}

impl WriteHazards {
    pub fn gather<'a>(flow: &mut ObjectFlow<'_, 'a>, calls: &[ApiCall<'a>]) -> Self {
        let mut all = Self { to_caches: flow.cache_writes(), ..Self::default() };
        for update in flow.updates(calls) {
            all.overwrites.extend(flow.overwrites(&update));
            all.uncarried.extend(flow.uncarried_fields(&update, calls));
            all.unlocked_patches.extend(flow.unlocked_patches(&update));
        }
        all
    }
}
