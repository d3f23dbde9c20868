//! How is each component installed?

mod describe;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::contract::Contract;
use crate::karmada::launch::{ComponentLaunch, as_deployed};
use crate::model::Checkout;
use crate::model::install::{Deployment, Identity, Installs, Method};
use crate::model::process::component::Component;
use crate::model::process::contract::ComponentContainer;
use crate::model::process::endpoint::Endpoints;
use crate::model::process::launch::LaunchState;
use crate::rules::{Finding, launch_findings};
use crate::source::{Citation, Unresolved};

#[derive(Serialize, JsonSchema)]
pub struct Deployments {
    pub deployments: Vec<DeploymentRow>,
    /// The components that no method deploys.
    pub undeployed: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct DeploymentRow {
    pub component: String,
    pub method: Method,
    /// The chart values that it takes to get this deployment.
    pub settings: Vec<String>,
    pub is_sample: bool,
    #[serde(skip)]
    label: String,
    /// The line that names the binary.
    pub at: Citation,
    pub arguments: Vec<DeployedArgument>,
    pub identities: Vec<Identity>,
    /// Absent when the component's command could not be read.
    #[serde(flatten)]
    pub outcome: Option<DeploymentOutcome>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Argument")]
pub struct DeployedArgument {
    pub text: String,
    /// False when it has a `{{placeholder}}`.
    pub is_known: bool,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct DeploymentOutcome {
    pub starts: bool,
    /// Null for a state that depends on a placeholder.
    pub controllers: BTreeMap<String, Option<LaunchState>>,
    pub gates: BTreeMap<String, bool>,
    pub contract: Contract,
    /// What the manager serves. Absent for Karmada.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoints: Option<Endpoints>,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Deployments, Error> {
    let (components, installs) = (checkout.chosen(component)?, checkout.installs());
    checkout.note(installs.unreadable());

    let each = components.iter().map(|component| (*component, installs.deployments_of(component))).collect_vec();
    checkout.note(condensed(each.iter().flat_map(|(_, deployments)| deployments).flat_map(|one| one.unresolved())));
    let (deployed, undeployed): (Vec<_>, Vec<_>) = each.iter().partition(|(_, deployments)| !deployments.is_empty());

    let (rows, findings): (Vec<_>, Vec<_>) = deployed
        .par_iter()
        .with_max_len(1)
        .map(|(component, deployments)| examine(checkout, installs, component, deployments))
        .unzip();

    Ok(Deployments {
        deployments: rows.into_iter().flatten().collect(),
        undeployed: undeployed.iter().map(|(component, _)| component.name.clone()).collect(),
        findings: findings.into_iter().flatten().sorted().dedup().collect(),
    })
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

fn examine(
    checkout: &Checkout,
    installs: &Installs,
    component: &Component,
    deployments: &[Deployment],
) -> (Vec<DeploymentRow>, Vec<Finding>) {
    let launches =
        as_deployed(checkout, component, deployments).map_err(|why| checkout.note([why])).unwrap_or_default();

    let rows = deployments.iter().enumerate().map(|(index, one)| row(installs, component, one, launches.get(index)));
    let findings = launches.iter().flat_map(|launch| launch_findings(checkout, launch, &[]));
    (rows.collect(), findings.collect())
}

fn row(
    installs: &Installs,
    component: &Component,
    deployment: &Deployment,
    launch: Option<&ComponentLaunch>,
) -> DeploymentRow {
    let arguments = deployment.arguments.iter();
    DeploymentRow {
        component: component.name.clone(),
        method: deployment.install.method.clone(),
        settings: deployment.settings().into_iter().map(str::to_owned).collect(),
        is_sample: deployment.is_sample(),
        label: deployment.label(),
        at: deployment.at.clone(),
        arguments: arguments
            .map(|word| DeployedArgument { text: word.text.clone(), is_known: word.is_known(), at: word.at.clone() })
            .collect(),
        identities: installs.identities_in(component, deployment),
        outcome: launch.and_then(|launch| outcome(deployment, launch)),
    }
}

fn outcome(deployment: &Deployment, launch: &ComponentLaunch) -> Option<DeploymentOutcome> {
    let process = &launch.process;
    let controllers = process.controllers.iter().flat_map(|controllers| &controllers.outcomes);

    Some(DeploymentOutcome {
        starts: process.starts(),
        controllers: controllers.map(|controller| (controller.name.clone(), controller.state)).collect(),
        gates: process.gates.clone(),
        contract: Contract::new(&ComponentContainer::from(deployment), launch)?,
        endpoints: process.endpoints.clone(),
    })
}
