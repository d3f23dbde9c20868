//! The containers of any workload, and what they run.

use super::{Node, shell};

/// A piece of text and its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Word<P> {
    pub text: String,
    pub at: P,
}

impl<P> Word<P> {
    /// False when it has a `{{placeholder}}`, which stands for what is only known at install time.
    pub fn is_known(&self) -> bool {
        !self.text.contains("{{")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Container<P> {
    pub name: String,
    pub at: P,
    pub is_init: bool,
    pub image: Option<Word<P>>,
    /// Without a `command`, the program is the image's entry point and the words are only its arguments.
    pub has_command: bool,
    /// What it runs: `command` and `args` as one list of words, or each command of its `sh -c` script.
    pub commands: Vec<Vec<Word<P>>>,
    /// The names of its environment variables.
    pub env: Vec<Word<P>>,
    /// Its ports, probes, mounts and the rest; `None` unless it was read from YAML or JSON.
    pub spec: Option<Node<P>>,
}

/// The pod specification of a Pod, of anything with a pod template, of a CronJob, or of a piece cut from one.
pub fn pod_spec<P>(workload: &Node<P>) -> Option<&Node<P>> {
    const PATH: [&str; 5] = ["spec", "jobTemplate", "spec", "template", "spec"];
    let mut candidates = (0..=PATH.len()).filter_map(|skipped| workload.get(&PATH[skipped..]));
    candidates.find(|spec| spec.get(&["containers"]).is_some())
}

/// The init containers and then the others; none if the object is not a workload.
pub fn containers<P: Clone>(workload: &Node<P>) -> Vec<Container<P>> {
    let Some(pod) = pod_spec(workload) else { return Vec::new() };
    let listed = |key, is_init| pod.items(&[key]).iter().map(move |spec| container(spec, is_init));
    listed("initContainers", true).chain(listed("containers", false)).collect()
}

/// The innermost mount of a container that holds `path`, and the path within it.
pub fn mount_of<'n, 'p, P>(path: &'p str, container: &'n Node<P>) -> Option<(&'n Node<P>, &'p str)> {
    let within = |mount: &'n Node<P>| {
        let rest = path.strip_prefix(mount.text(&["mountPath"])?.trim_end_matches('/'))?;
        Some((mount, if rest.is_empty() { rest } else { rest.strip_prefix('/')? }))
    };
    container.items(&["volumeMounts"]).iter().filter_map(within).min_by_key(|(_, rest)| rest.len())
}

pub fn volume_of<'n, P>(mount: &Node<P>, pod: &'n Node<P>) -> Option<&'n Node<P>> {
    pod.items(&["volumes"]).iter().find(|volume| volume.text(&["name"]) == mount.text(&["name"]))
}

fn container<P: Clone>(spec: &Node<P>, is_init: bool) -> Container<P> {
    let command = spec.items(&["command"]);
    let (nodes, words): (Vec<_>, Vec<_>) =
        command.iter().chain(spec.items(&["args"])).filter_map(|node| Some((node, word(node)?))).unzip();
    let commands = match shell::script_position(&words) {
        Some(script) => shell::commands(&words[script].text, &|offset| nodes[script].place_of(offset).clone()),
        None if words.is_empty() => Vec::new(),
        None => vec![words],
    };
    Container {
        name: spec.text(&["name"]).unwrap_or_default().to_owned(),
        at: spec.at.clone(),
        is_init,
        image: spec.get(&["image"]).and_then(word),
        has_command: !command.is_empty(),
        commands,
        env: spec.items(&["env"]).iter().filter_map(|variable| word(variable.get(&["name"])?)).collect(),
        spec: Some(spec.clone()),
    }
}

fn word<P: Clone>(node: &Node<P>) -> Option<Word<P>> {
    Some(Word { text: node.as_str()?.to_owned(), at: node.at.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml::tests::one;

    fn words(container: &Container<u32>) -> Vec<(&str, u32)> {
        container.commands.iter().flatten().map(|word| (word.text.as_str(), word.at)).collect()
    }

    #[test]
    fn every_kind_of_workload_has_containers() {
        let pod = "{containers: [{name: a}]}";
        for text in [
            format!("spec: {pod}"),
            format!("spec: {{template: {{spec: {pod}}}}}"),
            format!("spec: {{jobTemplate: {{spec: {{template: {{spec: {pod}}}}}}}}}"),
            pod.to_owned(),
        ] {
            assert_eq!(containers(&one(&text))[0].name, "a", "{text}");
        }
        assert_eq!(containers(&one("kind: Service\nspec: {ports: []}")), []);
    }

    #[test]
    fn words_keep_their_lines() {
        let found = containers(&one("\
containers:
- image: app:v1
  args: [-c, 2]
  command:
  - /bin/app
  env: [{name: IP}]
initContainers:
- command: [/bin/sh, -ec]
  args:
  - >
    exec wait
    --for=db
"));
        assert_eq!((found[0].is_init, words(&found[0])), (true, vec![("wait", 11), ("--for=db", 12)]));
        assert_eq!(words(&found[1]), [("/bin/app", 5), ("-c", 3), ("2", 3)]);
        assert_eq!(found[1].env, [Word { text: "IP".into(), at: 6 }]);
    }
}
