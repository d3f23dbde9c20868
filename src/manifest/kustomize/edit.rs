//! Changes to a tree, in which what is written anew has the place that asked for it.

use super::Cited;
use crate::manifest::yaml::NESTING_LIMIT;
use crate::manifest::{Content, Field};
use crate::source::Citation;

/// In bytes of text, and one more for each node. An API server stores no larger object.
const COPY_LIMIT: usize = 1 << 20;

impl Cited {
    pub(super) fn null(at: &Citation) -> Self {
        Self { at: at.clone(), content: Content::Null }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    /// The same text as a string, whatever it looks like.
    pub(super) fn to_string_node(&self) -> Self {
        Self::scalar(self.at.clone(), self.as_str().unwrap_or_default(), false)
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        self.get(&[key]).and_then(Self::as_bool) == Some(true)
    }

    pub fn value_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.fields_mut()?.get_mut(key).map(|field| &mut field.value)
    }

    pub fn items_mut(&mut self) -> &mut [Self] {
        if let Content::List(items) = &mut self.content { items } else { &mut [] }
    }

    /// The value under `key`, which is null if it is new. A null becomes a map on the way.
    pub(super) fn entry(&mut self, key: &str, at: &Citation) -> Option<&mut Self> {
        if self.is_null() {
            self.content = Content::Map(Default::default());
        }

        let new = || Field { key_at: at.clone(), value: Self::null(at) };
        Some(&mut self.fields_mut()?.entry(key.to_owned()).or_insert_with(new).value)
    }

    pub(super) fn set(&mut self, keys: &[&str], value: Self) {
        if let Some(place) = keys.iter().try_fold(self, |node, key| node.entry(key, &value.at)) {
            *place = value;
        }
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Self> {
        self.fields_mut()?.shift_remove(key).map(|field| field.value)
    }

    /// Gives a scalar other text, and leaves it its place.
    pub(super) fn rewrite(&mut self, text: impl Into<String>) {
        *self = Self::scalar(self.at.clone(), text, false);
    }

    /// Whether a copy may be put this deep into an object. Copies of copies would otherwise grow without end.
    pub(super) fn may_be_copied(&self, depth: usize) -> bool {
        self.weight(depth).is_some_and(|weight| weight <= COPY_LIMIT)
    }

    fn weight(&self, depth: usize) -> Option<usize> {
        let parts = self.fields(&[]).map(|(_, field)| &field.value).chain(self.items(&[]));
        let own = (depth <= NESTING_LIMIT).then(|| 1 + self.as_str().map_or(0, str::len));
        parts.map(|part| part.weight(depth + 1)).chain([own]).sum()
    }
}
