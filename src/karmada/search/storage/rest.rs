//! A REST storage: its type, what it implements, and the API type that it serves.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::golang::DeclKind;
use crate::model::api::storage::Storage;
use crate::model::api::{Resource, Verb};
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::program::{Form, Machine, Program, Resolver, Symbol, Type, Value};
use crate::source::{Citation, RepoPath};

const GENERIC_STORE: (&str, &str) = ("k8s.io/apiserver/pkg/registry/generic/registry", "Store");

/// The methods of `k8s.io/apiserver/pkg/registry/rest`'s interfaces, with the verbs that they serve.
const VERBS: [(&str, Verb); 8] = [
    ("Get", Verb::Get),
    ("List", Verb::List),
    ("Watch", Verb::Watch),
    ("Create", Verb::Create),
    ("Update", Verb::Update),
    ("Update", Verb::Patch),
    ("Delete", Verb::Delete),
    ("DeleteCollection", Verb::DeleteCollection),
];

#[derive(Serialize, Deserialize)]
pub struct RestStorage {
    /// The API group that it is served in.
    pub group: Option<String>,
    pub declaration: Declared,
    pub constructor: Option<Declared>,
    pub verbs: Vec<Verb>,
    /// The HTTP methods that it takes as a `rest.Connecter`. `None` unless all are known.
    pub connect_methods: Option<Vec<String>>,
    /// The interfaces that the code asserts it to implement, as they are written.
    pub interfaces: Vec<(String, Citation)>,
    pub api_type: Option<ApiType>,
    /// Whether a generic store keeps its objects.
    pub is_stored: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ApiType {
    pub internal: Declared,
    pub versions: Vec<Declared>,
    /// The generated clients, listers and informers.
    pub generated_files: Vec<RepoPath>,
}

pub enum StorageAccess {
    Reads,
    Writes,
    /// What is known only reads, and it connects by methods that are not known.
    Unknown,
}

/// The function that makes the storage, and all that it and the storage's methods reach.
pub(super) fn reached_from<'a>(run: &Run<'_, 'a>, storage: Storage<'a>) -> Vec<Symbol<'a>> {
    let (activations, declaration) = (&run.record.activations, run.machine.names.declaration(storage.object.ty));
    let methods =
        activations.iter().positions(|function| declaration.is_some_and(|ty| is_method_of(function.symbol, ty)));
    let origin = run.record.origin_of(run.machine.pointee(storage.object));
    let constructor = origin.and_then(|origin| origin.context.activation);

    let reached = constructor.into_iter().chain(methods).flat_map(|activation| run.graph.activations_under(activation));
    reached.sorted().map(|activation| activations[activation].symbol).unique().collect()
}

fn is_method_of(function: Symbol, ty: Symbol) -> bool {
    function.decl.receiver().is_some_and(|receiver| *receiver.type_name == *ty.name())
        && function.folder() == ty.folder()
}

impl RestStorage {
    pub(super) fn gather<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>) -> Option<Self> {
        let (names, object) = (&run.machine.names, storage.object);
        let declaration = names.declaration(object.ty)?;
        let origin = run.record.origin_of(run.machine.pointee(object));

        let is_stored = embeds_generic_store(names, declaration);
        let served = VERBS.into_iter().filter(|(method, _)| is_stored || names.has_method(object.ty, method));

        Some(Self {
            group: storage.group.map(str::to_owned),
            declaration: declaration.into(),
            constructor: origin.and_then(|origin| run.record.symbol(origin.context)).map(Declared::from),
            verbs: served.map(|(_, verb)| verb).collect(),
            connect_methods: connect_methods(run.machine, storage),
            interfaces: declaration
                .unit
                .find("", "_")
                .filter_map(|blank| asserted_interface(blank, declaration))
                .collect(),
            api_type: ApiType::served_by(run.machine, storage),
            is_stored,
        })
    }

    pub fn access(&self) -> StorageAccess {
        let verbs_read = self.verbs.iter().all(|verb| matches!(verb, Verb::Get | Verb::List | Verb::Watch));
        match &self.connect_methods {
            _ if !verbs_read => StorageAccess::Writes,
            Some(methods) if methods.iter().all(|method| is_reading_method(method)) => StorageAccess::Reads,
            Some(_) => StorageAccess::Writes,
            None => StorageAccess::Unknown,
        }
    }
}

fn is_reading_method(method: &str) -> bool {
    ["get", "list", "watch", "head", "options"].iter().any(|reading| method.eq_ignore_ascii_case(reading))
}

/// The `rest.Connecter` of `var _ rest.Connecter = &T{}`.
fn asserted_interface(blank: Symbol, ty: Symbol) -> Option<(String, Citation)> {
    let DeclKind::Value { ty: Some(interface), value: Some(value), .. } = &blank.decl.kind else { return None };

    let mut names_type = false;
    value.walk(&mut |expr| {
        names_type |= expr.identifier() == Some(ty.name());
        true
    });
    names_type.then(|| (blank.unit.file.go.source(interface.span).to_owned(), blank.site().cite()))
}

fn embeds_generic_store<'a>(names: &Resolver<'a>, declaration: Symbol<'a>) -> bool {
    let Form::Struct(fields, unit) = names.underlying(Type::Named(declaration)) else { return false };
    let mut embedded = fields.iter().filter(|field| field.is_embedded);
    embedded.any(|field| names.type_name(Type::Written(&field.ty, unit)) == Some(GENERIC_STORE))
}

fn connect_methods<'a>(machine: &mut Machine<'a>, storage: Storage<'a>) -> Option<Vec<String>> {
    if !machine.names.has_method(storage.object.ty, "ConnectMethods") {
        return Some(Vec::new());
    }

    let methods = machine.invoke_method(storage.site, storage.object, "ConnectMethods", &[])?;
    machine.content(methods).exact_elements()?.map(|method| http_method(method).map(str::to_owned)).collect()
}

/// A text, or a constant such as `http.MethodGet`.
fn http_method(value: Value<'_>) -> Option<&str> {
    match value.term() {
        Some(constant) => constant.name.strip_prefix("Method").filter(|_| constant.package == "net/http"),
        None => value.as_str(),
    }
}

impl ApiType {
    /// The type of what the storage's `New` gives, or its store's `NewFunc`.
    fn served_by<'a>(machine: &mut Machine<'a>, storage: Storage<'a>) -> Option<Self> {
        let mut fields = machine.pointee(storage.object).fields().iter();
        let of_store = fields.find_map(|(_, field)| machine.pointee(*field).field("NewFunc"));
        let new = of_store.unwrap_or_else(|| machine.method(storage.site.into(), storage.object, "New"));
        let made = machine.invoke(storage.site, new, &[])?;

        let (program, internal) = (machine.names.program, machine.names.declaration(made.ty)?);
        let folders = program.folders_from(internal.folder());
        let versions = folders.iter().skip(1).filter_map(|folder| program.package(folder).find("", internal.name()));

        Some(Self {
            internal: internal.into(),
            versions: versions.map(Declared::from).collect(),
            generated_files: generated_files(program, internal),
        })
    }
}

/// Kubernetes' generators write to `generated` beside `apis`, in files that are named after the kind.
fn generated_files(program: &Program, kind: Symbol) -> Vec<RepoPath> {
    let Some((root, _)) = kind.folder().split_once("apis/") else { return Vec::new() };
    let plural = Resource::of_kind("", kind.name()).name;

    let mut files = program.snapshot().files_under(&format!("{root}generated"));
    files.retain(|path| path.name().strip_suffix(".go").is_some_and(|stem| Resource::of_kind("", stem).name == plural));
    files
}
