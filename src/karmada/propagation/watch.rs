//! Whether the detector looks at a resource template at all.

use regex::Regex;

use super::Detector;
use super::code::is_reserved;
use super::skipped::{SkipList, SkippedApi};
use super::step::{DetectorCause, DetectorStage, DetectorStep};
use super::template::{ResourceTemplate, TemplateNamespace};
use crate::karmada::layout::RESERVED_NAMESPACES;
use crate::karmada::mirror::{Behaviour, Mirror};

/// The label by which a controller of Karmada's takes an object for itself.
const CLAIMED_BY: &str = "resourcetemplate.karmada.io/claimed-by";

impl Detector<'_> {
    pub(super) fn api<'s>(&self, template: &ResourceTemplate<'s>) -> DetectorStep<'s> {
        let (stage, code, list) = (DetectorStage::Api, &self.code.discovery, &self.skipped.apis);
        let covers = |api: &SkippedApi| api.covers(template.api_version, template.kind);
        let built_in = &self.skipped.built_in_apis;

        let is_listed =
            |entry: &str| self.code.api_syntax.is_known().then(|| SkippedApi::listed_in(entry).iter().any(covers));
        if !code.is_known() {
            stage.finds(DetectorCause::NotModelled, code.change_at())
        } else if let Some((_, at)) = built_in.iter().find(|(api, _)| api.as_ref().is_some_and(covers)) {
            stage.finds(DetectorCause::ApiAlwaysSkipped, at.clone())
        } else if let Some(step) = listed(stage, list, code, is_listed) {
            step
        } else if let Some((_, at)) = built_in.iter().find(|(api, _)| api.is_none()) {
            stage.finds(DetectorCause::NotModelled, at.clone())
        } else {
            stage.finds(DetectorCause::ApiWatched, code.at.clone())
        }
    }

    /// `None` for an object that is in no namespace.
    pub(super) fn namespace<'s>(&self, template: &ResourceTemplate<'s>) -> Option<DetectorStep<'s>> {
        let (stage, code) = (DetectorStage::Namespace, &self.code.filter);
        let at = code.cite(&[RESERVED_NAMESPACES.1]);

        let name = match template.namespace {
            _ if !code.is_known() => return Some(stage.finds(DetectorCause::NotModelled, code.change_at())),
            TemplateNamespace::None => return None,
            TemplateNamespace::Unknown => return Some(stage.finds(DetectorCause::NamespaceNotKnown, at)),
            TemplateNamespace::Named(name) => name,
        };
        let is_listed = |entry: &str| match code.does(Behaviour::SkipsByPattern) {
            true => Regex::new(&format!("^{entry}$")).ok().map(|pattern| pattern.is_match(name)),
            false => Some(entry == name),
        };

        Some(match (is_reserved(self.checkout, name), listed(stage, &self.skipped.namespaces, code, is_listed)) {
            (Some(true), _) => stage.finds(DetectorCause::Reserved(name), at),
            (_, Some(step)) => step,
            (Some(false), None) => stage.finds(DetectorCause::NamespaceWatched(name), at),
            (None, None) => stage.finds(DetectorCause::NotModelled, at),
        })
    }

    /// `None` unless it is one of the few objects that are singled out.
    pub(super) fn object<'s>(&self, template: &ResourceTemplate<'s>) -> Option<DetectorStep<'s>> {
        let (stage, filter, choice) = (DetectorStage::Object, &self.code.filter, &self.code.choice);
        let object = template.object();

        if filter.does(Behaviour::SkipsTokenSecrets) && (template.api_version, template.kind) == ("v1", "Secret") {
            let at = filter.cite(&["SecretTypeServiceAccountToken"]);
            match object.map(|object| object.r#type.as_deref()) {
                Some(Some("kubernetes.io/service-account-token")) => {
                    return Some(stage.finds(DetectorCause::TokenSecret, at));
                }
                None => return Some(stage.finds(DetectorCause::MayBeTokenSecret, at)),
                Some(_) => {}
            }
        }

        let own = (Some("kube-system"), "ConfigMap", Some("extension-apiserver-authentication"));
        if filter.does(Behaviour::SkipsAuthenticationConfig)
            && (template.namespace_name(), template.kind, template.name) == own
        {
            return Some(stage.finds(DetectorCause::AuthenticationConfig, filter.cite(&["Kind"])));
        }

        let owner = object?.metadata.labels.get(CLAIMED_BY).filter(|owner| !owner.is_empty())?;
        let at = choice.cite(&["ResourceTemplateClaimedByLabel"]);
        choice
            .does(Behaviour::HonoursControllerClaims)
            .then(|| stage.finds(DetectorCause::ClaimedByController(owner), at))
    }
}

/// `None` if surely no entry covers the template. `covers` gives `None` for an entry that it cannot read.
fn listed<'s>(
    stage: DetectorStage,
    list: &SkipList,
    code: &Mirror,
    covers: impl Fn(&str) -> Option<bool>,
) -> Option<DetectorStep<'s>> {
    let (flag, entries) = (list.flag, list.entries.as_deref());
    let cause = match entries.unwrap_or_default().iter().find(|entry| covers(entry) == Some(true)) {
        Some(entry) => DetectorCause::Listed { flag, entry: entry.clone(), is_default: list.input.is_none() },
        None if entries.is_some_and(|entries| entries.iter().all(|entry| covers(entry).is_some())) => return None,
        None => DetectorCause::FlagNotKnown(flag),
    };
    Some(DetectorStep { input: list.input.clone(), ..stage.finds(cause, list.at.clone().unwrap_or(code.at.clone())) })
}
