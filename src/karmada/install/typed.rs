//! Typed Go objects as manifests.

use std::hash::BuildHasher;
use std::ptr;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::library;
use crate::golang::{self, ExprKind};
use crate::manifest::{Content, Field, Manifest, Node, Object, pod_spec};
use crate::program::{Construction, Form, Item, Machine, Shape, Site, Text, Type, Value};
use crate::source::{Citation, Unresolved};

/// Ends a walk through values that point at each other.
const DEPTH_LIMIT: usize = 24;
/// How many nodes one object may have. Values share their parts, so a short program can describe a huge one.
const NODE_LIMIT: usize = 50_000;
/// The lists in which an item is looked for, and may be called absent. An open one ends in a placeholder.
const SEARCHED: [&str; 12] = [
    "Rules",
    "Verbs",
    "APIGroups",
    "Resources",
    "ResourceNames",
    "Subjects",
    "Command",
    "Args",
    "Env",
    "Ports",
    "Volumes",
    "VolumeMounts",
];

pub struct Translator<'m, 'a> {
    pub machine: &'m Machine<'a>,
    /// The struct literals, by their fields and, for those that were changed since, by their written type.
    literals: FxHashMap<*const (), &'m Construction<'a>>,
}

/// The state of the walk through one object.
#[derive(Default)]
pub struct Translation {
    pub unresolved: Vec<Unresolved>,
    nodes: usize,
    depth: usize,
}

impl<'m, 'a> Translator<'m, 'a> {
    pub fn new(machine: &'m Machine<'a>) -> Self {
        let literals =
            machine.record.constructions.iter().flat_map(|made| keys(made.value).map(move |key| (key, made)));
        Self { machine, literals: literals.collect() }
    }

    /// The objects that the run left in variables, each as it stood last.
    pub fn objects(&self) -> impl Iterator<Item = Manifest> {
        let mut latest = IndexMap::<_, Value>::new();
        let variables = self.machine.variables().iter().flat_map(|value| value.alternatives(self.machine.arena));
        for value in variables.filter(|value| self.kind_of(*value).is_some()) {
            let name = value.field("ObjectMeta").unwrap_or(value).field("Name").map(|name| self.text(name));
            let kept = latest.entry((value.site(), name)).or_insert(value);
            // An object that was passed by value may have been added to since.
            if value.fields().len() >= kept.fields().len() {
                *kept = value;
            }
        }

        latest.into_values().filter_map(|value| self.object(value))
    }

    fn kind_of(&self, value: Value<'a>) -> Option<&'a str> {
        value.fields().first()?;
        let Type::Written(ty, _) = value.ty else { return None };
        let kind = ty.last_name()?;
        // An object that is filled in field by field has no `ObjectMeta` to be known by.
        let is_object = value.field("ObjectMeta").is_some() && !kind.ends_with("Spec") || library::RBAC.contains(&kind);
        (is_object && library::is_api(self.machine.names.type_name(value.ty)?.0)).then_some(kind)
    }

    fn object(&self, value: Value<'a>) -> Option<Manifest> {
        let (at, mut translation) = (value.site()?.cite(), Translation::default());
        let mut node = self.node(value, &at, &mut translation);
        if let Some(fields) = node.fields_mut() {
            gather_metadata(fields, &at);
            let kind = Node::scalar(at.clone(), self.kind_of(value)?, false);
            fields.insert("kind".to_owned(), Field { key_at: at, value: kind });
        }

        for container in pod_spec(&node).into_iter().flat_map(|pod| pod.items(&["containers"])) {
            if let Some(placeholder) = container.get(&["command"]).filter(|list| list.as_str().is_some()) {
                translation.note(&placeholder.at, "the command of this container is not known");
            }
        }

        let objects = vec![Object { node, held_by: Vec::new() }];
        Some(Manifest { objects, caveats: translation.unresolved, ..Manifest::default() })
    }

    /// `at` is where the value is put in its place.
    pub fn node(&self, value: Value<'a>, at: &Citation, translation: &mut Translation) -> Node<Citation> {
        translation.nodes += 1;
        if translation.depth == DEPTH_LIMIT || translation.nodes > NODE_LIMIT {
            if translation.nodes <= NODE_LIMIT + 1 {
                translation.note(at, format!("an object is read to {DEPTH_LIMIT} levels and {NODE_LIMIT} values"));
            }
            return Node::scalar(at.clone(), Text::GAP, false);
        }

        translation.depth += 1;
        let value = self.plain(value);
        let content = match value.shape {
            Shape::Zero => Content::Null,
            Shape::Struct(_) => self.fields(value, at, translation),
            Shape::Items(_) => {
                Content::List(self.machine.items(value).iter().map(|item| self.item(item, translation)).collect())
            }
            Shape::Map(_) => {
                let entries = self.machine.items(value).iter().filter_map(|item| self.entry(item, translation));
                Content::Map(Arc::new(entries.collect()))
            }
            shape => {
                Node::scalar(at.clone(), self.text(value), matches!(shape, Shape::Int(_) | Shape::Bool(_))).content
            }
        };
        translation.depth -= 1;

        Node { at: at.clone(), content }
    }

    fn entry(&self, item: &Item<'a>, translation: &mut Translation) -> Option<(String, Field<Citation>)> {
        Some((self.text(*item.key?), Field { key_at: item.site.cite(), value: self.item(item, translation) }))
    }

    fn item(&self, item: &Item<'a>, translation: &mut Translation) -> Node<Citation> {
        let node = self.node(item.value, &item.site.cite(), translation);
        if !item.is_sure && item.key.is_none() {
            let what = node.as_str().map_or("this item".to_owned(), |text| format!("`{text}`"));
            translation.note(&node.at, format!("{what} is added only on some paths"));
        }
        node
    }

    fn fields(&self, value: Value<'a>, at: &Citation, translation: &mut Translation) -> Content<Citation> {
        let literal = keys(value).find_map(|key| self.literals.get(&key));

        let mut fields = IndexMap::default();
        for &(name, part) in value.fields() {
            let written = literal.and_then(|literal| key_site(literal, name));
            let is_open =
                !part.is_certain || part.as_items().is_some_and(|items| items.iter().any(|item| item.is_open));
            if is_open && matches!((name, part.shape), ("Command" | "Args" | "Rules", Shape::Items(_))) {
                let at = written.map_or_else(|| at.clone(), |site| site.cite());
                translation.note(&at, format!("`{name}` may have further items"));
            }

            let key_at = written.or(part.site()).map_or_else(|| at.clone(), |site| site.cite());
            let mut node = self.node(part, &key_at, translation);
            if let (Content::List(items), true) = (&mut node.content, is_open && SEARCHED.contains(&name)) {
                items.push(Node::scalar(key_at.clone(), Text::GAP, false));
            }

            match node {
                Node { content: Content::Map(inner), .. } if library::INLINE.contains(&name) => {
                    fields.extend(Arc::unwrap_or_clone(inner))
                }
                value => _ = fields.insert(library::key_of(name), Field { key_at, value }),
            }
        }
        Content::Map(fields.into())
    }

    /// The value behind pointers, conversions and `IntOrString`. Of nil or one other thing, that thing.
    fn plain(&self, mut value: Value<'a>) -> Value<'a> {
        for _ in 0..DEPTH_LIMIT {
            let inner = match value.shape {
                Shape::Pointer(_) => Some(self.machine.pointee(value)),
                Shape::Foreign(term) => library::converted(term),
                Shape::Struct(_) => value.field("IntVal").or(value.field("StrVal")),
                Shape::OneOf(all) => all
                    .iter()
                    .copied()
                    .filter(|one| !one.is_nil())
                    .exactly_one()
                    .ok()
                    .filter(|one| one.as_text().is_none())
                    .copied(),
                _ => None,
            };
            let Some(inner) = inner else { break };
            value = inner;
        }
        value
    }

    /// A scalar as text, with a gap for whatever is not known or differs between its alternatives.
    pub fn text(&self, value: Value<'a>) -> String {
        value.alternatives(self.machine.arena).map(|one| self.scalar(one)).reduce(either).unwrap_or_default()
    }

    fn scalar(&self, value: Value<'a>) -> String {
        let value = self.plain(value);
        match value.shape {
            Shape::Str(text) => text.text.to_owned(),
            Shape::Int(number) => number.to_string(),
            Shape::Bool(truth) => truth.to_string(),
            Shape::Zero => String::new(),
            _ => value.term().and_then(library::constant).unwrap_or_else(|| Text::GAP.to_owned()),
        }
    }

    /// The known fields of a struct, or entries of a map, as a template sees them.
    pub fn data(&self, value: Value<'a>) -> Json {
        let value = self.plain(value);
        if let (Shape::Struct(_), Form::Struct(declared, _)) = (value.shape, self.machine.names.underlying(value.ty)) {
            return declared.iter().filter_map(|field| Some((&*field.name, self.field_datum(value, field)?))).collect();
        }

        let entries = self.machine.items(value).iter();
        entries.filter_map(|item| Some((item.key?.as_str()?, self.datum(item.value)?))).collect()
    }

    /// A field that is not set has its type's zero value.
    fn field_datum(&self, owner: Value<'a>, field: &golang::MemberDecl) -> Option<Json> {
        match (owner.field(&field.name).filter(|set| !set.is_nil()), field.ty.identifier()) {
            (Some(set), _) => self.datum(set),
            (None, Some("bool")) => Some(false.into()),
            (None, Some(name)) if name.contains("int") => Some(0.into()),
            (None, _) => Some("".into()),
        }
    }

    fn datum(&self, value: Value<'a>) -> Option<Json> {
        match self.plain(value).shape {
            Shape::Int(number) => Some(number.into()),
            Shape::Bool(truth) => Some(truth.into()),
            _ => Some(self.text(value)).filter(|text| text != Text::GAP).map(Into::into),
        }
    }
}

impl Translation {
    pub fn note(&mut self, at: &Citation, what: impl Into<String>) {
        self.unresolved.push(Unresolved::new(at.clone(), what));
    }
}

/// Moves the fields that an object has from its embedded `ObjectMeta` under `metadata`.
fn gather_metadata(fields: &mut IndexMap<String, Field<Citation>, impl BuildHasher>, at: &Citation) {
    let promoted = fields.extract_if(.., |key, _| library::METADATA.contains(&&**key)).collect_vec();

    let empty = Node { at: at.clone(), content: Content::Map(Arc::default()) };
    let metadata = fields.entry("metadata".to_owned()).or_insert(Field { key_at: at.clone(), value: empty });
    if let Some(metadata) = metadata.value.fields_mut() {
        metadata.extend(promoted);
    }
}

/// What tells a struct's literal: its fields while they are unchanged, and its type where that is written.
fn keys(value: Value) -> impl Iterator<Item = *const ()> + use<> {
    let by_type = if let Type::Written(ty, _) = value.ty { Some(ptr::from_ref(ty).cast()) } else { None };
    value.fields().first().map(|first| ptr::from_ref(first).cast()).into_iter().chain(by_type)
}

/// Where a struct's literal names a field.
fn key_site<'a>(made: &Construction<'a>, field: &str) -> Option<Site<'a>> {
    let ExprKind::Composite { elements, .. } = &made.literal.kind else { return None };
    let key = elements.iter().filter_map(|element| element.key.as_ref()).find(|key| key.identifier() == Some(field))?;
    Some(made.site.file.site(key.span.line))
}

/// The words that two texts start and end with, around a gap.
fn either(a: String, b: String) -> String {
    if a == b {
        return a;
    }

    let words = |text| str::split_inclusive(text, ['-', '=', '/', ':', ',']).collect_vec();
    let (a, b) = (words(&a), words(&b));
    let is_shared = |(a, b): &(&&str, &&str)| a == b && !a.contains(Text::GAP);
    let start = a.iter().zip(&b).take_while(is_shared).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_shared).count();

    let (head, tail) = (a[..start].concat(), a[a.len() - end..].concat());
    let separator = a[..a.len() - end].last().filter(|_| end > 0).and_then(|word| word.chars().last());
    format!("{head}{}{}{tail}", Text::GAP, String::from_iter(separator))
}

#[cfg(test)]
mod tests {
    #[test]
    fn alternatives_keep_what_they_share() {
        let either = |a: &str, b: &str| super::either(a.into(), b.into());
        assert_eq!(either("--mode=fast", "--mode=slow"), "--mode={{…}}");
        assert_eq!(either("{{…}}-search-config", "{{…}}-x-search-config"), "{{…}}-search-config");
        assert_eq!(either("", "a"), "{{…}}");
    }
}
