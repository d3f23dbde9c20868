//! What does each controller read and write?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::graph::{Graph, NodeKind};
use super::{Error, Report, controllers};
use crate::model::Checkout;
use crate::model::facts::{EffectFact, EffectSubject, EffectTarget, FactKind, Facts};
use crate::model::schema::ObjectAccess;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct EffectListing {
    pub effects: Vec<EffectRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct EffectRow {
    pub component: String,
    pub controller: Option<String>,
    pub group: String,
    pub kind: String,
    pub what: EffectTarget,
    pub name: String,
    pub access: ObjectAccess,
    pub at: Citation,
    pub from: Vec<String>,
}

pub struct EffectsQuestion<'q> {
    pub component: Option<&'q str>,
    pub controller: Option<&'q str>,
    pub kind: Option<&'q str>,
}

pub fn answer(checkout: &Checkout, question: &EffectsQuestion) -> Result<EffectListing, Error> {
    let survey = Survey { controller: question.controller, ..Survey::new(checkout.chosen(question.component)?) };
    let parts = survey.facts(checkout);
    let mut effects = Vec::new();
    for part in &parts {
        checkout.note(part.found.blind_spot(FactKind::Effect).cloned());
        for e in &part.found.effects {
            effects.push(EffectRow {
                component: part.component.clone(),
                controller: part.controller.clone(),
                group: e.subject.kind.group.clone(),
                kind: e.subject.kind.name.clone(),
                what: e.subject.what,
                name: e.subject.name.clone(),
                access: e.access,
                at: e.at.clone(),
                from: e.copied_from.iter().map(|s| format!("{}.{}", s.kind, s.name)).collect(),
            });
        }
    }
    Ok(EffectListing { effects })
}

impl Report for EffectListing {
    fn describe(&self, document: &mut Document) {}
}
