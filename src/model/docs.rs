//! The generated reference of a component's flags.

use super::component::Component;
use crate::source::{Citation, RepoPath, Snapshot};

pub struct FlagDocs {
    pub path: RepoPath,
    text: String,
}

impl FlagDocs {
    /// `None` in a revision that does not keep the generator's output.
    pub fn read(snapshot: &Snapshot, component: &Component) -> Option<Self> {
        let path = RepoPath::new(&format!("docs/command-line-flags/{}.md", component.name))?;
        Some(Self { text: snapshot.read(&path)?, path })
    }

    /// Each flag with its line. They stand as pflag prints them: `-v, --name type   usage`.
    pub fn flags(&self) -> impl Iterator<Item = (&str, Citation)> {
        self.text.lines().zip(1..).filter_map(|(line, number)| {
            let mut words = line.split_whitespace().skip_while(|word| word.starts_with('-') && word.ends_with(','));
            let name = words.next()?.strip_prefix("--")?.split(['[', '=']).next()?;
            (!name.is_empty() && !name.starts_with('-')).then(|| (name, self.path.at(number)))
        })
    }

    /// The first line of a flag's help that has `word`.
    pub fn line_that_lists(&self, flag: &str, word: &str) -> Option<Citation> {
        let mut starts = self.flags().skip_while(|(name, _)| *name != flag).filter_map(|(_, at)| at.line());
        let lines = starts.next()?..starts.next().unwrap_or(u32::MAX);
        let has_it =
            |line: &str| line.split(|c: char| c.is_whitespace() || ",.='\"".contains(c)).any(|found| found == word);
        self.text
            .lines()
            .zip(1..)
            .find(|(line, number)| lines.contains(number) && has_it(line))
            .map(|(_, number)| self.path.at(number))
    }

    /// The default that a flag's help ends with, without quotes.
    pub fn default_of(&self, flag: &str) -> Option<&str> {
        let mut lines = self.text.lines().skip(self.line_of(flag)?.line()? as usize - 1);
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
