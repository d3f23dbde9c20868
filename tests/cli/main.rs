//! The real binary, run as users run it, on `fixtures/flotilla` and on edited copies of it.

mod access;
mod action;
mod bots;
mod cache;
mod check;
mod cite;
mod clones;
mod code_rules;
mod controllers;
mod deployments;
mod docs;
mod flag_docs;
mod flags;
mod history;
mod hostile;
mod impact;
mod install_rules;
mod locate;
mod maps;
mod open_sets;
mod properties;
mod rewrites;
mod search_and_scheduler;
mod sources;
mod support;
mod verify;
