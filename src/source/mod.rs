//! A snapshot of the work tree or of a git revision, and the paths and citations that name its parts.
//!
//! All of karmap's reading of a checkout happens here. This layer knows nothing of Go.

mod change;
mod citation;
mod error;
mod git;
mod head;
mod journal;
mod moved;
mod outside;
mod prefix;
mod release;
mod release_search;
mod revision;
mod snapshot;
mod sparse;
mod work_tree;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use change::{Overlay, Patched, differing};
pub use citation::{Citation, RepoPath, Unresolved, module_file};
pub use error::{ReadError, SourceError};
pub use git::{ObjectId, Repository};
pub use journal::Journal;
pub use moved::{Move, MovedLines};
pub use outside::{ModuleCache, OutsideFolder};
pub use release::{Release, ReleaseRange};
pub use release_search::SoughtCode;
pub use snapshot::{Entry, Files, Origin, Snapshot};

/// Bytes as text: without a byte-order mark, and with anything that is not UTF-8 replaced.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A panic elsewhere ends the answer anyway, so a poisoned lock is as good as any.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
