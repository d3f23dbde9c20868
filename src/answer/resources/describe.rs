//! The table of kinds, and one kind with its places.

use itertools::Itertools;

use super::relations::{Action, KindRelation};
use super::serving::{Admission, KindServer, Serving};
use super::{KindRow, Resources};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::graph::{Graph, NodeKind};
use crate::wording::and_list;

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

impl KindRow {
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
        document.title(self.name());
        document.text(self.summary());
        document.summary(Action::ALL.map(|action| (action.heading(), self.owners(action))));
        document.graph(self.graph());
        self.serving.iter().for_each(|serving| serving.describe(document));

        for relations in self.relations.chunk_by(|a, b| a.relation == b.relation) {
            document.heading(relations[0].relation.heading());
            document.places(relations.iter().map(|relation| (&relation.at, self.label(relation))));
        }
    }

    fn summary(&self) -> String {
        let home = match self.servers.iter().join(", ") {
            servers if !servers.is_empty() => format!("Lives on: {servers}."),
            _ if self.relations.is_empty() => "No component was found to watch or write it by name.".to_owned(),
            _ => "Which server it lives on is not known.".to_owned(),
        };

        let is_users = self.created_by_users && !self.relations.is_empty();
        let is_foreign = self.serving.as_ref().is_some_and(|serving| serving.served_by.is_empty());
        let origin = is_users.then_some("No code creates it by name, so users do.");
        let server = is_foreign.then_some("No CRD or aggregated API of this checkout was found to serve it.");
        [&*home].into_iter().chain(origin).chain(server).join(" ")
    }

    /// The server is named only for a kind that lives on several.
    fn label(&self, relation: &KindRelation) -> String {
        let server =
            relation.server.filter(|_| self.servers.len() > 1).map(|server| format!(" on the {server} server"));
        let call = relation.through.as_ref().map(|call| format!(", through {}", call.at));
        format!("{}{}{}", relation.owner, server.unwrap_or_default(), call.unwrap_or_default())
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

        for admission in self.serving.iter().flat_map(|serving| &serving.admitted_by) {
            let webhook = NodeKind::Code.node(&admission.path).with(&admission.operations).at(admission.at.clone());
            graph.path([kind.clone(), webhook]);
        }
        graph
    }

    fn name(&self) -> String {
        format!("`{}`{}", self.kind, if self.group.is_empty() { String::new() } else { format!(" (`{}`)", self.group) })
    }
}

impl Serving {
    fn describe(&self, document: &mut Document) {
        if !self.types.is_empty() {
            document.heading("Go types");
            document.places(self.types.iter().map(|one| (&one.at, one.version.as_deref().unwrap_or("internal"))));
        }
        if !self.served_by.is_empty() {
            document.heading("Served by");
            document.places(self.served_by.iter().map(|server| (&server.at, server.label())));
        }
        if !self.admitted_by.is_empty() {
            document.heading("Admitted by");
            document.places(self.admitted_by.iter().map(|admission| (&admission.at, admission.label())));
        }
    }
}

impl KindServer {
    fn label(&self) -> String {
        match &self.component {
            Some(component) => format!("{component}, as `{}`", self.resource),
            None => "a CRD".to_owned(),
        }
    }
}

impl Admission {
    fn label(&self) -> String {
        let verb = if self.mutates { "mutates" } else { "validates" };
        let selected = if self.is_selective { ", for the objects that it selects" } else { "" };
        let fault = if self.component.is_some() { "" } else { "; nothing was found to serve this path" };
        format!("`{}` {verb} on {}{selected}{fault}", self.path, and_list(&self.operations))
    }
}

impl Report for Resources {
    fn describe(&self, document: &mut Document) {
        if self.is_detailed {
            return self.resources.iter().for_each(|row| row.describe(document));
        }

        document.title("Who manages each kind");
        document.text(format!(
            "A name without a component is a controller of the {}. Calls whose kind is chosen at run time are left out.",
            self.main_component
        ));

        let header = [&["Kind", "Lives on"][..], &Action::ALL.map(Action::heading)].concat();
        document.records(&header, self.resources.iter().map(KindRow::cells));
        self.resources.iter().for_each(|row| document.graph(row.graph()));
    }
}
