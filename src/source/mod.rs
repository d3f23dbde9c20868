//! A snapshot of the work tree or of a git revision, and the paths and citations that name its parts.
//!
//! All of karmap's reading of a checkout happens here. This layer knows nothing of Go.

mod change;
mod citation;
mod error;
mod git;
mod release;
mod revision;
mod snapshot;
mod work_tree;

pub use change::{Overlay, Patched, differing};
pub use citation::{Citation, RepoPath, Unresolved};
pub use error::{ReadError, SourceError};
pub use git::{ObjectId, Repository};
pub use release::Release;
pub use snapshot::{Entry, Files, Origin, Snapshot};

/// Bytes as text: without a byte-order mark, and with anything that is not UTF-8 replaced.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
