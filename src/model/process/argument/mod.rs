//! A command line, read as pflag reads it.

mod text;
pub mod value;

use super::command::Command;
use super::flag::Flag;
pub use text::{boolean, csv, duration};

/// One word of a command line.
#[derive(Clone, Copy)]
pub struct Word<'w> {
    pub text: &'w str,
    /// Whether the process surely gets it as it stands, even where it looks like a placeholder.
    pub is_verbatim: bool,
}

impl<'w> From<&'w str> for Word<'w> {
    fn from(text: &'w str) -> Self {
        Self { text, is_verbatim: false }
    }
}

impl Word<'_> {
    pub fn is_known(self) -> bool {
        self.is_verbatim || !has_placeholder(self.text)
    }

    /// Whether it may turn out to be any flag, because a placeholder stands where the name would.
    pub fn may_be_any_flag(self) -> bool {
        let name = self.text.split('=').next().unwrap_or_default();
        let starts_unknown = PLACEHOLDER_STARTS.iter().any(|start| name.starts_with(start));
        !self.is_verbatim && (starts_unknown || name.starts_with('-') && has_placeholder(name))
    }
}

#[derive(Default)]
pub struct Arguments<'a> {
    pub given: Vec<Given<'a>>,
    /// Each with the index of its word.
    pub faults: Vec<(usize, Fault)>,
    /// The indices of the words that are not flags.
    pub positional: Vec<usize>,
    /// The index of the `--` that ends the flags.
    pub end_of_flags: Option<usize>,
}

#[derive(Clone)]
pub struct Given<'a> {
    /// Of the word that names it.
    pub index: usize,
    pub flag: Flag<'a>,
    pub text: String,
    is_verbatim: bool,
}

impl Given<'_> {
    pub fn is_known(&self) -> bool {
        self.knows(&self.text)
    }

    /// Whether a part of its text is what the process gets.
    pub fn knows(&self, part: &str) -> bool {
        Word { text: part, is_verbatim: self.is_verbatim }.is_known()
    }

    /// For a flag that takes a list.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let fields = csv(&self.text).unwrap_or_default().fields.into_iter();
        fields.map(|text| Entry { index: self.index, is_known: self.knows(&text), text })
    }
}

/// One entry of a list.
pub struct Entry {
    /// Of the word that names the flag.
    pub index: usize,
    pub text: String,
    pub is_known: bool,
}

impl Entry {
    /// Without the `-` that turns it off.
    pub fn name(&self) -> &str {
        self.text.strip_prefix('-').unwrap_or(&self.text)
    }
}

pub enum Fault {
    UnknownFlag(String),
    NeedsValue(String),
    BadSyntax,
    AsksForHelp,
}

const PLACEHOLDER_STARTS: [&str; 3] = ["$(", "${", "{{"];

/// Whether part of a word is filled in later: by Kubernetes, a script or a template.
pub fn has_placeholder(text: &str) -> bool {
    PLACEHOLDER_STARTS.iter().any(|start| text.contains(start))
}

impl<'a> Arguments<'a> {
    pub fn parse<'w>(command: &mut Command<'a>, words: &[impl Into<Word<'w>> + Copy]) -> Self {
        let mut parsed = Self::default();
        let mut rest = words.iter().map(|&word| word.into()).enumerate().peekable();
        while let Some((index, Word { text, mut is_verbatim })) = rest.next() {
            let mut next = || {
                let (_, value) = rest.next()?;
                is_verbatim = value.is_verbatim;
                Some(value.text)
            };
            let outcome = match text {
                "--" => {
                    parsed.end_of_flags = Some(index);
                    parsed.positional.extend(rest.by_ref().map(|(index, _)| index));
                    break;
                }
                _ if text.strip_prefix("--help=").and_then(boolean) == Some(false) => continue,
                _ if text.starts_with("--") => long(command, &text[2..], &mut next).map(|given| vec![given]),
                _ if text.len() > 1 && text.starts_with('-') => short(command, &text[1..], &mut next),
                _ => {
                    parsed.positional.push(index);
                    continue;
                }
            };

            match outcome {
                Ok(found) => {
                    parsed.given.extend(found.into_iter().map(|(flag, text)| Given { index, flag, text, is_verbatim }));
                }
                Err(fault) => {
                    // pflag stops here. To find further faults, a word that may be this flag's value is passed over.
                    rest.next_if(|(_, value)| !text.contains('=') && !value.text.starts_with('-'));
                    parsed.faults.push((index, fault));
                }
            }
        }
        parsed
    }

    pub fn of(&self, flag: &str) -> impl DoubleEndedIterator<Item = &Given<'a>> {
        self.given.iter().filter(move |given| given.flag.name == flag)
    }
}

type Next<'n, 'w> = &'n mut dyn FnMut() -> Option<&'w str>;

fn long<'a>(command: &mut Command<'a>, word: &str, next: Next) -> Result<(Flag<'a>, String), Fault> {
    if word.starts_with(['-', '=']) {
        return Err(Fault::BadSyntax);
    }
    let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let unknown = || if name == "help" { Fault::AsksForHelp } else { Fault::UnknownFlag(format!("--{name}")) };
    let flag = command.flag(name).ok_or_else(unknown)?;
    let value = attached.or_else(|| flag.implied_value(&mut command.machine)).map(str::to_owned);
    Ok((flag, value.or_else(|| next().map(str::to_owned)).ok_or_else(|| Fault::NeedsValue(format!("--{name}")))?))
}

/// `-v=4`, `-v4`, `-v 4`, and several switches in one word.
fn short<'a>(command: &mut Command<'a>, mut letters: &str, next: Next) -> Result<Vec<(Flag<'a>, String)>, Fault> {
    let mut found = Vec::new();
    while let Some(first) = letters.chars().next() {
        let (letter, rest) = letters.split_at(first.len_utf8());
        let unknown = || if letter == "h" { Fault::AsksForHelp } else { Fault::UnknownFlag(format!("-{letter}")) };
        let flag = *command.flags.iter().find(|flag| flag.entry.shorthand == Some(letter)).ok_or_else(unknown)?;
        let (value, left) = match (
            rest.strip_prefix('=').filter(|value| !value.is_empty()),
            flag.implied_value(&mut command.machine),
        ) {
            (Some(value), _) => (value, ""),
            (None, Some(implied)) => (implied, rest),
            (None, None) if !rest.is_empty() => (rest, ""),
            (None, None) => (next().ok_or_else(|| Fault::NeedsValue(format!("-{letter}")))?, ""),
        };
        found.push((flag, value.to_owned()));
        letters = left;
    }
    Ok(found)
}
