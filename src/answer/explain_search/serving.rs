//! The boundaries that decide whether Search answers at all: its APIService and its flags.

use itertools::Itertools;

use super::{Check, State};
use crate::answer::explanation::{Basis, word};
use crate::karmada::PROFILE;
use crate::karmada::search::scope::{ApiService, ApiServiceFields};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::process::argument::{Arguments, boolean, has_placeholder};
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::program::Resolver;
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;
use crate::supplied::objects::Schema;
use crate::supplied::workload::Workloads;

const FLAGS: [&str; 2] = ["disable-search", "disable-proxy"];

pub fn api_service(checkout: &Checkout, services: Option<&[ApiService]>, basis: &mut Basis) -> Check {
    let own = services.unwrap_or_default().iter().find(|service| service.name().ends_with(".search.karmada.io"));
    let check = match own.map(|service| (&service.at, service.status.conditions.get("Available"))) {
        Some((at, Some(found))) => {
            if found.is_true() { State::Confirmed } else { State::Failing }.because(found.to_string()).from(at)
        }
        Some((at, None)) => State::Missing.because("the APIService has no Available condition").from(at),
        None if services.is_some() => State::Missing.because("no supplied APIService is for `search.karmada.io`"),
        None => State::Missing.because("the APIService was not supplied"),
    };
    if check.state == State::Missing {
        basis.lacks("The APIService with its status (--apiservice):", ApiServiceFields::COMMAND);
    }
    Check { at: group_installed_at(checkout), ..check }
}

/// Where the server describes the API group that the APIService leads to.
fn group_installed_at(checkout: &Checkout) -> Option<Citation> {
    const CONSTRUCTOR: &str = "NewDefaultAPIGroupInfo";
    let names = Resolver::new(checkout.program);
    let mut symbols = checkout
        .program
        .package("pkg/search")
        .units()
        .flat_map(|unit| unit.symbols_where(|text| text.contains(CONSTRUCTOR)));
    symbols.find_map(|symbol| {
        Some(symbol.unit.file.path.at(names.references(symbol, |name| name == CONSTRUCTOR).first()?.0.span.line))
    })
}

pub fn disable_flags(
    checkout: &Checkout,
    component: &Component,
    workloads: Option<&Workloads>,
    basis: &mut Basis,
) -> [Check; 2] {
    let containers = workloads.iter().flat_map(|all| &all.workloads).flat_map(|workload| &workload.containers);
    let running = containers.filter(|container| !container.is_init).filter_map(|container| {
        PROFILE
            .component_run_by(container)
            .filter(|(name, _)| *name == component.name)
            .map(|(_, words)| (&container.at, words))
    });
    let running = running.collect_vec();
    if running.is_empty() {
        let command = format!("kubectl get deployment {} -n karmada-system -o yaml", word(&component.name, "NAME"));
        basis.lacks("The arguments that Search runs with (--manifest; host cluster):", command);
    }
    let check = |command: &mut Command, name: &str| {
        let Some(flag) = command.flag(name) else {
            let what =
                format!("this revision has no `--{name}`, and karmap does not know whether another flag does its work");
            checkout.note([Unresolved::new(command.site.cite(), &what)]);
            return State::Missing.because(what);
        };
        let checks = running.iter().map(|(at, words)| {
            setting(command, flag.name, words).unwrap_or_else(|| unset(command, flag.name, words).from(at))
        });
        let mut checks = checks.unique_by(|check| check.state as u8);
        let check = match (checks.next(), checks.next()) {
            (Some(only), None) => only,
            (Some(_), Some(_)) => State::Missing.because(format!("the supplied containers differ on `--{name}`")),
            (None, _) if workloads.is_some() => {
                State::Missing.because(format!("no supplied container runs {}", component.name))
            }
            (None, _) => State::Missing.because("the manifest was not supplied"),
        };
        check.at(flag.site().cite())
    };
    let checks = checkout.try_command(component, Depth::Wiring, LibraryFlags::Skip, |mut command| {
        FLAGS.map(|name| check(&mut command, name))
    });
    checks.unwrap_or_else(|why| {
        checkout.note([why]);
        FLAGS.map(|_| State::Missing.because("this revision's flags could not be read"))
    })
}

/// What the last mention of the flag does; `None` without one.
fn setting(command: &mut Command, name: &str, words: &[Word<InputLine>]) -> Option<Check> {
    let arguments = Arguments::parse(command, &words.iter().map(|word| (&word.text).into()).collect_vec());
    let given = arguments.of(name).next_back()?;
    let Word { text, at, .. } = &words[given.index];
    let check = match boolean(&given.text) {
        Some(false) => State::Confirmed.because(format!("`{text}` leaves it on")),
        Some(true) => State::Failing.because(format!("`{text}` turns it off")),
        None if has_placeholder(text) => State::Missing.because(format!("the value in `{text}` is not known")),
        None => State::Failing.because(format!("`{text}` is not a boolean, so Search would not start")),
    };
    Some(check.from(at))
}

fn unset(command: &mut Command, name: &str, words: &[Word<InputLine>]) -> Check {
    match command.flag(name).and_then(|flag| boolean(&flag.default(&mut command.machine)?)) {
        _ if words.iter().any(|word| !word.text.starts_with('-') && has_placeholder(&word.text)) => {
            State::Missing.because(format!("a variable among the arguments may hold `--{name}`"))
        }
        Some(false) => State::Confirmed.because(format!("`--{name}` is not set")),
        Some(true) => State::Failing.because(format!("`--{name}` is not set, and its default is true")),
        None => State::Missing.because(format!("`--{name}` is not set, and its default is not known")),
    }
}
