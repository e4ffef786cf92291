//! Checks the steps of one document on several threads.
//!
//! A step depends on the outcomes before it, so no thread can decide the result. Each thread walks the whole document,
//! checks the chunks that it claims, and takes an unfinished step of another for assumed. That only fills a [`StepCache`].
//! The sequential check then reuses each result whose premises were guessed right, so its output is the same.

use super::checker::DocumentChecker;
use super::chunks::Chunks;
use crate::check::options::Options;
use crate::check::step_cache::StepCache;
use crate::document::Document;
use crate::hir::FormulaBlock;
use crate::parallel::STACK_BYTES;
use std::thread;
use typed_arena::Arena;

pub fn fill_cache(document: &Document, blocks: &[FormulaBlock], options: &Options<'_>, cache: &StepCache) {
    let chunks = Chunks::new(blocks, options.thread_count);
    // One chunk leaves nothing to share, and the sequential check would only traverse it a second time.
    if chunks.starts.len() == 1 {
        return;
    }
    let (givens, readings) = (&options.config.givens, options.readings);
    let check_chunks = || {
        let trees = Arena::new();
        DocumentChecker::new(document, blocks, &trees, givens, readings, Some(cache)).check_blocks(Some(&chunks));
    };
    thread::scope(|scope| {
        for _ in 1..options.thread_count.min(chunks.starts.len()) {
            // The other threads take the chunks of one that can't start.
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, check_chunks);
        }
        check_chunks();
    });
}
