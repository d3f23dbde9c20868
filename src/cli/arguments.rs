//! What can be typed. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::output::Output;
use crate::question::Question;
use crate::render::{COMMENT_LIMIT, Format};

/// Maps Karmada's controllers, flags, gates and tests from source
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 answered; 1 answered, with an error finding; 2 could not answer.")]
pub struct Arguments {
    /// Any folder inside a Karmada checkout
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true, help_heading = GLOBAL)]
    pub folder: PathBuf,

    /// Read this tag, branch or commit, and not the work tree
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub rev: Option<String>,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Text, global = true, help_heading = GLOBAL)]
    pub format: Format,

    /// Cut nothing from the answer
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub all: bool,

    /// Show only the sections whose headings have these words, and cut nothing from them
    #[arg(long, value_name = "WORD", value_delimiter = ',', global = true, help_heading = GLOBAL)]
    pub section: Vec<String>,

    /// Also write the answer to a file, in another format; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", global = true, help_heading = GLOBAL)]
    pub output: Vec<Output>,

    /// Let --output replace a file that has content
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub overwrite: bool,

    /// Cut Markdown to this size, which by default fits a GitHub comment; 0 for no limit
    #[arg(long, value_name = "BYTES", default_value_t = COMMENT_LIMIT, global = true, help_heading = GLOBAL)]
    pub max_length: usize,

    /// Neither read nor write the cache
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub no_cache: bool,

    #[command(subcommand)]
    pub command: CliCommand,
}

const GLOBAL: &str = "Global options";

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a process has one")]
pub enum CliCommand {
    #[command(flatten)]
    Ask(Question),

    /// Serve the same answers to a coding agent, by the Model Context Protocol on standard input and output
    #[command(after_help = "Example, as the command that an MCP client starts:\n  karmap -C karmada mcp")]
    Mcp,

    /// Print the script that completes karmap's commands in a shell
    #[command(
        after_help = "Examples:\n  source <(karmap completions bash)\n  karmap completions fish > ~/.config/fish/completions/karmap.fish"
    )]
    Completions { shell: clap_complete::Shell },
}
