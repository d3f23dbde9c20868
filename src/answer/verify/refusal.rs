//! What is wrong with single arguments, in words.

use super::word::{Word, about};
use crate::model::process::argument::{Given, SyntaxFault, csv};
use crate::model::process::command::Command;
use crate::model::process::launch::Launch;
use crate::model::process::reading::{Reason, Refusal};
use crate::rules::{Finding, Rule, Severity};
use crate::source::Unresolved;
use crate::wording::{did_you_mean, excerpt, history_hint};

pub fn argument_findings(launch: &Launch, words: &[Word]) -> Vec<Finding> {
    let refusals = launch.refusals.iter().map(|refusal| refused(&launch.startup.command, refusal, words));
    let warnings = launch.arguments.given.iter().flat_map(|given| {
        let found =
            [(Rule::DeprecatedFlag, deprecation(given)), (Rule::IneffectiveEntry, unread_lines(given))].into_iter();
        found.filter_map(|(rule, message)| {
            Some(about(words.get(given.index), Severity::Warning, rule, given.flag.site(), message?))
        })
    });
    refusals.chain(warnings).collect()
}

/// Any text is a string, but a value of another type may be refused once it is filled in.
pub fn unknown_values(launch: &mut Launch) -> Vec<Unresolved> {
    let machine = &mut launch.startup.command.machine;
    let unknown = launch.arguments.given.iter().filter(|given| !given.is_known());
    let typed = unknown.filter(|given| given.flag.type_name(machine) != Some("string"));
    let unresolved = typed.map(|Given { flag, text, .. }| {
        Unresolved::new(
            flag.site().cite(),
            format!("the value `{text}` of --{} is not known, and was not checked", flag.name),
        )
    });
    unresolved.collect()
}

fn deprecation(given: &Given) -> Option<String> {
    let advice = given.flag.entry.deprecation?.as_str().unwrap_or("see its definition");
    Some(format!("--{} is deprecated: {advice}", given.flag.name))
}

fn unread_lines(given: &Given) -> Option<String> {
    let is_list = given.flag.entry.definition.type_name == Some("stringSlice");
    let rest = csv(&given.text).map(|record| record.rest).filter(|rest| is_list && !rest.is_empty())?;
    Some(format!("`{}` in --{} has no effect: a list ends at a line break", excerpt(&rest), given.flag.name))
}

fn refused(command: &Command, refusal: &Refusal, words: &[Word]) -> Finding {
    let word = refusal.index.and_then(|index| words.get(index));
    let rule = match refusal.reason {
        Reason::Syntax(SyntaxFault::UnknownLongFlag(_) | SyntaxFault::UnknownShortFlag(_)) => Rule::UnknownFlag,
        Reason::UnknownGate { .. } => Rule::UnknownGate,
        Reason::Rejected { .. } => Rule::RejectedValue,
        Reason::Syntax(_) | Reason::Positional | Reason::Unparsable { .. } | Reason::LockedGate(_) => Rule::BadArgument,
    };

    let message = message(command, &refusal.reason, word.map_or("", |word| word.argument.text));
    // A line break is often the very fault, as at the end of a block scalar.
    about(word, Severity::Error, rule, refusal.site, message.replace('\n', "\\n"))
}

fn message(command: &Command, reason: &Reason, word: &str) -> String {
    let component = &command.component.name;
    match reason {
        Reason::Syntax(SyntaxFault::UnknownLongFlag(name)) => {
            let advice = did_you_mean(name, command.flags.iter().map(|flag| flag.name));
            format!("{component} has no flag `--{name}`. {advice}{}", history_hint("flag", name))
        }
        Reason::Syntax(SyntaxFault::UnknownShortFlag(letter)) => {
            format!("{component} has no flag `-{letter}`, in `{word}`; a long flag takes two dashes")
        }
        Reason::Syntax(SyntaxFault::NeedsValue(flag)) => format!("`{flag}` needs a value"),
        Reason::Syntax(SyntaxFault::BadSyntax) => format!("`{word}` is not written as a flag is"),
        Reason::Syntax(SyntaxFault::AsksForHelp) => format!("with `{word}`, {component} prints its help and exits"),
        Reason::Positional => format!(
            "`{word}` is not a flag, and {component} does not start with it; a boolean flag takes its value after `=`"
        ),
        Reason::Unparsable { flag, type_name, text } => {
            format!("--{flag} takes a value of type {type_name}, which `{text}` is not")
        }
        Reason::UnknownGate { name, known } => {
            let advice = did_you_mean(name, known.iter().copied());
            format!("{component} has no feature gate `{name}`. {advice}{}", history_hint("gate", name))
        }
        Reason::LockedGate(name) => format!("the feature gate `{name}` is locked to its default"),
        Reason::Rejected { flags, message } => {
            let what = match flags[..] {
                [] => "these arguments".to_owned(),
                _ => format!("the value of --{}", flags.join(" and --")),
            };
            format!("{component} rejects {what}{}", message.map(|message| format!(": {message}")).unwrap_or_default())
        }
    }
}
