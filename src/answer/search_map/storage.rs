//! The rows for the code behind one storage key.

use itertools::Itertools;

use crate::answer::map::{MapBuilder, Role};
use crate::karmada::search::storage::{
    AccessStep, ApiType, Area, Entrance, OwnFile, ProxyPlugin, RestStorage, StorageAccess, StorageAnatomy, Switch,
};
use crate::model::Checkout;
use crate::model::api::authentication::Delegation;
use crate::model::process::component::Component;
use crate::model::testing::Clue;
use crate::wording::{excerpt, folded_list};

pub fn rows(checkout: &Checkout, search: &Component, key: &str, anatomy: &StorageAnatomy) -> MapBuilder {
    let mut rows = MapBuilder::default();
    let always = if anatomy.is_always_served { ", whatever the flags" } else { "" };
    rows.cite(Role::Registration, anatomy.registered_at.clone(), format!("served as `{key}`{always}"));

    anatomy.switch.iter().for_each(|switch| add_switch(&mut rows, switch));
    anatomy.rest.iter().for_each(|rest| add_rest_storage(&mut rows, rest));
    anatomy.code.files.iter().for_each(|file| add_file(&mut rows, file));
    anatomy.code.entrances.iter().for_each(|entrance| add_entrance(&mut rows, entrance));

    for (plugin, position) in anatomy.proxy_plugins.iter().zip(1..) {
        add_proxy_plugin(&mut rows, plugin, position);
    }
    for (at, step) in &anatomy.access {
        rows.cite(Role::Security, at.clone(), access_label(step));
    }

    add_unit_tests(&mut rows, checkout, anatomy);
    rows.add_specs(checkout, search, &spec_clues(key, anatomy), &[]);
    rows
}

fn add_switch(rows: &mut MapBuilder, switch: &Switch) {
    let flag = format!("--{}", switch.flag);
    rows.tell("Turned off by", &flag);
    rows.cite(Role::Flag, switch.at.clone(), format!("{flag} disables it"));
    switch.docs.iter().for_each(|at| rows.cite(Role::Docs, at.clone(), &flag));
    switch.tests.iter().for_each(|at| rows.cite(Role::Guard, at.clone(), format!("tests {flag}")));

    for call in &switch.constructors {
        let label = format!("calls `{}`; otherwise its result stays nil", call.callee.qualified_name());
        rows.cite(Role::Initializer, call.at.clone(), label);
        for (field, at) in &call.fields {
            rows.cite(Role::Propagation, at.clone(), format!("the pointer goes into `{field}`"));
        }
    }

    for test in &switch.nil_tests {
        rows.cite(Role::Guard, test.at.clone(), format!("{} carries the decision", excerpt(&test.condition)));
    }
    for hook in &switch.hooks {
        let name = hook.name.as_deref().unwrap_or("of unknown name");
        let always = if hook.is_always_added { format!(", which is added even with {flag}") } else { String::new() };
        rows.cite(Role::Hook, hook.at.clone(), format!("hook `{name}`{always}"));
    }
}

fn add_rest_storage(rows: &mut MapBuilder, rest: &RestStorage) {
    if let Some(constructor) = &rest.constructor {
        rows.cite(Role::Storage, constructor.at.clone(), format!("`{}`", constructor.local_name()));
    }

    let access = match rest.access() {
        StorageAccess::Reads => "only reads",
        StorageAccess::Writes => "writes too",
        StorageAccess::Unknown => "connects by methods that are not known",
    };
    let connect_methods = rest.connect_methods.iter().flatten().cloned();
    let verbs = rest.verbs.iter().map(ToString::to_string).chain(connect_methods).join(", ");
    let colon = if verbs.is_empty() { "" } else { ": " };
    let label = format!("type `{}`, which {access}{colon}{verbs}", rest.declaration.name());
    rows.tell("Served by", &label);
    rows.tell_place("Code", &rest.declaration.at);
    rows.cite(Role::Storage, rest.declaration.at.clone(), label);

    for (interface, at) in &rest.interfaces {
        rows.cite(Role::Storage, at.clone(), format!("implements `{interface}`"));
    }
    rest.api_type.iter().for_each(|api_type| add_api_type(rows, api_type));
}

fn add_api_type(rows: &mut MapBuilder, ApiType { internal, versions, generated_files }: &ApiType) {
    rows.cite(Role::Type, internal.at.clone(), format!("API type `{}`", internal.qualified_name()));
    for versioned in versions {
        rows.cite(Role::Type, versioned.at.clone(), format!("as served: `{}`", versioned.qualified_name()));
    }
    generated_files.iter().for_each(|path| rows.cite(Role::Generated, path.at(0), ""));
}

fn role_of(area: Area) -> Role {
    match area {
        Area::Controller => Role::Controller,
        Area::Storage => Role::Storage,
        Area::ApiType => Role::Type,
        Area::Backend => Role::Backend,
        Area::ProxyPlugin => Role::Plugin,
        Area::Cache => Role::Cache,
    }
}

/// In the areas that a change is most likely to touch, one row for each main function. Elsewhere, one for the file.
fn add_file(rows: &mut MapBuilder, OwnFile { area, functions }: &OwnFile) {
    if matches!(area, Area::Controller | Area::Backend | Area::Storage) {
        for own in functions.iter().filter(|own| own.is_main || functions.len() < 3) {
            rows.cite(role_of(*area), own.function.at.clone(), format!("`{}`", own.function.local_name()));
        }
    } else {
        let names = folded_list(functions.iter().map(|own| format!("`{}`", own.function.name())), 4);
        rows.cite(role_of(*area), functions[0].function.at.clone(), names);
    }
}

fn add_entrance(rows: &mut MapBuilder, entrance: &Entrance) {
    match entrance {
        Entrance::FromController { area, at, callee } => {
            rows.cite(role_of(*area), at.clone(), format!("the controller calls `{}`", callee.qualified_name()));
        }
        Entrance::BackendChoice { constructor, branch } => {
            let conjunction = if branch.holds { "if" } else { "unless" };
            let label = format!("`{}` {conjunction} {}", constructor.name(), excerpt(&branch.condition));
            rows.cite(Role::Backend, branch.at.clone(), label);
        }
    }
}

fn add_proxy_plugin(rows: &mut MapBuilder, plugin: &ProxyPlugin, position: usize) {
    let name = plugin.name.as_deref().unwrap_or_default();
    let order = plugin.order.map_or("unknown".to_owned(), |order| order.to_string());
    rows.cite(Role::PluginOrder, plugin.registered_at.clone(), format!("{position}. `{name}`, order {order}"));
    plugin.order_sources.iter().for_each(|at| rows.cite(Role::PluginOrder, at.clone(), "its order"));

    if let Some(declaration) = &plugin.declaration {
        rows.cite(Role::PluginOrder, declaration.at.clone(), format!("its type, `{}`", declaration.qualified_name()));
    }
    if let Some(at) = &plugin.accepts_at {
        let label = format!("which requests `{name}` takes; the first plugin to accept one serves it");
        rows.cite(Role::PluginOrder, at.clone(), label);
    }
}

fn access_label(step: &AccessStep) -> String {
    match step {
        AccessStep::Delegates(delegation) => {
            let done = match delegation {
                Delegation::Authentication => "authenticated",
                Delegation::Authorization => "authorized",
                Delegation::Both => "authenticated and authorized",
            };
            format!("requests are {done} by delegation to the Karmada API server")
        }
        AccessStep::OwnToken => "a client is given a bearer token of its own, and no user to act as".to_owned(),
        AccessStep::Impersonates { function, is_of_caller: true } => {
            format!("`{function}` passes the caller's identity on, by impersonation")
        }
        AccessStep::Impersonates { function, is_of_caller: false } => format!("`{function}` impersonates a user"),
    }
}

fn add_unit_tests(rows: &mut MapBuilder, checkout: &Checkout, anatomy: &StorageAnatomy) {
    rows.add_unit_tests(checkout, &anatomy.declarations, Role::UnitTest);

    let folders = anatomy.declarations.iter().map(|declaration| &declaration.folder).unique();
    let untested =
        folders.filter(|folder| rows.places(Role::UnitTest).all(|at| at.path().folder() != *folder)).join(", ");
    if !untested.is_empty() {
        rows.note(format!("No unit test mentions its code in {untested}."));
    }
}

/// A spec asks for a stored type through a typed client, and for anything else by its URL.
fn spec_clues(key: &str, anatomy: &StorageAnatomy) -> Vec<Clue> {
    let stored = anatomy.rest.iter().filter(|rest| rest.is_stored).flat_map(|rest| &rest.api_type);
    let types = stored.flat_map(|api_type| [&api_type.internal].into_iter().chain(&api_type.versions));
    types.map(|declared| Clue::Declaration(declared.id.clone())).chain([Clue::Served(key.to_owned())]).collect()
}
