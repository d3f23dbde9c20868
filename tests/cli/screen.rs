//! What a terminal shows first, and the ways to the rest.

use itertools::Itertools;

use crate::support::{DELIVERY, Repo, assert_has, rows};

const TRACE: &str = "trace controller delivery";

/// `None` stands for a pipe.
fn shown(repo: &Repo, words: &str, columns: Option<usize>) -> String {
    let mut command = repo.command(words);
    match columns {
        Some(columns) => command.env("COLUMNS", columns.to_string()),
        None => command.env_remove("COLUMNS"),
    };
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

/// With a further package of tests for each number, all of which reach the delivery controller.
fn with_many_tests(packages: usize) -> Repo {
    let repo = Repo::copy();
    repo.declare(DELIVERY, &[], "func Weigh() int { return 1 }");
    for package in 0..packages {
        let tests = (0..9).map(|test| format!("func TestWeighsCargo{test}(t *testing.T) {{ delivery.Weigh() }}\n"));
        let imports = "import (\n\"testing\"\n\"example.test/flotilla/pkg/controllers/delivery\"\n)\n";
        repo.write(&format!("pkg/scales/s{package}/s_test.go"), &format!("package s\n{imports}{}", tests.format("")));
    }
    repo
}

#[test]
fn a_controller_s_map_opens_with_the_answer() {
    let text = shown(&Repo::fixture(), TRACE, None);
    let opening = text.split("\n\n").next().unwrap();
    insta::assert_snapshot!(opening);
}

#[test]
fn answers_fit_the_width_and_maps_the_height() {
    let repo = Repo::fixture();
    for (words, columns) in [TRACE, "trace search", "flags", "rbac", "deployments"].iter().cartesian_product([90, 120])
    {
        let text = shown(&repo, words, Some(columns));
        let is_command = |line: &str| ["go test", "ginkgo"].iter().any(|start| line.trim_start().starts_with(start));

        assert!(text.lines().all(|line| line.chars().count() <= columns || is_command(line)), "{text}");
        assert!(!words.starts_with("trace") || text.lines().count() <= 100, "{text}");
    }
}

#[test]
fn every_place_that_is_cut_is_in_a_section_that_the_answer_names() {
    let repo = Repo::fixture();
    let text = shown(&repo, TRACE, None);

    let (_, left_out) = text.split_once("or with --all:").unwrap();
    let left_out = left_out.split_once('.').unwrap().0.split_whitespace().step_by(2);
    let cut = text.lines().filter_map(|line| Some(line.split_once("more with --section ")?.1));
    let rest = shown(&repo, &format!("{TRACE} --section {}", left_out.chain(cut).join(",")), None);

    let maps = repo.json(TRACE)["maps"].as_array().unwrap().clone();
    let places = maps.iter().flat_map(|map| rows(&map["items"], &["at"])).collect_vec();
    assert!(places.iter().any(|at| !text.contains(at)));
    for at in places {
        assert!(text.split_whitespace().chain(rest.split_whitespace()).contains(&&*at), "{at} is lost");
    }
    assert!(!rest.contains("--section") && !shown(&repo, &format!("{TRACE} --all"), None).contains("--section"));
}

#[test]
fn a_section_that_is_not_there_is_an_error_that_offers_the_others() {
    let message = Repo::fixture().error(&format!("{TRACE} --section anchors"));
    assert_has(&message, "no heading of this answer has `anchors`");
    assert_has(&message, "wiring");
}

#[test]
fn an_impact_has_short_commands_and_a_shell_gets_the_exact_ones() {
    let repo = with_many_tests(200);
    let question = format!("impact {}", repo.at(DELIVERY, "func Weigh"));

    let text = shown(&repo, &question, None);
    assert!(text.lines().count() <= 60 && text.lines().all(|line| line.chars().count() <= 120), "{text}");
    assert_has(&text, "go test ./pkg/scales/s0 ./pkg/scales/s1 ");
    assert_has(&text, "more with --section");
    assert_has(&shown(&repo, &format!("{question} --all"), None), " ./pkg/scales/s99");

    let script = repo.text(&format!("{question} --format commands"));
    let exact = script.lines().filter(|line| !line.starts_with("# ginkgo")).collect_vec();
    assert_eq!(exact.len(), 200);
    assert!(
        exact.iter().all(|line| line.starts_with("go test ./pkg/scales/") && line.ends_with("|TestWeighsCargo8)$'"))
    );
    assert_eq!(repo.json(&question)["commands"][0], exact[0]);
    assert_has(&repo.error("flags --format commands"), "no commands format");
}

#[test]
fn a_folded_list_is_whole_in_json_and_with_all() {
    let repo = Repo::copy();
    repo.write(
        "pkg/util/knots.go",
        &(0..9).map(|n| format!("func Knot{n}() {{}}\n")).fold("package util\n".to_owned(), |a, b| a + &b),
    );

    let text = repo.text("impact pkg/util/knots.go");
    assert_has(&text, "Knot0, Knot1, Knot2 and 6 more");
    assert_has(&text, "--all spells out");
    assert_has(&repo.text("impact pkg/util/knots.go --all"), "Knot2, Knot3, Knot4");

    let labels = repo.text(&format!("--format json {TRACE}"));
    assert!(!labels.contains(" more\"") && !labels.contains(['\u{fdd0}', '\u{fdd1}']), "{labels}");
}

#[test]
fn a_pipe_gets_each_row_of_a_listing_on_one_line() {
    let repo = Repo::fixture();
    let text = shown(&repo, "flags", None);
    let rows = text.lines().filter(|line| line.starts_with("  --")).collect_vec();

    assert_eq!(rows.len(), repo.json("flags")["flags"].as_array().unwrap().len());
    assert!(rows.iter().all(|row| row.contains(".go:")), "{text}");
}

#[test]
fn effects_open_with_the_way_to_a_member_cluster_and_back() {
    let text = Repo::fixture().text("effects");
    insta::assert_snapshot!(text.split("\n\n").next().unwrap());
}
