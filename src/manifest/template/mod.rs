//! An evaluator of Go templates that keeps the source of every piece of its output.

mod evaluator;
mod expression;
mod format;
mod functions;
mod maps;
mod mentions;
mod report;
mod serialize;
#[cfg(test)]
mod tests;
mod text;
mod value;

use gotmpl::TemplateError;
use gotmpl::parse::{DefineNode, ListNode, Node, Parser, Pos};
use rustc_hash::FxHashMap;

pub use mentions::{ValueMention, ValueTest};
pub use report::{Assumed, Assumption, TemplateOutput, Usage, ValuePath, ValueRead};
pub use text::MarkedText;
pub use value::{Data, MapEntry, TemplateValue};

use super::lines::with_offsets;
use crate::source::{Citation, Unresolved};

/// The bytes that a template's output, or any one value, may have.
const SIZE_LIMIT: usize = 16 << 20;
/// The parser stops without a word at a stray `end`; this shows whether it got through. It is never printed,
/// because output is cut from the source, which lacks it.
const END_MARK: &str = "\0";

/// One parsed text, with the named templates that it defines.
pub struct Template {
    /// Where it starts.
    pub at: Citation,
    source: MarkedText,
    body: ListNode,
    definitions: Vec<DefineNode>,
}

impl Template {
    pub fn parse(source: MarkedText, at: Citation) -> Result<Self, Unresolved> {
        let failure = |line: usize, message: &str| {
            let offset = with_offsets(source.as_str()).take(line).last().map_or(0, |(offset, _)| offset);
            let at = source.place_of(offset).unwrap_or(&at).clone();
            Unresolved::new(at, format!("the template could not be parsed: {message}"))
        };

        let terminated = [source.as_str(), END_MARK].concat();
        let (body, definitions) =
            Parser::new(&terminated, "{{", "}}").and_then(Parser::parse).map_err(|error| match error {
                TemplateError::Parse { line, message, .. } | TemplateError::Lex { line, message, .. } => {
                    failure(line, &message)
                }
                other => failure(1, &other.to_string()),
            })?;

        let last_line = match body.nodes.last() {
            Some(Node::Text(text)) if text.text.ends_with(END_MARK) => {
                return Ok(Self { at, source, body, definitions });
            }
            Some(Node::Text(text)) => text.pos.line,
            Some(Node::Action(action)) => action.pos.line,
            Some(Node::If(branch) | Node::With(branch) | Node::Range(branch)) => branch.pos.line,
            _ => 1,
        };
        Err(failure(last_line, "an `end` or `else` on or after this line closes nothing"))
    }

    fn cite(&self, position: Pos) -> &Citation {
        self.source.place_of(position.offset).unwrap_or(&self.at)
    }
}

/// The files of a chart, as `.Files` gives them.
pub trait ChartFiles: Sync {
    /// Paths relative to the chart.
    fn names(&self) -> Vec<&str>;
    fn content(&self, name: &str) -> Option<TemplateValue>;
}

/// What templates can refer to by name.
pub struct Library<'a> {
    named: FxHashMap<&'a str, (&'a Template, &'a ListNode)>,
    files: Option<&'a dyn ChartFiles>,
}

impl<'a> Library<'a> {
    /// Of two definitions with one name, the later counts.
    pub fn new(templates: impl IntoIterator<Item = &'a Template>) -> Self {
        let named = templates.into_iter().flat_map(|template| {
            template.definitions.iter().map(move |definition| (definition.name.as_str(), (template, &definition.body)))
        });
        Self { named: named.collect(), files: None }
    }

    /// Makes a whole template callable, as Helm does under the name of its file.
    pub fn define(&mut self, name: &'a str, template: &'a Template) {
        self.named.insert(name, (template, &template.body));
    }

    pub(super) fn with_files(self, files: &'a dyn ChartFiles) -> Self {
        Self { files: Some(files), ..self }
    }

    pub fn render(&self, template: &Template, data: TemplateValue) -> TemplateOutput {
        evaluator::Evaluator::new(self).render(template, data)
    }
}
