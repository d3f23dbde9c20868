//! The machine against real Go: it gives the value that Go gives or says that it does not know, and never another.
//!
//! The tests that run Go itself are ignored by default.

mod corpus;
mod generated;
mod program;
