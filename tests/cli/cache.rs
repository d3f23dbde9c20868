//! Whatever happens to the checkout or to the cache, the answer is that of `--no-cache`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use crate::support::*;

const MAP: &str = "trace controller delivery";

impl Repo {
    /// Asks twice, since the first run may only fill the cache.
    #[track_caller]
    fn fresh(&self, words: &str) -> String {
        let expected = self.run(&format!("--no-cache {words}"), "");
        assert_eq!([self.run(words, ""), self.run(words, "")], [expected.clone(), expected.clone()]);
        String::from_utf8([expected.stdout, expected.stderr].concat()).unwrap()
    }

    fn entries(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.cache()).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    /// How many entries a question adds or replaces.
    fn writes(&self, words: &str) -> usize {
        let before = self.entries();
        self.text(words);
        self.entries().iter().filter(|(path, content)| before.get(*path) != Some(content)).count()
    }
}

#[test]
fn only_what_was_edited_is_parsed_again() {
    let repo = Repo::in_git();
    assert_eq!(repo.writes(&format!("--no-cache {MAP}")), 0);
    assert!(repo.writes(MAP) > 10);
    assert_eq!(repo.writes(MAP), 0);
    // One entry is the answer.
    assert_eq!(repo.writes(&format!("--rev v1.0.0 {MAP}")), 1);
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    assert_eq!(repo.writes(&format!("-C ../linked {MAP}")), 1);
    repo.edit(DELIVERY, "delivery-controller", "handover-controller");
    // The answer, the file, and the facts and detail of the controller in each of two binaries.
    assert_eq!(repo.writes(MAP), 6);
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), format!(" M {DELIVERY}\n"));
}

#[test]
fn only_the_controllers_that_read_an_edit_are_run_again() {
    let repo = Repo::copy();
    assert!(repo.writes("resources") > 30);
    repo.edit("pkg/controllers/beacon/beacon.go", "package beacon", "\npackage beacon");
    // The answer, the file, and the controller.
    assert_eq!(repo.writes("resources"), 3);
}

#[test]
fn a_declaration_that_nothing_reads_and_the_lines_that_it_moves_cost_no_run() {
    const SHARED: &str = "pkg/util/worker.go";
    let repo = Repo::copy();
    repo.fresh("check --notes");
    let everything = repo.fresh("--format json effects") + &repo.fresh("--format json resources");

    for path in [SHARED, DELIVERY] {
        repo.edit(path, "\n)\n", "\n)\n\nfunc unused() {\n}\n");
    }

    // The answer and the two files.
    assert!(repo.writes("--format json effects") <= 3);
    assert_ne!(repo.fresh("--format json effects") + &repo.fresh("--format json resources"), everything);
    repo.fresh("check --notes");
}

#[test]
fn no_run_of_a_controller_outlives_an_edit_to_its_code() {
    let (repo, mut random) = (Repo::in_git(), fastrand::Rng::with_seed(6));
    let is_code =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "go") && !path.to_string_lossy().contains("_test");
    let files = Vec::from_iter(files_under(&repo.root.join("pkg")).into_iter().filter(is_code));
    for _ in 0..rounds() {
        for file in random.choose_multiple(&files, 3) {
            let text = fs::read_to_string(file).unwrap();
            let mut lines = Vec::from_iter(text.lines());
            // Either citations move, or the code changes, and perhaps no longer parses.
            let line = random.usize(..lines.len());
            match random.u8(..4) {
                0 => lines.insert(0, ""),
                1 => _ = lines.remove(line),
                _ => lines.insert(line, ""),
            }
            fs::write(file, lines.join("\n")).unwrap();
        }
        for words in ["rbac", "check", "effects", "impact --base HEAD", "impact pkg/util/worker.go"] {
            let words = format!("--format json {words}");
            assert_eq!(repo.run(&words, ""), repo.run(&format!("--no-cache {words}"), ""), "{words}");
        }
    }
}

#[test]
fn a_fault_in_a_controller_is_reported_after_an_edit_elsewhere() {
    let repo = Repo::copy();
    repo.edit(DELIVERY, "sweep(ctx context.Context", "sweep(ctx context.Context = =");
    assert_has(&repo.fresh("resources"), "only what parsed is used");
    repo.edit("pkg/controllers/beacon/beacon.go", "package beacon", "\npackage beacon");
    assert_has(&repo.fresh("resources"), "only what parsed is used");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let repo = Repo::in_git();
    repo.fresh(MAP);
    let file = repo.root.join(DELIVERY);
    let written = file.metadata().unwrap().modified().unwrap();
    repo.edit(DELIVERY, "delivery-controller", "handover-controller");
    fs::File::options().write(true).open(file).unwrap().set_modified(written).unwrap();
    assert_has(&repo.fresh(MAP), "handover-controller");
}

#[test]
fn each_kind_of_change_is_seen() {
    let repo = Repo::in_git();
    repo.git(&["switch", "--quiet", "--create", "work"]);
    let questions =
        [MAP, "impact", "--rev work check --base main", "history gate FastLane", "impact pkg/util/extra.go"];
    let answers = || questions.map(|words| repo.fresh(words));
    let test =
        "package delivery\nimport \"testing\"\nfunc TestLate(t *testing.T) { (&Controller{}).sweep(nil, nil) }\n";
    let changes: [(&str, &dyn Fn()); 8] = [
        ("a new test", &|| _ = repo.write("pkg/controllers/delivery/late_test.go", test)),
        ("a file that was absent", &|| _ = repo.write("pkg/util/extra.go", "package util\nfunc Extra() {}\n")),
        ("an ignore rule", &|| _ = repo.write(".git/info/exclude", "extra.go\n")),
        ("a removed manifest", &|| fs::remove_file(repo.root.join("artifacts/agent/rbac.yaml")).unwrap()),
        ("a commit", &|| _ = repo.commit()),
        ("a tag", &|| _ = repo.git(&["tag", "v1.1.0"])),
        ("a moved base", &|| _ = repo.git(&["branch", "--force", "main"])),
        ("no repository", &|| fs::remove_dir_all(repo.root.join(".git")).unwrap()),
    ];
    let mut before = answers();
    for (what, change) in changes {
        change();
        let after = answers();
        assert_ne!(before, after, "{what}");
        before = after;
    }
}

#[test]
fn each_option_has_its_own_answer() {
    let repo = Repo::fixture();
    let options = ["", "--all", "--component agent", "--format json", "--format markdown --max-length 900"];
    let answers = options.map(|option| repo.fresh(&format!("{MAP} {option}")));
    assert_eq!(std::collections::BTreeSet::from(answers).len(), options.len());
    assert_ne!(repo.fresh("check --explain"), repo.fresh("check --explain unset-field"));
}

#[test]
fn nothing_that_a_user_supplies_is_stored() {
    let repo = Repo::fixture();
    for secret in ["hunter2", "swordfish"] {
        assert_has(&repo.text_with("cite --fix -", secret), secret);
        assert!(repo.entries().values().all(|entry| !String::from_utf8_lossy(entry).contains(secret)));
    }
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let (repo, mut random) = (Repo::fixture(), fastrand::Rng::with_seed(3));
    let expected = repo.fresh(MAP);
    let sound = repo.entries();
    for damage in ["flipped", "truncated", "another's", "a folder"] {
        for (path, mut content) in sound.clone() {
            let place = random.usize(..content.len());
            match damage {
                "flipped" => content[place] ^= 1 << random.u8(..8),
                "truncated" => content.truncate(place),
                _ => content = random.choice(sound.values()).unwrap().clone(),
            }
            fs::remove_file(&path).unwrap();
            if damage == "a folder" { fs::create_dir(path) } else { fs::write(path, content) }.unwrap();
        }
        assert_eq!([repo.text(MAP), repo.text(MAP)], [&*expected; 2], "{damage}");
    }
}

#[test]
fn a_cache_that_cannot_be_made_changes_nothing() {
    let repo = Repo::fixture();
    fs::write(repo.cache(), "a file of the user's").unwrap();
    assert_has(&repo.fresh(MAP), "delivery-controller");
    assert_eq!(fs::read_to_string(repo.cache()).unwrap(), "a file of the user's");
}

#[cfg(unix)]
#[test]
fn a_read_only_or_full_cache_changes_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::copy();
    let expected = repo.text(&format!("--no-cache {MAP}"));
    // A cap on the size of files makes writes fail half way, as a full disk does. It binds root too.
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {MAP}");
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_karmap")]).current_dir(&repo.root);
    shell.env("COLUMNS", WIDE);
    shell.env("KARMAP_CACHE_DIR", repo.cache()).assert().success().stdout(expected.clone()).stderr("");
    assert_eq!(repo.text(MAP), expected);

    let permit = |mode| {
        for entry in walkdir::WalkDir::new(repo.cache()).into_iter().flatten() {
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    permit(0o500);
    repo.edit(DELIVERY, "delivery-controller", "handover-controller");
    assert_has(&repo.fresh(MAP), "handover-controller");
    permit(0o700);
}

#[test]
fn runs_at_once_and_killed_runs_change_nothing() {
    let repo = Repo::fixture();
    let expected = repo.text(&format!("--no-cache {MAP}"));
    let start = || {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_karmap"));
        command.current_dir(&repo.root).env("KARMAP_CACHE_DIR", repo.cache()).env("COLUMNS", WIDE).args(MAP.split(' '));
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    for run in [(); 8].map(|()| start()) {
        assert_eq!(String::from_utf8(run.wait_with_output().unwrap().stdout).unwrap(), expected);
    }
    for written in [1, 4, 16] {
        fs::remove_dir_all(repo.cache()).unwrap();
        let mut run = start();
        while files_under(&repo.cache()).len() < written && run.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(100));
        }
        run.kill().and_then(|()| run.wait()).unwrap();
        assert_eq!(repo.text(MAP), expected);
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let repo = Repo::fixture();
    for words in BROAD_QUESTIONS {
        let with = |threads| {
            let mut command = repo.command(&format!("--no-cache --format json {words}"));
            command.env("RAYON_NUM_THREADS", threads).output().unwrap()
        };
        let alone = with("1");
        assert!(!alone.stdout.is_empty() && with("3") == alone && with("16") == alone, "{words}");
    }
}
