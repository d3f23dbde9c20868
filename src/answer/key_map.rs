//! Who sets, removes and reads a label, an annotation, a finalizer, a condition or a taint?

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Error;
use super::effect_words::kind_words;
use super::map::{MapBuilder, MapKind, Maps, Role};
use super::uses::{UseRow, User, Uses};
use crate::model::Checkout;
use crate::model::code::key::{KeyMention, KeySpellings, KeyUse};
use crate::model::facts::details::ReachedIn;
use crate::model::facts::{ANY_NAME, EffectFact, EffectTarget, FactKind, Facts, key_fits};
use crate::model::schema::ObjectAccess;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;
use crate::wording::{and_list, did_you_mean, shell_line};

/// One key, and what the parts were found to do.
struct KeyTrace<'k> {
    checkout: &'k Checkout<'k>,
    what: EffectTarget,
    spellings: KeySpellings,
    /// Each with the functions that it reaches in the files that mention the key.
    parts: Vec<Part<(Facts, Vec<Citation>)>>,
}

pub fn answer(checkout: &Checkout, what: EffectTarget, given: &str, component: Option<&str>) -> Result<Maps, Error> {
    let spellings = checkout.spellings_of(&key_text(checkout, what, given)?);
    let holders = ReachedIn(spellings.mentions.iter().map(|mention| mention.holder.at.path().clone()).collect());
    let parts = Survey::with_objects(checkout.chosen(component)?).facts_and(checkout, &holders);

    let trace = KeyTrace { checkout, what, spellings, parts };
    let uses = trace.uses();
    if uses.is_empty() && !trace.is_declared_and_unused() {
        return Err(trace.unknown(component));
    }

    trace.note_gaps();
    Ok(Maps::with_uses(MapKind::Key(what), trace.rows(&uses), &trace.spellings.text, Uses::new(uses)))
}

/// The key in `app=web`, `"app": "web"`, `- app` or `type: Ready`.
pub fn pasted_key(given: &str) -> &str {
    let entry = given.trim().trim_start_matches("- ");
    let entry = entry.strip_prefix("type:").or_else(|| entry.strip_prefix("key:")).unwrap_or(entry);
    let key = entry.trim_start().split(['=', ':', ' ']).next().unwrap_or_default();
    key.trim_matches(['"', '\'', '`', ','])
}

fn key_text(checkout: &Checkout, what: EffectTarget, given: &str) -> Result<String, Error> {
    let name = pasted_key(given);
    let constants = checkout.constants_called(name);

    match constants.iter().map(|(_, text)| text).unique().collect_vec()[..] {
        [only] => Ok(only.clone()),
        // A condition's type is often the name of some constant too.
        ref texts if texts.is_empty() || texts.contains(&&name.to_owned()) => Ok(name.to_owned()),
        ref texts => Err(Error::ambiguous(&what.to_string(), name, texts)),
    }
}

impl KeyTrace<'_> {
    fn effects(&self) -> impl Iterator<Item = (&Part<(Facts, Vec<Citation>)>, &EffectFact)> {
        let all = self.parts.iter().flat_map(|part| part.found.0.effects.iter().map(move |effect| (part, effect)));
        all.filter(|(_, effect)| effect.subject.what != EffectTarget::Field)
    }

    fn is_of_key(&self, effect: &EffectFact) -> bool {
        effect.subject.name != ANY_NAME && key_fits(&effect.subject.name, &self.spellings.text)
    }

    fn own_effects(&self) -> impl Iterator<Item = (&Part<(Facts, Vec<Citation>)>, &EffectFact)> {
        self.effects().filter(|(_, effect)| effect.subject.what == self.what && self.is_of_key(effect))
    }

    fn user<T>(&self, part: &Part<T>) -> User {
        User::new(self.checkout.profile(), &part.component, part.controller.as_deref())
    }

    /// What the parts' runs show, then what the other places that name the key do.
    fn uses(&self) -> Vec<UseRow> {
        let mut rows = Vec::new();
        for (part, effect) in self.own_effects() {
            let function = self.mention_at(&effect.at).map(|mention| mention.holder.local_name());
            let controllers = vec![self.user(part)];
            rows.push(UseRow { access: effect.access, at: effect.at.clone(), implied: false, function, controllers });
        }

        // The same text may be a label here and an annotation there.
        let explained: BTreeSet<_> =
            self.effects().filter(|(_, effect)| self.is_of_key(effect)).map(|(_, effect)| &effect.at).collect();
        let others =
            self.spellings.mentions.iter().filter(|mention| !mention.is_test_code && !explained.contains(&mention.at));
        let others = others.collect_vec();
        let holders = others.iter().map(|mention| &mention.holder).unique().collect_vec();
        let alone = self.checkout.uses_alone(&holders, &self.spellings.text);
        for KeyUse { at, access, .. } in alone.into_iter().filter(|found| found.what == self.what) {
            rows.extend(others.iter().find(|mention| mention.at == at).map(|mention| self.row_of(mention, access)));
        }

        let rest = others.into_iter().filter(|mention| rows.iter().all(|row| row.at != mention.at));
        let rest = rest
            .filter(|mention| self.is_the_key(mention, &rows))
            .map(|mention| self.row_of(mention, ObjectAccess::Reads));
        let rest = rest.collect_vec();
        [rows, rest].concat()
    }

    /// A run that reached a write and did not send its object only changed a copy.
    fn row_of(&self, mention: &KeyMention, access: ObjectAccess) -> UseRow {
        let reaching =
            self.parts.iter().filter(|part| access == ObjectAccess::Reads && part.found.1.contains(&mention.holder.at));
        let controllers = reaching.map(|part| self.user(part)).collect();
        UseRow {
            access,
            at: mention.at.clone(),
            implied: false,
            function: Some(mention.holder.local_name()),
            controllers,
        }
    }

    fn mention_at(&self, at: &Citation) -> Option<&KeyMention> {
        self.spellings.mentions.iter().find(|mention| mention.at == *at)
    }

    /// A bare word such as `Ready` may mean anything, unless it comes from a constant that is seen to be this key.
    fn is_the_key(&self, mention: &KeyMention, known: &[UseRow]) -> bool {
        match &mention.constant {
            _ if self.has_prefix() => !known.is_empty(),
            Some(constant) => self.is_used_as_key(constant, known),
            None => false,
        }
    }

    fn is_used_as_key(&self, constant: &Citation, known: &[UseRow]) -> bool {
        let mut references = self.spellings.mentions.iter().filter(|other| other.constant.as_ref() == Some(constant));
        references.any(|reference| known.iter().any(|row| row.at == reference.at))
    }

    fn has_prefix(&self) -> bool {
        self.spellings.text.contains('/')
    }

    fn is_declared_and_unused(&self) -> bool {
        self.has_prefix()
            && !self.spellings.constants.is_empty()
            && self.spellings.mentions.iter().all(|mention| mention.is_test_code)
    }

    fn rows(&self, uses: &[UseRow]) -> MapBuilder {
        let mut rows = MapBuilder::default();
        let constants = self.spellings.constants.iter();
        for constant in constants.filter(|constant| self.has_prefix() || self.is_used_as_key(&constant.at, uses)) {
            rows.cite(Role::Definition, constant.at.clone(), format!("`{}`", constant.qualified_name()));
        }

        let changes = self.own_effects().filter(|(_, effect)| effect.access != ObjectAccess::Reads).collect_vec();
        let kinds =
            changes.iter().map(|(_, effect)| kind_words(&effect.subject.kind, effect.carried_in.as_ref())).sorted();
        match uses.iter().any(|row| row.access != ObjectAccess::Reads) {
            _ if !changes.is_empty() => rows.note(format!("Set or removed on: {}.", and_list(kinds))),
            true => rows.note("No component was found to send an object in which it is set or removed."),
            false => rows.note("No code was found to set or remove it by its name."),
        }
        for (part, effect) in &changes {
            let label = format!("{} {} it", self.user(part), effect.access);
            effect.sent_at.iter().for_each(|at| rows.cite(Role::Sent, at.clone(), &label));
        }

        let subjects = self.own_effects().map(|(_, effect)| effect.subject.clone()).unique().collect_vec();
        let facts = self.parts.iter().map(|part| part.as_ref().map(|(facts, _)| facts)).collect_vec();
        rows.add_woken(self.checkout.profile(), &facts, &subjects);
        self.add_tests(&mut rows, uses);
        rows
    }

    fn add_tests(&self, rows: &mut MapBuilder, uses: &[UseRow]) {
        let in_tests =
            self.spellings.mentions.iter().filter(|mention| mention.is_test_code && self.is_the_key(mention, uses));
        for mention in in_tests.sorted_by_key(|mention| &mention.at).unique_by(|mention| mention.at.path()) {
            let is_e2e = mention.at.path().is_under(self.checkout.profile().test_folder);
            rows.cite(
                if is_e2e { Role::E2eTest } else { Role::UnitTest },
                mention.at.clone(),
                format!("names the {}", self.what),
            );
        }
    }

    /// A key that is built at run time may be this one, if it goes to the same kind.
    fn note_gaps(&self) {
        let kinds: BTreeSet<_> = self.own_effects().map(|(_, effect)| &effect.subject.kind).collect();
        let unnamed = self.effects().map(|(_, effect)| effect).filter(|effect| {
            effect.subject.what == self.what && (effect.subject.kind.is_any() || kinds.contains(&effect.subject.kind))
        });
        self.checkout.note(unnamed.filter_map(EffectFact::gap));

        for (facts, _) in self.parts.iter().map(|part| &part.found) {
            self.checkout.note(facts.gaps.iter().chain(facts.blind_spot(FactKind::Effect)).cloned());
        }
    }

    fn unknown(&self, component: Option<&str>) -> Error {
        let text = &self.spellings.text;
        let other_sort =
            self.effects().find(|(_, effect)| self.is_of_key(effect)).map(|(_, effect)| effect.subject.what);
        let known = self
            .effects()
            .map(|(_, effect)| &effect.subject)
            .filter(|subject| subject.what == self.what && subject.name != ANY_NAME);

        let help = match other_sort {
            Some(what) => {
                format!("`{}` shows the {what} of that name", shell_line(["karmap", "trace", &what.to_string(), text]))
            }
            None => {
                did_you_mean(text, known.map(|subject| subject.name.as_str()).sorted())
                    + "`karmap effects` lists those that the components use"
            }
        };
        Error::unknown_without_history(self.what.noun(), text, component, help)
    }
}
