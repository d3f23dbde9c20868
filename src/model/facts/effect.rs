//! What code reads, writes and removes in API objects.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hazards::ObjectHazards;
use crate::model::api::{ApiCall, Resource};
use crate::model::controller::run::Run;
use crate::model::object::{ContentChange, ObjectEdit, ObjectFlow, ObjectRead, ObjectSource, PathSubject, Sending};
use crate::model::schema::ObjectAccess;
use crate::source::{Citation, Unresolved};
use crate::wording::with_article;

/// Stands for a kind, a name, or a part of a name, that is chosen at run time.
pub const ANY_NAME: &str = "*";

#[derive(Clone, Serialize, Deserialize)]
pub struct EffectFact {
    pub access: ObjectAccess,
    pub subject: EffectSubject,
    /// The line that names the field or the key.
    pub at: Citation,
    /// For a change, the last lines of the part's own code on the ways to the calls that send it.
    pub sent_at: BTreeSet<Citation>,
    /// The kind that is sent, where the key is one of an object that it holds as JSON, as a Work holds its manifests.
    pub carried_in: Option<ObjectKind>,
    /// The fields of other objects that a written value is taken from.
    pub copied_from: BTreeSet<EffectSubject>,
}

/// A field or a key of some kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EffectSubject {
    pub kind: ObjectKind,
    pub what: EffectTarget,
    /// A field's JSON path without list indexes, or a key's text.
    pub name: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectKind {
    pub name: String,
    pub group: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EffectTarget {
    Field,
    Label,
    Annotation,
    Finalizer,
    Condition,
    Taint,
}

/// Each effect once for each line.
#[derive(Default)]
struct EffectList(IndexMap<(ObjectAccess, EffectSubject, Citation), EffectFact, FxBuildHasher>);

impl EffectFact {
    /// Also gives the writes that may lose something, and the first place where an object was lost track of.
    pub(super) fn gather<'a>(
        run: &mut Run<'_, 'a>,
        calls: &[ApiCall<'a>],
    ) -> (Vec<Self>, ObjectHazards, Option<Unresolved>) {
        if !run.machine.follows_objects {
            return Default::default();
        }

        let mut flow = ObjectFlow::new(run.machine, &run.graph, &run.record.object_events);
        let sendings = flow.sendings(calls, run.record);
        let mut reads = flow.reads();
        reads.extend(flow.selected_labels(calls, &run.record.library_calls));
        let hazards = ObjectHazards::gather(&mut flow, calls, &run.record.library_calls);
        let loss = flow.loss().map(|at| {
            Unresolved::new(at.site.cite(), "objects go too many ways from here, so the effects on some are left out")
        });

        let mut all = EffectList::default();
        sendings.iter().for_each(|sending| all.add_sending(run, sending));
        for (subject, at) in subjects_read(reads.iter()) {
            all.add(ObjectAccess::Reads, subject, at);
        }
        (all.0.into_values().collect(), hazards, loss)
    }

    /// What an answer lacks because a change could not be named.
    pub fn gap(&self) -> Option<Unresolved> {
        let EffectSubject { kind, what, name } = &self.subject;
        let object = if kind.is_any() { "an object".to_owned() } else { format!("{kind:#}") };
        let done = if self.access == ObjectAccess::Removes { "removed from" } else { "written to" };

        let is_gap = name == ANY_NAME && self.access != ObjectAccess::Reads;
        is_gap.then(|| {
            Unresolved::new(self.at.clone(), format!("which {what}s are {done} {object} here is decided at run time"))
        })
    }
}

impl EffectList {
    fn add(&mut self, access: ObjectAccess, subject: EffectSubject, at: Citation) -> &mut EffectFact {
        self.0.entry((access, subject, at)).or_insert_with_key(|(_, subject, at)| EffectFact {
            access,
            subject: subject.clone(),
            at: at.clone(),
            sent_at: BTreeSet::new(),
            carried_in: None,
            copied_from: BTreeSet::new(),
        })
    }

    fn add_sending<'a>(&mut self, run: &Run<'_, 'a>, sending: &Sending<'a>) {
        let own_lines = if run.is_process() { Vec::new() } else { run.own_places_leading_to(sending.at) };
        let lines = if own_lines.is_empty() { vec![sending.at] } else { own_lines };
        let sources = sources_by_field(sending);

        for change in &sending.changes {
            let access =
                if matches!(change.edit, ObjectEdit::Removes) { ObjectAccess::Removes } else { ObjectAccess::Writes };
            for subject in changed_by(change, &sending.kind) {
                let at = subject.named_at.or(change.site).unwrap_or(sending.at.site).cite();
                let copied_from = sources.get(&subject.name).filter(|_| subject.what == EffectTarget::Field);

                let carried_in = subject.is_in_payload.then(|| sending.kind.clone());

                let fact = self.add(access, EffectSubject::new(&sending.kind, subject), at);
                fact.carried_in = carried_in;
                fact.sent_at.extend(lines.iter().map(|line| line.site.cite()));
                fact.copied_from.extend(copied_from.into_iter().flatten().cloned());
            }
        }
    }
}

/// Each with the line that names it. Taking a struct is no read of all its fields, where the code goes on to pick some.
pub(super) fn subjects_read<'r, 'a: 'r>(
    reads: impl Iterator<Item = &'r ObjectRead<'a>>,
) -> Vec<(EffectSubject, Citation)> {
    let named = reads.flat_map(|read| read_by(read).map(move |found| (read, found))).collect_vec();
    let mut holders = FxHashSet::default();
    for (_, (subject, _)) in named.iter().filter(|(_, (subject, _))| subject.what == EffectTarget::Field) {
        holders.extend(
            subject.name.match_indices('.').map(|(dot, _)| (subject.kind.clone(), subject.name[..dot].to_owned())),
        );
    }

    let is_only_a_holder = |read: &ObjectRead, subject: &EffectSubject| {
        subject.what == EffectTarget::Field
            && !read.is_compared
            && !read.is_collection
            && (read.source.path.is_section() || holders.contains(&(subject.kind.clone(), subject.name.clone())))
    };
    named.into_iter().filter(|(read, (subject, _))| !is_only_a_holder(read, subject)).map(|(_, found)| found).collect()
}

/// The field, the key, or both, that a change comes to.
fn changed_by<'a>(change: &ContentChange<'a>, kind: &ObjectKind) -> Vec<PathSubject<'a>> {
    let (path, key) = (change.path, change.path.key());
    let is_unchanged = |source: &ObjectSource<'a>| {
        source.path.is_same_place(path) && source.kind.as_ref().is_none_or(|own| own == kind || kind.is_any())
    };

    match &change.edit {
        ObjectEdit::Assigns if path.is_section() => Vec::new(),
        ObjectEdit::Assigns => key.filter(|key| key.named_at.is_some()).into_iter().chain(path.own_field()).collect(),
        ObjectEdit::Removes if key.is_some() => {
            Vec::from_iter(key.filter(|key| key.named_at.is_some() || !key.is_in_payload))
        }
        ObjectEdit::Removes => Vec::from_iter(path.own_field()),
        ObjectEdit::Copies(source) if change.site.is_none() || is_unchanged(source) => Vec::new(),
        ObjectEdit::Copies(_) | ObjectEdit::Obscures if path.is_section() => Vec::from_iter(path.field()),
        // An object that is carried as JSON brings its own keys along.
        ObjectEdit::Copies(_) => Vec::from_iter(key.filter(|key| path.hides_keys() && !key.is_in_payload)),
        ObjectEdit::Obscures => Vec::from_iter(key.filter(|_| path.hides_keys())),
    }
}

fn sources_by_field(sending: &Sending) -> FxHashMap<String, BTreeSet<EffectSubject>> {
    let mut all: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
    for change in &sending.changes {
        let ObjectEdit::Copies(source @ ObjectSource { kind: Some(kind), .. }) = &change.edit else { continue };
        let Some((to, from)) = change.path.own_field().zip(source.path.field()) else { continue };
        if (kind, &from.name) != (&sending.kind, &to.name) && from.name != ANY_NAME {
            all.entry(to.name).or_default().insert(EffectSubject::new(kind, from));
        }
    }
    all
}

/// The key and the field that are read. A whole map of labels counts only where it is compared.
fn read_by(read: &ObjectRead) -> impl Iterator<Item = (EffectSubject, Citation)> {
    let ObjectSource { kind, path, within, .. } = &read.source;
    let field = path.field().filter(|field| field.name != ANY_NAME && within.is_none());
    let key = path
        .key()
        .filter(|key| key.named_at.is_some() || read.is_compared && field.is_none() && path.is_collection_of_keys());

    key.into_iter().chain(field).map(|subject| {
        let at = subject.named_at.unwrap_or(read.at.site).cite();
        (EffectSubject::new(kind.as_ref().unwrap_or(&ObjectKind::any()), subject), at)
    })
}

impl EffectSubject {
    pub fn new(kind: &ObjectKind, subject: PathSubject) -> Self {
        let kind = if subject.is_in_payload { ObjectKind::any() } else { kind.clone() };
        Self { kind, what: subject.what, name: subject.name }
    }

    pub fn of_any_kind(self) -> Self {
        Self { kind: ObjectKind::any(), ..self }
    }

    /// The field right under `status` that it is, or is in.
    pub fn field_of_status(&self) -> Option<&str> {
        match self.what {
            EffectTarget::Field => self.name.strip_prefix("status.")?.split('.').next(),
            EffectTarget::Condition => Some("conditions"),
            _ => None,
        }
    }

    /// Whether a change to one may show in the other, whatever their kinds: one field holds the other, or the keys fit.
    pub fn overlaps(&self, other: &Self) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        match self.what {
            what if what != other.what => false,
            EffectTarget::Field => holds(&self.name, &other.name) || holds(&other.name, &self.name),
            _ => key_fits(&self.name, &other.name) || key_fits(&other.name, &self.name),
        }
    }
}

/// Whether `key` is one that `pattern` stands for.
pub fn key_fits(pattern: &str, key: &str) -> bool {
    match pattern.split_once(ANY_NAME) {
        None => pattern == key,
        Some((start, rest)) => {
            key.strip_prefix(start).is_some_and(|tail| tail.ends_with(rest.rsplit(ANY_NAME).next().unwrap_or_default()))
        }
    }
}

impl ObjectKind {
    pub fn any() -> Self {
        Self { name: ANY_NAME.to_owned(), group: ANY_NAME.to_owned() }
    }

    pub fn is_any(&self) -> bool {
        self.name == ANY_NAME
    }
}

impl From<&Resource> for ObjectKind {
    fn from(resource: &Resource) -> Self {
        Self { name: resource.kind.as_ref().unwrap_or(&resource.name).clone(), group: resource.group.clone() }
    }
}

/// `{:#}` puts "a" or "an" before it.
impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { f.write_str(&with_article(&self.name)) } else { f.write_str(&self.name) }
    }
}

impl EffectTarget {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Label => "label",
            Self::Annotation => "annotation",
            Self::Finalizer => "finalizer",
            Self::Condition => "condition",
            Self::Taint => "taint",
        }
    }
}

impl fmt::Display for EffectTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.noun())
    }
}
