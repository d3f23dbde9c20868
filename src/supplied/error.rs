//! Why a supplied file is of no use. A message names the file, never its folder.

use std::io;

use miette::Diagnostic;
use thiserror::Error;

use super::{InputLine, SuppliedFile};
use crate::manifest::yaml::{Failure, Problem};

#[derive(Clone, Debug, Diagnostic, Error, PartialEq)]
pub enum SuppliedError {
    #[error("cannot read {0}: {1}")]
    #[diagnostic(help("give the path of a file that you can read, or - for standard input"))]
    Unreadable(String, io::ErrorKind),

    #[error("{0} is empty")]
    #[diagnostic(help("the command that wrote it may have failed; run it again and check what it prints"))]
    Empty(String),

    #[error("{0} is larger than {limit} MiB", limit = SuppliedFile::SIZE_LIMIT >> 20)]
    #[diagnostic(help("keep the part that matters"))]
    TooLarge(String),

    #[error("{0} is not a text file")]
    #[diagnostic(help("unpack it if it is compressed; a program goes to --binary"))]
    NotText(String),

    #[error("cannot read the document at {0}: {1}")]
    #[diagnostic(help("save it again with `kubectl get deployment NAME -o yaml`; pasting often breaks indentation"))]
    BadDocument(InputLine, Problem),

    #[error("cannot read the document at {0}: {1}")]
    #[diagnostic(help("no Kubernetes object is like that; keep only the objects that the question is about"))]
    BeyondLimit(InputLine, Problem),

    #[error("{file} has more than {limit} {what}, which is the most that is read")]
    #[diagnostic(help("keep only the objects that the question is about, as with kubectl's -n or -l"))]
    TooMany { file: String, limit: usize, what: String },

    #[error("cannot read the unit at {0}: {1}")]
    #[diagnostic(help("give the output of `systemctl cat NAME`"))]
    BadUnit(InputLine, &'static str),

    #[error("{0} does not hold Helm values: {1}")]
    #[diagnostic(help(
        "give the file that goes to `helm install -f`, or the output of `helm get values NAME -o yaml`"
    ))]
    NoValues(String, String),

    #[error("cannot read the object at {0}: {1}")]
    #[diagnostic(help("save it again with `kubectl get … -o yaml`; pasting often breaks indentation"))]
    BadObject(InputLine, String),

    #[error("{file} holds {found}, but {needed} is needed")]
    #[diagnostic(help("give the output of `{command}`"))]
    WrongKind { file: String, found: String, needed: String, command: &'static str },

    #[error("{0} is given twice with different content, at {1} and {2}")]
    #[diagnostic(help("keep the newer one"))]
    Repeated(String, InputLine, InputLine),

    #[error("{0} describes no container{found}", found = .1.iter().map(|kind| format!(": it has a {kind}")).collect::<String>())]
    #[diagnostic(help(
        "give the output of `kubectl get deployment NAME -o yaml` or `kubectl describe pod NAME`, a container, or a systemd unit"
    ))]
    NoContainer(String, Option<String>),

    #[error("{0} has no log line in klog's text or JSON format")]
    #[diagnostic(help("give the output of `kubectl logs POD`, from its first line"))]
    NoLogLines(String),

    #[error("{0} is not a Go binary: it is not an ELF, Mach-O or PE executable")]
    #[diagnostic(help("give the program itself, not an archive, an image or a script"))]
    NotExecutable(String),

    #[error("{0} is an executable that is cut off or damaged")]
    #[diagnostic(help("copy it again, and compare its size with the original's"))]
    DamagedExecutable(String),

    #[error("{0} is not a Go binary: it has no Go build information")]
    #[diagnostic(help("give the component's own program, unpacked if it was compressed with UPX"))]
    NotGo(String),

    #[error("{0} was built with a Go older than 1.18, which records no commit")]
    #[diagnostic(help("name its release with --rev, or give its log with --log"))]
    OldGo(String),
}

impl From<Failure<InputLine>> for SuppliedError {
    fn from(Failure { at, problem }: Failure<InputLine>) -> Self {
        if problem.is_limit() { Self::BeyondLimit(at, problem) } else { Self::BadObject(at, problem.to_string()) }
    }
}
