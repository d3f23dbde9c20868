//! The code that a controller runs, and the tests of that code.

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::model::facts::DeclarationId;
use crate::model::facts::details::{CodeRole, Injection, ReachedFunction};
use crate::model::testing::Clue;

impl<'d> Drawing<'d> {
    pub(super) fn code(&mut self) {
        for role in [Role::Code, Role::Shared, Role::Reached] {
            let functions = self.anatomy.functions.iter().filter(|reached| self.role_of(reached) == Some(role));
            self.rows.add_functions(role, functions.map(|reached| &reached.function).collect_vec(), self.is_full);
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
