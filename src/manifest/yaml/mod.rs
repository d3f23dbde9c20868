//! Reads YAML, and so JSON, to trees whose nodes know their places.

mod builder;
mod stream;

use thiserror::Error;

use super::{Content, Node, placeholder};
use builder::Builder;
pub use stream::each_object;

/// How deep lists and maps may nest, aliases included.
pub const NESTING_LIMIT: usize = 128;
/// How many nodes the aliases of one text may add. Long text counts as several nodes.
const ALIAS_LIMIT: usize = 100_000;
/// How many nodes one object may have. An API server stores none that comes near it.
pub const OBJECT_LIMIT: usize = 1_000_000;
const BYTES_PER_NODE: usize = 64;

/// Why one document could not be read.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum Problem {
    #[error("it is not valid YAML: {0}")]
    Syntax(String),
    #[error("its lists and maps nest more than {NESTING_LIMIT} deep")]
    TooDeep,
    #[error("its aliases expand to more than {ALIAS_LIMIT} nodes")]
    TooManyAliases,
    #[error("it has more than {OBJECT_LIMIT} keys and values in one object")]
    TooLarge,
    #[error("an alias refers to the node that holds it")]
    CircularAlias,
    #[error("a list or map is used as a key")]
    ComplexKey,
    #[error("`<<` merges something that is not a map")]
    BadMerge,
}

impl Problem {
    /// Whether the text may be sound YAML, and is only more than is read.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooDeep | Self::TooManyAliases | Self::TooLarge | Self::CircularAlias)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure<P> {
    pub at: P,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Documents<P> {
    /// Every document that is not empty. A Kubernetes `List` gives its items.
    pub nodes: Vec<Node<P>>,
    pub failures: Vec<Failure<P>>,
}

/// Reads every document of `text`. `locate` gives the place of a byte offset.
pub fn read<P: Clone>(text: &str, locate: &dyn Fn(usize) -> P) -> Documents<P> {
    YamlReader::new().read(text, locate)
}

/// Reads texts that share one [`ALIAS_LIMIT`].
pub(super) struct YamlReader {
    alias_budget: usize,
}

impl YamlReader {
    pub fn new() -> Self {
        Self { alias_budget: ALIAS_LIMIT }
    }

    pub fn read<P: Clone>(&mut self, text: &str, locate: &dyn Fn(usize) -> P) -> Documents<P> {
        let text = placeholder::hide(text);
        let mut documents = Documents { nodes: Vec::new(), failures: Vec::new() };
        for (start, text) in split_documents(&text) {
            let locate = within(start, text, locate);
            let mut builder = Builder::new(text, &locate, &mut self.alias_budget);
            match builder.documents() {
                Ok(nodes) => nodes.into_iter().for_each(|node| flatten(node, &mut documents.nodes)),
                Err(failure) => documents.failures.push(failure),
            }
        }
        documents
    }
}

/// Places the offsets of a document. A failure at its very end belongs to its last line, not to the next document.
fn within<'l, P>(start: usize, text: &str, locate: &'l dyn Fn(usize) -> P) -> impl Fn(usize) -> P + use<'l, P> {
    let last = text.trim_end().len().saturating_sub(1);
    move |offset| locate(start + offset.min(last))
}

/// Each document is parsed alone, so that a broken one does not hide those after it.
fn split_documents(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_marker = move |at: &usize| text[at + 3..].chars().next().is_none_or(char::is_whitespace);
    let markers = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1).filter(is_marker);
    let has_content = |piece: &str| piece.lines().any(|line| !line.trim().is_empty() && !line.starts_with(['#', '%']));
    let mut start = 0;
    let pieces = markers.chain([text.len()]).map(move |end| {
        let start = std::mem::replace(&mut start, end);
        (start, &text[start..end])
    });
    pieces.filter(move |(_, piece)| has_content(piece))
}

fn flatten<P: Clone>(mut node: Node<P>, into: &mut Vec<Node<P>>) {
    let is_list = node.kind().is_some_and(|kind| kind.ends_with("List"));
    if is_list
        && let Some(fields) = node.fields_mut()
        && let Some(Content::List(items)) = fields.get_mut("items").map(|field| &mut field.value.content)
    {
        std::mem::take(items).into_iter().for_each(|item| flatten(item, into));
    } else if !matches!(node.content, Content::Null) {
        into.push(node);
    }
}

#[cfg(test)]
pub(super) mod tests;
