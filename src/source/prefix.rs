//! What a patch puts in front of its paths: `a/` and `b/`, or whatever `--src-prefix` and `--dst-prefix` chose.

use diffy::patch_set::FileOperation;

use super::{RepoPath, SourceError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Prefixes {
    /// Git's own, or none.
    Usual,
    /// So many folders on the old side, and so many on the new.
    Folders(usize, usize),
}

impl Prefixes {
    /// Git's header names a file twice, even one that is created, so the two differ only in their prefixes.
    pub fn shown_by(patch: &str) -> Self {
        let with_break = format!("\n{patch}");
        let sections = with_break.split("\ndiff --git ").skip(1);
        let of_one_file = sections.filter(|text| !text.contains("\nrename from ") && !text.contains("\ncopy from "));

        of_one_file.filter_map(|text| Self::in_header(text.lines().next()?)).next().unwrap_or(Self::Usual)
    }

    fn in_header(header: &str) -> Option<Self> {
        // A path may have spaces of its own. The right split leaves the longest common ending.
        let splits = header.match_indices(' ').map(|(space, _)| [&header[..space], &header[space + 1..]]);
        let (shared, [old, new]) =
            splits.map(|sides| (shared_ending(sides), sides)).max_by_key(|(shared, _)| *shared)?;

        let [old, new] = [old, new].map(|path| path.split('/').count() - shared);
        (shared > 0 && old + new > 0).then_some(Self::Folders(old, new))
    }

    /// The old and the new path.
    pub fn paths(self, operation: &FileOperation<str>) -> Result<(Option<RepoPath>, Option<RepoPath>), SourceError> {
        let (old, new) = match self {
            Self::Usual => (None, None),
            Self::Folders(old, new) => (Some(old), Some(new)),
        };

        Ok(match operation {
            FileOperation::Delete(path) => (checked(without_prefix(path, old))?, None),
            FileOperation::Create(path) => (None, checked(without_prefix(path, new))?),
            FileOperation::Modify { modified, .. } => {
                let path = checked(without_prefix(modified, new))?;
                (path.clone(), path)
            }
            FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => (checked(from)?, checked(to)?),
        })
    }
}

/// How many names two paths have in common at their ends.
fn shared_ending(paths: [&str; 2]) -> usize {
    let [old, new] = paths.map(|path| path.trim_matches('"').rsplit('/'));
    old.zip(new).take_while(|(old, new)| old == new).count()
}

fn without_prefix(path: &str, folders: Option<usize>) -> &str {
    match folders {
        Some(folders) => path.splitn(folders + 1, '/').nth(folders).unwrap_or_default(),
        None => ["a/", "b/", "i/", "w/", "c/", "./"].iter().find_map(|usual| path.strip_prefix(usual)).unwrap_or(path),
    }
}

fn checked(path: &str) -> Result<Option<RepoPath>, SourceError> {
    let outside = || SourceError::BadPatch("it names a path outside the checkout".to_owned());
    RepoPath::new(path).map(Some).ok_or_else(outside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_shows_the_depth_of_each_prefix() {
        let mut random = fastrand::Rng::with_seed(8);
        let names = ["pkg", "a", "b", "two words", "x.go"];
        for _ in 0..500 {
            let path = Vec::from_iter((0..random.usize(1..4)).map(|_| names[random.usize(..names.len())])).join("/");
            let (old, new) = (random.usize(1..4), random.usize(1..4));

            let header = format!("diff --git {}{path} {}{path}\n", "before/".repeat(old), "after/".repeat(new));
            assert_eq!(Prefixes::shown_by(&header), Prefixes::Folders(old, new), "{header}");
            assert_eq!(Prefixes::shown_by(&format!("diff --git {path} {path}\n")), Prefixes::Usual, "{path}");
        }
    }
}
