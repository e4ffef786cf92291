//! Keeps the result of each step from one check of a document to the next, so that an edit costs only what it changes.
//!
//! An entry is keyed by the step and its sentence. It is valid while the symbol table gives the same answers to the
//! queries that the step made. Offsets are stored relative to the trees that they lie in, since an edit moves them.

#[cfg(test)]
mod tests;

use super::findings::StepResult;
use super::outcome::{Outcome, Verdict};
use crate::resolve::{Query, hash_tree};
use crate::syntax::Tree;
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The entries of one generation. An entry that two generations do not use is dropped.
const MAX_ENTRIES: usize = 20_000;
/// How many contexts are kept for steps with the same text.
const MAX_CONTEXTS: usize = 8;

/// The results of the steps that were checked before. It may be shared by all documents.
#[derive(Default)]
pub struct StepCache {
    generations: Mutex<Generations>,
    is_cancelled: AtomicBool,
    /// No entry is ever dropped.
    is_unbounded: bool,
}

#[derive(Default)]
struct Generations {
    current: FxHashMap<u64, Vec<Arc<Entry>>>,
    previous: FxHashMap<u64, Vec<Arc<Entry>>>,
}

pub struct Entry {
    pub queries: Vec<Query>,
    /// The hash of the answers to `queries`.
    pub context: u64,
    pub result: StepResult,
    /// The offsets that `result` may name in `uses`, when it was computed.
    pub anchors: Vec<usize>,
    /// The bytes of the two sides at that time.
    pub sides: [Range<usize>; 2],
}

impl StepCache {
    /// A cache for one check of one document.
    pub(super) fn unbounded() -> Self {
        StepCache { is_unbounded: true, ..StepCache::default() }
    }

    /// While `is_cancelled`, a check skips its remaining formulas, and its result must be discarded.
    pub fn set_cancelled(&self, is_cancelled: bool) {
        self.is_cancelled.store(is_cancelled, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// The outcome of `compare`, which depends only on `sides` and on what `context` hashes.
    pub(super) fn compare_cached(
        &self,
        sides: [&Tree; 2],
        context: impl Hash,
        compare: impl FnOnce() -> Option<Outcome>,
    ) -> Option<Outcome> {
        let mut hasher = DefaultHasher::new();
        context.hash(&mut hasher);
        sides.iter().for_each(|side| hash_tree(side, &mut hasher));
        let (key, sides) = (hasher.finish(), sides.map(|side| side.span.range()));
        let result =
            self.get_entries(key).first().and_then(|entry| entry.relocate_spans(&[], &sides)).unwrap_or_else(|| {
                let result = StepResult::from(compare().unwrap_or_else(|| Outcome::new(Verdict::Assumed, "")));
                self.insert(
                    key,
                    Entry { queries: Vec::new(), context: 0, result: result.clone(), anchors: Vec::new(), sides },
                );
                result
            });
        Some(result.outcome).filter(|outcome| outcome.verdict != Verdict::Assumed)
    }

    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get_entries(&self, key: u64) -> Vec<Arc<Entry>> {
        let Generations { current, previous } = &mut *self.lock();
        if let Some(entries) = previous.remove(&key) {
            current.insert(key, entries);
        }
        current.get(&key).cloned().unwrap_or_default()
    }

    pub(super) fn insert(&self, key: u64, entry: Entry) {
        let Generations { current, previous } = &mut *self.lock();
        if current.len() >= MAX_ENTRIES && !self.is_unbounded {
            *previous = std::mem::take(current);
        }
        let entries = current.entry(key).or_default();
        entries.truncate(MAX_CONTEXTS - 1);
        entries.insert(0, Arc::new(entry));
    }
}

impl Entry {
    /// Its result, with each offset moved to where its anchor or its side is now.
    pub fn relocate_spans(&self, anchors: &[usize], sides: &[Range<usize>; 2]) -> Option<StepResult> {
        let move_range = |range: &mut Range<usize>| {
            let mut pairs = self.sides.iter().zip(sides);
            let (old, new) = pairs.find(|(old, _)| old.start <= range.start && range.end <= old.end)?;
            *range = range.start - old.start + new.start..range.end - old.start + new.start;
            Some(())
        };
        let StepResult { mut outcome, mut uses } = self.result.clone();
        outcome.error.iter_mut().chain(outcome.fix.as_mut().map(|fix| &mut fix.range)).try_for_each(move_range)?;
        for offset in &mut uses {
            *offset = *anchors.get(self.anchors.iter().position(|old| old == offset)?)?;
        }
        Some(StepResult { outcome, uses })
    }
}
