//! `karmap explain`, run as users run it, on a small tree and the objects in `fixtures/objects`.

mod described;
mod evidence;
mod inputs;
mod mirrors;
mod placement;
mod propagation;
mod search;
mod tree;
