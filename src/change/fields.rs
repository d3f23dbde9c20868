//! A change to a struct of the API, narrowed to its fields. Markers count here, though they are comments.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::declarations::{fingerprint, hash_tokens, unit_at};
use super::{Change, ChangedDeclaration, DeclarationKind, Edit};
use crate::golang::DeclKind;
use crate::model::facts::{DeclarationId, Declared};
use crate::model::schema::marker::Markers;
use crate::model::schema::member::JsonMember;
use crate::model::{Checkout, Profile};
use crate::program::{Symbol, Unit};
use crate::source::RepoPath;

/// A type of the API whose markers differ, or those of its fields.
pub(super) struct RemarkedType {
    id: DeclarationId,
    is_for_crd_only: bool,
}

impl ChangedDeclaration {
    fn of_field(field: Declared, edit: Edit) -> Self {
        let (id, at, kind) = (field.id.clone(), field.at.clone(), DeclarationKind::Field);
        Self {
            id,
            kind,
            edit,
            last_line: at.line().unwrap_or_default(),
            at,
            is_generated: false,
            is_test_code: false,
            is_gate_table: false,
            api_fields: vec![field],
        }
    }

    /// The fields of the API that are declared on this line.
    pub(super) fn planned_fields(profile: &Profile, unit: Unit, line: u32) -> Vec<Self> {
        let members = if declares_api(profile, unit) { JsonMember::on_line(unit, line) } else { Vec::new() };

        // What is promoted from an embedded struct is used without its name.
        let named = members.into_iter().filter(|member| !member.decl.is_embedded);
        named.filter_map(JsonMember::declared).map(|field| Self::of_field(field, Edit::Planned)).collect()
    }
}

/// Those that a type of the API declares.
pub(super) fn api_fields(profile: &Profile, symbol: Symbol) -> Vec<Declared> {
    let is_api_type = declares_api(profile, symbol.unit) && matches!(symbol.decl.kind, DeclKind::Type { .. });
    let members = if is_api_type { JsonMember::spelt_in(symbol) } else { Vec::new() };
    members.into_iter().filter_map(JsonMember::declared).collect()
}

pub(super) fn declares_api(profile: &Profile, unit: Unit) -> bool {
    profile.is_api_file(&unit.file.path) && !unit.file.is_test() && !unit.file.is_generated
}

impl Change {
    /// Puts the fields that differ in place of each struct of the API that both sides have.
    pub(super) fn narrow_to_fields(&mut self, base: &Checkout, head: &Checkout) {
        let (old_types, new_types) = (api_types(base, &self.paths), api_types(head, &self.paths));

        for (id, new) in &new_types {
            let Some((_, old)) = old_types.iter().find(|(earlier, _)| earlier == id) else { continue };
            let (old_fields, new_fields) = (FieldVersion::all(*old), FieldVersion::all(*new));

            let changed = changed_fields(&old_fields, &new_fields);
            if !changed.is_empty() && embedded(&old_fields).eq(embedded(&new_fields)) {
                self.declarations.retain(|found| found.id != *id);
            }
            self.declarations.extend(changed);

            if !marker_texts(*old).eq(marker_texts(*new)) {
                let is_for_crd_only = !has_other_changes(*old, *new);
                self.remarked_types.push(RemarkedType { id: id.clone(), is_for_crd_only });
            }

            // A type's own markers alter what is generated from it, and no code.
            if !Markers::on_type(*old).texts().eq(Markers::on_type(*new).texts()) {
                self.add_other_file(&new.unit.file.path);
            }
        }
    }

    fn add_other_file(&mut self, path: &RepoPath) {
        if self.other_files.iter().all(|(other, _)| other != path) {
            self.other_files.push((path.clone(), Edit::Modified));
        }
    }

    /// The types of the API that differ in any way.
    pub(super) fn api_types(&self) -> Vec<DeclarationId> {
        let written = self.declarations.iter().filter(|found| found.is_written_product());
        let types = written.filter(|found| self.profile.is_api_file(found.at.path())).filter_map(|found| {
            let DeclarationId { folder, receiver, .. } = found.id.clone();
            match found.kind {
                DeclarationKind::Type => Some(found.id.clone()),
                DeclarationKind::Field => Some(DeclarationId { folder, receiver: String::new(), name: receiver }),
                DeclarationKind::Function | DeclarationKind::Value => None,
            }
        });
        types.chain(self.remarked_types.iter().map(|found| found.id.clone())).unique().collect()
    }

    /// Whether this type differs only in markers that no generator but that of CRDs reads.
    pub(super) fn is_for_crd_only(&self, ty: &DeclarationId) -> bool {
        self.remarked_types.iter().any(|found| found.id == *ty && found.is_for_crd_only)
    }
}

fn api_types<'p>(side: &Checkout<'p>, paths: &[RepoPath]) -> Vec<(DeclarationId, Symbol<'p>)> {
    let files = paths.iter().filter(|path| side.profile().is_api_file(path));
    let units = files.filter_map(|path| unit_at(side.program, path)).filter(|unit| declares_api(side.profile(), *unit));

    let types = units.flat_map(|unit| unit.symbols_where(|text| text.starts_with("type")));
    types.map(|symbol| (DeclarationId::of(symbol), symbol)).collect()
}

/// Those of a type and of its fields, each with the name that it stands above.
fn marker_texts(ty: Symbol<'_>) -> impl Iterator<Item = (&str, String)> {
    let fields = JsonMember::spelt_in(ty).into_iter();
    let on_fields = fields.map(|member| (&*member.decl.name, Markers::on_member(member.unit.file, member.decl)));

    let all = [(ty.name(), Markers::on_type(ty))].into_iter().chain(on_fields);
    all.flat_map(|(name, markers)| markers.0.into_iter().map(move |marker| (name, marker.text)))
}

/// Whether a type differs in more than kubebuilder's markers.
fn has_other_changes(old: Symbol, new: Symbol) -> bool {
    let is_other = |(_, text): &(&str, String)| !text.starts_with("kubebuilder:");
    fingerprint(old) != fingerprint(new) || !marker_texts(old).filter(is_other).eq(marker_texts(new).filter(is_other))
}

/// A field as one side has it.
struct FieldVersion {
    declared: Declared,
    is_embedded: bool,
    /// Of its name, type, tag and markers.
    fingerprint: u64,
}

impl FieldVersion {
    fn all(owner: Symbol) -> Vec<Self> {
        JsonMember::spelt_in(owner).into_iter().filter_map(Self::new).collect()
    }

    fn new(member: JsonMember) -> Option<Self> {
        let (JsonMember { decl, unit }, mut hasher) = (member, DefaultHasher::new());
        hash_tokens(&unit.file.go, &member.type_text(), &mut hasher);
        (&decl.name, &decl.tag, Markers::on_member(unit.file, decl).texts().collect_vec()).hash(&mut hasher);

        Some(Self { declared: member.declared()?, is_embedded: decl.is_embedded, fingerprint: hasher.finish() })
    }

    fn is_named_in(&self, fields: &[Self]) -> bool {
        fields.iter().any(|other| other.declared.id == self.declared.id)
    }
}

fn embedded(fields: &[FieldVersion]) -> impl Iterator<Item = u64> {
    fields.iter().filter(|field| field.is_embedded).map(|field| field.fingerprint)
}

fn changed_fields(old: &[FieldVersion], new: &[FieldVersion]) -> Vec<ChangedDeclaration> {
    let differing = new.iter().filter(|field| old.iter().all(|earlier| earlier.fingerprint != field.fingerprint));
    let present = differing.map(|field| (field, if field.is_named_in(old) { Edit::Modified } else { Edit::Added }));
    let removed = old.iter().filter(|field| !field.is_named_in(new)).map(|field| (field, Edit::Removed));

    present.chain(removed).map(|(field, edit)| ChangedDeclaration::of_field(field.declared.clone(), edit)).collect()
}
