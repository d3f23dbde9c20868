//! What runs in this build with these arguments?

mod build;
mod describe;
mod evidence;
mod observed;
mod prediction;

use schemars::JsonSchema;
use serde::Serialize;

pub use evidence::VerifyRequest;

use super::contract::Contract;
use super::{Answer, Error};
use crate::karmada::launch;
use crate::model::Target;
use crate::rules::{Finding, Rule, Severity, launch_findings};
use build::Build;
use evidence::{BuildEvidence, SuppliedContainer};
use observed::LogObservation;
use prediction::Prediction;

#[derive(Serialize, JsonSchema)]
pub struct Verification {
    pub component: String,
    pub build: Build,
    /// The names that were asked about.
    pub names: Vec<String>,
    /// Null when none were given, and the defaults were taken.
    pub arguments: Option<Vec<String>>,
    /// Whether one of them is not known, and may be any flag.
    #[serde(skip)]
    has_open_argument: bool,
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Null without a manifest.
    pub contract: Option<Contract>,
    pub log: Option<LogObservation>,
    /// Read-only commands that collect what was not supplied.
    pub missing_evidence: Vec<String>,
}

pub fn answer(target: &Target, request: &VerifyRequest) -> Result<Answer<Verification>, Error> {
    let evidence = BuildEvidence::read(target.profile, request)?;
    let (build, target, conflicts) = Build::identify(target, &evidence)?;

    target.ask(|checkout| {
        let component = match &evidence.component {
            Some(name) => checkout.component(name)?,
            None => checkout.main_component()?,
        };
        let container = evidence.container.as_ref().map(SuppliedContainer::borrowed);
        let launch = launch::with_arguments(checkout, component, container.as_ref(), &request.arguments)
            .map_err(Error::NoCommand)?;
        let process = &launch.process;

        let mut findings = launch_findings(checkout, &launch, &request.names);
        for message in conflicts {
            findings.push(Finding::new(Severity::Error, Rule::BuildMismatch, process.at.clone(), message));
        }

        let mut prediction = Prediction::new(&launch, findings);
        let knows_arguments = process.arguments.is_some() && !process.has_open_argument;
        let log = evidence
            .log
            .as_ref()
            .map(|log| LogObservation::compare(log, &mut prediction, knows_arguments, &process.at));
        prediction.findings.sort_by_key(|finding| finding.severity);

        Ok(Verification {
            component: component.name.clone(),
            build,
            names: request.names.clone(),
            arguments: process.arguments.clone(),
            has_open_argument: process.has_open_argument,
            prediction,
            contract: container.and_then(|container| Contract::new(&container, &launch)),
            log,
            missing_evidence: evidence.commands_for_missing(component),
        })
    })
}
