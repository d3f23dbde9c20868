//! A table whose columns stay aligned within a width.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::line::{TextLine, wrapped};
use super::{BOLD, DIM, PLAIN, prose};
use crate::answer::document::Cell;
use crate::render::printable;
use crate::rules::Severity;

const GAP: usize = 2;
/// How much further in a row goes on, when it needs another line.
const HANGING: usize = 4;
/// No text is wrapped to less than this. The last column may take half, since it goes under the others if that is shorter.
const NARROWEST: usize = 30;
/// Without a width to keep to, a wider cell pushes the rest of its own row along, and leaves the other rows alone.
const WIDEST_UNWRAPPED: usize = 110;

struct StyledCell {
    text: String,
    style: Style,
    /// The bytes at the start of `text` that are a mark.
    mark: usize,
}

#[derive(Clone, Copy)]
struct TableColumn {
    start: usize,
    width: usize,
}

/// The lines of each row. Those of the header go with the first.
pub fn lay_out(header: &[String], rows: &[Vec<Cell>], indent: usize, width: Option<usize>) -> Vec<Vec<TextLine>> {
    let names = header.iter().map(|name| StyledCell { text: prose(name), style: DIM, mark: 0 }).collect_vec();
    let cells = rows.iter().map(|row| row.iter().map(StyledCell::from).collect_vec());
    let all = (!header.is_empty()).then_some(names).into_iter().chain(cells).collect_vec();

    let mut lines = match width {
        None => unwrapped(&all, indent),
        Some(width) => wrapped_rows(&all, indent, width),
    };

    if !header.is_empty() && lines.len() > 1 {
        let first = lines.remove(1);
        lines[0].extend(first);
    }
    lines
}

impl From<&Cell> for StyledCell {
    fn from(cell: &Cell) -> Self {
        let (text, style) = match cell {
            Cell::Text(text) => (prose(text), PLAIN),
            Cell::Term(text) => (prose(text), BOLD),
            Cell::At(at) => (printable(&at.to_string()), AnsiColor::Cyan.on_default()),
            Cell::Severity(severity) => (format!("{}:", severity.name()), colour_of(*severity).on_default().bold()),
            Cell::Holds(true) => ("x".to_owned(), PLAIN),
            Cell::Holds(false) => (".".to_owned(), DIM),
            Cell::OnlyIn { components, text } => {
                let mark = format!("[{}]", prose(components));
                return Self { text: format!("{mark} {}", prose(text)), style: PLAIN, mark: mark.len() };
            }
        };
        Self { text, style, mark: 0 }
    }
}

fn colour_of(severity: Severity) -> AnsiColor {
    match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Blue,
    }
}

impl StyledCell {
    /// `piece` is one line of its text.
    fn write(&self, piece: &str, is_first: bool, line: &mut TextLine) {
        let (mark, rest) = piece.split_at(if is_first { piece.floor_char_boundary(self.mark) } else { 0 });
        line.push(mark, AnsiColor::Magenta.on_default());
        line.push(rest, self.style);
    }
}

fn cells_of(rows: &[Vec<StyledCell>], column: usize) -> impl Iterator<Item = &str> + Clone {
    rows.iter().filter_map(move |row| Some(row.get(column)?.text.as_str()))
}

fn widest<'t>(texts: impl Iterator<Item = &'t str>, limit: usize) -> usize {
    texts.map(UnicodeWidthStr::width).filter(|width| *width <= limit).max().unwrap_or(0)
}

fn unwrapped(rows: &[Vec<StyledCell>], indent: usize) -> Vec<Vec<TextLine>> {
    let count = rows.first().map_or(0, Vec::len);
    let widths = (0..count).map(|column| widest(cells_of(rows, column), WIDEST_UNWRAPPED)).collect_vec();

    let mut all = Vec::new();
    for row in rows {
        let (mut line, mut start) = (TextLine::default(), indent);
        for (cell, width) in row.iter().zip(&widths) {
            if !cell.text.is_empty() {
                line.pad_to(start);
                cell.write(&cell.text, true, &mut line);
            }
            start = line.width.max(start + width) + GAP;
        }
        all.push(vec![line]);
    }
    all
}

/// How wide a column has to be, and how wide it is of use for it to be.
#[derive(Clone, Copy)]
struct ColumnNeeds {
    least: usize,
    most: usize,
}

/// The first `count` columns. As many as fit stand side by side. The others go on in the same way on a further line.
fn columns(rows: &[Vec<StyledCell>], count: usize, indent: usize, width: usize) -> Vec<TableColumn> {
    let natural = (0..count).map(|column| widest(cells_of(rows, column), usize::MAX)).collect_vec();
    let fits_as_it_is = indent + natural.iter().map(|width| width + GAP).sum::<usize>() <= width + GAP;

    let needs = natural.iter().enumerate().map(|(column, &natural)| match fits_as_it_is {
        true => ColumnNeeds { least: natural, most: natural },
        false if column + 1 == count && cells_of(rows, column).any(|text| text.contains(' ')) => {
            ColumnNeeds { least: natural.min(NARROWEST / 2), most: natural }
        }
        false => needs_of(cells_of(rows, column), natural, width),
    });
    let needs = needs.collect_vec();

    let mut columns = Vec::new();
    while columns.len() < count {
        let start = if columns.is_empty() { indent } else { indent + HANGING };
        columns.extend(side_by_side(&needs[columns.len()..], start, width));
    }
    columns
}

/// A word that would take most of the width, such as a long citation, gets a line to itself and widens nothing.
fn needs_of<'t>(texts: impl Iterator<Item = &'t str> + Clone, natural: usize, width: usize) -> ColumnNeeds {
    let word = widest(texts.clone().flat_map(|text| text.split(' ')), width * 3 / 5);
    let sentence = widest(texts.filter(|text| text.contains(' ')), usize::MAX);

    let least = word.max(sentence.min(NARROWEST)).max(natural.min(HANGING));
    ColumnNeeds { least, most: least.max(sentence) }
}

/// The first of `needs` that fit on one line, and at least one. Spare room goes to the narrowest that can use it.
fn side_by_side(needs: &[ColumnNeeds], start: usize, width: usize) -> Vec<TableColumn> {
    let end_of = |widths: &[usize]| start + widths.iter().sum::<usize>() + GAP * (widths.len() - 1);
    let mut widths = needs.iter().map(|needs| needs.least).collect_vec();
    while widths.len() > 1 && end_of(&widths) > width {
        widths.pop();
    }

    for _ in end_of(&widths)..width {
        let wanting = (0..widths.len()).filter(|&column| widths[column] < needs[column].most);
        let column = wanting.min_by_key(|&column| widths[column]).unwrap_or(widths.len() - 1);
        widths[column] += 1;
    }

    let mut next = start;
    let columns = widths.into_iter().map(|width| {
        let start = next;
        next += width + GAP;
        TableColumn { start, width }
    });
    columns.collect()
}

/// The last column goes under the others where that saves lines.
fn wrapped_rows(rows: &[Vec<StyledCell>], indent: usize, width: usize) -> Vec<Vec<TextLine>> {
    let hanging = TableColumn { start: indent + HANGING, width: width.saturating_sub(indent + HANGING).max(1) };
    let count = rows.first().map_or(0, Vec::len);
    let beside = columns(rows, count, indent, width);
    let under =
        if count > 1 { [columns(rows, count - 1, indent, width), vec![hanging]].concat() } else { beside.clone() };

    let [beside, under] =
        [beside, under].map(|columns| rows.iter().map(|row| wrapped_row(row, &columns, hanging)).collect_vec());
    let line_count = |rows: &[Vec<TextLine>]| rows.iter().map(Vec::len).sum::<usize>();
    if line_count(&under) < line_count(&beside) { under } else { beside }
}

/// A cell with a word that would pass the edge goes in `hanging`, which ends there.
fn wrapped_row(row: &[StyledCell], columns: &[TableColumn], hanging: TableColumn) -> Vec<TextLine> {
    let (mut lines, mut top) = (Vec::new(), 0);
    for (cell, column) in row.iter().zip(columns).filter(|(cell, _)| !cell.text.is_empty()) {
        let mut placed = PlacedCell::new(cell, *column, &lines, top);
        if placed.right_end() > hanging.start + hanging.width && hanging.start < placed.start {
            placed = PlacedCell::new(cell, hanging, &lines, top);
        }
        top = placed.top;

        lines.resize(lines.len().max(placed.bottom()), TextLine::default());
        for (number, (piece, line)) in placed.pieces.iter().zip(&mut lines[placed.top..]).enumerate() {
            line.pad_to(placed.start);
            cell.write(piece, number == 0, line);
        }
    }
    lines
}

struct PlacedCell {
    start: usize,
    top: usize,
    pieces: Vec<String>,
}

impl PlacedCell {
    /// Below whatever of `lines` reaches into the column, and not above the line `highest`, where the cell before starts.
    fn new(cell: &StyledCell, column: TableColumn, lines: &[TextLine], highest: usize) -> Self {
        let top = lines.iter().rposition(|line| line.width + GAP > column.start).map_or(0, |blocked| blocked + 1);
        Self { start: column.start, top: top.max(highest), pieces: wrapped(&cell.text, Some(column.width)) }
    }

    fn bottom(&self) -> usize {
        self.top + self.pieces.len()
    }

    fn right_end(&self) -> usize {
        self.start + widest(self.pieces.iter().map(String::as_str), usize::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_table_keeps_to_the_width_and_loses_no_word() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..300 {
            let (width, columns) = (random.usize(50..160), random.usize(1..7));
            let mut text = || (0..random.usize(..6)).map(|_| "w".repeat(random.usize(1..40))).join(" ");
            let texts = (0..4).map(|_| (0..columns).map(|_| text()).collect_vec()).collect_vec();
            let rows = texts.iter().map(|row| row.iter().map(Cell::text).collect()).collect_vec();

            for (lines, row) in lay_out(&[], &rows, 2, Some(width)).iter().zip(&texts) {
                let printed = lines.iter().map(|line| &line.text).join("\n");
                assert!(lines.iter().all(|line| line.text.len() <= width), "{width}:\n{printed}");
                assert!(printed.split_whitespace().sorted().eq(row.join(" ").split_whitespace().sorted()), "{printed}");
            }
        }
    }

    #[test]
    fn a_long_first_cell_leaves_the_second_column_aligned() {
        let rows = [["a/b.go:1", "near"], [&"x".repeat(58), "far"]].map(|row| row.map(Cell::text).to_vec());
        let lines = lay_out(&[], &rows, 2, Some(60)).concat();
        assert_eq!([&*lines[0].text, &lines[2].text], ["  a/b.go:1  near", "            far"]);
    }
}
