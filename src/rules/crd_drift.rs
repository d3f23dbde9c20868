//! A chart's copy of a CRD has other fields than the generated CRD of the same name in a `config/crds` folder.
//!
//! The API server drops the fields that its CRD lacks, so they have no effect for the users of that method.
//!
//! Bad: a field is added to the operator's API, and only `operator/config/crds` is generated again.
//!
//! Good: the chart's copy is renewed in the same change.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::install::CrdCopy;
use crate::model::schema::{CrdSchema, parent_path};
use crate::source::{RepoPath, Snapshot};
use crate::wording::some_of;

struct CrdFile {
    path: RepoPath,
    /// The dotted path of each field of its schema, and its line.
    fields: Vec<(String, u32)>,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let snapshot = context.checkout.snapshot();

    let mut found = Vec::new();
    for CrdCopy { original, copy } in CrdCopy::all(context.checkout.profile(), snapshot) {
        if let (Some(original), Some(copy)) = rayon::join(|| read(snapshot, original), || read(snapshot, copy)) {
            found.extend(missing_fields(&original, &copy));
            found.extend(missing_fields(&copy, &original));
        }
    }
    found
}

fn read(snapshot: &Snapshot, path: RepoPath) -> Option<CrdFile> {
    let versions = CrdSchema::read(&path, &snapshot.read(&path)?);
    let is_read = !versions.is_empty() && versions.iter().all(|version| version.is_complete);

    let fields = versions.into_iter().flat_map(|version| version.fields).map(|field| (field.path, field.line));
    is_read.then(|| CrdFile { fields: fields.collect(), path })
}

fn missing_fields(having: &CrdFile, lacking: &CrdFile) -> Option<Finding> {
    let known: FxHashSet<_> = lacking.fields.iter().map(|(field, _)| field.as_str()).collect();
    // A missing field stands for those within it.
    let missing = having
        .fields
        .iter()
        .filter(|(field, _)| !known.contains(field.as_str()))
        .filter(|(field, _)| parent_path(field).is_none_or(|parent| known.contains(parent)))
        .collect_vec();
    let (_, line) = missing.first()?;

    let names = some_of(missing.iter().map(|(field, _)| format!("`{field}`")), 8);
    let (folder, other_folder) = (lacking.path.folder(), having.path.folder());
    let message =
        format!("the CRD in {folder} lacks {names}, which the one in {other_folder} has. Generate both again");

    let finding = Finding::new(Severity::Warning, Rule::CrdDrift, lacking.path.at(0), message)
        .related("the field", having.path.at(*line))
        .faults(missing.iter().map(|(field, _)| format!("{folder} {field}")));
    Some(finding)
}
