//! The lines that use some fields, found by type.

use itertools::Itertools;
use memchr::memmem;
use rayon::prelude::*;

use super::ObjectAccess;
use crate::model::Checkout;
use crate::model::facts::Declared;
use crate::program::{FieldMention, FieldUsage, Program, Resolver, Selected, Symbol, Type, TypeChecker, Unit};
use crate::source::{Citation, Unresolved};

pub(super) const VALIDATION: &str = "k8s.io/apimachinery/pkg/util/validation/field";

pub struct FieldUse {
    /// The field that the line names.
    pub field: Declared,
    /// Whether that only holds a field that was sought, and is copied whole.
    pub is_implied: bool,
    pub usage: FieldUsage,
    pub at: Citation,
    /// The function or variable that the line is in.
    pub user: Declared,
    pub is_in_function: bool,
    /// Whether that function gives the errors of a validation.
    pub is_in_validation: bool,
}

/// Some fields, and those whose values hold them.
#[derive(Clone, Copy)]
pub struct FieldSearch<'s> {
    pub fields: &'s [Declared],
    pub holders: &'s [Declared],
}

impl FieldUse {
    pub fn accesses(&self) -> &'static [ObjectAccess] {
        match self.usage {
            FieldUsage::Read | FieldUsage::CopiedFrom => &[ObjectAccess::Reads],
            FieldUsage::Set | FieldUsage::CopiedTo | FieldUsage::Defaulted => &[ObjectAccess::Writes],
            FieldUsage::Updated => &[ObjectAccess::Writes, ObjectAccess::Reads],
            FieldUsage::Emptied => &[ObjectAccess::Removes, ObjectAccess::Reads],
        }
    }
}

impl FieldSearch<'_> {
    /// In all the module's code that is neither a test nor generated. Notes each place whose type is not known.
    pub fn in_written_code(self, checkout: &Checkout) -> Vec<FieldUse> {
        let units = checkout.program.own_packages().into_iter().flat_map(|package| package.units());
        let is_written =
            |unit: &Unit| !unit.file.is_generated && !unit.file.path.is_under(checkout.profile().test_folder);

        let (uses, unknown) = self.in_units(checkout.program, units.filter(is_written).collect());
        checkout.note(unknown);
        uses
    }

    /// In the generated files beside the fields: deep copies and conversions.
    pub fn in_generated_code(self, checkout: &Checkout) -> Vec<FieldUse> {
        let program = checkout.program;
        let packages = self.fields.iter().map(|field| &field.id.folder).unique().map(|folder| program.package(folder));

        let units = packages.filter(|package| !package.is_vendored()).flat_map(|package| package.bulk_units(program));
        self.in_units(program, units.collect()).0
    }

    fn in_units<'a>(self, program: &'a Program<'a>, units: Vec<Unit<'a>>) -> (Vec<FieldUse>, Vec<Unresolved>) {
        let words = SoughtWords::new(self);
        let units = units.into_par_iter().filter(|unit| words.may_be_in(unit.file.go.text()));

        let found = units.map_init(
            || TypeChecker::new(Resolver::new(program)),
            |checker, unit| {
                let symbols = unit.symbols_where(|text| words.may_be_in(text));
                symbols.flat_map(|symbol| self.in_declaration(checker, symbol, &words)).collect_vec()
            },
        );
        found.collect::<Vec<_>>().into_iter().flatten().partition_result()
    }

    fn in_declaration<'a>(
        self,
        checker: &TypeChecker<'a>,
        symbol: Symbol<'a>,
        words: &SoughtWords,
    ) -> Vec<Result<FieldUse, Unresolved>> {
        let is_sought = |name: &str| words.fields.contains(&name) || words.holders.contains(&name);
        let reads_unkeyed = words.has_literal(symbol.unit.file.go.text());

        let mut found = Vec::new();
        for mention in checker.field_mentions(symbol, is_sought, reads_unkeyed) {
            let at = symbol.unit.file.cite(mention.span.line);
            if let Some((field, is_implied)) = self.used_by(&mention) {
                found.push(Ok(FieldUse {
                    field: field.clone(),
                    is_implied,
                    usage: mention.usage,
                    at,
                    user: symbol.into(),
                    is_in_function: symbol.decl.func().is_some(),
                    is_in_validation: gives_validation_errors(&checker.names, symbol),
                }));
            } else if matches!(mention.selected, Selected::Unknown) && words.fields.contains(&mention.name) {
                let what = format!("whose field `{}` this is could not be determined", mention.name);
                found.push(Err(Unresolved::new(at, what)));
            }
        }
        found
    }

    /// The field that it names, and whether that is a holder.
    fn used_by(&self, mention: &FieldMention) -> Option<(&Declared, bool)> {
        let is_it = |field: &&Declared| mention.is_of(field.name(), &field.at);
        let is_whole = matches!(mention.usage, FieldUsage::CopiedFrom | FieldUsage::CopiedTo);

        let direct = self.fields.iter().find(is_it).map(|field| (field, false));
        direct.or_else(|| self.holders.iter().find(is_it).filter(|_| is_whole).map(|holder| (holder, true)))
    }
}

fn gives_validation_errors<'a>(names: &Resolver<'a>, symbol: Symbol<'a>) -> bool {
    let results = symbol.decl.func().into_iter().flat_map(|func| &func.signature.results);
    let mut types = results.filter_map(|result| names.type_name(Type::Written(&result.ty, symbol.unit)));
    types.any(|name| matches!(name, (VALIDATION, "ErrorList" | "Error")))
}

/// What a text has to have to be worth parsing.
struct SoughtWords<'s> {
    fields: Vec<&'s str>,
    holders: Vec<&'s str>,
    /// The types that declare the fields, since a literal need not name its fields.
    owners: Vec<&'s str>,
}

impl<'s> SoughtWords<'s> {
    fn new(search: FieldSearch<'s>) -> Self {
        Self {
            fields: search.fields.iter().map(Declared::name).unique().collect(),
            holders: search.holders.iter().map(Declared::name).unique().collect(),
            owners: search.fields.iter().map(|field| field.id.receiver.as_str()).unique().collect(),
        }
    }

    fn may_be_in(&self, text: &str) -> bool {
        self.fields.iter().flat_map(|word| around(text, word)).any(|(before, after)| may_name_field(before, after))
            || self
                .holders
                .iter()
                .flat_map(|word| around(text, word))
                .any(|(before, after)| may_be_whole(before, after))
            || self.has_literal(text)
    }

    fn has_literal(&self, text: &str) -> bool {
        self.owners.iter().flat_map(|word| around(text, word)).any(|(_, after)| after.starts_with('{'))
    }
}

/// What comes before and after each occurrence of a whole word, without the blanks between.
fn around<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let sides = memmem::find_iter(text.as_bytes(), word).map(move |at| (&text[..at], &text[at + word.len()..]));

    let whole = sides.filter(move |(before, after)| !before.ends_with(is_letter) && !after.starts_with(is_letter));
    whole.map(|(before, after)| (before.trim_end(), after.trim_start()))
}

/// A selection may go on after a line break, and so after a comment. No other name starts a line without a dot.
fn may_name_field(before: &str, after: &str) -> bool {
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    before.ends_with(['.', '/']) || after.starts_with([':', '/']) || last_line.contains(". //")
}

fn may_be_whole(before: &str, after: &str) -> bool {
    may_name_field(before, after) && (!after.starts_with('.') || after.starts_with(".DeepCopy()"))
}
