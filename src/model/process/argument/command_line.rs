//! Splits a command line into flags and their values.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::boolean;
use crate::manifest::Word;

const PLACEHOLDER_STARTS: [&str; 3] = ["$(", "${", "{{"];

/// Whether part of a word is filled in later: by Kubernetes, a script or a template.
pub fn has_placeholder(text: &str) -> bool {
    PLACEHOLDER_STARTS.iter().any(|start| text.contains(start))
}

/// One word of a command line.
#[derive(Clone, Copy)]
pub struct CommandWord<'w> {
    pub text: &'w str,
    /// Whether the process surely gets it as it stands, even where it looks like a placeholder.
    pub is_verbatim: bool,
}

impl<'w> From<&'w String> for CommandWord<'w> {
    fn from(text: &'w String) -> Self {
        Self { text, is_verbatim: false }
    }
}

impl<'w, P> From<&'w Word<P>> for CommandWord<'w> {
    fn from(word: &'w Word<P>) -> Self {
        Self { text: &word.text, is_verbatim: word.is_verbatim }
    }
}

impl<'w> CommandWord<'w> {
    pub fn is_known(self) -> bool {
        self.is_verbatim || !has_placeholder(self.text)
    }

    /// What would name a flag: all that stands before an `=`.
    pub fn name(self) -> &'w str {
        split_at_equals(self.text).0
    }

    /// Whether it may turn out to be any flag, because a placeholder stands where the name would.
    pub fn may_be_any_flag(self) -> bool {
        let name = self.name();
        let starts_unknown = PLACEHOLDER_STARTS.iter().any(|start| name.starts_with(start));
        !self.is_verbatim && (starts_unknown || name.starts_with('-') && has_placeholder(name))
    }
}

/// The flags that a program accepts.
pub trait FlagTable<'w> {
    fn long(&mut self, name: &str) -> Option<FlagSyntax<'w>>;
    fn short(&mut self, letter: &str) -> Option<FlagSyntax<'w>>;

    /// In Go's own `flag` package one dash is as good as two, and the first word that is no flag ends them.
    fn is_go_syntax(&self) -> bool {
        false
    }
}

pub struct FlagSyntax<'w> {
    pub name: &'w str,
    /// What it is set to when it is given without a value. `None` if it needs one.
    pub implied_value: Option<&'w str>,
}

#[derive(Default)]
pub struct CommandLine<'w> {
    pub mentions: Vec<FlagMention<'w>>,
    /// Each with the index of its word.
    pub faults: Vec<(usize, SyntaxFault)>,
    /// The indices of the words that are neither flags nor values.
    pub positional: Vec<usize>,
    /// The index of the `--` that ends the flags.
    pub end_of_flags: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct FlagMention<'w> {
    /// Of the word that names the flag.
    pub index: usize,
    /// Without dashes. It is the table's name for the flag, if there is a table.
    pub flag: &'w str,
    /// The flag as the word has it, with its dashes.
    pub written: &'w str,
    pub value: &'w str,
    /// Of the word that holds the value. `None` for a flag that stands alone.
    pub value_index: Option<usize>,
}

impl FlagMention<'_> {
    pub fn is_long(&self) -> bool {
        self.written.starts_with("--")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum SyntaxFault {
    UnknownFlag(UnknownFlag),
    /// With the flag as it is written.
    NeedsValue(String),
    BadSyntax,
    AsksForHelp,
}

/// A name or a letter, without dashes.
#[derive(Clone, Serialize, Deserialize)]
pub enum UnknownFlag {
    Long(String),
    Short(String),
}

impl fmt::Display for UnknownFlag {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Long(name) => write!(formatter, "--{name}"),
            Self::Short(letter) => write!(formatter, "-{letter}"),
        }
    }
}

impl<'w> CommandLine<'w> {
    /// Reads the words as pflag does, but goes on after a fault.
    pub fn parse(words: &[CommandWord<'w>], table: &mut dyn FlagTable<'w>) -> Self {
        Parser { words, next: 0, line: Self::default() }.run(Some(table))
    }

    /// For a program whose flags are not known. Any word with a dash is a flag, even after `--`, and a word without
    /// one is the value of the flag before it.
    pub fn without_table(words: impl IntoIterator<Item = impl Into<CommandWord<'w>>>) -> Self {
        let words = Vec::from_iter(words.into_iter().map(Into::into));
        Parser { words: &words, next: 0, line: Self::default() }.run(None)
    }

    /// The last mention that gives `--flag` a value.
    pub fn last_value_of(&self, flag: &str) -> Option<FlagMention<'w>> {
        let mut mentions = self.mentions.iter().copied();
        mentions.rfind(|mention| mention.is_long() && mention.flag == flag && mention.value_index.is_some())
    }

    /// Whether that word is the value of a flag before it.
    pub fn is_separate_value(&self, index: usize) -> bool {
        self.mentions.iter().any(|mention| mention.index != index && mention.value_index == Some(index))
    }
}

struct Parser<'p, 'w> {
    words: &'p [CommandWord<'w>],
    /// The index of the first word that is not yet read.
    next: usize,
    line: CommandLine<'w>,
}

/// A flag's value, and the index of the word that holds it.
type PlacedValue<'w> = (&'w str, Option<usize>);

impl<'w> Parser<'_, 'w> {
    fn run(mut self, mut table: Option<&mut dyn FlagTable<'w>>) -> CommandLine<'w> {
        while let Some(&CommandWord { text, .. }) = self.words.get(self.next) {
            let index = self.next;
            self.next += 1;

            match &mut table {
                Some(table) if table.is_go_syntax() && (text.len() < 2 || !text.starts_with('-')) => {
                    // A word that is filled in later may still turn out to be a flag.
                    let end = if self.words[index].may_be_any_flag() { self.next } else { self.words.len() };
                    self.line.positional.extend(index..end);
                    self.next = end;
                }
                _ if text.len() < 2 || !text.starts_with('-') => self.line.positional.push(index),
                None if text == "--" => {}
                None => self.any_flag(index),
                Some(_) if text == "--" => {
                    self.line.end_of_flags = Some(index);
                    self.line.positional.extend(self.next..self.words.len());
                    break;
                }
                Some(table) => self.flag_from(*table, index),
            }
        }
        self.line
    }

    fn any_flag(&mut self, index: usize) {
        let (written, attached) = split_at_equals(self.words[index].text);
        let value = attached.map(|value| (value, Some(index))).or_else(|| self.take_likely_value());
        self.add(index, written.trim_start_matches('-'), value.unwrap_or_default());
    }

    fn flag_from(&mut self, table: &mut dyn FlagTable<'w>, index: usize) {
        let (text, earlier_mentions) = (self.words[index].text, self.line.mentions.len());
        let outcome = match text.strip_prefix("--") {
            Some(rest) => self.long_flag(table, index, rest),
            None if table.is_go_syntax() && text != "-h" => self.long_flag(table, index, &text[1..]),
            None => self.short_flags(table, index, &text[1..]),
        };
        let Err(fault) = outcome else { return };

        self.line.mentions.truncate(earlier_mentions);
        self.line.faults.push((index, fault));
        // pflag stops here. To find further faults, a word that may be this flag's value is passed over.
        if !text.contains('=') {
            self.take_likely_value();
        }
    }

    fn long_flag(&mut self, table: &mut dyn FlagTable<'w>, index: usize, text: &'w str) -> Result<(), SyntaxFault> {
        let (name, attached) = split_at_equals(text);
        if name.is_empty() || name.starts_with('-') {
            return Err(SyntaxFault::BadSyntax);
        }
        if name == "help" && attached.and_then(boolean) == Some(false) {
            return Ok(());
        }

        let flag = table.long(name).ok_or_else(|| match name {
            "help" => SyntaxFault::AsksForHelp,
            _ => SyntaxFault::UnknownFlag(UnknownFlag::Long(name.to_owned())),
        })?;
        let value = match (attached, flag.implied_value) {
            (Some(value), _) => (value, Some(index)),
            (None, Some(implied)) => (implied, None),
            (None, None) => self.take_value().ok_or_else(|| SyntaxFault::NeedsValue(format!("--{name}")))?,
        };

        self.add(index, flag.name, value);
        Ok(())
    }

    /// `-v=4`, `-v4`, `-v 4`, and several switches in one word.
    fn short_flags(
        &mut self,
        table: &mut dyn FlagTable<'w>,
        index: usize,
        mut letters: &'w str,
    ) -> Result<(), SyntaxFault> {
        while let Some(first) = letters.chars().next() {
            let (letter, rest) = letters.split_at(first.len_utf8());
            let flag = table.short(letter).ok_or_else(|| match letter {
                "h" => SyntaxFault::AsksForHelp,
                _ => SyntaxFault::UnknownFlag(UnknownFlag::Short(letter.to_owned())),
            })?;

            let attached = rest.strip_prefix('=').filter(|value| !value.is_empty());
            let (value, further_letters) = match (attached, flag.implied_value) {
                (Some(value), _) => ((value, Some(index)), ""),
                (None, Some(implied)) => ((implied, None), rest),
                (None, None) if !rest.is_empty() => ((rest, Some(index)), ""),
                (None, None) => (self.take_value().ok_or_else(|| SyntaxFault::NeedsValue(format!("-{letter}")))?, ""),
            };

            self.add(index, flag.name, value);
            letters = further_letters;
        }
        Ok(())
    }

    fn take_value(&mut self) -> Option<PlacedValue<'w>> {
        let value = (self.words.get(self.next)?.text, Some(self.next));
        self.next += 1;
        Some(value)
    }

    /// The next word, unless it looks like a flag.
    fn take_likely_value(&mut self) -> Option<PlacedValue<'w>> {
        self.words.get(self.next).filter(|word| !word.text.starts_with('-'))?;
        self.take_value()
    }

    fn add(&mut self, index: usize, flag: &'w str, (value, value_index): PlacedValue<'w>) {
        self.line.mentions.push(FlagMention { index, flag, written: self.words[index].name(), value, value_index });
    }
}

fn split_at_equals(text: &str) -> (&str, Option<&str>) {
    text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `--quiet` or `-q`, which is a switch, and `--level` or `-l`.
    struct TwoFlags;

    impl<'w> FlagTable<'w> for TwoFlags {
        fn long(&mut self, name: &str) -> Option<FlagSyntax<'w>> {
            self.short(name.get(..1)?).filter(|flag| flag.name == name)
        }

        fn short(&mut self, letter: &str) -> Option<FlagSyntax<'w>> {
            match letter {
                "q" => Some(FlagSyntax { name: "quiet", implied_value: Some("true") }),
                "l" => Some(FlagSyntax { name: "level", implied_value: None }),
                _ => None,
            }
        }
    }

    fn words(line: &str) -> Vec<CommandWord<'_>> {
        line.split(' ').map(|text| CommandWord { text, is_verbatim: false }).collect()
    }

    fn settings<'w>(line: &CommandLine<'w>) -> Vec<(&'w str, &'w str)> {
        line.mentions.iter().map(|mention| (mention.flag, mention.value)).collect()
    }

    #[test]
    fn only_a_table_tells_a_switch_from_a_flag_with_a_value() {
        let words = words("--quiet now --level -1 -ql=2 -- --level=3");

        let known = CommandLine::parse(&words, &mut TwoFlags);
        assert_eq!(settings(&known), [("quiet", "true"), ("level", "-1"), ("quiet", "true"), ("level", "2")]);
        assert_eq!(known.positional, [1, 6]);

        let guessed = CommandLine::without_table(words);
        assert_eq!(settings(&guessed), [("quiet", "now"), ("level", ""), ("1", ""), ("ql", "2"), ("level", "3")]);
        assert_eq!(guessed.last_value_of("level").map(|mention| mention.index), Some(6));
    }

    #[test]
    fn the_words_after_a_fault_are_still_read() {
        let line = CommandLine::parse(&words("--loud very -qx --level=1 --level"), &mut TwoFlags);

        assert_eq!(settings(&line), [("level", "1")]);
        assert_eq!(Vec::from_iter(line.faults.iter().map(|(index, _)| *index)), [0, 2, 4]);
        assert!(line.positional.is_empty());
    }
}
