//! The constants and variables that a text goes into, and the functions that use those.

use super::literal::Source;
use super::{Emitter, Fit};
use crate::golang::{DeclKind, ExprKind};
use crate::program::{Form, Resolver, Symbol, Type};

/// How many holders are followed, one from another.
const LIMIT: usize = 3;

pub struct Holders<'a> {
    pub symbols: Vec<Symbol<'a>>,
    pub uses: Vec<Emitter>,
}

impl<'a> Holders<'a> {
    /// Empty for a text that is written in a function.
    pub fn follow(names: &Resolver<'a>, source: &Source<'a>) -> Self {
        let first = source.function.decl.func().is_none().then_some(source.function);
        let mut found = Self { symbols: Vec::from_iter(first), uses: Vec::new() };

        for index in 0..LIMIT {
            let Some(&holder) = found.symbols.get(index) else { break };
            for (user, site) in names.users_of(holder, false) {
                if lists_collectors(names, user) || found.symbols.contains(&user) {
                    continue;
                }

                if user.decl.func().is_some() {
                    let (text, function) = (holder.name().to_owned(), user.site().cite());
                    found.uses.push(Emitter { at: site.cite(), fit: Fit::Use, text, function });
                } else {
                    found.symbols.push(user);
                }
            }
        }
        found
    }
}

/// Whether it is or returns a list of metrics, which is only there to register them.
fn lists_collectors<'a>(names: &Resolver<'a>, symbol: Symbol<'a>) -> bool {
    let written = match &symbol.decl.kind {
        DeclKind::Func { func, .. } => func.signature.results.first().map(|result| &*result.ty),
        DeclKind::Value { value: Some(value), .. } => match &value.kind {
            ExprKind::Composite { ty, .. } => ty.as_deref(),
            _ => None,
        },
        _ => None,
    };

    let Some(Form::List(element)) = written.map(|ty| names.underlying(Type::Written(ty, symbol.unit))) else {
        return false;
    };
    matches!(
        names.type_name(element),
        Some(
            ("github.com/prometheus/client_golang/prometheus", "Collector")
                | ("k8s.io/component-base/metrics", "Registerable")
        )
    )
}
