//! `--feature-gates`, as `k8s.io/component-base/featuregate` reads it.

use std::collections::BTreeMap;

use super::{FlagArgument, Reading};
use crate::model::process::argument::boolean;
use crate::model::process::flag::GATES;
use crate::model::process::gate::{BY_STAGE, Gate, GateSet};
use crate::model::process::launch::RefusalReason;

/// The value of each gate that is named; `None` where that is not known.
type Settings<'g> = BTreeMap<&'g str, Option<bool>>;

impl<'a> Reading<'a> {
    /// A gate's own mention wins over `AllAlpha` and `AllBeta`, wherever it stands. Those two fill in the gates that
    /// are not yet set when their flag is read, so the same in a later flag finds none left.
    pub(super) fn set_gates(&mut self, set: GateSet<'a>, mentions: &[FlagArgument<'a>]) {
        let mut settings = Settings::new();
        for mention in mentions {
            for (name, is_on) in self.read_mention(&set, mention) {
                self.check_setting(&set, mention, name, is_on);
                if !(BY_STAGE.contains(&name) && settings.contains_key(name)) {
                    settings.insert(name, is_on);
                }
            }
        }

        self.gates = set.gates.iter().filter_map(|gate| Some((gate.name, value_of(gate, &settings)?))).collect();
        self.gate_set = Some(set);
    }

    /// Within one flag the last entry for a name counts, and only that one is checked against the gate.
    fn read_mention<'g>(&mut self, set: &GateSet<'g>, mention: &'g FlagArgument<'a>) -> Settings<'g> {
        let FlagArgument { index, flag, text, .. } = mention;
        let mut settings = Settings::new();
        for entry in text.split(',').filter(|entry| !entry.is_empty()) {
            let (name, value) = entry.split_once('=').map_or((entry, ""), |(name, value)| (name.trim(), value.trim()));
            if !mention.knows(name) {
                self.note(flag.site(), format!("`{entry}` in --{} is not known and may set any gate", flag.name));
                settings.extend(set.gates.iter().map(|gate| (gate.name, None)));
            } else if !mention.knows(value) || boolean(value).is_some() {
                settings.insert(name, boolean(value));
            } else {
                let reason = RefusalReason::Unparsable {
                    flag: flag.name.to_owned(),
                    type_name: GATES.to_owned(),
                    text: entry.to_owned(),
                };
                self.refuse(*index, flag.site(), reason);
            }
        }
        settings
    }

    fn check_setting(&mut self, set: &GateSet<'a>, mention: &FlagArgument<'a>, name: &str, is_on: Option<bool>) {
        let FlagArgument { index, flag, .. } = mention;
        match set.gate(name) {
            Some(gate)
                if gate.is_locked && is_on.zip(gate.default).is_some_and(|(given, default)| given != default) =>
            {
                self.refuse(*index, gate.site, RefusalReason::LockedGate(gate.name.to_owned()));
            }
            Some(_) => {}
            None if BY_STAGE.contains(&name) => {}
            None if set.is_whole => {
                let known = set.gates.iter().map(|gate| gate.name.to_owned()).collect();
                self.refuse(*index, flag.site(), RefusalReason::UnknownGate { name: name.to_owned(), known });
            }
            None => self.note(flag.site(), format!("whether a library defines the gate `{name}` is not known")),
        }
    }
}

fn value_of(gate: &Gate, settings: &Settings) -> Option<bool> {
    if let Some(is_on) = settings.get(gate.name) {
        return *is_on;
    }
    match gate.stage {
        Some(stage) => *settings.get(format!("All{stage}").as_str()).unwrap_or(&gate.default),
        None => gate.default.filter(|_| !BY_STAGE.iter().any(|name| settings.contains_key(name))),
    }
}
