//! A REST storage: its type, what it implements, and the API type that it serves.

use itertools::Itertools;

use crate::answer::map::{Role, Rows};
use crate::model::access::Resource;
use crate::model::run::Run;
use crate::model::search::Storage;
use crate::program::{Form, Symbol, Type};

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

/// Gives the API group.
pub fn describe<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>, rows: &mut Rows) -> Option<String> {
    let (object, site) = (storage.object, storage.site);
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

    let is_generic = matches!(run.machine.names.underlying(Type::Named(declaration)), Form::Struct(fields, _) if fields.iter().any(|field| field.is_embedded && &*field.name == "Store"));
    let has = |method: &&(&'a str, &str)| is_generic || run.machine.names.has_method(object.ty, method.0);
    let mut verbs = VERBS.iter().filter(has).map(|(_, verb)| *verb).collect_vec();
    if let Some(methods) = run
        .machine
        .names
        .has_method(object.ty, "ConnectMethods")
        .then(|| run.machine.invoke_method(site, object, "ConnectMethods", &[]))
        .flatten()
    {
        let listed =
            run.machine.items(methods).iter().map(|item| {
                item.value.as_str().or(item.value.term().map(|term| term.name.trim_start_matches("Method")))
            });
        verbs.extend(listed.flatten());
    }
    let writes =
        verbs.iter().any(|verb| !["get", "list", "watch", "head", "options"].contains(&verb.to_lowercase().as_str()));
    rows.add(
        Role::Storage,
        declaration.site(),
        format!(
            "type `{}`, which {}: {}",
            declaration.name(),
            if writes { "writes too" } else { "only reads" },
            verbs.join(", ")
        ),
    );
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
    api_type(run, storage, rows);
    group.map(str::to_owned)
}

fn api_type<'a>(run: &mut Run<'_, 'a>, storage: Storage<'a>, rows: &mut Rows) -> Option<()> {
    let machine = &mut *run.machine;
    let store =
        machine.pointee(storage.object).fields().iter().find_map(|(_, field)| machine.pointee(*field).field("NewFunc"));
    let new = store.unwrap_or_else(|| machine.method(storage.site.into(), storage.object, "New"));
    let made = machine.invoke(storage.site, new, &[])?;
    let internal = machine.names.declaration(made.ty)?;
    rows.add(Role::Type, internal.site(), format!("API type `{}`", internal.qualified_name()));
    let (program, method) = (machine.names.program, Resource::of_kind("", internal.name()).name);
    for folder in program.folders_from(internal.folder()).iter().skip(1) {
        let versioned = program.package(folder).find("", internal.name());
        versioned.into_iter().for_each(|versioned| {
            rows.add(Role::Type, versioned.site(), format!("as served: `{}`", versioned.qualified_name()))
        });
    }
    let generated = format!("{}generated", internal.folder().split_once("apis/")?.0);
    let clients =
        program.snapshot().files_under(&generated).into_iter().filter(|path| {
            path.name().strip_suffix(".go").is_some_and(|stem| Resource::of_kind("", stem).name == method)
        });
    clients.for_each(|path| rows.cite(Role::Generated, path.at(0), ""));
    Some(())
}
