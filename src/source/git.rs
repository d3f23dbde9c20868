//! Git's objects, through its plumbing commands. Nothing is fetched, and user input is never an option.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::journal::SourceQuery;
use super::{Journal, ReadError, Release, RepoPath, SourceError, lock};

const INDEX_FILE: &str = "GIT_INDEX_FILE";
const READS_INDEX: &str = "--cached";

/// The name of a git object, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectId(Arc<str>);

impl ObjectId {
    /// The name that a SHA-1 repository gives a file with this content.
    pub(super) fn for_blob(content: &[u8]) -> Self {
        let header = format!("blob {}\0", content.len());
        Self::from_raw(&Sha1::new().chain_update(header).chain_update(content).finalize())
    }

    fn from_raw(bytes: &[u8]) -> Self {
        Self(hex::encode(bytes).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    File,
    Folder,
    Link,
}

pub struct TreeEntry {
    pub name: String,
    pub mode: Mode,
    pub id: ObjectId,
}

pub struct Repository {
    folder: Arc<Path>,
    journal: Journal,
    /// Where `folder` is inside the repository, without a final slash.
    pub prefix: String,
    is_shallow: bool,
    may_be_sparse: bool,
    /// Those that no thread is using. Git unpacks one object at a time, so each thread gets its own.
    readers: Mutex<Vec<ObjectReader>>,
    trees: Mutex<FxHashMap<ObjectId, Arc<[TreeEntry]>>>,
    /// Objects that were read ahead, until they are asked for.
    ahead: Mutex<FxHashMap<ObjectId, Vec<u8>>>,
}

impl Repository {
    pub fn discover(folder: &Path, journal: &Journal) -> Result<Self, SourceError> {
        let found = Self::at(folder, journal);
        let seen = || {
            found
                .as_ref()
                .map(|found| (&found.prefix, found.is_shallow, found.may_be_sparse))
                .map_err(SourceError::to_string)
        };
        journal.note(&folder.into(), || (SourceQuery::GitDiscover, seen()));
        found
    }

    fn at(folder: &Path, journal: &Journal) -> Result<Self, SourceError> {
        let output = git(folder)
            .args(["rev-parse", "--is-shallow-repository", "--show-prefix", "--git-path", "info/sparse-checkout"])
            .output()
            .map_err(|error| SourceError::GitMissing(error.kind()))?;
        if !output.status.success() {
            let is_foreign = String::from_utf8_lossy(&output.stderr).contains("safe.directory");
            return Err(if is_foreign { SourceError::ForeignRepository } else { SourceError::NotARepository });
        }

        let printed = String::from_utf8_lossy(&output.stdout);
        let mut lines = printed.lines();
        Ok(Self {
            folder: folder.into(),
            journal: journal.clone(),
            is_shallow: lines.next() == Some("true"),
            prefix: lines.next().unwrap_or_default().trim_end_matches('/').to_owned(),
            may_be_sparse: lines.next().is_some_and(|patterns| folder.join(patterns).exists()),
            readers: Mutex::default(),
            trees: Mutex::default(),
            ahead: Mutex::default(),
        })
    }

    pub(super) fn further_up(&self, levels: usize) -> Result<Self, SourceError> {
        Self::discover(self.folder.ancestors().nth(levels).ok_or(SourceError::NotARepository)?, &self.journal)
    }

    /// The commit that a tag, branch or hash names, and its tree.
    pub fn resolve(&self, revision: &str) -> Result<(ObjectId, ObjectId), SourceError> {
        let find = |name: String| self.object(&name).ok().map(|(id, _)| id);
        // Peeled in a second step, because a suffix would change the meaning of `:/text`.
        let commit = Some(revision)
            .filter(|name| !name.is_empty() && !name.contains(char::is_control))
            .and_then(|name| find(name.to_owned()))
            .and_then(|object| find(format!("{}^{{commit}}", object.0)));
        let tree = commit.as_ref().and_then(|commit| find(format!("{}^{{tree}}", commit.0)));
        self.journal.note(&self.folder, || (SourceQuery::GitResolve(revision.to_owned()), (&commit, &tree)));

        let name = revision.escape_debug().to_string();
        match (commit, tree) {
            (Some(commit), Some(tree)) => Ok((commit, tree)),
            (Some(_), None) => Err(SourceError::MissingObjects(name)),
            (None, _) if self.is_shallow => Err(SourceError::ShallowClone(name)),
            (None, _) => Err(SourceError::UnknownRevision(name)),
        }
    }

    pub fn is_branch(&self, name: &str) -> bool {
        ["refs/heads/", "refs/remotes/"]
            .iter()
            .map(|kind| self.resolve(&format!("{kind}{}", name.trim_start_matches(kind))))
            .any(|found| matches!(found, Ok(_) | Err(SourceError::MissingObjects(_))))
    }

    /// A fork's `upstream` is ahead of its `origin`, and so nearer to where a change began.
    pub fn default_branch(&self) -> Result<String, SourceError> {
        let remote = ["upstream", "origin"]
            .into_iter()
            .flat_map(|remote| ["HEAD", "master", "main"].map(|name| format!("{remote}/{name}")));
        remote
            .chain(["master", "main"].map(str::to_owned))
            .find(|name| self.is_branch(name))
            .ok_or(SourceError::NoDefaultBranch)
    }

    /// The files under this folder whose time or size differs from what `commit` had, and the untracked ones.
    /// Unlike `git diff`, this does not write the index.
    pub(super) fn touched_since(&self, commit: &ObjectId) -> Option<Vec<RepoPath>> {
        let changed =
            ["diff-index", "--name-only", "--relative", "--no-renames", "--ignore-submodules", "-z", &commit.0];
        let others = ["ls-files", "--others", "--exclude-standard", "-z"];

        let (tracked, untracked) = rayon::join(|| self.output(&changed), || self.output(&others));
        Some((tracked? + &untracked?).split_terminator('\0').filter_map(listed_path).collect())
    }

    /// The files under this folder in which the index differs from `commit`, each with its staged content. That is
    /// `None` for one that is removed, or is no plain file.
    pub(super) fn staged_since(&self, commit: &ObjectId) -> Result<Vec<(RepoPath, Option<ObjectId>)>, SourceError> {
        // A file that `git add --intent-to-add` only announced is not committed.
        let options = ["--relative", "--no-renames", "--ignore-submodules", "--ita-invisible-in-index", "-z"];
        let listed = self.output(&[&["diff-index", READS_INDEX][..], &options, &[&commit.0]].concat());

        // Each entry is `:OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS`, and then its path.
        let mut staged = Vec::new();
        for (fields, path) in listed.ok_or(SourceError::NoChangedFiles)?.split_terminator('\0').tuples() {
            let (_, mode, _, id, status) = fields.split(' ').collect_tuple().ok_or(SourceError::NoChangedFiles)?;
            if status == "U" {
                return Err(SourceError::Unmerged);
            }
            staged.extend(listed_path(path).map(|path| (path, mode.starts_with("100").then(|| ObjectId(id.into())))));
        }
        Ok(staged)
    }

    /// The plain files under this folder that a sparse checkout leaves out. `None` in any other checkout.
    pub(super) fn sparse_files(&self) -> Option<BTreeMap<RepoPath, ObjectId>> {
        self.may_be_sparse.then_some(())?;
        let listed = self.output(&["ls-files", "-t", "--stage", "-z"])?;
        let files = listed.split('\0').filter_map(|entry| {
            let (fields, path) = entry.strip_prefix("S 100")?.split_once('\t')?;
            Some((listed_path(path)?, ObjectId(fields.split(' ').nth(1)?.into())))
        });
        Some(files.collect())
    }

    /// The last commit that two commits share. `None` where the clone's history does not reach it.
    pub fn merge_base(&self, a: &ObjectId, b: &ObjectId) -> Option<String> {
        Some(self.output(&["merge-base", &a.0, &b.0])?.trim().to_owned())
    }

    /// In the order of their versions.
    pub fn releases(&self) -> Vec<Release> {
        let listed = self.output(&["for-each-ref", "--format=%(refname:strip=2)", "refs/tags"]).unwrap_or_default();
        let mut releases: Vec<_> = listed.lines().filter_map(Release::named).collect();
        releases.sort();
        releases
    }

    /// What a git command prints, if it succeeds.
    pub(super) fn output(&self, arguments: &[&str]) -> Option<String> {
        self.journal.git_output(&self.folder, arguments, || {
            let index = arguments.contains(&READS_INDEX).then(|| index_of_hook(&self.folder)).flatten();
            let output = git(&self.folder).args(arguments).envs(index.map(|file| (INDEX_FILE, file))).output().ok();
            output.filter(|output| output.status.success()).map(|output| super::decode(&output.stdout))
        })
    }

    pub fn blob(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        if let Some(content) = lock(&self.ahead).remove(id) {
            return Ok(content);
        }
        self.object(&id.0).map(|(_, content)| content).inspect_err(|error| {
            self.journal.note(&self.folder, || (SourceQuery::GitObject(id.clone()), error.to_string()))
        })
    }

    pub fn tree(&self, id: &ObjectId) -> Result<Arc<[TreeEntry]>, ReadError> {
        let known = || lock(&self.trees);
        if let Some(tree) = known().get(id) {
            return Ok(tree.clone());
        }
        let entries: Arc<[_]> = parse_tree(&self.blob(id)?, id.0.len() / 2).ok_or(ReadError::MissingObject)?.into();
        known().insert(id.clone(), entries.clone());
        Ok(entries)
    }

    /// For objects that are about to be asked for. Waiting for git once for each costs more than unpacking them.
    pub fn read_ahead<'i>(&self, ids: impl Iterator<Item = &'i ObjectId>) {
        /// The names have to fit in a pipe on any system, since no answer is read until all are written.
        const BATCH: usize = 48;
        let unread: Vec<_> = ids.filter(|id| !lock(&self.trees).contains_key(id)).map(ObjectId::as_str).collect();
        for names in unread.chunks(BATCH) {
            let found = self.objects(names).into_iter().flatten().flatten();
            lock(&self.ahead).extend(found);
        }
    }

    fn object(&self, name: &str) -> FoundObject {
        self.objects(&[name])?.remove(0)
    }

    fn objects(&self, names: &[&str]) -> Result<Vec<FoundObject>, ReadError> {
        let idle = lock(&self.readers).pop();
        let mut reader = idle.map_or_else(|| ObjectReader::start(&self.folder), Ok)?;
        // Git exits on some names and on a corrupt object; the next request then starts it again.
        let answers = reader.request(names).map_err(|_| ReadError::MissingObject)?;
        lock(&self.readers).push(reader);
        Ok(answers)
    }
}

type FoundObject = Result<(ObjectId, Vec<u8>), ReadError>;

/// A running `git cat-file --batch`.
struct ObjectReader {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(folder: &Path) -> io::Result<Self> {
        let mut command = git(folder);
        // With `git replace`, an object's name would not say what is in it.
        command.env("GIT_NO_REPLACE_OBJECTS", "1");
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, output: BufReader::with_capacity(1 << 16, output) })
    }

    /// An error means that the process can answer no more requests.
    fn request(&mut self, names: &[&str]) -> io::Result<Vec<FoundObject>> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((names.join("\n") + "\n").as_bytes())?;
        names.iter().map(|_| self.answer()).collect()
    }

    fn answer(&mut self) -> io::Result<FoundObject> {
        let mut header = String::new();
        if self.output.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }

        let mut words = header.split_ascii_whitespace();
        let (Some(id), Some(Ok(size))) = (words.next(), words.next_back().map(str::parse::<u64>)) else {
            return Ok(Err(ReadError::MissingObject));
        };
        if size > ReadError::SIZE_LIMIT {
            io::copy(&mut self.output.by_ref().take(size + 1), &mut io::sink())?;
            return Ok(Err(ReadError::TooLarge));
        }

        let mut content = vec![0; size as usize + 1];
        self.output.read_exact(&mut content)?;
        content.pop();
        Ok(Ok((ObjectId(id.into()), content)))
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.child.wait();
    }
}

fn listed_path(path: &str) -> Option<RepoPath> {
    RepoPath::new(&RepoPath::spelling(path.as_bytes()))
}

/// `git commit --all` and `git commit PATH` stage into an index of their own, which they name to their hooks. A hook runs
/// at the top of its work tree, so the name holds only for a folder in there.
fn index_of_hook(folder: &Path) -> Option<PathBuf> {
    let (file, top) = (std::env::var_os(INDEX_FILE)?, std::env::current_dir().ok()?.canonicalize().ok()?);
    folder.starts_with(&top).then(|| top.join(file))
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // Git before 2.45 ignores GIT_NO_LAZY_FETCH, so transports are forbidden as well.
    command.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command.args(["-c", "core.fsmonitor=false"]);
    // Inside a git hook these name the hook's repository, which need not be the one given to -C.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", INDEX_FILE] {
        command.env_remove(variable);
    }
    command
}

/// Each entry of a tree object is `MODE NAME\0` and a raw object id.
fn parse_tree(mut content: &[u8], id_length: usize) -> Option<Vec<TreeEntry>> {
    let mut entries = Vec::new();
    while !content.is_empty() {
        let (heading, rest) = content.split_at(memchr::memchr(0, content)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        let (mode, name) = heading.split_at(memchr::memchr(b' ', heading)?);
        content = rest;

        let mode = match mode {
            b"40000" => Mode::Folder,
            b"120000" => Mode::Link,
            b"160000" => continue,
            _ => Mode::File,
        };
        entries.push(TreeEntry { name: RepoPath::spelling(&name[1..]), mode, id: ObjectId::from_raw(id) });
    }
    Some(entries)
}
