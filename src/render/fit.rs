//! Shortens a document to a size, and says in it what was cut.

use crate::answer::document::{Document, DocumentBlock};
use crate::wording::count;

/// The largest number up to `most` that `fits`, or 0, given that smaller ones fit too.
pub fn largest(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(1..=most).partition_point(|number| fits(*number))
}

/// The longest lists lose their ends first, and folded ones before the others. `advice` says how to get the rest.
pub fn within(limit: usize, document: &Document, advice: &str, render: fn(&Document) -> String) -> String {
    let whole = render(document);
    if whole.len() <= limit {
        return whole;
    }
    let finish = |blocks: &[DocumentBlock], dropped: usize| {
        let sections =
            if dropped > 0 { format!(", without its last {}", count(dropped, "part")) } else { String::new() };
        let note = DocumentBlock::Footer(format!("Cut to {limit} characters{sections}. {advice}"));
        let Document { is_file, height, is_quiet, .. } = *document;
        render(&Document { blocks: [blocks, &[note]].concat(), is_file, height, is_quiet, ..Document::default() })
    };
    let rows = largest(limit, |rows| finish(&shortened(&document.blocks, rows), 0).len() <= limit);
    let blocks = shortened(&document.blocks, rows.max(1));
    let start = |kept: usize| finish(&blocks[..kept], blocks.len() - kept);
    if rows > 0 { start(blocks.len()) } else { start(largest(blocks.len(), |kept| start(kept).len() <= limit)) }
}

/// With at most `most` rows in a list, and about as many entries in a section.
fn shortened(blocks: &[DocumentBlock], most: usize) -> Vec<DocumentBlock> {
    const FEWEST_BLOCKS: usize = 8;
    let cut = |number: usize, noun: &str| {
        (number > 0).then(|| DocumentBlock::Text(format!("… {} cut here.", count(number, noun))))
    };

    let mut kept = Vec::new();
    for section in blocks.chunk_by(|_, next| !next.starts_a_section()) {
        // A finding is two blocks, which stay together.
        let entries = Vec::from_iter(section.chunk_by(|first, _| first.starts_a_finding()));
        let (shown, rest) = entries.split_at(entries.len().min(most.max(FEWEST_BLOCKS)));
        for mut block in shown.concat() {
            let (number, noun) = match &mut block {
                DocumentBlock::Table { rows, .. } | DocumentBlock::Records { rows, .. } => {
                    (drop_after(rows, most), "more row")
                }
                DocumentBlock::Code { lines, .. } => (drop_after(lines, most), "more line"),
                DocumentBlock::Fold { blocks, .. } => {
                    *blocks = shortened(blocks, most.div_ceil(4));
                    (0, "")
                }
                _ => (0, ""),
            };
            kept.extend([block].into_iter().chain(cut(number, noun)));
        }

        let are_findings = rest.iter().all(|entry| entry[0].starts_a_finding());
        kept.extend(cut(rest.len(), if are_findings { "more finding" } else { "more part" }));
    }
    kept
}

fn drop_after<T>(items: &mut Vec<T>, most: usize) -> usize {
    items.drain(most.min(items.len())..).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::markdown::render;

    #[test]
    fn a_long_list_gives_way_to_a_short_one() {
        let mut document = Document::default();
        document.fold("all", |document| document.list(0..1000));
        document.heading("few");
        document.list(["a", "b"]);
        let text = within(400, &document, "Ask again.", render);
        let shown = text.lines().filter(|line| line.starts_with("- ")).count() - 2;
        assert!(
            shown > 20 && text.contains(&format!("… {} more rows cut here.\n\n</details>", 1000 - shown)),
            "{text}"
        );
        assert!(text.ends_with("- a\n- b\n\nCut to 400 characters. Ask again.\n"), "{text}");
    }

    #[test]
    fn any_document_fits_and_stays_well_formed() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..150 {
            let mut document = Document::default();
            for _ in 0..random.usize(..25) {
                let lines = vec!["é".repeat(random.usize(1..60)); random.usize(..12)];
                match random.usize(..5) {
                    0 => document.heading("part"),
                    1 => document.text(lines.concat()),
                    2 => document.code("sh", lines),
                    3 => document.fold("more", |document| document.list(lines)),
                    _ => document.list(lines),
                }
            }
            let limit = random.usize(100..3000);
            let (text, whole) = (within(limit, &document, "", render), render(&document));
            assert!(text.len() <= limit && (text == whole) != text.contains("Cut to"), "{text}");
            assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
            assert!(text.matches("```").count().is_multiple_of(2));
        }
    }
}
