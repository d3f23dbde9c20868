//! karmap maps Karmada's controllers from source. `docs/architecture.md` describes the layers.

pub mod answer;
pub mod cache;
pub mod change;
pub mod cli;
pub mod golang;
pub mod karmada;
pub mod manifest;
pub mod mcp;
pub mod model;
pub mod program;
pub mod question;
pub mod render;
pub mod rules;
pub mod source;
pub mod supplied;
pub mod wording;
