//! Reads YAML, and so JSON, to trees whose nodes know their places.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use thiserror::Error;

use super::lines::{indentation, with_offsets};
use super::{Content, Field, Node, Scalar, placeholder};

/// How deep lists and maps may nest, aliases included.
pub const NESTING_LIMIT: usize = 128;
/// How many nodes the aliases of one text may add. Long text counts as several nodes.
const ALIAS_LIMIT: usize = 100_000;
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
    #[error("an alias refers to the node that holds it")]
    CircularAlias,
    #[error("a list or map is used as a key")]
    ComplexKey,
    #[error("`<<` merges something that is not a map")]
    BadMerge,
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
            // A failure at the very end belongs to the last line, not to the next document.
            let last = text.trim_end().len().saturating_sub(1);
            let mut builder = Builder {
                text,
                events: Parser::new_from_str(text),
                locate: &|offset| locate(start + offset.min(last)),
                anchors: FxHashMap::default(),
                alias_budget: &mut self.alias_budget,
                size: 0,
                deepest: 0,
            };
            match builder.documents() {
                Ok(nodes) => nodes.into_iter().for_each(|node| flatten(node, &mut documents.nodes)),
                Err(failure) => documents.failures.push(failure),
            }
        }
        documents
    }
}

/// Each document is parsed alone, so that a broken one does not hide those after it.
fn split_documents(text: &str) -> Vec<(usize, &str)> {
    let is_marker = |at: &usize| text[at + 3..].chars().next().is_none_or(char::is_whitespace);
    let markers = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1).filter(is_marker);
    let has_content = |piece: &str| piece.lines().any(|line| !line.trim().is_empty() && !line.starts_with(['#', '%']));
    let mut start = 0;
    let pieces = markers.chain([text.len()]).map(|end| {
        let start = std::mem::replace(&mut start, end);
        (start, &text[start..end])
    });
    pieces.filter(|(_, piece)| has_content(piece)).collect()
}

fn flatten<P>(mut node: Node<P>, into: &mut Vec<Node<P>>) {
    let is_list = node.kind().is_some_and(|kind| kind.ends_with("List"));
    if let (true, Content::Map(fields)) = (is_list, &mut node.content)
        && let Some(Content::List(items)) = fields.get_mut("items").map(|field| &mut field.value.content)
    {
        std::mem::take(items).into_iter().for_each(|item| flatten(item, into));
    } else if !matches!(node.content, Content::Null) {
        into.push(node);
    }
}

struct Anchored<P> {
    node: Node<P>,
    size: usize,
    height: usize,
}

struct Builder<'a, P> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    locate: &'a dyn Fn(usize) -> P,
    anchors: FxHashMap<usize, Anchored<P>>,
    alias_budget: &'a mut usize,
    /// Nodes built so far, counted as for [`ALIAS_LIMIT`].
    size: usize,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
}

impl<P: Clone> Builder<'_, P> {
    fn documents(&mut self) -> Result<Vec<Node<P>>, Failure<P>> {
        let mut nodes = Vec::new();
        while let Some(node) = self.node(0)? {
            nodes.push(node);
        }
        Ok(nodes)
    }

    /// The next node, or `None` at the end of the list, map or text that is being read.
    fn node(&mut self, depth: usize) -> Result<Option<Node<P>>, Failure<P>> {
        let (event, span) = loop {
            match self.events.next().transpose().map_err(|error| self.syntax_failure(&error))? {
                None | Some((Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _)) => return Ok(None),
                Some((event, span)) if event.is_node() => break (event, span),
                Some(_) => {}
            }
        };

        let at = (self.locate)(span.start.byte_offset().unwrap_or_default());
        if depth > NESTING_LIMIT {
            return Err(Failure { at, problem: Problem::TooDeep });
        }

        let anchor = event.anchor_id();
        let (size_before, deepest_before) = (self.size, std::mem::replace(&mut self.deepest, depth));
        self.size += 1;
        let content = match event {
            Event::Scalar { value, style, tag, .. } => {
                let is_tagged_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                self.scalar(value.into_owned(), matches!(style, ScalarStyle::Plain { .. }) && !is_tagged_text, span)
            }
            Event::Alias { anchor_id, .. } => {
                self.expand(anchor_id, depth).map_err(|problem| Failure { at: at.clone(), problem })?
            }
            Event::SequenceStart { .. } => self.list(depth + 1)?,
            _ => self.map(depth + 1)?,
        };

        let node = Node { at, content };
        if let Some(anchor) = anchor {
            let (size, height) = (self.size - size_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Some(node))
    }

    fn syntax_failure(&self, error: &ScanError) -> Failure<P> {
        let problem = match error.kind() {
            ErrorKind::RecursionLimitExceeded => Problem::TooDeep,
            kind => Problem::Syntax(kind.to_string()),
        };
        Failure { at: (self.locate)(error.marker().byte_offset().unwrap_or_default()), problem }
    }

    fn scalar(&mut self, text: String, is_plain: bool, span: Span) -> Content<P> {
        if is_plain && matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL") {
            return Content::Null;
        }
        self.size += text.len() / BYTES_PER_NODE;
        let lines = if span.end.line() > span.start.line() { self.align_lines(&text, span) } else { Vec::new() };
        Content::Scalar(Scalar { text: placeholder::restore(text), is_plain, lines })
    }

    /// Finds each written line in the scalar's text. After an escape the two differ, and the last place stands.
    fn align_lines(&self, text: &str, span: Span) -> Vec<(usize, P)> {
        let range = span.byte_range().unwrap_or_default();
        let (mut lines, mut cursor) = (Vec::new(), 0);
        for (offset, line) in with_offsets(self.text.get(range.clone()).unwrap_or_default()) {
            let written = line.trim();
            if written.is_empty() {
                continue;
            }
            cursor += indentation(&text[cursor..]);
            lines.push((cursor, (self.locate)(range.start + offset + indentation(line))));
            let unquoted = written.strip_prefix(['"', '\'']).filter(|_| offset == 0);
            match [written].into_iter().chain(unquoted).find(|written| text[cursor..].starts_with(written)) {
                Some(written) => cursor += written.len(),
                None => break,
            }
        }
        lines
    }

    fn expand(&mut self, anchor: usize, depth: usize) -> Result<Content<P>, Problem> {
        let anchored = self.anchors.get(&anchor).ok_or(Problem::CircularAlias)?;
        *self.alias_budget = self.alias_budget.checked_sub(anchored.size).ok_or(Problem::TooManyAliases)?;
        self.size += anchored.size;
        self.deepest = depth + anchored.height;
        if self.deepest > NESTING_LIMIT { Err(Problem::TooDeep) } else { Ok(anchored.node.content.clone()) }
    }

    fn list(&mut self, depth: usize) -> Result<Content<P>, Failure<P>> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            items.push(item);
        }
        Ok(Content::List(items))
    }

    fn map(&mut self, depth: usize) -> Result<Content<P>, Failure<P>> {
        let mut fields = IndexMap::default();
        while let Some(Node { at: key_at, content: key }) = self.node(depth)? {
            let Some(mut value) = self.node(depth)? else { break };
            if matches!(value.content, Content::Null) {
                // An omitted value has no text of its own.
                value.at = key_at.clone();
            }
            let key = match key {
                Content::Scalar(key) if key.is_plain && key.text == "<<" => {
                    for (key, field) in merged_fields(value)? {
                        fields.entry(key).or_insert(field);
                    }
                    continue;
                }
                Content::Scalar(key) => key.text,
                Content::Null => "null".to_owned(),
                _ => return Err(Failure { at: key_at, problem: Problem::ComplexKey }),
            };
            fields.insert(key, Field { key_at, value });
        }
        Ok(Content::Map(fields))
    }
}

/// The fields that `<<` brings in, those that take precedence first.
fn merged_fields<P>(source: Node<P>) -> Result<Vec<(String, Field<P>)>, Failure<P>> {
    let maps = if let Content::List(maps) = source.content { maps } else { vec![source] };
    let mut merged = Vec::new();
    for map in maps {
        let Content::Map(fields) = map.content else { return Err(Failure { at: map.at, problem: Problem::BadMerge }) };
        merged.extend(fields);
    }
    Ok(merged)
}

#[cfg(test)]
pub(super) mod tests;
