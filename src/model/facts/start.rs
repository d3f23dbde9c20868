//! How a controller comes to be started.

use serde::{Deserialize, Serialize};

use super::{Declared, Requirement, Requirements};
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct StartFact {
    pub kind: StartKind,
    /// Where it enters the registry, or where the command starts it.
    pub at: Citation,
    pub needs: Requirements,
}

#[derive(Serialize, Deserialize)]
pub enum StartKind {
    Registered {
        /// `None` when that is not known. For a function literal, the declaration around it, at the literal's line.
        initializer: Option<Declared>,
    },
    /// The command hands it to the manager itself.
    Unregistered {
        own_type: Declared,
        /// Flags that are not booleans and decide whether it starts.
        deciding_flags: Vec<String>,
    },
    /// Not a controller: all else that the process does.
    Process,
}

impl StartFact {
    pub(super) fn gather(run: &Run) -> Self {
        let kind = match &run.controller.start {
            Start::Registered { .. } => {
                let function = run.controller.initializer();
                let initializer = function.map(|found| Declared { at: found.site().cite(), ..found.symbol.into() });
                StartKind::Registered { initializer }
            }
            Start::Unregistered(found) => StartKind::Unregistered {
                own_type: found.declaration.into(),
                deciding_flags: found.deciding_flags.iter().map(ToString::to_string).collect(),
            },
            Start::Process => StartKind::Process,
        };

        Self { kind, at: run.controller.site.cite(), needs: Requirement::all(run.requirements()) }
    }

    pub fn is_registered(&self) -> bool {
        matches!(self.kind, StartKind::Registered { .. })
    }

    pub fn initializer(&self) -> Option<&Declared> {
        if let StartKind::Registered { initializer } = &self.kind { initializer.as_ref() } else { None }
    }

    pub fn deciding_flags(&self) -> &[String] {
        if let StartKind::Unregistered { deciding_flags, .. } = &self.kind { deciding_flags } else { &[] }
    }

    /// The gates that must be on.
    pub fn gates(&self) -> impl Iterator<Item = &str> {
        self.needs.iter().filter(|need| need.is_on).filter_map(|need| need.input.gate())
    }
}
