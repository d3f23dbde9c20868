//! The namespace and the name that a request gives, as far as its arguments show them.

use itertools::Itertools;

use crate::model::controller::run::Run;
use crate::model::install::{Extent, Objects};
use crate::program::{Machine, Shape, Term, Text, Value};

const NAME_FIELD: &str = "metadata.name";

impl Objects {
    /// One object that is chosen at run time.
    pub(super) fn one() -> Self {
        Self { namespace: Extent::one(), name: Extent::one() }
    }

    pub(super) fn unknown() -> Self {
        Self { namespace: Extent::Unknown, name: Extent::Unknown }
    }

    /// For `create`, whose name is in the body, where the authorizer does not look.
    pub(super) fn unnamed(&self) -> Self {
        Self { namespace: self.namespace.clone(), name: Extent::All }
    }
}

/// Each text that a value may be. One that is only a possible value stands for any.
fn texts<'a>(machine: &Machine<'a>, value: Value<'a>) -> Vec<&'a str> {
    let each = value.alternatives(machine.arena).map(|one| match one.shape {
        Shape::Foreign(term) => namespace_constant(term).unwrap_or(Text::GAP),
        Shape::Str(text) if one.is_certain => text.text,
        Shape::Zero if one.is_certain => "",
        _ => Text::GAP,
    });
    each.sorted().dedup().collect()
}

fn namespace_constant(term: &Term) -> Option<&'static str> {
    let is_declared_there = matches!(term.package, "k8s.io/api/core/v1" | "k8s.io/apimachinery/pkg/apis/meta/v1");
    match term.name {
        _ if !is_declared_there || term.receiver.is_some() => None,
        "NamespaceAll" | "NamespaceNone" => Some(""),
        "NamespaceDefault" => Some("default"),
        "NamespaceSystem" => Some("kube-system"),
        "NamespacePublic" => Some("kube-public"),
        "NamespaceNodeLease" => Some("kube-node-lease"),
        _ => None,
    }
}

/// The namespace or the name of one object, which cannot be empty.
pub fn one_text<'a>(machine: &Machine<'a>, value: Value<'a>) -> Extent {
    match texts(machine, value) {
        all if all.contains(&"") || all.contains(&Text::GAP) => Extent::one(),
        all => Extent::Among(all.into_iter().map(str::to_owned).collect()),
    }
}

/// The namespace of a collection, where an empty one means all.
pub fn namespaces<'a>(machine: &Machine<'a>, values: impl IntoIterator<Item = Value<'a>>) -> Extent {
    match values.into_iter().flat_map(|value| texts(machine, value)).collect_vec() {
        all if all.is_empty() || all.contains(&"") => Extent::All,
        all if all.contains(&Text::GAP) => Extent::Unknown,
        all => Extent::Among(all.into_iter().map(str::to_owned).collect()),
    }
}

/// What a `types.NamespacedName` names.
pub fn of_key<'a>(run: &Run<'_, 'a>, key: Value<'a>) -> Objects {
    match key.term() {
        Some(term) if term.name == "ObjectKeyFromObject" => of_object(run, term.arg(0)),
        _ => named_by(run.machine, key),
    }
}

/// What the literal of an API object names, unless the code has named the object anew since.
pub fn of_object<'a>(run: &Run<'_, 'a>, object: Value<'a>) -> Objects {
    let target = run.machine.pointee(object);
    let Some(metadata) = target.field("ObjectMeta") else { return Objects::one() };
    let objects = named_by(run.machine, metadata);
    if objects == Objects::one() {
        return objects;
    }

    let is_assigned = target.field("Name").or(target.field("Namespace")).is_some();
    let mut setters =
        run.record.library_calls.iter().filter(|call| matches!(call.term.name, "SetName" | "SetNamespace"));
    let is_set = setters.any(|call| call.term.receiver.is_some_and(|receiver| receiver.is_same(object)));
    if is_assigned || is_set || run.record.origin_of(metadata).is_none() { Objects::one() } else { objects }
}

fn named_by<'a>(machine: &Machine<'a>, holder: Value<'a>) -> Objects {
    let [namespace, name] =
        ["Namespace", "Name"].map(|key| holder.field(key).map_or_else(Extent::one, |text| one_text(machine, text)));
    Objects { namespace, name }
}

/// The name that a list or a watch gives by the `FieldSelector` of its options.
pub fn selected_by_options<'a>(machine: &Machine<'a>, options: Value<'a>) -> Extent {
    let options = machine.pointee(options);
    match (options.shape, options.field("FieldSelector")) {
        (_, Some(selector)) => selected_by(machine, selector),
        (Shape::Struct(_) | Shape::Zero, None) => Extent::All,
        _ => Extent::Unknown,
    }
}

/// The name that a field selector asks for, be it a text or a `fields.Selector`.
pub fn selected_by<'a>(machine: &Machine<'a>, selector: Value<'a>) -> Extent {
    if let Some(made) = selector.term().map(Term::root) {
        return match (made.name, made.arg(0).as_str()) {
            ("OneTermEqualSelector", Some(NAME_FIELD)) => one_text(machine, made.arg(1)),
            ("OneTermEqualSelector", Some(_)) | ("Everything", _) => Extent::All,
            _ => Extent::Unknown,
        };
    }

    let [text] = texts(machine, selector)[..] else { return Extent::Unknown };
    let terms = text.split(',').filter(|term| !term.is_empty()).map(|term| term.split_once('=').unwrap_or((term, "")));
    match terms.clone().find(|(field, _)| *field == NAME_FIELD) {
        Some((_, name)) => Extent::Among(vec![name.trim_start_matches('=').to_owned()]),
        None if terms.clone().any(|(field, _)| field.contains(Text::GAP)) => Extent::Unknown,
        None => Extent::All,
    }
}
