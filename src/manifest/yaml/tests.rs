use serde_json::{Value, json};

use super::*;
use crate::manifest::lines::LineIndex;

fn read_lines(text: &str) -> Documents<u32> {
    let lines = LineIndex::new(text);
    read(text, &|offset| lines.line(offset))
}

pub fn one(text: &str) -> Node<u32> {
    let mut documents = read_lines(text);
    assert_eq!((documents.nodes.len(), documents.failures), (1, vec![]), "{text}");
    documents.nodes.remove(0)
}

fn failure(text: &str) -> (u32, Problem) {
    let failure = read_lines(text).failures.remove(0);
    (failure.at, failure.problem)
}

pub fn to_json<P>(node: &Node<P>) -> Value {
    match &node.content {
        Content::Null => Value::Null,
        Content::Scalar(scalar) => (node.as_bool().map(Value::from))
            .or(node.as_integer().map(Value::from))
            .unwrap_or_else(|| scalar.text.as_str().into()),
        Content::List(items) => items.iter().map(to_json).collect(),
        Content::Map(fields) => fields.iter().map(|(key, field)| (key.clone(), to_json(&field.value))).collect(),
    }
}

pub fn random_json(random: &mut fastrand::Rng, depth: u32) -> Value {
    let texts =
        ["", "a", "é 😀", "true", "no", "7", "0x1f", "null", "{{x}}", "a: b", "# c", "x\ny\n", "\"", "- z", "<<"];
    let text = |random: &mut fastrand::Rng| texts[random.usize(..texts.len())].to_owned();
    match random.u32(..if depth == 0 { 4 } else { 7 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.i64(-9..9999).into(),
        3 => text(random).into(),
        4 => (0..random.usize(..4)).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (text(random), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn nodes_and_keys_keep_their_lines() {
    let node = one("# é\r\nspec:\r\n  empty:\r\n  args:\r\n    - a\r\n    - 'b'\r\n  mode: 0644\r\n");
    let args: Vec<_> = node.items(&["spec", "args"]).iter().map(|item| (item.at, item.as_str().unwrap())).collect();
    assert_eq!(args, [(5, "a"), (6, "b")]);
    let keys: Vec<_> = node.fields(&["spec"]).map(|(key, field)| (key, field.key_at, field.value.at)).collect();
    assert_eq!(keys, [("empty", 3, 3), ("args", 4, 5), ("mode", 7, 7)]);
    assert_eq!(node.get(&["spec", "empty"]), None);
    assert_eq!(node.get(&["spec", "mode"]).unwrap().as_integer(), Some(420));
}

#[test]
fn every_line_of_a_long_scalar_has_a_place() {
    for text in ["a: |\n  one\n\n   two\n", "a: >-\n  one\n\n  two\n", "a:\n  one\n\n  two", "a:\n  \"one\n\n  two\""] {
        let node = one(text);
        let scalar = node.get(&["a"]).unwrap();
        let line_of = |word| *scalar.place_of(scalar.as_str().unwrap().find(word).unwrap());
        assert_eq!((line_of("one"), line_of("two")), (2, 4), "{text}");
    }
}

#[test]
fn a_broken_document_does_not_hide_the_others() {
    let documents = read_lines("%YAML 1.1\n---\na: 1\n---\nb: [\n---\n# nothing\n--- \nc: 3\n");
    assert_eq!(documents.nodes.iter().map(to_json).collect::<Vec<_>>(), [json!({"a": 1}), json!({"c": 3})]);
    assert!(matches!(documents.failures[..], [Failure { at: 5, problem: Problem::Syntax(_) }]));
}

#[test]
fn lists_of_objects_are_flattened() {
    let documents =
        read_lines("kind: List\nitems:\n- kind: Pod\n- {kind: PodList, items: [{kind: Job}]}\n- kind: AList\n");
    assert_eq!(documents.nodes.iter().filter_map(Node::kind).collect::<Vec<_>>(), ["Pod", "Job", "AList"]);
}

#[test]
fn own_keys_and_earlier_maps_win_a_merge() {
    let node = one("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 0\n  <<: [*a, *b]\nd: *b\n");
    assert_eq!(to_json(node.get(&["c"]).unwrap()), json!({"x": 0, "y": 1, "z": 2}));
    assert_eq!((node.get(&["c", "z"]).unwrap().at, node.get(&["d"]).unwrap().at), (2, 6));
}

#[test]
fn placeholders_stay_text() {
    let node = one("a: {{x}}\nb: [{{ .Y }}-z]\nc:\n  {{whole}}\nd:\n  {{some}}\n  e: \"{{q}}\"\nf: |\n  {{line}}\n");
    let expected = json!({"a": "{{x}}", "b": ["{{ .Y }}-z"], "c": "{{whole}}", "d": {"e": "{{q}}"}, "f": "{{line}}\n"});
    assert_eq!(to_json(&node), expected);
}

#[test]
fn limits_end_with_their_cause() {
    let doubling: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    assert_eq!(failure(&format!("a0: &a0 x\n{doubling}")).1, Problem::TooManyAliases);
    let deepening: String = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    assert_eq!(failure(&format!("a0: &a0 x\n{deepening}")).1, Problem::TooDeep);
    assert_eq!(failure(&"[".repeat(100_000)), (1, Problem::TooDeep));
    assert_eq!(failure(&"- ".repeat(200)), (1, Problem::TooDeep));
    assert_eq!(failure("a: 1\nb: &b [*b]"), (2, Problem::CircularAlias));
    assert_eq!(failure("[a]: 1"), (1, Problem::ComplexKey));
    assert_eq!(failure("<<: 1"), (1, Problem::BadMerge));
}

#[test]
fn json_reads_as_itself() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let value = json!({"root": random_json(&mut random, 3)});
        assert_eq!(to_json(&one(&value.to_string())), value);
        assert_eq!(to_json(&one(&format!("{value:#}"))), value);
    }
}

#[test]
fn any_text_gives_places_inside_it() {
    let pieces = [
        "a", "é", ": ", "- ", "\n", "\r\n", "  ", "\t", "&x ", "*x", "<<", "|", ">", "\"", "'", "[", "]", "{{", "}}",
        "---", "...", "#", "\\", "!!str ", "? ",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        read(&text, &|offset| assert!(offset < text.len(), "{text:?}"));
    }
}

#[test]
fn a_stream_gives_the_objects_that_a_whole_reading_does() {
    for text in [
        "items:\n- &a {kind: A}\n- kind: BList\n  items: [*a, {kind: C}]\nkind: List\n---\nkind: D\nitems: [1]\n",
        r#"{"kind": "List", "items": [{"kind": "A"}, {"kind": "B"}], "metadata": {}}"#,
        "a: [\n---\n<<: {kind: A}\nb:\n---\ntext\n",
    ] {
        let mut streamed = Documents { nodes: Vec::new(), failures: Vec::new() };
        let mut keep = |node: Result<_, _>| {
            node.map_or_else(|failure| streamed.failures.push(failure), |node| streamed.nodes.push(node));
            Ok::<_, ()>(())
        };
        assert_eq!(each_object(text, &|offset| offset, &mut keep), Ok(()));
        assert_eq!(streamed, super::read(text, &|offset| offset), "{text}");
    }
}
