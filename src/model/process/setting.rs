//! What several command lines make of a few flags, for a question that needs no launch.

use serde::{Deserialize, Serialize};

use super::argument::CommandWord;
use super::command::{Command, Depth, LibraryFlags};
use super::component::Component;
use super::launch::GivenFlag;
use super::reading::{FlagArgument, GivenArguments};
use crate::model::Checkout;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct FlagSettings {
    /// Where `main` executes the command.
    pub command_at: Citation,
    /// Those of the flags that the command has.
    pub flags: Vec<FlagSetting>,
}

#[derive(Serialize, Deserialize)]
pub struct FlagSetting {
    pub name: String,
    /// Its definition.
    pub at: Citation,
    /// `None` when it is not known.
    pub default: Option<String>,
    /// One for each command line.
    pub last_mentions: Vec<Option<GivenFlag>>,
}

impl FlagSettings {
    /// `names` are flags of the component's own, since those of libraries are not read.
    pub fn read(
        checkout: &Checkout,
        component: &Component,
        names: &[&str],
        command_lines: &[Vec<CommandWord>],
    ) -> Result<Self, Unresolved> {
        checkout.try_command(component, Depth::Wiring, LibraryFlags::Skip, |mut command| {
            let parsed = Vec::from_iter(command_lines.iter().map(|words| GivenArguments::parse(&mut command, words)));
            let flags = names.iter().filter_map(|name| FlagSetting::read(&mut command, name, &parsed)).collect();
            Self { command_at: command.site.cite(), flags }
        })
    }

    pub fn flag(&self, name: &str) -> Option<&FlagSetting> {
        self.flags.iter().find(|flag| flag.name == name)
    }
}

impl FlagSetting {
    fn read(command: &mut Command, name: &str, command_lines: &[GivenArguments]) -> Option<Self> {
        let flag = command.flag(name)?;
        let last_mentions = command_lines.iter().map(|arguments| arguments.mentions_of(flag.name).next_back());

        Some(Self {
            name: name.to_owned(),
            at: flag.site().cite(),
            default: flag.default(&mut command.machine),
            last_mentions: last_mentions.map(|given| given.map(FlagArgument::to_fact)).collect(),
        })
    }
}
