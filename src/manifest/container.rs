//! The containers of any workload, and what they run.

use serde::{Deserialize, Serialize};

use super::environment::{Environment, Unexpanded};
use super::partial::{Argument, Partial};
use super::shell::Shell;
use super::{Content, Node};

/// A piece of text and its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word<P> {
    pub text: String,
    pub at: P,
    /// Whether a program surely gets it as it stands, even where it looks like `$(NAME)` or `${NAME}`.
    pub is_verbatim: bool,
}

impl<P> From<Argument<P>> for Word<P> {
    fn from(Argument { text, at, .. }: Argument<P>) -> Self {
        Self { text: text.as_str().to_owned(), at, is_verbatim: text.as_known().is_some() }
    }
}

impl<P> Word<P> {
    pub fn new(text: impl Into<String>, at: P) -> Self {
        Self { text: text.into(), at, is_verbatim: false }
    }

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
    /// What it runs: `command` and `args` as one list of words, or each command of its `sh -c` script. Variables are
    /// expanded, and those whose values are not known stand as placeholders.
    pub commands: Vec<Vec<Word<P>>>,
    /// The words of `commands` in which a reference to a variable was left as text.
    pub unexpanded: Vec<(Word<P>, Unexpanded)>,
    pub doubts: Vec<ScriptDoubt<P>>,
    /// The names of its environment variables.
    pub env: Vec<Word<P>>,
    /// Its ports, probes, mounts and the rest; `None` unless it was read from YAML or JSON.
    pub spec: Option<Node<P>>,
}

/// Why a script may do something else than it was read to do.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptDoubt<P> {
    pub what: String,
    pub at: P,
}

impl<P: Clone + PartialEq> Container<P> {
    /// One that runs `words`, which are its `command` and `args` as they are written, and has nothing else yet.
    pub fn running(name: &str, at: P, words: &[Argument<P>], mut environment: Environment) -> Self {
        let words = words.iter().map(|word| environment.expand(word)).collect();
        let mut shell = Shell::new(&environment);
        shell.start(words, None);

        let unexpanded = shell.commands.iter().flatten().flat_map(|word| {
            environment.unexpanded_in(&word.text).into_iter().map(|reference| (word.clone().into(), reference))
        });
        Self {
            name: name.to_owned(),
            at,
            is_init: false,
            image: None,
            has_command: false,
            unexpanded: unexpanded.take(UNEXPANDED_LIMIT).collect(),
            commands: shell.commands.into_iter().map(|words| words.into_iter().map(Word::from).collect()).collect(),
            doubts: shell.doubts,
            env: Vec::new(),
            spec: None,
        }
    }
}

/// Each keeps a copy of its word.
const UNEXPANDED_LIMIT: usize = 100;

/// The pod specification of a Pod, of anything with a pod template, of a CronJob, or of a piece cut from one.
pub fn pod_spec<P>(workload: &Node<P>) -> Option<&Node<P>> {
    const PATH: [&str; 5] = ["spec", "jobTemplate", "spec", "template", "spec"];
    let mut candidates = (0..=PATH.len()).filter_map(|skipped| workload.get(&PATH[skipped..]));
    candidates.find(|spec| spec.get(&["containers"]).is_some())
}

/// The init containers and then the others; none if the object is not a workload.
pub fn containers<P: Clone + PartialEq>(workload: &Node<P>) -> Vec<Container<P>> {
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

/// One entry of a pod's `containers` or `initContainers`.
pub fn container<P: Clone + PartialEq>(spec: &Node<P>, is_init: bool) -> Container<P> {
    let command = spec.items(&["command"]);
    let words: Vec<_> = command.iter().chain(spec.items(&["args"])).filter_map(argument).collect();
    Container {
        is_init,
        image: spec.get(&["image"]).and_then(word),
        has_command: !command.is_empty(),
        env: spec.items(&["env"]).iter().filter_map(|variable| word(variable.get(&["name"])?)).collect(),
        spec: Some(spec.clone()),
        ..Container::running(
            spec.text(&["name"]).unwrap_or_default(),
            spec.at.clone(),
            &words,
            Environment::from_container(spec),
        )
    }
}

fn argument<P: Clone>(node: &Node<P>) -> Option<Argument<P>> {
    let Content::Scalar(scalar) = &node.content else { return None };
    Some(Argument { text: Partial::written(&scalar.text), at: node.at.clone(), lines: scalar.lines.clone() })
}

fn word<P: Clone>(node: &Node<P>) -> Option<Word<P>> {
    Some(Word::new(node.as_str()?, node.at.clone()))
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
    exec wait$(SUFFIX)
    --for=db
  env: [{name: SUFFIX}]
"));
        assert_eq!((found[0].is_init, words(&found[0])), (true, vec![("wait", 11), ("--for=db", 12)]));
        assert_eq!(words(&found[1]), [("/bin/app", 5), ("-c", 3), ("2", 3)]);
        assert_eq!(found[1].env, [Word::new("IP", 6)]);
    }
}
