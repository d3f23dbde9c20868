//! What does each controller read and write, and what wakes it?

mod actor;
mod describe;
mod journey;
mod neighbours;
mod picture;

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::effect_words::{filter_words, kind_words};
use super::uses::User;
use super::{Error, controllers};
use crate::model::Checkout;
use crate::model::api::{Verb, plural};
use crate::model::controller::wake::EventFilters;
use crate::model::facts::{
    EffectFact, EffectTarget, EventKind, FactKind, Facts, ObjectKind, Passage, WatchFact, WatchSource,
};
use crate::model::schema::ObjectAccess;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;
use crate::wording::did_you_mean;
use actor::Actor;

#[derive(Serialize, JsonSchema)]
pub struct EffectListing {
    pub effects: Vec<EffectRow>,
    /// The watches that have a handler.
    pub wakes: Vec<WakeRow>,
    /// Whether one controller or kind was asked about, which is then shown with its places.
    #[serde(skip)]
    is_detailed: bool,
    #[serde(skip)]
    actors: Vec<Actor>,
}

pub struct EffectRow {
    user: User,
    fact: EffectFact,
}

/// An [`EffectRow`] as JSON has it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Effect")]
struct EffectJson<'r> {
    component: &'r str,
    /// Null for the rest of a process.
    controller: Option<&'r str>,
    group: &'r str,
    /// `*` when it is chosen at run time.
    kind: &'r str,
    what: EffectTarget,
    /// A field's JSON path without list indexes, or a key's text. `*` stands for what is decided at run time.
    name: &'r str,
    access: ObjectAccess,
    /// The line that names the field or the key.
    at: &'r Citation,
    /// For a change, the controller's own lines that lead to the calls which send it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sent: Vec<SentAt<'r>>,
    /// The fields that a written value is taken from, as `Kind.json.path`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    copied_from: Vec<String>,
    /// The kind that is sent, where the key is one of an object that it holds as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    carried_in: Option<&'r str>,
}

#[derive(Serialize, JsonSchema)]
struct SentAt<'r> {
    at: &'r Citation,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Wake")]
pub struct WakeRow {
    component: String,
    controller: Option<String>,
    group: String,
    kind: String,
    at: Citation,
    events: BTreeMap<EventKind, EventRow>,
    #[serde(skip)]
    user: User,
    #[serde(skip)]
    words: String,
}

#[derive(Serialize, JsonSchema)]
struct EventRow {
    passes: Passage,
    /// What is read of the object as it was before an update.
    compares: Vec<ComparedRow>,
    /// What is read only of the object as it is.
    tests: Vec<ComparedRow>,
}

#[derive(Serialize, JsonSchema)]
struct ComparedRow {
    what: EffectTarget,
    name: String,
    at: Citation,
}

pub struct EffectsQuestion<'q> {
    pub component: Option<&'q str>,
    pub controller: Option<&'q str>,
    pub kind: Option<&'q str>,
}

pub fn answer(checkout: &Checkout, question: &EffectsQuestion) -> Result<EffectListing, Error> {
    let EffectsQuestion { component, controller, kind } = *question;
    let components =
        if controller.is_some() { checkout.chosen_with_controllers(component)? } else { checkout.chosen(component)? };
    let parts = Survey { controller, ..Survey::with_objects(components) }.facts(checkout);
    if let Some(name) = controller.filter(|_| parts.is_empty()) {
        return Err(controllers::unknown(checkout, name, component));
    }
    if let Some(name) = kind {
        check_kind(checkout, &parts, name)?;
    }

    let is_wanted = |found: &ObjectKind| kind.is_none_or(|name| is_called(found, name));
    let mut listing = EffectListing {
        effects: Vec::new(),
        wakes: Vec::new(),
        is_detailed: controller.or(kind).is_some(),
        actors: Vec::new(),
    };
    for Part { component, controller, found: mut facts, .. } in parts {
        let user = User::new(checkout.profile(), &component, controller.as_deref());
        checkout.note(facts.blind_spot(FactKind::Effect).cloned());
        let unknown_calls = facts.api_calls.iter().filter(|call| call.verb == Verb::Any);
        checkout.note(unknown_calls.filter_map(|call| call.gap_in_own_code()));

        for watch in facts.watches.iter().filter(|watch| !watch.filters.is_empty()) {
            listing.wakes.extend(watch.object_kinds().filter(is_wanted).map(|kind| WakeRow::new(&user, kind, watch)));
        }

        let mut effects = std::mem::take(&mut facts.effects);
        effects.retain(|effect| is_wanted(&effect.subject.kind) || effect.carried_in.as_ref().is_some_and(is_wanted));
        effects.sort_unstable_by(|a, b| (a.access, &a.subject, &a.at).cmp(&(b.access, &b.subject, &b.at)));
        checkout.note(effects.iter().filter_map(EffectFact::gap));

        let start = listing.effects.len();
        listing.effects.extend(effects.into_iter().map(|fact| EffectRow { user: user.clone(), fact }));
        listing.actors.push(Actor::new(user, facts, &listing.effects, start, is_wanted));
    }
    Ok(listing)
}

/// A kind that the module declares is an answer even if nothing touches it.
fn check_kind(checkout: &Checkout, parts: &[Part<Facts>], name: &str) -> Result<(), Error> {
    let requested = parts.iter().flat_map(|part| &part.found.api_calls).map(|call| ObjectKind::from(&call.resource));
    let touched = parts.iter().flat_map(|part| &part.found.effects).map(|effect| effect.subject.kind.clone());
    let declared = checkout.declared_kinds().into_iter().map(|kind| ObjectKind { name: kind.name, group: kind.group });

    let known = requested.chain(touched).chain(declared).unique().collect_vec();
    if known.iter().any(|kind| is_called(kind, name)) {
        return Ok(());
    }
    let help = did_you_mean(name, known.iter().map(|kind| kind.name.as_str())) + "`karmap resources` lists the kinds";
    Err(Error::unknown_without_history("kind", name, None, help))
}

fn is_called(kind: &ObjectKind, asked: &str) -> bool {
    let (name, group) = asked.split_once('.').unwrap_or((asked, &kind.group));
    let is_named =
        name.eq_ignore_ascii_case(&kind.name) || name.eq_ignore_ascii_case(&plural(&kind.name.to_lowercase()));
    is_named && group == kind.group
}

impl Serialize for EffectRow {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let EffectFact { access, subject, at, sent_at, carried_in, copied_from } = &self.fact;
        let row = EffectJson {
            component: &self.user.component,
            controller: self.user.name.as_deref(),
            group: &subject.kind.group,
            kind: &subject.kind.name,
            what: subject.what,
            name: &subject.name,
            access: *access,
            at,
            sent: sent_at.iter().map(|at| SentAt { at }).collect(),
            copied_from: copied_from.iter().map(|source| format!("{}.{}", source.kind, source.name)).collect(),
            carried_in: carried_in.as_ref().map(|kind| kind.name.as_str()),
        };
        row.serialize(serializer)
    }
}

impl JsonSchema for EffectRow {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        EffectJson::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        EffectJson::json_schema(generator)
    }
}

impl WakeRow {
    fn new(user: &User, kind: ObjectKind, watch: &WatchFact) -> Self {
        Self {
            component: user.component.clone(),
            controller: user.name.clone(),
            words: match watch.source {
                WatchSource::Channel => "a channel".to_owned(),
                _ => format!("{} {}", kind_words(&kind, None), filter_words(&watch.telling_filters())),
            },
            group: kind.group,
            kind: kind.name,
            at: watch.at.clone(),
            events: event_rows(&watch.filters),
            user: user.clone(),
        }
    }
}

fn event_rows(filters: &EventFilters) -> BTreeMap<EventKind, EventRow> {
    let mut rows = BTreeMap::new();
    for (event, filter) in filters {
        let [compares, tests] = [&filter.compares, &filter.tests].map(|subjects| {
            subjects
                .iter()
                .map(|(subject, at)| ComparedRow { what: subject.what, name: subject.name.clone(), at: at.clone() })
                .collect()
        });
        rows.insert(*event, EventRow { passes: filter.passage, compares, tests });
    }
    rows
}
