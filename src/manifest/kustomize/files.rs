//! The files and folders that a kustomization names. None is outside the checkout, and nothing is fetched.

use super::{Cited, refusal};
use crate::manifest::Content;
use crate::manifest::lines::indentation;
use crate::manifest::objects::citing;
use crate::manifest::yaml::YamlReader;
use crate::source::{RepoPath, Snapshot, Unresolved};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// Bases that each name the next twice would otherwise be read without end.
const FILE_LIMIT: usize = 5000;
const DEPTH_LIMIT: usize = 50;
pub const SCHEMA_KEY: &str = "openAPIV3Schema";

pub struct Loader<'s> {
    snapshot: &'s Snapshot,
    reader: YamlReader,
    files_read: usize,
    /// The kustomizations that are being built, outermost first.
    pub open: Vec<RepoPath>,
    pub unresolved: Vec<Unresolved>,
}

pub enum LoadedEntry {
    Documents(Vec<Cited>),
    Kustomization(RepoPath),
}

pub fn kustomization_in(snapshot: &Snapshot, folder: &str) -> Option<RepoPath> {
    let files = snapshot.entries(folder).into_iter().filter(|entry| !entry.is_folder);
    files.map(|entry| entry.path).find(|path| FILE_NAMES.contains(&path.name()))
}

impl<'s> Loader<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self { snapshot, reader: YamlReader::new(), files_read: 0, open: Vec::new(), unresolved: Vec::new() }
    }

    pub fn note<T>(&mut self, result: Result<T, Unresolved>) -> Option<T> {
        result.map_err(|gap| self.unresolved.push(gap)).ok()
    }

    /// An entry of `resources`, which is a file or a folder.
    pub fn load(&mut self, folder: &str, entry: &Cited) -> Result<LoadedEntry, Unresolved> {
        let inner = resolve(folder, entry.as_str().unwrap_or_default());
        let is_file = inner.as_deref().is_some_and(|path| path.ends_with(".yaml"));
        match inner.filter(|_| !is_file).and_then(|inner| kustomization_in(self.snapshot, &inner)) {
            Some(file) if self.open.contains(&file) => Err(refusal(&entry.at, format!("{file} builds on itself"))),
            Some(_) if self.open.len() >= DEPTH_LIMIT || self.files_read >= FILE_LIMIT => Err(too_many(entry)),
            Some(file) => Ok(LoadedEntry::Kustomization(file)),
            None => self.named_documents(folder, entry).map(LoadedEntry::Documents),
        }
    }

    /// The documents of the file that `entry` names.
    pub fn named_documents(&mut self, folder: &str, entry: &Cited) -> Result<Vec<Cited>, Unresolved> {
        let (path, text) = self.text(folder, entry.as_str().unwrap_or_default(), entry)?;
        Ok(self.parse(&text, &path))
    }

    pub fn documents(&mut self, path: &RepoPath) -> Vec<Cited> {
        self.files_read += 1;
        self.snapshot.read(path).map(|text| self.parse(&text, path)).unwrap_or_default()
    }

    /// The documents that are written as text in `entry`; `None` if that is only a word, such as a path.
    pub fn inline_documents(&mut self, entry: &Cited) -> Option<Vec<Cited>> {
        let documents = self.reader.read(entry.as_str()?, &|offset| entry.place_of(offset).clone());
        self.unresolved.extend(documents.failures.into_iter().map(Unresolved::from));

        let is_word = documents.nodes.iter().any(|node| matches!(node.content, Content::Scalar(_)));
        (!is_word).then_some(documents.nodes)
    }

    /// The file `name`, which `entry` asks for.
    pub fn text(&mut self, folder: &str, name: &str, entry: &Cited) -> Result<(RepoPath, String), Unresolved> {
        self.files_read += 1;
        if self.files_read > FILE_LIMIT {
            return Err(too_many(entry));
        }

        let path = resolve(folder, name).and_then(|path| RepoPath::new(&path));
        let is_file = |path: &RepoPath| self.snapshot.entry(path).is_some_and(|found| !found.is_folder);
        let found = path.filter(is_file).and_then(|path| Some((path.clone(), self.snapshot.read(&path)?)));
        found.ok_or_else(|| match is_remote(name) {
            true => Unresolved::new(entry.at.clone(), "a remote resource is not fetched, so its objects are missing"),
            false => refusal(&entry.at, "it names no file or kustomization in this checkout"),
        })
    }

    fn parse(&mut self, text: &str, path: &RepoPath) -> Vec<Cited> {
        let text = without_schemas(text);
        let documents = self.reader.read(&text, &citing(&text, path, 1));
        self.unresolved.extend(documents.failures.into_iter().map(Unresolved::from));
        documents.nodes
    }
}

fn too_many(entry: &Cited) -> Unresolved {
    refusal(&entry.at, format!("it takes more than {FILE_LIMIT} files, or {DEPTH_LIMIT} levels of bases"))
}

fn is_remote(name: &str) -> bool {
    name.contains("://") || name.contains("?ref=") || name.starts_with("git@") || name.starts_with("github.com")
}

/// The path from the root of the checkout; `None` for one that leaves it.
pub fn resolve(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') || is_remote(relative) {
        return None;
    }

    let mut segments = Vec::new();
    for segment in folder.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop()?,
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

/// Blanks the schemas of CRDs, which are nine tenths of a project's manifests. Every other line keeps its number.
fn without_schemas(text: &str) -> String {
    let (mut kept, mut schema_column) = (String::new(), None);
    for line in text.split_inclusive('\n') {
        let (column, content) = (indentation(line), line.trim());
        if schema_column.is_some_and(|start| column > start || content.is_empty()) {
            kept.push('\n');
        } else {
            schema_column = (content.strip_suffix(':') == Some(SCHEMA_KEY)).then_some(column);
            kept.push_str(line);
        }
    }
    kept
}
