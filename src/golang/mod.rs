//! One Go file to owned facts, by tree-sitter. This layer knows nothing of other files, Karmada or I/O.
//!
//! A file is first cut into its top-level declarations, and each is parsed only when something asks for it.

mod comparison;
mod condensed;
mod constraint;
mod error;
mod file;
mod import;
mod literal;
mod lower;
mod module_file;
mod outline;
mod parse;
mod parts;
mod syntax;
mod token;
mod walk;

pub use constraint::is_built;
pub use error::SyntaxError;
pub use file::{GoFile, Outlined};
pub use import::Import;
pub use literal::format_fragments;
pub use module_file::Directive;
pub use outline::Declares;
pub use parse::new_parser;
pub use parts::Parts;
pub use syntax::*;
pub use token::{Mention, mentions, tokens};
pub use walk::walk_block;
