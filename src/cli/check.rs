//! `karmap check`.

use clap::Args;

use super::{Output, print};
use crate::answer::check::{self, Question, Reference};
use crate::answer::{Error, Target};
use crate::render::{Format, render_plain};

#[derive(Args)]
#[command(after_help = r#"Examples:
  karmap check
  karmap check --base origin/master
  karmap check --explain unset-field

.karmap.toml, at the root of the checkout:
  select = ["RULE"]      # optional; all rules without it
  [[suppress]]
  rule = "RULE"
  path = "charts/**"     # optional; the finding's first place
  contains = "TEXT"      # optional; a part of its message
  reason = "why it is accepted""#)]
pub struct Check {
    /// Report only what was introduced since this tag or commit, or since the change left this branch
    #[arg(long, value_name = "REV")]
    base: Option<String>,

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
    #[arg(long, value_name = "RULE", conflicts_with_all = ["base", "select", "ignore"])]
    explain: Option<Option<String>>,
}

pub fn ask(given: &Check, target: &Target, format: Format) -> Result<Output, Error> {
    if let Some(name) = &given.explain {
        let reference = Reference::of(name.as_deref())?;
        return Ok(Output { text: render_plain(&reference, &reference.document(), format), has_errors: false });
    }
    let question = Question {
        base: given.base.as_deref(),
        select: &given.select,
        ignore: &given.ignore,
        shows_notes: given.notes,
    };
    print(format, check::answer(target, &question))
}
