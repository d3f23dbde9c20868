//! The table that `kubectl get` prints without `-o yaml`.

use crate::supplied::section::Section;
use crate::supplied::{InputLine, SuppliedError};

/// kubectl prints these as blanks when they are not set yet.
const MAY_BE_BLANK: [&str; 2] = ["VERSION", "API-ENDPOINT"];

const COLUMN_LIMIT: usize = 100;

pub struct TableRow<'t> {
    pub at: InputLine,
    cells: Vec<(&'t str, &'t str)>,
}

impl<'t> TableRow<'t> {
    /// `None` if the table lacks the column, and empty for `<none>`.
    pub fn get(&self, column: &str) -> Option<&'t str> {
        let (_, cell) = self.cells.iter().find(|(name, _)| *name == column)?;
        Some(if *cell == "<none>" { "" } else { cell })
    }
}

pub fn columns<'t>(table: &Section<'t>) -> Vec<&'t str> {
    table.lines().take(1).flat_map(|(_, header)| header.split_whitespace()).take(COLUMN_LIMIT).collect()
}

pub fn rows<'t>(table: &Section<'t>) -> impl Iterator<Item = Result<TableRow<'t>, SuppliedError>> {
    let mut lines = table.lines();
    let header = lines.next().map(|(_, header)| words(header)).unwrap_or_default();

    lines.map(move |(at, line)| match cells(&header, &words(line)) {
        Some(cells) => Ok(TableRow { at, cells }),
        None => Err(SuppliedError::BadObject(at, "this row does not fit the table's columns".to_owned())),
    })
}

/// Each with its offset.
fn words(line: &str) -> Vec<(usize, &str)> {
    line.split_whitespace()
        .take(COLUMN_LIMIT)
        .map(|word| (word.as_ptr() as usize - line.as_ptr() as usize, word))
        .collect()
}

/// By position where the row is still aligned with the header, and else by count.
fn cells<'t>(header: &[(usize, &'t str)], row: &[(usize, &'t str)]) -> Option<Vec<(&'t str, &'t str)>> {
    let under = |offset: &usize| header.binary_search_by_key(offset, |(start, _)| *start).ok();
    if row.len() > 2 && row.iter().all(|(offset, _)| under(offset).is_some()) {
        let cell = |start| row.binary_search_by_key(start, |(offset, _)| *offset).map_or("", |index| row[index].1);
        return Some(header.iter().map(|(start, name)| (*name, cell(start))).collect());
    }

    let blanks = header.len().checked_sub(row.len())?;
    let mut words = row.iter().map(|(_, word)| *word).peekable();
    let mut cells = Vec::new();
    for (_, name) in header {
        // A version and an address have a dot or a colon, and what follows them has none.
        let is_blank =
            blanks > 0 && MAY_BE_BLANK.contains(name) && words.peek().is_none_or(|word| !word.contains(['.', ':']));
        cells.push((*name, if is_blank { "" } else { words.next()? }));
    }
    words.next().is_none().then_some(cells)
}
