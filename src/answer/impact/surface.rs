//! The differences in the surface, in words.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::gates::on_or_off;
use crate::change::surface::{
    Alteration, Attributes, DefaultValue, Difference, EntryKind, EntryScope, Key, SurfaceDoubt,
};
use crate::model::facts::FactKind;
use crate::source::{Citation, Unresolved};
use crate::wording::{and_list, folded_list};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SurfaceDifference")]
pub struct SurfaceRow {
    /// Null for a kind or a field of the API.
    pub component: Option<String>,
    /// Null where the row is not about one.
    pub controller: Option<String>,
    #[schemars(with = "String")]
    #[serde(serialize_with = "as_text")]
    pub kind: EntryKind,
    pub name: String,
    /// `added`, `removed`, `default-changed`, or `changed` for anything else.
    pub change: &'static str,
    pub detail: String,
    /// Whether a command line, dashboard or client that worked before may stop working, or behave otherwise.
    pub incompatible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_at: Option<Citation>,
}

fn as_text<S: serde::Serializer>(kind: &EntryKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kind)
}

impl SurfaceRow {
    /// Whether a sentence about a controller's behaviour tells of it.
    pub fn is_behaviour(&self) -> bool {
        matches!(
            self.kind,
            EntryKind::Watch | EntryKind::Predicate | EntryKind::Effect(_) | EntryKind::Fact(FactKind::ApiCall)
        )
    }

    pub fn plain(
        kind: EntryKind,
        name: &str,
        change: &'static str,
        detail: String,
        incompatible: bool,
        at: &Citation,
    ) -> Self {
        let (at, base_at) = if change == "removed" { (None, Some(at.clone())) } else { (Some(at.clone()), None) };
        Self {
            component: None,
            controller: None,
            kind,
            name: name.to_owned(),
            change,
            detail,
            incompatible,
            at,
            base_at,
        }
    }
}

impl From<&Difference> for SurfaceRow {
    fn from(difference: &Difference) -> Self {
        let (change, detail) = match &difference.alteration {
            Alteration::Added { default, attributes } => ("added", addition_text(default.as_ref(), attributes)),
            Alteration::Removed => ("removed", String::new()),
            Alteration::Default { old, new } => {
                ("default-changed", old.iter().chain(new).map(default_text).join(" to "))
            }
            Alteration::Attributes { old, new } => ("changed", [old, new].map(attributes_text).join(" to ")),
        };

        let is_removed = matches!(difference.alteration, Alteration::Removed);
        Self {
            component: Some(difference.key.component.clone()),
            controller: None,
            kind: difference.key.kind,
            name: full_name(&difference.key),
            change,
            detail,
            incompatible: difference.is_incompatible(),
            at: (!is_removed).then(|| difference.at.clone()),
            base_at: is_removed.then(|| difference.at.clone()),
        }
    }
}

/// `api call`.
pub fn noun(kind: EntryKind) -> String {
    kind.to_string().replace('-', " ")
}

/// One gap for all the entries of one kind that are in doubt for one reason.
pub fn doubts(doubtful: &[(Difference, SurfaceDoubt)]) -> Vec<Unresolved> {
    let mut groups = BTreeMap::new();
    for (difference, doubt) in doubtful {
        let (key, Unresolved { at, what }) = (&difference.key, reason(difference, doubt));
        let (_, names) = groups.entry((&key.component, key.kind, what)).or_insert((at, Vec::new()));
        names.push(format!("`{}`", full_name(key)));
    }

    let gaps = groups.into_iter().map(|((component, kind, why), (at, names))| {
        let names = folded_list(names, 3);
        Unresolved::new(at, format!("whether the {kind} {names} of {component} changed is not known: {why}"))
    });
    gaps.collect()
}

fn reason(difference: &Difference, doubt: &SurfaceDoubt) -> Unresolved {
    match doubt {
        SurfaceDoubt::HiddenInHead(gap) => gap.clone(),
        SurfaceDoubt::HiddenInBase(gap) => gap.elsewhere("the base"),
        SurfaceDoubt::UnknownServer(at) => Unresolved::new(at.clone(), "which server this call goes to is not known"),
        SurfaceDoubt::DefaultKnownOnOneSide => {
            Unresolved::new(difference.at.clone(), "its default is known on one side only")
        }
        SurfaceDoubt::LabelsKnownOnOneSide => {
            Unresolved::new(difference.at.clone(), "its labels are known on one side only")
        }
    }
}

fn full_name(Key { name, scope, .. }: &Key) -> String {
    match scope {
        EntryScope::Anywhere => name.clone(),
        EntryScope::Server(server) => format!("{name} on the {server} server"),
        EntryScope::Install(method) => format!("{name} in {method}"),
    }
}

/// A controller that is on by default still does not run without its gate.
fn addition_text(default: Option<&DefaultValue>, attributes: &Attributes) -> String {
    let needs = match attributes {
        Attributes::Controller { needs } => and_list(needs.iter().map(|need| as_code(&need.to_string()))),
        Attributes::Plugin { gates } => and_list(gates.iter().map(|gate| as_code(gate))),
        _ => String::new(),
    };
    let default = default.map(|default| format!("default {}", default_text(default)));
    default.into_iter().chain((!needs.is_empty()).then(|| format!("only with {needs}"))).join(", ")
}

fn default_text(default: &DefaultValue) -> String {
    match default {
        DefaultValue::Text(text) => as_code(text),
        DefaultValue::Switch(is_on) => as_code(on_or_off(Some(*is_on))),
    }
}

fn attributes_text(attributes: &Attributes) -> String {
    as_code(&match attributes {
        Attributes::None => String::new(),
        Attributes::Flag { type_name, is_deprecated } => {
            type_name.clone().unwrap_or_default() + if *is_deprecated { ", deprecated" } else { "" }
        }
        Attributes::Gate { stage } => stage.clone().unwrap_or_default(),
        Attributes::Controller { needs } => needs_text(needs),
        Attributes::Plugin { gates } => needs_text(gates),
        Attributes::Argument { value } => value.clone(),
        Attributes::Metric { labels } => format!("{{{}}}", labels.iter().flatten().join(", ")),
    })
}

fn needs_text(conditions: impl IntoIterator<Item = impl Display>) -> String {
    let all = conditions.into_iter().join(" and ");
    format!("needs {}", if all.is_empty() { "nothing" } else { &all })
}

fn as_code(text: &str) -> String {
    format!("`{}`", if text.is_empty() { "\"\"" } else { text })
}
