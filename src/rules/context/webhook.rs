//! Admission webhooks: the paths that are served, and the entries that call them.

use super::RuleContext;
use super::route::Route;
use crate::model::facts::{FactKind, Facts, WebhookFact};
use crate::model::install::WebhookEntry;
use crate::model::survey::{Part, by_component};
use crate::rules::Finding;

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
        WebhookEntry::all(self.objects.iter().map(|(_, node)| *node))
    }
}
