//! What runs in this build with these arguments?

mod build;
mod describe;
mod evidence;
mod observed;
pub mod prediction;
mod refusal;
mod served;
pub mod unregistered;
mod word;

use schemars::JsonSchema;
use serde::Serialize;

pub use evidence::Request;
pub use word::Word;

use super::contract::{Contract, Subject};
use super::{Answer, Error};
use crate::karmada;
use crate::model::Target;
use crate::model::process::command::{Depth, LibraryFlags};
use crate::model::process::launch::Launch;
use crate::rules::{Finding, Rule, Severity};
use crate::source::Citation;
use build::Build;
use evidence::{Deployed, Evidence};
use observed::Observed;
use prediction::{Prediction, Registry};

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
    has_open_word: bool,
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Null without a manifest.
    pub contract: Option<Contract>,
    pub log: Option<Observed>,
    /// Read-only commands that collect what was not supplied.
    pub missing_evidence: Vec<String>,
}

pub fn answer(target: &Target, request: &Request) -> Result<Answer<Verification>, Error> {
    let evidence = Evidence::read(request)?;
    let (build, target, conflicts) = Build::identify(target, &evidence)?;
    target.ask(|checkout| {
        let component = match &evidence.component {
            Some(name) => checkout.component(name)?,
            None => checkout.main_component()?,
        };
        let (words, has_words) = (evidence.words(), evidence.has_arguments);
        // Only an argument can name a library's flag.
        let libraries = if words.is_empty() { LibraryFlags::Skip } else { LibraryFlags::Read };
        // Plugins and storage are chosen outside the command's own code.
        let depth = if karmada::is_scheduler(component) || karmada::is_search(component) {
            Depth::Whole
        } else {
            Depth::Wiring
        };
        let predicted = checkout.try_command(component, depth, libraries, |command| {
            let site: Citation = command.site.cite();
            let texts = words.iter().map(|word| word.argument).collect::<Vec<_>>();
            let mut launch = Launch::run(command, has_words.then_some(&texts));
            let contract = evidence.deployed.as_ref().map(|Deployed { container, arguments, workload, .. }| {
                Contract::read(
                    checkout,
                    &Subject { container, arguments, workload: workload.object.as_ref() },
                    &mut launch,
                )
            });
            let registry = Registry::of(&launch.startup.command);
            let mut prediction = Prediction::of(checkout, &mut launch, registry.as_ref(), &words, &request.names);
            checkout.note(refusal::unknown_values(&mut launch));
            unregistered::add_panics(checkout, &mut launch, &mut prediction);
            (prediction, contract.unzip(), site)
        });
        let (mut prediction, (contract, breaches), site) = predicted.map_err(Error::NoCommand)?;
        prediction.findings.extend(breaches.into_iter().flatten());
        let conflict = |message| Finding::new(Severity::Error, Rule::BuildMismatch, site.clone(), message);
        prediction.findings.extend(conflicts.into_iter().map(conflict));
        let has_open_word = words.iter().any(|word| word.argument.may_be_any_flag());
        let knows_all = has_words && !has_open_word;
        let log = evidence.log.as_ref().map(|log| Observed::compare(log, &mut prediction, knows_all, &site));
        prediction.findings.sort_by_key(|finding| finding.severity);
        Ok(Verification {
            component: component.name.clone(),
            build,
            names: request.names.clone(),
            arguments: has_words.then(|| words.iter().map(|word| word.argument.text.to_owned()).collect()),
            has_open_word,
            prediction,
            contract,
            log,
            missing_evidence: evidence.missing(component),
        })
    })
}
