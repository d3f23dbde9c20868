//! What the rules about a component's arguments share: where their findings stand, and the order in which they run.

use itertools::Itertools;

use super::RuleContext;
use crate::karmada::launch::ComponentLaunch;
use crate::model::Checkout;
use crate::model::process::contract::ManifestLine;
use crate::model::process::launch::Refusal;
use crate::rules::{
    Finding, Rule, Severity, bad_argument, container_port, deprecated_flag, ineffective_entry, nothing_enabled,
    probe_port, rejected_value, replicas_without_election, undeclared_variable, unknown_controller, unknown_flag,
    unknown_gate, unknown_plugin, unmounted_file, unregistered_gate,
};
use crate::source::Citation;

/// Every rule's findings in one launch: about its arguments as they stand, and then about the rest of its manifest.
/// `expected` are controllers that the user takes the component to have.
pub fn launch_findings(checkout: &Checkout, launch: &ComponentLaunch, expected: &[String]) -> Vec<Finding> {
    let mut found = Vec::new();
    for refusal in &launch.process.refusals {
        found.extend(unknown_flag::in_refusal(launch, refusal));
        found.extend(unknown_gate::in_refusal(launch, refusal));
        found.extend(bad_argument::in_refusal(launch, refusal));
        found.extend(rejected_value::in_refusal(launch, refusal));
    }
    for given in &launch.process.given {
        found.extend(deprecated_flag::in_mention(launch, given));
        found.extend(ineffective_entry::after_line_break(launch, given));
    }

    found.extend(unknown_controller::in_launch(launch));
    found.extend(unknown_controller::among_expected(launch, expected));
    found.extend(unknown_plugin::in_launch(launch));
    found.extend(ineffective_entry::in_selectors(launch));
    found.extend(nothing_enabled::in_launch(launch));
    found.extend(unregistered_gate::in_launch(checkout, launch));

    found.extend(unmounted_file::in_launch(launch));
    found.extend(undeclared_variable::in_launch(launch));
    found.extend(replicas_without_election::in_launch(launch));
    found.extend(probe_port::in_launch(launch));
    found.extend(container_port::in_launch(launch));
    found
}

impl RuleContext<'_> {
    /// What `check` finds by starting each deployment. The same fault in several manifests is one finding.
    pub fn in_deployments<F: IntoIterator<Item = Finding>>(
        &self,
        check: impl Fn(&ComponentLaunch) -> F,
    ) -> Vec<Finding> {
        let found = self.launches.iter().flat_map(check).sorted().dedup();
        found.into_group_map_by(|finding| finding.message.clone()).into_values().map(|same| merged(&same)).collect()
    }

    /// The same, for a rule about arguments that the process refuses.
    pub fn in_refusals(&self, check: fn(&ComponentLaunch, &Refusal) -> Option<Finding>) -> Vec<Finding> {
        self.in_deployments(|launch| {
            launch.process.refusals.iter().filter_map(|refusal| check(launch, refusal)).collect_vec()
        })
    }
}

fn merged(same: &[Finding]) -> Finding {
    let faults = same.iter().map(|finding| format!("{} {}", finding.at.path().folder(), finding.message));
    same[0].clone().related_all(same.iter().map(|other| ("also here", other.at.clone()))).faults(faults)
}

/// Moves `finding`, which stands at the code that reads an argument, to that argument if it is in the checkout.
pub fn at_argument(launch: &ComponentLaunch, index: Option<usize>, finding: Finding) -> Finding {
    let line = launch.contract.as_ref().zip(index).and_then(|(contract, index)| contract.argument_lines.get(index));
    match line {
        Some(ManifestLine::At(at)) => {
            let code = finding.at.clone();
            Finding { at: at.clone(), ..finding }.related("the code that reads it", code)
        }
        Some(ManifestLine::Input(line)) => finding.supplied(Some(line)),
        None => finding,
    }
}

/// An error about an argument that the process does not start with.
pub fn refused(launch: &ComponentLaunch, refusal: &Refusal, rule: Rule, message: &str) -> Finding {
    // A line break is often the very fault, as at the end of a block scalar.
    let finding = Finding::new(Severity::Error, rule, refusal.at.clone(), message.replace('\n', "\\n"));
    at_argument(launch, refusal.index, finding.about(&launch.process.component))
}

/// The argument that is refused; empty where no single one is at fault.
pub fn refused_text<'l>(launch: &'l ComponentLaunch, refusal: &Refusal) -> &'l str {
    let text = launch.process.arguments.as_ref().zip(refusal.index).and_then(|(arguments, index)| arguments.get(index));
    text.map_or("", String::as_str)
}

/// A warning that a container and its process disagree. It stands at `line` if that is in the checkout, and otherwise
/// at the definition of the flag that it concerns, or at the command.
pub fn breach(
    launch: &ComponentLaunch,
    rule: Rule,
    line: &ManifestLine,
    flag: Option<&Citation>,
    message: &str,
) -> Finding {
    let code = flag.unwrap_or(&launch.process.at).clone();
    let finding = Finding::new(Severity::Warning, rule, code, format!("{}: {message}", launch.process.component));

    match line {
        ManifestLine::At(at) => {
            Finding { at: at.clone(), ..finding }.related_all(flag.map(|at| ("the flag", at.clone())))
        }
        ManifestLine::Input(line) => finding.supplied(Some(line)),
    }
}
