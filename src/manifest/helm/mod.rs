//! A Helm chart, parsed once and rendered with any values.

mod context;
mod files;
#[cfg(test)]
pub(super) mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

pub use context::HelmRelease;
use files::Folder;

use super::objects::citing;
use super::template::{Library, MarkedText, Template};
use super::yaml;
use super::{Manifest, Node, Usage, ValueMention, ValuePath, ValueRead};
use crate::source::{Citation, RepoPath, Snapshot, Unresolved};

pub struct Chart<'s> {
    folder: Folder<'s>,
    metadata: Option<Node<Citation>>,
    values: Option<Node<Citation>>,
    /// Each under the name that Helm gives it: `CHART/templates/FILE`.
    templates: Vec<(String, Template)>,
    /// What is wrong whatever the values.
    pub unresolved: Vec<Unresolved>,
}

/// What one template printed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rendered {
    pub manifest: Arc<Manifest>,
    /// Every use of `.Values` that it reached.
    pub reads: Arc<BTreeSet<ValueRead>>,
}

impl Rendered {
    fn depends_on(&self, path: &ValuePath) -> bool {
        let covers = |read: &ValueRead| read.usage == Usage::Whole && path.starts_with(&read.path);
        self.reads.iter().any(|read| read.path.starts_with(path) || covers(read))
    }
}

impl<'s> Chart<'s> {
    /// `None` unless the folder has a Chart.yaml.
    pub fn load(snapshot: &'s Snapshot, folder: &RepoPath) -> Option<Self> {
        let mut unresolved = Vec::new();
        let mut read_yaml = |name| {
            let path = RepoPath::within(folder.as_str(), name)?;
            let text = snapshot.read(&path)?;
            let documents = yaml::read(&text, &citing(&text, &path, 1));
            unresolved.extend(documents.failures.into_iter().map(Unresolved::from));
            Some(documents.nodes.into_iter().next())
        };
        let (metadata, values) = (read_yaml("Chart.yaml")?, read_yaml("values.yaml").flatten());

        let folder = Folder::list(snapshot, folder);
        let subcharts = folder.under("charts/").filter(|(name, _)| name.ends_with("/Chart.yaml"));
        unresolved.extend(subcharts.map(|(_, path)| Unresolved::new(path.at(0), "subcharts are not rendered")));

        let chart_name = metadata.as_ref().and_then(|metadata| metadata.text(&["name"])).unwrap_or_default();
        let sources =
            folder.under("templates/").filter(|(name, _)| is_yaml(name) || name.ends_with(".tpl")).collect_vec();
        let parsed = sources.into_par_iter().map(|(name, path)| {
            let text =
                snapshot.read(path).ok_or_else(|| Unresolved::new(path.at(0), "this template is not rendered"))?;
            let template = Template::parse(MarkedText::from_file(&text, path, 1), path.at(1))?;
            Ok::<_, Unresolved>((format!("{chart_name}/{name}"), template))
        });

        let (templates, failures): (_, Vec<_>) = parsed.collect::<Vec<_>>().into_iter().partition_result();
        unresolved.extend(failures);
        Some(Self { folder, metadata, values, templates, unresolved })
    }

    pub fn name(&self) -> Option<&str> {
        self.metadata.as_ref()?.text(&["name"])
    }

    /// The charts that it depends on, each by its alias if it has one.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let listed = self.metadata.iter().flat_map(|metadata| metadata.items(&["dependencies"]));
        listed.filter_map(|dependency| dependency.text(&["alias"]).or(dependency.text(&["name"])))
    }

    /// values.yaml.
    pub fn values(&self) -> Option<&Node<Citation>> {
        self.values.as_ref()
    }

    /// The `.Values` paths that the templates name, whether or not any rendering reaches them.
    pub fn mentioned_values(&self) -> BTreeSet<ValueMention> {
        self.templates.iter().flat_map(|(_, template)| template.mentioned_values()).collect()
    }

    /// What `helm template` would print, hooks included, template by template.
    pub fn render(&self, release: &HelmRelease) -> Vec<Rendered> {
        self.render_unless(release, |_| None)
    }

    /// [`Self::render`] for values that differ from those of `earlier` only at `changed`.
    pub fn render_again(&self, release: &HelmRelease, earlier: &[Rendered], changed: &ValuePath) -> Vec<Rendered> {
        self.render_unless(release, |index| earlier.get(index).filter(|part| !part.depends_on(changed)).cloned())
    }

    fn render_unless(&self, release: &HelmRelease, known: impl Fn(usize) -> Option<Rendered> + Sync) -> Vec<Rendered> {
        // Helm lets the file that sorts first win a name that is defined twice.
        let mut library =
            Library::new(self.templates.iter().rev().map(|(_, template)| template)).with_files(&self.folder);
        self.templates.iter().for_each(|(name, template)| library.define(name, template));
        let context = context::BuiltInObjects::new(self.metadata.as_ref(), self.values(), release);

        let printed = self.templates.iter().filter(|(_, template)| !template.at.path().name().starts_with('_'));
        let parts = printed.collect_vec().into_par_iter().enumerate().map(|(index, (name, template))| {
            known(index).unwrap_or_else(|| {
                let mut output = library.render(template, context.for_template(name));
                let reads = std::mem::take(&mut output.reads).into();
                Rendered { reads, manifest: Manifest::from_output(output, &template.at).into() }
            })
        });
        parts.collect()
    }
}

fn is_yaml(name: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|extension| name.ends_with(extension))
}
