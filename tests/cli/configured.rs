//! `karmap verify` on arguments where they are kept: a bare container, a unit, Helm values, the operator's resource.

use serde_json::Value;

use crate::support::*;

fn findings(answer: &Value) -> Vec<String> {
    rows(&answer["findings"], &["severity", "rule", "input"])
}

fn messages(answer: &Value) -> String {
    rows(&answer["findings"], &["message"]).join("\n")
}

#[test]
fn a_piece_of_a_container_or_a_unit_is_a_manifest() {
    let repo = Repo::fixture();
    for text in [
        "command:\n- /bin/karmada-scheduler\n- --plugins=x\n",
        "- name: karmada-scheduler\n  args:\n  - --plugins=x\n",
        "\n    - karmada-scheduler\n    - --plugins=x\n",
        "[Service]\r\nExecStart=/opt/karmada-scheduler \\\r\n  --plugins x\r\n",
        "Environment=\"MORE=--plugins x\"\nExecStart=/opt/karmada-scheduler \\\n  $MORE\n",
    ] {
        let answer = repo.json_with("verify --manifest -", text);
        assert_eq!(answer["component"], "karmada-scheduler", "{text}");
        assert_eq!(findings(&answer)[0], "error unknown-plugin stdin:3", "{text}");
    }

    let unit = repo.json_with("verify --manifest -", "ExecStart=karmada-scheduler\n");
    assert_has(&unit["missing_evidence"].to_string(), "journalctl");
}

#[test]
fn a_variable_that_no_shell_reads_is_a_warning() {
    let repo = Repo::fixture();
    let warnings = |text: &str| messages(&repo.json_with("verify --manifest -", text));

    for written in ["${HOME_PORT}", "$HOME_PORT"] {
        let found = warnings(&format!("args: ['--lease-namespace={written}']"));
        assert_has(&found, "`HOME_PORT` in a form that no shell expands here");
    }
    assert_eq!(warnings("args: ['--lease-namespace=a$b']"), "");
    assert_has(&warnings("ExecStart=karmada-controller-manager --lease-namespace=$NS"), "systemd expands only `${NS}`");
}

#[test]
fn values_are_rendered_and_every_component_is_checked() {
    let repo = Repo::fixture();
    let values = "\
USER-SUPPLIED VALUES:
controllerManager:
  featureGates:
    FastLain: true
  extraArg:
    v: 4
  resources: {requests: {cpu: 1}}
agent:
  shipName: tern
version: &version v1
global: {a: b}
";
    let answer = repo.json_with("verify --values -", values);
    assert_eq!(findings(&answer), ["error unknown-gate stdin:4", "warning unread-value stdin:5"]);
    assert_has(
        &messages(&answer),
        "`controllerManager.extraArg`, so setting it does nothing. Did you mean `extraArgs`?",
    );
    assert_eq!(
        rows(&answer["components"], &["component", "starts"]),
        ["karmada-controller-manager false", "karmada-scheduler true"]
    );

    let chosen = repo.json_with(
        "verify --values -",
        "controllerManager: {controllers: [beacon]}\n---\ncontrollerManager: {replicas: 1}",
    );
    let states = rows(&chosen["controllers"], &["state", "name"]);
    assert_eq!(Vec::from_iter(states.iter().filter(|row| row.starts_with("started"))), ["started beacon"]);
    assert_eq!(repo.json_with("verify --values -", "installMode: agent")["component"], "karmada-agent");
}

#[test]
fn values_that_are_of_no_use_are_refused_with_the_cause() {
    let repo = Repo::fixture();
    for (text, expected) in [
        ("installMode: hots", "the chart runs no component"),
        ("installMode: hots", "stdin:1: templates know only"),
        ("apiVersion: v1\nkind: Pod", "it has a Pod, which goes to --manifest"),
        ("- a\n- b", "stdin:1 is not a map of keys"),
        ("some prose", "it has no key"),
        ("a: [", "not valid YAML"),
    ] {
        assert_has(&repo.error_with("verify --values -", text), expected);
    }
}

const SETTINGS: &str = "package controlplane

func manager(gates map[string]bool, settings *KarmadaControllerManager) {
	patcher().WithExtraArgs(settings.ExtraArgs).WithFeatureGates(gates)
}

func scheduler(settings *KarmadaScheduler) { patcher().WithExtraArgs(settings.ExtraArgs) }
";

#[test]
fn the_operators_resource_is_applied_as_its_code_does() {
    let repo = Repo::copy();
    repo.write("operator/pkg/controlplane/settings.go", SETTINGS);
    repo.write(
        "operator/pkg/apis/defaults.go",
        "package apis\n\nfunc defaults() { _ = &KarmadaControllerManager{} }\n",
    );
    let verify = |spec: &str| {
        repo.json_with(
            "verify --manifest -",
            &format!("apiVersion: operator.karmada.io/v1alpha1\nkind: Karmada\nspec:\n{spec}"),
        )
    };

    let gated = verify("  featureGates: {FastLain: true}\n");
    assert_eq!(findings(&gated), ["error unknown-gate stdin:4"]);
    assert_eq!(rows(&gated["components"], &["component"]), ["karmada-controller-manager"]);

    let answer = verify(
        "  featureGates: {FastLain: true}
  components:
    karmadaControllerManager:
      controllers: [beacon]
      extraArgs: {feature-gates: FastLane=true}
    karmadaScheduler:
      extraArgs:
        -v: '1'
",
    );
    assert_eq!(findings(&answer), ["error bad-argument stdin:11", "warning unread-value stdin:7"]);
    assert_eq!((&answer["component"], &answer["starts"]), (&"karmada-scheduler".into(), &false.into()));
    assert!(!answer["components"][1]["arguments"].to_string().contains("feature-gates"));
}
