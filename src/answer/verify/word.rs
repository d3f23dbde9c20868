//! An argument with its place, and findings about one.

use crate::manifest;
use crate::model::process::argument;
use crate::program::Site;
use crate::rules::{Finding, Rule, Severity};
use crate::source::Citation;
use crate::supplied::InputLine;

/// An argument, and its place in a supplied file or in the checkout.
#[derive(Clone, Copy)]
pub struct Word<'w> {
    pub argument: argument::CommandWord<'w>,
    pub input: Option<&'w InputLine>,
    pub at: Option<&'w Citation>,
}

impl<'w> Word<'w> {
    /// A container's word, with `text` in place of its own.
    pub fn argument<P>(text: &'w str, word: &manifest::Word<P>) -> argument::CommandWord<'w> {
        argument::CommandWord { text, is_verbatim: word.is_verbatim && text == word.text }
    }
}

/// A finding at the word if that is in the checkout, and otherwise at the code that it concerns.
pub(super) fn about(word: Option<&Word>, severity: Severity, rule: Rule, site: Site, message: String) -> Finding {
    match word.and_then(|word| word.at) {
        Some(at) => Finding::new(severity, rule, at.clone(), message).related("the code that reads it", site.cite()),
        None => Finding::new(severity, rule, site.cite(), message).supplied(word.and_then(|word| word.input)),
    }
}
