//! Admission webhooks: the paths that are served, and the entries that call them.

use itertools::Itertools;

use super::Facts;
use super::route::Route;
use crate::manifest::Node;
use crate::model::run::Run;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::source::Citation;

/// An entry of a webhook configuration.
pub struct Hook<'i> {
    pub configuration: &'i Node<Citation>,
    pub entry: &'i Node<Citation>,
    /// The URL's host and port, or the Service's name.
    pub host: &'i str,
    pub path: &'i str,
    /// The line with the path.
    pub at: &'i Citation,
}

pub fn served_paths(run: &Run) -> Vec<(String, Citation)> {
    let calls = run.record.library_calls.iter().map(|call| call.term);
    let registered = calls.filter(|term| term.name == "Register" && term.package.starts_with(CONTROLLER_RUNTIME));
    let paths = registered.filter_map(|term| Some((term.arg(0).as_text()?.text.to_owned(), term.site.cite())));
    paths.filter(|(path, _)| path.starts_with('/')).collect()
}

/// The kind of configuration that a path belongs in, by controller-runtime's naming convention.
pub fn kind_for(path: &str) -> Option<&'static str> {
    let kinds = [("/mutat", "MutatingWebhookConfiguration"), ("/validat", "ValidatingWebhookConfiguration")];
    kinds.into_iter().find(|(start, _)| path.starts_with(start)).map(|(_, kind)| kind)
}

impl Facts<'_> {
    pub fn served_paths(&self) -> impl Iterator<Item = &(String, Citation)> {
        self.parts.iter().flat_map(|part| &part.found.served_paths)
    }
}

impl<'i> Route<'i> {
    pub fn hooks(&self) -> Vec<Hook<'i>> {
        let configurations = self.objects_of(|kind| kind.ends_with("ingWebhookConfiguration"));
        let entries =
            configurations.flat_map(|whole| whole.items(&["webhooks"]).iter().map(move |entry| (whole, entry)));
        entries
            .filter_map(|(configuration, entry)| Hook::read(configuration, entry))
            .unique_by(|hook| (hook.at, hook.path))
            .collect()
    }
}

impl<'i> Hook<'i> {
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
