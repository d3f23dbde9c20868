//! What does this change affect?

mod change;
mod companions;
mod comparison;
mod describe;
mod graph;
mod owners;
mod reach;
mod search;
mod sides;
mod surface;
mod tests;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use reach::{Affected, AffectedComponent, Link};
pub use sides::Request;

use super::{Answer, Error};
use crate::karmada::search::Boundary;
use crate::model::controller::run::Run;
use crate::model::survey::{Gathered, Part, Survey, WithGaps};
use crate::model::{Checkout, Target};
use crate::rules::{self, Config, Faults, Finding};
use crate::source::{Citation, SourceError, Unresolved, module_file};
use change::Change;
use reach::{Inputs, Reached, Targets};
use surface::Surface;

#[derive(Default, Serialize, JsonSchema)]
pub struct Impact {
    /// What was compared with what.
    pub compared: String,
    pub changed_files: usize,
    /// The declarations and other files that differ in more than comments and layout.
    pub changes: Vec<change::Changed>,
    pub components: Vec<AffectedComponent>,
    pub controllers: Vec<Affected>,
    pub surface: Vec<surface::Difference>,
    pub findings: Vec<Finding>,
    pub companions: Vec<Labelled>,
    pub search_boundaries: Vec<Boundary>,
    pub owners: Vec<owners::Owners>,
    #[serde(flatten)]
    pub testing: tests::Testing,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Labelled {
    pub at: Citation,
    pub label: String,
}

pub fn answer(target: &Target, request: &Request) -> Result<Answer<Impact>, Error> {
    sides::with_change(target, request, |base, head, change| {
        let mut impact = Impact {
            compared: change.compared.clone(),
            changed_files: change.paths.len(),
            changes: change.listed(),
            ..Impact::default()
        };
        if !impact.changes.is_empty() {
            impact.analyse(base, head, &change)?;
        }
        Ok(impact)
    })
}

/// What is compared of one part of a component.
#[derive(Serialize, Deserialize)]
struct Facts {
    surface: Surface,
    checked: crate::model::facts::Facts,
    inputs: Inputs,
}

impl Gathered for Facts {
    fn of(run: &mut Run) -> Self {
        Self { surface: Surface::of_part(run), checked: Gathered::of(run), inputs: Gathered::of(run) }
    }
}

impl Impact {
    fn analyse(&mut self, base: Option<&Checkout>, head: &Checkout, change: &Change) -> Result<(), Error> {
        // Findings come from comparing both sides. Without a base there are none.
        let base = base.filter(|_| change.can_alter_behaviour() && change.unreadable_code.is_none());
        head.note(change.unreadable_code.iter().map(|path| {
            let what =
                format!("the surface and findings were not compared, since {path} could not be read on one side");
            Unresolved::new(module_file(), what)
        }));
        let linked = reach::linking(head, change);
        let compared = base.and_then(|base| reach::confined_to(base, head, change, &linked));
        // The old side goes first: the new one reuses its runs where they cannot lead to the change.
        let (before, (test_packages, graph)) = rayon::join(
            || base.map(|base| old_side(base, head, compared.as_deref())).transpose(),
            || tests::candidates(head, change),
        );
        let (before, targets) = (before?, Targets::of(&graph, change));
        let run = || match before {
            Some(_) => {
                let (reached, after) = new_side(head, compared.as_deref(), &targets);
                (reached, Some(after))
            }
            None => (planned(head, &linked, &targets), None),
        };
        let ((mut reached, after), testing) =
            rayon::join(run, || tests::Testing::of(head, graph, change, &targets, &test_packages));
        self.testing = testing;
        self.testing.add_specs(reached.iter().flat_map(|part| &part.found.specs));
        head.note(reached.iter().flat_map(|part| part.found.unresolved.iter().cloned()));
        if let Some(((old, old_faults), (new, new_findings))) = before.zip(after) {
            head.note(head.installs().unreadable().filter(|gap| change.touches(gap.at.path())));
            let doubts;
            (self.surface, doubts) = surface::differences(&old, &new);
            head.note(doubts);
            self.findings = Config::read(head.snapshot())?.reported(old_faults.introduced(new_findings));
            self.findings.iter_mut().for_each(|finding| change.anchor(finding));
        }
        reach::add_defaults(&mut reached, &self.surface);
        self.controllers = reach::controllers(&reached);
        self.components = reach::components(head, change, &linked, &reached);
        self.components.extend(reach::by_surface(&self.surface, &self.components));
        self.search_boundaries = change
            .paths
            .iter()
            .filter(|path| !path.is_under("docs"))
            .filter_map(Boundary::of)
            .sorted()
            .dedup()
            .collect();
        let warnings = search::warnings(head, change);
        if !warnings.is_empty() {
            self.findings.extend(Config::read(head.snapshot())?.reported(warnings));
        }
        self.findings.sort();
        self.companions = companions::of(head, change, self);
        self.owners = owners::of(head.snapshot(), &change.paths);
        Ok(())
    }
}

fn old_side(base: &Checkout, head: &Checkout, compared: Option<&[String]>) -> Result<(Surface, Faults), SourceError> {
    base.remembered(&("surface and faults", compared), |base| {
        let conclude_all =
            |base: &Checkout| conclude(base, || Survey::new(base.components.iter().collect()).gather(base));
        let confined = compared.map(|_| base.with_installs_of(head));
        let side = confined.as_ref().unwrap_or(base);
        let (surface, findings) = side.quietly_with(compared, conclude_all);
        base.note(side.installs().unreadable());
        (surface, Faults::of(&findings))
    })
}

fn new_side(head: &Checkout, compared: Option<&[String]>, targets: &Targets) -> (Vec<Part<Reached>>, Side) {
    let (folders, mut reached) = (targets.folders(), Vec::new());
    let split = |(WithGaps { mut found, .. }, reached): (WithGaps<Facts>, Reached)| {
        let inputs = std::mem::take(&mut found.inputs);
        (found, reached.with_inputs(inputs))
    };
    let side = head.quietly_with(compared, |quiet| {
        conclude(quiet, || {
            let survey = Survey::new(quiet.components.iter().collect());
            let parts =
                survey.gather_and(head, |folder| folders.contains(folder), |run| Reached::of(head, run, targets));
            let facts;
            (facts, reached) = parts.into_iter().map(|part| part.split(split)).unzip();
            facts
        })
    });
    (reached, side)
}

/// Where there is nothing to compare with.
fn planned(head: &Checkout, linked: &[String], targets: &Targets) -> Vec<Part<Reached>> {
    let surveyed = head.components.iter().filter(|component| linked.contains(&component.name) && !targets.is_empty());
    let (survey, folders) = (Survey::new(surveyed.collect()), targets.folders());
    let parts =
        survey.gather_and::<(), _>(head, |folder| folders.contains(folder), |run| Reached::of(head, run, targets));
    parts.into_iter().map(|part| part.map(|(_, reached)| reached)).collect()
}

/// One side's public surface, and all that `karmap check` finds in it.
type Side = (Surface, Vec<Finding>);

fn conclude(checkout: &Checkout, survey: impl FnOnce() -> Vec<Part<Facts>> + Send) -> Side {
    let (parts, (mut surface, facts)) = rayon::join(survey, || {
        // Both of the next need them.
        checkout.installs();
        rayon::join(|| Surface::of_checkout(checkout), || rules::Context::new(checkout))
    });
    let split = |part: Part<Facts>| part.split(|facts| (facts.surface, facts.checked));
    let (surfaces, checked): (Vec<_>, Vec<_>) = parts.into_iter().map(split).unzip();
    surfaces.into_iter().for_each(|part| surface.extend(part.found));
    (surface, rules::findings(facts, &checked))
}
