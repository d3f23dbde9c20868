//! Where a question is put, and the reuse of earlier answers.

use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::profile::{Profile, is_module};
use crate::cache::{Cache, Store};
use crate::program::{GoFiles, Program};
use crate::source::{Journal, ModuleCache, RepoPath, Repository, Snapshot, SourceError};

/// A folder inside a checkout, and a revision or else the work tree. It serves one question, and its clones share
/// what is parsed and computed for that.
#[derive(Clone)]
pub struct Target {
    folder: PathBuf,
    /// The profile that is tried first. A project that it does not fit gets the default one.
    best_known: &'static Profile,
    pub revision: Option<String>,
    pub files: Arc<GoFiles>,
    pub store: Arc<Store>,
    has_cache: bool,
    module_cache: Option<PathBuf>,
    journal: Journal,
}

impl Target {
    pub fn new(best_known: &'static Profile, folder: PathBuf, revision: Option<String>, cache: Option<Cache>) -> Self {
        Self {
            folder,
            best_known,
            revision,
            has_cache: cache.is_some(),
            module_cache: ModuleCache::user_folder(),
            files: Arc::new(GoFiles::new(cache.clone())),
            store: Arc::new(Store::new(cache)),
            journal: Journal::default(),
        }
    }

    pub fn at(&self, revision: &str) -> Self {
        Self { revision: Some(revision.to_owned()), ..self.clone() }
    }

    /// For a snapshot that the folder and the revision do not describe.
    pub fn without_cache(&self) -> Self {
        Self { has_cache: false, ..self.clone() }
    }

    pub fn has_cache(&self) -> bool {
        self.has_cache
    }

    /// [`Self::remembered`] for a whole question. What was parsed for it is kept too, even if it fails.
    pub fn answer_once<T: Serialize + DeserializeOwned, E>(
        &self,
        question: &impl Serialize,
        compute: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let answer = self.remembered(question, compute);
        rayon::join(|| self.files.save(), || self.store.save());
        answer
    }

    /// What `compute` gave in an earlier run, if all that it read is still the same. `question` has to hold all else
    /// that it depends on, and it may read only through the target that it is given. Failures are not kept.
    pub fn remembered<T: Serialize + DeserializeOwned, E>(
        &self,
        question: &impl Serialize,
        compute: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(key) = self.key(question) else { return compute(self) };
        // This may be one part of a larger answer, which then depends on all that the part read.
        let outer = self.journal.recorder();

        if let Some((reads, value)) = self.store.get(&key, &self.journal.rereader()) {
            if let Some(outer) = outer {
                outer.include(reads);
            }
            return Ok(value);
        }

        let recorder = Arc::default();
        let computed = compute(&Self { journal: self.journal.recording_in(&recorder), ..self.clone() });
        if let Some(outer) = outer {
            outer.include_recorded(&recorder);
        }
        if let (Ok(value), Some(reads)) = (&computed, recorder.reads()) {
            self.store.put(&key, &reads.starting_with(|read| self.journal.was_edited(read)), value);
        }
        computed
    }

    /// `None` if the answer is not to be kept. JSON names its fields, so one that is skipped confuses no two questions.
    fn key(&self, question: &impl Serialize) -> Option<String> {
        if !self.has_cache {
            return None;
        }
        serde_json::to_string(&(Snapshot::folder_at(&self.folder).ok()?, &self.revision, &self.module_cache, question))
            .ok()
    }

    /// The nearest module with a command that runs controllers, or else the nearest module.
    pub fn open(&self) -> Result<Snapshot, SourceError> {
        let nearest = Snapshot::open(&self.folder, self.revision.as_deref(), is_module, &self.journal)?;
        Ok(self.checkout_around(self.with_libraries(nearest)))
    }

    pub(super) fn with_libraries(&self, snapshot: Snapshot) -> Snapshot {
        snapshot.with_module_cache(self.module_cache.as_ref().map(|folder| ModuleCache::new(folder, &self.journal)))
    }

    fn checkout_around(&self, nearest: Snapshot) -> Snapshot {
        if (self.best_known.is_checkout)(nearest.files()) {
            return nearest;
        }

        // Searching a module for its commands takes time, and with only one module there is nothing to choose.
        let mut outer = successors(nearest.enclosing(is_module), |inner| inner.enclosing(is_module)).peekable();
        if outer.peek().is_none() || self.has_components(&nearest) {
            return nearest;
        }
        outer
            .map(|snapshot| self.with_libraries(snapshot))
            .find(|snapshot| self.has_components(snapshot))
            .unwrap_or(nearest)
    }

    fn has_components(&self, snapshot: &Snapshot) -> bool {
        !self.profile_of(&Program::new(snapshot, &self.files)).components(snapshot).is_empty()
    }

    pub(super) fn profile_of(&self, program: &Program) -> &'static Profile {
        let fits = (self.best_known.is_checkout)(program.snapshot().files());
        if fits { self.best_known } else { Profile::by_default(program) }
    }

    /// For what has to be known before the revision is chosen.
    pub fn profile(&self) -> &'static Profile {
        self.open().map_or(self.best_known, |snapshot| self.profile_of(&Program::new(&snapshot, &self.files)))
    }

    pub fn repository(&self) -> Result<Repository, SourceError> {
        Repository::discover(&Snapshot::folder_at(&self.folder)?, &self.journal)
    }

    /// The commit that a change is measured from. A branch moves on, so for one that is where the change left it.
    pub fn fork_point(&self, name: &str) -> Result<String, SourceError> {
        let repository = self.repository()?;
        let (base, head) =
            (repository.resolve(name)?.0, repository.resolve(self.revision.as_deref().unwrap_or("HEAD"))?.0);
        if !repository.is_branch(name) {
            return Ok(base.as_str().to_owned());
        }
        repository.merge_base(&base, &head).ok_or_else(|| SourceError::NoMergeBase(name.escape_debug().to_string()))
    }

    /// The place in the checkout of a path that is absolute, or relative to the folder.
    pub fn repo_path(&self, typed: &str) -> Option<RepoPath> {
        let path = Snapshot::folder_at(&self.folder).ok()?.join(typed);
        Self { revision: None, ..self.clone() }.open().ok()?.repo_path(&path)
    }
}
