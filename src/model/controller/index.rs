//! Field indexes of controller-runtime's cache.

use super::watch::Kind;
use crate::program::{At, Machine, Record, Value};

pub struct IndexUse<'a> {
    pub at: At<'a>,
    /// `None` when it is not known.
    pub field: Option<&'a str>,
    /// The constant that names the field.
    pub constant: Option<&'a str>,
    /// The kind that is indexed, where the index is registered; `None` where it is queried.
    pub registers: Option<Kind<'a>>,
}

impl<'a> IndexUse<'a> {
    fn of(at: At<'a>, field: Value<'a>, registers: Option<Kind<'a>>) -> Self {
        let constant = field.as_text().and_then(|text| Some(text.constant?.name()));
        Self { at, field: field.as_str(), constant, registers }
    }

    pub fn all(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        for call in &record.library_calls {
            let (at, term) = (call.at(), call.term);
            match term.name {
                "IndexField" => found.push(Self::of(at, term.arg(2), Kind::of(machine, term.arg(1)))),
                // A typed client's `List` takes two arguments, and selects on the server.
                "List" => {
                    let options = term.args.unwrap_or_default().iter().skip(2);
                    let fields = options.flat_map(|option| selected_fields(machine, *option));
                    let fields =
                        fields.flat_map(|field| field.alternatives(machine.arena)).filter(|field| !field.is_nil());
                    found.extend(fields.map(|field| Self::of(at, field, None)));
                }
                _ => {}
            }
        }
        found
    }
}

fn selected_fields<'a>(machine: &Machine<'a>, option: Value<'a>) -> Vec<Value<'a>> {
    let content = machine.pointee(option);
    if let Some(selector) = content.field("FieldSelector").or(content.field("Selector")).and_then(Value::term) {
        return Vec::from_iter((selector.name == "OneTermEqualSelector").then(|| selector.arg(0)));
    }
    match machine.names.type_name(option.ty) {
        Some((_, "MatchingFields")) => machine.items(option).iter().filter_map(|entry| entry.key.copied()).collect(),
        _ => Vec::new(),
    }
}
