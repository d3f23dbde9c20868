//! What does this change affect?

mod change;
mod companions;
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

use super::check::Config;
use super::survey::{Gathered, Part, Survey, WithGaps};
use super::{Answer, Checkout, Error, Finding, Target};
use crate::model::component::Component;
use crate::model::mention_graph::MentionGraph;
use crate::model::run::Run;
use crate::model::search::Boundary;
use crate::rules::{self, Faults};
use crate::source::Citation;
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
    checked: rules::PartFacts,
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
        let base = base.filter(|_| change.can_alter_behaviour());
        let linked = reach::linking(head, change);
        let compared = base.and_then(|base| reach::confined_to(base, head, change, &linked));
        // First, while little else is in memory.
        let before = base.map(|base| old_side(base, head, compared.as_deref())).transpose()?;
        let test_packages = tests::importing(head.program, &change.folders());
        let graph = MentionGraph::of(head.program, |folder| {
            (test_packages.contains(folder) || change.paths.iter().any(|path| path.folder() == folder))
                && !folder.starts_with("test/")
        });
        let targets = Targets::of(&graph, change);
        let is_surveyed = |component: &&Component| match base {
            Some(_) => compared.as_ref().is_none_or(|names| names.contains(&component.name)),
            None => linked.contains(&component.name) && !targets.is_empty(),
        };
        let surveyed = head.components.iter().filter(is_surveyed).collect();
        let ((parts, mut reached), testing) = rayon::join(
            || new_side(head, surveyed, &targets, base.is_some()),
            || tests::Testing::of(head, graph, change, &targets, &test_packages),
        );
        self.testing = testing;
        self.testing.add_specs(reached.iter().flat_map(|part| &part.found.specs));
        head.note(reached.iter().flat_map(|part| part.found.unresolved.iter().cloned()));
        if let Some((old, old_faults)) = before {
            let (new, new_findings) = head.quietly_with(compared.as_deref(), |head| conclude(head, parts));
            head.note(head.installs().unreadable().filter(|gap| change.touches(gap.at.path())));
            self.surface = surface::differences(&old, &new);
            let config = Config::read(head.snapshot())?;
            self.findings = old_faults.introduced(new_findings);
            self.findings.retain(|finding| config.selects(finding) && !config.suppresses(finding));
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
        self.findings.extend(search::warnings(head, change));
        self.findings.sort();
        self.companions = companions::of(head, change, self);
        self.owners = owners::of(head.snapshot(), &change.paths);
        Ok(())
    }
}

fn old_side(base: &Checkout, head: &Checkout, compared: Option<&[String]>) -> Result<(Surface, Faults), Error> {
    base.remembered(&("surface and faults", compared), |base| {
        let conclude_all = |base: &Checkout| {
            let survey = Survey::of(base.components.iter().collect());
            conclude(base, rayon::join(|| survey.gather(base), || base.installs()).0)
        };
        let confined = compared.map(|_| base.with_installs_of(head));
        let side = confined.as_ref().unwrap_or(base);
        let (surface, findings) = side.quietly_with(compared, conclude_all);
        base.note(side.installs().unreadable());
        (surface, Faults::of(&findings))
    })
}

/// The facts are only gathered where there is a base to compare them with.
fn new_side(
    head: &Checkout,
    components: Vec<&Component>,
    targets: &Targets,
    is_compared: bool,
) -> (Vec<Part<Facts>>, Vec<Part<Reached>>) {
    let (survey, folders) = (Survey::of(components), targets.folders());
    if !is_compared {
        return (Vec::new(), survey.run(head, |run| Reached::of(run, targets)));
    }
    let gather = || survey.gather_and(head, |folder| folders.contains(folder), |run| Reached::of(run, targets));
    let split = |(WithGaps { mut found, .. }, reached): (WithGaps<Facts>, Reached)| {
        let inputs = std::mem::take(&mut found.inputs);
        (found, reached.with_inputs(inputs))
    };
    rayon::join(gather, || head.installs()).0.into_iter().map(|part| part.split(split)).unzip()
}

/// One side's public surface, and all that `karmap check` finds in it.
fn conclude(checkout: &Checkout, parts: Vec<Part<Facts>>) -> (Surface, Vec<Finding>) {
    let split = |part: Part<Facts>| part.split(|facts| (facts.surface, facts.checked));
    let (surfaces, checked): (Vec<_>, Vec<_>) = parts.into_iter().map(split).unzip();
    let (mut surface, findings) =
        rayon::join(|| Surface::of_checkout(checkout), || rules::findings(checkout, &checked));
    surfaces.into_iter().for_each(|part| surface.extend(part.found));
    (surface, findings)
}
