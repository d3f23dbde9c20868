//! The text of a Go file, with each part that has been parsed. Those can be stored, and restored in a later run.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::import::{Import, imports};
use super::lower::{Lowered, lower};
use super::outline::{Declares, OutlinePart, outline};

/// Syntax takes a few times the room of its text. Only types that are built to double at each level take more.
const GROWTH_LIMIT: usize = 32;

/// Encoded parts, by their index.
type Stored = BTreeMap<usize, serde_bytes::ByteBuf>;

pub struct Parts {
    pub(super) text: String,
    pub(super) outline: Vec<OutlinePart>,
    pub(super) is_balanced: bool,
    imports: OnceLock<Box<[Import]>>,
    lowered: Box<[OnceLock<Box<Lowered>>]>,
    stored: LazyLock<Stored, Box<dyn FnOnce() -> Stored + Send>>,
    has_parsed: AtomicBool,
}

impl Parts {
    /// `restore` gives what [`Self::to_store`] gave for the same text. It is called when a part is first needed.
    pub fn new(text: String, restore: impl FnOnce() -> Option<Vec<u8>> + Send + 'static) -> Self {
        let found = outline(&text);
        let restore = || restore().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        Self {
            text,
            imports: OnceLock::new(),
            lowered: found.parts.iter().map(|_| OnceLock::new()).collect(),
            outline: found.parts,
            is_balanced: found.is_balanced,
            stored: LazyLock::new(Box::new(restore)),
            has_parsed: AtomicBool::new(false),
        }
    }

    pub(super) fn imports(&self) -> &[Import] {
        self.imports.get_or_init(|| self.import_text().flat_map(imports).collect())
    }

    pub(super) fn import_text(&self) -> impl Iterator<Item = &str> {
        let top = self.outline.iter().take_while(|part| matches!(part.declares, Declares::Package | Declares::Imports));
        top.filter(|part| part.declares == Declares::Imports).map(|part| &self.text[part.bytes.clone()])
    }

    pub(super) fn lowered(&self, index: usize) -> &Lowered {
        self.lowered[index].get_or_init(|| {
            self.stored.get(&index).and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_else(|| {
                self.has_parsed.store(true, Ordering::Relaxed);
                let part = &self.outline[index];
                Box::new(lower(&self.text[part.bytes.clone()], part.line, part.bytes.start))
            })
        })
    }

    /// `None` unless this run parsed something.
    pub fn to_store(&self) -> Option<Vec<u8>> {
        let mut all = self.has_parsed.load(Ordering::Relaxed).then(|| self.stored.clone())?;
        for (index, (part, lowered)) in self.outline.iter().zip(&self.lowered).enumerate() {
            if let Some(lowered) = lowered.get().filter(|_| !all.contains_key(&index)) {
                let mut room = vec![0; part.bytes.len() * GROWTH_LIMIT];
                all.insert(index, postcard::to_slice(lowered, &mut room).ok()?.to_vec().into());
            }
        }
        postcard::to_stdvec(&all).ok()
    }
}
