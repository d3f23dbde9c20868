//! A copy of a checkout that can be edited.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Tree {
    pub root: PathBuf,
    /// Holds the copy, the cache and the inputs.
    scratch: TempDir,
    edits: Cell<u32>,
}

impl Tree {
    pub fn copy(checkout: &Path, revision: &str, scale: usize) -> Self {
        let (scratch, checkout) = (tempfile::tempdir().unwrap(), checkout.canonicalize().unwrap());
        let tree = Self { root: scratch.path().join("checkout"), scratch, edits: Cell::new(0) };
        fs::create_dir(&tree.root).unwrap();
        if checkout.join(".git").exists() {
            tree.git(&["clone", "--shared", "--no-checkout", checkout.to_str().unwrap(), "."]);
            tree.git(&["update-ref", "--no-deref", "HEAD", &format!("{revision}^{{commit}}")]);
            // Unlike a checkout, these go on when an object is missing.
            tree.git(&["restore", "--source=HEAD", ":/"]);
            tree.git(&["reset"]);
        } else {
            copy_folder(&checkout, &tree.root, &|_, bytes| bytes);
            tree.git(&["init"]);
            tree.commit();
            tree.git(&["tag", "v1.0.0"]);
        }
        (1..scale).for_each(|number| tree.add_copy(number));
        tree.commit();
        tree
    }

    /// Further components, each with packages of its own.
    fn add_copy(&self, number: usize) {
        let manifest = fs::read_to_string(self.root.join("go.mod")).unwrap();
        let module = manifest.lines().find_map(|line| line.strip_prefix("module ")).unwrap().trim();
        let commands = fs::read_dir(self.root.join("cmd")).unwrap().flatten();
        let commands = commands.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name());
        // Both ends of a command's name say what kind it is.
        let names = commands.map(|name| name.display().to_string()).filter(|name| !name.contains("-copy"));
        let mut moves: Vec<_> =
            names.map(|name| (format!("cmd/{name}-copy{number}-{name}"), format!("cmd/{name}"))).collect();
        moves.extend(["pkg", "operator", "test"].map(|old| (format!("{old}{number}"), old.to_owned())));
        let relink = |path: &Path, bytes: Vec<u8>| match path.extension() {
            Some(extension) if extension == "go" => {
                let move_one = |text: String, (new, old): &(String, String)| {
                    text.replace(&format!("{module}/{old}/"), &format!("{module}/{new}/"))
                };
                moves.iter().fold(String::from_utf8(bytes).unwrap(), move_one).into_bytes()
            }
            _ => bytes,
        };
        moves.iter().for_each(|(new, old)| copy_folder(&self.root.join(old), &self.root.join(new), &relink));
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        let author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.test"];
        let commit = ["commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--no-verify", "--message=change"];
        let before = self.git(&["rev-parse", "HEAD"]);
        self.git(&[&author[..], &commit].concat());
        assert_ne!(self.git(&["rev-parse", "HEAD"]), before, "git could not commit");
    }

    pub fn git(&self, words: &[&str]) -> String {
        String::from_utf8(Command::new("git").current_dir(&self.root).args(words).output().unwrap().stdout).unwrap()
    }

    pub fn karmap(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_karmap"));
        command.current_dir(&self.root).env("KARMAP_CACHE_DIR", self.scratch.path().join("cache"));
        command
    }

    pub fn json(&self, words: &[&str]) -> Value {
        let printed = self.karmap().arg("--format=json").args(words).output().unwrap().stdout;
        serde_json::from_slice(&printed).unwrap_or_default()
    }

    /// Writes a file beside the checkout, and gives the path to it from there.
    pub fn input(&self, name: &str, text: &str) -> String {
        fs::write(self.scratch.path().join(name), text).unwrap();
        format!("../{name}")
    }

    pub fn with_empty_cache<T>(&self, run: impl FnOnce() -> T) -> T {
        _ = fs::remove_dir_all(self.scratch.path().join("cache"));
        run()
    }

    /// Adds a statement that no earlier edit had to the first or the last function of a file.
    pub fn edit(&self, path: &str, is_first: bool) {
        let mut text = fs::read_to_string(self.root.join(path)).unwrap();
        let function = if is_first { text.find("\nfunc ") } else { text.rfind("\nfunc ") }.unwrap();
        let body = function + text[function..].find("{\n").unwrap() + 2;
        text.insert_str(body, &format!("\t_ = {}\n", self.edits.replace(self.edits.get() + 1)));
        fs::write(self.root.join(path), text).unwrap();
    }

    pub fn with_edit<T>(&self, path: &str, run: impl FnOnce() -> T) -> T {
        let original = fs::read(self.root.join(path)).unwrap();
        self.edit(path, false);
        let result = run();
        fs::write(self.root.join(path), original).unwrap();
        result
    }
}

fn copy_folder(from: &Path, to: &Path, change: &dyn Fn(&Path, Vec<u8>) -> Vec<u8>) {
    for entry in walkdir::WalkDir::new(from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, change(entry.path(), fs::read(entry.path()).unwrap())).unwrap();
    }
}
