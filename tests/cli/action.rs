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

/// Reviews a clone of this depth of a pull request's merge commit, whose base has moved on.
fn review(depth: u8, fails_on_error: &str) -> (Repo, Option<i32>, String) {
    let repo = Repo::in_git();
    repo.git(&["switch", "--quiet", "--create", "change"]);
    let repo = with_a_bad_value(repo);
    repo.commit();
    repo.git(&["switch", "--quiet", "main"]);
    repo.write("pkg/later/later.go", "package later\n\nfunc Later() {}\n").commit();
    repo.git(&["merge", "--quiet", "--no-ff", "--no-edit", "change"]);
    repo.git(&["clone", "--quiet", "--no-local", &format!("--depth={depth}"), ".", "../clone"]);
    let settings = [
        ("GITHUB_EVENT_NAME", "pull_request"),
        ("KARMAP_BASE", ""),
        ("KARMAP_PATH", "clone"),
        ("KARMAP_FAIL_ON_ERROR", fails_on_error),
    ];
    let output = run(&repo, "review.sh", &settings);
    (repo, output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_pull_request_gets_annotations_and_a_summary_of_its_own_change() {
    let (repo, status, annotations) = review(2, "true");
    assert_eq!(status, Some(1));
    assert_has(&annotations, "::error file=artifacts/deploy/karmada-controller-manager.yaml,line=");
    let summary = repo.read("../GITHUB_STEP_SUMMARY");
    assert!(summary.contains("--retire-after") && !summary.contains("Later"), "{summary}");
    let folder = repo.read("../GITHUB_OUTPUT");
    assert_eq!(fs::read_dir(folder.trim().strip_prefix("folder=").unwrap()).unwrap().count(), 4);
    assert_eq!(review(2, "false").1, Some(0));
}

#[test]
fn a_clone_without_the_base_fails_and_says_what_to_set() {
    let (_, status, annotations) = review(1, "false");
    assert_eq!(status, Some(2));
    assert_has(&annotations, "fetch-depth: 2");
}

#[test]
#[ignore = "needs curl; .ci/run runs it"]
fn a_released_binary_is_used_in_place_of_a_build() {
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
    assert!(run(&repo, "install.sh", &settings).status.success());
    let folder = fs::read_to_string(scratch.join("GITHUB_PATH")).unwrap();
    assert_eq!(fs::read_to_string(Path::new(folder.trim()).join("karmap")).unwrap(), "released");
}
