//! karmap maps Karmada's controllers from source. `docs/architecture.md` describes the layers.
//!
//! The modules are private, so that the compiler finds dead code.

mod answer;
mod cache;
mod change;
mod cli;
mod golang;
mod karmada;
mod manifest;
mod mcp;
mod model;
mod program;
mod question;
mod render;
mod rules;
mod source;
mod supplied;
mod wording;

/// For the tests, the benchmark and the examples. It is no stable interface.
#[doc(hidden)]
pub mod internals {
    pub use crate::answer::schema::of as answer_schema;
    pub use crate::cli::arguments::Arguments;
    pub use crate::golang::{GoFile, tokens};
    pub use crate::karmada::unknown_forms::unknown_forms;
    pub use crate::manifest::rendered_objects;
    pub use crate::program::{GoFiles, Machine, Program, Shape, Text, Value};
    pub use crate::render::Format;
    pub use crate::source::Snapshot;
}

pub fn main() -> std::process::ExitCode {
    cli::main(mcp::serve)
}
