//! The user that a component's image runs as, by its Dockerfile.

use std::iter::successors;

use serde::Serialize;

use super::search::above;
use crate::model::process::component::Component;
use crate::source::{Citation, RepoPath, Snapshot};

#[derive(Serialize)]
pub struct ImageUser {
    /// Without its group.
    pub name: String,
    pub at: Citation,
}

impl ImageUser {
    /// From the Dockerfile that is nearest to the command. `None` where that leaves it to the base image or a variable.
    pub fn of(snapshot: &Snapshot, component: &Component) -> Option<Self> {
        component.profile.found?;
        let folders = successors(Some(component.folder.as_str()), |folder| above(folder));
        let mut files = folders.filter_map(|folder| RepoPath::within(folder, "Dockerfile"));
        let (text, path) = files.find_map(|path| Some((snapshot.read(&path)?, path)))?;

        // Only the last stage is the image.
        let mut user = None;
        for (line, number) in text.lines().zip(1..) {
            let mut words = line.split_whitespace();
            match words.next().map(str::to_ascii_uppercase).as_deref() {
                Some("FROM") => user = None,
                Some("USER") => user = words.next().and_then(|both| both.split(':').next()).zip(Some(number)),
                _ => {}
            }
        }
        user.filter(|(name, _)| !name.contains('$'))
            .map(|(name, line)| Self { name: name.to_owned(), at: path.at(line) })
    }
}
