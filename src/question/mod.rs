//! What can be asked, on the command line and through MCP alike. The doc comments here are the text of `--help` and of
//! the tools' schemas.

mod ask;
pub mod check;
pub mod explain;

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::history::HistoryKind;
use crate::supplied::Given;
pub use ask::target;

#[derive(Subcommand, Serialize)]
pub enum Question {
    /// List the registered controllers, and those that start outside the registry
    #[command(after_help = "Examples:\n  karmap controllers\n  karmap --rev v1.12.0 controllers --component agent")]
    Controllers {
        #[command(flatten)]
        only: Only,
    },

    /// List the flags that each binary accepts, as its --help would
    #[command(
        after_help = "Examples:\n  karmap flags --component scheduler\n  karmap --rev v1.12.0 flags --format json"
    )]
    Flags {
        #[command(flatten)]
        only: Only,
    },

    /// List the feature gates, with their defaults and stages
    #[command(after_help = "Examples:\n  karmap gates\n  karmap --rev v1.12.0 gates --component agent")]
    Gates {
        #[command(flatten)]
        only: Only,
    },

    /// Compare how each install method deploys each component
    #[command(after_help = "Examples:\n  karmap deployments\n  karmap deployments --component agent --format json")]
    Deployments {
        #[command(flatten)]
        only: Only,
    },

    /// Say what a build does with given arguments, or compare that with a manifest, a log or a binary
    #[command(
        after_help = "Examples:\n  karmap --rev v1.12.0 verify NAME\n  karmap verify -- '--controllers=*,-NAME'\n  karmap verify --manifest deployment.yaml --log startup.log\n  karmap --rev v1.12.0 verify --values values.yaml"
    )]
    Verify(VerifyOptions),

    /// Show which releases have a controller, flag or gate, and its default in each
    #[command(after_help = "Examples:\n  karmap history gate NAME\n  karmap history flag NAME --component agent")]
    History(HistoryOptions),

    /// List the API calls that can be made, and the rules that grant them
    #[command(
        after_help = "Examples:\n  karmap rbac --component agent\n  karmap rbac --controller NAME --emit-role > role.yaml\n  karmap rbac --role role.yaml"
    )]
    Rbac {
        #[command(flatten)]
        only: Only,
        /// Only the calls of this controller
        #[arg(long, value_name = "NAME")]
        controller: Option<String>,
        /// Print a ClusterRole that grants just these calls
        #[arg(long)]
        emit_role: bool,
        /// List the calls that these roles would refuse; - for standard input
        #[arg(long, value_name = "FILE", conflicts_with = "emit_role")]
        role: Option<Given>,
        /// The API server that those roles are on, for a component that calls several
        #[arg(long, value_name = "SERVER", requires = "role", value_parser = ["control-plane", "member", "host"])]
        server: Option<String>,
    },

    /// Show who reconciles, watches, creates, updates and deletes each kind
    #[command(after_help = "Examples:\n  karmap resources --format markdown\n  karmap resources Work --sync-mode pull")]
    Resources {
        /// Only this kind or resource, with its places
        kind: Option<String>,
        #[command(flatten)]
        only: Only,
        /// Only what serves clusters of this mode
        #[arg(long, value_name = "MODE", value_parser = ["push", "pull"], ignore_case = true)]
        sync_mode: Option<String>,
    },

    /// List the fields, labels, finalizers and conditions that each controller reads and writes
    #[command(
        after_help = "Examples:\n  karmap effects\n  karmap effects --controller NAME\n  karmap effects --kind KIND --format json"
    )]
    Effects(EffectsOptions),
    /// List the scheduler's plugins and those of Search's proxy
    #[command(after_help = "Examples:\n  karmap plugins\n  karmap --rev v1.12.0 plugins --component scheduler")]
    Plugins {
        #[command(flatten)]
        only: Only,
    },

    /// Find the line that emits a log line, event, metric or panic, and who reaches it
    #[command(
        after_help = "Examples:\n  karmap locate '0/6 clusters are available: 6 cluster(s) had untolerated taint'\n  karmap locate --log controller-manager.log"
    )]
    Locate(LocateOptions),

    /// Check the citations in a review, a design note or an agent's answer
    #[command(
        after_help = "Examples:\n  karmap cite review.md\n  karmap --rev v1.12.0 cite --fix review.md > mended.md"
    )]
    Cite(CiteOptions),

    /// Find where code, manifests and docs disagree
    Check(check::CheckOptions),

    /// Show what a change affects, and which tests to run
    #[command(
        after_help = "Examples:\n  karmap impact\n  karmap impact --base HEAD~1 --format markdown\n  karmap impact --diff fix.patch\n  karmap impact pkg/util/worker.go:115"
    )]
    Impact(ImpactOptions),

    /// Map what a change to one thing touches
    #[command(subcommand)]
    Trace(Trace),

    /// Explain a placement or a missing Search result, from objects that you supply
    #[command(subcommand)]
    Explain(explain::Explain),
}

#[derive(Subcommand, Serialize)]
pub enum Trace {
    /// Map a controller, from its registration to its tests
    #[command(
        after_help = "Examples:\n  karmap trace controller NAME\n  karmap trace controller NAME --all --format json"
    )]
    Controller {
        /// As `karmap controllers` lists it, or the name or type of one of its reconcilers
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Follow a flag from its binding to each use
    #[command(after_help = "Examples:\n  karmap trace flag NAME\n  karmap trace flag --NAME --component agent")]
    Flag {
        /// With or without its dashes
        #[arg(allow_hyphen_values = true)]
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Show who writes and reads a field of an API object, and all else that a change to it touches
    #[command(
        after_help = "Examples:\n  karmap trace field Cluster.spec.taints\n  karmap trace field ClusterSpec.Taints --component agent"
    )]
    Field {
        /// Kind.json.path, Type.GoField, or the PATH:LINE of its declaration
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Map one of Search's storage keys or boundaries, or show all the boundaries
    #[command(after_help = "Examples:\n  karmap trace search\n  karmap trace search proxying")]
    Search {
        /// A storage key, or one of storage, registry, cache, backends, proxy, options and deployment
        name: Option<String>,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Map the scheduler's pipeline, or one plugin
    #[command(after_help = "Examples:\n  karmap trace scheduler\n  karmap trace scheduler PLUGIN")]
    Scheduler {
        /// As `karmap plugins` lists it
        plugin: Option<String>,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Show where a feature gate is read, and what it turns on
    #[command(after_help = "Examples:\n  karmap trace gate NAME\n  karmap trace gate NAME --component scheduler")]
    Gate {
        /// As --feature-gates takes it
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Show who sets, removes and reads a label
    #[command(after_help = "Examples:\n  karmap trace label LABEL\n  karmap trace label LABEL=value")]
    Label(KeyOptions),

    /// Show who sets, removes and reads an annotation
    #[command(after_help = "Examples:\n  karmap trace annotation ANNOTATION")]
    Annotation(KeyOptions),

    /// Show who adds, removes and looks for a finalizer
    #[command(after_help = "Examples:\n  karmap trace finalizer FINALIZER")]
    Finalizer(KeyOptions),

    /// Show who sets, removes and reads a condition
    #[command(after_help = "Examples:\n  karmap trace condition CONDITION")]
    Condition(KeyOptions),

    /// Show who adds, removes and looks for a taint
    #[command(after_help = "Examples:\n  karmap trace taint TAINT")]
    Taint(KeyOptions),

    /// Map an admission webhook: its handler, its configuration in each install method, and its tests
    #[command(after_help = "Examples:\n  karmap trace webhook PATH\n  karmap trace webhook KIND --all")]
    Webhook {
        /// A served path or its URL, a kind, or the name that the API server's refusal gives
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },

    /// Show a metric's definition and labels, who writes it, and which binaries register it
    #[command(after_help = "Examples:\n  karmap trace metric METRIC\n  karmap trace metric METRIC --component agent")]
    Metric {
        /// Its name, or a line of an endpoint with labels and a value
        name: String,
        #[command(flatten)]
        scope: MapOptions,
    },
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct Only {
    /// Only this binary, by its full or short name (karmada-agent, agent)
    #[arg(long, value_name = "NAME")]
    component: Option<String>,
}

impl Only {
    pub fn name(&self) -> Option<&str> {
        self.component.as_deref()
    }
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct MapOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub only: Only,

    /// Add all else that it reaches, and cut nothing
    #[arg(long)]
    #[serde(default)]
    pub all: bool,
}

#[derive(Args, Serialize)]
pub struct KeyOptions {
    /// Its text, with or without a value, or its Go constant
    #[arg(allow_hyphen_values = true)]
    pub name: String,
    #[command(flatten)]
    pub scope: MapOptions,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct EffectsOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub only: Only,
    /// Only the effects of this controller, with their places
    #[arg(long, value_name = "NAME")]
    pub controller: Option<String>,
    /// Only the effects on this kind, with their places
    #[arg(long, value_name = "KIND")]
    pub kind: Option<String>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct VerifyOptions {
    /// Controllers to look for
    #[arg(value_name = "NAME")]
    #[serde(default)]
    pub names: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    pub only: Only,

    /// A workload as `kubectl get` or `describe` prints it, a container, a systemd unit, or the operator's Karmada
    /// resource; - for standard input
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<Given>,

    /// Helm values, with which the revision's chart is rendered; - for standard input
    #[arg(long, value_name = "FILE")]
    pub values: Option<Given>,

    /// A startup log, as text or JSON; - for standard input
    #[arg(long, value_name = "FILE")]
    pub log: Option<Given>,

    /// The component's executable, which is read and never run
    #[arg(long, value_name = "FILE")]
    #[serde(skip_deserializing)]
    pub binary: Option<Given>,

    /// The component's arguments
    #[arg(last = true, value_name = "ARGS")]
    #[serde(default)]
    pub arguments: Vec<String>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct ImpactOptions {
    /// Places that you plan to change, as PATH or PATH:LINE. Without any, the change is all since the default branch
    #[arg(value_name = "PATH[:LINE]", conflicts_with_all = ["base", "diff"])]
    #[serde(default)]
    pub places: Vec<String>,

    /// The change since this tag or commit, or since it left this branch
    #[arg(long, value_name = "REV", conflicts_with = "diff")]
    pub base: Option<String>,

    /// A patch, which the tree may or may not have had applied; - for standard input
    #[arg(long, value_name = "FILE")]
    pub diff: Option<Given>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct LocateOptions {
    /// A log line or its start, a stack trace, an event's reason or message, a condition's message, or a metric's name
    #[arg(required_unless_present = "log", conflicts_with = "log", allow_hyphen_values = true)]
    pub message: Option<String>,

    /// A whole log, whose lines are grouped by their source; - for standard input
    #[arg(long, value_name = "FILE")]
    pub log: Option<Given>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct CiteOptions {
    /// Markdown or plain text; - for standard input
    #[arg(value_name = "FILE")]
    pub text: Given,

    /// Give the text back, with what can be mended, mended
    #[arg(long)]
    #[serde(default)]
    pub fix: bool,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct HistoryOptions {
    pub kind: HistoryKind,

    #[arg(allow_hyphen_values = true)]
    pub name: String,

    #[command(flatten)]
    #[serde(flatten)]
    pub only: Only,
}
