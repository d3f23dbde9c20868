//! The tests of a checkout, and which code they exercise.

pub mod e2e;
pub mod ginkgo;
pub mod mention_graph;
pub mod unit_test;
