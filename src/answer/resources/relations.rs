//! What each part of a component does with each kind, and where.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::KindRow;
use crate::model::api::{Purpose, Resource, Verb};
use crate::model::controller::watch::Relation;
use crate::model::facts::details::OwnLine;
use crate::model::facts::{ApiCallFact, Facts};
use crate::model::install::Server;
use crate::model::survey::Part;
use crate::model::{Checkout, Profile};
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Relation")]
pub struct KindRelation {
    pub relation: Action,
    pub component: String,
    /// Null for code outside any controller, such as the scheduler's.
    pub controller: Option<String>,
    pub sync_mode: Option<String>,
    pub server: Option<Server>,
    pub at: Citation,
    /// The call in shared code that the controller's own line at `at` leads to. Only when one kind is asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<SharedCall>,
    /// `name`, `agent/name (Pull)` or `scheduler`.
    #[serde(skip)]
    pub(super) owner: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SharedCall {
    pub at: Citation,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Verb")]
pub enum Action {
    Reconciles,
    Watches,
    Creates,
    Updates,
    WritesStatus,
    Deletes,
}

/// `own_lines` has one entry for each of `parts`, or is empty if the calls themselves are to be cited.
pub(super) fn by_kind(checkout: &Checkout, parts: &[Part<Facts>], own_lines: &[Part<Vec<OwnLine>>]) -> Vec<KindRow> {
    let calls = parts.iter().flat_map(|part| &part.found.api_calls);
    checkout.note(
        calls
            .filter(|call| matches!(call.verb, Verb::Watch | Verb::Any) || write_action(call).is_some())
            .filter_map(ApiCallFact::gap_in_own_code),
    );

    let mut by_resource: BTreeMap<_, (Resource, Vec<KindRelation>)> = BTreeMap::new();
    for (position, part) in parts.iter().enumerate() {
        let own_lines = own_lines.get(position).map_or(&[][..], |lines| &lines.found);

        for dealing in dealings(&part.found, own_lines) {
            let Resource { group, name, kind, .. } = dealing.resource;
            let (resource, relations) =
                by_resource.entry((group, name)).or_insert_with(|| (Resource::named(group, name), Vec::new()));
            resource.kind = resource.kind.take().or_else(|| kind.clone());
            relations.push(KindRelation::new(checkout.profile(), part, &dealing));
        }
    }

    by_resource.into_values().map(|(resource, relations)| KindRow::new(resource, relations)).collect()
}

/// Something that a part of a component does with a kind.
#[derive(Clone, Copy)]
struct Dealing<'f> {
    resource: &'f Resource,
    action: Action,
    server: Option<Server>,
    at: &'f Citation,
    through: Option<&'f Citation>,
}

fn dealings<'f>(facts: &'f Facts, own_lines: &'f [OwnLine]) -> Vec<Dealing<'f>> {
    let mut all = Vec::new();
    for watch in &facts.watches {
        let action = if watch.relation == Relation::Reconciles { Action::Reconciles } else { Action::Watches };
        for feed in &watch.feeds {
            let dealing =
                Dealing { resource: &feed.resource, action, server: feed.server, at: &feed.at, through: None };
            all.extend(dealing.at_own_lines(Verb::Watch, own_lines));
        }
    }

    for call @ ApiCallFact { resource, server, at, verb, .. } in &facts.api_calls {
        if let Some(action) = write_action(call) {
            all.extend(Dealing { resource, action, server: *server, at, through: None }.at_own_lines(*verb, own_lines));
        }
    }

    all.retain(|dealing| !dealing.resource.is_any());
    all.into_iter().sorted_by_key(Dealing::key).dedup_by(|a, b| a.key() == b.key()).collect()
}

impl<'f> Dealing<'f> {
    fn key(&self) -> impl Ord + use<'f> {
        (&self.resource.group, &self.resource.name, self.action, self.server, self.at, self.through)
    }

    /// One for each of the controller's own lines that leads to this call, or else the call itself.
    fn at_own_lines(self, verb: Verb, own_lines: &'f [OwnLine]) -> Vec<Self> {
        let leading =
            own_lines.iter().filter(|line| (&line.call, &line.resource, line.verb) == (self.at, self.resource, verb));
        let found = leading.map(|line| Self { at: &line.at, through: Some(self.at), ..self }).collect_vec();
        if found.is_empty() { vec![self] } else { found }
    }
}

fn write_action(call: &ApiCallFact) -> Option<Action> {
    Some(match (call.purpose, call.verb, call.resource.subresource.as_deref()) {
        (Purpose::Direct, Verb::Update | Verb::Patch, Some("status")) => Action::WritesStatus,
        (Purpose::Direct | Purpose::IfAbsent, Verb::Create, None) => Action::Creates,
        (Purpose::Direct, Verb::Update | Verb::Patch, _) => Action::Updates,
        (Purpose::Direct, Verb::Delete | Verb::DeleteCollection, _) => Action::Deletes,
        _ => return None,
    })
}

fn owner_name(profile: &Profile, part: &Part<Facts>) -> String {
    let names_component = part.component != profile.main_name() || part.controller.is_none();
    let component = names_component.then(|| profile.short_name(&part.component));
    let mode = part.found.sync_mode.as_ref().map(|mode| format!(" ({})", mode.name)).unwrap_or_default();

    format!("`{}`{mode}", component.into_iter().chain(part.controller.as_deref()).join("/"))
}

impl KindRelation {
    fn new(profile: &Profile, part: &Part<Facts>, dealing: &Dealing) -> Self {
        Self {
            relation: dealing.action,
            component: part.component.clone(),
            controller: part.controller.clone(),
            sync_mode: part.found.sync_mode.as_ref().map(|mode| mode.name.clone()),
            server: dealing.server,
            at: dealing.at.clone(),
            through: dealing.through.map(|at| SharedCall { at: at.clone() }),
            owner: owner_name(profile, part),
        }
    }

    pub(super) fn serves(&self, mode: &str) -> bool {
        self.sync_mode.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(mode))
    }

    pub(super) fn differs_only_in_place(&self, other: &Self) -> bool {
        (self.relation, &self.owner, self.server) == (other.relation, &other.owner, other.server)
    }
}
