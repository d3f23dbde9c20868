//! Every rule that a finding can name, with its manual and the commands that report it.

use std::cmp::Ordering;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Finding, RuleContext};
use crate::wording::and_list;

/// A command that has findings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reporter {
    Check,
    Impact,
    Verify,
    Deployments,
    Rbac,
    Locate,
    Cite,
}

struct Definition {
    name: &'static str,
    reporters: &'static [Reporter],
    manual: Manual,
    /// `None` for a rule that needs more than a checkout, such as a change or a log.
    check: Option<fn(&RuleContext) -> Vec<Finding>>,
}

/// Four paragraphs: what, why, bad and good.
enum Manual {
    /// The source of a rule's file, whose opening comment it is.
    OpeningComment(&'static str),
    Lines(&'static [&'static str]),
}

macro_rules! registry {
    (
        checked { $($checked:ident $checked_name:literal in $module:ident $(, also [$($also:ident),+])?;)* }
        others { $($(#[doc = $line:literal])+ $other:ident $other_name:literal by [$($reporter:ident),+];)* }
    ) => {
        /// In JSON and `.karmap.toml` a rule is its name, and rules are sorted by that.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($checked,)*
            $($(#[doc = $line])+ $other,)*
        }

        impl Rule {
            /// In the order of the reference.
            pub const ALL: &[Self] = &[$(Self::$checked,)* $(Self::$other,)*];

            fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$checked => &Definition {
                        name: $checked_name,
                        reporters: &[Reporter::Check, Reporter::Impact, $($(Reporter::$also),+)?],
                        manual: Manual::OpeningComment(include_str!(concat!(stringify!($module), ".rs"))),
                        check: Some(super::$module::check),
                    },)*
                    $(Self::$other => &Definition {
                        name: $other_name,
                        reporters: &[$(Reporter::$reporter),+],
                        manual: Manual::Lines(&[$($line),+]),
                        check: None,
                    },)*
                }
            }
        }
    };
}

registry! {
    // What `check` finds in a checkout, and `impact` in a change. Each has a file, with its manual and its `check`.
    checked {
        ObjectDrift "object-drift" in object_drift;
        BranchDrift "branch-drift" in branch_drift;
        RoleDrift "role-drift" in role_drift;
        FlagDrift "flag-drift" in flag_drift;
        ListDrift "list-drift" in list_drift;
        PodDrift "pod-drift" in pod_drift;
        UnlistedCrd "unlisted-crd" in unlisted_crd;
        CrdDrift "crd-drift" in crd_drift;
        StaleGeneratedApi "stale-generated-api" in stale_generated_api;
        UnconfiguredWebhook "unconfigured-webhook" in unconfigured_webhook;
        MisdirectedWebhook "misdirected-webhook" in misdirected_webhook;
        WebhookDrift "webhook-drift" in webhook_drift;
        UnknownResource "unknown-resource" in unknown_resource;
        UnknownFlag "unknown-flag" in unknown_flag, also [Verify, Deployments];
        DeprecatedFlag "deprecated-flag" in deprecated_flag, also [Verify, Deployments];
        UnknownGate "unknown-gate" in unknown_gate, also [Verify, Deployments];
        UnregisteredGate "unregistered-gate" in unregistered_gate, also [Verify];
        UnknownController "unknown-controller" in unknown_controller, also [Verify, Deployments];
        UnknownPlugin "unknown-plugin" in unknown_plugin, also [Verify, Deployments];
        UnknownDisabledController "unknown-disabled-controller" in unknown_disabled_controller;
        BadArgument "bad-argument" in bad_argument, also [Verify, Deployments];
        RejectedValue "rejected-value" in rejected_value, also [Verify, Deployments];
        IneffectiveEntry "ineffective-entry" in ineffective_entry, also [Verify, Deployments];
        NothingEnabled "nothing-enabled" in nothing_enabled, also [Verify, Deployments];
        UnreadFlag "unread-flag" in unread_flag;
        UnsetField "unset-field" in unset_field;
        UncalledOptionMethod "uncalled-option-method" in uncalled_option_method;
        GateDrift "gate-drift" in gate_drift;
        MissingPermission "missing-permission" in missing_permission, also [Rbac];
        StaleRole "stale-role" in stale_role;
        UnusedMarker "unused-marker" in unused_marker;
        UnreadValue "unread-value" in unread_value, also [Verify];
        UndefinedValue "undefined-value" in undefined_value;
        UnmountedFile "unmounted-file" in unmounted_file, also [Verify, Deployments];
        MissingAccount "missing-account" in missing_account;
        MissingSecret "missing-secret" in missing_secret;
        ProbePort "probe-port" in probe_port, also [Verify, Deployments];
        ContainerPort "container-port" in container_port, also [Verify, Deployments];
        UndeclaredVariable "undeclared-variable" in undeclared_variable, also [Verify, Deployments];
        ReplicasWithoutElection "replicas-without-election" in replicas_without_election, also [Verify, Deployments];
        NilWhenDisabled "nil-when-disabled" in nil_when_disabled;
        UnregisteredMetric "unregistered-metric" in unregistered_metric;
        MetricLabels "metric-labels" in metric_labels;
        MissingIndex "missing-index" in missing_index;
        StuckFinalizer "stuck-finalizer" in stuck_finalizer;
        SharedFieldOverwritten "shared-field-overwritten" in shared_field_overwritten;
        FieldNotCarried "field-not-carried" in field_not_carried;
        DroppedEvent "dropped-event" in dropped_event;
        UnlockedListPatch "unlocked-list-patch" in unlocked_list_patch;
        UnhandledTombstone "unhandled-tombstone" in unhandled_tombstone;
        CacheMutated "cache-mutated" in cache_mutated;
        UncheckedOptional "unchecked-optional" in unchecked_optional;
        TwinDrift "twin-drift" in twin_drift;
        DuplicateControllerName "duplicate-controller-name" in duplicate_controller_name;
        StaleFlagDocs "stale-flag-docs" in stale_flag_docs;
    }

    // What a command finds in its own input.
    others {
        /// A suppression in `.karmap.toml` matches no finding of `check`.
        ///
        /// It would hide the fault if that came back. A suppression of a rule that only `impact` reports is never
        /// called unused.
        ///
        /// Bad: a `[[suppress]]` table for a fault that was repaired.
        ///
        /// Good: the table removed along with the fault.
        UnusedSuppression "unused-suppression" by [Check];

        /// The roles that were given with `--role` do not allow a call that the component can make.
        ///
        /// The API server would refuse it. A call that is needed only in some cases is a note.
        ///
        /// Bad: a Role for one namespace, and a manager whose cache lists the whole cluster.
        ///
        /// Good: a cache that is limited to that namespace, or a ClusterRole.
        RefusedCall "refused-call" by [Rbac];

        /// A change for OpenSearch touches code that uses Kubernetes' authentication, authorization or impersonation.
        ///
        /// That code decides who may use Search, whichever backend stores the objects.
        ///
        /// Bad: a password for OpenSearch that is passed through the server's authentication options.
        ///
        /// Good: the credentials kept within the backend's own client.
        SearchAccess "search-access" by [Impact];

        /// A change for OpenSearch touches the proxy, or joins the cache to it.
        ///
        /// The proxy has a cache of its own, and does not use the backends.
        ///
        /// Bad: a proxy plugin that is edited along with the OpenSearch backend.
        ///
        /// Good: the change to the proxy made and reviewed by itself.
        SearchProxy "search-proxy" by [Impact];

        /// A change for OpenSearch touches a function of the cache or the backends that is not that backend's alone.
        ///
        /// Installs without OpenSearch run that function too.
        ///
        /// Bad: a retry for OpenSearch in the function that adds any backend.
        ///
        /// Good: the retry in a method of the OpenSearch backend.
        SearchDefaultStore "search-default-store" by [Impact];

        /// A log, a binary or an image comes from another build than the revision that is read.
        ///
        /// The answer may then be about code that is not deployed. For a file, line, message, stack frame or reconciler
        /// that the revision lacks, the finding names the releases that do fit.
        ///
        /// Bad: `--rev v1.12.0` with a log whose version line names the commit of v1.13.0.
        ///
        /// Good: the revision of the build. `verify` finds it in the evidence when `--rev` is left out.
        BuildMismatch "build-mismatch" by [Verify, Locate];

        /// A log shows a controller in another state than the arguments give it.
        ///
        /// The process was probably started with other arguments than those supplied.
        ///
        /// Bad: `--controllers=*,-beacon`, with a log in which `beacon` starts.
        ///
        /// Good: the manifest and the log of the same pod.
        LogMismatch "log-mismatch" by [Verify];

        /// A log shows the process exiting, or a controller failing to start, which ends the process.
        ///
        /// None of its controllers runs, whatever the arguments enable.
        ///
        /// Bad: a log that ends with `"command failed"`.
        ///
        /// Good: a log in which each controller is started, skipped or disabled, and the process goes on.
        FailedStart "failed-start" by [Verify];

        /// A log is cut off at either end, and shows no exit.
        ///
        /// The controllers that it does not mention cannot be compared with the prediction.
        ///
        /// Bad: the output of `kubectl logs --tail=50`.
        ///
        /// Good: the log from its first line to the end of startup.
        IncompleteLog "incomplete-log" by [Verify];

        /// A text cites a file by an absolute or temporary path.
        ///
        /// The path means nothing on a reader's machine. `--fix` cuts it to the part that exists.
        ///
        /// Bad: `/tmp/work/pkg/a.go:3`.
        ///
        /// Good: `pkg/a.go:3`.
        AbsolutePath "absolute-path" by [Cite];

        /// A text cites a file by a path that starts with `./` or `../`.
        ///
        /// The reader does not know which folder it starts from. `--fix` cuts it to the part that exists.
        ///
        /// Bad: `../pkg/a.go:3`.
        ///
        /// Good: `pkg/a.go:3`.
        DottedPath "dotted-path" by [Cite];

        /// A text cites source code by a link.
        ///
        /// The link breaks, or shows another revision, where the text is read. `--fix` writes the label, then the
        /// citation.
        ///
        /// Bad: a Markdown link to `pkg/a.go#L3`.
        ///
        /// Good: `pkg/a.go:3`.
        SourceLink "source-link" by [Cite];

        /// A citation has a backslash, or `#L` before its line.
        ///
        /// Editors and terminals open `path:line`, which `--fix` writes.
        ///
        /// Bad: `pkg/a.go#L3`.
        ///
        /// Good: `pkg/a.go:3`.
        CitationForm "citation-form" by [Cite];

        /// A text cites a file that the revision does not have.
        ///
        /// The claim cannot be checked. `--fix` completes the path if exactly one ends so.
        ///
        /// Bad: `pkg/gone.go`, after the file was moved.
        ///
        /// Good: the path that the file has in this revision.
        MissingPath "missing-path" by [Cite];

        /// A text cites a line that its file does not have.
        ///
        /// The citation is made up, or is from another revision.
        ///
        /// Bad: `pkg/a.go:9000` for a file of 90 lines.
        ///
        /// Good: the line as it is in this revision.
        LineOutOfRange "line-out-of-range" by [Cite];

        /// A text cites a file by its name alone, as logs do.
        ///
        /// Many files may have that name. `--fix` completes it if exactly one does.
        ///
        /// Bad: `a.go:3`.
        ///
        /// Good: `pkg/a.go:3`.
        BareFileName "bare-file-name" by [Cite];

        /// A text cites lines that are blank or only comments.
        ///
        /// They support no claim about what the code does, and often show that the code has moved.
        ///
        /// Bad: the line of the comment above a function.
        ///
        /// Good: the line of the function.
        EmptyLine "empty-line" by [Cite];
    }
}

impl Rule {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn reporters(self) -> &'static [Reporter] {
        self.definition().reporters
    }

    pub fn is_reported_by(self, command: Reporter) -> bool {
        self.reporters().contains(&command)
    }

    /// The commands that report it, as in "`check` and `impact`".
    pub fn reporter_list(self) -> String {
        and_list(self.reporters().iter().map(|command| format!("`{}`", command.name())))
    }

    /// The paragraphs of its manual: what, why, bad and good.
    pub fn manual(self) -> Vec<String> {
        let lines = match self.definition().manual {
            Manual::OpeningComment(source) => source.lines().map_while(|line| line.strip_prefix("//!")).collect_vec(),
            Manual::Lines(lines) => lines.to_vec(),
        };

        let paragraphs = lines.split(|line| line.trim().is_empty());
        paragraphs.map(|paragraph| paragraph.iter().map(|line| line.trim()).join(" ")).collect()
    }

    /// What it finds in a whole checkout.
    pub(super) fn check(self, context: &RuleContext) -> Vec<Finding> {
        self.definition().check.map(|check| check(context)).unwrap_or_default()
    }
}

impl Reporter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Impact => "impact",
            Self::Verify => "verify",
            Self::Deployments => "deployments",
            Self::Rbac => "rbac",
            Self::Locate => "locate",
            Self::Cite => "cite",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Ord for Rule {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Rule {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("no rule is named `{name}`")))
    }
}
