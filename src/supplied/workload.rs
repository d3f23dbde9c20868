//! Containers from the output of `kubectl get -o yaml|json` or `kubectl describe`, as people save and paste it.

use super::{InputLine, SuppliedError, SuppliedFile, describe};
use crate::manifest::lines::{LineIndex, with_offsets};
use crate::manifest::yaml::{self, Failure};
use crate::manifest::{Container, Node, containers};

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub name: Option<String>,
    pub namespace: Option<String>,
    /// Never empty.
    pub containers: Vec<Container<InputLine>>,
    /// The whole object; `None` for the text of `kubectl describe`.
    pub object: Option<Node<InputLine>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workloads {
    /// Never empty.
    pub workloads: Vec<Workload>,
    /// Services, roles and the like in the same file.
    pub other_objects: Vec<Node<InputLine>>,
    /// Documents that could not be read, and that may have held more.
    pub failures: Vec<Failure<InputLine>>,
}

pub fn read(input: &SuppliedFile) -> Result<Workloads, SuppliedError> {
    let text = input.text()?;
    let mut found = read_objects(input, &text);
    if found.workloads.is_empty() {
        let workloads = describe::workloads(input, &text);
        if workloads.is_empty() {
            return Err(match found.failures.into_iter().next() {
                // Text that never names a container is the wrong file rather than a broken one.
                Some(Failure { at, problem }) if text.contains("containers") => SuppliedError::BadDocument(at, problem),
                _ => SuppliedError::NoContainer(input.name().to_owned()),
            });
        }
        found = Workloads { workloads, ..Workloads::default() };
    }
    Ok(found)
}

pub(super) fn read_objects(input: &SuppliedFile, text: &str) -> Workloads {
    let lines = LineIndex::new(text);
    let read = |(start, output): (usize, &str)| yaml::read(output, &|offset| input.at(lines.line(start + offset)));
    let mut found = Workloads::default();
    for documents in outputs(text).into_iter().map(read) {
        found.failures.extend(documents.failures);
        for object in documents.nodes {
            let containers = containers(&object);
            if containers.is_empty() {
                found.other_objects.push(object);
            } else {
                let metadata = |key| object.text(&["metadata", key]).map(str::to_owned);
                let (name, namespace) = (metadata("name"), metadata("namespace"));
                found.workloads.push(Workload { name, namespace, containers, object: Some(object) });
            }
        }
    }
    found
}

/// The output of each command in a terminal's text, with its offset. Prompts and code fences are left out.
fn outputs(text: &str) -> Vec<(usize, &str)> {
    let (mut outputs, mut start) = (Vec::new(), 0);
    let mut follows_json = false;
    for (offset, line) in with_offsets(text) {
        let is_prompt = is_prompt(line);
        if is_prompt || (follows_json && line.starts_with('{')) {
            outputs.push((start, &text[start..offset]));
            start = if is_prompt { offset + line.len() } else { offset };
        }
        follows_json = line.starts_with(['{', '}']) && line.trim_end().ends_with('}');
    }
    outputs.push((start, &text[start..]));
    outputs
}

/// Whether a line starts in the first column with something that no manifest has there.
fn is_prompt(line: &str) -> bool {
    let is_key = |(key, rest): (&str, &str)| {
        key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
            && rest.chars().next().is_none_or(char::is_whitespace)
            // kubectl's own remarks, which it prints above the object.
            && key != "Warning"
    };
    let is_syntax = line.starts_with(|c: char| c.is_whitespace() || "#-{}]\"'".contains(c))
        || line.trim_end() == "["
        || line.starts_with("[{");
    !is_syntax && !line.split_once(':').is_some_and(is_key)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::supplied::input::tests::input;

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
        let prompts =
            ["", "\n\n", "$ kubectl get\n", "[me@box ~]# k get\n", "me@box:~$ k\n", "PS C:\\> k\n", "```yaml\n"];
        for (form, prompt, end) in itertools::iproduct!([YAML, JSON, DESCRIBED], prompts, ["\n", "\r\n"]) {
            let text = format!("\u{feff}{prompt}{form}{prompt}").replace('\n', end);
            let above = prompt.lines().count();
            let expected = [format!("app given:{}", above + 5), format!("--a=1 given:{}", above + 7)];
            assert_eq!(words(&text), expected, "{text}");
            assert_eq!(words(text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()), expected, "{text}");
        }
    }

    #[test]
    fn several_outputs_are_all_read() {
        for text in
            [format!("{YAML}---\n{YAML}"), format!("{YAML}$ k get\n{JSON}"), JSON.repeat(2), DESCRIBED.repeat(2)]
        {
            assert_eq!(words(&text).len(), 4, "{text}");
        }
    }

    #[test]
    fn a_broken_document_is_an_error_only_when_nothing_else_is_there() {
        let broken = "spec:\n  containers: [\n";
        let found = read(&input(format!("{broken}---\n{YAML}---\nkind: Service"))).unwrap();
        assert_eq!((found.workloads.len(), found.other_objects.len(), found.failures.len()), (1, 1, 1));
        assert!(read(&input(broken)).unwrap_err().to_string().starts_with("cannot read the document at given:2: "));
        for text in ["kind: Service", "some prose: [\nand more"] {
            assert_eq!(read(&input(text)), Err(SuppliedError::NoContainer("given".into())));
        }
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
}
