//! The code that a controller runs, and the tests of that code.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::model::facts::details::{CodeRole, Injection, ReachedFunction};
use crate::model::facts::{DeclarationId, Declared};
use crate::model::testing::Clue;
use crate::wording::some_of;

impl<'d> Drawing<'d> {
    pub(super) fn code(&mut self) {
        let mut files: BTreeMap<_, Vec<&Declared>> = BTreeMap::new();
        for reached in &self.anatomy.functions {
            if let Some(role) = self.role_of(reached) {
                files.entry((role, reached.function.at.path())).or_default().push(&reached.function);
            }
        }

        for ((role, _), mut functions) in files {
            functions.sort_by_key(|function| &function.at);
            if self.is_full {
                functions
                    .iter()
                    .for_each(|one| self.rows.cite(role, one.at.clone(), format!("`{}`", one.local_name())));
            } else {
                let names = some_of(functions.iter().map(|function| format!("`{}`", function.name())), 4);
                self.rows.cite(role, functions[0].at.clone(), names);
            }
        }
    }

    fn role_of(&self, reached: &ReachedFunction) -> Option<Role> {
        match reached.role {
            CodeRole::Command => None,
            CodeRole::Own => Some(Role::Code),
            CodeRole::Shared if reached.is_called_directly => Some(Role::Shared),
            CodeRole::Shared => self.is_full.then_some(Role::Reached),
        }
    }

    pub(super) fn tests(&mut self) {
        let called = self.anatomy.functions.iter().filter(|reached| self.is_full && reached.is_called_directly);
        let tested =
            self.own_functions().chain(self.chosen_functions()).chain(called.map(|reached| &reached.function.id));
        self.rows.add_unit_tests(self.checkout, &tested.unique().cloned().collect_vec(), Role::UnitTest);

        self.rows.add_specs(self.checkout, self.component, &self.clues(), &self.anatomy.names_for_specs);
    }

    /// What it shows the outside, and an end-to-end spec would mention.
    fn clues(&self) -> Vec<Clue> {
        let metrics = self.shown_metrics().into_iter().filter(|metric| metric.registration.is_some());
        let metrics = metrics.filter_map(|metric| metric.name.clone()).map(Clue::Metric);

        let reasons = self.shown_events().into_iter().filter_map(|event| Some(&event.constant.as_ref()?.id));
        let exported =
            self.own_functions().filter(|id| id.name.starts_with(char::is_uppercase) && id.receiver.is_empty());
        metrics.chain(reasons.chain(exported).cloned().map(Clue::Declaration)).collect()
    }

    /// With those of the command that start it.
    fn own_functions(&self) -> impl Iterator<Item = &'d DeclarationId> + use<'d> {
        let own = self.anatomy.functions.iter().filter(|reached| reached.role != CodeRole::Shared);
        own.map(|reached| &reached.function.id)
    }

    /// The shared code that was chosen for this controller: what makes its predicates, and what is injected.
    fn chosen_functions(&self) -> impl Iterator<Item = &'d DeclarationId> + use<'d> {
        let makers = self.anatomy.predicates.iter().filter_map(|predicate| predicate.maker.as_ref());
        let injected = self.anatomy.injections.iter().filter_map(|injection| match injection {
            Injection::Function { function, .. } => Some(function),
            Injection::ContextField { .. } => None,
        });
        makers.chain(injected).map(|function| &function.id)
    }
}
