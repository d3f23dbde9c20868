//! The JSON Schema of each answer, generated from its type.

use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::*;

type Generate = fn(&mut SchemaGenerator) -> Schema;

fn answer<R: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    Answer::<R>::json_schema(generator)
}

const ANSWERS: [(&str, Generate); 17] = [
    ("check", answer::<check::Check>),
    ("cite", answer::<cite::Cite>),
    ("controllers", answer::<controllers::Controllers>),
    ("deployments", answer::<deployments::Deployments>),
    ("effects", answer::<effects::EffectListing>),
    ("explain_placement", answer::<explain_placement::PlacementExplanation>),
    ("explain_search", answer::<explain_search::SearchExplanation>),
    ("flags", answer::<flags::Flags>),
    ("gates", answer::<gates::Gates>),
    ("history", answer::<history::History>),
    ("impact", answer::<impact::Impact>),
    ("locate", answer::<locate::Located>),
    ("plugins", answer::<plugins::Plugins>),
    ("rbac", answer::<rbac::Rbac>),
    ("resources", answer::<resources::Resources>),
    ("trace", answer::<map::Maps>),
    ("verify", answer::<verify::Verification>),
];

/// Accepts the answer of any chosen command. Each is defined under the command's name.
pub fn of(is_chosen: impl Fn(&str) -> bool) -> Schema {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut choices = Vec::new();
    for (command, generate) in ANSWERS.into_iter().filter(|(command, _)| is_chosen(command)) {
        let definition = generate(&mut generator);
        generator.definitions_mut().insert(command.to_owned(), definition.into());
        choices.push(Schema::new_ref(format!("#/$defs/{command}")));
    }
    let mut schema = json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": "An answer of karmap",
        "type": "object",
        "anyOf": choices,
        "$defs": generator.take_definitions(true),
    });
    // Validators warn of formats such as `uint`.
    RestrictFormats::default().transform(&mut schema);
    schema
}
