//! Changes of behaviour and who lies downstream, in the sentences that a reviewer would write.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::surface::SurfaceRow;
use crate::answer::effect_words::{
    condition_words, kind_words, names_words, outline_of, place_words, qualified_words, subject_words, verb_words,
};
use crate::answer::uses::User;
use crate::change::surface::EntryKind;
use crate::change::{BehaviourChange, BehaviourTurn, Consumer, Deed};
use crate::model::Profile;
use crate::model::api::Verb;
use crate::model::facts::{ANY_NAME, EffectSubject, EffectTarget, EventFilter, EventKind, FactKind, Passage};
use crate::model::schema::ObjectAccess;
use crate::source::{Citation, Unresolved};
use crate::wording::{and_list, folded_list, or_list};

/// How many fields or keys of one sort a sentence names.
const NAMES_IN_A_SENTENCE: usize = 5;

/// All who changed in one way.
pub struct BehaviourSentence {
    pub text: String,
    /// `None` for what only the base has.
    pub at: Option<Citation>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Downstream")]
pub struct DownstreamRow {
    component: String,
    /// Null for a whole process.
    name: Option<String>,
    /// The field, as `Kind.json.path`, or the key that the change writes and this takes up.
    through: String,
    /// False if it reads that, and true if only a watch of its looks at it.
    pub is_only_woken: bool,
    /// False if it may read other objects than those that are written, as where only one of the two knows the kind.
    pub is_sure: bool,
    pub at: Citation,
    #[serde(skip)]
    pub user: User,
    #[serde(skip)]
    pub words: String,
}

impl DownstreamRow {
    /// Readers first, and those who only may be last. A field stands for those in it.
    pub fn all(profile: &Profile, consumers: Vec<Consumer>) -> Vec<Self> {
        let rows = consumers.into_iter().map(|consumer| Self::new(profile, consumer));
        let ordered = rows.sorted_by_key(|row| (!row.is_sure, row.is_only_woken));
        ordered.unique_by(|row| (row.user.clone(), row.through.clone())).collect()
    }

    fn new(
        profile: &Profile,
        Consumer { component, controller, subject, is_only_woken, is_sure, at }: Consumer,
    ) -> Self {
        let words = qualified_words(&outline_of(&subject));
        let user = User::new(profile, &component, controller.as_deref());
        Self { component, name: controller, through: words.replace('`', ""), is_only_woken, is_sure, at, user, words }
    }

    pub fn verb(&self, is_plural: bool) -> &'static str {
        match (self.is_only_woken, is_plural) {
            _ if !self.is_sure => "may read",
            (true, false) => "is woken by",
            (true, true) => "are woken by",
            (false, false) => "reads",
            (false, true) => "read",
        }
    }
}

pub fn row(change: &BehaviourChange) -> SurfaceRow {
    let (kind, name) = match (&change.deed, &change.turn) {
        (Deed::Watch(kind), BehaviourTurn::Filters(_)) => (EntryKind::Predicate, kind.name.clone()),
        (Deed::Watch(kind), _) => (EntryKind::Watch, kind.name.clone()),
        (Deed::Channel, _) => (EntryKind::Watch, "channel".to_owned()),
        (Deed::Call { server, resource, verb }, _) => {
            let place = server.map(|server| format!(" on the {server} server")).unwrap_or_default();
            (EntryKind::Fact(FactKind::ApiCall), format!("{verb} {resource}{place}"))
        }
        (Deed::Effect { subject: EffectSubject { kind, what: EffectTarget::Field, name }, .. }, _) => {
            (EntryKind::Effect(EffectTarget::Field), format!("{kind}.{name}"))
        }
        (Deed::Effect { subject, .. }, _) => (EntryKind::Effect(subject.what), subject.name.clone()),
    };
    let turn = match change.turn {
        BehaviourTurn::Starts => "added",
        BehaviourTurn::Stops => "removed",
        BehaviourTurn::Filters(_) => "changed",
    };

    let mut row = SurfaceRow::plain(kind, &name, turn, clause(&[change]), false, &change.at);
    (row.component, row.controller) = (Some(change.component.clone()), change.controller.clone());
    row
}

/// One gap for each part that only may have changed.
pub fn doubts(profile: &Profile, doubtful: &[BehaviourChange]) -> Vec<Unresolved> {
    let by_part =
        doubtful.chunk_by(|a, b| (&a.component, &a.controller, &a.doubt) == (&b.component, &b.controller, &b.doubt));
    let gaps = by_part.filter_map(|changes| {
        let (Unresolved { at, what }, user) = (changes[0].doubt.clone()?, user_of(profile, &changes[0]));
        let clauses = folded_list(alike(changes.iter()).iter().map(|group| clause(group)), 2);
        Some(Unresolved::new(at, format!("whether {user} {clauses} is not known: {what}")))
    });
    gaps.collect()
}

/// Controllers that changed in the same way share a sentence.
pub fn sentences(profile: &Profile, changes: &[BehaviourChange]) -> Vec<BehaviourSentence> {
    let mut by_clause: IndexMap<String, (Vec<User>, &BehaviourChange)> = IndexMap::new();
    for of_part in changes.chunk_by(|a, b| (&a.component, &a.controller) == (&b.component, &b.controller)) {
        for group in alike(of_part.iter()) {
            by_clause.entry(clause(&group)).or_insert((Vec::new(), group[0])).0.push(user_of(profile, group[0]));
        }
    }

    let ordered = by_clause.into_iter().sorted_by_key(|(_, (users, first))| (rank(first), users.len()));
    let sentence = |(clause, (users, first)): (String, (Vec<User>, &BehaviourChange))| {
        let names = names_of(profile, &users);
        let subject = if names.len() > 1 { format!("Each of {}", and_list_of_some(names)) } else { names.concat() };
        let at = (!matches!(first.turn, BehaviourTurn::Stops)).then(|| first.at.clone());
        BehaviourSentence { text: format!("{subject} {clause}."), at }
    };
    ordered.map(sentence).collect()
}

/// A controller that several binaries have is named once: `` `execution` (also in agent) ``.
pub fn names_of(profile: &Profile, users: &[User]) -> Vec<String> {
    let first_of_name =
        |user: &User| users.iter().position(|other| other == user || other.name.is_some() && other.name == user.name);
    let sorted = users.iter().sorted_by_key(|user| (first_of_name(user), user.component != profile.main_name()));
    let sorted = sorted.dedup().collect_vec();
    let twins = sorted.chunk_by(|a, b| a.name.is_some() && a.name == b.name);

    let name = |same: &[&User]| match and_list(same[1..].iter().map(|user| profile.short_name(&user.component))) {
        others if others.is_empty() => format!("`{}`", same[0]),
        others => format!("`{}` (also in {others})", same[0]),
    };
    twins.map(name).collect()
}

fn and_list_of_some(names: Vec<String>) -> String {
    if names.len() > NAMES_IN_A_SENTENCE + 1 { folded_list(names, NAMES_IN_A_SENTENCE) } else { and_list(names) }
}

fn user_of(profile: &Profile, change: &BehaviourChange) -> User {
    User::new(profile, &change.component, change.controller.as_deref())
}

/// What wakes a controller and what it changes matter more than what it reads.
fn rank(change: &BehaviourChange) -> u8 {
    match &change.deed {
        Deed::Watch(_) | Deed::Channel => 0,
        Deed::Call { verb, .. } if !is_read(*verb) => 1,
        Deed::Effect { .. } => 2,
        Deed::Call { .. } => 3,
    }
}

fn is_read(verb: Verb) -> bool {
    matches!(verb, Verb::Get | Verb::List | Verb::Watch)
}

/// The changes of one part, in groups that one clause can tell.
fn alike<'c>(changes: impl Iterator<Item = &'c BehaviourChange>) -> Vec<Vec<&'c BehaviourChange>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in changes {
        let about = match &change.deed {
            Deed::Watch(kind) if matches!(change.turn, BehaviourTurn::Filters(_)) => format!("filter {kind}"),
            Deed::Watch(_) | Deed::Channel => String::new(),
            Deed::Call { server, resource, .. } => format!("{} {resource}", place_words(*server)),
            Deed::Effect { access, subject, carried_in } => {
                format!("{access} {}", kind_words(&subject.kind, carried_in.as_ref()))
            }
        };
        groups.entry((rank(change), matches!(change.turn, BehaviourTurn::Stops), about)).or_default().push(change);
    }
    groups.into_values().collect()
}

/// `no longer creates or updates objects on member clusters`.
fn clause(group: &[&BehaviourChange]) -> String {
    let has_stopped = matches!(group[0].turn, BehaviourTurn::Stops);
    let list = |names: Vec<String>| if has_stopped { or_list(names) } else { and_list(names) };

    let deeds = group.iter().map(|change| &change.deed);
    let what = match (&group[0].deed, &group[0].turn) {
        (Deed::Watch(kind), BehaviourTurn::Filters(events)) => {
            return filters_clause(&kind_words(kind, None), events);
        }
        (Deed::Watch(_) | Deed::Channel, _) => format!("watches {}", list(deeds.filter_map(watched_words).collect())),
        (Deed::Call { server, resource, .. }, _) => {
            let objects = if resource.starts_with(ANY_NAME) {
                resource.replace(ANY_NAME, "objects")
            } else {
                format!("`{resource}`")
            };
            format!("{} {objects}{}", list(deeds.filter_map(verb_of).collect()), place_words(*server))
        }
        (Deed::Effect { access, subject, carried_in }, _) => {
            let subjects =
                deeds.filter_map(|deed| if let Deed::Effect { subject, .. } = deed { Some(subject) } else { None });
            let (verb, preposition) =
                if *access == ObjectAccess::Removes { ("removes", "from") } else { ("writes", "on") };
            let names = exact_names(subjects.collect());
            format!("{verb} {names} {preposition} {}", kind_words(&subject.kind, carried_in.as_ref()))
        }
    };
    format!("{} {what}", if has_stopped { "no longer" } else { "now" })
}

/// Fields are named in full, since what holds them may have been written before.
fn exact_names(subjects: Vec<&EffectSubject>) -> String {
    let (fields, keys): (Vec<_>, Vec<_>) =
        subjects.into_iter().partition(|subject| subject.what == EffectTarget::Field);
    let names = [
        folded_list(fields.into_iter().map(subject_words), NAMES_IN_A_SENTENCE),
        names_words(keys, NAMES_IN_A_SENTENCE),
    ];
    names.into_iter().filter(|names| !names.is_empty()).join("; ")
}

fn watched_words(deed: &Deed) -> Option<String> {
    match deed {
        Deed::Watch(kind) if kind.is_any() => Some("kinds chosen at run time".to_owned()),
        Deed::Watch(kind) => Some(kind.to_string()),
        Deed::Channel => Some("a channel".to_owned()),
        Deed::Call { .. } | Deed::Effect { .. } => None,
    }
}

fn verb_of(deed: &Deed) -> Option<String> {
    if let Deed::Call { verb, .. } = deed { Some(verb_words(*verb)) } else { None }
}

/// Events that changed in the same way share a clause.
fn filters_clause(kind: &str, events: &[(EventKind, EventFilter, EventFilter)]) -> String {
    let mut by_words: IndexMap<_, Vec<_>> = IndexMap::new();
    for (event, old, new) in events {
        by_words.entry(filter_words(old, new)).or_default().push(event);
    }

    let clauses = by_words.into_iter();
    clauses
        .map(|((before, after), events)| format!("{before} {} events of {kind}{after}", and_list(events)))
        .join(", and ")
}

/// What stands before the name of the events, and after it.
fn filter_words(old: &EventFilter, new: &EventFilter) -> (String, String) {
    let before = match (old.passage, new.passage) {
        (_, Passage::Never) => "now ignores all".to_owned(),
        (Passage::Never, _) => return ("no longer ignores".to_owned(), parenthesis(new)),
        (_, Passage::Always) => "now takes all".to_owned(),
        (Passage::Always, _) => return ("now takes only some".to_owned(), parenthesis(new)),
        _ => {
            let clauses = [("now", new, old), ("no longer", old, new)].into_iter().filter_map(|(when, one, other)| {
                let beyond = &one.all_subjects() - &other.all_subjects();
                let names = folded_list(beyond.into_iter().map(subject_words), NAMES_IN_A_SENTENCE);
                (!names.is_empty()).then(|| format!("{when} looks at {names}"))
            });
            // An informer's handler may look at a field for work of its own, and filter nothing by it.
            format!("{} to decide what to do with", clauses.format(" and "))
        }
    };
    (before, String::new())
}

fn parenthesis(filter: &EventFilter) -> String {
    match condition_words(filter) {
        words if filter.passage == Passage::OnChange && !filter.compares.is_empty() => format!(" (on a change{words})"),
        words if filter.subjects().next().is_some() && !words.is_empty() => {
            format!(" ({})", words.trim_start_matches([',', ' ']))
        }
        _ => String::new(),
    }
}
