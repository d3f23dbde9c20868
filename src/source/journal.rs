//! A record of each look at the disk or at git. What was computed from them holds while they all give the same.
//!
//! Files are compared by content, never by time or size.

use std::path::Path;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::work_tree::WorkTree;
use super::{Files, ObjectId, RepoPath, Repository, lock};
use crate::cache::digest;

/// The default one records nothing. It serves one question.
#[derive(Clone, Default)]
pub struct Journal {
    sights: Option<Arc<Mutex<FxHashSet<Sight>>>>,
    /// What each git command printed. One that was run to check an earlier answer is not run again for the new one.
    printed: Arc<Mutex<Printed>>,
}

type Printed = FxHashMap<(Arc<Path>, GitLook), Option<String>>;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sight {
    /// The root of a work tree, or the folder in which git ran.
    place: Arc<Path>,
    look: Look,
    result: Option<[u8; 20]>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Look {
    Disk(DiskLook),
    Git(GitLook),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum DiskLook {
    Entries(String),
    FilesUnder(String),
    File(RepoPath),
    RealPath(std::path::PathBuf),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum GitLook {
    Discover,
    Resolve(String),
    Command(Vec<String>),
    /// Recorded only when it fails: an object that is there cannot change.
    Object(ObjectId),
}

impl Journal {
    /// An empty one for the same question.
    pub fn recording(&self) -> Self {
        Self { sights: Some(Arc::default()), printed: self.printed.clone() }
    }

    pub(super) fn command(
        &self,
        place: &Arc<Path>,
        arguments: &[&str],
        run: impl FnOnce() -> Option<String>,
    ) -> Option<String> {
        let key = (place.clone(), GitLook::Command(arguments.iter().map(|word| word.to_string()).collect()));
        let earlier = lock(&self.printed).get(&key).cloned();
        let printed = earlier.unwrap_or_else(run);
        self.note(place, || (Look::Git(key.1.clone()), &printed));
        lock(&self.printed).insert(key, printed.clone());
        printed
    }

    pub(super) fn note<R: Serialize>(&self, place: &Arc<Path>, sight: impl FnOnce() -> (Look, R)) {
        if let Some(sights) = &self.sights {
            let (look, result) = sight();
            let sight = Sight { place: place.clone(), look, result: digest(&result) };
            lock(sights).insert(sight);
        }
    }

    pub fn sights(&self) -> Vec<Sight> {
        self.sights.iter().flat_map(|sights| lock(sights).clone()).collect()
    }

    pub fn extend(&self, more: Vec<Sight>) {
        if let Some(sights) = &self.sights {
            lock(sights).extend(more);
        }
    }

    /// Looks at each again. A file that changed while it was being read has two sights, of which one fails.
    pub fn still_holds(&self, sights: &[Sight]) -> bool {
        let again = self.recording();
        let is_same = |sight: &Sight| again.sights.iter().any(|seen| lock(seen).contains(sight));
        let by_place = sights.iter().into_group_map_by(|sight| &sight.place);
        by_place.into_par_iter().all(|(place, sights)| {
            let (on_disk, in_git): (Vec<_>, Vec<_>) = sights.into_iter().partition_map(|sight| match &sight.look {
                Look::Disk(look) => itertools::Either::Left((sight, look)),
                Look::Git(look) => itertools::Either::Right((sight, look)),
            });
            let disk_holds = || {
                let tree = WorkTree::new(place, &again);
                on_disk.par_iter().all(|(sight, look)| {
                    look.repeat(&tree);
                    is_same(sight)
                })
            };
            let git_holds = || {
                let repository = Repository::discover(place, &again);
                in_git.par_iter().all(|(sight, look)| {
                    repository.iter().for_each(|repository| look.repeat(repository));
                    is_same(sight)
                })
            };
            rayon::join(|| in_git.is_empty() || git_holds(), disk_holds) == (true, true)
        })
    }
}

impl DiskLook {
    fn repeat(&self, tree: &WorkTree) {
        match self {
            Self::Entries(folder) => _ = tree.entries(folder),
            Self::FilesUnder(folder) => _ = tree.files_under(folder),
            Self::File(path) => _ = tree.file(path),
            Self::RealPath(path) => _ = tree.real_path(path),
        }
    }
}

impl GitLook {
    fn repeat(&self, repository: &Repository) {
        match self {
            Self::Discover => {}
            Self::Resolve(name) => _ = repository.resolve(name),
            Self::Command(arguments) => _ = repository.output(&arguments.iter().map(String::as_str).collect_vec()),
            Self::Object(id) => _ = repository.blob(id),
        }
    }
}
