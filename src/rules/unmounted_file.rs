//! A container's or a probe's flag names a file that no mount provides, or that the mounted Secret has no key for.
//!
//! The process cannot read its certificate or kubeconfig, and exits. Where nothing is mounted, and nothing shows that
//! the flag's file has to be supplied, the process may write it or find it in its image, so this is a note.
//!
//! Bad: `--tls-cert-file=/etc/pki/ca.crt`, where the Secret at `/etc/pki` has only `server-ca.crt`.
//!
//! Good: a mount above the path, a volume of that name, and a key of the file's name.

use std::fmt;

use itertools::Itertools;

use super::context::launch::breach;
use super::context::route::{InstalledProgram, LongFlag, Route, long_flags, setting_of};
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::manifest::{Node, Word, mount_of, volume_of};
use crate::model::install::{Install, unread_entry};
use crate::model::process::argument::has_placeholder;
use crate::model::process::contract::{FileSource, Kubeconfig, ProbeKind};
use crate::source::Citation;
use crate::wording::and_list;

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

#[derive(PartialEq, Eq, Hash)]
enum Lack {
    Mount,
    /// With the name that the mount gives.
    Volume(String),
    /// With the name of the Secret.
    Key(String),
}

impl fmt::Display for Lack {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mount => formatter.write_str("nothing is mounted there"),
            Self::Volume(name) => write!(formatter, "the pod has no volume `{name}`"),
            Self::Key(secret) => write!(formatter, "the Secret `{secret}` has no such key"),
        }
    }
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for route in &context.routes {
        // A Job's script makes files of its own.
        for program in route.programs.iter().filter(|program| program.workload.kind() != Some("Job")) {
            found.extend(in_program(context, route, program));
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}

/// With one manifest and none of its Secrets, only the kubeconfigs are checked, and only for a volume.
pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let Some(contract) = &launch.contract else { return Vec::new() };

    let mut found = Vec::new();
    for Kubeconfig { index, flag, path, source } in &contract.kubeconfigs {
        if *source == Some(FileSource::NoVolume) && !has_placeholder(path) {
            let definition = launch.process.given.iter().find(|given| given.index == *index).map(|given| &given.at);
            let message = format!("no volume is mounted at or above `{path}`, which {flag} names");
            found.push(breach(launch, Rule::UnmountedFile, &contract.argument_lines[*index], definition, &message));
        }
    }
    found
}

fn in_program(context: &RuleContext, route: &Route, program: &InstalledProgram) -> Vec<Finding> {
    let probed = probe_words(program.spec());
    let files = program.arguments().chain(long_flags(&probed)).filter(may_name_a_file).collect_vec();

    // A setting may change the Secret and leave the workload as it is.
    let installs = context.installs.all.iter().filter(|install| {
        install.method == program.install.method
            && install.objects().any(|object| std::ptr::eq(&object.node, program.workload))
    });

    let mut found = Vec::new();
    for install in installs {
        let lacks =
            files.iter().filter_map(|given| Some((lack(context, route, program, install, given.value)?, given)));
        for (lack, same) in lacks.into_group_map() {
            found.push(finding(context, route, program, install, &lack, &same));
        }
    }
    found
}

fn finding(
    context: &RuleContext,
    route: &Route,
    program: &InstalledProgram,
    install: &Install,
    lack: &Lack,
    flags: &[&LongFlag],
) -> Finding {
    let is_sure = *lack != Lack::Mount || flags.iter().any(|given| is_supplied(context, program, given.flag));
    let severity = if is_sure { Severity::Warning } else { Severity::Note };

    let quoted = and_list(flags.iter().map(|given| format!("`--{}={}`", given.flag, given.value)));
    let (route, binary, setting) = (&route.name, &program.binary.text, setting_of(install));
    let message =
        format!("in {route}{setting}, {binary} is given {quoted}, but {lack}. Mount the file, or correct the path");

    Finding::new(severity, Rule::UnmountedFile, flags[0].at.clone(), message)
        .related_all(flags.iter().map(|given| (given.flag, given.at.clone())))
        .faults(flags.iter().map(|given| format!("{route} {binary} {} {lack}", given.value)))
}

fn probe_words(container: &Node<Citation>) -> Vec<Word<Citation>> {
    let items = ProbeKind::ALL.into_iter().flat_map(|kind| container.items(&[kind.key(), "exec", "command"]));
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
fn is_supplied(context: &RuleContext, program: &InstalledProgram, flag: &str) -> bool {
    if LIBRARY_INPUTS.contains(&flag) {
        return true;
    }

    let programs = context.routes.iter().flat_map(|route| &route.programs);
    let mut same = programs.filter(|other| other.binary.text == program.binary.text);
    same.any(|other| other.arguments().any(|given| given.flag == flag && is_from_object(other, given.value)))
}

fn is_from_object(program: &InstalledProgram, path: &str) -> bool {
    let volume = mount_of(path, program.spec()).and_then(|(mount, _)| volume_of(mount, program.pod));
    volume.is_some_and(|volume| ["secret", "configMap", "projected"].iter().any(|key| volume.field(key).is_some()))
}

/// What `path` lacks, unless a part of the manifest that is not known may give it.
fn lack(
    context: &RuleContext,
    route: &Route,
    program: &InstalledProgram,
    install: &Install,
    path: &str,
) -> Option<Lack> {
    let (lack, unread) = apparent_lack(program, install, &path.replace("//", "/"))?;
    context.may_call_absent(Rule::UnmountedFile, &route.name, unread).then_some(lack)
}

/// With a place that may give what it lacks.
fn apparent_lack<'p>(
    program: &'p InstalledProgram,
    install: &'p Install,
    path: &str,
) -> Option<(Lack, Option<&'p Citation>)> {
    let (spec, pod) = (program.spec(), program.pod);
    let Some((mount, within)) = mount_of(path, spec) else {
        return Some((Lack::Mount, unread_in_list(program, spec, "volumeMounts", "mountPath")));
    };
    let Some(volume) = volume_of(mount, pod) else {
        let name = mount.text(&["name"]).filter(|name| !has_placeholder(name))?;
        return Some((Lack::Volume(name.to_owned()), unread_in_list(program, pod, "volumes", "name")));
    };

    let source = volume.get(&["secret"]).filter(|source| source.get(&["items"]).is_none())?;
    let secret = source.text(&["secretName"]).filter(|name| !has_placeholder(name))?;
    lack_in_secret(install, secret, mount.text(&["subPath"]).unwrap_or(within))
}

/// A place that may add to `list`, or give one of its items another `key`.
fn unread_in_list<'p>(
    program: &'p InstalledProgram,
    owner: &'p Node<Citation>,
    list: &str,
    key: &str,
) -> Option<&'p Citation> {
    owner.items(&[list]).iter().find_map(|item| unread_entry(item, key)).or_else(|| program.unread(&[list]))
}

fn lack_in_secret<'i>(install: &'i Install, name: &str, file: &str) -> Option<(Lack, Option<&'i Citation>)> {
    // Go code fills its Secrets in ways that are not followed.
    if install.method.is_code() {
        return None;
    }

    let all = install.objects_of("Secret").map(|object| &object.node);
    let secrets = all.filter(|secret| secret.name() == Some(name)).collect_vec();
    let entries = secrets.iter().flat_map(|secret| secret.fields(&["data"]).chain(secret.fields(&["stringData"])));
    let keys = entries.map(|(key, _)| key).collect_vec();
    if keys.is_empty() || keys.iter().any(|key| *key == file || has_placeholder(key)) {
        return None;
    }

    let unread = secrets
        .iter()
        .find_map(|secret| install.unread_within(secret, &secret.field("data").or(secret.field("stringData"))?.key_at));
    Some((Lack::Key(name.to_owned()), unread))
}
