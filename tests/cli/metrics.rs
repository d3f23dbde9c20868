//! `karmap trace metric`, and the rule `metric-labels`.

use crate::support::*;

const METRICS: &str = "pkg/metrics/metrics.go";

fn names(repo: &Repo, pasted: &str) -> Vec<String> {
    rows(&repo.json(&format!("trace metric --component agent '{pasted}'"))["maps"], &["name"])
}

#[test]
fn a_metric_has_a_map_for_each_binary_with_its_own_list() {
    let repo = Repo::fixture();
    let answer = repo.json("trace metric crates_stowed_total");
    let (shore, agent) = (&answer["maps"][0], &answer["maps"][1]);
    assert_eq!(rows(&answer["maps"], &["component"]), ["karmada-controller-manager", "karmada-agent"]);

    assert_eq!(shore["items"][0]["label"], "the counter `cratesStowed`, with the label `ship`");
    let list = repo.at(METRICS, "deliveryDuration, cratesStowed");
    assert_eq!(places(shore, "registration"), [list, repo.at(COMMAND, "ShoreCollectors")]);
    assert_eq!(places(shore, "writer"), [repo.at(METRICS, "cratesStowed.With"), repo.at(DELIVERY, "CountCrates")]);
    assert_has(&shore["items"].to_string(), "`Add` in `CountCrates`, for `delivery`");

    assert!(places(agent, "registration").is_empty());
    assert_has(&agent["notes"].to_string(), "does not register it");
    assert_has(&repo.text("trace metric crates_stowed_total --format mermaid"), "delivery");
}

#[test]
fn a_metric_is_found_as_it_is_pasted() {
    let repo = Repo::fixture();
    for pasted in [
        r#"delivery_duration_seconds_bucket{failed="ship_afloat",le="0.5"} 12"#,
        "delivery_duration_seconds_count 3",
        "# HELP delivery_duration_seconds Not ship_afloat.",
        "rate(delivery_duration_seconds_sum[5m])",
        "deliveryDuration",
    ] {
        assert_eq!(names(&repo, pasted), ["delivery_duration_seconds"]);
    }

    // A gauge has no buckets.
    assert_has(&repo.error("trace metric ship_afloat_bucket"), "Did you mean `ship_afloat`?");
    assert_has(&repo.error("trace metric 'ship_afloat / crates_stowed_total'"), "`crates_stowed_total`, `ship_afloat`");
    assert_has(&repo.error("trace metric '{'"), "no metric is named");
}

#[test]
fn a_metric_that_nothing_uses_is_an_answer() {
    let repo = Repo::copy();
    let idle = r#"var idle = prometheus.NewCounter(prometheus.CounterOpts{Subsystem: "yard", Name: "idle_total"})
func Idle() { idle.Inc() }"#;
    repo.declare(METRICS, &[], idle);

    let map = &repo.json("trace metric idle_total")["maps"][0];
    assert_eq!(map["name"], "yard_idle_total");
    assert_eq!(places(map, "use"), [repo.at(METRICS, "idle.Inc")]);
    assert_has(&map["notes"].to_string(), "No component was found to write or register it.");
}

#[test]
fn a_list_that_is_not_known_may_have_the_metric() {
    let repo = Repo::copy();
    repo.declare(METRICS, &["example.test/extras"], "");
    repo.edit(METRICS, "[]prometheus.Collector{deliveryDuration, shipAfloat}", "extras.All()");

    let answer = repo.json("trace metric crates_stowed_total --component agent");
    assert_has(&answer["maps"][0]["notes"].to_string(), "not all code could be followed");
    assert_has(&answer["unresolved"].to_string(), "which metrics are registered here is not known");
}

/// The fixture, with `statements` in place of the write of `ship_afloat`, whose one label is `ship`.
fn writing(statements: &str) -> Repo {
    let repo = Repo::copy();
    repo.declare(METRICS, &["os"], "func set(values ...string) { shipAfloat.WithLabelValues(values...).Set(1) }");
    repo.edit(METRICS, "shipAfloat.WithLabelValues(ship).Set(value)", statements);
    repo
}

#[test]
fn a_metric_needs_one_value_for_each_label() {
    for (statements, expected) in [
        (
            "shipAfloat.WithLabelValues().Set(value)",
            "`ship_afloat` has the label `ship`, and `WithLabelValues` is given 0 values, so it panics",
        ),
        ("both := []string{ship, os.Args[0]}\nshipAfloat.WithLabelValues(both...).Set(value)", "given 2 values"),
        ("shipAfloat.DeleteLabelValues(ship, ship)", "so it removes nothing"),
        (r#"shipAfloat.With(prometheus.Labels{"boat": ship}).Set(value)"#, "`With` is given the label `boat`"),
    ] {
        writing(statements).assert_finds("metric-labels", &[expected]);
    }
}

#[test]
fn labels_that_fit_or_are_not_known_are_no_finding() {
    let statements = r#"set(ship)
	shipAfloat.WithLabelValues(os.Args...).Set(value)
	var some []string
	if afloat { some = append(some, ship) }
	shipAfloat.WithLabelValues(some...).Set(value)
	shipAfloat.With(prometheus.Labels{"ship": ship}).Set(value)
	shipAfloat.With(prometheus.Labels{os.Args[1]: ship}).Set(value)
	filled := prometheus.Labels{}
	filled["ship"] = ship
	shipAfloat.With(filled).Set(value)
	shipAfloat.MustCurryWith(prometheus.Labels{"ship": ship}).WithLabelValues().Set(value)
	shipAfloat.DeletePartialMatch(prometheus.Labels{})"#;
    writing(statements).assert_finds("metric-labels", &[]);
}
