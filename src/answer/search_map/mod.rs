//! karmada-search: its boundaries, and all that stands behind one storage key.

mod storage;

use itertools::Itertools;

use super::Error;
use super::map::{Map, MapBuilder, MapKind, Maps, Role};
use crate::karmada;
use crate::karmada::search::Boundary;
use crate::karmada::search::files::{SearchFile, SearchFileKind};
use crate::karmada::search::storage::{NoStorage, StorageAnatomy};
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::wording::did_you_mean;

/// `name` is a boundary or a storage key.
pub fn answer(checkout: &Checkout, name: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let search = checkout.components.iter().find(|component| karmada::is_search(component)).ok_or(Error::NoSearch)?;
    let Some(name) = name else { return Ok(boundary_maps(checkout, search, &Boundary::ALL, is_full)) };

    match Boundary::ALL.into_iter().find(|boundary| boundary.name() == name) {
        Some(boundary) => Ok(boundary_maps(checkout, search, &[boundary], true)),
        None => storage_map(checkout, search, name),
    }
}

fn storage_map(checkout: &Checkout, search: &Component, key: &str) -> Result<Maps, Error> {
    let (anatomy, installs) = rayon::join(|| read_storage(checkout, search, key), || checkout.installs());
    let (anatomy, mut rows) = anatomy?;

    rows.add_deployments(installs, search);
    for (method, at) in anatomy.api_services(installs) {
        rows.cite(Role::Apiservice, at.clone(), format!("registered with the API server by {method}"));
    }
    rows.add_identities(checkout, search, &anatomy.api_calls.iter().sorted().collect_vec());
    checkout.note(installs.unreadable());

    Ok(Maps::new(MapKind::SearchStorage, vec![rows.into_map(search, key)], &[]))
}

/// With the rows that do not need the install methods.
fn read_storage(checkout: &Checkout, search: &Component, key: &str) -> Result<(StorageAnatomy, MapBuilder), Error> {
    match StorageAnatomy::read(checkout, search, key) {
        Ok(anatomy) => {
            let rows = storage::rows(checkout, search, key, &anatomy);
            Ok((anatomy, rows))
        }
        Err(NoStorage::NoCommand(why)) => Err(Error::NoCommand(why)),
        Err(NoStorage::UnknownKey(keys)) => Err(unknown_name(key, &keys)),
    }
}

fn unknown_name(name: &str, keys: &[String]) -> Error {
    let known = keys.iter().map(String::as_str).chain(Boundary::ALL.map(Boundary::name)).collect_vec();
    let help = format!("{}This revision has {}", did_you_mean(name, known.iter().copied()), known.join(", "));
    Error::UnknownName { kind: "storage key or boundary", name: name.to_owned(), place: "Search".to_owned(), help }
}

fn boundary_maps(checkout: &Checkout, search: &Component, boundaries: &[Boundary], is_full: bool) -> Maps {
    let files = SearchFile::list(checkout, boundaries);
    let maps = boundaries.iter().map(|boundary| boundary_map(search, *boundary, &files, is_full));
    Maps::new(MapKind::SearchBoundary, maps.collect(), &[])
}

/// Without `is_full`, generated files and tests are only counted.
fn boundary_map(search: &Component, boundary: Boundary, files: &[SearchFile], is_full: bool) -> Map {
    let mut rows = MapBuilder::default();
    rows.note(description(boundary));

    for file in files.iter().filter(|file| file.boundary == boundary) {
        let (role, label) = match file.kind {
            SearchFileKind::Code { has_tests_beside: false } => (Role::File, "its package has no tests"),
            SearchFileKind::Code { .. } | SearchFileKind::Other => (Role::File, ""),
            SearchFileKind::Test => (Role::UnitTest, ""),
            SearchFileKind::Generated => (Role::Generated, ""),
        };
        rows.cite(role, file.at.clone(), label);
    }

    if !is_full {
        rows.fold(Role::UnitTest, "test file");
        rows.fold(Role::Generated, "generated file");
    }
    rows.into_map(search, boundary.name())
}

fn description(boundary: Boundary) -> &'static str {
    match boundary {
        Boundary::Storage => "REST storage: what is served, and the handlers behind each key.",
        Boundary::Registry => "The ResourceRegistry type, its admission and its generated clients.",
        Boundary::Cache => "The cache, and the informers that fill it from member clusters.",
        Boundary::Backends => "The stores to which cached objects are written.",
        Boundary::Proxy => "The proxy, with its plugins and a cache of its own.",
        Boundary::Options => "The command and its options.",
        Boundary::Deployment => "Manifests and installers.",
    }
}
