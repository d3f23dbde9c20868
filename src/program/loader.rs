//! Finds packages by import path, and loads each once, when it is first needed.

use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use super::package::Package;
use crate::source::{RepoPath, Snapshot, Unresolved};

/// The Go module of a snapshot. Threads can share it.
pub struct Program<'s> {
    pub snapshot: &'s Snapshot,
    module: String,
    /// By folder.
    packages: FrozenMap<String, Box<OnceLock<Package>>>,
}

impl<'s> Program<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let manifest = RepoPath::new("go.mod").and_then(|path| snapshot.read(&path)).unwrap_or_default();
        let module =
            manifest.lines().find_map(|line| line.trim_start().strip_prefix("module")?.split_whitespace().next());
        Self { snapshot, module: module.unwrap_or_default().trim_matches('"').to_owned(), packages: FrozenMap::new() }
    }

    pub fn import_path(&self, folder: &str) -> String {
        folder.strip_prefix("vendor/").map_or_else(|| format!("{}/{folder}", self.module), str::to_owned)
    }

    /// The folder of a package of this module; `None` for a library.
    pub fn own_folder<'p>(&self, import_path: &'p str) -> Option<&'p str> {
        import_path.strip_prefix(&self.module)?.strip_prefix('/')
    }

    /// A package of this module or of `vendor/`. One that does not exist has no files.
    pub fn imported(&self, import_path: &str) -> &Package {
        match self.own_folder(import_path) {
            Some(folder) => self.package(folder),
            None => self.package(&format!("vendor/{import_path}")),
        }
    }

    pub fn package(&self, folder: &str) -> &Package {
        let slot = self.packages.get(folder).unwrap_or_else(|| self.packages.insert(folder.to_owned(), Box::default()));
        slot.get_or_init(|| Package::load(self.snapshot, folder, self.import_path(folder)))
    }

    /// What did not parse, among the Go code read so far.
    pub fn syntax_errors(&self) -> Vec<Unresolved> {
        let folders = self.packages.keys_cloned();
        let files = folders.iter().flat_map(|folder| self.package(folder).loaded_files());
        let errors =
            files.flat_map(|file| file.go.errors().into_iter().map(|error| (file.path.at(error.line), error.what)));
        errors.map(|(at, what)| Unresolved::new(at, format!("{what}; only what parsed is used"))).collect()
    }
}
