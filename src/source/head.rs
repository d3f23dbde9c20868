//! Compares each file that is read with `HEAD`, in the background: only the end of an answer needs the result.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::revision::Revision;
use super::sparse::Completed;
use super::{Files, ObjectId, Origin, RepoPath, decode};

/// Waking the other thread for each file would cost more than the comparison.
const BATCH: usize = 24;

pub struct HeadCheck {
    waiting: Vec<(RepoPath, ObjectId)>,
    read: Sender<Vec<(RepoPath, ObjectId)>>,
    origin: JoinHandle<Option<Origin>>,
}

impl HeadCheck {
    pub fn start(tree: Arc<Completed>) -> Self {
        let (read, batches) = mpsc::channel();
        let origin = thread::spawn(move || {
            let head = Revision::open(tree.repository.clone()?, "HEAD").ok()?;
            let dirty = batches.iter().flatten().any(|(path, id)| differs(&tree, &head, &path, &id));
            Some(Origin { commit: Some(head.commit.as_str().to_owned()), dirty })
        });
        Self { waiting: Vec::new(), read, origin }
    }

    pub fn compare(&mut self, path: RepoPath, id: ObjectId) {
        self.waiting.push((path, id));
        if self.waiting.len() == BATCH {
            self.send();
        }
    }

    fn send(&mut self) {
        // Nobody listens once the result is known.
        _ = self.read.send(std::mem::take(&mut self.waiting));
    }

    /// `None` outside git.
    pub fn finish(mut self) -> Option<Origin> {
        self.send();
        drop(self.read);
        self.origin.join().ok()?
    }
}

fn differs(tree: &Completed, head: &Revision, path: &RepoPath, id: &ObjectId) -> bool {
    // Ids also differ in a CRLF checkout and in a SHA-256 repository, so the lines have the last word.
    let same_lines = || Some(decode(&tree.file(path).ok()?.1).lines().eq(decode(&head.file(path).ok()?.1).lines()));
    head.blob_id(path).as_ref() != Ok(id) && same_lines() != Some(true)
}
