//! What runs in this build with these arguments?

mod build;
mod container;
mod describe;
mod evidence;
mod observed;
mod prediction;
mod refusal;
mod trial;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

pub use evidence::VerifyRequest;

use super::contract::Contract;
use super::{Answer, Error, other_build};
use crate::model::code::message::LogOrigins;
use crate::model::process::endpoint::Endpoints;
use crate::model::{Checkout, Target};
use crate::rules::{Finding, Rule, Severity};
use build::Build;
use evidence::{BuildEvidence, Configuration, Logged};
use observed::{LogComparison, LogObservation};
use prediction::Prediction;
use trial::{Trial, trials};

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
    /// Null for one of Karmada's components without a manifest.
    pub contract: Option<Contract>,
    /// What the manager serves. Absent for Karmada.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoints: Option<Endpoints>,
    pub log: Option<LogObservation>,
    /// Each component that Helm values or the operator's resource run. `findings` has those of them all.
    pub components: Vec<ComponentVerdict>,
    /// Read-only commands that collect what was not supplied.
    pub missing_evidence: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ComponentVerdict {
    pub component: String,
    pub starts: bool,
    pub arguments: Vec<String>,
}

pub fn answer(target: &Target, request: &VerifyRequest) -> Result<Answer<Verification>, Error> {
    let evidence = BuildEvidence::read(target.profile(), request)?;
    let (build, target, conflicts) = Build::identify(target, &evidence)?;

    target.ask(|checkout| {
        let mut trials = trials(checkout, &evidence, request)?;
        let is_install = matches!(evidence.configuration, Some(Configuration::Values(_) | Configuration::Operator(_)));
        let components = trials.iter().filter(|_| is_install).map(ComponentVerdict::from).collect();

        // The rest of the answer is about one: the first that does not start, unless a log is to be compared.
        let failing = trials.iter().position(|trial| !trial.launch.process.starts()).filter(|_| evidence.log.is_none());
        let mut trial = trials.remove(failing.unwrap_or(0));
        if let Some(log) = &evidence.log {
            refusal::compare(checkout, log, &mut trial, evidence.component.is_some())?;
        }

        let Trial { component, launch, contract, mut findings } = trial;
        let process = &launch.process;
        if let Some(subcommand) = checkout.other_subcommand(component, process.arguments.iter().flatten()) {
            return Err(Error::Choice {
                problem: format!("the arguments run the subcommand `{subcommand}`, which is not read"),
                help: format!("give those with which {} runs its controllers", component.name),
            });
        }

        findings.extend(trials.into_iter().flat_map(|other| other.findings));
        for message in &conflicts {
            findings.push(Finding::new(Severity::Error, Rule::BuildMismatch, process.at.clone(), message));
        }

        let mut prediction = Prediction::new(&launch, findings);
        let log = evidence.log.as_ref().map(|log| {
            let seeks_releases = log.run.revision().is_none();
            prediction
                .findings
                .extend(seeks_releases.then(|| signs_of_other_build(checkout, log)).into_iter().flatten());
            LogComparison { checkout, process, seeks_releases }.compare(log, &mut prediction)
        });
        prediction.findings.sort_by_key(|finding| finding.severity);
        prediction.findings = prediction.findings.into_iter().dedup().collect();

        Ok(Verification {
            component: component.name.clone(),
            build,
            names: request.names.clone(),
            arguments: process.arguments.clone(),
            has_open_argument: process.has_open_argument,
            prediction,
            contract,
            endpoints: process.endpoints.clone(),
            log,
            components,
            missing_evidence: evidence.commands_for_missing(checkout, component),
        })
    })
}

/// For a log that does not say which build it is of.
fn signs_of_other_build(checkout: &Checkout, log: &Logged) -> Vec<Finding> {
    let of_lines = other_build::of_lines(&LogOrigins::find(checkout, &log.digest));
    of_lines.into_iter().chain(other_build::of_reconcilers(checkout, &log.digest, Severity::Error)).collect()
}

impl From<&Trial<'_>> for ComponentVerdict {
    fn from(Trial { component, launch, .. }: &Trial) -> Self {
        let arguments = launch.process.arguments.clone().unwrap_or_default();
        Self { component: component.name.clone(), starts: launch.process.starts(), arguments }
    }
}
