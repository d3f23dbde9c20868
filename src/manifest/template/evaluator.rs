//! Runs a template's statements, within limits.

use std::sync::Arc;

use gotmpl::parse::{BranchNode, ListNode, Node, PipeNode, SmolStr, TextNode};

use super::{
    Assumed, Assumption, Data, Library, MarkedText, SIZE_LIMIT, Template, TemplateOutput, TemplateValue, Usage,
    ValuePath, ValueRead,
};
use crate::manifest::lines::indentation;
use crate::manifest::yaml::NESTING_LIMIT;
use crate::source::{Citation, Unresolved};

/// How deep blocks, parentheses and calls of templates may nest, all together.
const DEPTH_LIMIT: usize = 200;
/// How many blocks and expressions one template may evaluate. A large value counts as several.
const STEP_LIMIT: usize = 1_000_000;
const BYTES_PER_STEP: usize = 128;

pub type Evaluated<T> = Result<T, Unresolved>;

pub fn failure(at: &Citation, cause: impl std::fmt::Display) -> Unresolved {
    Unresolved::new(at.clone(), format!("the template could not be evaluated: {cause}"))
}

pub struct Evaluator<'a> {
    pub library: &'a Library<'a>,
    pub output: TemplateOutput,
    depth: usize,
    steps: usize,
    /// The opaque value printed last.
    last_opaque: Option<TemplateValue>,
}

/// One call of a template.
pub struct TemplateCall<'t> {
    pub template: &'t Template,
    pub variables: Vec<(SmolStr, TemplateValue)>,
}

#[derive(PartialEq)]
enum LoopControl {
    Next,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    pub fn new(library: &'a Library<'a>) -> Self {
        Self { library, output: TemplateOutput::default(), depth: 0, steps: 0, last_opaque: None }
    }

    pub fn render(mut self, template: &Template, data: TemplateValue) -> TemplateOutput {
        let mut text = MarkedText::default();
        if let Err(failure) = self.run(template, &template.body, &data, &mut text) {
            self.output.unresolved.push(failure);
            // The documents that were finished are still right.
            text = text.slice(0..text.as_str().rfind("\n---").map_or(0, |end| end + 1));
        }
        TemplateOutput { text, ..self.output }
    }

    fn run(
        &mut self,
        template: &Template,
        body: &ListNode,
        data: &TemplateValue,
        out: &mut MarkedText,
    ) -> Evaluated<()> {
        let mut frame = TemplateCall { template, variables: vec![("$".into(), data.clone())] };
        self.block(body, data, &mut frame, out).map(drop)
    }

    /// The text of a template as a value. One that prints nothing but an opaque value is itself opaque.
    pub(super) fn capture(
        &mut self,
        template: &Template,
        body: &ListNode,
        data: &TemplateValue,
    ) -> Evaluated<TemplateValue> {
        let mut text = MarkedText::default();
        self.run(template, body, data, &mut text)?;
        let opaque = self.last_opaque.take().filter(|opaque| opaque.to_text().as_str() == text.as_str().trim());
        Ok(opaque.unwrap_or_else(|| text.into()))
    }

    pub fn include(&mut self, name: &str, data: &TemplateValue, at: &Citation) -> Evaluated<TemplateValue> {
        if let Some(&(template, body)) = self.library.named.get(name) {
            return self.capture(template, body, data);
        }
        let name: Arc<str> = name.into();
        self.assume(Assumed::OpaqueTemplate(name.clone()), at);
        self.record_whole(data, at);
        self.spend(data.size(), at)?;
        Ok(Data::Opaque(name).into())
    }

    /// Runs `inner` one level further in.
    pub fn nested<T>(&mut self, at: &Citation, inner: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        if self.depth >= DEPTH_LIMIT {
            return Err(failure(at, format!("it nests or recurses more than {DEPTH_LIMIT} levels deep")));
        }
        self.spend(0, at)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Counts one step that handles this many bytes.
    pub fn spend(&mut self, bytes: usize, at: &Citation) -> Evaluated<()> {
        self.steps += 1 + bytes / BYTES_PER_STEP;
        if self.steps > STEP_LIMIT {
            Err(failure(at, format!("it takes more than {STEP_LIMIT} steps")))
        } else {
            Ok(())
        }
    }

    /// Accepts a value that a function has made.
    pub fn admit(&mut self, value: TemplateValue, at: &Citation) -> Evaluated<TemplateValue> {
        if value.size() > SIZE_LIMIT {
            return Err(too_large(at));
        }
        if value.height() > NESTING_LIMIT {
            return Err(failure(at, format!("its lists and maps nest more than {NESTING_LIMIT} deep")));
        }
        self.spend(value.size(), at).map(|()| value)
    }

    fn assume(&mut self, assumed: Assumed, at: &Citation) {
        self.output.assumptions.push(Assumption { at: at.clone(), assumed });
    }

    pub fn record(&mut self, path: ValuePath, usage: Usage, at: &Citation) {
        self.output.reads.insert(ValueRead { path, usage, at: at.clone() });
    }

    /// Notes that every map of values in `value` was used with all that it holds.
    pub(super) fn record_whole(&mut self, value: &TemplateValue, at: &Citation) {
        match (&value.path, &value.kind) {
            (Some(path), _) => self.record(path.clone(), Usage::Whole, at),
            (None, Data::List(items)) => items.iter().for_each(|item| self.record_whole(item, at)),
            // The top-level context is handed to nearly every template, which says nothing of what they read.
            (None, Data::Map { entries, .. }) if !entries.contains_key("Values") => {
                entries.values().for_each(|entry| self.record_whole(&entry.value, at));
            }
            _ => {}
        }
    }

    fn block(
        &mut self,
        block: &ListNode,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
        out: &mut MarkedText,
    ) -> Evaluated<LoopControl> {
        let at = frame.template.cite(block.pos);
        let outer_variables = frame.variables.len();
        self.nested(at, |this| {
            let mut flows = block.nodes.iter().map(|node| this.statement(node, dot, frame, out));
            let flow = flows.find(|flow| !matches!(flow, Ok(LoopControl::Next))).unwrap_or(Ok(LoopControl::Next))?;
            frame.variables.truncate(outer_variables);
            if out.is_over_limit() { Err(too_large(at)) } else { Ok(flow) }
        })
    }

    fn statement(
        &mut self,
        node: &Node,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
        out: &mut MarkedText,
    ) -> Evaluated<LoopControl> {
        let template = frame.template;
        match node {
            Node::Text(text) => self.literal(text, template, out)?,
            Node::Action(action) => {
                let value = self.pipeline(&action.pipe, dot, frame)?;
                if action.pipe.decl.is_empty() {
                    self.print(value, template.cite(action.pipe.pos), out)?;
                }
            }
            Node::Template(call) => {
                let data =
                    call.pipe.as_ref().map_or(Ok(TemplateValue::nil()), |pipe| self.pipeline(pipe, dot, frame))?;
                let at = template.cite(call.pos);
                let text = self.include(&call.name, &data, at)?;
                self.print(text, at, out)?;
            }
            Node::If(branch) => return self.condition(branch, false, dot, frame, out),
            Node::With(branch) => return self.condition(branch, true, dot, frame, out),
            Node::Range(branch) => return self.range(branch, dot, frame, out),
            Node::List(block) => return self.block(block, dot, frame, out),
            Node::Break(_) => return Ok(LoopControl::Break),
            Node::Continue(_) => return Ok(LoopControl::Continue),
            Node::Define(_) => {}
        }
        Ok(LoopControl::Next)
    }

    fn literal(&mut self, node: &TextNode, template: &Template, out: &mut MarkedText) -> Evaluated<()> {
        // The parser's offset is from before `-}}` trimmed the text, which then starts with no white space.
        let untrimmed = template.source.as_str().get(node.pos.offset..).unwrap_or_default();
        let was_kept = node.text.starts_with(char::is_whitespace);
        let start = node.pos.offset + if was_kept { 0 } else { indentation(untrimmed) };
        out.append_range(&template.source, start..start + node.text.len(), Some(&template.at));
        self.spend(node.text.len(), template.cite(node.pos))
    }

    fn print(&mut self, value: TemplateValue, at: &Citation, out: &mut MarkedText) -> Evaluated<()> {
        self.spend(value.size(), at)?;
        self.record_whole(&value, at);
        // Helm removes the `<no value>` that Go prints here.
        if !value.is_nil() {
            value.print(out, Some(at));
        }
        if value.opaque_name().is_some() {
            self.last_opaque = Some(value);
        }
        Ok(())
    }

    fn condition(
        &mut self,
        branch: &BranchNode,
        rebinds_dot: bool,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
        out: &mut MarkedText,
    ) -> Evaluated<LoopControl> {
        let outer_variables = frame.variables.len();
        let value = self.pipeline(&branch.pipe, dot, frame)?;
        if let Some(name) = value.opaque_name() {
            self.assume(Assumed::TrueCondition(name.clone()), frame.template.cite(branch.pipe.pos));
        }

        let flow = match &branch.else_body {
            _ if value.is_true() => self.block(&branch.body, if rebinds_dot { &value } else { dot }, frame, out),
            Some(otherwise) => self.block(otherwise, dot, frame, out),
            None => Ok(LoopControl::Next),
        };
        frame.variables.truncate(outer_variables);
        flow
    }

    fn range(
        &mut self,
        branch: &BranchNode,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
        out: &mut MarkedText,
    ) -> Evaluated<LoopControl> {
        let at = frame.template.cite(branch.pipe.pos);
        let collection = self.commands(&branch.pipe, dot, frame)?;
        self.record_whole(&collection, at);

        let pairs: Box<dyn Iterator<Item = (TemplateValue, TemplateValue)>> = match &collection.kind {
            Data::List(items) => Box::new((0_i64..).map(TemplateValue::from).zip(items.iter().cloned())),
            Data::Map { entries, .. } => Box::new(
                entries
                    .iter()
                    .map(|(key, entry)| (MarkedText::new(key, entry.key_at.as_ref()).into(), entry.value.clone())),
            ),
            Data::Integer(count) => Box::new((0..*count).map(|index| (index.into(), index.into()))),
            Data::Nil => Box::new(std::iter::empty()),
            Data::Opaque(name) => {
                self.assume(Assumed::EmptyRange(name.clone()), at);
                Box::new(std::iter::empty())
            }
            _ => return Err(failure(at, "`range` needs a list or a map")),
        };

        let mut pairs = pairs.peekable();
        if let (None, Some(otherwise)) = (pairs.peek(), &branch.else_body) {
            return self.block(otherwise, dot, frame, out);
        }

        let outer_variables = frame.variables.len();
        for (key, item) in pairs {
            frame.bind(&branch.pipe, &[&item, &key])?;
            let flow = self.block(&branch.body, &item, frame, out)?;
            frame.variables.truncate(outer_variables);
            if flow == LoopControl::Break {
                break;
            }
        }
        Ok(LoopControl::Next)
    }
}

impl TemplateCall<'_> {
    /// Gives values to the variables on the left of a pipeline, from the last variable backwards.
    pub fn bind(&mut self, pipeline: &PipeNode, values: &[&TemplateValue]) -> Evaluated<()> {
        let at = self.template.cite(pipeline.pos);
        for (name, &value) in pipeline.decl.iter().rev().zip(values) {
            if pipeline.is_assign {
                *self.variable(name, at)? = value.clone();
            } else {
                self.variables.push((name.clone(), value.clone()));
            }
        }
        Ok(())
    }

    pub fn variable(&mut self, name: &str, at: &Citation) -> Evaluated<&mut TemplateValue> {
        let found = self.variables.iter_mut().rfind(|(declared, _)| declared == name);
        found.map(|(_, value)| value).ok_or_else(|| failure(at, format!("variable `{name}` is not declared")))
    }
}

fn too_large(at: &Citation) -> Unresolved {
    failure(at, format!("it makes more than {} MiB of text", SIZE_LIMIT >> 20))
}
