//! Code that may be at fault. Whether it is depends on the other parts of its component too, so the rules decide.

mod flag_copy;
mod label_values;
mod name_set;
mod nil_use;
mod object_use;
mod option_method;
mod request_key;
mod tombstone;
mod unset_field;

use serde::{Deserialize, Serialize};

pub use crate::model::object::{
    BlindDereference, CacheWrite, Overwrite, StaleStatus, UncarriedFields, UnlockedPatch, UpdateAttempt,
};
pub use flag_copy::{FlagCopy, FlagUsage};
pub use label_values::{GivenLabels, WrongLabels};
pub use name_set::NameSet;
pub use nil_use::UnguardedUse;
pub use object_use::ObjectHazards;
pub use option_method::UncalledMethod;
pub use request_key::MismatchedKey;
pub use tombstone::BlindAssertion;
pub use unset_field::UnsetField;

use super::InputUse;
use crate::model::controller::run::Run;
use crate::model::process::gate_read::UnlistedRead;

#[derive(Serialize, Deserialize)]
pub struct Hazards {
    pub flags: FlagUsage,
    pub unset_fields: Vec<UnsetField>,
    pub uncalled_methods: Vec<UncalledMethod>,
    pub unguarded_uses: Vec<UnguardedUse>,
    pub wrong_labels: Vec<WrongLabels>,
    pub name_sets: Vec<NameSet>,
    pub unlisted_gate_reads: Vec<UnlistedRead>,
    pub blind_assertions: Vec<BlindAssertion>,
    pub mismatched_keys: Vec<MismatchedKey>,
    /// Where each function first uses, or hands on, each flag and gate.
    pub input_places: Vec<InputUse>,
    /// Empty unless the survey follows objects.
    pub objects: ObjectHazards,
}

impl Hazards {
    pub(super) fn gather(run: &mut Run, objects: ObjectHazards) -> Self {
        Self {
            flags: FlagUsage::gather(run),
            unset_fields: UnsetField::gather(run),
            uncalled_methods: UncalledMethod::gather(run),
            unguarded_uses: UnguardedUse::gather(run),
            wrong_labels: WrongLabels::gather(run),
            name_sets: NameSet::gather(run),
            unlisted_gate_reads: UnlistedRead::all(run.machine, run.component, run.record),
            blind_assertions: BlindAssertion::gather(run),
            mismatched_keys: MismatchedKey::gather(run),
            input_places: InputUse::in_each_function(run),
            objects,
        }
    }
}
