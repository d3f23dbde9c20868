//! API resources, from Go types, clientset methods and group-version-resources.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::scope;
use crate::model::controller::watch::{KindType, built_in_group};
use crate::model::install::{Extent, Objects};
use crate::program::{Machine, Shape, Term, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Resource {
    /// Empty for the core group.
    pub group: String,
    /// In the plural, as a role names it.
    pub name: String,
    pub subresource: Option<String>,
    /// `None` when only the plural is known.
    pub kind: Option<String>,
    /// Whether it is known to live outside any namespace.
    pub is_cluster_scoped: bool,
    /// Those of it that a call is for.
    pub objects: Objects,
    /// Set when the code fixes it, and it cannot be named all the same.
    pub unread: Option<Unread>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Unread {
    /// A member of a package that is not in the tree: a kind's type, or its group.
    Member { package: String, name: String },
    /// The group of a kind whose package is not in the tree. The kind's name is known, and its plural is the usual one.
    Group { package: String },
    /// Whatever `k8s.io/apiserver` calls to authenticate, authorize and admit requests.
    ApiServer,
    /// What a request that is put together by hand asks for.
    RawRequest,
    /// Whatever a library does with the client that it is given.
    Library { package: String },
}

const ANY: &str = "*";
const UNKNOWN_GROUP: &str = "unknown";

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

    pub fn is_same_kind(&self, other: &Self) -> bool {
        !self.is_any() && (&self.group, &self.name) == (&other.group, &other.name)
    }

    /// Whether a user means it by this kind or plural, in any case and with or without its group.
    pub fn is_called(&self, asked: &str) -> bool {
        let asked = asked.to_lowercase();
        let (name, group) = asked.split_once('.').map_or((&*asked, None), |(name, group)| (name, Some(group)));

        let is_its_kind = self.kind.as_ref().map_or(plural(name) == self.name, |kind| kind.eq_ignore_ascii_case(name));
        (name == self.name || is_its_kind) && group.is_none_or(|group| group == self.group)
    }

    pub fn named(group: &str, name: &str) -> Self {
        Self {
            group: group.to_owned(),
            name: name.to_owned(),
            subresource: None,
            kind: None,
            is_cluster_scoped: scope::is_built_in_and_cluster_scoped(group, name),
            objects: Objects::default(),
            unread: None,
        }
    }

    pub(super) fn unread(unread: Unread) -> Self {
        Self { unread: Some(unread), ..Self::any() }
    }

    /// Whether the kind is known and its group is not, so that a rule for any group may be the one for it.
    pub fn has_unknown_group(&self) -> bool {
        self.group == UNKNOWN_GROUP
    }

    /// Whether the code fixes it, and not even its name is known.
    pub fn is_left_out(&self) -> bool {
        self.unread.is_some() && !self.has_unknown_group()
    }

    /// Stands for a resource that `package` would name, if that is a library which is not in the tree.
    fn lost_with(machine: &Machine, package: &str, name: &str) -> Option<Self> {
        let unread = Unread::Member { package: package.to_owned(), name: name.to_owned() };
        is_absent(machine, package).then(|| Self::unread(unread))
    }

    /// Takes its scope and its plural from the markers on the type of its kind in `package`.
    pub(super) fn declared_in<'a>(self, machine: &Machine<'a>, package: &'a str) -> Self {
        let name = self.kind.as_deref().map(|kind| &*machine.arena.alloc_str(kind));
        let markers = name.map(|name| scope::markers_on(machine, KindType { package, name })).unwrap_or_default();
        Self {
            is_cluster_scoped: self.is_cluster_scoped || markers.mark_cluster_scope(),
            name: markers.resource_setting("path").map_or(self.name, str::to_owned),
            ..self
        }
    }

    pub fn of_kind(group: &str, kind: &str) -> Self {
        Self { kind: Some(kind.to_owned()), ..Self::named(group, &plural(&kind.to_lowercase())) }
    }

    /// A clientset names its method after the kind, in the plural.
    pub fn of_method(group: &str, method: &str) -> Self {
        Self { kind: Some(singular(method)), ..Self::named(group, &method.to_lowercase()) }
    }

    pub fn of_type<'a>(machine: &mut Machine<'a>, kind: KindType<'a>) -> Option<Self> {
        let name = kind.name.strip_suffix("List").unwrap_or(kind.name);
        match kind.group(machine) {
            Some(group) => Some(Self::of_kind(&group, name).declared_in(machine, kind.package)),
            // Kubernetes' own groups are known without their source, so this is no kind.
            None if kind.is_built_in() || !is_versioned(kind.package) || kind.is_own_interface(machine) => None,
            None => {
                let unread = Some(Unread::Group { package: kind.package.to_owned() });
                Some(Self { unread, ..Self::of_kind(UNKNOWN_GROUP, name) })
            }
        }
    }

    /// Each resource that an object or a list may be of.
    pub fn of_object<'a>(machine: &mut Machine<'a>, object: Value<'a>) -> Vec<Self> {
        let objects = object.alternatives(machine.arena).filter(|one| !one.is_nil() || KindType::has_type(*one));

        let mut found = Vec::new();
        for one in objects {
            let by_type = KindType::of(machine, one).and_then(|kind| Self::of_type(machine, kind));
            found.extend(by_type.map(|resource| vec![resource]).unwrap_or_else(|| Self::of_untyped(machine, one)));
        }
        found
    }

    /// What an unstructured object, or one that has only metadata, was told that it is.
    fn of_untyped<'a>(machine: &Machine<'a>, object: Value<'a>) -> Vec<Self> {
        let told = machine.library.given_kinds.iter().filter(|(other, _)| other.is_same(object));
        let of_gvk = |gvk: Value<'a>| {
            let [group, kind] = ["Group", "Kind"].map(|name| gvk.field(name).unwrap_or(Value::NIL).as_str());
            let kind = kind.filter(|kind| !kind.is_empty() && matches!(gvk.shape, Shape::Struct(_)))?;
            Some(Self::of_kind(group?, kind.strip_suffix("List").unwrap_or(kind)))
        };

        let each =
            told.flat_map(|(_, gvk)| gvk.alternatives(machine.arena)).map(|gvk| of_gvk(gvk).unwrap_or_else(Self::any));
        let as_written = || vec![Self::of_literal(machine, machine.pointee(object)).unwrap_or_else(Self::any)];
        Some(Vec::from_iter(each)).filter(|all| !all.is_empty()).unwrap_or_else(as_written)
    }

    /// By the `TypeMeta` of such an object, or by the entries of its map.
    fn of_literal<'a>(machine: &Machine<'a>, object: Value<'a>) -> Option<Self> {
        let text = |field: &str, key: &str| match object.field("TypeMeta") {
            Some(type_meta) => type_meta.field(field)?.as_str(),
            None => {
                let entries = machine.items(object.field("Object")?).iter();
                let named = entries.filter(|entry| entry.key.and_then(|key| key.as_str()) == Some(key));
                named.exactly_one().ok()?.value.as_str()
            }
        };

        let (version, kind) =
            (text("APIVersion", "apiVersion")?, text("Kind", "kind").filter(|kind| !kind.is_empty())?);
        let group = version.split_once('/').map_or("", |(group, _)| group);
        Some(Self::of_kind(group, kind.strip_suffix("List").unwrap_or(kind)))
    }

    /// Each resource that a `schema.GroupVersionResource` may name.
    pub fn of_gvr<'a>(machine: &mut Machine<'a>, gvr: Value<'a>) -> Vec<Self> {
        let arena = machine.arena;
        gvr.alternatives(arena).map(|one| Self::of_one_gvr(machine, one).unwrap_or_else(Self::any)).collect()
    }

    fn of_one_gvr<'a>(machine: &mut Machine<'a>, gvr: Value<'a>) -> Option<Self> {
        // `SchemeGroupVersion.WithResource(…)` of an API package that is not read.
        if let Some(term) = gvr.term().filter(|term| term.name == "WithResource") {
            let package = term.root().package;
            let name = machine.resolve_library_value(term.arg(0));
            return match (KindType { package, name: "" }.group(machine), name.as_str()) {
                (Some(group), Some(name)) => Some(Self::of_plural(machine, Some(package), &group, name)),
                (None, Some(name)) => Self::lost_with(machine, package, name),
                (_, None) => Self::lost_constant(machine, name),
            };
        }

        let group = gvr.field("Group").map_or(Value::NIL, |group| machine.resolve_library_value(group));
        let name = machine.resolve_library_value(gvr.field("Resource")?);
        let package = group.as_text().and_then(|text| Some(text.constant?.unit.package.import_path.as_str()));
        match (group.as_str().map(str::to_owned).or_else(|| built_in_group_constant(group.term()?)), name.as_str()) {
            (Some(group), Some(name)) => Some(Self::of_plural(machine, package, &group, name)),
            _ => [group, name].into_iter().find_map(|part| Self::lost_constant(machine, part)),
        }
    }

    fn lost_constant<'a>(machine: &Machine<'a>, value: Value<'a>) -> Option<Self> {
        let member = value.term().map(Term::root).filter(|root| root.is_package_member())?;
        Self::lost_with(machine, member.package, member.name)
    }

    /// With its kind, if `package` declares that.
    fn of_plural<'a>(machine: &Machine<'a>, package: Option<&'a str>, group: &str, name: &str) -> Self {
        let Some(package) = package else {
            return Self::named(group, name);
        };

        let declared = machine.names.program.imported(package).files.iter().flat_map(|file| file.go.candidates());
        let kind = declared
            .map(|(.., kind)| kind)
            .find(|kind| kind.starts_with(char::is_uppercase) && plural(&kind.to_lowercase()) == name);
        Self { kind: kind.map(str::to_owned), ..Self::named(group, name) }.declared_in(machine, package)
    }

    /// A client leaves the namespace out of a request for a cluster-scoped kind.
    pub(super) fn for_objects(self, objects: &Objects) -> Self {
        let namespace = if self.is_cluster_scoped { Extent::All } else { objects.namespace.clone() };
        Self { objects: Objects { namespace, name: objects.name.clone() }, ..self }
    }

    pub fn within(self, subresource: Option<&str>) -> Self {
        Self { subresource: subresource.map(str::to_owned), ..self }
    }

    pub fn qualified_name(&self) -> String {
        qualified(&self.group, &self.path())
    }

    /// `works/status`.
    pub fn path(&self) -> String {
        self.subresource
            .as_ref()
            .map_or_else(|| self.name.clone(), |subresource| format!("{}/{subresource}", self.name))
    }
}

fn is_absent(machine: &Machine, package: &str) -> bool {
    let program = machine.names.program;
    program.own_folder(package).is_none() && program.imported(package).files.is_empty()
}

/// `jobs.batch/status`, as kubectl writes it.
pub fn qualified(group: &str, resource: &str) -> String {
    match resource.split_once('/') {
        _ if matches!(group, "" | ANY | UNKNOWN_GROUP) => resource.to_owned(),
        Some((name, subresource)) => format!("{name}.{group}/{subresource}"),
        None => format!("{resource}.{group}"),
    }
}

/// Whether an import path ends as that of an API package does.
pub fn is_versioned(package: &str) -> bool {
    let last = package.rsplit('/').next().unwrap_or_default();
    last.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The value of `corev1.GroupName` and its like, without their source.
fn built_in_group_constant(term: &Term) -> Option<String> {
    let group = term.package.strip_prefix("k8s.io/api/")?.split('/').next()?;
    (term.name == "GroupName" && term.receiver.is_none()).then(|| built_in_group(group))
}

/// As controller-gen forms it. A kind such as `endpoints` or `settings` is a plural already.
pub fn plural(kind: &str) -> String {
    let is_plural = kind.strip_suffix('s').is_some_and(|stem| !stem.ends_with(['s', 'a', 'i', 'o', 'u']));
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'i', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if is_plural => kind.to_owned(),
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

    #[test]
    fn a_kind_in_the_plural_stays_as_it_is() {
        let plurals = ["settings", "rules", "status", "class", "alias"].map(plural);
        assert_eq!(plurals, ["settings", "rules", "statuses", "classes", "aliases"]);
    }
}
