//! One module for each output format. This layer does no analysis.

mod markdown;
mod text;

use crate::answer::{Answer, Report};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

/// Text carries ANSI styles, which the stream that it is written to keeps or strips.
pub fn render(answer: &Answer<impl Report>, format: Format) -> String {
    match format {
        Format::Text => text::render(&answer.document()),
        Format::Json => serde_json::to_string_pretty(answer).expect("an answer has only string keys") + "\n",
        Format::Markdown => markdown::render(&answer.document()),
    }
}

/// For what is not read from a checkout, and has no findings.
pub fn render_plain(
    data: &impl serde::Serialize,
    document: &crate::answer::document::Document,
    format: Format,
) -> String {
    match format {
        Format::Text => text::render(document),
        Format::Markdown => markdown::render(document),
        _ => serde_json::to_string_pretty(data).unwrap_or_default() + "\n",
    }
}

/// Text from a repository or a user, without what could move a terminal's cursor, end a line or reorder it.
pub fn printable(text: &str) -> String {
    let is_invisible = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_invisible, " ")
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
