//! From the parser's events to nodes, within the limits.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput};
use rustc_hash::FxHashMap;

use super::{BYTES_PER_NODE, Failure, NESTING_LIMIT, OBJECT_LIMIT, Problem};
use crate::manifest::lines::{indentation, with_offsets};
use crate::manifest::{Content, Field, MapFields, Node, Scalar, placeholder};

/// The places of a text's lines take about as much memory.
const LINES_PER_NODE: usize = 4;

struct Anchored<P> {
    node: Node<P>,
    size: usize,
    height: usize,
}

pub struct Builder<'a, P> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    locate: &'a dyn Fn(usize) -> P,
    anchors: FxHashMap<usize, Anchored<P>>,
    alias_budget: &'a mut usize,
    /// Nodes built so far, counted as for [`ALIAS_LIMIT`].
    size: usize,
    /// What `size` was when the present object began.
    object_start: usize,
    /// That of the copies which are kept for aliases.
    anchored_size: usize,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
}

impl<'a, P: Clone> Builder<'a, P> {
    pub fn new(text: &'a str, locate: &'a dyn Fn(usize) -> P, alias_budget: &'a mut usize) -> Self {
        let (events, anchors) = (Parser::new_from_str(text), FxHashMap::default());
        Self { text, events, locate, anchors, alias_budget, size: 0, object_start: 0, anchored_size: 0, deepest: 0 }
    }

    /// What follows counts towards a limit of its own.
    pub fn begin_object(&mut self) {
        self.object_start = self.size;
    }

    pub fn documents(&mut self) -> Result<Vec<Node<P>>, Failure<P>> {
        let mut nodes = Vec::new();
        while let Some(node) = self.node(0)? {
            nodes.push(node);
        }
        Ok(nodes)
    }

    /// The next node, or `None` at the end of the list, map or text that is being read.
    pub fn node(&mut self, depth: usize) -> Result<Option<Node<P>>, Failure<P>> {
        self.next_start()?.map(|(event, span)| self.node_from(event, span, depth)).transpose()
    }

    /// The event with which the next node starts.
    pub fn next_start(&mut self) -> Result<Option<(Event<'a>, Span)>, Failure<P>> {
        loop {
            match self.events.next().transpose().map_err(|error| self.syntax_failure(&error))? {
                None | Some((Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _)) => return Ok(None),
                Some((event, span)) if event.is_node() => return Ok(Some((event, span))),
                Some(_) => {}
            }
        }
    }

    pub fn place(&self, span: Span) -> P {
        (self.locate)(span.start.byte_offset().unwrap_or_default())
    }

    pub fn node_from(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node<P>, Failure<P>> {
        let at = self.place(span);
        if depth > NESTING_LIMIT {
            return Err(Failure { at, problem: Problem::TooDeep });
        } else if self.size - self.object_start > OBJECT_LIMIT {
            return Err(Failure { at, problem: Problem::TooLarge });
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
            self.anchored_size += size;
            if self.anchored_size > OBJECT_LIMIT {
                return Err(Failure { at: node.at, problem: Problem::TooLarge });
            }
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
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
        let breaks = span.end.line().saturating_sub(span.start.line());
        let lines = if (1..OBJECT_LIMIT).contains(&breaks) { self.align_lines(&text, span) } else { Vec::new() };
        self.size += lines.len() / LINES_PER_NODE;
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
        let mut fields = MapFields::default();
        while let Some(key) = self.node(depth)? {
            let Some(value) = self.node(depth)? else { break };
            add_field(&mut fields, key, value)?;
        }
        Ok(Content::Map(fields.into()))
    }
}

pub fn add_field<P: Clone>(fields: &mut MapFields<P>, key: Node<P>, mut value: Node<P>) -> Result<(), Failure<P>> {
    let Node { at: key_at, content: key } = key;
    if matches!(value.content, Content::Null) {
        // An omitted value has no text of its own.
        value.at = key_at.clone();
    }

    let key = match key {
        Content::Scalar(key) if key.is_plain && key.text == "<<" => {
            for (key, field) in merged_fields(value)? {
                fields.entry(key).or_insert(field);
            }
            return Ok(());
        }
        Content::Scalar(key) => key.text,
        Content::Null => "null".to_owned(),
        _ => return Err(Failure { at: key_at, problem: Problem::ComplexKey }),
    };
    fields.insert(key, Field { key_at, value });
    Ok(())
}

/// The fields that `<<` brings in, those that take precedence first.
fn merged_fields<P: Clone>(source: Node<P>) -> Result<Vec<(String, Field<P>)>, Failure<P>> {
    let maps = if let Content::List(maps) = source.content { maps } else { vec![source] };
    let mut merged = Vec::new();
    for map in maps {
        let Content::Map(fields) = map.content else { return Err(Failure { at: map.at, problem: Problem::BadMerge }) };
        merged.extend(Arc::unwrap_or_clone(fields));
    }
    Ok(merged)
}
