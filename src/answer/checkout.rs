//! The checkout that a question is put to.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Answer, Error};
use crate::model::command::{Command, Depth, LibraryFlags};
use crate::model::component::{Component, is_checkout};
use crate::model::install::Installs;
use crate::program::{FileCache, Program};
use crate::source::{RepoPath, Repository, Snapshot, SourceError, Unresolved};

/// Where to read: a folder inside a checkout, and a revision or else the work tree.
#[derive(Clone)]
pub struct Target {
    pub folder: PathBuf,
    pub revision: Option<String>,
}

pub struct Checkout<'c> {
    pub target: &'c Target,
    pub program: &'c Program<'c>,
    pub components: Vec<Component>,
    installs: &'c OnceLock<Installs>,
    unresolved: Mutex<BTreeSet<Unresolved>>,
}

impl Target {
    pub fn at(&self, revision: &str) -> Self {
        Self { folder: self.folder.clone(), revision: Some(revision.to_owned()) }
    }

    pub fn repository(&self) -> Result<Repository, SourceError> {
        Repository::discover(&Snapshot::folder_at(&self.folder)?)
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
        let path = Snapshot::folder_at(&self.folder).ok()?.join(typed).canonicalize().ok()?;
        Snapshot::open(&self.folder, None, is_checkout).ok()?.repo_path(&path)
    }

    pub fn open(&self) -> Result<Snapshot, SourceError> {
        Snapshot::open(&self.folder, self.revision.as_deref(), is_checkout)
    }

    pub fn ask<R>(&self, question: impl FnOnce(&Checkout) -> Result<R, Error>) -> Result<Answer<R>, Error> {
        self.answer(&self.open()?, None, question)
    }

    /// Snapshots that are read with the same `files` parse what they have in common once.
    pub fn answer<R>(
        &self,
        snapshot: &Snapshot,
        files: Option<&FileCache>,
        question: impl FnOnce(&Checkout) -> Result<R, Error>,
    ) -> Result<Answer<R>, Error> {
        let (program, installs) =
            (files.map_or_else(|| Program::new(snapshot), |files| Program::sharing(snapshot, files)), OnceLock::new());
        let checkout = Checkout {
            target: self,
            program: &program,
            components: Component::all(snapshot),
            installs: &installs,
            unresolved: Mutex::default(),
        };
        let report = question(&checkout).map_err(|error| error.or_syntax(&program))?;
        let (source, unreadable) = snapshot.finish();
        checkout.note(unreadable.into_iter().chain(program.syntax_errors()));
        let unresolved = checkout.unresolved.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Answer { schema: 1, source, report, unresolved: Vec::from_iter(unresolved) })
    }
}

impl Checkout<'_> {
    pub fn snapshot(&self) -> &Snapshot {
        self.program.snapshot
    }

    /// Ask for it from one thread, beside other work and not inside it: a thread that waits for it takes on other
    /// tasks, and one of those must not wait for it too.
    pub fn installs(&self) -> &Installs {
        self.installs.get_or_init(|| Installs::read(self.program))
    }

    /// For work whose gaps do not bear on the answer.
    pub fn quietly<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        work(&Self { components: self.components.clone(), unresolved: Mutex::default(), ..*self })
    }

    /// Lists what bears on the answer and could not be determined.
    pub fn note(&self, unresolved: impl IntoIterator<Item = Unresolved>) {
        let found = Vec::from_iter(unresolved);
        self.unresolved.lock().unwrap_or_else(PoisonError::into_inner).extend(found);
    }

    pub fn component(&self, name: &str) -> Result<&Component, Error> {
        self.components.iter().find(|component| component.is_called(name)).ok_or_else(|| Error::UnknownComponent {
            name: name.to_owned(),
            known: self.components.iter().map(Component::short_name).join(", "),
        })
    }

    pub fn main_component(&self) -> Result<&Component, Error> {
        self.component(&Component::main_name())
    }

    /// The component that the user named, or else all of them.
    pub fn chosen(&self, name: Option<&str>) -> Result<Vec<&Component>, Error> {
        name.map_or_else(|| Ok(self.components.iter().collect()), |name| Ok(vec![self.component(name)?]))
    }

    /// Those of [`Self::chosen`] that can run controllers.
    pub fn chosen_with_controllers(&self, name: Option<&str>) -> Result<Vec<&Component>, Error> {
        let chosen = self.chosen(name)?.into_par_iter();
        Ok(chosen.filter(|component| component.may_have_controllers(self.program)).collect())
    }

    /// Builds a component's command and lets `examine` run it.
    pub fn try_command<T>(
        &self,
        component: &Component,
        depth: Depth,
        libraries: LibraryFlags,
        examine: impl for<'a> FnOnce(Command<'a>) -> T,
    ) -> Result<T, Unresolved> {
        let arena = Bump::new();
        Command::build(self.program, &arena, component, depth, libraries).map(examine)
    }

    /// [`Self::try_command`] for several components at once. One that cannot be built is listed as unresolved.
    pub fn with_commands<T: Send>(
        &self,
        components: &[&Component],
        depth: Depth,
        libraries: LibraryFlags,
        examine: impl for<'a> Fn(Command<'a>) -> T + Sync,
    ) -> Vec<T> {
        let each = components.par_iter().with_max_len(1);
        each.filter_map(|component| {
            self.try_command(component, depth, libraries, &examine).map_err(|why| self.note([why])).ok()
        })
        .collect()
    }
}
