//! Where a change for OpenSearch goes beyond its backend.

use super::change::{Change, Declaration, How};
use crate::answer::{Checkout, Finding, Severity};
use crate::model::search::Boundary;
use crate::program::Resolver;

pub fn warnings(checkout: &Checkout, change: &Change) -> Vec<Finding> {
    let names = Resolver::new(checkout.program);
    let in_search = change.declarations.iter().filter(|found| found.how != How::Removed && !found.is_in_test());
    let text = |found: &'_ Declaration| {
        names
            .program
            .package(&found.subject.folder)
            .units()
            .filter(|unit| unit.file.path == *found.at.path())
            .flat_map(|unit| unit.file.go.outline())
            .filter(|part| Some(part.line) <= found.at.line())
            .last()
            .map(|part| part.text.to_lowercase())
    };
    let changed: Vec<_> =
        in_search.filter_map(|found| Some((found, Boundary::of(found.at.path())?, text(found)?))).collect();
    let is_its_own = |found: &Declaration| {
        [found.at.path().name(), &found.subject.to_string()].iter().any(|name| name.to_lowercase().contains(BACKEND))
    };
    if !changed.iter().any(|(found, _, text)| is_its_own(found) || text.contains(BACKEND)) {
        return Vec::new();
    }
    let warning = |(found, boundary, text): &(&Declaration, Boundary, String)| {
        let (rule, what) = match boundary {
            _ if ["authenticat", "authoriz", "impersonat"].iter().any(|word| text.contains(word)) => {
                ("search-access", "touches authentication or authorization")
            }
            Boundary::Proxy => ("search-proxy", "joins the cache's side to the proxy, which has a cache of its own"),
            _ if text.contains("proxy.") && !found.at.path().is_under("cmd") && *boundary != Boundary::Storage => {
                ("search-proxy", "joins the cache to the proxy")
            }
            Boundary::Backends | Boundary::Cache if found.is_function && !is_its_own(found) => {
                ("search-default-store", "also runs on the default store's path")
            }
            _ => return None,
        };
        Some(Finding::new(
            Severity::Warning,
            rule,
            found.at.clone(),
            format!("this change concerns OpenSearch, and `{}` {what}", found.subject),
        ))
    };
    changed.iter().filter_map(warning).collect()
}

const BACKEND: &str = "opensearch";
