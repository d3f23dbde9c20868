//! Where a change for OpenSearch goes beyond its backend.

use itertools::Itertools;

use super::change::{Change, Declaration};
use crate::karmada::search::Boundary;
use crate::karmada::search::open_search::OpenSearch;
use crate::model::Checkout;
use crate::model::api::authentication as identity;
use crate::program::{Referent, Resolver, Symbol};
use crate::rules::{Finding, Rule, Severity};

struct Changed<'c, 'a> {
    declaration: &'c Declaration,
    symbol: Symbol<'a>,
    boundary: Boundary,
}

pub fn warnings(checkout: &Checkout, change: &Change) -> Vec<Finding> {
    let names = Resolver::new(checkout.program);
    let written = change.declarations.iter().filter(|found| !found.is_in_test() && !found.is_generated).collect_vec();
    let in_search = written.iter().filter_map(|declaration| {
        let boundary = Boundary::of(declaration.at.path())?;
        Some(Changed { declaration, symbol: declaration.symbol(&names)?, boundary })
    });
    let changed = in_search.collect_vec();
    if changed.is_empty() {
        return Vec::new();
    }

    // A sweep through the whole module is not a change for OpenSearch, even if it passes through that backend.
    let backend = OpenSearch::read(&names);
    let is_confined = written.iter().all(|found| Boundary::of(found.at.path()).is_some());
    let is_for_backend = is_confined && changed.iter().any(|found| backend.concerns(&names, found.symbol));

    let concerned = changed.iter().filter(|found| is_for_backend || backend.concerns(&names, found.symbol));
    concerned.filter_map(|found| warning(&names, &backend, found)).collect()
}

fn warning<'a>(names: &Resolver<'a>, backend: &OpenSearch<'a>, changed: &Changed<'_, 'a>) -> Option<Finding> {
    let Changed { declaration, symbol, boundary } = changed;
    let referents = names.references(*symbol, |_| true).into_iter().map(|(_, referent)| referent).collect_vec();

    let (rule, what) = match boundary {
        _ if referents.iter().any(identity::is_about_access) => {
            (Rule::SearchAccess, "uses Kubernetes' authentication or authorization")
        }
        Boundary::Proxy => (Rule::SearchProxy, "is part of the proxy, which has a cache of its own"),
        Boundary::Backends | Boundary::Cache if referents.iter().any(is_in_proxy) => {
            (Rule::SearchProxy, "joins the cache to the proxy")
        }
        Boundary::Backends | Boundary::Cache if declaration.is_function && !backend.owns(*symbol) => {
            (Rule::SearchDefaultStore, "is not that backend's alone: it is on the default store's path")
        }
        _ => return None,
    };
    let message = format!("this change concerns OpenSearch, and `{}` {what}", declaration.subject);
    Some(Finding::new(Severity::Warning, rule, declaration.at.clone(), message))
}

fn is_in_proxy(referent: &Referent) -> bool {
    matches!(referent, Referent::Symbol(symbol) if Boundary::of(&symbol.unit.file.path) == Some(Boundary::Proxy))
}
