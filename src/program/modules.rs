//! Which folder holds an import path, by `go.mod` and `go.work`.

use std::borrow::Cow;
use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use crate::golang::Directive;
use crate::source::{Citation, OutsideFolder, RepoPath, Snapshot, decode, module_file};

/// How many folders above the root a `go.work` is looked for.
const WORKSPACE_DEPTH: usize = 3;

/// The main module, and those that it depends on.
#[derive(Default, Serialize)]
pub(super) struct Modules {
    /// Longest path first, since a module may lie inside another.
    all: Vec<Module>,
    /// The positions of those that lie in the checkout, and of the libraries whose paths lie inside theirs.
    near: Vec<usize>,
    is_vendored: bool,
}

#[derive(Serialize)]
pub(super) struct Module {
    pub path: String,
    pub source: ModuleSource,
    /// The line of `go.mod` that requires it; 0 if none does.
    line: u32,
}

#[derive(Serialize)]
pub(super) enum ModuleSource {
    /// A folder of the checkout; empty for its root.
    Own(String),
    /// A folder beside or above the checkout, relative to its root.
    Outside(String),
    /// A folder that is named by an absolute path, which means nothing on another machine.
    Unreachable,
    Published {
        path: String,
        version: String,
    },
}

impl Modules {
    /// Without `vendor/`, this has the snapshot read each library from wherever Go would.
    pub fn read(snapshot: &Snapshot) -> Self {
        let manifest = directives(snapshot, "", "go.mod");
        let mut modules = Self { all: manifest.iter().filter_map(Module::required_by).collect(), ..Self::default() };
        modules.replace_all(&manifest, "");
        modules.add_workspace(snapshot);
        // Without a name of its own, it must not be taken for the start of every import path.
        modules.set(module_path(&manifest).unwrap_or("."), ModuleSource::Own(String::new()));
        modules.all.sort_by_key(|module| Reverse(module.path.len()));

        let own = Vec::from_iter(modules.own().map(|(path, _)| path.to_owned()));
        let is_near = |module: &Module| own.iter().any(|path| below(&module.path, path).is_some());
        modules.is_vendored = snapshot.files().has("vendor");
        if modules.is_vendored {
            // Their versions and lines then have no bearing, and a change to them spoils nothing that was cached.
            modules.all.retain(is_near);
        } else {
            snapshot.read_instead(|| modules.all.iter().filter_map(|module| module.stand_in(snapshot)).collect());
        }

        modules.near = modules.all.iter().positions(is_near).collect();
        modules
    }

    /// By the nearest `go.work`, at the root or above it.
    fn add_workspace(&mut self, snapshot: &Snapshot) {
        let folders = (0..=WORKSPACE_DEPTH).map(|levels| vec![".."; levels].join("/"));
        let mut files = folders.map(|folder| (directives(snapshot, &folder, "go.work"), folder));
        let Some((workspace, base)) = files.find(|(workspace, _)| !workspace.is_empty()) else { return };

        self.replace_all(&workspace, &base);
        let used = workspace.iter().filter(|directive| directive.verb == "use");
        for folder in used.filter_map(|directive| resolved(&base, directive.words.first()?)) {
            if let Some(path) = module_path(&directives(snapshot, &folder, "go.mod")) {
                self.set(path, ModuleSource::in_folder(folder));
            }
        }
    }

    /// `base` is the folder of the file that has them.
    fn replace_all(&mut self, directives: &[Directive], base: &str) {
        let replacements = directives.iter().filter(|directive| directive.verb == "replace");
        replacements.for_each(|directive| self.replace(&directive.words, base));
    }

    /// `words` are `path [version] => folder` or `path [version] => path version`.
    fn replace(&mut self, words: &[String], base: &str) {
        let Some(arrow) = words.iter().position(|word| word == "=>").filter(|arrow| *arrow > 0) else { return };
        let is_for_another_version = |module: &Module| matches!(&module.source, ModuleSource::Published { version, .. } if arrow == 2 && *version != words[1]);
        if self.all.iter().any(|module| module.path == words[0] && is_for_another_version(module)) {
            return;
        }

        let source = match &words[arrow + 1..] {
            [folder] => resolved(base, folder).map_or(ModuleSource::Unreachable, ModuleSource::in_folder),
            [path, version] => ModuleSource::Published { path: path.clone(), version: version.clone() },
            _ => return,
        };
        self.set(&words[0], source);
    }

    fn set(&mut self, path: &str, source: ModuleSource) {
        match self.all.iter_mut().find(|module| module.path == path) {
            Some(module) => module.source = source,
            None => self.all.push(Module { path: path.to_owned(), source, line: 0 }),
        }
    }

    /// The path and the folder of each module that lies in the checkout.
    pub fn own(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all.iter().filter_map(|module| match &module.source {
            ModuleSource::Own(folder) => Some((module.path.as_str(), folder.as_str())),
            _ => None,
        })
    }

    pub fn own_folder<'p>(&self, import_path: &'p str) -> Option<Cow<'p, str>> {
        let mut near = self.near.iter().map(|position| &self.all[*position]);
        let (module, rest) = near.find_map(|module| Some((module, below(import_path, &module.path)?)))?;

        match &module.source {
            ModuleSource::Own(folder) if folder.is_empty() => Some(rest.into()),
            ModuleSource::Own(folder) => Some(joined(folder, rest).into()),
            _ => None,
        }
    }

    /// What is cited for a place in this folder, if that is a library's and is not in the checkout.
    pub fn requirement_of(&self, folder: &str) -> Option<Citation> {
        let import_path = folder.strip_prefix("vendor/").filter(|_| !self.is_vendored)?;
        let module = self.all.iter().find(|module| below(import_path, &module.path).is_some())?;
        Some(module_file().path().at(module.line))
    }

    pub fn import_path(&self, folder: &str) -> String {
        let holders = self.own().filter_map(|(path, root)| Some((path, below(folder, root)?)));
        holders.min_by_key(|(_, rest)| rest.len()).map(|(path, rest)| joined(path, rest)).unwrap_or_default()
    }
}

impl Module {
    fn required_by(directive: &Directive) -> Option<Self> {
        let ("require", [path, version, ..]) = (directive.verb.as_str(), &directive.words[..]) else { return None };
        let source = ModuleSource::Published { path: path.clone(), version: version.clone() };
        Some(Self { path: path.clone(), source, line: directive.line })
    }

    /// The folder that it would have in `vendor/`, and the one that is read for that.
    fn stand_in(&self, snapshot: &Snapshot) -> Option<(String, OutsideFolder)> {
        let outside = match &self.source {
            ModuleSource::Published { path, version } => snapshot.downloaded_module(path, version),
            ModuleSource::Outside(folder) => snapshot.folder_beside(folder),
            ModuleSource::Own(_) | ModuleSource::Unreachable => None,
        };
        Some((format!("vendor/{}", self.path), outside?))
    }
}

impl ModuleSource {
    fn in_folder(folder: String) -> Self {
        if is_outside(&folder) { Self::Outside(folder) } else { Self::Own(folder) }
    }
}

fn is_outside(folder: &str) -> bool {
    below(folder, "..").is_some()
}

/// Empty for a file that is not there.
fn directives(snapshot: &Snapshot, folder: &str, name: &str) -> Vec<Directive> {
    let text = match is_outside(folder) {
        true => snapshot.folder_beside(folder).and_then(|beside| Some(decode(&beside.file(name).ok()?.1))),
        false => RepoPath::within(folder, name).and_then(|path| snapshot.read(&path)),
    };
    Directive::all_in(&text.unwrap_or_default())
}

fn module_path(manifest: &[Directive]) -> Option<&str> {
    Some(manifest.iter().find(|directive| directive.verb == "module")?.words.first()?)
}

/// The folder that is `written` in a file in `base`, both seen from the root. Any `..` is at its start.
fn resolved(base: &str, written: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in base.split('/').chain(written.split('/')).filter(|segment| !matches!(*segment, "" | ".")) {
        match segments.last() {
            Some(last) if segment == ".." && *last != ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    (!written.starts_with('/') && !written.contains([':', '\\'])).then(|| segments.join("/"))
}

/// What is left of `path` below `root`; empty for `root` itself. An empty `root` holds every path.
fn below<'p>(path: &'p str, root: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(root)?;
    if rest.is_empty() || root.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn joined(root: &str, rest: &str) -> String {
    if rest.is_empty() { root.to_owned() } else { format!("{root}/{rest}") }
}
