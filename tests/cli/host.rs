//! Does an operator fit its host? The host is that of docs/host.md.

use serde_json::{Value, json};

use crate::support::{Repo, assert_has, rows};

const ROLES: &str = include_str!("../../fixtures/objects/role.yaml");
const MAIN: &str = "cmd/main.go";

fn refused(repo: &Repo, roles: &str) -> Vec<String> {
    let access = repo.json_with("rbac --role -", roles)["access"].as_array().unwrap().clone();
    let denied = Value::from_iter(access.into_iter().filter(|row| row["supplied"]["status"] == "denied"));
    rows(&denied, &["verb", "resource"])
}

fn term(contract: &Value, topic: &str) -> String {
    let terms = contract.as_array().unwrap().iter().filter(|term| term["topic"] == topic);
    terms.map(|term| term["value"].as_str().unwrap()).collect()
}

#[test]
fn a_cache_of_the_whole_cluster_does_not_fit_a_role_for_one_namespace() {
    let repo = Repo::lighthouse();
    let expected = ["list configmaps", "watch configmaps", "create tokenreviews", "create subjectaccessreviews"];
    assert_eq!(refused(&repo, ROLES), expected);

    let findings = repo.json_with("rbac --role -", ROLES)["findings"].clone();
    assert_eq!(rows(&findings, &["severity", "input"]), ["error stdin:1", "note stdin:1", "note stdin:1"]);
    assert_has(findings[0]["message"].as_str().unwrap(), "only in the namespace `coast`, and the call is cluster-wide");
    assert_eq!(repo.run("rbac --role -", ROLES).status.code(), Some(1));

    repo.declare(MAIN, &["sigs.k8s.io/controller-runtime/pkg/cache"], "");
    repo.edit(
        MAIN,
        "ctrl.Options{",
        "ctrl.Options{\nCache: cache.Options{DefaultNamespaces: map[string]cache.Config{\"coast\": {}}},",
    );
    assert_eq!(refused(&repo, ROLES), expected[2..]);
    assert_eq!(repo.run("rbac --role -", ROLES).status.code(), Some(0));
}

#[test]
fn a_binding_decides_where_a_cluster_role_holds() {
    let repo = Repo::lighthouse();
    let binding = |kind: &str| {
        format!(
            "kind: {kind}\nmetadata: {{name: b, namespace: coast}}\nroleRef: {{kind: ClusterRole, name: own-types}}\n"
        )
    };
    let refuses_buoys =
        |kind| refused(&repo, &format!("{ROLES}---\n{}", binding(kind))).contains(&"list buoys".to_owned());
    assert_eq!(["RoleBinding", "ClusterRoleBinding"].map(refuses_buoys), [true, false]);

    // A role that is not in the file may allow anything.
    let alone = repo.json_with("rbac --role -", &binding("ClusterRoleBinding"));
    assert_eq!((&alone["supplied"]["denied"], &alone["supplied"]["granted"]), (&json!(0), &json!(0)));
}

#[test]
fn a_file_that_would_be_misread_is_refused_with_its_line() {
    let repo = Repo::lighthouse();
    let error = |roles: String| repo.error_with("rbac --role -", &roles);

    assert_has(&error(ROLES.replacen("resources:", "resource:", 1)), "unknown field `resource`");
    assert_has(&error(ROLES.replacen("rules:", "Rules:", 1)), "stdin:1: the role has no `rules`");
    assert_has(&error(ROLES.replace("[events]", "events")), "stdin:20");
    assert_has(&error(ROLES.replace("[create, patch]", "[create;patch]")), "a semicolon");
    assert_has(&error("kind: Pod\nmetadata: {name: a}".to_owned()), "Role or ClusterRole");
    assert_eq!(refused(&repo, &format!("\u{feff}\n{}", ROLES.replace('\n', "\r\n"))), refused(&repo, ROLES));
}

#[test]
fn roles_are_held_against_the_calls_to_one_server() {
    let repo = Repo::fixture();
    let server = |words: &str| repo.json_with(words, ROLES)["supplied"]["server"].clone();
    assert_eq!(server("rbac --component agent --role -"), "control-plane");
    assert_eq!(server("rbac --component agent --role - --server member"), "member");
}

#[test]
fn metrics_follow_the_arguments() {
    let repo = Repo::lighthouse();
    let metrics = |arguments: &str| term(&repo.json(&format!("verify -- {arguments}"))["contract"], "metrics");

    assert_eq!(metrics("--leader-elect"), "not served");
    assert_eq!(metrics("--metrics-bind-address=:8080"), "`:8080/metrics` over HTTPS, only with a token");
    assert_eq!(metrics("--metrics-bind-address=:8080 --metrics-secure=false"), "`:8080/metrics` over plain HTTP");
    assert_eq!(
        repo.json("deployments")["deployments"][0]["endpoints"]["metrics"],
        json!({"is_served": true, "address": ":8443", "is_https": true, "needs_token": true})
    );

    repo.edit(MAIN, "BindAddress: metricsAddress", "BindAddress: os.Getenv(\"METRICS\")");
    let answer = repo.json("verify");
    assert_eq!(answer["endpoints"]["metrics"]["is_served"], Value::Null);
    assert_has(&rows(&answer["unresolved"], &["what"]).concat(), "not every address");
}

#[test]
fn the_webhook_port_is_open_only_where_code_asks_for_the_server() {
    let repo = Repo::lighthouse();
    let webhooks = || term(&repo.json("verify -- --webhook-port=10250")["contract"], "webhooks");
    assert_eq!(webhooks(), "not served");

    repo.edit(
        MAIN,
        "\tsetupLog.Info(",
        "\tmgr.GetWebhookServer().Register(\"/x\", &webhook.Admission{})\n\tsetupLog.Info(",
    );
    assert_eq!(webhooks(), "`:10250` over HTTPS");
}

#[test]
fn the_user_is_the_pods_or_else_that_of_the_images_last_stage() {
    let repo = Repo::lighthouse();
    let user = || term(&repo.json("deployments")["deployments"][0]["contract"], "user");
    assert_eq!(user(), "user 65532, by the Dockerfile");

    repo.write("Dockerfile", &(repo.read("Dockerfile") + "FROM other\n"));
    assert_eq!(user(), "not root");

    repo.edit("config/manager/manager.yaml", "runAsNonRoot: true", "runAsUser: 1000");
    assert_eq!(user(), "user 1000");
}
