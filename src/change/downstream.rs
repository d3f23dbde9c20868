//! Who takes up what a change writes: the impact that no call leads to.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{BehaviourChange, Change, Deed};
use crate::model::Checkout;
use crate::model::facts::{ANY_NAME, EffectFact, EffectSubject, Facts};
use crate::model::survey::{Part, Survey};
use crate::source::Citation;

pub struct Consumer {
    pub component: String,
    pub controller: Option<String>,
    pub subject: EffectSubject,
    /// False if it reads the field or key, and true if only a watch of its compares it.
    pub is_only_woken: bool,
    pub at: Citation,
}

/// `parts` are those that have been run. The other components are run only if the change writes something.
pub fn downstream(
    head: &Checkout,
    change: &Change,
    behaviour: &[BehaviourChange],
    parts: &[Part<Facts>],
) -> Vec<Consumer> {
    let written = written_by(change, behaviour, parts);
    if written.is_empty() {
        return Vec::new();
    }

    let unrun = head.components.iter().filter(|component| parts.iter().all(|part| part.component != component.name));
    let others = head.quietly(|quiet| Survey::with_objects(unrun.collect()).facts(quiet));

    let mut consumers = Vec::new();
    for part in parts.iter().chain(&others) {
        // A controller's twin in another binary is the same code.
        let is_writer = |subject| written.contains(&(subject, part.controller.as_ref().unwrap_or(&part.component)));
        let subjects = written.iter().map(|(subject, _)| *subject).dedup().filter(|subject| !is_writer(subject));
        consumers.extend(subjects.filter_map(|subject| Consumer::new(part, subject)));
    }
    consumers
}

/// What each part newly or no longer writes. For a part with nothing of the kind, all that changed code writes or sends.
/// Each is with the name of its writer.
fn written_by<'w>(
    change: &Change,
    behaviour: &'w [BehaviourChange],
    parts: &'w [Part<Facts>],
) -> BTreeSet<(&'w EffectSubject, &'w String)> {
    let mut written = BTreeSet::new();
    for found in behaviour {
        if let Deed::Effect { subject, .. } = &found.deed {
            written.insert((subject, found.controller.as_ref().unwrap_or(&found.component)));
        }
    }

    let told: BTreeSet<_> = written.iter().map(|(_, writer)| *writer).collect();
    let is_changed =
        |effect: &&EffectFact| effect.sent_at.iter().chain([&effect.at]).any(|at| change.has_changed_code_at(at));
    for part in parts {
        let writer = part.controller.as_ref().unwrap_or(&part.component);
        let effects = part.found.changes().filter(|_| !told.contains(writer)).filter(is_changed);
        written.extend(effects.map(|effect| (&effect.subject, writer)));
    }

    written.retain(|(subject, _)| subject.name != ANY_NAME);
    written
}

impl Consumer {
    fn new(part: &Part<Facts>, subject: &EffectSubject) -> Option<Self> {
        let read = part.found.read_of(subject).map(|read| &read.at);
        let woken = || part.found.wakings_by(subject).find(|waking| waking.compared.is_some()).map(|waking| waking.at);

        Some(Self {
            component: part.component.clone(),
            controller: part.controller.clone(),
            subject: subject.clone(),
            is_only_woken: read.is_none(),
            at: read.or_else(woken)?.clone(),
        })
    }
}
