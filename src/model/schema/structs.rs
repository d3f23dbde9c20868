//! The structs of the API, and the JSON paths that lead from each kind to their fields.

use super::kind::{ApiPackage, DeclaredKind, group_folder};
use super::marker::Markers;
use super::reader::{LibraryStructs, StructReader};
use super::spec::FieldSpec;
use crate::model::Checkout;
use crate::model::facts::Declared;
use crate::program::{DeclarationId, Resolver};

/// Structs that hold each other several times over have more paths than anyone can list.
const PATH_LIMIT: usize = 50_000;

/// A struct is listed once, however many kinds share it.
pub struct ApiSchema {
    /// Each with the position of its struct.
    kinds: Vec<(DeclaredKind, usize)>,
    structs: Vec<ApiStruct>,
}

#[derive(Default)]
pub(super) struct ApiStruct {
    pub fields: Vec<ApiField>,
    /// Its `apiVersion` and `kind` are the same everywhere, and are not among the fields.
    pub has_type_meta: bool,
}

pub struct ApiField {
    /// The receiver in its id is the type that declares it.
    pub declared: Declared,
    /// `None` for an embedded struct whose fields stand among its owner's.
    pub json_name: Option<String>,
    pub is_serialised: bool,
    pub omits_empty: bool,
    pub go_type: String,
    /// Whether it is a pointer, a slice or a map, so that a plain copy shares what it holds.
    pub is_reference: bool,
    pub spec: FieldSpec,
    pub markers: Markers,
    /// Those of the named types that it has.
    pub type_markers: Markers,
    /// The position of the struct that it holds, if that was read.
    pub(super) inner: Option<usize>,
}

/// A field, as one kind has it.
pub(super) struct FieldPath<'s> {
    /// Without list indexes: `spec.clusters.replicas`.
    pub path: String,
    pub field: &'s ApiField,
}

impl ApiField {
    /// The last name in its Go type, without a package.
    pub fn type_name(&self) -> &str {
        self.go_type.rsplit(['*', ']', '.']).next().unwrap_or_default()
    }

    pub fn is_in(&self, owner: &DeclarationId) -> bool {
        (&self.declared.id.folder, &self.declared.id.receiver) == (&owner.folder, &owner.name)
    }
}

impl ApiSchema {
    /// The field at a JSON path of the kind with this name, in the first version that has it.
    pub fn field_at(&self, kind: &str, path: &str) -> Option<&ApiField> {
        let versions = self.kinds().filter(|found| found.version.is_some() && found.name == kind);
        Some(versions.flat_map(|version| self.paths(version)).find(|found| found.path == path)?.field)
    }

    pub fn read(checkout: &Checkout, libraries: LibraryStructs) -> Self {
        Self::with_types(checkout, libraries, &[])
    }

    /// With further structs, whether or not a kind holds them.
    pub(super) fn with_types(checkout: &Checkout, libraries: LibraryStructs, further: &[DeclarationId]) -> Self {
        let mut reader = StructReader::new(Resolver::new(checkout.program), libraries);
        let declared =
            Vec::from_iter(ApiPackage::all(checkout).iter().flat_map(|package| package.kinds(&reader.names)));

        let mut add = |id: &DeclarationId| reader.add(checkout.program.package(&id.folder).find("", &id.name)?);
        let kinds = declared.into_iter().filter_map(|kind| add(&kind.id).map(|root| (kind, root))).collect();
        further.iter().for_each(|id| _ = add(id));
        Self { kinds, structs: reader.structs }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &DeclaredKind> {
        self.kinds.iter().map(|(kind, _)| kind)
    }

    pub fn fields(&self) -> impl Iterator<Item = &ApiField> {
        self.structs.iter().flat_map(|owner| &owner.fields)
    }

    pub(super) fn field(&self, wanted: &Declared) -> Option<&ApiField> {
        self.fields().find(|field| field.declared == *wanted)
    }

    /// Each field comes before those within it.
    pub(super) fn paths(&self, kind: &DeclaredKind) -> Vec<FieldPath<'_>> {
        let mut found = Vec::new();
        self.root(kind).into_iter().for_each(|root| self.add_paths("", &mut vec![root], &mut found));
        found
    }

    fn root(&self, wanted: &DeclaredKind) -> Option<usize> {
        self.kinds.iter().find_map(|(kind, root)| (kind.id == wanted.id).then_some(*root))
    }

    /// Adds the fields of the last struct of `open`. A struct that holds itself is not entered again.
    fn add_paths<'s>(&'s self, prefix: &str, open: &mut Vec<usize>, found: &mut Vec<FieldPath<'s>>) {
        let fields = open.last().into_iter().flat_map(|owner| &self.structs[*owner].fields);
        for field in Vec::from_iter(fields.filter(|field| field.is_serialised)) {
            let path = field.json_name.as_ref().map_or_else(|| prefix.to_owned(), |name| joined(prefix, name));
            if field.json_name.is_some() {
                found.push(FieldPath { path: path.clone(), field });
            }

            if let Some(inner) = field.inner.filter(|inner| !open.contains(inner) && found.len() < PATH_LIMIT) {
                open.push(inner);
                self.add_paths(&path, open, found);
                open.pop();
            }
        }
    }

    /// Whether all the fields directly within this one, or else within the kind, are known.
    pub(super) fn lists_all_within(&self, kind: &DeclaredKind, field: Option<&ApiField>) -> bool {
        let owner = field.map_or_else(|| self.root(kind), |field| field.inner);
        let parts = self.reachable(owner, |field| field.json_name.is_none());

        let mut inline = parts.iter().flat_map(|part| &self.structs[*part].fields).filter(|it| it.json_name.is_none());
        let hides_type_meta = field.is_some() && parts.iter().any(|part| self.structs[*part].has_type_meta);
        owner.is_some() && !hides_type_meta && inline.all(|field| field.inner.is_some())
    }

    /// Whether a plain copy of the field is known to share memory with the original.
    pub(super) fn needs_deep_copy(&self, field: &ApiField) -> bool {
        let parts = self.reachable(field.inner, |_| true);
        field.is_reference || parts.iter().flat_map(|part| &self.structs[*part].fields).any(|field| field.is_reference)
    }

    /// `start`, and the structs that it holds by the fields that `follows` takes.
    fn reachable(&self, start: Option<usize>, follows: impl Fn(&ApiField) -> bool) -> Vec<usize> {
        let (mut found, mut next) = (Vec::from_iter(start), 0);
        while let Some(&owner) = found.get(next) {
            for inner in self.structs[owner].fields.iter().filter(|field| follows(field)).filter_map(|it| it.inner) {
                if !found.contains(&inner) {
                    found.push(inner);
                }
            }
            next += 1;
        }
        found
    }

    /// The kinds that hold, at any depth, a field that `is_wanted` takes.
    pub fn kinds_holding(&self, is_wanted: impl Fn(&ApiField) -> bool) -> Vec<&DeclaredKind> {
        let holding = self.kinds.iter().filter(|(_, root)| self.holds(Some(*root), &is_wanted));
        holding.map(|(kind, _)| kind).collect()
    }

    /// The fields whose value has `wanted` in it, at any depth.
    pub(super) fn holders_of(&self, wanted: &Declared) -> Vec<&ApiField> {
        self.fields().filter(|field| self.holds(field.inner, &|inner| inner.declared == *wanted)).collect()
    }

    fn holds(&self, owner: Option<usize>, is_wanted: &impl Fn(&ApiField) -> bool) -> bool {
        self.reachable(owner, |_| true).iter().flat_map(|part| &self.structs[*part].fields).any(is_wanted)
    }

    /// The same field in the other versions of its group, and in their internal twin.
    pub fn counterparts(&self, field: &DeclarationId) -> impl Iterator<Item = &ApiField> {
        self.fields().filter(move |other| {
            let other = &other.declared.id;
            (&other.receiver, &other.name) == (&field.receiver, &field.name)
                && other.folder != field.folder
                && group_folder(&other.folder) == group_folder(&field.folder)
        })
    }
}

pub(super) fn joined(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") }
}

/// The path of the field that holds the one at `path`; `None` at the top of a kind.
pub fn parent_path(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(parent, _)| parent)
}
