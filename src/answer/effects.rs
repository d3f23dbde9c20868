//! What does each controller read and write, and what wakes it?

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::effect_words::{by_access_and_kind, filter_words, kind_words, names_words, qualified_words, subject_words};
use super::graph::{Graph, NodeKind};
use super::uses::User;
use super::{Error, Report, controllers};
use crate::model::Checkout;
use crate::model::api::plural;
use crate::model::controller::wake::EventFilters;
use crate::model::facts::{
    EffectFact, EffectTarget, EventKind, FactKind, Facts, ObjectKind, Passage, WatchFact, WatchSource,
};
use crate::model::schema::ObjectAccess;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;
use crate::wording::did_you_mean;

/// How many names of one sort the overview gives for a kind.
const NAMES_IN_OVERVIEW: usize = 6;

#[derive(Serialize, JsonSchema)]
pub struct EffectListing {
    pub effects: Vec<EffectRow>,
    /// The watches that have a handler.
    pub wakes: Vec<WakeRow>,
    /// Whether one controller or kind was asked about, which is then shown with its places.
    #[serde(skip)]
    is_detailed: bool,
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
    let mut listing =
        EffectListing { effects: Vec::new(), wakes: Vec::new(), is_detailed: controller.or(kind).is_some() };
    for Part { component, controller, found: facts, .. } in parts {
        let user = User::new(checkout.profile(), &component, controller.as_deref());
        checkout.note(facts.blind_spot(FactKind::Effect).cloned());

        for watch in facts.watches.iter().filter(|watch| !watch.filters.is_empty()) {
            listing.wakes.extend(watch.object_kinds().filter(is_wanted).map(|kind| WakeRow::new(&user, kind, watch)));
        }

        let mut effects = facts.effects;
        effects.retain(|effect| is_wanted(&effect.subject.kind) || effect.carried_in.as_ref().is_some_and(is_wanted));
        effects.sort_unstable_by(|a, b| (a.access, &a.subject, &a.at).cmp(&(b.access, &b.subject, &b.at)));
        checkout.note(effects.iter().filter_map(EffectFact::gap));
        listing.effects.extend(effects.into_iter().map(|fact| EffectRow { user: user.clone(), fact }));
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

impl Report for EffectListing {
    fn describe(&self, document: &mut Document) {
        document.title("What each controller writes and reads");
        document.graph(self.graph());
        document.text(match (self.effects.is_empty() && self.wakes.is_empty(), self.is_detailed) {
            (true, _) => "No effect on an object, and no watch, was found.",
            (false, true) => "A change is listed only if its object goes to an API server.",
            (false, false) => "`--controller` and `--kind` give every field and key, with its places.",
        });

        let users = self.effects.iter().map(|row| &row.user).chain(self.wakes.iter().map(|row| &row.user));
        for user in users.unique().sorted_by_key(|user| (&user.component, &user.name)) {
            document.heading(user.to_string());
            let wakes = self.wakes.iter().filter(|row| row.user == *user);
            let groups = by_access_and_kind(self.effects.iter().filter(|row| row.user == *user).map(|row| &row.fact));

            if self.is_detailed {
                let woken = wakes.map(|row| [Cell::at(&row.at), Cell::text(format!("woken by {}", row.words))]);
                document.table(&[], woken.chain(groups.iter().flat_map(|group| detailed_rows(group))));
            } else {
                let woken = wakes.map(|row| &row.words).unique().map(|words| ["woken by", words].map(Cell::text));
                document.table(&[], woken.chain(groups.iter().map(|group| overview_row(group))));
            }
        }
    }
}

fn overview_row(group: &[&EffectFact]) -> [Cell; 2] {
    let kind = kind_words(&group[0].subject.kind, group[0].carried_in.as_ref());
    let names = names_words(group.iter().map(|effect| &effect.subject), NAMES_IN_OVERVIEW);
    [Cell::text(group[0].access), Cell::text(format!("{kind}: {names}"))]
}

/// A read is given at its first place, and a change at each.
fn detailed_rows(group: &[&EffectFact]) -> Vec<[Cell; 2]> {
    let is_shown_again = |a: &&&EffectFact, b: &&&EffectFact| a.access == ObjectAccess::Reads && a.subject == b.subject;
    group.iter().dedup_by(is_shown_again).map(|effect| [Cell::at(&effect.at), Cell::text(sentence(effect))]).collect()
}

fn sentence(effect: &EffectFact) -> String {
    let subject = match &effect.carried_in {
        Some(carrier) => {
            format!("{} of {}", subject_words(&effect.subject), kind_words(&effect.subject.kind, Some(carrier)))
        }
        None => qualified_words(&effect.subject),
    };
    let source = effect.copied_from.first().map(|source| format!(", from {}", qualified_words(source)));
    let call =
        effect.sent_at.first().filter(|call| call.path() != effect.at.path()).map(|call| format!(", by way of {call}"));
    format!("{} {subject}{}{}", effect.access, source.unwrap_or_default(), call.unwrap_or_default())
}

impl EffectListing {
    /// Writers lead to kinds, and kinds to those whom they wake.
    fn graph(&self) -> Graph {
        let mut graph = Graph::new("Who writes each kind, and whom that wakes");
        for EffectRow { user, fact } in &self.effects {
            if fact.access != ObjectAccess::Reads && !fact.subject.kind.is_any() {
                let writer = NodeKind::Input.node(format!("{user} writes")).at(fact.at.clone());
                graph.path([writer, NodeKind::Resource.node(&fact.subject.kind)]);
            }
        }
        for row in self.wakes.iter().filter(|row| row.events.values().any(|event| event.passes != Passage::Never)) {
            graph.path([NodeKind::Resource.node(&row.kind), NodeKind::Controller.node(&row.user).at(row.at.clone())]);
        }
        graph
    }
}
