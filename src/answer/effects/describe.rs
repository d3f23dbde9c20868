//! Effects, laid out for people.

use itertools::Itertools;

use super::{EffectListing, journey, neighbours, picture};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::effect_words::{by_access_and_kind, kind_words, names_words, qualified_words, subject_words};
use crate::answer::uses::USERS_IN_SUMMARY;
use crate::model::facts::EffectFact;
use crate::model::schema::ObjectAccess;
use crate::wording::folded_list;

/// How many names of one sort the overview gives for a kind.
const NAMES_IN_OVERVIEW: usize = 6;

impl Report for EffectListing {
    fn describe(&self, document: &mut Document) {
        document.title("What each controller writes and reads");
        self.describe_summary(document);
        document.text(match (self.effects.is_empty() && self.wakes.is_empty(), self.is_detailed) {
            (true, _) => "No effect on an object, and no watch, was found.",
            (false, true) => "A change is listed only if its object goes to an API server.",
            (false, false) => "`--controller` and `--kind` give every field and key, with its places.",
        });

        // With one controller or kind, there is no way to follow.
        journey::graph(self).filter(|_| !self.is_detailed).into_iter().for_each(|graph| document.graph(graph));
        document.graph(picture::graph(self));
        document.web(|| neighbours::web(self));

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

impl EffectListing {
    /// Of one controller, the kinds that it deals with. Of one kind, who deals with it. Of all, the way through them.
    fn describe_summary(&self, document: &mut Document) {
        if !self.is_detailed {
            return document.summary(journey::summary(self));
        }

        let is_one_controller = self.actors.iter().map(|actor| &actor.user.name).all_equal();
        let named = |is_read: bool| {
            let rows = self.effects.iter().filter(|row| (row.fact.access == ObjectAccess::Reads) == is_read);
            let names = rows.map(|row| match is_one_controller {
                true => kind_words(&row.fact.subject.kind, row.fact.carried_in.as_ref()),
                false => row.user.to_string(),
            });
            folded_list(names, USERS_IN_SUMMARY)
        };

        let watching = self.actors.iter().filter(|actor| !actor.wakers.is_empty());
        document.summary(if is_one_controller {
            let kinds = watching.flat_map(|actor| &actor.wakers).map(|waker| &waker.kind);
            [("Woken by", folded_list(kinds, USERS_IN_SUMMARY)), ("Writes", named(false)), ("Reads", named(true))]
        } else {
            let woken = folded_list(watching.map(|actor| &actor.user), USERS_IN_SUMMARY);
            [("Written by", named(false)), ("Wakes", woken), ("Read by", named(true))]
        });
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
