//! What makes the API server call a path, in each install method.

use itertools::Itertools;

use crate::answer::graph::NodeKind;
use crate::answer::map::{MapBuilder, Role};
use crate::model::Checkout;
use crate::model::api::qualified;
use crate::model::facts::WebhookFact;
use crate::model::install::{AdmissionRule, Conversion, CrdFolder, Install, WebhookEntry, may_be_same};
use crate::wording::and_list;

pub struct Callers<'i> {
    pub entries: Vec<(&'i Install, WebhookEntry<'i>)>,
    pub conversions: Vec<Conversion>,
}

impl<'i> Callers<'i> {
    pub fn read(checkout: &'i Checkout) -> Self {
        let installs = checkout.installs();
        checkout.note(installs.unreadable());

        let in_folders = CrdFolder::all(checkout.profile(), checkout.snapshot());
        let objects = installs.all.iter().flat_map(Install::objects);
        let in_installs = objects.filter_map(|object| Conversion::read(&object.node));
        let conversions = in_folders.into_iter().flat_map(|folder| folder.conversions).chain(in_installs);

        Self { entries: installs.hooks(), conversions: conversions.collect() }
    }

    pub fn entries_for(&self, path: &str) -> impl Iterator<Item = &(&'i Install, WebhookEntry<'i>)> {
        self.entries.iter().filter(move |(_, entry)| may_be_same(entry.path, path))
    }

    pub fn add_rows(&self, rows: &mut MapBuilder, served: &WebhookFact) {
        let entries = self.entries_for(&served.path).collect_vec();

        // What all methods say alike is said once.
        let common = entries.iter().map(|(_, entry)| terms(entry)).all_equal_value().ok();
        rows.notes.extend(common.iter().map(|terms| format!("The API server calls it on {terms}.")));

        for (install, entry) in &entries {
            let name = entry.name().map(|name| format!(" as `{name}`")).unwrap_or_default();
            let own_terms = if common.is_some() { String::new() } else { format!(", on {}", terms(entry)) };
            rows.cite(Role::Manifest, entry.at.clone(), format!("configured by {}{name}{own_terms}", install.method));

            for rule in entry.rules() {
                let node = NodeKind::Resource.node(resources(&rule)).with(&rule.operations);
                rows.leading_in.push(vec![node.at(entry.at.clone())]);
            }
        }

        for conversion in self.conversions.iter().filter(|conversion| conversion.path == served.path) {
            rows.cite(Role::Manifest, conversion.at.clone(), format!("converts `{}`", conversion.crd));
        }

        if !rows.has(Role::Manifest) {
            rows.note("No install method was found to configure it.");
        } else if !entries.is_empty() {
            rows.notes.extend(self.lacking_methods(&served.path));
        }
    }

    /// Of those that configure other paths.
    fn lacking_methods(&self, path: &str) -> Option<String> {
        let having = self.entries_for(path).map(|(install, _)| &install.method).collect_vec();
        let lacking = self.entries.iter().map(|(install, _)| &install.method).filter(|method| !having.contains(method));

        Some(and_list(lacking)).filter(|all| !all.is_empty()).map(|all| format!("No entry for it was found in {all}."))
    }
}

/// When an entry is called, and what happens if that fails.
fn terms(entry: &WebhookEntry) -> String {
    let rules = entry.rules().map(|rule| format!("{} of {}", operations(&rule), resources(&rule))).join(", and on ");
    let selectors = and_list(entry.selectors().iter().map(|key| format!("`{key}`")));
    let selected = if selectors.is_empty() { selectors } else { format!(", narrowed by its {selectors}") };

    // `Fail` is the default.
    let outcome = match entry.entry.text(&["failurePolicy"]).unwrap_or("Fail") {
        "Fail" => "the request is refused".to_owned(),
        "Ignore" => "the request goes through".to_owned(),
        other => format!("`{other}` decides"),
    };
    format!("{rules}{selected}; if the call fails, {outcome}")
}

fn operations(rule: &AdmissionRule) -> String {
    if rule.operations.contains(&"*") {
        "every operation".to_owned()
    } else {
        and_list(rule.operations.iter().sorted())
    }
}

fn resources(rule: &AdmissionRule) -> String {
    if rule.groups.contains(&"*") && rule.resources.contains(&"*") {
        return "every kind".to_owned();
    }

    let pairs = rule.groups.iter().cartesian_product(&rule.resources);
    and_list(pairs.map(|(group, resource)| format!("`{}`", qualified(group, resource))).sorted())
}
