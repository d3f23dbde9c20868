//! A log in which the process refuses a flag, beside the flags of this revision.

use super::evidence::Logged;
use super::trial::Trial;
use crate::answer::Error;
use crate::answer::other_build::releases_where;
use crate::karmada::launch;
use crate::model::Checkout;
use crate::model::history::HistoryKind;
use crate::model::process::contract::ComponentContainer;
use crate::model::process::launch::RefusalReason;
use crate::rules::{Finding, Rule, Severity, launch_findings};
use crate::supplied::InputLine;
use crate::supplied::log::refused_flag;

/// Where no arguments were supplied, the flag is the one that is known, and `trial` becomes the start with that.
/// `is_named` says that the evidence names the component.
pub fn compare(checkout: &Checkout, log: &Logged, trial: &mut Trial, is_named: bool) -> Result<(), Error> {
    let Some(exit) = &log.run.exit else { return Ok(()) };
    let Some(flag) = refused_flag(&exit.error) else { return Ok(()) };

    let no_container = None::<&ComponentContainer<InputLine>>;
    let alone = checkout.quietly(|quiet| {
        launch::with_arguments(quiet, trial.component, no_container, &[format!("--{flag}={{{{value}}}}")])
    });
    let alone = alone.map_err(Error::NoCommand)?;
    let is_refused =
        alone.process.refusals.iter().any(|refusal| matches!(refusal.reason, RefusalReason::UnknownFlag { .. }));

    if is_refused && trial.launch.process.arguments.is_none() {
        let findings = launch_findings(checkout, &alone, &[]).into_iter();
        trial.findings = findings.map(|finding| finding.supplied(Some(&exit.at))).collect();
        trial.launch = alone;
    } else if !alone.process.given.is_empty() {
        let name = &trial.component.name;
        let doubt = if is_named { "" } else { ", or from another component, which --component can name" };
        let releases = releases_where(checkout, HistoryKind::Flag, flag, Some(name), false);

        let message = format!(
            "the log refuses `--{flag}`, which this revision's {name} has: it comes from another build{doubt}. {releases}"
        );
        let finding = Finding::new(Severity::Error, Rule::BuildMismatch, alone.process.at.clone(), message);
        trial.findings.push(finding.supplied(Some(&exit.at)));
    }
    Ok(())
}
