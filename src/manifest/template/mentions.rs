//! The `.Values` paths that a template's text names, in every branch, without evaluating it.

use gotmpl::parse::{BranchNode, Expr, ListNode, Node, PipeNode, SmolStr};
use itertools::Itertools;

use super::{Template, ValuePath};
use crate::source::Citation;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ValueMention {
    pub path: ValuePath,
    pub at: Citation,
    pub test: Option<ValueTest>,
}

/// The text that a value is compared with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueTest {
    /// By `eq` or `ne`.
    Is(String),
    /// By `has`.
    Holds(String),
}

impl Template {
    /// Follows `with`, variables and `index`, but not what is handed to a named template.
    pub fn mentioned_values(&self) -> Vec<ValueMention> {
        let mut walk = Walk { template: self, variables: Vec::new(), found: Vec::new() };
        for body in self.definitions.iter().map(|definition| &definition.body).chain([&self.body]) {
            walk.block(body, &None);
        }
        walk.found
    }
}

/// The path of an expression, if it is known to lie under `.Values`.
type KnownPath = Option<ValuePath>;

struct Walk<'a> {
    template: &'a Template,
    variables: Vec<(&'a SmolStr, KnownPath)>,
    found: Vec<ValueMention>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &'a ListNode, dot: &KnownPath) {
        let outer_variables = self.variables.len();
        for node in &block.nodes {
            match node {
                Node::Action(action) => _ = self.pipeline(&action.pipe, dot),
                Node::Template(call) => _ = call.pipe.as_ref().map(|pipeline| self.pipeline(pipeline, dot)),
                Node::If(branch) | Node::With(branch) | Node::Range(branch) => self.branch(node, branch, dot),
                Node::List(inner) => self.block(inner, dot),
                Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => {}
            }
        }
        self.variables.truncate(outer_variables);
    }

    fn branch(&mut self, node: &Node, branch: &'a BranchNode, dot: &KnownPath) {
        let outer_variables = self.variables.len();
        let subject = self.pipeline(&branch.pipe, dot);
        let inner_dot = match node {
            Node::If(_) => dot,
            Node::With(_) => &subject,
            _ => {
                // The variables of a range hold its items, which have no fixed path.
                self.variables[outer_variables..].iter_mut().for_each(|(_, known)| *known = None);
                &None
            }
        };
        self.block(&branch.body, inner_dot);
        if let Some(otherwise) = &branch.else_body {
            self.block(otherwise, dot);
        }
        self.variables.truncate(outer_variables);
    }

    fn pipeline(&mut self, pipeline: &'a PipeNode, dot: &KnownPath) -> KnownPath {
        let mut known = None;
        for command in &pipeline.commands {
            let mut operands: Vec<_> = command.args.iter().map(|operand| self.expression(operand, dot)).collect();
            known = match &command.args[..] {
                [_] => operands.remove(0),
                [head @ Expr::Identifier(_, name), _, keys @ ..] if name == "index" || name == "get" => {
                    let literal = |key: &'a Expr| if let Expr::String(_, key) = key { Some(&**key) } else { None };
                    let keys: Option<Vec<_>> = keys.iter().map(literal).collect();
                    keys.and_then(|keys| self.select(operands.remove(1), &keys, head))
                }
                [head @ Expr::Identifier(_, name), rest @ ..] if matches!(name.as_str(), "eq" | "ne" | "has") => {
                    let test = if name == "has" { ValueTest::Holds } else { ValueTest::Is };
                    for (path, other) in operands.iter().flatten().cartesian_product(rest) {
                        if let Expr::String(_, text) = other {
                            self.mention(path, head, Some(test(text.to_string())));
                        }
                    }
                    None
                }
                _ => None,
            };
        }
        self.variables.extend(pipeline.decl.iter().map(|name| (name, known.clone())));
        known
    }

    fn expression(&mut self, expression: &'a Expr, dot: &KnownPath) -> KnownPath {
        let (receiver, fields) = match expression {
            Expr::Dot(_) => return dot.clone(),
            Expr::Pipe(_, pipeline) => return self.pipeline(pipeline, dot),
            Expr::Field(_, fields) => (dot.clone(), fields),
            Expr::Chain(_, inner, fields) => (self.expression(inner, dot), fields),
            Expr::Variable(_, name, fields) => {
                let declared = self.variables.iter().rfind(|(declared, _)| *declared == name);
                (declared.and_then(|(_, known)| known.clone()), fields)
            }
            _ => return None,
        };
        self.select(receiver, &fields.iter().map(SmolStr::as_str).collect::<Vec<_>>(), expression)
    }

    fn mention(&mut self, path: &ValuePath, expression: &Expr, test: Option<ValueTest>) {
        self.found.push(ValueMention { path: path.clone(), at: self.template.cite(expression.pos()).clone(), test });
    }

    /// The context goes by many names (`.`, `$`, `$root`, `.context`), so any field `Values` is taken for its own.
    fn select(&mut self, receiver: KnownPath, keys: &[&str], expression: &Expr) -> KnownPath {
        let (start, keys) = match receiver {
            Some(path) => (path, keys),
            None => (ValuePath::default(), &keys[keys.iter().position(|key| *key == "Values")? + 1..]),
        };
        let path = keys.iter().fold(start, |path, key| path.child(key));
        if !keys.is_empty() {
            self.mention(&path, expression, None);
        }
        Some(path)
    }
}
