//! Ginkgo specs, linked to code by what they use. They run against a cluster, so no call leads from them to it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::ginkgo::{Blocks, Focus, GinkgoBlock};
use crate::golang::{Decl, DeclKind, ExprKind, Span};
use crate::model::Checkout;
use crate::model::facts::Declared;
use crate::model::process::component::Component;
use crate::program::{DeclarationId, Referent, Resolver, Symbol, TypeChecker, Unit};
use crate::source::Citation;

/// A clue that more files than this have says nothing about one controller.
const COMMON: usize = 6;

/// Something that a spec would mention if it tested the code in question.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Clue {
    Declaration(DeclarationId),
    Field(Declared),
    /// A metric's name. Prometheus adds suffixes to some.
    Metric(String),
    /// A resource of an aggregated API, which is asked for by its URL.
    Served(String),
}

#[derive(Clone)]
pub struct Spec {
    /// The innermost spec or container around the use.
    pub at: Citation,
    pub title: Option<String>,
    /// The name of the clue, as the spec or its helper has it. Empty for a spec that no clue led to.
    pub uses: String,
    pub focus: Focus,
}

impl Spec {
    fn new<'a>(blocks: &Blocks<'a>, block: &GinkgoBlock<'a>, uses: &str) -> Self {
        let title = block.title.map(str::to_owned);
        Self { at: block.site.cite(), title, uses: uses.to_owned(), focus: blocks.focus(block) }
    }
}

/// The Go files of the end-to-end suites and their framework.
pub struct Suites<'a> {
    names: Resolver<'a>,
    units: Vec<Unit<'a>>,
}

impl<'a> Suites<'a> {
    pub fn read(checkout: &Checkout<'a>) -> Self {
        let (program, files) = (checkout.program, checkout.snapshot().files_under(checkout.profile().e2e_folder));
        let folders = files.iter().filter(|path| path.as_str().ends_with(".go")).map(|path| path.folder()).unique();
        let packages = folders.map(|folder| program.package(folder));

        let units = packages.flat_map(|package| package.units().chain(package.test_units(program))).collect();
        Self { names: Resolver::new(program), units }
    }

    /// The specs that use one of `clues`, themselves or through helpers, in the order of their places.
    pub fn specs_using(&self, component: &Component, clues: &[Clue]) -> Vec<Spec> {
        // A helper is sought on behalf of the clue that it uses.
        let mut pending = clues.iter().filter_map(|clue| Some((self.resolve(clue)?, None))).collect_vec();
        let (mut found, mut helpers) = (Vec::new(), Vec::new());

        while let Some((sought, on_behalf_of)) = pending.pop() {
            for user in self.possible_users(sought) {
                let uses = self.uses_in(user, sought);
                if uses.is_empty() || matches!(sought, Sought::Metric(_)) && self.is_about_others(user, component) {
                    continue;
                }

                let blocks = Blocks::in_declaration(&self.names, user);
                for (span, name) in uses {
                    let name = on_behalf_of.unwrap_or(name);
                    match blocks.innermost_around(span).filter(|_| self.is_in_suite(user)) {
                        Some(block) => found.push(Spec::new(&blocks, block, name)),
                        None if helpers.contains(&user) => {}
                        None => {
                            helpers.push(user);
                            pending.push((Sought::Symbol(user), Some(name)));
                        }
                    }
                }
            }
        }

        found.sort_by(|a, b| (&a.at, &a.uses).cmp(&(&b.at, &b.uses)));
        found.dedup_by(|a, b| a.at == b.at);
        found
    }

    /// The outermost blocks of each suite file that is called `NAME_test.go`, whatever the case and underscores.
    pub fn specs_in_files_named(&self, component: &Component, wanted: &[impl AsRef<str>]) -> Vec<Spec> {
        let mut found = Vec::new();
        for unit in &self.units {
            let Some(stem) = unit.file.path.name().strip_suffix("_test.go") else { continue };
            let is_named = wanted.iter().any(|name| name.as_ref().eq_ignore_ascii_case(&stem.replace('_', "")));
            // The operator has a suite of its own, which tests nothing else.
            let is_operators =
                unit.package.folder.rsplit('/').next().is_some_and(|name| component.profile.is_operator(name));
            if !is_named || is_operators != component.is_operator() {
                continue;
            }

            found.extend(unit.find("", "_").filter_map(|symbol| self.outermost_spec(symbol)));
        }
        found
    }

    /// What the `var _` at this place declares. One that is no block, such as `BeforeSuite`, bears on every spec.
    pub fn spec_declared_at(&self, at: &Citation) -> Option<Spec> {
        let program = self.names.program;
        let package = program.package(at.path().folder());
        let unit = package.units().chain(package.test_units(program)).find(|unit| unit.file.path == *at.path())?;
        let symbol = unit.find("", "_").find(|symbol| symbol.site().cite() == *at && self.is_in_suite(*symbol))?;

        let whole_suite = Spec { at: at.clone(), title: None, uses: String::new(), focus: Focus::Suite };
        Some(self.outermost_spec(symbol).unwrap_or(whole_suite))
    }

    fn outermost_spec(&self, symbol: Symbol<'a>) -> Option<Spec> {
        let blocks = Blocks::in_declaration(&self.names, symbol);
        blocks.all.first().map(|block| Spec::new(&blocks, block, ""))
    }

    fn resolve<'c>(&self, clue: &'c Clue) -> Option<Sought<'c, 'a>> {
        match clue {
            Clue::Declaration(DeclarationId { folder, receiver, name }) => {
                self.names.program.package(folder).find(receiver, name).map(Sought::Symbol)
            }
            Clue::Field(field) => Some(Sought::Field(field)),
            Clue::Metric(name) => Some(Sought::Metric(name)),
            Clue::Served(resource) => Some(Sought::Served(resource)),
        }
    }

    /// Each with the name under which `user` has it.
    fn uses_in<'c>(&self, user: Symbol<'a>, sought: Sought<'c, 'a>) -> Vec<(Span, &'c str)>
    where
        'a: 'c,
    {
        if let Sought::Field(field) = sought {
            let mentions =
                TypeChecker::new(self.names.clone()).field_mentions(user, |name| name == field.name(), false);
            let of_it = mentions.into_iter().filter(|mention| mention.is_of(field.name(), &field.at));
            return of_it.map(|mention| (mention.span, field.name())).collect();
        }

        let references = self.names.references(user, |name| name.contains(sought.word())).into_iter();
        references.filter_map(|(expr, to)| Some((expr.span, sought.name_in(to)?))).collect()
    }

    /// The declarations whose text has the word. Only these are parsed.
    fn possible_users(&self, sought: Sought) -> Vec<Symbol<'a>> {
        let word = sought.word();
        let files = self.units.iter().filter(|unit| unit.file.go.has_text(word)).collect_vec();
        if files.len() > COMMON && !matches!(sought, Sought::Served(_)) {
            return Vec::new();
        }

        files.into_iter().flat_map(|unit| unit.symbols_where(|text| text.contains(word))).collect()
    }

    /// The framework's packages have no specs of their own to run.
    fn is_in_suite(&self, symbol: Symbol) -> bool {
        symbol.unit.package.has_tests()
    }

    /// Several components have a metric of one name, so a spec that names components counts only for those.
    fn is_about_others(&self, user: Symbol<'a>, component: &Component) -> bool {
        let texts = self.names.references(user, |_| true).into_iter().filter_map(|(_, to)| constant_text(to));
        let all = component.profile.components(self.names.program.snapshot());
        let named = texts.filter(|text| all.iter().any(|known| known.name == *text)).collect_vec();

        !named.is_empty() && !named.contains(&&*component.name)
    }
}

/// A clue with its declaration looked up, or a helper of the specs.
#[derive(Clone, Copy)]
enum Sought<'c, 'a> {
    Symbol(Symbol<'a>),
    Field(&'c Declared),
    Metric(&'c str),
    Served(&'c str),
}

impl<'c, 'a: 'c> Sought<'c, 'a> {
    fn word(self) -> &'c str {
        match self {
            Self::Symbol(symbol) => symbol.name(),
            Self::Field(field) => field.name(),
            Self::Metric(word) | Self::Served(word) => word,
        }
    }

    /// The name under which `referent` has it, if it does.
    fn name_in(self, referent: Referent<'a>) -> Option<&'c str> {
        match (self, referent) {
            (Self::Symbol(wanted), Referent::Symbol(symbol)) if wanted == symbol => Some(symbol.name()),
            (Self::Metric(name), Referent::Text(text)) => {
                matches!(text.strip_prefix(name)?, "" | "_sum" | "_count" | "_bucket").then_some(text)
            }
            (Self::Served(resource), Referent::Text(text)) => is_path_to(text, resource).then_some(resource),
            _ => None,
        }
    }
}

/// Whether `text` has `/apis/GROUP/VERSION/RESOURCE`, or is the end of such a path from the resource on.
fn is_path_to(text: &str, resource: &str) -> bool {
    let whole_path = text.split('/').skip_while(|segment| *segment != "apis").skip(3);
    let ending = text.strip_prefix('/').into_iter().flat_map(|rest| rest.split('/'));
    [whole_path.collect_vec(), ending.collect()]
        .iter()
        .any(|segments| segments.starts_with(&resource.split('/').collect_vec()))
}

fn constant_text(referent: Referent<'_>) -> Option<&str> {
    match referent {
        Referent::Text(text) => Some(text),
        Referent::Symbol(Symbol { decl: Decl { kind: DeclKind::Value { value: Some(value), .. }, .. }, .. }) => {
            if let ExprKind::Str(text) = &value.kind {
                Some(text)
            } else {
                None
            }
        }
        _ => None,
    }
}
