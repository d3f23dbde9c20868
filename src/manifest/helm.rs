//! A Helm chart, parsed once and rendered with any values.

mod context;
mod files;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

pub use context::Install;
use files::Folder;

use super::objects::citing;
use super::template::{Library, Template, Text};
use super::yaml;
use super::{Manifest, Node, ValuePath, ValueRead};
use crate::source::{Citation, RepoPath, Snapshot, Unresolved};

pub struct Chart<'s> {
    folder: Folder<'s>,
    metadata: Option<Node<Citation>>,
    values: Option<Node<Citation>>,
    /// Each under the name that Helm gives it: `CHART/templates/FILE`.
    templates: Vec<(String, Template)>,
    /// What is wrong whatever the values.
    unresolved: Vec<Unresolved>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rendered {
    pub manifest: Manifest,
    /// Every use of `.Values` that this rendering reached, by path.
    pub reads: BTreeSet<ValueRead>,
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
        let parsed = sources.into_par_iter().filter_map(|(name, path)| {
            let template = Template::parse(Text::of_file(&snapshot.read(path)?, path, 1), path.at(1));
            Some(template.map(|template| (format!("{chart_name}/{name}"), template)))
        });
        let (templates, failures): (_, Vec<_>) = parsed.collect::<Vec<_>>().into_iter().partition_result();
        unresolved.extend(failures);
        Some(Self { folder, metadata, values, templates, unresolved })
    }

    /// Chart.yaml.
    pub fn metadata(&self) -> Option<&Node<Citation>> {
        self.metadata.as_ref()
    }

    /// values.yaml.
    pub fn values(&self) -> Option<&Node<Citation>> {
        self.values.as_ref()
    }

    /// The `.Values` paths that the templates name, whether or not any rendering reaches them.
    pub fn mentioned_values(&self) -> BTreeSet<(ValuePath, Citation)> {
        self.templates.iter().flat_map(|(_, template)| template.mentioned_values()).collect()
    }

    /// What `helm template --include-crds` would print, hooks included.
    pub fn render(&self, install: &Install) -> Rendered {
        // Helm lets the file that sorts first win a name that is defined twice.
        let mut library =
            Library::new(self.templates.iter().rev().map(|(_, template)| template)).with_files(&self.folder);
        self.templates.iter().for_each(|(name, template)| library.define(name, template));
        let context = context::Context::new(self.metadata(), self.values(), install);

        let printed = self.templates.par_iter().filter(|(_, template)| !template.at.path().name().starts_with('_'));
        let parts = printed.map(|(name, template)| {
            let mut output = library.render(template, context.for_template(name));
            (std::mem::take(&mut output.reads), Manifest::from_output(output, &template.at, install.reader()))
        });
        let mut whole = Rendered::default();
        whole.manifest.unresolved.clone_from(&self.unresolved);
        for (_, path) in self.folder.under("crds/").filter(|(name, _)| is_yaml(name)) {
            let text = self.folder.snapshot.read(path).unwrap_or_default();
            whole.manifest.merge(Manifest::from_file(&text, path, 1, install.reader()));
        }
        for (reads, manifest) in parts.collect::<Vec<_>>() {
            whole.manifest.merge(manifest);
            whole.reads.extend(reads);
        }
        // A named template reports the same thing to each of its callers.
        sort_unique(&mut whole.manifest.unresolved);
        sort_unique(&mut whole.manifest.assumptions);
        whole
    }
}

fn is_yaml(name: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|extension| name.ends_with(extension))
}

fn sort_unique<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
