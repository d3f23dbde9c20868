//! A command line, with each mention tied to the command's flag.

use crate::model::process::argument::{
    CommandLine, CommandWord, FlagMention, FlagSyntax, FlagTable, ListEntry, SyntaxFault, csv,
};
use crate::model::process::command::Command;
use crate::model::process::flag::Flag;
use crate::model::process::launch::{Deprecation, GivenFlag};

pub struct GivenArguments<'a> {
    pub given: Vec<FlagArgument<'a>>,
    /// Each with the index of its word.
    pub(super) faults: Vec<(usize, SyntaxFault)>,
    /// The indices of the words that are not flags.
    pub(super) positional: Vec<usize>,
    /// The index of the `--` that ends the flags.
    pub(super) end_of_flags: Option<usize>,
}

#[derive(Clone)]
pub struct FlagArgument<'a> {
    /// Of the word that names it.
    pub index: usize,
    pub flag: Flag<'a>,
    pub text: String,
    is_verbatim: bool,
}

impl<'a> GivenArguments<'a> {
    pub fn parse(command: &mut Command<'a>, words: &[CommandWord]) -> Self {
        let CommandLine { mentions, faults, positional, end_of_flags } = CommandLine::parse(words, command);
        let given = mentions.into_iter().filter_map(|FlagMention { index, flag, value, value_index, .. }| {
            let is_verbatim = words[value_index.unwrap_or(index)].is_verbatim;
            Some(FlagArgument { index, flag: command.flag(flag)?, text: value.to_owned(), is_verbatim })
        });

        Self { given: given.collect(), faults, positional, end_of_flags }
    }

    pub fn mentions_of(&self, flag: &str) -> impl DoubleEndedIterator<Item = &FlagArgument<'a>> {
        self.given.iter().filter(move |given| given.flag.name == flag)
    }
}

impl FlagArgument<'_> {
    pub fn is_known(&self) -> bool {
        self.knows(&self.text)
    }

    /// Whether a part of its text is what the process gets.
    pub(super) fn knows(&self, part: &str) -> bool {
        CommandWord { text: part, is_verbatim: self.is_verbatim }.is_known()
    }

    /// For a flag that takes a list.
    pub fn entries(&self) -> impl Iterator<Item = ListEntry> {
        let fields = csv(&self.text).unwrap_or_default().fields.into_iter();
        fields.map(|text| ListEntry { index: self.index, is_known: self.knows(&text), text })
    }

    pub fn to_fact(&self) -> GivenFlag {
        let Flag { name, entry } = self.flag;
        GivenFlag {
            index: self.index,
            name: name.to_owned(),
            value: self.text.clone(),
            is_list: entry.definition.type_name == Some("stringSlice"),
            deprecation: entry.deprecation.map(|advice| Deprecation { advice: advice.as_str().map(str::to_owned) }),
            at: self.flag.site().cite(),
        }
    }
}

impl<'w, 'a: 'w> FlagTable<'w> for Command<'a> {
    fn long(&mut self, name: &str) -> Option<FlagSyntax<'w>> {
        let flag = self.flag(name)?;
        Some(FlagSyntax { name: flag.name, implied_value: flag.implied_value(&mut self.machine) })
    }

    fn short(&mut self, letter: &str) -> Option<FlagSyntax<'w>> {
        let name = self.flags.iter().find(|flag| flag.entry.shorthand == Some(letter))?.name;
        self.long(name)
    }

    fn is_go_syntax(&self) -> bool {
        self.has_go_syntax()
    }
}
