//! Why some Go code could not be read.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::lower::NESTING_LIMIT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SyntaxError {
    /// 0 when the fault lies in no one line.
    pub line: u32,
    pub what: ParseFault,
}

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ParseFault {
    #[error("syntax error")]
    Syntax,
    #[error("nested more than {NESTING_LIMIT} deep")]
    TooDeep,
    #[error("the parser gave up")]
    Abandoned,
    #[error("no package clause")]
    NoPackage,
    #[error("a bracket, string or comment is not closed")]
    NotClosed,
}
