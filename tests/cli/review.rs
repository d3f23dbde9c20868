//! The findings of a change: one for each cause, and none hidden by the change itself.

use crate::support::*;

const CONFIG: &str = ".karmap.toml";
const REVIEWS: [&str; 2] = ["impact --base HEAD", "check --base HEAD"];

pub fn add_a_gate(repo: &Repo) {
    repo.edit(FEATURES, "\tTariffs:  ", "\tFog: {Default: false, PreRelease: featuregate.Alpha},\n\tTariffs:  ");
    repo.declare(FEATURES, &[], "const Fog featuregate.Feature = \"Fog\"");
}

#[test]
fn a_gate_that_several_references_lack_is_one_finding() {
    let repo = Repo::in_git();
    add_a_gate(&repo);
    let pages = repo.findings("stale-flag-docs").len();
    assert!(pages > 1);

    for command in REVIEWS {
        let answer = repo.json(command);
        assert_eq!(rows(&answer["findings"], &["rule"]), ["stale-flag-docs"]);
        assert_has(&answer["findings"][0]["message"].to_string(), "The same goes for karmada-controller-manager");
        assert_eq!(answer["findings"].to_string().matches("docs/command-line-flags/").count(), pages);
    }
    assert_eq!(rows(&repo.json(REVIEWS[0])["companions"], &["at"]), [""; 0]);
}

#[test]
fn references_that_no_finding_names_are_one_companion() {
    let repo = Repo::in_git();
    repo.write(CONFIG, "[[suppress]]\nrule = 'stale-flag-docs'\nreason = 'renewed at release'\n").commit();
    add_a_gate(&repo);

    let answer = repo.json(REVIEWS[0]);
    assert_eq!(rows(&answer["findings"], &["rule"]), [""; 0]);
    let [label] = &rows(&answer["companions"], &["label"])[..] else { panic!("{}", answer["companions"]) };
    assert_has(label, "`karmada-controller-manager.md`");
}

#[test]
fn a_change_cannot_silence_itself_unseen() {
    for config in ["[[suppress]]\nrule = 'unknown-controller'\nreason = 'fine'\n", "select = ['unset-field']\n"] {
        let repo = Repo::in_git();
        repo.write(CONFIG, config).edit("artifacts/deploy/karmada-controller-manager.yaml", "*,beacon", "*,beacons");

        for command in REVIEWS {
            let findings = rows(&repo.json(command)["findings"], &["severity", "rule", "silenced"]);
            assert!(findings.contains(&"note unknown-controller error".to_owned()), "{findings:?}");
            assert_eq!(repo.run(command, "").status.code(), Some(0));

            for format in ["text", "markdown", "github", "sarif", "rdjson"] {
                assert_has(&repo.text(&format!("{command} --format {format}")), "to hide a new error");
            }
        }

        // What was accepted before the change stays quiet.
        repo.git(&["add", CONFIG]);
        repo.git(&["commit", "--quiet", "--message=configure"]);
        for command in REVIEWS {
            assert!(!repo.json(command)["findings"].to_string().contains("unknown-controller"));
        }
    }
}

#[test]
fn there_is_news_only_where_the_diff_does_not_say_it_all() {
    let repo = Repo::in_git();
    assert_eq!(repo.json(REVIEWS[0])["has_news"], false);

    repo.edit(DELIVERY, "refused the cargo", "turned the cargo away");
    assert_eq!(repo.json(REVIEWS[0])["has_news"], false);

    repo.edit(DELIVERY, "events.ReasonCargoDelivered", "\"CargoLanded\"");
    assert_eq!(repo.json(REVIEWS[0])["has_news"], true);
}
