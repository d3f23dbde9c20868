//! Which registered controllers are on by default, found by running the dispatcher with its selectors' defaults.

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::{Controller, Start};
use crate::model::process::command::Command;
use crate::model::process::dispatch::Dispatch;
use crate::model::process::startup::Startup;
use crate::program::Site;
use crate::source::{Citation, Unresolved};

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum ByDefault {
    #[default]
    On,
    /// With its entry in the set that says so.
    Off(Option<Citation>),
    /// With the condition that was not decided.
    Unknown(Citation),
}

impl ByDefault {
    pub fn is_on(&self) -> Option<bool> {
        match self {
            Self::On => Some(true),
            Self::Off(_) => Some(false),
            Self::Unknown(_) => None,
        }
    }

    pub fn gap(&self) -> Option<Unresolved> {
        let Self::Unknown(at) = self else { return None };
        Some(Unresolved::new(at.clone(), "which controllers are on by default depends on a value that is not known"))
    }
}

/// A startup in which the flags that choose among the controllers keep their defaults.
pub struct Defaults<'a> {
    /// `None` if it did not get as far as the dispatcher.
    startup: Option<Startup<'a>>,
    command_site: Site<'a>,
}

impl<'a> Defaults<'a> {
    fn new(afresh: Option<Command<'a>>, dispatch: &Dispatch<'a>, command_site: Site<'a>) -> Self {
        let startup = afresh.map(|command| Startup::run(command, |flag| dispatch.selectors.contains(&flag.name)));
        let startup = startup.filter(|startup| startup.failure.is_none() || !startup.dispatch.entries.is_empty());
        Self { startup, command_site }
    }

    pub fn of(&self, controller: &Controller) -> ByDefault {
        if !matches!(controller.start, Start::Registered { .. }) {
            return ByDefault::On;
        }
        let Some(startup) = &self.startup else { return ByDefault::Unknown(self.command_site.cite()) };
        let Some(entry) = startup.dispatch.find(controller.name) else {
            return ByDefault::Off(startup.entry_that_disables(controller.name).map(Site::cite));
        };

        // A gate or another flag is a need of the controller, and no doubt about its default.
        let doubt = entry.guards.iter().find(|guard| !guard.trail.has_inputs());
        doubt.map_or(ByDefault::On, |guard| ByDefault::Unknown(guard.site.cite()))
    }
}

impl<'a> Startup<'a> {
    pub fn defaults(&self) -> Defaults<'a> {
        let has_registry = !self.dispatch.entries.is_empty();
        Defaults::new(has_registry.then(|| self.command.rebuilt()).flatten(), &self.dispatch, self.command.site)
    }
}

impl Run<'_, '_> {
    pub fn by_default(&self) -> ByDefault {
        let afresh = self.controller.initializer().and_then(|_| Command::afresh(self.machine, self.component));
        Defaults::new(afresh, self.dispatch, self.command_site).of(self.controller)
    }
}
