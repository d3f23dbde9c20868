//! What a component's own validation makes of its arguments.

use itertools::Itertools;

use super::{Refusal, RefusalReason, ValueObjection};
use crate::model::process::manager::is_held_by;
use crate::model::process::reading::{FlagArgument, GivenArguments};
use crate::model::process::startup::Startup;
use crate::program::{Guard, Input, Site, Term, Trail, UseKind, library};
use crate::source::Unresolved;

/// How the names of library calls start that may mean that the process has begun to serve.
const SERVING_VERBS: [&str; 5] = ["Start", "Run", "Serve", "Done", "NewManager"];

/// The same for those that may judge a value.
const JUDGING_VERBS: [&str; 5] = ["Is", "Parse", "Compile", "Validate", "Split"];

/// The sure failure of a command that never got as far as serving.
pub(super) fn rejection(startup: &Startup, arguments: &GivenArguments) -> Option<Refusal> {
    let error = startup.failure?;
    let since_start = &startup.record.library_calls[startup.calls_before_run..];
    let may_serve = since_start.iter().any(|call| SERVING_VERBS.iter().any(|verb| call.term.name.starts_with(verb)));
    if may_serve || !startup.record.held.is_empty() {
        return None;
    }

    let site = error.or(since_start.last().map(|call| call.term)).map_or(startup.command.site, |term| term.site);
    let error_args = error.and_then(|term| term.args).unwrap_or_default();

    // The flags at fault are those that the error quotes, or else those that were tested just before it.
    let quoted = error_args.iter().map(|arg| arg.trail.inputs()).find(|inputs| !inputs.is_empty());
    let inputs = quoted.unwrap_or_else(|| tested_above(startup, site));
    let flags = inputs.iter().filter_map(|input| input.flag()).map(str::to_owned).collect_vec();
    let index = flags.iter().find_map(|flag| arguments.mentions_of(flag).next_back()).map(|given| given.index);

    let text = error_args.iter().rev().filter(|arg| !arg.trail.has_inputs()).find_map(|arg| arg.as_text());
    let objection = text.map(|text| ValueObjection::Error(text.text.to_owned()));
    Some(Refusal { index, at: site.cite(), reason: RefusalReason::Rejected { flags, objection } })
}

/// What the nearest condition above `site` depends on.
fn tested_above<'a>(startup: &Startup<'a>, site: Site<'a>) -> &'a [Input<'a>] {
    let conditions = startup.record.uses.iter().filter(|found| matches!(found.kind, UseKind::Condition(_)));
    let above = conditions.filter(|found| std::ptr::eq(found.site.file, site.file) && found.site.line <= site.line);
    above.max_by_key(|found| found.site.line).map_or(&[], |found| found.trail.inputs())
}

/// Where the component may reject a given value, and whether it does is not known.
pub(super) fn undecided_checks<'a>(startup: &Startup<'a>, arguments: &GivenArguments) -> Vec<Unresolved> {
    let mut checks = UndecidedChecks { arguments, flags: Vec::new(), unresolved: Vec::new() };
    checks.add_library_calls(startup);
    checks.add_conditions_of_errors(startup);
    checks.add_unknown_calls(startup);

    [checks.unresolved, startup.record.skipped_code.clone()].concat()
}

struct UndecidedChecks<'c, 'g, 'a> {
    arguments: &'c GivenArguments<'g>,
    /// Those that `unresolved` is about.
    flags: Vec<&'a str>,
    unresolved: Vec<Unresolved>,
}

impl<'a> UndecidedChecks<'_, '_, 'a> {
    fn add_library_calls(&mut self, startup: &Startup<'a>) {
        for found in &startup.record.uses {
            if let UseKind::Argument(term) = found.kind
                && may_judge(term)
                && let Some(flag) = self.given_flag(found.trail)
            {
                let what = format!("whether `{}` accepts the value of --{flag} is not known", term.label());
                self.add(flag, found.site, what);
            }
        }
    }

    fn add_conditions_of_errors(&mut self, startup: &Startup<'a>) {
        // Once there is a manager, an error is no longer about the arguments.
        let manager = startup.manager.map(|manager| manager.site);
        let early = startup.record.library_calls.iter().take_while(|call| Some(call.term.site) != manager);
        let errors = early.filter(|call| library::makes_error(call.term));

        for guard in errors.flat_map(|call| Guard::chain(call.context.guards).take(1)) {
            if let Some(flag) = self.given_flag(guard.trail).filter(|flag| !self.flags.contains(flag)) {
                self.add(flag, guard.site, format!("whether the value of --{flag} passes this check is not known"));
            }
        }
    }

    fn add_unknown_calls(&mut self, startup: &Startup<'a>) {
        let machine = &startup.command.machine;
        for call in &startup.record.unknown_calls {
            if call.callee.term().is_some() || call.args.iter().any(|arg| is_held_by(machine, *arg)) {
                continue;
            }

            let mut trails = call.args.iter().map(|arg| machine.carried(machine.pointee(*arg)));
            if let Some(flag) = trails.find_map(|trail| self.given_flag(trail)) {
                self.add(flag, call.site, format!("what this call makes of the value of --{flag} is not known"));
            }
        }
    }

    /// A flag behind `trail` that the arguments give a known value.
    fn given_flag(&self, trail: Trail<'a>) -> Option<&'a str> {
        let mut flags = trail.inputs().iter().filter_map(|input| input.flag());
        flags.find(|flag| self.arguments.mentions_of(flag).any(FlagArgument::is_known))
    }

    fn add(&mut self, flag: &'a str, site: Site, what: String) {
        self.flags.push(flag);
        self.unresolved.push(Unresolved::new(site.cite(), what));
    }
}

/// The libraries that are modelled give their verdicts, so only the others leave one open.
fn may_judge(term: &Term) -> bool {
    JUDGING_VERBS.iter().any(|verb| term.name.starts_with(verb))
        && !matches!(term.package, "strings" | "strconv")
        && library::parses_as_address(term).is_none()
}
