//! One binary: its command, flags and gates, and what it does between `main` and serving.

pub mod argument;
pub mod command;
pub mod component;
pub mod contract;
pub mod dispatch;
pub mod docs;
pub mod election;
pub mod endpoint;
pub mod flag;
pub mod gate;
pub mod gate_read;
pub mod gate_table;
pub mod help;
mod late_setup;
pub mod launch;
mod logging;
pub mod manager;
mod reading;
pub mod setting;
pub mod startup;
mod subcommand;
