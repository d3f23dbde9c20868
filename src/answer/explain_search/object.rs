//! The object that is looked for, from the options and what the files leave no choice about.

use itertools::Itertools;

use super::SearchRequest;
use crate::answer::Error;
use crate::answer::explanation::only;
use crate::karmada::placement::cluster::{ApiResource, Cluster};
use crate::karmada::search::objects::ResourceSelector;
use crate::karmada::search::visibility::{SearchObjects, SoughtObject};

pub fn sought(request: &SearchRequest, objects: &SearchObjects) -> Result<SoughtObject, Error> {
    let cluster = match request.cluster {
        Some(name) => name,
        None => only_name(objects.clusters.iter().map(Cluster::name).collect(), "cluster", "--cluster")?,
    };

    let (version, kind) = match request.kind {
        Some(written) => written.rsplit_once('/').map_or((None, written), |(version, kind)| (Some(version), kind)),
        None => (None, only_name(selectors(objects).map(|one| &*one.kind).unique().collect(), "kind", "--kind")?),
    };
    let kind = proper_kind(objects, kind);

    let api_version = match request.api_version.or(version) {
        Some(version) => version,
        None => only_name(versions(objects, kind), &format!("API version of {kind:?}"), "--api-version")?,
    };

    let [api_version, kind, cluster] = [api_version, kind, cluster].map(str::to_owned);
    Ok(SoughtObject { api_version, kind, namespace: request.namespace.map(str::to_owned), cluster })
}

/// As kubectl does, takes a plural or another case for the kind.
fn proper_kind<'s>(objects: &SearchObjects<'s>, written: &'s str) -> &'s str {
    let mut apis = served(objects).map(|(_, api)| api);
    let listed = apis.find(|api| api.kind.eq_ignore_ascii_case(written) || api.name.eq_ignore_ascii_case(written));
    let selected = selectors(objects).map(|selector| &selector.kind).find(|kind| kind.eq_ignore_ascii_case(written));

    listed.map(|api| &api.kind).or(selected).map_or(written, String::as_str)
}

/// Those in which a registry selects the kind, or else those in which a cluster serves it.
fn versions<'s>(objects: &SearchObjects<'s>, kind: &str) -> Vec<&'s str> {
    let selected = selectors(objects).filter(|selector| selector.kind == kind);
    let versions = selected.map(|selector| selector.api_version.as_str()).unique().collect_vec();
    if !versions.is_empty() {
        return versions;
    }

    served(objects).filter(|(_, api)| api.kind == kind).map(|(version, _)| version).unique().collect()
}

fn selectors<'s>(objects: &SearchObjects<'s>) -> impl Iterator<Item = &'s ResourceSelector> + use<'s> {
    objects.registries.iter().flat_map(|registry| &registry.spec.resource_selectors)
}

fn served<'s>(objects: &SearchObjects<'s>) -> impl Iterator<Item = (&'s str, &'s ApiResource)> + use<'s> {
    objects.clusters.iter().flat_map(|cluster| cluster.apis())
}

fn only_name<'n>(names: Vec<&'n str>, noun: &str, option: &'static str) -> Result<&'n str, Error> {
    only(names, noun, option, |name| name.to_string())
}
