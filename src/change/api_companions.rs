//! What has to follow a change to the types of the API: the generators that read them, and their internal twins.

use itertools::Itertools;

use super::companions::{Companion, CompanionReason, Generated, script};
use super::{Change, ChangedDeclaration, DeclarationKind, Edit};
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::model::install::CrdFolder;
use crate::model::profile::Generator;
use crate::model::schema::marker::Markers;
use crate::model::schema::{ApiSchema, DeclaredKind, LibraryStructs, group_folder};
use crate::source::Citation;

pub(super) fn api_companions(head: &Checkout, change: &Change) -> Vec<Companion> {
    let types = change.api_types();
    if types.is_empty() {
        return Vec::new();
    }

    let schema = ApiSchema::read(head, LibraryStructs::Skip);
    let fields = change.declarations.iter().filter(|found| found.kind == DeclarationKind::Field);
    let twins = fields.flat_map(|field| twins(head, &schema, field));
    twins.chain(generators(head, change, &schema, &types)).collect()
}

/// The scripts that read these types, and whose output the change does not have.
fn generators(head: &Checkout, change: &Change, schema: &ApiSchema, types: &[DeclarationId]) -> Vec<Companion> {
    let generators = &head.profile().generators;
    let kinds = schema.kinds_holding(|field| types.iter().any(|ty| field.is_in(ty) || field.type_name() == ty.name));

    let in_go = types.iter().filter(|ty| !change.is_for_crd_only(ty)).collect_vec();
    let needs_code = !in_go.is_empty() && !change.declarations.iter().any(|found| found.is_generated);
    let needs_crds = !touches_output(change, &generators.crds) && has_crd(head, &kinds);
    let needs_openapi = !touches_output(change, &generators.openapi) && in_go.iter().any(|ty| is_in_openapi(head, ty));

    let scripts = [
        (Generated::Code, generators.code, needs_code),
        (Generated::Crds, generators.crds.script, needs_crds),
        (Generated::OpenApi, generators.openapi.script, needs_openapi),
    ];
    let due = scripts.into_iter().filter(|(_, _, is_due)| *is_due);
    let present = due.filter_map(|(output, path, _)| Some((output, place_of_generator(head, path)?)));
    present.map(|(output, at)| Companion { at, reason: CompanionReason::Generator(output) }).collect()
}

/// A script, or for `make TARGET` that target's line.
fn place_of_generator(head: &Checkout, command: &str) -> Option<Citation> {
    let Some(target) = command.strip_prefix("make ") else { return Some(script(head, command)?.at(0)) };
    let makefile = script(head, "Makefile")?;

    let text = head.snapshot().read(&makefile)?;
    let mut lines = text.lines().zip(1..);
    lines
        .find(|(line, _)| line.split_once(':').is_some_and(|(name, _)| name == target))
        .map(|(_, line)| makefile.at(line))
}

fn is_in_openapi(head: &Checkout, ty: &DeclarationId) -> bool {
    Markers::on_package(head.program.package(&ty.folder)).has("k8s:openapi-gen=true")
}

fn touches_output(change: &Change, generator: &Generator) -> bool {
    let mut folder_names = change.paths.iter().flat_map(|path| path.folder().split('/'));
    folder_names.any(|name| name.trim_start_matches('_') == generator.output_folder_name)
}

/// Whether one of them is in a group that has CRDs, or that the script is to generate them for.
fn has_crd(head: &Checkout, kinds: &[&DeclaredKind]) -> bool {
    let script = script(head, head.profile().generators.crds.script).and_then(|path| head.snapshot().read(&path));
    let is_in_script =
        |kind: &DeclaredKind| script.iter().any(|text| text.contains(&format!("{}/", group_folder(&kind.id.folder))));

    let stored = kinds.iter().filter(|kind| kind.is_object).collect_vec();
    stored.iter().any(|kind| is_in_script(kind)) || {
        let folders = CrdFolder::with_operators(head.profile(), head.snapshot());
        folders.iter().flat_map(|folder| &folder.crds).any(|crd| stored.iter().any(|kind| kind.group == crd.group))
    }
}

/// An aggregated API server converts every object to the internal twin and back, and so loses what only one has.
fn twins(head: &Checkout, schema: &ApiSchema, changed: &ChangedDeclaration) -> Vec<Companion> {
    let DeclarationId { folder, receiver, name } = &changed.id;
    let in_group = schema.kinds().filter(|kind| group_folder(&kind.id.folder) == group_folder(folder));
    let others =
        in_group.filter(|kind| kind.id.folder != *folder && (kind.version.is_none() || group_folder(folder) == folder));

    let mut found = Vec::new();
    for other in others.unique_by(|kind| &kind.id.folder) {
        let Some(owner) = head.program.package(&other.id.folder).find("", receiver) else { continue };
        let same = schema.counterparts(&changed.id).find(|field| field.declared.id.folder == other.id.folder);
        let own = schema.fields().find(|field| field.declared.id == changed.id);

        let agree = own.map(|field| &field.go_type) == same.map(|field| &field.go_type);
        if !agree || changed.edit == Edit::Planned {
            let at = same.map_or_else(|| owner.site().cite(), |field| field.declared.at.clone());
            let reason = CompanionReason::Twin { field: format!("{receiver}.{name}"), version: other.version.clone() };
            found.push(Companion { at, reason });
        }
    }
    found
}
