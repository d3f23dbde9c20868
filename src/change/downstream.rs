//! Who takes up what a change writes: the impact that no call leads to.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{BehaviourChange, Change, Deed};
use crate::model::Checkout;
use crate::model::facts::{ANY_NAME, EffectFact, EffectSubject, Facts};
use crate::model::meeting::{SentChange, Uptake};
use crate::model::survey::{Part, Survey};
use crate::source::Citation;

pub struct Consumer {
    pub component: String,
    pub controller: Option<String>,
    pub subject: EffectSubject,
    /// False if it reads the field or key, and true if only a watch of its looks at it.
    pub is_only_woken: bool,
    /// False if it may read other objects than those that are written.
    pub is_sure: bool,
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
        let name = part.controller.as_ref().unwrap_or(&part.component);
        let is_own = |subject| written.iter().any(|(one, writer)| (one.subject, *writer) == (subject, name));
        let by_others = written.iter().map(|(one, _)| one).dedup().filter(|one| !is_own(one.subject));
        let (sure, mut possible): (Vec<_>, Vec<_>) =
            by_others.filter_map(|one| Consumer::new(part, one)).partition(|consumer| consumer.is_sure);

        // A read that is known to be of one object is no sign of a read of another.
        possible
            .retain(|one| sure.iter().all(|known| (&known.at, &known.subject.name) != (&one.at, &one.subject.name)));
        consumers.extend(sure.into_iter().chain(possible));
    }
    consumers
}

/// What each part newly or no longer writes. For a part with nothing of the kind, all that changed code writes or sends.
/// Each is with the name of its writer.
fn written_by<'w>(
    change: &Change,
    behaviour: &'w [BehaviourChange],
    parts: &'w [Part<Facts>],
) -> BTreeSet<(SentChange<'w>, &'w String)> {
    let mut written = BTreeSet::new();
    for found in behaviour {
        let Deed::Effect { subject, carried_in, .. } = &found.deed else { continue };
        let part =
            parts.iter().find(|part| (&part.component, &part.controller) == (&found.component, &found.controller));
        let one = SentChange::new(part.map_or(&[], |part| &part.found.api_calls), subject, carried_in.as_ref());
        written.insert((one, found.controller.as_ref().unwrap_or(&found.component)));
    }

    let told: BTreeSet<_> = written.iter().map(|(_, writer)| *writer).collect();
    let is_changed =
        |effect: &&EffectFact| effect.sent_at.iter().chain([&effect.at]).any(|at| change.has_changed_code_at(at));
    for part in parts {
        let writer = part.controller.as_ref().unwrap_or(&part.component);
        let effects = part.found.changes().filter(|_| !told.contains(writer)).filter(is_changed);
        written.extend(effects.map(|effect| (part.found.written(effect), writer)));
    }

    written.retain(|(one, _)| one.subject.name != ANY_NAME);
    written
}

impl Consumer {
    fn new(part: &Part<Facts>, written: &SentChange) -> Option<Self> {
        let (at, is_only_woken, is_sure) = match (part.found.uptake_of(written), part.found.filter_on(written)) {
            (None | Some(Uptake { is_sure: false, .. }), Some(at)) => (at, true, true),
            (Some(Uptake { at, is_sure }), _) => (at, false, is_sure),
            (None, None) => return None,
        };

        let (component, controller) = (part.component.clone(), part.controller.clone());
        Some(Self { component, controller, subject: written.subject.clone(), is_only_woken, is_sure, at: at.clone() })
    }
}
