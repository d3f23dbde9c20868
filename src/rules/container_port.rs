//! A container declares a port, or a Service targets one, that the process does not listen on.
//!
//! Scrapers and clients that go by the declaration reach nothing.
//!
//! Bad: `containerPort: 2369` beside `--listen-client-urls=https://0.0.0.0:2379`.
//!
//! Good: the same number in the flag, the container and the Service.

use itertools::Itertools;

use super::context::route::{Program, Route};
use super::{Context, Finding, Rule, Severity};
use crate::manifest::Node;
use crate::source::Citation;
use crate::wording::and_list;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = context.launched(Rule::ContainerPort);
    for route in &context.routes {
        for program in route.servers() {
            let Some(open) = listening(program) else { continue };
            let declared = program.spec().items(&["ports"]).iter().filter_map(|port| port.get(&["containerPort"]));
            // A component's defaults are known, so its declarations have been checked above.
            let declared = declared.filter(|_| context.checkout.component(&program.binary.text).is_err());
            found.extend(mismatch(route, program, &open, declared));
            found.extend(mismatch(route, program, &open, targets(route, program)));
        }
    }
    found
}

fn mismatch<'n>(
    route: &Route,
    program: &Program,
    open: &[(i64, &Citation)],
    ports: impl IntoIterator<Item = &'n Node<Citation>>,
) -> Option<Finding> {
    let used = ports.into_iter().filter_map(|port| Some((port.as_integer()?, &port.at))).collect_vec();
    let closed = used.iter().filter(|(port, _)| open.iter().all(|(open, _)| open != port)).collect_vec();
    let idle = open.iter().filter(|(port, _)| used.iter().all(|(used, _)| used != port)).collect_vec();
    // With every flag's port in use, a further one may be open by default.
    let ((_, at), _) = closed.first().zip(idle.first())?;
    let numbers = |ports: &[&(i64, &Citation)]| and_list(ports.iter().map(|(port, _)| port));
    let message = format!(
        "{} declares port {} for {}, which listens on {}. Make them agree",
        route.name,
        numbers(&closed),
        program.binary.text,
        numbers(&idle)
    );
    let places = closed.iter().map(|(_, at)| ("declared", (*at).clone()));
    let flags = idle.iter().map(|(_, at)| ("the flag", (*at).clone()));
    Some(Finding::new(Severity::Warning, Rule::ContainerPort, (*at).clone(), message).related_all(places.chain(flags)))
}

/// The ports that a program's flags open to clients. `None` if one is not known.
fn listening<'p>(program: &'p Program) -> Option<Vec<(i64, &'p Citation)>> {
    let flags = program.arguments().filter(|given| given.flag.starts_with("listen-") || given.flag == "secure-port");
    let addresses = flags.flat_map(|given| given.value.split(',').map(move |address| (address, given.at)));
    addresses.map(|(address, at)| Some((address.rsplit(':').next()?.parse().ok()?, at))).collect()
}

/// The target ports of the Services that select a program's pods, where those have only one container.
fn targets<'i>(route: &Route<'i>, program: &Program) -> Vec<&'i Node<Citation>> {
    let labels = program
        .workload
        .get(&["spec", "template", "metadata", "labels"])
        .filter(|_| program.pod.items(&["containers"]).len() == 1);
    let selects = |service: &&Node<Citation>| {
        let selector = service.fields(&["spec", "selector"]).collect_vec();
        let has =
            |key, value: &str| !value.contains("{{") && labels.is_some_and(|labels| labels.text(&[key]) == Some(value));
        !selector.is_empty()
            && selector.iter().all(|(key, field)| field.value.as_str().is_some_and(|value| has(*key, value)))
    };
    let ports = route
        .objects_of(|kind| kind == "Service")
        .filter(selects)
        .flat_map(|service| service.items(&["spec", "ports"]));
    let serving = ports.filter(|port| port.text(&["name"]) != Some("metrics"));
    serving.filter_map(|port| port.get(&["targetPort"]).or(port.get(&["port"]))).collect()
}
