//! The differences in the API, as a reviewer would put them.

use std::collections::BTreeSet;
use std::fmt::Display;

use itertools::Itertools;

use super::surface::SurfaceRow;
use crate::change::surface::EntryKind;
use crate::change::{ApiChange, ApiDifference, KindDifference};
use crate::model::schema::{FieldAlteration, FieldSpec, ValueLimit};
use crate::wording::{and_list, excerpt};

pub fn rows(api: &ApiChange) -> impl Iterator<Item = SurfaceRow> {
    api.kinds.iter().map(kind_row).chain(api.fields.iter().map(field_row))
}

fn kind_row(KindDifference { kind, is_added }: &KindDifference) -> SurfaceRow {
    let version = format!("`{}/{}`", kind.group, kind.version.as_deref().unwrap_or_default());
    let (change, detail) = match is_added {
        true => ("added", format!("a new kind in {version}")),
        false => ("removed", format!("{version} no longer has it, so its clients and stored objects stop working")),
    };
    SurfaceRow::plain(EntryKind::ApiKind, &kind.name, change, detail, !is_added, &kind.at)
}

fn field_row(difference: &ApiDifference) -> SurfaceRow {
    let ApiDifference { name, version, alterations, at, is_only_in_crd, .. } = difference;
    let change = match alterations[0] {
        FieldAlteration::Added { .. } => "added",
        FieldAlteration::Removed { .. } => "removed",
        _ if difference.has_new_default() => "default-changed",
        _ => "changed",
    };

    let places = is_only_in_crd.then_some("the CRD").into_iter().chain(version.as_deref()).join(" of ");
    let place = if places.is_empty() { places } else { format!(" (in {places})") };
    let detail = alterations.iter().map(sentence).join("; ") + &place;
    SurfaceRow::plain(EntryKind::ApiField, name, change, detail, difference.is_incompatible(), at)
}

fn sentence(alteration: &FieldAlteration) -> String {
    let refused = if alteration.is_incompatible() { ", so objects that were valid may be refused" } else { "" };
    match alteration {
        FieldAlteration::Added { former_name: Some(name), .. } => format!("the new JSON name of `{name}`"),
        FieldAlteration::Added { spec, .. } => new_field(spec) + refused,
        FieldAlteration::Removed { new_name: Some(name) } => {
            format!("it is now `{name}` in JSON, so stored objects and older clients lose its value")
        }
        FieldAlteration::Removed { new_name: None } => "stored objects and older clients lose its value".to_owned(),
        FieldAlteration::Type { old, new } => {
            format!("its type changes from {old} to {new}, so stored objects may no longer decode")
        }
        FieldAlteration::GoType { old, new } => format!("its Go type changes from `{old}` to `{new}`"),
        FieldAlteration::Default { old, new } => default_change(old.as_deref(), new.as_deref()),
        FieldAlteration::Presence { is_required: true, .. } => format!("it is now required{refused}"),
        FieldAlteration::Presence { is_required: false, .. } => "it is now optional".to_owned(),
        FieldAlteration::Allowed { old, new } => allowed_change(old.as_ref(), new.as_ref()) + refused,
        FieldAlteration::Limits { old, new } => limits_change(old, new) + refused,
    }
}

fn new_field(spec: &FieldSpec) -> String {
    let presence = if spec.is_required { "required" } else { "optional" };
    let noun = if spec.json_type.is_known() { spec.json_type.to_string() } else { "field".to_owned() };

    let allowed =
        spec.allowed.iter().map(|values| format!("({})", values.iter().map(|value| excerpt(value)).join(" or ")));
    let default = spec.default.iter().map(|value| format!("with the default {}", excerpt(value)));
    [format!("a new {presence} {noun}")].into_iter().chain(allowed).chain(default).join(" ")
}

fn default_change(old: Option<&str>, new: Option<&str>) -> String {
    match (old.map(excerpt), new.map(excerpt)) {
        (Some(old), Some(new)) => format!("objects that leave it out now get {new}, not {old}"),
        (None, Some(new)) => format!("objects that leave it out now get {new}"),
        (old, None) => format!("objects that leave it out no longer get {}", old.unwrap_or_default()),
    }
}

fn allowed_change(old: Option<&BTreeSet<String>>, new: Option<&BTreeSet<String>>) -> String {
    match (old, new) {
        (_, None) => "it now takes any value".to_owned(),
        (None, Some(new)) => format!("it now takes only {}", as_code(new)),
        (Some(old), Some(new)) => {
            let changes = [("now also takes", new - old), ("no longer takes", old - new)];
            let present = changes.iter().filter(|(_, values)| !values.is_empty());
            format!("it {}", present.map(|(verb, values)| format!("{verb} {}", as_code(values))).join(" and "))
        }
    }
}

fn limits_change(old: &[ValueLimit], new: &[ValueLimit]) -> String {
    match (old, new) {
        ([], _) => format!("it is now checked for {}", as_code(new)),
        (_, []) => format!("it is no longer checked for {}", as_code(old)),
        _ => format!("it is now checked for {}, not {}", as_code(new), as_code(old)),
    }
}

fn as_code(values: impl IntoIterator<Item = impl Display>) -> String {
    and_list(values.into_iter().map(|value| excerpt(&value.to_string())))
}
