//! Which folder holds an import path, by `go.mod` and `go.work`.

use std::borrow::Cow;
use std::cmp::Reverse;

use serde::Serialize;

use crate::golang::Directive;
use crate::source::{RepoPath, Snapshot};

/// The main module, and those that it depends on.
#[derive(Default, Serialize)]
pub(super) struct Modules {
    /// Longest path first, since a module may lie inside another.
    all: Vec<Module>,
    /// The positions of those that lie in the checkout, and of the libraries whose paths lie inside theirs.
    near: Vec<usize>,
}

#[derive(Serialize)]
pub(super) struct Module {
    pub path: String,
    pub source: ModuleSource,
}

#[derive(Serialize)]
pub(super) enum ModuleSource {
    /// A folder of the checkout; empty for its root.
    Own(String),
    /// A folder beside or above the checkout, relative to its root.
    Outside(String),
    Published {
        path: String,
        version: String,
    },
}

impl Modules {
    pub fn read(snapshot: &Snapshot) -> Self {
        let (manifest, workspace) = (directives(snapshot, "", "go.mod"), directives(snapshot, "", "go.work"));
        let mut modules = Self::default();

        for directive in &manifest {
            if let ("require", [path, version, ..]) = (directive.verb.as_str(), &directive.words[..]) {
                let source = ModuleSource::Published { path: path.clone(), version: version.clone() };
                modules.all.push(Module { path: path.clone(), source });
            }
        }
        for directive in manifest.iter().chain(&workspace).filter(|directive| directive.verb == "replace") {
            modules.replace(&directive.words);
        }

        let used = workspace.iter().filter(|directive| directive.verb == "use");
        for folder in used.filter_map(|directive| folder_inside(directive.words.first()?)) {
            if let Some(path) = module_path(&directives(snapshot, &folder, "go.mod")) {
                modules.set(path, ModuleSource::Own(folder));
            }
        }
        // Without a name of its own, it must not be taken for the start of every import path.
        modules.set(module_path(&manifest).unwrap_or("."), ModuleSource::Own(String::new()));

        modules.all.sort_by_key(|module| Reverse(module.path.len()));
        let is_near = |module: &Module| modules.own().any(|(path, _)| below(&module.path, path).is_some());
        modules.near = (0..modules.all.len()).filter(|position| is_near(&modules.all[*position])).collect();
        modules
    }

    /// `words` are `path [version] => folder` or `path [version] => path version`.
    fn replace(&mut self, words: &[String]) {
        let Some(arrow) = words.iter().position(|word| word == "=>").filter(|arrow| *arrow > 0) else { return };
        let is_for_another_version = |module: &Module| matches!(&module.source, ModuleSource::Published { version, .. } if arrow == 2 && *version != words[1]);
        if self.all.iter().any(|module| module.path == words[0] && is_for_another_version(module)) {
            return;
        }

        let source = match &words[arrow + 1..] {
            [folder] => folder_inside(folder).map_or_else(|| ModuleSource::Outside(folder.clone()), ModuleSource::Own),
            [path, version] => ModuleSource::Published { path: path.clone(), version: version.clone() },
            _ => return,
        };
        self.set(&words[0], source);
    }

    fn set(&mut self, path: &str, source: ModuleSource) {
        match self.all.iter_mut().find(|module| module.path == path) {
            Some(module) => module.source = source,
            None => self.all.push(Module { path: path.to_owned(), source }),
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

    pub fn import_path(&self, folder: &str) -> String {
        let holders = self.own().filter_map(|(path, root)| Some((path, below(folder, root)?)));
        holders.min_by_key(|(_, rest)| rest.len()).map(|(path, rest)| joined(path, rest)).unwrap_or_default()
    }
}

fn directives(snapshot: &Snapshot, folder: &str, name: &str) -> Vec<Directive> {
    let text = RepoPath::within(folder, name).and_then(|path| snapshot.read(&path));
    Directive::all_in(&text.unwrap_or_default())
}

fn module_path(manifest: &[Directive]) -> Option<&str> {
    Some(manifest.iter().find(|directive| directive.verb == "module")?.words.first()?)
}

/// `None` for a folder that is not in the checkout.
fn folder_inside(written: &str) -> Option<String> {
    let segments: Vec<_> = written.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
    let folder = segments.join("/");
    (!written.starts_with('/') && (folder.is_empty() || RepoPath::new(&folder).is_some())).then_some(folder)
}

/// What is left of `path` below `root`; empty for `root` itself. An empty `root` holds every path.
fn below<'p>(path: &'p str, root: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(root)?;
    if rest.is_empty() || root.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn joined(root: &str, rest: &str) -> String {
    if rest.is_empty() { root.to_owned() } else { format!("{root}/{rest}") }
}
