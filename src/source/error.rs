//! Why a checkout could not be opened or read. No message holds a path of the user's machine.

use std::io;

use miette::Diagnostic;
use thiserror::Error;

#[derive(Clone, Debug, Diagnostic, Error, PartialEq)]
pub enum SourceError {
    #[error("cannot open the folder given to -C: {0}")]
    #[diagnostic(help("-C takes any folder inside a checkout"))]
    NoFolder(io::ErrorKind),

    #[error("this is not a checkout of a Go module: there is no go.mod here or above")]
    #[diagnostic(help(
        "run karmap inside a clone of Karmada or of another controller-runtime project, or name one with -C DIR"
    ))]
    NotACheckout,

    #[error("revision `{0}` is not a Go module: it has no go.mod here or above")]
    #[diagnostic(help("check that -C names the right clone and that --rev names one of its commits"))]
    NotACheckoutAt(String),

    #[error("reading a revision needs git, which could not be started: {0}")]
    #[diagnostic(help("install git and put it on PATH, or leave out --rev to read the work tree"))]
    GitMissing(io::ErrorKind),

    #[error("reading a revision needs a git repository, and this folder is not in one")]
    #[diagnostic(help("use a git clone, or leave out --rev to read the files as they stand"))]
    NotARepository,

    #[error("git refuses this repository because another user owns it")]
    #[diagnostic(help("if you trust it, run `git status` in it and follow git's advice on safe.directory"))]
    ForeignRepository,

    #[error("no tag, branch or commit is named `{0}`")]
    #[diagnostic(help("`git tag --list` shows the tags that you have; `git fetch --tags` gets the others"))]
    UnknownRevision(String),

    #[error("this shallow clone does not have `{0}`")]
    #[diagnostic(help("`git fetch --unshallow --tags` gets the whole history"))]
    ShallowClone(String),

    #[error("this clone lacks git objects of `{0}`")]
    #[diagnostic(help("{}", SourceError::HOW_TO_GET_OBJECTS))]
    MissingObjects(String),

    #[error("this clone has no commit that `{0}` shares with the change")]
    #[diagnostic(help("in a shallow clone, `git fetch --unshallow` gets it; or name the commit itself with --base"))]
    NoMergeBase(String),

    #[error("this clone has no default branch to compare with")]
    #[diagnostic(help("name one with --base, or fetch it: `git fetch origin master`"))]
    NoDefaultBranch,

    #[error("git could not list the changed files")]
    #[diagnostic(help("`git status` may say why"))]
    NoChangedFiles,

    #[error("git's index has a conflict, so what would be committed is not known")]
    #[diagnostic(help("`git status` shows the unmerged files"))]
    Unmerged,

    #[error("this is not a patch that can be read: {0}")]
    #[diagnostic(help("--diff takes the output of `git diff` or `git format-patch`"))]
    BadPatch(String),

    #[error("the patch does not apply to {0}, nor has the tree had it applied")]
    #[diagnostic(help("name the revision that it was made against with --rev"))]
    PatchDoesNotApply(String),
}

impl SourceError {
    pub const HOW_TO_GET_OBJECTS: &str = "karmap fetches nothing. In a partial clone, checking the revision out once \
                                          gets its objects; in another, `git fsck` shows what is lost";
}

/// Why one file or folder could not be read. The rest of the answer does not depend on it.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum ReadError {
    #[error("it does not exist")]
    Absent,
    #[error("it is behind a symbolic link, which is not followed")]
    Link,
    #[error("it is larger than {} MiB", ReadError::SIZE_LIMIT >> 20)]
    TooLarge,
    #[error("its git object is not in this clone")]
    MissingObject,
    #[error("several files have this name, but for letters that cannot be shown")]
    AmbiguousName,
    #[error("{0}")]
    Io(io::ErrorKind),
}

impl ReadError {
    pub const SIZE_LIMIT: u64 = 32 << 20;
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Absent,
            kind => Self::Io(kind),
        }
    }
}
