//! Admission webhooks: the paths that are served, and the entries that call them.

use itertools::Itertools;

use super::RuleContext;
use super::route::Route;
use crate::manifest::Node;
use crate::model::facts::{FactKind, Facts, WebhookFact};
use crate::model::survey::{Part, by_component};
use crate::rules::Finding;
use crate::source::Citation;

/// An entry of a webhook configuration.
pub struct WebhookEntry<'i> {
    pub configuration: &'i Node<Citation>,
    pub entry: &'i Node<Citation>,
    /// The URL's host and port, or the Service's name.
    pub host: &'i str,
    pub path: &'i str,
    /// The line with the path.
    pub at: &'i Citation,
}

impl RuleContext<'_> {
    pub fn served_paths(&self) -> impl Iterator<Item = &WebhookFact> {
        self.parts.iter().flat_map(|part| &part.found.webhooks)
    }

    /// `findings`, unless a component that serves paths may serve further ones.
    pub fn unless_served_unseen(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let serves =
            |part: &Part<Facts>| !part.found.webhooks.is_empty() || part.found.blind_spot(FactKind::Webhook).is_some();
        let servers = by_component(self.parts).filter(|parts| parts.iter().any(serves));
        servers.fold(findings, |findings, parts| self.unless_hidden(Some(FactKind::Webhook), parts, findings))
    }
}

impl<'i> Route<'i> {
    pub fn hooks(&self) -> Vec<WebhookEntry<'i>> {
        let configurations = self.objects_of(|kind| kind.ends_with("ingWebhookConfiguration"));
        let entries =
            configurations.flat_map(|whole| whole.items(&["webhooks"]).iter().map(move |entry| (whole, entry)));
        entries
            .filter_map(|(configuration, entry)| WebhookEntry::read(configuration, entry))
            .unique_by(|hook| (hook.at, hook.path))
            .collect()
    }
}

impl<'i> WebhookEntry<'i> {
    fn read(configuration: &'i Node<Citation>, entry: &'i Node<Citation>) -> Option<Self> {
        let client = entry.get(&["clientConfig"])?;
        let (host, path, at) = match client.get(&["url"]) {
            Some(url) => {
                let rest = url.as_str()?.split_once("://")?.1;
                let (host, path) = rest.split_at(rest.find('/')?);
                (host, path, &url.at)
            }
            None => {
                let path = client.get(&["service", "path"])?;
                (client.text(&["service", "name"])?, path.as_str()?, &path.at)
            }
        };
        Some(Self { configuration, entry, host, path, at })
    }
}
