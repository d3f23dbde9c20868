//! Finds the commands and the API packages of a module of which nothing else is known.

use std::collections::{BTreeMap, VecDeque};
use std::iter::successors;

use itertools::Itertools;
use rayon::prelude::*;

use crate::golang::{GoFile, is_built};
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{Package, Program, SourceFile};
use crate::source::{Citation, Files, RepoPath, Snapshot, Unresolved};

/// The top folders whose programs are for the project's developers, or only show how to use it.
pub(super) const DEVELOPMENT_FOLDERS: &[&str] =
    &["test", "tests", "e2e", "hack", "tools", "docs", "site", "example", "examples", "samples", "third_party"];

/// What kubebuilder's Makefile and Dockerfile call the binary of a project's only command.
const USUAL_BINARY: &str = "manager";
const WORK_QUEUE: &str = "k8s.io/client-go/util/workqueue";

#[derive(PartialEq)]
pub struct FoundLayout {
    module_path: String,
    /// Every `main` package, by folder.
    pub commands: Vec<FoundCommand>,
    pub(super) api_folders: Vec<String>,
}

#[derive(PartialEq)]
pub struct FoundCommand {
    pub name: String,
    /// Empty for the root.
    pub folder: String,
    /// The packages from `main` to the one that builds a manager, as each imports the next. Empty if none does.
    pub wiring: Vec<String>,
    /// For one without a manager: where its code makes a work queue, as a controller of another style does.
    work_queue: Option<Citation>,
}

pub fn is_module(files: &dyn Files) -> bool {
    files.has("go.mod")
}

impl FoundLayout {
    pub(super) fn search(program: &Program) -> Self {
        let (snapshot, packages) = (program.snapshot(), go_files_by_folder(program, ""));
        let mains: Vec<_> = packages.par_iter().filter(|files| is_main_package(snapshot, files)).collect();
        let folders = mains.iter().map(|files| files[0].folder()).collect_vec();

        let with_types = packages.iter().filter(|files| files.iter().any(is_named_as_api_file));
        Self {
            module_path: program.import_path(""),
            commands: folders.par_iter().map(|folder| FoundCommand::read(program, folder, &folders)).collect(),
            api_folders: with_types.map(|files| files[0].folder().to_owned()).filter(|it| !it.is_empty()).collect(),
        }
    }

    pub fn components(&self) -> impl Iterator<Item = &FoundCommand> {
        self.commands.iter().filter(|command| !command.wiring.is_empty())
    }

    /// The commands whose controllers, if that is what they are, no manager runs.
    pub fn not_understood(&self) -> impl Iterator<Item = Unresolved> {
        self.commands.iter().filter_map(|command| {
            let what = "uses a bare work queue and builds no manager; controllers of that style are not understood";
            Some(Unresolved::new(command.work_queue.clone()?, format!("`{}` {what}", command.shown_folder())))
        })
    }

    /// The one that is named as the project's own is, or else the one nearest to the root.
    pub(super) fn main_command(&self) -> Option<&FoundCommand> {
        self.components().min_by_key(|command| {
            let is_named = command.name.ends_with(USUAL_BINARY) || self.is_named_after_module(&command.name);
            (!is_named, command.folder.split('/').count(), command.name.len())
        })
    }

    pub fn is_named_after_module(&self, name: &str) -> bool {
        self.module_path.split('/').skip(1).contains(&name)
    }

    /// By its folder, which is `.` for the root, or by its import path.
    pub fn command_at(&self, package: &str) -> Option<&FoundCommand> {
        let folder = package.strip_prefix(&self.module_path).unwrap_or(package);
        let folder = folder.trim_start_matches("./").trim_matches('/');
        self.commands.iter().find(|command| command.folder == folder || command.folder.is_empty() && folder == ".")
    }
}

impl FoundCommand {
    pub fn shown_folder(&self) -> &str {
        if self.folder.is_empty() { "." } else { &self.folder }
    }

    fn read(program: &Program, folder: &str, all_folders: &[&str]) -> Self {
        let (wiring, work_queue) = match way_to_manager(program, folder) {
            Ok(wiring) => (wiring, None),
            Err(linked) => (Vec::new(), linked.iter().flat_map(|package| &package.files).find_map(work_queue_in)),
        };
        Self { name: binary_name(folder, all_folders), folder: folder.to_owned(), wiring, work_queue }
    }
}

/// The files of each package at or below `folder`, apart from tests. What Go's own tools pass over is left out.
fn go_files_by_folder(program: &Program, folder: &str) -> Vec<Vec<RepoPath>> {
    let (inner, files): (Vec<_>, Vec<_>) = program.snapshot().entries(folder).into_iter().partition(|it| it.is_folder);
    if files.iter().any(|file| file.path.name() == "go.mod") && !program.module_folders().contains(&folder) {
        return Vec::new();
    }

    let is_searched = |path: &RepoPath| {
        let is_passed_over =
            path.name().starts_with(['.', '_']) || matches!(path.name(), "vendor" | "testdata" | "node_modules");
        !is_passed_over && !DEVELOPMENT_FOLDERS.contains(&path.as_str())
    };
    let inner = inner.par_iter().filter(|entry| is_searched(&entry.path));
    let below: Vec<_> = inner.flat_map_iter(|entry| go_files_by_folder(program, entry.path.as_str())).collect();

    let is_code = |path: &RepoPath| is_built(path.name(), "") && !path.name().ends_with("_test.go");
    let own = files.into_iter().map(|file| file.path).filter(is_code).collect_vec();
    (!own.is_empty()).then_some(own).into_iter().chain(below).collect()
}

/// All the files that are built have the same package clause, so one of them tells.
fn is_main_package(snapshot: &Snapshot, files: &[RepoPath]) -> bool {
    let smallest_first = files.iter().sorted_by_key(|path| path.name() != "doc.go");
    let mut openings = smallest_first.filter_map(|path| Some((path, opening_of(&snapshot.read(path)?)?)));
    let first_built = openings.find(|(path, opening)| is_built(path.name(), opening.header()));
    first_built.is_some_and(|(_, opening)| opening.package_name() == Some("main"))
}

/// A file up to the end of its package clause. A line in a comment may look like one, so each is tried.
fn opening_of(text: &str) -> Option<GoFile> {
    let starts = text.match_indices("package").map(|(start, _)| start).filter(|start| {
        text[..*start].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|before| before == '\n')
    });
    let ends = starts.map(|start| text[start..].find('\n').map_or(text.len(), |length| start + length));
    ends.map(|end| GoFile::new(text[..end].to_owned())).find(|opening| opening.package_name().is_some())
}

/// It only says where to look: a package is one of the API if it names a group.
fn is_named_as_api_file(path: &RepoPath) -> bool {
    let name = path.name();
    name == "groupversion_info.go" || name.starts_with("zz_generated") && name.contains("deepcopy") || {
        let is_in_api = path.folder().split('/').any(|segment| matches!(segment, "api" | "apis"));
        is_in_api && name.ends_with("types.go")
    }
}

/// The folder's last name, or all its names where another command ends in the same.
fn binary_name(folder: &str, all_folders: &[&str]) -> String {
    let usual = |folder: &str| match folder.strip_suffix("/cmd").unwrap_or(folder) {
        "" if all_folders.contains(&"cmd") => "main".to_owned(),
        "" | "cmd" => USUAL_BINARY.to_owned(),
        named => named.rsplit('/').next().unwrap_or(named).to_owned(),
    };

    let is_shared = all_folders.iter().any(|other| *other != folder && usual(other) == usual(folder));
    if is_shared && !folder.is_empty() { folder.replace('/', "-") } else { usual(folder) }
}

/// The shortest chain of imports from `main` to a package that builds a manager, or else all that it links.
fn way_to_manager<'p>(program: &'p Program, main: &'p str) -> Result<Vec<String>, Vec<&'p Package>> {
    let (mut importers, mut pending) = (BTreeMap::from([(main, None)]), VecDeque::from([main]));
    let mut linked = Vec::new();
    while let Some(folder) = pending.pop_front() {
        let package = program.package(folder);
        if package.files.iter().any(builds_manager) {
            let backwards = successors(Some(folder), |folder| importers[folder]).map(str::to_owned).collect_vec();
            return Ok(backwards.into_iter().rev().collect());
        }

        linked.push(package);
        for imported in package.imported_folders(program).iter().filter(|it| !it.starts_with("vendor/")) {
            importers.entry(imported).or_insert_with(|| {
                pending.push_back(imported);
                Some(folder)
            });
        }
    }
    Err(linked)
}

pub fn builds_manager(file: &SourceFile) -> bool {
    let manager_package = format!("{CONTROLLER_RUNTIME}/pkg/manager");
    mention(file, CONTROLLER_RUNTIME, "controllerruntime", "NewManager").is_some()
        || mention(file, &manager_package, "manager", "New(").is_some()
}

fn work_queue_in(file: &SourceFile) -> Option<Citation> {
    // The package's other constructors make rate limiters.
    let constructors = ["NewNamed", "NewRateLimitingQueue", "NewTypedRateLimitingQueue"];
    let offset = constructors.iter().find_map(|name| mention(file, WORK_QUEUE, "workqueue", name))?;
    Some(file.site(1 + file.go.text()[..offset].matches('\n').count() as u32).cite())
}

/// The offset at which a file selects from an imported package a member that starts with `member`.
fn mention(file: &SourceFile, import_path: &str, package_name: &str, member: &str) -> Option<usize> {
    let import = file.go.imports().find(|import| *import.path == *import_path)?;
    let (text, selection) = (file.go.text(), format!("{}.{member}", import.alias.as_deref().unwrap_or(package_name)));

    let is_in_code = |offset: &usize| {
        let before = text[..*offset].rsplit('\n').next().unwrap_or_default();
        !before.contains("//") && !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '.')
    };
    text.match_indices(&selection).map(|(offset, _)| offset).find(is_in_code)
}
