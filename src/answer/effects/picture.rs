//! All controllers and kinds in one graph.

use std::collections::HashSet;

use super::EffectListing;
use super::actor::Actor;
use crate::answer::graph::{Graph, NodeKind};

/// Writers lead to kinds, and kinds to those whom they wake. Two boxes for one that does both keep it flowing one way.
pub fn graph(listing: &EffectListing) -> Graph {
    let mut graph = Graph::new("Who writes each kind, and whom that wakes");
    for actor in &listing.actors {
        for write in &actor.writes {
            graph.path([actor.node().apart_by("writes"), write.kind.node()]);
        }
        for kind in actor.woken_by() {
            graph.path([kind.node(), actor.node().apart_by("is woken")]);
        }
    }

    // This also keeps all the kinds in one column.
    let written: HashSet<_> = listing.actors.iter().flat_map(|actor| &actor.writes).map(|write| &write.kind).collect();
    for kind in listing.actors.iter().flat_map(Actor::woken_by).filter(|kind| !written.contains(kind)) {
        graph.path([NodeKind::Input.node("someone else"), kind.node()]);
    }
    graph
}
