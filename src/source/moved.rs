//! Lines that have moved since a value with citations was stored.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::RepoPath;

/// A declaration whose text is the same.
#[derive(PartialEq)]
pub struct Move {
    pub from: RangeInclusive<u32>,
    /// Its first line now.
    pub to: u32,
}

#[derive(Default)]
pub struct MovedLines(FxHashMap<RepoPath, Vec<Move>>);

thread_local! {
    /// Serde gives a citation no other way to learn of them.
    static WHILE_READING: RefCell<MovedLines> = RefCell::default();
}

impl MovedLines {
    /// `None` if two declarations have changed places, or share a line on only one side. What is sorted or grouped by
    /// line would then come out differently.
    pub fn new(moves: impl IntoIterator<Item = (RepoPath, Move)>) -> Option<Self> {
        let mut by_file = FxHashMap::from_iter(moves.into_iter().into_group_map());
        for moves in by_file.values_mut() {
            moves.sort_by_key(|one| (*one.from.start(), one.to));
            moves.iter().tuple_windows().all(|(above, below)| above.stays_above(below)).then_some(())?;
        }

        by_file.retain(|_, moves| moves.iter().any(|one| one.distance() != 0));
        Some(Self(by_file))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each citation that `read` deserialises gets its present line.
    pub fn applied_to<T>(self, read: impl FnOnce() -> T) -> T {
        WHILE_READING.set(self);
        let value = read();
        WHILE_READING.take();
        value
    }

    pub(super) fn present_line(path: &RepoPath, line: u32) -> u32 {
        WHILE_READING.with_borrow(|moved| {
            let holder = moved.0.get(path).into_iter().flatten().find(|one| one.from.contains(&line));
            holder.map_or(line, |one| one.to + (line - one.from.start()))
        })
    }
}

impl Move {
    fn distance(&self) -> i64 {
        i64::from(self.to) - i64::from(*self.from.start())
    }

    fn stays_above(&self, below: &Self) -> bool {
        let last_line = self.to + (self.from.end() - self.from.start());
        self.distance() == below.distance() || self.from.end() < below.from.start() && last_line < below.to
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Citation;

    fn moved(moves: [(RangeInclusive<u32>, u32); 2]) -> Option<MovedLines> {
        MovedLines::new(moves.map(|(from, to)| (RepoPath::new("a.go").unwrap(), Move { from, to })))
    }

    #[test]
    fn a_citation_moves_with_its_declaration() {
        let stored = r#"["a.go:1", "a.go:4", "a.go:10", "a.go", "b.go:4"]"#;
        let read = || serde_json::from_str::<Vec<Citation>>(stored).unwrap().iter().join(" ");

        assert_eq!(moved([(3..=5, 4), (9..=10, 20)]).unwrap().applied_to(read), "a.go:1 a.go:5 a.go:21 a.go b.go:4");
        assert_eq!(read(), "a.go:1 a.go:4 a.go:10 a.go b.go:4");
    }

    #[test]
    fn declarations_that_change_places_or_part_are_no_mere_move() {
        assert!(moved([(3..=5, 9), (9..=10, 3)]).is_none() && moved([(3..=3, 3), (3..=3, 4)]).is_none());
        assert!(moved([(3..=5, 3), (9..=10, 9)]).unwrap().is_empty());
    }
}
