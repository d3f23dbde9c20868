//! Karmada: its components, controllers, flags, gates, metrics, events and tests.
//!
//! Each component's `main` is run on the abstract machine, and the facts are read from what the machine recorded.
//! This layer knows Karmada's conventions, and nothing of commands or formats.

pub mod access;
pub mod argument;
pub mod command;
pub mod component;
pub mod condition;
pub mod controller;
pub mod dispatch;
pub mod docs;
pub mod e2e;
pub mod election;
pub mod event;
pub mod flag;
pub mod gate;
pub mod gate_read;
pub mod ginkgo;
pub mod identity;
pub mod imports;
pub mod index;
pub mod install;
pub mod launch;
pub mod logging;
pub mod manager;
pub mod mention_graph;
pub mod message;
pub mod metric;
pub mod mirror;
pub mod open_search;
pub mod placement;
pub mod plugin;
pub mod reading;
pub mod reconciler;
pub mod run;
pub mod search;
pub mod search_scope;
pub mod startup;
pub mod sync_mode;
pub mod unit_test;
pub mod watch;
