//! The controllers and processes whose code leads to a change.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::surface::{Alteration, Difference, EntryKind};
use super::{ApiChange, Change, ChangedDeclaration, DeclarationKind, TestCandidates};
use crate::model::Checkout;
use crate::model::facts::details::{Way, WayTo, Ways};
use crate::model::facts::{DeclarationId, Declared, Facts, InputName};
use crate::model::schema::{FieldSearch, FieldUse};
use crate::model::survey::Part;
use crate::model::testing::{Clue, Spec, Suites};
use crate::source::Citation;

/// The functions whose behaviour a change can alter. Each that did not change itself has the changed type or value
/// that it uses.
pub struct AlteredFunctions {
    reasons: FxHashMap<DeclarationId, Option<Hop>>,
    /// The packages that use a changed field of the API.
    pub(super) folders_using_fields: BTreeSet<String>,
}

/// How one controller, or the rest of one process, gets to a change.
pub struct PartReach {
    pub component: String,
    /// `None` for the process apart from its controllers.
    pub controller: Option<String>,
    /// From where the part is entered to the change. Never empty.
    pub way: Vec<Hop>,
    /// Whether the changed code is in the controller's own packages, and not in shared ones.
    pub is_own: bool,
    /// Those that test a controller's own changed code.
    pub specs: Vec<Spec>,
}

#[derive(Clone)]
pub struct Hop {
    pub to: Waypoint,
    pub at: Citation,
}

#[derive(Clone)]
pub enum Waypoint {
    Declaration(DeclarationId),
    /// A use of a flag or gate whose default changed.
    Input(InputName),
    /// The controller's entry in its registry.
    Registration,
}

impl AlteredFunctions {
    pub fn find(head: &Checkout, change: &Change, api: &ApiChange, candidates: &TestCandidates) -> Self {
        let named = change.present_declarations().filter(|found| found.id.name != "_" && !found.is_gate_table);
        let (functions, others): (Vec<_>, Vec<_>) = named.partition(|found| found.kind == DeclarationKind::Function);

        let fields = others.iter().flat_map(|found| found.api_fields.iter().cloned()).chain(api.further_fields(change));
        let mut users = users_of_fields(head, candidates, &fields.collect_vec());
        let folders_using_fields = users.iter().map(|(user, _)| user.folder.clone()).collect();

        let by_name = others.into_par_iter().filter(|used| used.kind != DeclarationKind::Field);
        users.par_extend(by_name.flat_map_iter(|used| users_of(candidates, used)));

        // Last, since a function that changed itself needs no further reason.
        let changed = functions.into_iter().map(|function| (function.id.clone(), None));
        Self { reasons: users.into_iter().chain(changed).collect(), folders_using_fields }
    }

    pub fn is_empty(&self) -> bool {
        self.reasons.is_empty()
    }

    /// What to ask of each part.
    pub fn question(&self) -> WayTo {
        WayTo::new(self.ids().cloned())
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &DeclarationId> {
        self.reasons.keys()
    }

    /// The changed type or value that the function at the end of this way uses, unless it changed itself.
    fn used_at_end(&self, way: &Way) -> Option<&Hop> {
        self.reasons.get(&way.functions.last()?.id)?.as_ref()
    }
}

fn users_of(
    candidates: &TestCandidates,
    used: &ChangedDeclaration,
) -> impl Iterator<Item = (DeclarationId, Option<Hop>)> {
    let hop = Hop { to: Waypoint::Declaration(used.id.clone()), at: used.at.clone() };
    candidates.graph.functions_using(&used.id).into_iter().map(move |user| (user, Some(hop.clone())))
}

/// A field is used by type, mostly in functions that never name its struct.
fn users_of_fields(
    head: &Checkout,
    candidates: &TestCandidates,
    fields: &[Declared],
) -> Vec<(DeclarationId, Option<Hop>)> {
    if fields.is_empty() {
        return Vec::new();
    }

    let mut users = Vec::new();
    for FieldUse { field, user, is_in_function, .. } in (FieldSearch { fields, holders: &[] }).in_written_code(head) {
        let hop = Hop { to: Waypoint::Declaration(field.id), at: field.at };
        let functions = if is_in_function { vec![user.id] } else { candidates.graph.functions_using(&user.id) };
        users.extend(functions.into_iter().map(|function| (function, Some(hop.clone()))));
    }
    users
}

impl PartReach {
    /// `None` unless the part can run an altered function.
    pub fn through_code(head: &Checkout, altered: &AlteredFunctions, part: &Part<Ways>) -> Option<Self> {
        let ways = &part.found;
        let best =
            ways.shortest.iter().min_by_key(|way| (altered.used_at_end(way).is_some(), !way.is_own, way.length))?;

        let calls = best
            .functions
            .iter()
            .map(|function| Hop { to: Waypoint::Declaration(function.id.clone()), at: function.at.clone() });
        let way = calls.chain(altered.used_at_end(best).cloned()).collect();

        let is_own = part.controller.is_some()
            && ways
                .shortest
                .iter()
                .any(|way| way.is_own && altered.used_at_end(way).is_none_or(|used| ways.owns(used.at.path())));
        let specs = if is_own { specs(head, part) } else { Vec::new() };

        Some(Self { is_own, specs, ..Self::new(part, way) })
    }

    /// `None` unless the part uses a flag or gate whose default changed, or is a controller whose entry changed.
    pub fn through_surface(surface: &[Difference], part: &Part<Facts>) -> Option<Self> {
        let mut in_component = surface.iter().filter(|found| found.key.component == part.component);
        let hop = in_component.find_map(|difference| hop_to(difference, part))?;
        Some(Self::new(part, vec![hop]))
    }

    fn new<T>(part: &Part<T>, way: Vec<Hop>) -> Self {
        let (component, controller) = (part.component.clone(), part.controller.clone());
        Self { component, controller, way, is_own: false, specs: Vec::new() }
    }
}

fn hop_to(difference: &Difference, part: &Part<Facts>) -> Option<Hop> {
    let name = &difference.key.name;
    let input = match (difference.key.kind, &difference.alteration) {
        (_, Alteration::Removed) => return None,
        (EntryKind::Controller, _) if part.controller.as_ref() == Some(name) => {
            return Some(Hop { to: Waypoint::Registration, at: difference.at.clone() });
        }
        (EntryKind::Flag, Alteration::Default { .. }) => InputName::Flag(name.clone()),
        (EntryKind::Gate, Alteration::Default { .. }) => InputName::Gate(name.clone()),
        _ => return None,
    };

    let first_use = part.found.inputs.iter().find(|found| found.input == input)?;
    Some(Hop { to: Waypoint::Input(input), at: first_use.at.clone() })
}

/// The specs that use an event of an altered function, and those named after the controller.
fn specs(head: &Checkout, part: &Part<Ways>) -> Vec<Spec> {
    let Ok(component) = head.component(&part.component) else { return Vec::new() };
    let suites = Suites::read(head);

    let reasons = part.found.events.iter().filter_map(|event| Some(event.constant.as_ref()?.id.clone()));
    let clues = reasons.unique().map(Clue::Declaration).collect_vec();

    [suites.specs_using(component, &clues), suites.specs_in_files_named(component, &part.found.names_for_specs)]
        .concat()
}
