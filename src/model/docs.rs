//! The generated reference of a component's flags.

use super::component::Component;
use crate::source::{Citation, RepoPath, Snapshot};

pub struct FlagDocs {
    path: RepoPath,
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

    pub fn line_of(&self, flag: &str) -> Option<Citation> {
        self.flags().find_map(|(name, at)| (name == flag).then_some(at))
    }
}
