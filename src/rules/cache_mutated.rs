//! An object from a lister is written to without a deep copy.
//!
//! The informer's cache holds that very object. Other readers see a change that no server has, and a map that two
//! goroutines touch ends the process. `ToUnstructured` shares the map of an `Unstructured`, and so is no copy.
//!
//! Bad: `ship, _ := lister.Get(name)`, and then `ship.Labels[key] = value`.
//!
//! Good: `ship = ship.DeepCopy()` before the write.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::CacheWrite;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.objects.to_caches);
    let by_file =
        all.sorted_by_key(|write| (&write.at, &write.read_at)).into_group_map_by(|write| write.read_at.path());
    by_file.values().map(|same| finding(same)).collect()
}

/// `writes` are to objects that one file takes from listers.
fn finding(writes: &[&CacheWrite]) -> Finding {
    let file = writes[0].read_at.path();
    let message = format!(
        "an object that `{file}` takes from a lister is written to, which changes the informer's cache for all its \
         readers. Make a deep copy first"
    );

    Finding::new(Severity::Warning, Rule::CacheMutated, writes[0].at.clone(), message)
        .related_all(writes.iter().map(|write| ("taken from the cache", write.read_at.clone())))
        .related_all([("written", writes[0].written_at.clone())])
        .related_all(writes.iter().map(|write| ("also written", write.at.clone())))
        .faults(writes.iter().map(|write| format!("{file} {}", write.at.path())))
}
