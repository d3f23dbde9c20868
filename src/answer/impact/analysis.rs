//! The order in which the sides of a change are run, compared and checked.

use rayon::prelude::*;

use super::findings;
use crate::answer::Error;
use crate::change::surface::{Surface, SurfaceChange};
use crate::change::{
    AffectedBinary, AlteredFunctions, ApiChange, BehaviourChange, Behaviours, Binaries, Change, Companion, Consumer,
    PartReach, TestCandidates, TestPlan, affected_binaries, companions, downstream,
};
use crate::model::Checkout;
use crate::model::facts::Facts;
use crate::model::facts::details::Ways;
use crate::model::survey::{Part, Survey};
use crate::rules::{self, Faults, Finding, RuleContext};
use crate::source::{SourceError, Unresolved, module_file};

pub struct Analysis {
    pub parts: Vec<PartReach>,
    pub binaries: Vec<AffectedBinary>,
    pub surface: SurfaceChange,
    pub behaviour: Vec<BehaviourChange>,
    pub downstream: Vec<Consumer>,
    pub api: ApiChange,
    pub findings: Vec<Finding>,
    pub companions: Vec<Companion>,
    pub tests: TestPlan,
}

/// What running the head showed. Without a base to compare with, that is only who gets to the change or lies downstream.
#[derive(Default)]
struct Effects {
    parts: Vec<PartReach>,
    surface: SurfaceChange,
    behaviour: Vec<BehaviourChange>,
    downstream: Vec<Consumer>,
    introduced: Vec<Finding>,
}

/// What is kept of the base.
struct Baseline {
    surface: Surface,
    behaviours: Behaviours,
    faults: Faults,
    /// The components that were run; `None` for all.
    scope: Option<Vec<String>>,
}

impl Analysis {
    /// A planned change has no base.
    pub fn run(base: Option<&Checkout>, head: &Checkout, change: &Change) -> Result<Self, Error> {
        let compared = base.filter(|_| change.can_alter_behaviour() && change.unreadable_code.is_none());
        if let Some(path) = &change.unreadable_code {
            let what =
                format!("the surface and findings were not compared, since {path} could not be read on one side");
            head.note([Unresolved::new(module_file(), what)]);
        }

        // The base goes first: the head reuses its runs where they cannot lead to the change.
        let linking = Binaries::linking(head, change);
        let scope = compared.and_then(|base| linking.worth_comparing(base, head, change));
        let may_differ = scope.as_ref().is_none_or(|names| !names.is_empty()) || change.touches_api_packages();
        let (baseline, candidates) = rayon::join(
            || compared.filter(|_| may_differ).map(|base| Baseline::gather(base, change, scope)).transpose(),
            || TestCandidates::find(head, change),
        );
        let api = compared.map(|base| ApiChange::between(base, head, change)).unwrap_or_default();
        let (baseline, altered) = (baseline?, AlteredFunctions::find(head, change, &api, &candidates));

        let (effects, tests) = rayon::join(
            || match compared.zip(baseline) {
                Some((base, baseline)) => Effects::against(base, &baseline, head, change, &altered),
                None => Ok(Effects::without_base(head, change, &linking, &altered)),
            },
            || candidates.choose(head, change, &altered),
        );
        let Effects { parts, surface, behaviour, downstream, introduced } = effects?;

        let findings = findings::for_review(base, head, change, introduced)?;

        let binaries = affected_binaries(head, change, &linking, &altered, &parts, &surface.differences);
        let companions = companions(base, head, change, &surface.differences, &parts, &binaries);
        let companions = findings::remaining_companions(companions, &findings);
        Ok(Self { parts, binaries, surface, behaviour, downstream, api, findings, companions, tests })
    }
}

impl Baseline {
    fn gather(base: &Checkout, change: &Change, scope: Option<Vec<String>>) -> Result<Self, SourceError> {
        let (surface, behaviours, faults, unread_installs) = base.remembered(&("baseline", &scope), |base| {
            let side = base.quietly_with(scope.as_deref(), |base| Side::examine(base, || survey(base).facts(base)));
            let behaviours = Behaviours::new(&side.parts, &side.surface);
            (side.surface, behaviours, Faults::behind(&side.findings), Vec::from_iter(base.installs().unreadable()))
        })?;

        base.note(unread_installs.into_iter().filter(|gap| change.touches(gap.at.path())));
        Ok(Self { surface, behaviours, faults, scope })
    }
}

impl Effects {
    fn against(
        base: &Checkout,
        baseline: &Baseline,
        head: &Checkout,
        change: &Change,
        altered: &AlteredFunctions,
    ) -> Result<Self, SourceError> {
        let (side, ways) = Side::of_head(head, baseline, altered);
        let behaviour = baseline.behaviours.changes_to(&Behaviours::new(&side.parts, &side.surface));

        // The rules then have to know who else writes those objects, in any component.
        let mut hazards = side.parts.iter().flat_map(|part| part.found.hazards.objects.places_needing_others());
        let concerns_objects =
            behaviour.iter().any(BehaviourChange::is_of_effect) || hazards.any(|at| change.has_changed_code_at(at));
        if concerns_objects && baseline.scope.is_some() {
            return Self::against(base, &Baseline::gather(base, change, None)?, head, change, altered);
        }

        head.note(head.installs().unreadable().filter(|gap| change.touches(gap.at.path())));

        let surface = SurfaceChange::between(&baseline.surface, &side.surface);
        let parts = through_code(head, altered, &ways)
            .into_iter()
            .zip(&side.parts)
            .filter_map(|(reach, facts)| reach.or_else(|| PartReach::through_surface(&surface.differences, facts)));

        let downstream = downstream(head, change, &behaviour, &side.parts);
        Ok(Self {
            parts: parts.collect(),
            surface,
            behaviour,
            downstream,
            introduced: baseline.faults.introduced(side.findings),
        })
    }

    fn without_base(head: &Checkout, change: &Change, linking: &Binaries, altered: &AlteredFunctions) -> Self {
        if altered.is_empty() {
            return Self::default();
        }

        let found = Survey::with_objects(linking.components(head)).facts_and(head, &altered.question());
        let (facts, ways): (Vec<_>, Vec<_>) = found.into_iter().map(Part::unzip).unzip();

        let parts = through_code(head, altered, &ways).into_iter().flatten().collect();
        Self { parts, downstream: downstream(head, change, &[], &facts), ..Self::default() }
    }
}

/// For each part, how it gets to an altered function. Notes the gaps of those that do.
fn through_code(head: &Checkout, altered: &AlteredFunctions, parts: &[Part<Ways>]) -> Vec<Option<PartReach>> {
    head.note(parts.iter().flat_map(|part| part.found.gaps.iter().cloned()));
    parts.par_iter().map(|part| PartReach::through_code(head, altered, part)).collect()
}

fn survey<'c>(checkout: &'c Checkout) -> Survey<'c> {
    Survey::with_objects(checkout.components.iter().collect())
}

/// One side's facts, its surface, and all that `karmap check` finds in it.
struct Side {
    parts: Vec<Part<Facts>>,
    surface: Surface,
    findings: Vec<Finding>,
}

impl Side {
    /// With each part's ways to the altered functions.
    fn of_head(head: &Checkout, baseline: &Baseline, altered: &AlteredFunctions) -> (Self, Vec<Part<Ways>>) {
        let mut ways = Vec::new();
        let side = head.quietly_with(baseline.scope.as_deref(), |quiet| {
            Self::examine(quiet, || {
                let parts = survey(quiet).facts_and(head, &altered.question()).into_iter();
                let facts;
                (facts, ways) = parts.map(Part::unzip).unzip();
                facts
            })
        });
        (side, ways)
    }

    fn examine(checkout: &Checkout, run_parts: impl FnOnce() -> Vec<Part<Facts>> + Send) -> Self {
        let (parts, (mut surface, context)) = rayon::join(run_parts, || {
            // Both of the next need them.
            checkout.installs();
            rayon::join(|| Surface::without_facts(checkout), || RuleContext::new(checkout))
        });

        surface.add_facts(&parts);
        Self { findings: rules::findings(context, &parts), surface, parts }
    }
}
