//! karmada-search: its boundaries, and all that stands behind one storage key.

mod key;
mod rest;

use itertools::Itertools;

use super::Error;
use super::map::{Map, Maps, Role, Rows};
use crate::karmada;
use crate::karmada::search::Boundary;
use crate::model::Checkout;
use crate::model::install::Installs;
use crate::model::process::command::{Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::source::RepoPath;
use crate::wording::did_you_mean;

pub fn answer(checkout: &Checkout, name: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let component =
        checkout.components.iter().find(|component| karmada::is_search(component)).ok_or(Error::NoSearch)?;
    let boundaries =
        Boundary::ALL.into_iter().filter(|boundary| name.is_none_or(|name| name == boundary.name())).collect_vec();
    let (Some(name), true) = (name, boundaries.is_empty()) else {
        return Ok(Maps::new(
            "search boundary",
            overview(checkout, component, &boundaries, is_full || name.is_some()),
            &[],
        ));
    };
    let draw = || {
        checkout.try_command(component, Depth::Whole, LibraryFlags::Skip, |command| key::draw(checkout, command, name))
    };
    let (drawn, installs) = rayon::join(draw, || checkout.installs());
    match drawn.map_err(Error::NoCommand)? {
        Ok(key::Drawn { mut rows, calls, group }) => {
            rows.add_deployments(installs, component);
            api_services(&mut rows, installs, group.as_deref());
            rows.add_identities(installs, component, &calls.iter().sorted().collect_vec());
            checkout.note(installs.unreadable());
            Ok(Maps::new("search storage", vec![rows.into_map(&component.name, name)], &[]))
        }
        Err(keys) => {
            let known = keys.iter().map(String::as_str).chain(Boundary::ALL.map(Boundary::name)).collect_vec();
            let help = format!("{}This revision has {}", did_you_mean(name, known.iter().copied()), known.join(", "));
            Err(Error::UnknownName {
                kind: "storage key or boundary",
                name: name.to_owned(),
                place: "Search".to_owned(),
                help,
            })
        }
    }
}

fn api_services(rows: &mut Rows, installs: &Installs, group: Option<&str>) {
    for install in &installs.all {
        let services = install.objects_of("APIService").map(|object| &object.node);
        // Where a template takes the group from outside, the file says whose it is.
        let is_own = |named: Option<&str>, path: &RepoPath| {
            named == group || named.is_none_or(|named| named.contains("{{")) && Boundary::of(path).is_some()
        };
        for service in services.filter(|service| is_own(service.text(&["spec", "group"]), service.at.path())) {
            rows.cite(
                Role::Apiservice,
                service.get(&["metadata", "name"]).unwrap_or(service).at.clone(),
                format!("registered with the API server by {}", install.method),
            );
        }
    }
}

/// Without `is_full`, generated files and tests stand by folder.
fn overview(checkout: &Checkout, component: &Component, boundaries: &[Boundary], is_full: bool) -> Vec<Map> {
    let files = Boundary::FOLDERS.iter().flat_map(|folder| checkout.snapshot().files_under(folder));
    let by_boundary = files.filter_map(|path| Some((Boundary::of(&path)?, path))).into_group_map();
    let map = |boundary: &Boundary| {
        let mut rows = Rows::default();
        rows.notes.push(format!("{}.", boundary.description()));
        let files = by_boundary.get(boundary).map_or(&[][..], Vec::as_slice);
        let is_test = |path: &RepoPath| path.name().ends_with("_test.go") || path.folder().ends_with("/testing");
        for path in files {
            let is_go = path.name().ends_with(".go");
            match () {
                _ if is_test(path) => rows.cite(Role::UnitTest, path.at(0), ""),
                _ if is_go && is_generated(checkout, path) => rows.cite(Role::Generated, path.at(0), ""),
                _ => {
                    let line = is_go.then(|| first_declaration(checkout, path)).flatten();
                    let is_untested =
                        is_go && !files.iter().any(|other| is_test(other) && other.folder() == path.folder());
                    rows.cite(
                        Role::File,
                        path.at(line.unwrap_or(0)),
                        if is_untested { "its package has no tests" } else { "" },
                    );
                }
            }
        }
        if !is_full {
            rows.fold(Role::UnitTest, "test file");
            rows.fold(Role::Generated, "generated file");
        }
        rows.into_map(&component.name, boundary.name())
    };
    boundaries.iter().map(map).collect()
}

fn first_declaration(checkout: &Checkout, path: &RepoPath) -> Option<u32> {
    let file = checkout.program.package(path.folder()).files.iter().find(|file| file.path == *path)?;
    Some(file.go.decls().next()?.line)
}

/// By its header.
fn is_generated(checkout: &Checkout, path: &RepoPath) -> bool {
    let package = checkout.program.package(path.folder());
    let mut units = package.units().chain(std::iter::once_with(|| package.bulk_units(checkout.program)).flatten());
    units.find(|unit| unit.file.path == *path).is_some_and(|unit| unit.file.is_generated)
}
