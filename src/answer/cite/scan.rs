//! Finds what may be a citation in Markdown or plain text. It knows nothing of the checkout.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};

const SOURCE_ENDINGS: [&str; 12] =
    ["go", "yaml", "yml", "json", "sh", "md", "mod", "sum", "tpl", "proto", "lua", "toml"];

pub struct WrittenCitation<'t> {
    /// All that a mended citation replaces.
    pub span: Range<usize>,
    /// With forward slashes.
    pub path: String,
    /// The first and last line.
    pub lines: Option<(u64, u64)>,
    /// The text of the link that it is the target of.
    pub link: Option<&'t str>,
    /// Whether it has a backslash or `#L`.
    pub is_misspelt: bool,
}

impl WrittenCitation<'_> {
    fn new(span: Range<usize>, word: &str) -> Self {
        let mut marks = word.match_indices("#L").chain(word.match_indices(':'));
        let found =
            marks.find_map(|(start, mark)| Some((&word[..start], Some(line_range(&word[start + mark.len()..])?))));
        let (path, lines) = found.unwrap_or((word, None));

        let is_misspelt = word.contains('\\') || word.contains("#L");
        Self { span, path: path.replace('\\', "/"), lines, link: None, is_misspelt }
    }

    pub fn first_segment(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn ending(&self) -> Option<&str> {
        let (stem, ending) = self.file_name().rsplit_once('.')?;
        (!stem.is_empty() && SOURCE_ENDINGS.contains(&ending)).then_some(ending)
    }

    fn is_web(&self) -> bool {
        self.path.contains("://") && !self.path.starts_with("file:") && !self.path.starts_with("vscode:")
    }
}

fn line_range(text: &str) -> Option<(u64, u64)> {
    // A compiler adds a column.
    let text = text.split(':').next()?;
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    line_number(first).zip(line_number(last.trim_start_matches('L')))
}

fn line_number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

/// In the order of the text.
pub fn mentions(text: &str) -> Vec<WrittenCitation<'_>> {
    let (mut links, mut blocks) = (Vec::new(), Vec::new());
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => blocks.push(span),
            Event::Start(Tag::Link { dest_url, .. }) => links.extend(link(text, span, &dest_url)),
            _ => {}
        }
    }

    let is_in =
        |span: Option<&Range<usize>>, word: &WrittenCitation| span.is_some_and(|span| span.contains(&word.span.start));
    let mut found: Vec<_> = words(text)
        .filter(|word| {
            let link = links.get(links.partition_point(|link| link.span.end <= word.span.start));
            let block = blocks.get(blocks.partition_point(|block| block.end <= word.span.start));
            // A block holds commands and manifests, whose paths are not citations unless they have a line.
            !is_in(link.map(|link| &link.span), word) && (word.lines.is_some() || !is_in(block, word))
        })
        .collect();

    found.extend(links);
    found.sort_by_key(|mention| mention.span.start);
    found
}

/// A link to a page of prose, or to a site that shows no repository, is an ordinary link.
fn link<'t>(text: &'t str, span: Range<usize>, target: &str) -> Option<WrittenCitation<'t>> {
    let label = text[span.clone()].strip_prefix('[').and_then(|rest| rest.rsplit_once("](").or(rest.split_once(']')));
    let label = label.map_or("", |(label, _)| label);

    let mut mention = WrittenCitation::new(span, &percent_decode_str(target).decode_utf8_lossy());
    mention.lines = mention.lines.or(WrittenCitation::new(0..0, label.trim_matches('`')).lines);
    mention.link = Some(label);

    let is_source = mention.ending().is_some_and(|ending| ending != "md" || mention.lines.is_some());
    (is_source && (!mention.is_web() || mention.path.contains("/blob/"))).then_some(mention)
}

fn words(text: &str) -> impl Iterator<Item = WrittenCitation<'static>> {
    let is_break = |c: char| c.is_whitespace() || "`'\"()[],;|“”‘’—，。：（）".contains(c);
    text.split(is_break).filter(|word| word.contains(['.', '/'])).filter_map(|word| {
        let word = word.strip_prefix("<code>").and_then(|rest| rest.split('<').next()).unwrap_or(word);
        let word =
            word.trim_start_matches("**").trim_start_matches('<').trim_end_matches(['.', ':', '!', '?', '*', '>']);
        let is_pattern = word.starts_with('-') || word.contains("...") || word.contains(|c| "*?<>{}$=…".contains(c));
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(WrittenCitation::new(start..start + word.len(), word)).filter(|mention| !is_pattern && !mention.is_web())
    })
}
