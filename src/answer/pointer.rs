//! The `trace` that answers better, when `locate` is given a key or a field in place of a message.

use itertools::Itertools;

use super::key_map::pasted_key;
use crate::model::Checkout;
use crate::model::schema::{FieldLookupError, NamedField};
use crate::wording::shell_line;

/// Each is a command to paste.
pub fn traces_for(checkout: &Checkout, message: &str) -> Vec<String> {
    let name = pasted_key(message);
    if name.is_empty() || message.split_whitespace().count() > 2 {
        return Vec::new();
    }

    let spellings = checkout.spellings_of(name);
    let holders = spellings.mentions.iter().filter(|mention| !mention.is_test_code).map(|mention| &mention.holder);
    let sorts = checkout.uses_alone(&holders.unique().collect_vec(), name).into_iter().map(|found| found.what.noun());

    let is_field =
        !name.contains('/') && matches!(NamedField::find(checkout, name), Ok(_) | Err(FieldLookupError::Ambiguous(_)));
    let sorts = sorts.sorted().dedup().chain(is_field.then_some("field"));
    sorts.map(|sort| shell_line(["karmap", "trace", sort, name])).collect()
}
