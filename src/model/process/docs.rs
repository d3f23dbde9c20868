//! The generated reference of a component's flags.

use super::component::Component;
use crate::source::{Citation, RepoPath, Snapshot};

pub struct FlagDocs {
    pub path: RepoPath,
    lines: Vec<String>,
    /// Each flag, with the index of its first line.
    flags: Vec<(String, usize)>,
}

pub struct ListedGate<'d> {
    pub name: &'d str,
    /// In capitals.
    pub stage: &'d str,
    pub default: bool,
    pub at: Citation,
}

impl FlagDocs {
    /// `None` in a revision that does not keep the generator's output.
    pub fn read(snapshot: &Snapshot, component: &Component) -> Option<Self> {
        let path = RepoPath::new(&format!("{}/{}.md", component.profile.flag_docs_folder, component.name))?;
        let lines: Vec<_> = snapshot.read(&path)?.lines().map(str::to_owned).collect();

        let flags = lines.iter().enumerate().filter_map(|(index, line)| Some((flag_on(line)?.to_owned(), index)));
        Some(Self { flags: flags.collect(), lines, path })
    }

    pub fn flags(&self) -> impl Iterator<Item = (&str, Citation)> {
        self.flags.iter().map(|(name, index)| (name.as_str(), self.path.at(*index as u32 + 1)))
    }

    /// The lines of a flag's help, each with its number.
    fn help_of(&self, flag: &str) -> impl Iterator<Item = (&str, u32)> {
        let mut starts = self.flags.iter().skip_while(|(name, _)| name != flag).map(|(_, index)| *index);
        let help = starts.next().map(|start| start..starts.next().unwrap_or(self.lines.len()));
        help.into_iter().flatten().map(|index| (self.lines[index].as_str(), index as u32 + 1))
    }

    /// The first line of a flag's help that has `word`.
    pub fn line_that_lists(&self, flag: &str, word: &str) -> Option<Citation> {
        let (_, number) = self.help_of(flag).find(|(line, _)| has_word(line, word))?;
        Some(self.path.at(number))
    }

    /// The [`lists`] in a flag's help.
    pub fn lists_in(&self, flag: &str) -> impl Iterator<Item = (Vec<&str>, Citation)> {
        self.help_of(flag).flat_map(move |(line, number)| lists(line).map(move |list| (list, self.path.at(number))))
    }

    /// The gates in a flag's help, which `featuregate` writes as `Name=true|false (BETA - default=true)`.
    pub fn gates_in(&self, flag: &str) -> impl Iterator<Item = ListedGate<'_>> {
        self.help_of(flag).filter_map(|(line, number)| {
            let (name, rest) = line.trim_start().split_once("=true|false (")?;
            let (stage, default) = rest.split_once(')')?.0.split_once(" - default=")?;
            Some(ListedGate { name, stage, default: default.parse().ok()?, at: self.path.at(number) })
        })
    }

    /// The default that a flag's help ends with, without quotes.
    pub fn default_of(&self, flag: &str) -> Option<&str> {
        let mut lines = self.lines.iter().skip(self.line_of(flag)?.line()? as usize - 1);
        let first = lines.next()?;
        let rest = lines.take_while(|line| line.starts_with("        ") && !line.trim_start().starts_with("--"));
        Some(rest.last().unwrap_or(first).trim_end().strip_suffix(')')?.rsplit_once(" (default ")?.1.trim_matches('"'))
    }

    pub fn file(&self) -> Citation {
        self.path.at(0)
    }

    pub fn line_of(&self, flag: &str) -> Option<Citation> {
        self.flags().find_map(|(name, at)| (name == flag).then_some(at))
    }
}

/// The flag whose help starts on this line, which stands as pflag prints it: `-v, --name type   usage`.
fn flag_on(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().skip_while(|word| word.starts_with('-') && word.ends_with(','));
    let name = words.next()?.strip_prefix("--")?.split(['[', '=']).next()?;
    (!name.is_empty() && !name.starts_with('-')).then_some(name)
}

fn has_word(line: &str, word: &str) -> bool {
    line.contains(word) && line.split(|c: char| c.is_whitespace() || ",.='\"".contains(c)).any(|found| found == word)
}

/// Those that are written as `Heading: a, b, c`.
pub fn lists(help: &str) -> impl Iterator<Item = Vec<&str>> {
    help.lines().flat_map(|line| line.split(": ").skip(1)).map(list_at)
}

fn list_at(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for entry in text.split(',').map(str::trim_start) {
        let (name, after) = entry.split_at(entry.find([' ', '.']).unwrap_or(entry.len()));
        names.extend(Some(name).filter(|name| !name.is_empty() && !name.starts_with('(')));
        if !after.is_empty() {
            break;
        }
    }
    names
}
