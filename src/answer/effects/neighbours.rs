//! The neighbours of each controller, kind, field and key.

use indexmap::IndexMap;
use itertools::Itertools;

use super::EffectListing;
use super::actor::{Actor, Waker, kind_topic, sent_kind};
use crate::answer::effect_words::{filter_words, outline_of, qualified_words, subject_words, verb_words};
use crate::answer::graph::NodeKind;
use crate::answer::web::{Web, WebTopic};
use crate::model::facts::{ANY_NAME, EffectFact, EffectSubject, Passage};
use crate::model::schema::ObjectAccess;
use crate::wording::and_list;

pub fn web(listing: &EffectListing) -> Web {
    let mut web = Web::default();
    for actor in &listing.actors {
        add_kinds(&mut web, actor, listing);
    }

    let subjects = listing.effects.iter().map(|row| outline_of(&row.fact.subject));
    for subject in subjects.filter(|subject| subject.name != ANY_NAME).sorted().dedup() {
        let topic = subject_topic(&subject);
        web.link([&kind_topic(&subject.kind), &topic], ("Its fields and keys", Some("Part of")), String::new(), None);
        listing.actors.iter().for_each(|actor| add_wakings(&mut web, actor, &subject, &topic));
    }

    for actor in &listing.actors {
        add_effects(&mut web, actor, listing);
    }
    web
}

fn subject_topic(subject: &EffectSubject) -> WebTopic {
    let name = qualified_words(subject).replace('`', "");
    WebTopic { id: format!("{name} {}", subject.kind.group), kind: NodeKind::Option, name, group: "Fields and keys" }
}

fn add_kinds(web: &mut Web, actor: &Actor, listing: &EffectListing) {
    let topic = actor.topic();
    for Waker { kind, watch } in &actor.wakers {
        let watch = &actor.watches[*watch];
        let note = filter_words(&watch.telling_filters()) + kind.place();
        web.link([&kind_topic(&kind.kind), &topic], ("Wakes", Some("Woken by")), note, Some(&watch.at));
    }

    for kind in actor.writes.iter().map(|write| &write.kind).unique() {
        let writes =
            actor.writes.iter().filter(|write| write.kind == *kind).sorted_by_key(|write| write.verb).collect_vec();
        let verbs = and_list(writes.iter().filter_map(|write| write.verb).map(verb_words));
        let note = verbs + kind.place();
        web.link([&topic, &kind_topic(&kind.kind)], ("Writes", Some("Written by")), note, Some(&writes[0].at));
    }

    let reads = actor.effects(listing).filter(|effect| effect.access == ObjectAccess::Reads);
    for read in reads.unique_by(|effect| sent_kind(effect)) {
        web.link([&kind_topic(sent_kind(read)), &topic], ("Read by", Some("Reads")), String::new(), Some(&read.at));
    }
}

/// A watch that takes any update is woken by every field, which is not worth listing from its own side.
fn add_wakings(web: &mut Web, actor: &Actor, subject: &EffectSubject, topic: &WebTopic) {
    for waking in actor.watches.iter().filter_map(|watch| watch.waking_by(subject)) {
        let note = match (waking.compared, waking.passage) {
            (Some(compared), _) => format!("compares {}", subject_words(compared)),
            (None, Passage::Always) => "takes every update".to_owned(),
            (None, _) => "may take any update".to_owned(),
        };
        web.link([topic, &actor.topic()], ("Wakes", None), note, Some(waking.at));
    }
}

/// A deep field goes under the one that holds it, and is named in the note.
fn add_effects(web: &mut Web, actor: &Actor, listing: &EffectListing) {
    let mut groups: IndexMap<_, Vec<&EffectFact>> = IndexMap::new();
    for effect in actor.effects(listing).filter(|effect| effect.subject.name != ANY_NAME) {
        groups.entry((effect.access, outline_of(&effect.subject))).or_default().push(effect);
    }

    let user = actor.topic();
    for ((access, subject), effects) in groups {
        let inner =
            effects.iter().filter_map(|effect| effect.subject.name.strip_prefix(&subject.name)?.strip_prefix('.'));
        let (topic, note) = (subject_topic(&subject), inner.unique().map(|name| format!("`{name}`")).join(", "));

        let (ends, headings) = match access {
            ObjectAccess::Writes => ([&user, &topic], ("Sets", Some("Written by"))),
            ObjectAccess::Removes => ([&user, &topic], ("Removes", Some("Removed by"))),
            ObjectAccess::Reads => ([&topic, &user], ("Read by", Some("Reads these fields and keys"))),
        };
        web.link(ends, headings, note, Some(&effects[0].at));
    }
}
