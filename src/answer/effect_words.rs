//! How effects on objects, and what wakes a controller, are put into words.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::graph::NodeKind;
use super::map::{MapBuilder, Role};
use super::uses::{USERS_IN_SUMMARY, User};
use crate::model::Profile;
use crate::model::api::Verb;
use crate::model::controller::wake::EventFilters;
use crate::model::facts::{
    ANY_NAME, EffectFact, EffectSubject, EffectTarget, EventFilter, EventKind, Facts, ObjectKind, Passage,
};
use crate::model::install::Server;
use crate::model::meeting::Waking;
use crate::model::survey::Part;
use crate::wording::{and_list, folded_list};

/// `Work`, `any kind`, or `objects inside a Work`.
pub fn kind_words(kind: &ObjectKind, carried_in: Option<&ObjectKind>) -> String {
    match carried_in {
        Some(carrier) if !carrier.is_any() => format!("objects inside {carrier:#}"),
        _ if kind.is_any() => "objects of any kind".to_owned(),
        _ => kind.to_string(),
    }
}

/// `creates`, `patches`.
pub fn verb_words(verb: Verb) -> String {
    match verb {
        Verb::Patch | Verb::Watch => format!("{verb}es"),
        Verb::DeleteCollection => "deletes collections of".to_owned(),
        _ => format!("{verb}s"),
    }
}

/// ` on member clusters`, or nothing for the server that is usually meant.
pub fn place_words(server: Option<Server>) -> &'static str {
    match server {
        Some(Server::Member) => " on member clusters",
        Some(Server::Host) => " on the host cluster",
        Some(Server::ControlPlane) | None => "",
    }
}

/// `` `spec.clusters` `` or ``label `app` ``.
pub fn subject_words(subject: &EffectSubject) -> String {
    match (subject.what, &*subject.name) {
        (what, ANY_NAME) => format!("any {what}"),
        (EffectTarget::Field, name) => format!("`{name}`"),
        (what, name) => format!("{what} `{name}`"),
    }
}

/// The same after its kind.
pub fn qualified_words(subject: &EffectSubject) -> String {
    match subject.what {
        _ if subject.kind.is_any() => subject_words(subject),
        EffectTarget::Field if subject.name != ANY_NAME => format!("`{}.{}`", subject.kind, subject.name),
        _ => format!("{} of {}", subject_words(subject), subject.kind),
    }
}

/// A field stands for those inside it, and a deep one is cut to the one under `spec` or `status` that holds it.
pub fn outline_of(subject: &EffectSubject) -> EffectSubject {
    let name = match subject.what {
        EffectTarget::Field if subject.name.split('.').next().is_some_and(is_section) => {
            subject.name.split('.').take(2).join(".")
        }
        EffectTarget::Field => subject.name.split('.').take(1).join("."),
        _ => subject.name.clone(),
    };
    EffectSubject { name, ..subject.clone() }
}

fn is_section(field: &str) -> bool {
    matches!(field, "metadata" | "spec" | "status")
}

/// `` `spec.a`, `spec.b`; labels `x`, `y` ``, with at most `limit` names of each sort.
pub fn names_words<'s>(subjects: impl IntoIterator<Item = &'s EffectSubject>, limit: usize) -> String {
    let outlines = subjects.into_iter().map(outline_of).sorted_by(|a, b| (a.what, &a.name).cmp(&(b.what, &b.name)));
    let outlines = outlines.dedup_by(|a, b| (a.what, &a.name) == (b.what, &b.name)).collect_vec();

    let mut sorts = outlines.chunk_by(|a, b| a.what == b.what).map(|same| match same {
        [only] => subject_words(only),
        _ => {
            let names = folded_list(same.iter().map(|subject| format!("`{}`", subject.name)), limit);
            if same[0].what == EffectTarget::Field { names } else { format!("{}s {names}", same[0].what) }
        }
    });
    sorts.join("; ")
}

/// The effects of one access on one kind belong together. Changes come first, and named kinds before others.
pub fn by_access_and_kind<'e>(effects: impl IntoIterator<Item = &'e EffectFact>) -> Vec<Vec<&'e EffectFact>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for effect in effects {
        let kind = &effect.subject.kind;
        groups.entry((effect.access, kind.is_any(), kind, &effect.carried_in)).or_default().push(effect);
    }
    groups.into_values().collect()
}

/// ``on create, and on update when `spec` changes``. Empty for an informer without a handler.
pub fn filter_words(filters: &EventFilters) -> String {
    let passing = filters.iter().filter(|(_, filter)| filter.passage != Passage::Never);
    let by_condition = passing.map(|(event, filter)| (condition_words(filter), *event)).into_group_map();
    let phrases = by_condition.into_iter().sorted_by_key(|(condition, events)| (!condition.is_empty(), events[0]));

    match phrases.map(|(condition, events)| format!("on {}{condition}", and_list(events))).join("; ") {
        all if all.is_empty() && !filters.is_empty() => "on no event".to_owned(),
        all => all,
    }
}

/// `` when `spec` changes``, or nothing for an event that always passes.
pub fn condition_words(filter: &EventFilter) -> String {
    let names = |subjects: &BTreeMap<EffectSubject, _>| {
        folded_list(subjects.keys().map(|one| subject_words(&outline_of(one))), 4)
    };
    match filter.passage {
        Passage::Never | Passage::Always => String::new(),
        Passage::OnChange => format!(" of {}", names(&filter.compares)),
        Passage::Sometimes if !filter.compares.is_empty() => format!(", comparing {}", names(&filter.compares)),
        Passage::Sometimes if !filter.tests.is_empty() => format!(", depending on {}", names(&filter.tests)),
        Passage::Sometimes => ", on some condition".to_owned(),
    }
}

impl MapBuilder {
    /// Who is woken by an update of any of `changed`.
    pub fn add_woken(&mut self, profile: &Profile, parts: &[Part<&Facts>], changed: &[EffectSubject]) {
        let mut woken = Vec::new();
        for (part, subject) in parts.iter().cartesian_product(changed) {
            let user = User::new(profile, &part.component, part.controller.as_deref());
            for Waking { compared, at, passage } in part.found.wakings_by(subject) {
                let why = match (compared, passage) {
                    (Some(compared), _) => format!(
                        "compares {}",
                        qualified_words(&EffectSubject { kind: subject.kind.clone(), ..compared.clone() })
                    ),
                    (None, Passage::Always) => format!("takes every {} of {}", EventKind::Update, subject.kind),
                    (None, _) => format!("may take any {} of {}", EventKind::Update, subject.kind),
                };
                self.cite(Role::Woken, at.clone(), format!("{user} {why}"));
                self.leading_out
                    .push(vec![NodeKind::Controller.node(format!("{user} is woken")).with([why]).at(at.clone())]);
                woken.push((compared.is_none() && passage != Passage::Always, user.to_string()));
            }
        }

        let (unsure, sure): (Vec<_>, Vec<_>) = woken.into_iter().partition(|(is_unsure, _)| *is_unsure);
        let unsure = unsure.iter().map(|(_, user)| user).filter(|user| sure.iter().all(|(_, other)| other != *user));
        self.tell("Wakes", folded_list(sure.iter().map(|(_, user)| user), USERS_IN_SUMMARY));
        self.tell("May wake", folded_list(unsure, USERS_IN_SUMMARY));
    }

    /// The fields that written values of any of `fields` are taken from, and those that they are copied to.
    pub fn add_copies(
        &mut self,
        profile: &Profile,
        parts: &[Part<&Facts>],
        fields: &[EffectSubject],
    ) -> Vec<EffectSubject> {
        let mut others = Vec::new();
        for part in parts {
            let user = User::new(profile, &part.component, part.controller.as_deref());
            for (effect, source) in
                part.found.changes().flat_map(|effect| effect.copied_from.iter().map(move |source| (effect, source)))
            {
                let (direction, other) = match (fields.contains(&effect.subject), fields.contains(source)) {
                    (true, _) => ("takes it from", source),
                    (false, true) => ("copies it to", &effect.subject),
                    (false, false) => continue,
                };
                self.cite(Role::Copy, effect.at.clone(), format!("{user} {direction} {}", qualified_words(other)));
                others.push(other.clone());

                let field = NodeKind::Resource.node(qualified_words(other)).apart_by(direction);
                let paths = if other == source { &mut self.leading_in } else { &mut self.leading_out };
                paths.push(vec![field.with([format!("copied by {user}")]).at(effect.at.clone())]);
            }
        }
        others.into_iter().unique().collect()
    }
}
