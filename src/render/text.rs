//! Aligned text for a terminal.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::printable;
use crate::answer::document::{Cell, Document, DocumentBlock};
use crate::rules::Severity;

const PLAIN: Style = Style::new();
const BOLD: Style = PLAIN.bold();
const DIM: Style = PLAIN.dimmed();
/// A cell wider than this pushes the rest of its own row along, and leaves the other rows alone.
const COLUMN_LIMIT: usize = 84;

pub fn render(document: &Document) -> String {
    lines(&document.blocks, document.is_file).join("\n") + "\n"
}

fn lines(blocks: &[DocumentBlock], is_file: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for block in blocks {
        let starts_a_finding = block.starts_a_finding();
        if !lines.is_empty() && (starts_a_finding || block.starts_a_section()) {
            lines.push(String::new());
        }
        let before = lines.len();
        match block {
            DocumentBlock::Records { header, rows } => lines.extend(rows.iter().flat_map(|row| record(header, row))),
            DocumentBlock::Title(text) => lines.push(styled(&prose(text), BOLD.underline())),
            DocumentBlock::Heading(text) => lines.push(styled(&prose(text), BOLD)),
            DocumentBlock::Fold { summary, blocks } => {
                lines.push(styled(&prose(summary), BOLD));
                lines.extend(self::lines(blocks, false));
            }
            DocumentBlock::Graph(_) => {}
            DocumentBlock::Text(text) => lines.push(prose(text)),
            DocumentBlock::Footer(text) => lines.push(styled(&prose(text), DIM)),
            DocumentBlock::Code { language: "sh", lines: code } => {
                lines.extend(code.iter().map(|line| format!("  {}", printable(line))))
            }
            DocumentBlock::Code { lines: code, .. } => lines.extend(code.iter().map(|line| printable(line))),
            DocumentBlock::Table { header, rows } => {
                lines.extend(table(header, rows, if starts_a_finding { "" } else { "  " }))
            }
        }
        if is_file && !matches!(block, DocumentBlock::Code { .. }) {
            lines[before..].iter_mut().for_each(|line| line.insert_str(0, "# "));
        }
    }
    lines
}

fn prose(text: &str) -> String {
    printable(text).replace('`', "")
}

fn styled(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

fn content(cell: &Cell) -> (String, Style) {
    match cell {
        Cell::Text(text) => (prose(text), PLAIN),
        Cell::At(at) => (printable(&at.to_string()), AnsiColor::Cyan.on_default()),
        Cell::Severity(severity) => {
            let colour = match severity {
                Severity::Error => AnsiColor::Red,
                Severity::Warning => AnsiColor::Yellow,
                Severity::Note => AnsiColor::Blue,
            };
            (format!("{}:", severity.name()), colour.on_default().bold())
        }
    }
}

fn record(header: &[String], row: &[Cell]) -> Vec<String> {
    let fields = header.iter().zip(row).skip(1).filter(|(_, cell)| !content(cell).0.is_empty());
    let fields = fields.map(|(name, cell)| vec![Cell::text(name), cell.clone()]).collect_vec();
    let title = row.first().map(|first| styled(&content(first).0, BOLD));
    [String::new()].into_iter().chain(title).chain(table(&[], &fields, "  ")).collect()
}

fn table(header: &[String], rows: &[Vec<Cell>], indent: &str) -> Vec<String> {
    let header = (!header.is_empty()).then(|| header.iter().map(|name| (prose(name), DIM)).collect_vec());
    let rows = header.into_iter().chain(rows.iter().map(|row| row.iter().map(content).collect())).collect_vec();
    let width =
        |column: usize| rows.iter().map(|row| row[column].0.width()).filter(|width| *width <= COLUMN_LIMIT).max();
    let widths = (0..rows.first().map_or(0, Vec::len)).map(|column| width(column).unwrap_or(0)).collect_vec();
    let line = |row: &Vec<(String, Style)>| {
        let padded = |((text, style), width): (&(String, Style), &usize)| {
            styled(text, *style) + &" ".repeat(width.saturating_sub(text.width()))
        };
        format!("{indent}{}", row.iter().zip(&widths).map(padded).join("  ")).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
