//! The syntax of arguments: of a command line, and of the values in it.

mod command_line;
mod text;
pub mod value;

use serde::{Deserialize, Serialize};

pub use command_line::{CommandLine, CommandWord, FlagMention, SyntaxFault, UnknownFlag, has_placeholder};
pub(super) use command_line::{FlagSyntax, FlagTable};
pub use text::{boolean, csv, duration};

/// One entry of a list that chooses by name, such as `*,-remedy`.
#[derive(Serialize, Deserialize)]
pub struct ListEntry {
    /// Of the word that names the flag.
    pub index: usize,
    pub text: String,
    pub is_known: bool,
}

impl ListEntry {
    /// Without the `-` that turns it off.
    pub fn name(&self) -> &str {
        self.text.strip_prefix('-').unwrap_or(&self.text)
    }

    pub fn turns_off(&self) -> bool {
        self.text.starts_with('-')
    }
}
