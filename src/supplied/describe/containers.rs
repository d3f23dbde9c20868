//! The containers of a described pod or workload.

use itertools::Itertools;

use super::{Line, entries, outline, take_inside};
use crate::manifest::yaml::Failure;
use crate::manifest::{Argument, Container, Environment, Partial, Word, shell};
use crate::supplied::InputLine;
use crate::supplied::section::Section;
use crate::supplied::workload::Workload;

impl Line<'_> {
    fn word(&self, text: &str) -> Word<InputLine> {
        Word::new(text, self.at.clone())
    }
}

/// It has no containers if the object is of another kind.
pub fn workload(section: &Section) -> Result<Workload, Failure<InputLine>> {
    let lines = outline(section)?;
    // Volumes have a `Name:` too, further in than the object's own.
    let own = |key| entries(&lines).map(|(line, _)| line.key_and_value()).find(|(found, _)| *found == key);
    let [name, namespace] = ["Name", "Namespace"].map(|key| own(key).map(|(_, value)| value.to_owned()));

    let (mut containers, mut rest) = (Vec::new(), &lines[..]);
    while let Some(line) = rest.split_off_first() {
        if let (heading @ ("Containers" | "Init Containers"), "") = line.key_and_value() {
            let inside = entries(take_inside(line, &mut rest));
            containers.extend(inside.map(|(name, body)| container(name, body, heading != "Containers")));
        }
    }
    Ok(Workload { name, namespace, containers, ..Workload::default() })
}

fn container(heading: &Line, body: &[Line], is_init: bool) -> Container<InputLine> {
    let section = |key| entries(body).find(|(line, _)| line.key_and_value().0 == key);
    let under = |key| section(key).map_or(&[][..], |(_, lines)| lines);

    let words = arguments(&under("Command").iter().chain(under("Args")).collect_vec());
    let environment = environment(under("Environment"), section("Environment Variables from").is_some());
    Container {
        is_init,
        image: section("Image").map(|(line, _)| line.word(line.key_and_value().1)),
        has_command: !under("Command").is_empty(),
        env: entries(under("Environment")).map(|(line, _)| line.word(line.key_and_value().0)).collect(),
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

    for (line, further) in entries(lines) {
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
    use crate::supplied::section::sections;

    fn read(text: &str) -> Workload {
        workload(&sections(&input(text), text).next().unwrap()).unwrap()
    }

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
        let words = read(text).containers[0].commands[1].clone();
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
        let workload = read(text);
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
