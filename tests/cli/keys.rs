//! `karmap trace label`, `annotation`, `finalizer`, `condition` and `taint`.

use crate::effects::add_statements;
use crate::support::*;

const NAMES: &str = "pkg/util/names/names.go";
const CLIENT: &str = "pkg/karmadactl/cmdinit/command.go";

/// Has `delivery` use one key of each sort, and a client use two of them.
pub fn add_keys(repo: &Repo) {
    let constants = "const BerthLabel = \"freight.karmada.io/berth\"\nconst Sailing = \"Sailing\"";
    repo.write(NAMES, &format!("{}\n{constants}\n", repo.read(NAMES)));
    add_statements(
        repo,
        r#"if voyage.Labels[names.BerthLabel] == "" {
            stamp(voyage, names.BerthLabel)
        }
        metav1.SetMetaDataAnnotation(&voyage.ObjectMeta, "freight.karmada.io/note", "seen")
        controllerutil.AddFinalizer(voyage, "freight.karmada.io/unload")
        c.Update(ctx, voyage)
        meta.SetStatusCondition(&voyage.Status.Conditions, metav1.Condition{Type: names.Sailing})
        c.Status().Update(ctx, voyage)
        klog.Info("Sailing")
        c.List(ctx, &freightv1alpha1.CargoList{}, client.MatchingLabels{names.BerthLabel: "1"})"#,
    );

    let client = r#"func release(node *v1.Node) {
        delete(node.Labels, names.BerthLabel)
        node.Spec.Taints = append(node.Spec.Taints, v1.Taint{Key: "fleet.karmada.io/leaking"})
    }"#;
    repo.declare(CLIENT, &["k8s.io/api/core/v1", "example.test/flotilla/pkg/util/names"], client);
}

fn with_keys() -> Repo {
    let repo = Repo::copy();
    add_keys(&repo);
    repo
}

fn uses(repo: &Repo, words: &str) -> Vec<String> {
    rows(&repo.json(&format!("trace {words}"))["uses"], &["access", "at"])
}

#[test]
fn a_label_has_its_uses_in_components_and_clients() {
    let repo = with_keys();
    let expected = [
        format!("writes {}", repo.at(DELIVERY, "stamp(voyage, names")),
        format!("removes {}", repo.at(CLIENT, "delete(node.Labels")),
        format!("reads {}", repo.at(DELIVERY, "if voyage.Labels")),
        format!("reads {}", repo.at(DELIVERY, "MatchingLabels")),
    ];
    let key = "freight.karmada.io/berth";
    for given in [key, "BerthLabel", "names.BerthLabel", &format!("{key}=7"), &format!("'  \"{key}\": \"7\",\r'")] {
        assert_eq!(uses(&repo, &format!("label {given}")), expected, "{given}");
    }

    let answer = repo.json("trace label BerthLabel");
    assert_has(&answer["uses"][0]["controllers"].to_string(), "delivery");
    assert_eq!(places(&answer["maps"][0], "definition"), [repo.at(NAMES, "BerthLabel")]);
    assert_eq!(places(&answer["maps"][0], "sent"), [repo.at(DELIVERY, "c.Update(ctx, voyage)")]);
    assert_has(&repo.text("trace label BerthLabel"), "voyageStatus takes every update of Voyage");
}

#[test]
fn a_word_that_only_spells_a_condition_is_no_use_of_it() {
    let repo = with_keys();
    assert_eq!(uses(&repo, "condition 'type: Sailing'"), [format!("writes {}", repo.at(DELIVERY, "names.Sailing"))]);
    assert_eq!(
        uses(&repo, "taint fleet.karmada.io/leaking:NoSchedule"),
        [format!("writes {}", repo.at(CLIENT, "leaking"))]
    );
}

#[test]
fn an_unknown_key_offers_the_nearest_or_its_own_sort() {
    let repo = with_keys();
    assert_has(&repo.error("trace finalizer freight.karmada.io/unlod"), "Did you mean `freight.karmada.io/unload`?");
    assert_has(&repo.error("trace label freight.karmada.io/note"), "karmap trace annotation freight.karmada.io/note");
    assert_has(&repo.error("trace condition ''"), "no condition is named");
}

#[test]
fn locate_points_to_the_trace_of_a_key_or_a_field() {
    let repo = with_keys();
    assert_has(&repo.text("locate freight.karmada.io/berth=7"), "karmap trace label freight.karmada.io/berth");
    assert_has(&repo.text("locate Voyage.spec.ship"), "karmap trace field Voyage.spec.ship");
    assert!(!repo.text("locate 'Cargo was left on the quay'").contains("karmap trace"));
}

#[test]
fn a_field_shows_where_its_value_goes_and_whom_it_wakes() {
    let repo = Repo::fixture();
    let text = repo.text("trace field Cargo.spec.crates");
    assert_has(&text, "Dispatcher takes it from Voyage.spec.crates");
    assert_has(&text, "delivery compares Cargo.metadata.generation");
    assert!(!repo.text("trace field Cargo.status.aboard").contains("delivery compares"));
}
