//! Containers from the text of `kubectl describe`, which is an outline by indentation but is not YAML.

use std::iter::from_fn;

use itertools::Itertools;

use super::workload::Workload;
use super::{InputLine, SuppliedFile};
use crate::manifest::lines::indentation;
use crate::manifest::{Argument, Container, Environment, Partial, Word, shell};

struct Line<'a> {
    at: InputLine,
    depth: usize,
    text: &'a str,
}

impl Line<'_> {
    fn key_and_value(&self) -> (&str, &str) {
        self.text.split_once(':').map_or((self.text, ""), |(key, value)| (key, value.trim()))
    }

    fn word(&self, text: &str) -> Word<InputLine> {
        Word::new(text, self.at.clone())
    }
}

pub fn workloads(input: &SuppliedFile, text: &str) -> Vec<Workload> {
    let line = |(text, number): (_, u32)| Line { at: input.at(number), depth: indentation(text), text: text.trim() };
    let lines = text.lines().zip(1..).map(line).filter(|line| !line.text.is_empty()).collect_vec();

    let blank = || Workload { name: None, namespace: None, containers: Vec::new(), object: None };
    let (mut workloads, mut current) = (Vec::new(), blank());
    // Volumes have a `Name:` too, further in than the object's own.
    let top = lines.iter().filter(|line| line.key_and_value().0 == "Name").map(|line| line.depth).min();

    let mut rest = &lines[..];
    while let Some((line, below)) = rest.split_first() {
        rest = below;
        match line.key_and_value() {
            ("Name", name) if Some(line.depth) == top => {
                workloads.push(std::mem::replace(&mut current, Workload { name: Some(name.to_owned()), ..blank() }));
            }
            ("Namespace", namespace) if Some(line.depth) == top => current.namespace = Some(namespace.to_owned()),
            (heading @ ("Containers" | "Init Containers"), "") => {
                let inside = take_inside(line, &mut rest);
                let is_init = heading != "Containers";
                current.containers.extend(sections(inside).map(|(name, body)| container(name, body, is_init)));
            }
            _ => {}
        }
    }

    workloads.into_iter().chain([current]).filter(|workload| !workload.containers.is_empty()).collect()
}

/// Takes the lines that are indented under `heading` off the front of `rest`.
fn take_inside<'a>(heading: &Line, rest: &mut &'a [Line<'a>]) -> &'a [Line<'a>] {
    let inside;
    (inside, *rest) = rest.split_at(rest.iter().take_while(|line| line.depth > heading.depth).count());
    inside
}

/// Each outermost line with the lines under it.
fn sections<'a>(mut lines: &'a [Line<'a>]) -> impl Iterator<Item = (&'a Line<'a>, &'a [Line<'a>])> {
    from_fn(move || {
        let heading = lines.split_off_first()?;
        Some((heading, take_inside(heading, &mut lines)))
    })
}

fn container(heading: &Line, body: &[Line], is_init: bool) -> Container<InputLine> {
    let section = |key| sections(body).find(|(line, _)| line.key_and_value().0 == key);
    let under = |key| section(key).map_or(&[][..], |(_, lines)| lines);

    let words = arguments(&under("Command").iter().chain(under("Args")).collect_vec());
    let environment = environment(under("Environment"), section("Environment Variables from").is_some());
    Container {
        is_init,
        image: section("Image").map(|(line, _)| line.word(line.key_and_value().1)),
        has_command: !under("Command").is_empty(),
        env: sections(under("Environment")).map(|(line, _)| line.word(line.key_and_value().0)).collect(),
        ..Container::running(heading.key_and_value().0, heading.at.clone(), &words, environment)
    }
}

/// The lines of a script are printed like separate arguments, and are joined again.
fn arguments(lines: &[&Line]) -> Vec<Argument<InputLine>> {
    let texts = lines.iter().map(|line| line.text).collect_vec();
    let mut words = lines.iter().map(|line| Argument::new(Partial::written(line.text), line.at.clone())).collect_vec();

    if let Some(first) = shell::script_position(&texts) {
        let further = words.drain(first + 1..first + script_length(&texts[first..])).collect_vec();
        further.iter().for_each(|line| words[first].append("\n", line));
    }
    words
}

/// Nothing marks where a script ends and its parameters begin, so it is taken to end with the last use of them.
fn script_length(lines: &[&str]) -> usize {
    let uses_parameters = |line: &&str| ["$@", "${@", "$*", "${*", "$1", "${1"].iter().any(|form| line.contains(form));
    let Some(last_use) = lines.iter().rposition(uses_parameters) else { return lines.len() };

    let pairs = lines[last_use..].iter().tuple_windows();
    let continued = pairs.take_while(|(line, next)| {
        line.ends_with('\\')
            || next.contains(' ') && !next.starts_with('-')
            || matches!(**next, "else" | "fi" | "done" | "esac" | "}")
    });
    last_use + 1 + continued.count()
}

fn environment(lines: &[Line], has_further_sources: bool) -> Environment {
    let mut environment = Environment::default();
    if has_further_sources {
        environment.leave_open("");
    }

    for (line, further) in sections(lines) {
        let (name, value) = line.key_and_value();
        let remark = value.strip_suffix(')').and_then(|value| value.rsplit_once('(')).map_or("", |(_, remark)| remark);
        let is_from_elsewhere = value.starts_with("<set to the key ")
            || ["v1:", "limits.", "requests."].iter().any(|source| remark.starts_with(source));

        let value = [value].into_iter().chain(further.iter().map(|line| line.text)).join("\n");
        environment.declare(name, (!is_from_elsewhere).then_some(&value));
    }
    environment
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supplied::input::tests::input;

    #[test]
    fn a_described_script_gets_its_parameters_and_variables() {
        let text = "\
Containers:
  app:
    Command:
      sh
      -c
      cd /
      exec app --v=$LEVEL $(IP) $KEY \"$@\"
      --
    Args:
      --x=$(LEVEL)
    Environment:
      LEVEL:  4
      IP:     10.0.0.1 (v1:status.podIP)
      KEY:    <set to the key 'a' in secret 'b'>  Optional: false
";
        let words = workloads(&input(text), text)[0].containers[0].commands[1].clone();
        let shown = words.iter().map(|word| format!("{}@{}", word.text, word.at.line)).join(" ");
        assert_eq!(shown, "app@7 --v=4@7 $(IP)@7 $(KEY)@7 --x=4@10");
    }

    #[test]
    fn a_described_deployment_gives_its_containers() {
        let text = "\
Name:       shop
Namespace:  web
Pod Template:
  Init Containers:
   wait:
    Command:
      sh
      -c
      probe \\
        --host=db

  Containers:
   app:
    Image:  registry:5000/app:v1
    Args:
      --listen=:80
    Environment:
      IP:   (v1:status.podIP)
    Mounts:  <none>
  Volumes:
   settings:
    Name:  other
";
        let [workload] = &workloads(&input(text), text)[..] else { panic!("expected one workload") };
        assert_eq!((workload.name.as_deref(), workload.namespace.as_deref()), (Some("shop"), Some("web")));
        let show = |container: &Container<InputLine>| {
            let words = container.image.iter().chain(container.commands.iter().flatten()).chain(&container.env);
            let words = words.map(|word| format!("{}@{}", word.text, word.at.line)).join(" ");
            (container.name.clone(), container.is_init, container.has_command, words)
        };
        assert_eq!(
            workload.containers.iter().map(show).collect_vec(),
            [
                ("wait".into(), true, true, "probe@9 --host=db@10".into()),
                ("app".into(), false, false, "registry:5000/app:v1@14 --listen=:80@16 IP@18".into()),
            ]
        );
    }
}
