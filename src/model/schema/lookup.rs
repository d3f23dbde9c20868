//! From what a user calls a field to its declaration.

use itertools::Itertools;
use rayon::prelude::*;

use super::kind::{META, group_folder, version_rank};
use super::member::JsonMember;
use super::reader::LibraryStructs;
use super::structs::ApiSchema;
use crate::model::Checkout;
use crate::model::api::is_versioned;
use crate::model::facts::Declared;
use crate::program::{Resolver, Symbol, Type};
use crate::source::Citation;

pub struct NamedField {
    pub declared: Declared,
    /// The fields before it in the name that was given.
    pub holders: Vec<Declared>,
    /// That name, with the type as Go spells it. `None` for a citation or a name without a type.
    pub name: Option<String>,
}

pub enum FieldLookupError {
    /// With names that may have been meant.
    Unknown(Vec<String>),
    /// With a name for each that fits it alone.
    Ambiguous(Vec<String>),
    /// It would be within a type of a library that is not in the tree.
    InUnreadLibrary { package: String, name: String },
}

/// `[PACKAGE.]Type.step.step`, where a step is a field's name in JSON or in Go.
#[derive(Clone, Copy)]
struct FieldName<'n> {
    /// The end of its folder: `v1alpha1` or `work/v1alpha1`.
    package: &'n str,
    root: &'n str,
    steps: &'n [&'n str],
}

/// Where a type of some name is sought.
#[derive(Clone, Copy)]
enum TypePlace {
    OwnApi,
    /// The API packages that the module imports.
    LibraryApi,
    Module,
}

impl NamedField {
    pub fn find(checkout: &Checkout, typed: &str) -> Result<Self, FieldLookupError> {
        if let Ok(at) = Citation::try_from(typed.trim_start_matches("./").to_owned())
            && at.path().name().ends_with(".go")
        {
            return Self::declared_at(checkout, &at);
        }

        let plain = without_indexes(typed);
        let words = plain.split('.').filter(|word| !word.is_empty()).collect_vec();
        let kinds = checkout.declared_kinds();
        let name = match &words[..] {
            ["metadata", steps @ ..] if !steps.is_empty() => FieldName { package: META, root: "ObjectMeta", steps },
            [package, root, steps @ ..] if is_package(package) && !steps.is_empty() => {
                FieldName { package, root, steps }
            }
            [root, steps @ ..] if !steps.is_empty() => {
                // `kubectl explain` takes a kind in lower case, and in the plural.
                let kind = kinds.iter().find(|kind| kind.plural == *root || kind.name.to_lowercase() == *root);
                FieldName { package: "", root: kind.map_or(root, |kind| &kind.name), steps }
            }
            _ => return Self::by_end_of_path(checkout, &words.join(".")),
        };

        let mut near = Vec::new();
        for place in [TypePlace::OwnApi, TypePlace::LibraryApi, TypePlace::Module] {
            match name.within(checkout, &name.roots(checkout, place)) {
                Err(FieldLookupError::Unknown(names)) => near.extend(names),
                outcome => return outcome,
            }
        }

        match near.is_empty() {
            true if name.package == META => Err(FieldLookupError::unread((META, name.root))),
            true => Self::by_end_of_path(checkout, &words.join(".")),
            false => Err(FieldLookupError::Unknown(near)),
        }
    }

    fn unnamed(declared: Declared) -> Self {
        Self { declared, holders: Vec::new(), name: None }
    }

    fn declared_at(checkout: &Checkout, at: &Citation) -> Result<Self, FieldLookupError> {
        let unit = checkout.program.package(at.path().folder()).units().find(|unit| unit.file.path == *at.path());
        let members = unit.zip(at.line()).map(|(unit, line)| JsonMember::on_line(unit, line)).unwrap_or_default();

        let found = members.into_iter().filter_map(JsonMember::declared).map(Self::unnamed);
        Self::only(found.collect(), Vec::new)
    }

    /// For `conflictResolution`, `spec.clusters` and a field's name in Go, with no type before it.
    fn by_end_of_path(checkout: &Checkout, end: &str) -> Result<Self, FieldLookupError> {
        let schema = ApiSchema::read(checkout, LibraryStructs::Skip);
        let kinds = schema.kinds().filter(|kind| kind.version.is_some() && kind.is_object);
        let all = kinds.flat_map(|kind| schema.paths(kind).into_iter().map(move |it| (kind, it))).collect_vec();

        let fitting = all.iter().filter(|(_, found)| {
            found.field.declared.name() == end || format!(".{}", found.path).ends_with(&format!(".{end}"))
        });
        let found = fitting.map(|(_, found)| Self::unnamed(found.field.declared.clone()));

        Self::only(found.collect(), || {
            let paths = all.iter().map(|(kind, found)| format!("{}.{}", kind.name, found.path));
            paths.chain(schema.fields().map(|field| field.declared.local_name())).collect()
        })
    }

    /// Of the versions of one group, the latest is meant.
    fn only(found: Vec<Self>, near: impl FnOnce() -> Vec<String>) -> Result<Self, FieldLookupError> {
        let latest_first = found.into_iter().sorted_by_key(|found| std::cmp::Reverse(version_rank(found.folder())));
        let distinct =
            latest_first.unique_by(|found| (group_folder(found.folder()).to_owned(), found.declared.local_name()));

        match distinct.exactly_one() {
            Ok(only) => Ok(only),
            Err(several) => match several.map(|found| found.full_name()).sorted().collect_vec() {
                choices if choices.is_empty() => Err(FieldLookupError::Unknown(near())),
                choices => Err(FieldLookupError::Ambiguous(choices)),
            },
        }
    }

    fn folder(&self) -> &str {
        &self.declared.id.folder
    }

    /// `work/v1alpha2.ResourceBindingSpec.Clusters`. Outside the API, only a whole folder tells packages apart.
    fn full_name(&self) -> String {
        let folder = self.folder();
        let package = if is_versioned(folder) { folder.split('/').tail(2).join("/") } else { folder.to_owned() };
        format!("{package}.{}", self.declared.id)
    }
}

impl FieldLookupError {
    fn unread((package, name): (&str, &str)) -> Self {
        Self::InUnreadLibrary { package: package.to_owned(), name: name.to_owned() }
    }
}

impl FieldName<'_> {
    /// The types of its name.
    fn roots<'a>(self, checkout: &Checkout<'a>, place: TypePlace) -> Vec<Symbol<'a>> {
        let (program, own) = (checkout.program, checkout.program.own_packages());
        let folders = own.iter().map(|package| &package.folder);

        let mut folders = match place {
            TypePlace::OwnApi => folders.filter(|folder| checkout.profile().is_api_package(folder)).collect_vec(),
            TypePlace::LibraryApi => {
                let imported = own.iter().flat_map(|package| package.imported_folders(program));
                imported.filter(|folder| is_library_api(folder)).unique().collect()
            }
            TypePlace::Module => folders.collect(),
        };
        folders.retain(|folder| self.may_be_in(folder));

        let symbols = folders.into_par_iter().filter_map(|folder| program.package(folder).find("", self.root));
        symbols.filter(|symbol| symbol.decl.func().is_none() && !symbol.unit.file.is_generated).collect()
    }

    fn may_be_in(self, folder: &str) -> bool {
        self.package.is_empty() || format!("/{folder}").ends_with(&format!("/{}", self.package))
    }

    fn within<'a>(self, checkout: &Checkout<'a>, roots: &[Symbol<'a>]) -> Result<NamedField, FieldLookupError> {
        let names = Resolver::new(checkout.program);
        let (found, failed): (Vec<_>, Vec<_>) = roots.iter().map(|root| self.follow(&names, *root)).partition_result();

        let mut near = Vec::new();
        for failure in failed {
            match failure {
                FieldLookupError::Unknown(names) => near.extend(names),
                failure if found.is_empty() => return Err(failure),
                _ => {}
            }
        }
        NamedField::only(found, || near)
    }

    fn follow<'a>(self, names: &Resolver<'a>, root: Symbol<'a>) -> Result<NamedField, FieldLookupError> {
        let (mut ty, mut name, mut way) = (Type::Named(root), root.name().to_owned(), Vec::new());

        for step in self.steps {
            let members = JsonMember::visible(names, ty);
            let by_json = members.iter().find(|member| member.json_name() == Some(step));
            let Some(member) = by_json.or_else(|| members.iter().find(|member| *member.decl.name == **step)) else {
                return Err(no_such_step(names, ty, &members, &name, step));
            };

            (ty, name) = (member.element_type(names), format!("{name}.{step}"));
            way.extend(member.declared());
        }

        let declared = way.pop().ok_or(FieldLookupError::Unknown(Vec::new()))?;
        Ok(NamedField { declared, holders: way, name: Some(name) })
    }
}

fn no_such_step<'a>(
    names: &Resolver<'a>,
    owner: Type<'a>,
    members: &[JsonMember<'a>],
    name: &str,
    step: &str,
) -> FieldLookupError {
    match names.type_name(owner) {
        Some((package, name)) if names.declared_in(package, name).is_none() => {
            FieldLookupError::unread((package, name))
        }
        _ => {
            let in_go = step.starts_with(char::is_uppercase);
            let steps = members.iter().filter_map(|it| if in_go { Some(&*it.decl.name) } else { it.json_name() });
            FieldLookupError::Unknown(steps.map(|step| format!("{name}.{step}")).collect())
        }
    }
}

fn is_package(word: &str) -> bool {
    word.contains('/') || is_versioned(word)
}

/// Whether this is one version of a library's API group.
fn is_library_api(folder: &str) -> bool {
    let holds_types = folder.contains("/api/") || folder.contains("/apis/");
    folder.starts_with("vendor/") && holds_types && is_versioned(folder)
}

/// Without `[0]`, `[*]` and the like.
fn without_indexes(name: &str) -> String {
    name.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, after)| after)).collect()
}
