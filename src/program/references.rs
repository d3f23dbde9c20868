//! What a declaration refers to, read without running it.

use super::{Meaning, Resolver, Site, Symbol, Unit};
use crate::golang::{Expr, ExprKind};

#[derive(Clone, Copy)]
pub enum Referent<'a> {
    Symbol(Symbol<'a>),
    Library {
        package: &'a str,
        name: &'a str,
    },
    /// A field or method of this name, of whatever type.
    Member,
    Text(&'a str),
}

impl<'a> Resolver<'a> {
    /// What `expr` itself refers to, if `may_matter` takes its name or text. Other names are not looked up, so
    /// their packages are not loaded.
    pub fn referent(&self, unit: Unit<'a>, expr: &'a Expr, may_matter: impl Fn(&str) -> bool) -> Option<Referent<'a>> {
        match &expr.kind {
            ExprKind::Str(text) => return may_matter(text).then_some(Referent::Text(text)),
            ExprKind::Name(name) | ExprKind::Select(_, name) if may_matter(name) => {}
            _ => return None,
        }

        match self.meaning(unit, expr) {
            Some(Meaning::Symbol(symbol)) => Some(Referent::Symbol(symbol)),
            Some(Meaning::Library { package, name }) => Some(Referent::Library { package, name }),
            Some(Meaning::Import(_) | Meaning::Undeclared(_)) => None,
            None => Some(Referent::Member),
        }
    }

    /// Every reference in the module to a package-level name, with the declaration that holds it.
    pub fn users_of(&self, wanted: Symbol<'a>, includes_tests: bool) -> Vec<(Symbol<'a>, Site<'a>)> {
        let units = self.program.units_mentioning(wanted.name(), includes_tests).into_iter();
        let users = units.flat_map(|unit| unit.symbols_where(|text| text.contains(wanted.name())));
        let references = users.flat_map(|user| {
            self.references(user, |name| name == wanted.name()).into_iter().map(move |found| (user, found))
        });
        let to_it =
            references.filter(|(_, (_, referent))| matches!(referent, Referent::Symbol(symbol) if *symbol == wanted));
        to_it.map(|(user, (expr, _))| (user, user.unit.file.site(expr.span.line))).collect()
    }

    /// The references of a declaration in source order, each with its expression.
    pub fn references(&self, from: Symbol<'a>, may_matter: impl Fn(&str) -> bool) -> Vec<(&'a Expr, Referent<'a>)> {
        let mut found = Vec::new();
        from.decl.walk(&mut |expr| {
            found.extend(self.referent(from.unit, expr, &may_matter).map(|referent| (expr, referent)));
            true
        });
        found
    }
}
