//! What code reads, writes and removes in API objects.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::api::{ApiCall, Resource};
use crate::model::controller::run::Run;
use crate::model::object::{ContentChange, ObjectEdit, ObjectFlow, ObjectRead, ObjectSource, PathSubject, Sending};
use crate::model::schema::ObjectAccess;
use crate::source::{Citation, Unresolved};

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
    /// Also gives the first place where an object was lost track of.
    pub(super) fn gather<'a>(run: &mut Run<'_, 'a>, calls: &[ApiCall<'a>]) -> (Vec<Self>, Option<Unresolved>) {
        let mut flow = ObjectFlow::new(run.machine, &run.graph, &run.record.object_events);
        let (sendings, reads) = (flow.sendings(calls, &run.record.library_calls), flow.reads());
        let loss = flow.losses().next().map(|at| {
            Unresolved::new(at.site.cite(), "this is called for too many objects, so its effects on some are left out")
        });

        let mut all = EffectList::default();
        sendings.iter().for_each(|sending| all.add_sending(run, sending));
        all.add_reads(&reads);
        (all.0.into_values().collect(), loss)
    }

    /// What an answer lacks because a change could not be named.
    pub fn gap(&self) -> Option<Unresolved> {
        let EffectSubject { kind, what, name } = &self.subject;
        let object = if kind.is_any() { "an object".to_owned() } else { format!("a {kind}") };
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

                let fact = self.add(access, EffectSubject::new(&sending.kind, subject), at);
                fact.sent_at.extend(lines.iter().map(|line| line.site.cite()));
                fact.copied_from.extend(copied_from.into_iter().flatten().cloned());
            }
        }
    }

    /// Taking a struct is no read of all its fields, where the code goes on to pick some of them.
    fn add_reads(&mut self, reads: &[ObjectRead]) {
        let named = reads.iter().flat_map(|read| read_by(&read.source).map(move |found| (read, found))).collect_vec();
        let holders: BTreeSet<_> = named
            .iter()
            .filter(|(_, (subject, _))| subject.what == EffectTarget::Field)
            .flat_map(|(_, (subject, _))| {
                subject.name.match_indices('.').map(|(dot, _)| (&subject.kind, &subject.name[..dot]))
            })
            .collect();

        for (read, (subject, named_at)) in &named {
            let is_holder = read.source.path.is_section() || holders.contains(&(&subject.kind, &*subject.name));
            if read.is_compared || subject.what != EffectTarget::Field || !is_holder || read.is_collection {
                self.add(ObjectAccess::Reads, subject.clone(), named_at.clone().unwrap_or_else(|| read.at.site.cite()));
            }
        }
    }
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
        ObjectEdit::Removes if key.is_some() => Vec::from_iter(key),
        ObjectEdit::Removes => Vec::from_iter(path.own_field()),
        ObjectEdit::Copies(source) if change.site.is_none() || is_unchanged(source) => Vec::new(),
        ObjectEdit::Copies(_) | ObjectEdit::Obscures if path.is_section() => Vec::from_iter(path.field()),
        ObjectEdit::Copies(_) | ObjectEdit::Obscures => {
            Vec::from_iter(key.filter(|key| path.hides_keys() && !key.is_in_payload))
        }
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

/// The field and the key that are read, and where the key is named.
fn read_by(source: &ObjectSource) -> impl Iterator<Item = (EffectSubject, Option<Citation>)> + use<> {
    let kind = source.kind.clone().unwrap_or_else(ObjectKind::any);
    let key = source.path.key().filter(|key| key.named_at.is_some());
    let field = source.path.field().filter(|field| field.name != ANY_NAME && source.within.is_none());

    let found = key.into_iter().chain(field).map(|subject| (subject.named_at.map(|site| site.cite()), subject));
    found.map(|(at, subject)| (EffectSubject::new(&kind, subject), at)).collect_vec().into_iter()
}

impl EffectSubject {
    pub(super) fn new(kind: &ObjectKind, subject: PathSubject) -> Self {
        let kind = if subject.is_in_payload { ObjectKind::any() } else { kind.clone() };
        Self { kind, what: subject.what, name: subject.name }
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

impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Display for EffectTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "field",
            Self::Label => "label",
            Self::Annotation => "annotation",
            Self::Finalizer => "finalizer",
            Self::Condition => "condition",
            Self::Taint => "taint",
        })
    }
}
