//! Which fields of which kinds each transformer changes: Kustomize's own lists, and a project's `configurations`.

use itertools::Itertools;

use super::Cited;
use super::resource::group_and_version;
use crate::manifest::Content;
use crate::source::Citation;

/// Each kind with a pod template, and where it has that.
const TEMPLATES: [(&str, &str); 7] = [
    ("Deployment", "spec/template"),
    ("StatefulSet", "spec/template"),
    ("DaemonSet", "spec/template"),
    ("ReplicaSet", "spec/template"),
    ("ReplicationController", "spec/template"),
    ("Job", "spec/template"),
    ("CronJob", "spec/jobTemplate/spec/template"),
];

/// The kind, the path, and whether the field is made where it is absent.
type BuiltInSpecs = &'static [(&'static str, &'static str, bool)];

const NAMESPACES: BuiltInSpecs = &[
    ("Namespace", "metadata/name", true),
    ("APIService", "spec/service/namespace", true),
    ("CustomResourceDefinition", "spec/conversion/webhook/clientConfig/service/namespace", false),
];

const SELECTORS: BuiltInSpecs = &[
    ("Service", "spec/selector", true),
    ("ReplicationController", "spec/selector", true),
    ("Deployment", "spec/selector/matchLabels", true),
    ("StatefulSet", "spec/selector/matchLabels", true),
    ("DaemonSet", "spec/selector/matchLabels", true),
    ("ReplicaSet", "spec/selector/matchLabels", true),
    ("Job", "spec/selector/matchLabels", false),
    ("CronJob", "spec/jobTemplate/spec/selector/matchLabels", false),
    ("PodDisruptionBudget", "spec/selector/matchLabels", false),
    ("NetworkPolicy", "spec/podSelector/matchLabels", false),
    ("NetworkPolicy", "spec/ingress/from/podSelector/matchLabels", false),
    ("NetworkPolicy", "spec/egress/to/podSelector/matchLabels", false),
];

/// Within the pod of a Deployment or a StatefulSet.
const POD_SELECTORS: [&str; 5] = [
    "affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution",
    "affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution",
    "topologySpreadConstraints",
];

/// The group, version and kind of some objects. An empty part matches any.
#[derive(Clone, Default, PartialEq)]
pub struct TypeFilter([String; 3]);

#[derive(Clone, PartialEq)]
pub struct FieldSelection {
    pub owner: TypeFilter,
    pub path: String,
    creates: bool,
}

/// Those that `configurations` add.
#[derive(Default)]
pub struct FieldSelections {
    /// By the key that they stand under, such as `namespace`.
    added: Vec<(String, FieldSelection)>,
    /// The fields that hold the name of an object of some type.
    pub references: Vec<(TypeFilter, FieldSelection)>,
}

impl TypeFilter {
    pub fn of_kind(kind: &str) -> Self {
        Self([String::new(), String::new(), kind.to_owned()])
    }

    fn read(node: &Cited) -> Self {
        Self(["group", "version", "kind"].map(|key| node.text(&[key]).unwrap_or_default().to_owned()))
    }

    pub fn matches(&self, object: &Cited) -> bool {
        let (group, version) = group_and_version(object);
        let own = [group, version, object.kind().unwrap_or_default()];
        self.0.iter().zip(own).all(|(wanted, own)| wanted.is_empty() || wanted == own)
    }
}

impl FieldSelection {
    pub fn new(kind: &str, path: impl Into<String>, creates: bool) -> Self {
        Self { owner: TypeFilter::of_kind(kind), path: path.into(), creates }
    }

    pub fn list(nodes: &[Cited]) -> Vec<Self> {
        let read = |node: &Cited| {
            let path = node.text(&["path"])?.to_owned();
            Some(Self { owner: TypeFilter::read(node), path, creates: node.is_on("create") })
        };
        nodes.iter().filter_map(read).collect()
    }

    /// The same path within the pod of each kind of workload.
    pub fn in_pods(path: &str) -> impl Iterator<Item = Self> {
        let templates =
            TEMPLATES.iter().map(move |(kind, start)| Self::new(kind, format!("{start}/spec/{path}"), false));
        templates.chain([Self::new("Pod", format!("spec/{path}"), false)])
    }

    /// Hands `change` each such field of `object`. One that is new is null, and has the place `at`.
    pub fn visit(&self, object: &mut Cited, at: &Citation, change: &mut dyn FnMut(&mut Cited)) {
        if self.owner.matches(object) {
            let path = self.path.trim_start_matches('/').replace("\\/", "\0");
            let keys = path.split('/').map(|key| key.replace('\0', "/")).collect_vec();
            if keys.len() <= crate::manifest::yaml::NESTING_LIMIT {
                descend(object, &keys, self.creates.then_some(at), change);
            }
        }
    }
}

/// A list on the way stands for each of its items, and is never made.
fn descend(node: &mut Cited, keys: &[String], new_at: Option<&Citation>, change: &mut dyn FnMut(&mut Cited)) {
    let Some((key, rest)) = keys.split_first() else { return change(node) };
    if let Content::List(items) = &mut node.content {
        return items.iter_mut().for_each(|item| descend(item, keys, new_at, change));
    }

    let inner = match (key.strip_suffix("[]"), new_at) {
        (None, Some(at)) => node.entry(key, at),
        (list, _) => node.value_mut(list.unwrap_or(key)).filter(|inner| !inner.is_null()),
    };
    inner.into_iter().for_each(|inner| descend(inner, rest, new_at, change));
}

impl FieldSelections {
    pub fn add(&mut self, configuration: &Cited) {
        for (key, field) in configuration.fields(&[]) {
            let specs = FieldSelection::list(field.value.items(&[]));
            self.added.extend(specs.into_iter().map(|spec| (key.to_owned(), spec)));
        }

        for referent in configuration.items(&["nameReference"]) {
            let specs = FieldSelection::list(referent.items(&["fieldSpecs"]));
            self.references.extend(specs.into_iter().map(|spec| (TypeFilter::read(referent), spec)));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.added.extend(other.added);
        self.references.extend(other.references);
    }

    /// Those of the transformer that has this key in a configuration, each once.
    pub fn of(&self, key: &str) -> Vec<FieldSelection> {
        let mut specs = built_in(key);
        for (_, spec) in self.added.iter().filter(|(own, _)| own == key) {
            if !specs.contains(spec) {
                specs.push(spec.clone());
            }
        }
        specs
    }
}

fn built_in(key: &str) -> Vec<FieldSelection> {
    let listed =
        |specs: BuiltInSpecs| specs.iter().map(|&(kind, path, creates)| FieldSelection::new(kind, path, creates));
    match key {
        "namespace" => listed(NAMESPACES).collect(),
        "namePrefix" | "nameSuffix" => vec![FieldSelection::new("", "metadata/name", false)],
        "labels" => vec![FieldSelection::new("", "metadata/labels", true)],
        "templateLabels" => {
            let of_claims = FieldSelection::new("StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels", true);
            metadata_and_templates("labels").chain([of_claims]).collect()
        }
        "commonLabels" => {
            let in_pods = ["Deployment", "StatefulSet"].into_iter().cartesian_product(POD_SELECTORS);
            let in_pods = in_pods.map(|(kind, path)| {
                FieldSelection::new(kind, format!("spec/template/spec/{path}/labelSelector/matchLabels"), false)
            });
            listed(SELECTORS).chain(in_pods).chain(built_in("templateLabels")).collect()
        }
        "commonAnnotations" => metadata_and_templates("annotations").collect(),
        "replicas" => {
            let kinds = ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"];
            kinds.map(|kind| FieldSelection::new(kind, "spec/replicas", true)).into()
        }
        "varReference" => {
            let fields = ["args", "command", "env/value", "volumeMounts/mountPath"];
            let in_containers = ["containers", "initContainers"].into_iter().cartesian_product(fields);
            let in_pods = in_containers
                .flat_map(|(list, field)| FieldSelection::in_pods(&format!("{list}/{field}")).collect_vec());
            in_pods
                .chain(["labels", "annotations"].map(|key| FieldSelection::new("", format!("metadata/{key}"), false)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn metadata_and_templates(field: &str) -> impl Iterator<Item = FieldSelection> {
    let templates = TEMPLATES.into_iter().chain([("CronJob", "spec/jobTemplate")]);
    let inner =
        templates.map(move |(kind, start)| FieldSelection::new(kind, format!("{start}/metadata/{field}"), true));
    inner.chain([FieldSelection::new("", format!("metadata/{field}"), true)])
}
