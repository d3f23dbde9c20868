//! A place in an object, as JSON has it.

use std::hash::{Hash, Hasher};

use bumpalo::Bump;
use itertools::Itertools;

use crate::model::facts::{ANY_NAME, EffectTarget};
use crate::program::{Site, Text};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ObjectPath<'a>(pub(super) &'a [JsonStep<'a>]);

#[derive(Clone, Copy)]
pub enum JsonStep<'a> {
    Field(&'a str),
    /// An entry of a map, or a finalizer, condition or taint.
    Key(&'a KeyText<'a>),
    /// Any element of a list, or an entry whose key is not known.
    Any,
    /// What follows is in an object that is held here as JSON, as a Work holds its manifests.
    Encoded,
}

#[derive(Clone, Copy)]
pub struct KeyText<'a> {
    /// It may have gaps.
    pub text: &'a str,
    pub named_at: Site<'a>,
}

/// What a path names.
pub struct PathSubject<'a> {
    pub what: EffectTarget,
    /// A field's dotted path or a key's text, with `*` for what is not known.
    pub name: String,
    /// Where the code names the key.
    pub named_at: Option<Site<'a>>,
    /// Whether it is in an object that this one holds as JSON.
    pub is_in_payload: bool,
}

impl<'a> JsonStep<'a> {
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Field(name) | Self::Key(&KeyText { text: name, .. }) => Some(name),
            Self::Any | Self::Encoded => None,
        }
    }

    /// Whether the two may be the same place.
    fn may_be(self, other: Self) -> bool {
        matches!((self, other), (Self::Any, Self::Key(_)) | (Self::Key(_), Self::Any)) || self.is_spelt_as(other)
    }

    fn is_spelt_as(self, other: Self) -> bool {
        self.name() == other.name() && matches!(self, Self::Encoded) == matches!(other, Self::Encoded)
    }

    fn named_at(self) -> Option<Site<'a>> {
        if let Self::Key(key) = self { Some(key.named_at) } else { None }
    }
}

impl PartialEq for JsonStep<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_spelt_as(*other) && self.named_at() == other.named_at()
    }
}

impl Eq for JsonStep<'_> {}

impl Hash for JsonStep<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl<'a> ObjectPath<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn then(self, arena: &'a Bump, steps: &[JsonStep<'a>]) -> Self {
        if steps.is_empty() {
            return self;
        }
        let step = |index: usize| *self.0.get(index).unwrap_or_else(|| &steps[index - self.0.len()]);
        Self(arena.alloc_slice_fill_with(self.0.len() + steps.len(), step))
    }

    pub(super) fn last(self) -> Option<JsonStep<'a>> {
        self.0.last().copied()
    }

    pub(super) fn parent(self) -> Self {
        Self(self.0.split_last().map_or(&[], |(_, before)| before))
    }

    /// What each has beyond the other, unless they part.
    pub(super) fn overlap(self, other: Self) -> Option<(Self, Self)> {
        let shared = self.0.len().min(other.0.len());
        let agree = self.0.iter().zip(other.0).all(|(a, b)| a.may_be(*b));
        agree.then_some((Self(&self.0[shared..]), Self(&other.0[shared..])))
    }

    pub fn is_same_place(self, other: Self) -> bool {
        self.0.len() == other.0.len() && self.overlap(other).is_some()
    }

    pub fn is_under(self, top_field: &str) -> bool {
        self.0.first().and_then(|step| step.name()) == Some(top_field)
    }

    /// The object itself, or its `metadata`, `spec` or `status`. An assignment to one is told by the fields in it.
    pub fn is_section(self) -> bool {
        self.is_empty() || self.0.len() == 1 && ["metadata", "spec", "status"].iter().any(|top| self.is_under(top))
    }

    /// The first collection on the way whose members go by a key, and the steps after it. These are conventions of the API.
    pub(super) fn keyed(self) -> Option<(EffectTarget, &'a [JsonStep<'a>])> {
        let mut owner = None;
        for (position, step) in self.0.iter().enumerate() {
            let what = match (owner, step.name()) {
                (Some("metadata"), Some("labels")) => Some(EffectTarget::Label),
                (Some("metadata"), Some("annotations")) => Some(EffectTarget::Annotation),
                (Some("metadata"), Some("finalizers")) => Some(EffectTarget::Finalizer),
                (Some("status"), Some("conditions")) => Some(EffectTarget::Condition),
                (Some("spec"), Some("taints")) => Some(EffectTarget::Taint),
                _ => None,
            };
            if let Some(what) = what {
                return Some((what, &self.0[position + 1..]));
            }
            owner = step.name();
        }
        None
    }

    /// The path of the member whose key would be a text at this one: a finalizer itself, a condition's type, a taint's key.
    pub(super) fn member_named_here(self) -> Option<Self> {
        match self.keyed()? {
            (EffectTarget::Finalizer, [JsonStep::Any]) => Some(self),
            (EffectTarget::Condition, [JsonStep::Any, field]) if field.name() == Some("type") => Some(self.parent()),
            (EffectTarget::Taint, [JsonStep::Any, field]) if field.name() == Some("key") => Some(self.parent()),
            _ => None,
        }
    }

    pub(super) fn with_key(self, arena: &'a Bump, key: &'a KeyText<'a>) -> Self {
        self.parent().then(arena, &[JsonStep::Key(key)])
    }

    /// The label, annotation, finalizer, condition or taint that it leads to or into. A whole collection stands for any.
    pub fn key(self) -> Option<PathSubject<'a>> {
        let (what, rest) = self.keyed()?;
        let key = if let Some(JsonStep::Key(key)) = rest.first() { Some(key) } else { None };

        Some(PathSubject {
            what,
            name: key.map_or(ANY_NAME.to_owned(), |key| key.text.replace(Text::GAP, ANY_NAME)),
            named_at: key.map(|key| key.named_at),
            is_in_payload: self.0[..self.0.len() - rest.len()].contains(&JsonStep::Encoded),
        })
    }

    pub fn is_collection_of_keys(self) -> bool {
        matches!(self.keyed(), Some((_, [])))
    }

    /// Whether what is at this path decides which keys a collection has.
    pub fn hides_keys(self) -> bool {
        matches!(self.keyed(), Some((_, [] | [JsonStep::Any]))) || self.member_named_here().is_some()
    }

    /// [`Self::field`], unless the path leads into a key's member or a payload, which are told of otherwise.
    pub fn own_field(self) -> Option<PathSubject<'a>> {
        let is_inside =
            matches!(self.keyed(), Some((_, [_, _, ..] | [JsonStep::Key(_)]))) || self.0.contains(&JsonStep::Encoded);
        self.field().filter(|_| !is_inside)
    }

    /// The field that it leads to, or the list of conditions or taints that it leads into. `None` for keys of the metadata.
    pub fn field(self) -> Option<PathSubject<'a>> {
        let inside = match self.keyed() {
            _ if self.0.contains(&JsonStep::Encoded) => 0,
            Some((EffectTarget::Condition | EffectTarget::Taint, rest)) => rest.len(),
            Some(_) => return None,
            None => 0,
        };

        // In a typed object a key is data. An unstructured one has only keys, and those are its fields.
        let is_typed = matches!(self.0.first(), Some(JsonStep::Field(_)));
        let steps = self.0[..self.0.len() - inside].iter().take_while(|step| **step != JsonStep::Encoded);
        let names = steps.filter(|step| !is_typed || matches!(step, JsonStep::Field(_))).filter_map(|step| step.name());
        let name = names.collect_vec().join(".").replace(Text::GAP, ANY_NAME);

        let name = if name.is_empty() { ANY_NAME.to_owned() } else { name };
        Some(PathSubject { what: EffectTarget::Field, name, named_at: None, is_in_payload: false })
    }
}
