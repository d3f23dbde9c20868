//! All that the source says of one field.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::crd::CrdSchema;
use super::kind::DeclaredKind;
use super::lookup::NamedField;
use super::reader::LibraryStructs;
use super::structs::{ApiField, ApiSchema};
use super::uses::{FieldSearch, FieldUse};
use crate::model::Checkout;
use crate::model::facts::details::ReachedIn;
use crate::model::facts::{DeclarationId, Declared, Facts};
use crate::model::install::crd_files;
use crate::model::process::component::Component;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;

pub struct FieldOverview<'s> {
    pub field: &'s ApiField,
    /// Each kind and path that leads to it, or to its like in the versions for a field of an internal twin.
    pub paths: Vec<(&'s DeclaredKind, String)>,
    /// The same field in other versions and in the internal twin.
    pub counterparts: Vec<Declared>,
    /// Its own, those of its counterparts, and the copies of what holds it.
    pub uses: Vec<FieldUse>,
    pub generated_uses: Vec<FieldUse>,
    /// In each CRD, with the kind and path.
    pub in_crds: Vec<(Citation, String)>,
    pub in_openapi: Vec<Citation>,
    pub in_apply_configuration: Option<Citation>,
    /// For each part of the components, its facts and the declarations with a use that it reaches.
    pub parts: Vec<ReachingPart>,
    /// For each client, the folders with a use that it links and no component does.
    pub clients: Vec<(String, BTreeSet<String>)>,
}

impl NamedField {
    /// The API, with the struct that declares this field.
    pub fn schema(&self, checkout: &Checkout) -> ApiSchema {
        let DeclarationId { folder, receiver, .. } = &self.declared.id;
        let owner = DeclarationId { folder: folder.clone(), receiver: String::new(), name: receiver.clone() };

        // A library's struct cannot hold one of the module's.
        let libraries = if folder.starts_with("vendor/") { LibraryStructs::Read } else { LibraryStructs::Skip };
        ApiSchema::with_types(checkout, libraries, &[owner])
    }
}

impl<'s> FieldOverview<'s> {
    /// `None` for a field that is no part of its type's schema.
    pub fn gather(checkout: &Checkout, schema: &'s ApiSchema, named: &NamedField) -> Option<Self> {
        let field = schema.field(&named.declared)?;
        let counterparts = schema.counterparts(&field.declared.id).map(|it| it.declared.clone()).collect_vec();
        let paths = paths_to(schema, &field.declared, &counterparts);

        let fields = [&field.declared].into_iter().chain(&counterparts).cloned().collect_vec();
        let holders = schema.holders_of(&field.declared).into_iter().map(|holder| &holder.declared);
        let holders = holders.chain(&named.holders).unique().cloned().collect_vec();

        let uses = FieldSearch { fields: &fields, holders: &holders }.in_written_code(checkout);
        let ((parts, clients), (in_crds, in_openapi)) =
            rayon::join(|| users(checkout, &uses), || (in_crds(checkout, &paths), field.in_openapi(checkout)));

        Some(Self {
            generated_uses: FieldSearch { fields: &fields, holders: &[] }.in_generated_code(checkout),
            in_apply_configuration: field.in_apply_configuration(checkout),
            field,
            paths,
            counterparts,
            uses,
            in_crds,
            in_openapi,
            parts,
            clients,
        })
    }
}

/// An internal twin is never sent as JSON, so its fields go by the paths of their counterparts.
fn paths_to<'s>(schema: &'s ApiSchema, field: &Declared, counterparts: &[Declared]) -> Vec<(&'s DeclaredKind, String)> {
    let is_in_twin = schema.kinds().any(|kind| kind.version.is_none() && kind.id.folder == field.id.folder);
    let wanted = if is_in_twin { counterparts } else { std::slice::from_ref(field) };

    let mut kinds = schema.kinds_holding(|inner| wanted.contains(&inner.declared));
    kinds.retain(|kind| kind.version.is_some());
    // A list of objects adds nothing to the paths of the objects.
    if kinds.iter().any(|kind| kind.is_object) {
        kinds.retain(|kind| kind.is_object);
    }

    let mut found = Vec::new();
    for kind in kinds.into_iter().sorted_by_key(|kind| kind.id.folder != field.id.folder) {
        let paths = schema.paths(kind).into_iter().filter(|path| wanted.contains(&path.field.declared));
        found.extend(paths.map(|path| (kind, path.path)));
    }
    found
}

fn in_crds(checkout: &Checkout, paths: &[(&DeclaredKind, String)]) -> Vec<(Citation, String)> {
    if paths.is_empty() {
        return Vec::new();
    }

    let lines = paths.iter().map(|(kind, _)| format!("kind: {}", kind.name)).unique().collect_vec();
    let files = crd_files(checkout.profile(), checkout.snapshot());
    let schemas = CrdSchema::in_files(checkout.snapshot(), &files, |text| lines.iter().any(|it| text.contains(it)));

    let pairs = paths.iter().cartesian_product(&schemas).filter(|((kind, _), schema)| schema.describes(kind));
    let places = pairs.filter_map(|((kind, path), schema)| {
        Some((schema.at.path().at(schema.field(path)?.line), format!("{}.{path}", kind.name)))
    });
    places.collect()
}

type ReachingPart = Part<(Facts, Vec<Citation>)>;
type ClientFolders = Vec<(String, BTreeSet<String>)>;

/// A client's code is not followed, so linking is all that is known.
fn users(checkout: &Checkout, uses: &[FieldUse]) -> (Vec<ReachingPart>, ClientFolders) {
    let question = ReachedIn(uses.iter().map(|found| found.user.at.path().clone()).collect());
    let parts = Survey::with_objects(checkout.components.iter().collect()).facts_and(checkout, &question);

    let folders = BTreeSet::from_iter(uses.iter().map(|found| found.user.id.folder.clone()));
    let linked = |binary: &Component| &binary.linked(checkout.program) & &folders;
    let in_components = BTreeSet::from_iter(checkout.components.iter().flat_map(linked));
    let clients = checkout.profile().binaries(checkout.snapshot()).into_iter();
    let clients = clients.filter(|binary| !checkout.components.contains(binary));
    (parts, clients.map(|client| (client.name.clone(), &linked(&client) - &in_components)).collect())
}
