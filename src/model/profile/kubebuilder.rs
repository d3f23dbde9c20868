//! The default profile: the conventions of a project that kubebuilder laid out.

use std::sync::Mutex;

use super::discovery::{DEVELOPMENT_FOLDERS, FoundLayout, is_module};
use super::{Generator, Generators, InstallProfile, Profile, RuntimeConventions, Servers};
use crate::model::install::Server;
use crate::program::Program;
use crate::source::lock;

const KUBEBUILDER: Profile = Profile {
    is_checkout: is_module,
    found: None,

    command_folders: &[],
    main_command: "cmd",
    name_prefix: "",
    is_component: |_| true,
    is_example: |_| false,
    example_folder: "examples",
    servers: |_| Servers { home: Server::Host, remote: None, by_default: Server::Host },
    default_namespace: "system",
    operator: None,

    api_group_suffix: "",
    api_path_segment: "/apis/",

    docs_folder: "docs",
    flag_docs_folder: "docs/command-line-flags",
    generators: Generators {
        flag_docs: "Makefile",
        api_folders: &[],
        code: "make generate",
        crds: Generator { script: "make manifests", output_folder_name: "bases" },
        openapi: Generator { script: "make generate", output_folder_name: "openapi" },
        openapi_files: &[],
    },
    test_folder: "test",
    e2e_folder: "test/e2e",
    development_folders: DEVELOPMENT_FOLDERS,
    housekeeping_folders: &[".github", ".devcontainer"],
    housekeeping_files: &["OWNERS", "README.md"],

    runtime: RuntimeConventions {
        is_kubeconfig_flag: |name| name.ends_with("kubeconfig"),
        is_health_address_flag: |name| (name.contains("health") || name.contains("probe")) && is_address(name),
        is_metrics_address_flag: |name| (name.contains("metrics") || name.contains("diagnostics")) && is_address(name),
        secure_port_flag: "webhook-port",
        leader_election_flag: "leader-elect",
        metrics_port_names: &["metrics"],
        secure_port_names: &["webhook-server", "webhook"],
    },
    installs: InstallProfile {
        folders: &["config", "charts"],
        searched_folder_names: &["config", "charts", "chart", "helm", "dist", "deploy", "manifests", "kustomize"],
        manifest_folders: &[],
        chart_folder: "charts",
        crd_folder_name: "crds",
        read_installers: |_| Vec::new(),
        certificate_for: |_, _| None,
    },
    sync_modes: None,
};

fn is_address(flag: &str) -> bool {
    flag.ends_with("address") || flag.ends_with("addr")
}

impl Default for &'static Profile {
    fn default() -> Self {
        &KUBEBUILDER
    }
}

impl Profile {
    /// kubebuilder's conventions, with the commands and the API packages that this module has.
    pub fn by_default(program: &Program) -> &'static Self {
        // Components and changes refer to their profile for as long as they live, so each layout's is made once and kept.
        static MADE: Mutex<Vec<&'static Profile>> = Mutex::new(Vec::new());

        let layout = FoundLayout::search(program);
        let mut made = lock(&MADE);
        if let Some(known) = made.iter().find(|profile| profile.found == Some(&layout)) {
            return known;
        }

        let profile = Box::leak(Box::new(Self::with_layout(Box::leak(Box::new(layout)))));
        made.push(profile);
        profile
    }

    fn with_layout(layout: &'static FoundLayout) -> Self {
        let api_folders = Vec::from_iter(layout.api_folders.iter().map(String::as_str)).leak();
        Self {
            found: Some(layout),
            main_command: layout.main_command().map_or(KUBEBUILDER.main_command, |command| &command.folder),
            generators: Generators { api_folders, ..KUBEBUILDER.generators },
            ..KUBEBUILDER
        }
    }
}
