//! What does this change affect?

mod analysis;
mod api;
mod behaviour;
mod describe;
mod findings;
mod graph;
mod rows;
mod surface;
mod tests;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Answer, Error};
use crate::change::surface::{Difference, EntryKind};
use crate::change::{Change, Comparison, Owners, Sides, nearest_owners};
use crate::karmada::search::Boundary;
use crate::model::facts::FactKind;
use crate::model::{Checkout, Profile, Target};
use crate::rules::Finding;
use crate::source::Overlay;
use crate::supplied::SuppliedFile;
use crate::wording::count;
use analysis::Analysis;
use behaviour::{BehaviourSentence, DownstreamRow};
use rows::{AffectedComponent, AffectedController, ChangedItem, CompanionRow};
use surface::SurfaceRow;
use tests::Testing;

/// Which change is meant.
pub enum ImpactRequest {
    /// Since the merge base with the default branch.
    Branch,
    Since(String),
    Patch(SuppliedFile),
    /// `PATH` or `PATH:LINE`, as typed.
    Planned(Vec<String>),
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Impact {
    /// What was compared with what.
    compared: String,
    changed_files: usize,
    /// Whether there are findings, rows of `surface` or companions: something that the diff does not show.
    has_news: bool,
    /// The declarations and other files that differ in more than comments and layout.
    changes: Vec<ChangedItem>,
    components: Vec<AffectedComponent>,
    controllers: Vec<AffectedController>,
    surface: Vec<SurfaceRow>,
    /// Who reads, or is woken by, the fields and keys that the changed code writes.
    downstream: Vec<DownstreamRow>,
    #[serde(skip)]
    behaviour: Vec<BehaviourSentence>,
    #[serde(skip)]
    is_planned: bool,
    /// What a patch that the tree lacks would make of its files.
    #[serde(skip)]
    patched: Overlay,
    #[serde(skip)]
    profile: &'static Profile,
    findings: Vec<Finding>,
    companions: Vec<CompanionRow>,
    search_boundaries: Vec<Boundary>,
    owners: Vec<Owners>,
    #[serde(flatten)]
    testing: Testing,
}

pub fn answer(target: &Target, request: &ImpactRequest) -> Result<Answer<Impact>, Error> {
    let sides = match request {
        ImpactRequest::Branch => Sides::since(target, None)?,
        ImpactRequest::Since(revision) => Sides::since(target, Some(revision))?,
        ImpactRequest::Patch(patch) => Sides::around_patch(target, patch.name(), &patch.text()?)?,
        ImpactRequest::Planned(places) => {
            return target.ask(|head| Impact::new(None, head, &Change::planned(head, places)?, &Comparison::Planned));
        }
    };
    compare(target, sides)
}

fn compare(target: &Target, sides: Sides) -> Result<Answer<Impact>, Error> {
    let Sides { base_target, base, head, paths, comparison } = sides;
    target.store.expect_two_sides();

    let both = base_target.answer_of_any_module(&base, |base| {
        target.answer(&head, |head| Impact::new(Some(base), head, &Change::between(base, head, paths), &comparison))
    })?;

    // The base is analysed quietly, so its only gaps are the files that could not be read or parsed.
    let mut answer = both.report;
    answer.unresolved.extend(both.unresolved.iter().map(|gap| gap.elsewhere("the base")));
    answer.report.patched = head.overlay().clone();
    Ok(answer)
}

impl Impact {
    fn new(base: Option<&Checkout>, head: &Checkout, change: &Change, comparison: &Comparison) -> Result<Self, Error> {
        let listed = Self {
            compared: what_was_compared(comparison, change),
            changed_files: change.paths.len(),
            is_planned: base.is_none(),
            profile: head.profile(),
            changes: ChangedItem::all(head, change),
            ..Self::default()
        };
        if change.is_empty() {
            return Ok(listed);
        }

        let Analysis { parts, binaries, mut surface, behaviour, downstream, api, findings, companions, tests } =
            Analysis::run(base, head, change)?;

        // The rows for API calls are those of each controller.
        let is_of_component = |found: &Difference| found.key.kind != EntryKind::Fact(FactKind::ApiCall);
        surface.differences.retain(is_of_component);
        surface.doubtful.retain(|(found, _)| is_of_component(found));

        let (behaviour, doubtful): (Vec<_>, Vec<_>) = behaviour.into_iter().partition(|found| found.doubt.is_none());
        head.note([surface::doubts(&surface.doubtful), behaviour::doubts(head.profile(), &doubtful)].concat());

        let rows = api::rows(&api)
            .chain(surface.differences.iter().map(SurfaceRow::from))
            .chain(behaviour.iter().map(behaviour::row));
        let rows = rows.sorted_by_key(|row| !row.incompatible).collect_vec();
        let controllers = parts.iter().filter_map(AffectedController::new);
        Ok(Self {
            has_news: !(findings.is_empty() && rows.is_empty() && companions.is_empty()),
            components: binaries.into_iter().map(AffectedComponent::from).collect(),
            controllers: controllers.sorted_by_key(|found| !found.is_own).collect(),
            surface: rows,
            downstream: DownstreamRow::all(head.profile(), downstream),
            behaviour: behaviour::sentences(head.profile(), &behaviour),
            findings,
            companions: companions.into_iter().map(CompanionRow::from).collect(),
            search_boundaries: change.search_boundaries(),
            owners: nearest_owners(head.snapshot(), &change.paths),
            testing: Testing::new(tests, &parts),
            ..listed
        })
    }
}

fn what_was_compared(comparison: &Comparison, change: &Change) -> String {
    let files = count(change.paths.len(), "file");

    match comparison {
        Comparison::Since { commit, typed } if commit.starts_with(typed) => {
            format!("{files} in the change since {commit:.9}")
        }
        Comparison::Since { commit, typed } => format!("{files} in the change since {commit:.9} (`{typed}`)"),
        Comparison::Patch { name, is_applied: true } => format!("{files} in `{name}`, which the tree already has"),
        Comparison::Patch { name, is_applied: false } => {
            format!("{files} in `{name}`; lines are those of the tree with it applied")
        }
        Comparison::Planned => format!("a planned change to {files}"),
    }
}
