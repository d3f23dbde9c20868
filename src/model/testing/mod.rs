//! The tests of a checkout, and which code they exercise.

mod e2e;
mod execution;
mod ginkgo;
mod mention_graph;
mod method_call;
mod unit_test;

pub use e2e::{Clue, Spec, Suites};
pub use ginkgo::Focus;
pub use mention_graph::MentionGraph;
pub use unit_test::{UnitTest, tests_beside};
