//! The findings of a change for OpenSearch that goes beyond its backend. Their manuals are in the registry.

use super::{Finding, Rule, Severity};
use crate::change::Change;
use crate::karmada::search::overreach::{Overreach, OverreachKind};
use crate::model::Checkout;

pub fn search_overreach(head: &Checkout, change: &Change) -> Vec<Finding> {
    change.open_search_overreach(head).into_iter().map(finding).collect()
}

fn finding(Overreach { declaration, at, kind }: Overreach) -> Finding {
    let (rule, what) = match kind {
        OverreachKind::Access => (Rule::SearchAccess, "uses Kubernetes' authentication or authorization"),
        OverreachKind::InProxy => (Rule::SearchProxy, "is part of the proxy, which has a cache of its own"),
        OverreachKind::UsesProxy => (Rule::SearchProxy, "joins the cache to the proxy"),
        OverreachKind::DefaultStore => {
            (Rule::SearchDefaultStore, "is not that backend's alone: it is on the default store's path")
        }
    };
    Finding::new(Severity::Warning, rule, at, format!("this change concerns OpenSearch, and `{declaration}` {what}"))
}
