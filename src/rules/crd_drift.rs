//! A chart's copy of a CRD has other fields than the generated CRD of the same name in a `config/crds` folder.
//!
//! The API server drops the fields that its CRD lacks, so they have no effect for the users of that method.
//!
//! Bad: a field is added to the operator's API, and only `operator/config/crds` is generated again.
//!
//! Good: the chart's copy is renewed in the same change.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Context, Finding, Rule, Severity};
use crate::model::install::{CrdCopy, schema_fields};
use crate::wording::some_of;

pub fn check(context: &Context) -> Vec<Finding> {
    let snapshot = context.checkout.snapshot();
    let mut found = Vec::new();
    for CrdCopy { original, copy } in CrdCopy::all(context.checkout.profile(), snapshot) {
        let side = |path| Some((path, schema_fields(&snapshot.read(path)?)));
        let (Some(original), Some(copy)) = rayon::join(|| side(&original), || side(&copy)) else { continue };
        let sides = [original, copy];
        for ((having, fields), (lacking, others)) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let known: FxHashSet<_> = others.iter().map(|(field, _)| field.as_str()).collect();
            let is_outermost = |field: &str| field.rsplit_once('.').is_none_or(|(parent, _)| known.contains(parent));
            let missing =
                fields.iter().filter(|(field, _)| !known.contains(field.as_str()) && is_outermost(field)).collect_vec();
            let Some((_, line)) = missing.first() else { continue };
            let names = some_of(missing.iter().map(|(field, _)| format!("`{field}`")), 8);
            let message = format!(
                "the CRD in {} lacks {names}, which the one in {} has. Generate both again",
                lacking.folder(),
                having.folder()
            );
            let faults = missing.iter().map(|(field, _)| format!("{} {field}", lacking.folder()));
            found.push(
                Finding::new(Severity::Warning, Rule::CrdDrift, lacking.at(0), message)
                    .related("the field", having.at(*line))
                    .faults(faults),
            );
        }
    }
    found
}
