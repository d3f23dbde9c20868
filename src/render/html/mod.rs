//! One page that needs no network: the document, its graphs, and the source at each citation.

mod data;
mod svg;

use itertools::Itertools;

use super::{escape_html, printable};
use crate::answer::Excerpts;
use crate::answer::document::{Cell, Document, DocumentBlock};
use crate::source::Citation;
use crate::wording::folds;

const SCRIPTS: [&str; 5] = [
    include_str!("scripts/page.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/graph.js"),
    include_str!("scripts/neighbours.js"),
    include_str!("scripts/filter.js"),
];

pub fn render(document: &Document, excerpts: &Excerpts) -> String {
    let title = document.blocks.iter().find_map(DocumentBlock::heading).unwrap_or_default();
    let parts = document.blocks.chunk_by(|_, next| !matches!(next, DocumentBlock::Title(_) | DocumentBlock::Footer(_)));

    format!(
        include_str!("page.html"),
        title = text(&title.replace('`', "")),
        style = include_str!("page.css"),
        script = SCRIPTS.join("\n"),
        body = parts.map(|blocks| format!("<article>\n{}\n</article>", sections(blocks))).join("\n"),
        data = data::for_scripts(document, excerpts),
    )
}

fn sections(blocks: &[DocumentBlock]) -> String {
    let all = blocks.chunk_by(|_, next| !next.starts_a_section());
    all.map(|blocks| format!("<section>\n{}\n</section>", section(blocks))).join("\n")
}

fn section(blocks: &[DocumentBlock]) -> String {
    let (mut parts, mut has_graph) = (Vec::new(), false);

    // A finding is two blocks, which the filter keeps or drops together.
    for group in blocks.chunk_by(|first, _| first.starts_a_finding()) {
        let html = group.iter().map(|one| block(one, has_graph)).join("\n");
        parts.push(if group[0].starts_a_finding() { format!(r#"<div class="finding">{html}</div>"#) } else { html });
        has_graph |= matches!(group[0], DocumentBlock::Graph(_));
    }
    parts.join("\n")
}

fn block(block: &DocumentBlock, follows_a_graph: bool) -> String {
    match block {
        DocumentBlock::Title(text) => format!("<h2>{}</h2>", prose(text)),
        DocumentBlock::Heading(text) => format!("<h3>{}</h3>", prose(text)),
        DocumentBlock::Text(text) => format!("<p>{}</p>", prose(text)),
        DocumentBlock::Footer(text) => format!("<footer>{}</footer>", prose(text)),
        DocumentBlock::Graph(graph) => svg::figure(graph, !follows_a_graph),
        DocumentBlock::Web(_) => r#"<div id="neighbours"></div>"#.to_owned(),
        DocumentBlock::Fold { summary, blocks } => {
            format!("<details><summary><h3>{}</h3></summary>\n{}\n</details>", prose(summary), section(blocks))
        }
        DocumentBlock::Code { lines, .. } => lines.iter().map(|line| command(line)).join("\n"),
        DocumentBlock::Table { header, rows } | DocumentBlock::Records { header, rows } => table(header, rows),
    }
}

fn command(line: &str) -> String {
    format!(
        r#"<div class="command"><pre>{}</pre><button aria-label="Copy command" data-copy></button></div>"#,
        text(line)
    )
}

fn table(header: &[String], rows: &[Vec<Cell>]) -> String {
    let rows = rows.iter().map(|cells| row(cells)).join("\n");
    if header.is_empty() {
        return format!("<table class=\"list\">\n{rows}\n</table>");
    }

    let names = header.iter().map(|name| format!("<th>{}</th>", prose(name))).join("");
    format!("<div class=\"grid\"><table><thead><tr>{names}</tr></thead>\n<tbody>\n{rows}\n</tbody></table></div>")
}

fn row(cells: &[Cell]) -> String {
    let differs = cells.iter().any(|cell| matches!(cell, Cell::Holds(false)));
    format!("<tr{}>{}</tr>", if differs { r#" class="differs""# } else { "" }, cells.iter().map(cell).join(" "))
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => format!("<td>{}</td>", prose(text)),
        Cell::At(at) => {
            let (at, breakable) = (place(at), place(at).replace('/', "/<wbr>"));
            format!(r#"<td class="at"><code role="button" tabindex="0" data-at="{at}">{breakable}</code></td>"#)
        }
        Cell::Severity(severity) => format!(r#"<td class="{0}">{0}</td>"#, severity.name()),
        Cell::Term(term) => format!(r#"<th scope="row">{}</th>"#, prose(term)),
        Cell::OnlyIn { components, text } => {
            format!(r#"<td><span class="only">{}</span> {}</td>"#, prose(components), prose(text))
        }
        Cell::Holds(true) => r#"<td class="holds">x</td>"#.to_owned(),
        Cell::Holds(false) => r#"<td class="lacks">.</td>"#.to_owned(),
    }
}

/// A folded list gets a button that opens it.
fn prose(words: &str) -> String {
    let mut html = String::new();
    for (shown, folded) in folds(words) {
        html += &with_code(shown);
        if let Some(folded) = folded {
            let names = with_code(&folded.names);
            html += &format!(
                r#"<button class="more">{}</button><span tabindex="-1" hidden>{names}</span>"#,
                folded.stand_in
            );
        }
    }
    html
}

fn with_code(words: &str) -> String {
    let piece = |(index, piece)| if index % 2 == 1 { format!("<code>{}</code>", text(piece)) } else { text(piece) };
    words.split('`').enumerate().map(piece).collect()
}

fn place(at: &Citation) -> String {
    text(&at.to_string())
}

fn text(text: &str) -> String {
    escape_html(&printable(text))
}
