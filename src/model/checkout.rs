//! The checkout that a question is put to.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::facts::DeclarationId;
use super::install::Installs;
use super::process::command::{Command, Depth, LibraryFlags};
use super::process::component::Component;
use super::{Profile, Target};
use crate::program::{Program, Resolver};
use crate::source::{Citation, Origin, Snapshot, SourceError, Unresolved, lock};

pub struct Checkout<'c> {
    pub target: &'c Target,
    pub program: &'c Program<'c>,
    profile: &'static Profile,
    pub components: Vec<Component>,
    installs: &'c OnceLock<Installs>,
    unresolved: Mutex<BTreeSet<Unresolved>>,
}

/// What some work on a checkout gave, and what it could not determine.
pub struct Examined<T> {
    pub value: T,
    pub origin: Origin,
    pub unresolved: Vec<Unresolved>,
}

#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error("no component is named `{name}`")]
#[diagnostic(help("this revision has {known}"))]
pub struct UnknownComponent {
    name: String,
    known: String,
}

impl Target {
    pub fn examine<T>(&self, snapshot: &Snapshot, work: impl FnOnce(&Checkout) -> T) -> Examined<T> {
        let (program, installs) = (Program::new(snapshot, &self.files).keeping_in(&self.store), OnceLock::new());
        let profile = self.profile_of(&program);
        let checkout = Checkout {
            profile,
            target: self,
            program: &program,
            components: profile.components(snapshot),
            installs: &installs,
            unresolved: Mutex::default(),
        };
        let value = work(&checkout);

        let (origin, unreadable) = snapshot.finish();
        checkout.note(unreadable.into_iter().chain(program.syntax_errors()));
        let unresolved = checkout.unresolved.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Nothing has to wait for this.
        rayon::spawn(|| drop(installs));
        Examined { value, origin, unresolved: Vec::from_iter(unresolved) }
    }
}

impl Checkout<'_> {
    pub fn profile(&self) -> &'static Profile {
        self.profile
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.program.snapshot()
    }

    /// Ask for it from one thread, beside other work and not inside it: a thread that waits for it takes on other
    /// tasks, and one of those must not wait for it too.
    pub fn installs(&self) -> &Installs {
        self.program.note_untracked();
        self.installs.get_or_init(|| Installs::read(self.profile(), self.program))
    }

    /// [`Program::kept`], for work that notes gaps too.
    pub fn kept<T: Serialize + DeserializeOwned>(&self, key: &impl Serialize, compute: impl FnOnce(&Self) -> T) -> T {
        let (value, gaps) = self.program.kept(key, || {
            self.quietly(|apart| (compute(apart), Vec::from_iter(std::mem::take(&mut *lock(&apart.unresolved)))))
        });
        self.note(gaps);
        value
    }

    /// A part of an answer that is worth keeping by itself, such as all that concerns the base of a change.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &impl Serialize,
        compute: impl FnOnce(&Checkout) -> T,
    ) -> Result<T, SourceError> {
        if !self.target.has_cache() {
            return Ok(compute(self));
        }

        // A checkout of its own has read nothing yet, so all that it needs is recorded.
        let afresh = |target: &Target| {
            let outcome = target.examine(&target.open()?, compute);
            Ok::<_, SourceError>((outcome.value, outcome.unresolved))
        };
        let (value, unresolved) = self.target.remembered(question, afresh)?;
        self.note(unresolved);
        Ok(value)
    }

    /// For work whose gaps do not bear on the answer.
    pub fn quietly<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        self.quietly_with(None, work)
    }

    /// The same, as if there were only the components with these names.
    pub fn quietly_with<T>(&self, names: Option<&[String]>, work: impl FnOnce(&Self) -> T) -> T {
        let kept = self.components.iter().filter(|found| names.is_none_or(|names| names.contains(&found.name)));
        work(&Self { components: kept.cloned().collect(), unresolved: Mutex::default(), ..*self })
    }

    /// Lists what bears on the answer and could not be determined.
    pub fn note(&self, unresolved: impl IntoIterator<Item = Unresolved>) {
        let found = Vec::from_iter(unresolved);
        lock(&self.unresolved).extend(found);
    }

    /// The first of what was noted so far.
    pub fn first_gap(&self) -> Option<Unresolved> {
        lock(&self.unresolved).first().cloned()
    }

    /// What did not parse, among the Go code read so far.
    pub fn syntax_errors(&self) -> Vec<Unresolved> {
        self.program.syntax_errors()
    }

    /// Every place that names a declaration, tests included, whether or not it is run.
    pub fn references_to(&self, declaration: &DeclarationId) -> Vec<Citation> {
        let names = Resolver::new(self.program);
        let users = declaration.find(&names).map(|symbol| names.users_of(symbol, true)).unwrap_or_default();
        users.into_iter().map(|(_, site)| site.cite()).collect()
    }

    /// The subcommand that these arguments run, if that is not the one with the component's controllers.
    pub fn other_subcommand<'w>(
        &self,
        component: &Component,
        words: impl Iterator<Item = &'w String>,
    ) -> Option<String> {
        component.other_subcommand_in(self.program, words.map(String::as_str))
    }

    pub fn component(&self, name: &str) -> Result<&Component, UnknownComponent> {
        self.components.iter().find(|component| component.is_called(name)).ok_or_else(|| UnknownComponent {
            name: name.to_owned(),
            known: self.components.iter().map(Component::short_name).join(", "),
        })
    }

    pub fn main_component(&self) -> Result<&Component, UnknownComponent> {
        self.component(&self.profile().main_name())
    }

    /// The component that the user named, or else all of them.
    pub fn chosen(&self, name: Option<&str>) -> Result<Vec<&Component>, UnknownComponent> {
        name.map_or_else(|| Ok(self.components.iter().collect()), |name| Ok(vec![self.component(name)?]))
    }

    /// Those of [`Self::chosen`] that can run controllers.
    pub fn chosen_with_controllers(&self, name: Option<&str>) -> Result<Vec<&Component>, UnknownComponent> {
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
