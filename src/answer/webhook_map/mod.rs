//! What does changing an admission webhook touch?

mod choice;
mod configuration;

use itertools::Itertools;

use super::Error;
use super::graph::NodeKind;
use super::map::{Map, MapBuilder, MapKind, Maps, Role};
use crate::model::Checkout;
use crate::model::api::Resource;
use crate::model::facts::details::{HandlerFact, Handlers, Response};
use crate::model::facts::{FactKind, Facts, InputName, InputUse, WebhookFact};
use crate::model::process::component::Component;
use crate::model::survey::{Part, Survey};
use crate::wording::and_list;
use configuration::Callers;

/// One path that one component serves.
struct PathOfPart<'p> {
    component: &'p str,
    fact: &'p WebhookFact,
    /// `None` for one that is a library's, or was not followed.
    handler: Option<&'p HandlerFact>,
}

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let mut components = checkout.chosen(component)?;
    let (parts, callers) = rayon::join(
        || {
            components.retain(|component| Handlers::may_be_in(checkout, component));
            Survey::new(components).facts_and(checkout, &Handlers)
        },
        || Callers::read(checkout),
    );

    for (facts, _) in parts.iter().map(|part| &part.found) {
        checkout.note(facts.blind_spot(FactKind::Webhook).cloned());
        checkout.note(facts.gaps.iter().filter(|_| !facts.webhooks.is_empty()).cloned());
    }

    let served = parts.iter().flat_map(PathOfPart::all_in).collect_vec();
    let chosen = choice::choose(name, component, &served, &callers)?;
    let maps = chosen.into_iter().map(|path| path.map(checkout, &callers, is_full)).try_collect()?;
    Ok(Maps::new(MapKind::Webhook, maps, &[]))
}

impl<'p> PathOfPart<'p> {
    fn all_in(part: &'p Part<(Facts, Vec<HandlerFact>)>) -> impl Iterator<Item = Self> {
        let (facts, handlers) = &part.found;
        facts.webhooks.iter().map(|fact| Self {
            component: &part.component,
            fact,
            handler: handlers.iter().find(|handler| handler.path == fact.path),
        })
    }

    fn map(&self, checkout: &Checkout, callers: &Callers, is_full: bool) -> Result<Map, Error> {
        let (component, mut rows) = (checkout.component(self.component)?, MapBuilder::default());

        let purpose = match self.fact.mutates {
            Some(true) => ", which mutates",
            Some(false) => ", which validates",
            None => "",
        };
        rows.cite(Role::Registration, self.fact.at.clone(), format!("serves `{}`{purpose}", self.fact.path));
        callers.add_rows(&mut rows, self.fact);

        match self.handler {
            Some(handler) => {
                add_summary(&mut rows, self.fact.mutates, handler);
                add_handler(&mut rows, handler);
                add_code(&mut rows, handler, is_full);
                add_tests(&mut rows, checkout, component, handler);
            }
            None => rows.note("Its handler is a library's, or was not followed."),
        }
        Ok(rows.into_map(component, &self.fact.path))
    }
}

fn add_summary(rows: &mut MapBuilder, mutates: Option<bool>, handler: &HandlerFact) {
    let term = mutates.map_or("Handles", |mutates| if mutates { "Mutates" } else { "Validates" });
    rows.tell(term, and_list(handler.decodes.iter().map(|(resource, _)| kind_name(resource))));
    rows.tell_place("Code", &handler.entry.at);
}

fn add_handler(rows: &mut MapBuilder, handler: &HandlerFact) {
    for declared in handler.own_type.iter().chain([&handler.entry]) {
        rows.cite(Role::Handler, declared.at.clone(), format!("`{}`", declared.qualified_name()));
    }
    for (resource, at) in &handler.decodes {
        rows.cite(Role::Handler, at.clone(), format!("decodes {}", kind_name(resource)));
    }
    for (response, at) in handler.responses.iter().sorted_by_key(|(_, at)| at) {
        let label = if *response == Response::Denies { "denies the request" } else { "answers with a patch" };
        rows.cite(Role::Response, at.clone(), label);
    }

    for InputUse { input, at } in &handler.inputs {
        let role = if matches!(input, InputName::Gate(_)) { Role::Gate } else { Role::Flag };
        rows.cite(role, at.clone(), format!("depends on {input}"));
    }

    let calls = handler.api_calls.iter().into_group_map_by(|(_, resource, at)| (at, resource.path()));
    for ((at, resource), calls) in calls.into_iter().sorted() {
        let verbs = calls.iter().map(|(verb, ..)| verb).join(", ");
        rows.cite(Role::ApiCall, at.clone(), format!("{verbs} `{resource}`"));
        rows.leading_out.push(vec![NodeKind::Resource.node(resource).with([verbs]).at(at.clone())]);
    }
}

fn kind_name(resource: &Resource) -> &str {
    resource.kind.as_deref().unwrap_or(&resource.name)
}

fn add_code(rows: &mut MapBuilder, handler: &HandlerFact, is_full: bool) {
    rows.add_functions(Role::Code, &handler.own_functions, is_full);
    rows.add_functions(Role::Shared, &handler.called_functions, is_full);
    if is_full {
        rows.add_functions(Role::Reached, &handler.further_functions, true);
    }
}

fn add_tests(rows: &mut MapBuilder, checkout: &Checkout, component: &Component, handler: &HandlerFact) {
    let own = handler.own_functions.iter().map(|function| function.id.clone()).collect_vec();
    rows.add_unit_tests(checkout, &own, Role::UnitTest);

    let kinds = handler.decodes.iter().map(|(resource, _)| kind_name(resource).to_owned());
    rows.add_specs(checkout, component, &[], &kinds.chain([handler.entry.package.clone()]).collect_vec());
}
