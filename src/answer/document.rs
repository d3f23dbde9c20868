//! An answer as people read it, in no particular format. In its text, backticks mark code.

use std::fmt::Display;

use super::graph::Graph;
use super::web::Web;
use crate::rules::{Finding, Severity};
use crate::source::{Citation, Overlay};

#[derive(Clone, Default)]
pub struct Document {
    pub blocks: Vec<DocumentBlock>,
    /// It is one file, to be saved as it is printed. All else is then a comment in it.
    pub is_file: bool,
    /// The rows that it may take in a terminal, unless all is asked for. Its sections come most useful first.
    pub height: Option<usize>,
    /// Its title says all that most readers need, so a comment folds the rest under that.
    pub is_quiet: bool,
    /// The exact commands that run its tests. `None` for an answer that is not about tests.
    pub script: Option<Vec<String>>,
    /// The files that its citations mean, where those are not the checkout's.
    pub patched: Overlay,
    /// Whether it is worth making what only a browser shows.
    pub is_for_a_browser: bool,
}

#[derive(Clone)]
pub enum DocumentBlock {
    Title(String),
    Heading(String),
    Text(String),
    /// A list of rows when it has no header.
    Table {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
    /// A table too wide for a terminal, where each row is shown as a list under its first cell.
    Records {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
    /// Lines to paste into a shell or a file.
    Code {
        language: &'static str,
        lines: Vec<String>,
    },
    /// Detail that a reader opens on demand, where the format allows it.
    Fold {
        summary: String,
        blocks: Vec<DocumentBlock>,
    },
    /// Shown only by the formats that draw.
    Graph(Graph),
    /// Shown only in a browser.
    Web(Web),
    Footer(String),
}

#[derive(Clone)]
pub enum Cell {
    Text(String),
    At(Citation),
    Severity(Severity),
    /// What a row of a summary tells.
    Term(String),
    /// A text that holds only in these components.
    OnlyIn {
        components: String,
        text: String,
    },
    /// Whether the row is true of this column.
    Holds(bool),
}

impl DocumentBlock {
    pub fn starts_a_section(&self) -> bool {
        matches!(self, Self::Title(_) | Self::Heading(_) | Self::Fold { .. } | Self::Footer(_))
    }

    pub fn starts_a_finding(&self) -> bool {
        matches!(self, Self::Table { rows, .. } if matches!(rows[0][0], Cell::Severity(_)))
    }

    pub fn is_summary(&self) -> bool {
        matches!(self, Self::Table { rows, .. } if matches!(rows[0][0], Cell::Term(_)))
    }

    /// The text of the section that it starts.
    pub fn heading(&self) -> Option<&str> {
        match self {
            Self::Title(text) | Self::Heading(text) | Self::Fold { summary: text, .. } => Some(text),
            _ => None,
        }
    }

    /// All its prose, and that of what it folds.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Title(text) | Self::Heading(text) | Self::Text(text) | Self::Footer(text) => vec![text],
            Self::Table { rows, .. } | Self::Records { rows, .. } => {
                rows.iter_mut().flatten().filter_map(Cell::text_mut).collect()
            }
            Self::Fold { summary, blocks } => blocks.iter_mut().flat_map(Self::texts_mut).chain([summary]).collect(),
            Self::Code { .. } | Self::Graph(_) | Self::Web(_) => Vec::new(),
        }
    }

    /// Itself, or what it folds.
    fn leaves(&self) -> Vec<&Self> {
        if let Self::Fold { blocks, .. } = self { blocks.iter().flat_map(Self::leaves).collect() } else { vec![self] }
    }
}

impl Cell {
    pub fn text(text: impl Display) -> Self {
        Self::Text(text.to_string())
    }

    pub fn at<'c>(at: impl Into<Option<&'c Citation>>) -> Self {
        at.into().cloned().map_or(Self::text(""), Self::At)
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        if let Self::Text(text) | Self::OnlyIn { text, .. } = self { Some(text) } else { None }
    }
}

impl Document {
    /// The title of what could not be determined.
    pub const UNRESOLVED: &str = "Unresolved";

    pub fn title(&mut self, text: impl Into<String>) {
        self.blocks.push(DocumentBlock::Title(text.into()));
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(DocumentBlock::Heading(text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(DocumentBlock::Text(text.into()));
    }

    pub fn footer(&mut self, text: impl Into<String>) {
        self.blocks.push(DocumentBlock::Footer(text.into()));
    }

    /// A report that adds one has the formats `mermaid` and `html`.
    pub fn graph(&mut self, graph: Graph) {
        self.blocks.push(DocumentBlock::Graph(graph));
    }

    pub fn web(&mut self, weave: impl FnOnce() -> Web) {
        self.blocks.extend(self.is_for_a_browser.then(|| DocumentBlock::Web(weave())));
    }

    pub fn graphs(&self) -> Vec<&Graph> {
        let leaves = self.blocks.iter().flat_map(DocumentBlock::leaves);
        leaves.filter_map(|block| if let DocumentBlock::Graph(graph) = block { Some(graph) } else { None }).collect()
    }

    pub fn citations(&self) -> Vec<&Citation> {
        let mut found = Vec::new();
        for block in self.blocks.iter().flat_map(DocumentBlock::leaves) {
            match block {
                DocumentBlock::Graph(graph) => found.extend(graph.nodes().filter_map(|node| node.at.as_ref())),
                DocumentBlock::Web(web) => found.extend(web.links.iter().filter_map(|link| link.at.as_ref())),
                DocumentBlock::Table { rows, .. } | DocumentBlock::Records { rows, .. } => found.extend(
                    rows.iter().flatten().filter_map(|cell| if let Cell::At(at) = cell { Some(at) } else { None }),
                ),
                _ => {}
            }
        }
        found
    }

    /// Left out when `describe` adds nothing.
    pub fn fold(&mut self, summary: impl Into<String>, describe: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        describe(&mut inner);
        if !inner.blocks.is_empty() {
            self.blocks.push(DocumentBlock::Fold { summary: summary.into(), blocks: inner.blocks });
        }
    }

    /// Left out when it has no rows. So is a column that is empty in every row.
    pub fn table<Row: IntoIterator<Item = Cell>>(&mut self, header: &[&str], rows: impl IntoIterator<Item = Row>) {
        let rows: Vec<Vec<Cell>> = rows.into_iter().map(Vec::from_iter).collect();
        let is_filled = |cell: &Cell| !matches!(cell, Cell::Text(text) if text.is_empty());
        let is_used = |column: usize| rows.iter().any(|row| row.get(column).is_some_and(is_filled));
        let used: Vec<_> =
            (0..rows.iter().map(Vec::len).max().unwrap_or(0)).filter(|column| is_used(*column)).collect();
        if !used.is_empty() {
            let pick = |row: &Vec<Cell>| {
                used.iter().map(|column| row.get(*column).cloned().unwrap_or(Cell::text(""))).collect()
            };
            let header = used.iter().filter_map(|column| Some(header.get(*column)?.to_string())).collect();
            self.blocks.push(DocumentBlock::Table { header, rows: rows.iter().map(pick).collect() });
        }
    }

    /// The few lines that answer the question, each under a term. One without a text is left out.
    pub fn summary<'t>(&mut self, rows: impl IntoIterator<Item = (&'t str, String)>) {
        let told = rows.into_iter().filter(|(_, text)| !text.is_empty());
        self.table(&[], told.map(|(term, text)| [Cell::Term(term.to_owned()), Cell::Text(text)]));
    }

    /// A heading and a table, or nothing if there are no rows.
    pub fn section(&mut self, heading: &str, header: &[&str], rows: Vec<Vec<Cell>>) {
        if !rows.is_empty() {
            self.heading(heading);
            self.table(header, rows);
        }
    }

    pub fn records<Row: IntoIterator<Item = Cell>>(&mut self, header: &[&str], rows: impl IntoIterator<Item = Row>) {
        let header = header.iter().map(ToString::to_string).collect();
        self.blocks.push(DocumentBlock::Records { header, rows: rows.into_iter().map(Vec::from_iter).collect() });
    }

    pub fn file(&mut self, language: &'static str, lines: impl IntoIterator<Item = impl Display>) {
        self.is_file = true;
        self.code(language, lines);
    }

    pub fn places<'c>(&mut self, rows: impl IntoIterator<Item = (&'c Citation, impl Display)>) {
        self.table(&[], rows.into_iter().map(|(at, label)| [Cell::at(at), Cell::text(label)]));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl Display>) {
        self.table(&[], items.into_iter().map(|item| [Cell::text(item)]));
    }

    pub fn code(&mut self, language: &'static str, lines: impl IntoIterator<Item = impl Display>) {
        let lines: Vec<_> = lines.into_iter().map(|line| line.to_string()).collect();
        if !lines.is_empty() {
            self.blocks.push(DocumentBlock::Code { language, lines });
        }
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        for finding in findings {
            let message = Cell::text(format!("{} [{}]", finding.placed_message(), finding.rule));
            self.table(&[], [[Cell::Severity(finding.severity), message]]);
            let related = finding.related.iter().map(|related| (&related.at, related.label.as_str()));
            self.places([(&finding.at, "")].into_iter().chain(related));
        }
    }
}
