//! Aligned text for a terminal.

mod line;
mod screen;
mod table;

use anstyle::Style;
use itertools::Itertools;

use super::printable;
use crate::answer::document::{Cell, Document, DocumentBlock};
use line::{TextLine, paragraph};

const PLAIN: Style = Style::new();
const BOLD: Style = PLAIN.bold();
const DIM: Style = PLAIN.dimmed();
const INDENT: usize = 2;
/// What an answer that has to fit a height is laid out for, when the width is not known.
const USUAL_WIDTH: usize = 120;

/// A heading, and all up to the next.
#[derive(Default)]
struct TextSection {
    heading: String,
    /// False under a title, and for the footer.
    can_be_left_out: bool,
    /// The heading's own lines, and a summary that follows it.
    head: Vec<TextLine>,
    /// The lines of each row, paragraph, command or finding.
    entries: Vec<Vec<TextLine>>,
}

/// Without a `width`, each row stays on one line, for `grep` to find.
pub fn render(document: &Document, width: Option<usize>) -> String {
    if document.is_file {
        return as_file(&document.blocks);
    }

    let width = width.or(document.height.and(Some(USUAL_WIDTH)));
    let sections = sections(&document.blocks, width);
    let lines = match document.height.zip(width) {
        Some((height, width)) => screen::within(&sections, height, width),
        None => joined(sections.iter().map(TextSection::whole)),
    };
    lines.iter().map(|line| line.text.trim_end()).join("\n") + "\n"
}

fn as_file(blocks: &[DocumentBlock]) -> String {
    let mut parts = Vec::new();
    for run in blocks.chunk_by(|a, b| ![a, b].iter().any(|block| matches!(block, DocumentBlock::Code { .. }))) {
        let is_code = matches!(run[0], DocumentBlock::Code { .. });
        let lines = joined(sections(run, None).iter().map(TextSection::whole)).into_iter().map(|line| line.text);
        parts.push(lines.map(|line| if is_code || line.is_empty() { line } else { format!("# {line}") }).join("\n"));
    }
    parts.join("\n\n") + "\n"
}

impl TextSection {
    fn whole(&self) -> Vec<TextLine> {
        [self.head.clone(), self.entries.concat()].concat()
    }
}

/// With a blank line between each two.
fn joined(sections: impl Iterator<Item = Vec<TextLine>>) -> Vec<TextLine> {
    Itertools::intersperse(sections.filter(|lines| !lines.is_empty()), vec![TextLine::default()]).concat()
}

fn sections(blocks: &[DocumentBlock], width: Option<usize>) -> Vec<TextSection> {
    blocks.chunk_by(|_, next| !next.starts_a_section()).map(|blocks| section(blocks, width)).collect()
}

fn section(blocks: &[DocumentBlock], width: Option<usize>) -> TextSection {
    let mut section = TextSection { heading: prose(blocks[0].heading().unwrap_or_default()), ..Default::default() };
    section.can_be_left_out = matches!(blocks[0], DocumentBlock::Heading(_) | DocumentBlock::Fold { .. });
    add_blocks(&mut section, blocks, width);
    section
}

fn add_blocks(section: &mut TextSection, blocks: &[DocumentBlock], width: Option<usize>) {
    // A finding is two blocks, which stay together.
    for group in blocks.chunk_by(|first, _| first.starts_a_finding()) {
        let mut entries = group.iter().flat_map(|block| entries(block, width)).collect_vec();

        if group[0].starts_a_finding() {
            let is_first = section.entries.is_empty() && (section.can_be_left_out || section.head.is_empty());
            entries.insert(0, Vec::from_iter((!is_first).then(TextLine::default)));
            section.entries.push(entries.concat());
        } else if section.entries.is_empty() && belongs_to_the_head(&group[0], section.can_be_left_out) {
            section.head.extend(entries.concat());
        } else {
            section.entries.extend(entries);
        }

        if let DocumentBlock::Fold { blocks, .. } = &group[0] {
            add_blocks(section, blocks, width);
        }
    }
}

/// What is said under a title is the answer itself, and is never cut.
fn belongs_to_the_head(block: &DocumentBlock, can_be_left_out: bool) -> bool {
    block.starts_a_section() || block.is_summary() || (!can_be_left_out && matches!(block, DocumentBlock::Text(_)))
}

fn entries(block: &DocumentBlock, width: Option<usize>) -> Vec<Vec<TextLine>> {
    match block {
        DocumentBlock::Title(text) => vec![paragraph(&prose(text), BOLD.underline(), width)],
        DocumentBlock::Heading(text) | DocumentBlock::Fold { summary: text, .. } => {
            vec![paragraph(&prose(text), BOLD, width)]
        }
        DocumentBlock::Text(text) => vec![paragraph(&prose(text), PLAIN, width)],
        DocumentBlock::Footer(text) => vec![paragraph(&prose(text), DIM, width)],
        DocumentBlock::Code { language, lines } => {
            let indent = " ".repeat(if *language == "sh" { INDENT } else { 0 });
            lines.iter().map(|line| vec![TextLine::new(&format!("{indent}{}", printable(line)), PLAIN)]).collect()
        }
        DocumentBlock::Table { header, rows } => {
            table::lay_out(header, rows, if block.starts_a_finding() { 0 } else { INDENT }, width)
        }
        DocumentBlock::Records { header, rows } => rows.iter().map(|row| record(header, row, width)).collect(),
        DocumentBlock::Graph(_) | DocumentBlock::Web(_) => Vec::new(),
    }
}

fn prose(text: &str) -> String {
    printable(text).replace('`', "")
}

fn record(header: &[String], row: &[Cell], width: Option<usize>) -> Vec<TextLine> {
    let fields =
        header.iter().zip(row).skip(1).filter(|(_, cell)| !matches!(cell, Cell::Text(text) if text.is_empty()));
    let fields = fields.map(|(name, cell)| vec![Cell::text(name), cell.clone()]).collect_vec();

    let title = match row.first() {
        Some(Cell::Text(text)) => paragraph(&prose(text), BOLD, width),
        _ => Vec::new(),
    };
    [vec![TextLine::default()], title, table::lay_out(&[], &fields, INDENT, width).concat()].concat()
}
