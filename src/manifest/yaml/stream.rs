//! Reads a text of any size, one object at a time.

use granit_parser::Event;

use super::builder::{Builder, add_field};
use super::{ALIAS_LIMIT, Failure, flatten, split_documents, within};
use crate::manifest::{Content, MapFields, Node, placeholder};

/// Hands each document to `visit` until that fails, and of a list or a Kubernetes `List` each item. None is kept.
pub fn each_object<P: Clone, E>(
    text: &str,
    locate: &dyn Fn(usize) -> P,
    visit: &mut dyn FnMut(Result<Node<P>, Failure<P>>) -> Result<(), E>,
) -> Result<(), E> {
    let (text, mut alias_budget) = (placeholder::hide(text), ALIAS_LIMIT);
    for (start, text) in split_documents(&text) {
        let locate = within(start, text, locate);
        let builder = Builder::new(text, &locate, &mut alias_budget);
        let mut stream = ObjectStream { builder, map: None, is_in_list: false, had_items: false };

        while let Some(node) = stream.next().or_else(|failure| visit(Err(failure)).map(|()| None))? {
            let mut objects = Vec::new();
            flatten(node, &mut objects);
            objects.into_iter().try_for_each(|object| visit(Ok(object)))?;
        }
    }
    Ok(())
}

struct ObjectStream<'a, P> {
    builder: Builder<'a, P>,
    /// The outermost map, while it is being read.
    map: Option<(P, MapFields<P>)>,
    is_in_list: bool,
    /// Whether that map only holds objects, which were handed out.
    had_items: bool,
}

impl<P: Clone> ObjectStream<'_, P> {
    fn next(&mut self) -> Result<Option<Node<P>>, Failure<P>> {
        loop {
            let found = if self.is_in_list {
                self.item()?
            } else if let Some((at, fields)) = self.map.take() {
                self.field(at, fields)?
            } else {
                let Some((event, span)) = self.builder.next_start()? else { return Ok(None) };
                self.builder.begin_object();
                match event {
                    _ if event.anchor_id().is_some() => return self.builder.node_from(event, span, 0).map(Some),
                    Event::SequenceStart { .. } => self.is_in_list = true,
                    Event::MappingStart { .. } => self.map = Some((self.builder.place(span), MapFields::default())),
                    _ => return self.builder.node_from(event, span, 0).map(Some),
                }
                None
            };
            if found.is_some() {
                return Ok(found);
            }
        }
    }

    fn item(&mut self) -> Result<Option<Node<P>>, Failure<P>> {
        self.builder.begin_object();
        let item = self.builder.node(1)?;
        self.is_in_list = item.is_some();
        Ok(item)
    }

    /// Reads one more field of the outermost map, and gives the map at its end.
    fn field(&mut self, at: P, mut fields: MapFields<P>) -> Result<Option<Node<P>>, Failure<P>> {
        let Some(key) = self.builder.node(1)? else {
            return Ok(
                (!std::mem::take(&mut self.had_items)).then_some(Node { at, content: Content::Map(fields.into()) })
            );
        };
        let Some((event, span)) = self.builder.next_start()? else { return Ok(None) };

        // kubectl prints `kind` after `items`.
        let kind = fields.get("kind").and_then(|kind| kind.value.as_str());
        let is_list = matches!(event, Event::SequenceStart { .. }) && event.anchor_id().is_none();
        if is_list && key.as_str() == Some("items") && kind.is_none_or(|kind| kind.ends_with("List")) {
            (self.is_in_list, self.had_items) = (true, true);
        } else {
            add_field(&mut fields, key, self.builder.node_from(event, span, 1)?)?;
        }

        self.map = Some((at, fields));
        Ok(None)
    }
}
