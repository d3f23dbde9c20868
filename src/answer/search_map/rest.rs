//! A REST storage: its type, what it implements, and the API type that it serves.

use itertools::Itertools;

use crate::answer::map::{Role, Rows};
use crate::model::api::Resource;
use crate::model::api::storage::Storage;
use crate::model::controller::run::Run;
use crate::program::{Form, Resolver, Symbol, Type, Value};

const GENERIC_STORE: (&str, &str) = ("k8s.io/apiserver/pkg/registry/generic/registry", "Store");

/// The methods of `k8s.io/apiserver/pkg/registry/rest`'s interfaces, with their verbs.
const VERBS: [(&str, &str); 7] = [
    ("Get", "get"),
    ("List", "list"),
    ("Watch", "watch"),
    ("Create", "create"),
    ("Update", "update, patch"),
    ("Delete", "delete"),
    ("DeleteCollection", "deletecollection"),
];

/// The function that makes the storage, and all that it and the storage's methods reach.
pub fn reached_from<'a>(run: &Run<'_, 'a>, storage: Storage<'a>) -> Vec<Symbol<'a>> {
    let declaration = run.machine.names.declaration(storage.object.ty);
    let is_method = |symbol: Symbol| {
        symbol
            .decl
            .receiver()
            .zip(declaration)
            .is_some_and(|(receiver, own)| *receiver.type_name == *own.name() && symbol.folder() == own.folder())
    };
    let methods = run.record.activations.iter().positions(|function| is_method(function.symbol));
    let constructor =
        run.record.origin_of(run.machine.pointee(storage.object)).and_then(|origin| origin.context.activation);
    let reached =
        constructor.into_iter().chain(methods).flat_map(|activation| run.graph.activations_under(activation)).sorted();
    reached.map(|activation| run.record.activations[activation].symbol).unique().collect()
}

#[derive(Default)]
pub struct Described<'a> {
    pub group: Option<String>,
    /// The versions of its API type, if a generic store keeps objects of it.
    pub stored_types: Vec<Symbol<'a>>,
}

pub fn describe<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>, rows: &mut Rows) -> Option<Described<'a>> {
    let object = storage.object;
    let group = run
        .record
        .library_calls
        .iter()
        .find(|call| call.term.name == "NewDefaultAPIGroupInfo")
        .and_then(|call| call.term.arg(0).as_str());
    let declaration = run.machine.names.declaration(object.ty)?;
    let origin = run.record.origin_of(run.machine.pointee(object)).and_then(|origin| run.record.symbol(origin.context));
    origin
        .into_iter()
        .for_each(|constructor| rows.add(Role::Storage, constructor.site(), format!("`{}`", constructor.local_name())));

    let is_generic = embeds_generic_store(&run.machine.names, declaration);
    let has = |method: &&(&'a str, &str)| is_generic || run.machine.names.has_method(object.ty, method.0);
    let mut verbs = VERBS.iter().filter(has).map(|(_, verb)| *verb).collect_vec();
    let connect_methods = connect_methods(run, storage);
    verbs.extend(connect_methods.iter().flatten());
    let reads = |verb: &&str| ["get", "list", "watch", "head", "options"].contains(&verb.to_lowercase().as_str());
    let access = match (verbs.iter().all(reads), connect_methods) {
        (false, _) => "writes too",
        (true, Some(_)) => "only reads",
        (true, None) => "connects by methods that are not known",
    };
    let verbs = if verbs.is_empty() { String::new() } else { format!(": {}", verbs.join(", ")) };
    rows.add(Role::Storage, declaration.site(), format!("type `{}`, which {access}{verbs}", declaration.name()));

    // `var _ rest.Connecter = &T{}`
    for claim in declaration.unit.find("", "_") {
        if let crate::golang::DeclKind::Value { ty: Some(interface), value: Some(value), .. } = &claim.decl.kind {
            let mut names_it = false;
            value.walk(&mut |expr| {
                names_it |= expr.identifier() == Some(declaration.name());
                true
            });
            names_it.then(|| {
                rows.add(
                    Role::Storage,
                    claim.site(),
                    format!("implements `{}`", claim.unit.file.go.source(interface.span)),
                )
            });
        }
    }
    let stored_types = api_type(run, storage, rows).filter(|_| is_generic).unwrap_or_default();
    Some(Described { group: group.map(str::to_owned), stored_types })
}

fn embeds_generic_store<'a>(names: &Resolver<'a>, declaration: Symbol<'a>) -> bool {
    let Form::Struct(fields, unit) = names.underlying(Type::Named(declaration)) else { return false };
    let mut embedded = fields.iter().filter(|field| field.is_embedded);
    embedded.any(|field| names.type_name(Type::Written(&field.ty, unit)) == Some(GENERIC_STORE))
}

/// The HTTP methods that it takes as a `rest.Connecter`. `None` unless all are known.
fn connect_methods<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>) -> Option<Vec<&'a str>> {
    if !run.machine.names.has_method(storage.object.ty, "ConnectMethods") {
        return Some(Vec::new());
    }

    let methods = run.machine.invoke_method(storage.site, storage.object, "ConnectMethods", &[])?;
    let name = |method: Value<'a>| match method.term() {
        Some(constant) => constant.name.strip_prefix("Method").filter(|_| constant.package == "net/http"),
        None => method.as_str(),
    };
    run.machine.content(methods).exact_elements()?.map(name).collect()
}

/// Gives the type in each of its versions.
fn api_type<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>, rows: &mut Rows) -> Option<Vec<Symbol<'a>>> {
    let machine = &mut *run.machine;
    let store =
        machine.pointee(storage.object).fields().iter().find_map(|(_, field)| machine.pointee(*field).field("NewFunc"));
    let new = store.unwrap_or_else(|| machine.method(storage.site.into(), storage.object, "New"));
    let made = machine.invoke(storage.site, new, &[])?;
    let internal = machine.names.declaration(made.ty)?;
    rows.add(Role::Type, internal.site(), format!("API type `{}`", internal.qualified_name()));
    let (program, method) = (machine.names.program, Resource::of_kind("", internal.name()).name);
    let folders = program.folders_from(internal.folder());
    let versions =
        folders.iter().skip(1).filter_map(|folder| program.package(folder).find("", internal.name())).collect_vec();
    for versioned in &versions {
        rows.add(Role::Type, versioned.site(), format!("as served: `{}`", versioned.qualified_name()));
    }

    let generated = format!("{}generated", internal.folder().split_once("apis/")?.0);
    let clients =
        program.snapshot().files_under(&generated).into_iter().filter(|path| {
            path.name().strip_suffix(".go").is_some_and(|stem| Resource::of_kind("", stem).name == method)
        });
    clients.for_each(|path| rows.cite(Role::Generated, path.at(0), ""));
    Some([vec![internal], versions].concat())
}
