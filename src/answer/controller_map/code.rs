//! The code that a controller runs, and the tests of that code.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::model::testing::Clue;
use crate::program::{Subject, Symbol};
use crate::wording::some_of;

impl<'a> Drawing<'_, '_, 'a> {
    pub(super) fn code(&mut self) {
        let run = &*self.run;
        let role = |symbol: Symbol<'a>| match symbol.site() {
            site if run.component.holds(site) => None,
            site if run.owns(site) => Some(Role::Code),
            _ if run.calls_directly(symbol) => Some(Role::Shared),
            _ => self.is_full.then_some(Role::Reached),
        };
        let mut files: BTreeMap<_, Vec<Symbol>> = BTreeMap::new();
        for (role, symbol) in run.reached().filter_map(|symbol| Some((role(symbol)?, symbol))) {
            files.entry((role, &symbol.unit.file.path)).or_default().push(symbol);
        }
        for ((role, _), mut symbols) in files {
            symbols.sort_by_key(|symbol| symbol.decl.line);
            if self.is_full {
                symbols
                    .iter()
                    .for_each(|symbol| self.rows.add(role, symbol.site(), format!("`{}`", symbol.local_name())));
            } else {
                self.rows.add(
                    role,
                    symbols[0].site(),
                    some_of(symbols.iter().map(|symbol| format!("`{}`", symbol.name())), 4),
                );
            }
        }
    }

    /// `chosen` is the shared code that was chosen for this controller, and `clues` what it shows the outside.
    pub(super) fn tests(&mut self, chosen: &[Symbol<'a>], mut clues: Vec<Clue>) {
        let run = &*self.run;
        let own = run.reached().filter(|symbol| run.owns(symbol.site())).collect_vec();
        let shared = run.reached().filter(|symbol| self.is_full && run.calls_directly(*symbol));
        let subjects = own.iter().chain(chosen).copied().chain(shared).unique().map(Subject::of).collect_vec();
        self.rows.add_unit_tests(self.checkout, &subjects, Role::UnitTest);

        let is_exported =
            |symbol: &Symbol| symbol.name().starts_with(char::is_uppercase) && symbol.decl.receiver().is_none();
        clues.extend(own.into_iter().filter(is_exported).map(Subject::of).map(Clue::Declaration));
        let file_names = run.names_for_specs().into_iter().map(str::to_owned).collect_vec();
        self.rows.add_specs(self.checkout, run.component, &clues, &file_names);
    }
}
