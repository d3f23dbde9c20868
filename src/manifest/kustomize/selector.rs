//! The objects that the `target` of a patch, or the `select` of a replacement, means.

use regex::Regex;

use super::resource::{Kustomized, group_and_version};
use super::{Cited, refusal};
use crate::source::Unresolved;

const METADATA_SELECTORS: [(&str, &str); 2] = [("labelSelector", "labels"), ("annotationSelector", "annotations")];

pub struct ObjectSelector<'n> {
    written: &'n Cited,
    /// For the group, version, kind, name and namespace.
    patterns: Vec<NamePattern<'n>>,
}

enum NamePattern<'n> {
    Any,
    Exactly(&'n str),
    Like(Regex),
}

impl<'n> ObjectSelector<'n> {
    pub fn read(written: &'n Cited) -> Result<Self, Unresolved> {
        let keys = ["group", "version", "kind", "name", "namespace"];
        let patterns = keys.into_iter().map(|key| NamePattern::read(written.text(&[key]).unwrap_or_default()));
        let patterns = patterns.collect::<Option<_>>().ok_or_else(|| refusal(&written.at, "a pattern is not valid"))?;
        Ok(Self { written, patterns })
    }

    pub fn selects(&self, object: &Kustomized) -> bool {
        let [group, version, kind, name, namespace] = &self.patterns[..] else { return false };
        let (own_group, own_version) = group_and_version(&object.node);
        let meets = |(key, field): (&str, &str)| {
            let requirements = requirements(self.written.text(&[key]).unwrap_or_default());
            requirements.into_iter().all(|one| holds(one, &|label| object.node.text(&["metadata", field, label])))
        };

        kind.matches(object.node.kind().unwrap_or_default())
            && group.matches(own_group)
            && version.matches(own_version)
            && object.names().any(|own| name.matches(&own.name))
            && object.names().any(|own| namespace.matches(&own.namespace))
            && METADATA_SELECTORS.into_iter().all(meets)
    }
}

impl<'n> NamePattern<'n> {
    fn read(text: &'n str) -> Option<Self> {
        // A regular expression is dear to build, and a dot between letters is hardly ever meant as one.
        Some(match text {
            "" => Self::Any,
            _ if text.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c)) => Self::Exactly(text),
            _ => Self::Like(Regex::new(&format!("^(?:{text})$")).ok()?),
        })
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(wanted) => *wanted == text,
            Self::Like(pattern) => pattern.is_match(text),
        }
    }
}

/// The parts of a label selector, between the commas that are outside parentheses.
fn requirements(selector: &str) -> Vec<&str> {
    let mut is_in_set = false;
    let parts = selector.split(|c| {
        is_in_set = c == '(' || is_in_set && c != ')';
        c == ',' && !is_in_set
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn holds<'v>(requirement: &str, value_of: &dyn Fn(&str) -> Option<&'v str>) -> bool {
    let is_among = |key: &str, set: &str| {
        let mut members = set.trim().trim_matches(['(', ')', '=']).split(',').map(str::trim);
        value_of(key.trim()).is_some_and(|value| members.any(|member| member == value))
    };

    if let Some((key, set)) = requirement.split_once(" notin").or(requirement.split_once("!=")) {
        !is_among(key, set)
    } else if let Some((key, set)) = requirement.split_once('=').or(requirement.split_once(" in")) {
        is_among(key, set)
    } else {
        requirement.strip_prefix('!').map_or(value_of(requirement).is_some(), |key| value_of(key.trim()).is_none())
    }
}
