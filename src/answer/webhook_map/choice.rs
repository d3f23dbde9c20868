//! Which paths a user means: by path or URL, by the name in the API server's refusal, or by kind.

use itertools::Itertools;

use super::PathOfPart;
use super::configuration::Callers;
use crate::answer::Error;
use crate::model::api::{Resource, qualified};
use crate::wording::{and_list, did_you_mean};

pub(super) fn choose<'s, 'p>(
    name: &str,
    component: Option<&str>,
    served: &'s [PathOfPart<'p>],
    callers: &Callers,
) -> Result<Vec<&'s PathOfPart<'p>>, Error> {
    let (name, path) = (name.trim(), path_in(name.trim()));

    let by_path = served.iter().filter(|one| one.fact.path == path).collect_vec();
    if !by_path.is_empty() {
        return Ok(by_path);
    }

    let has_name = |one: &&PathOfPart| callers.entries_for(&one.fact.path).any(|(_, entry)| entry.name() == Some(name));
    let by_name = served.iter().filter(has_name).collect_vec();
    if !by_name.is_empty() {
        return Ok(by_name);
    }

    let kinds = served.iter().flat_map(|one| one.kinds(callers)).filter(|kind| kind.is_called(name));
    match &kinds.unique_by(Resource::qualified_name).collect_vec()[..] {
        [] => Err(unknown(name, component, served, callers)),
        [kind] => Ok(served.iter().filter(|one| one.kinds(callers).iter().any(|own| own.is_same_kind(kind))).collect()),
        several => Err(Error::ambiguous("kind", name, several.iter().map(|kind| qualified(&kind.group, &kind.name)))),
    }
}

/// The API server's errors give a whole URL, with a timeout as its query.
fn path_in(name: &str) -> String {
    let after_host = name.split_once("://").map_or(name, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    format!("/{}", after_host.split('?').next().unwrap_or_default().trim_start_matches('/'))
}

impl PathOfPart<'_> {
    /// What its handler decodes, and what its entries name.
    fn kinds(&self, callers: &Callers) -> Vec<Resource> {
        let mut all =
            self.handler.iter().flat_map(|handler| &handler.decodes).map(|(kind, _)| kind.clone()).collect_vec();
        for rule in callers.entries_for(&self.fact.path).flat_map(|(_, entry)| entry.rules()) {
            all.extend(rule.named_resources().map(|(group, plural)| Resource::named(group, plural)));
        }
        all
    }
}

fn unknown(name: &str, component: Option<&str>, served: &[PathOfPart], callers: &Callers) -> Error {
    let kinds = served.iter().flat_map(|one| one.kinds(callers)).filter_map(|kind| kind.kind).collect_vec();
    let paths = served.iter().map(|one| one.fact.path.as_str());
    let mut help = did_you_mean(name, paths.chain(kinds.iter().map(String::as_str)));

    let for_all = callers.entries.iter().filter(|(_, entry)| entry.rules().any(|rule| rule.covers("*", "*")));
    let for_all = and_list(for_all.map(|(_, entry)| format!("`{}`", entry.path)));

    if let Some((_, entry)) = callers.entries_for(&path_in(name)).next() {
        help += &format!("It is configured at {}, and nothing was found to serve it", entry.at);
    } else if !for_all.is_empty() && !name.contains('/') {
        help += &format!("Only {for_all} is configured for every kind");
    } else {
        help += "Give a served path, a kind, or the name of an entry of a webhook configuration";
    }
    Error::unknown_without_history("webhook", name, component, help)
}
