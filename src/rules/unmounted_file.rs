//! A container's or a probe's flag names a file that no mount provides, or that the mounted Secret has no key for.
//!
//! The process cannot read its certificate or kubeconfig, and exits.
//!
//! Bad: `--tls-cert-file=/etc/pki/ca.crt`, where the Secret at `/etc/pki` has only `server-ca.crt`.
//!
//! Good: a mount above the path, a volume of that name, and a key of the file's name.

use itertools::Itertools;

use super::Facts;
use super::facts::route::{Argument, Program, arguments};
use crate::answer::wording::and_list;
use crate::answer::{Finding, Severity};
use crate::manifest::{Node, Word, mount_of, volume_of};
use crate::model::argument::has_placeholder;
use crate::model::install::{Install, Method};
use crate::source::Citation;

pub const NAME: &str = "unmounted-file";

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    for route in &facts.routes {
        // A Job's script makes files of its own.
        for program in route.programs.iter().filter(|program| program.workload.kind() != Some("Job")) {
            let probed = probe_words(program.spec());
            let given = program.arguments().chain(arguments(&probed)).filter(names_a_file).collect_vec();
            // A setting may change the Secret and leave the workload as it is.
            let has_it =
                |install: &&Install| install.objects().any(|object| std::ptr::eq(&object.node, program.workload));
            for install in
                facts.installs.all.iter().filter(|install| install.method == program.install.method).filter(has_it)
            {
                let faults = given.iter().filter_map(|given| Some((fault(program, install, given.value)?, given)));
                for (why, same) in faults.into_group_map() {
                    let flags = and_list(same.iter().map(|given| format!("`--{}={}`", given.flag, given.value)));
                    let (binary, setting) = (&program.binary.text, super::facts::route::setting_of(install));
                    let message = format!(
                        "in {}{setting}, {binary} is given {flags}, but {why}. Mount the file, or correct the path",
                        route.name
                    );
                    let finding = Finding::new(Severity::Warning, NAME, same[0].at.clone(), message);
                    let faults = same.iter().map(|given| format!("{} {binary} {} {why}", route.name, given.value));
                    found.push(
                        finding.related_all(same.iter().map(|given| (given.flag, given.at.clone()))).faults(faults),
                    );
                }
            }
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}

fn probe_words(container: &Node<Citation>) -> Vec<Word<Citation>> {
    let probes = ["livenessProbe", "readinessProbe", "startupProbe"].into_iter();
    let items = probes.flat_map(|probe| container.items(&[probe, "exec", "command"]));
    let words =
        items.flat_map(|item| item.as_str().unwrap_or_default().split_whitespace().map(move |word| (word, item)));
    words.map(|(word, item)| Word::new(word, item.at.clone())).collect()
}

/// Logs and folders are written, and need no mount.
fn names_a_file(given: &Argument) -> bool {
    let is_input = ["file", "config", "cert", "key"].iter().any(|ending| given.flag.ends_with(ending));
    is_input && !given.flag.contains("log") && given.value.starts_with('/') && !has_placeholder(given.value)
}

fn fault(program: &Program, install: &Install, path: &str) -> Option<String> {
    let (spec, pod, path) = (program.spec(), program.pod, path.replace("//", "/"));
    let is_known = |owner: &Node<Citation>, list, key| {
        owner.text(&[list]).is_none()
            && owner.items(&[list]).iter().all(|item| item.text(&[key]).is_some_and(|text| !has_placeholder(text)))
    };
    let Some((mount, within)) = mount_of(&path, spec) else {
        return is_known(spec, "volumeMounts", "mountPath").then(|| "nothing is mounted there".to_owned());
    };
    let Some(volume) = volume_of(mount, pod) else {
        let name = mount.text(&["name"]).filter(|name| !has_placeholder(name) && is_known(pod, "volumes", "name"))?;
        return Some(format!("the pod has no volume `{name}`"));
    };
    let (source, file) = (volume.get(&["secret"])?, mount.text(&["subPath"]).unwrap_or(within));
    let name =
        source.text(&["secretName"]).filter(|name| !has_placeholder(name) && source.get(&["items"]).is_none())?;
    // Go code fills its Secrets in ways that are not followed.
    let is_written_out = matches!(install.method, Method::Manifests(_) | Method::Helm(_));
    let secrets = install.objects_of("Secret").map(|object| &object.node).filter(|secret| secret.name() == Some(name));
    let keys = secrets
        .flat_map(|secret| secret.fields(&["data"]).chain(secret.fields(&["stringData"])))
        .map(|(key, _)| key)
        .collect_vec();
    let lacks_it = is_written_out && !keys.is_empty() && !keys.iter().any(|key| *key == file || has_placeholder(key));
    lacks_it.then(|| format!("the Secret `{name}` has no such key"))
}
