//! Simple commands: assignments, builtins, functions, and the programs that only start another.

use itertools::Itertools;
use tree_sitter::Node;

use super::scope::ShellValue;
use super::syntax::{children, in_field, named_children};
use super::{ExitStatus, Shell};
use crate::manifest::partial::{Argument, Partial};

const SHELLS: [&str; 6] = ["sh", "bash", "ash", "dash", "ksh", "zsh"];
/// Each starts the program that follows its options.
const WRAPPERS: [&str; 8] = ["exec", "env", "command", "nohup", "setsid", "time", "tini", "dumb-init"];

/// Which word is the script, if these words start a shell with `-c`.
pub fn script_position(words: &[&str]) -> Option<usize> {
    let shell = words.iter().position(|word| SHELLS.contains(&file_name(word)))?;
    let mut rest = words.iter().enumerate().skip(shell + 1);

    let mut takes_script = false;
    loop {
        let (position, word) = rest.next()?;
        match word.strip_prefix(['-', '+']) {
            Some("-" | "") => return rest.next().filter(|_| takes_script).map(|(position, _)| position),
            Some(letters) if letters.chars().all(|letter| letter.is_ascii_alphabetic()) => {
                takes_script |= letters.contains('c');
                // `-o pipefail`
                letters.matches(['o', 'O']).for_each(|_| _ = rest.next());
            }
            Some(long) if long.starts_with('-') => {}
            _ => return takes_script.then_some(position),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The `test` builtin, for texts.
pub fn test(operands: &[Partial]) -> ExitStatus {
    match operands {
        [operator, text] if operator.as_str() == "-z" => text.is_empty(),
        [operator, text] if operator.as_str() == "-n" => text.is_empty().map(|is_empty| !is_empty),
        [left, operator, right] if matches!(operator.as_str(), "=" | "==" | "!=") => {
            Some((left.as_known()? == right.as_known()?) != (operator.as_str() == "!="))
        }
        _ => None,
    }
}

impl<P: Clone + PartialEq> Shell<'_, P> {
    pub(super) fn run_command(&mut self, script: &Argument<P>, node: Node, redirects: &[Node]) -> ExitStatus {
        let redirects = [&in_field(node, "redirect"), redirects].concat();
        let written = node.child_by_field_name("name").into_iter().chain(in_field(node, "argument"));
        let written = written.chain(redirects.iter().flat_map(|redirect| words_after(*redirect)));
        let words = self.expand_words(script, &written.sorted_by_key(Node::start_byte).collect_vec());
        let input = redirects.iter().find(|redirect| redirect.kind() == "heredoc_redirect");

        // An assignment before a command is for that command only, and comes too late for its words.
        let assignments =
            named_children(node).into_iter().filter(|child| child.kind() == "variable_assignment").collect_vec();
        let before = (!assignments.is_empty() && !words.is_empty()).then(|| self.copy_scope());
        let names = assignments.iter().filter_map(|assignment| self.assign(script, *assignment)).collect_vec();
        names.iter().for_each(|name| self.scope.export(name));

        let status = self.run_words(words, input.map(|input| (script, *input)));
        before.iter().cartesian_product(&names).for_each(|(before, name)| self.scope.restore(name, before));
        status
    }

    fn run_words(&mut self, words: Vec<Argument<P>>, input: Option<(&Argument<P>, Node)>) -> ExitStatus {
        let (program, rest) = words.split_first()?;
        if let Some(body) = self.functions.get(program.text.as_str()).cloned() {
            self.call(&body, rest);
            return None;
        }

        match program.text.as_str() {
            ":" | "true" => return Some(true),
            "false" => return Some(false),
            "test" => return test(&rest.iter().map(|word| word.text.clone()).collect_vec()),
            "set" => self.set_parameters(rest),
            "shift" => self.shift(rest),
            "exit" => self.scope.has_ended = true,
            "return" | "break" | "continue" => {
                let left = self.copy_scope();
                self.left_early.push(left);
                self.scope.has_ended = true;
            }
            "eval" => {
                let mut script = rest.first()?.clone();
                rest[1..].iter().for_each(|word| script.append(" ", word));
                let status = self.run_script(&script);
                // What a gap holds is code here.
                if script.text.as_known().is_none() {
                    self.scope.forget_all();
                }
                return status;
            }
            "." | "source" | "read" | "readarray" | "mapfile" | "getopts" | "let" => self.scope.forget_all(),
            name => {
                let replaces_shell = name == "exec" && !rest.is_empty();
                self.start(words, input);
                self.scope.has_ended |= replaces_shell;
            }
        }
        None
    }

    /// Starts a program. `input` is a here-document, which is a script if the program is a shell.
    pub fn start(&mut self, words: Vec<Argument<P>>, input: Option<(&Argument<P>, Node)>) {
        let texts = words.iter().map(|word| word.text.as_str()).collect_vec();
        let start = program_position(&texts);
        let is_shell = texts.get(start).is_some_and(|program| SHELLS.contains(&file_name(program)));

        let (script, parameters) = match script_position(&texts) {
            Some(position) => (Some(words[position].clone()), &words[position + 1..]),
            None => (input.filter(|_| is_shell).and_then(|(script, input)| self.here_document(script, input)), &[][..]),
        };
        let Some(script) = script else {
            return self.commands.extend((start < words.len()).then(|| words[start..].to_vec()));
        };

        self.in_subshell(|shell| {
            for setting in &words[..start] {
                shell.export_setting(&setting.text);
            }
            shell.scope.enter_new_shell(if parameters.is_empty() { &words[..1] } else { parameters }.into());
            shell.run_script(&script);
        });
    }

    /// `NAME=value`, as one word.
    fn export_setting(&mut self, setting: &Partial) {
        if let Some((name, _)) = setting.as_str().split_once('=') {
            self.scope.set(name, setting.slice(name.len() + 1..setting.as_str().len()).into());
            self.scope.export(name);
        }
    }

    fn call(&mut self, body: &Argument<P>, arguments: &[Argument<P>]) {
        let (caller, locals_before, left_before) = (self.copy_scope(), self.locals.len(), self.left_early.len());
        self.replace_parameters(arguments);
        self.run_rounds(1, |shell, _| _ = shell.run_script(body));

        self.left_early.truncate(left_before);
        self.locals.drain(locals_before..).for_each(|name| self.scope.restore(&name, &caller));
        self.scope.parameters = caller.parameters;
    }

    fn set_parameters(&mut self, words: &[Argument<P>]) {
        let mut options = words.iter().map(|word| word.text.as_str()).enumerate();
        while let Some((position, word)) = options.next() {
            match word {
                "--" => return self.replace_parameters(&words[position + 1..]),
                _ if !word.starts_with(['-', '+']) => return self.replace_parameters(&words[position..]),
                _ if word.ends_with('o') => _ = options.next(),
                _ => {}
            }
        }
    }

    fn replace_parameters(&mut self, words: &[Argument<P>]) {
        let old = self.scope.parameters.as_deref().and_then(<[_]>::first).or(words.first());
        self.scope.parameters = old.map(|name| [name].into_iter().chain(words).cloned().collect());
    }

    fn shift(&mut self, words: &[Argument<P>]) {
        let count = words.first().map_or(Some(1), |count| count.text.as_known()?.parse::<usize>().ok());
        let old = self.scope.parameters.clone();
        match old.as_deref().zip(count).and_then(|(old, count)| old.get(1..)?.get(count..)) {
            Some(kept) if self.spend(kept.len()) => self.replace_parameters(kept),
            _ => self.scope.parameters = None,
        }
    }

    /// Gives the variable's name.
    pub(super) fn assign(&mut self, script: &Argument<P>, node: Node) -> Option<String> {
        let target = node.child_by_field_name("name")?;
        let name = script.text.slice(target.child_by_field_name("name").unwrap_or(target).byte_range());
        let name = name.as_str();

        let written = node.child_by_field_name("value");
        let array = written.filter(|value| value.kind() == "array");
        let texts = match array {
            Some(array) => {
                self.expand_words(script, &named_children(array)).into_iter().map(|word| word.text).collect()
            }
            None => vec![written.map(|value| self.expand_text(script, value)).unwrap_or_default()],
        };

        let value = if target.kind() == "subscript" {
            ShellValue::Unknown
        } else if node.child(1).is_some_and(|operator| operator.kind() == "+=") {
            self.appended(name, texts, array.is_some(), script.place_of(node.start_byte()))
        } else {
            ShellValue::Set(texts.into())
        };
        self.scope.set(name, value);
        Some(name.to_owned())
    }

    fn appended(&mut self, name: &str, added: Vec<Partial>, is_array: bool, at: &P) -> ShellValue {
        let mut texts = match self.value_or_unset(&format!("{name}[@]"), at) {
            ShellValue::Set(texts) => texts.to_vec(),
            ShellValue::Unset => Vec::new(),
            ShellValue::Unknown => vec![Partial::gap(format!("${{{name}}}"))],
        };
        self.spend(texts.iter().map(|text| text.as_str().len() + 1).sum());

        match texts.first_mut().filter(|_| !is_array) {
            Some(first) => added.iter().for_each(|text| first.push(text)),
            None => texts.extend(added),
        }
        ShellValue::Set(texts.into())
    }

    /// `export`, `local`, `unset` and the like.
    pub(super) fn declare(&mut self, script: &Argument<P>, node: Node) -> ExitStatus {
        let keyword = children(node).first()?.kind();
        for part in named_children(node) {
            let name = match part.kind() {
                "variable_assignment" => self.assign(script, part)?,
                _ => {
                    let word = self.expand_text(script, part);
                    if word.as_known().is_none() {
                        self.scope.forget_all();
                    }
                    self.export_setting(&word);
                    word.as_str().to_owned()
                }
            };

            match keyword {
                "export" => self.scope.export(&name),
                "unset" => self.scope.set(&name, ShellValue::Unset),
                "local" => self.locals.push(name),
                _ => {}
            }
        }
        Some(true)
    }
}

/// Where the program is, after those that only start it.
fn program_position(words: &[&str]) -> usize {
    let mut position = 0;
    while let Some(wrapper) = words.get(position).map(|word| file_name(word)).filter(|name| WRAPPERS.contains(name)) {
        position += 1;
        while let Some(word) = words.get(position).filter(|word| word.starts_with('-') || word.contains('=')) {
            match (wrapper, *word) {
                // It only looks the program up.
                ("command", "-v" | "-V") => return 0,
                ("exec", "-a") | ("env", "-u" | "-C") => position += 2,
                _ => position += 1,
            }
        }
    }
    position.min(words.len())
}

/// The command's own words that follow a redirection. The grammar takes them for further files.
fn words_after(redirect: Node) -> Vec<Node> {
    let closes = children(redirect).iter().any(|operator| matches!(operator.kind(), "<&-" | ">&-"));
    let files = in_field(redirect, "destination").into_iter().skip(usize::from(!closes));
    let inner = in_field(redirect, "redirect").into_iter().flat_map(words_after);
    files.chain(in_field(redirect, "argument")).chain(inner).collect()
}
