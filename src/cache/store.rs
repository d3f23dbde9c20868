//! Values that are reused for as long as what they read is the same.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, Digest, Reader, Reads, digest, lock};

/// It serves one question. What is put in it stays in memory, for the other side of a change, until it is saved.
pub struct Store {
    cache: Option<Cache>,
    /// By the digest of their keys: the reads, and then the value.
    unsaved: Mutex<FxHashMap<Digest, Vec<u8>>>,
    has_two_sides: AtomicBool,
}

impl Store {
    pub fn new(cache: Option<Cache>) -> Self {
        Self { cache, unsaved: Mutex::default(), has_two_sides: AtomicBool::default() }
    }

    pub fn expect_two_sides(&self) {
        self.has_two_sides.store(true, Ordering::Relaxed);
    }

    /// False when nothing could ask for a value again, so that recording its reads would be a waste.
    pub fn is_wanted(&self) -> bool {
        self.cache.is_some() || self.has_two_sides.load(Ordering::Relaxed)
    }

    /// The value that was put under `key`, in this run or an earlier one, if all that it read is the same in `reader`.
    pub fn get<In, T>(&self, key: &impl Serialize, reader: &In) -> Option<(Reads<In::Read>, T)>
    where
        In: Reader<Read: DeserializeOwned>,
        T: DeserializeOwned,
    {
        let key = digest(key)?;
        let unsaved = lock(&self.unsaved).get(&key).cloned();
        unsaved
            .and_then(|entry| decode_if_it_holds(&entry, reader))
            .or_else(|| decode_if_it_holds(&self.cache.as_ref()?.entry(&key)?.get()?, reader))
    }

    /// `value` may depend only on `key` and on `reads`.
    pub fn put<R: Serialize>(&self, key: &impl Serialize, reads: &Reads<R>, value: &impl Serialize) {
        if let (Some(key), Ok(entry)) = (digest(key), postcard::to_stdvec(&(reads, value))) {
            lock(&self.unsaved).insert(key, entry);
        }
    }

    /// Moves what was put in this run to the disk.
    pub fn save(&self) {
        let Some(cache) = &self.cache else { return };
        let unsaved = std::mem::take(&mut *lock(&self.unsaved));
        let entries: Vec<_> =
            unsaved.into_iter().filter_map(|(key, entry)| Some((cache.entry(&key)?, entry))).collect();
        Cache::put(&entries);
    }
}

fn decode_if_it_holds<In, T>(entry: &[u8], reader: &In) -> Option<(Reads<In::Read>, T)>
where
    In: Reader<Read: DeserializeOwned>,
    T: DeserializeOwned,
{
    let (reads, value) = postcard::take_from_bytes::<Reads<In::Read>>(entry).ok()?;
    if !reads.holds_in(reader) {
        return None;
    }
    let value = reader.restore(&reads, || postcard::from_bytes(value).ok())?;
    Some((reads, value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::Recorder;

    /// Letters that are read by position.
    struct Letters(&'static str);

    impl Reader for Letters {
        type Read = usize;
        const REPEATS_IN_PARALLEL: bool = false;

        fn repeat(&self, position: &usize) -> Option<Digest> {
            digest(&self.0.chars().nth(*position)?)
        }
    }

    #[test]
    fn a_value_is_reused_while_what_it_read_is_the_same() {
        let (store, recorder) = (Store::new(None), Recorder::<usize>::default());
        recorder.note(0, &'a');
        recorder.note(2, &'c');
        store.put(&"key", &recorder.reads().unwrap(), &7_u8);

        let get = |key: &str, text| store.get::<_, u8>(&key, &Letters(text)).map(|(_, value)| value);
        assert_eq!(
            ["abc", "aXc", "Xbc", "abX", "ab"].map(|text| get("key", text)),
            [Some(7), Some(7), None, None, None]
        );
        assert_eq!(get("another key", "abc"), None);
    }

    #[test]
    fn a_read_with_two_results_spoils_every_record_that_includes_it() {
        let (outer, inner) = (Recorder::default(), Recorder::default());
        inner.note(0, &'a');
        inner.note(0, &'a');
        assert!(inner.reads().is_some());

        inner.note(0, &'b');
        outer.include_recorded(&inner);
        assert!(inner.reads().is_none() && outer.reads().is_none());
    }
}
