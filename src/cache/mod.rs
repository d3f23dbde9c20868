//! Reuse of what was computed before. This layer does not know what it stores, or what is read.
//!
//! A computation notes each of its reads in a [`Recorder`], which gives [`Reads`]. The [`Store`] keeps the value with
//! those, and gives it back only if a [`Reader`] repeats them all with the same results.

mod disk;
mod reads;
mod store;

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use sha1::{Digest as _, Sha1};

pub use disk::{Cache, CacheEntry};
pub use reads::{Reader, Reads, Recorder};
pub use store::Store;

/// Stands for a value: two with the same digest are taken to be the same.
pub type Digest = [u8; 20];

/// `None` for a value that refuses to be serialised.
pub fn digest(value: &impl Serialize) -> Option<Digest> {
    Some(Sha1::digest(postcard::to_stdvec(value).ok()?).into())
}

/// A panic elsewhere ends the answer anyway, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
