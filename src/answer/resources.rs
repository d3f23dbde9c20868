//! Who manages each kind?

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::graph::{Graph, NodeKind};
use super::{Error, Report};
use crate::model::api::{Purpose, Resource, Verb};
use crate::model::controller::watch::Relation;
use crate::model::facts::{ApiCallFact, Facts};
use crate::model::install::Server;
use crate::model::survey::{Part, Survey};
use crate::model::{Checkout, Profile};
use crate::source::Citation;
use crate::wording::did_you_mean;

#[derive(Serialize, JsonSchema)]
pub struct Resources {
    pub resources: Vec<KindRow>,
    /// Whether one kind was asked about, which is then shown with its places.
    #[serde(skip)]
    is_detailed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct KindRow {
    pub group: String,
    pub kind: String,
    #[serde(skip)]
    plural: String,
    pub servers: BTreeSet<Server>,
    /// No component's code creates it by name.
    pub created_by_users: bool,
    pub relations: Vec<KindRelation>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(rename = "Relation")]
pub struct KindRelation {
    pub relation: Action,
    pub component: String,
    /// Null for code outside any controller, such as the scheduler's.
    pub controller: Option<String>,
    pub sync_mode: Option<String>,
    pub server: Option<Server>,
    pub at: Citation,
    /// `name`, `agent/name (Pull)` or `scheduler`.
    #[serde(skip)]
    owner: String,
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

impl Action {
    const ALL: [Self; 6] =
        [Self::Reconciles, Self::Watches, Self::Creates, Self::Updates, Self::WritesStatus, Self::Deletes];

    fn word(self) -> &'static str {
        match self {
            Self::Reconciles => "reconciled",
            Self::Watches => "watched",
            Self::Creates => "created",
            Self::Updates => "updated",
            Self::WritesStatus => "status written",
            Self::Deletes => "deleted",
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Reconciles => "Reconciled by",
            Self::Watches => "Watched by",
            Self::Creates => "Created by",
            Self::Updates => "Updated by",
            Self::WritesStatus => "Status written by",
            Self::Deletes => "Deleted by",
        }
    }
}

pub struct ResourcesQuestion<'q> {
    pub kind: Option<&'q str>,
    pub component: Option<&'q str>,
    /// Leaves out the controllers that serve only clusters of another mode.
    pub sync_mode: Option<&'q str>,
}

pub fn answer(checkout: &Checkout, question: &ResourcesQuestion) -> Result<Resources, Error> {
    let only = question.component.map(|name| checkout.component(name)).transpose()?;

    // Whether any code creates a kind is a question about all components.
    let parts = Survey::new(checkout.chosen(None)?).facts(checkout);
    let calls = parts.iter().flat_map(|part| &part.found.api_calls);
    checkout.note(
        calls.filter(|call| call.verb == Verb::Watch || write_action(call).is_some()).filter_map(ApiCallFact::gap),
    );

    let mut resources = all_kinds(checkout.profile(), &parts);
    if let Some(name) = question.kind {
        let help = did_you_mean(name, resources.iter().map(|row| row.kind.as_str()));
        resources.retain(|row| row.is_called(name));

        if resources.is_empty() {
            let help = help + "`karmap resources` lists the kinds that the code names";
            let place = "this revision's API calls".to_owned();
            return Err(Error::UnknownName { kind: "kind", name: name.to_owned(), place, help });
        }
    }

    for row in &mut resources {
        row.relations.retain(|relation| only.is_none_or(|component| component.name == relation.component));
        row.relations.retain(|relation| question.sync_mode.is_none_or(|mode| relation.serves(mode)));
    }
    resources.retain(|row| question.kind.is_some() || !row.relations.is_empty());
    resources.sort_by_key(|row| !checkout.profile().is_own_api_group(&row.group));
    Ok(Resources { resources, is_detailed: question.kind.is_some() })
}

fn all_kinds(profile: &Profile, parts: &[Part<Facts>]) -> Vec<KindRow> {
    let mut by_resource: BTreeMap<_, (Option<&String>, Vec<KindRelation>)> = BTreeMap::new();
    for part in parts {
        let owner = owner_name(profile, part);
        for Dealing { resource, action, server, at } in dealings(&part.found) {
            let (kind, relations) = by_resource.entry((&resource.group, &resource.name)).or_default();
            *kind = kind.or(resource.kind.as_ref());
            relations.push(KindRelation {
                relation: action,
                component: part.component.clone(),
                controller: part.controller.clone(),
                sync_mode: part.found.sync_mode.as_ref().map(|mode| mode.name.clone()),
                server,
                at: at.clone(),
                owner: owner.clone(),
            });
        }
    }

    let rows = by_resource.into_iter().map(|((group, plural), (kind, relations))| KindRow {
        group: group.clone(),
        kind: kind.unwrap_or(plural).clone(),
        plural: plural.clone(),
        servers: relations.iter().filter_map(|relation| relation.server).collect(),
        created_by_users: relations.iter().all(|relation| relation.relation != Action::Creates),
        relations: relations.into_iter().sorted_by_key(|relation| relation.relation).collect(),
    });
    rows.collect()
}

/// Something that a part of a component does with a kind.
struct Dealing<'f> {
    resource: &'f Resource,
    action: Action,
    server: Option<Server>,
    at: &'f Citation,
}

/// The first place of each.
fn dealings(facts: &Facts) -> Vec<Dealing<'_>> {
    let mut all = Vec::new();
    for watch in &facts.watches {
        let action = if watch.relation == Relation::Reconciles { Action::Reconciles } else { Action::Watches };
        let feeds = watch.feeds.iter();
        all.extend(feeds.map(|feed| Dealing { resource: &feed.resource, action, server: feed.server, at: &feed.at }));
    }
    for call @ ApiCallFact { resource, server, at, .. } in &facts.api_calls {
        all.extend(write_action(call).map(|action| Dealing { resource, action, server: *server, at }));
    }

    all.retain(|dealing| !dealing.resource.is_any());
    all.sort_by_key(|Dealing { resource, action, server, at }| (&resource.kind, *action, *server, *at));
    all.into_iter().unique_by(|one| (&one.resource.group, &one.resource.name, one.action, one.server)).collect()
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
    fn serves(&self, mode: &str) -> bool {
        self.sync_mode.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(mode))
    }
}

impl KindRow {
    fn is_called(&self, asked: &str) -> bool {
        let mut spellings =
            [&self.plural, &self.kind].into_iter().flat_map(|name| [name.clone(), format!("{name}.{}", self.group)]);
        spellings.any(|spelling| spelling.eq_ignore_ascii_case(asked))
    }

    fn owners(&self, action: Action) -> String {
        if action == Action::Creates && self.created_by_users {
            return "users".to_owned();
        }
        let relations = self.relations.iter().filter(|relation| relation.relation == action);
        relations.map(|relation| &relation.owner).unique().join(", ")
    }

    fn cells(&self) -> Vec<Cell> {
        let texts = [self.name(), self.servers.iter().join(", ")].into_iter();
        texts.chain(Action::ALL.map(|action| self.owners(action))).map(Cell::Text).collect()
    }

    fn describe(&self, document: &mut Document) {
        let origin = if self.created_by_users { " No code creates it by name, so users do." } else { "" };
        document.title(self.name());
        document.graph(self.graph());
        document.text(format!("Lives on: {}.{origin}", self.servers.iter().join(", ")));

        for relations in self.relations.chunk_by(|a, b| a.relation == b.relation) {
            document.heading(relations[0].relation.heading());
            document.places(relations.iter().map(|relation| (&relation.at, self.label(relation))));
        }
    }

    /// The server is named only for a kind that lives on several.
    fn label(&self, relation: &KindRelation) -> String {
        match relation.server.filter(|_| self.servers.len() > 1) {
            Some(server) => format!("{} on the {server} server", relation.owner),
            None => relation.owner.clone(),
        }
    }

    /// Those who write it lead to it, and it leads to those who react.
    fn graph(&self) -> Graph {
        let (mut graph, kind) = (Graph::new(self.name()), NodeKind::Resource.node(&self.kind));
        graph.path([kind.clone()]);
        for relation in &self.relations {
            let owner =
                |kind: NodeKind| kind.node(&relation.owner).with([relation.relation.word()]).at(relation.at.clone());
            graph.path(match relation.relation {
                Action::Reconciles | Action::Watches => [kind.clone(), owner(NodeKind::Controller)],
                _ => [owner(NodeKind::Input), kind.clone()],
            });
        }
        graph
    }

    fn name(&self) -> String {
        format!("`{}`{}", self.kind, if self.group.is_empty() { String::new() } else { format!(" (`{}`)", self.group) })
    }
}

impl Report for Resources {
    fn describe(&self, document: &mut Document) {
        if self.is_detailed {
            return self.resources.iter().for_each(|row| row.describe(document));
        }

        document.title("Who manages each kind");
        document.text(
            "A name without a component is a controller of the controller-manager. Calls whose kind is chosen at run time \
             are left out.",
        );

        let header = [&["Kind", "Lives on"][..], &Action::ALL.map(Action::heading)].concat();
        document.records(&header, self.resources.iter().map(KindRow::cells));
        self.resources.iter().for_each(|row| document.graph(row.graph()));
    }
}
