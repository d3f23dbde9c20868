//! The boundaries that decide whether Search answers at all: its APIService and its flags.

use itertools::Itertools;

use super::{Check, State};
use crate::answer::Checkout;
use crate::answer::explanation::{Basis, word};
use crate::manifest::{Container, Word};
use crate::model::command::{Command, Depth};
use crate::model::component::Component;
use crate::model::search_scope::{ApiService, ApiServiceFields};
use crate::program::Resolver;
use crate::source::Citation;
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

/// A flag as this revision defines it.
struct Definition {
    at: Citation,
    default: Option<bool>,
}

pub fn disable_flags(
    checkout: &Checkout,
    component: &Component,
    workloads: Option<&Workloads>,
    basis: &mut Basis,
) -> [Check; 2] {
    let define = |command: &Command, name| {
        let found = command.flag(name)?.entry.definition;
        Some(Definition { at: found.site.cite(), default: found.default.and_then(|value| value.as_bool()) })
    };
    let Some(definitions) =
        checkout.with_command(component, Depth::Wiring, |command| FLAGS.map(|name| define(&command, name)))
    else {
        return FLAGS.map(|_| State::Missing.because("this revision's flags could not be read"));
    };
    let containers = workloads.iter().flat_map(|all| &all.workloads).flat_map(|workload| &workload.containers);
    let runs =
        containers.filter_map(|container| Some((&container.at, arguments(container, &component.name)?))).collect_vec();
    if runs.is_empty() {
        let command = format!("kubectl get deployment {} -n karmada-system -o yaml", word(&component.name, "NAME"));
        basis.lacks("The arguments that Search runs with (--manifest; host cluster):", command);
    }
    std::array::from_fn(|index| {
        let (name, definition) = (FLAGS[index], definitions[index].as_ref());
        let mut checks =
            runs.iter().map(|(at, words)| flag(name, definition, at, words)).unique_by(|check| check.state as u8);
        let check = match (checks.next(), checks.next()) {
            (Some(only), None) => only,
            (Some(_), Some(_)) => State::Missing.because(format!("the supplied containers differ on `--{name}`")),
            (None, _) if definition.is_none() => State::Confirmed.because(format!("this revision has no `--{name}`")),
            (None, _) if workloads.is_some() => {
                State::Missing.because(format!("no supplied container runs {}", component.name))
            }
            (None, _) => State::Missing.because("the manifest was not supplied"),
        };
        Check { at: definition.map(|definition| definition.at.clone()), ..check }
    })
}

/// The words that the container gives to `program`; `None` if it runs something else.
fn arguments<'c>(container: &'c Container<InputLine>, program: &str) -> Option<&'c [Word<InputLine>]> {
    let is_program =
        |text: &str| text.rsplit('/').next().and_then(|name| name.split([':', '@']).next()) == Some(program);
    let named = container
        .commands
        .iter()
        .find(|words| words.iter().any(|word| !word.text.starts_with('-') && is_program(&word.text)));
    let is_entry_point = !container.has_command
        && (container.name == program || container.image.as_ref().is_some_and(|image| is_program(&image.text)));
    let words =
        named.map(Vec::as_slice).or(is_entry_point.then(|| container.commands.first().map_or(&[][..], Vec::as_slice)));
    words.filter(|_| !container.is_init)
}

fn flag(name: &str, definition: Option<&Definition>, container: &InputLine, words: &[Word<InputLine>]) -> Check {
    let words = || words.iter().take_while(|word| word.text != "--");
    let mentions = words().filter_map(|word| {
        let written = word.text.strip_prefix("--")?;
        let (key, value) = written.split_once('=').unwrap_or((written, "true"));
        (key.replace('_', "-") == name).then_some((word, value))
    });
    let is_variable = |text: &str| text.contains('$') || text.contains("{{");
    match (mentions.last(), definition) {
        (Some((word, _)), None) => {
            State::Failing.because(format!("this revision has no `--{name}` and would not start")).from(&word.at)
        }
        (Some((word, value)), _) => match value {
            "0" | "f" | "F" | "false" | "False" | "FALSE" => {
                State::Confirmed.because(format!("`{}` leaves it on", word.text))
            }
            "1" | "t" | "T" | "true" | "True" | "TRUE" => {
                State::Failing.because(format!("`{}` turns it off", word.text))
            }
            _ if is_variable(value) => State::Missing.because(format!("the value in `{}` is not known", word.text)),
            _ => State::Failing.because(format!("`{}` is not a boolean, so Search would not start", word.text)),
        }
        .from(&word.at),
        (None, None) => State::Confirmed.because(format!("this revision has no `--{name}`")),
        (None, Some(definition)) => match definition.default {
            _ if words().any(|word| !word.text.starts_with('-') && is_variable(&word.text)) => {
                State::Missing.because(format!("a variable among the arguments may hold `--{name}`"))
            }
            Some(false) => State::Confirmed.because(format!("`--{name}` is not set")),
            Some(true) => State::Failing.because(format!("`--{name}` is not set, and its default is true")),
            None => State::Missing.because(format!("`--{name}` is not set, and its default is not known")),
        }
        .from(container),
    }
}
