//! GitHub-flavoured Markdown in which no text from a repository can become a link, a mention or markup.

use itertools::Itertools;

use super::{escape_html, printable};
use crate::answer::document::{Cell, Document, DocumentBlock};
use crate::wording::count;

/// The rows of a long table that a comment shows without unfolding.
const SHOWN_ROWS: usize = 8;

pub fn render(document: &Document) -> String {
    let mut all = document.blocks.clone();
    if document.height.is_some() {
        all = all.into_iter().flat_map(with_end_folded).collect();
    }

    if let (true, Some(DocumentBlock::Title(summary))) = (document.is_quiet, all.first().cloned()) {
        let is_apart = |block: &DocumentBlock| matches!(block, DocumentBlock::Title(_) | DocumentBlock::Footer(_));
        let end = all[1..].iter().position(is_apart).map_or(all.len(), |position| position + 1);
        let blocks = all.drain(1..end).collect();
        all[0] = DocumentBlock::Fold { summary, blocks };
    }
    blocks(&all) + "\n"
}

fn with_end_folded(block: DocumentBlock) -> Vec<DocumentBlock> {
    match block {
        DocumentBlock::Table { header, mut rows } if rows.len() > SHOWN_ROWS + 2 && !block.is_summary() => {
            let rest = rows.split_off(SHOWN_ROWS);
            let summary = count(rest.len(), "more row");
            let blocks = vec![DocumentBlock::Table { header: header.clone(), rows: rest }];
            vec![DocumentBlock::Table { header, rows }, DocumentBlock::Fold { summary, blocks }]
        }
        DocumentBlock::Code { ref lines, .. } if lines.len() > SHOWN_ROWS + 2 => {
            vec![DocumentBlock::Fold { summary: count(lines.len(), "command"), blocks: vec![block] }]
        }
        other => vec![other],
    }
}

fn blocks(blocks: &[DocumentBlock]) -> String {
    blocks.iter().map(block).filter(|text| !text.is_empty()).join("\n\n")
}

fn block(block: &DocumentBlock) -> String {
    match block {
        DocumentBlock::Title(text) => format!("## {}", prose(text)),
        DocumentBlock::Heading(text) => format!("### {}", prose(text)),
        DocumentBlock::Text(text) | DocumentBlock::Footer(text) => prose(text),
        DocumentBlock::Graph(_) | DocumentBlock::Web(_) => String::new(),
        DocumentBlock::Fold { summary, blocks: inner } => {
            // A summary is HTML, in which Markdown's code spans do not work.
            let summary = spans(summary, |text| format!("<code>{}</code>", escape_html(text)));
            format!("<details>\n<summary>{summary}</summary>\n\n{}\n\n</details>", blocks(inner))
        }
        DocumentBlock::Code { language, lines } => {
            let text = lines.iter().map(|line| printable(line)).join("\n");
            let fence = "`".repeat(3.max(longest_run_of_backticks(&text) + 1));
            format!("{fence}{language}\n{text}\n{fence}")
        }
        DocumentBlock::Table { header, rows } if header.is_empty() => {
            rows.iter().map(|row| format!("- {}", row.iter().map(cell).join(" ").trim())).join("\n")
        }
        DocumentBlock::Table { header, rows } | DocumentBlock::Records { header, rows } => {
            let line =
                |cells: Vec<String>| format!("| {} |", cells.iter().map(|cell| cell.replace('|', r"\|")).join(" | "));
            let top = [header.iter().map(|name| prose(name)).collect(), vec!["---".to_owned(); header.len()]];
            top.into_iter().chain(rows.iter().map(|row| row.iter().map(cell).collect())).map(line).join("\n")
        }
    }
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => prose(text),
        Cell::At(at) => code(&printable(&at.to_string())),
        Cell::Severity(severity) => format!("**{}:**", severity.name()),
        Cell::Term(term) if term.is_empty() => String::new(),
        Cell::Term(term) => format!("**{}:**", prose(term)),
        Cell::OnlyIn { components, text } => format!("*({})* {}", prose(components), prose(text)),
        Cell::Holds(holds) => if *holds { "x" } else { "." }.to_owned(),
    }
}

pub fn prose(text: &str) -> String {
    spans(text, code)
}

/// What stands between backticks is code, and so is any other word that Markdown or GitHub might act on.
fn spans(text: &str, code: fn(&str) -> String) -> String {
    let text = printable(text);
    let mut pieces: Vec<(bool, &str)> = Vec::new();
    for (index, part) in text.trim().split('`').enumerate() {
        match index % 2 {
            1 => pieces.push((true, part)),
            _ => pieces.extend(Itertools::intersperse(part.split(' '), " ").map(|word| (!is_inert(word), word))),
        }
    }
    pieces.retain(|(_, text)| !text.is_empty());
    // Two code spans that touched would read as one with a longer fence.
    let runs = pieces.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|(_, text)| text).join("")));
    runs.map(|(is_code, text)| if is_code { code(&text) } else { text }).collect()
}

fn is_inert(word: &str) -> bool {
    let core = word.trim_start_matches('(').trim_end_matches([',', '.', ';', ':', ')', '?']);
    let starts_a_list = word.ends_with(['.', ')']) && !core.is_empty() && core.chars().all(|c| c.is_ascii_digit());
    let is_plain = core.chars().all(|c| c.is_alphanumeric() || " -'\"…→".contains(c));
    is_plain && !core.starts_with('-') && !core.to_lowercase().starts_with("gh-") && !starts_a_list
}

fn code(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text) + 1);
    if fence.len() == 1 { format!("`{text}`") } else { format!("{fence} {text} {fence}") }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_mentions_become_code() {
        assert_eq!(prose("ask @someone about #12, see `a_b`."), "ask `@someone` about `#12,` see `a_b`.");
        assert_eq!(prose("[x](y.go) <b>\n# no"), "`[x](y.go)` `<b>` `#` no");
    }

    #[test]
    fn a_fold_is_a_details_element_with_an_inert_summary() {
        let mut document = Document::default();
        document.fold("nothing", |_| ());
        document.fold("2 of `a` </summary>", |document| document.list(["x", "y"]));
        assert_eq!(
            render(&document),
            "<details>\n<summary>2 of <code>a</code> <code>&lt;/summary&gt;</code></summary>\n\n- x\n- y\n\n</details>\n"
        );
    }

    #[test]
    fn nothing_active_is_left_outside_code() {
        let mut random = fastrand::Rng::with_seed(4);
        let pieces =
            ["a", " ", "`", "@b", "<", "[", "](", "*", "_", "\n", "\\", "http://x", "#1", "|", "&amp;", "www.x.y"];
        for _ in 0..2000 {
            let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let written = prose(&text);
            assert!(written.matches('`').count().is_multiple_of(2) && !written.contains("``"), "{written:?}");
            let outside: String = written.split('`').step_by(2).collect();
            assert!(outside.chars().all(|c| c == 'a' || c == ' '), "{text:?} gave {written:?}");
        }
    }
}
