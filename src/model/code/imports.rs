//! Which packages import which.

use std::collections::BTreeSet;

use crate::model::process::component::Component;
use crate::program::{Package, Program, SourceFile};

impl SourceFile {
    /// The name under which it imports each of the module's own packages, and that package's folder.
    pub fn own_imports<'f>(&'f self, program: &'f Program) -> Vec<(&'f str, &'f str)> {
        let own =
            self.go.imports().filter_map(|import| Some((import.alias.as_deref(), program.own_folder(&import.path)?)));
        own.filter_map(|(alias, folder)| Some((alias.or_else(|| program.package(folder).name())?, folder))).collect()
    }
}

/// The folders that `roots` import at any depth, and their own. Libraries are listed, and not looked into.
pub fn closure<'p>(program: &'p Program, roots: impl IntoIterator<Item = &'p Package>) -> BTreeSet<String> {
    let mut pending = Vec::from_iter(roots);
    let mut found: BTreeSet<_> = pending.iter().map(|package| package.folder.clone()).collect();
    while let Some(package) = pending.pop() {
        for folder in package.imported_folders(program) {
            if !found.contains(folder) {
                pending.extend((!folder.starts_with("vendor/")).then(|| program.package(folder)));
                found.insert(folder.clone());
            }
        }
    }
    found
}

impl Component {
    /// The folders of the packages that are linked into it.
    pub fn linked(&self, program: &Program) -> BTreeSet<String> {
        closure(program, [program.package(&self.folder)])
    }
}
