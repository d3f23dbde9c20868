//! The entries of webhook configurations, which tell the API server when to call which path.

use itertools::Itertools;

use super::{Install, Installs};
use crate::manifest::Node;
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

/// The requests for which an entry is called. Each list may hold `*`.
pub struct AdmissionRule<'i> {
    pub operations: Vec<&'i str>,
    pub groups: Vec<&'i str>,
    pub resources: Vec<&'i str>,
}

impl Installs {
    /// Each entry once, with the first install that has it.
    pub fn hooks(&self) -> Vec<(&Install, WebhookEntry<'_>)> {
        let mut all = Vec::new();
        for install in &self.all {
            let entries = WebhookEntry::all(install.objects().map(|object| &object.node));
            all.extend(entries.into_iter().map(|entry| (install, entry)));
        }
        all.into_iter().unique_by(|(_, entry)| (entry.at, entry.path)).collect()
    }
}

impl<'i> WebhookEntry<'i> {
    /// Those of the webhook configurations among `objects`.
    pub fn all(objects: impl Iterator<Item = &'i Node<Citation>>) -> Vec<Self> {
        let configurations =
            objects.filter(|object| object.kind().is_some_and(|kind| kind.ends_with("ingWebhookConfiguration")));
        let entries =
            configurations.flat_map(|whole| whole.items(&["webhooks"]).iter().map(move |entry| (whole, entry)));

        entries
            .filter_map(|(configuration, entry)| Self::read(configuration, entry))
            .unique_by(|hook| (hook.at, hook.path))
            .collect()
    }

    fn read(configuration: &'i Node<Citation>, entry: &'i Node<Citation>) -> Option<Self> {
        let (host, path, at) = address(entry.get(&["clientConfig"])?)?;
        Some(Self { configuration, entry, host, path, at })
    }

    /// What the API server calls it when it refuses a request.
    pub fn name(&self) -> Option<&'i str> {
        self.entry.text(&["name"])
    }

    pub fn mutates(&self) -> bool {
        self.configuration.kind() == Some("MutatingWebhookConfiguration")
    }

    pub fn rules(&self) -> impl Iterator<Item = AdmissionRule<'i>> + use<'i> {
        self.entry.items(&["rules"]).iter().map(AdmissionRule::read)
    }

    /// The keys by which it narrows its rules down to some objects.
    pub fn selectors(&self) -> Vec<&'static str> {
        let is_given = |key: &&str| self.entry.fields(&[key]).next().is_some() || !self.entry.items(&[key]).is_empty();
        ["objectSelector", "namespaceSelector", "matchConditions"].into_iter().filter(is_given).collect()
    }
}

/// The host, the path and the path's line of a `clientConfig`.
pub(super) fn address(client: &Node<Citation>) -> Option<(&str, &str, &Citation)> {
    if let Some(url) = client.get(&["url"]) {
        let rest = url.as_str()?.split_once("://")?.1;
        let (host, path) = rest.split_at(rest.find('/')?);
        return Some((host, path, &url.at));
    }

    let path = client.get(&["service", "path"])?;
    Some((client.text(&["service", "name"])?, path.as_str()?, &path.at))
}

impl<'i> AdmissionRule<'i> {
    fn read(rule: &'i Node<Citation>) -> Self {
        let [operations, groups, resources] = ["operations", "apiGroups", "resources"]
            .map(|key| rule.items(&[key]).iter().filter_map(Node::as_str).collect());
        Self { operations, groups, resources }
    }

    /// Each group with each plural that it spells out, without subresources.
    pub fn named_resources(&self) -> impl Iterator<Item = (&'i str, &'i str)> {
        self.groups.iter().copied().cartesian_product(self.plurals().filter(|plural| *plural != "*").collect_vec())
    }

    /// Whether it takes this resource or one of its subresources, by name or by a wildcard.
    pub fn covers(&self, group: &str, plural: &str) -> bool {
        self.groups.iter().any(|own| [group, "*"].contains(own))
            && self.plurals().any(|own| [plural, "*"].contains(&own))
    }

    fn plurals(&self) -> impl Iterator<Item = &'i str> {
        self.resources.iter().filter_map(|resource| resource.split('/').next())
    }
}
