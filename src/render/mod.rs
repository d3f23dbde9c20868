//! One module for each output format. This layer does no analysis.

pub mod fit;
mod github;
mod html;
mod markdown;
mod mermaid;
mod rdjson;
mod sarif;
pub mod text;
pub mod view;

use std::fmt;

use clap::ValueEnum;
use itertools::Itertools;
use serde::Serialize;

use crate::answer::document::Document;
use crate::answer::{Error, Excerpts, Reply};
use crate::model::Target;
use crate::rules::Finding;
use crate::wording::unfolded;
use view::{View, with_lists_counted};

/// GitHub refuses a comment of more than 65,536 characters. The rest is for a bot's own words.
pub const COMMENT_LIMIT: usize = 65_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
    Rdjson,
    Mermaid,
    Html,
    Commands,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

pub struct Renderer<'r> {
    pub reply: &'r dyn Reply,
    /// Where excerpts come from.
    pub target: &'r Target,
    /// In bytes, of which a character has at least one; 0 for none.
    pub markdown_limit: usize,
    pub view: &'r View,
}

impl Renderer<'_> {
    /// Text carries ANSI styles, which the stream that it is written to keeps or strips.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        if let Some(other) = self.lacks(format) {
            let offered = Format::value_variants().iter().filter(|format| self.lacks(**format).is_none()).join(", ");
            let problem = format!("this command has no {format} format, which is for {other}");
            return Err(Error::Choice { problem, help: format!("it has {offered}") });
        }
        let (reply, findings) = (self.reply, self.reply.findings().unwrap_or_default());
        let printed = || self.view.of(reply.document()).map(with_lists_counted);

        Ok(match (format, reply.verbatim()) {
            (Format::Text | Format::Markdown, Some(text)) => text.to_owned(),
            (Format::Text, _) => text::render(&printed()?, self.view.width),
            (Format::Json, _) => printable_json(&reply.json().expect("an answer has only string keys")),
            (Format::Markdown, _) if self.markdown_limit == 0 => markdown::render(&printed()?),
            (Format::Markdown, _) => {
                fit::within(self.markdown_limit, &printed()?, "`--max-length 0` gives all.", markdown::render)
            }
            (Format::Sarif, _) => printable_json(&format!("{:#}", sarif::log(findings, reply.unresolved()))),
            (Format::Github, _) => github::render(findings),
            (Format::Rdjson, _) => printable_json(&format!("{:#}", rdjson::result(findings))),
            (Format::Mermaid, _) => mermaid::render(&reply.document().graphs()),
            (Format::Html, _) => {
                let mut page = Document { is_for_a_browser: true, ..Document::default() };
                reply.describe(&mut page);
                let page = self.view.of(page)?;
                html::render(&page, &Excerpts::read(self.target, &page)?)
            }
            (Format::Commands, _) => {
                reply.document().script.iter().flatten().map(|line| printable(line) + "\n").collect()
            }
        })
    }

    /// What a format is for, if that is not this answer.
    fn lacks(&self, format: Format) -> Option<&'static str> {
        match format {
            Format::Text | Format::Json | Format::Markdown => None,
            Format::Sarif | Format::Github | Format::Rdjson => {
                self.reply.findings().is_none().then_some("answers with findings")
            }
            Format::Mermaid | Format::Html => self.reply.document().graphs().is_empty().then_some("maps"),
            Format::Commands => self.reply.document().script.is_none().then_some("`trace` and `impact`"),
        }
    }
}

/// Text from a repository or a user, without what could move a terminal's cursor, end a line or reorder it.
pub fn printable(text: &str) -> String {
    unfolded(text).replace(is_invisible, " ")
}

/// [`printable`], but with its lines and tabs.
pub fn printable_lines(text: &str) -> String {
    text.replace(|c| is_invisible(c) && !matches!(c, '\n' | '\t'), " ")
}

fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON itself escapes only ASCII's control characters.
fn printable_json(json: &str) -> String {
    let mut printed = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && is_invisible(c) { printed += &format!("\\u{:04x}", c as u32) } else { printed.push(c) }
    }
    printed + "\n"
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// For formats that show one place only: the message, then a line for each related place.
fn with_related(finding: &Finding) -> impl Iterator<Item = String> {
    let related = finding.related.iter().map(|related| format!("`{}` {}", related.at, related.label));
    [finding.placed_message()].into_iter().chain(related)
}
