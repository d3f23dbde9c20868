//! The watches that controller-runtime's builders and controllers set up, with their predicates.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::api::{ApiCall, is_versioned, plural};
use crate::model::schema::marker::Markers;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{At, Form, LibraryCall, Machine, Record, Shape, Symbol, Type, Value};

/// A Go type of the Kubernetes API.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KindType<'a> {
    pub package: &'a str,
    pub name: &'a str,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    Reconciles,
    Owns,
    Watches,
}

pub struct Watch<'a> {
    pub at: At<'a>,
    /// Several calls of a builder may share a line.
    method: &'a str,
    pub relation: Relation,
    /// `None` for a channel or another source that is not a kind.
    pub kind: Option<KindType<'a>>,
    /// What gives the kind.
    pub object: Value<'a>,
    /// That from which it gets its events, if that is not left to the builder.
    pub cache: Option<Value<'a>>,
    pub is_channel: bool,
    pub predicates: Vec<Value<'a>>,
    /// What turns its events into requests, if that is given.
    pub handler: Option<Value<'a>>,
}

impl<'a> KindType<'a> {
    pub fn of(machine: &Machine<'a>, object: Value<'a>) -> Option<Self> {
        machine.names.type_name(object.ty).map(|(package, name)| Self { package, name })
    }

    /// Whether a nil value still says what it would be.
    pub fn has_type(object: Value) -> bool {
        !matches!(object.ty, Type::Unknown)
    }

    /// `None` for a type that is no kind, and for one whose package cannot be read.
    pub fn group(self, machine: &mut Machine<'a>) -> Option<String> {
        let mut segments = self.package.rsplit('/');
        let (version, folder) = (segments.next()?, segments.next()?);
        if self.is_built_in() {
            return (version.starts_with('v') && folder != "meta").then(|| built_in_group(folder));
        }
        // A package that is not named after a version holds a kind only if that is an object. Under `apis/`, it is the
        // twin that an aggregated server converts each version to.
        if !is_versioned(self.package) && (self.package.contains("/apis/") || !self.is_own_object(machine)) {
            return None;
        }
        if self.is_own_interface(machine) {
            return None;
        }
        declared_group(machine, self.package)
            .or_else(|| self.is_own_object(machine).then(|| self.group_of_crd(machine))?)
    }

    /// controller-gen names the file of a CRD `GROUP_PLURAL.yaml`.
    fn group_of_crd(self, machine: &Machine<'a>) -> Option<String> {
        let (snapshot, kind) = (machine.names.program.snapshot(), self.name.trim_end_matches("List"));
        let ending = format!("_{}.yaml", plural(&kind.to_lowercase()));

        let files = snapshot.files_under("config/crd").into_iter().filter(|path| path.name().ends_with(&ending));
        let text = snapshot.read(&files.exactly_one().ok()?)?;
        text.lines().find_map(|line| Some(line.strip_prefix("  group:")?.trim().trim_matches(['"', '\'']).to_owned()))
    }

    /// Whether it is one of Kubernetes' own, whose groups are known without their source.
    pub fn is_built_in(self) -> bool {
        let library = self.package.strip_prefix("k8s.io/").and_then(|path| path.split('/').next());
        library.is_some_and(|library| BUILT_IN_LIBRARIES.contains(&library))
    }

    /// A library is not read only to learn what its type is.
    fn own_declaration(self, machine: &Machine<'a>) -> Option<Symbol<'a>> {
        machine.names.program.own_folder(self.package).and_then(|_| machine.names.declared_in(self.package, self.name))
    }

    /// One that several kinds of an API package implement.
    pub fn is_own_interface(self, machine: &Machine<'a>) -> bool {
        let form = self.own_declaration(machine).map(|symbol| machine.names.underlying(Type::Named(symbol)));
        matches!(form, Some(Form::Interface(..)))
    }

    fn is_own_object(self, machine: &Machine<'a>) -> bool {
        self.own_declaration(machine).is_some_and(|symbol| {
            let embeds = |name| machine.names.field(Type::Named(symbol), name).is_some();
            embeds("TypeMeta") && (embeds("ObjectMeta") || embeds("ListMeta"))
        })
    }
}

/// The modules under `k8s.io` that have a folder for each of their groups, named as the group is.
const BUILT_IN_LIBRARIES: [&str; 9] = [
    "api",
    "apiextensions-apiserver",
    "apimachinery",
    "apiserver",
    "client-go",
    "component-base",
    "kube-aggregator",
    "kubernetes",
    "metrics",
];

/// By the package's `GroupName` or `GroupVersion`, or else by the marker from which its CRDs are generated.
fn declared_group<'a>(machine: &mut Machine<'a>, package: &'a str) -> Option<String> {
    let in_code = ["GroupName", "GroupVersion", "SchemeGroupVersion"].into_iter().find_map(|name| {
        let value = machine.value_of(machine.names.declared_in(package, name)?);
        machine.resolve_library_value(value.field("Group").unwrap_or(value)).as_str()
    });
    let by_marker =
        || Markers::on_package(machine.names.program.imported(package)).value("groupName").map(str::to_owned);
    in_code.map(str::to_owned).or_else(by_marker)
}

/// The group of Kubernetes' own API package with this name.
pub fn built_in_group(name: &str) -> String {
    match name {
        "core" => String::new(),
        "apps" | "autoscaling" | "batch" | "extensions" | "policy" => name.to_owned(),
        "rbac" => "rbac.authorization.k8s.io".to_owned(),
        "flowcontrol" => "flowcontrol.apiserver.k8s.io".to_owned(),
        _ => format!("{name}.k8s.io"),
    }
}

impl<'a> Watch<'a> {
    /// The watch that a call on a builder or a controller sets up, if any.
    pub fn made_by(machine: &Machine<'a>, record: &Record<'a>, call: &LibraryCall<'a>) -> Option<Self> {
        let relation = match call.term.name {
            "For" => Relation::Reconciles,
            "Owns" => Relation::Owns,
            "Watch" | "Watches" | "WatchesMetadata" | "WatchesRawSource" => Relation::Watches,
            _ => return None,
        };

        let (source, rest) = call.term.args?.split_first()?;
        let of_kind = source.term().filter(|term| term.name.ends_with("Kind"));
        let object = of_kind.map_or(*source, |term| term.arg(1));
        let mut watch = Self {
            // A wrapper of the builder is the same for all controllers, so its own line tells little.
            at: record.place_that_chose(call.at(), object),
            object,
            cache: of_kind.map(|term| term.arg(0)),
            method: call.term.name,
            relation,
            kind: None,
            is_channel: false,
            predicates: Vec::new(),
            handler: None,
        };

        // Sources are calls since controller-runtime 0.15, and were structs before.
        match (source.term(), KindType::of(machine, *source)) {
            (Some(term), _) => {
                watch.is_channel = term.name.ends_with("Channel");
                watch.kind = term.name.ends_with("Kind").then(|| KindType::of(machine, term.arg(1))).flatten();
            }
            (None, Some(wrapper)) if wrapper.package.starts_with(CONTROLLER_RUNTIME) => {
                watch.is_channel = wrapper.name == "Channel";
                watch.object = machine.pointee(*source).field("Type").unwrap_or(Value::UNKNOWN);
                watch.kind = KindType::of(machine, watch.object);
            }
            (None, kind) => watch.kind = kind,
        }

        // Since 0.18 the handler and the predicates go to the source, and before they came after it.
        let of_source = source.term().and_then(|term| term.args).unwrap_or_default();
        let after_kind = of_source.get(2..).filter(|after| of_kind.is_some() && !after.is_empty());
        if let (Relation::Watches, Some((handler, further))) = (relation, after_kind.unwrap_or(rest).split_first()) {
            watch.handler = Some(*handler);
            // The builder takes options in their place.
            if after_kind.is_some() || watch.method == "Watch" {
                watch.predicates.extend(further);
                return Some(watch);
            }
        }

        of_source.iter().chain(rest).for_each(|option| watch.add_predicates(machine, *option));
        Some(watch)
    }

    pub fn makes(&self, call: &ApiCall<'a>) -> bool {
        (self.at.site, self.method) == (call.at.site, call.term.name)
    }

    /// The kind, if this is a `For`.
    pub fn reconciled_kind(&self) -> Option<KindType<'a>> {
        self.kind.filter(|_| self.relation == Relation::Reconciles)
    }

    /// Whether this is the `For` of a kind, written `Kind.group`.
    pub fn reconciles(&self, group_kind: &str) -> bool {
        self.reconciled_kind().map(|kind| kind.name) == group_kind.split('.').next()
    }

    fn add_predicates(&mut self, machine: &Machine<'a>, arg: Value<'a>) {
        let package = match arg.shape {
            Shape::Foreign(term) if term.name == "WithPredicates" => {
                return self.predicates.extend(term.args.unwrap_or_default());
            }
            Shape::Foreign(term) => Some(term.package),
            _ => machine.names.type_name(arg.ty).map(|(package, _)| package),
        };
        if package.is_some_and(|package| package.strip_prefix(CONTROLLER_RUNTIME) == Some("/pkg/predicate")) {
            self.predicates.push(arg);
        }
    }
}
