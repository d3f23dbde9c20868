//! A container declares a port, or a Service targets one, that the process does not listen on.
//!
//! Scrapers and clients that go by the declaration reach nothing.
//!
//! Bad: `containerPort: 2369` beside `--listen-client-urls=https://0.0.0.0:2379`.
//!
//! Good: the same number in the flag, the container and the Service.

use itertools::Itertools;

use super::context::launch::breach;
use super::context::route::{InstalledProgram, Route};
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::manifest::Node;
use crate::model::process::argument::has_placeholder;
use crate::model::process::contract::DeclaredPort;
use crate::model::process::launch::Listener;
use crate::model::profile::RuntimeConventions;
use crate::source::Citation;
use crate::wording::and_list;

/// A port's number, and the line that gives it.
type Port<'p> = (i64, &'p Citation);

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let conventions = &context.checkout.profile().runtime;

    let mut found = context.in_deployments(in_launch);
    for route in &context.routes {
        for program in route.servers() {
            let Some(open) = listening(program, conventions) else { continue };

            // A component's defaults are known, so its declarations have been checked by starting it.
            if context.checkout.component(&program.binary.text).is_err() {
                let declared = program.spec().items(&["ports"]).iter().filter_map(|port| port.get(&["containerPort"]));
                found.extend(mismatch(route, program, &open, declared));
            }
            found.extend(mismatch(route, program, &open, targets(route, program, conventions)));
        }
    }
    found
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let Some(contract) = &launch.contract else { return Vec::new() };
    let listeners = &launch.process.listeners;

    [(&listeners.metrics, &contract.metrics_port), (&listeners.secure, &contract.secure_port)]
        .into_iter()
        .filter_map(|(listener, declared)| other_number(launch, listener.as_ref()?, declared.as_ref()?))
        .collect()
}

fn other_number(launch: &ComponentLaunch, listener: &Listener, declared: &DeclaredPort) -> Option<Finding> {
    let DeclaredPort { usual_name, number, at } = declared;
    if listener.port()? == number || has_placeholder(number) {
        return None;
    }

    let message =
        format!("the {usual_name} port is declared as {number}, but the process has `{}`", listener.argument());
    Some(breach(launch, Rule::ContainerPort, at, Some(&listener.at), &message))
}

fn mismatch<'n>(
    route: &Route,
    program: &InstalledProgram,
    open: &[Port],
    ports: impl IntoIterator<Item = &'n Node<Citation>>,
) -> Option<Finding> {
    let used = ports.into_iter().filter_map(|port| Some((port.as_integer()?, &port.at))).collect_vec();
    let (closed, idle) = (not_among(&used, open), not_among(open, &used));
    // With every flag's port in use, a further one may be open by default.
    if closed.is_empty() || idle.is_empty() {
        return None;
    }

    let [declared, listened] = [&closed, &idle].map(|ports| and_list(ports.iter().map(|(number, _)| number)));
    let (route, binary) = (&route.name, &program.binary.text);
    let message =
        format!("{route} declares port {declared} for {binary}, which listens on {listened}. Make them agree");

    let finding = Finding::new(Severity::Warning, Rule::ContainerPort, closed[0].1.clone(), message)
        .related_all(closed.iter().map(|&(_, at)| ("declared", at.clone())))
        .related_all(idle.iter().map(|&(_, at)| ("the flag", at.clone())));
    Some(finding)
}

fn not_among<'p>(ports: &[Port<'p>], others: &[Port]) -> Vec<Port<'p>> {
    ports.iter().copied().filter(|(number, _)| others.iter().all(|(other, _)| other != number)).collect()
}

/// The ports that a program's flags open to clients: etcd's, or an API server's. `None` if one is not known.
fn listening<'p>(program: &'p InstalledProgram, conventions: &RuntimeConventions) -> Option<Vec<Port<'p>>> {
    program
        .arguments()
        .filter(|given| given.flag.starts_with("listen-") || given.flag == conventions.secure_port_flag)
        .flat_map(|given| given.value.split(',').map(move |address| (address, given.at)))
        .map(|(address, at)| Some((address.rsplit(':').next()?.parse().ok()?, at)))
        .collect()
}

/// The target ports of the Services that select a program's pods, where those have only one container.
fn targets<'i>(
    route: &Route<'i>,
    program: &InstalledProgram,
    conventions: &RuntimeConventions,
) -> Vec<&'i Node<Citation>> {
    let labels = program.workload.get(&["spec", "template", "metadata", "labels"]);
    let (Some(labels), [_]) = (labels, program.pod.items(&["containers"])) else { return Vec::new() };

    route
        .objects_of(|kind| kind == "Service")
        .filter(|service| selects(service, labels))
        .flat_map(|service| service.items(&["spec", "ports"]))
        .filter(|port| port.text(&["name"]).is_none_or(|name| !conventions.metrics_port_names.contains(&name)))
        .filter_map(|port| port.get(&["targetPort"]).or(port.get(&["port"])))
        .collect()
}

fn selects(service: &Node<Citation>, labels: &Node<Citation>) -> bool {
    let mut selector = service.fields(&["spec", "selector"]).peekable();
    selector.peek().is_some()
        && selector.all(|(key, field)| {
            field.value.as_str().is_some_and(|value| !value.contains("{{") && labels.text(&[key]) == Some(value))
        })
}
