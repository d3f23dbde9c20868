//! The field indexes of controller-runtime's cache that code registers or lists by.

use serde::{Deserialize, Serialize};

use super::{Requirement, Requirements};
use crate::model::controller::run::Run;
use crate::model::controller::watch::KindType;
use crate::program::{At, Machine, Value};
use crate::source::{Citation, Unresolved};

const REGISTER: &str = "IndexField";

#[derive(Serialize, Deserialize)]
pub struct IndexFact {
    pub action: IndexAction,
    /// `None` when it is not known.
    pub field: Option<String>,
    /// The constant that names the field.
    pub constant: Option<String>,
    /// With what its controller needs.
    pub conditions: Requirements,
    pub at: Citation,
    /// The last places in the controller's own code on the ways to it.
    pub own_places: Vec<Citation>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum IndexAction {
    /// For the Go type with this name, if that is known.
    Registers(Option<String>),
    Queries,
}

impl IndexFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut all = Vec::new();
        for call in &run.record.library_calls {
            match call.term.name {
                REGISTER => {
                    let kind = KindType::of(run.machine, call.term.arg(1)).map(|kind| kind.name.to_owned());
                    all.push(Self::new(run, call.at(), call.term.arg(2), IndexAction::Registers(kind)));
                }
                "List" => {
                    // A typed client's `List` takes two arguments, and selects on the server.
                    let options = call.term.args.unwrap_or_default().iter().skip(2);
                    let fields = options.flat_map(|option| selected_fields(run.machine, *option));
                    let fields = fields.flat_map(|field| field.alternatives(run.machine.arena));

                    let given = fields.filter(|field| !field.is_nil());
                    all.extend(given.map(|field| Self::new(run, call.at(), field, IndexAction::Queries)));
                }
                _ => {}
            }
        }
        all
    }

    fn new<'a>(run: &Run<'_, 'a>, at: At<'a>, field: Value<'a>, action: IndexAction) -> Self {
        Self {
            action,
            field: field.as_str().map(str::to_owned),
            constant: field.as_text().and_then(|text| Some(text.constant?.name().to_owned())),
            conditions: Requirement::all(&run.conditions.at(at.context) | &run.requirements()),
            at: at.site.cite(),
            own_places: run.own_places_leading_to(at).iter().map(|place| place.site.cite()).collect(),
        }
    }

    /// In the controller's own code, if any of that leads to it.
    pub fn own_place(&self) -> &Citation {
        self.own_places.first().unwrap_or(&self.at)
    }
}

pub(super) fn unknown_registration(run: &Run) -> Option<Unresolved> {
    let mut calls = run.record.library_calls.iter().map(|call| call.term);
    let site = calls.find(|term| term.name == REGISTER && term.arg(2).as_str().is_none())?.site;
    Some(Unresolved::new(site.cite(), "which index is registered here is not known"))
}

fn selected_fields<'a>(machine: &Machine<'a>, option: Value<'a>) -> Vec<Value<'a>> {
    let content = machine.pointee(option);
    if let Some(selector) = content.field("FieldSelector").or(content.field("Selector")).and_then(Value::term) {
        return Vec::from_iter((selector.name == "OneTermEqualSelector").then(|| selector.arg(0)));
    }
    match machine.names.type_name(option.ty) {
        Some((_, "MatchingFields")) => machine.items(option).iter().filter_map(|entry| entry.key.copied()).collect(),
        _ => Vec::new(),
    }
}
