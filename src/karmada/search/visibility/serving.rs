//! The checkpoints that decide whether Search answers at all: its APIService and its flags.

use itertools::Itertools;

use super::{VisibilityCause, VisibilityCheck};
use crate::karmada::layout::SEARCH_CODE;
use crate::karmada::search::objects::{ApiService, GROUP};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::api::storage::GROUP_CONSTRUCTOR;
use crate::model::process::argument::{CommandWord, boolean, has_placeholder};
use crate::model::process::component::Component;
use crate::model::process::launch::GivenFlag;
use crate::model::process::setting::{FlagSetting, FlagSettings};
use crate::program::Resolver;
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;
use crate::supplied::workload::Workloads;

pub fn api_service(checkout: &Checkout, services: Option<&[ApiService]>) -> VisibilityCheck {
    let suffix = format!(".{GROUP}");
    let check = match services.map(|all| all.iter().find(|service| service.name().ends_with(&suffix))) {
        Some(Some(own)) => {
            VisibilityCheck::new(VisibilityCause::Availability(own.status.conditions.get("Available").cloned()))
                .by(&own.at)
        }
        Some(None) => VisibilityCheck::new(VisibilityCause::ApiServiceOfOtherGroup),
        None => VisibilityCheck::new(VisibilityCause::ApiServiceNotSupplied),
    };
    VisibilityCheck { at: group_installed_at(checkout), ..check }
}

/// Where the server describes the API group that the APIService leads to.
fn group_installed_at(checkout: &Checkout) -> Option<Citation> {
    let (names, units) = (Resolver::new(checkout.program), checkout.program.package(SEARCH_CODE).units());
    units.flat_map(|unit| unit.symbols_where(|text| text.contains(GROUP_CONSTRUCTOR))).find_map(|symbol| {
        let (call, _) = *names.references(symbol, |name| name == GROUP_CONSTRUCTOR).first()?;
        Some(symbol.unit.file.cite(call.span.line))
    })
}

/// The supplied containers that run Search.
pub struct SearchContainers<'s> {
    search: &'s Component,
    has_manifest: bool,
    /// Where each is, and its arguments.
    containers: Vec<(&'s InputLine, &'s [Word<InputLine>])>,
}

impl<'s> SearchContainers<'s> {
    pub fn find(search: &'s Component, workloads: Option<&'s Workloads>) -> Self {
        let all = workloads.iter().flat_map(|all| &all.workloads).flat_map(|workload| &workload.containers);
        let running = all.filter(|container| !container.is_init).filter_map(|container| {
            let (name, arguments) = search.profile.component_run_by(container)?;
            (name == search.name).then_some((&container.at, arguments))
        });
        Self { search, has_manifest: workloads.is_some(), containers: running.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.containers.is_empty()
    }

    /// What becomes of these boolean flags, each of which turns a part of Search off.
    pub fn switches<const N: usize>(&self, checkout: &Checkout, flags: [&'static str; N]) -> [VisibilityCheck; N] {
        let command_lines = self.containers.iter().map(|(_, words)| words.iter().map(CommandWord::from).collect());

        match FlagSettings::read(checkout, self.search, &flags, &command_lines.collect_vec()) {
            Ok(settings) => flags.map(|name| self.switch(checkout, &settings, name)),
            Err(why) => {
                checkout.note([why]);
                flags.map(|_| VisibilityCheck::new(VisibilityCause::FlagsUnread))
            }
        }
    }

    fn switch(&self, checkout: &Checkout, settings: &FlagSettings, name: &'static str) -> VisibilityCheck {
        let Some(flag) = settings.flag(name) else {
            let what =
                format!("this revision has no `--{name}`, and karmap does not know whether another flag does its work");
            checkout.note([Unresolved::new(settings.command_at.clone(), what)]);
            return VisibilityCheck::new(VisibilityCause::FlagAbsent(name));
        };

        let each = self.containers.iter().zip(&flag.last_mentions).map(|((at, words), mention)| match mention {
            Some(given) => last_setting(given, words),
            None => VisibilityCheck::new(unset(flag, name, words)).by(at),
        });
        let check = match each.unique_by(VisibilityCheck::state).at_most_one() {
            Ok(Some(only)) => only,
            Ok(None) if self.has_manifest => {
                VisibilityCheck::new(VisibilityCause::NoContainer(self.search.name.clone()))
            }
            Ok(None) => VisibilityCheck::new(VisibilityCause::ManifestNotSupplied),
            Err(_) => VisibilityCheck::new(VisibilityCause::ContainersDiffer(name)),
        };
        check.at(flag.at.clone())
    }
}

/// What the last mention of the flag does.
fn last_setting(given: &GivenFlag, words: &[Word<InputLine>]) -> VisibilityCheck {
    let Word { text, at, .. } = &words[given.index];

    let cause = match boolean(&given.value) {
        Some(value) => VisibilityCause::FlagSet(text.clone(), value),
        None if has_placeholder(text) => VisibilityCause::FlagValueUnknown(text.clone()),
        None => VisibilityCause::FlagValueInvalid(text.clone()),
    };
    VisibilityCheck::new(cause).by(at)
}

fn unset(flag: &FlagSetting, name: &'static str, words: &[Word<InputLine>]) -> VisibilityCause {
    if words.iter().any(|word| !word.text.starts_with('-') && has_placeholder(&word.text)) {
        return VisibilityCause::FlagMayBeSet(name);
    }
    VisibilityCause::FlagUnset(name, flag.default.as_deref().and_then(boolean))
}
