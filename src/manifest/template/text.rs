//! A string that knows where each of its pieces came from.

use std::ops::Range;

use super::SIZE_LIMIT;
use crate::source::{Citation, RepoPath};

#[derive(Clone, Debug, Default)]
pub struct MarkedText {
    string: String,
    /// Where each piece starts, in order. A piece without a place takes that of the action which prints it.
    marks: Vec<(usize, Option<Citation>)>,
}

impl MarkedText {
    pub fn new(string: &str, at: Option<&Citation>) -> Self {
        let mut text = Self::default();
        text.push(string, at);
        text
    }

    /// Text that starts on `first_line` of `path`.
    pub fn from_file(content: &str, path: &RepoPath, first_line: u32) -> Self {
        let breaks = memchr::memchr_iter(b'\n', content.as_bytes()).map(|end| end + 1);
        let starts = [0].into_iter().chain(breaks).filter(|start| *start < content.len());
        let marks = starts.zip(first_line..u32::MAX).map(|(start, line)| (start, Some(path.at(line))));
        Self { string: content.to_owned(), marks: marks.collect() }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Past the size limit nothing is added, so that no function can exhaust memory before the evaluator looks.
    pub fn push(&mut self, piece: &str, at: Option<&Citation>) {
        if piece.is_empty() || self.is_over_limit() {
            return;
        }
        if self.marks.last().is_none_or(|(_, last)| last.as_ref() != at) {
            self.marks.push((self.string.len(), at.cloned()));
        }
        self.string.push_str(piece);
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.string.len() > SIZE_LIMIT
    }

    /// Adds part of `other`, whose pieces without a place get `fallback`.
    pub(super) fn append_range(&mut self, other: &Self, range: Range<usize>, fallback: Option<&Citation>) {
        for (piece, at) in other.pieces(range) {
            self.push(piece, at.or(fallback));
        }
    }

    pub fn append(&mut self, other: &Self, fallback: Option<&Citation>) {
        self.append_range(other, 0..other.string.len(), fallback);
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.append_range(self, range, None);
        slice
    }

    /// Every occurrence of `old` replaced. The new text takes the place of the old.
    pub fn replace(&self, old: &str, new: &str) -> Self {
        let (mut replaced, mut done) = (Self::default(), 0);
        for (start, _) in self.string.match_indices(old) {
            replaced.append_range(self, done..start, None);
            replaced.push(new, self.place_of(start));
            done = start + old.len();
        }
        replaced.append_range(self, done..self.string.len(), None);
        replaced
    }

    pub fn place_of(&self, offset: usize) -> Option<&Citation> {
        self.marks.get(self.mark_of(offset))?.1.as_ref()
    }

    fn mark_of(&self, offset: usize) -> usize {
        self.marks.partition_point(|(start, _)| *start <= offset).saturating_sub(1)
    }

    fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Option<&Citation>)> {
        (self.mark_of(range.start)..self.marks.len()).map_while(move |index| {
            let (start, at) = &self.marks[index];
            let end = self.marks.get(index + 1).map_or(self.string.len(), |(next, _)| *next);
            Some((self.string.get(range.start.max(*start)..range.end.min(end))?, at.as_ref()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slicing_and_replacing_keep_each_letter_on_its_line() {
        let path = RepoPath::new("a").unwrap();
        let mut random = fastrand::Rng::with_seed(10);
        for _ in 0..500 {
            // Line N holds only dashes and the digit N.
            let line = |number: u32| format!("{}-{number}\n", number.to_string().repeat(random.usize(..3)));
            let content: String = (1..=9).map(line).collect();
            let start = random.usize(..content.len());
            let range = start..random.usize(start..=content.len());
            let old = ["\n", "-", "\n-", ""][random.usize(..4)];
            let text = MarkedText::from_file(&content, &path, 1).slice(range.clone()).replace(old, "é ");
            assert_eq!(text.as_str(), content[range].replace(old, "é "));
            for (offset, digit) in text.as_str().match_indices(|c: char| c.is_ascii_digit()) {
                assert_eq!(text.place_of(offset), Some(&path.at(digit.parse().unwrap())));
            }
        }
    }
}
