//! Why a question could not be answered.

use itertools::Itertools;
use miette::Diagnostic;
use thiserror::Error;

use crate::change::UnknownPlace;
use crate::model::profile::FoundLayout;
use crate::model::{Checkout, UnknownComponent};
use crate::source::{ReadError, RepoPath, SourceError, Unresolved};
use crate::supplied::SuppliedError;
use crate::wording::{did_you_mean, history_hint, some_of};

#[derive(Debug, Diagnostic, Error)]
pub enum Error {
    #[error(transparent)]
    #[diagnostic(transparent)]
    Source(#[from] SourceError),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Supplied(#[from] SuppliedError),

    #[error(transparent)]
    #[diagnostic(transparent)]
    UnknownComponent(#[from] UnknownComponent),

    #[error(transparent)]
    #[diagnostic(transparent)]
    UnknownPlace(#[from] UnknownPlace),

    #[error("no {kind} is named `{name}` in {place}")]
    UnknownName {
        kind: &'static str,
        name: String,
        place: String,
        #[help]
        help: String,
    },

    #[error("{}, at {}", .0.what, .0.at)]
    NoCommand(Unresolved),

    #[error("this revision has no karmada-search")]
    #[diagnostic(help("Search came in v1.2.0; older releases do not have it"))]
    NoSearch,

    #[error("`karmap {0}` is only about Karmada, and this checkout is another project")]
    #[diagnostic(help(
        "`karmap controllers`, `resources`, `rbac`, `trace`, `impact` and `check` work for any project"
    ))]
    OnlyForKarmada(&'static str),

    #[error("this module runs no controllers that karmap can read: {cause}")]
    NoControllers {
        cause: String,
        #[help]
        help: String,
    },

    #[error("this clone has no release tag")]
    #[diagnostic(help("`git fetch --tags` gets them; a fork may need `git fetch --tags upstream`"))]
    NoReleases,

    #[error("{witness} names {revision}, which this clone does not have")]
    #[diagnostic(help("`{fetch}` gets it, if the remote has it; or choose a revision with --rev"))]
    MissingBuild { revision: String, witness: String, fetch: String },

    #[error("the inputs are about different components: {first} and {second}")]
    #[diagnostic(help("verify one component at a time"))]
    MixedEvidence { first: String, second: String },

    #[error("{file} runs several components: {names}")]
    #[diagnostic(help("choose one with --component"))]
    SeveralComponents { file: String, names: String },

    #[error("no container in {file} runs {wanted}; it has {found}")]
    #[diagnostic(help(
        "a container is known by its program or image, such as karmada-controller-manager or /manager; kube-controller-manager is not Karmada's"
    ))]
    NoContainer { file: String, wanted: String, found: String },

    #[error(transparent)]
    #[diagnostic(transparent)]
    BadConfig(#[from] crate::rules::BadConfig),

    #[error("{problem}")]
    Choice {
        problem: String,
        #[help]
        help: String,
    },

    #[error("this clone lacks git objects that the answer needs: {paths}")]
    #[diagnostic(help("{}", SourceError::HOW_TO_GET_OBJECTS))]
    MissingObjects { paths: String },

    #[error("what was asked for may be in code that could not be read: {path}, since {reason}")]
    Unreadable {
        path: RepoPath,
        reason: ReadError,
        #[help]
        help: String,
    },

    #[error("no controller registry was found in {place}")]
    NoRegistry {
        place: String,
        #[help]
        help: String,
    },
}

impl Error {
    /// `kind` is what `karmap history` calls it.
    pub fn unknown_name<'n>(
        kind: &'static str,
        name: &str,
        component: Option<&str>,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        let help = did_you_mean(name, known) + &history_hint(kind, name);
        Self::UnknownName { kind, name: name.to_owned(), place: place(component), help }
    }

    /// For what `karmap history` does not know.
    pub fn unknown_without_history(kind: &'static str, name: &str, component: Option<&str>, help: String) -> Self {
        Self::UnknownName { kind, name: name.to_owned(), place: place(component), help }
    }

    pub fn ambiguous(kind: &str, name: &str, choices: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        let choices = choices.into_iter().map(|choice| format!("`{choice}`")).join(", ");
        Self::Choice {
            problem: format!("`{name}` fits more than one {kind}"),
            help: format!("choose one of {choices}"),
        }
    }

    pub fn no_registry(component: Option<&str>) -> Self {
        let help = "the controller-manager and the agent have one from v1.0.0; older releases build each controller \
                    inline, without a name or a --controllers flag";
        Self::NoRegistry { place: place(component), help: help.to_owned() }
    }

    /// For a module in which no command builds a manager.
    pub(super) fn no_controllers(layout: &FoundLayout) -> Self {
        let names = some_of(layout.commands.iter().map(|command| format!("`{}`", command.shown_folder())), 3);
        let (cause, help) = match layout.not_understood().next() {
            Some(Unresolved { at, what }) => {
                (format!("{what}, at {at}"), "karmap reads controller-runtime's controllers")
            }
            None if layout.commands.is_empty() => (
                "it has no `main` package, apart from any in its tests, tools and examples".to_owned(),
                "for a library, name a module that uses it with -C DIR",
            ),
            None => (
                format!("none of its commands ({names}) builds a controller-runtime manager"),
                "if the controllers are in a nested module, name that with -C DIR",
            ),
        };
        Self::NoControllers { cause, help: help.to_owned() }
    }

    /// Nothing is called absent while it may stand in a file that could not be read or did not parse.
    pub(super) fn or_unread(self, checkout: &Checkout) -> Self {
        let unreadable = checkout.snapshot().unreadable();
        let lacking = unreadable.iter().filter(|(_, reason)| **reason == ReadError::MissingObject).collect_vec();

        match unreadable.first_key_value().filter(|_| self.claims_absence()) {
            None => self.unless_unread(checkout),
            Some(_) if !lacking.is_empty() => {
                Self::MissingObjects { paths: some_of(lacking.iter().map(|(path, _)| path), 3) }
            }
            Some((path, reason)) => {
                let help = format!("going by the rest, {self}");
                Self::Unreadable { path: path.clone(), reason: reason.clone(), help }
            }
        }
    }

    fn claims_absence(&self) -> bool {
        matches!(
            self,
            Self::UnknownComponent(_)
                | Self::UnknownName { .. }
                | Self::NoCommand(_)
                | Self::NoSearch
                | Self::NoControllers { .. }
                | Self::NoRegistry { .. }
        )
    }

    fn unless_unread(mut self, checkout: &Checkout) -> Self {
        let (Self::UnknownName { help, .. } | Self::NoRegistry { help, .. }) = &mut self else { return self };
        let broken = checkout.syntax_errors().into_iter().map(|error| error.at).sorted().join(", ");
        if !broken.is_empty() {
            *help = format!("it may be in code that does not parse: {broken}\n{help}");
        } else if let Some(Unresolved { at, what }) = checkout.first_gap() {
            *help = format!("it may be in code that was not followed. At {at}: {what}\n{help}");
        }
        self
    }
}

fn place(component: Option<&str>) -> String {
    component.map_or_else(|| "this revision".to_owned(), |name| format!("this revision's {name}"))
}
