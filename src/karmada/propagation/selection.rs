//! Which policies select a resource template, and how they rank.

use std::cmp::Reverse;

use super::template::{KnownFrom, ResourceTemplate, TemplateNamespace};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::affinity::Mismatch;
use crate::karmada::placement::policy::{Policy, PolicySelector};

/// How closely a selector names an object. Karmada calls this its implicit priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Specificity {
    Kind,
    Labels,
    Name,
}

/// Why a policy, or one of its selectors, does not select the template.
#[derive(Clone)]
pub enum SelectorMiss {
    BeingDeleted,
    /// The policy is in this namespace, and reaches no further.
    PolicyNamespace(String),
    NoSelectorOfKind,
    ApiVersion(String),
    Namespace(String),
    Name(String),
    Labels(Vec<Mismatch>),
}

/// How one policy stands to one template.
pub struct PolicyFit<'s> {
    pub policy: &'s Policy,
    /// The best of the selectors that surely match.
    pub sure: Option<Specificity>,
    /// The best of those that may, which includes the sure ones.
    pub possible: Option<Specificity>,
    pub misses: Vec<SelectorMiss>,
}

/// The higher wins: a PropagationPolicy, then its `priority`, its selector, and the earlier name.
pub type Rank<'s> = (bool, i64, Specificity, Reverse<&'s str>);

impl<'s> PolicyFit<'s> {
    pub fn new(policy: &'s Policy, template: &ResourceTemplate, code: &Mirror) -> Self {
        let mut fit = Self { policy, sure: None, possible: None, misses: Vec::new() };
        let reach = reach(policy, template, code);

        for selector in policy.spec.resource_selectors.iter().filter(|selector| selector.kind == template.kind) {
            match reach.clone().and_then(|reaches| Ok((reaches, selects(selector, template)?))) {
                Ok((reaches, is_sure)) => {
                    fit.possible = fit.possible.max(Some(specificity(selector)));
                    fit.sure = fit.sure.max((reaches && is_sure).then_some(specificity(selector)));
                }
                Err(miss) => fit.misses.push(miss),
            }
        }

        if fit.possible.is_none() && fit.misses.is_empty() {
            fit.misses.push(SelectorMiss::NoSelectorOfKind);
        }
        fit
    }

    pub fn rank(&self, specificity: Specificity, code: &Mirror) -> Rank<'s> {
        let (priority, specificity) = match code.does(Behaviour::RanksByPriority) {
            true => (self.policy.spec.priority, specificity),
            false => (0, Specificity::Kind),
        };
        (self.policy.is_namespaced(), priority, specificity, Reverse(self.policy.name()))
    }
}

fn specificity(selector: &PolicySelector) -> Specificity {
    match (selector.name.is_empty(), &selector.label_selector) {
        (false, _) => Specificity::Name,
        (true, Some(_)) => Specificity::Labels,
        (true, None) => Specificity::Kind,
    }
}

/// Whether the policy is surely among those that are looked at for the template, and not only perhaps.
fn reach(policy: &Policy, template: &ResourceTemplate, code: &Mirror) -> Result<bool, SelectorMiss> {
    if code.does(Behaviour::SkipsDeleting) && policy.metadata.deletion_timestamp.is_some() {
        return Err(SelectorMiss::BeingDeleted);
    }

    let is_own = policy.spec.resource_selectors.iter().any(|selector| is_source(selector, template));
    match (policy.metadata.namespace.as_deref(), template.namespace) {
        _ if !policy.is_namespaced() => Ok(true),
        (Some(own), TemplateNamespace::Named(name)) if own == name => Ok(true),
        (own @ Some(_), TemplateNamespace::Named(_)) | (own, TemplateNamespace::None) => {
            Err(SelectorMiss::PolicyNamespace(own.unwrap_or("NAMESPACE").to_owned()))
        }
        // Files that name no namespace are applied to the same one.
        (None, TemplateNamespace::Unknown) => Ok(is_own || template.object().is_some()),
        _ => Ok(false),
    }
}

fn is_source(selector: &PolicySelector, template: &ResourceTemplate) -> bool {
    matches!(template.known_from, KnownFrom::Selector(source) if source == selector)
}

/// Whether it surely selects the template, and not only perhaps. With a name, its labels are not looked at.
fn selects(selector: &PolicySelector, template: &ResourceTemplate) -> Result<bool, SelectorMiss> {
    if selector.api_version != template.api_version {
        return Err(SelectorMiss::ApiVersion(selector.api_version.clone()));
    }

    let is_in_namespace = match template.namespace {
        _ if selector.namespace.is_empty() => true,
        TemplateNamespace::Unknown => false,
        TemplateNamespace::Named(name) if name == selector.namespace => true,
        _ => return Err(SelectorMiss::Namespace(selector.namespace.clone())),
    };

    let is_named = match (selector.name.as_str(), template.name, &selector.label_selector) {
        ("", _, None) => true,
        ("", _, Some(wanted)) => match template.object().map(|object| wanted.unmet_by(&object.metadata.labels)) {
            Some(unmet) if !unmet.is_empty() => return Err(SelectorMiss::Labels(unmet)),
            Some(_) => true,
            None if wanted.invalid().is_empty() => is_source(selector, template),
            None => return Err(SelectorMiss::Labels(wanted.invalid())),
        },
        (wanted, Some(name), _) if wanted != name => return Err(SelectorMiss::Name(wanted.to_owned())),
        (_, name, _) => name.is_some(),
    };
    Ok(is_in_namespace && is_named)
}
