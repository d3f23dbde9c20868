//! The generated reference of a component's flags.

use super::component::Component;
use crate::source::{Citation, RepoPath, Snapshot};

pub struct FlagDocs {
    pub path: RepoPath,
    lines: Vec<String>,
    /// Each flag, with the index of its first line.
    flags: Vec<(String, usize)>,
}

impl FlagDocs {
    /// `None` in a revision that does not keep the generator's output.
    pub fn read(snapshot: &Snapshot, component: &Component) -> Option<Self> {
        let path = RepoPath::new(&format!("docs/command-line-flags/{}.md", component.name))?;
        let lines: Vec<_> = snapshot.read(&path)?.lines().map(str::to_owned).collect();
        // They stand as pflag prints them: `-v, --name type   usage`.
        let flags = lines.iter().enumerate().filter_map(|(index, line)| {
            let mut words = line.split_whitespace().skip_while(|word| word.starts_with('-') && word.ends_with(','));
            let name = words.next()?.strip_prefix("--")?.split(['[', '=']).next()?;
            (!name.is_empty() && !name.starts_with('-')).then(|| (name.to_owned(), index))
        });
        Some(Self { flags: flags.collect(), lines, path })
    }

    pub fn flags(&self) -> impl Iterator<Item = (&str, Citation)> {
        self.flags.iter().map(|(name, index)| (name.as_str(), self.path.at(*index as u32 + 1)))
    }

    /// The first line of a flag's help that has `word`.
    pub fn line_that_lists(&self, flag: &str, word: &str) -> Option<Citation> {
        let mut starts = self.flags.iter().skip_while(|(name, _)| name != flag).map(|(_, index)| *index);
        let mut help = starts.next()?..starts.next().unwrap_or(self.lines.len());
        let has_it =
            |line: &str| line.split(|c: char| c.is_whitespace() || ",.='\"".contains(c)).any(|found| found == word);
        let found = help.find(|&index| self.lines[index].contains(word) && has_it(&self.lines[index]))?;
        Some(self.path.at(found as u32 + 1))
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
