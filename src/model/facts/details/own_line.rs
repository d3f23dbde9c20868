//! The lines of a controller's own code that lead to its API calls in shared code.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::model::api::{Resource, Verb};
use crate::model::controller::run::Run;
use crate::source::Citation;

/// Which of its own lines lead a controller to each call that it leaves to shared code?
#[derive(Serialize)]
pub struct OwnLines;

#[derive(PartialEq, Eq, Hash, Clone, Serialize, Deserialize)]
pub struct OwnLine {
    pub at: Citation,
    /// The place, resource and verb of the call. One helper may serve several kinds.
    pub call: Citation,
    pub resource: Resource,
    pub verb: Verb,
}

impl Detail for OwnLines {
    type Found = Vec<OwnLine>;

    fn gather(&self, run: &mut Run) -> Vec<OwnLine> {
        // A process has no own code but its command, where all that it does starts.
        if run.is_process() {
            return Vec::new();
        }

        let mut found = Vec::new();
        for call in run.api_calls().into_iter().filter(|call| !run.owns(call.at.site)) {
            let places = run.own_places_leading_to(call.at).into_iter();
            found.extend(places.filter(|place| !run.component.holds(place.site)).map(|place| OwnLine {
                at: place.site.cite(),
                call: call.at.site.cite(),
                resource: call.resource.clone(),
                verb: call.verb,
            }));
        }
        found.into_iter().unique().collect()
    }
}
