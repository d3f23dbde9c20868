//! A terminal's text, cut into what each command printed. Prompts and code fences are left out.

use std::cell::Cell;

use super::{InputLine, SuppliedFile};
use crate::manifest::Node;
use crate::manifest::lines::{indentation, with_offsets};
use crate::manifest::yaml::{self, Failure};

/// The ways in which kubectl prints an object, the fullest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PrintedForm {
    /// JSON too.
    Yaml,
    Described,
    Table,
}

/// Some YAML documents, one described object, or one table.
pub struct Section<'t> {
    pub form: PrintedForm,
    pub text: &'t str,
    input: &'t SuppliedFile,
    first_line: u32,
}

pub fn sections<'t>(input: &'t SuppliedFile, text: &'t str) -> impl Iterator<Item = Section<'t>> {
    let mut lines = with_offsets(text).zip(1..).peekable();
    std::iter::from_fn(move || {
        let (form, ((start, first), first_line)) = lines.find_map(|line| Some((form_begun_by(line.0.1)?, line)))?;

        let (mut end, mut previous, depth) = (start + first.len(), first, indentation(first));
        while let Some(((_, line), _)) = lines.next_if(|((_, line), _)| form.goes_on(depth, previous, line)) {
            (end, previous) = (end + line.len(), line);
        }
        Some(Section { form, text: &text[start..end], input, first_line })
    })
}

impl<'t> Section<'t> {
    /// Those that are not blank, with their indentation.
    pub fn lines(&self) -> impl Iterator<Item = (InputLine, &'t str)> {
        let numbered = self.text.lines().zip(self.first_line..).filter(|(line, _)| !line.trim().is_empty());
        numbered.map(|(line, number)| (self.input.at(number), line.trim_end()))
    }

    /// See [`yaml::each_object`].
    pub fn each_object<E>(
        &self,
        visit: &mut dyn FnMut(Result<Node<InputLine>, Failure<InputLine>>) -> Result<(), E>,
    ) -> Result<(), E> {
        // Places are asked for nearly in order, so counting from the last one needs no index of the lines.
        let last = Cell::new((0, self.first_line));
        let locate = |offset: usize| {
            let (known, line) = last.get();
            let between = &self.text.as_bytes()[known.min(offset)..known.max(offset)];
            let breaks = memchr::memchr_iter(b'\n', between).count() as u32;

            last.set((offset, if offset < known { line - breaks } else { line + breaks }));
            self.input.at(last.get().1)
        };
        yaml::each_object(self.text, &locate, visit)
    }
}

fn form_begun_by(line: &str) -> Option<PrintedForm> {
    match line.trim() {
        text if text.is_empty() || text.starts_with('#') => None,
        text if is_table_header(text) => Some(PrintedForm::Table),
        text if text.starts_with("Name:") || heads_containers(text) => Some(PrintedForm::Described),
        _ => (!is_prompt(line)).then_some(PrintedForm::Yaml),
    }
}

impl PrintedForm {
    /// Whether `line` belongs to the section whose first line is `depth` deep.
    fn goes_on(self, depth: usize, previous: &str, line: &str) -> bool {
        const OTHER_OUTPUT: [&str; 10] =
            ["Name:", "apiVersion:", "kind:", "metadata:", "spec:", "items:", "{", "---", "```", "$ "];

        let text = line.trim();
        match self {
            Self::Yaml => {
                let follows_json = previous.starts_with(['{', '}']) && previous.trim_end().ends_with('}');
                let is_described = line.starts_with("Name:") || heads_containers(text);
                !(is_prompt(line) || is_described || follows_json && line.starts_with('{'))
            }
            Self::Described => {
                let is_other = is_table_header(text) || OTHER_OUTPUT.iter().any(|start| text.starts_with(start));
                indentation(line) > depth || !is_other
            }
            Self::Table => text.is_empty() || is_row(text),
        }
    }
}

/// A piece of a described pod may start at one of these.
fn heads_containers(text: &str) -> bool {
    matches!(text, "Containers:" | "Init Containers:" | "Pod Template:")
}

fn is_table_header(text: &str) -> bool {
    let mut words = text.split_whitespace();
    matches!(words.next(), Some("NAME" | "NAMESPACE"))
        && words.next().is_some_and(|word| word.chars().all(|c| c.is_ascii_uppercase() || c == '-'))
}

/// It starts with an object's name, and is no command.
fn is_row(text: &str) -> bool {
    let name = text.split(char::is_whitespace).next().unwrap_or_default();
    let is_name =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-./".contains(c));
    is_name && name != text && !is_table_header(text) && !matches!(name, "kubectl" | "PS") && !text.contains(" get ")
}

/// Whether a line starts in the first column with something that no manifest has there.
fn is_prompt(line: &str) -> bool {
    let is_key = |(key, rest): (&str, &str)| {
        key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
            && rest.chars().next().is_none_or(char::is_whitespace)
            // kubectl's own remarks, which it prints above the object.
            && key != "Warning"
    };
    let is_syntax = line.starts_with(|c: char| c.is_whitespace() || "#-{}]\"'".contains(c))
        || line.trim_end() == "["
        || ["[{", "[[", "[\""].iter().any(|start| line.starts_with(start));
    !is_syntax && !line.split_once(':').is_some_and(is_key)
}
