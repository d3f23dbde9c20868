//! Where Karmada keeps things, and what it calls them.

use super::{install, sync_mode};
use crate::model::Profile;
use crate::model::install::Server;
use crate::model::process::component::Component;
use crate::model::profile::{
    Generator, Generators, InstallProfile, ManifestFolder, Operator, RuntimeConventions, Servers, SyncModes,
};
use crate::source::Files;

pub static PROFILE: Profile = Profile {
    is_checkout,
    found: None,

    command_folders: &["cmd", "operator/cmd"],
    main_command: MAIN_COMMAND,
    name_prefix: "karmada-",
    is_component,
    is_example,
    example_folder: "examples",
    servers,
    default_namespace: "karmada-system",
    operator: Some(Operator { name: OPERATOR, crd_folder: "operator/config/crds" }),

    api_group_suffix: "karmada.io",
    api_path_segment: "/apis/",

    docs_folder: "docs",
    flag_docs_folder: FLAG_DOCS,
    generators: Generators {
        flag_docs: "hack/update-command-line-flags.sh",
        api_folders: &["pkg/apis", "operator/pkg/apis"],
        code: "hack/update-codegen.sh",
        crds: Generator { script: "hack/update-crdgen.sh", output_folder_name: "crds" },
        openapi: Generator { script: "hack/update-swagger-docs.sh", output_folder_name: "openapi-spec" },
        openapi_files: &["api/openapi-spec/swagger.json", "pkg/generated/openapi/zz_generated.openapi.go"],
    },
    test_folder: "test",
    e2e_folder: "test/e2e",
    development_folders: &["test", "hack"],
    housekeeping_folders: &[".github"],
    housekeeping_files: &["OWNERS", "README.md"],

    runtime: RuntimeConventions {
        is_kubeconfig_flag: |name| name.ends_with("kubeconfig"),
        is_health_address_flag: |name| name.contains("health") && name.ends_with("address"),
        is_metrics_address_flag: |name| name.contains("metrics") && name.ends_with("address"),
        secure_port_flag: "secure-port",
        leader_election_flag: "leader-elect",
        metrics_port_names: &["metrics"],
        secure_port_names: &["webhook", "https"],
    },
    installs: InstallProfile {
        folders: &["artifacts", "charts", "hack", "operator", CLIENT_CODE],
        searched_folder_names: &[],
        manifest_folders: &[
            ManifestFolder { folder: "artifacts", scripts: Some("hack") },
            ManifestFolder { folder: "operator/config", scripts: None },
        ],
        chart_folder: "charts",
        crd_folder_name: "_crds",
        read_installers: install::read_installers,
        certificate_for: install::certificate_for,
    },
    sync_modes: Some(SyncModes { field: sync_mode::FIELD, served_by: sync_mode::served_by }),
};

const MAIN_COMMAND: &str = "cmd/controller-manager";
/// The folders that hold something which is named after the project.
const NAMED_IN: [&str; 4] = ["cmd", "pkg", "charts", "artifacts/deploy"];
const OPERATOR: &str = "operator";
pub(super) const FLAG_DOCS: &str = "docs/command-line-flags";

/// The command-line client, whose subcommands install Karmada too.
pub(super) const CLIENT: &str = "karmadactl";
pub(super) const CLIENT_CODE: &str = "pkg/karmadactl";
pub(super) const OPERATOR_CODE: &str = "operator/pkg";
/// The types of the resource that the operator installs from.
pub(super) const OPERATOR_API: &str = "operator/pkg/apis";
/// Where the code that joins a member cluster has lived. Only these packages are read, not those below them.
pub(super) const JOIN_CODE: [&str; 3] = ["pkg/util", CLIENT_CODE, "pkg/karmadactl/join"];

pub(super) const SCHEDULER_COMMAND: &str = "cmd/scheduler";
pub(super) const SCHEDULER_CODE: &str = "pkg/scheduler";
/// The scheduling algorithm, without its helpers.
pub(super) const SCHEDULER_CORE: &str = "pkg/scheduler/core";
/// The package that lists the scheduler's plugins.
pub(super) const SCHEDULER_PLUGINS: &str = "pkg/scheduler/framework/plugins";

/// The function that says which namespaces are never propagated, and its package.
pub(super) const RESERVED_NAMESPACES: (&str, &str) = ("pkg/util/names", "IsReservedNamespace");
/// The function that lists the APIs which are never propagated, and its package.
pub(super) const SKIPPED_APIS: (&str, &str) = ("pkg/util", "NewSkippedResourceConfig");
/// The controller-manager's flags that add to those.
pub(super) const SKIPPED_NAMESPACES_FLAG: &str = "skipped-propagating-namespaces";
pub(super) const SKIPPED_APIS_FLAG: &str = "skipped-propagating-apis";

pub(super) const SEARCH_CODE: &str = "pkg/search";
pub(super) const SEARCH_STORAGE: &str = "pkg/registry/search/storage";
pub(super) const SEARCH_BACKENDS: &str = "pkg/search/backendstore";
pub(super) const PROXY_CODE: &str = "pkg/search/proxy";
pub(super) const PROXY_FRAMEWORK: &str = "pkg/search/proxy/framework";
/// The package that lists the plugins of Search's proxy.
pub(super) const PROXY_PLUGINS: &str = "pkg/search/proxy/framework/plugins";
/// The flags that turn Search's two ways of reading off.
pub(super) const CACHE_SWITCH: &str = "disable-search";
pub(super) const PROXY_SWITCH: &str = "disable-proxy";
/// Search's files are somewhere under these.
pub(super) const SEARCH_FILES: [&str; 7] = ["artifacts", "charts", "cmd", FLAG_DOCS, "hack", OPERATOR_CODE, "pkg"];

/// The short names of two components.
pub const SCHEDULER: &str = "scheduler";
pub const SEARCH: &str = "search";

pub fn is_scheduler(component: &Component) -> bool {
    component.short_name() == SCHEDULER
}

pub fn is_search(component: &Component) -> bool {
    component.short_name() == SEARCH
}

/// Whether these files are a Go module that holds Karmada's commands.
fn is_checkout(files: &dyn Files) -> bool {
    // Other projects have a controller-manager too. A fork may rename the module, but not all that is called after it.
    let has_namesake = |folder: &&str| {
        files.entries(folder).is_ok_and(|entries| entries.iter().any(|entry| entry.path.name().starts_with("karmada")))
    };
    files.has("go.mod") && files.has(MAIN_COMMAND) && NAMED_IN.iter().any(has_namesake)
}

fn is_component(binary: &str) -> bool {
    let is_client = binary.ends_with("ctl") || binary.starts_with("kubectl-");
    !is_client && !is_example(binary)
}

fn is_example(binary: &str) -> bool {
    binary.ends_with("-example")
}

fn servers(component: &Component) -> Servers {
    use Server::{ControlPlane, Host, Member};

    match component.short_name() {
        "agent" => Servers { home: Member, remote: Some(ControlPlane), by_default: Member },
        OPERATOR => Servers { home: Host, remote: None, by_default: Host },
        name if name.ends_with("-estimator") => Servers { home: Host, remote: Some(Member), by_default: Member },
        _ => Servers { home: Host, remote: Some(ControlPlane), by_default: ControlPlane },
    }
}
