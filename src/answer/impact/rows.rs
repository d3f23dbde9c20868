//! What changed, what that affects and what should go along with it, in words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::change::{
    AffectedBinary, Change, ChangedDeclaration, Companion, CompanionReason, ComponentCause, Edit, Generated, Hop,
    PartReach, Waypoint,
};
use crate::karmada::interpreter::interpreted_kind;
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::source::{Citation, RepoPath};
use crate::wording::and_list;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Changed")]
pub struct ChangedItem {
    pub path: String,
    /// Null for a file that is not the module's Go code, which has no place either. A Lua interpreter goes by the kind
    /// that it interprets.
    pub name: Option<String>,
    pub change: Edit,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_at: Option<Citation>,
    /// False for what is generated or a test.
    #[serde(skip)]
    pub is_written_code: bool,
}

impl ChangedItem {
    pub fn all(head: &Checkout, change: &Change) -> Vec<Self> {
        let files = change.other_files.iter().map(|(path, edit)| Self::file(head, path, *edit));
        change.declarations.iter().map(Self::declaration).chain(files).collect()
    }

    fn file(head: &Checkout, path: &RepoPath, change: Edit) -> Self {
        let name = interpreted_kind(head.snapshot(), path);
        Self { path: path.to_string(), is_written_code: name.is_some(), name, change, at: None, base_at: None }
    }

    fn declaration(declaration: &ChangedDeclaration) -> Self {
        let is_removed = declaration.edit == Edit::Removed;
        Self {
            path: declaration.at.path().to_string(),
            name: Some(declaration.id.to_string()),
            change: declaration.edit,
            at: (!is_removed).then(|| declaration.at.clone()),
            base_at: is_removed.then(|| declaration.at.clone()),
            is_written_code: !declaration.is_generated && !declaration.is_in_test_file(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Link {
    pub name: String,
    pub at: Citation,
    /// Without a method's type.
    #[serde(skip)]
    pub short_name: String,
}

impl Link {
    pub fn to_declaration(id: &DeclarationId, at: &Citation) -> Self {
        Self { name: id.to_string(), at: at.clone(), short_name: id.name.clone() }
    }
}

impl From<&Hop> for Link {
    fn from(hop: &Hop) -> Self {
        let name = match &hop.to {
            Waypoint::Declaration(id) => return Self::to_declaration(id, &hop.at),
            Waypoint::Input(input) => input.to_string(),
            Waypoint::Registration => "its registration".to_owned(),
        };
        Self { short_name: name.clone(), name, at: hop.at.clone() }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Affected")]
pub struct AffectedController {
    pub component: String,
    pub name: String,
    /// Whether the changed code is in its own packages, and not in shared ones.
    pub is_own: bool,
    /// From where the controller is entered to the change.
    pub via: Vec<Link>,
}

impl AffectedController {
    /// `None` for a process.
    pub fn new(part: &PartReach) -> Option<Self> {
        Some(Self {
            name: part.controller.clone()?,
            component: part.component.clone(),
            is_own: part.is_own,
            via: part.way.iter().map(Link::from).collect(),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct AffectedComponent {
    pub name: String,
    pub why: String,
    /// For code outside any controller.
    pub via: Vec<Link>,
    /// A client links most of the module, which says little to a reviewer.
    #[serde(skip)]
    pub is_client: bool,
}

impl From<AffectedBinary> for AffectedComponent {
    fn from(AffectedBinary { name, cause }: AffectedBinary) -> Self {
        let why = match &cause {
            ComponentCause::Controllers => "through its controllers".to_owned(),
            ComponentCause::Process(_) => "runs it".to_owned(),
            ComponentCause::Library => {
                "go.mod or a library that it links changed, and libraries are not followed".to_owned()
            }
            ComponentCause::Example => "an example that links it".to_owned(),
            ComponentCause::RunsUnseen => "links it".to_owned(),
            ComponentCause::UnfollowedFile => "links a file whose change is not followed".to_owned(),
            ComponentCause::Client => "links it; a client's code is not followed".to_owned(),
            ComponentCause::Deployment(method) => format!("its deployment by {method}"),
            ComponentCause::Surface(kind) => format!("a change to one {}", super::surface::noun(*kind)),
        };

        let via =
            if let ComponentCause::Process(way) = &cause { way.iter().map(Link::from).collect() } else { Vec::new() };
        Self { name, why, via, is_client: matches!(cause, ComponentCause::Client) }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Labelled")]
pub struct CompanionRow {
    pub at: Citation,
    pub label: String,
}

impl From<Companion> for CompanionRow {
    fn from(Companion { at, reason }: Companion) -> Self {
        let label = match reason {
            CompanionReason::FlagDocs { generator, further_pages } => {
                let others = and_list(further_pages.iter().map(|page| format!("`{}`", page.name())));
                let others = if others.is_empty() { others } else { format!(", like {others} beside it") };
                let script = generator.map(|script| format!("; `{script}` regenerates it")).unwrap_or_default();
                format!("the generated reference of its flags{others}{script}")
            }
            CompanionReason::Generator(output) => {
                let output = match output {
                    Generated::Code => "deep copies and clients",
                    Generated::Crds => "CRDs",
                    Generated::OpenApi => "OpenAPI documents",
                };
                format!("an API type changes, and this regenerates its {output}")
            }
            CompanionReason::Twin { field, version } => {
                let twin = version.as_deref().unwrap_or("the internal twin");
                format!("{twin} has to agree on `{field}`, or the aggregated API server drops it")
            }
            CompanionReason::TwinFunction { changed, kind } => format!("the twin of `{changed}`, for a {kind}"),
            CompanionReason::OtherInstall { component, method, is_sample: true } => {
                format!("{method} has a sample deployment of {component}")
            }
            CompanionReason::OtherInstall { component, method, .. } => format!("{method} deploys {component} too"),
            CompanionReason::SameController { component, controller } => {
                format!("{component} starts `{controller}` too")
            }
            CompanionReason::RestrictedRole { component, method } => {
                format!("the restricted role of {component} from {method}")
            }
        };
        Self { at, label }
    }
}
