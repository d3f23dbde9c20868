//! The places that name a label, an annotation, a finalizer, a condition or a taint, whether or not they are run.

use itertools::Itertools;
use rayon::prelude::*;

use crate::golang::{DeclKind, ExprKind};
use crate::model::Checkout;
use crate::model::facts::{Declared, key_fits};
pub use crate::model::object::KeyUse;
use crate::model::object::key_uses_alone;
use crate::program::library::objects::is_api_package;
use crate::program::{Machine, Package, Program, Referent, Resolver, Symbol, Unit};
use crate::source::Citation;

/// A key's text, and all that spells it.
pub struct KeySpellings {
    pub text: String,
    pub constants: Vec<Declared>,
    pub mentions: Vec<KeyMention>,
}

pub struct KeyMention {
    pub at: Citation,
    /// The function or variable that it is in.
    pub holder: Declared,
    /// Where the constant is declared; `None` for a literal.
    pub constant: Option<Citation>,
    pub is_test_code: bool,
}

impl Checkout<'_> {
    /// The texts of the constants called `name` or `package.name`, those of imported API packages included.
    pub fn constants_called(&self, name: &str) -> Vec<(Declared, String)> {
        let (package, bare) = name.rsplit_once('.').map_or((None, name), |(package, bare)| (Some(package), bare));
        if bare.is_empty() || !bare.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            return Vec::new();
        }

        let found = packages_with_keys(self.program).into_iter().filter_map(|package| package.find("", bare));
        let fitting =
            found.filter(|symbol| package.is_none_or(|package| may_be_imported_as(symbol.unit.package, package)));
        fitting.filter_map(|symbol| Some((symbol.into(), text_of(self.program, symbol)?))).collect()
    }

    pub fn spellings_of(&self, text: &str) -> KeySpellings {
        let quoted = format!("\"{text}\"");
        let units = packages_with_keys(self.program).into_iter().flat_map(Package::units).collect_vec();
        let holders = units.into_iter().filter(|unit| unit.file.go.has_text(&quoted));
        let candidates = holders.flat_map(|unit| unit.symbols_where(|part| part.contains(&quoted)));
        let constants = candidates.filter(|symbol| is_spelt(*symbol, text)).collect_vec();

        let words = constants.iter().map(|constant| constant.name()).chain([&*quoted]).unique().collect_vec();
        let units = words.iter().flat_map(|word| self.program.units_mentioning(word, true));
        let units = units.unique_by(|unit| &unit.file.path).filter(|unit| !unit.file.is_generated).collect_vec();
        let mentions = units.into_par_iter().flat_map_iter(|unit| self.mentions_in(unit, text, &words, &constants));

        KeySpellings {
            text: text.to_owned(),
            mentions: mentions.collect(),
            constants: constants.into_iter().map(Declared::from).collect(),
        }
    }

    fn mentions_in(&self, unit: Unit, text: &str, words: &[&str], constants: &[Symbol]) -> Vec<KeyMention> {
        let names = Resolver::new(self.program);
        let is_test_code = unit.file.is_test() || unit.file.path.is_under(self.profile().test_folder);
        let holders = unit.symbols_where(|part| words.iter().any(|word| part.contains(word)));

        let mut mentions = Vec::new();
        for holder in holders.filter(|holder| !constants.contains(holder)) {
            for (expr, referent) in names.references(holder, |name| name == text || words.contains(&name)) {
                let named = match referent {
                    Referent::Symbol(symbol) => Some(symbol),
                    Referent::Library { package, name } => names.declared_in(package, name),
                    Referent::Text(_) | Referent::Member => None,
                };
                let constant = named.filter(|symbol| constants.contains(symbol)).map(|symbol| symbol.site().cite());

                if constant.is_some() || matches!(referent, Referent::Text(found) if found == text) {
                    let at = unit.file.site(expr.span.line).cite();
                    mentions.push(KeyMention { at, holder: holder.into(), constant, is_test_code });
                }
            }
        }
        mentions
    }

    /// What each of these functions does with the key, and where, when it is run by itself.
    pub fn uses_alone(&self, holders: &[&Declared], text: &str) -> Vec<KeyUse> {
        let each = holders.par_iter().flat_map_iter(|holder| {
            let function = holder.id.find(&Resolver::new(self.program)).filter(|symbol| symbol.decl.func().is_some());
            function.map(|function| key_uses_alone(self.program, function)).unwrap_or_default()
        });
        each.filter(|found| key_fits(&found.name, text)).collect()
    }
}

/// The module's packages, and the API packages that they import.
fn packages_with_keys<'p>(program: &'p Program) -> Vec<&'p Package> {
    let own = program.own_packages();
    let imports = own.iter().flat_map(|package| &package.files).flat_map(|file| file.go.imports());
    let libraries = imports
        .map(|import| &*import.path)
        .unique()
        .filter(|path| is_api_package(path) && program.own_folder(path).is_none());

    let libraries: Vec<_> = libraries.collect_vec().into_par_iter().map(|path| program.imported(path)).collect();
    [own, libraries].concat()
}

/// By its name, or by the convention of `workv1alpha2` for `work/v1alpha2`.
fn may_be_imported_as(package: &Package, qualifier: &str) -> bool {
    package.name() == Some(qualifier) || package.import_path.replace('/', "").ends_with(qualifier)
}

/// Whether it is a constant or variable whose value is written as just this text.
fn is_spelt(symbol: Symbol, text: &str) -> bool {
    let DeclKind::Value { value: Some(value), .. } = &symbol.decl.kind else { return false };
    let literal = match &value.kind {
        ExprKind::Call { args, .. } if args.len() == 1 && is_constant(symbol) => &args[0],
        _ => value,
    };
    matches!(&literal.kind, ExprKind::Str(found) if &**found == text)
}

fn is_constant(symbol: Symbol) -> bool {
    matches!(symbol.decl.kind, DeclKind::Value { is_const: true, .. })
}

fn text_of(program: &Program, symbol: Symbol) -> Option<String> {
    let arena = bumpalo::Bump::new();
    let mut machine = Machine::new(program, &arena);
    let value = matches!(symbol.decl.kind, DeclKind::Value { .. }).then(|| machine.value_of(symbol))?;
    machine.resolve_library_value(value).as_text().filter(|text| text.is_complete).map(|text| text.text.to_owned())
}
