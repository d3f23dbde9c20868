//! Who manages each kind?

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Cell, Document};
use super::graph::{Graph, Kind};
use super::rbac::lost_row;
use super::{Error, Report};
use crate::karmada::PROFILE;
use crate::model::Checkout;
use crate::model::api::{Purpose, Resource};
use crate::model::controller::run::Run;
use crate::model::controller::watch;
use crate::model::install::{Objects, Server};
use crate::model::survey::{Gathered, Survey};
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
    pub servers: BTreeSet<Server>,
    /// No component's code creates it by name.
    pub created_by_users: bool,
    pub relations: Vec<Relation>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Relation {
    pub relation: Verb,
    pub component: String,
    /// Null for code outside any controller, such as the scheduler's.
    pub controller: Option<String>,
    pub sync_mode: Option<String>,
    pub server: Option<Server>,
    pub at: Citation,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Reconciles,
    Watches,
    Creates,
    Updates,
    WritesStatus,
    Deletes,
}

impl Verb {
    const ALL: [Self; 6] =
        [Self::Reconciles, Self::Watches, Self::Creates, Self::Updates, Self::WritesStatus, Self::Deletes];

    fn word(self) -> String {
        self.heading().trim_end_matches(" by").to_lowercase()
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

pub struct Question<'q> {
    pub kind: Option<&'q str>,
    pub component: Option<&'q str>,
    /// Leaves out the controllers that serve only clusters of another mode.
    pub sync_mode: Option<&'q str>,
}

pub fn answer(checkout: &Checkout, question: &Question) -> Result<Resources, Error> {
    let only = question.component.map(|name| checkout.component(name)).transpose()?;
    // Whether any code creates a kind is a question about all components.
    let parts = Survey::of(checkout.chosen(None)?).gather::<Vec<(Resource, Relation)>>(checkout);
    let mut by_resource: BTreeMap<_, (Option<String>, Vec<Relation>)> = BTreeMap::new();
    for (resource, relation) in parts.into_iter().flat_map(|part| part.found) {
        if let Some(gap) = lost_row(&resource, &relation.at) {
            checkout.note([gap]);
            continue;
        }
        let (kind, relations) = by_resource.entry((resource.group, resource.name)).or_default();
        *kind = kind.take().or(resource.kind);
        relations.push(relation);
    }
    let known = by_resource.iter().map(|((_, name), (kind, _))| kind.as_ref().unwrap_or(name).clone()).collect_vec();
    let is_asked = |group: &str, name: &str, kind: &str| {
        let spellings = [name.to_owned(), kind.to_owned(), format!("{name}.{group}"), format!("{kind}.{group}")];
        question.kind.is_none_or(|asked| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(asked)))
    };
    let is_shown = |relation: &Relation| {
        let is_other_mode = relation
            .sync_mode
            .as_ref()
            .zip(question.sync_mode)
            .is_some_and(|(own, asked)| !own.eq_ignore_ascii_case(asked));
        !is_other_mode && only.is_none_or(|component| component.name == relation.component)
    };
    let mut resources = Vec::new();
    for (((group, name), (_, relations)), kind) in by_resource.into_iter().zip(known.clone()) {
        if is_asked(&group, &name, &kind) {
            let servers = relations.iter().filter_map(|relation| relation.server).collect();
            let created_by_users = relations.iter().all(|relation| relation.relation != Verb::Creates);
            let relations =
                relations.into_iter().filter(is_shown).sorted_by_key(|relation| relation.relation).collect();
            resources.push(KindRow { group, kind, servers, created_by_users, relations });
        }
    }
    if let (Some(name), true) = (question.kind, resources.is_empty()) {
        let help = did_you_mean(name, known.iter().map(String::as_str))
            + "`karmap resources` lists the kinds that the code names";
        return Err(Error::UnknownName {
            kind: "kind",
            name: name.to_owned(),
            place: "this revision's API calls".to_owned(),
            help,
        });
    }
    resources.retain(|row| question.kind.is_some() || !row.relations.is_empty());
    resources.sort_by_key(|row| !row.group.ends_with("karmada.io"));
    Ok(Resources { resources, is_detailed: question.kind.is_some() })
}

impl Gathered for Vec<(Resource, Relation)> {
    fn of(run: &mut Run) -> Self {
        relations(run)
    }
}

/// The first place of each relation that one part of a component has to a kind.
fn relations(run: &mut Run) -> Vec<(Resource, Relation)> {
    let sync_mode = run.sync_mode().map(|mode| mode.name);
    let primary = run
        .reconcilers
        .iter()
        .flat_map(|reconciler| &reconciler.watches)
        .filter(|watch| watch.relation == watch::Relation::Reconciles);
    let primary = primary.map(|watch| watch.at.site).collect_vec();
    let (controller, mut found) = (Some(run.controller.name.to_owned()).filter(|name| !name.is_empty()), Vec::new());
    for call in run.api_calls().into_iter().filter(|call| !call.resource.is_any() || call.resource.unread.is_some()) {
        let relation = match (call.purpose, call.verb, call.resource.subresource.as_deref()) {
            (Purpose::Informer, "watch", _) if primary.contains(&call.at.site) => Verb::Reconciles,
            // The command builds some controllers' watches itself, and those are the controllers' own.
            (Purpose::Informer, "watch", _)
                if controller.is_none() && run.manager.is_some() && run.sets_up_a_watch(call.at) =>
            {
                continue;
            }
            (Purpose::Informer | Purpose::Direct, "watch", _) => Verb::Watches,
            (Purpose::Direct, "update" | "patch", Some("status")) => Verb::WritesStatus,
            (Purpose::Direct | Purpose::IfAbsent, "create", None) => Verb::Creates,
            (Purpose::Direct, "update" | "patch", _) => Verb::Updates,
            (Purpose::Direct, "delete" | "deletecollection", _) => Verb::Deletes,
            _ => continue,
        };
        let (component, at) = (run.component.name.clone(), call.at.site.cite());
        found.push((
            Resource { objects: Objects::default(), ..call.resource.within(None) },
            Relation {
                relation,
                component,
                controller: controller.clone(),
                sync_mode: sync_mode.clone(),
                server: call.server,
                at,
            },
        ));
    }
    found.sort();
    found.dedup_by(|a, b| {
        a.0.unread == b.0.unread
            && (&a.0.group, &a.0.name, a.1.relation, a.1.server) == (&b.0.group, &b.0.name, b.1.relation, b.1.server)
    });
    found
}

impl Relation {
    /// `name`, `agent/name (Pull)` or `scheduler`.
    fn owner(&self) -> String {
        let component = (self.component != PROFILE.main_name() || self.controller.is_none())
            .then(|| self.component.trim_start_matches("karmada-"));
        let mode = self.sync_mode.as_ref().map(|mode| format!(" ({mode})")).unwrap_or_default();
        format!("`{}`{mode}", component.into_iter().chain(self.controller.as_deref()).join("/"))
    }
}

impl KindRow {
    fn owners(&self, verb: Verb) -> String {
        let owners = self.relations.iter().filter(|relation| relation.relation == verb).map(Relation::owner).unique();
        if verb == Verb::Creates && self.created_by_users {
            "users".to_owned()
        } else {
            owners.collect_vec().join(", ")
        }
    }

    /// Those who write it lead to it, and it leads to those who react.
    fn graph(&self) -> Graph {
        let (mut graph, kind) = (Graph::new(self.name()), Kind::Resource.node(&self.kind));
        graph.path([kind.clone()]);
        for relation in &self.relations {
            let owner =
                |kind: Kind| kind.node(relation.owner()).with([relation.relation.word()]).at(relation.at.clone());
            graph.path(match relation.relation {
                Verb::Reconciles | Verb::Watches => [kind.clone(), owner(Kind::Controller)],
                _ => [owner(Kind::Input), kind.clone()],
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
        let servers = |row: &KindRow| row.servers.iter().join(", ");
        if !self.is_detailed {
            document.title("Who manages each kind");
            document.text("A name without a component is a controller of the controller-manager. Calls whose kind is chosen at run time are left out.");
            let cells = |row: &KindRow| {
                [row.name(), servers(row)]
                    .into_iter()
                    .chain(Verb::ALL.map(|verb| row.owners(verb)))
                    .map(Cell::Text)
                    .collect_vec()
            };
            document.records(
                &[&["Kind", "Lives on"][..], &Verb::ALL.map(Verb::heading)].concat(),
                self.resources.iter().map(cells),
            );
            return self.resources.iter().for_each(|row| document.graph(row.graph()));
        }
        for row in &self.resources {
            document.title(row.name());
            document.graph(row.graph());
            document.text(format!(
                "Lives on: {}.{}",
                servers(row),
                if row.created_by_users { " No code creates it by name, so users do." } else { "" }
            ));
            for relations in row.relations.chunk_by(|a, b| a.relation == b.relation) {
                document.heading(relations[0].relation.heading());
                let server = |relation: &Relation| {
                    relation
                        .server
                        .filter(|_| row.servers.len() > 1)
                        .map(|server| format!(" on the {server} server"))
                        .unwrap_or_default()
                };
                document.places(relations.iter().map(|relation| (&relation.at, relation.owner() + &server(relation))));
            }
        }
    }
}
