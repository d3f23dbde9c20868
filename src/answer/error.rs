//! Why a question could not be answered.

use itertools::Itertools;
use miette::Diagnostic;
use thiserror::Error;

use super::wording::did_you_mean;
use crate::program::Program;
use crate::source::SourceError;
use crate::supplied::SuppliedError;

#[derive(Debug, Diagnostic, Error)]
pub enum Error {
    #[error(transparent)]
    #[diagnostic(transparent)]
    Source(#[from] SourceError),

    #[error(transparent)]
    #[diagnostic(transparent)]
    Supplied(#[from] SuppliedError),

    #[error("no component is named `{name}`")]
    #[diagnostic(help("this revision has {known}"))]
    UnknownComponent { name: String, known: String },

    #[error("no {kind} is named `{name}` in {place}")]
    UnknownName {
        kind: &'static str,
        name: String,
        place: String,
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
        let quoted = shlex::try_quote(name).unwrap_or_default();
        let help =
            format!("{}`karmap history {kind} {quoted}` shows the releases that have it", did_you_mean(name, known));
        Self::UnknownName { kind, name: name.to_owned(), place: place(component), help }
    }

    pub fn no_registry(component: Option<&str>) -> Self {
        let help = "the controller-manager and the agent have one from v1.0.0; older releases build each controller \
                    inline, without a name or a --controllers flag";
        Self::NoRegistry { place: place(component), help: help.to_owned() }
    }

    /// What is missing may stand in a file that did not parse, so the help names those files.
    pub(super) fn or_syntax(mut self, program: &Program) -> Self {
        let broken = program.syntax_errors().into_iter().map(|error| error.at).sorted().join(", ");
        if let (Self::UnknownName { help, .. } | Self::NoRegistry { help, .. }, false) = (&mut self, broken.is_empty())
        {
            *help = format!("it may be in code that does not parse: {broken}\n{help}");
        }
        self
    }
}

fn place(component: Option<&str>) -> String {
    component.map_or_else(|| "this revision".to_owned(), |name| format!("this revision's {name}"))
}
