//! `karmap resources KIND`.

use serde_json::Value;

use crate::support::*;
use crate::webhooks::add_webhooks;

const HOLD: &str = "pkg/util/hold/hold.go";
const CRD: &str = "charts/karmada/_crds/bases/buoys.yaml";

fn kind(repo: &Repo, name: &str) -> Value {
    repo.json(&format!("resources {name} --component controller-manager"))["resources"][0].take()
}

fn relations(kind: &Value, wanted: &str) -> Vec<(String, Value)> {
    let all = kind["relations"].as_array().unwrap().iter();
    let chosen = all.filter(|one| one["relation"] == wanted && one["controller"] == "delivery");
    chosen.map(|one| (one["at"].as_str().unwrap().to_owned(), one["through"]["at"].clone())).collect()
}

#[test]
fn every_own_line_is_cited_with_the_shared_call_that_it_leads_to() {
    let repo = Repo::copy();
    let stowing = "err := c.Stevedore.Stow(ctx, ship, cargo)";
    repo.edit(DELIVERY, stowing, &format!("c.Stevedore.Stow(ctx, ship, cargo) // first\n\t{stowing} // second"));

    let shared = Value::from(repo.at(HOLD, ".Create("));
    let expected = ["// first", "// second"].map(|mark| (repo.at(DELIVERY, mark), shared.clone()));
    assert_eq!(relations(&kind(&repo, "ConfigMap"), "creates"), expected);
}

#[test]
fn a_kind_says_who_serves_and_admits_it() {
    let repo = Repo::copy();
    add_webhooks(&repo);

    let admissions = rows(&kind(&repo, "Ship")["admitted_by"], &["path", "mutates", "operations", "is_selective"]);
    let expected = [
        r#"/mutate-ship true ["CREATE"] false"#,
        r#"/guard false ["DELETE"] true"#,
        r#"/validate-ship false ["CREATE","UPDATE"] false"#,
    ];
    assert_eq!(admissions, expected);
    assert_eq!(kind(&repo, "Ship")["admitted_by"][0]["at"], repo.at(COMMAND, "/mutate-ship"));
    // The control plane's webhooks see nothing of the host cluster.
    assert!(rows(&kind(&repo, "Harbor")["admitted_by"], &["path"]).is_empty());

    let storage = repo.at("pkg/search/apiserver.go", r#"served["resourceregistries"]"#);
    let servers = rows(&kind(&repo, "ResourceRegistry")["served_by"], &["component", "at"]);
    assert_eq!(servers, [format!("karmada-search {storage}")]);
}

#[test]
fn a_kind_that_is_declared_and_unused_is_an_answer() {
    let repo = Repo::copy();
    assert_has(&repo.error("resources Buoy"), "no kind is named `Buoy`");

    repo.write(CRD, "kind: CustomResourceDefinition\nspec:\n  group: fleet.karmada.io\n  names: {kind: Buoy, plural: buoys}\n  scope: Cluster\n");
    assert_eq!(rows(&kind(&repo, "Buoy")["served_by"], &["component", "at"]), [format!("null {CRD}:5")]);
    assert_has(&repo.text("resources buoys"), "No component was found to watch or write it by name.");
    assert_has(&repo.error("resources Bouy"), "Did you mean `Buoy`?");

    let types = "pkg/apis/fleet/v1alpha1/types.go";
    repo.declare(types, &[], "type Raft struct {\n\tmetav1.TypeMeta\n\tmetav1.ObjectMeta\n}");
    assert_eq!(rows(&kind(&repo, "Raft")["types"], &["at"]), [repo.at(types, "type Raft")]);
}
