//! What Kubernetes' generators have written for the API types. Most of it is far too long to parse.

use itertools::Itertools;
use memchr::{memchr_iter, memmem};
use rayon::prelude::*;

use super::member::JsonMember;
use super::structs::{ApiField, ApiSchema};
use crate::golang::{Declares, Mention, mentions};
use crate::model::Checkout;
use crate::program::{DeclarationId, Resolver, Type};
use crate::source::{Citation, RepoPath};

/// A field that a deep copy leaves shared with the original, and the `DeepCopyInto` or the file that should copy it.
type ShallowCopy<'s> = (&'s ApiField, Citation);

impl ApiSchema {
    /// Only of the packages that have generated deep copies, and of the structs that have none by hand.
    pub(super) fn shallow_copies(&self, checkout: &Checkout) -> Vec<ShallowCopy<'_>> {
        let deep = self.fields().filter(|field| self.needs_deep_copy(field));
        let by_package = deep.into_group_map_by(|field| &field.declared.id.folder).into_iter().sorted_by_key(|it| it.0);
        by_package.flat_map(|(folder, fields)| shallow_in_package(checkout, folder, &fields)).collect()
    }
}

fn shallow_in_package<'s>(checkout: &Checkout, folder: &str, fields: &[&'s ApiField]) -> Vec<ShallowCopy<'s>> {
    const METHOD: &str = "DeepCopyInto";

    let package = checkout.program.package(folder);
    let generated = package.bulk_units(checkout.program).filter(|unit| unit.file.is_generated);
    let parts = generated.flat_map(|unit| unit.file.go.outline().map(move |part| (&unit.file.path, part)));
    let methods = parts.filter(|(_, part)| part.declares == Declares::Method && part.names().contains(&METHOD));

    let methods = methods.collect_vec();
    let Some((file, _)) = methods.first() else { return Vec::new() };

    let mut found = Vec::new();
    for &field in fields {
        let DeclarationId { receiver, name, .. } = &field.declared.id;
        let copied = Mention::Selected(Some(b"in"), name.as_bytes());

        match methods.iter().find(|(_, method)| method.receiver == receiver) {
            Some((_, method)) if mentions(method.text).contains(&copied) => {}
            Some((file, method)) => found.push((field, file.at(method.line))),
            None if package.find(receiver, METHOD).is_some() => {}
            None => found.push((field, file.at(0))),
        }
    }
    found
}

impl ApiField {
    /// Its place in each of the profile's OpenAPI documents.
    pub fn in_openapi(&self, checkout: &Checkout) -> Vec<Citation> {
        let files = checkout.profile().generators.openapi_files.par_iter().filter_map(|path| RepoPath::new(path));
        files.filter_map(|path| Some(path.at(self.openapi_line(&checkout.snapshot().read(&path)?)?))).collect()
    }

    fn openapi_line(&self, text: &str) -> Option<u32> {
        let DeclarationId { folder, receiver, .. } = &self.declared.id;
        let words = folder.split('/').tail(2).chain([receiver.as_str()]).collect_vec();

        // A definition is a key in JSON, and a function in Go.
        let openings =
            [(format!(".{}\": {{", words.join(".")), "\n    }"), (format!("_{}(ref common", words.join("_")), "\n}")];
        let (start, closing) = openings.iter().find_map(|(opening, end)| Some((find(text, opening)?, end)))?;
        let definition = &text[start..start + find(&text[start..], closing)?];

        let offset = start + find(definition, &format!("\"{}\": {{", self.json_name.as_ref()?))?;
        Some(memchr_iter(b'\n', &text.as_bytes()[..offset]).count() as u32 + 1)
    }

    /// Its like in the struct that server-side apply takes.
    pub fn in_apply_configuration(&self, checkout: &Checkout) -> Option<Citation> {
        let DeclarationId { folder, receiver, name } = &self.declared.id;
        let (ending, type_name) = (folder.split('/').tail(2).join("/"), format!("{receiver}ApplyConfiguration"));

        let packages = checkout.program.own_packages().into_iter().filter(|it| it.folder.ends_with(&ending));
        let symbol =
            packages.filter_map(|package| package.find("", &type_name)).find(|it| it.unit.file.is_generated)?;

        let mut members = JsonMember::all(&Resolver::new(checkout.program), Type::Named(symbol));
        members.find(|member| *member.decl.name == **name).map(|member| member.unit.file.cite(member.decl.line))
    }
}

fn find(text: &str, part: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), part.as_bytes())
}
