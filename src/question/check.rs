//! `karmap check`.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ask::{Asked, reply};
use crate::answer::check::{self, CheckRequest, Reference};
use crate::model::Target;

#[derive(Args, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[command(after_help = r#"Examples:
  karmap check
  karmap check --base origin/master
  karmap check --staged
  karmap check --explain unset-field

.karmap.toml, at the root of the checkout:
  select = ["RULE"]      # optional; all rules without it
  [[suppress]]
  rule = "RULE"
  path = "charts/**"     # optional; the finding's first place
  contains = "TEXT"      # optional; a part of its message
  reason = "why it is accepted""#)]
pub struct CheckOptions {
    /// Report only what was introduced since this tag or commit, or since the change left this branch
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// Check what is staged, and report what that introduces since HEAD or --base
    #[arg(long)]
    staged: bool,

    /// Report only these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Vec<String>,

    /// Leave these rules out
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Show the notes, which text and Markdown otherwise only count
    #[arg(long)]
    notes: bool,

    /// Describe one rule, or all of them, and check nothing
    #[arg(long, value_name = "RULE", conflicts_with_all = ["base", "staged", "select", "ignore"])]
    #[serde(skip_deserializing)]
    explain: Option<Option<String>>,
}

impl CheckOptions {
    pub(super) fn ask(&self, target: &Target) -> Asked {
        if let Some(name) = &self.explain {
            return Ok(Box::new(Reference::for_rule_or_all(name.as_deref())?));
        }
        let request = CheckRequest {
            base: self.base.as_deref(),
            is_staged: self.staged,
            select: &self.select,
            ignore: &self.ignore,
            shows_notes: self.notes,
        };
        reply(check::answer(target, &request))
    }
}
