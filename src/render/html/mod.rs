//! One page that needs no network: the document, its graphs, and the source at each citation.

mod svg;

use itertools::Itertools;

use super::{escape_html, printable};
use crate::answer::Excerpts;
use crate::answer::document::{Cell, Document, DocumentBlock};
use crate::source::Citation;

pub fn render(document: &Document, excerpts: &Excerpts) -> String {
    let title =
        document.blocks.iter().find_map(|block| if let DocumentBlock::Title(text) = block { Some(text) } else { None });
    format!(
        include_str!("page.html"),
        title = text(&title.map(|title| title.replace('`', "")).unwrap_or_default()),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        body = blocks(&document.blocks),
        excerpts = excerpts.iter().map(|(at, lines)| excerpt(at, lines)).join("\n"),
    )
}

fn blocks(blocks: &[DocumentBlock]) -> String {
    let section = |blocks: &[DocumentBlock]| format!("<section>\n{}\n</section>", blocks.iter().map(block).join("\n"));
    blocks.chunk_by(|_, next| !next.starts_a_section()).map(section).join("\n")
}

fn block(block: &DocumentBlock) -> String {
    match block {
        DocumentBlock::Title(text) => format!("<h2>{}</h2>", prose(text)),
        DocumentBlock::Heading(text) => format!("<h3>{}</h3>", prose(text)),
        DocumentBlock::Text(text) => format!("<p>{}</p>", prose(text)),
        DocumentBlock::Footer(text) => format!("<footer>{}</footer>", prose(text)),
        DocumentBlock::Graph(graph) => svg::figure(graph),
        DocumentBlock::Fold { summary, blocks: inner } => {
            format!("<details><summary>{}</summary>\n{}\n</details>", prose(summary), blocks(inner))
        }
        DocumentBlock::Code { lines, .. } => {
            lines.iter().map(|line| format!("<pre class=\"row\">{}</pre>", text(line))).join("\n")
        }
        DocumentBlock::Table { header, rows } | DocumentBlock::Records { header, rows } => {
            let header = header.iter().map(|name| format!("<th>{}</th>", prose(name))).join("");
            let row = |row: &Vec<Cell>| format!("<tr class=\"row\">{}</tr>", row.iter().map(cell).join(" "));
            format!("<table><tr>{header}</tr>\n{}\n</table>", rows.iter().map(row).join("\n"))
        }
    }
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => format!("<td>{}</td>", prose(text)),
        Cell::At(at) => {
            format!(r#"<td class="at"><code role="button" tabindex="0" data-at="{0}">{0}</code></td>"#, place(at))
        }
        Cell::Severity(severity) => format!(r#"<td class="{0}">{0}</td>"#, severity.name()),
        Cell::Term(text) => format!("<td>{}</td>", prose(text)),
        Cell::OnlyIn { components, text } => format!("<td>[{}] {}</td>", prose(components), prose(text)),
        Cell::Holds(holds) => format!("<td>{}</td>", if *holds { "x" } else { "." }),
    }
}

/// Line numbers are attributes, so that copying gives the source alone.
fn excerpt(at: &Citation, lines: &[(usize, String)]) -> String {
    let line = |(number, line): &(usize, String)| {
        let tag = if at.line() == Some(*number as u32) { "mark" } else { "span" };
        format!("<{tag} data-line=\"{number}\">{}\n</{tag}>", line.split('\t').map(text).join("\t"))
    };
    format!(r#"<template id="at:{}">{}</template>"#, place(at), lines.iter().map(line).join(""))
}

fn prose(words: &str) -> String {
    let piece = |(index, piece)| if index % 2 == 1 { format!("<code>{}</code>", text(piece)) } else { text(piece) };
    words.split('`').enumerate().map(piece).collect()
}

fn place(at: &Citation) -> String {
    text(&at.to_string())
}

fn text(text: &str) -> String {
    escape_html(&printable(text))
}
