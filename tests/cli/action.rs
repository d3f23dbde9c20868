//! The scripts of the GitHub Action, run as a runner would run them.
#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use crate::bots::with_a_bad_value;
use crate::support::{Repo, assert_has};

const KARMAP: &str = env!("CARGO_BIN_EXE_karmap");

fn run(repo: &Repo, script: &str, settings: &[(&str, &str)]) -> Output {
    let (scratch, project) = (repo.scratch.path(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let path = format!("{}:{}", Path::new(KARMAP).parent().unwrap().display(), env::var("PATH").unwrap());
    let files = ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH", "KARMAP_CACHE_DIR"];
    let mut bash = Command::new("bash");
    bash.arg(project.join("action").join(script)).current_dir(scratch).env("RUNNER_TEMP", scratch).env("PATH", path);
    bash.envs(files.map(|name| (name, scratch.join(name)))).envs(settings.iter().copied()).output().unwrap()
}

/// A clone of this depth of a pull request's merge commit, whose base has moved on.
fn merged(depth: u8) -> Repo {
    let repo = Repo::in_git();
    repo.git(&["switch", "--quiet", "--create", "change"]);
    let repo = with_a_bad_value(repo);
    repo.commit();
    repo.git(&["switch", "--quiet", "main"]);
    repo.write("pkg/later/later.go", "package later\n\nfunc Later() {}\n").commit();
    repo.git(&["merge", "--quiet", "--no-ff", "--no-edit", "change"]);
    repo.git(&["clone", "--quiet", "--no-local", &format!("--depth={depth}"), ".", "../clone"]);
    repo
}

/// For the pull request whose head is the revision `head`. `settings` take the place of the defaults.
fn review(repo: &Repo, head: &str, settings: &[(&str, &str)]) -> (Option<i32>, String) {
    let head = repo.git(&["rev-parse", head]);
    let defaults = [
        ("GITHUB_EVENT_NAME", "pull_request"),
        ("KARMAP_PULL_HEAD", head.trim()),
        ("KARMAP_BASE", ""),
        ("KARMAP_PATH", "clone"),
        ("KARMAP_FAIL_ON_ERROR", "true"),
    ];
    let output = run(repo, "review.sh", &[&defaults, settings].concat());
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_pull_request_gets_annotations_and_a_summary_of_its_own_change() {
    let repo = merged(2);
    let (status, annotations) = review(&repo, "change", &[]);
    assert_eq!(status, Some(1));
    assert_has(&annotations, "::error file=artifacts/deploy/karmada-controller-manager.yaml,line=");
    let summary = repo.read("../GITHUB_STEP_SUMMARY");
    assert!(summary.contains("--retire-after") && !summary.contains("Later"), "{summary}");

    let outputs = repo.read("../GITHUB_OUTPUT");
    let (folder, news) = outputs.trim().split_once('\n').unwrap();
    assert_eq!(fs::read_dir(folder.strip_prefix("folder=").unwrap()).unwrap().count(), 4);
    assert_eq!(news, "has-news=true");
    assert_eq!(review(&repo, "change", &[("KARMAP_FAIL_ON_ERROR", "false")]).0, Some(0));

    review(&repo, "change", &[("KARMAP_BASE", "HEAD")]);
    assert!(repo.read("../GITHUB_OUTPUT").ends_with("has-news=false\n"));
}

#[test]
fn the_previous_merge_is_not_taken_for_the_pull_request() {
    let (repo, event) = (merged(2), ("GITHUB_EVENT_NAME", "pull_request_target"));
    assert_eq!(review(&repo, "change", &[event]).0, Some(1));

    repo.git(&["switch", "--quiet", "--create", "next"]);
    repo.commit();
    for base in ["", "HEAD^1"] {
        let (status, annotations) = review(&repo, "next", &[event, ("KARMAP_BASE", base)]);
        assert_eq!(status, Some(2));
        assert_has(&annotations, "The checkout is not this pull request");
    }

    // A head that is itself a merge does not show its base.
    assert_has(&review(&repo, "main", &[]).1, "Set the input base");
}

#[test]
fn a_clone_without_the_base_fails_and_says_what_to_set() {
    let (status, annotations) = review(&merged(1), "change", &[("KARMAP_FAIL_ON_ERROR", "false")]);
    assert_eq!(status, Some(2));
    assert_has(&annotations, "fetch-depth: 2");
}

#[test]
#[ignore = "needs curl; .ci/run runs it"]
fn a_released_binary_is_used_if_it_has_its_checksum() {
    let repo = Repo::fixture();
    let (scratch, release) = (repo.scratch.path(), repo.scratch.path().join("fork/karmap/releases/download/v1.0.0"));
    fs::create_dir_all(&release).unwrap();
    fs::write(scratch.join("karmap"), "released").unwrap();
    let archive = release.join("karmap-Linux-X64.tar.gz");
    assert!(
        Command::new("tar").arg("-czf").arg(archive).arg("karmap").current_dir(scratch).status().unwrap().success()
    );
    fs::remove_file(scratch.join("karmap")).unwrap();
    let server = format!("file://{}", scratch.display());
    let settings = [
        ("GITHUB_SERVER_URL", server.as_str()),
        ("KARMAP_REPOSITORY", "fork/karmap"),
        ("KARMAP_REF", "v1.0.0"),
        ("RUNNER_OS", "Linux"),
        ("RUNNER_ARCH", "X64"),
    ];
    let is_refused =
        || !run(&repo, "install.sh", &settings).status.success() && !scratch.join("karmap/bin/karmap").exists();
    assert!(is_refused());
    fs::write(release.join("SHA256SUMS"), format!("{:064}  karmap-Linux-X64.tar.gz\n", 0)).unwrap();
    assert!(is_refused());

    let sums = Command::new("sha256sum").arg("karmap-Linux-X64.tar.gz").current_dir(&release).output().unwrap();
    fs::write(release.join("SHA256SUMS"), sums.stdout).unwrap();
    assert!(run(&repo, "install.sh", &settings).status.success());
    let folder = fs::read_to_string(scratch.join("GITHUB_PATH")).unwrap();
    assert_eq!(fs::read_to_string(Path::new(folder.trim()).join("karmap")).unwrap(), "released");
}
