//! Who manages each kind?

mod describe;
mod relations;
mod serving;

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use crate::model::Checkout;
use crate::model::api::Resource;
use crate::model::facts::Facts;
use crate::model::facts::details::{OwnLine, OwnLines};
use crate::model::install::Server;
use crate::model::survey::{Part, Survey};
use crate::wording::did_you_mean;
use relations::{Action, KindRelation};
use serving::{Declarations, Serving};

#[derive(Serialize, JsonSchema)]
pub struct Resources {
    pub resources: Vec<KindRow>,
    /// Whether one kind was asked about, which is then shown with its places.
    #[serde(skip)]
    is_detailed: bool,
    /// Its short name.
    #[serde(skip)]
    main_component: String,
}

#[derive(Serialize, JsonSchema)]
pub struct KindRow {
    pub group: String,
    pub kind: String,
    #[serde(skip)]
    resource: Resource,
    pub servers: BTreeSet<Server>,
    /// No component's code creates it by name.
    pub created_by_users: bool,
    /// Only when one kind is asked about.
    #[serde(flatten)]
    pub serving: Option<Serving>,
    pub relations: Vec<KindRelation>,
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
    let survey = Survey::new(checkout.chosen(None)?);
    let mut resources = match question.kind {
        Some(name) => kinds_called(checkout, &survey, name)?,
        None => all_kinds(checkout, &survey),
    };

    for row in &mut resources {
        row.relations.retain(|relation| only.is_none_or(|component| component.name == relation.component));
        row.relations.retain(|relation| question.sync_mode.is_none_or(|mode| relation.serves(mode)));
    }
    resources.retain(|row| question.kind.is_some() || !row.relations.is_empty());
    resources.sort_by_key(|row| !checkout.profile().is_own_api_group(&row.group));

    let main_component = checkout.profile().short_name(&checkout.profile().main_name()).to_owned();
    Ok(Resources { resources, is_detailed: question.kind.is_some(), main_component })
}

/// With the first place of each relation.
fn all_kinds(checkout: &Checkout, survey: &Survey) -> Vec<KindRow> {
    let mut rows = relations::by_kind(checkout, &survey.facts(checkout), &[]);
    for row in &mut rows {
        row.relations.dedup_by(|later, first| later.differs_only_in_place(first));
    }
    rows
}

/// With every place, and with what serves and admits each. Several groups may have a kind of one name.
fn kinds_called(checkout: &Checkout, survey: &Survey, name: &str) -> Result<Vec<KindRow>, Error> {
    let (parts, declarations) = rayon::join(|| survey.facts_and(checkout, &OwnLines), || Declarations::read(checkout));
    let (parts, own_lines): (Vec<Part<Facts>>, Vec<Part<Vec<OwnLine>>>) = parts.into_iter().map(Part::unzip).unzip();
    checkout.note(parts.iter().flat_map(|part| part.found.gaps.iter().cloned()));

    let mut rows = relations::by_kind(checkout, &parts, &own_lines);
    for declared in declarations.kinds(&parts) {
        match rows.iter_mut().find(|row| row.resource.is_same_kind(&declared)) {
            Some(row) if row.resource.kind.is_none() => {
                *row = KindRow::new(declared, std::mem::take(&mut row.relations))
            }
            Some(_) => {}
            None => rows.push(KindRow::new(declared, Vec::new())),
        }
    }

    let (mut called, others): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.resource.is_called(name));
    if called.is_empty() {
        let help = did_you_mean(name, others.iter().map(|row| row.kind.as_str()))
            + "`karmap resources` lists the kinds that the code names";
        return Err(Error::unknown_without_history("kind", name, None, help));
    }

    for row in &mut called {
        row.serving = Some(declarations.serving(row, &parts));
    }
    Ok(called)
}

impl KindRow {
    fn new(resource: Resource, relations: Vec<KindRelation>) -> Self {
        Self {
            group: resource.group.clone(),
            kind: resource.kind.as_ref().unwrap_or(&resource.name).clone(),
            resource,
            servers: relations.iter().filter_map(|relation| relation.server).collect(),
            created_by_users: relations.iter().all(|relation| relation.relation != Action::Creates),
            serving: None,
            relations: relations.into_iter().sorted_by_key(|relation| relation.relation).collect(),
        }
    }
}
