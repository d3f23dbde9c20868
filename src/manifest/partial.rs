//! Text with parts that are only known when a container is installed or started.

use std::ops::Range;

/// Each unknown part, or gap, reads as a placeholder: `{{name}}`, `$(NAME)` or `${NAME}`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Partial {
    text: String,
    gaps: Vec<Range<usize>>,
}

impl Partial {
    pub fn known(text: &str) -> Self {
        Self { text: text.to_owned(), gaps: Vec::new() }
    }

    pub fn gap(placeholder: impl Into<String>) -> Self {
        let text = placeholder.into();
        Self { gaps: std::iter::once(0..text.len()).collect(), text }
    }

    /// A gap that has no name.
    pub fn unknown() -> Self {
        Self::gap("{{…}}")
    }

    /// A manifest's text, in which each `{{placeholder}}` is a gap.
    pub fn written(text: &str) -> Self {
        let mut written = Self::default();
        for mut rest in text.split_inclusive('\n') {
            while let Some(start) = rest.find("{{") {
                let end = rest[start..].find("}}").map_or(rest.trim_end().len(), |length| start + length + 2);
                written.push_str(&rest[..start]);
                written.push(&Self::gap(&rest[start..end]));
                rest = &rest[end..];
            }
            written.push_str(rest);
        }
        written
    }

    /// With its placeholders.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn as_known(&self) -> Option<&str> {
        self.gaps.is_empty().then_some(&self.text)
    }

    /// `None` when it has nothing but gaps.
    pub fn is_empty(&self) -> Option<bool> {
        let has_text = self.pieces().any(|(_, is_known)| is_known);
        (has_text || self.gaps.is_empty()).then_some(!has_text)
    }

    pub fn push_str(&mut self, known: &str) {
        self.text.push_str(known);
    }

    pub fn push(&mut self, other: &Self) {
        let start = self.text.len();
        self.gaps.extend(other.gaps.iter().map(|gap| start + gap.start..start + gap.end));
        self.text.push_str(&other.text);
    }

    /// Empty if `range` is not one of whole characters.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let Some(text) = self.text.get(range.clone()) else { return Self::default() };
        let from_start = &self.gaps[self.gaps.partition_point(|gap| gap.end <= range.start)..];
        let within = from_start.iter().take_while(|gap| gap.start < range.end);
        let gaps = within.map(|gap| gap.start.saturating_sub(range.start)..gap.end.min(range.end) - range.start);
        Self { text: text.to_owned(), gaps: gaps.filter(|gap| !gap.is_empty()).collect() }
    }

    /// The gaps and the texts between them, each with whether it is known. None is empty.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        let bounds = self.gaps.iter().flat_map(|gap| [(gap.start, true), (gap.end, false)]);
        let pieces = bounds
            .chain([(self.text.len(), true)])
            .scan(0, |start, (end, is_known)| Some((&self.text[std::mem::replace(start, end)..end], is_known)));
        pieces.filter(|(piece, _)| !piece.is_empty())
    }
}

/// A word of a command, or a script, with the places at which it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument<P> {
    pub text: Partial,
    pub at: P,
    /// For one on several lines: where in `text` each starts, and its place.
    pub lines: Vec<(usize, P)>,
}

impl<P: Clone> Argument<P> {
    pub fn new(text: Partial, at: P) -> Self {
        Self { text, at, lines: Vec::new() }
    }

    pub fn place_of(&self, offset: usize) -> &P {
        self.lines[..self.lines_up_to(offset)].last().map_or(&self.at, |(_, at)| at)
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let within = &self.lines[self.lines_up_to(range.start)..self.lines_up_to(range.end)];
        let lines = within.iter().map(|(start, at)| (start - range.start, at.clone())).collect();
        Self { at: self.place_of(range.start).clone(), text: self.text.slice(range), lines }
    }

    /// Adds `other` after a separator.
    pub fn append(&mut self, separator: &str, other: &Self) {
        self.text.push_str(separator);
        let start = self.text.as_str().len();
        self.lines.push((start, other.at.clone()));
        self.lines.extend(other.lines.iter().map(|(offset, at)| (start + offset, at.clone())));
        self.text.push(&other.text);
    }

    fn lines_up_to(&self, offset: usize) -> usize {
        self.lines.partition_point(|(start, _)| *start <= offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_of_a_text_have_its_gaps() {
        let text = Partial::written("a{{ .B }}{{c}} d {{e\nf");
        let pieces = [("a", true), ("{{ .B }}", false), ("{{c}}", false), (" d ", true), ("{{e", false), ("\nf", true)];
        assert_eq!(Vec::from_iter(text.pieces()), pieces);

        for middle in [0, 1, 9, 15, 22] {
            let mut joined = text.slice(0..middle);
            joined.push(&text.slice(middle..22));
            assert_eq!(joined, text);
        }
    }
}
