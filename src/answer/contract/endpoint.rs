//! The terms that a manager's options give: where it serves health, metrics and webhooks, and how.

use super::{ContractTerm, Topic};
use crate::model::process::contract::ManifestLine;
use crate::model::process::endpoint::{Endpoint, Endpoints};

pub fn terms(Endpoints { metrics, health, webhooks, at }: &Endpoints) -> [ContractTerm; 3] {
    [(Topic::Health, health, ""), (Topic::Metrics, metrics, "/metrics"), (Topic::Webhooks, webhooks, "")]
        .map(|(topic, endpoint, path)| topic.term(Some(ManifestLine::At(at.clone())), text(endpoint, path)))
}

fn text(endpoint: &Endpoint, path: &str) -> String {
    let place = match (&endpoint.address, endpoint.is_served) {
        (_, Some(false)) => return "not served".to_owned(),
        (Some(address), _) => format!("`{address}{path}`"),
        (None, _) => "an address that is not known,".to_owned(),
    };

    let protocol = endpoint.is_https.map_or("HTTP or HTTPS", |is_https| if is_https { "HTTPS" } else { "plain HTTP" });
    let token = if endpoint.needs_token == Some(true) { ", only with a token" } else { "" };
    format!("{place} over {protocol}{token}")
}
