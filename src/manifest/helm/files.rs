//! The files in a chart's folder, each read when a template first asks for it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::manifest::template::{ChartFiles, MarkedText, TemplateValue};
use crate::source::{RepoPath, Snapshot};

pub struct Folder<'s> {
    snapshot: &'s Snapshot,
    /// By path inside the chart.
    files: BTreeMap<String, File>,
}

struct File {
    path: RepoPath,
    content: OnceLock<Option<TemplateValue>>,
}

impl<'s> Folder<'s> {
    /// Helm reads files that git ignores, so they are listed too. Generated definitions are not.
    pub fn list(snapshot: &'s Snapshot, root: &RepoPath) -> Self {
        let mut files = BTreeMap::new();
        let mut pending = snapshot.entries(root.as_str());
        while let Some(entry) = pending.pop() {
            if entry.is_folder {
                pending.extend(snapshot.entries(entry.path.as_str()));
            } else if !is_generated_definition(&entry.path) {
                let name = entry.path.as_str()[root.as_str().len() + 1..].to_owned();
                files.insert(name, File { path: entry.path, content: OnceLock::new() });
            }
        }
        Self { snapshot, files }
    }

    /// The files whose path inside the chart starts with `prefix`, sorted.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&str, &RepoPath)> {
        let files = self.files.iter().filter(move |(name, _)| name.starts_with(prefix));
        files.map(|(name, file)| (name.as_str(), &file.path))
    }
}

/// controller-gen names each CustomResourceDefinition `GROUP_PLURAL.yaml`. Their schemas are nine tenths of a
/// chart's text, and of the time to read it.
fn is_generated_definition(path: &RepoPath) -> bool {
    path.as_str().contains("crd") && path.name().split_once('_').is_some_and(|(group, _)| group.contains('.'))
}

/// Helm keeps the files that it reads itself out of `.Files`.
fn is_offered(name: &str) -> bool {
    !matches!(name, "Chart.yaml" | "Chart.lock" | "values.yaml")
        && !name.starts_with("templates/")
        && !name.starts_with("charts/")
}

impl ChartFiles for Folder<'_> {
    fn names(&self) -> Vec<&str> {
        self.files.keys().map(String::as_str).filter(|name| is_offered(name)).collect()
    }

    fn content(&self, name: &str) -> Option<TemplateValue> {
        let File { path, content } = self.files.get(name).filter(|_| is_offered(name))?;
        content.get_or_init(|| Some(MarkedText::from_file(&self.snapshot.read(path)?, path, 1).into())).clone()
    }
}
