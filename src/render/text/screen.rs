//! Cuts an answer to a height, and says in it how to see what was cut.

use itertools::Itertools;

use super::line::{TextLine, height, paragraph};
use super::{DIM, TextSection, joined};
use crate::render::fit::largest;
use crate::render::view::word_for;

/// A few sections that say something are of more use than many stubs. Each may have at least this part of the height.
const LEAST_PART: usize = 10;
/// The first section is what most readers came for, and gets this many times the rows of another.
const SHARE_OF_THE_FIRST: usize = 3;

struct Screen<'s> {
    sections: &'s [TextSection],
    /// For each section, what `--section` takes to show it.
    words: Vec<String>,
    width: usize,
}

/// As many of the first sections as fit, and then as much of each as fits.
pub fn within(sections: &[TextSection], most: usize, width: usize) -> Vec<TextLine> {
    let whole = joined(sections.iter().map(TextSection::whole));
    if height(&whole, width) <= most {
        return whole;
    }

    let headings = sections.iter().map(|section| section.heading.as_str()).collect_vec();
    let words = headings.iter().map(|heading| word_for(heading, &headings).unwrap_or_default()).collect();
    let screen = Screen { sections, words, width };

    let fits = |open, rows| height(&screen.lines(open, rows), width) <= most;
    let open = largest(sections.len(), |open| fits(open, most / LEAST_PART));
    screen.lines(open, largest(most, |rows| fits(open, rows)))
}

impl Screen<'_> {
    /// With the first `open` of the sections that can be left out, each with about `rows` rows.
    fn lines(&self, open: usize, rows: usize) -> Vec<TextLine> {
        let (mut shown, mut left_out, mut seen) = (Vec::new(), Vec::new(), 0);
        for (section, word) in self.sections.iter().zip(&self.words) {
            seen += usize::from(section.can_be_left_out);
            match (section.can_be_left_out, seen) {
                (true, _) if seen > open => left_out.push((word, section.entries.len())),
                (true, 1) => shown.push(self.start_of(section, word, rows * SHARE_OF_THE_FIRST)),
                _ => shown.push(self.start_of(section, word, rows)),
            }
        }

        // It goes before the footer, without a blank line.
        if let Some(footer) = shown.last_mut() {
            footer.splice(..0, self.advice(&left_out));
        }
        joined(shown.into_iter())
    }

    fn start_of(&self, section: &TextSection, word: &str, rows: usize) -> Vec<TextLine> {
        let rows_for =
            |count: usize| section.entries[..count].iter().map(|lines| height(lines, self.width)).sum::<usize>();

        // The line that tells of a cut takes a row too.
        let total = section.entries.len();
        let kept = largest(total, |count| rows_for(count) <= rows).max(1);
        if kept >= total || rows_for(total) <= rows_for(kept) + 1 {
            return section.whole();
        }

        let note = TextLine::new(&format!("  … {} more with --section {word}", total - kept), DIM);
        [section.head.clone(), section.entries[..kept].concat(), vec![note]].concat()
    }

    fn advice(&self, left_out: &[(&String, usize)]) -> Vec<TextLine> {
        if left_out.is_empty() {
            return Vec::new();
        }

        let totals = left_out.iter().copied().into_grouping_map().sum();
        let names = left_out.iter().map(|(word, _)| word).unique().map(|word| format!("{word} ({})", totals[word]));
        let advice = format!("More with --section NAME, or with --all: {}.", names.format(", "));
        paragraph(&advice, DIM, Some(self.width))
    }
}

#[cfg(test)]
mod tests {
    use super::super::render;
    use crate::answer::document::Document;

    #[test]
    fn any_document_fits_and_accounts_for_every_row() {
        const HEADINGS: [&str; 8] = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"];

        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..100 {
            let (height, sizes) = (random.usize(20..100), HEADINGS.map(|_| random.usize(1..30)));
            let mut document = Document { height: Some(height), ..Document::default() };
            document.title("title");
            for (heading, size) in HEADINGS.into_iter().zip(sizes) {
                document.heading(heading);
                document.list((0..size).map(|_| format!("ROW {}", "word ".repeat(random.usize(..40)))));
            }
            document.footer("end");

            let text = anstream::adapter::strip_str(&render(&document, Some(80))).to_string();
            let counted: usize = text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<usize>).sum();
            assert!(text.lines().count() <= height && text.ends_with("end\n"), "{height}:\n{text}");
            assert_eq!(text.matches("ROW").count() + counted, sizes.iter().sum::<usize>(), "{text}");
        }
    }
}
