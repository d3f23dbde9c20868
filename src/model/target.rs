//! Where a question is put, and the reuse of earlier answers.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Profile;
use super::results::Results;
use crate::cache::Cache;
use crate::program::GoFiles;
use crate::source::{Journal, RepoPath, Repository, Sight, Snapshot, SourceError};

/// A folder inside a checkout, and a revision or else the work tree. It serves one question, and its clones share
/// what is parsed and computed for that.
#[derive(Clone)]
pub struct Target {
    folder: PathBuf,
    pub profile: &'static Profile,
    pub revision: Option<String>,
    pub files: Arc<GoFiles>,
    pub results: Arc<Results>,
    cache: Option<Cache>,
    journal: Journal,
}

impl Target {
    pub fn new(profile: &'static Profile, folder: PathBuf, revision: Option<String>, cache: Option<Cache>) -> Self {
        let (files, results) = (Arc::new(GoFiles::new(cache.clone())), Arc::new(Results::new(cache.clone())));
        Self { folder, profile, revision, files, results, cache, journal: Journal::default() }
    }

    pub fn at(&self, revision: &str) -> Self {
        Self { revision: Some(revision.to_owned()), ..self.clone() }
    }

    /// For a snapshot that the folder and the revision do not describe.
    pub fn without_cache(&self) -> Self {
        Self { cache: None, ..self.clone() }
    }

    pub fn has_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// [`Self::remembered`] for a whole question. What was parsed for it is kept too, even if it fails.
    pub fn answer_once<T: Serialize + DeserializeOwned, E>(
        &self,
        question: &impl Serialize,
        compute: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let answer = self.remembered(question, compute);
        rayon::join(|| self.files.store(), || self.results.store());
        answer
    }

    /// What `compute` gave in an earlier run, if all that it read is still the same. `question` has to hold all else
    /// that it depends on, and it may read only through the target that it is given. Failures are not kept.
    pub fn remembered<T: Serialize + DeserializeOwned, E>(
        &self,
        question: &impl Serialize,
        compute: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let slot = || self.cache.as_ref()?.slot(&(Snapshot::folder_at(&self.folder).ok()?, &self.revision, question));
        let Some(slot) = slot() else { return compute(self) };
        let earlier = slot.get().and_then(|bytes| postcard::from_bytes::<(Vec<Sight>, T)>(&bytes).ok());
        if let Some((sights, value)) = earlier.filter(|(sights, _)| self.journal.still_holds(sights)) {
            self.journal.extend(sights);
            return Ok(value);
        }
        let journal = self.journal.recording();
        let computed = compute(&Self { journal: journal.clone(), ..self.clone() });
        let sights = journal.sights();
        if let Some(bytes) = computed.as_ref().ok().and_then(|value| postcard::to_stdvec(&(&sights, value)).ok()) {
            Cache::put(&[(slot, bytes)]);
        }
        self.journal.extend(sights);
        computed
    }

    pub fn open(&self) -> Result<Snapshot, SourceError> {
        Snapshot::open(&self.folder, self.revision.as_deref(), self.profile.is_checkout, &self.journal)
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
        Snapshot::open(&self.folder, None, self.profile.is_checkout, &self.journal).ok()?.repo_path(&path)
    }
}
