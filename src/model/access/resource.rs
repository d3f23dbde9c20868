//! API resources, from Go types, clientset methods and group-version-resources.

use serde::{Deserialize, Serialize};

use crate::model::watch::Kind;
use crate::program::{Machine, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Resource {
    /// Empty for the core group.
    pub group: String,
    /// In the plural, as a role names it.
    pub name: String,
    pub subresource: Option<String>,
    /// `None` when only the plural is known.
    pub kind: Option<String>,
}

const ANY: &str = "*";

impl Resource {
    /// A kind that is chosen at run time.
    pub fn any() -> Self {
        Self::named(ANY, ANY)
    }

    pub fn any_of(group: &str) -> Self {
        Self::named(group, ANY)
    }

    /// For a resource whose objects are not of the kind that it is named after.
    pub fn of_other_kind(self) -> Self {
        Self { kind: None, ..self }
    }

    pub fn is_any(&self) -> bool {
        self.name == ANY
    }

    fn named(group: &str, name: &str) -> Self {
        Self { group: group.to_owned(), name: name.to_owned(), subresource: None, kind: None }
    }

    pub fn of_kind(group: &str, kind: &str) -> Self {
        Self { kind: Some(kind.to_owned()), ..Self::named(group, &plural(&kind.to_lowercase())) }
    }

    /// A clientset names its method after the kind, in the plural.
    pub fn of_method(group: &str, method: &str) -> Self {
        Self { kind: Some(singular(method)), ..Self::named(group, &method.to_lowercase()) }
    }

    pub fn of_type<'a>(machine: &mut Machine<'a>, kind: Kind<'a>) -> Option<Self> {
        Some(Self::of_kind(&kind.group(machine)?, kind.name.strip_suffix("List").unwrap_or(kind.name)))
    }

    /// Each resource that an object or a list may be of.
    pub fn of_object<'a>(machine: &mut Machine<'a>, object: Value<'a>) -> Vec<Self> {
        let arena = machine.arena;
        let of = |one| Kind::of(machine, one).and_then(|kind| Self::of_type(machine, kind)).unwrap_or_else(Self::any);
        object.alternatives(arena).filter(|one| !one.is_nil() || Kind::has_type(*one)).map(of).collect()
    }

    /// Each resource that a `schema.GroupVersionResource` may name.
    pub fn of_gvr<'a>(machine: &mut Machine<'a>, gvr: Value<'a>) -> Vec<Self> {
        let arena = machine.arena;
        let mut of = |one: Value<'a>| {
            // `SchemeGroupVersion.WithResource(…)` of an API package that is not read.
            let (package, group, name) = match one.term().filter(|term| term.name == "WithResource") {
                Some(term) => (
                    Some(term.root().package),
                    Kind { package: term.root().package, name: "" }.group(machine)?,
                    term.arg(0),
                ),
                None => {
                    let group = one.field("Group").map_or(Value::NIL, |group| machine.resolve_library_value(group));
                    let package =
                        group.as_text().and_then(|text| Some(text.constant?.unit.package.import_path.as_str()));
                    (package, group.as_str()?.to_owned(), one.field("Resource")?)
                }
            };
            let name = machine.resolve_library_value(name).as_str()?;
            let own = package.filter(|package| !package.starts_with("k8s.io/"));
            let declared = own
                .into_iter()
                .flat_map(|package| &machine.names.program.imported(package).files)
                .flat_map(|file| file.go.candidates());
            let kind = declared
                .map(|(.., kind)| kind)
                .find(|kind| kind.starts_with(char::is_uppercase) && plural(&kind.to_lowercase()) == name);
            Some(Self { kind: kind.map(str::to_owned), ..Self::named(&group, name) })
        };
        gvr.alternatives(arena).map(|one| of(one).unwrap_or_else(Self::any)).collect()
    }

    pub fn within(self, subresource: Option<&str>) -> Self {
        Self { subresource: subresource.map(str::to_owned), ..self }
    }

    /// `works/status`.
    pub fn path(&self) -> String {
        self.subresource
            .as_ref()
            .map_or_else(|| self.name.clone(), |subresource| format!("{}/{subresource}", self.name))
    }
}

/// As Kubernetes' generators form it.
pub fn plural(kind: &str) -> String {
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'i', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if kind == "endpoints" => kind.to_owned(),
        None if ["s", "x", "z", "ch", "sh"].iter().any(|ending| kind.ends_with(ending)) => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

fn singular(method: &str) -> String {
    match (method.strip_suffix("ies"), method.strip_suffix("sses")) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) => format!("{stem}ss"),
        _ if method == "Endpoints" => method.to_owned(),
        _ => method.strip_suffix('s').unwrap_or(method).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_and_its_clientset_method_name_one_resource() {
        let pairs = [
            ("Ship", "Ships"),
            ("Policy", "Policies"),
            ("Gateway", "Gateways"),
            ("Ingress", "Ingresses"),
            ("Lease", "Leases"),
            ("Endpoints", "Endpoints"),
        ];
        for (kind, method) in pairs {
            assert_eq!(Resource::of_kind("g", kind), Resource::of_method("g", method));
        }
    }
}
