//! Lists, pipelines, conditions and loops.

use tree_sitter::Node;

use super::scope::ShellValue;
use super::syntax::{children, in_field, named_children};
use super::{ExitStatus, Shell};
use crate::manifest::partial::Argument;

impl<P: Clone + PartialEq> Shell<'_, P> {
    /// `redirects` follow the statement. The grammar puts them around all of a list, with any words after them.
    pub(super) fn run(&mut self, script: &Argument<P>, node: Node, redirects: &[Node]) -> ExitStatus {
        if self.scope.has_ended {
            return None;
        }
        self.nested(script.place_of(node.start_byte()), |shell| shell.run_by_kind(script, node, redirects)).flatten()
    }

    fn run_by_kind(&mut self, script: &Argument<P>, node: Node, redirects: &[Node]) -> ExitStatus {
        match node.kind() {
            "command" => return self.run_command(script, node, redirects),
            "redirected_statement" => return self.run_redirected(script, node),
            "list" => return self.run_list(script, node, redirects),
            "negated_command" => return self.run(script, node.named_child(0)?, redirects).map(|succeeds| !succeeds),
            "test_command" => return self.test(script, node),
            "variable_assignment" => {
                // With a command in its value, it has the status of that command.
                let name = self.assign(script, node)?;
                let Some(ShellValue::Set(texts)) = self.scope.get(&name) else { return None };
                return texts.iter().all(|text| text.as_known().is_some()).then_some(true);
            }
            "declaration_command" | "unset_command" => return self.declare(script, node),
            "pipeline" => self.run_pipeline(script, node, redirects),
            "subshell" => self.in_subshell(|shell| _ = shell.run_all(script, &named_children(node))),
            "if_statement" => self.run_if(script, &children(node)),
            "case_statement" => self.run_case(script, node),
            "for_statement" => self.run_for(script, node),
            "while_statement" | "c_style_for_statement" => self.run_loop(script, node),
            "function_definition" => {
                let name = script.text.slice(node.child_by_field_name("name")?.byte_range());
                let body = script.slice(node.child_by_field_name("body")?.byte_range());
                self.functions.insert(name.as_str().to_owned(), body);
            }
            "compound_statement" if node.child(0).is_some_and(|opening| opening.kind() == "((") => {
                self.scope.forget_all()
            }
            "program"
            | "compound_statement"
            | "do_group"
            | "else_clause"
            | "case_item"
            | "variable_assignments"
            | "ERROR" => return self.run_all(script, &named_children(node)),
            _ => {}
        }
        None
    }

    fn run_all(&mut self, script: &Argument<P>, statements: &[Node]) -> ExitStatus {
        let statements = statements.iter().filter(|statement| statement.is_named());
        statements.fold(None, |_, statement| self.run(script, *statement, &[]))
    }

    fn run_redirected(&mut self, script: &Argument<P>, node: Node) -> ExitStatus {
        let redirects = in_field(node, "redirect");
        let status = self.run(script, node.child_by_field_name("body")?, &redirects);

        // The rest of a here-document's first line is inside its node.
        let pipelines =
            redirects.iter().flat_map(|redirect| named_children(*redirect)).filter(|rest| rest.kind() == "pipeline");
        let rest: Vec<_> =
            pipelines.chain(redirects.iter().filter_map(|redirect| redirect.child_by_field_name("right"))).collect();
        if rest.is_empty() {
            return status;
        }
        self.perhaps(|shell| _ = shell.run_all(script, &rest));
        None
    }

    /// `a && b || c`. A step sees what the steps before it did on the paths that lead to it.
    fn run_list(&mut self, script: &Argument<P>, node: Node, redirects: &[Node]) -> ExitStatus {
        let (first, steps) = steps_of_list(node);
        if steps.is_empty() {
            return self.run_all(script, &named_children(node));
        }
        let mut status = self.run(script, first, &[]);

        // The paths that pass steps over, and whether they have succeeded.
        let mut passed = Vec::new();
        for (index, &(runs_after, step)) in steps.iter().enumerate() {
            if passed.last().is_some_and(|(succeeded, _)| *succeeded == runs_after) {
                passed.drain(..).for_each(|(_, scope)| self.scope.merge(&scope));
                status = status.filter(|succeeds| *succeeds == runs_after);
            }
            if status == Some(!runs_after) {
                continue;
            }
            if status.is_none() {
                passed.push((!runs_after, self.copy_scope()));
            }
            status = self.run(script, step, if index + 1 == steps.len() { redirects } else { &[] });
        }

        passed.iter().for_each(|(_, scope)| self.scope.merge(scope));
        status.filter(|_| passed.is_empty())
    }

    fn run_pipeline(&mut self, script: &Argument<P>, node: Node, redirects: &[Node]) {
        let stages = named_children(node);
        for (index, stage) in stages.iter().enumerate() {
            let redirects = if index + 1 == stages.len() { redirects } else { &[] };
            self.in_subshell(|shell| _ = shell.run(script, *stage, redirects));
        }
    }

    /// `parts` are those of an `if`, or of an `elif` followed by the clauses after it.
    fn run_if(&mut self, script: &Argument<P>, parts: &[Node]) {
        let Some(then) = parts.iter().position(|part| part.kind() == "then") else { return };
        let end = parts.iter().position(|part| matches!(part.kind(), "elif_clause" | "else_clause"));
        let (body, clauses) = parts[then..].split_at(end.unwrap_or(parts.len()).saturating_sub(then));

        let holds = self.run_all(script, &parts[..then]);
        let before = self.copy_scope();
        if holds != Some(false) {
            self.run_all(script, body);
        }
        if holds == Some(true) {
            return;
        }

        let after_body = std::mem::replace(&mut self.scope, before);
        match clauses.split_first() {
            Some((clause, later)) if clause.kind() == "elif_clause" => {
                let parts = [&children(*clause), later].concat();
                self.nested(script.place_of(clause.start_byte()), |shell| shell.run_if(script, &parts));
            }
            Some((clause, _)) => _ = self.run(script, *clause, &[]),
            None => {}
        }
        if holds.is_none() {
            self.scope.merge(&after_body);
        }
    }

    fn run_case(&mut self, script: &Argument<P>, node: Node) {
        for item in named_children(node).into_iter().filter(|item| item.kind() == "case_item") {
            self.perhaps(|shell| _ = shell.run(script, item, &[]));
        }
    }

    fn run_for(&mut self, script: &Argument<P>, node: Node) {
        let (Some(name), Some(body)) = (node.child_by_field_name("variable"), node.child_by_field_name("body")) else {
            return;
        };
        let name = script.text.slice(name.byte_range());
        let values = self.expand_words(script, &in_field(node, "value"));
        if values.is_empty() || values.iter().any(|value| value.text.as_known().is_none()) {
            self.scope.set(name.as_str(), ShellValue::Unknown);
            return self.run_loop(script, node);
        }

        self.run_rounds(values.len(), |shell, round| {
            shell.scope.set(name.as_str(), values[round].text.clone().into());
            shell.run(script, body, &[]);
        });
    }

    /// A loop of unknown length. Rounds whose commands do not count first make unknown what the loop changes.
    fn run_loop(&mut self, script: &Argument<P>, node: Node) {
        const ROUNDS: usize = 3;
        let parts = [in_field(node, "condition"), in_field(node, "body")].concat();
        let commands_before = self.commands.len();
        self.run_rounds(ROUNDS, |shell, _| {
            shell.commands.truncate(commands_before);
            shell.perhaps(|shell| _ = shell.run_all(script, &parts));
        });
    }

    /// A path that leaves one round early goes on with the next, or after the last.
    pub(super) fn run_rounds(&mut self, count: usize, mut run: impl FnMut(&mut Self, usize)) {
        let left_before = self.left_early.len();
        for round in 0..count {
            run(self, round);
            let left = &self.left_early[left_before..];
            let work = left.iter().map(|scope| scope.size() + 1).sum();
            left.iter().for_each(|scope| self.scope.merge(scope));
            if !self.spend(work) {
                return self.scope.forget_all();
            }
        }
    }

    /// `[ … ]` or `[[ … ]]`.
    fn test(&mut self, script: &Argument<P>, node: Node) -> ExitStatus {
        let [expression] = named_children(node)[..] else { return None };
        let is_plain = node.child(0)?.kind() == "[";

        let mut operands = Vec::new();
        for part in children(expression) {
            let text = self.expand_text(script, part);
            // Without quotes an empty value is no operand, and in `[[` one may be a pattern.
            let is_operand = matches!(part.kind(), "string" | "raw_string")
                || text.is_empty() == Some(false) && (is_plain || !text.as_str().contains(['*', '?', '[']));
            operands.push(is_operand.then_some(text)?);
        }
        super::command::test(&operands)
            .filter(|_| matches!(expression.kind(), "unary_expression" | "binary_expression"))
    }

    fn perhaps(&mut self, run: impl FnOnce(&mut Self)) {
        let before = self.copy_scope();
        run(self);
        self.scope.merge(&before);
    }

    pub(super) fn in_subshell(&mut self, run: impl FnOnce(&mut Self)) {
        let (before, left_before) = (self.copy_scope(), self.left_early.len());
        run(self);
        self.scope = before;
        self.left_early.truncate(left_before);
    }
}

/// The first statement, and each later one with whether it runs after success or after failure.
fn steps_of_list(mut node: Node) -> (Node, Vec<(bool, Node)>) {
    let mut steps = Vec::new();
    while let ("list", &[left, operator, right]) = (node.kind(), &children(node)[..]) {
        steps.push((operator.kind() == "&&", right));
        node = left;
    }
    steps.reverse();
    (node, steps)
}
