//! `karmap deployments`, and the runtime contract in `karmap verify --manifest`.

use serde_json::{Value, json};

use crate::support::Repo;

const MANAGER: &str = "artifacts/deploy/karmada-controller-manager.yaml";

fn manager_with(old: &str, new: &str) -> String {
    let text = Repo::fixture().read(MANAGER);
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

fn column(rows: &Value, key: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn methods_are_compared_side_by_side() {
    let text = Repo::fixture().text("deployments --component controller-manager");
    let (tables, _) = text.split_once("\nUnresolved").or(text.split_once("\nRead from")).unwrap();
    insta::assert_snapshot!(tables);
}

#[test]
fn each_method_gets_the_controllers_and_gates_of_its_own_arguments() {
    let answer = Repo::fixture().json("deployments");
    assert_eq!((&answer["findings"], &answer["undeployed"]), (&json!([]), &json!([])));
    let rows = answer["deployments"].as_array().unwrap().iter();
    let managers = rows.filter(|row| row["component"] == "karmada-controller-manager");
    let summary = |row: &Value| json!([row["method"], row["controllers"]["beacon"], row["gates"]["FastLane"]]);
    assert_eq!(
        managers.map(summary).collect::<Value>(),
        json!([
            ["artifacts", "started", true],
            ["helm", "disabled", false],
            ["operator", "disabled", true],
            ["karmadactl init", "disabled", true]
        ])
    );
}

#[test]
fn an_argument_cites_its_line_and_says_whether_it_is_known() {
    let answer = Repo::fixture().json("deployments --component agent");
    let arguments = &answer["deployments"][2]["arguments"];
    assert_eq!(column(arguments, "is_known"), [true, false, true]);
    assert_eq!(column(arguments, "text")[1..], ["--ship-name={{…}}", "--controllers=*"]);
    let (path, line) = arguments[1]["at"].as_str().unwrap().split_once(':').unwrap();
    let source = Repo::fixture().read(path);
    assert!(source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().contains("--ship-name"));
}

#[test]
fn a_supplied_manifest_has_the_same_contract_as_the_file_in_the_checkout() {
    let installed = &Repo::fixture().json("deployments --component controller-manager")["deployments"][0];
    let supplied = Repo::fixture().json_with("verify --manifest -", &manager_with("", ""));
    let as_input = installed["contract"].to_string().replace(&format!(r#""at":"{MANAGER}"#), r#""input":"stdin"#);
    assert_eq!(supplied["contract"], serde_json::from_str::<Value>(&as_input).unwrap());
    assert!(column(&supplied["contract"], "input").contains(&json!("stdin:7")));
    assert_eq!(Repo::fixture().json("verify")["contract"], Value::Null);
}

#[test]
fn a_breach_is_a_finding_and_a_near_miss_is_not() {
    let cases = [
        ("port: 9440}", "port: 9441}", Some("probe-port")),
        ("$(POD_IP):9440", "127.0.0.1:9440", Some("probe-port")),
        ("$(POD_IP):9440", "0", Some("probe-port")),
        ("$(POD_IP):9440", "'{{address}}'", None),
        ("port: 9440}", "port: metrics}", None),
        ("containerPort: 9090", "containerPort: 9091", Some("container-port")),
        ("name: metrics, containerPort: 9090", "name: debug, containerPort: 9091", None),
        ("- name: POD_IP", "- name: NODE_IP", Some("undeclared-variable")),
        ("          env:\n            - name: POD_IP", "          envFrom:\n            - name: X", None),
        ("mountPath: /etc/flotilla", "mountPath: /etc/flot", Some("unmounted-file")),
        ("        - name: papers", "        - name: other", Some("unmounted-file")),
        ("mountPath: /etc/flotilla", "mountPath: /etc/", None),
        ("--retire-after=30m", "--leader-elect=false", Some("replicas-without-election")),
    ];
    for (old, new, rule) in cases {
        let answer = Repo::fixture().json_with("verify --manifest -", &manager_with(old, new));
        assert_eq!(column(&answer["findings"], "rule"), Vec::from_iter(rule), "{new}");
    }
}

#[test]
fn security_settings_of_the_container_win_over_those_of_the_pod() {
    let text = manager_with("allowPrivilegeEscalation: false", "{runAsUser: 7, capabilities: {drop: [ALL]}}")
        + "      securityContext: {runAsUser: 0}\n      hostNetwork: true\n";
    let contract = &Repo::fixture().json_with("verify --manifest -", &text)["contract"];
    let values = column(contract, "value");
    assert!(values.contains(&json!("user 7")), "{values:?}");
    assert!(values.contains(&json!("capabilities.drop=ALL, hostNetwork=true")), "{values:?}");
}

#[test]
fn a_breach_in_the_checkout_is_cited_at_its_line() {
    let copy = Repo::copy();
    copy.write(MANAGER, &manager_with("port: 9440}", "port: 1}"));
    let answer = copy.json("deployments");
    assert_eq!(column(&answer["findings"], "at"), [format!("{MANAGER}:32")]);
}

#[test]
fn a_broken_manifest_is_unresolved_and_the_others_are_read() {
    let copy = Repo::copy();
    copy.write(MANAGER, "kind: Deployment\nmetadata: {name: a}\nspec: [\n");
    let answer = copy.json("deployments --component controller-manager");
    assert_eq!(column(&answer["deployments"], "method"), ["helm", "operator", "karmadactl init"]);
    assert!(column(&answer["unresolved"], "at").contains(&json!(format!("{MANAGER}:3"))), "{}", answer["unresolved"]);
}
