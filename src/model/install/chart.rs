//! Helm charts, rendered with every optional part on, and again for each choice that their templates test for.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::search::FoundMethods;
use super::{Certificate, Install, Method};
use crate::manifest::{Chart, HelmRelease, Manifest, Node, Rendered, ValueMention, ValuePath, ValueRead, ValueTest};
use crate::model::Profile;
use crate::source::{Citation, RepoPath, Snapshot};

/// The namespace of the release, which its user chooses.
pub const NAMESPACE: &str = "{{namespace}}";

/// What a chart offers, and what its templates take.
pub struct ChartValues {
    pub offered: Node<Citation>,
    pub mentions: BTreeSet<ValueMention>,
    /// Those of every template in every rendering.
    pub reads: Vec<Arc<BTreeSet<ValueRead>>>,
    /// A template or subchart that was not parsed, and may read any value.
    pub unread: Option<Citation>,
    /// The keys under which the charts that it depends on get their values.
    pub dependencies: Vec<String>,
}

pub fn read(profile: &Profile, snapshot: &Snapshot, found: &FoundMethods) -> Vec<Install> {
    let charts = charts(profile, snapshot, found);
    charts.par_iter().flat_map(|chart| installs(chart, chart.name().unwrap_or(profile.installs.chart_folder))).collect()
}

/// What `helm install` creates with a user's values, from the first of the charts that have the most of their keys.
pub fn with_values<P>(profile: &Profile, snapshot: &Snapshot, given: &Node<P>) -> Option<Install> {
    let offers = |chart: &Chart, key| chart.values().is_some_and(|offered| offered.field(key).is_some());
    let charts = charts(profile, snapshot, &FoundMethods::search(profile, snapshot)).into_iter();
    let chart = charts.min_by_key(|chart| given.fields(&[]).filter(|(key, _)| !offers(chart, key)).count())?;

    let name = chart.name().unwrap_or(profile.installs.chart_folder);
    let plain = Variants::offered_by(&chart, name, &BTreeSet::new());
    let parts = chart.render(&plain.release(given.to_json()));

    // A key counts as read if any choice of the other values reads it.
    let mut values = installs(&chart, name).swap_remove(0).values;
    values.iter_mut().for_each(|values| values.reads.extend(parts.iter().map(|part| part.reads.clone())));
    Some(Install { values, ..plain.install(None, &parts) })
}

/// The profile's folder is a chart itself, or a folder of charts.
fn charts<'s>(profile: &Profile, snapshot: &'s Snapshot, found: &FoundMethods) -> Vec<Chart<'s>> {
    let folder = profile.installs.chart_folder;
    let inner = snapshot.entries(folder).into_iter().filter(|entry| entry.is_folder).map(|entry| entry.path);
    let candidates =
        RepoPath::new(folder).into_iter().chain(inner).chain(found.charts.iter().cloned()).unique().collect_vec();
    candidates.par_iter().filter_map(|candidate| Chart::load(snapshot, candidate)).collect()
}

fn installs(chart: &Chart, name: &str) -> Vec<Install> {
    let mentions = chart.mentioned_values();
    let variants = Variants::offered_by(chart, name, &mentions);

    let defaults = chart.render(&variants.release(variants.values.clone()));
    let others = variants.choices.par_iter().map(|(path, choice)| {
        let mut values = variants.values.clone();
        *entry(&mut values, path) = json!(choice);

        let parts = chart.render_again(&variants.release(values), &defaults, path);
        (variants.install(Some(format!("{}={choice}", path.keys().join("."))), &parts), parts)
    });
    let (others, other_parts): (Vec<_>, Vec<_>) = others.unzip();

    let all_parts = defaults.iter().chain(other_parts.iter().flatten());
    let reads = all_parts.map(|part| part.reads.clone()).unique_by(Arc::as_ptr).collect();
    let unread = chart.unresolved.first().map(|gap| gap.at.clone());
    let dependencies = chart.dependencies().map(str::to_owned).collect();
    let values =
        chart.values().map(|offered| ChartValues { offered: offered.clone(), mentions, reads, unread, dependencies });

    [Install { values, ..variants.install(None, &defaults) }].into_iter().chain(others).collect()
}

/// The ways to render one chart, by what its templates test for.
struct Variants<'c> {
    name: &'c str,
    /// Those that turn every optional part on.
    values: Json,
    /// The same as `--set` takes them, and where a template asks for each.
    options: Vec<(String, Citation)>,
    /// Each value that a template compares with a text other than its default.
    choices: Vec<(ValuePath, String)>,
    /// Stands for the templates that did not parse.
    unparsed: Arc<Manifest>,
}

impl<'c> Variants<'c> {
    fn offered_by(chart: &Chart, name: &'c str, mentions: &BTreeSet<ValueMention>) -> Self {
        let (mut values, mut options, mut choices) = (json!({}), Vec::new(), Vec::new());
        for ValueMention { path, at, test } in mentions.iter().filter(|mention| mention.test.is_some()).cloned() {
            let default = chart.values().and_then(|values| values.get(&path.keys()));
            match test {
                Some(ValueTest::Holds(part)) => {
                    options.push((format!("{}={{{part}}}", path.keys().join(".")), at));
                    add_item(entry(&mut values, &path), default, &part);
                }
                Some(ValueTest::Is(choice)) if default.and_then(|default| default.as_str()) != Some(&choice) => {
                    choices.push((path, choice))
                }
                _ => {}
            }
        }

        let unparsed = Arc::new(Manifest { unresolved: chart.unresolved.clone(), ..Manifest::default() });
        Self { name, values, options, choices: choices.into_iter().unique().collect(), unparsed }
    }

    fn release(&self, values: Json) -> HelmRelease {
        HelmRelease { name: self.name.to_owned(), namespace: NAMESPACE.to_owned(), values }
    }

    fn install(&self, setting: Option<String>, parts: &[Rendered]) -> Install {
        let manifests = parts.iter().map(|part| &part.manifest).chain([&self.unparsed]).cloned().collect_vec();
        let objects = manifests.iter().flat_map(|manifest| &manifest.objects);
        let certificates = objects.flat_map(|object| Certificate::in_workload(&object.node)).collect();

        let method = Method::Helm(self.name.to_owned());
        Install { setting, options: self.options.clone(), manifests, ..Install::new(method, [], certificates) }
    }
}

/// A list that is not set yet starts with the items of its default.
fn add_item(list: &mut Json, default: Option<&Node<Citation>>, item: &str) {
    let written = default.map_or(&[][..], |default| default.items(&[])).iter().map(|item| json!(item.as_str()));
    let items = list.as_array().cloned().unwrap_or_else(|| written.collect());
    *list = items.into_iter().chain([json!(item)]).unique().collect();
}

/// The value at `path`, with maps made on the way to it.
fn entry<'v>(values: &'v mut Json, path: &ValuePath) -> &'v mut Json {
    path.keys().into_iter().fold(values, |map, key| {
        if !map.is_object() {
            *map = json!({});
        }
        &mut map[key]
    })
}
