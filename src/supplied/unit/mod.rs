//! What a systemd service runs, by "Command lines" in systemd.service(5).

#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::workload::Workload;
use super::{InputLine, SuppliedError, SuppliedFile};
use crate::manifest::{Argument, Container, Environment, Partial, ScriptDoubt, Unexpanded, Word};

/// In bytes, for a unit and for what its variables expand to. systemd takes as much on one line.
const UNIT_LIMIT: usize = 1 << 20;
/// The service manager sets these, and any that start with them and `_`, itself.
const MANAGERS_VARIABLES: [&str; 14] = [
    "PATH",
    "LANG",
    "USER",
    "LOGNAME",
    "HOME",
    "SHELL",
    "INVOCATION",
    "XDG",
    "RUNTIME",
    "STATE",
    "CACHE",
    "LOGS",
    "CONFIGURATION",
    "CREDENTIALS",
];

pub fn is_unit(text: &str) -> bool {
    let starts =
        |line: &str| line.trim_start().strip_prefix("ExecStart").is_some_and(|rest| rest.trim_start().starts_with('='));
    // A unit inside a ConfigMap is only a text.
    text.len() <= UNIT_LIMIT && text.lines().any(starts) && !text.contains("apiVersion")
}

/// A workload with a container for each command. `systemctl cat` prints a unit's drop-ins after it, in order.
pub fn workload(input: &SuppliedFile, text: &str) -> Result<Workload, SuppliedError> {
    let mut service = Service::default();
    for (key, value) in settings(input, text) {
        match (key.as_str(), value.text.as_str().trim().is_empty()) {
            ("ExecStart", true) => service.commands.clear(),
            ("ExecStart", false) => service.commands.extend(commands(&value)?),
            ("Environment", true) => service.variables.clear(),
            ("Environment", false) => service.declare(&value)?,
            ("EnvironmentFile" | "PassEnvironment", is_reset) => {
                service.further_variables = (!is_reset).then_some(value.at)
            }
            _ => {}
        }
    }

    let containers = service.commands.iter().map(|command| service.container(command)).collect();
    Ok(Workload { containers, is_unit: true, ..Workload::default() })
}

/// The keys and values of `[Service]`, or of a piece without a heading, with continued lines joined.
fn settings(input: &SuppliedFile, text: &str) -> Vec<(String, Argument<InputLine>)> {
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with(['#', ';']));
    let (mut settings, mut is_in_service) = (Vec::new(), true);

    while let Some((line, number)) = lines.next() {
        if line.trim().starts_with('[') && line.trim().ends_with(']') {
            is_in_service = line.trim() == "[Service]";
        }
        let Some((key, mut rest)) = line.split_once('=') else { continue };

        let (mut value, mut number) = (Argument::new(Partial::default(), input.at(number)), number);
        loop {
            let is_continued = (rest.len() - rest.trim_end_matches('\\').len()) % 2 == 1;
            let part = Partial::known(&rest[..rest.len() - usize::from(is_continued)]);
            value.append(" ", &Argument::new(part, input.at(number)));

            let Some(next) = is_continued.then(|| lines.next()).flatten() else { break };
            (rest, number) = next;
        }
        settings.extend(is_in_service.then(|| (key.trim().to_owned(), value)));
    }
    settings
}

type UnitCommand = Vec<Word<InputLine>>;

fn unquoted(value: &Argument<InputLine>) -> Result<Vec<(usize, String)>, SuppliedError> {
    words::split(value.text.as_str().trim_end())
        .ok_or(SuppliedError::BadUnit(value.at.clone(), "a quote is not closed"))
}

/// A semicolon that stands alone, without quotes, parts two commands.
fn commands(value: &Argument<InputLine>) -> Result<Vec<UnitCommand>, SuppliedError> {
    let word = |(offset, text): &(usize, String)| {
        Word::new(if text == "\\;" { ";" } else { text }, value.place_of(*offset).clone())
    };

    let words = unquoted(value)?;
    let commands = words.split(|(offset, text)| text == ";" && value.text.as_str()[*offset..].starts_with(';'));
    Ok(commands.filter(|words| !words.is_empty()).map(|words| words.iter().map(word).collect()).collect())
}

#[derive(Default)]
struct Service {
    commands: Vec<UnitCommand>,
    variables: BTreeMap<String, Word<InputLine>>,
    /// The setting that brings in variables which the unit does not show.
    further_variables: Option<InputLine>,
}

impl Service {
    fn declare(&mut self, value: &Argument<InputLine>) -> Result<(), SuppliedError> {
        for (offset, assignment) in unquoted(value)? {
            if let Some((name, text)) = assignment.split_once('=') {
                self.variables
                    .insert(name.to_owned(), Word::new(without_specifiers(text), value.place_of(offset).clone()));
            }
        }
        Ok(())
    }

    fn container(&self, command: &[Word<InputLine>]) -> Container<InputLine> {
        let Word { text: first, at, .. } = &command[0];
        let program = first.trim_start_matches(['@', '-', ':', '+', '!']);
        let prefixes = &first[..first.len() - program.len()];

        // After `@` comes the name that the process is given.
        let mut arguments = vec![argument(&without_specifiers(program), at)];
        let mut budget = UNIT_LIMIT;
        for Word { text, at, .. } in command.iter().skip(1 + usize::from(prefixes.contains('@'))) {
            let text = without_specifiers(text);
            let words = if prefixes.contains(':') { vec![text] } else { self.expand(&text, &mut budget) };
            arguments.extend(words.iter().map(|word| argument(word, at)));
        }

        let mut container = Container::running(program, at.clone(), &arguments, self.environment());
        for (_, reference) in &mut container.unexpanded {
            if let Unexpanded::ForShell(name) = reference {
                *reference = Unexpanded::WithinWord(std::mem::take(name));
            }
        }
        container.doubts.extend(self.doubts(command));
        let env = self.variables.iter().map(|(name, value)| Word::new(name, value.at.clone())).collect();
        Container { has_command: true, env, ..container }
    }

    fn doubts(&self, command: &[Word<InputLine>]) -> impl Iterator<Item = ScriptDoubt<InputLine>> {
        let doubt = |what: &str, at: &InputLine| ScriptDoubt { what: what.to_owned(), at: at.clone() };
        let uses_variables = !self.variables.is_empty() && command.iter().any(|word| word.text.contains('$'));

        let overridden = self.further_variables.as_ref().filter(|_| uses_variables);
        let broken = command.last().filter(|word| word.text == "\\");
        (overridden.map(|at| doubt("what this sets takes the place of the values of `Environment=`", at)).into_iter())
            .chain(broken.map(|word| doubt("a space follows the backslash, so the command ends here", &word.at)))
    }

    fn environment(&self) -> Environment {
        let mut environment = Environment::default();
        self.further_variables.iter().for_each(|_| environment.leave_open(""));
        self.variables.iter().for_each(|(name, value)| environment.declare(name, Some(&value.text.replace('$', "$$"))));
        environment
    }

    /// `$NAME` as a word gives any number of words, and `${NAME}` stays within its own.
    fn expand(&self, word: &str, budget: &mut usize) -> Vec<String> {
        if let Some(name) = word.strip_prefix('$').filter(|name| !name.starts_with(['{', '$'])) {
            let words = words::split(&self.value(name, budget)).unwrap_or_default();
            return words.into_iter().map(|(_, word)| word).collect();
        }

        let mut expand_piece = |piece: &str| {
            let mut parts = piece.split("${");
            let start = parts.next().unwrap_or_default().to_owned();
            parts.fold(start, |done, part| match part.split_once('}') {
                Some((name, rest)) => done + &self.value(name, budget) + rest,
                None => done + "${" + part,
            })
        };
        vec![word.split("$$").map(&mut expand_piece).join("$")]
    }

    /// A variable that is not set is empty.
    fn value(&self, name: &str, budget: &mut usize) -> String {
        let is_managers = MANAGERS_VARIABLES.contains(&name.split('_').next().unwrap_or_default());
        match self.variables.get(name) {
            Some(value) if value.text.len() <= *budget => {
                *budget -= value.text.len();
                value.text.clone()
            }
            None if self.further_variables.is_none() && !is_managers => String::new(),
            _ => format!("{{{{{name}}}}}"),
        }
    }
}

/// Each `%i` and the like becomes a placeholder.
fn without_specifiers(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.chars().peekable());
    while let Some(c) = rest.next() {
        match rest.next_if(|next| c == '%' && (next.is_ascii_alphabetic() || *next == '%')) {
            None | Some('%') => plain.push(c),
            Some(letter) => plain += &format!("{{{{%{letter}}}}}"),
        }
    }
    plain
}

/// Its dollars are doubled, since a container's words go through the kubelet's expansion.
fn argument(text: &str, at: &InputLine) -> Argument<InputLine> {
    Argument::new(Partial::written(&text.replace('$', "$$")), at.clone())
}
