//! A checkout to put questions to.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

pub const CONTROLLERS: &str = "cmd/controller-manager/app/controllers.go";
pub const COMMAND: &str = "cmd/controller-manager/app/command.go";
pub const DISPATCHER: &str = "pkg/controllers/context/context.go";
pub const PLUGINS: &str = "pkg/scheduler/framework/plugins/registry.go";
pub const OPTIONS: &str = "cmd/controller-manager/app/options/options.go";
pub const DELIVERY: &str = "pkg/controllers/delivery/delivery.go";
pub const FEATURES: &str = "pkg/features/features.go";

/// As `COLUMNS`, keeps each row on one line.
pub const WIDE: &str = "2000";

/// Between them, these read every kind of file and run every part of the fixture.
pub const BROAD_QUESTIONS: [&str; 7] = [
    "check --notes",
    "flags",
    "deployments",
    "rbac",
    "trace controller delivery",
    "trace search proxy",
    "trace scheduler",
];

pub struct Repo {
    pub root: PathBuf,
    /// Holds the cache, and the checkout if that is a copy.
    pub scratch: TempDir,
}

impl Repo {
    /// The fixture itself, which must not be changed.
    pub fn fixture() -> Self {
        Self {
            root: Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/flotilla"),
            scratch: tempfile::tempdir().unwrap(),
        }
    }

    /// A copy of the fixture that is not in git.
    pub fn copy() -> Self {
        Self::fixture().copied()
    }

    /// A copy of the fixture that kubebuilder could have laid out.
    pub fn lighthouse() -> Self {
        let fixture = Self::fixture();
        Self { root: fixture.root.with_file_name("lighthouse"), ..fixture }.copied()
    }

    fn copied(self) -> Self {
        let Self { root: original, scratch } = self;
        let root = scratch.path().join("a chéckout");
        for file in files_under(&original) {
            let target = root.join(file.strip_prefix(&original).unwrap());
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(file, target).unwrap();
        }
        Self { root, scratch }
    }

    /// A copy with one commit, on `main`, that is tagged v1.0.0.
    pub fn in_git() -> Self {
        let repo = Self::copy();
        repo.git(&["init", "--quiet", "--initial-branch=main"]);
        repo.release("v1.0.0");
        repo
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = std::process::Command::new("git");
        git.current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE");
        let output =
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.test"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Commits everything, and gives the commit.
    pub fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    pub fn release(&self, tag: &str) -> String {
        let commit = self.commit();
        self.git(&["tag", tag]);
        commit
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) -> &Self {
        assert!(self.root.starts_with(self.scratch.path()), "only a copy may be changed");
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
        self
    }

    /// Replaces the first `old`, which has to be there.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, &text.replacen(old, new, 1))
    }

    /// Adds declarations to a Go file, and the imports that it lacks.
    pub fn declare(&self, path: &str, imports: &[&str], declarations: &str) -> &Self {
        let text = self.read(path);
        let lacking = imports.iter().filter(|import| !text.contains(&format!("{import:?}")));
        let imports: String = lacking.map(|import| format!("import {import:?}\n")).collect();
        self.write(
            path,
            &format!("{}\n{declarations}\n", text.replacen("\nimport ", &format!("\n{imports}import "), 1)),
        )
    }

    /// The citation of the first line that has `text`.
    pub fn at(&self, path: &str, text: &str) -> String {
        let line = self.read(path).lines().position(|line| line.contains(text));
        format!("{path}:{}", line.unwrap_or_else(|| panic!("{path} lacks {text}")) + 1)
    }

    pub fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    /// `words` are split as a shell would split them.
    pub fn command(&self, words: &str) -> Command {
        let mut command = cargo_bin_cmd!("karmap");
        command
            .current_dir(&self.root)
            .env("KARMAP_CACHE_DIR", self.cache())
            .env("GOMODCACHE", self.scratch.path().join("modules"))
            .env_remove("KARMAP_LOG")
            .env("COLUMNS", WIDE)
            // Ends a hang; no test is about speed.
            .timeout(Duration::from_secs(300))
            .args(shlex::split(words).unwrap());
        command
    }

    pub fn run(&self, words: &str, input: &str) -> Output {
        self.command(words).write_stdin(input).output().unwrap()
    }

    pub fn text_with(&self, words: &str, input: &str) -> String {
        let output = self.run(words, input);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn text(&self, words: &str) -> String {
        self.text_with(words, "")
    }

    /// Without the last line, which names a commit.
    pub fn body(&self, words: &str) -> String {
        self.text(words).rsplit_once("\nRead from").unwrap().0.to_owned()
    }

    pub fn json_with(&self, words: &str, input: &str) -> Value {
        serde_json::from_str(&self.text_with(&format!("--format json {words}"), input)).unwrap()
    }

    pub fn json(&self, words: &str) -> Value {
        self.json_with(words, "")
    }

    /// The message of a question that cannot be answered.
    pub fn error_with(&self, words: &str, input: &str) -> String {
        let output = self.run(words, input);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
        assert!(!message.contains(self.scratch.path().to_str().unwrap()), "{message}");
        message
    }

    pub fn error(&self, words: &str) -> String {
        self.error_with(words, "")
    }
}

/// How long the tests that edit the fixture at random go on.
pub fn rounds() -> u64 {
    std::env::var("KARMAP_TEST_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap())
}

/// In the order of their names.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// For each row, the values under `keys` on one line.
pub fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |row: &Value| keys.iter().map(|key| plain(&row[key])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(line).collect()
}

/// The places of one role in a map.
pub fn places(map: &Value, role: &str) -> Vec<String> {
    rows(&map["items"], &["role", "at"])
        .iter()
        .filter_map(|row| Some(row.strip_prefix(role)?.strip_prefix(' ')?.to_owned()))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

impl Repo {
    /// The message and the place of each finding of some rules of `check`.
    pub fn findings(&self, rules: &str) -> Vec<String> {
        rows(&self.json(&format!("check --select {rules}"))["findings"], &["message", "at"])
    }

    /// That the findings of `rules` are one for each of `expected`, which is a part of it.
    #[track_caller]
    pub fn assert_finds(&self, rules: &str, expected: &[&str]) -> &Self {
        let found = self.findings(rules);
        let is_found = |part: &&str| found.iter().any(|finding| finding.contains(part));
        assert!(found.len() == expected.len() && expected.iter().all(is_found), "expected {expected:?} in {found:#?}");
        self
    }
}
