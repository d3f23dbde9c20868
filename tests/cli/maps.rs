//! `karmap trace controller`, `trace flag` and `trace gate`.

use serde_json::json;

use crate::support::*;

#[test]
fn a_controller_in_two_binaries_gets_one_map_with_its_differences_marked() {
    insta::assert_snapshot!(Repo::fixture().body("trace controller delivery"));
}

#[test]
fn markdown_cites_in_code_spans() {
    insta::assert_snapshot!(Repo::fixture().body("trace controller tariff --format markdown"));
}

#[test]
fn code_belongs_to_a_controller_by_reach_and_not_by_package() {
    let map = &Repo::fixture().json("trace controller voyageStatus --all")["maps"][0];
    let cited = rows(&map["items"], &["at"]).join("\n");
    assert_has(&cited, "pkg/controllers/status/voyage_status.go");
    assert!(!cited.contains("ship_status.go") && !cited.contains("cargo_status.go"), "{cited}");
    assert_has(&rows(&map["items"], &["role", "label"]).join("\n"), "index indexes Cargo by `spec.voyage`");
}

#[test]
fn users_of_one_worker_type_do_not_reach_each_other() {
    let text = Repo::fixture().text("trace controller delivery --all --component agent");
    assert_has(&text, "Controller.sweep");
    assert!(!text.contains("pkg/dispatcher") && !text.contains("pkg/controllers/status"), "{text}");
}

#[test]
fn a_controller_outside_the_registry_has_a_map() {
    assert_has(&Repo::fixture().text("trace controller Dispatcher"), "started outside the registry");
}

#[test]
fn a_test_of_another_types_start_is_no_test_of_the_controllers() {
    let (repo, dispatcher) = (Repo::copy(), "pkg/dispatcher/dispatcher.go");
    repo.write(
        "pkg/watching/manager.go",
        r#"package watching

import "k8s.io/client-go/dynamic/dynamicinformer"

type InformerManager struct {
	factory dynamicinformer.DynamicSharedInformerFactory
}

func (m *InformerManager) Start() { m.factory.Start(nil) }
"#,
    );
    repo.write(
        "pkg/dispatcher/start_test.go",
        r#"package dispatcher

import (
	"testing"

	"example.test/flotilla/pkg/watching"
)

func TestInformers(t *testing.T) {
	informers, _ := &watching.InformerManager{}, &Dispatcher{}
	informers.Start()
}

func TestDirectly(t *testing.T) { (&Dispatcher{}).Start(t.Context()) }

func TestThroughAHelper(t *testing.T) { launch(&Dispatcher{}) }

func launch(runnable Runnable) { runnable.Start(nil) }
"#,
    );

    let impact = repo.json(&format!("impact {}", repo.at(dispatcher, ") Start(")));
    assert_eq!(rows(&impact["tests"], &["name"]), ["TestDirectly", "TestThroughAHelper"]);
    assert_has(&repo.text("trace controller Dispatcher"), "-run '^(TestDirectly|TestThroughAHelper)$'");
}

#[test]
fn a_flag_is_followed_to_its_uses() {
    insta::assert_snapshot!(Repo::fixture().body("trace flag --retire-after"));
}

#[test]
fn a_struct_that_is_copied_whole_carries_its_flags() {
    let map = &Repo::fixture().json("trace flag retry-per-second --component controller-manager")["maps"][0];
    assert_eq!(map["does_not_reach"], json!(["beacon", "tariff"]));
    assert!(places(map, "use").iter().all(|at| at.starts_with("pkg/util/backoff/")));
}

#[test]
fn workers_reach_the_reconcilers_of_their_kind() {
    let repo = Repo::fixture();
    let map = &repo.json("trace flag cargo-workers --component controller-manager")["maps"][0];
    assert_eq!(map["reaches"], json!(["cargoStatus", "delivery"]));
    assert_eq!((places(map, "validation").len(), places(map, "manifest").len()), (1, 1));
}

#[test]
fn a_gate_shows_what_it_turns_on() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(repo.body("trace gate StormWatch"));
    assert_has(&repo.text("trace gate TariffCollection"), "turns on the controller tariff");
    assert_has(&repo.text("trace gate CoastalRouting"), "registers HomeWaters");
    assert_has(&repo.error("trace gate Tariffs"), "no gate is named `Tariffs`");
}

#[test]
fn ginkgo_filters_hold_a_line_that_ginkgo_records() {
    let repo = Repo::copy();
    repo.write(
        "test/e2e/framework/serial.go",
        "package framework\n\nimport \"github.com/onsi/ginkgo/v2\"\n\n\
         func Alone(text string, args ...any) bool { return ginkgo.Describe(text, ginkgo.Serial, args) }\n\n\
         func Check(text string, args ...any) bool { return ginkgo.It(text, args) }\n\n\
         func WithContext(text string, run func()) { run() }\n",
    );
    let filter_for = |blocks: &str| {
        let imports = "import (\n\t. \"github.com/onsi/ginkgo/v2\"\n\t. \"github.com/onsi/gomega\"\n\
                       \t\"example.test/flotilla/pkg/events\"\n\t\"example.test/flotilla/test/e2e/framework\"\n)";
        let blocks = blocks
            .replace("USE", "_ = events.ReasonVoyageRetired")
            .replace('[', "(\"\", func() {\n")
            .replace(']', "\n})");
        let suite = "test/e2e/suites/base";
        _ = std::fs::remove_file(repo.root.join(suite).join("retirement_test.go"));
        repo.write(&format!("{suite}/old_test.go"), &format!("package base\n{imports}\nvar _ = {blocks}\n"));

        let commands = repo.json("trace controller retirement")["maps"][0]["commands"].clone();
        let last = commands.as_array().unwrap().last().unwrap().as_str().unwrap().to_owned();
        last.replace(&format!(" ./{suite}"), "").replace("--focus-file=/old_test.go", "")
    };

    // The outermost block is on line 8, and the end of a range is left out.
    assert_eq!(filter_for("Describe[It[USE]]"), "ginkgo :9-12");
    assert_eq!(filter_for("framework.Alone[USE\nIt[]]"), "ginkgo :8-14");
    assert_eq!(filter_for("Describe[framework.Check[USE]]"), "ginkgo :8-13");
    assert_eq!(filter_for("framework.Alone[framework.Check[USE]]"), "ginkgo");
    assert_eq!(filter_for("It[framework.WithContext[USE]]"), "ginkgo :8-13");
}

#[test]
fn an_informer_of_the_managers_cache_has_its_kind() {
    let repo = Repo::copy();
    let watch =
        "\tinformer, _ := mgr.GetCache().GetInformer(nil, &core.ConfigMap{})\n\tinformer.AddEventHandler(nil)\n";
    repo.edit(DELIVERY, "import (", "import (\n\tcore \"k8s.io/api/core/v1\"");
    repo.edit(DELIVERY, "\tplan := ctrl.", &format!("{watch}\tplan := ctrl."));

    let items = rows(&repo.json("trace controller delivery")["maps"][0]["items"], &["label", "at"]);
    let expected = format!("watches ConfigMap through an informer {}", repo.at(DELIVERY, "AddEventHandler"));
    assert!(items.contains(&expected), "{items:#?}");
}

#[test]
fn a_controller_goes_by_the_runtime_name_or_type_of_a_reconciler() {
    let repo = Repo::fixture();
    let expected = rows(&repo.json("trace controller delivery")["maps"], &["component", "name", "items"]);

    for name in ["delivery-controller", "delivery.Controller"] {
        let answer = repo.json(&format!("trace controller {name}"));
        assert_eq!(rows(&answer["maps"], &["component", "name", "items"]), expected);
        assert_eq!(answer["maps"][0]["notes"][0], format!("`{name}` is one of its reconcilers."));
    }
    assert_has(&repo.error("trace controller Controller"), "fits more than one controller");
    assert_has(&repo.error("trace controller delivery-controler"), "`delivery-controller`");
}
