//! Where a change for OpenSearch goes beyond its backend.

use itertools::Itertools;

use super::Boundary;
use super::open_search::OpenSearch;
use crate::model::api::authentication::is_about_access;
use crate::model::facts::DeclarationId;
use crate::program::{Program, Referent, Resolver, Symbol};
use crate::source::Citation;

pub struct Overreach {
    pub declaration: DeclarationId,
    pub at: Citation,
    pub kind: OverreachKind,
}

#[derive(Clone, Copy)]
pub enum OverreachKind {
    /// It uses Kubernetes' authentication or authorization.
    Access,
    InProxy,
    /// It is in the cache or a backend, and refers to the proxy.
    UsesProxy,
    /// It is a function that installs without OpenSearch run too.
    DefaultStore,
}

impl Overreach {
    /// `changed` are declarations of Search. `is_whole_change` says that no other code changed with them.
    pub fn find<'a>(program: &'a Program<'a>, changed: &[Symbol<'a>], is_whole_change: bool) -> Vec<Self> {
        if changed.is_empty() {
            return Vec::new();
        }
        let names = Resolver::new(program);
        let backend = OpenSearch::read(&names);

        // A sweep through the whole module is not a change for OpenSearch, even if it passes through that backend.
        let is_for_backend = is_whole_change && changed.iter().any(|symbol| backend.concerns(&names, *symbol));
        let concerned = changed.iter().filter(|symbol| is_for_backend || backend.concerns(&names, **symbol));

        concerned.filter_map(|symbol| Self::judge(&names, &backend, *symbol)).collect()
    }

    fn judge<'a>(names: &Resolver<'a>, backend: &OpenSearch<'a>, symbol: Symbol<'a>) -> Option<Self> {
        let referents = names.references(symbol, |_| true).into_iter().map(|(_, referent)| referent).collect_vec();
        let is_shared_function = symbol.decl.func().is_some() && !backend.owns(symbol);

        let kind = match Boundary::of(&symbol.unit.file.path)? {
            _ if referents.iter().any(is_about_access) => OverreachKind::Access,
            Boundary::Proxy => OverreachKind::InProxy,
            Boundary::Backends | Boundary::Cache if referents.iter().any(is_in_proxy) => OverreachKind::UsesProxy,
            Boundary::Backends | Boundary::Cache if is_shared_function => OverreachKind::DefaultStore,
            _ => return None,
        };
        Some(Self { declaration: DeclarationId::of(symbol), at: symbol.site().cite(), kind })
    }
}

fn is_in_proxy(referent: &Referent) -> bool {
    matches!(referent, Referent::Symbol(symbol) if Boundary::of(&symbol.unit.file.path) == Some(Boundary::Proxy))
}
