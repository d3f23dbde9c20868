//! What does a change to one field of an API object touch?

use itertools::Itertools;

use super::Error;
use super::effect_words::qualified_words;
use super::map::{MapBuilder, MapKind, Maps, Role};
use super::uses::{UseRow, User, Uses};
use crate::model::Checkout;
use crate::model::api::is_versioned;
use crate::model::facts::{Declared, EffectSubject, EffectTarget, FactKind, ObjectKind};
use crate::model::schema::{
    ApiField, ApiSchema, DeclaredKind, FieldLookupError, FieldOverview, FieldUsage, FieldUse, NamedField, ObjectAccess,
};
use crate::model::testing::Clue;
use crate::wording::{and_list, did_you_mean, excerpt, folded_list, some_of};

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>) -> Result<Maps, Error> {
    let component = component.map(|name| checkout.component(name)).transpose()?;
    let named = NamedField::find(checkout, name.trim()).map_err(|error| lookup_error(name, error))?;

    let schema = named.schema(checkout);
    let overview = FieldOverview::gather(checkout, &schema, &named);
    let overview = overview.ok_or_else(|| lookup_error(name, FieldLookupError::Unknown(Vec::new())))?;

    let mut rows = MapBuilder::default();
    add_declaration(&mut rows, checkout, &overview);
    add_generated(&mut rows, &overview);
    add_code_around(&mut rows, &overview);
    add_meetings(&mut rows, checkout, &schema, &overview);

    let is_chosen =
        |row: &UseRow| component.is_none_or(|only| row.controllers.iter().any(|it| it.component == only.name));
    let uses =
        own_uses(&overview).flat_map(|found| use_rows(checkout, &overview, found)).filter(is_chosen).collect_vec();
    if uses.iter().all(|row| row.implied) {
        let whose = component.map(|only| format!(" of {}", only.name)).unwrap_or_default();
        rows.note(format!("No code{whose} was found to name it, apart from tests and generated code."));
    }

    add_tests(&mut rows, checkout, &overview)?;
    Ok(Maps::with_uses(MapKind::Field, rows, &title(&named, &overview), Uses::new(uses)))
}

fn lookup_error(typed: &str, error: FieldLookupError) -> Error {
    const FORMS: &str = "A field is Kind.json.path, Type.GoField, or the path and line of its declaration";

    // A path from outside the checkout is not repeated.
    let name = if typed.contains(".go") { typed.rsplit(['/', '\\']).next().unwrap_or(typed) } else { typed };
    match error {
        FieldLookupError::Unknown(_) if name.contains(".go") => Error::Choice {
            problem: format!("no field is declared at `{name}`"),
            help: "give the path from the root of the checkout, and the line of a struct's field".to_owned(),
        },
        FieldLookupError::Unknown(near) => {
            let help = did_you_mean(name, near.iter().map(String::as_str)) + FORMS;
            Error::UnknownName { kind: "field", name: name.to_owned(), place: "this revision".to_owned(), help }
        }
        FieldLookupError::Ambiguous(choices) => Error::Choice {
            problem: format!("several fields are named `{name}`"),
            help: format!("choose one of {}", some_of(choices.iter().map(|choice| format!("`{choice}`")), 12)),
        },
        FieldLookupError::InUnreadLibrary { package, name: owner } => Error::Choice {
            problem: format!("`{name}` would be a field of `{owner}` in {package}, which vendor/ does not have"),
            help: "`go mod vendor` puts the libraries there".to_owned(),
        },
    }
}

fn title(named: &NamedField, overview: &FieldOverview) -> String {
    let by_path = overview.paths.first().map(|(kind, path)| format!("{}.{path}", kind.name));
    named.name.clone().or(by_path).unwrap_or_else(|| named.declared.local_name())
}

fn add_declaration(rows: &mut MapBuilder, checkout: &Checkout, overview: &FieldOverview) {
    let ApiField { declared, go_type, spec, markers, type_markers, .. } = overview.field;
    let presence = if spec.is_required { "required" } else { "optional" };
    let in_json =
        overview.field.json_name.as_ref().filter(|_| !overview.paths.is_empty() && is_versioned(&declared.id.folder));
    let in_json = in_json.map(|name| format!("; `{name}` in JSON, {presence}")).unwrap_or_default();
    rows.tell_place("Declared", &declared.at);
    rows.cite(Role::Definition, declared.at.clone(), format!("`{} {go_type}`{in_json}", declared.qualified_name()));

    for marker in markers.0.iter().chain(&type_markers.0) {
        let role = match &marker.text {
            text if text.starts_with("kubebuilder:default") || text.starts_with("default") => Role::Defaulting,
            text if text.starts_with("kubebuilder:validation:") => Role::Validation,
            _ if markers.0.iter().any(|own| own.at == marker.at) => Role::Definition,
            _ => continue,
        };
        rows.cite(role, marker.at.clone(), excerpt(&format!("+{}", marker.text)));
    }

    for counterpart in &overview.counterparts {
        rows.cite(Role::Version, counterpart.at.clone(), format!("the same field in {}", version_of(counterpart)));
    }

    let paths = overview.paths.iter().map(|(kind, path)| format!("`{}.{path}`", kind.name)).unique().collect_vec();
    if paths.len() > 1 {
        rows.note(format!("One Go field holds {}. The uses are those of all.", and_list_of_some(&paths)));
    } else if !checkout.profile().is_api_package(&declared.id.folder) || declared.id.folder.starts_with("vendor/") {
        rows.note(format!("The uses are those of every `{}`, whatever holds it.", declared.id.receiver));
    }
    if declared.id.folder.starts_with("vendor/") {
        rows.note("What a library does with it is not listed, nor are calls of its getters and setters.");
    }
}

fn and_list_of_some(names: &[String]) -> String {
    const LIMIT: usize = 6;
    if names.len() > LIMIT + 1 { folded_list(names, LIMIT) } else { and_list(names) }
}

fn version_of(field: &Declared) -> String {
    if is_versioned(&field.id.folder) { field.package.clone() } else { "the internal twin".to_owned() }
}

fn add_generated(rows: &mut MapBuilder, overview: &FieldOverview) {
    for (at, path) in &overview.in_crds {
        rows.cite(Role::Generated, at.clone(), format!("`{path}` in its CRD"));
    }

    for found in overview.generated_uses.iter().unique_by(|found| &found.user) {
        rows.cite(Role::Generated, found.at.clone(), format!("in `{}`", found.user.local_name()));
    }

    for at in &overview.in_openapi {
        rows.cite(Role::Generated, at.clone(), "in OpenAPI");
    }
    if let Some(at) = &overview.in_apply_configuration {
        rows.cite(Role::Generated, at.clone(), "in its apply configuration");
    }
}

/// The code that defaults or validates it, and all that uses its counterparts.
fn add_code_around(rows: &mut MapBuilder, overview: &FieldOverview) {
    let named = overview.uses.iter().filter(|found| !found.is_implied);
    let with_roles = named.filter_map(|found| Some((found, role_of(found, overview)?)));

    for (found, (role, verb)) in with_roles.unique_by(|(found, (role, _))| (&found.user, *role)) {
        let is_own = found.field == overview.field.declared;
        let version = if is_own { String::new() } else { format!(", as {} has it", version_of(&found.field)) };
        rows.cite(role, found.at.clone(), format!("{verb} in `{}`{version}", found.user.local_name()));
    }
}

/// Where its value is copied from and to, and whom a change to it wakes.
fn add_meetings(rows: &mut MapBuilder, checkout: &Checkout, schema: &ApiSchema, overview: &FieldOverview) {
    let subjects = overview.paths.iter().map(|(kind, path)| field_subject(kind, path)).unique().collect_vec();
    let facts = overview.parts.iter().map(|part| part.as_ref().map(|(facts, _)| facts)).collect_vec();
    checkout.note(
        facts.iter().flat_map(|part| part.found.gaps.iter().chain(part.found.blind_spot(FactKind::Effect))).cloned(),
    );

    for other in rows.add_copies(checkout.profile(), &facts, &subjects) {
        let field = schema.field_at(&other.kind.name, &other.name);
        if let Some(field) = field.filter(|field| field.declared != overview.field.declared) {
            rows.cite(Role::Copy, field.declared.at.clone(), format!("declares {}", qualified_words(&other)));
        }
    }
    rows.add_woken(checkout.profile(), &facts, &subjects);
}

fn field_subject(kind: &DeclaredKind, path: &str) -> EffectSubject {
    let kind = ObjectKind { name: kind.name.clone(), group: kind.group.clone() };
    EffectSubject { kind, what: EffectTarget::Field, name: path.to_owned() }
}

fn role_of(found: &FieldUse, overview: &FieldOverview) -> Option<(Role, &'static str)> {
    match found.accesses()[0] {
        _ if found.usage == FieldUsage::Defaulted => Some((Role::Defaulting, "set when empty")),
        ObjectAccess::Reads if found.is_in_validation => Some((Role::Validation, "checked")),
        _ if found.field == overview.field.declared => None,
        ObjectAccess::Reads => Some((Role::Version, "read")),
        _ => Some((Role::Version, "written")),
    }
}

fn own_uses<'o>(overview: &'o FieldOverview) -> impl Iterator<Item = &'o FieldUse> {
    overview.uses.iter().filter(|found| found.is_implied || found.field == overview.field.declared)
}

fn use_rows(checkout: &Checkout, overview: &FieldOverview, found: &FieldUse) -> Vec<UseRow> {
    let profile = checkout.profile();
    let parts = overview.parts.iter().filter(|part| part.found.1.contains(&found.user.at));
    let clients = overview.clients.iter().filter(|(_, folders)| folders.contains(&found.user.id.folder));

    let in_parts = parts.map(|part| User::new(profile, &part.component, part.controller.as_deref()));
    let controllers = in_parts.chain(clients.map(|(name, _)| User::new(profile, name, None))).collect_vec();

    let rows = found.accesses().iter().map(|&access| UseRow {
        access,
        at: found.at.clone(),
        implied: found.is_implied,
        function: Some(found.user.local_name()),
        controllers: controllers.clone(),
    });
    rows.collect()
}

/// The tests of the functions that name it, writers first, and the specs that name it themselves.
fn add_tests(rows: &mut MapBuilder, checkout: &Checkout, overview: &FieldOverview) -> Result<(), Error> {
    let named = overview.uses.iter().filter(|found| !found.is_implied && found.is_in_function);
    let functions = named.sorted_by_key(|found| found.accesses()[0]).map(|found| found.user.id.clone());
    rows.add_unit_tests(checkout, &functions.unique().collect_vec(), Role::UnitTest);

    rows.add_specs(checkout, checkout.main_component()?, &[Clue::Field(overview.field.declared.clone())], &[]);
    Ok(())
}
