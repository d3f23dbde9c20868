//! Helm charts, rendered with every optional part on, and again for each choice that their templates test for.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::{Certificate, Install, Method};
use crate::manifest::{Chart, Manifest, Mention, Node, Release, Rendered, Test, ValuePath, ValueRead};
use crate::source::{Citation, RepoPath, Snapshot};

/// The namespace of the release, which its user chooses.
pub const NAMESPACE: &str = "{{namespace}}";

/// What a chart offers, and what its templates take.
pub struct ChartValues {
    pub offered: Node<Citation>,
    pub mentions: BTreeSet<Mention>,
    /// Those of every template in every rendering.
    pub reads: Vec<Arc<BTreeSet<ValueRead>>>,
    /// A template or subchart that was not parsed, and may read any value.
    pub unread: Option<Citation>,
}

/// `folder` is a chart itself, or a folder of charts.
pub fn read(snapshot: &Snapshot, folder: &str) -> Vec<Install> {
    let inner = snapshot.entries(folder).into_iter().filter(|entry| entry.is_folder).map(|entry| entry.path);
    let candidates = RepoPath::new(folder).into_iter().chain(inner).collect_vec();

    let charts = candidates.par_iter().filter_map(|candidate| Chart::load(snapshot, candidate));
    charts.flat_map(|chart| installs(&chart, chart.name().unwrap_or(folder))).collect()
}

fn installs(chart: &Chart, name: &str) -> Vec<Install> {
    let (mut values, mut options, mut choices) = (json!({}), Vec::new(), Vec::new());
    let mentions = chart.mentioned_values();
    for Mention { path, at, test } in mentions.iter().filter(|mention| mention.test.is_some()).cloned() {
        let default = chart.values().and_then(|values| values.get(&path.keys()));
        match test {
            Some(Test::Holds(part)) => {
                options.push((format!("{}={{{part}}}", path.keys().join(".")), at));
                let list = entry(&mut values, &path);
                let written =
                    default.map_or(&[][..], |default| default.items(&[])).iter().map(|item| json!(item.as_str()));
                let items = list.as_array().cloned().unwrap_or_else(|| written.collect());
                *list = items.into_iter().chain([json!(part)]).unique().collect();
            }
            Some(Test::Is(choice)) if default.and_then(|default| default.as_str()) != Some(&choice) => {
                choices.push((path, choice))
            }
            _ => {}
        }
    }
    let release = |values| Release { name: name.to_owned(), namespace: NAMESPACE.to_owned(), values };
    let broken = Arc::new(Manifest { unresolved: chart.unresolved.clone(), ..Manifest::default() });
    let install = |setting, parts: &[Rendered]| {
        let manifests = parts.iter().map(|part| &part.manifest).chain([&broken]).cloned().collect_vec();
        let objects = manifests.iter().flat_map(|manifest| &manifest.objects);
        let certificates = objects.flat_map(|object| Certificate::in_workload(&object.node)).collect();
        Install {
            method: Method::Helm(name.to_owned()),
            setting,
            options: options.clone(),
            manifests,
            certificates,
            values: None,
        }
    };
    let defaults = chart.render(&release(values.clone()));
    let others = choices.into_iter().unique().collect_vec().into_par_iter().map(|(path, choice)| {
        let mut values = values.clone();
        *entry(&mut values, &path) = json!(choice);
        let parts = chart.render_again(&release(values), &defaults, &path);
        (install(Some(format!("{}={choice}", path.keys().join("."))), &parts), parts)
    });
    let (others, parts): (Vec<_>, Vec<_>) = others.unzip();
    let reads =
        defaults.iter().chain(parts.iter().flatten()).map(|part| part.reads.clone()).unique_by(Arc::as_ptr).collect();
    let unread = chart.unresolved.first().map(|gap| gap.at.clone());
    let values = chart.values().map(|offered| ChartValues { offered: offered.clone(), mentions, reads, unread });
    [Install { values, ..install(None, &defaults) }].into_iter().chain(others).collect()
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
