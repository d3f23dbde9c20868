//! Finds packages by import path, and loads each once, when it is first needed.

use std::borrow::Cow;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::GoFiles;
use super::package::{Package, Unit};
use crate::golang::GoFile;
use crate::source::{ObjectId, RepoPath, Snapshot, Unresolved};

/// The Go module of a snapshot. Threads can share it.
pub struct Program<'s> {
    pub snapshot: &'s Snapshot,
    module: String,
    own_folders: OnceLock<Vec<String>>,
    files: &'s GoFiles,
    /// By folder.
    packages: FrozenMap<String, Box<OnceLock<Package>>>,
}

/// Folders, each with the files that it had. What was computed from them holds wherever they are the same.
pub struct Footprint(Vec<(Option<FolderContent>, String)>);

type FolderContent = Vec<(String, ObjectId)>;

impl Footprint {
    pub fn is_same_in(&self, snapshot: &Snapshot) -> bool {
        self.0.iter().all(|(files, folder)| files.is_some() && *files == code_of(snapshot, folder))
    }
}

fn code_of(snapshot: &Snapshot, folder: &str) -> Option<FolderContent> {
    Some(
        snapshot
            .known_ids(folder)?
            .into_iter()
            .filter(|(name, _)| name.ends_with(".go") && !name.ends_with("_test.go"))
            .collect(),
    )
}

impl<'s> Program<'s> {
    pub fn new(snapshot: &'s Snapshot, files: &'s GoFiles) -> Self {
        let manifest = RepoPath::new("go.mod").and_then(|path| snapshot.read(&path)).unwrap_or_default();
        let module =
            manifest.lines().find_map(|line| line.trim_start().strip_prefix("module")?.split_whitespace().next());
        Self {
            snapshot,
            module: module.unwrap_or_default().trim_matches('"').to_owned(),
            own_folders: OnceLock::new(),
            files,
            packages: FrozenMap::new(),
        }
    }

    pub(super) fn go_file(&self, path: &RepoPath) -> Option<GoFile> {
        self.files.read(self.snapshot, path)
    }

    /// The code that has been loaded so far.
    pub fn footprint(&self) -> Footprint {
        Footprint(
            self.packages.keys_cloned().into_iter().map(|folder| (code_of(self.snapshot, &folder), folder)).collect(),
        )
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
        self.package(&self.folder_of(import_path))
    }

    /// A library's is under `vendor/`.
    pub fn folder_of<'p>(&self, import_path: &'p str) -> Cow<'p, str> {
        self.own_folder(import_path).map_or_else(|| format!("vendor/{import_path}").into(), Cow::from)
    }

    pub fn package(&self, folder: &str) -> &Package {
        let slot = self.packages.get(folder).unwrap_or_else(|| self.packages.insert(folder.to_owned(), Box::default()));
        slot.get_or_init(|| Package::load(self, folder, self.import_path(folder)))
    }

    /// Every package of the module, by folder. This reads all of their files but the tests.
    pub fn own_packages(&self) -> Vec<&Package> {
        let folders = self.own_folders.get_or_init(|| {
            // The folders that Go's own tools pass over.
            let is_read = |name: &str| !(name.starts_with(['.', '_']) || name == "vendor" || name == "testdata");
            let top =
                self.snapshot.entries("").into_iter().filter(|entry| entry.is_folder && is_read(entry.path.name()));
            let files = top
                .flat_map(|entry| self.snapshot.files_under(entry.path.as_str()))
                .filter(|path| path.name().ends_with(".go"));
            files
                .map(|path| path.folder().to_owned())
                .sorted()
                .dedup()
                .filter(|folder| folder.split('/').all(is_read))
                .collect()
        });
        folders.par_iter().map(|folder| self.package(folder)).collect()
    }

    /// The module's files whose text has `word`. Large generated files are left out.
    pub fn units_mentioning(&self, word: &str, includes_tests: bool) -> Vec<Unit<'_>> {
        let units = self.own_packages().into_par_iter().flat_map_iter(|package| {
            package.units().chain(includes_tests.then(|| package.test_units(self)).into_iter().flatten())
        });
        units.filter(|unit| unit.file.go.text().contains(word)).collect()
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
