//! A container's or a probe's flag names a file that no mount provides, or that the mounted Secret has no key for.
//!
//! The process cannot read its certificate or kubeconfig, and exits. Where nothing is mounted, and nothing shows that
//! the flag's file has to be supplied, the process may write it or find it in its image, so this is a note.
//!
//! Bad: `--tls-cert-file=/etc/pki/ca.crt`, where the Secret at `/etc/pki` has only `server-ca.crt`.
//!
//! Good: a mount above the path, a volume of that name, and a key of the file's name.

use itertools::Itertools;

use super::context::route::{LongFlag, Program, long_flags, setting_of};
use super::{Context, Finding, Rule, Severity};
use crate::manifest::{Node, Word, mount_of, volume_of};
use crate::model::install::{Install, Method, unread_entry};
use crate::model::process::argument::has_placeholder;
use crate::source::Citation;
use crate::wording::and_list;

const UNMOUNTED: &str = "nothing is mounted there";

/// Flags whose files Kubernetes' libraries are documented to read.
const LIBRARY_INPUTS: [&str; 9] = [
    "kubeconfig",
    "authentication-kubeconfig",
    "authorization-kubeconfig",
    "tls-cert-file",
    "tls-private-key-file",
    "client-ca-file",
    "etcd-cafile",
    "etcd-certfile",
    "etcd-keyfile",
];

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for route in &context.routes {
        // A Job's script makes files of its own.
        for program in route.programs.iter().filter(|program| program.workload.kind() != Some("Job")) {
            let probed = probe_words(program.spec());
            let given = program.arguments().chain(long_flags(&probed)).filter(may_name_a_file).collect_vec();
            // A setting may change the Secret and leave the workload as it is.
            let has_it =
                |install: &&Install| install.objects().any(|object| std::ptr::eq(&object.node, program.workload));
            for install in
                context.installs.all.iter().filter(|install| install.method == program.install.method).filter(has_it)
            {
                let faults = given
                    .iter()
                    .filter_map(|given| Some((fault(context, &route.name, program, install, given.value)?, given)));
                for (why, same) in faults.into_group_map() {
                    let is_sure =
                        why != UNMOUNTED || same.iter().any(|given| is_supplied(context, program, given.flag));
                    let severity = if is_sure { Severity::Warning } else { Severity::Note };

                    let flags = and_list(same.iter().map(|given| format!("`--{}={}`", given.flag, given.value)));
                    let (binary, setting) = (&program.binary.text, setting_of(install));
                    let message = format!(
                        "in {}{setting}, {binary} is given {flags}, but {why}. Mount the file, or correct the path",
                        route.name
                    );
                    let finding = Finding::new(severity, Rule::UnmountedFile, same[0].at.clone(), message);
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

/// Rules out logs, folders and the like, which are written and need no mount.
fn may_name_a_file(given: &LongFlag) -> bool {
    let may_be_input = ["file", "config", "cert", "key"].iter().any(|ending| given.flag.ends_with(ending));
    may_be_input
        && !given.flag.split('-').contains(&"log")
        && given.value.starts_with('/')
        && !has_placeholder(given.value)
}

/// Whether a flag's file has to be supplied: a library reads it, or some method takes it from a Secret or ConfigMap.
fn is_supplied(context: &Context, program: &Program, flag: &str) -> bool {
    let is_from_object = |other: &Program, path: &str| {
        let volume = mount_of(path, other.spec()).and_then(|(mount, _)| volume_of(mount, other.pod));
        volume.is_some_and(|volume| ["secret", "configMap", "projected"].iter().any(|key| volume.field(key).is_some()))
    };
    let programs = context.routes.iter().flat_map(|route| &route.programs);
    let mut same = programs.filter(|other| other.binary.text == program.binary.text);

    LIBRARY_INPUTS.contains(&flag)
        || same.any(|other| other.arguments().any(|given| given.flag == flag && is_from_object(other, given.value)))
}

fn fault(context: &Context, route: &str, program: &Program, install: &Install, path: &str) -> Option<String> {
    let (spec, pod, path) = (program.spec(), program.pod, path.replace("//", "/"));
    let may_call_absent = |owner: &Node<Citation>, list, key| {
        let in_item = owner.items(&[list]).iter().find_map(|item| unread_entry(item, key));
        context.may_call_absent(Rule::UnmountedFile, route, in_item.or_else(|| program.unread(&[list])))
    };

    let Some((mount, within)) = mount_of(&path, spec) else {
        return may_call_absent(spec, "volumeMounts", "mountPath").then(|| UNMOUNTED.to_owned());
    };
    let Some(volume) = volume_of(mount, pod) else {
        let name = mount.text(&["name"]).filter(|name| !has_placeholder(name))?;
        return may_call_absent(pod, "volumes", "name").then(|| format!("the pod has no volume `{name}`"));
    };

    let (source, file) = (volume.get(&["secret"])?, mount.text(&["subPath"]).unwrap_or(within));
    let name =
        source.text(&["secretName"]).filter(|name| !has_placeholder(name) && source.get(&["items"]).is_none())?;
    // Go code fills its Secrets in ways that are not followed.
    let is_written_out = matches!(install.method, Method::Manifests(_) | Method::Helm(_));
    let secrets = install
        .objects_of("Secret")
        .map(|object| &object.node)
        .filter(|secret| secret.name() == Some(name))
        .collect_vec();
    let keys = secrets
        .iter()
        .flat_map(|secret| secret.fields(&["data"]).chain(secret.fields(&["stringData"])))
        .map(|(key, _)| key)
        .collect_vec();
    let lacks_it = is_written_out && !keys.is_empty() && !keys.iter().any(|key| *key == file || has_placeholder(key));
    let unread = || {
        secrets.iter().find_map(|secret| {
            install.unread_within(secret, &secret.field("data").or(secret.field("stringData"))?.key_at)
        })
    };
    (lacks_it && context.may_call_absent(Rule::UnmountedFile, route, unread()))
        .then(|| format!("the Secret `{name}` has no such key"))
}
