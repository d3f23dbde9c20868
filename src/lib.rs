//! karmap maps Karmada's controllers from source. `docs/architecture.md` describes the layers.

pub mod golang;
pub mod manifest;
pub mod model;
pub mod program;
pub mod source;
pub mod supplied;
