//! A package's files, and references to what they declare.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, ptr};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::Program;
use super::footprint::CodeRead;
use super::look::PackageLook;
use super::watch::{WatchedFile, note, note_look};
use crate::cache::Digest;
use crate::golang::{Decl, Declares, GoFile, is_built};
use crate::source::{Citation, Entry, RepoPath};

const TEST: &str = "_test.go";

pub struct SourceFile {
    pub path: RepoPath,
    pub go: WatchedFile,
    pub is_generated: bool,
    /// It is karmap's own Go, and stands in for a library.
    pub is_model: bool,
    /// Set for a library's file that is not in the checkout: the line of `go.mod` that stands for any place in it.
    required_at: Option<Citation>,
}

impl SourceFile {
    pub(super) fn new(path: &RepoPath, go: GoFile, required_at: Option<Citation>) -> Option<Self> {
        is_built(path.name(), go.header()).then(|| Self {
            path: path.clone(),
            is_generated: go.is_generated(),
            is_model: false,
            required_at,
            go: WatchedFile { unwatched: go, place: None },
        })
    }

    pub fn is_test(&self) -> bool {
        self.path.as_str().ends_with(TEST)
    }

    pub fn cite(&self, line: u32) -> Citation {
        self.required_at.clone().unwrap_or_else(|| self.path.at(line))
    }

    pub fn site(&self, line: u32) -> Site<'_> {
        Site { file: self, line: if self.is_model { 0 } else { line } }
    }
}

/// The files of one kind in a package are read together.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FileKind {
    Code,
    /// Generated files that are large and seldom needed.
    Bulk,
    Test,
}

impl FileKind {
    /// `None` for a name that rules a file out of the build.
    pub(super) fn from_name(name: &str) -> Option<Self> {
        is_built(name, "").then(|| {
            if name.ends_with(TEST) {
                Self::Test
            } else if name.starts_with("zz_generated") || name.ends_with(".pb.go") || name.ends_with("_generated.go") {
                Self::Bulk
            } else {
                Self::Code
            }
        })
    }
}

/// Files that are read when first needed.
#[derive(Default)]
struct LazyFiles {
    paths: Vec<RepoPath>,
    files: OnceLock<Vec<SourceFile>>,
}

impl LazyFiles {
    fn files(&self, program: &Program) -> &[SourceFile] {
        self.files.get_or_init(|| program.load(&self.paths))
    }
}

pub struct Package {
    pub folder: String,
    pub import_path: String,
    pub files: Vec<SourceFile>,
    bulk: LazyFiles,
    tests: LazyFiles,
    /// A hash of each receiver and name that `files` may declare, with the indices of the file and the part; sorted.
    index: OnceLock<Vec<(u64, usize, usize)>>,
    imported_folders: OnceLock<Vec<String>>,
    /// The folder, for a package of the module. What is looked at in its `files` is noted.
    watched_as: Option<Arc<str>>,
    pub(super) digests: Mutex<FxHashMap<PackageLook, Option<Digest>>>,
}

impl Package {
    fn empty(folder: &str, import_path: String) -> Self {
        Self {
            folder: folder.to_owned(),
            import_path,
            files: Vec::new(),
            bulk: LazyFiles::default(),
            tests: LazyFiles::default(),
            index: OnceLock::new(),
            imported_folders: OnceLock::new(),
            watched_as: None,
            digests: Mutex::default(),
        }
    }

    /// A library's model. Its code is in no checkout, so the module's own file stands for any place in it.
    pub(super) fn model(import_path: &str, text: &str) -> Self {
        let path = RepoPath::new("go.mod").expect("a plain name");
        let go = WatchedFile { unwatched: GoFile::new(text.to_owned()), place: None };
        let file = SourceFile { path, go, is_generated: false, is_model: true, required_at: None };
        Self { files: vec![file], ..Self::empty("", import_path.to_owned()) }
    }

    pub(super) fn load(program: &Program, folder: &str, import_path: String) -> Self {
        let mut package = Self::empty(folder, import_path);
        let mut code = Vec::new();
        for Entry { path, .. } in program.snapshot.entries(folder).into_iter().filter(|entry| !entry.is_folder) {
            match FileKind::from_name(path.name()) {
                Some(FileKind::Code) => code.push(path),
                Some(FileKind::Bulk) => package.bulk.paths.push(path),
                Some(FileKind::Test) => package.tests.paths.push(path),
                None => {}
            }
        }

        let (mut files, watched_as) = (program.load(&code), (!package.is_vendored()).then(|| Arc::from(folder)));
        for file in &mut files {
            file.go.place = watched_as.clone().map(|folder| (folder, file.path.clone()));
        }
        Self { files, watched_as, ..package }
    }

    pub(super) fn note_read(&self, kind: FileKind) {
        note(|| CodeRead::Files(self.watched_as.clone().unwrap_or_else(|| self.folder.as_str().into()), kind));
    }

    fn note_look(&self, look: impl FnOnce() -> PackageLook) {
        if let Some(folder) = &self.watched_as {
            note_look(folder, look);
        }
    }

    pub fn has_tests(&self) -> bool {
        self.note_read(FileKind::Test);
        !self.tests.paths.is_empty()
    }

    pub fn is_vendored(&self) -> bool {
        self.folder.starts_with("vendor/")
    }

    pub fn name(&self) -> Option<&str> {
        self.files.iter().find_map(|file| file.go.package_name())
    }

    /// The folders of the packages that it imports, apart from its tests.
    pub fn imported_folders(&self, program: &Program) -> &[String] {
        self.files.iter().for_each(|file| _ = file.go.import_text());
        self.imported_folders.get_or_init(|| {
            let paths = self.files.iter().flat_map(|file| file.go.imports()).map(|import| &*import.path);
            paths.sorted_unstable().dedup().map(|path| program.folder_of(path).into_owned()).collect()
        })
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.files.iter().map(|file| Unit { package: self, file })
    }

    /// A method of `receiver`, or a package-level name when that is empty.
    pub fn find(&self, receiver: &str, name: &str) -> Option<Symbol<'_>> {
        let key = name_key(receiver, name);
        self.note_look(|| PackageLook::Named(key));

        self.parts_named(key).find_map(|(file, part)| {
            let go = &file.go.unwatched;
            // Most receivers are empty, and `memcmp` is slow on those.
            let decls = go.receiver_of(part).bytes().eq(receiver.bytes()).then(|| go.part(part))?;
            let decl = decls.iter().find(|it| &*it.name == name)?;
            Some(Symbol { unit: Unit { package: self, file }, decl })
        })
    }

    pub(super) fn parts_named(&self, wanted: u64) -> impl Iterator<Item = (&SourceFile, usize)> {
        let index = self.index.get_or_init(|| {
            let entries = self.files.iter().enumerate().flat_map(|(position, file)| {
                let candidates = file.go.unwatched.candidates();
                candidates.map(move |(part, _, receiver, name)| (name_key(receiver, name), position, part))
            });
            entries.sorted_unstable().collect()
        });

        let likely = index[index.partition_point(|(key, ..)| *key < wanted)..].iter();
        likely.take_while(move |(key, ..)| *key == wanted).map(|&(_, position, part)| (&self.files[position], part))
    }

    /// The receiver types that have a method called `name`.
    pub fn receivers_of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.note_look(|| PackageLook::ReceiversOf(name.to_owned()));
        self.methods().filter(move |(_, method)| *method == name).map(|(receiver, _)| receiver)
    }

    /// The receiver and the name of each.
    pub(super) fn methods(&self) -> impl Iterator<Item = (&str, &str)> {
        let candidates = self.files.iter().flat_map(|file| file.go.unwatched.candidates());
        candidates
            .filter(|(_, declares, ..)| *declares == Declares::Method)
            .map(|(.., receiver, name)| (receiver, name))
    }

    pub fn bulk_units(&self, program: &Program) -> impl Iterator<Item = Unit<'_>> + use<'_> {
        self.note_read(FileKind::Bulk);
        self.bulk.files(program).iter().map(|file| Unit { package: self, file })
    }

    pub fn test_units(&self, program: &Program) -> impl Iterator<Item = Unit<'_>> + use<'_> {
        self.note_read(FileKind::Test);
        self.tests.files(program).iter().map(|file| Unit { package: self, file })
    }

    pub(super) fn loaded_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().chain([&self.bulk, &self.tests].into_iter().filter_map(|lazy| lazy.files.get()).flatten())
    }
}

pub(super) fn name_key(receiver: &str, name: &str) -> u64 {
    FxBuildHasher.hash_one((receiver, name))
}

/// A file with its package: the scope in which a name is looked up.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub package: &'a Package,
    pub file: &'a SourceFile,
}

impl<'a> Unit<'a> {
    /// The declarations called `name`: methods of `receiver`, or everything else when that is empty.
    pub fn find(self, receiver: &str, name: &str) -> impl Iterator<Item = Symbol<'a>> {
        let go = &self.file.go.unwatched;
        self.package.note_look(|| PackageLook::Named(name_key(receiver, name)));

        let parts = go
            .candidates()
            .filter(move |(_, _, owner, candidate)| *candidate == name && owner.bytes().eq(receiver.bytes()));
        let decls = parts.flat_map(move |(index, ..)| go.part(index));
        decls.filter(move |decl| &*decl.name == name).map(move |decl| Symbol { unit: self, decl })
    }

    /// The declarations of the top-level part of the file that holds this byte.
    pub fn symbols_at(self, offset: usize) -> impl Iterator<Item = Symbol<'a>> {
        self.file.go.decls_at(offset).iter().map(move |decl| Symbol { unit: self, decl })
    }

    /// The declarations whose text passes `may_matter`. The others are not parsed.
    pub fn symbols_where(self, may_matter: impl Fn(&str) -> bool) -> impl Iterator<Item = Symbol<'a>> {
        self.file.go.decls_where(may_matter).map(move |decl| Symbol { unit: self, decl })
    }
}

/// A package-level declaration or a method.
#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub unit: Unit<'a>,
    pub decl: &'a Decl,
}

impl<'a> Symbol<'a> {
    pub fn name(self) -> &'a str {
        &self.decl.name
    }

    pub fn folder(self) -> &'a str {
        &self.unit.package.folder
    }

    pub fn site(self) -> Site<'a> {
        self.unit.file.site(self.decl.line)
    }

    /// The names of the methods that are declared on this type.
    pub fn methods(self) -> impl Iterator<Item = &'a str> {
        let package = self.unit.package;
        package.note_look(|| PackageLook::MethodsOf(self.name().to_owned()));
        package.methods().filter(move |(receiver, _)| *receiver == self.name()).map(|(_, name)| name)
    }

    /// `Name`, or `Type.Name` for a method.
    pub fn local_name(self) -> String {
        self.decl
            .receiver()
            .map_or_else(|| self.name().to_owned(), |receiver| format!("{}.{}", receiver.type_name, self.name()))
    }

    /// The local name behind its package's name.
    pub fn qualified_name(self) -> String {
        format!("{}.{}", self.unit.file.go.package_name().unwrap_or_default(), self.local_name())
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.decl, other.decl)
    }
}

impl Eq for Symbol<'_> {}

impl Hash for Symbol<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.decl, state);
    }
}

/// A line of a loaded file.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub file: &'a SourceFile,
    pub line: u32,
}

impl<'a> Site<'a> {
    pub fn folder(self) -> &'a str {
        self.file.path.folder()
    }

    pub fn cite(self) -> Citation {
        self.file.cite(self.line)
    }
}

impl fmt::Display for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cite().fmt(f)
    }
}

impl Eq for Site<'_> {}

impl Hash for Site<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (ptr::from_ref(self.file), self.line).hash(state);
    }
}

impl PartialEq for Site<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.file, other.file) && self.line == other.line
    }
}
