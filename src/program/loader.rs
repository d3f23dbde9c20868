//! Finds packages by import path, and loads each once, when it is first needed.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use elsa::sync::FrozenMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::GoFiles;
use super::footprint::CodeRead;
use super::modules::Modules;
use super::package::{FileKind, Package, SourceFile, Unit};
use super::watch::note;
use crate::cache::{Digest, Store};
use crate::source::{Entry, RepoPath, Snapshot, Unresolved};

/// The Go module of a snapshot. Threads can share it.
pub struct Program<'s> {
    pub(super) snapshot: &'s Snapshot,
    files: &'s GoFiles,
    pub(super) loaded: Loaded,
    /// Where the results of computations are kept.
    pub(super) store: Option<&'s Store>,
}

#[derive(Default)]
pub(super) struct Loaded {
    pub modules: Modules,
    own_folders: OnceLock<Vec<String>>,
    /// By folder.
    packages: FrozenMap<String, Box<OnceLock<Package>>>,
    /// What each read gives in this snapshot.
    pub digests: Mutex<FxHashMap<CodeRead, Option<Digest>>>,
}

impl<'s> Program<'s> {
    pub fn new(snapshot: &'s Snapshot, files: &'s GoFiles) -> Self {
        let loaded = Loaded { modules: Modules::read(snapshot), ..Loaded::default() };
        Self { snapshot, files, loaded, store: None }
    }

    pub fn keeping_in(self, store: &'s Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// A footprint cannot follow what is read through this.
    pub fn snapshot(&self) -> &'s Snapshot {
        self.note_untracked();
        self.snapshot
    }

    pub fn entries(&self, folder: &str) -> Vec<Entry> {
        note(|| CodeRead::Entries(folder.to_owned()));
        self.snapshot.entries(folder)
    }

    /// A folder and those at any depth under it.
    pub fn folders_from(&self, folder: &str) -> Vec<String> {
        let inner = self.entries(folder).into_iter().filter(|entry| entry.is_folder);
        [folder.to_owned()].into_iter().chain(inner.flat_map(|entry| self.folders_from(entry.path.as_str()))).collect()
    }

    /// Those of `paths` that are built.
    pub(super) fn load(&self, paths: &[RepoPath]) -> Vec<SourceFile> {
        let required_at = paths.first().and_then(|path| self.loaded.modules.requirement_of(path.folder()));
        let files = self.files.read(self.snapshot, paths).into_iter();
        files.filter_map(|(path, go)| SourceFile::new(path, go, required_at.clone())).collect()
    }

    pub fn import_path(&self, folder: &str) -> String {
        folder.strip_prefix("vendor/").map_or_else(|| self.loaded.modules.import_path(folder), str::to_owned)
    }

    /// The folder of a package of a module in the checkout; `None` for a library.
    pub fn own_folder<'p>(&self, import_path: &'p str) -> Option<Cow<'p, str>> {
        self.loaded.modules.own_folder(import_path)
    }

    /// The folders of the modules that lie in the checkout and are built with the main one, whose own is empty.
    pub fn module_folders(&self) -> impl Iterator<Item = &str> {
        self.loaded.modules.own().map(|(_, folder)| folder)
    }

    /// A package of this module or of `vendor/`. One that does not exist has no files.
    pub fn imported(&self, import_path: &str) -> &Package {
        self.package(&self.folder_of(import_path))
    }

    /// A library's is under `vendor/`.
    pub fn folder_of<'p>(&self, import_path: &'p str) -> Cow<'p, str> {
        self.own_folder(import_path).unwrap_or_else(|| format!("vendor/{import_path}").into())
    }

    pub fn package(&self, folder: &str) -> &Package {
        let package = self.unwatched_package(folder);
        package.note_read(FileKind::Code);
        package
    }

    pub(super) fn unwatched_package(&self, folder: &str) -> &Package {
        let packages = &self.loaded.packages;
        let slot = packages.get(folder).unwrap_or_else(|| packages.insert(folder.to_owned(), Box::default()));
        slot.get_or_init(|| Package::load(self, folder, self.import_path(folder)))
    }

    /// Every package of the module, by folder. This reads all of their files but the tests.
    pub fn own_packages(&self) -> Vec<&Package> {
        self.note_untracked();
        let folders = self.loaded.own_folders.get_or_init(|| self.own_folders());
        folders.par_iter().map(|folder| self.package(folder)).collect()
    }

    fn own_folders(&self) -> Vec<String> {
        // Go's own tools pass over the others.
        let is_read = |name: &str| !(name.starts_with(['.', '_']) || name == "vendor" || name == "testdata");
        let (top, at_root): (Vec<_>, Vec<_>) = self.snapshot.entries("").into_iter().partition(|entry| entry.is_folder);
        let top = top.iter().filter(|entry| is_read(entry.path.name()));
        let files = top.flat_map(|entry| self.snapshot.files_under(entry.path.as_str()));
        let files = files.chain(at_root.into_iter().map(|entry| entry.path)).collect_vec();

        // A module that the main one does not use is another program.
        let modules = files.iter().filter(|path| path.name() == "go.mod").map(RepoPath::folder);
        let apart = modules.filter(|folder| !self.module_folders().contains(folder)).collect_vec();
        let is_own = |path: &&RepoPath| path.name().ends_with(".go") && !apart.iter().any(|root| path.is_under(root));

        let folders = files.iter().filter(is_own).map(RepoPath::folder).sorted().dedup();
        folders.filter(|folder| folder.split('/').all(is_read)).map(str::to_owned).collect()
    }

    /// The module's files whose text has `word`. Large generated files are left out.
    pub fn units_mentioning(&self, word: &str, includes_tests: bool) -> Vec<Unit<'_>> {
        let units = self.own_packages().into_par_iter().flat_map_iter(|package| {
            package.units().chain(includes_tests.then(|| package.test_units(self)).into_iter().flatten())
        });
        units.filter(|unit| unit.file.go.has_text(word)).collect()
    }

    /// What did not parse, among the Go code read so far.
    pub fn syntax_errors(&self) -> Vec<Unresolved> {
        self.loaded.packages.keys_cloned().iter().flat_map(|folder| self.errors_in(folder)).collect()
    }

    pub(super) fn errors_in(&self, folder: &str) -> impl Iterator<Item = Unresolved> {
        let files =
            self.loaded.packages.get(folder).and_then(OnceLock::get).into_iter().flat_map(Package::loaded_files);
        let errors =
            files.flat_map(|file| file.go.errors().into_iter().map(|error| (file.cite(error.line), error.what)));
        errors.map(|(at, what)| Unresolved::new(at, format!("{what}; only what parsed is used")))
    }
}
