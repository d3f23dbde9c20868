//! Packages, names, types, constants and value flow. This layer knows Go and its libraries, but not Karmada.
//!
//! One abstract interpreter, the [`Machine`], is resolver, evaluator and value flow at once: it runs Go code on
//! values that may be partly unknown, and records what the code does.

mod declaration_id;
mod files;
mod footprint;
mod graph;
mod handle;
mod heap;
mod join;
pub mod library;
mod loader;
mod look;
mod machine;
mod modules;
mod names;
mod object_event;
mod package;
mod record;
mod references;
#[cfg(test)]
mod tests;
mod trail;
mod types;
mod typing;
mod value;
mod watch;

pub use declaration_id::DeclarationId;
pub use files::GoFiles;
pub use footprint::Footprint;
pub use graph::CallGraph;
pub use handle::{CopyDepth, Handle, HandleKind, LiteralField, Selection};
pub use heap::Place;
pub use loader::Program;
pub use machine::{At, Follow, Invocation, Machine, ParsedFlags, PausedMain};
pub use names::{Meaning, Resolver};
pub use object_event::{ObjectAction, ObjectEvent};
pub use package::{Package, Site, SourceFile, Symbol, Unit};
pub use record::*;
pub use references::Referent;
pub use trail::{Copied, ExprInDecl, Guard, Input, InputState, Step, StepKind, Trail};
pub use types::{Form, Type};
pub use typing::{FieldMention, FieldUsage, Selected, TypeChecker};
pub use value::{Function, Item, Shape, Term, Text, Value};
