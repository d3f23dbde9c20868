//! The text of `kubectl describe`, which is an outline by indentation but is not YAML.

pub mod containers;
pub mod object;

use std::iter::from_fn;

use itertools::Itertools;

use super::InputLine;
use super::section::Section;
use crate::manifest::lines::indentation;
use crate::manifest::yaml::{Failure, OBJECT_LIMIT, Problem};

struct Line<'a> {
    at: InputLine,
    depth: usize,
    text: &'a str,
}

impl Line<'_> {
    fn key_and_value(&self) -> (&str, &str) {
        self.text.split_once(':').map_or((self.text, ""), |(key, value)| (key, value.trim()))
    }
}

/// kubectl does not indent the further lines of a value, such as a condition's message. They are left out.
fn outline<'t>(section: &Section<'t>) -> Result<Vec<Line<'t>>, Failure<InputLine>> {
    let lines = section.lines().map(|(at, text)| Line { at, depth: indentation(text), text: text.trim() });
    let mut lines = lines.take(OBJECT_LIMIT + 1).collect_vec();
    if let Some(excess) = lines.get(OBJECT_LIMIT) {
        return Err(Failure { at: excess.at.clone(), problem: Problem::TooLarge });
    }

    let top = lines.first().map_or(0, |first| first.depth);
    lines.retain(|line| line.depth > top || is_heading(line));
    Ok(lines)
}

fn is_heading(line: &Line) -> bool {
    let (key, _) = line.key_and_value();
    key != line.text && key.split(' ').all(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))
}

/// Takes the lines that are indented under `heading` off the front of `rest`.
fn take_inside<'a>(heading: &Line, rest: &mut &'a [Line<'a>]) -> &'a [Line<'a>] {
    let inside;
    (inside, *rest) = rest.split_at(rest.iter().take_while(|line| line.depth > heading.depth).count());
    inside
}

/// Each outermost line with the lines under it.
fn entries<'a>(mut lines: &'a [Line<'a>]) -> impl Iterator<Item = (&'a Line<'a>, &'a [Line<'a>])> {
    from_fn(move || {
        let heading = lines.split_off_first()?;
        Some((heading, take_inside(heading, &mut lines)))
    })
}
