//! What a controller writes and reads in API objects, and who takes that up.

use itertools::Itertools;

use super::Drawing;
use crate::answer::effect_words::{by_access_and_kind, kind_words, names_words, outline_of, qualified_words};
use crate::answer::map::Role;
use crate::answer::uses::User;
use crate::model::facts::details::CodeRole;
use crate::model::facts::{EffectFact, FactKind, Facts};
use crate::model::meeting::SentChange;
use crate::model::schema::ObjectAccess;
use crate::model::survey::Part;
use crate::source::Citation;
use crate::wording::folded_list;

/// How many names of one sort a row gives.
const NAMES_IN_A_ROW: usize = 4;

impl Drawing<'_> {
    pub(super) fn effects(&mut self) {
        let gaps = self.facts.effects.iter().filter_map(EffectFact::gap);
        self.checkout.note(gaps.chain(self.facts.blind_spot(FactKind::Effect).cloned()));

        let limit = if self.is_full { usize::MAX } else { NAMES_IN_A_ROW };
        for group in by_access_and_kind(&self.facts.effects) {
            let first = group.iter().find(|effect| self.owns(&effect.at)).unwrap_or(&group[0]);
            let kind = kind_words(&first.subject.kind, first.carried_in.as_ref());
            let label =
                format!("{} {kind}: {}", first.access, names_words(group.iter().map(|effect| &effect.subject), limit));

            let role = if first.access == ObjectAccess::Reads { Role::Reads } else { Role::Writes };
            self.rows.cite(role, first.sent_at.first().unwrap_or(&first.at).clone(), label);
        }
    }

    fn owns(&self, at: &Citation) -> bool {
        self.anatomy
            .functions
            .iter()
            .any(|reached| reached.role == CodeRole::Own && reached.function.at.path() == at.path())
    }

    /// They are named and not cited, since the controller does not reach their code.
    pub(super) fn readers(&mut self, all: Option<&[Part<Facts>]>) {
        let distinct = self.facts.changes().unique_by(|effect| (&effect.subject, &effect.carried_in));
        let written = distinct.map(|effect| self.facts.written(effect)).collect_vec();
        let Some(all) = all else {
            return self
                .rows
                .notes
                .extend((!written.is_empty()).then(|| "`--all` also names who reads what it writes.".to_owned()));
        };

        for part in all
            .iter()
            .filter(|part| part.component != self.component.name || part.controller.as_deref() != Some(self.name))
        {
            let is_read = |one: &&SentChange| part.found.uptake_of(one).is_some_and(|uptake| uptake.is_sure);
            let read = written.iter().filter(is_read).map(|one| one.subject).collect_vec();
            if !read.is_empty() {
                let user = User::new(self.checkout.profile(), &part.component, part.controller.as_deref());
                self.rows.note(format!(
                    "Of what it writes, {user} reads {}.",
                    folded_list(read.into_iter().map(|subject| qualified_words(&outline_of(subject))), NAMES_IN_A_ROW)
                ));
            }
        }
    }
}
