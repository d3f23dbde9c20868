//! Collects the arguments that the words of a command expand to.

use crate::manifest::partial::{Argument, Partial};

pub struct Fields<P> {
    done: Vec<Argument<P>>,
    current: Option<Argument<P>>,
    /// Whether the current one has, outside quotes, a character that a shell may expand to several words.
    has_pattern: bool,
    has_brace: bool,
    /// The place of the word that is being expanded.
    pub at: P,
}

impl<P: Clone> Fields<P> {
    pub fn new(at: P) -> Self {
        Self { done: Vec::new(), current: None, has_pattern: false, has_brace: false, at }
    }

    /// Even an empty text makes an argument.
    pub(super) fn push_quoted(&mut self, text: &Partial) {
        self.current.get_or_insert_with(|| Argument::new(Partial::default(), self.at.clone())).text.push(text);
    }

    /// Text that stands in the script outside quotes.
    pub(super) fn push_bare(&mut self, text: &str) {
        self.has_brace |= text.contains('{');
        self.push_unsplit(text);
    }

    /// The value of an expansion outside quotes, which is split at white space. A gap is taken for one word.
    pub(super) fn push_split(&mut self, text: &Partial) {
        for (piece, is_known) in text.pieces() {
            if !is_known {
                self.push_quoted(&Partial::gap(piece));
                continue;
            }
            for (index, part) in piece.split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.end();
                }
                self.push_unsplit(part);
            }
        }
    }

    fn push_unsplit(&mut self, text: &str) {
        if !text.is_empty() {
            self.has_pattern |= text.contains(['*', '?']);
            self.push_quoted(&Partial::known(text));
        }
    }

    pub fn end(&mut self) {
        let (has_pattern, has_brace) = (std::mem::take(&mut self.has_pattern), std::mem::take(&mut self.has_brace));
        let Some(mut field) = self.current.take() else { return };
        let text = field.text.as_str();

        // No file has a name like `--controllers=*` or `*,-a`, so those stay. Only some shells expand `{a,b}`.
        let may_match_files = has_pattern && !text.starts_with('-') && !text.contains([',', '=']);
        let brace = text.find('{').filter(|start| has_brace && text[*start..].contains(',') && text.contains('}'));
        if may_match_files {
            field.text = Partial::gap(format!("{{{{{text}}}}}"));
        } else if let Some(start) = brace {
            field.text = field.text.slice(0..start);
            field.text.push(&Partial::unknown());
        }
        self.done.push(field);
    }

    pub(super) fn into_arguments(mut self) -> Vec<Argument<P>> {
        self.end();
        self.done
    }

    /// Where nothing is split and no file is matched, as in an assignment.
    pub(super) fn into_text(self) -> Partial {
        let mut joined = Partial::default();
        for (index, field) in self.done.iter().chain(&self.current).enumerate() {
            joined.push_str(if index == 0 { "" } else { " " });
            joined.push(&field.text);
        }
        joined
    }
}
