//! The ways to look into a package, and what each gives.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Package;
use crate::cache::{Digest, digest};
use crate::golang::Outlined;
use crate::source::{RepoPath, lock};

/// One look into a package of the module, apart from its tests and its large generated files.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PackageLook {
    /// Which files there are, and all in them up to the package's name. Every other look depends on it.
    Frame,
    /// The declarations with this hash of a receiver and a name, on whatever lines, or that there are none.
    Named(u64),
    MethodsOf(String),
    ReceiversOf(String),
    Imports(RepoPath),
    /// Whether a file has this text.
    Search(RepoPath, String),
    Whole(RepoPath),
}

impl Package {
    /// Of what these looks give, and of which files there are.
    pub(super) fn digest_of(&self, looks: &[PackageLook]) -> Option<Digest> {
        let mut known = lock(&self.digests);
        let all = [&PackageLook::Frame].into_iter().chain(looks);
        let each = all.map(|look| *known.entry(look.clone()).or_insert_with(|| self.result_of(look)));
        digest(&each.collect::<Option<Vec<_>>>()?)
    }

    /// The declarations that these looks give by name.
    pub(super) fn declarations_in(&self, looks: &[PackageLook]) -> impl Iterator<Item = (&RepoPath, Outlined<'_>)> {
        let keys = looks.iter().filter_map(|look| if let PackageLook::Named(key) = look { Some(*key) } else { None });
        let parts = keys.flat_map(|key| self.parts_named(key));
        parts.map(|(file, part)| (&file.path, file.go.unwatched.outlined(part)))
    }

    fn result_of(&self, look: &PackageLook) -> Option<Digest> {
        let at = |path: &RepoPath| Some(&self.files.iter().find(|file| file.path == *path)?.go.unwatched);
        match look {
            PackageLook::Frame => {
                let each = self.files.iter().map(|file| (&file.path, file.go.header(), file.go.package_name()));
                digest(&each.collect_vec())
            }
            PackageLook::Named(key) => {
                let parts = self.parts_named(*key).map(|(file, part)| (&file.path, file.go.unwatched.outlined(part)));
                digest(&(key, parts.map(|(path, part)| (path, part.text)).collect_vec()))
            }
            PackageLook::MethodsOf(owner) => digest(&self.methods().filter(|(it, _)| it == owner).collect_vec()),
            PackageLook::ReceiversOf(name) => digest(&self.methods().filter(|(_, it)| it == name).collect_vec()),
            PackageLook::Imports(path) => digest(&at(path)?.import_text().collect_vec()),
            PackageLook::Search(path, text) => digest(&at(path)?.text().contains(text)),
            PackageLook::Whole(path) => digest(&at(path)?.text()),
        }
    }
}
