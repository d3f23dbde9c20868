//! How the kinds and fields that clients see differ between the sides, by the Go types and by the CRDs.

use std::mem::discriminant;

use itertools::Itertools;

use super::{Change, DeclarationKind};
use crate::model::Checkout;
use crate::model::facts::Declared;
use crate::model::install::crd_files;
use crate::model::schema::{
    ApiSchema, CrdSchema, DeclaredKind, FieldAlteration, FieldDifference, FieldTable, LibraryStructs,
};
use crate::source::{Citation, Unresolved};

/// Incompatible differences come first.
#[derive(Default)]
pub struct ApiChange {
    pub kinds: Vec<KindDifference>,
    pub fields: Vec<ApiDifference>,
}

/// A version of a kind that only one side has.
pub struct KindDifference {
    pub kind: DeclaredKind,
    pub is_added: bool,
}

pub struct ApiDifference {
    /// `Kind.json.path`.
    pub name: String,
    /// `None` for a kind that has only one.
    pub version: Option<String>,
    pub alterations: Vec<FieldAlteration>,
    /// In the base for what was removed.
    pub at: Citation,
    pub is_only_in_crd: bool,
    /// The head's Go field.
    pub field: Option<Declared>,
}

impl ApiChange {
    /// Reads nothing unless a type of the API or a CRD differs.
    pub fn between(base: &Checkout, head: &Checkout, change: &Change) -> Self {
        let (has_types, [old_crds, new_crds]) =
            (!change.api_types().is_empty(), [base, head].map(|it| crds(it, change)));
        if !has_types && new_crds.is_empty() {
            return Self::default();
        }

        let new_types = ApiSchema::read(head, LibraryStructs::Read);
        let mut found = Comparer { head, new_types: &new_types, change: Self::default() };
        if has_types {
            found.compare_types(&ApiSchema::read(base, LibraryStructs::Read));
        }
        found.compare_crds(&old_crds, &new_crds);

        // The Go types come first, and the CRDs mostly say the same again.
        let Self { kinds, fields } = found.change;
        let fields =
            fields.into_iter().unique_by(|it| (it.name.clone(), it.is_added_or_removed(), it.has_new_default()));
        Self { kinds, fields: fields.sorted_by_key(|it| (!it.is_incompatible(), it.name.clone())).collect() }
    }

    /// The head's fields that differ, or may behave otherwise, where the change's declarations do not show that.
    pub(super) fn further_fields(&self, change: &Change) -> Vec<Declared> {
        let declared = change.declarations.iter().filter(|found| found.kind == DeclarationKind::Field).collect_vec();
        let all = self.fields.iter().filter_map(|difference| difference.field.clone()).unique();
        all.filter(|field| declared.iter().all(|found| found.id != field.id)).collect()
    }
}

impl ApiDifference {
    pub fn is_incompatible(&self) -> bool {
        self.alterations.iter().any(FieldAlteration::is_incompatible)
    }

    pub fn has_new_default(&self) -> bool {
        self.alterations.iter().any(|alteration| matches!(alteration, FieldAlteration::Default { .. }))
    }

    fn is_added_or_removed(&self) -> Option<impl Eq + std::hash::Hash + use<>> {
        let first = self.alterations.first()?;
        matches!(first, FieldAlteration::Added { .. } | FieldAlteration::Removed { .. }).then(|| discriminant(first))
    }
}

/// Those in the files that differ.
fn crds(side: &Checkout, change: &Change) -> Vec<CrdSchema> {
    if !change.paths.iter().any(|path| side.profile().is_install_file(path) && path.name().ends_with("ml")) {
        return Vec::new();
    }

    let mut files = crd_files(side.profile(), side.snapshot());
    files.retain(|path| change.touches(path));
    CrdSchema::in_files(side.snapshot(), &files, |_| true)
}

/// The versions of the kinds whose objects are stored, the latest first.
fn stored_kinds(schema: &ApiSchema) -> Vec<&DeclaredKind> {
    let stored = schema.kinds().filter(|kind| kind.is_object && kind.version.is_some());
    stored.sorted_by_key(|kind| std::cmp::Reverse(kind.version_rank())).collect()
}

struct Comparer<'c> {
    head: &'c Checkout<'c>,
    new_types: &'c ApiSchema,
    change: ApiChange,
}

impl Comparer<'_> {
    fn compare_types(&mut self, old_types: &ApiSchema) {
        let (old_kinds, new_kinds) = (stored_kinds(old_types), stored_kinds(self.new_types));

        for &kind in &new_kinds {
            let Some(earlier) = old_kinds.iter().find(|earlier| earlier.is_same_version(kind)) else {
                self.change.kinds.push(KindDifference { kind: kind.clone(), is_added: true });
                continue;
            };

            let (old, new) = (FieldTable::of_types(old_types, earlier), FieldTable::of_types(self.new_types, kind));
            for difference in FieldTable::differences(&old, &new) {
                let field = difference.new.and_then(|field| field.in_go).map(|field| field.declared.clone());
                self.add(&kind.name, kind.version.as_deref(), difference, field);
            }
        }

        let removed = old_kinds.into_iter().filter(|kind| !new_kinds.iter().any(|later| later.is_same_version(kind)));
        self.change.kinds.splice(..0, removed.map(|kind| KindDifference { kind: kind.clone(), is_added: false }));
    }

    /// A CRD that only one side has may be a copy, or may have moved, so only the Go types add and remove kinds.
    fn compare_crds(&mut self, old_crds: &[CrdSchema], new_crds: &[CrdSchema]) {
        for crd in new_crds {
            let same = old_crds
                .iter()
                .filter(|old| (&old.group, &old.kind, &old.version) == (&crd.group, &crd.kind, &crd.version));
            let Some(earlier) = same.max_by_key(|old| old.at.path() == crd.at.path()) else { continue };

            let kind = self.new_types.kinds().find(|kind| crd.describes(kind));
            let in_go = kind.map(|kind| FieldTable::of_types(self.new_types, kind));

            let (old, new) = (FieldTable::of_crd(earlier), FieldTable::of_crd(crd));
            for difference in FieldTable::differences(&old, &new) {
                let field = in_go.as_ref().and_then(|table| table.get(difference.path)?.in_go);
                self.add(&crd.kind, Some(&crd.version), difference, field.map(|field| field.declared.clone()));
            }
        }
    }

    fn add(&mut self, kind: &str, version: Option<&str>, difference: FieldDifference, field: Option<Declared>) {
        let FieldDifference { path, old, new, alterations, is_sure } = difference;
        let (name, Some(place)) = (format!("{kind}.{path}"), new.or(old)) else { return };

        if !is_sure {
            let what =
                format!("whether `{name}` was added or removed is not known, since what holds it was not all read");
            let gap = Unresolved::new(place.at.clone(), what);
            return self.head.note([if new.is_some() { gap } else { gap.elsewhere("the base") }]);
        }

        let has_several = self.new_types.kinds().filter(|it| it.name == kind && it.version.is_some()).count() > 1;
        let version = version.filter(|_| has_several).map(str::to_owned);
        let (at, is_only_in_crd) = (place.at.clone(), place.in_go.is_none());
        self.change.fields.push(ApiDifference { name, version, alterations, at, is_only_in_crd, field });
    }
}
