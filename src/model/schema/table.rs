//! The fields of one version of one kind by their paths, and how two such tables differ.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::crd::CrdSchema;
use super::kind::DeclaredKind;
use super::spec::{FieldSpec, JsonType, ValueLimit};
use super::structs::{ApiField, ApiSchema, parent_path};
use crate::source::Citation;

/// Every kind has these, and the API server checks them itself.
const IN_EVERY_KIND: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// From the Go types or from a CRD.
pub struct FieldTable<'s> {
    fields: IndexMap<String, TableField<'s>>,
    /// Whether all the fields at the top of the kind are known.
    lists_all: bool,
}

pub struct TableField<'s> {
    pub spec: &'s FieldSpec,
    pub at: Citation,
    /// `None` in a CRD.
    pub in_go: Option<&'s ApiField>,
    /// Whether all the fields directly within it are known.
    lists_all: bool,
}

pub struct FieldDifference<'t> {
    pub path: &'t str,
    pub old: Option<&'t TableField<'t>>,
    pub new: Option<&'t TableField<'t>>,
    /// Never empty. What was added or removed has just that one.
    pub alterations: Vec<FieldAlteration>,
    /// False if it was added or removed where the other table may have fields that are not known.
    pub is_sure: bool,
}

#[derive(Clone, PartialEq)]
pub enum FieldAlteration {
    /// With the JSON name that the same Go field had before.
    Added {
        spec: FieldSpec,
        former_name: Option<String>,
    },
    /// With the JSON name that the same Go field has now.
    Removed {
        new_name: Option<String>,
    },
    Type {
        old: JsonType,
        new: JsonType,
    },
    /// In a way that JSON is not known to show: to or from a pointer, or a type that could not be read.
    GoType {
        old: String,
        new: String,
    },
    Default {
        old: Option<String>,
        new: Option<String>,
    },
    Presence {
        is_required: bool,
        has_default: bool,
    },
    Allowed {
        old: Option<BTreeSet<String>>,
        new: Option<BTreeSet<String>>,
    },
    /// Only those that the other side lacks.
    Limits {
        old: Vec<ValueLimit>,
        new: Vec<ValueLimit>,
    },
}

impl<'s> FieldTable<'s> {
    pub fn of_types(schema: &'s ApiSchema, kind: &DeclaredKind) -> Self {
        let fields = schema.paths(kind).into_iter().map(|found| {
            let (field, lists_all) = (found.field, schema.lists_all_within(kind, Some(found.field)));
            (found.path, TableField { spec: &field.spec, at: field.declared.at.clone(), in_go: Some(field), lists_all })
        });
        Self::new(fields, schema.lists_all_within(kind, None))
    }

    pub fn of_crd(crd: &'s CrdSchema) -> Self {
        let fields = crd.fields.iter().map(|field| {
            let at = crd.at.path().at(field.line);
            (field.path.clone(), TableField { spec: &field.spec, at, in_go: None, lists_all: crd.is_complete })
        });
        Self::new(fields, crd.is_complete)
    }

    fn new(fields: impl Iterator<Item = (String, TableField<'s>)>, lists_all: bool) -> Self {
        Self { fields: fields.filter(|(path, _)| !IN_EVERY_KIND.contains(&path.as_str())).collect(), lists_all }
    }

    pub fn get(&self, path: &str) -> Option<&TableField<'s>> {
        self.fields.get(path)
    }

    /// None is given for the fields within one that was added, removed or retyped.
    pub fn differences<'t>(old: &'t Self, new: &'t Self) -> Vec<FieldDifference<'t>> {
        let paths = new.fields.keys().chain(old.fields.keys().filter(|path| !new.fields.contains_key(*path)));
        let comparable =
            paths.filter(|path| parent_path(path).is_none_or(|parent| Self::agree_on_type(old, new, parent)));
        comparable.filter_map(|path| Self::difference(old, new, path)).collect()
    }

    fn agree_on_type(old: &Self, new: &Self, path: &str) -> bool {
        old.get(path).zip(new.get(path)).is_some_and(|(old, new)| !old.spec.json_type.differs_from(&new.spec.json_type))
    }

    fn difference<'t>(old: &'t Self, new: &'t Self, path: &'t str) -> Option<FieldDifference<'t>> {
        let (alterations, is_sure) = match (old.get(path), new.get(path)) {
            (Some(before), Some(after)) => (alterations(before, after), true),
            (None, Some(added)) => {
                let former_name = old.name_of_same(added, path);
                (vec![FieldAlteration::Added { spec: added.spec.clone(), former_name }], old.lists_all_beside(path))
            }
            (removed, None) => {
                let new_name = new.name_of_same(removed?, path);
                (vec![FieldAlteration::Removed { new_name }], new.lists_all_beside(path))
            }
        };
        (!alterations.is_empty()).then(|| FieldDifference {
            path,
            old: old.get(path),
            new: new.get(path),
            alterations,
            is_sure,
        })
    }

    fn lists_all_beside(&self, path: &str) -> bool {
        parent_path(path).and_then(|parent| self.get(parent)).map_or(self.lists_all, |parent| parent.lists_all)
    }

    /// The JSON name under which this table has the same Go field, beside `path`.
    fn name_of_same(&self, field: &TableField, path: &str) -> Option<String> {
        let id = &field.in_go?.declared.id;
        let beside = self.fields.iter().filter(|(other, _)| parent_path(other) == parent_path(path));
        beside.filter_map(|(_, other)| other.in_go).find(|other| other.declared.id == *id)?.json_name.clone()
    }
}

fn alterations(before: &TableField, after: &TableField) -> Vec<FieldAlteration> {
    let (old, new) = (before.spec, after.spec);
    if old.json_type.differs_from(&new.json_type) {
        return vec![FieldAlteration::Type { old: old.json_type.clone(), new: new.json_type.clone() }];
    }

    let only_in = |own: &FieldSpec, other: &FieldSpec| own.limits.difference(&other.limits).cloned().collect();
    let all = [
        (old.default != new.default)
            .then(|| FieldAlteration::Default { old: old.default.clone(), new: new.default.clone() }),
        (old.is_required != new.is_required)
            .then(|| FieldAlteration::Presence { is_required: new.is_required, has_default: new.default.is_some() }),
        (old.allowed != new.allowed)
            .then(|| FieldAlteration::Allowed { old: old.allowed.clone(), new: new.allowed.clone() }),
        (old.limits != new.limits).then(|| FieldAlteration::Limits { old: only_in(old, new), new: only_in(new, old) }),
        before.in_go.zip(after.in_go).and_then(|(old, new)| go_type_alteration(old, new)),
    ];
    all.into_iter().flatten().collect()
}

/// A type that is only renamed is the same type.
fn go_type_alteration(old: &ApiField, new: &ApiField) -> Option<FieldAlteration> {
    let may_differ_in_json =
        !old.spec.json_type.is_comparable_to(&new.spec.json_type) && old.type_name() != new.type_name();
    let differs = may_differ_in_json || old.go_type.starts_with('*') != new.go_type.starts_with('*');
    differs.then(|| FieldAlteration::GoType { old: old.go_type.clone(), new: new.go_type.clone() })
}

impl FieldAlteration {
    /// Whether an object or a client that was right before may be refused, lose data or behave otherwise.
    pub fn is_incompatible(&self) -> bool {
        match self {
            Self::Added { spec, .. } => spec.is_required && spec.default.is_none(),
            Self::Removed { .. } | Self::Type { .. } | Self::Default { .. } => true,
            Self::GoType { .. } => false,
            Self::Presence { is_required, has_default } => *is_required && !has_default,
            Self::Allowed { old, new } => {
                new.as_ref().is_some_and(|new| !old.as_ref().is_some_and(|old| old.is_subset(new)))
            }
            Self::Limits { old, new } => new.iter().any(|limit| !old.iter().any(|earlier| limit.follows_from(earlier))),
        }
    }
}
