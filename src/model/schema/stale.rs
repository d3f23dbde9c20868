//! Where what was generated from the Go types no longer agrees with them.

use super::crd::CrdSchema;
use super::kind::DeclaredKind;
use super::marker::Markers;
use super::reader::LibraryStructs;
use super::structs::{ApiField, ApiSchema, parent_path};
use super::table::{FieldAlteration, FieldDifference, FieldTable};
use crate::model::Checkout;
use crate::model::install::generated_crd_files;
use crate::source::Citation;

pub struct StaleField {
    /// `Type.GoField`. For a field that only a CRD has, the type or field that would hold it, and its JSON name.
    pub name: String,
    /// In the Go types.
    pub at: Citation,
    pub output: StaleOutput,
    pub output_at: Citation,
}

pub enum StaleOutput {
    /// From what the CRD has to what the Go types say.
    Crd {
        kind: String,
        alterations: Vec<FieldAlteration>,
    },
    DeepCopy,
}

impl StaleField {
    /// Libraries' structs are not looked into.
    pub fn all(checkout: &Checkout) -> Vec<Self> {
        let files = generated_crd_files(checkout.profile(), checkout.snapshot());
        let (schema, crds) = rayon::join(
            || ApiSchema::read(checkout, LibraryStructs::Skip),
            || CrdSchema::in_files(checkout.snapshot(), &files, |_| true),
        );

        let mut found = Vec::new();
        for kind in schema.kinds() {
            for crd in crds.iter().filter(|crd| crd.describes(kind)) {
                found.extend(Self::in_crd(checkout, &schema, kind, crd));
            }
        }

        let shallow = schema.shallow_copies(checkout).into_iter();
        found.extend(shallow.map(|(field, output_at)| Self {
            name: field.declared.local_name(),
            at: field.declared.at.clone(),
            output: StaleOutput::DeepCopy,
            output_at,
        }));
        found
    }

    fn in_crd(checkout: &Checkout, schema: &ApiSchema, kind: &DeclaredKind, crd: &CrdSchema) -> Vec<Self> {
        let (generated, types) = (FieldTable::of_crd(crd), FieldTable::of_types(schema, kind));
        let differences = FieldTable::differences(&generated, &types).into_iter().filter(|found| found.is_sure);

        let mut found = Vec::new();
        for FieldDifference { path, old, new, mut alterations, .. } in differences {
            let field = new.and_then(|field| field.in_go);
            alterations.retain(|alteration| field.is_none_or(|field| is_surely_stale(checkout, field, alteration)));
            if alterations.is_empty() {
                continue;
            }

            let (name, at) = match field {
                Some(field) => (field.declared.local_name(), field.declared.at.clone()),
                None => would_be_declared(&types, kind, path),
            };
            let output = StaleOutput::Crd { kind: kind.name.clone(), alterations };
            found.push(Self { name, at, output, output_at: old.map_or(&crd.at, |field| &field.at).clone() });
        }
        found
    }
}

/// The name and place of a field that the Go types lack.
fn would_be_declared(types: &FieldTable, kind: &DeclaredKind, path: &str) -> (String, Citation) {
    let holder = parent_path(path).and_then(|parent| types.get(parent)?.in_go);
    let (owner, at) = holder.map_or((kind.name.as_str(), &kind.at), |holder| (holder.type_name(), &holder.declared.at));
    (format!("{owner}.{}", path.rsplit('.').next().unwrap_or(path)), at.clone())
}

/// False where controller-gen's versions differ, where it writes a value in a form of its own, and for what a library's
/// type may have added.
fn is_surely_stale(checkout: &Checkout, field: &ApiField, alteration: &FieldAlteration) -> bool {
    let is_known = field.spec.json_type.is_plain();
    match alteration {
        FieldAlteration::Default { new: Some(new), .. } => {
            !new.starts_with('{') && field.markers.value("default").is_none()
        }
        FieldAlteration::Default { new: None, .. } | FieldAlteration::Allowed { new: None, .. } => is_known,
        FieldAlteration::Presence { is_required: true, .. } => {
            let package = checkout.program.package(&field.declared.id.folder);
            !field.omits_empty && !Markers::on_package(package).has("kubebuilder:validation:Optional")
        }
        FieldAlteration::Limits { old, new } => {
            new.iter().chain(old.iter().filter(|_| is_known)).any(|limit| limit.value.parse::<i64>().is_ok())
        }
        _ => true,
    }
}
