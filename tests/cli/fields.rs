//! `trace field`, and `impact` on a field's line.

use serde_json::Value;

use crate::support::{Repo, assert_has, places, rows};

pub const FREIGHT: &str = "pkg/apis/freight/v1alpha1/types.go";
const USERS: &str = "pkg/harbormaster/users.go";

/// Each line says what it does with `VoyageSpec.Waters`, if anything.
const WAYS_TO_A_FIELD: &str = r#"package harbormaster

import (
	"encoding/json"
	"maps"
	"slices"

	"example.org/shelf"
	"example.org/unvendored"

	fleet "example.test/flotilla/pkg/apis/fleet/v1alpha1"
	. "example.test/flotilla/pkg/apis/freight/v1alpha1"
)

type (
	plan     = VoyageSpec
	booked   struct{ *plan }
	shadowed struct {
		plan
		Waters string
	}
	box[T any] struct{ content T }
	source     interface{ Next() (int, *Voyage) }
)

func (b box[T]) open() T                   { return b.content }
func first[T any](all ...T) T              { return all[0] }
func made[T any](make func() T) []T        { return nil }
func fill(text *string)                    { refill(text) }
func refill(text *string)                  { *text = "open" }
func show(text *string) string             { return *text }

var usual = map[string][]*VoyageSpec{"north": {{
	Waters: "cold", // writes
}}}

func declared(b booked, s shadowed, boxed box[*Voyage], next source, ship fleet.Ship, queue chan Voyage) {
	_ = b.Waters // reads
	_ = s.Waters
	_ = ship.Spec.Waters
	_ = boxed.open().Spec.Waters // reads
	_, voyage := next.Next()
	_ = voyage.Spec.
		Waters // reads
	_ = (<-queue).Spec.Waters    // reads
	_ = usual["north"][0].Waters // reads
	_ = new(plan).Waters         // reads
}

func inferred(all []Voyage, byName map[string]Charter, lister shelf.Lister[*Voyage], found any) {
	_ = first(all...).Spec.Waters                             // reads
	_ = first(byName["a"], byName["b"]).Spec.Waters           // reads
	_ = made(func() plan { return plan{} })[0].Waters         // reads
	_ = slices.Clone(all)[0].Spec.Waters                      // reads
	_ = lister.Get("a").Spec.Waters                           // reads
	_ = unvendored.Pick(all).Spec.Waters                      // unresolved
	_ = unvendored.Chart("north").Waters
	for charter := range maps.Values(byName) {
		func() { _ = charter.Spec.Waters }() // reads
	}
	switch found := found.(type) {
	case *fleet.Ship:
		_ = found.Spec.Waters
	case *Voyage:
		_ = found.Spec.Waters // reads
	}
}

func written(voyage, other *Voyage) {
	voyage.Spec.Waters = "warm"                  // writes
	voyage.Spec.Waters += "er"                   // writes reads
	fill(&voyage.Spec.Waters)                    // writes reads
	show(&voyage.Spec.Waters)                    // reads
	_ = json.Unmarshal(nil, &voyage.Spec.Waters) // writes reads
	_ = VoyageSpec{"a", "cold", nil}             // writes
	_ = fleet.ShipSpec{Waters: "cold"}
	voyage.Spec = *other.Spec.DeepCopy() // implied
	_ = voyage.Spec.Ship
}
"#;

const SHELF: &str =
    "package shelf\n\ntype Lister[T any] struct{ inner[T] }\n\ntype inner[T any] interface{ Get(string) T }\n";

fn uses_in(answer: &Value, path: &str, is_implied: bool) -> Vec<String> {
    let all = rows(&answer["uses"], &["implied", "at", "access"]);
    let prefix = format!("{is_implied} {path}:");

    let mut found = Vec::from_iter(all.iter().filter_map(|row| Some(row.strip_prefix(&prefix)?.to_owned())));
    found.sort();
    found
}

/// `LINE WORD`, for each of `words` in the comment of a line.
fn commented(text: &str, words: &[&str]) -> Vec<String> {
    let comments = text.lines().zip(1..).filter_map(|(line, number)| Some((line.split_once("// ")?.1, number)));
    let said = comments.flat_map(|(comment, number)| comment.split(' ').map(move |word| (word, number)));

    let mut found =
        Vec::from_iter(said.filter(|(word, _)| words.contains(word)).map(|(word, at)| format!("{at} {word}")));
    found.sort();
    found
}

#[test]
fn every_use_is_found_by_type() {
    let repo = Repo::copy();
    repo.write("vendor/example.org/shelf/shelf.go", SHELF);

    for text in [WAYS_TO_A_FIELD.to_owned(), format!("\u{feff}{}", WAYS_TO_A_FIELD.replace('\n', "\r\n"))] {
        let answer = repo.write(USERS, &text).json("trace field Voyage.spec.waters");
        assert_eq!(uses_in(&answer, USERS, false), commented(WAYS_TO_A_FIELD, &["reads", "writes"]));

        let copy = repo.at(USERS, "// implied").rsplit(':').next().unwrap().to_owned();
        assert_eq!(uses_in(&answer, USERS, true), [format!("{copy} reads"), format!("{copy} writes")]);
        assert_eq!(rows(&answer["unresolved"], &["at"]), [repo.at(USERS, "// unresolved")]);
    }
}

#[test]
fn types_that_are_defined_by_each_other_are_unresolved() {
    let repo = Repo::copy();
    let text = "package harbormaster\n\ntype a = b\ntype b = a\ntype c struct{ *c }\n\nvar x = y.Spec\nvar y = x.Spec\n\n\
        func f(one a, other c) {\n\t_ = one.Waters\n\t_ = other.Waters\n\t_ = x.Waters\n}\n";

    let answer = repo.write(USERS, text).json("trace field Voyage.spec.waters");
    assert_eq!(rows(&answer["unresolved"], &["at"]), ["one.Waters", "x.Waters"].map(|it| repo.at(USERS, it)));
    assert!(uses_in(&answer, USERS, false).is_empty());
}

#[test]
fn a_field_has_its_markers_crds_and_users() {
    insta::assert_snapshot!(Repo::fixture().body("trace field Voyage.spec.waters"));
}

#[test]
fn each_use_names_who_reaches_it() {
    let repo = Repo::fixture();
    let users = |words: &str| {
        let uses = repo.json(words)["uses"].as_array().unwrap().clone();
        let each =
            uses.iter().map(|row| format!("{} {:?}", row["access"], rows(&row["controllers"], &["component", "name"])));
        each.collect::<Vec<_>>().join("\n")
    };

    let all = users("trace field Voyage.spec.ship");
    assert_has(&all, r#""writes" ["karmada-scheduler null"]"#);
    assert_has(&all, r#""reads" ["karmada-controller-manager Dispatcher"]"#);
    assert!(!users("trace field Voyage.spec.ship --component scheduler").contains("Dispatcher"));

    assert_has(&repo.text("trace field Voyage.spec.ship --format mermaid"), "karmada-scheduler writes");
}

#[test]
fn a_field_goes_by_several_names() {
    let repo = Repo::fixture();
    let declared = repo.at(FREIGHT, "json:\"waters");
    let in_comment = repo.at(FREIGHT, "default=open");

    let names = ["Charter.spec.waters", "voyages.spec.waters", "VoyageSpec.Waters", "Voyage.Spec.Waters"];
    let others = ["'VoyageList.items[*].spec.waters'", "freight/v1alpha1.VoyageSpec.Waters", &declared, &in_comment];
    for name in names.into_iter().chain(others) {
        assert_eq!(places(&repo.json(&format!("trace field {name}"))["maps"][0], "definition")[0], declared, "{name}");
    }
    assert_eq!(repo.json("trace field tag")["maps"][0]["name"], "Harbor.spec.tag");
}

#[test]
fn a_name_that_fits_no_one_field_is_an_error() {
    let repo = Repo::fixture();
    for (name, expected) in [
        ("Voyage.spec.water", "Did you mean `Voyage.spec.waters`"),
        ("Voyag.spec.waters", "Did you mean `Voyage.spec.waters`"),
        ("spec.waters", "`fleet/v1alpha1.ShipSpec.Waters`, `freight/v1alpha1.VoyageSpec.Waters`"),
        ("/somewhere/types.go:3", "no field is declared at `types.go:3`"),
        ("Voyage.status.arrivedAt.x", "which vendor/ does not have"),
        ("Voyage.metadata.labels", "`ObjectMeta` in k8s.io/apimachinery/pkg/apis/meta/v1"),
        ("''", "no field is named"),
    ] {
        assert_has(&repo.error(&format!("trace field {name}")), expected);
    }
}

#[test]
fn a_librarys_field_is_read_from_vendor() {
    let (repo, meta) = (Repo::copy(), "vendor/k8s.io/apimachinery/pkg/apis/meta/v1/types.go");
    repo.write(meta, "package v1\n\ntype ObjectMeta struct {\n\tFinalizers []string `json:\"finalizers\"`\n}\n");
    repo.declare(FREIGHT, &[], "func (v *Voyage) release() { clear(v.Finalizers) }");

    let answer = repo.json("trace field Voyage.metadata.finalizers");
    assert_eq!(places(&answer["maps"][0], "definition"), [format!("{meta}:4")]);
    assert!(rows(&answer["uses"], &["access", "at"]).contains(&format!("removes {}", repo.at(FREIGHT, "release"))));
}

pub const TWIN: &str = "pkg/apis/fleet/types.go";

pub fn add_twin(repo: &Repo) {
    let text = "// +groupName=fleet.karmada.io\npackage fleet\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\n\
        type Ship struct {\n\tmetav1.TypeMeta\n\tmetav1.ObjectMeta\n\tSpec ShipSpec\n}\n\n\
        type ShipSpec struct {\n\tTonnage int64\n}\n";
    repo.write(TWIN, text);
}

#[test]
fn an_internal_twin_brings_its_conversions_defaults_and_validation() {
    let (repo, conversion) = (Repo::copy(), "pkg/apis/fleet/v1alpha1/zz_generated.conversion.go");
    add_twin(&repo);
    repo.declare(
        TWIN,
        &["k8s.io/apimachinery/pkg/util/validation/field"],
        "func check(ship *Ship) field.ErrorList { _ = ship.Spec.Tonnage; return nil }\n\
         func prepare(ship *Ship) { if ship.Spec.Tonnage == 0 { ship.Spec.Tonnage = 1 } }",
    );
    repo.write(
        conversion,
        "// Code generated by a tool. DO NOT EDIT.\n\npackage v1alpha1\n\nimport \"example.test/flotilla/pkg/apis/fleet\"\n\n\
         func convert(in *ShipSpec, out *fleet.ShipSpec) { out.Tonnage = in.Tonnage }\n",
    );

    let answer = repo.json("trace field ShipSpec.Tonnage");
    let map = &answer["maps"][0];
    assert_eq!(places(map, "version")[0], repo.at(TWIN, "Tonnage int64"));
    assert_eq!(places(map, "validation"), [repo.at(TWIN, "func check")]);
    assert_eq!(places(map, "defaulting"), [repo.at(TWIN, "func prepare")]);
    assert_eq!(places(map, "generated"), [repo.at(conversion, "func convert")]);
    assert!(uses_in(&answer, TWIN, false).is_empty() && uses_in(&answer, conversion, false).is_empty());
}

#[test]
fn impact_on_a_fields_line_reaches_just_its_users() {
    let repo = Repo::fixture();
    let affected = |text: &str| {
        let answer = repo.json(&format!("impact {}", repo.at(FREIGHT, text)));
        (rows(&answer["changes"], &["name"]).concat(), rows(&answer["controllers"], &["name"]))
    };

    assert_eq!(affected("json:\"waters"), ("VoyageSpec.Waters".to_owned(), vec![]));
    assert_eq!(affected("json:\"ship"), ("VoyageSpec.Ship".to_owned(), vec!["Dispatcher".to_owned()]));
    // The dispatcher never names the struct.
    assert!(affected("type VoyageSpec").1.contains(&"Dispatcher".to_owned()));
}

#[test]
fn an_example_that_uses_a_field_is_affected_by_it() {
    let repo = Repo::copy();
    let program = "package main\n\nimport freight \"example.test/flotilla/pkg/apis/freight/v1alpha1\"\n\n\
        func main() { println(new(freight.Voyage).Spec.Waters) }\n";
    repo.write("examples/sounding/main.go", program);

    let affected = |text| rows(&repo.json(&format!("impact {}", repo.at(FREIGHT, text)))["components"], &["name"]);
    assert!(affected("json:\"waters").contains(&"examples/sounding".to_owned()));
    assert!(!affected("json:\"ship").contains(&"examples/sounding".to_owned()));
}

#[test]
fn each_choice_that_is_offered_names_one_field() {
    let repo = Repo::copy();
    let files = ["north", "south"].map(|sea| format!("pkg/{sea}/app/charts/charts.go"));
    files.iter().for_each(|file| _ = repo.write(file, "package charts\n\ntype Sounding struct{ Depth int }\n"));

    for file in files {
        let choice = file.replace("/charts.go", ".Sounding.Depth");
        assert_has(&repo.error("trace field Sounding.Depth"), &choice);
        assert_eq!(
            places(&repo.json(&format!("trace field {choice}"))["maps"][0], "definition"),
            [format!("{file}:3")]
        );
    }
}
