//! Workloads as people save and paste them.

use itertools::Itertools;

use super::*;
use crate::supplied::input::tests::input;

fn read(input: &SuppliedFile) -> Result<Workloads, SuppliedError> {
    super::read(input, |_| true, |_| false)
}

const YAML: &str = "kind: Pod\nspec:\n  containers:\n  - name: app\n    command: [app]\n    args:\n    - --a=1\n";
const JSON: &str = r#"{
"kind": "List", "items": [{"kind": "Pod", "spec": {"containers": [{
  "name": "app",
  "image": "app",
  "command": ["app"],
  "args": [
    "--a=1"]}]}}]
}
"#;
const DESCRIBED: &str = "Name:  app\nContainers:\n  app:\n    Command:\n      app\n    Args:\n      --a=1\n";

fn words(content: impl AsRef<[u8]>) -> Vec<String> {
    let containers = read(&input(content)).unwrap().workloads.into_iter().flat_map(|workload| workload.containers);
    let words = containers.flat_map(|container| container.commands.concat());
    words.map(|word| format!("{} {}", word.text, word.at)).collect()
}

#[test]
fn prompts_encodings_and_line_ends_change_nothing() {
    let prompts = ["", "\n\n", "$ kubectl get\n", "[me@box ~]# k get\n", "me@box:~$ k\n", "PS C:\\> k\n", "```yaml\n"];
    for (form, prompt, end) in itertools::iproduct!([YAML, JSON, DESCRIBED], prompts, ["\n", "\r\n", "\r"]) {
        let text = format!("\u{feff}{prompt}{form}{prompt}").replace('\n', end);
        let above = prompt.lines().count();
        let expected = [format!("app given:{}", above + 5), format!("--a=1 given:{}", above + 7)];
        assert_eq!(words(&text), expected, "{text}");
        assert_eq!(words(text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()), expected, "{text}");
    }
}

#[test]
fn several_outputs_are_all_read() {
    for (first, between, second) in [
        (YAML, "---\n", YAML),
        (YAML, "$ k get\n", JSON),
        (JSON, "", JSON),
        (DESCRIBED, "", DESCRIBED),
        (DESCRIBED, "", YAML),
        (YAML, "", DESCRIBED),
    ] {
        let text = [first, between, &second.replace("a=1", "a=2")].concat();
        assert_eq!(words(&text).len(), 4, "{text}");
    }
    assert_eq!(words(JSON.repeat(3)).len(), 2);
}

#[test]
fn a_container_needs_nothing_around_it() {
    for text in [
        "name: app\ncommand:\n- app\n- --a=1\n",
        "    - name: app\n      command:\n      - app\n      - --a=1\n      image: app\n",
        "\n\n  - app\n  - --a=1\n",
    ] {
        assert_eq!(words(text), ["app given:3", "--a=1 given:4"], "{text}");
    }
}

#[test]
fn a_limit_is_named_as_that() {
    let bomb = (1..9).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","))).join("");
    for (text, expected) in [
        (format!("a0: &a0 x\n{bomb}"), "aliases expand"),
        (format!("a: {}", "[".repeat(300)), "nest more than"),
        ("[".repeat(150) + &"]".repeat(150), "nest more than"),
        ((0..150).map(|depth| format!("{}a:\n", " ".repeat(depth))).join(""), "nest more than"),
    ] {
        let message = read(&input(text)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_broken_document_is_an_error_only_when_nothing_else_is_there() {
    let broken = "spec:\n  containers: [\n";
    let found = read(&input(format!("{broken}---\n{YAML}---\nkind: Service"))).unwrap();
    assert_eq!((found.workloads.len(), found.failure.is_some()), (1, true));
    assert!(read(&input(broken)).unwrap_err().to_string().starts_with("cannot read the document at given:2: "));
    let refusal = |text| read(&input(text)).unwrap_err().to_string();
    assert_eq!(refusal("kind: Service"), "given describes no container: it has a `Service`");
    assert_eq!(refusal("some prose: [\nand more"), "given describes no container");
}

#[test]
fn shuffled_and_cut_lines_never_give_an_empty_answer() {
    let all = [YAML, JSON, DESCRIBED].concat();
    let lines = all.split_inclusive('\n').collect_vec();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..1000 {
        let mut kept = lines.iter().filter(|_| random.u8(..4) > 0).collect_vec();
        let distance = random.usize(..=kept.len());
        kept.rotate_left(distance);
        let text = kept.into_iter().join("");
        if let Ok(found) = read(&input(&text[..random.usize(1..=text.len())])) {
            assert!(!found.workloads[0].containers.is_empty());
        }
    }
}
