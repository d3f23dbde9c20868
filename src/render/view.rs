//! Which part of a document is shown.

use itertools::Itertools;
use serde::Serialize;

use crate::answer::Error;
use crate::answer::document::{Document, DocumentBlock};
use crate::wording::{unfolded, with_counts};

#[derive(Default, Serialize)]
pub struct View {
    /// Nothing is cut, and no list is folded.
    pub is_whole: bool,
    /// Only the sections whose headings have these words. Those are whole.
    pub sections: Vec<String>,
    /// In columns; `None` for a pipe or a file.
    pub width: Option<usize>,
}

impl View {
    /// What was asked for. Its folded lists are left for the format to deal with.
    pub fn of(&self, mut document: Document) -> Result<Document, Error> {
        if !self.sections.is_empty() {
            document.blocks = chosen(&document.blocks, &self.sections)?;
        }
        if self.is_whole || !self.sections.is_empty() {
            document = whole(document);
        }
        Ok(document)
    }
}

pub fn whole(mut document: Document) -> Document {
    document.blocks.iter_mut().flat_map(DocumentBlock::texts_mut).for_each(|text| *text = unfolded(text));
    Document { height: None, is_quiet: false, ..document }
}

/// For a format that cannot open a folded list.
pub fn with_lists_counted(mut document: Document) -> Document {
    let mut has_lost_names = false;
    for text in document.blocks.iter_mut().flat_map(DocumentBlock::texts_mut) {
        let counted = with_counts(text);
        has_lost_names |= counted != *text;
        *text = counted;
    }

    if let (true, Some(DocumentBlock::Footer(footer))) = (has_lost_names, document.blocks.last_mut()) {
        footer.push_str(" `--all` spells out each \"and N more\".");
    }
    document
}

/// A title brings all the sections under it. What is unresolved bears on any part, and so stays.
fn chosen(blocks: &[DocumentBlock], wanted: &[String]) -> Result<Vec<DocumentBlock>, Error> {
    let headings = blocks.iter().filter_map(DocumentBlock::heading).collect_vec();
    if let Some(missing) = wanted.iter().find(|word| !headings.iter().any(|heading| has_word(heading, word))) {
        let offered = headings.iter().filter_map(|heading| word_for(heading, &headings)).unique().join(", ");
        let help = if offered.is_empty() { "it has no sections".to_owned() } else { format!("it has {offered}") };
        return Err(Error::Choice { problem: format!("no heading of this answer has `{missing}`"), help });
    }

    let is_wanted = |section: &[DocumentBlock]| {
        let heading = section[0].heading().unwrap_or_default();
        heading == Document::UNRESOLVED || wanted.iter().any(|word| has_word(heading, word))
    };

    let mut kept = Vec::new();
    for part in blocks.chunk_by(|_, next| !matches!(next, DocumentBlock::Title(_) | DocumentBlock::Footer(_))) {
        let has_title = matches!(part[0], DocumentBlock::Title(_));
        let sections = part.chunk_by(|_, next| !next.starts_a_section()).filter(|one| is_wanted(one)).collect_vec();

        if (has_title && is_wanted(part)) || matches!(part[0], DocumentBlock::Footer(_)) {
            kept.extend_from_slice(part);
        } else if !sections.is_empty() {
            kept.extend(has_title.then(|| part[0].clone()).into_iter().chain(sections.concat()));
        }
    }
    Ok(kept)
}

fn words(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The start of a word is enough, and so is a phrase.
fn has_word(heading: &str, wanted: &str) -> bool {
    let [heading, wanted] = [heading, wanted].map(|text| words(text).iter().map(|word| format!(" {word}")).join(""));
    !wanted.is_empty() && heading.contains(&wanted)
}

/// The first telling word that picks this section and the fewest others.
pub fn word_for(heading: &str, all: &[&str]) -> Option<String> {
    let candidates = words(heading).into_iter().filter(|word| word.len() > 2 && word.starts_with(char::is_alphabetic));
    candidates.min_by_key(|word| {
        let picked = all.iter().unique().filter(|other| has_word(other, word)).count();
        (word.len() < 4, picked)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headings_for(wanted: &str) -> Vec<String> {
        let mut document = Document::default();
        for title in ["karmada-agent", "karmada-search"] {
            document.title(title);
            document.heading("Unit tests");
            document.heading("Latest flags");
        }
        document.title(Document::UNRESOLVED);

        let blocks = chosen(&document.blocks, &[wanted.to_owned()]).unwrap_or_default();
        blocks.iter().filter_map(DocumentBlock::heading).map(str::to_owned).collect()
    }

    #[test]
    fn a_word_picks_its_sections_under_their_titles() {
        assert_eq!(headings_for("TEST"), ["karmada-agent", "Unit tests", "karmada-search", "Unit tests", "Unresolved"]);
        assert_eq!(headings_for("karmada-agent"), ["karmada-agent", "Unit tests", "Latest flags", "Unresolved"]);
        assert!(headings_for("gates").is_empty() && headings_for("").is_empty());
    }
}
