//! A declaration, named so that it can pass from one thread or revision to another.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Resolver, Symbol};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeclarationId {
    pub folder: String,
    /// Empty unless it is a method.
    pub receiver: String,
    pub name: String,
}

impl DeclarationId {
    pub fn of(symbol: Symbol) -> Self {
        let receiver = symbol.decl.receiver().map(|receiver| receiver.type_name.to_string()).unwrap_or_default();
        Self { folder: symbol.folder().to_owned(), receiver, name: symbol.name().to_owned() }
    }

    pub fn find<'a>(&'a self, names: &Resolver<'a>) -> Option<Symbol<'a>> {
        names.program.package(&self.folder).find(&self.receiver, &self.name)
    }
}

impl fmt::Display for DeclarationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.receiver, if self.receiver.is_empty() { "" } else { "." }, self.name)
    }
}
