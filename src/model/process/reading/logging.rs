//! What `k8s.io/component-base/logs/api/v1` rejects of the logging flags. Checked against Karmada's `vendor/`.

use super::{FlagArgument, Reading};
use crate::model::process::argument::{boolean, duration};
use crate::model::process::command::Command;
use crate::model::process::gate::GateSet;
use crate::model::process::launch::{Refusal, RefusalReason, ValueObjection};
use crate::model::process::logging::{ALPHA_OPTIONS, BETA_OPTIONS, LOGS_API, Validation};
use crate::model::process::startup::Startup;
use crate::program::Site;

/// Importing it adds the format `json`.
const JSON_FORMAT: &str = "k8s.io/component-base/logs/json/register";

impl<'a> Reading<'a> {
    /// The flags have no effect, whatever their values, in a command that never has them validated.
    pub fn check_logging(&mut self, startup: &mut Startup<'a>) {
        let Some(validation) = startup.record.library_calls.iter().find_map(|call| Validation::by_call(call.term))
        else {
            return;
        };
        let (command, site) = (&mut startup.command, validation.term.site);

        if let Some(format) = self.last_known("logging-format").filter(|format| format.text != "text") {
            self.check_format(command, &validation, &format);
        }

        let frequency = self.last_known("log-flush-frequency");
        if let Some(given) = frequency.filter(|given| duration(&given.text).is_some_and(|pause| pause <= 0)) {
            self.reject_logging(site, &given, ValueObjection::NotPositive);
        }

        for flag in ["log-text-split-stream", "log-json-split-stream"] {
            if let Some(given) = self.last_known(flag).filter(|given| boolean(&given.text) == Some(true)) {
                self.require_gate(command, &validation, &given, ALPHA_OPTIONS);
            }
        }
    }

    fn check_format(&mut self, command: &mut Command<'a>, validation: &Validation<'a>, format: &FlagArgument<'a>) {
        let (site, program) = (validation.term.site, command.machine.names.program);
        let files = command.component.packages(program).flat_map(|package| &package.files);
        let imports_json = files.flat_map(|file| file.go.imports()).any(|import| *import.path == *JSON_FORMAT);

        match format.text.as_str() {
            "json" if imports_json => self.require_gate(command, validation, format, BETA_OPTIONS),
            other if other == "json" || may_add_a_format(command) => {
                self.note(site, format!("whether the log format `{other}` is registered was not checked"));
            }
            _ => return self.reject_logging(site, format, ValueObjection::UnsupportedLogFormat),
        }

        let has_levels =
            self.arguments.mentions_of("vmodule").find(|given| given.is_known() && given.text.contains('='));
        if let Some(levels) = has_levels.cloned() {
            // Either flag can be the one that a later word changes.
            let index = Some(levels.index.min(format.index));
            let flags = vec![levels.flag.name.to_owned(), format.flag.name.to_owned()];
            let reason = RefusalReason::Rejected { flags, objection: Some(ValueObjection::LevelsByFile) };
            self.reject([Refusal { index, at: site.cite(), reason }]);
        }
    }

    fn require_gate(
        &mut self,
        command: &mut Command<'a>,
        validation: &Validation<'a>,
        given: &FlagArgument<'a>,
        gate: &str,
    ) {
        let site = validation.term.site;
        let set = validation.gates.term().map(|term| GateSet::owned_by(&mut command.machine, term.root(), site));

        // The library may be handed other gates than those that the flag sets.
        let is_on = set.and_then(|set| match &self.gate_set {
            Some(by_flag) if by_flag.is_same(&set) => self.gates.get(gate).copied(),
            _ => set.gate(gate)?.default,
        });
        match is_on {
            Some(true) => {}
            Some(false) => self.reject_logging(site, given, ValueObjection::GateIsOff(gate.to_owned())),
            None => self.note(site, format!("--{} needs the gate {gate}, whose value is not known", given.flag.name)),
        }
    }

    fn last_known(&self, flag: &str) -> Option<FlagArgument<'a>> {
        self.arguments
            .mentions_of(flag)
            .next_back()
            .filter(|given| given.is_known() && given.flag.is_from_library())
            .cloned()
    }

    fn reject_logging(&mut self, site: Site<'a>, given: &FlagArgument<'a>, objection: ValueObjection) {
        let reason = RefusalReason::Rejected { flags: vec![given.flag.name.to_owned()], objection: Some(objection) };
        self.reject([Refusal { index: Some(given.index), at: site.cite(), reason }]);
    }
}

/// Whether a package that is linked into the command, other than a library, has the call that registers a format.
fn may_add_a_format(command: &Command) -> bool {
    let program = command.machine.names.program;
    let own = command.component.linked(program).into_iter().filter(|folder| !folder.starts_with("vendor/"));
    let mut files = own.flat_map(|folder| &program.package(&folder).files);
    files.any(|file| file.go.has_text("RegisterLogFormat") && file.go.has_text(LOGS_API))
}
