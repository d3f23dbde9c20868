//! Credentials, environment, privileges and resources.

use itertools::Itertools;

use super::{Place, Reader, Topic};
use crate::manifest::{Node, Unexpanded, mount_of, pod_spec, volume_of};
use crate::model::process::argument::{CommandLine, has_placeholder};
use crate::rules::Rule;

impl<P: Clone + PartialEq + Into<Place>> Reader<'_, '_, P> {
    pub(super) fn kubeconfigs(&mut self) {
        let subject = self.subject;
        // Read from the words, since the flag is often a library's, and that library may not be in `vendor/`.
        let mentions = CommandLine::without_table(subject.arguments).mentions.into_iter();
        let given = mentions
            .filter(|mention| mention.flag.ends_with("kubeconfig") && mention.value_index.is_some())
            .map(|mention| (mention.written, mention.value, &subject.arguments[mention.index].at));
        let given = given.unique_by(|(_, path, _)| *path).collect_vec();
        if given.is_empty() {
            self.state(Topic::Kubeconfig, None, "none; it uses the pod's account");
        }
        for (flag, path, at) in given {
            let mounted = subject.container.spec.as_ref().zip(subject.workload.and_then(pod_spec));
            let source = mounted.filter(|_| path.starts_with('/')).map(|(spec, pod)| source_of(path, spec, pod));
            let origin = source.as_ref().map(|source| format!(", from {}", source.as_deref().unwrap_or("no volume")));
            self.state(Topic::Kubeconfig, Some(at), format!("`{flag}={path}`{}", origin.unwrap_or_default()));
            if source == Some(None) && !has_placeholder(path) {
                let message = format!("no volume is mounted at or above `{path}`, which {flag} names");
                self.warn(Rule::UnmountedFile, at, Some(flag.trim_start_matches('-')), message);
            }
        }
    }

    pub(super) fn account(&mut self, pod: &Node<P>) {
        match pod.get(&["automountServiceAccountToken"]).filter(|mounts| mounts.as_bool() == Some(false)) {
            Some(refusal) => self.state(Topic::Account, Some(&refusal.at), "no token is mounted"),
            None => {
                let (key, name) = (pod.field("serviceAccountName"), pod.text(&["serviceAccountName"]));
                let value = format!("ServiceAccount `{}`", name.unwrap_or("default"));
                self.state(Topic::Account, key.map(|field| &field.key_at), value);
            }
        }
    }

    pub(super) fn environment(&mut self) {
        let container = self.subject.container;
        let names = container.env.iter().map(|name| format!("`{}`", name.text)).join(", ");
        self.state(Topic::Environment, container.env.first().map(|name| &name.at), or_else(names, "none"));

        let arguments = self.subject.arguments;
        for (word, reference) in container.unexpanded.iter().filter(|(word, _)| arguments.contains(word)) {
            let why = match reference {
                Unexpanded::Undeclared(name) if container.env.iter().any(|declared| declared.text == *name) => {
                    format!("uses `$({name})` through a variable that `env` declares before `{name}`")
                }
                Unexpanded::Undeclared(name) => format!("uses `$({name})`, which `env` does not declare"),
                Unexpanded::ForShell(name) => {
                    format!(
                        "uses `{name}` in a form that no shell expands here, and Kubernetes expands only `$({name})`"
                    )
                }
            };
            self.warn(
                Rule::UndeclaredVariable,
                &word.at,
                None,
                format!("`{}` {why}, so it is passed as written", word.text),
            );
        }
    }

    pub(super) fn security(&mut self, spec: &Node<P>, pod: &Node<P>) {
        // A container's setting wins over its pod's.
        let setting =
            |path: &[&str]| [spec, pod].into_iter().find_map(|owner| owner.get(&["securityContext"])?.get(path));
        let (user, refuses_root) = (setting(&["runAsUser"]), setting(&["runAsNonRoot"]));
        let (at, value) = match (user, refuses_root.filter(|node| node.as_bool() == Some(true))) {
            (Some(user), _) if user.as_integer() == Some(0) => (Some(user), "root".to_owned()),
            (Some(user), _) => (Some(user), format!("user {}", user.as_str().unwrap_or_default())),
            (None, Some(promise)) => (Some(promise), "not root".to_owned()),
            (None, None) => (None, "the image decides; root is not ruled out".to_owned()),
        };
        self.state(Topic::User, at.map(|node| &node.at), value);

        let own = [
            "privileged",
            "allowPrivilegeEscalation",
            "readOnlyRootFilesystem",
            "capabilities.add",
            "capabilities.drop",
            "seccompProfile.type",
        ];
        let own = own.map(|name| (name, setting(&name.split('.').collect_vec())));
        let shared = ["hostNetwork", "hostPID", "hostIPC"].map(|name| (name, pod.get(&[name])));
        let set = own.into_iter().chain(shared).filter_map(|(name, node)| Some((name, node?))).collect_vec();
        let value = set.iter().map(|(name, node)| format!("{name}={}", listed(node))).join(", ");
        self.state(Topic::Privileges, set.first().map(|(_, node)| &node.at), or_else(value, "not restricted"));
    }

    pub(super) fn resources(&mut self, spec: &Node<P>) {
        let amounts = |kind: &str| {
            let all = spec
                .fields(&["resources", kind])
                .map(|(name, field)| format!("{name}={}", listed(&field.value)))
                .join(" ");
            if all.is_empty() { format!("no {kind}") } else { format!("{kind} {all}") }
        };
        let at = spec.field("resources").map(|field| &field.key_at);
        self.state(Topic::Resources, at, format!("{}, {}", amounts("limits"), amounts("requests")));
    }
}

/// The volume behind the innermost mount that holds `path`.
fn source_of<P>(path: &str, spec: &Node<P>, pod: &Node<P>) -> Option<String> {
    let volume = volume_of(mount_of(path, spec)?.0, pod)?;
    let name = volume.text(&["name"])?;
    Some(
        volume
            .text(&["secret", "secretName"])
            .map_or(format!("volume `{name}`"), |secret| format!("Secret `{secret}`")),
    )
}

fn listed<P>(node: &Node<P>) -> String {
    node.as_str().into_iter().chain(node.items(&[]).iter().filter_map(Node::as_str)).join("+")
}

fn or_else(text: String, fallback: &str) -> String {
    if text.is_empty() { fallback.to_owned() } else { text }
}
