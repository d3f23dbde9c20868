//! How is each component installed?

mod describe;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::contract::{Contract, Subject};
use super::verify::Word;
use super::verify::prediction::{Prediction, Registry, State};
use crate::model::Checkout;
use crate::model::install::{Deployment, Identity, Installs, Method};
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::model::process::launch::Launch;
use crate::program::Text;
use crate::rules::Finding;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, JsonSchema)]
pub struct Deployments {
    pub deployments: Vec<Row>,
    /// The components that no method deploys.
    pub undeployed: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DeploymentRow")]
pub struct Row {
    pub component: String,
    pub method: Method,
    /// The chart values that it takes to get this deployment.
    pub settings: Vec<String>,
    pub is_sample: bool,
    #[serde(skip)]
    label: String,
    /// The line that names the binary.
    pub at: Citation,
    pub arguments: Vec<Argument>,
    pub identities: Vec<Identity>,
    /// Absent when the component's command could not be read.
    #[serde(flatten)]
    pub outcome: Option<Outcome>,
}

#[derive(Serialize, JsonSchema)]
pub struct Argument {
    pub text: String,
    /// False when it has a `{{placeholder}}`.
    pub is_known: bool,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DeploymentOutcome")]
pub struct Outcome {
    pub starts: bool,
    /// Null for a state that depends on a placeholder.
    pub controllers: BTreeMap<String, Option<State>>,
    pub gates: BTreeMap<String, bool>,
    pub contract: Contract,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Deployments, Error> {
    let (components, installs) = (checkout.chosen(component)?, checkout.installs());
    checkout.note(installs.unreadable());
    let each = components.iter().map(|component| (*component, installs.deployments_of(component))).collect_vec();
    checkout.note(condensed(each.iter().flat_map(|(_, deployments)| deployments).flat_map(|one| one.unresolved())));
    let rows = each.par_iter().with_max_len(1).flat_map_iter(|(component, deployments)| {
        let launched = launch_each(checkout, component, deployments);
        deployments.iter().zip(launched).map(|(deployment, launched)| row(installs, component, deployment, launched))
    });
    let (deployments, findings): (Vec<Row>, Vec<_>) = rows.unzip();
    let names = components.iter().map(|component| component.name.clone());
    let undeployed = names.filter(|name| deployments.iter().all(|row| row.component != *name)).collect();
    Ok(Deployments { deployments, undeployed, findings: findings.into_iter().flatten().sorted().dedup().collect() })
}

/// One entry for each cause in a file: a chart's helpers call the same absent template for every component.
fn condensed(gaps: impl Iterator<Item = Unresolved>) -> impl Iterator<Item = Unresolved> {
    let causes = gaps.sorted().dedup().into_group_map_by(|gap| (gap.at.path().clone(), gap.what.clone()));
    causes.into_values().filter_map(|same| {
        let (first, others) = same.split_first()?;
        let lines = others.iter().filter_map(|gap| gap.at.line()).join(", ");
        let more = if others.is_empty() { lines } else { format!(" (also at line {lines})") };
        Some(Unresolved::new(first.at.clone(), format!("{}{more}", first.what)))
    })
}

fn row(installs: &Installs, component: &Component, deployment: &Deployment, launched: Launched) -> (Row, Vec<Finding>) {
    let (outcome, findings) = launched.unzip();
    let arguments = deployment.arguments.iter();
    let row = Row {
        component: component.name.clone(),
        method: deployment.install.method.clone(),
        settings: deployment.settings().into_iter().map(str::to_owned).collect(),
        is_sample: deployment.is_sample(),
        label: deployment.label(),
        at: deployment.at.clone(),
        arguments: arguments
            .map(|word| Argument { text: word.text.clone(), is_known: word.is_known(), at: word.at.clone() })
            .collect(),
        identities: installs.identities_in(component, deployment),
        outcome,
    };
    (row, findings.unwrap_or_default())
}

/// `None` when the component's command could not be read.
type Launched = Option<(Outcome, Vec<Finding>)>;

fn launch_each(checkout: &Checkout, component: &Component, deployments: &[Deployment]) -> Vec<Launched> {
    if deployments.is_empty() {
        return Vec::new();
    }
    let launched = checkout.try_command(component, Depth::Wiring, LibraryFlags::Read, |command| {
        let registry = Registry::of(&command);
        deployments.iter().map(|one| Some(launch(checkout, command.clone(), registry.as_ref(), one))).collect()
    });
    launched.map_err(|why| checkout.note([why])).unwrap_or_else(|()| deployments.iter().map(|_| None).collect())
}

pub fn launch<'a>(
    checkout: &Checkout,
    command: Command<'a>,
    registry: Option<&Registry<'a>>,
    deployment: &Deployment,
) -> (Outcome, Vec<Finding>) {
    let Deployment { arguments, container, workload, .. } = deployment;
    // A value that an installer leaves blank is for its user to fill in.
    let filled = |text: &str| if text.ends_with('=') { [text, Text::GAP].concat() } else { text.to_owned() };
    let texts = arguments.iter().map(|word| filled(&word.text)).collect_vec();
    let texts = texts.iter().zip(arguments).map(|(text, word)| Word::argument(text, word)).collect_vec();
    let words = texts
        .iter()
        .zip(arguments)
        .map(|(&argument, word)| Word { argument, input: None, at: Some(&word.at) })
        .collect_vec();
    let mut launch = Launch::run(command, Some(&texts));
    let (contract, breaches) =
        Contract::read(checkout, &Subject { container, arguments, workload: Some(workload) }, &mut launch);
    let Prediction { starts, controllers, gates, findings, .. } =
        Prediction::of(checkout, &mut launch, registry, &words, &[]);
    let controllers = controllers.into_iter().map(|controller| (controller.name, controller.state)).collect();
    (Outcome { starts, controllers, gates, contract }, [findings, breaches].concat())
}
