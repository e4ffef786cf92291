//! Divides the formulas of a document into chunks, which threads claim.

use crate::hir::FormulaBlock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The minimum number of formulas in a chunk.
const MIN_CHUNK_LENGTH: usize = 16;
/// How many chunks each thread should get, so that all end at about the same time.
const CHUNKS_PER_THREAD: usize = 16;

/// The chunks of a document, and how many of them have been claimed.
pub struct Chunks {
    /// The index of the first formula of each.
    pub starts: Vec<usize>,
    claimed_count: AtomicUsize,
}

impl Chunks {
    /// A chunk ends with a section if it can, since few facts outlast one.
    pub fn new(blocks: &[FormulaBlock], thread_count: usize) -> Self {
        let length = (blocks.len() / (thread_count * CHUNKS_PER_THREAD)).max(MIN_CHUNK_LENGTH);
        let (mut starts, mut start) = (vec![0], 0);
        for (index, block) in blocks.iter().enumerate() {
            let factor = match index {
                _ if index == block.section_start => 1,
                _ if index == block.passage_start => 2,
                _ => 4,
            };
            if index - start >= factor * length {
                start = index;
                starts.push(index);
            }
        }
        Chunks { starts, claimed_count: AtomicUsize::new(0) }
    }

    /// Whether the caller gets the chunk that starts at `position`. `None` if none starts there.
    pub fn claim_chunk(&self, position: usize) -> Option<bool> {
        let index = self.starts.binary_search(&position).ok()?;
        Some(self.claimed_count.compare_exchange(index, index + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok())
    }

    pub fn are_all_claimed(&self) -> bool {
        self.claimed_count.load(Ordering::Relaxed) == self.starts.len()
    }
}
