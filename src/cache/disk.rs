//! Bytes kept on disk between runs. Any failure is a miss, so a broken cache costs only time.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use sha1::{Digest as _, Sha1};

use super::{Digest, digest};

/// Entries are spread over 32 folders, so that a write has few of them to look over.
const FOLDERS: u8 = 32;
const FOLDER_LIMIT: u64 = 8 << 20;
/// Only files with this extension are ever deleted.
const EXTENSION: &str = "karmap";

#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
    /// Tells this build of karmap from any other.
    build: Digest,
}

/// One entry, which may not exist yet.
#[derive(Clone)]
pub struct CacheEntry {
    path: PathBuf,
    key: Digest,
}

impl Cache {
    /// In `KARMAP_CACHE_DIR`, or else in the user's cache folder.
    pub fn for_user() -> Option<Self> {
        let chosen = std::env::var_os("KARMAP_CACHE_DIR").filter(|folder| !folder.is_empty());
        Self::at(chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("karmap")))?)
    }

    fn at(root: PathBuf) -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let file = program.metadata().ok()?;
        let build = (env!("CARGO_PKG_VERSION"), program.to_string_lossy(), file.len(), file.modified().ok()?);
        Some(Self { root, build: digest(&build)? })
    }

    /// `None` for a key that refuses to be serialised.
    pub fn entry(&self, key: &impl Serialize) -> Option<CacheEntry> {
        let key = digest(&(self.build, key))?;
        let path = self.root.join(format!("{:02}/{}.{EXTENSION}", key[0] % FOLDERS, hex::encode(key)));
        Some(CacheEntry { path, key })
    }

    /// Stores these, and deletes the oldest entries to make room.
    pub fn put(entries: &[(CacheEntry, Vec<u8>)]) {
        let fitting = entries.par_iter().filter(|(_, value)| (value.len() as u64) < FOLDER_LIMIT);
        let folders: BTreeSet<_> =
            fitting.filter_map(|(entry, value)| entry.write(value).ok().and(entry.path.parent())).collect();
        folders.into_par_iter().for_each(trim);
    }
}

impl CacheEntry {
    pub fn get(&self) -> Option<Vec<u8>> {
        self.path.metadata().ok().filter(|file| file.is_file() && file.len() <= 2 * FOLDER_LIMIT)?;
        let mut value = fs::read(&self.path).ok()?;
        let checksum = value.split_off(value.len().checked_sub(self.key.len())?);
        (checksum == self.checksum(&value)).then_some(value)
    }

    fn checksum(&self, value: &[u8]) -> Digest {
        Sha1::new().chain_update(self.key).chain_update(value).finalize().into()
    }

    /// By renaming, so that a reader sees all of it or none. Only its owner can read the file.
    fn write(&self, value: &[u8]) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;

        let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
        file.write_all(&[value, &self.checksum(value)].concat())?;
        file.persist(&self.path)?;
        Ok(())
    }
}

fn trim(folder: &Path) {
    const BLOCK: u64 = 4096;
    let listed = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten();
    let own = listed.filter(|entry| entry.path().extension() == Some(OsStr::new(EXTENSION)));
    let dated = own.filter_map(|entry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len().next_multiple_of(BLOCK), entry.into_path()))
    });

    let mut total = 0;
    for (_, size, path) in dated.sorted().rev() {
        total += size;
        if total > FOLDER_LIMIT {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_make_room_and_other_files_stay() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path().to_owned()).unwrap();
        let entries = (0..).filter_map(|key| cache.entry(&key)).filter(|entry| entry.key[0] % FOLDERS == 0);
        let entries = entries.take(4).collect_vec();
        let notes = root.path().join("00/notes.txt");
        for (age, entry) in (0..).zip(&entries) {
            Cache::put(&[(entry.clone(), vec![7; 3 << 20])]);
            let written = std::time::UNIX_EPOCH + std::time::Duration::from_secs(age);
            fs::File::options().write(true).open(&entry.path).unwrap().set_modified(written).unwrap();
            fs::write(&notes, "a user's").unwrap();
        }
        assert_eq!(entries.iter().map(|entry| entry.get().is_some()).collect_vec(), [false, false, true, true]);
        assert!(notes.exists());
    }

    #[test]
    fn another_build_or_key_never_gets_an_entry() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path().to_owned()).unwrap();
        let own = cache.entry(&"key").unwrap();
        let foreign = Cache { build: [0; 20], ..cache }.entry(&"key").unwrap();
        Cache::put(&[(own.clone(), b"own".to_vec()), (foreign.clone(), b"foreign".to_vec())]);
        assert_eq!(own.get().unwrap(), b"own");
        fs::copy(&foreign.path, &own.path).unwrap();
        assert_eq!(own.get(), None);
    }
}
