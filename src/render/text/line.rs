//! A line of styled text that knows how wide it is.

use anstyle::Style;
use textwrap::{Options, WordSeparator, WordSplitter};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Default)]
pub struct TextLine {
    pub text: String,
    pub width: usize,
}

impl TextLine {
    pub fn new(text: &str, style: Style) -> Self {
        let mut line = Self::default();
        line.push(text, style);
        line
    }

    pub fn push(&mut self, text: &str, style: Style) {
        if !text.is_empty() {
            self.text += &format!("{style}{text}{style:#}");
            self.width += text.width();
        }
    }

    pub fn pad_to(&mut self, column: usize) {
        self.push(&" ".repeat(column.saturating_sub(self.width)), Style::new());
    }
}

/// Breaks only at spaces, so that a citation or a name can always be copied.
pub fn wrapped(text: &str, width: Option<usize>) -> Vec<String> {
    let Some(width) = width.filter(|width| text.width() > *width) else { return vec![text.to_owned()] };

    let options = Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options.word_separator(WordSeparator::AsciiSpace)).into_iter().map(String::from).collect()
}

pub fn paragraph(text: &str, style: Style, width: Option<usize>) -> Vec<TextLine> {
    wrapped(text, width).iter().map(|line| TextLine::new(line, style)).collect()
}

/// The rows that a terminal needs for them.
pub fn height(lines: &[TextLine], width: usize) -> usize {
    lines.iter().map(|line| line.width.div_ceil(width).max(1)).sum()
}
