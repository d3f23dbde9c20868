//! The tools. Their arguments are the command line's own types, so the two cannot drift apart.

use std::sync::Arc;

use itertools::Itertools;
use miette::{Result, bail, ensure, miette};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::answer::schema;
use crate::model::install::Server;
use crate::question::check::CheckOptions;
use crate::question::explain::{Explain, PlacementOptions, SearchOptions};
use crate::question::{
    CiteOptions, EffectsOptions, HistoryOptions, ImpactOptions, KeyOptions, LocateOptions, MapOptions, Only, Question,
    Trace, VerifyOptions,
};
use crate::supplied::Given;

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    input: fn() -> Schema,
    parse: fn(Value) -> Result<Question>,
}

pub static TOOLS: [Tool; 11] = [
    Tool {
        name: "list",
        description: "List the project's controllers, flags with their defaults, feature gates, plugins, deployments by \
            install method, API calls with the RBAC rules that grant them, or who manages each kind. Use it before \
            stating that something exists or what its default is.",
        input: input::<ListArguments>,
        parse: |given| parse::<ListArguments>(given)?.question(),
    },
    Tool {
        name: "trace",
        description: "Map all that a change to one controller, API field, flag, gate, webhook, metric, Search or the \
            scheduler touches: wiring, options, watches, metrics, manifests, RBAC, docs and tests. Use it to plan a \
            change, before reading code.",
        input: input::<NamedSubject>,
        parse: |given| parse::<NamedSubject>(given)?.question(),
    },
    Tool {
        name: "effects",
        description: "List the fields, labels, annotations, finalizers, conditions and taints that controllers read, \
            write and remove, and the events that wake them. Give a `controller` or a `kind`: the whole list is long.",
        input: input::<EffectsOptions>,
        parse: |given| parse(given).map(Question::Effects),
    },
    Tool {
        name: "impact",
        description: "Show what a change affects: components, controllers, public surface, files that it should \
            also touch, and the tests to run. Give at most one of `places`, `base` and `diff`; with none, it is the \
            work tree against the default branch. Use it after editing and when reviewing.",
        input: input::<ImpactOptions>,
        parse: |given| match parse::<ImpactOptions>(given)? {
            ImpactOptions { places, base, diff }
                if usize::from(!places.is_empty()) + base.iter().len() + diff.iter().len() > 1 =>
            {
                bail!("give at most one of `places`, `base` and `diff`")
            }
            impact => Ok(Question::Impact(impact)),
        },
    },
    Tool {
        name: "check",
        description: "Find where code, manifests, charts, RBAC and docs disagree. With `base`, only what a change \
            introduced.",
        input: input::<CheckOptions>,
        parse: |given| parse(given).map(Question::Check),
    },
    Tool {
        name: "verify",
        description: "Say whether a build starts with given arguments, and which controllers then run; or compare \
            that with a workload's manifest, a systemd unit, Helm values or a startup log. Use it when a controller seems not to run, and before \
            an upgrade.",
        input: input::<VerifyOptions>,
        parse: |given| parse(given).map(Question::Verify),
    },
    Tool {
        name: "history",
        description: "Show which releases have a controller, flag or gate, and its default in each.",
        input: input::<HistoryOptions>,
        parse: |given| parse(given).map(Question::History),
    },
    Tool {
        name: "locate",
        description: "Find the source line that emits a log line, event, condition, metric or panic, and the controllers \
            that reach it. Give either `message` or `log`.",
        input: input::<LocateOptions>,
        parse: |given| match parse::<LocateOptions>(given)? {
            locate if locate.message.is_some() == locate.log.is_some() => bail!("give either `message` or `log`"),
            locate => Ok(Question::Locate(locate)),
        },
    },
    Tool {
        name: "explain_placement",
        description: "Say, for each cluster, what a binding and the Cluster objects prove about why a workload did \
            or did not go there. With a policy and no binding, say whether the policy takes effect, and which clusters would \
            be eligible. Give the objects as `kubectl get -o yaml` or `kubectl describe` prints them.",
        input: input::<PlacementOptions>,
        parse: |given| parse(given).map(Explain::Placement).map(Question::Explain),
    },
    Tool {
        name: "explain_search",
        description: "Say whether an object should show in karmada-search, and at which boundary it is lost. Give \
            the objects as YAML or JSON from `kubectl get`.",
        input: input::<SearchOptions>,
        parse: |given| parse(given).map(Explain::Search).map(Question::Explain),
    },
    Tool {
        name: "cite",
        description: "Check that each citation in a text is a plain path:line that exists in the revision. Use it \
            on a review or an answer before sending it.",
        input: input::<CiteOptions>,
        parse: |given| parse(given).map(Question::Cite),
    },
];

impl Tool {
    pub fn listing(&self) -> rmcp::model::Tool {
        let listings = ["controllers", "flags", "gates", "plugins", "deployments", "rbac", "resources"];
        let mut output =
            schema::of(|command| command == self.name || (self.name == "list" && listings.contains(&command)));
        let cut = "Present when the answer was too large: how many items the lists at each path lost";
        output.insert("properties".to_owned(), json!({"cut": {"type": "object", "description": cut}}));
        rmcp::model::Tool::new(self.name, self.description, self.input_schema())
            .with_raw_output_schema(Arc::new(std::mem::take(output.ensure_object())))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }

    /// The question, and the revision that it is about.
    pub fn question(&self, mut given: JsonObject) -> Result<(Question, Option<String>)> {
        // An argument that was ignored would give a sure answer to another question.
        let known = &self.input_schema()["properties"];
        if let Some(unknown) = given.keys().find(|name| known.get(name).is_none()) {
            let names = known.as_object().into_iter().flat_map(JsonObject::keys).join(", ");
            bail!(help = format!("it has {names}"), "{} has no argument `{unknown}`", self.name);
        }
        let revision = parse(given.remove("rev").unwrap_or_default())?;
        Ok(((self.parse)(given.into())?, revision))
    }

    fn input_schema(&self) -> JsonObject {
        let mut schema = (self.input)().to_value();
        for (_, property) in schema["properties"].as_object_mut().into_iter().flatten() {
            if property.get("contentMediaType").is_some() {
                let what =
                    property["description"].as_str().unwrap_or_default().trim_end_matches("; - for standard input");
                property["description"] = json!(format!("{what}. The text itself, not a path"));
            }
        }
        let rev = "A tag, branch or commit to read in place of the work tree";
        schema["properties"]["rev"] = json!({"type": "string", "description": rev});
        schema["additionalProperties"] = json!(false);
        serde_json::from_value(schema).unwrap_or_default()
    }
}

fn input<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
}

fn parse<T: DeserializeOwned>(given: Value) -> Result<T> {
    serde_json::from_value(given).map_err(|error| miette!("bad arguments: {error}"))
}

#[derive(Deserialize, JsonSchema)]
struct ListArguments {
    what: ListedKind,
    /// For `rbac`, only this controller; for `resources`, only this kind, with its places
    name: Option<String>,
    /// For `rbac`, the YAML of roles: lists the calls that they would refuse
    role: Option<Given>,
    /// The API server that those roles are on, for a component that calls several
    server: Option<Server>,
    #[serde(flatten)]
    only: Only,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ListedKind {
    Controllers,
    Flags,
    Gates,
    Plugins,
    Deployments,
    Rbac,
    Resources,
}

impl ListArguments {
    fn question(self) -> Result<Question> {
        let Self { what, name, role, server, only } = self;
        ensure!(matches!(what, ListedKind::Rbac) || role.is_none(), "`role` is for rbac");
        ensure!(role.is_some() || server.is_none(), "`server` goes with `role`");
        let takes_a_name = matches!(what, ListedKind::Rbac | ListedKind::Resources);
        ensure!(takes_a_name || name.is_none(), help = "`trace` shows one thing", "`name` is for rbac and resources");
        Ok(match what {
            ListedKind::Controllers => Question::Controllers { only },
            ListedKind::Flags => Question::Flags { only },
            ListedKind::Gates => Question::Gates { only },
            ListedKind::Plugins => Question::Plugins { only },
            ListedKind::Deployments => Question::Deployments { only },
            ListedKind::Rbac => Question::Rbac {
                only,
                controller: name,
                emit_role: false,
                role,
                server: server.map(|server| server.to_string()),
            },
            ListedKind::Resources => Question::Resources { kind: name, only, sync_mode: None },
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct NamedSubject {
    kind: SubjectKind,
    /// As `list` gives it. A field is `Kind.json.path`. Optional for `search` (a storage key or a boundary) and `scheduler` (a plugin)
    name: Option<String>,
    #[serde(flatten)]
    scope: MapOptions,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SubjectKind {
    Controller,
    Field,
    Flag,
    Gate,
    Label,
    Annotation,
    Finalizer,
    Condition,
    Taint,
    Webhook,
    Metric,
    Search,
    Scheduler,
}

impl NamedSubject {
    fn question(self) -> Result<Question> {
        let scope = self.scope;
        Ok(Question::Trace(match (self.kind, self.name) {
            (SubjectKind::Controller, Some(name)) => Trace::Controller { name, scope },
            (SubjectKind::Field, Some(name)) => Trace::Field { name, scope },
            (SubjectKind::Flag, Some(name)) => Trace::Flag { name, scope },
            (SubjectKind::Gate, Some(name)) => Trace::Gate { name, scope },
            (SubjectKind::Label, Some(name)) => Trace::Label(KeyOptions { name, scope }),
            (SubjectKind::Annotation, Some(name)) => Trace::Annotation(KeyOptions { name, scope }),
            (SubjectKind::Finalizer, Some(name)) => Trace::Finalizer(KeyOptions { name, scope }),
            (SubjectKind::Condition, Some(name)) => Trace::Condition(KeyOptions { name, scope }),
            (SubjectKind::Taint, Some(name)) => Trace::Taint(KeyOptions { name, scope }),
            (SubjectKind::Webhook, Some(name)) => Trace::Webhook { name, scope },
            (SubjectKind::Metric, Some(name)) => Trace::Metric { name, scope },
            (SubjectKind::Search, name) => Trace::Search { name, scope },
            (SubjectKind::Scheduler, plugin) => Trace::Scheduler { plugin, scope },
            (_, None) => bail!(help = "`list` gives the names", "this `kind` needs a `name`"),
        }))
    }
}
