//! The code that is there only for Search's OpenSearch backend, found from its uses of the client library.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::golang::DeclKind;
use crate::karmada::layout::SEARCH_BACKENDS;
use crate::program::{Referent, Resolver, Symbol, Type};

const CLIENT_LIBRARY: &str = "github.com/opensearch-project/";

pub struct OpenSearch<'a> {
    own: FxHashSet<Symbol<'a>>,
}

impl<'a> OpenSearch<'a> {
    /// The types that hold a client, their methods and constructors, and what nothing else uses.
    pub fn read(names: &Resolver<'a>) -> Self {
        let packages = names.program.folders_from(SEARCH_BACKENDS);
        let units = packages.iter().flat_map(|folder| names.program.package(folder).units());
        let all = units.flat_map(|unit| unit.symbols_where(|_| true)).collect_vec();

        let mut users: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
        for &user in &all {
            for (_, referent) in names.references(user, |_| true) {
                if let Referent::Symbol(used) = referent {
                    users.entry(used).or_default().push(user);
                }
            }
        }

        let mut backend = Self { own: FxHashSet::default() };
        loop {
            let users_of = |symbol| users.get(&symbol).map_or(&[][..], Vec::as_slice);
            let further = all.iter().filter(|symbol| !backend.owns(**symbol));
            let further = further.filter(|symbol| backend.takes_in(names, **symbol, users_of(**symbol))).collect_vec();
            if further.is_empty() {
                return backend;
            }
            backend.own.extend(further);
        }
    }

    fn takes_in(&self, names: &Resolver<'a>, symbol: Symbol<'a>, users: &[Symbol<'a>]) -> bool {
        if let Some(receiver) = symbol.decl.receiver() {
            return symbol.unit.package.find("", &receiver.type_name).is_some_and(|owner| self.owns(owner));
        }

        let is_type = matches!(symbol.decl.kind, DeclKind::Type { .. });
        let first_result = symbol.decl.func().and_then(|func| func.signature.results.first());
        let made = first_result.and_then(|result| names.declaration(Type::Written(&result.ty, symbol.unit)));
        // Code outside the backends may use what is exported.
        let is_private = !symbol.name().starts_with(char::is_uppercase);

        made.is_some_and(|made| self.owns(made))
            || (is_type || users.is_empty() && is_private) && uses_client(names, symbol)
            || is_private && !users.is_empty() && users.iter().all(|user| self.owns(*user))
    }

    pub fn owns(&self, symbol: Symbol<'a>) -> bool {
        self.own.contains(&symbol)
    }

    /// Whether this declaration is the backend's own, or refers to that code or to its library.
    pub fn concerns(&self, names: &Resolver<'a>, user: Symbol<'a>) -> bool {
        let references = names.references(user, |name| self.own.iter().any(|own| own.name() == name));
        self.owns(user)
            || references.iter().any(|(_, referent)| matches!(referent, Referent::Symbol(used) if self.owns(*used)))
            || uses_client(names, user)
    }
}

fn uses_client<'a>(names: &Resolver<'a>, user: Symbol<'a>) -> bool {
    user.unit.file.go.imports().any(|import| import.path.starts_with(CLIENT_LIBRARY))
        && names.references(user, |_| true).iter().any(
            |(_, referent)| matches!(referent, Referent::Library { package, .. } if package.starts_with(CLIENT_LIBRARY)),
        )
}
