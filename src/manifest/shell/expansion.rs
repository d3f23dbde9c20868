//! Quotes, variables and substitutions in the words of a script.

use std::ops::Range;

use tree_sitter::Node;

use super::Shell;
use super::fields::Fields;
use super::scope::ShellValue;
use super::syntax::{children, named_children};
use crate::manifest::partial::{Argument, Partial};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// A word of a command, outside quotes.
    Word,
    /// The same within `${NAME:-…}`, where even plain text is split.
    Default,
    /// Outside quotes, where nothing is split.
    Assignment,
    Quoted,
}

impl<P: Clone + PartialEq> Shell<'_, P> {
    pub(super) fn expand_words(&mut self, script: &Argument<P>, words: &[Node]) -> Vec<Argument<P>> {
        let mut fields = Fields::new(script.at.clone());
        let mut previous_end = None;
        for word in words {
            // The grammar ends a word at a backslash and line break, which a shell takes out first.
            let between = previous_end.and_then(|end| script.text.as_str().get(end..word.start_byte()));
            if between.is_none_or(|between| !between.split("\\\n").all(str::is_empty)) {
                fields.end();
                fields.at = script.place_of(word.start_byte()).clone();
            }
            self.expand(script, *word, Quoting::Word, &mut fields);
            previous_end = Some(word.end_byte());
        }
        fields.into_arguments()
    }

    pub(super) fn expand_text(&mut self, script: &Argument<P>, node: Node) -> Partial {
        let mut fields = Fields::new(script.place_of(node.start_byte()).clone());
        self.expand(script, node, Quoting::Assignment, &mut fields);
        fields.into_text()
    }

    pub(super) fn here_document(&mut self, script: &Argument<P>, redirect: Node) -> Option<Argument<P>> {
        let parts = children(redirect);
        let [start, body] = ["heredoc_start", "heredoc_body"].map(|kind| parts.iter().find(|part| part.kind() == kind));
        let (start, body) = (start?, *body?);

        let written = script.slice(body.byte_range());
        let is_quoted = script.text.slice(start.byte_range()).as_str().contains(['\'', '"', '\\']);
        if is_quoted || !written.text.as_str().contains(['$', '`', '\\']) {
            return Some(written);
        }
        let mut fields = Fields::new(written.at.clone());
        self.expand_between(script, body, body.byte_range(), Quoting::Quoted, &mut fields);
        Some(Argument::new(fields.into_text(), written.at))
    }

    fn expand(&mut self, script: &Argument<P>, node: Node, quoting: Quoting, fields: &mut Fields<P>) {
        let at = script.place_of(node.start_byte());
        if self.nested(at, |shell| shell.expand_by_kind(script, node, quoting, fields)).is_none() {
            fields.push_quoted(&Partial::unknown());
        }
    }

    fn expand_by_kind(&mut self, script: &Argument<P>, node: Node, quoting: Quoting, fields: &mut Fields<P>) {
        let Range { start, end } = node.byte_range();
        let inside = start + 1..end.saturating_sub(1).max(start + 1);
        match node.kind() {
            "raw_string" if quoting != Quoting::Quoted => fields.push_quoted(&script.text.slice(inside)),
            "string" => {
                // Only `"$@"` can stand for no argument at all.
                if !is_list(script.text.slice(inside.clone()).as_str()) {
                    fields.push_quoted(&Partial::default());
                }
                self.expand_between(script, node, inside, Quoting::Quoted, fields);
            }
            "expansion" => self.expand_parameter(script, node, quoting, fields),
            "command_substitution" => fields.push_quoted(&substitution(script.text.slice(start..end).as_str())),
            "arithmetic_expansion"
            | "process_substitution"
            | "brace_expression"
            | "ansi_c_string"
            | "translated_string" => {
                fields.push_quoted(&Partial::unknown());
            }
            _ => self.expand_between(script, node, start..end, quoting, fields),
        }
    }

    /// Expands the parts of `node` that are in `range`, and takes the text between them as it is written.
    fn expand_between(
        &mut self,
        script: &Argument<P>,
        node: Node,
        range: Range<usize>,
        quoting: Quoting,
        fields: &mut Fields<P>,
    ) {
        let mut copied = range.start;
        for part in named_children(node).into_iter().filter(|part| range.contains(&part.start_byte())) {
            if !matches!(part.kind(), "word" | "string_content" | "heredoc_content" | "regex") {
                // Within quotes, the grammar counts the white space before an expansion as a part of it.
                let written = script.text.as_str().get(part.byte_range()).unwrap_or_default();
                let start = part.start_byte() + written.len() - written.trim_start().len();
                self.push_written(&script.text.slice(copied..start), quoting, fields);
                self.expand(script, part, quoting, fields);
                copied = part.end_byte();
            }
        }
        self.push_written(&script.text.slice(copied..range.end), quoting, fields);
    }

    fn push_written(&mut self, text: &Partial, quoting: Quoting, fields: &mut Fields<P>) {
        self.spend(text.as_str().len());
        for (mut rest, is_known) in text.pieces() {
            if !is_known {
                fields.push_quoted(&Partial::gap(rest));
                continue;
            }
            while let Some(position) = rest.find(['\\', '$']) {
                push_plain(&rest[..position], quoting, fields);
                let after = &rest[position + 1..];
                let length = match &rest[position..=position] {
                    "$" => self.push_after_dollar(after, quoting, fields),
                    _ => push_after_backslash(after, quoting, fields),
                };
                rest = &after[length..];
            }
            push_plain(rest, quoting, fields);
        }
    }

    /// Gives the length of the name that `text` starts with.
    fn push_after_dollar(&mut self, text: &str, quoting: Quoting, fields: &mut Fields<P>) -> usize {
        let is_special = text.starts_with(|c: char| c.is_ascii_digit() || "@*#?$!-".contains(c));
        let length = if is_special { 1 } else { text.find(|c| !is_in_name(c)).unwrap_or(text.len()) };
        match &text[..length] {
            "" => push_plain("$", quoting, fields),
            name => self.push_parameter(name, quoting, fields),
        }
        length
    }

    /// `${NAME}`, or one of the forms that choose between a variable and a word, such as `${NAME:-word}`.
    fn expand_parameter(&mut self, script: &Argument<P>, node: Node, quoting: Quoting, fields: &mut Fields<P>) {
        let written = script.text.slice(node.byte_range());
        let (name, form) = split_parameter(written.as_str());
        let operator =
            [":-", ":=", ":+", ":?", "-", "=", "+", "?"].into_iter().find(|operator| form.starts_with(operator));
        let Some(operator) = operator.filter(|operator| !operator.ends_with('?')) else {
            let is_plain = form.is_empty() || operator.is_some();
            return if is_plain {
                self.push_parameter(name, quoting, fields)
            } else {
                fields.push_quoted(&gap_for(name))
            };
        };

        let has_value = match self.value_or_unset(name, &fields.at) {
            ShellValue::Set(_) if !operator.starts_with(':') => Some(true),
            ShellValue::Set(texts) => texts.first().map_or(Some(true), Partial::is_empty).map(|is_empty| !is_empty),
            ShellValue::Unset => Some(false),
            ShellValue::Unknown => None,
        };
        let Some(has_value) = has_value else { return fields.push_quoted(&gap_for(name)) };

        let end = node.end_byte() - 1;
        let word = end - form.len() + operator.len()..end;
        match (operator.trim_start_matches(':'), has_value) {
            ("+", false) => {}
            ("=", false) => {
                let mut value = Fields::new(fields.at.clone());
                let context_of_value = if quoting == Quoting::Quoted { quoting } else { Quoting::Assignment };
                self.expand_between(script, node, word, context_of_value, &mut value);
                self.scope.set(name, value.into_text().into());
                self.push_parameter(name, quoting, fields);
            }
            ("+", true) | ("-", false) => {
                let quoting = if quoting == Quoting::Word { Quoting::Default } else { quoting };
                self.expand_between(script, node, word, quoting, fields);
            }
            _ => self.push_parameter(name, quoting, fields),
        }
    }

    fn push_parameter(&mut self, name: &str, quoting: Quoting, fields: &mut Fields<P>) {
        let texts = match self.value(name) {
            Some(ShellValue::Set(texts)) => texts,
            Some(ShellValue::Unset) => return,
            Some(ShellValue::Unknown) | None => return fields.push_quoted(&gap_for(name)),
        };
        let splits = matches!(quoting, Quoting::Word | Quoting::Default);
        if !self.spend(texts.iter().map(|text| text.as_str().len() + 8).sum())
            || splits && !self.scope.splits_as_usual()
        {
            return fields.push_quoted(&gap_for(name));
        }

        let parameters = self.scope.parameters.as_deref().filter(|_| matches!(name, "@" | "*")).unwrap_or_default();
        for (index, text) in texts.iter().enumerate() {
            match index {
                0 => {}
                _ if splits || quoting == Quoting::Quoted && name.contains('@') => fields.end(),
                _ => fields.push_quoted(&Partial::known(" ")),
            }
            // A parameter keeps the place at which the manifest gives it.
            parameters.get(index + 1).into_iter().for_each(|parameter| fields.at = parameter.at.clone());
            if splits { fields.push_split(text) } else { fields.push_quoted(text) }
        }
    }

    /// `None` for a variable that only the image or the shell could have set.
    fn value(&self, name: &str) -> Option<ShellValue> {
        let texts =
            |parameters: &[Argument<P>]| ShellValue::Set(parameters.iter().map(|one| one.text.clone()).collect());
        let parameters = self.scope.parameters.as_deref();
        if let Ok(index) = name.parse::<usize>() {
            return Some(
                parameters.map_or(ShellValue::Unknown, |all| all.get(index..=index).map_or(ShellValue::Unset, texts)),
            );
        }

        match name {
            "@" | "*" => Some(parameters.and_then(|all| all.get(1..)).map_or(ShellValue::Unknown, texts)),
            _ if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => Some(ShellValue::Unknown),
            _ if name.ends_with(']') => self.scope.get(name.split('[').next()?),
            _ => match self.scope.get(name) {
                Some(ShellValue::Set(texts)) if texts.len() != 1 => {
                    Some(texts.first().cloned().map_or(ShellValue::Unset, ShellValue::from))
                }
                None if self.environment.may_have(name) || SET_BY_RUNTIME.contains(&name) => Some(ShellValue::Unknown),
                value => value,
            },
        }
    }

    /// For a script that provides for the variable's absence. That the image does not set it is an assumption.
    pub(super) fn value_or_unset(&mut self, name: &str, at: &P) -> ShellValue {
        self.value(name).unwrap_or_else(|| {
            let name = name.trim_end_matches("[@]");
            self.doubt(at, format!("`{name}` is taken to be unset, since the manifest does not set it; the image may"));
            ShellValue::Unset
        })
    }
}

/// By the container runtime or the shell.
const SET_BY_RUNTIME: [&str; 6] = ["HOME", "HOSTNAME", "PATH", "PWD", "RANDOM", "UID"];

fn push_plain<P: Clone>(text: &str, quoting: Quoting, fields: &mut Fields<P>) {
    match quoting {
        _ if text.is_empty() => {}
        Quoting::Word => fields.push_bare(text),
        Quoting::Default => fields.push_split(&Partial::known(text)),
        Quoting::Assignment | Quoting::Quoted => fields.push_quoted(&Partial::known(text)),
    }
}

/// Gives the length of what is escaped.
fn push_after_backslash<P: Clone>(text: &str, quoting: Quoting, fields: &mut Fields<P>) -> usize {
    let escaped = &text[..text.chars().next().map_or(0, char::len_utf8)];
    match escaped {
        "\n" => {}
        "$" | "`" | "\"" | "\\" => fields.push_quoted(&Partial::known(escaped)),
        _ if quoting == Quoting::Quoted || escaped.is_empty() => {
            fields.push_quoted(&Partial::known(&format!("\\{escaped}")))
        }
        _ => fields.push_quoted(&Partial::known(escaped)),
    }
    escaped.len()
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The parameter of `${…}`, and what follows it within the braces.
fn split_parameter(expansion: &str) -> (&str, &str) {
    let text = expansion.trim_start().strip_prefix("${").and_then(|text| text.strip_suffix('}')).unwrap_or_default();
    let length = match text.find(|c| !is_in_name(c)) {
        Some(0) => text.chars().next().map_or(0, char::len_utf8),
        Some(end) if text[end..].starts_with("[@]") || text[end..].starts_with("[*]") => end + 3,
        end => end.unwrap_or(text.len()),
    };
    text.split_at(length)
}

/// Whether it is `$@` or all of an array.
fn is_list(text: &str) -> bool {
    let (name, form) = split_parameter(text);
    text == "$@" || form.is_empty() && (name == "@" || name.ends_with("[@]"))
}

fn gap_for(name: &str) -> Partial {
    Partial::gap(format!("${{{name}}}"))
}

/// The placeholder has nothing that would end an entry of a list or a part of an address.
fn substitution(written: &str) -> Partial {
    let command = written.trim().trim_start_matches(['$', '(', '`']).trim_end_matches([')', '`']).trim();
    let plain = command.split(|c: char| !c.is_alphanumeric() && !" _-./".contains(c)).next().unwrap_or_default();
    Partial::gap(format!("$({plain}{})", if plain == command { "" } else { "…" }))
}
