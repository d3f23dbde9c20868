//! A controller is registered under one name in two binaries, and needs different feature gates in each.
//!
//! It then runs for Push clusters and not for Pull clusters, or the other way round.
//!
//! Bad: the controller-manager's initializer tests `StormWatch`, and the agent's tests `FastLane` or nothing.
//!
//! Good: the same test in both.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Context, Finding, Rule, Severity};
use crate::model::controller::run::Run;
use crate::source::Citation;
use crate::wording::when;

#[derive(Serialize, Deserialize)]
pub struct Gating {
    gates: BTreeSet<String>,
    at: Citation,
}

pub fn gather(run: &Run) -> Gating {
    let gates = run.requirements().into_iter().filter(|fact| fact.input.gate().is_some()).map(|fact| fact.to_string());
    let site = run.controller.initializer().map_or(run.controller.site, |initializer| initializer.site());
    Gating { gates: gates.collect(), at: site.cite() }
}

pub fn check(context: &Context) -> Vec<Finding> {
    let by_name =
        context.parts.iter().filter(|part| part.is_registered).into_group_map_by(|part| part.controller.as_deref());
    let differing =
        by_name.into_iter().filter(|(_, parts)| !parts.iter().map(|part| &part.found.gating.gates).all_equal());
    let finding = |(name, parts): (Option<&str>, Vec<&super::Part<super::PartFacts>>)| {
        let ways = parts.iter().map(|part| match &part.found.gating.gates {
            gates if gates.is_empty() => format!("in {} whatever the gates", part.component),
            gates => format!("in {}{}", part.component, when(gates)),
        });
        let message = format!("`{}` starts {}. Gate it alike in both", name.unwrap_or_default(), ways.format(", and "));
        Finding::new(Severity::Warning, Rule::GateDrift, parts[0].found.gating.at.clone(), message)
            .related_all(parts.iter().map(|part| (&part.component, part.found.gating.at.clone())))
    };
    differing.map(finding).collect()
}
