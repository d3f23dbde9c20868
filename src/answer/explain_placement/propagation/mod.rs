//! Does a workload get a binding at all, and from which policy?

mod rows;
mod sentences;

use itertools::Itertools;

use super::PlacementRequest;
use crate::answer::Error;
use crate::answer::explanation::{Basis, choose, only, workloads_running};
use crate::karmada::mirror::Table;
use crate::karmada::placement::policy::Policy;
use crate::karmada::propagation::Detector;
use crate::karmada::propagation::template::{ResourceTemplate, TemplateObject};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::supplied::{InputLine, SuppliedFile, objects};
pub use rows::PropagationRow;
pub use sentences::policy_name;

/// Each is put to every policy.
const TEMPLATE_LIMIT: usize = 100;

/// The policy that is named, or else the only one.
pub fn asked_policy<'s>(policies: &'s [Policy], name: Option<&str>) -> Result<Option<&'s Policy>, Error> {
    let Some(name) = name else { return Ok(policies.iter().exactly_one().ok()) };
    let named = policies.iter().filter(|policy| name == policy.name() || name == policy.key()).collect_vec();
    if named.is_empty() {
        return Err(choose(
            format!("no supplied policy is named {name:?}"),
            "--name",
            policies.iter().map(Policy::key),
        ));
    }

    // A ClusterPropagationPolicy's key is its name alone.
    match named.iter().filter(|policy| policy.key() == name).exactly_one() {
        Ok(exact) => Ok(Some(exact)),
        Err(_) => only(named, "policy", "--name", |policy| policy.key()).map(Some),
    }
}

/// Karmada's own objects may share the file, and count only if it has nothing else.
pub fn workloads(checkout: &Checkout, input: &SuppliedFile) -> Result<Vec<TemplateObject>, Error> {
    let is_own = |object: &TemplateObject| {
        object.api_version.split_once('/').is_some_and(|(group, _)| checkout.profile().is_own_api_group(group))
    };
    let (own, others): (Vec<_>, Vec<_>) = objects::read(input)?.into_iter().partition(is_own);

    let mut objects = if others.is_empty() { own } else { others };
    objects.sort_by_key(|object| object.at.line);
    Ok(objects)
}

/// The workloads, or else what each selector describes: of the policy that is asked about, or of them all.
pub fn templates<'s>(
    workloads: &'s [TemplateObject],
    policies: &'s [Policy],
    asked: Option<&'s Policy>,
) -> Result<Vec<ResourceTemplate<'s>>, Error> {
    let selecting = asked.map_or(policies, std::slice::from_ref).iter().filter(|_| workloads.is_empty());
    let described = selecting.flat_map(|policy| {
        policy.spec.resource_selectors.iter().map(move |selector| ResourceTemplate::of_selector(policy, selector))
    });
    let all = workloads.iter().map(ResourceTemplate::of_object).chain(described);
    let all = all.unique_by(|one| (one.api_version, one.kind, one.namespace_name(), one.name.ok_or(one.at)));

    match all.take(TEMPLATE_LIMIT + 1).collect_vec() {
        all if all.is_empty() => Err(Error::Choice {
            problem: "the policy has no `spec.resourceSelectors`, without which an API server refuses it".to_owned(),
            help: "give the whole policy, or the workload with --workload".to_owned(),
        }),
        all if all.len() > TEMPLATE_LIMIT => Err(Error::Choice {
            problem: format!("the question is about more than {TEMPLATE_LIMIT} workloads"),
            help: "give those that matter with --workload, or one policy with --name".to_owned(),
        }),
        all => Ok(all),
    }
}

pub fn detector<'c>(
    checkout: &'c Checkout<'c>,
    request: &PlacementRequest,
    table: &Table,
    basis: &mut Basis,
) -> Result<Detector<'c>, Error> {
    let manager = checkout.main_component()?;
    let arguments = request.manifest.map(|input| arguments_of(manager, input)).transpose()?;

    let detector = Detector::read(checkout, table, manager, &arguments.unwrap_or_default());
    detector.code.all().into_iter().for_each(|code| basis.consult(checkout, code));
    Ok(detector)
}

fn arguments_of(manager: &Component, input: &SuppliedFile) -> Result<Vec<Word<InputLine>>, Error> {
    let found = workloads_running(input, manager)?;
    let containers = found.workloads.iter().flat_map(|workload| &workload.containers);
    let mut running = containers.filter_map(|container| manager.profile.component_run_by(container));

    let arguments = running.find(|(name, _)| *name == manager.name).map(|(_, arguments)| arguments.to_vec());
    arguments.ok_or_else(|| Error::NoContainer {
        file: input.name().to_owned(),
        wanted: manager.name.clone(),
        found: found.other_containers.iter().map(|container| format!("`{}`", container.name)).join(", "),
    })
}
